//! What one machine knows of a match, whichever protocol carries it.

use detsim_snapshot::StateHash;

use super::hashes::HashLog;
use super::{Event, InputQueue, SessionOptions};

/// How far past the confirmed frame inputs are accepted, which bounds a queue's memory.
const MAX_FRAMES_AHEAD: u32 = 1024;

/// A desync, before its states have been compared.
pub(crate) struct Finding {
    pub(crate) frame: u32,
    pub(crate) machine: usize,
    /// This machine's state and the other's, each as its changes since the initial state.
    pub(crate) states: Option<[Vec<u8>; 2]>,
}

pub(crate) struct Ledger {
    pub(crate) options: SessionOptions,
    /// By player.
    pub(crate) queues: Vec<InputQueue>,
    pub(crate) hashes: HashLog,
    /// Every playing machine holds all inputs before this frame, so they stand whoever drops.
    pub(crate) agreed: u32,
    /// Of this update.
    pub(crate) events: Vec<Event>,
    pub(crate) findings: Vec<Finding>,
}

impl Ledger {
    pub(crate) fn new(options: SessionOptions, initial_state: StateHash) -> Self {
        Self {
            queues: options.seats.iter().map(|_| InputQueue::default()).collect(),
            hashes: HashLog::new(0, initial_state),
            agreed: 0,
            events: Vec::new(),
            findings: Vec::new(),
            options,
        }
    }

    /// The first frame for which some player's input is missing.
    pub(crate) fn known(&self) -> u32 {
        self.queues.iter().map(InputQueue::end).min().unwrap_or(0)
    }

    /// The first frame whose inputs are not accepted yet.
    pub(crate) fn horizon(&self) -> u32 {
        self.hashes.last() + MAX_FRAMES_AHEAD
    }

    /// Records the hash of the next confirmed frame.
    pub(crate) fn confirm(&mut self, hash: StateHash) {
        self.hashes.push(hash);
        let oldest = self.hashes.first().min(self.agreed);
        self.queues.iter_mut().for_each(|queue| queue.forget_before(oldest));
    }
}
