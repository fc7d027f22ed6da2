//! The loose boxes of active bodies.

use detsim_fixmath::Fx;

use super::Editor;
use crate::base::limits::clamp_components;
use crate::geometry::Dimension;

impl<D: Dimension> Editor<'_, D> {
    /// Has an active body's contacts computed afresh, and gives it a new box if it needs one.
    pub(crate) fn refit_bounds(&mut self, index: usize) {
        // A world that has never stepped must equal the same world loaded from a scene, whatever moves built it.
        self.fit_bounds(index, self.state.tick == 0);
    }

    /// Starts an active body over, after an edit.
    pub(crate) fn reset_bounds(&mut self, index: usize) {
        let active = &mut self.state.active[index];
        (active.collided_pose, active.resting_ticks) = (active.motion.pose, 0);
        self.fit_bounds(index, true);
    }

    fn fit_bounds(&mut self, index: usize, always: bool) {
        let (active, settings) = (&mut self.state.active[index], &self.state.settings);
        let body = &self.state.bodies[active.body];
        let now = body.extent.bounds.placed(&active.motion.pose);
        let (needed, travel) = if body.kind.moves_kinematically() {
            let next = active.kinematic_pose(body, settings);
            (now.union(&body.extent.bounds.placed(&next)), next.position - active.motion.pose.position)
        } else {
            let travel = settings.per_tick(body.to_world_time(active.motion.linear_velocity));
            (now.swept(travel), travel)
        };
        // Room for a contact to form, and for the drift that goes unnoticed.
        let needed = needed.grown(settings.speculative_distance() + settings.touch_distance() * 2);
        active.needs_contacts = true;
        if always || !active.bounds.encloses(&needed) {
            let lead = clamp_components(travel * Fx::from_int(3), settings.units_per_meter / 2);
            active.bounds = needed.grown(settings.speculative_distance()).swept(lead);
            active.needs_pairs = true;
            self.index.set_active(&self.state.colliders, body.first_collider, active.bounds);
        }
    }
}
