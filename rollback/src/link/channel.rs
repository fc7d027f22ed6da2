//! Reliable, ordered messages of any length between two machines: states, lists of hashes, and the game's own.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use serde::{Deserialize, Serialize};

const CHUNK_BYTES: usize = 1024;
/// How many chunks may be on their way: one for each bit of [`Ack::beyond`].
const WINDOW: u32 = 64;
/// At 60 Hz that is half a megabyte a second.
const CHUNKS_PER_TICK: usize = 8;
/// A short message is repeated this often, without waiting a round trip to learn that it was lost.
const RESEND_MARGIN: Duration = Duration::from_millis(50);
/// The longest message that is accepted, which bounds the memory that a peer can claim.
pub(crate) const MAX_STATE_BYTES: usize = 16 << 20;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Chunk {
    index: u32,
    ends_message: bool,
    bytes: Vec<u8>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Ack {
    /// The first chunk that is missing.
    next: u32,
    /// Bit n is set if chunk `next + n` has come.
    beyond: u64,
}

#[derive(Default)]
pub(crate) struct Channel {
    chunks_posted: u32,
    /// What is not acknowledged, and when it was last sent.
    outgoing: VecDeque<(Chunk, Option<Duration>)>,
    next_expected: u32,
    early: BTreeMap<u32, Chunk>,
    message: Vec<u8>,
}

impl Channel {
    pub(crate) fn post(&mut self, message: &[u8]) {
        let mut parts = message.chunks(CHUNK_BYTES).peekable();
        while let Some(bytes) = parts.next() {
            let chunk =
                Chunk { index: self.chunks_posted, ends_message: parts.peek().is_none(), bytes: bytes.to_vec() };
            self.outgoing.push_back((chunk, None));
            self.chunks_posted += 1;
        }
    }

    /// How many chunks are not acknowledged.
    pub(crate) fn backlog(&self) -> usize {
        self.outgoing.len()
    }

    /// The chunks to send in this tick.
    pub(crate) fn due(&mut self, now: Duration, round_trip: Duration) -> Vec<Chunk> {
        let patience = RESEND_MARGIN + if self.outgoing.len() > CHUNKS_PER_TICK { round_trip } else { Duration::ZERO };
        let limit = self.outgoing.front().map_or(0, |(first, _)| first.index + WINDOW);
        let in_window = self.outgoing.iter_mut().take_while(|(chunk, _)| chunk.index < limit);
        let due = in_window.filter(|(_, sent)| sent.is_none_or(|sent| now - sent >= patience));
        let mut chunks = Vec::new();
        for (chunk, sent) in due.take(CHUNKS_PER_TICK) {
            *sent = Some(now);
            chunks.push(chunk.clone());
        }
        chunks
    }

    pub(crate) fn acknowledge(&mut self, ack: Ack) {
        let is_missing = |offset: u32| offset >= WINDOW || ack.beyond >> offset & 1 == 0;
        self.outgoing.retain(|(chunk, _)| chunk.index.checked_sub(ack.next).is_some_and(is_missing));
    }

    pub(crate) fn ack(&self) -> Ack {
        let beyond = self.early.keys().fold(0, |bits, index| bits | 1 << index.wrapping_sub(self.next_expected));
        Ack { next: self.next_expected, beyond }
    }

    /// Returns the messages that this chunk completes, each cut to `most` bytes.
    pub(crate) fn receive(&mut self, chunk: Chunk, most: usize) -> Vec<Vec<u8>> {
        if chunk.index.wrapping_sub(self.next_expected) < WINDOW {
            self.early.insert(chunk.index, chunk);
        }
        let mut messages = Vec::new();
        while let Some(chunk) = self.early.remove(&self.next_expected) {
            self.next_expected = self.next_expected.wrapping_add(1);
            // One that is too long is cut short, and so cannot be read.
            self.message.extend(chunk.bytes.iter().take(most - self.message.len()));
            if chunk.ends_message {
                messages.push(std::mem::take(&mut self.message));
            }
        }
        messages
    }
}

/// What a protocol's own channel carries. Bytes are borrowed, so that a forged length allocates nothing.
#[derive(Serialize, Deserialize)]
pub(crate) enum Message<'a> {
    /// A confirmed state to join from; empty if it is too large to send.
    Welcome { frame: u32, state: &'a [u8] },
    /// Short hashes of successive frames, little-endian.
    Hashes { first: u32, hashes: &'a [u8] },
    /// The state of the first frame that differs; empty if it is too large or no longer kept.
    DesyncState { state: &'a [u8] },
    /// Asks for a welcome, to recover from a desync.
    WantState,
}

impl<'a> Message<'a> {
    /// A state as a message can hold it.
    pub(crate) fn fitted(state: &'a [u8]) -> &'a [u8] {
        if state.len() + CHUNK_BYTES > MAX_STATE_BYTES { &[] } else { state }
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        bincode::serde::encode_to_vec(self, bincode::config::standard()).unwrap_or_default()
    }

    pub(crate) fn from_bytes(bytes: &'a [u8]) -> Option<Self> {
        bincode::serde::borrow_decode_from_slice(bytes, bincode::config::standard()).ok().map(|(message, _)| message)
    }
}
