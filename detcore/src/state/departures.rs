//! Takes the records of bodies that were freed or disabled out of the moving lists.
//!
//! To close the gap after each body would make a run of removals quadratic. So a body leaves a dead record in `active`
//! and its contacts in `contacts`, and one pass clears those of many. A step never sees any.

use super::body::Active;
use super::world_state::WorldState;
use crate::base::{NONE, sorted};
use crate::geometry::Dimension;
use crate::solver::Contact;

impl<D: Dimension> Active<D> {
    /// Whether its body has left, so that it only holds its place in the order.
    #[inline]
    pub(crate) fn is_dead(&self) -> bool {
        self.body == NONE
    }
}

impl<D: Dimension> WorldState<D> {
    /// The active bodies. Outside a step, use this and not `active` itself.
    pub(crate) fn live_active(&self) -> impl Iterator<Item = &Active<D>> {
        self.active.iter().filter(|active| !active.is_dead())
    }

    /// The body in a slot has left the simulation. If it was active, `index` is its place in that list.
    pub(crate) fn note_departure(&mut self, slot: u32, index: Option<usize>) {
        if let Some(index) = index {
            self.active[index].body = NONE;
        }
        self.departed.push(slot);
    }

    /// Clears what removals have left behind, where that has come to be worth a pass.
    pub(crate) fn clear_departures_if_due(&mut self) {
        if sorted::is_pass_due(self.departed.len(), self.active.len() + self.contacts.len()) {
            self.clear_departed_bodies();
        }
        self.signals.settle_if_due();
        self.areas.drop_freed_if_due();
    }

    /// Clears all of it.
    pub(crate) fn clear_departures(&mut self) {
        self.clear_departed_bodies();
        self.signals.settle();
        self.areas.drop_freed();
    }

    fn clear_departed_bodies(&mut self) {
        let Self { departed, active, contacts, .. } = self;
        if !departed.is_empty() {
            active.retain(|active| !active.is_dead());
            // A new body may have taken one of the slots, but it has no contacts before its first step.
            departed.sort_unstable();
            let has_departed =
                |contact: &Contact<D>| contact.bodies.iter().any(|slot| departed.binary_search(slot).is_ok());
            contacts.loosen(has_departed);
            contacts.loose.retain(|contact| !has_departed(contact));
            departed.clear();
        }
    }
}
