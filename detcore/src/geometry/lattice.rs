//! What shapes that are laid out in rows share: their place in a body, and a ray's way through them.
#![expect(missing_docs, reason = "only the hidden `dimension` module exports these")]

use detsim_fixmath::{Aabb, Fx, Rotation, Transform, Vector};
use detsim_kcc::TOLERANCE;

use super::dimension::Dimension;

/// A ray is halved until its pieces span no more cells than this.
const SHORT_SPAN: Fx = Fx::from_int(2);

/// Where a shape lies in its body's frame: placed by `local`, then scaled by `body_scale`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement<D: Dimension> {
    pub local: Transform<D::Rotation>,
    pub body_scale: D::Vector,
}

/// A velocity along a surface, once that surface is scaled. It follows a mirror or a stretch, and keeps its speed.
pub(crate) fn redirected<V: Vector>(velocity: V, scale: V) -> V {
    let largest = scale.max_norm();
    if scale.map(Fx::abs) == V::splat(largest) {
        return velocity.scaled(scale.map(Fx::signum));
    }
    velocity.normalized().scaled(scale / largest).normalized() * velocity.length()
}

impl<D: Dimension> Placement<D> {
    /// A velocity along the shape's surface, in the body's frame and at the same speed.
    pub(crate) fn velocity_to_body(&self, velocity: D::Vector) -> D::Vector {
        if self.only_shifts() {
            return velocity;
        }
        redirected(self.local.rotation.rotate(redirected(velocity, self.local.scale)), self.body_scale)
    }

    #[inline]
    fn only_shifts(&self) -> bool {
        let one = D::Vector::splat(Fx::ONE);
        self.local.rotation == D::Rotation::IDENTITY && self.local.scale == one && self.body_scale == one
    }

    #[inline(always)]
    pub fn to_body(&self, point: D::Vector) -> D::Vector {
        if self.only_shifts() { point + self.local.position } else { self.transformed(point) }
    }

    /// Out of line, so that a mere shift stays in registers.
    #[inline(never)]
    fn transformed(&self, point: D::Vector) -> D::Vector {
        self.local.to_global(point).scaled(self.body_scale)
    }

    #[inline]
    pub fn to_own(&self, point: D::Vector) -> D::Vector {
        if self.only_shifts() {
            return point - self.local.position;
        }
        self.local.to_local(point.zip(self.body_scale, |component, scale| component / scale))
    }

    /// The box around a box's corners, once `map` has taken them into this placement's frame or out of it.
    #[inline]
    pub fn map_box(&self, bounds: &Aabb<D::Vector>, map: impl Fn(D::Vector) -> D::Vector) -> Aabb<D::Vector> {
        if self.only_shifts() {
            return Aabb { min: map(bounds.min), max: map(bounds.max) };
        }
        let corner = |index: usize| {
            D::Vector::from_fn(|axis| if index >> axis & 1 == 0 { bounds.min } else { bounds.max }.axis(axis))
        };
        Aabb::around((0..1 << D::Vector::AXES).map(corner).map(map)).unwrap_or_default()
    }
}

/// A ray's way through a shape of cells. Its points are in the body's frame.
pub struct RayWalk<'a, V> {
    /// Around the whole shape.
    pub bounds: Aabb<V>,
    pub in_cells: &'a dyn Fn(V) -> V,
    /// 1 for each axis along which there are cells, and otherwise 0.
    pub cell_axes: V,
    /// Searches a box that is measured in cells, and returns the ray's nearest hit if it found a nearer one.
    pub search: &'a mut dyn FnMut(&Aabb<V>) -> Option<V>,
}

impl<V: Vector> RayWalk<'_, V> {
    pub fn run(&mut self, from: V, to: V) {
        self.follow([from, to].map(|point| (point, (self.in_cells)(point))), None);
    }

    /// Searches along a piece of the ray, nearer half first. Each end, like the hit so far, is also given in cells.
    fn follow(&mut self, [from, to]: [(V, V); 2], hit: Option<V>) -> Option<V> {
        let bounds = Aabb::point(from.0).union(&Aabb::point(to.0));
        // The hit is rounded, so pieces up to a cell beyond it are still searched, for ties.
        let is_past = |hit: V| (from.1 - hit).dot(to.1 - from.1).is_positive() && (from.1 - hit).max_norm() > Fx::ONE;
        if !bounds.grown(TOLERANCE).intersects(&self.bounds) || hit.is_some_and(is_past) {
            return hit;
        }
        let cells = Aabb::point(from.1).union(&Aabb::point(to.1));
        // Ends that both saturate in cells seem near each other; the box between them is still right.
        if cells.size().scaled(self.cell_axes).max_norm() <= SHORT_SPAN || bounds.size().max_norm() <= TOLERANCE {
            return (self.search)(&cells).map(self.in_cells).or(hit);
        }
        let middle = (bounds.center(), (self.in_cells)(bounds.center()));
        let hit = self.follow([from, middle], hit);
        self.follow([middle, to], hit)
    }
}
