//! Carries a GGRS message that is longer than a datagram, as wide inputs on a long link make them.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::link::MAX_PAYLOAD_BYTES;

const FRAGMENT_BYTES: usize = MAX_PAYLOAD_BYTES - 16;
/// Room for 128 frames of eight of the widest inputs.
const MAX_FRAGMENTS: u8 = 64;
/// How many messages may be incomplete at once.
const MAX_PARTIAL: usize = 8;

#[derive(Serialize, Deserialize)]
pub(super) struct Fragment {
    message: u16,
    index: u8,
    count: u8,
    bytes: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Fragments {
    sent: u16,
    /// Each message's number, and its parts.
    partial: VecDeque<(u16, Vec<Option<Vec<u8>>>)>,
}

impl Fragments {
    pub(super) fn split(&mut self, message: &[u8]) -> Vec<Fragment> {
        self.sent = self.sent.wrapping_add(1);
        let count = message.len().div_ceil(FRAGMENT_BYTES) as u8;
        let fragment =
            |(index, bytes): (u8, &[u8])| Fragment { message: self.sent, index, count, bytes: bytes.to_vec() };
        (0..MAX_FRAGMENTS).zip(message.chunks(FRAGMENT_BYTES)).map(fragment).collect()
    }

    /// The message that a fragment completes.
    pub(super) fn join(&mut self, Fragment { message, index, count, bytes }: Fragment) -> Option<Vec<u8>> {
        if count == 1 {
            return Some(bytes);
        }
        if self.partial.iter().all(|(own, _)| *own != message) {
            self.partial.drain(..(self.partial.len() + 1).saturating_sub(MAX_PARTIAL));
            self.partial.push_back((message, vec![None; count.min(MAX_FRAGMENTS).into()]));
        }
        let (_, parts) = self.partial.iter_mut().find(|(own, _)| *own == message)?;
        *parts.get_mut(usize::from(index))? = Some(bytes);
        parts.iter().all(Option::is_some).then(|| parts.drain(..).flatten().flatten().collect())
    }
}
