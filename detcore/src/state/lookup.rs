//! Finds records by id, and walks the node tree.

use alloc::vec::Vec;
use core::iter::successors;

use detsim_fixmath::{Rng, Vector};

use super::body::{Body, BodyKind};
use super::character::Character;
use super::collider::Collider;
use super::node::{ROOT, Role};
use super::signals::TouchKind;
use super::spec::ShapeSource;
use super::world_state::WorldState;
use crate::base::limits::require;
use crate::base::{Error, Material, NONE, NodeId, NodeType, ProcessMode, SharedMaterialId, SharedShapeId};
use crate::geometry::Dimension;

impl<D: Dimension> WorldState<D> {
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

    /// The record in that slot.
    #[inline]
    pub(crate) fn find_body(&self, id: NodeId) -> Option<&Body<D>> {
        self.body_of(id).map(|slot| &self.bodies[slot])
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

    /// A node and its ancestors, nearest first, without the hidden root.
    pub(crate) fn lineage(&self, slot: u32) -> impl Iterator<Item = u32> {
        successors(Some(slot), |&slot| self.nodes.get(slot).map(|node| node.parent)).take_while(|&slot| slot != ROOT)
    }

    /// Whether the node in `slot` is the node `top`, or lies below it.
    #[inline]
    pub(crate) fn is_in_subtree(&self, top: u32, slot: u32) -> bool {
        self.lineage(slot).any(|ancestor| ancestor == top)
    }

    /// A body's colliders, with their slots.
    #[inline]
    pub(crate) fn colliders_of(&self, body: &Body<D>) -> impl Iterator<Item = (u32, &Collider<D>)> + use<'_, D> {
        let entry = |slot| Some((slot, self.colliders.get(slot)?));
        successors(entry(body.first_collider), move |(_, collider)| entry(collider.next))
    }
}

/// Adds an id to a list in creation order, or removes it.
pub(crate) fn set_membership(list: &mut Vec<NodeId>, id: NodeId, is_member: bool) {
    // The newest node is the one most often asked about.
    if list.last().is_none_or(|last| *last < id) {
        return list.extend(is_member.then_some(id));
    }
    match (list.binary_search(&id), is_member) {
        (Err(index), true) => list.insert(index, id),
        (Ok(index), false) => drop(list.remove(index)),
        _ => {}
    }
}

impl<D: Dimension> WorldState<D> {
    /// The others that a receiver touches, in creation order.
    pub(crate) fn touched_by(&self, kind: TouchKind, receiver: NodeId) -> impl Iterator<Item = NodeId> {
        let pairs = self.signals.touches_heard_by(kind, receiver).iter().filter(|touch| touch.shapes.is_none());
        // The touches of a body that has left stay in the list until the signals are settled.
        let is_present = |node: NodeId| self.slot_of(node).is_ok_and(|slot| self.nodes[slot].enabled);
        pairs.filter(move |touch| is_present(touch.receiver) && is_present(touch.other)).map(|touch| touch.other)
    }

    /// Has the next step look afresh at the overlaps and the sleep of a body that is not active.
    pub(crate) fn disturb(&mut self, slot: u32) {
        let Body { id, kind, .. } = self.bodies[slot];
        // Before the first step every area and monitor is new, and will find a level's static bodies by itself.
        if self.tick > 0 || kind != BodyKind::Static {
            set_membership(&mut self.disturbed, id, true);
        }
    }

    #[inline]
    pub(crate) fn character_index(&self, id: NodeId) -> usize {
        /// Up to this many are counted sooner than searched, since the loads do not wait for each other.
        const FEW: usize = 8;
        let is_before = |character: &Character<D>| character.id.order < id.order;
        match self.characters.len() {
            ..=FEW => self.characters.iter().filter(|character| is_before(character)).count(),
            _ => self.characters.partition_point(is_before),
        }
    }

    /// A shared shape.
    pub(crate) fn shared_shape(&self, id: SharedShapeId) -> Result<&D::Shape, Error> {
        self.shared_shapes.get(id.0 as usize).and_then(Option::as_ref).ok_or(Error::StaleResource)
    }

    /// A shared material.
    pub(crate) fn shared_material(&self, id: SharedMaterialId) -> Result<Material, Error> {
        self.shared_materials.get(id.0 as usize).copied().ok_or(Error::StaleResource)
    }

    pub(crate) fn check_source(&self, source: &ShapeSource<D>) -> Result<(), Error> {
        match source {
            ShapeSource::Own(shape) => D::check_shape(shape),
            ShapeSource::Shared(id) => self.shared_shape(*id).map(drop),
        }
    }

    pub(crate) fn resolve_shape<'w>(&'w self, source: &'w ShapeSource<D>) -> &'w D::Shape {
        match source {
            ShapeSource::Own(shape) => shape,
            ShapeSource::Shared(id) => self.shared_shape(*id).expect("sources are checked, and shared shapes last"),
        }
    }

    /// The slot of a node that is to get a child; the hidden root for `None`.
    pub(crate) fn parent_slot(&self, parent: Option<NodeId>) -> Result<u32, Error> {
        let slot = parent.map_or(Ok(ROOT), |parent| self.slot_of(parent))?;
        // A joint goes when its body does, which must not take other nodes along.
        require(!matches!(self.nodes[slot].role, Role::Joint(_)), "a parent", "no joint").map(|()| slot)
    }

    pub(crate) fn resolves_to_enabled(&self, slot: u32) -> bool {
        let node = &self.nodes[slot];
        match node.process_mode {
            ProcessMode::Inherit => self.nodes[node.parent].enabled,
            ProcessMode::Always => true,
            ProcessMode::Disabled => false,
        }
    }

    /// Equal in two timelines only if both put a body in the same place on the same tick.
    pub(crate) fn jump_mark(&self, position: D::Vector) -> u32 {
        let mix = |mark: u64, axis| Rng::new(mark ^ position.axis(axis).to_bits() as u64).next_u64();
        (0..D::Vector::AXES).fold(self.tick, mix) as u32
    }

    pub(crate) fn type_of(&self, slot: u32) -> (NodeType, u32) {
        match self.nodes[slot].role {
            Role::Group => (NodeType::Node, 0),
            Role::Ray => (NodeType::RayCast, 0),
            Role::Gravity => (NodeType::GravityVolume, 0),
            Role::Wheel => (NodeType::VehicleWheel, 0),
            Role::Ragdoll => (NodeType::Ragdoll, 0),
            Role::Joint(joint) => (NodeType::Joint, joint),
            Role::Collider(collider) => (NodeType::CollisionShape, collider),
            Role::Body(body) => match self.bodies[body].kind {
                BodyKind::Static => (NodeType::StaticBody, body),
                BodyKind::Dynamic | BodyKind::Kinematic => (NodeType::RigidBody, body),
                BodyKind::Character => (NodeType::CharacterBody, body),
                BodyKind::Area => (NodeType::Area, body),
            },
        }
    }
}
