//! One tick of the simulation.

mod bounds;
mod contacts;
mod continuous;
mod details;
mod dynamics;
mod islands;
mod joints;
mod overlaps;
mod pairs;
mod seams;
mod sleep;

use alloc::vec::Vec;

pub use details::ContactDetail;
use detsim_fixmath::Pose;
pub(crate) use dynamics::response;
pub(crate) use islands::Islands;

use crate::combat::CombatScratch;
use crate::model::{Active, NONE};
use crate::signals::Touch;
use crate::solver::{Applied, Colouring, ContactSolver, Link, SolverBody};
use crate::timings::Timer;
use crate::{Dimension, NodeId, Stage, World};

/// Buffers that are reused so that a steady step does not allocate. Nothing in them outlives its use.
#[derive(Default)]
pub(crate) struct Scratch<D: Dimension> {
    pub(crate) nodes: Vec<NodeId>,
    pub(crate) found_bodies: Vec<u32>,
    pub(crate) sleepers: Vec<NodeId>,
    pub(crate) combat: CombatScratch<D>,
    pub(crate) timer: Timer,
    /// The slots of the joints that hold an awake body, in creation order.
    joints: Vec<(NodeId, u32)>,
    links: Vec<Link<D>>,
    island_members: Vec<u32>,
    active_map: ActiveMap,
    pairs: Vec<pairs::Pair>,
    solver_bodies: Vec<SolverBody<D>>,
    colouring: Colouring,
    applied: Vec<Applied<D::Vector>>,
    islands: Islands,
    solver: D::Solver,

    bullets: Vec<(NodeId, dynamics::Move<D>)>,
    carriers: Vec<(u32, Pose<D::Rotation>)>,
    touches: Vec<Touch>,
    island_heads: Vec<sleep::IslandHead>,
}

impl<D: Dimension> Clone for Scratch<D> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// Finds a body's index in `active` without a search.
#[derive(Default)]
struct ActiveMap {
    by_body: Vec<u32>,
    by_node: Vec<u32>,
}

impl ActiveMap {
    fn update<D: Dimension>(&mut self, active: &[Active<D>], [body_slots, node_slots]: [u32; 2]) {
        self.by_body.resize(body_slots as usize, NONE);
        self.by_node.resize(node_slots as usize, NONE);
        for (index, active) in (0..).zip(active) {
            (self.by_body[active.body as usize], self.by_node[active.id.slot as usize]) = (index, index);
        }
    }

    /// Entries of bodies that are no longer active are left in place, and fail the check here.
    #[inline]
    fn get<'a, D: Dimension>(&self, active: &'a [Active<D>], body: u32) -> Option<(u32, &'a Active<D>)> {
        let index = *self.by_body.get(body as usize)?;
        Some((index, active.get(index as usize).filter(|active| active.body == body)?))
    }
}

impl<D: Dimension> World<D> {
    /// Advances the simulation by one tick. Afterwards, read its signals with [`World::next_signal`].
    pub fn step(&mut self) {
        (D::routines().step)(self);
    }

    pub(crate) fn run_step(&mut self) {
        self.refresh_index();
        self.run_queued_frees();
        self.signals.begin_step();
        self.tick = self.tick.wrapping_add(1);
        (0..self.rays.len()).for_each(|index| self.cast_ray_node(index));

        self.update_gravity();
        self.separate_pushboxes();
        self.begin_steered_moves();
        self.scratch.timer.lap(Stage::Other);
        // Each round but the last wakes an island, so there are at most as many as there are islands.
        loop {
            self.update_pairs();
            self.scratch.timer.lap(Stage::BroadPhase);
            self.update_contacts();
            if !self.wake_touched_sleepers() {
                break;
            }
        }
        self.solve_constraints();
        self.scratch.timer.lap(Stage::Solver);
        self.list_contact_details();
        self.move_bodies();

        self.update_overlaps();
        self.find_hits();
        self.break_joints();
        self.sleep_resting_islands();
        self.raise_sleep_signals();
        self.count_down_hit_stops();
        self.disturbed.clear();
        self.scratch.timer.lap(Stage::Other);
    }

    /// For benchmarks and tests: how many contacts this value has solved, and how many of those on the wide path.
    #[doc(hidden)]
    pub fn solved_contacts(&self) -> [u64; 2] {
        self.scratch.solver.counts()
    }

    /// A body's index in `active`, if it has not changed since the last step.
    #[inline]
    pub(crate) fn mapped_index(&self, id: NodeId) -> Option<usize> {
        let index = *self.scratch.active_map.by_node.get(id.slot as usize)? as usize;
        (self.active.get(index)?.id.order == id.order).then_some(index)
    }

    fn map_active(&mut self) {
        self.scratch.active_map.update(&self.active, [self.bodies.slot_count(), self.nodes.slot_count()]);
    }
}
