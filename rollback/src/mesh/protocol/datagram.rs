//! What machines say to each other, and its bytes.
//!
//! A datagram is `dS`, the protocol version, the sender's and receiver's numbers, a [`Datagram`] in bincode, and 16
//! bytes of keyed BLAKE3 of all that. Only the bincode part may change with the version.

use serde::{Deserialize, Serialize};

use super::channel::{Ack, Chunk};
use super::desync::Checksum;
use super::handshake::Handshake;
use super::roster::{Machines, Roster};
use crate::timeline::MAX_PLAYERS;
use crate::transport::{MAGIC, MAX_DATAGRAM_BYTES};

pub(super) const PROTOCOL_VERSION: u8 = 1;
const HEADER_BYTES: usize = 5;
const TAG_BYTES: usize = 16;

/// Tells one run of a machine from the next, so that neither a restarted process nor an old datagram passes for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Incarnation {
    /// Random for each session.
    pub(super) session: [u8; 6],
    /// How often that session has started over.
    pub(super) generation: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Datagram {
    pub(super) sender: Incarnation,
    /// Whom the sender takes the receiver for. It shows that the sender has accepted the receiver's handshake.
    pub(super) receiver: Option<Incarnation>,
    pub(super) body: Body,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Body {
    Hello(Handshake),
    Status(Box<Status>, Vec<Inputs>),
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
    /// The sender's clock, in milliseconds.
    pub(super) time: u32,
    /// The receiver's last `time`, plus how long the sender has held it.
    pub(super) echo: Option<u32>,
    pub(super) stage: Stage,
    /// The machines that it has lately heard.
    pub(super) hears: Machines,
    pub(super) frame: u32,
    /// How far the sender seems to itself to be ahead of the receiver, latency included.
    pub(super) lead: i32,
    /// For each player, the first frame whose input it lacks.
    pub(super) has: [u32; MAX_PLAYERS],
    /// It can give a follower the inputs from `oldest` up to `agreed`.
    pub(super) oldest: u32,
    pub(super) agreed: u32,
    pub(super) check: Option<Checksum>,
    pub(super) ack: Ack,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Inputs {
    pub(super) player: u8,
    pub(super) start: u32,
    pub(super) runs: Vec<u8>,
}

pub(super) enum Unreadable {
    /// Damaged, forged, or meant for someone else.
    Foreign,
    ProtocolVersion(u8),
}

fn encoding() -> impl bincode::config::Config {
    // The limit counts decoded sizes, and stops a forged length from allocating.
    bincode::config::standard().with_little_endian().with_limit::<{ 8 * MAX_DATAGRAM_BYTES }>()
}

/// Signs and checks datagrams. Without a match key it still tells a damaged or stray one from a real one.
pub(super) struct Authenticator([u8; 32]);

impl Authenticator {
    pub(super) fn new(match_key: Option<[u8; 32]>) -> Self {
        Self(match_key.unwrap_or_default())
    }

    fn tag(&self, content: &[u8]) -> [u8; TAG_BYTES] {
        let hash = blake3::keyed_hash(&self.0, content);
        std::array::from_fn(|index| hash.as_bytes()[index])
    }

    pub(super) fn encode(&self, from: usize, to: usize, datagram: &Datagram) -> Vec<u8> {
        let mut bytes = vec![MAGIC[0], MAGIC[1], PROTOCOL_VERSION, from as u8, to as u8];
        bytes.extend(bincode::serde::encode_to_vec(datagram, encoding()).unwrap_or_default());
        bytes.extend(self.tag(&bytes));
        bytes
    }

    pub(super) fn decode(&self, from: usize, to: usize, bytes: &[u8]) -> Result<Datagram, Unreadable> {
        let parts = bytes.split_last_chunk::<TAG_BYTES>().filter(|_| bytes.len() <= MAX_DATAGRAM_BYTES);
        let (content, tag) = parts.ok_or(Unreadable::Foreign)?;
        let (header, body) = content.split_first_chunk::<HEADER_BYTES>().ok_or(Unreadable::Foreign)?;
        // As one number, so that the time taken does not tell how many bytes were right.
        let is_signed = u128::from_le_bytes(*tag) ^ u128::from_le_bytes(self.tag(content)) == 0;
        if !is_signed || header[..2] != MAGIC || (usize::from(header[3]), usize::from(header[4])) != (from, to) {
            return Err(Unreadable::Foreign);
        }
        if header[2] != PROTOCOL_VERSION {
            return Err(Unreadable::ProtocolVersion(header[2]));
        }
        let decoded = bincode::serde::decode_from_slice(body, encoding()).ok();
        decoded.filter(|(_, used)| *used == body.len()).map(|(datagram, _)| datagram).ok_or(Unreadable::Foreign)
    }
}
