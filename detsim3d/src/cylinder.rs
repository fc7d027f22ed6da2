//! The round cylinder, and the directions that best separate it from segments and from other cylinders.

use detsim_fixmath::{Fx, Vec3, Vector};

/// Each halves the stretch of a segment that can hold its nearest point.
const BISECTIONS: usize = 18;
/// These leave so short an arc of a rim that its chord can stand in for it.
const ARC_BISECTIONS: usize = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cylinder {
    pub(crate) center: Vec3,
    /// Of unit length.
    pub(crate) axis: Vec3,
    pub(crate) half_height: Fx,
    pub(crate) radius: Fx,
}

impl Cylinder {
    pub(crate) fn support(&self, direction: Vec3) -> Fx {
        let along = self.axis.dot(direction).abs() * self.half_height;
        self.center.dot(direction) + along + self.axis.cross(direction).length() * self.radius
    }

    /// The unit vector from the axis towards a direction.
    pub(crate) fn outward(&self, direction: Vec3) -> Vec3 {
        // A second pass removes what rounding leaves along the axis when the direction is nearly along it.
        let across =
            direction.slide(self.axis).try_normalized().and_then(|across| across.slide(self.axis).try_normalized());
        across.unwrap_or_else(|| self.axis.any_perpendicular())
    }

    /// The normal of the cap that looks more along a direction.
    pub(crate) fn cap_normal(&self, direction: Vec3) -> Vec3 {
        if self.axis.dot(direction).is_negative() { -self.axis } else { self.axis }
    }

    /// The point of a rim that lies furthest along a direction.
    pub(crate) fn furthest(&self, direction: Vec3) -> Vec3 {
        self.center + self.cap_normal(direction) * self.half_height + self.outward(direction) * self.radius
    }

    /// The line of its side that lies furthest along a direction.
    pub(crate) fn flank(&self, direction: Vec3) -> [Vec3; 2] {
        let (middle, half) = (self.center + self.outward(direction) * self.radius, self.axis * self.half_height);
        [middle - half, middle + half]
    }

    /// A point's signed distance from the surface, and the direction in which that grows.
    pub(crate) fn distance_to(&self, point: Vec3) -> (Fx, Vec3) {
        let offset = point - self.center;
        let (over_cap, across) = (offset.dot(self.axis).abs() - self.half_height, offset.slide(self.axis));
        let (over_side, cap) = (across.length() - self.radius, self.cap_normal(offset));
        let outward = || across.try_normalized().unwrap_or_else(|| self.axis.any_perpendicular());
        if over_cap.is_positive() && over_side.is_positive() {
            let from_rim = cap * over_cap + outward() * over_side;
            (from_rim.length(), from_rim.normalized())
        } else if over_cap > over_side {
            (over_cap, cap)
        } else {
            (over_side, outward())
        }
    }

    /// The direction from the cylinder that best separates a segment from it, and the segment's nearest point.
    ///
    /// Signed distance is convex along the segment, so its slope changes sign once. The two directions on either side
    /// of that place, mixed so as to be square to the segment, are right even where the distance has a crease.
    pub(crate) fn direction_to(&self, [mut low, mut high]: [Vec3; 2]) -> (Vec3, Vec3) {
        // A mirrored hull lists the ends the other way round, which must not change the rounding.
        if (high - self.center).length_squared() < (low - self.center).length_squared() {
            (low, high) = (high, low);
        }
        let mut before = self.distance_to(low).1;
        let Some(along) = (high - low).try_normalized().filter(|&along| before.dot(along).is_negative()) else {
            return (before, low);
        };
        let mut after = self.distance_to(high).1;
        if !after.dot(along).is_positive() {
            return (after, high);
        }
        // Only the stretch beside the cylinder matters, however long the segment is.
        let (beside, reach) = ((self.center - low).dot(along), self.half_height + self.radius);
        let mut probes = [beside + reach, beside - reach].into_iter().map({
            let start = low;
            move |distance| start + along * distance
        });
        for _ in 0..BISECTIONS {
            let is_between =
                |probe: &Vec3| (*probe - low).dot(along).is_positive() && (high - *probe).dot(along).is_positive();
            let probe = probes.find(is_between).unwrap_or((low + high) / 2);
            let direction = self.distance_to(probe).1;
            match direction.dot(along) {
                slope if slope.is_negative() => (low, before) = (probe, direction),
                slope if slope.is_positive() => (high, after) = (probe, direction),
                _ => return (direction, probe),
            }
        }
        let (falling, rising) = (-before.dot(along), after.dot(along));
        let mixed = before.lerp(after, falling / (falling + rising));
        (mixed.try_normalized().unwrap_or_else(|| along.any_perpendicular()), (low + high) / 2)
    }

    /// Offers what `direction_to` finds wherever the rim of another cylinder's cap comes nearest.
    pub(crate) fn directions_to_rim(&self, other: &Self, cap: Vec3, mut offer: impl FnMut((Vec3, Vec3))) {
        let middle = other.center + cap * other.half_height;
        let on_rim = |spoke: Vec3| middle + spoke * other.radius;
        let is_falling = |spoke: Vec3| self.distance_to(on_rim(spoke)).1.dot(cap.cross(spoke)).is_negative();
        let spokes = octagon(other.outward(self.center - middle), cap);
        let falling = spokes.map(is_falling);
        for index in (0..8).filter(|&index| falling[index] && !falling[(index + 1) % 8]) {
            let mut arc = [spokes[index], spokes[(index + 1) % 8]];
            for _ in 0..ARC_BISECTIONS {
                let probe = (arc[0] + arc[1]).normalized();
                arc[usize::from(!is_falling(probe))] = probe;
            }
            offer(self.direction_to(arc.map(on_rim)));
        }
        // A rim that lies level has no slope to follow.
        offer(self.direction_to([on_rim(spokes[0]); 2]));
    }
}

/// Eight spokes, counter-clockwise about a unit normal.
pub(crate) fn octagon(right: Vec3, normal: Vec3) -> [Vec3; 8] {
    let ahead = normal.cross(right);
    let half = [right, (right + ahead) * Fx::FRAC_1_SQRT_2, ahead, (ahead - right) * Fx::FRAC_1_SQRT_2];
    core::array::from_fn(|index| if index < 4 { half[index] } else { -half[index - 4] })
}
