//! Spheres and capsules: a segment with a radius.

use detsim_fixmath::{Fx, Vec3, Vector, Wide};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rounded {
    pub(crate) center: Vec3,
    /// Of unit length.
    pub(crate) axis: Vec3,
    /// Of the core; 0 for a sphere.
    pub(crate) half_length: Fx,
    pub(crate) radius: Fx,
}

impl Rounded {
    /// A bare segment.
    pub(crate) fn between([from, to]: [Vec3; 2]) -> Self {
        Self {
            center: (from + to) / 2,
            axis: (to - from).normalized(),
            half_length: from.distance_to(to) / 2,
            radius: Fx::ZERO,
        }
    }

    #[inline]
    pub(crate) fn ends(&self) -> [Vec3; 2] {
        let half = self.axis * self.half_length;
        [self.center - half, self.center + half]
    }

    /// From its center along a unit direction.
    #[inline]
    pub(crate) fn reach(&self, direction: Vec3) -> Wide {
        self.axis.dot(direction).abs().mul_wide(self.half_length) + Wide::from(self.radius)
    }

    /// The point of the core that is nearest to `point`.
    #[inline]
    pub(crate) fn nearest_to(&self, point: Vec3) -> Vec3 {
        if self.half_length == Fx::ZERO {
            return self.center;
        }
        self.center + self.axis * (point - self.center).dot(self.axis).clamp(-self.half_length, self.half_length)
    }

    /// The nearest points of another segment and of the core.
    pub(crate) fn nearest_with(&self, [from, to]: [Vec3; 2]) -> [Vec3; 2] {
        // Measured from its middle, so that swapping its ends changes no bit.
        let (middle, half) = ((from + to) / 2, (to - from) / 2);
        let towards = |offset: Vec3, half: Vec3| {
            let (along, whole) = (offset.dot_wide(half), half.length_squared());
            match along {
                _ if whole == Wide::ZERO => Fx::ZERO,
                _ if along >= whole => Fx::ONE,
                _ if along <= -whole => -Fx::ONE,
                _ => along.ratio(whole),
            }
        };
        let at = |share: Fx| {
            if share.abs() < Fx::ONE {
                middle + half * share
            } else if share.is_negative() {
                from
            } else {
                to
            }
        };
        let mut on_core = self.center;
        if self.half_length != Fx::ZERO {
            on_core = self.nearest_to(at(towards((self.center - middle).slide(self.axis), half.slide(self.axis))));
        }
        let on_segment = at(towards(on_core - middle, half));
        [on_segment, self.nearest_to(on_segment)]
    }
}
