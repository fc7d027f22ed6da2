//! Takes the impacts of a step one at a time, in the order in which they happen.
//!
//! Each is found by sweeping a pair along its paths. At its time, the few bodies that touch the pair are gathered into a
//! cluster and solved rigidly. They go on along new paths for the rest of the step, and those are swept in their turn.

mod cluster;
mod depth;
mod pressure;
mod search;
mod spans;
mod strike;

use alloc::vec::Vec;

use detsim_fixmath::Vector;

use self::cluster::Cluster;
use self::search::{Impact, Queue};
use self::strike::Striker;
use super::links::Links;
use super::overlaps::Ways;
use super::paths::{Paths, slow_limit};
use super::sweeps::{is_leaving_by_front, is_one_way};
use crate::base::{Stage, Timer};
use crate::edit::Editor;
use crate::geometry::{Dimension, Trajectory};
use crate::query::Space;
use crate::solver::Constraint;
use crate::state::BodyKind;

/// A body's impacts in one step. After that it stops at static geometry, and loses the rest of the step.
const MAX_IMPACTS: u8 = 64;

/// After this many, two bodies of a crowd are left to the next step's solver. A shock would otherwise ring through it.
const MAX_IMPACTS_IN_CROWD: u8 = 6;

/// How often a pair that overlaps, and yet has nothing to stop, is swept on to a greater depth.
const MAX_RETRIES: u8 = 8;

#[derive(Default)]
pub(super) struct ImpactScratch<D: Dimension> {
    queue: Queue,
    cluster: Cluster<D>,
    striker: Striker<D>,
    /// The bodies whose paths the last impact changed.
    changed: Vec<u32>,
    met_bodies: Vec<u32>,
}

impl<D: Dimension> ImpactScratch<D> {
    /// The slots of the joints that this step's impacts have loaded.
    pub(super) fn struck_joints(&self) -> &[u32] {
        &self.striker.struck_joints
    }

    /// The slots of the bodies that took part in them, but are neither static nor in the active list.
    pub(super) fn met_bodies(&self) -> &[u32] {
        &self.met_bodies
    }
}

/// Changes the paths so that no body passes into another. `solved` lists the contacts that the solver had.
pub(super) fn resolve_impacts<D: Dimension>(
    editor: &mut Editor<'_, D>,
    links: &Links,
    paths: &mut Paths<D>,
    ways: &mut Ways<D>,
    solved: &[Constraint],
    scratch: &mut ImpactScratch<D>,
    timer: &mut Timer,
) {
    let ImpactScratch { queue, cluster, striker, changed, met_bodies } = scratch;
    met_bodies.clear();
    striker.struck_joints.clear();
    timer.lap(Stage::Other);
    pressure::relieve_deep_contacts(editor, paths, solved, queue);
    if paths.any_is_fast() || !queue.is_empty() {
        paths.mark_crowds(editor.space(), &editor.state.contacts.loose, links);
        queue.sweep_all(editor, links, paths, timer);
    }

    while let Some(impact) = queue.next_valid(editor.space(), paths) {
        changed.clear();
        if is_within_budget(editor.space(), paths, &impact) {
            cluster.gather(editor.space(), paths, &impact);
            let (space, members) = (editor.space(), cluster.members.iter().map(|member| member.path.body));
            let is_static = |slot: u32| space.state.bodies[slot].kind == BodyKind::Static;
            met_bodies.extend(members.filter(|&slot| space.mapped(slot).is_none() && !is_static(slot)));
            striker.strike(editor, paths, cluster, impact.time, changed);
            if !changed.is_empty() {
                depth::limit_depths(editor.space(), paths, cluster, &impact, changed);
                count_impact(editor.space(), paths, &impact);
            }
            if !impact.pair.bodies.iter().any(|slot| changed.contains(slot)) {
                queue.retry(editor.space(), paths, &impact);
            }
        } else {
            stop_at_static(editor, paths, &impact, changed);
        }
        ways.note_courses(editor.state, paths.list.iter().filter(|path| changed.contains(&path.body)));
        queue.sweep_changed(editor, paths, changed, impact.time);
        timer.lap_for(|| (Stage::Sweeps, editor.state.bodies[impact.pair.bodies[1]].id));
    }
    timer.lap(Stage::Sweeps);
}

fn is_within_budget<D: Dimension>(space: Space<'_, D>, paths: &Paths<D>, impact: &Impact) -> bool {
    let ends = impact.pair.bodies.map(|slot| paths.of(space, slot));
    let is_among_crowd = ends.iter().all(|path| path.is_movable() && path.is_crowded);
    let budget = if is_among_crowd { MAX_IMPACTS_IN_CROWD } else { MAX_IMPACTS };
    impact.retries < MAX_RETRIES && ends.iter().any(|path| path.is_movable() && path.impacts < budget)
}

fn count_impact<D: Dimension>(space: Space<'_, D>, paths: &mut Paths<D>, impact: &Impact) {
    for slot in impact.pair.bodies.into_iter().filter(|&slot| space.state.bodies[slot].is_simulated()) {
        let path = paths.edit(space, slot);
        path.impacts = path.impacts.saturating_add(1);
    }
}

/// The last guard: a body that has had all its impacts waits at static geometry, with its velocity, for the next step.
fn stop_at_static<D: Dimension>(editor: &Editor<'_, D>, paths: &mut Paths<D>, impact: &Impact, changed: &mut Vec<u32>) {
    let (space, [first, slot]) = (editor.space(), impact.pair.bodies);
    let is_passable =
        || is_one_way(space, &impact.pair) || is_leaving_by_front(space, &impact.pair, &paths.of(space, slot));
    if space.state.bodies[first].kind != BodyKind::Static || impact.retries > 0 && is_passable() {
        return;
    }
    let pose = paths.motion_at(space, slot, impact.time).pose;
    let path = paths.edit(space, slot);
    path.trajectory = Trajectory { since: impact.time, pose, bend: D::Vector::ZERO, ..path.trajectory };
    path.set_course(&space.state.bodies[slot], D::Vector::ZERO, D::Angular::ZERO, slow_limit(&space.state.settings));
    path.version += 1;
    changed.push(slot);
}
