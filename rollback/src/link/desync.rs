//! Notices that one other machine disagrees, and works with it to find where.
//!
//! Each side sees a sum of hashes differ and sends its hashes since the last sum that agreed. Both then find the same
//! first bad frame, and send its state.

use serde::{Deserialize, Serialize};

use super::channel::{Channel, Message};
use crate::timeline::Finding;
use crate::timeline::hashes::{FRAMES_LOGGED, HashLog, short};

/// Gives a confirmed frame's changes since the initial state, if it is still kept.
pub(crate) type StateSource<'a> = &'a dyn Fn(u32) -> Option<Vec<u8>>;

/// How many frames one check covers, which is far more than pass between two that arrive.
const FRAMES_CHECKED: u32 = 256;
/// A state swells as it is read, so one that is over twice ours, and this many bytes more, is left unread.
const STATE_SIZE_MARGIN: usize = 1 << 16;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Checksum {
    first: u32,
    last: u32,
    sum: u64,
}

impl Checksum {
    /// Of the frames up to `last` that both machines have.
    pub(crate) fn new(log: &HashLog, their_oldest: u32, last: u32) -> Option<Self> {
        let first = last.saturating_sub(FRAMES_CHECKED).max(log.first()).max(their_oldest);
        log.sum(first, last).filter(|_| first <= last).map(|sum| Self { first, last, sum })
    }
}

/// The first frame, and a hash for each from there.
type Hashes = (u32, Vec<u64>);

#[derive(Default)]
enum Step {
    #[default]
    Agreeing,
    /// A sum up to the frame `noticed` differed, and these hashes were sent.
    Comparing {
        noticed: u32,
        sent: Hashes,
    },
    /// This machine's state of the first bad frame was sent.
    Exchanging {
        frame: u32,
        state: Vec<u8>,
    },
    Reported,
}

#[derive(Default)]
pub(crate) struct DesyncDetector {
    step: Step,
    /// The last frame known to agree.
    agreed: u32,
    /// A check of frames that are not all confirmed here yet.
    pending: Option<Checksum>,
    their_hashes: Option<Hashes>,
    their_state: Option<Vec<u8>>,
}

impl DesyncDetector {
    pub(crate) fn on_checksum(&mut self, check: Checksum) {
        self.pending = self.pending.or(Some(check));
    }

    /// For a machine that has dropped, whose last frames may have been cut.
    pub(crate) fn forget_checksum(&mut self) {
        self.pending = None;
    }

    /// Takes the messages that are about a desync, and ignores the others.
    pub(crate) fn on_message(&mut self, message: &Message<'_>) {
        match *message {
            Message::Hashes { first, hashes } => {
                let hashes = hashes.as_chunks().0.iter().take(FRAMES_LOGGED as usize);
                self.their_hashes = Some((first, hashes.map(|hash| u64::from_le_bytes(*hash)).collect()));
            }
            Message::DesyncState { state } if !self.has_reported() => {
                self.their_state = Some(state.to_vec());
            }
            Message::DesyncState { .. } | Message::Welcome { .. } | Message::WantState => {}
        }
    }

    pub(crate) fn has_reported(&self) -> bool {
        matches!(self.step, Step::Reported)
    }

    /// Takes whatever steps it can. It gives a report once.
    pub(crate) fn poll(
        &mut self,
        machine: usize,
        log: &HashLog,
        states: StateSource<'_>,
        channel: &mut Channel,
    ) -> Option<Finding> {
        if let (Step::Agreeing, Some(check)) = (&self.step, self.pending.take_if(|check| check.last <= log.last())) {
            if log.sum(check.first, check.last)? == check.sum {
                self.agreed = check.last;
                return None;
            }
            let first = self.agreed.max(log.first());
            let hashes: Vec<u64> = (first..=log.last()).filter_map(|frame| log.get(frame)).map(short).collect();
            let bytes: Vec<u8> = hashes.iter().flat_map(|hash| hash.to_le_bytes()).collect();
            channel.post(&Message::Hashes { first, hashes: &bytes }.to_bytes());
            self.step = Step::Comparing { noticed: check.last, sent: (first, hashes) };
        }
        if let (Step::Comparing { noticed, sent: (first, ours) }, Some((their_first, theirs))) =
            (&self.step, &self.their_hashes)
        {
            let their_hash = |frame: u32| theirs.get(frame.checked_sub(*their_first)? as usize);
            let bad =
                (*first..).zip(ours).find(|(frame, ours)| their_hash(*frame).is_some_and(|theirs| theirs != *ours));
            let state = bad.and_then(|(frame, _)| states(frame)).unwrap_or_default();
            channel.post(&Message::DesyncState { state: Message::fitted(&state) }.to_bytes());
            self.step = Step::Exchanging { frame: bad.map_or(*noticed, |(frame, _)| frame), state };
        }
        let is_complete = matches!(self.step, Step::Exchanging { .. }) && self.their_state.is_some();
        is_complete.then(|| self.conclude(machine))?
    }

    /// Reports what is known so far, if anything: for when the other machine will say no more.
    pub(crate) fn conclude(&mut self, machine: usize) -> Option<Finding> {
        let (frame, ours) = match &mut self.step {
            Step::Agreeing | Step::Reported => return None,
            Step::Comparing { noticed, .. } => (*noticed, None),
            Step::Exchanging { frame, state } => (*frame, Some(std::mem::take(state))),
        };
        self.step = Step::Reported;
        let is_plausible = |[ours, theirs]: &[Vec<u8>; 2]| theirs.len() <= 2 * ours.len() + STATE_SIZE_MARGIN;
        Some(Finding { frame, machine, states: ours.zip(self.their_state.take()).map(Into::into).filter(is_plausible) })
    }
}
