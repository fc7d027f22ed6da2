//! A ray against an axis-aligned box, by the slab test. It compares exact products, so no ray slips past an edge.

use detsim_fixmath::{Aabb, Fx, Vector};

use super::dimension::RayMeeting;

impl<V: Vector> RayMeeting<V> {
    /// Where a ray meets a box. At an edge, a level face gives the normal.
    #[inline]
    pub fn with_box(bounds: &Aabb<V>, origin: V, motion: V) -> Option<Self> {
        let is_before = |a: (Fx, Fx), b: (Fx, Fx)| a.0.mul_wide(b.1) < b.0.mul_wide(a.1);
        // Times are a distance over a speed.
        let (mut entry, mut entry_axis, mut exit, mut is_inside) = ((-Fx::ONE, Fx::ONE), 0, (Fx::ONE, Fx::ONE), true);
        for axis in [1, 0, 2].into_iter().take(V::AXES) {
            let (below, above) = (bounds.min.axis(axis) - origin.axis(axis), origin.axis(axis) - bounds.max.axis(axis));
            let (near, far) = if motion.axis(axis).is_negative() { (above, below) } else { (below, above) };
            let speed = motion.axis(axis).abs();
            if near > speed || far.is_positive() {
                return None;
            }
            is_inside &= near.is_negative() & far.is_negative();
            if speed.is_positive() {
                if !near.is_negative() & is_before(entry, (near, speed)) {
                    (entry, entry_axis) = ((near, speed), axis);
                }
                exit = if is_before((-far, speed), exit) { (-far, speed) } else { exit };
            }
        }
        if is_inside {
            return Some(Self::StartsInside);
        }
        let outward = if motion.axis(entry_axis).is_negative() { Fx::ONE } else { -Fx::ONE };
        let normal = V::from_fn(|axis| if axis == entry_axis { outward } else { Fx::ZERO });
        let (covered, whole) = entry;
        (!covered.is_negative() && !is_before(exit, entry)).then_some(Self::Enters { covered, whole, normal })
    }
}
