//! Checks each message before GGRS sees it. GGRS trusts them, and one bad one makes it panic or allocate without bound.
//!
//! Its message type has private fields, so [`Packet`] mirrors the serialised form of version 0.13.0.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Of the inputs in one packet, once their runs are decoded. GGRS itself sends at most 129 frames.
const MAX_INPUT_BYTES: usize = 1 << 16;

#[derive(Serialize, Deserialize)]
pub(crate) struct Packet {
    pub(crate) magic: u16,
    pub(crate) body: Body,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Body {
    SyncRequest(u32),
    SyncReply(u32),
    Input(Inputs),
    InputAck(i32),
    QualityReport { advantage: i16, ping: u128 },
    QualityReply { pong: u128 },
    ChecksumReport { checksum: u128, frame: i32 },
    KeepAlive,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Inputs {
    /// For each player, whether it is disconnected, and its last frame.
    pub(crate) players: Vec<(bool, i32)>,
    pub(crate) is_leaving: bool,
    pub(crate) start: i32,
    pub(crate) ack: i32,
    /// For each frame a length and that many bytes, all run-length encoded.
    pub(crate) runs: Vec<u8>,
}

fn encoding() -> impl bincode::config::Config {
    bincode::config::legacy().with_limit::<{ 4 * MAX_INPUT_BYTES }>()
}

pub(crate) fn to_bytes(message: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(message, encoding()).unwrap_or_default()
}

pub(crate) fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    bincode::serde::decode_from_slice(bytes, encoding()).ok().map(|(message, _)| message)
}

/// Whether the `bitfield-rle` crate can decode some runs without a panic or a huge allocation.
///
/// Each starts with a varint. An odd one is a repeat, with its length from bit 2; an even one has bytes after it.
fn are_sound(mut runs: &[u8]) -> bool {
    let mut total = 0;
    while !runs.is_empty() && total <= MAX_INPUT_BYTES {
        let Some(last) = runs.iter().take(3).position(|byte| byte & 0x80 == 0) else { return false };
        let header = runs[..=last].iter().rev().fold(0, |sum, byte| sum << 7 | usize::from(byte & 0x7f));
        let (length, literal) = if header & 1 == 1 { (header >> 2, 0) } else { (header >> 1, header >> 1) };
        let Some(rest) = runs.get(last + 1 + literal..) else { return false };
        (runs, total) = (rest, total + length);
    }
    total <= MAX_INPUT_BYTES
}

/// What follows the first frame of some decoded inputs, if that is whole.
fn after_a_frame(bytes: &[u8]) -> Option<&[u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.get(usize::from(u16::from_le_bytes(*length))..)
}

impl Inputs {
    /// The frame after its last. Only for a packet of this machine's own GGRS.
    pub(crate) fn end(&self) -> u32 {
        let bytes = bitfield_rle::decode(&self.runs).unwrap_or_default();
        let frames = std::iter::successors(after_a_frame(&bytes), |rest| after_a_frame(rest)).count();
        self.start.max(0) as u32 + frames as u32
    }

    /// Cuts off the frames from `limit` on, which GGRS has no room for yet. Returns false if they are malformed.
    pub(crate) fn trim_to(&mut self, limit: i32) -> bool {
        let decoded =
            (self.start >= 0 && are_sound(&self.runs)).then(|| bitfield_rle::decode(&self.runs).ok()).flatten();
        let Some(bytes) = decoded else { return false };
        let mut rest = &bytes[..];
        for _ in self.start..limit {
            if rest.is_empty() {
                break;
            }
            let Some(after) = after_a_frame(rest) else { return false };
            rest = after;
        }
        if !rest.is_empty() {
            self.runs = bitfield_rle::encode(&bytes[..bytes.len() - rest.len()]);
        }
        true
    }
}
