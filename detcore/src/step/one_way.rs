//! When a one-way shape, or a one-sided triangle, is solid.

use detsim_fixmath::{Fx, Rotation, Vector};
use detsim_kcc::TOLERANCE;

use super::narrow_phase::End;
use crate::geometry::{Convex, Dimension, Manifold, is_above};
use crate::query::Space;
use crate::state::{BodyKind, WorldSettings};

/// How a body stands towards a one-way shape.
#[derive(Clone, Copy)]
pub(super) struct Footing {
    pub(super) was_touching: bool,
    pub(super) is_rising: bool,
}

/// How far a body may have sunk into the top of a one-way shape, and still be held: 1 cm.
pub(super) fn allowed_sinking<D: Dimension>(settings: &WorldSettings<D>) -> Fx {
    settings.touch_distance() * 2
}

/// Whether a point of a body is moving up relative to a one-way shape.
pub(super) fn rises_at<D: Dimension>(
    space: Space<'_, D>,
    platform: &End<'_, D>,
    other: &End<'_, D>,
    point: D::Vector,
) -> bool {
    let up = platform.motion.pose.rotation.rotate(platform.collider.up);
    (other.velocity_at(point) - platform.velocity_at(point)).dot(up) > space.state.settings.resting_speed()
}

/// Whether a one-way part is solid to another, given the normal that points from it to the other.
pub(super) fn is_solid_to<D: Dimension>(
    space: Space<'_, D>,
    (platform, part): (&End<'_, D>, &D::Convex),
    (other, other_part): (&End<'_, D>, &D::Convex),
    normal: D::Vector,
    footing: Footing,
) -> bool {
    let sinking = allowed_sinking(&space.state.settings);
    // A character's own trace has decided. If that takes it through, it must not drag a dynamic platform along.
    if other.body.kind == BodyKind::Character
        && platform.body.kind == BodyKind::Dynamic
        && other.body.mask & platform.body.layer != 0
    {
        let next = space.next_pose_of(other.body).relative_to(&platform.motion.pose);
        if !is_above::<D>(part, platform.collider.up, other_part, &next, sinking) {
            return false;
        }
    }
    let up = platform.motion.pose.rotation.rotate(platform.collider.up);
    let relative = other.motion.pose.relative_to(&platform.motion.pose);
    // A body that has come to rest on it has sunk a little, unlike one that is on its way up through it.
    let sinking = if footing.is_rising { Fx::ZERO } else { sinking };
    let facing = normal.dot(up);
    footing.was_touching && facing > Fx::HALF
        || facing.is_positive() && is_above::<D>(part, platform.collider.up, other_part, &relative, sinking)
}

/// Whether a body is on its way out through a one-sided part, which it entered from behind.
///
/// The part turns solid when the body's center passes it, with half the body still to come. Its edges would grip that
/// half. A body that comes from the front is stopped before it is deep, and meets no edge from behind.
pub(super) fn is_emerging<D: Dimension>(
    space: Space<'_, D>,
    (surface, part): (&End<'_, D>, &D::Convex),
    other: &End<'_, D>,
    manifold: &Manifold<D>,
) -> bool {
    let Some(front) = part.front() else { return false };
    let settings = &space.state.settings;
    let is_deep = manifold.points.iter().any(|point| point.separation < -allowed_sinking(settings));
    if !is_deep && manifold.normal.dot(front) >= -TOLERANCE {
        return false;
    }
    let velocity = other.velocity_at(other.center()) - surface.velocity_at(other.center());
    velocity.dot(surface.motion.pose.rotation.rotate(front)) > settings.resting_speed()
}
