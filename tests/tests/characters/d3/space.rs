//! A 3D world in meters, and the pieces of its levels.

pub use std::convert::{identity as lift, identity as lower};

pub use detsim::d3 as engine;
pub use engine::Vec3 as Point;
use engine::*;

use super::game::{Game, Seen};

/// What gravity takes from the velocity in one tick.
pub const GRAVITY: Fx = fx!(0.1635);
pub const RADIUS: Fx = fx!(0.35);
/// Half the height of every figure but the sphere.
pub const HALF: Fx = fx!(0.875);
pub const MARGIN: Fx = fx!(0.01);

/// One body with one shape.
#[derive(Clone, Debug)]
pub struct Piece {
    pub shape: Shape,
    pub at: Vec3,
    pub rotation: Quat,
    pub one_way: bool,
    pub kinematic: bool,
}

pub fn flip(vector: Vec3) -> Vec3 {
    vec3(-vector.x, vector.y, vector.z)
}

pub fn flip_shape(shape: &Shape) -> Shape {
    match shape {
        Shape::ConvexPolygon(hull) => Shape::convex_polygon(hull.points().iter().copied().map(flip)),
        Shape::ConcavePolygon { faces } => Shape::concave_polygon(faces.iter().map(|[a, b, c]| [a, c, b].map(flip))),
        Shape::HeightMap { .. } => panic!("a height map's diagonals have no mirror image"),
        symmetric => symmetric.clone(),
    }
}

impl Piece {
    pub fn new(shape: Shape, at: Vec3) -> Self {
        Self { shape, at, rotation: Quat::IDENTITY, one_way: false, kinematic: false }
    }

    /// The same piece in a level that is turned about an axis through the origin.
    pub fn swung(self, axis: Vec3, degrees: impl Into<Fx>) -> Self {
        let swing = about(axis, degrees);
        Self { at: swing.rotate(self.at), rotation: swing * self.rotation, ..self }
    }

    pub fn flipped(&self) -> Self {
        Self {
            shape: flip_shape(&self.shape),
            at: flip(self.at),
            rotation: self.rotation.mirrored(flip(Vec3::ONE)),
            ..*self
        }
    }
}

pub fn new_world() -> World {
    World::default()
}

pub fn character(shape: Shape) -> CharacterBody {
    CharacterBody::new(shape)
}

pub fn about(axis: Vec3, degrees: impl Into<Fx>) -> Quat {
    Quat::from_axis_angle(axis, Fx::PI * degrees.into() / 180)
}

pub fn turn(degrees: Fx) -> Quat {
    about(Vec3::UP, degrees)
}

/// The level unit vector at an angle from +X.
pub fn heading(degrees: i32) -> Vec3 {
    turn(degrees.into()).rotate(Vec3::RIGHT)
}

pub fn placed(piece: &Piece) -> (Shape, Pose) {
    (piece.shape.clone(), Pose::new(piece.at, piece.rotation))
}

/// A box between two corners.
pub fn block(low: impl Into<Vec3>, high: impl Into<Vec3>) -> Piece {
    let (low, high) = (low.into(), high.into());
    Piece::new(Shape::Box { size: high - low }, (low + high) / 2)
}

/// A wide floor whose top is at y = 0.
pub fn ground() -> Piece {
    block((-64, -2, -64), (64, 0, 64))
}

/// The ways to make the ground under a grid of meter cells: a mesh, a column for each triangle, and a height map.
pub fn terrains(reach: i32, height: impl Fn(i32, i32) -> Fx) -> [Vec<Piece>; 3] {
    let grid = |end: i32| (-reach..end).flat_map(move |z| (-reach..end).map(move |x| (x, z)));
    let cell =
        |(x, z)| [[(0, 0), (0, 1), (1, 0)], [(1, 0), (0, 1), (1, 1)]].map(|half| half.map(|(i, j)| (x + i, z + j)));
    let faces = || grid(reach).flat_map(cell).map(|corners| corners.map(|(x, z)| vec3(x, height(x, z), z)));
    let column = |top: [Vec3; 3]| Shape::convex_polygon(top.into_iter().flat_map(|at| [at, vec3(at.x, -16, at.z)]));
    let samples = reach as u32 * 2 + 1;
    let map = Shape::height_map(samples, samples, grid(reach + 1).map(|(x, z)| height(x, z)));
    [vec![Shape::concave_polygon(faces())], faces().map(column).collect(), vec![map]]
        .map(|shapes| shapes.into_iter().map(|shape| Piece::new(shape, Vec3::ZERO)).collect())
}

/// A capsule, a prism, a cylinder, a box, a hull with a narrow foot and a sphere, each made smaller by `inset`.
pub fn figures(inset: Fx) -> [Shape; 6] {
    let (radius, half) = (RADIUS - inset, HALF - inset);
    let ring = |r: Fx, y: Fx| [(1, 1), (1, -1), (-1, 1), (-1, -1)].map(|(x, z)| vec3(r * x, y, r * z));
    [
        Shape::capsule(radius, half * 2),
        Shape::prism(radius, half * 2, 8),
        Shape::cylinder(radius, half * 2),
        Shape::cuboid(radius * 2, half * 2, radius * 2),
        Shape::convex_polygon([ring(radius, half), ring(radius, fx!(-0.25)), ring(radius - fx!(0.25), -half)].concat()),
        Shape::sphere(radius),
    ]
}

pub fn each_figure(test: impl Fn(&Shape)) {
    for (number, shape) in figures(Fx::ZERO).iter().enumerate() {
        println!("figure {number}");
        test(shape);
    }
}

impl Game {
    /// Plays one tick under gravity, at a sideways velocity.
    pub fn walk(&mut self, velocity: Vec3) -> Seen {
        self.slide(velocity + Vec3::UP * (self.seen().velocity.y - GRAVITY))
    }

    pub fn walk_for(&mut self, ticks: usize, velocity: Vec3) -> Seen {
        (0..ticks).map(|_| self.walk(velocity)).last().unwrap()
    }

    pub fn fall(&mut self) -> Seen {
        self.walk(Vec3::ZERO)
    }
}
