//! What machines say to each other. It goes in bincode, as the payload of a link.

use serde::{Deserialize, Serialize};

use super::roster::Roster;
use crate::link::{Ack, Checksum, Chunk, Pulse};
use crate::timeline::{MAX_PLAYERS, Machines};

/// Tells one life of a machine from the next, so that neither a restarted process nor an old datagram passes for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Incarnation {
    /// Random for each run of the process.
    pub(crate) session: [u8; 6],
    /// How often that session has started over.
    pub(crate) generation: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Datagram {
    pub(crate) sender: Incarnation,
    /// Whom the sender takes the receiver for.
    pub(crate) receiver: Option<Incarnation>,
    pub(crate) body: Body,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Body {
    Hello,
    Status(Box<Status>, Vec<Inputs>),
    /// Those that did not fit beside the status.
    Inputs(Vec<Inputs>),
    Chunk(Chunk),
    Goodbye,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Stage {
    /// It has the initial state, and knows of no match under way.
    Waiting,
    /// It plays what `source` sends it: a spectator, or a player on its way back in.
    Following { source: Option<u8>, needs_state: bool },
    /// It accepts nothing more from its `suspects`.
    Playing { roster: Roster, suspects: Machines },
}

/// All of it is cumulative, so a lost one needs no resending and a late one can be ignored.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Status {
    pub(crate) sequence: u64,
    pub(crate) pulse: Pulse,
    pub(crate) stage: Stage,
    /// The machines that it has lately heard.
    pub(crate) hears: Machines,
    pub(crate) kicked: Machines,
    /// Whether it has lately stalled for want of an input.
    pub(crate) has_waited: bool,
    /// The frame at which it last dropped the receiver.
    pub(crate) parted: u32,
    /// Its verdict on a split into equal groups: that the receiver's must give up its match.
    pub(crate) you_must_yield: bool,
    /// For each player, the first frame whose input it lacks.
    pub(crate) has: [u32; MAX_PLAYERS],
    /// It can give a follower the inputs from `oldest` up to `agreed`.
    pub(crate) oldest: u32,
    pub(crate) agreed: u32,
    pub(crate) check: Option<Checksum>,
    pub(crate) recoveries: u8,
    pub(crate) ack: Ack,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Inputs {
    pub(crate) player: u8,
    pub(crate) start: u32,
    pub(crate) runs: Vec<u8>,
}
