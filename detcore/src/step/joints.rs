//! Takes joints to the solver, and their loads back.

use alloc::vec::Vec;

use detsim_fixmath::{Fx, Pose, Vector};

use super::solve::solver_index;
use crate::base::NodeId;
use crate::edit::Editor;
use crate::geometry::Dimension;
use crate::solver::{JointAnchor, JointConstraint, SolverBody};
use crate::state::{ActiveMap, Activity, Body, WorldState};

/// Lists the id and slot of each joint that holds an awake body, in creation order.
pub(super) fn list_awake_joints<D: Dimension>(state: &WorldState<D>, joints: &mut Vec<(NodeId, u32)>) {
    joints.clear();
    if state.joints.was_never_used() {
        return;
    }
    for active in &state.active {
        let holding = state.joints_holding(state.bodies[active.body].joint_edges());
        joints.extend(holding.map(|(slot, joint)| (joint.id, slot)));
    }
    joints.sort_unstable();
    joints.dedup();
}

/// One end of a joint, on a body that has `index` among those being solved.
pub(super) fn anchor_on<D: Dimension>(
    body: &Body<D>,
    index: u32,
    pose: Pose<D::Rotation>,
    anchor: D::Vector,
) -> JointAnchor<D> {
    let anchor = anchor.scaled(body.scale);
    JointAnchor { index, pose, anchor, arm: anchor - body.extent.center_of_mass, time_scale: body.current_time_scale() }
}

/// The constraint of a joint, if it can move a body. `anchor_of` places an anchor on the body in a slot, or on the world.
pub(super) fn constraint_of<D: Dimension>(
    state: &WorldState<D>,
    slot: u32,
    bodies: &[SolverBody<D>],
    anchor_of: impl Fn(Option<u32>, D::Vector) -> Option<JointAnchor<D>>,
) -> Option<JointConstraint<D>> {
    let joint = &state.joints[slot].mirrored(state.joint_mirror(state.joints[slot].other));
    let other =
        anchor_of(joint.other.and_then(|id| state.body_of(id)), joint.settings.other_anchor.unwrap_or_default())?;
    let own = anchor_of(state.body_of(joint.body), joint.settings.anchor)?;
    JointConstraint::new(
        slot,
        joint,
        [other, own],
        bodies,
        state.settings.substep_rate(),
        state.settings.units_per_meter,
    )
}

/// Makes a constraint of each awake joint that can move a body.
pub(super) fn prepare_joints<D: Dimension>(
    state: &WorldState<D>,
    map: &ActiveMap,
    awake: &[(NodeId, u32)],
    bodies: &mut [SolverBody<D>],
    constraints: &mut Vec<JointConstraint<D>>,
) {
    let anchor_of = |slot: Option<u32>, anchor| {
        let Some(slot) = slot else { return Some(JointAnchor::fixed(state.active.len() as u32, anchor)) };
        let (body, index) = (&state.bodies[slot], solver_index(state, map, slot));
        let pose = state.active.get(index as usize).map_or(body.motion.pose, |active| active.motion.pose);
        (body.activity != Activity::Disabled).then(|| anchor_on(body, index, pose, anchor))
    };
    constraints.clear();
    for &(_, slot) in awake {
        if let Some(constraint) = constraint_of(state, slot, bodies, anchor_of) {
            constraint.ends.iter().for_each(|&end| bodies[end as usize].is_constrained = true);
            constraints.push(constraint);
        }
    }
}

pub(super) fn store_joint_loads<D: Dimension>(state: &mut WorldState<D>, solved: &[JointConstraint<D>]) {
    let (rate, units_per_meter) = (Fx::from_int(state.settings.rate()), state.settings.units_per_meter);
    for constraint in solved {
        let joint = &mut state.joints[constraint.slot];
        let (linear, angular) = constraint.applied;
        let per_second = rate / constraint.time_scale / constraint.time_scale;
        joint.impulses = constraint.impulses;
        joint.force = linear * per_second * constraint.reduced_mass * units_per_meter;
        joint.torque = angular * per_second * constraint.reduced_mass * units_per_meter * units_per_meter;
    }
}

pub(super) fn break_joints<D: Dimension>(editor: &mut Editor<'_, D>, solved: &[JointConstraint<D>], struck: &[u32]) {
    solved
        .iter()
        .map(|joint| joint.slot)
        .chain(struck.iter().copied())
        .for_each(|slot| break_if_overloaded(editor, slot));
    // The ropes of characters are loaded by their slides.
    for index in 0..editor.state.characters.len() {
        let overloaded = |state: &WorldState<D>| {
            let edges = state.bodies[state.body_of(state.characters[index].id)?].joint_edges();
            state.joints_holding(edges).find(|(_, joint)| joint.is_overloaded()).map(|(slot, _)| slot)
        };
        while let Some(slot) = overloaded(editor.state) {
            break_if_overloaded(editor, slot);
        }
    }
}

fn break_if_overloaded<D: Dimension>(editor: &mut Editor<'_, D>, slot: u32) {
    if editor.state.joints[slot].is_overloaded() && !editor.state.joints[slot].broken {
        editor.state.joints[slot].broken = true;
        editor.refresh_joint(slot);
        editor.state.signals.raise_break(editor.state.joints[slot].id);
    }
}
