//! The record of a joint.

use core::ops::{Index, IndexMut};

use detsim_fixmath::{Fx, Vector};
use detsim_snapshot::State;

use super::reel::Reel;
use super::settings::{JointKind, JointSettings};
use crate::base::NodeId;
use crate::geometry::Dimension;

/// Where a row keeps its impulse between steps. Axes 0 to 2 are of travel, and 3 to 5 of turning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    /// What holds or limits an axis.
    Hold(u8),
    Drive(u8),
    Friction(u8),
    Cone,
}

/// What each row applied in its last substep, in meters and over the mass of the joint's lighter body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, State)]
pub(crate) struct Impulses {
    linear: [Fx; 3],
    #[state(sparse)]
    angular: [Fx; 3],
    #[state(sparse)]
    drives: [Fx; 6],
    #[state(sparse)]
    friction: [Fx; 6],
    #[state(sparse)]
    cone: Fx,
}

impl Index<Slot> for Impulses {
    type Output = Fx;

    #[inline]
    fn index(&self, slot: Slot) -> &Fx {
        match slot {
            Slot::Hold(axis @ 0..3) => &self.linear[usize::from(axis)],
            Slot::Hold(axis) => &self.angular[usize::from(axis - 3)],
            Slot::Drive(axis) => &self.drives[usize::from(axis)],
            Slot::Friction(axis) => &self.friction[usize::from(axis)],
            Slot::Cone => &self.cone,
        }
    }
}

impl IndexMut<Slot> for Impulses {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut Fx {
        match slot {
            Slot::Hold(axis @ 0..3) => &mut self.linear[usize::from(axis)],
            Slot::Hold(axis) => &mut self.angular[usize::from(axis - 3)],
            Slot::Drive(axis) => &mut self.drives[usize::from(axis)],
            Slot::Friction(axis) => &mut self.friction[usize::from(axis)],
            Slot::Cone => &mut self.cone,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, State)]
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
    /// What its bodies' poses do not tell: the angle of a joint with limits, counting whole turns, or a gear's slip.
    #[state(default, sparse)]
    pub(crate) turned: Option<Fx>,
    #[state(default, sparse)]
    pub(crate) reel: Reel,
    #[state(default)]
    pub(crate) warm_start: Impulses,
    /// On the body, in its last step awake.
    pub(crate) force: D::Vector,
    pub(crate) torque: D::Angular,
}

impl<D: Dimension> Joint<D> {
    pub(crate) fn ends(&self) -> impl Iterator<Item = NodeId> + use<D> {
        [self.body].into_iter().chain(self.other)
    }

    /// Whether it keeps its bodies at a set distance or pose, as a rope or a spring does not.
    pub(crate) fn is_stiff(&self) -> bool {
        let is_slack = matches!(
            self.kind,
            JointKind::Rope | JointKind::Spring | JointKind::Target | JointKind::Gear | JointKind::Pulley
        );
        !is_slack
            && (self.kind != JointKind::General
                || self.settings.linear_axes[..D::Vector::AXES].iter().any(|own| own.is_locked()))
    }

    pub(crate) fn clear_impulses(&mut self) {
        (self.warm_start, self.force, self.torque) = Default::default();
    }

    pub(crate) fn is_overloaded(&self) -> bool {
        fn exceeds(load: impl Vector, limit: Option<Fx>) -> bool {
            limit.is_some_and(|limit| load.length_squared() > limit.mul_wide(limit))
        }
        exceeds(self.force, self.settings.break_force) || exceeds(self.torque, self.settings.break_torque)
    }
}
