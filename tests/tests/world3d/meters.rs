//! Static geometry in 3D's own units.

use detsim::d3::*;

pub use crate::support::{Drive, Outcome, TINY, all, assert_near, enter, sleep_change};

pub fn space() -> World {
    let mut world = World::default();
    world.set_gravity(Vec3::ZERO).unwrap();
    world
}

/// A slab whose top is at y = 0.
pub fn slab() -> StaticBody {
    StaticBody::new(Shape::cuboid(100, 1, 100)).at(0, -Fx::HALF, 0)
}

pub fn holding(body: StaticBody) -> World {
    let mut world = World::default();
    world.add(body).unwrap();
    world
}

pub fn undamped(shape: Shape) -> RigidBody {
    RigidBody::new(shape).damping(0, 0)
}

/// The corner cut off a box: it has no symmetry.
pub fn shard() -> Shape {
    Shape::convex_polygon([(0, 0, 0), (1, 0, 0), (0, 2, 0), (0, 0, 3)])
}

/// One of each convex kind, each `radius` from its center to its foot.
pub fn solids(radius: Fx) -> [Shape; 6] {
    let (width, half) = (radius * 2, radius / 2);
    let foot = [(-1, -1, -1), (1, -1, -1), (0, -1, 1), (0, 1, 0)].map(|corner| Vec3::from(corner) * radius);
    [
        Shape::cuboid(width, width, width),
        Shape::sphere(radius),
        Shape::capsule(half, width),
        Shape::cylinder(radius, width),
        Shape::prism(radius, width, 6),
        Shape::convex_polygon(foot),
    ]
}

/// The triangles that H4 gives for a height map.
pub fn triangles(width: i32, depth: i32, height: impl Fn(i32, i32) -> Fx) -> Shape {
    let at = |(x, z)| vec3(Fx::from_ratio(2 * x + 1 - width, 2), height(x, z), Fx::from_ratio(2 * z + 1 - depth, 2));
    let cell = |x, z| [[(x, z), (x, z + 1), (x + 1, z)].map(at), [(x + 1, z), (x, z + 1), (x + 1, z + 1)].map(at)];
    Shape::concave_polygon((0..depth - 1).flat_map(|z| (0..width - 1).flat_map(move |x| cell(x, z))))
}

/// Level ground at y = 0, as a mesh and as a height map.
pub fn level_surfaces(samples: i32) -> [Shape; 2] {
    [triangles(samples, samples, |_, _| Fx::ZERO), Shape::height_map(samples as u32, samples as u32, [0])]
}
