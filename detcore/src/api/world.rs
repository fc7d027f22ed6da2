//! The world: its state, its caches, and stepping it.

use core::fmt;

use detsim_fixmath::{Fx, Simd, Transform};
use detsim_snapshot::Reuse;

use super::Routines;
use crate::base::{Diagnostic, Error, NodeId, ShapeProblem, Timings};
use crate::edit::{EditBuffers, Editor};
use crate::gameplay::land_dropped_bodies;
use crate::geometry::Dimension;
use crate::query::Space;
use crate::state::WorldState;
use crate::state::{Activity, Freshness, Index, ROOT, Signal, WorldSettings};
use crate::step::{KeyPart, Outcomes, Scratch, force_sleep};

/// A tree of nodes and the simulation of them.
///
/// It is a plain value: clone it, send it to another thread, or keep it in a game that derives `State`. The next
/// state depends on this state and the calls made on it, and on nothing else.
///
/// ```
/// # use detsim2d::*;
/// let mut world = World::default();
/// let ball = world.add(RigidBody::new(Shape::circle(10)))?;
/// let start = Snapshot::new(&world);
///
/// world.step();
/// assert!(world.rigid_body(ball)?.linear_velocity().y.is_positive());
///
/// start.restore(&mut world);
/// assert_eq!(world.rigid_body(ball)?.position(), Vec2::ZERO);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct World<D: Dimension> {
    pub(super) state: WorldState<D>,

    // Caches and choices, which affect no result.
    pub(super) index: Index<D>,
    pub(super) buffers: EditBuffers<D>,
    pub(super) scratch: Scratch<D>,
    pub(super) outcomes: Outcomes<D>,
    pub(super) simd: Simd,
    pub(super) interpolates: bool,
}

impl<D: Dimension> Default for World<D> {
    fn default() -> Self {
        Self::from_state(WorldState::default(), Index::default())
    }
}

impl<D: Dimension> fmt::Debug for World<D> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = formatter.debug_struct("World");
        summary
            .field("tick", &self.state.tick)
            .field("nodes", &self.nodes().count())
            .field("awake", &self.state.live_active().count());
        summary.finish_non_exhaustive()
    }
}

impl<D: Dimension> World<D> {
    /// An empty world. [`World::default`] has the default settings.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a value is outside its [limits](crate::limits).
    pub fn new(settings: WorldSettings<D>) -> Result<Self, Error> {
        settings.check()?;
        Ok(Self::from_state(WorldState { settings, ..WorldState::default() }, Index::default()))
    }

    pub(super) fn from_state(state: WorldState<D>, index: Index<D>) -> Self {
        let (buffers, scratch, outcomes) = Default::default();
        Self { state, index, buffers, scratch, outcomes, simd: Simd::Auto, interpolates: true }
    }

    #[inline]
    pub(super) fn space(&self) -> Space<'_, D> {
        Space { state: &self.state, index: &self.index }
    }

    #[inline]
    pub(super) fn editor(&mut self) -> Editor<'_, D> {
        Editor { state: &mut self.state, index: &mut self.index, buffers: &mut self.buffers }
    }

    /// Makes an edit that may free or disable bodies.
    pub(super) fn edit_tree<R>(&mut self, edit: impl FnOnce(&mut Editor<'_, D>) -> R) -> R {
        let mut editor = self.editor();
        let result = edit(&mut editor);
        land_dropped_bodies(&mut editor);
        result
    }

    /// The settings that it was made with, and its current gravity.
    pub fn settings(&self) -> &WorldSettings<D> {
        &self.state.settings
    }

    /// Changes gravity, and wakes every sleeping body.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a value is outside its [limits](crate::limits).
    pub fn set_gravity(&mut self, gravity: D::Vector) -> Result<(), Error> {
        WorldSettings { gravity, ..self.state.settings }.check()?;
        if core::mem::replace(&mut self.state.settings.gravity, gravity) != gravity {
            self.editor().wake_all();
        }
        Ok(())
    }

    pub(super) fn force_sleep(&mut self, body: u32) {
        let Self { state, index, buffers, scratch, .. } = self;
        force_sleep(&mut Editor { state, index, buffers }, &mut scratch.sleep, body);
    }

    /// How many steps it has taken.
    pub fn tick(&self) -> u64 {
        self.state.tick
    }

    /// The length of a tick in seconds, rounded. Dividing by the tick rate instead is exact.
    pub fn delta(&self) -> Fx {
        Fx::ONE / self.state.settings.rate()
    }

    /// Chooses the contact solver's instructions. Every choice gives the same bits.
    pub fn set_simd(&mut self, simd: Simd) {
        self.simd = simd;
    }

    /// Turns the reuse of earlier results on or off, and forgets those that it has. Either way gives the same bits.
    ///
    /// It is on by default. From its first rollback a world then records its steps, and when it plays a tick again, it
    /// skips the bodies that no change has reached.
    pub fn set_reuse(&mut self, enabled: bool) {
        self.outcomes = Outcomes::new(enabled);
    }

    /// How much work reuse has saved, since the world was made or [`World::set_reuse`] was called.
    pub fn reuse(&self) -> Reuse {
        self.outcomes.status
    }

    /// For the tests of reuse alone: has it overlook one kind of change, which gives wrong results.
    #[doc(hidden)]
    pub fn overlook(&mut self, part: KeyPart) {
        self.outcomes.leave_out(part);
    }

    /// Turns the bounding volume trees on or off. Without them every search scans all shapes, with the same results.
    pub fn set_spatial_index(&mut self, enabled: bool) {
        self.index = Index::empty(if enabled { Freshness::Unbuilt } else { Freshness::Off });
        self.index.refresh(&mut self.state);
    }

    /// Every node, in tree order: depth first, parents first.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.state.subtree(ROOT).skip(1).map(|slot| self.state.id_of(slot))
    }

    /// Whether a node exists.
    pub fn contains(&self, node: impl Into<NodeId>) -> bool {
        self.state.slot_of(node.into()).is_ok()
    }

    /// The first node in tree order that has this name.
    ///
    /// A name that only one node has is looked up in an index. For one that several share, it scans as far as the first.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        self.space().first_named(name).map(|slot| self.state.id_of(slot))
    }

    /// The collision shapes that are being skipped, and why. After them come the bodies and areas that the last step had
    /// no room for in its [budget of pairs](crate::limits::pair_budget).
    pub fn diagnostics(&self) -> impl Iterator<Item = Diagnostic> {
        let state = &self.state;
        let shapes = state.colliders.iter().filter_map(|(_, collider)| Some((collider.id, collider.problem?)));
        let held = state.overcrowded.iter().map(|&id| (id, ShapeProblem::TooManyPairs));
        let unheard = state.unheard.iter().map(|&id| (id, ShapeProblem::TooManyOverlaps));
        let bodies = held.chain(unheard).filter(|&(id, _)| state.body_of(id).is_some());
        shapes.chain(bodies).map(|(node, problem)| Diagnostic { node, problem })
    }

    /// Where to draw a node, `alpha` of the way from the previous step to the last one.
    pub(crate) fn render_transform(&self, slot: u32, alpha: Fx) -> Transform<D::Rotation> {
        let is_active = |slot: &u32| {
            self.state.nodes[*slot].body().is_some_and(|body| self.state.bodies[body].activity == Activity::Active)
        };
        let carrier =
            self.state.lineage(slot).find(is_active).and_then(|slot| self.space().find_active(self.state.id_of(slot)));
        let global = self.space().global_transform(slot);
        let Some(active) = carrier else { return global };
        let pose = active.motion.pose;
        let shown = match active.previous_pose.filter(|_| self.interpolates) {
            Some(previous) => previous.lerp(&pose, alpha.clamp(Fx::ZERO, Fx::ONE)),
            None => pose,
        };
        let from_carrier = global.pose().relative_to(&self.space().node_pose(active.body));
        Transform::new(if active.id.slot == slot { shown } else { shown * from_carrier }, global.scale)
    }

    /// A mark of when and where a body was last created or placed at once; `None` if the node is no body.
    #[doc(hidden)]
    pub fn last_jump(&self, body: NodeId) -> Option<u32> {
        self.state.body_of(body).map(|slot| self.state.bodies[slot].last_jump)
    }

    /// The awake dynamic bodies, kinematic bodies and characters, in creation order.
    #[doc(hidden)]
    pub fn moving_bodies(&self) -> impl Iterator<Item = NodeId> {
        self.state.live_active().map(|active| active.id)
    }

    /// The next signal. Read them all after each step: the next step drops what is left.
    ///
    /// The world may be changed between any two signals. They come in a fixed order: exits of removed bodies, contact
    /// exits, area exits, contact enters, area enters, broken joints and changes of sleep; within each, by creation
    /// order. After the last one, queued frees happen, and their exits follow.
    pub fn next_signal(&mut self) -> Option<Signal> {
        self.state.signals.settle();
        if self.state.signals.are_all_read() {
            self.edit_tree(|editor| editor.run_queued_frees());
            self.state.signals.settle();
        }
        self.state.signals.pop()
    }

    /// Advances the simulation by one tick. Afterwards, read its signals with [`World::next_signal`].
    pub fn step(&mut self) {
        (Routines::get().step)(self);
    }

    /// For benchmarks and tests: how many contacts this value has solved, and how many of those on the scalar path.
    #[doc(hidden)]
    pub fn solved_contacts(&self) -> [u64; 2] {
        (Routines::get().solved_contacts)(self)
    }

    /// [`World::step`], with the same result, while measuring it. Reading the clock slows it a little.
    pub fn step_timed(&mut self, timings: &mut Timings) {
        self.scratch.timer.start(timings);
        self.step();
        self.scratch.timer.finish(timings);
    }
}
