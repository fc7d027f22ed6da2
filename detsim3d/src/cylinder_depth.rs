//! The directions in which a line or a rim that is deep in a cylinder may leave it soonest.
//!
//! Each is a local best among the normals that the two features share. The caller measures them all and keeps one, so
//! a needless direction costs only time.

use detsim_fixmath::{Fx, Vec3, Vector, vec2};

use crate::cylinder::{Cylinder, octagon};

/// They leave a direction about as exact as the tolerance of a unit cylinder.
const BISECTIONS: usize = 18;
/// Where a rim is sampled for its near approaches to another, of which it has at most four.
const SPOKES: usize = 16;

impl Cylinder {
    /// Offers directions from the cylinder, square to the line through `point` along a unit vector.
    ///
    /// Seen along the line, the cylinder is two straight flanks between two ellipses, and the line is a point.
    pub(crate) fn ways_past_line(&self, point: Vec3, along: Vec3, offer: &mut dyn FnMut(Vec3)) {
        let offset = point - self.center;
        let Some(across) = self.axis.cross(along).try_normalized() else {
            return offer(self.outward(offset));
        };
        let upwards = along.cross(across).normalized();
        let (sin, cos) = (self.axis.dot(upwards).abs(), self.axis.dot(along).abs());
        for side in [across, -across] {
            offer(side);
            // An ellipse has no near point beyond its short axis.
            let x = offset.dot(side);
            for end in [upwards, -upwards].into_iter().filter(|_| !x.is_negative()) {
                let share = self.ellipse_normal([x, offset.dot(end) - self.half_height * sin], sin, cos);
                offer(side.lerp(end, share).normalized());
            }
        }
    }

    /// The k for which (1 − k, k) is the normal of a rim's nearest point to (x, y), in a view where the rim is an
    /// ellipse with half-axes R and R·cos.
    ///
    /// With T = k / (1 − k) and m = 1 / √(1 + cos²·T²), the gap grows with T while y − x·T + R·sin²·T·m is positive.
    /// That is concave, with slope R·sin²·m³ − x. So the best T is the first at which both are negative.
    fn ellipse_normal(&self, [x, y]: [Fx; 2], sin: Fx, cos: Fx) -> Fx {
        let (mut low, mut high, bulge) = (Fx::ZERO, Fx::ONE, self.radius * sin * sin);
        for _ in 0..BISECTIONS {
            let k = (low + high) / 2;
            let rest = Fx::ONE - k;
            let m = rest / vec2(rest, cos * k).length();
            let is_past = y * rest + bulge * k * m < x * k && bulge * m * m * m < x;
            *(if is_past { &mut high } else { &mut low }) = k;
        }
        (low + high) / 2
    }

    /// Offers directions from the cylinder in which a rim of `other` may clear one of its own within `depth`.
    ///
    /// Two rims part along the line between them, at a place where that is locally shortest.
    pub(crate) fn ways_past_rims(&self, other: &Self, depth: Fx, offer: &mut dyn FnMut(Vec3)) {
        let eight = octagon(other.outward(self.center - other.center), other.axis);
        let spokes: [Vec3; SPOKES] =
            core::array::from_fn(|index| (eight[index / 2] + eight[index.div_ceil(2) % 8]).normalized());
        let caps = |cylinder: &Self| [1, -1].map(|sign| cylinder.center + cylinder.axis * cylinder.half_height * sign);
        for (own_cap, other_cap) in caps(self).into_iter().flat_map(|own| caps(other).map(|other| (own, other))) {
            let to_own_rim = |spoke: Vec3| {
                let point = other_cap + spoke * other.radius - own_cap;
                self.outward(point) * self.radius - point
            };
            let is_nearing = |spoke: Vec3, way: Vec3| way.dot(other.axis.cross(spoke)).is_positive();
            let ways = spokes.map(to_own_rim);
            for (index, next) in (0..SPOKES).map(|index| (index, (index + 1) % SPOKES)) {
                // An arc is under half a radius long, so no point of it is nearer than its start by more.
                let is_near = ways[index].max_norm() <= depth + other.radius / 2;
                if is_near && is_nearing(spokes[index], ways[index]) && !is_nearing(spokes[next], ways[next]) {
                    let mut arc = [spokes[index], spokes[next]];
                    for _ in 0..BISECTIONS {
                        let probe = (arc[0] + arc[1]).normalized();
                        arc[usize::from(!is_nearing(probe, to_own_rim(probe)))] = probe;
                    }
                    to_own_rim(arc[0]).try_normalized().into_iter().for_each(&mut *offer);
                }
            }
        }
    }
}
