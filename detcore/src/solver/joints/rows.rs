//! A joint's geometry: the ways in which it holds its bodies or lets them move, as they move during a step.

use detsim_fixmath::{Fx, Pose, Rotation, Vector, fx};
use tinyvec::ArrayVec;

use super::record::Joint;
use super::settings::JointKind;
use crate::geometry::Dimension;

/// Twist has no meaning once a ball has swung half a turn. Its row stops growing at this 1 + cos(swing).
const LEAST_ALIGNMENT: Fx = fx!(0.1);

/// One way in which two bodies can move relative to each other.
#[derive(Clone, Copy, Default)]
pub(super) struct JacobianRow<D: Dimension> {
    /// Zero for a turn.
    pub(super) direction: D::Vector,
    /// For the other, negated, and for the body.
    pub(super) arms: [D::Angular; 2],
    /// How far they have moved this way, in meters or radians.
    pub(super) position: Fx,
}

/// The rows that a joint holds at position 0, then those that it leaves free.
#[derive(Clone, Copy, Default)]
pub(super) struct Jacobian<D: Dimension> {
    pub(super) all: ArrayVec<[JacobianRow<D>; 6]>,
    pub(super) held: usize,
}

/// One end of a joint at the start of a step, in world units.
#[derive(Clone, Copy)]
pub(crate) struct JointAnchor<D: Dimension> {
    pub(crate) index: u32,
    pub(crate) pose: Pose<D::Rotation>,
    /// In its frame: from the origin to the anchor, and from the center of mass to it.
    pub(crate) anchor: D::Vector,
    pub(crate) arm: D::Vector,
    pub(crate) time_scale: Fx,
}

impl<D: Dimension> JointAnchor<D> {
    pub(crate) fn fixed(index: u32, point: D::Vector) -> Self {
        Self { index, pose: Pose::at(point), anchor: D::Vector::ZERO, arm: D::Vector::ZERO, time_scale: Fx::ONE }
    }
}

/// A unit turn about an axis. In 2D every turn is about Z.
fn about<D: Dimension>(axis: D::Vector) -> D::Angular {
    if D::Vector::AXES == 2 { D::Angular::unit(0) } else { D::Angular::from_fn(|own| axis.axis(own)) }
}

/// The unit vectors at right angles to an axis. 2D has only the first.
fn across<D: Dimension>(axis: D::Vector) -> [D::Vector; 2] {
    D::tangents(axis, || D::Vector::ZERO)
}

/// The body's turn about the joint's axis, from the rotations of the other and of the body.
pub(crate) fn twist_angle<D: Dimension>(joint: &Joint<D>, [other, own]: [D::Rotation; 2]) -> Fx {
    let (axis, relative) = (joint.settings.turning_axis(joint.kind), other.inverse() * own);
    let (own_axis, mark) = (relative.rotate(joint.own_axis), across::<D>(axis)[0]);
    // In 3D the mark first swings with the axis, by the shortest way.
    let swing = mark.dot(own_axis) / (axis.dot(own_axis) + 1).max(LEAST_ALIGNMENT);
    let from = if D::Vector::AXES == 3 { mark - (axis + own_axis) * swing } else { mark };
    let to = relative.rotate(joint.rest.unrotate(mark));
    let angle = D::Rotation::moment(from, to).dot(about::<D>(own_axis)).atan2(from.dot(to));
    let has_angular_limits = matches!(joint.kind, JointKind::Hinge | JointKind::Ball);
    let middle = joint.settings.limits.filter(|_| has_angular_limits).map_or(Fx::ZERO, |[low, high]| (low + high) / 2);
    middle + (angle - middle).wrap_angle()
}

/// A joint at the start of a step, in meters. Pairs are for the other and then the body.
#[derive(Clone, Copy)]
pub(super) struct JointGeometry<D: Dimension> {
    kind: JointKind,
    rotations: [D::Rotation; 2],
    /// From each center of mass to its anchor, in its own frame.
    pub(super) arms: [D::Vector; 2],
    /// From the other's center of mass to the body's.
    offset: D::Vector,
    /// In the other's frame: the axis of travel and then two across it, and the same for the axis of turning.
    travel_axes: [D::Vector; 3],
    turning_axes: [D::Vector; 3],
    own_axis: D::Vector,
    pub(super) length: Fx,
    /// Angles take an arc tangent, so they are measured once and then follow the bodies' turns.
    misalignment: D::Angular,
    twist: Fx,
    swing: Fx,
    has_rigid_travel: bool,
    /// Whether anything acts on the twist, and on the swing.
    uses_twist: bool,
    uses_swing: bool,
}

impl<D: Dimension> JointGeometry<D> {
    pub(super) fn new(joint: &Joint<D>, ends: &[JointAnchor<D>; 2], meters_per_unit: Fx) -> Self {
        let (kind, settings, rotations) = (joint.kind, &joint.settings, ends.map(|end| end.pose.rotation));
        let centers = ends.map(|end| end.pose.rotation.rotate(end.anchor - end.arm));
        let with_across = |axis| [axis, across::<D>(axis)[0], across::<D>(axis)[1]];
        let (turning_axis, turns) = (settings.turning_axis(kind), matches!(kind, JointKind::Hinge | JointKind::Ball));
        let slides = matches!(kind, JointKind::Slider | JointKind::Wheel);
        let is_twist_limited = turns && settings.limits.is_some();
        let uses_swing = kind == JointKind::Ball && settings.cone_angle.is_some();
        let swing = || {
            let (axis, own_axis) = (rotations[0].rotate(turning_axis), rotations[1].rotate(joint.own_axis));
            D::Rotation::moment(axis, own_axis).length().atan2(axis.dot(own_axis))
        };
        let keeps_rotation = matches!(kind, JointKind::Weld | JointKind::Slider);
        Self {
            kind,
            rotations,
            arms: ends.map(|end| end.arm * meters_per_unit),
            offset: (ends[1].pose.position - ends[0].pose.position + centers[1] - centers[0]) * meters_per_unit,
            travel_axes: if slides { with_across(settings.axis) } else { Default::default() },
            turning_axes: with_across(turning_axis),
            own_axis: joint.own_axis,
            length: settings.length.unwrap_or_default() * meters_per_unit,
            misalignment: if keeps_rotation {
                (rotations[0] * joint.rest).angle_to(rotations[1])
            } else {
                D::Angular::ZERO
            },
            twist: if is_twist_limited { twist_angle(joint, rotations) } else { Fx::ZERO },
            swing: if uses_swing { swing() } else { Fx::ZERO },
            has_rigid_travel: kind == JointKind::Wheel && settings.stiffness.is_none(),
            uses_twist: is_twist_limited || kind != JointKind::Ball && settings.motor_speed.is_some(),
            uses_swing,
        }
    }

    /// The rows once each body has moved and turned this far.
    pub(super) fn rows(&self, travels: [D::Vector; 2], turns: [D::Angular; 2], rows: &mut Jacobian<D>) {
        let rotations = [0, 1].map(|end| self.rotations[end].turned(turns[end]));
        let arms = [0, 1].map(|end| rotations[end].rotate(self.arms[end]));
        let (gap, turn) = (self.offset + travels[1] - travels[0] + arms[1] - arms[0], turns[1] - turns[0]);

        let shift = |direction: D::Vector, other_arm: D::Vector| JacobianRow {
            direction,
            arms: [D::Rotation::moment(direction, other_arm), D::Rotation::moment(arms[1], direction)],
            position: gap.dot(direction),
        };
        let pins = || (0..D::Vector::AXES).map(|axis| shift(D::Vector::unit(axis), arms[0]));
        // These directions turn with the other body, which lengthens its arm by the gap.
        let rail = |axis: usize| shift(rotations[0].rotate(self.travel_axes[axis]), arms[0] + gap);
        let spin =
            |axis: D::Angular, position| JacobianRow { direction: D::Vector::ZERO, arms: [-axis, axis], position };
        let clamps =
            || (0..D::Angular::AXES).map(|axis| spin(D::Angular::unit(axis), (self.misalignment + turn).axis(axis)));
        let axes = || (rotations[0].rotate(self.turning_axes[0]), rotations[1].rotate(self.own_axis));
        let span = || shift(gap.try_normalized().unwrap_or(-D::DEFAULTS.up), arms[0]);

        let all = &mut rows.all;
        all.clear();
        match self.kind {
            JointKind::Rope => {}
            JointKind::Distance | JointKind::Spring if self.length.is_positive() => {
                let span = span();
                all.push(JacobianRow { position: span.position - self.length, ..span });
            }
            JointKind::Slider | JointKind::Wheel => {
                all.extend((usize::from(!self.has_rigid_travel)..D::Vector::AXES).map(rail));
            }
            JointKind::Hinge
            | JointKind::Weld
            | JointKind::Distance
            | JointKind::Spring
            | JointKind::Target
            | JointKind::Ball => all.extend(pins()),
        }
        match self.kind {
            JointKind::Weld | JointKind::Slider => all.extend(clamps()),
            JointKind::Hinge | JointKind::Wheel if D::Vector::AXES == 3 => {
                let (axis, own_axis) = axes();
                let (tilt, others) = (D::Rotation::moment(axis, own_axis), &self.turning_axes[1..]);
                all.extend(
                    others.iter().map(|&own| about::<D>(rotations[0].rotate(own))).map(|own| spin(own, tilt.dot(own))),
                );
            }
            JointKind::Hinge
            | JointKind::Wheel
            | JointKind::Rope
            | JointKind::Distance
            | JointKind::Spring
            | JointKind::Target
            | JointKind::Ball => {}
        }
        rows.held = all.len();

        let follow = |axis: D::Angular, start: Fx| spin(axis, start + turn.dot(axis));
        match self.kind {
            JointKind::Rope => all.push(span()),
            JointKind::Slider | JointKind::Wheel if !self.has_rigid_travel => all.push(rail(0)),
            JointKind::Ball if self.uses_swing => {
                let (axis, own_axis) = axes();
                all.push(follow(D::Rotation::moment(axis, own_axis).normalized(), self.swing));
            }
            JointKind::Hinge
            | JointKind::Weld
            | JointKind::Slider
            | JointKind::Wheel
            | JointKind::Distance
            | JointKind::Spring
            | JointKind::Target
            | JointKind::Ball => {}
        }
        if self.uses_twist && matches!(self.kind, JointKind::Hinge | JointKind::Wheel | JointKind::Ball) {
            let (axis, own_axis) = axes();
            let midway = (axis + own_axis) / (axis.dot(own_axis) + 1).max(LEAST_ALIGNMENT);
            all.push(follow(about::<D>(if self.kind == JointKind::Ball { midway } else { axis }), self.twist));
        }
    }
}
