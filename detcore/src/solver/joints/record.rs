//! The record of a joint.

use detsim_fixmath::{Fx, Rotation, Vector};
use detsim_snapshot::State;

use super::settings::{JointKind, JointSettings};
use crate::base::NodeId;
use crate::geometry::Dimension;

/// What a joint applied in its last substep, over the pair's reduced mass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, State)]
pub(crate) struct Impulses {
    /// For each row that it holds.
    pub(crate) held: [Fx; 6],
    /// For each row that it leaves free: the motor or spring, then the lower and the upper limit.
    pub(crate) free: [[Fx; 3]; 2],
}

#[derive(Clone, Copy, Debug, State)]
pub(crate) struct Joint<D: Dimension> {
    pub(crate) id: NodeId,
    pub(crate) kind: JointKind,
    pub(crate) body: NodeId,
    pub(crate) other: Option<NodeId>,
    /// With `other_anchor` and `length` filled in.
    pub(crate) settings: JointSettings<D>,
    /// The body's rotation in the other's frame when it was made. Like the axes, it is as if that were not mirrored.
    pub(crate) rest: D::Rotation,
    /// The axis that it turns about, in the body's frame.
    pub(crate) own_axis: D::Vector,
    pub(crate) broken: bool,
    pub(crate) impulses: Impulses,
    /// On the body, in its last step awake.
    pub(crate) force: D::Vector,
    pub(crate) torque: D::Angular,
}

impl<D: Dimension> Joint<D> {
    pub(crate) fn ends(&self) -> impl Iterator<Item = NodeId> + use<D> {
        [self.body].into_iter().chain(self.other)
    }

    /// The joint as it acts when the other body has a scale of these signs.
    pub(crate) fn mirrored(mut self, mirror: D::Vector) -> Self {
        if mirror == D::Vector::splat(Fx::ONE) {
            return self;
        }
        let settings = &mut self.settings;
        (self.rest, self.own_axis) = (self.rest.mirrored(mirror), self.own_axis.scaled(mirror));
        (settings.axis, settings.axle) = (settings.axis.scaled(mirror), settings.axle.scaled(mirror));
        if reverses_turns(mirror) && self.kind != JointKind::Slider {
            settings.motor_speed = settings.motor_speed.map(|speed| -speed);
            settings.limits = settings
                .limits
                .map(|[low, high]| if self.kind == JointKind::Wheel { [low, high] } else { [-high, -low] });
        }
        self
    }

    pub(crate) fn clear_impulses(&mut self) {
        (self.impulses, self.force, self.torque) = Default::default();
    }

    pub(crate) fn is_overloaded(&self) -> bool {
        fn exceeds(load: impl Vector, limit: Option<Fx>) -> bool {
            limit.is_some_and(|limit| load.length_squared() > limit.mul_wide(limit))
        }
        exceeds(self.force, self.settings.break_force) || exceeds(self.torque, self.settings.break_torque)
    }
}

pub(crate) fn reverses_turns<V: Vector>(mirror: V) -> bool {
    (0..V::AXES).filter(|&axis| mirror.axis(axis).is_negative()).count() % 2 == 1
}
