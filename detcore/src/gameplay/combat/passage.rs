//! Finds when in a step a hitbox first touches one other box.
//!
//! Everything is in the attacker's frame, as if it faced right and stood still.

use detsim_fixmath::{Aabb, Fx, Pose, Rotation, Vector};
use detsim_kcc::TOLERANCE;

use super::swings::Swing;
use crate::geometry::{Convex, Dimension, sweep};
use crate::state::Facing;

/// The least advance of a turning sweep, as a part of the step. It bounds a graze at 256 tests.
const LEAST_ADVANCE: Fx = Fx::from_ratio(1, 256);

/// Enough halvings to bring that advance down to the last bit of a fraction.
const HALVINGS: u32 = 24;

/// How a box passes a hitbox during one step.
pub(super) struct Passage<'a, D: Dimension> {
    pub(super) hitbox: &'a D::Convex,
    pub(super) swing: Option<&'a Swing<D>>,
    pub(super) other: &'a D::Convex,
    pub(super) other_swing: Option<&'a Swing<D>>,
    /// `Right` if the two bodies face the same way.
    pub(super) other_facing: Facing,
    /// Where the other body ends the step.
    pub(super) end: Pose<D::Rotation>,
    /// How far it came, or zero if the pair is not swept.
    pub(super) body_motion: D::Vector,
}

/// The first moment at which two boxes touch.
#[derive(Clone, Copy)]
pub(super) struct Moment<D: Dimension> {
    /// How far through the step, from 0 to 1.
    pub(super) fraction: Fx,
    /// The other box's frame then, seen from the hitbox's.
    pose: Pose<D::Rotation>,
}

impl<D: Dimension> Passage<'_, D> {
    /// How far the other box moves past the hitbox, leaving out their turns.
    fn motion(&self) -> D::Vector {
        let own = self.swing.map_or(D::Vector::ZERO, |swing| swing.shift);
        let other = self.other_swing.map(|swing| self.end.rotation.rotate(self.other_facing.apply(swing.shift)));
        self.body_motion + other.unwrap_or_default() - own
    }

    /// The most that their turns can close a gap in the whole step, in units.
    fn arc(&self) -> Fx {
        [self.swing, self.other_swing].into_iter().flatten().map(|swing| swing.arc).sum()
    }

    /// Roughly how far the two move past each other, in units.
    pub(super) fn length(&self) -> Fx {
        self.motion().max_norm() + self.arc()
    }

    fn touches(&self, pose: &Pose<D::Rotation>) -> bool {
        self.hitbox.separation(self.other, pose).distance <= TOLERANCE
    }

    pub(super) fn first_touch(&self) -> Option<Moment<D>> {
        let on_the_way = if self.arc() == Fx::ZERO { self.sweep_straight() } else { self.sweep_turning() };
        on_the_way.or_else(|| self.touches(&self.end).then_some(Moment { fraction: Fx::ONE, pose: self.end }))
    }

    fn sweep_straight(&self) -> Option<Moment<D>> {
        let motion = Some(self.motion()).filter(|&motion| motion != D::Vector::ZERO)?;
        let start = self.end.translated(-motion);
        if self.touches(&start) {
            return Some(Moment { fraction: Fx::ZERO, pose: start });
        }
        let (covered, _) = sweep::<D>(self.hitbox, self.other, &start, motion, Fx::ZERO)?;
        Some(Moment { fraction: covered.of(Fx::ONE), pose: start.translated(covered.of(motion)) })
    }

    /// Conservative advancement: time goes on by as much as the gap is sure to last at the fastest that it can close.
    fn sweep_turning(&self) -> Option<Moment<D>> {
        let (motion, arc) = (self.motion(), self.arc());
        let (mut clear, mut fraction) = (Fx::ZERO, Fx::ZERO);
        loop {
            let separation = self.hitbox.separation(self.other, &self.pose_at(fraction));
            if separation.distance <= TOLERANCE {
                return Some(self.narrow_down(clear, fraction));
            }
            let closing = arc - motion.dot(self.hitbox_at(fraction).rotation.rotate(separation.normal));
            if separation.distance - TOLERANCE > closing * (Fx::ONE - fraction) {
                return None;
            }
            let advance = ((separation.distance - TOLERANCE) / closing).max(LEAST_ADVANCE);
            (clear, fraction) = (fraction, (fraction + advance).min(Fx::ONE));
        }
    }

    /// Bisects between a time when they are `clear` and one when they are `touching`.
    fn narrow_down(&self, mut clear: Fx, mut touching: Fx) -> Moment<D> {
        for _ in 0..HALVINGS {
            let middle = (clear + touching) / 2;
            if middle == clear || middle == touching {
                break;
            }
            *(if self.touches(&self.pose_at(middle)) { &mut touching } else { &mut clear }) = middle;
        }
        Moment { fraction: touching, pose: self.pose_at(touching) }
    }

    /// The hitbox's frame at some time. It is the attacker's at the end of the step.
    fn hitbox_at(&self, fraction: Fx) -> Pose<D::Rotation> {
        self.swing.map_or(Pose::IDENTITY, |swing| swing.rewound(Fx::ONE - fraction, Facing::Right))
    }

    /// The other box's frame at some time, seen from the hitbox's.
    fn pose_at(&self, fraction: Fx) -> Pose<D::Rotation> {
        let remaining = Fx::ONE - fraction;
        let body = self.end.translated(-self.body_motion * remaining);
        let other = self.other_swing.map_or(body, |swing| body * swing.rewound(remaining, self.other_facing));
        other.relative_to(&self.hitbox_at(fraction))
    }

    /// A point that the boxes share at that moment: the middle of their overlap, if that is easy to find.
    pub(super) fn meeting_point(&self, Moment { fraction, pose }: &Moment<D>) -> D::Vector {
        let (own, other) = (self.hitbox.bounds(), self.other.bounds().placed(pose));
        let mut point = Aabb { min: own.min.zip(other.min, Fx::max), max: own.max.zip(other.max, Fx::min) }.center();
        if !(self.hitbox.contains(point) && self.other.contains(pose.to_local(point))) {
            let separation = self.hitbox.separation(self.other, pose);
            point = separation.point + separation.normal * (separation.distance / 2);
        }
        self.hitbox_at(*fraction).to_global(point)
    }
}
