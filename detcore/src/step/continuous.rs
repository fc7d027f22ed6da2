//! Stops fast bodies at their first touch, by conservative advancement (Mirtich, "Impulse-based Dynamic Simulation").

use detsim_fixmath::{Fx, Pose, Rotation, Vector};

use super::integrate::Move;
use crate::geometry::{Convex, Dimension, is_above, sweep};
use crate::query::Space;
use crate::state::{Body, Group};

const MAX_ADVANCES: usize = 40;

const MAX_RETREATS: usize = 8;

impl<D: Dimension> Move<D> {
    /// Whether any point moves over half the body's smallest half-extent.
    #[inline]
    pub(super) fn is_fast(&self, body: &Body<D>) -> bool {
        // Twice the largest component is a cheap bound on a length, which settles most bodies.
        if self.travel.max_norm() + self.turn.max_norm() * body.extent.turning_reach < body.extent.inner_radius / 4 {
            return false;
        }
        let allowed = body.extent.inner_radius / 2 - self.turn.length() * body.extent.turning_reach;
        body.extent.inner_radius.is_positive()
            && (allowed.is_negative() || self.travel.length_squared() > allowed.mul_wide(allowed))
    }
}

/// One shape of a moving body, in the frame of something that it may hit.
struct Flight<'a, D: Dimension, F> {
    shape: &'a D::Convex,
    /// The pose after a fraction of the step.
    pose_at: F,
    travel: D::Vector,
    /// The furthest that turning can move any point of the outline over the whole step.
    swing: Fx,
}

impl<D: Dimension, F: Fn(Fx) -> Pose<D::Rotation>> Flight<'_, D, F> {
    /// The fraction of the step at which the shape first touches a part that it would go on to enter by `depth`.
    ///
    /// Requiring some depth lets a body skim along flush pieces without stopping at each.
    fn first_touch(&self, part: &D::Convex, depth: Fx, contact_range: Fx) -> Option<Fx> {
        let (mut time, mut last_clear) = (Fx::ZERO, Fx::ZERO);
        for advance in 0..MAX_ADVANCES {
            let separation = part.separation_in_sweep(self.shape, &(self.pose_at)(time), false, Fx::MIN);
            if advance == 0 && separation.distance <= contact_range && self.was_solved(part, contact_range) {
                break;
            }
            let closing = self.swing - self.travel.dot(separation.normal);
            if separation.distance + depth >= closing * (Fx::ONE - time) {
                return None;
            }
            if !separation.distance.is_negative() {
                last_clear = time + separation.distance / closing;
            }
            if separation.distance <= -depth / 2 {
                return Some(last_clear);
            }
            time += (separation.distance + depth) / closing;
        }
        self.core_touch(part)
    }

    /// Whether the solver already had a contact with the part.
    fn was_solved(&self, part: &D::Convex, contact_range: Fx) -> bool {
        !part.collide(self.shape, &(self.pose_at)(Fx::ZERO), contact_range, Fx::ZERO).points.is_empty()
    }

    /// Where the solver is in charge of a pair, only keeps a small ball at the shape's center from passing through.
    fn core_touch(&self, part: &D::Convex) -> Option<Fx> {
        let (center, radius) = self.shape.inner_ball();
        let center_at = |time: Fx| (self.pose_at)(time).to_global(center);
        let (core, start) = (D::Convex::ball(D::Vector::ZERO, radius / 4), Pose::at(center_at(Fx::ZERO)));
        let stop_before = |time: Fx| {
            let hit = sweep::<D>(part, &core, &start, center_at(time) - start.position, Fx::ZERO);
            hit.map(|(fraction, _)| fraction.of(time))
        };
        // A body whose very center is inside must be free to be pushed out, or it would freeze there.
        let mut time = stop_before(Fx::ONE).filter(|_| part.separation(&core, &start).distance > -radius / 4)?;
        // A core off the center of mass follows a curve, which may be through the part by then.
        for _ in 0..MAX_RETREATS {
            let Some(earlier) = stop_before(time) else { return Some(time) };
            time = earlier;
        }
        Some(Fx::ZERO)
    }
}

/// Where a movement ends, if it stops at the first touch with a collider of `groups`.
pub(super) fn swept_pose<D: Dimension>(space: Space<'_, D>, movement: &Move<D>, groups: &[Group]) -> Pose<D::Rotation> {
    let active = &space.state.active[movement.index];
    let (body, start) = (&space.state.bodies[active.body], active.motion.pose);
    // Poses are taken about the starting point, so that the result does not depend on where that is.
    let advanced =
        |from: &Pose<D::Rotation>, time: Fx| body.advanced(from, movement.travel * time, movement.turn * time);
    let here = Pose::new(D::Vector::ZERO, start.rotation);
    let extent = &body.extent;
    let swing = movement.turn.length() * extent.turning_reach;
    let reach = extent.bounds.placed(&here).grown(swing.min(extent.reach * 2)).swept(movement.travel);
    let depth = space.state.settings.touch_distance().min(extent.inner_radius / 2);
    let range = space.state.settings.speculative_distance();

    let mut first = Fx::ONE;
    space.colliders_in(groups, &reach.translated(start.position), |_, other, _| {
        let other_body = &space.state.bodies[other.body];
        let Some(geometry) = other.geometry.as_ref().filter(|_| body.collides_with(other_body)) else { return };
        let frame = space.motion_of(other_body).pose.translated(-start.position);
        let pose_at = |time| advanced(&here, time).relative_to(&frame);
        // A body that has moved in this step is no longer where the solver saw it.
        let contact_range = if other_body.kind.group() == Group::Static { range } else { Fx::ZERO };
        for shape in space.state.colliders_of(body).filter_map(|(_, own)| own.solid()) {
            let flight = Flight::<D, _> { shape, pose_at, travel: frame.rotation.unrotate(movement.travel), swing };
            geometry.parts_in(
                || reach.placed(&Pose::IDENTITY.relative_to(&frame)),
                |index, part| {
                    if !other.is_one_way(index) {
                        first = first.min(flight.first_touch(part, depth, contact_range).unwrap_or(Fx::ONE));
                    } else if is_above::<D>(part, other.up, shape, &pose_at(Fx::ZERO), Fx::ZERO) {
                        first = first.min(flight.first_touch(part, depth, range).unwrap_or(Fx::ONE));
                    }
                },
            );
        }
    });
    advanced(&start, first)
}
