//! The loose boxes of active bodies.

use detsim_fixmath::{Aabb, Fx, Vector};

use super::Editor;
use crate::base::limits::clamp_components;
use crate::geometry::Dimension;
use crate::state::BodyKind;

impl<D: Dimension> Editor<'_, D> {
    /// Has an active body's contacts computed afresh, and gives it a new box if it needs one.
    pub(crate) fn refit_bounds(&mut self, index: usize) {
        self.state.active[index].needs_contacts = true;
        self.follow_new_course(index);
    }

    /// Readies an active body that is still where it was, but is to go another way.
    pub(crate) fn follow_new_course(&mut self, index: usize) {
        let active = &mut self.state.active[index];
        let body = &self.state.bodies[active.body];
        active.has_drifted = true;
        // Its parts were paired for the way that it was going.
        active.needs_pairs |= body.pairs_part_by_part();
        self.follow_with_bounds(index);
    }

    /// Gives an active body a new box if it needs one.
    pub(crate) fn follow_with_bounds(&mut self, index: usize) {
        // A world that has never stepped must equal the same world loaded from a scene, whatever moves built it.
        self.fit_bounds(index, self.state.tick == 0);
    }

    /// Fits the boxes of the bodies whose contacts are about to be found afresh.
    ///
    /// That restarts the count of their drift. A slow body that is made stale in every tick would otherwise leave its box.
    pub(crate) fn fit_stale_bounds(&mut self) {
        for index in 0..self.state.active.len() {
            let active = &self.state.active[index];
            // A kinematic body counts no drift: each move fits its box.
            if active.needs_contacts && self.state.bodies[active.body].kind == BodyKind::Dynamic {
                self.follow_with_bounds(index);
            }
        }
    }

    /// Starts an active body over, after an edit.
    pub(crate) fn reset_bounds(&mut self, index: usize) {
        let active = &mut self.state.active[index];
        (active.collided_pose, active.resting_ticks) = (active.motion.pose, 0);
        (active.needs_contacts, active.has_drifted) = (true, true);
        self.fit_bounds(index, true);
    }

    /// Has queries find a body throughout a box for the rest of this step. A sleeper must be woken by the end of it.
    pub(crate) fn widen_bounds(&mut self, slot: u32, needed: &Aabb<D::Vector>) {
        let body = &self.state.bodies[slot];
        let Some(index) = self.space().active_index(body.id) else {
            return self.for_each_collider(slot, |editor, collider| {
                let place = &mut editor.state.colliders[collider].resting;
                *place = place.map(|(group, bounds)| (group, bounds.union(needed)));
                editor.index.set(collider, *place);
            });
        };
        let active = &mut self.state.active[index];
        if !active.bounds.encloses(needed) {
            active.bounds = active.bounds.union(needed);
            active.mark_stale();
            self.index.set_active(&self.state.colliders, body.first_collider, active.bounds);
        }
    }

    fn fit_bounds(&mut self, index: usize, always: bool) {
        let (active, settings) = (&mut self.state.active[index], &self.state.settings);
        let (body, pose) = (&self.state.bodies[active.body], &active.motion.pose);
        let (travel, turn) = active.pace(body, settings);
        let mut needed = body.swept_bounds(pose, travel, turn);
        if body.kind.moves_kinematically() {
            let next = active.kinematic_pose(body, settings);
            needed = needed.union(&body.extent.bounds.placed(pose)).union(&body.extent.bounds.placed(&next));
        }
        // Room for a contact to form, and for the drift that goes unnoticed.
        let needed = needed.grown(settings.speculative_distance() + settings.touch_distance() * 2);
        // A bullet that has stopped must not keep the pairs of its whole flight.
        let is_too_loose = || (active.bounds.size() - needed.size()).max_norm() > settings.units_per_meter;
        let is_unfit = always || !active.bounds.encloses(&needed) || is_too_loose();
        if is_unfit {
            let lead = clamp_components(travel * Fx::from_int(3), settings.units_per_meter / 2);
            active.bounds = needed.grown(settings.speculative_distance()).swept(lead);
            active.needs_pairs = true;
            self.index.set_active(&self.state.colliders, body.first_collider, active.bounds);
        }
    }
}
