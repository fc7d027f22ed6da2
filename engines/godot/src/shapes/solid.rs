//! `Shape3D` resources.

use detsim::d3::{Fx, Shape, Vec3, Vector, vec3};
use detsim::physics::limits::check_offset;
use godot::classes::{
    BoxShape3D, CapsuleShape3D, ConcavePolygonShape3D, ConvexPolygonShape3D, CylinderShape3D, HeightMapShape3D,
    Shape3D, SphereShape3D, WorldBoundaryShape3D,
};
use godot::prelude::*;

use super::cache::{Cache, Watch};
use crate::mistake::{Mistake, Outcome};
use crate::numbers::{Exact, from_component};

/// How far a world boundary reaches to each side and behind its plane, in meters.
const BOUNDARY_REACH: i32 = 10_000;

thread_local! {
    static BAKED: Cache<Shape> = const { Cache::new() };
}

pub fn watch(shape: &Gd<Shape3D>) -> Watch {
    BAKED.with(|baked| baked.watch(shape))
}

/// A resource as a shape. It is baked once, until it is edited.
pub fn bake_3d(shape: &Gd<Shape3D>) -> Outcome<Shape> {
    BAKED.with(|baked| baked.get(shape, || bake(shape.clone())))
}

fn bake(shape: Gd<Shape3D>) -> Outcome<Shape> {
    Ok(match_class! { shape,
        it @ BoxShape3D => Shape::Box { size: Vec3::from_godot(it.get_size())? },
        it @ SphereShape3D => Shape::sphere(from_component(it.get_radius())?),
        it @ CapsuleShape3D => Shape::capsule(from_component(it.get_radius())?, from_component(it.get_height())?),
        it @ CylinderShape3D => Shape::cylinder(from_component(it.get_radius())?, from_component(it.get_height())?),
        it @ ConvexPolygonShape3D => Shape::convex_polygon(points(&it.get_points())?),
        it @ ConcavePolygonShape3D => {
            concave(triangles(&points(&it.get_faces())?)?, it.is_backface_collision_enabled())
        },
        it @ HeightMapShape3D => height_map(&it)?,
        it @ WorldBoundaryShape3D => slab(it.get_plane())?,
        other => return Err(unsupported(&other.get_class())),
    })
}

pub fn unsupported(class: &GString) -> Mistake {
    let advice = match class.to_string().starts_with("SeparationRay") {
        true => ". A character climbs stairs by its step height, and a ray cast node finds the ground",
        false => "",
    };
    Mistake::new(format!("a {class} is not supported{advice}"))
}

pub fn points(array: &PackedVector3Array) -> Outcome<Vec<Vec3>> {
    array.as_slice().iter().map(|&point| Vec3::from_godot(point)).collect()
}

/// Godot's front faces run clockwise, and the library's counter-clockwise.
pub fn triangles(corners: &[Vec3]) -> Outcome<Vec<[Vec3; 3]>> {
    match corners.as_chunks() {
        (faces @ [_, ..], []) => Ok(faces.iter().copied().map(flipped).collect()),
        _ => Err(Mistake::new("it needs triangles, of three points each")),
    }
}

pub fn flipped([a, b, c]: [Vec3; 3]) -> [Vec3; 3] {
    [a, c, b]
}

pub fn concave(faces: Vec<[Vec3; 3]>, has_backs: bool) -> Shape {
    let backs = faces.iter().copied().filter(|_| has_backs).map(flipped);
    Shape::concave_polygon(faces.iter().copied().chain(backs))
}

fn height_map(map: &Gd<HeightMapShape3D>) -> Outcome<Shape> {
    let (width, depth) = (map.get_map_width(), map.get_map_depth());
    // Godot marks a hole with either of these.
    let sample = |&height: &f32| (!height.is_nan() && height != f32::MAX).then(|| from_component(height)).transpose();
    let samples: Vec<Option<Fx>> = map.get_map_data().as_slice().iter().map(sample).collect::<Outcome<_>>()?;
    if samples.iter().all(Option::is_some) {
        return Ok(Shape::height_map(width.unsigned_abs(), depth.unsigned_abs(), samples.into_iter().flatten()));
    }

    // The library's height maps have no holes, so this one becomes triangles.
    let centered = |index: i32, count: i32| Fx::from(index) - Fx::from(count - 1) / 2;
    let corner = |(x, z): (i32, i32)| {
        Some(vec3(centered(x, width), (*samples.get((z * width + x) as usize)?)?, centered(z, depth)))
    };
    let cells = (0..depth - 1).flat_map(|z| (0..width - 1).map(move |x| (x, z)));
    let halves = cells.flat_map(|(x, z)| [[(x, z), (x, z + 1), (x + 1, z)], [(x + 1, z), (x, z + 1), (x + 1, z + 1)]]);
    Ok(Shape::concave_polygon(halves.filter_map(|[a, b, c]| Some([corner(a)?, corner(b)?, corner(c)?]))))
}

/// What lies behind a plane.
fn slab(plane: Plane) -> Outcome<Shape> {
    let normal = Vec3::from_godot(plane.normal)?;
    let out = normal.try_normalized().ok_or_else(|| Mistake::new("a world boundary's normal must not be zero"))?;
    let center = out * from_component(plane.d)?;
    check_offset("distance", center)?;
    let askew = if out.x.abs() < out.y.abs() { vec3(1, 0, 0) } else { vec3(0, 1, 0) };
    let along = out.cross(askew).normalized();
    let across = out.cross(along);
    let corners = [(-1, -1), (1, -1), (1, 1), (-1, 1)].map(|(u, v)| center + (along * u + across * v) * BOUNDARY_REACH);
    Ok(Shape::convex_polygon(corners.into_iter().flat_map(|corner| [corner, corner - out * BOUNDARY_REACH])))
}
