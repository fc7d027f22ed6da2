//! How much of a body lies inside a convex region, and where the middle of that is.
//!
//! A part is cut into *simplices*, triangles in 2D and tetrahedra in 3D, from its middle to its outline (Catto, "Exact
//! Buoyancy for Polyhedra"). A simplex that a plane crosses is split in two where an edge meets the plane, and its volume
//! is shared out as that edge's length is. That goes on until each piece is wholly inside or outside, so it needs no
//! buffer and is the same in both dimensions.
//!
//! Each choice of a plane or an edge goes by coordinates and never by order, so a mirror in X changes no rounding.

use arrayvec::ArrayVec;
use detsim_fixmath::{Fx, Pose, Rotation, Vector};

use super::dimension::{Convex, Dimension};
use super::mean::Mean;

/// A body's reach in the units that it is measured in: small enough for a cube to fit, and large enough to leave a
/// thin plank its precision.
const WORKING_REACH: Fx = Fx::from_int(32);

/// The facets that stand in for a round part stick out a little, but not this far.
const OUTER_REACH: Fx = Fx::from_int(36);

/// A corner this near to a plane, in working units, is on it. It is well over the rounding of a split.
const ON_PLANE: Fx = Fx::from_bits(1 << 12);

/// The most planes that can cut one body at once. Further ones are left out.
const MAX_PLANES: usize = 64;

/// The most splits that lead to one piece. A plane takes at most five.
const MAX_SPLITS: u32 = 48;

/// The region itself, in a set of owners. Each other bit is a rival.
const REGION: u32 = 1;

/// Where a body is, and how large.
#[derive(Clone, Copy)]
pub(crate) struct Gauge<D: Dimension> {
    /// The body's center in the world, and its rotation.
    pub(crate) frame: Pose<D::Rotation>,
    /// That center in the body's own frame.
    pub(crate) center: D::Vector,
    /// From there to its furthest point; positive.
    pub(crate) reach: Fx,
    /// A unit vector in the body's frame.
    pub(crate) up: D::Vector,
}

/// What lies inside a region. Lengths are in reaches, from the body's center and along its axes.
pub(crate) struct Portion<D: Dimension> {
    /// Its volume, and that of the whole body.
    pub(crate) volume: Fx,
    pub(crate) whole: Fx,
    pub(crate) centroid: D::Vector,
    /// Its least and greatest heights.
    pub(crate) heights: [Fx; 2],
}

/// The inside is where `normal · point ≤ offset`, in working units.
#[derive(Clone, Copy)]
struct Plane<V> {
    normal: V,
    offset: Fx,
    /// The bit of the region or rival that it bounds.
    owner: u32,
}

#[derive(Clone, Copy)]
struct Simplex<V> {
    /// 2D uses three.
    corners: [V; 4],
    /// Times 2 in 2D and 6 in 3D.
    volume: Fx,
}

/// A convex region as one body sees it, and the *rivals* that overlap it and claim a part of it.
#[derive(Clone)]
pub(crate) struct Region<D: Dimension> {
    gauge: Gauge<D>,
    /// Only those that may cut the body.
    planes: ArrayVec<Plane<D::Vector>, MAX_PLANES>,
    owners: u32,
    /// The rivals that take all of what they cover. The others take equal shares.
    superiors: u32,
}

/// The sums over the pieces that are inside, in working units.
struct Tally<V> {
    /// Of the sums of the pieces' corners, by volume.
    corners: Mean<V>,
    heights: [Fx; 2],
}

impl<D: Dimension> Region<D> {
    /// The inside of a part whose body is at `pose`; `None` if that is plainly out of reach.
    pub(crate) fn new(gauge: Gauge<D>, part: &D::Convex, pose: &Pose<D::Rotation>) -> Option<Self> {
        let mut region = Self { gauge, planes: ArrayVec::new(), owners: REGION, superiors: 0 };
        region.add_planes(part, pose, REGION).then_some(region)
    }

    /// Adds a rival. Returns whether there was room; if not, the region is spoiled.
    pub(crate) fn add_rival(&mut self, part: &D::Convex, pose: &Pose<D::Rotation>, is_superior: bool) -> bool {
        let Some(owner) = self.owners.checked_add(1) else { return false };
        if self.add_planes(part, pose, owner) {
            self.owners |= owner;
            self.superiors |= if is_superior { owner } else { 0 };
        }
        !self.planes.is_full()
    }

    /// Adds nothing, and returns false, if the whole body is outside one of them.
    fn add_planes(&mut self, part: &D::Convex, pose: &Pose<D::Rotation>, owner: u32) -> bool {
        let (body, before, mut is_near) = (self.gauge.frame.relative_to(pose), self.planes.len(), true);
        part.planes_near(body.position, &mut |normal, depth| {
            let offset = depth.mul_div(WORKING_REACH, self.gauge.reach);
            is_near &= offset > -OUTER_REACH;
            if is_near && offset < OUTER_REACH && !self.planes.is_full() {
                self.planes.push(Plane { normal: body.rotation.unrotate(normal), offset, owner });
            }
        });
        if !is_near {
            self.planes.truncate(before);
        }
        is_near
    }

    /// What it holds of a body's parts; `None` if nothing.
    pub(crate) fn measure<'a>(&self, parts: impl Iterator<Item = &'a D::Convex>) -> Option<Portion<D>> {
        let (Gauge { center, reach, up, .. }, axes) = (self.gauge, D::Vector::AXES);
        let scale = WORKING_REACH / reach;
        let working = |point: D::Vector| (point - center) * scale;
        let (mut tally, mut whole) = (Tally { corners: Mean::default(), heights: [Fx::MAX, Fx::MIN] }, Fx::ZERO);
        for part in parts {
            let (middle, radius) = part.inner_ball();
            let is_sphere = axes == 3 && part.reach_from(middle).0 == Fx::ZERO;
            let (mut middle, radius) = (working(middle), radius * scale);
            // The usual case is one water, and nothing of it near but its surface.
            if self.owners == REGION && self.planes.len() <= 1 {
                if is_sphere {
                    whole += self.add_sphere(middle, radius, &mut tally);
                    continue;
                }
                // From a point of that surface, only the simplices at the waterline need a split.
                for plane in &self.planes {
                    let depth = plane.offset - middle.dot(plane.normal);
                    middle += plane.normal * if depth.abs() < radius * 7 / 8 { depth } else { Fx::ZERO };
                }
            }
            part.facets(up, &mut |facet| {
                let simplex = simplex_from::<D>(middle, facet.map(working));
                whole += simplex.volume;
                self.clip(&simplex, 0, &mut tally);
            });
        }
        // A simplex has 1/2 of the area of a square on its edges, or 1/6 of the volume of a cube.
        let unit_volume = (1..=axes as i32).fold(Fx::ONE, |product, axis| product * WORKING_REACH * axis);
        let volume = tally.corners.weight / unit_volume;
        volume.is_positive().then(|| Portion {
            volume,
            whole: whole / unit_volume,
            centroid: tally.corners.get() / (WORKING_REACH * (axes as i32 + 1)),
            heights: tally.heights.map(|height| height / WORKING_REACH),
        })
    }

    /// Adds the cap of a sphere that lies under the only plane, if there is one. Returns the whole sphere's volume.
    fn add_sphere(&self, middle: D::Vector, radius: Fx, tally: &mut Tally<D::Vector>) -> Fx {
        let (two, three) = (Fx::from_int(2), Fx::from_int(3));
        let (normal, depth) = self.planes.first().map_or((self.gauge.up, two), |plane| {
            let below = (plane.offset - middle.dot(plane.normal)) / radius.max(Fx::EPSILON);
            (plane.normal, (below + 1).clamp(Fx::ZERO, two))
        });
        // A cap of h radii is h² (3 − h) / 4 of the sphere, with its centroid 3 (2 − h)² / 4 (3 − h) radii from the middle.
        // As a simplex's are, the volume is times 6 and the centroid times 4.
        let whole = Fx::PI * radius * radius * radius * 8;
        let offset = radius * (two - depth) * (two - depth) * 3 / (three - depth);
        if depth.is_positive() {
            tally.corners.add(middle * Fx::from_int(4) - normal * offset, whole * depth * depth * (three - depth) / 4);
            let lowest = middle.dot(self.gauge.up) - radius;
            tally.heights = [tally.heights[0].min(lowest), tally.heights[1].max(lowest + radius * depth)];
        }
        whole
    }

    /// Adds what is inside of a simplex to the tally.
    fn clip(&self, simplex: &Simplex<D::Vector>, splits: u32, tally: &mut Tally<D::Vector>) {
        let (mut outside, mut cut, mut cutting) = (0, 0, 0_u64);
        for (index, plane) in self.planes.iter().enumerate() {
            let heights = simplex.heights_over(plane);
            if heights.iter().all(|&height| height >= -ON_PLANE) {
                outside |= plane.owner;
            } else if heights.iter().any(|&height| height > ON_PLANE) {
                (cut, cutting) = (cut | plane.owner, cutting | 1 << index);
            }
        }
        let holders = self.owners & !outside;
        if holders & REGION == 0 || holders & !cut & self.superiors != 0 || simplex.volume == Fx::ZERO {
            return;
        }
        let sum = simplex.corners().iter().fold(D::Vector::ZERO, |sum, &corner| sum + corner);
        if holders & cut == 0 || splits == MAX_SPLITS {
            let sharers = holders.count_ones() as i32;
            tally.corners.add(sum, if sharers == 1 { simplex.volume } else { simplex.volume / sharers });
            for height in simplex.corners().iter().map(|corner| corner.dot(self.gauge.up)) {
                tally.heights = [tally.heights[0].min(height), tally.heights[1].max(height)];
            }
            return;
        }
        // Ties go by X towards the simplex's own side. One that is on neither side is first split down the middle.
        let side = sum.axis(0).signum();
        let cutters =
            self.planes.iter().enumerate().filter(|(index, own)| cutting >> index & 1 != 0 && own.owner & holders != 0);
        let first = cutters.map(|(_, own)| *own).min_by_key(|own| (own.offset, rank(own.normal, side)));
        let middle = Plane { normal: D::Vector::unit(0), offset: Fx::ZERO, owner: 0 };
        for half in simplex.split(&first.filter(|_| side != Fx::ZERO).unwrap_or(middle), side) {
            self.clip(&half, splits + 1, tally);
        }
    }
}

/// Orders vectors in the same way on both sides of a mirror in X.
fn rank<V: Vector>(vector: V, side: Fx) -> [Fx; 3] {
    [vector.axis(V::AXES - 1), vector.axis(1), vector.axis(0) * side]
}

/// The simplex between a facet and a point inside its part.
fn simplex_from<D: Dimension>(middle: D::Vector, [a, b, c]: [D::Vector; 3]) -> Simplex<D::Vector> {
    let across = D::Rotation::moment(a - middle, b - middle);
    let volume = match D::Vector::AXES {
        2 => across.axis(0),
        _ => D::Vector::from_fn(|axis| across.axis(axis)).dot(c - middle),
    };
    Simplex { corners: [middle, a, b, c], volume: volume.abs() }
}

impl<V: Vector> Simplex<V> {
    #[inline]
    fn corners(&self) -> &[V] {
        &self.corners[..=V::AXES]
    }

    /// In 2D the last repeats the one before.
    #[inline]
    fn heights_over(&self, plane: &Plane<V>) -> [Fx; 4] {
        core::array::from_fn(|corner| self.corners[corner.min(V::AXES)].dot(plane.normal) - plane.offset)
    }

    /// Splits the edge between its lowest and highest corners where that meets a plane.
    fn split(&self, plane: &Plane<V>, side: Fx) -> [Self; 2] {
        let heights = self.heights_over(plane);
        let furthest = |sign: i32| {
            (0..=V::AXES).max_by_key(|&corner| (heights[corner] * sign, rank(self.corners[corner], side))).unwrap_or(0)
        };
        let (low, high) = (furthest(-1), furthest(1));
        let span = (heights[high] - heights[low]).max(Fx::EPSILON);
        let (below, above) = (-heights[low] / span, heights[high] / span);
        let meeting = self.corners[low] * above + self.corners[high] * below;
        [(high, below), (low, above)].map(|(dropped, share)| {
            let mut corners = self.corners;
            corners[dropped] = meeting;
            Self { corners, volume: self.volume * share }
        })
    }
}
