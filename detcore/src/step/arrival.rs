//! Moves every body to the end of its path.

use detsim_fixmath::{Fx, Pose, Rotation, Vector};

use super::carriers::Carriers;
use super::paths::{Path, Paths};
use crate::edit::Editor;
use crate::geometry::Dimension;
use crate::state::{Active, Body, BodyKind, ContactAge, WorldSettings};

impl<D: Dimension> Active<D> {
    /// Whether the step, and not the game, has moved it if it ends at a pose.
    #[inline]
    pub(super) fn is_moved_by_step(&self, pose: &Pose<D::Rotation>) -> bool {
        *pose != self.target.unwrap_or(self.motion.pose)
    }

    /// Whether it has moved too far for the solver's own account of its gaps to stand in for the narrow phase.
    #[inline]
    fn is_far_from_contacts(&self, body: &Body<D>, touch_distance: Fx) -> bool {
        let (pose, collided) = (&self.motion.pose, &self.collided_pose);
        let most = touch_distance.min(body.extent.inner_radius / 16);
        let travel = (pose.position - collided.position).max_norm();
        travel > most || travel + collided.rotation.chord_to(pose.rotation) * body.extent.reach > most
    }
}

pub(super) fn move_bodies<D: Dimension>(editor: &mut Editor<'_, D>, paths: &Paths<D>, carriers: &mut Carriers<D>) {
    let settings = editor.state.settings;
    let (touch_distance, half_step) = (settings.touch_distance(), Fx::HALF / settings.rate());
    editor.buffers.sleepers.extend(paths.sleepers.iter().map(|&(slot, _)| editor.state.bodies[slot].id));
    // Waking shifts the indices.
    let has_woken = editor.wake_found_sleepers();

    for (index, path) in paths.list.iter().enumerate() {
        let body = &editor.state.bodies[path.body];
        let Some(index) = (if has_woken { editor.space().active_index(body.id) } else { Some(index) }) else {
            continue;
        };
        let active = &mut editor.state.active[index];
        if body.kind != BodyKind::Dynamic {
            let pose = active.kinematic_pose(body, &settings);
            arrive(editor, index, pose, touch_distance, carriers);
            continue;
        }
        let (travel, turn) = path.trajectory.movement_until(Fx::ONE);
        let pose = body.advanced(&path.trajectory.pose, travel, turn);
        if path.is_free {
            let start = core::mem::replace(&mut active.motion.pose, pose);
            active.precess(body, half_step);
            active.motion.pose = start;
        }
        count_rest(active, body, path, &pose, &settings);
        active.needs_contacts |= path.version > 0;
        active.has_drifted |= path.has_passing_contact;
        arrive(editor, index, pose, touch_distance, carriers);
    }
}

/// Moves the bodies that have waited for their passengers.
pub(super) fn move_carriers<D: Dimension>(editor: &mut Editor<'_, D>, carriers: &mut Carriers<D>) {
    let touch_distance = editor.state.settings.touch_distance();
    carriers.move_all(editor, |editor, index, pose| write_pose(editor, index, pose, touch_distance));
}

#[inline]
fn count_rest<D: Dimension>(
    active: &mut Active<D>,
    body: &Body<D>,
    path: &Path<D>,
    end: &Pose<D::Rotation>,
    settings: &WorldSettings<D>,
) {
    // Slowed down, a body would be taken for resting at the top of a jump.
    if !settings.allow_sleep || !body.rigid.can_sleep || body.current_time_scale() < Fx::ONE || body.is_ghost() {
        return;
    }
    let start = &active.motion.pose;
    let (travel, turn) = if path.version == 0 {
        (path.trajectory.travel, path.trajectory.turn)
    } else {
        (body.center_at(end) - body.center_at(start), start.rotation.angle_to(end.rotation))
    };
    active.count_rest(body, (travel, turn), path.is_rocking, settings);
}

/// Ends an active body's step at a pose, unless it has passengers: then that waits until they have made theirs.
#[inline]
fn arrive<D: Dimension>(
    editor: &mut Editor<'_, D>,
    index: usize,
    pose: Pose<D::Rotation>,
    touch_distance: Fx,
    carriers: &mut Carriers<D>,
) {
    let active = &editor.state.active[index];
    let (slot, body) = (active.body, &editor.state.bodies[active.body]);
    if body.passengers > 0 && active.target.is_none() {
        return carriers.wait(slot, pose);
    }
    if !body.owns_pose && active.is_moved_by_step(&pose) {
        editor.take_ownership_of_pose(slot);
    }
    write_pose(editor, index, pose, touch_distance);
}

#[inline]
fn write_pose<D: Dimension>(editor: &mut Editor<'_, D>, index: usize, pose: Pose<D::Rotation>, touch_distance: Fx) {
    let active = &mut editor.state.active[index];
    let body = &editor.state.bodies[active.body];
    // Its parts were paired for this move alone, and it may go on by its own velocity.
    active.needs_pairs |= active.target.is_some() && body.pairs_part_by_part();
    let previous = core::mem::replace(&mut active.motion.pose, pose);
    (active.previous_pose, active.target) = (Some(previous), None);
    // A kinematic body's box must hold its next pose too, since traces look for it there.
    let is_kinematic = body.kind.moves_kinematically();
    active.has_drifted |=
        if is_kinematic { previous != pose } else { active.is_far_from_contacts(body, touch_distance) };
    if active.contact_age() != ContactAge::Current {
        editor.follow_with_bounds(index);
    }
}
