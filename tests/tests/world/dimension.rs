//! What the modules that run in both dimensions need from 2D.

pub use detsim::d2::{D2 as Dim, Fx as Angular, Rot2 as Turn, TileGrid as Grid, Vec2 as Vect, *};

use crate::calls::Caller;

pub type Cell = [i32; 2];

pub trait Planar {
    fn polygon<const N: usize>(corners: [(i32, i32); N]) -> Shape {
        Shape::convex_polygon(corners)
    }
}

impl Planar for Shape {}

/// Shapes that only this dimension refuses.
pub fn bad_shapes() -> Vec<Shape> {
    vec![Shape::convex_polygon((0..9).map(|corner| Vect::from_angle(Fx::TAU * corner / 9) * fx!(50)))]
}

/// One of each kind that is not a box, a ball, a capsule, a polygon or a polyline.
pub fn other_shapes() -> Vec<Shape> {
    vec![Shape::segment((0, 0), (9, 9))]
}

pub const SOLID_KINDS: i32 = 4;

/// A solid that fits a box of some size. The first kind is that box, and the last a hull with no symmetry.
pub fn solid_of_kind(kind: i32, size: Vect) -> Shape {
    match kind {
        0 => Shape::rectangle(size.x, size.y),
        1 => Shape::circle(size.x / 2),
        2 => Shape::capsule(size.x.min(size.y) / 2, size.x.max(size.y)),
        _ => Shape::convex_polygon(
            [(-4, -4), (4, -3), (3, 4), (-2, 2)].map(|corner| Vect::from(corner).scaled(size) / 8),
        ),
    }
}

/// The sides of a square about the origin.
pub fn hollow_box(half: i32) -> Shape {
    Shape::polyline([(-half, half), (half, half), (half, -half), (-half, -half), (-half, half)])
}

pub fn in_own_axes(_turn: Turn, spin: Angular) -> Angular {
    spin
}

impl Caller<'_> {
    pub fn convex(&mut self) -> Shape {
        match self.rng.int(0..5) {
            0 => Shape::circle(self.size()),
            1 => Shape::capsule(self.size(), self.size()),
            2 => Shape::convex_polygon([(); 5].map(|()| self.offset())),
            _ => Shape::rectangle(self.size(), self.size()),
        }
    }

    pub fn concave(&mut self, is_simple: bool) -> Shape {
        match is_simple {
            true => Shape::segment(self.offset(), self.offset()),
            false => Shape::polyline([(); 7].map(|()| self.offset())),
        }
    }
}
