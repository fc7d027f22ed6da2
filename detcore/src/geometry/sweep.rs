//! Geometry between two convex parts that is the same in every dimension.

use detsim_fixmath::{Fx, Pose, Rotation, Vector};
use detsim_kcc::{Fraction, TOLERANCE};

use super::dimension::{Approach, Convex, Dimension, Separation};

/// A graze halves its distance with each step, so this covers any length.
const MAX_STEPS: usize = 64;

/// Slides `shape` from `pose` by `motion`, and stops it `margin` from `part`.
///
/// Separation is convex along the motion, so each tangent plane is a safe place to advance to, and Newton's method
/// finds the first touch. It aims a tolerance deeper than the stop, so that skimming a surface is no hit, and then
/// stops on the last plane: exactly, if that is a face.
pub(crate) fn sweep<D: Dimension>(
    part: &D::Convex,
    shape: &D::Convex,
    pose: &Pose<D::Rotation>,
    motion: D::Vector,
    margin: Fx,
) -> Option<(Fraction, Separation<D::Vector>)> {
    let (mut separation, mut offset, start_gap) = match part.approach(shape, pose, motion, margin) {
        Approach::Misses => return None,
        Approach::ClearUntil(fraction) => {
            let offset = motion * fraction;
            (part.separation_in_sweep(shape, &pose.translated(offset), true, margin), offset, margin)
        }
        Approach::Unknown => {
            let separation = part.separation_in_sweep(shape, pose, false, Fx::MIN);
            (separation, D::Vector::ZERO, separation.distance)
        }
    };
    let aim = margin.min(start_gap) - TOLERANCE;
    for step in 1..=MAX_STEPS {
        let approach = -motion.dot(separation.normal);
        let start_gap = separation.distance - offset.dot(separation.normal);
        if !approach.is_positive() || start_gap - approach >= aim {
            return None;
        }
        if separation.distance <= aim + TOLERANCE / 2 || step == MAX_STEPS {
            let covered = start_gap - margin;
            return Some((
                if covered <= TOLERANCE { Fraction::ZERO } else { Fraction::new(covered, approach) },
                separation,
            ));
        }
        offset = motion.mul_ratio(start_gap - aim, approach);
        // The shape may cross a triangle's plane beside it, and then meet its edge.
        let point_range = if step + 1 == MAX_STEPS { Fx::MAX } else { aim + TOLERANCE / 2 };
        separation = part.separation_in_sweep(shape, &pose.translated(offset), true, point_range);
    }
    None
}

/// Whether two parts touch or overlap. To an area, a triangle has no back that it could be passed from.
pub(crate) fn overlap_on_either_side<D: Dimension>(
    part: &D::Convex,
    other: &D::Convex,
    pose: &Pose<D::Rotation>,
) -> bool {
    if part.front().is_some() || other.front().is_some() {
        part.separation_in_sweep(other, pose, true, Fx::MIN).distance <= TOLERANCE
    } else {
        part.separation_within(other, pose, TOLERANCE).is_some()
    }
}

/// How far the lowest point of `shape` is above the highest of `part`, along `up` in the part's frame.
pub(crate) fn height_over<D: Dimension>(
    part: &D::Convex,
    up: D::Vector,
    shape: &D::Convex,
    pose: &Pose<D::Rotation>,
) -> Fx {
    pose.position.dot(up) - shape.support(pose.rotation.unrotate(-up)) - part.support(up)
}

/// Whether `shape` is on or above the top of a one-way `part`, having sunk by at most `sinking`.
pub(crate) fn is_above<D: Dimension>(
    part: &D::Convex,
    up: D::Vector,
    shape: &D::Convex,
    pose: &Pose<D::Rotation>,
    sinking: Fx,
) -> bool {
    let least = -sinking - TOLERANCE * 4;
    let is_over_a_slope = || {
        let separation = part.separation(shape, pose);
        // Beyond the foot of a slope its plane counts, or a walk from level ground would pass under it.
        let face = if separation.on_face { Some(separation.normal) } else { part.face_at(separation.point, up) };
        face.is_some_and(|face| face.dot(up) > Fx::HALF && height_over::<D>(part, face, shape, pose) >= least)
    };
    height_over::<D>(part, up, shape, pose) >= least || is_over_a_slope()
}
