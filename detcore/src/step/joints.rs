//! Takes joints to the solver, and their loads back.

use alloc::vec::Vec;

use detsim_fixmath::{Fx, Vector};

use super::solve::solver_index;
use crate::base::NodeId;
use crate::edit::Editor;
use crate::geometry::Dimension;
use crate::solver::{JointAnchor, JointConstraint, SolverBody};
use crate::state::{ActiveMap, Activity, WorldState};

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

/// `None` if the body is disabled.
fn anchor_of<D: Dimension>(
    state: &WorldState<D>,
    map: &ActiveMap,
    id: Option<NodeId>,
    anchor: D::Vector,
) -> Option<JointAnchor<D>> {
    let Some(slot) = id.and_then(|id| state.body_of(id)) else {
        return Some(JointAnchor::fixed(state.active.len() as u32, anchor));
    };
    let (body, index) = (&state.bodies[slot], solver_index(state, map, slot));
    let pose = state.active.get(index as usize).map_or(body.motion.pose, |active| active.motion.pose);
    let anchor = anchor.scaled(body.scale);
    let arm = anchor - body.extent.center_of_mass;
    (body.activity != Activity::Disabled).then_some(JointAnchor {
        index,
        pose,
        anchor,
        arm,
        time_scale: body.current_time_scale(),
    })
}

/// Makes a constraint of each awake joint that can move a body.
pub(super) fn prepare_joints<D: Dimension>(
    state: &WorldState<D>,
    map: &ActiveMap,
    awake: &[(NodeId, u32)],
    bodies: &mut [SolverBody<D>],
    constraints: &mut Vec<JointConstraint<D>>,
) {
    constraints.clear();
    let (substep_rate, units_per_meter) = (state.settings.substep_rate(), state.settings.units_per_meter);
    for &(_, slot) in awake {
        let joint = &state.joints[slot].mirrored(state.joint_mirror(state.joints[slot].other));
        let other = anchor_of(state, map, joint.other, joint.settings.other_anchor.unwrap_or_default());
        let own = anchor_of(state, map, Some(joint.body), joint.settings.anchor);
        let (Some(other), Some(own)) = (other, own) else { continue };
        if let Some(constraint) = JointConstraint::new(slot, joint, [other, own], bodies, substep_rate, units_per_meter)
        {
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

pub(super) fn break_joints<D: Dimension>(editor: &mut Editor<'_, D>, solved: &[JointConstraint<D>]) {
    for &JointConstraint { slot, .. } in solved {
        if editor.state.joints[slot].is_overloaded() {
            editor.state.joints[slot].broken = true;
            editor.refresh_joint(slot);
            editor.state.signals.raise_break(editor.state.joints[slot].id);
        }
    }
}
