//! `Shape2D` resources.

use detsim::d2::{Fx, Shape, Vec2, Vector, vec2};
use detsim::fixmath::Wide;
use detsim::physics::limits::check_offset;
use godot::classes::{
    CapsuleShape2D, CircleShape2D, ConcavePolygonShape2D, ConvexPolygonShape2D, RectangleShape2D, SegmentShape2D,
    Shape2D, WorldBoundaryShape2D,
};
use godot::prelude::*;

use super::cache::{Cache, Watch};
use crate::mistake::{Mistake, Outcome};
use crate::numbers::{Exact, from_component};

/// How far a world boundary reaches to each side and behind its line, in pixels.
const BOUNDARY_REACH: i32 = 1_000_000;

/// The most corners of one of the library's polygons.
const MAX_CORNERS: usize = 8;

thread_local! {
    static BAKED: Cache<Vec<Shape>> = const { Cache::new() };
}

pub fn watch(shape: &Gd<Shape2D>) -> Watch {
    BAKED.with(|baked| baked.watch(shape))
}

/// A resource as one shape, for a query. It is baked once, until it is edited.
pub fn bake_2d(shape: &Gd<Shape2D>) -> Outcome<Shape> {
    let [only] = pieces_2d(shape)?.try_into().map_err(|_| {
        Mistake::new("a ConvexPolygonShape2D can have at most 8 corners here. Only those of bodies can have more")
    })?;
    Ok(only)
}

/// A resource as shapes: one, unless it is a convex polygon of over 8 corners.
pub fn pieces_2d(shape: &Gd<Shape2D>) -> Outcome<Vec<Shape>> {
    BAKED.with(|baked| baked.get(shape, || bake(shape.clone())))
}

fn bake(shape: Gd<Shape2D>) -> Outcome<Vec<Shape>> {
    let only = match_class! { shape,
        it @ RectangleShape2D => Shape::Rectangle { size: Vec2::from_godot(it.get_size())? },
        it @ CircleShape2D => Shape::circle(from_component(it.get_radius())?),
        it @ CapsuleShape2D => Shape::capsule(from_component(it.get_radius())?, from_component(it.get_height())?),
        it @ SegmentShape2D => Shape::segment(Vec2::from_godot(it.get_a())?, Vec2::from_godot(it.get_b())?),
        it @ ConvexPolygonShape2D => return convex(points(&it.get_points())?),
        it @ ConcavePolygonShape2D => segments(&points(&it.get_segments())?)?,
        it @ WorldBoundaryShape2D => slab(Vec2::from_godot(it.get_normal())?, from_component(it.get_distance())?)?,
        other => return Err(super::solid::unsupported(&other.get_class())),
    };
    Ok(vec![only])
}

pub fn points(array: &PackedVector2Array) -> Outcome<Vec<Vec2>> {
    array.as_slice().iter().map(|&point| Vec2::from_godot(point)).collect()
}

fn segments(ends: &[Vec2]) -> Outcome<Shape> {
    match ends.as_chunks() {
        (pairs @ [_, ..], []) => Ok(Shape::concave_polygon(pairs.iter().copied())),
        _ => Err(Mistake::new("a ConcavePolygonShape2D needs segments, of two points each")),
    }
}

/// What lies behind the line `normal · point = distance`.
fn slab(normal: Vec2, distance: Fx) -> Outcome<Shape> {
    let out = normal.try_normalized().ok_or_else(|| Mistake::new("a world boundary's normal must not be zero"))?;
    let center = out * distance;
    check_offset("distance", center)?;
    let (along, back) = (vec2(-out.y, out.x) * BOUNDARY_REACH, -out * BOUNDARY_REACH);
    Ok(Shape::convex_polygon([center - along, center + along, center + along + back, center - along + back]))
}

fn convex(points: Vec<Vec2>) -> Outcome<Vec<Shape>> {
    points.iter().try_for_each(|&point| check_offset("points", point))?;
    let corners = hull(points);
    match corners.len() {
        0..3 => Err(Mistake::new("a ConvexPolygonShape2D needs 3 points that are not in a line")),
        3..=MAX_CORNERS => Ok(vec![Shape::convex_polygon(corners)]),
        _ => Ok(Shape::convex_pieces(corners)?),
    }
}

/// The corners of the convex hull, by Andrew's monotone chain.
fn hull(mut points: Vec<Vec2>) -> Vec<Vec2> {
    points.sort_by_key(|point| (point.x, point.y));
    points.dedup();
    let mut corners = Vec::new();
    for _side in 0..2 {
        let mut chain: Vec<Vec2> = Vec::new();
        for &point in &points {
            while matches!(chain[..], [.., a, b] if (b - a).cross_wide(point - a) <= Wide::ZERO) {
                chain.pop();
            }
            chain.push(point);
        }
        // Its last corner is the first of the other side.
        chain.pop();
        corners.extend(chain);
        points.reverse();
    }
    corners
}

/// The corners of each convex piece of an outline.
pub fn convex_outlines(outline: Vec<Vec2>) -> Outcome<Vec<Vec<Vec2>>> {
    let corners = |piece: Shape| match piece {
        Shape::ConvexPolygon { points } => Some(points.to_vec()),
        Shape::Rectangle { size } => {
            Some([(-1, -1), (1, -1), (1, 1), (-1, 1)].map(|sign| (size / 2).scaled(sign.into())).into())
        }
        _ => None,
    };
    Ok(Shape::convex_pieces(outline)?.into_iter().filter_map(corners).collect())
}
