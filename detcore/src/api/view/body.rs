//! What all bodies and areas have: layers, shapes and exceptions.

use core::ops::{Deref, DerefMut};

use detsim_fixmath::Pose;

use super::View;
use crate::api::{Builder, World};
use crate::base::kind::HasShapes;
use crate::base::limits::check_position;
use crate::base::{CollisionShapeId, Error, JointId, NodeId, kind, limits};
use crate::geometry::Dimension;
use crate::state::{Body, ShapeSource, set_membership};

/// The bit of a layer numbered from 1 to 32.
fn layer_bit(number: u32) -> Result<u32, Error> {
    limits::require((1..=32).contains(&number), "a layer number", "from 1 to 32").map(|()| 1 << (number - 1))
}

fn with_bit(bits: u32, bit: u32, is_set: bool) -> u32 {
    if is_set { bits | bit } else { bits & !bit }
}

impl<D: Dimension, W: Deref<Target = World<D>>, K: HasShapes> View<W, K> {
    pub(super) fn body(&self) -> &Body<D> {
        &self.world.state.bodies[self.record]
    }

    /// The layers that it is on. Layer n is bit n − 1.
    pub fn collision_layer(&self) -> u32 {
        self.body().layer
    }

    /// The layers that it looks for.
    pub fn collision_mask(&self) -> u32 {
        self.body().mask
    }

    /// Its collision shape children, in order.
    pub fn shapes(&self) -> impl Iterator<Item = CollisionShapeId> {
        let world: &World<D> = &self.world;
        self.children().filter(|child| world.state.collider_of(child.slot).is_some()).map(Into::into)
    }

    /// Its joints, broken ones included, in creation order.
    pub fn joints(&self) -> impl Iterator<Item = JointId> {
        self.body().joint_edges().iter().map(|edge| edge.joint.into())
    }

    /// The bodies that it passes through, in creation order.
    pub fn collision_exceptions(&self) -> &[NodeId] {
        &self.body().exceptions
    }
}

impl<D: Dimension, W: DerefMut<Target = World<D>>, K: HasShapes> View<W, K> {
    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Body<D>)) {
        let slot = self.record;
        self.world.editor().edit_body(slot, |editor| change(&mut editor.state.bodies[slot]));
    }

    /// Sets the layers that it is on. Queries see the change at once, and contacts at the next step.
    pub fn set_collision_layer(&mut self, layer: u32) {
        if layer != self.collision_layer() {
            self.edit(|body| body.layer = layer);
        }
    }

    /// Sets the layers that it looks for.
    pub fn set_collision_mask(&mut self, mask: u32) {
        if mask != self.collision_mask() {
            self.edit(|body| body.mask = mask);
        }
    }

    /// Puts it on one layer, numbered from 1 to 32, or takes it off.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if the number is not from 1 to 32.
    pub fn set_collision_layer_value(&mut self, number: u32, value: bool) -> Result<(), Error> {
        layer_bit(number).map(|bit| self.set_collision_layer(with_bit(self.collision_layer(), bit, value)))
    }

    /// Makes it look for one layer, numbered from 1 to 32, or not.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if the number is not from 1 to 32.
    pub fn set_collision_mask_value(&mut self, number: u32, value: bool) -> Result<(), Error> {
        layer_bit(number).map(|bit| self.set_collision_mask(with_bit(self.collision_mask(), bit, value)))
    }

    /// Replaces the shape of its first collision shape child, or adds such a child.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if the shape is outside its [limits](crate::limits), or [`Error::StaleResource`] if a
    /// shared one is not this world's.
    pub fn set_shape(&mut self, shape: impl Into<ShapeSource<D>>) -> Result<(), Error> {
        let first = self.shapes().next();
        match first {
            Some(first) => self.world.collision_shape_mut(first)?.set_shape(shape),
            None => self.world.add_child(self.id, Builder::<D, kind::Shape>::new(shape)).map(drop),
        }
    }

    /// Lets it and another body pass through each other, in contacts, traces and an area's overlaps.
    ///
    /// # Errors
    ///
    /// [`Error::StaleNode`] if the other does not exist, or [`Error::WrongKind`] if it is no body or area.
    pub fn add_collision_exception_with(&mut self, other: impl Into<NodeId>) -> Result<(), Error> {
        self.set_exception(other.into(), true)
    }

    /// Undoes [`View::add_collision_exception_with`], from either side.
    ///
    /// # Errors
    ///
    /// [`Error::StaleNode`] if the other does not exist, or [`Error::WrongKind`] if it is no body or area.
    pub fn remove_collision_exception_with(&mut self, other: impl Into<NodeId>) -> Result<(), Error> {
        self.set_exception(other.into(), false)
    }

    fn set_exception(&mut self, other: NodeId, excepted: bool) -> Result<(), Error> {
        let (id, slot, other_slot) = (self.id, self.record, self.world.body(other)?.record);
        if self.body().excepts(other) != excepted {
            self.world.editor().edit_body(slot, |editor| {
                set_membership(&mut editor.state.bodies[slot].exceptions, other, excepted);
                set_membership(&mut editor.state.bodies[other_slot].exceptions, id, excepted);
            });
        }
        Ok(())
    }

    /// Places it at a global position now, with no velocity implied, and restarts its interpolation.
    ///
    /// It keeps its velocity. A pending move is cancelled, and a character forgets its floor, walls and platform.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a position is beyond [`MAX_POSITION`](crate::limits::MAX_POSITION).
    pub fn teleport(&mut self, position: D::Vector) -> Result<(), Error> {
        self.teleport_to_pose(Pose::new(position, self.global_rotation()))
    }

    /// [`View::teleport`], with a rotation.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a position is beyond [`MAX_POSITION`](crate::limits::MAX_POSITION).
    pub fn teleport_to_pose(&mut self, pose: Pose<D::Rotation>) -> Result<(), Error> {
        check_position("position", pose.position).map(|()| self.world.editor().teleport(self.record, pose))
    }
}
