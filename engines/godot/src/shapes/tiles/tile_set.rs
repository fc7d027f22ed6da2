//! What a `TileSet` says of collision.

use detsim::d2::{Fx, Material, Tile, TilePart, Vec2, Vector, vec2};
use detsim::physics::limits::MAX_TILE_PARTS;
use godot::classes::{TileData, TileSet, TileSetAtlasSource};
use godot::prelude::*;

use super::cells::{TileId, vector};
use crate::mistake::{Mistake, Outcome};
use crate::numbers::Exact;
use crate::shapes::{flat, material_of};

const FLIP_H: i32 = TileSetAtlasSource::TRANSFORM_FLIP_H;
const FLIP_V: i32 = TileSetAtlasSource::TRANSFORM_FLIP_V;
const TRANSPOSE: i32 = TileSetAtlasSource::TRANSFORM_TRANSPOSE;

#[derive(PartialEq)]
pub struct PhysicsLayer {
    pub layer: u32,
    pub mask: u32,
    pub material: Material,
}

pub fn physics_layers(set: &Gd<TileSet>) -> Outcome<Vec<PhysicsLayer>> {
    let read = |index| {
        Ok(PhysicsLayer {
            layer: set.get_physics_layer_collision_layer(index),
            mask: set.get_physics_layer_collision_mask(index),
            material: material_of(set.get_physics_layer_physics_material(index))?,
        })
    };
    (0..set.get_physics_layers_count()).map(read).collect()
}

/// What one of Godot's tiles puts in one cell of a grid.
#[derive(Clone, PartialEq)]
pub struct Stamp {
    pub physics_layer: usize,
    /// The size of that cell, which is centered on Godot's. It is as many tile sizes as the polygons need.
    pub pitch: Vec2,
    /// A tile with too many parts for one cell has several stamps, which this numbers.
    pub depth: u64,
    pub tile: Tile,
}

/// A tile that the set lacks has none, and nor has a scene.
pub fn stamps(set: &Gd<TileSet>, id: TileId) -> Outcome<Vec<Stamp>> {
    let Some(data) = tile_data(set, id) else { return Ok(Vec::new()) };
    let size = vec2(set.get_tile_size().x, set.get_tile_size().y);
    let mut stamps = Vec::new();
    for layer in 0..set.get_physics_layers_count() {
        let about = |mistake: Mistake| mistake.about(format!("the tile ({}, {}) of source {}", id[1], id[2], id[0]));
        stamps.extend(stamps_of_layer(&data, layer, id[3].into(), size).map_err(about)?);
    }
    Ok(stamps)
}

fn tile_data(set: &Gd<TileSet>, [source, x, y, alternative]: TileId) -> Option<Gd<TileData>> {
    let (source, coords) = (source.into(), vector([x, y]));
    let alternative = i32::from(alternative) & !(FLIP_H | FLIP_V | TRANSPOSE);
    let atlas = set.has_source(source).then(|| set.get_source(source))??.try_cast::<TileSetAtlasSource>().ok()?;
    (atlas.has_tile(coords) && atlas.has_alternative_tile(coords, alternative))
        .then(|| atlas.get_tile_data(coords, alternative))?
}

fn stamps_of_layer(data: &Gd<TileData>, layer: i32, flips: i32, tile_size: Vec2) -> Outcome<Vec<Stamp>> {
    let mut pieces = Vec::new();
    for polygon in 0..data.get_collision_polygons_count(layer) {
        let outline = flat::points(&data.get_collision_polygon_points(layer, polygon))?;
        let convex = flat::convex_outlines(outline.into_iter().map(|point| flipped(point, flips)).collect())?;
        let is_one_way = data.is_collision_polygon_one_way(layer, polygon);
        pieces.extend(convex.into_iter().map(|corners| (corners, is_one_way)));
    }
    if !pieces.is_empty() && data.get_constant_angular_velocity(layer) != 0.0 {
        return Err(Mistake::new("a constant angular velocity is not supported. Use a linear one"));
    }
    let velocity = Vec2::from_godot(data.get_constant_linear_velocity(layer))?;

    let corners = pieces.iter().flat_map(|(corners, _)| corners);
    let reach = corners.fold(Vec2::ZERO, |reach, corner| reach.zip(*corner, |far, at| far.max(at.abs())));
    let pitch = reach.zip(tile_size, |reach, size| size * (reach * 2 / size).ceil().max(Fx::ONE));

    let stamp = |(depth, pieces): (u64, &[(Vec<Vec2>, bool)])| {
        let parts: Vec<_> =
            pieces.iter().map(|(corners, is_one_way)| part(corners, pitch).one_way(*is_one_way)).collect();
        let tile = match &parts[..] {
            [only] if only.points() == [Vec2::ZERO, pitch] => Tile::full().one_way(only.is_one_way()),
            _ => Tile::of_parts(parts),
        };
        let tile = if velocity == Vec2::ZERO { tile } else { tile.surface_velocity(velocity) };
        Stamp { physics_layer: layer as usize, pitch, depth, tile }
    };
    Ok((0..).zip(pieces.chunks(MAX_TILE_PARTS)).map(stamp).collect())
}

/// Godot transposes first.
fn flipped(point: Vec2, flips: i32) -> Vec2 {
    let point = if flips & TRANSPOSE == 0 { point } else { vec2(point.y, point.x) };
    let sign = |bit| if flips & bit == 0 { 1 } else { -1 };
    vec2(point.x * sign(FLIP_H), point.y * sign(FLIP_V))
}

/// Godot measures from a cell's center, and the library from its least corner.
fn part(corners: &[Vec2], pitch: Vec2) -> TilePart {
    let corners: Vec<Vec2> = corners.iter().map(|&corner| corner + pitch / 2).collect();
    match corners[..] {
        [a, b, c, d] if [a - b, b - c, c - d, d - a].iter().all(|side| side.x == Fx::ZERO || side.y == Fx::ZERO) => {
            TilePart::block(a.zip(c, Fx::min), a.zip(c, Fx::max))
        }
        _ => TilePart::polygon(corners),
    }
}
