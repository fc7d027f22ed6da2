//! Keeps one entity for each body of a world.
//!
//! Within one timeline an id is never used twice. But a rollback rewinds the counter, so the id of a mispredicted bullet may
//! go to a crate, and so may any id when a world is replaced. Such ids are put *in doubt*, and an entity in doubt is kept
//! only if its body still looks as it did when the entity was spawned.

mod likeness;
mod pace;

use std::collections::BTreeMap;
use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_transform::components::Transform;
use detsim::Smoother;
use detsim::fixmath::{Fx, Vector};
use detsim::physics::{Dimension, NodeId, NodeType, World};

use self::likeness::Likeness;
use self::pace::Pace;
use crate::{BevyDimension, HasWorld};

/// How long a correction takes to ease out, unless the plugin is told otherwise.
pub(crate) const DEFAULT_SMOOTHING: Duration = Duration::from_millis(100);

/// Marks the entity of a static body, rigid body, character or area. Attach sprites or meshes when it is added.
///
/// The plugin spawns the entity, writes its `Transform`, and despawns it with its children. In 2D it leaves the
/// translation's Z to the game, for layering.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[require(Transform)]
pub struct Body {
    id: NodeId,
    node_type: NodeType,
    user_data: u64,
}

impl Body {
    /// `None` if the node is no body or area, or does not exist.
    fn of<D: Dimension>(world: &World<D>, id: NodeId) -> Option<Self> {
        let body = world.body(id).ok()?;
        Some(Self { id, node_type: body.node_type(), user_data: body.user_data() })
    }

    /// Its id in the world.
    pub fn id(&self) -> NodeId {
        self.id
    }

    /// Which kind of body it is.
    pub fn node_type(&self) -> NodeType {
        self.node_type
    }

    /// The number that the game has attached to it, as of this frame.
    pub fn user_data(&self) -> u64 {
        self.user_data
    }
}

struct Entry {
    entity: Entity,
    node_type: NodeType,
    /// As it was when the entity was spawned.
    likeness: Option<Likeness>,
    is_in_doubt: bool,
}

/// A frame of the game, and its world's tick there. They differ if the game skips steps or replaces its world.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment {
    pub(crate) frame: i64,
    pub(crate) tick: u64,
}

/// Finds the entity of each body in the world of an `S`. [`Body::id`] goes the other way.
#[derive(Resource)]
pub struct Bodies<S: HasWorld> {
    entries: BTreeMap<NodeId, Entry>,
    /// Entities that the next showing despawns.
    discarded: Vec<Entity>,
    /// The world's tick at the last showing.
    shown_tick: u64,
    /// The furthest back that a rollback may have gone since then.
    rolled_back_to: Option<Moment>,
    pub(crate) pace: Pace,
    pub(crate) smoother: Smoother<S::Dimension>,
}

impl<S: HasWorld> Bodies<S> {
    pub(crate) fn new(smoothing: Duration) -> Self {
        let smoother = Smoother::new(smoothing);
        Self {
            entries: BTreeMap::new(),
            discarded: Vec::new(),
            shown_tick: 0,
            rolled_back_to: None,
            pace: Pace::default(),
            smoother,
        }
    }

    /// A body's entity; `None` if the body has been freed, or a rollback has undone it.
    pub fn entity(&self, body: impl Into<NodeId>) -> Option<Entity> {
        self.entries.get(&body.into()).map(|entry| entry.entity)
    }

    /// Every body and its entity, in the order of the bodies' creation.
    pub fn iter(&self) -> impl Iterator<Item = (NodeId, Entity)> {
        self.entries.iter().map(|(&id, entry)| (id, entry.entity))
    }

    /// Gives up every entity, for a world that has nothing to do with the last one.
    pub(crate) fn discard_all(&mut self) {
        self.discarded.extend(std::mem::take(&mut self.entries).into_values().map(|entry| entry.entity));
        self.smoother.clear();
    }

    /// For a world that may have been replaced.
    pub(crate) fn doubt_all(&mut self) {
        self.entries.values_mut().for_each(|entry| entry.is_in_doubt = true);
        self.smoother.clear();
    }

    /// The same, decided at once: before a tick can change the bodies that are the same.
    pub(crate) fn compare_all(&mut self, world: &World<S::Dimension>) {
        self.doubt_all();
        self.shown_tick = world.tick();
        self.discard_stale(world);
    }

    /// The ids that could go to other bodies, in a rollback from `present_tick` to `past` or to any later frame.
    pub(crate) fn created_since(&self, past: &World<S::Dimension>, present_tick: u64) -> Vec<NodeId> {
        let was_replaced_since = past.tick() > present_tick;
        self.entries.keys().copied().filter(|&id| was_replaced_since || !past.contains(id)).collect()
    }

    /// Takes in a rollback that went no further back than `past`.
    pub(crate) fn roll_back(&mut self, past: Moment, created_since: Vec<NodeId>) {
        for id in created_since {
            self.entries.entry(id).and_modify(|entry| entry.is_in_doubt = true);
        }
        self.rolled_back_to = Some(self.rolled_back_to.map_or(past, |earlier| earlier.min(past)));
    }

    /// Doubts every entity if the game has put a new world in its old one's place, as for another round.
    fn note_moment(&mut self, now: Moment) {
        // The tick also falls if the real inputs step the same world less often than the predicted ones did, as in a
        // freeze after a hit. It is then no lower than where the rollback began, and too high for a world made since.
        let is_same_world = |past: Moment| now.tick >= past.tick && now.tick > now.frame.abs_diff(past.frame);
        let is_only_rolled_back = self.rolled_back_to.take().is_some_and(is_same_world);
        if now.tick < self.shown_tick && !is_only_rolled_back {
            self.doubt_all();
        }
        self.shown_tick = now.tick;
        self.pace.observe(now);
    }

    /// Gives up the entities whose bodies are gone, or are others under the same ids.
    fn discard_stale(&mut self, world: &World<S::Dimension>) {
        self.entries.retain(|&id, entry| {
            let is_there = Body::of(world, id).is_some_and(|body| body.node_type == entry.node_type);
            let was_in_doubt = std::mem::take(&mut entry.is_in_doubt);
            let is_same = is_there && (!was_in_doubt || entry.likeness == Likeness::of(world, id));
            if !is_same {
                self.discarded.push(entry.entity);
            }
            is_same
        });
    }
}

/// What it takes to bring the entities in line with a world.
#[derive(SystemParam)]
pub(crate) struct Stage<'w, 's, S: HasWorld> {
    pub(crate) bodies: ResMut<'w, Bodies<S>>,
    entities: Query<'w, 's, (&'static mut Body, &'static mut Transform)>,
    commands: Commands<'w, 's>,
}

impl<S: HasWorld> Stage<'_, '_, S> {
    /// Shows a world `alpha` of the way from the frame before `frame` to that frame, or shows that there is none.
    pub(crate) fn show(&mut self, world: Option<&World<S::Dimension>>, frame: i64, alpha: Fx) {
        match world {
            Some(world) => {
                self.bodies.note_moment(Moment { frame, tick: world.tick() });
                self.bodies.discard_stale(world);
            }
            None => self.bodies.discard_all(),
        }
        for entity in self.bodies.discarded.drain(..) {
            if let Ok(mut entity) = self.commands.get_entity(entity) {
                entity.try_despawn();
            }
        }
        let Some(world) = world else { return };
        let alpha = self.bodies.pace.blend(alpha);
        for body in world.nodes().filter_map(|id| Body::of(world, id)) {
            if let Ok(transform) = self.bodies.smoother.render_transform(world, body.id, alpha) {
                self.show_body(world, body, S::Dimension::to_bevy_transform(transform));
            }
        }
    }

    fn show_body(&mut self, world: &World<S::Dimension>, body: Body, mut transform: Transform) {
        // The game may have despawned it.
        let entity = self.bodies.entity(body.id).filter(|&entity| self.commands.get_entity(entity).is_ok());
        let Some(entity) = entity else {
            let entity = self.commands.spawn((body, transform)).id();
            let likeness = Likeness::of(world, body.id);
            let entry = Entry { entity, node_type: body.node_type, likeness, is_in_doubt: false };
            self.bodies.entries.insert(body.id, entry);
            return;
        };
        // The query misses one that the game has disabled.
        let Ok((mut shown_body, mut shown_transform)) = self.entities.get_mut(entity) else { return };
        if <S::Dimension as Dimension>::Vector::AXES == 2 {
            transform.translation.z = shown_transform.translation.z;
        }
        shown_body.set_if_neq(body);
        shown_transform.set_if_neq(transform);
    }
}
