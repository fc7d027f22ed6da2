//! What machines say to each other. It goes in bincode, as the payload of a link.

use serde::{Deserialize, Serialize};

use super::roster::Roster;
use crate::link::{Ack, Checksum, Chunk, Pulse};
use crate::timeline::{MAX_PLAYERS, Machines};

/// Tells one life of a machine from the next, so that neither a restarted process nor an old datagram passes for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Incarnation {
    /// Random for each run of the process.
    pub(super) session: [u8; 6],
    /// How often that session has started over.
    pub(super) generation: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Datagram {
    pub(super) sender: Incarnation,
    /// Whom the sender takes the receiver for.
    pub(super) receiver: Option<Incarnation>,
    pub(super) body: Body,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Body {
    Hello,
    Status(Box<Status>, Vec<Inputs>),
    /// Those that did not fit beside the status.
    Inputs(Vec<Inputs>),
    Chunk(Chunk),
    Goodbye,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Stage {
    /// It has the initial state, and knows of no match under way.
    Waiting,
    /// It plays what `source` sends it: a spectator, or a player on its way back in.
    Following { source: Option<u8>, needs_state: bool },
    /// It accepts nothing more from its `suspects`.
    Playing { roster: Roster, suspects: Machines },
}

/// All of it is cumulative, so a lost one needs no resending and a late one can be ignored.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Status {
    pub(super) sequence: u64,
    pub(super) pulse: Pulse,
    pub(super) stage: Stage,
    /// The machines that it has lately heard.
    pub(super) hears: Machines,
    pub(super) kicked: Machines,
    /// Whether it has lately stalled for want of an input.
    pub(super) has_waited: bool,
    /// The frame at which it last dropped the receiver.
    pub(super) parted: u32,
    /// Its verdict on a split into equal groups: that the receiver's must give up its match.
    pub(super) you_must_yield: bool,
    /// For each player, the first frame whose input it lacks.
    pub(super) has: [u32; MAX_PLAYERS],
    /// It can give a follower the inputs from `oldest` up to `agreed`.
    pub(super) oldest: u32,
    pub(super) agreed: u32,
    pub(super) check: Option<Checksum>,
    pub(super) recoveries: u8,
    pub(super) ack: Ack,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Inputs {
    pub(super) player: u8,
    pub(super) start: u32,
    pub(super) runs: Vec<u8>,
}
