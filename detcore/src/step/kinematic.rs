//! Kinematic bodies and characters, before they move.

use detsim_fixmath::{Fx, Vector};

use super::broad_phase::steps_ahead;
use crate::edit::Editor;
use crate::geometry::Dimension;
use crate::state::{BodyKind, LastMove};

/// Readies kinematic bodies and characters that move in this step, and wakes what they move against.
pub(super) fn begin_kinematic_moves<D: Dimension>(editor: &mut Editor<'_, D>) {
    editor.state.last_moves.clear();
    for index in 0..editor.state.active.len() {
        let active = &editor.state.active[index];
        let is_still =
            || active.motion.linear_velocity == D::Vector::ZERO && active.motion.angular_velocity == D::Angular::ZERO;
        let body = &editor.state.bodies[active.body];
        if !body.kind.moves_kinematically()
            || active.target.is_none() && (is_still() || body.current_time_scale() == Fx::ZERO)
        {
            continue;
        }
        if body.kind == BodyKind::Kinematic && active.target.is_some() {
            let (travel, turn) = active.pace(body, &editor.state.settings);
            editor.state.last_moves.push(LastMove { id: active.id, travel, turn });
        }
        let (slot, next) = (active.body, active.kinematic_pose(body, &editor.state.settings));
        let is_due = || editor.state.tick.is_multiple_of(steps_ahead(active, body, &editor.state.settings).into());
        let needs_pairs = body.pairs_part_by_part() && is_due();
        let active = &mut editor.state.active[index];
        (active.has_drifted, active.needs_pairs) = (true, active.needs_pairs || needs_pairs);
        editor.find_sleepers_near(slot, Some(next));
    }
    editor.wake_found_sleepers();
}
