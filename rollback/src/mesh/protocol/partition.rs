//! Decides between two groups that have played on without each other. One gives up its match, and joins the other's.
//!
//! A group that has hardly played since they parted was away, and loses whatever its size. Otherwise the larger wins, and
//! of equal groups the one further on. Each side sees the other late, so no rule may ever let both think that they lost.

use std::cmp::Ordering;
use std::time::Duration;

use super::Mesh;
use crate::timeline::{Event, Machines};

/// A group was away if the other has played twice as long as it has, and this much more.
const ABSENCE: Duration = Duration::from_secs(4);
/// Of equal groups that are this close, the one with the lowest machine wins.
const DEAD_HEAT: Duration = Duration::from_millis(125);

impl Mesh {
    /// `machine` is one of the `rivals`, and has just been heard.
    pub(super) fn resolve_partition(&mut self, machine: usize, rivals: Machines, were_partners: bool) {
        if self.must_yield_to(machine, rivals, were_partners) {
            self.ledger.events.push(Event::Dropped { machine: self.ledger.options.machine });
            self.start_over();
        } else if were_partners {
            // A rival that has since come over to this side is in their roster under its old incarnation only.
            rivals.iter().for_each(|machine| self.suspect(machine));
        }
    }

    fn must_yield_to(&mut self, machine: usize, rivals: Machines, were_partners: bool) -> bool {
        let (options, peer) = (&self.ledger.options, &self.peers[machine]);
        let Some(status) = &peer.status else { return false };
        let parted = if were_partners { self.frame } else { self.parted[machine] }.max(status.parted);
        let [own_run, their_run] =
            [self.frame, status.pulse.frame].map(|frame| u64::from(frame.saturating_sub(parted)));
        let absence = u64::from(options.ticks_in(ABSENCE));
        if their_run > 2 * own_run + absence {
            return true;
        }
        // They may be about to find that they were away. If they do not, they soon fall short of this too.
        if own_run > 2 * their_run + absence / 2 {
            return false;
        }
        let ours = self.trusted().without(rivals).with(options.machine);
        match ours.count().cmp(&rivals.count()) {
            Ordering::Less => true,
            Ordering::Greater => false,
            // This side has not gone on without them.
            Ordering::Equal if were_partners => true,
            // The lowest machine of both groups rules, once. The rest of its group follow when they find it gone.
            Ordering::Equal if ours.iter().chain(rivals.iter()).min() != Some(options.machine) => status.you_must_yield,
            Ordering::Equal => {
                let their_frame =
                    status.pulse.frame.saturating_add(options.ticks_in(peer.gauge.latency().unwrap_or_default()));
                let is_behind = their_frame > self.frame.saturating_add(options.ticks_in(DEAD_HEAT));
                let yields = is_behind && !rivals.iter().any(|rival| self.peers[rival].must_yield);
                self.peers[machine].must_yield = !yields;
                yields
            }
        }
    }
}
