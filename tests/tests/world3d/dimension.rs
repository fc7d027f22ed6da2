//! What the modules that run in both dimensions need from 3D: their flat figures, extruded along Z.

pub use detsim::d3::{D3 as Dim, Quat as Turn, Vec3 as Angular, Vec3 as Vect, VoxelGrid as Grid, *};

use crate::calls::Caller;
use crate::support::xy;

pub type Cell = [i32; 3];

/// Hides the three-coordinate trait of the same name.
pub trait At {
    fn at(self, x: impl Into<Fx>, y: impl Into<Fx>) -> Self;
}

impl<K> At for detsim::physics::Builder<Dim, K> {
    fn at(self, x: impl Into<Fx>, y: impl Into<Fx>) -> Self {
        self.position(xy(x, y))
    }
}

pub trait Planar {
    /// As deep as it is long.
    fn rectangle(width: impl Into<Fx>, height: impl Into<Fx>) -> Shape {
        let (width, height) = (width.into(), height.into());
        Shape::cuboid(width, height, width.max(height))
    }

    fn circle(radius: i32) -> Shape {
        Shape::sphere(radius)
    }

    /// As deep as the common square.
    fn polygon<const N: usize>(corners: [(i32, i32); N]) -> Shape {
        Shape::convex_polygon(corners.into_iter().flat_map(|(x, y)| [(x, y, -10), (x, y, 10)]))
    }

    fn segment(from: (i32, i32), to: (i32, i32)) -> Shape {
        Self::polyline([from, to])
    }

    /// Two triangles for each segment. Those of one that runs along +X are solid from −Y.
    fn polyline(points: impl IntoIterator<Item = (i32, i32)>) -> Shape {
        let rungs: Vec<_> = points.into_iter().map(|(x, y)| [-100, 100].map(|z| vec3(x, y, z))).collect();
        let quad = |pair: &[[Vect; 2]]| [[pair[0][0], pair[1][0], pair[1][1]], [pair[0][0], pair[1][1], pair[0][1]]];
        Shape::concave_polygon(rungs.windows(2).flat_map(quad))
    }
}

impl Planar for Shape {}

pub trait AngleAboutZ {
    fn angle(self) -> Fx;
}

impl AngleAboutZ for Turn {
    fn angle(self) -> Fx {
        let right = self.rotate(Vect::RIGHT);
        right.y.atan2(right.x)
    }
}

/// Shapes that only this dimension refuses.
pub fn bad_shapes() -> Vec<Shape> {
    let solids = [Shape::cuboid(1, 1, 0), Shape::cylinder(0, 1), Shape::cylinder(1, -1)];
    let prisms = [Shape::prism(0, 1, 6), Shape::prism(1, -1, 6), Shape::prism(1, 1, 65)];
    let maps = [Shape::height_map(1, 2, [0]), Shape::height_map(2, 1, [0]), Shape::height_map(2, 2, [0; 5])];
    [solids, prisms, maps].concat()
}

/// One of each kind that is not a box, a ball, a capsule, a polygon or a polyline.
pub fn other_shapes() -> Vec<Shape> {
    vec![Shape::cylinder(5, 9), Shape::prism(5, 9, 3), Shape::height_map(3, 2, [0, 1, 2, 1])]
}

pub const SOLID_KINDS: i32 = 6;

/// A solid that fits a box of some size. The first kind is that box, and the last a hull with no symmetry.
pub fn solid_of_kind(kind: i32, size: Vect) -> Shape {
    let corners = [(-4, -4, -3), (4, -3, -4), (3, 4, -2), (-2, 2, 4), (2, -4, 4), (-4, 3, -4)];
    match kind {
        0 => Shape::cuboid(size.x, size.y, size.z),
        1 => Shape::sphere(size.x / 2),
        2 => Shape::capsule(size.x.min(size.y) / 2, size.x.max(size.y)),
        3 => Shape::cylinder(size.x / 2, size.y),
        4 => Shape::prism(size.x / 2, size.y, 6),
        _ => Shape::convex_polygon(corners.map(|corner| Vect::from(corner).scaled(size) / 8)),
    }
}

/// The sides of a cube about the origin, facing inwards.
pub fn hollow_box(half: i32) -> Shape {
    Shape::concave_polygon((0..6).flat_map(|side| {
        let sign = side as i32 % 2 * 2 - 1;
        let [outwards, across, along] = [0, 1, 2].map(|axis| Vect::unit((side / 2 + axis) % 3) * half);
        let corner = |u: i32, v: i32| outwards * sign + across * u + along * (-v * sign);
        [[corner(-1, -1), corner(1, -1), corner(1, 1)], [corner(-1, -1), corner(1, 1), corner(-1, 1)]]
    }))
}

pub fn in_own_axes(turn: Turn, spin: Angular) -> Angular {
    turn.unrotate(spin)
}

impl Caller<'_> {
    pub fn convex(&mut self) -> Shape {
        match self.rng.int(0..7) {
            0 => Shape::sphere(self.size()),
            1 => Shape::capsule(self.size(), self.size()),
            2 => Shape::cylinder(self.size(), self.size()),
            3 => Shape::prism(self.size(), self.size(), self.rng.int(2..17) as u32),
            4 => Shape::convex_polygon([(); 7].map(|()| self.offset())),
            _ => Shape::cuboid(self.size(), self.size(), self.size()),
        }
    }

    pub fn concave(&mut self, is_simple: bool) -> Shape {
        match is_simple {
            true => Shape::height_map(3, 4, [(); 11].map(|()| self.offset().y)),
            false => Shape::concave_polygon([(); 6].map(|()| [(); 3].map(|()| self.offset()))),
        }
    }
}
