//! Joints.

use core::ops::{Deref, DerefMut};

use detsim_fixmath::{Fx, Rotation, Vector};

use super::View;
use crate::api::World;
use crate::base::{Error, NodeId, kind};
use crate::geometry::Dimension;
use crate::solver::{Joint, JointKind, JointSettings, reverses_turns, twist_angle};

impl<D: Dimension, W: Deref<Target = World<D>>> View<W, kind::Joint> {
    fn joint(&self) -> &Joint<D> {
        &self.world.state.joints[self.record]
    }

    /// What it holds.
    pub fn kind(&self) -> JointKind {
        self.joint().kind
    }

    /// Its body, and the other one unless that is the world.
    pub fn bodies(&self) -> (NodeId, Option<NodeId>) {
        (self.joint().body, self.joint().other)
    }

    /// How it behaves. `other_anchor` and `length` are always filled in.
    pub fn settings(&self) -> &JointSettings<D> {
        &self.joint().settings
    }

    /// Whether it has let go for good.
    pub fn is_broken(&self) -> bool {
        self.joint().broken
    }

    /// The mean force on its body in its last step awake, in kg × units / s². A broken joint keeps the one that broke it.
    pub fn force(&self) -> D::Vector {
        self.joint().force
    }

    /// The same for the torque about its anchor, in kg × units² / s².
    pub fn torque(&self) -> D::Angular {
        self.joint().torque
    }

    /// The body's anchor and the other's, in the world.
    pub fn global_anchors(&self) -> [D::Vector; 2] {
        let Joint { body, other, settings, .. } = self.joint();
        let place = |end, anchor| self.world.space().joint_frame(end).to_global(anchor);
        [place(Some(*body), settings.anchor), place(*other, settings.other_anchor.unwrap_or_default())]
    }

    /// How far the body has turned about the axis since the joint was made, in radians. It is within half a turn of
    /// the middle of the limits, or else of 0.
    pub fn angle(&self) -> Fx {
        let (joint, mirror) = (self.joint(), self.world.state.joint_mirror(self.joint().other));
        let rotations = [joint.other, Some(joint.body)].map(|end| self.world.space().joint_frame(end).rotation);
        twist_angle(&joint.mirrored(mirror), rotations) * if reverses_turns(mirror) { -1 } else { 1 }
    }

    /// How far the body's anchor is from the other's: along the axis of a slider or wheel, and otherwise in all.
    pub fn travel(&self) -> Fx {
        let ([own, other], frame) = (self.global_anchors(), self.world.space().joint_frame(self.joint().other));
        let axis = frame.rotation.rotate(self.settings().axis.scaled(frame.scale.map(Fx::signum)));
        let slides = matches!(self.kind(), JointKind::Slider | JointKind::Wheel);
        if slides { (own - other).dot(axis) } else { own.distance_to(other) }
    }
}

impl<D: Dimension, W: DerefMut<Target = World<D>>> View<W, kind::Joint> {
    /// Changes any of its settings, and wakes its bodies if that changed anything.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a value is outside its [limits](crate::limits).
    pub fn configure(&mut self, change: impl FnOnce(&mut JointSettings<D>)) -> Result<(), Error> {
        let (old, slot) = (*self.settings(), self.record);
        let mut settings = old;
        change(&mut settings);
        settings.check(self.kind())?;
        if settings != old {
            self.world.state.joints[slot].settings = settings;
            self.world.editor().complete_joint(slot);
            self.world.editor().refresh_joint(slot);
        }
        Ok(())
    }

    /// Runs its motor at a speed in rad/s, or units/s for a slider, or turns it off.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a value is outside its [limits](crate::limits).
    pub fn set_motor_speed(&mut self, speed: Option<Fx>) -> Result<(), Error> {
        self.configure(|settings| settings.motor_speed = speed)
    }

    /// Moves the point that a target pulls towards, or any joint's other anchor.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a position is beyond [`MAX_POSITION`](crate::limits::MAX_POSITION).
    pub fn set_target(&mut self, point: D::Vector) -> Result<(), Error> {
        self.configure(|settings| settings.other_anchor = Some(point))
    }
}
