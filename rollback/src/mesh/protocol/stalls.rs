//! Finds a machine that keeps the others waiting, though it is never silent for a whole timeout.
//!
//! Each machine runs up a debt for the time in which this one stalls through its fault, and pays it off at a fifth of
//! that rate. So one that costs the others over a sixth of their time is dropped in the end, and a rare outage is forgiven.

use std::time::Duration;

use super::Mesh;
use crate::timeline::{MAX_PLAYERS, Machines};

const REPAYMENT_DIVISOR: u32 = 5;
/// A machine that is heard, and has had to wait within this long itself, is only far away. That is nobody's fault.
const WAITED_LATELY: Duration = Duration::from_secs(2);
const SHORTEST_BLAMED_SILENCE: Duration = Duration::from_millis(100);
/// Debts are measured in timeouts, but in none shorter than this.
const LEAST_ALLOWANCE: Duration = Duration::from_secs(2);

pub(super) struct Stalls {
    /// Whose inputs this machine is waiting for.
    awaited: Machines,
    last_waited: Option<Duration>,
    last_counted: Duration,
    /// By machine. They outlast a drop, but not a restart.
    pub(super) debts: [Duration; MAX_PLAYERS],
}

impl Stalls {
    pub(super) fn new(now: Duration) -> Self {
        Self { awaited: Machines::default(), last_waited: None, last_counted: now, debts: Default::default() }
    }

    pub(super) fn has_waited(&self, now: Duration) -> bool {
        self.last_waited.is_some_and(|waited| now - waited <= WAITED_LATELY)
    }
}

impl Mesh {
    /// Notes the frame whose inputs a tick is waiting for; `None` if it was played.
    pub(crate) fn note_stall(&mut self, lacking: Option<u32>) {
        let queues = self.ledger.queues.iter().zip(&self.ledger.options.seats);
        let late = queues.filter(|(queue, _)| lacking.is_some_and(|frame| queue.end() <= frame));
        self.stalls.awaited = late.map(|(_, &seat)| seat).collect();
        self.stalls.last_waited = lacking.map(|_| self.links.now).or(self.stalls.last_waited);
    }

    fn allowance(&self) -> Duration {
        self.ledger.options.timeout.max(LEAST_ALLOWANCE)
    }

    /// Whether a machine owes over some `halves` of a timeout.
    pub(super) fn owes_over(&self, machine: usize, halves: u32) -> bool {
        self.stalls.debts[machine] > (self.allowance() / 2).saturating_mul(halves)
    }

    pub(super) fn count_stalls(&mut self) {
        let (now, partners) = (self.links.now, self.partners());
        let time = now - std::mem::replace(&mut self.stalls.last_counted, now);
        for (machine, (debt, peer)) in self.stalls.debts.iter_mut().zip(&self.peers).enumerate() {
            let is_far_away = peer.was_heard_within(SHORTEST_BLAMED_SILENCE, now)
                && peer.status.as_ref().is_some_and(|status| status.has_waited);
            if !(partners.contains(machine) && self.stalls.awaited.contains(machine)) {
                *debt = debt.saturating_sub(time / REPAYMENT_DIVISOR);
            } else if !is_far_away {
                *debt += time;
            }
        }
    }
}
