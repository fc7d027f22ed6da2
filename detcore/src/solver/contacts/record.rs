//! The record of a pair of parts that are near each other.

use detsim_fixmath::{Fx, Vector};
use detsim_snapshot::State;
use tinyvec::ArrayVec;

use crate::base::{Material, clone_as_one_block};
use crate::geometry::Dimension;

/// Orders contacts by creation numbers, which slots and trees cannot disturb.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, State)]
pub(crate) struct PairKey {
    /// The collider of a dynamic body; the later one if both are.
    pub(crate) second: u32,
    pub(crate) first: u32,
    /// The facet of the first collider.
    pub(crate) part: u32,
}

impl PairKey {
    /// A number in the same order, which compares without a branch.
    #[inline]
    pub(crate) fn rank(self) -> u128 {
        u128::from(u64::from(self.second) << 32 | u64::from(self.first)) << 64 | u128::from(self.part)
    }
}

#[derive(Copy, Debug, PartialEq, State)]
#[state(hot)]
pub struct Contact<D: Dimension> {
    pub(crate) key: PairKey,
    /// The slots of the first and second collider and body.
    pub(crate) colliders: [u32; 2],
    pub(crate) bodies: [u32; 2],
    /// Whether either surface runs like a conveyor belt.
    #[state(default, sparse)]
    pub(crate) is_conveyed: bool,
    /// While it has points, whether either part is solid from only one side.
    #[state(default)]
    pub(crate) is_one_way: bool,
    /// In world axes, from the first towards the second.
    #[state(sparse)]
    pub(crate) normal: D::Vector,
    /// In meters and world axes, from the second body's center of mass. Empty while the parts are apart.
    pub(crate) points: ArrayVec<D::Points>,
    /// Of the pair. Its rolling resistance is multiplied by the radius, in meters.
    #[state(sparse)]
    pub(crate) material: Material,
    /// Friction's last substep, in the units of a point's impulse.
    #[state(sparse)]
    pub(crate) friction_impulse: D::Vector,
    #[state(sparse)]
    pub(crate) twist_impulse: Fx,
    #[state(default, sparse)]
    pub(crate) rolling_impulse: D::Angular,
    /// In 3D, the points' mean distance from their middle, in meters.
    #[state(default, sparse)]
    pub(crate) spread: Fx,
    /// While it has no points, the gap along `normal` in world units, or 0 if that is not known.
    #[state(default, sparse)]
    pub(crate) clearance: Fx,
    /// While it has points, how far the bodies may have moved over each other since those were found, in world units.
    #[state(default, sparse)]
    pub(crate) drift: Fx,
}

clone_as_one_block!(Contact);

impl<D: Dimension> Contact<D> {
    pub(crate) fn new(key: PairKey, colliders: [u32; 2], bodies: [u32; 2]) -> Self {
        Self {
            key,
            colliders,
            bodies,
            normal: D::Vector::ZERO,
            points: ArrayVec::default(),
            material: Material::default(),
            friction_impulse: D::Vector::ZERO,
            twist_impulse: Fx::ZERO,
            spread: Fx::ZERO,
            clearance: Fx::ZERO,
            drift: Fx::ZERO,
            is_conveyed: false,
            is_one_way: false,
            rolling_impulse: D::Angular::ZERO,
        }
    }

    #[inline]
    pub(crate) fn is_touching(&self) -> bool {
        !self.points.is_empty()
    }

    /// The mean of the points' anchors.
    #[inline]
    pub(crate) fn middle(&self) -> D::Vector {
        let sum = self.points.iter().fold(D::Vector::ZERO, |sum, point| sum + point.anchor);
        // A constant divisor needs no division.
        match self.points.len() {
            2 => sum.map(|own| own / 2),
            3 => sum.map(|own| own / 3),
            4 => sum.map(|own| own / 4),
            _ => sum,
        }
    }

    pub(crate) fn measure_spread(&mut self) {
        self.spread = Fx::ZERO;
        if D::Vector::AXES == 3 && self.points.len() > 1 {
            let middle = self.middle();
            let radius = |anchor: D::Vector| {
                let height = (anchor - middle).dot(self.normal);
                ((anchor - middle).length_squared() - height.mul_wide(height)).sqrt()
            };
            self.spread = self.points.iter().map(|point| radius(point.anchor)).sum::<Fx>() / self.points.len() as i32;
        }
    }

    /// The separation of the deepest point, in meters.
    pub(crate) fn least_separation(&self) -> Fx {
        self.points.iter().map(|point| point.separation).min().unwrap_or(Fx::MAX)
    }

    /// Whether it pushed in the last substep.
    #[inline]
    pub(crate) fn is_loaded(&self) -> bool {
        self.points.iter().fold(false, |any, point| any | point.impulse.is_positive())
    }

    /// Drops its points and impulses, and keeps only the `clearance` along an `axis`, which speeds up a sweep.
    #[inline]
    pub(crate) fn release(&mut self, axis: D::Vector, clearance: Fx) {
        if self.is_touching() {
            *self = Self::new(self.key, self.colliders, self.bodies);
        }
        (self.normal, self.clearance) = (axis, clearance);
    }
}
