//! What a session tells the game about itself.

use std::time::Duration;

use detsim_fixmath::Fx;

use super::{DesyncReport, Mismatch};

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
    /// A machine left, fell silent or kept stalling the others, and the rest play on. If it is this one, it is now trying to rejoin.
    Dropped {
        /// Which.
        machine: usize,
    },
    /// Another machine was let back in. Its players are connected a moment later.
    Rejoined {
        /// Which.
        machine: usize,
    },
    /// A machine that this one depends on has been silent for half a second.
    Interrupted {
        /// Which.
        machine: usize,
        /// Until it is dropped.
        time_left: Duration,
    },
    /// It has been heard again, in time.
    Resumed {
        /// Which.
        machine: usize,
    },
    /// The host removed another machine. If that had players, [`Event::Dropped`] follows.
    Kicked {
        /// Which.
        machine: usize,
    },
    /// Another machine has gone on to its [next match](crate::Session::next_match).
    NextMatch {
        /// Which.
        machine: usize,
    },
    /// Another machine [sent](crate::Session::send_message) this one a message.
    Message {
        /// The sender.
        machine: usize,
        /// Its content.
        bytes: Vec<u8>,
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
    /// How many frames it may predict now.
    pub prediction_window: u32,
    /// How many frames late its inputs take effect now.
    pub input_delay: u32,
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

/// How the link to one other machine is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PeerStats {
    /// The mean round trip, up to a tick's wait included.
    pub ping: Duration,
    /// How far a round trip is from that, on average.
    pub jitter: Duration,
    /// The share of its last 128 datagrams that have not arrived, from 0 to 1. Plain GGRS cannot tell.
    pub loss: Fx,
    /// How many frames this machine is ahead of it.
    pub frames_ahead: Fx,
    /// How long ago it was last heard.
    pub silence: Duration,
    /// The size of all datagrams to it so far, without their UDP headers.
    pub bytes_sent: u64,
    /// The same of those from it.
    pub bytes_received: u64,
}
