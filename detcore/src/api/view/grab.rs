//! Grabs.

use core::ops::{Deref, DerefMut};

use super::View;
use crate::api::World;
use crate::base::kind::HasShapes;
use crate::base::{Error, NodeId};
use crate::gameplay::{break_free, release};
use crate::geometry::Dimension;

impl<D: Dimension, W: Deref<Target = World<D>>, K: HasShapes> View<W, K> {
    /// The body that has [grabbed](Self::grab) it.
    pub fn held_by(&self) -> Option<NodeId> {
        self.world.state.combat.grab_of(self.id).map(|grab| grab.holder)
    }

    /// The offset at which it is held, or zero.
    pub fn hold_offset(&self) -> D::Vector {
        self.world.state.combat.grab_of(self.id).map(|grab| grab.offset).unwrap_or_default()
    }

    /// The bodies that it holds, in creation order.
    pub fn held_bodies(&self) -> impl Iterator<Item = NodeId> {
        self.world.state.combat.grabs.iter().filter(|grab| grab.holder == self.id).map(|grab| grab.held)
    }
}

impl<D: Dimension, W: DerefMut<Target = World<D>>, K: HasShapes> View<W, K> {
    /// Holds a rigid body or a character, which then ends each step at an `offset` from it, written as for facing right.
    /// Call it again to change the offset, or to take a body from another holder.
    ///
    /// A held body loses its velocity, makes no slides and is solid to nothing. It can still hit and be hit.
    ///
    /// # Errors
    ///
    /// [`Error::StaleNode`] or [`Error::WrongKind`] if the target is no such body, or [`Error::InvalidValue`] if the
    /// offset is out of range, either is disabled, or the target is this body, holds it or lies above it in the tree.
    pub fn grab(&mut self, target: impl Into<NodeId>, offset: D::Vector) -> Result<(), Error> {
        let target = self.world.body(target)?.record;
        self.world.editor().grab(self.record, target, offset)
    }

    /// Lets go of all that it holds. Each is put clear of the level, on this body's side of any wall, and keeps the
    /// velocity at which this body last carried it. To throw one, set its velocity afterwards.
    pub fn release(&mut self) {
        release(&mut self.world.editor(), self.id);
    }

    /// Has its holder, if it has one, [release](Self::release) just this body.
    pub fn break_free(&mut self) {
        break_free(&mut self.world.editor(), self.record);
    }
}
