//! What a session tells the game about itself.

use std::time::Duration;

use detsim_fixmath::Fx;

use crate::timeline::{DesyncReport, Mismatch};

/// What a session is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SessionStatus {
    /// It is looking for the other machines, for as long as the game lets it.
    Connecting,
    /// The match is under way, and it is fetching the state or waiting to be let in.
    Joining,
    /// It is one of the machines that play.
    Playing,
    /// It is a spectator, and shows confirmed frames only.
    Watching,
}

/// Something that happened to the match, from [`Session::events`](crate::Session::events).
#[derive(Debug)]
#[non_exhaustive]
pub enum Event {
    /// A machine left or fell silent, and the rest play on. If it is this one, it is now trying to rejoin.
    Dropped {
        /// Which.
        machine: usize,
    },
    /// Another machine was let back in. Its players are connected a moment later.
    Rejoined {
        /// Which.
        machine: usize,
    },
    /// The game was replaced by the match's state, so anything drawn from the old one is stale.
    Loaded {
        /// The frame that it goes on from.
        frame: u32,
    },
    /// A machine that is set up for a different match was turned away.
    Refused {
        /// Which.
        machine: usize,
        /// What differs.
        mismatch: Mismatch,
    },
    /// Another machine's game differs from this one's. It is reported once for each machine, and the session plays on.
    Desync(DesyncReport),
    /// The replay could not be written, and ends here. The match goes on.
    RecordingFailed(std::io::Error),
}

/// How the match is going. Counts are since the session began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SessionStats {
    /// How often it has rolled back.
    pub rollbacks: u64,
    /// The most frames that it went back.
    pub max_rollback: u32,
    /// How many frames the last update went back; 0 if it did not.
    pub last_rollback: u32,
    /// How long the last update spent on restoring and on playing frames again.
    pub resimulation_time: Duration,
    /// The physics of the frames that it played again, counted in steps of one awake body.
    pub replayed_work: u64,
    /// The part of that which was skipped, because no late input had reached it.
    pub reused_work: u64,
    /// Ticks in which it waited for another machine's input.
    pub stalls: u64,
    /// How many frames it is ahead of the other players, on average. It slows or speeds time to bring this to 0.
    pub frames_ahead: Fx,
    /// Datagrams that were damaged, forged or made with another match key.
    pub rejected_datagrams: u64,
}

impl SessionStats {
    /// The share of the replayed work that was reused, from 0 to 1; 0 before the first rollback.
    pub fn reused_share(&self) -> Fx {
        let parts = (u128::from(self.reused_work) << Fx::FRACTION_BITS) / u128::from(self.replayed_work.max(1));
        Fx::from_bits(parts as i64)
    }
}
