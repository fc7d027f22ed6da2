//! Moves every active body to the end of the step.

use core::cmp::Reverse;

use detsim_fixmath::{Fx, Pose, Rotation, Vector};

use super::continuous::swept_pose;
use crate::base::Stage;
use crate::base::limits::{MAX_SPEED, MAX_SPIN, clamp_components};
use crate::base::{NodeId, Timer};
use crate::edit::{Editor, Placing, response};
use crate::geometry::Dimension;
use crate::query::Space;
use crate::solver::SolverBody;
use crate::state::WorldState;
use crate::state::{Active, Body, GravityNode, Group, Motion, WorldSettings, gravity_in_step};
use alloc::vec::Vec;

impl<D: Dimension> Active<D> {
    /// Whether it has moved too far for the solver's own account of its gaps to stand in for the narrow phase.
    #[inline]
    pub(super) fn has_drifted(&self, body: &Body<D>, touch_distance: Fx) -> bool {
        let (pose, collided) = (&self.motion.pose, &self.collided_pose);
        let drift = (pose.position - collided.position).max_norm()
            + collided.rotation.chord_to(pose.rotation) * body.extent.reach;
        drift > touch_distance.min(body.extent.inner_radius / 16)
    }
}

/// A dynamic body's movement in one step.
#[derive(Clone, Copy)]
pub(super) struct Move<D: Dimension> {
    /// In `active`.
    pub(super) index: usize,
    /// Of the center of mass.
    pub(super) travel: D::Vector,
    pub(super) turn: D::Angular,
}

impl<D: Dimension> Active<D> {
    /// Damps a simulated body's velocities, and returns its linear and angular acceleration in its own time.
    #[inline]
    pub(super) fn accelerate(
        &mut self,
        body: &Body<D>,
        settings: &WorldSettings<D>,
        volumes: &[GravityNode<D>],
    ) -> (D::Vector, D::Angular) {
        let (motion, [linear_decay, angular_decay]) = (&mut self.motion, body.decay);
        motion.linear_velocity = motion.linear_velocity.map(|speed| speed.mul_trunc(linear_decay));
        motion.angular_velocity = motion.angular_velocity.map(|speed| speed.mul_trunc(angular_decay));
        let gravity = gravity_in_step(settings.gravity, volumes, || body.center_at(&motion.pose));
        let gravity = body.rigid.locks().free_linear(gravity * body.rigid.gravity_scale);
        let Some(load) = self.load.take() else { return (gravity, D::Angular::ZERO) };
        let (linear, angular) = response(body, motion.pose.rotation, load, settings.units_per_meter);
        (gravity + linear, angular)
    }
}

/// The moves that wait for the others.
#[derive(Default)]
pub(super) struct MoveScratch<D: Dimension> {
    bullets: Vec<(NodeId, Move<D>)>,
    /// The slots and end poses of bodies that have others below them in the tree.
    carriers: Vec<(u32, Pose<D::Rotation>)>,
}

/// Gives a dynamic body its new velocities, and returns its movement.
#[inline]
fn integrate<D: Dimension>(state: &mut WorldState<D>, index: usize, solved: &SolverBody<D>) -> Move<D> {
    let (active, settings) = (&mut state.active[index], &state.settings);
    let body = &state.bodies[active.body];
    let (velocity, spin, travel, turn);
    if !solved.is_simulated {
        active.load = None;
        (velocity, spin) = (active.motion.linear_velocity, active.motion.angular_velocity);
        travel = settings.per_tick(body.to_world_time(velocity));
        turn = settings.per_tick(body.to_world_time(spin));
    } else if solved.is_constrained {
        let substep_rate = settings.substep_rate();
        velocity = body.to_own_time(solved.velocity * settings.units_per_meter);
        spin = body.to_own_time(solved.spin);
        travel = (solved.travel * settings.units_per_meter).map(|sum| sum / substep_rate);
        // A turn whose length saturates has no axis of unit length.
        turn = clamp_components(solved.turn.map(|sum| sum / substep_rate), MAX_SPIN);
    } else {
        // What the substeps would add up to, at full precision.
        let (linear, angular) = active.accelerate(body, settings, &state.gravity_volumes);
        let (gain, spin_gain) =
            (settings.per_tick(body.to_world_time(linear)), settings.per_tick(body.to_world_time(angular)));
        let Motion { linear_velocity, angular_velocity, .. } = active.motion;
        let felt = Fx::from_ratio(settings.solver_substeps() + 1, 2 * settings.solver_substeps());
        (velocity, spin) = (linear_velocity + gain, angular_velocity + spin_gain);
        travel = settings.per_tick(body.to_world_time(clamp_components(linear_velocity + gain * felt, MAX_SPEED)));
        turn = settings.per_tick(body.to_world_time(clamp_components(angular_velocity + spin_gain * felt, MAX_SPIN)));
    }
    active.motion.linear_velocity = clamp_components(velocity, MAX_SPEED);
    active.motion.angular_velocity = clamp_components(spin, MAX_SPIN);
    Move { index, travel, turn }
}

pub(super) fn move_bodies<D: Dimension>(
    editor: &mut Editor<'_, D>,
    solved: &[SolverBody<D>],
    scratch: &mut MoveScratch<D>,
    timer: &mut Timer,
) {
    let settings = editor.state.settings;
    let (touch_distance, resting_speed) = (settings.touch_distance(), settings.units_per_meter / 20);
    let MoveScratch { bullets, carriers } = scratch;
    for (index, solved) in solved[..editor.state.active.len()].iter().enumerate() {
        if !solved.is_dynamic() {
            let active = &editor.state.active[index];
            let pose = active.kinematic_pose(&editor.state.bodies[active.body], &settings);
            arrive(editor, index, pose, touch_distance, carriers);
            continue;
        }
        let movement = integrate(editor.state, index, solved);
        let active = &mut editor.state.active[index];
        let body = &editor.state.bodies[active.body];
        // Slowed down, a body would be taken for resting at the top of a jump.
        if settings.allow_sleep
            && body.rigid.can_sleep
            && body.current_time_scale() >= Fx::ONE
            && !body.rigid.pushbox_only
        {
            active.count_rest(body, &movement, resting_speed, settings.rate());
        }
        let pose = if !movement.is_fast(body) || !(settings.enable_continuous || body.rigid.ccd) {
            body.advanced(&active.motion.pose, movement.travel, movement.turn)
        } else if body.rigid.ccd {
            bullets.push((active.id, movement));
            continue;
        } else {
            timed_sweep(editor.space(), &movement, &[Group::Static], timer)
        };
        arrive(editor, index, pose, touch_distance, carriers);
    }
    move_carriers(editor, touch_distance, carriers);
    // Bullets go last, one by one, against where everything else has ended up.
    for (id, movement) in bullets.drain(..) {
        // Passengers may have woken sleepers, which shifts the indices.
        let Some(index) = editor.space().active_index(id) else { continue };
        let pose = timed_sweep(editor.space(), &Move { index, ..movement }, Group::SOLID, timer);
        arrive(editor, index, pose, touch_distance, carriers);
        move_carriers(editor, touch_distance, carriers);
    }
}

fn timed_sweep<D: Dimension>(
    space: Space<'_, D>,
    movement: &Move<D>,
    groups: &[Group],
    timer: &mut Timer,
) -> Pose<D::Rotation> {
    timer.lap(Stage::Other);
    let pose = swept_pose(space, movement, groups);
    timer.lap_for(|| (Stage::Sweeps, space.state.active[movement.index].id));
    pose
}

/// Ends an active body's step at a pose, unless it has passengers: then that waits until they have made theirs.
#[inline]
fn arrive<D: Dimension>(
    editor: &mut Editor<'_, D>,
    index: usize,
    pose: Pose<D::Rotation>,
    touch_distance: Fx,
    carriers: &mut Vec<(u32, Pose<D::Rotation>)>,
) {
    let active = &editor.state.active[index];
    let (slot, body) = (active.body, &editor.state.bodies[active.body]);
    if (body.passengers > 0 || !body.owns_pose) && pose != active.target.unwrap_or(active.motion.pose) {
        if body.passengers > 0 {
            return carriers.push((slot, pose));
        }
        editor.take_ownership_of_pose(slot);
    }
    write_pose(editor, index, pose, touch_distance);
}

#[inline]
fn write_pose<D: Dimension>(editor: &mut Editor<'_, D>, index: usize, pose: Pose<D::Rotation>, touch_distance: Fx) {
    let active = &mut editor.state.active[index];
    let body = &editor.state.bodies[active.body];
    let previous = core::mem::replace(&mut active.motion.pose, pose);
    (active.previous_pose, active.target) = (Some(previous), None);
    // A kinematic body's box must hold its next pose too, since traces look for it there.
    let has_moved =
        if body.kind.moves_kinematically() { previous != pose } else { active.has_drifted(body, touch_distance) };
    if has_moved {
        editor.refit_bounds(index);
    }
}

/// Moves the bodies that have others below them in the tree, deepest first, and takes those along.
fn move_carriers<D: Dimension>(
    editor: &mut Editor<'_, D>,
    touch_distance: Fx,
    carriers: &mut Vec<(u32, Pose<D::Rotation>)>,
) {
    carriers.sort_unstable_by_key(|&(slot, _)| {
        let id = editor.state.bodies[slot].id;
        (Reverse(editor.state.lineage(id.slot).count()), id)
    });
    for (slot, pose) in carriers.drain(..) {
        let id = editor.state.bodies[slot].id;
        editor.pin_descendants(id.slot);
        editor.take_ownership_of_pose(slot);
        if let Some(index) = editor.space().active_index(id) {
            write_pose(editor, index, pose, touch_distance);
        }
        editor.carry_descendants(id.slot, Placing::Carry);
    }
}
