//! Keeps one entity for each body of a world.
//!
//! Within one timeline an id is never used twice. But a rollback rewinds the counter, so the id of a mispredicted bullet may
//! go to a crate, and so may any id when a world is replaced. Such ids are put *in doubt*, and an entity in doubt is kept
//! only if its body still looks as it did when the entity was spawned.

mod likeness;

use std::collections::BTreeMap;
use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_transform::components::Transform;
use detsim::Smoother;
use detsim::fixmath::{Fx, Vector};
use detsim::physics::{Dimension, NodeId, NodeType, World};

use self::likeness::Likeness;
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

/// Finds the entity of each body in the world of an `S`. [`Body::id`] goes the other way.
#[derive(Resource)]
pub struct Bodies<S: HasWorld> {
    entries: BTreeMap<NodeId, Entry>,
    /// Entities that the next showing despawns.
    discarded: Vec<Entity>,
    /// The world's tick at the last showing.
    shown_tick: u64,
    pub(crate) smoother: Smoother<S::Dimension>,
}

impl<S: HasWorld> Bodies<S> {
    pub(crate) fn new(smoothing: Duration) -> Self {
        Self { entries: BTreeMap::new(), discarded: Vec::new(), shown_tick: 0, smoother: Smoother::new(smoothing) }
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
        self.discard_stale(world);
    }

    /// The ids that a rollback to `past`, or to any later frame, could give to other bodies.
    pub(crate) fn created_since(&self, past: &World<S::Dimension>) -> impl Iterator<Item = NodeId> {
        let was_replaced_since = past.tick() > self.shown_tick;
        self.entries.keys().copied().filter(move |&id| was_replaced_since || !past.contains(id))
    }

    pub(crate) fn doubt(&mut self, ids: impl IntoIterator<Item = NodeId>) {
        for id in ids {
            self.entries.entry(id).and_modify(|entry| entry.is_in_doubt = true);
        }
    }

    /// Gives up the entities whose bodies are gone, or are others under the same ids.
    fn discard_stale(&mut self, world: &World<S::Dimension>) {
        if world.tick() < std::mem::replace(&mut self.shown_tick, world.tick()) {
            // The game has put a new world in its place, as for another round.
            self.doubt_all();
        }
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
    /// Shows a world `alpha` of the way from its previous step to its last, or shows that there is none.
    pub(crate) fn show(&mut self, world: Option<&World<S::Dimension>>, alpha: Fx) {
        match world {
            Some(world) => self.bodies.discard_stale(world),
            None => self.bodies.discard_all(),
        }
        for entity in self.bodies.discarded.drain(..) {
            if let Ok(mut entity) = self.commands.get_entity(entity) {
                entity.try_despawn();
            }
        }
        let Some(world) = world else { return };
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
