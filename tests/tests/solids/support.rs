//! Random shapes and poses, common static bodies, and a tally of faults.

use std::collections::BTreeMap;

use detsim::d3::*;

pub fn fixed(value: f64) -> Fx {
    Fx::from_f64(value).unwrap()
}

pub fn between(rng: &mut Rng, low: f64, high: f64) -> f64 {
    rng.fx(fixed(low)..fixed(high)).to_f64()
}

pub fn within(rng: &mut Rng, reach: f64) -> Vec3 {
    Vec3::from_fn(|_| fixed(between(rng, -reach, reach)))
}

pub fn any_turn(rng: &mut Rng) -> Quat {
    Quat::from_euler(within(rng, 3.2))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Sphere,
    Capsule,
    Box,
    Cylinder,
    Prism,
    Hull,
    Sheared,
    Triangle,
}

/// The kinds that a body can have without being scaled.
pub const CONVEX: [Kind; 6] = [Kind::Sphere, Kind::Capsule, Kind::Box, Kind::Cylinder, Kind::Prism, Kind::Hull];

impl Kind {
    /// A shape of random proportions, from half of `size` to `size` across.
    pub fn shape(self, rng: &mut Rng, size: f64) -> Shape {
        let [width, height, depth] = [(); 3].map(|()| fixed(size * between(rng, 0.5, 1.0)));
        match self {
            Self::Sphere => Shape::sphere(width / 2),
            Self::Capsule => Shape::capsule(width / 4, height),
            Self::Box | Self::Sheared => Shape::cuboid(width, height, depth),
            Self::Cylinder => Shape::cylinder(width / 2, height),
            Self::Prism => Shape::prism(width / 2, height, *rng.pick(&[3, 5, 8, 16, 24]).unwrap()),
            Self::Hull => Shape::convex_polygon((0..14).map(|_| within(rng, 1.0).normalized() * width / 2)),
            Self::Triangle => Shape::concave_polygon([[(); 3].map(|()| within(rng, size / 2.0))]),
        }
    }
}

/// The triangles of a height map, in the order of their indices.
pub fn triangles(samples: i32, height: impl Fn(i32, i32) -> Fx) -> Vec<[Vec3; 3]> {
    let half = Fx::from_int(samples - 1) / 2;
    let corner = |(x, z): (i32, i32)| vec3(Fx::from_int(x) - half, height(x, z), Fx::from_int(z) - half);
    let cells = (0..samples - 1).flat_map(|z| (0..samples - 1).map(move |x| (x, z)));
    cells
        .flat_map(|(x, z)| [[(x, z), (x, z + 1), (x + 1, z)], [(x + 1, z), (x, z + 1), (x + 1, z + 1)]])
        .map(|corners| corners.map(corner))
        .collect()
}

/// The same square surface as a mesh and as a height map.
pub fn terrains(samples: i32, height: impl Fn(i32, i32) -> Fx) -> [Shape; 2] {
    let heights = (0..samples * samples).map(|i| height(i % samples, i / samples));
    let map = Shape::height_map(samples as u32, samples as u32, heights);
    [Shape::concave_polygon(triangles(samples, height)), map]
}

pub fn world_of(obstacle: StaticBody) -> World {
    let mut world = World::default();
    world.add(obstacle).unwrap();
    world
}

/// A box whose top is at y = 0.
pub fn floor() -> StaticBody {
    StaticBody::new(Shape::cuboid(1000, 2, 1000)).at(0, -1, 0)
}

/// Gathers every case that is over its limit, so that one run shows how wide a fault is.
#[derive(Default)]
pub struct Faults(BTreeMap<String, (u32, f64, String)>);

impl Faults {
    pub fn limit(&mut self, what: &str, value: f64, limit: f64, case: impl std::fmt::Debug) {
        if value > limit || value.is_nan() {
            let (count, worst, example) = self.0.entry(what.into()).or_default();
            *count += 1;
            if value / limit > *worst {
                (*worst, *example) = (value / limit, format!("{value:.6} > {limit:.6} in {case:?}"));
            }
        }
    }

    pub fn require(&mut self, what: &str, holds: bool, case: impl std::fmt::Debug) {
        self.limit(what, if holds { 0.0 } else { 2.0 }, 1.0, case);
    }

    #[track_caller]
    pub fn assert_none(self) {
        let lines = self.0.iter().map(|(what, (count, _, example))| format!("{what}: {count} times, as {example}\n"));
        assert!(self.0.is_empty(), "\n{}", lines.collect::<String>());
    }
}
