//! The hashes of recent confirmed frames.

use std::collections::VecDeque;

use detsim_snapshot::StateHash;

/// For how many confirmed frames hashes and inputs are kept: about half a minute at 60 Hz.
pub(crate) const FRAMES_LOGGED: u32 = 2048;

/// The first 64 bits of a hash, which is what datagrams and replays carry.
pub(crate) fn short(hash: StateHash) -> u64 {
    (hash.to_u128() >> 64) as u64
}

/// It is never empty.
pub(crate) struct HashLog {
    first: u32,
    /// Each frame's hash, and the wrapping sum of all short hashes up to and with it.
    entries: VecDeque<(StateHash, u64)>,
}

impl HashLog {
    pub(crate) fn new(frame: u32, hash: StateHash) -> Self {
        Self { first: frame, entries: [(hash, short(hash))].into() }
    }

    pub(crate) fn first(&self) -> u32 {
        self.first
    }

    /// The newest confirmed frame.
    pub(crate) fn last(&self) -> u32 {
        self.first + self.entries.len() as u32 - 1
    }

    pub(crate) fn push(&mut self, hash: StateHash) {
        let sum = self.entries.back().map_or(0, |(_, sum)| *sum).wrapping_add(short(hash));
        if self.entries.len() == FRAMES_LOGGED as usize {
            self.entries.pop_front();
            self.first += 1;
        }
        self.entries.push_back((hash, sum));
    }

    fn entry(&self, frame: u32) -> Option<(StateHash, u64)> {
        self.entries.get(frame.checked_sub(self.first)? as usize).copied()
    }

    pub(crate) fn get(&self, frame: u32) -> Option<StateHash> {
        self.entry(frame).map(|(hash, _)| hash)
    }

    /// One number that depends on every frame from `first` to `last`, so that it shows even a desync that healed.
    pub(crate) fn sum(&self, first: u32, last: u32) -> Option<u64> {
        let (first_hash, first_sum) = self.entry(first)?;
        let (_, last_sum) = self.entry(last)?;
        Some(last_sum.wrapping_sub(first_sum).wrapping_add(short(first_hash)))
    }
}
