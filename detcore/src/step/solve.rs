//! Takes the awake bodies, contacts and joints to the solver as plain values.

use alloc::vec::Vec;

use detsim_fixmath::{Fx, Rotation, Simd, Vector};

use super::joints::{JointList, list_awake_joints, prepare_joints, store_joint_loads};
use super::links::{Link, Links};
use super::narrow_phase::{conveying_velocity, ends_of};
use super::rocking::{Support, calm_rocking};
use crate::base::limits::MAX_MASS;
use crate::base::{AxisLocks, Islands, NodeId, Stage, Timer, growth};
use crate::edit::Editor;
use crate::gameplay::Influences;
use crate::geometry::{Dimension, Inertia};
use crate::query::Space;
use crate::solver::{Applied, Coloring, ContactSolver, JointConstraint, Problem, SolverBody};
use crate::state::{ActiveMap, BodyKind, WorldState};

/// The solver's input, and once it has run, its output.
#[derive(Default)]
pub(super) struct SolveScratch<D: Dimension> {
    /// One for each active body, and a last one that stands for all the others.
    pub(super) bodies: Vec<SolverBody<D>>,
    pub(super) joints: JointList<D>,
    /// By contact; empty without a contact monitor.
    pub(super) applied: Vec<Applied<D::Vector>>,
    pub(super) solver: D::Solver,
    pub(super) coloring: Coloring,
    awake_joints: Vec<(NodeId, u32)>,
    conveyors: Vec<(u32, D::Vector)>,
    supports: Vec<Support<D::Vector>>,
    islands: Islands,
}

/// Leaves the new velocities of constrained bodies in `scratch`, and the impulses in the contacts and joints.
pub(super) fn solve_constraints<D: Dimension<Solver: ContactSolver<D>>>(
    editor: &mut Editor<'_, D>,
    links: &Links,
    influences: &Influences<D>,
    scratch: &mut SolveScratch<D>,
    simd: Simd,
    timer: &mut Timer,
) {
    let SolveScratch { bodies, joints, applied, solver, awake_joints, conveyors, supports, coloring, islands } =
        scratch;
    let (state, map) = (&mut *editor.state, &editor.index.active_map);
    list_bodies(state, bodies);
    color_contacts(Space { state, index: editor.index }, links, bodies, coloring, conveyors);
    list_awake_joints(state, awake_joints);
    prepare_joints(state, map, awake_joints, bodies, joints);
    let JointList { constraints: joints, rows: joint_rows } = joints;
    applied.clear();
    if !state.monitors.is_empty() || state.characters.iter().any(|own| own.settings.mass.is_positive()) {
        applied.resize(state.contacts.loose.len(), Applied::default());
    }

    if !coloring.sorted().is_empty() || !joints.is_empty() {
        prepare_constrained_bodies(state, influences, bodies);
        keep_driven_bodies_awake(state, bodies, coloring, joints);
        solver.solve(Problem {
            bodies,
            contacts: &mut state.contacts.loose,
            constraints: coloring.sorted(),
            conveyors,
            joints,
            joint_rows,
            applied,
            islands,
            timer,
            tick_rate: state.settings.rate(),
            substeps: state.settings.solver_substeps(),
            substep_rate: state.settings.substep_rate(),
            meters_per_unit: Fx::ONE / state.settings.units_per_meter,
            simd,
        });
        store_joint_loads(state, joints);
        calm_rocking(state, coloring.sorted(), bodies, supports);
    }
    timer.lap(Stage::Solver);
}

fn list_bodies<D: Dimension>(state: &WorldState<D>, bodies: &mut Vec<SolverBody<D>>) {
    bodies.clear();
    growth::make_room(bodies, state.active.len() + 1);
    bodies.extend(state.active.iter().map(|active| {
        let body = &state.bodies[active.body];
        let is_simulated = body.is_simulated();
        // A dynamic body that nothing may move keeps its place in its contacts, as a locked and very heavy one.
        let mass = if is_simulated { body.rigid.mass } else { MAX_MASS };
        let mass = if body.kind == BodyKind::Dynamic { mass } else { Fx::ZERO };
        SolverBody { is_simulated, mass, size: body.extent.inner_radius, ..SolverBody::default() }
    }));
    bodies.push(SolverBody::default());
}

/// A body's index among the solver's. The last stands for every body that is not active.
#[inline]
pub(super) fn solver_index<D: Dimension>(state: &WorldState<D>, map: &ActiveMap, body: u32) -> u32 {
    map.get(&state.active, body).map_or(state.active.len() as u32, |(index, _)| index)
}

/// Also lists the velocities of the contacts that are conveyed.
fn color_contacts<D: Dimension>(
    space: Space<'_, D>,
    links: &Links,
    bodies: &mut [SolverBody<D>],
    coloring: &mut Coloring,
    conveyors: &mut Vec<(u32, D::Vector)>,
) {
    let state = space.state;
    conveyors.clear();
    coloring.reset(bodies.len());
    for &Link { contact: index, ends } in links.touching() {
        let contact = &state.contacts.loose[index as usize];
        let (first, second) = (&bodies[ends[0] as usize], &bodies[ends[1] as usize]);
        // Of bodies that were spawned inside each other, dozens of contacts each are enough to part them.
        let is_deep = || -contact.least_separation() * state.settings.units_per_meter > first.size.min(second.size);
        let waits = coloring.is_full(ends) && first.is_dynamic() && is_deep();
        if !waits && (second.is_simulated || first.is_simulated && second.is_dynamic()) {
            coloring.add(index, ends, first.is_dynamic());
            ends.iter().for_each(|&end| bodies[end as usize].is_constrained = true);
        }
        if contact.is_conveyed
            && let Some(ends) = ends_of(space, contact)
        {
            conveyors
                .push((index, conveying_velocity(&ends, contact.key.part, Fx::ONE / state.settings.units_per_meter)));
        }
    }
    coloring.sort();
}

/// Damps the bodies that have a contact or a joint, and gives the solver their motion in meters.
fn prepare_constrained_bodies<D: Dimension>(
    state: &mut WorldState<D>,
    influences: &Influences<D>,
    bodies: &mut [SolverBody<D>],
) {
    let settings = &state.settings;
    let meters_per_unit = Fx::ONE / settings.units_per_meter;
    let (rate, substep) = (Fx::from_int(settings.rate()), Fx::ONE / settings.substep_rate());
    for (active, solver_body) in state.active.iter_mut().zip(bodies).filter(|(_, body)| body.is_constrained) {
        let (body, pose) = (&state.bodies[active.body], active.motion.pose);
        if solver_body.is_simulated {
            let (linear, angular) = active.accelerate(body, settings, &state.gravity_volumes, influences.on(active.id));
            active.precess(body, Fx::ONE / rate);
            solver_body.velocity_gain = body.to_world_time(body.to_world_time(linear)) * meters_per_unit * substep;
            solver_body.spin_gain = body.to_world_time(body.to_world_time(angular)) * substep;
            solver_body.locks = body.rigid.locks();
            solver_body.inertia = body.extent.inertia.in_world(pose.rotation, solver_body.locks);
        } else if solver_body.is_dynamic() {
            solver_body.locks = AxisLocks::all();
        }
        let (velocity, spin) = match active.target {
            Some(target) => ((target.position - pose.position) * rate, pose.rotation.angle_to(target.rotation) * rate),
            None => {
                (body.to_world_time(active.motion.linear_velocity), body.to_world_time(active.motion.angular_velocity))
            }
        };
        solver_body.velocity = velocity * meters_per_unit;
        solver_body.spin = spin;
        solver_body.center = body.center_at(&pose);
    }
}

/// However slowly a platform or a motor moves, what it drives must not fall asleep.
fn keep_driven_bodies_awake<D: Dimension>(
    state: &mut WorldState<D>,
    bodies: &[SolverBody<D>],
    coloring: &Coloring,
    joints: &[JointConstraint<D>],
) {
    let ground = state.active.len() as u32;
    let touch_distance = state.settings.touch_distance() * (Fx::ONE / state.settings.units_per_meter);
    let drives = |end: u32| {
        let body = &bodies[end as usize];
        !body.is_dynamic() && (body.velocity != D::Vector::ZERO || body.spin != D::Angular::ZERO)
    };
    for constraint in coloring.sorted().iter().filter(|own| own.ends[0] != ground && drives(own.ends[0])) {
        if state.contacts.loose[constraint.contact as usize].least_separation() <= touch_distance {
            state.active[constraint.ends[1] as usize].resting_ticks = 0;
        }
    }
    for joint in joints.iter().filter(|joint| joint.is_running || joint.ends.into_iter().any(drives)) {
        state.active[joint.lead as usize].resting_ticks = 0;
    }
}
