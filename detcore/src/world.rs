//! The world: its state, its caches, and the lookups that everything else uses.

use alloc::vec::Vec;
use core::fmt;
use core::iter::successors;

use detsim_fixmath::{Fx, Pose, Simd};
use detsim_snapshot::Chunked;

use crate::combat::Combat;
use crate::gravity::GravityNode;
use crate::index::{Freshness, Index};
use crate::model::{
    Active, Activity, Arena, Body, Character, Collider, Contact, Joint, Motion, NONE, Node, ROOT, RayNode,
    RestingContact, Role,
};
use crate::signals::Signals;
use crate::step::Scratch;
use crate::{ContactDetail, Diagnostic, Dimension, Error, Material, NodeId, WorldSettings};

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
    pub(crate) settings: WorldSettings<D>,
    pub(crate) tick: u64,
    /// The creation number of the newest node.
    pub(crate) last_order: u32,

    // Resting state, which snapshots share.
    pub(crate) nodes: Arena<Node<D>>,
    pub(crate) bodies: Arena<Body<D>>,
    pub(crate) colliders: Arena<Collider<D>>,
    pub(crate) resting_contacts: Arena<RestingContact<D>>,
    pub(crate) joints: Arena<Joint<D>>,
    pub(crate) shared_shapes: Chunked<Option<D::Shape>>,
    pub(crate) shared_materials: Chunked<Material>,
    pub(crate) sleeper_count: u32,

    // Moving state, which snapshots copy. Every list is in creation order.
    pub(crate) active: Vec<Active<D>>,
    pub(crate) characters: Vec<Character<D>>,
    pub(crate) rays: Vec<RayNode<D>>,
    pub(crate) gravity_volumes: Vec<GravityNode<D>>,
    pub(crate) combat: Combat<D>,
    /// The bodies that are in hit-stop.
    pub(crate) stopped: Vec<NodeId>,
    pub(crate) contacts: Vec<Contact<D>>,
    /// The rigid bodies with `contact_monitor`.
    pub(crate) monitors: Vec<NodeId>,
    pub(crate) contact_details: Vec<ContactDetail<D::Vector>>,
    /// Bodies and areas that are not active, but whose overlaps or sleep may have changed since the last step.
    pub(crate) disturbed: Vec<NodeId>,
    pub(crate) signals: Signals,

    // Caches and choices that affect no result.
    pub(crate) index: Index<D>,
    pub(crate) scratch: Scratch<D>,
    pub(crate) simd: Simd,
    pub(crate) interpolates: bool,
}

impl<D: Dimension> Default for World<D> {
    fn default() -> Self {
        let mut nodes = Arena::default();
        nodes.insert(Node::new(0));
        Self {
            settings: WorldSettings::default(),
            tick: 0,
            last_order: 0,
            nodes,
            bodies: Arena::default(),
            colliders: Arena::default(),
            resting_contacts: Arena::default(),
            joints: Arena::default(),
            shared_shapes: Chunked::default(),
            shared_materials: Chunked::default(),
            sleeper_count: 0,
            active: Vec::new(),
            characters: Vec::new(),
            rays: Vec::new(),
            gravity_volumes: Vec::new(),
            combat: Combat::default(),
            stopped: Vec::new(),
            contacts: Vec::new(),
            monitors: Vec::new(),
            contact_details: Vec::new(),
            disturbed: Vec::new(),
            signals: Signals::default(),
            index: Index::default(),
            scratch: Scratch::default(),
            simd: Simd::Auto,
            interpolates: true,
        }
    }
}

impl<D: Dimension> fmt::Debug for World<D> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = formatter.debug_struct("World");
        summary.field("tick", &self.tick).field("nodes", &self.nodes().count()).field("awake", &self.active.len());
        summary.finish_non_exhaustive()
    }
}

impl<D: Dimension> World<D> {
    /// An empty world. [`World::default`] has the default settings.
    pub fn new(settings: WorldSettings<D>) -> Result<Self, Error> {
        settings.check()?;
        Ok(Self { settings, ..Self::default() })
    }

    /// The settings that it was made with, and its current gravity.
    pub fn settings(&self) -> &WorldSettings<D> {
        &self.settings
    }

    /// Changes gravity, and wakes every sleeping body.
    pub fn set_gravity(&mut self, gravity: D::Vector) -> Result<(), Error> {
        WorldSettings { gravity, ..self.settings }.check()?;
        if core::mem::replace(&mut self.settings.gravity, gravity) != gravity {
            self.wake_all();
        }
        Ok(())
    }

    /// How many steps it has taken.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The length of a tick in seconds, rounded. Dividing by the tick rate instead is exact.
    pub fn delta(&self) -> Fx {
        Fx::ONE / self.settings.rate()
    }

    /// Chooses the contact solver's instructions. Every choice gives the same bits.
    pub fn set_simd(&mut self, simd: Simd) {
        self.simd = simd;
    }

    /// Turns the bounding volume trees on or off. Without them every search scans all shapes, with the same results.
    pub fn set_spatial_index(&mut self, enabled: bool) {
        self.index = Index::empty(if enabled { Freshness::Unbuilt } else { Freshness::Off });
        self.refresh_index();
    }

    /// Every node, in tree order: depth first, parents first.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.subtree(ROOT).skip(1).map(|slot| self.id_of(slot))
    }

    /// Whether a node exists.
    pub fn contains(&self, node: impl Into<NodeId>) -> bool {
        self.slot_of(node.into()).is_ok()
    }

    /// The first node in tree order that has this name. It scans the tree, so keep the id.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        self.nodes().find(|id| self.nodes[id.slot].name.as_ref().is_some_and(|own| **own == name))
    }

    /// The collision shapes that are being skipped, and why.
    pub fn diagnostics(&self) -> impl Iterator<Item = Diagnostic> {
        self.colliders
            .iter()
            .filter_map(|(_, collider)| Some(Diagnostic { node: collider.id, problem: collider.problem? }))
    }

    pub(crate) fn slot_of(&self, id: NodeId) -> Result<u32, Error> {
        let exists = id.slot != ROOT && self.nodes.get(id.slot).is_some_and(|node| node.order == id.order);
        if exists { Ok(id.slot) } else { Err(Error::StaleNode(id)) }
    }

    pub(crate) fn id_of(&self, slot: u32) -> NodeId {
        NodeId { order: self.nodes[slot].order, slot }
    }

    /// The body slot of a node, if it exists and is a body or an area.
    pub(crate) fn body_of(&self, id: NodeId) -> Option<u32> {
        self.nodes.get(id.slot).filter(|node| node.order == id.order)?.body()
    }

    pub(crate) fn collider_of(&self, node: u32) -> Option<u32> {
        if let Role::Collider(collider) = self.nodes[node].role { Some(collider) } else { None }
    }

    /// The node after `slot` in tree order, within the subtree of `top`.
    pub(crate) fn next_in_subtree(&self, top: u32, mut slot: u32) -> Option<u32> {
        let mut next = self.nodes[slot].first_child;
        while next == NONE && slot != top {
            (next, slot) = (self.nodes[slot].next_sibling, self.nodes[slot].parent);
        }
        (next != NONE).then_some(next)
    }

    pub(crate) fn subtree(&self, top: u32) -> impl Iterator<Item = u32> {
        successors(Some(top), move |&slot| self.next_in_subtree(top, slot))
    }

    /// Calls `visit` on each descendant in tree order. It may change anything but the tree's links.
    pub(crate) fn for_each_descendant(&mut self, top: u32, mut visit: impl FnMut(&mut Self, u32)) {
        let mut slot = top;
        while let Some(next) = self.next_in_subtree(top, slot) {
            visit(self, next);
            slot = next;
        }
    }

    /// A node and its ancestors, nearest first, without the hidden root.
    pub(crate) fn lineage(&self, slot: u32) -> impl Iterator<Item = u32> {
        successors(Some(slot), |&slot| self.nodes.get(slot).map(|node| node.parent)).take_while(|&slot| slot != ROOT)
    }

    /// A body's colliders, with their slots.
    #[inline]
    pub(crate) fn colliders_of(&self, body: &Body<D>) -> impl Iterator<Item = (u32, &Collider<D>)> + use<'_, D> {
        let entry = |slot| Some((slot, self.colliders.get(slot)?));
        successors(entry(body.first_collider), move |(_, collider)| entry(collider.next))
    }

    /// Calls `visit` on each of a body's colliders. It may change anything but their chain.
    pub(crate) fn for_each_collider(&mut self, body: u32, mut visit: impl FnMut(&mut Self, u32)) {
        let mut slot = self.bodies[body].first_collider;
        while slot != NONE {
            visit(self, slot);
            slot = self.colliders[slot].next;
        }
    }

    #[inline]
    pub(crate) fn active_index(&self, id: NodeId) -> Option<usize> {
        self.mapped_index(id).or_else(|| self.active.binary_search_by_key(&id.order, |active| active.id.order).ok())
    }

    #[inline]
    pub(crate) fn find_active(&self, id: NodeId) -> Option<&Active<D>> {
        self.active_index(id).map(|index| &self.active[index])
    }

    #[inline]
    pub(crate) fn active_of(&self, body: &Body<D>) -> Option<&Active<D>> {
        if body.activity == Activity::Active { self.find_active(body.id) } else { None }
    }

    #[inline]
    pub(crate) fn motion_of<'w>(&'w self, body: &'w Body<D>) -> &'w Motion<D> {
        self.active_of(body).map_or(&body.motion, |active| &active.motion)
    }

    /// Where a body is once this tick's moves so far have happened.
    #[inline]
    pub(crate) fn next_pose_of(&self, body: &Body<D>) -> Pose<D::Rotation> {
        match self.active_of(body) {
            Some(active) if body.kind.is_steered() => active.steered_pose(body, &self.settings),
            Some(active) => active.motion.pose,
            None => body.motion.pose,
        }
    }
}

/// Adds an id to a list in creation order, or removes it.
pub(crate) fn set_membership(list: &mut Vec<NodeId>, id: NodeId, is_member: bool) {
    match (list.binary_search(&id), is_member) {
        (Err(index), true) => list.insert(index, id),
        (Ok(index), false) => drop(list.remove(index)),
        _ => {}
    }
}
