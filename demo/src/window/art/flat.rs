//! Filled 2D shapes.

use std::f32::consts::{FRAC_PI_2, PI};

use detsim::d2::{self, Shape, Tile, TileGrid};
use macroquad::prelude::*;

use super::to_floats;

/// Fills a polygon that its first corner sees all of.
pub fn fan(corners: impl IntoIterator<Item = Vec2>, color: Color) {
    let vertices: Vec<_> = corners.into_iter().map(|at| Vertex::new(at.x, at.y, 0.0, 0.0, 0.0, color)).collect();
    let indices = (2..vertices.len() as u16).flat_map(|last| [0, last - 1, last]).collect();
    draw_mesh(&Mesh { vertices, indices, texture: None });
}

fn arc(center: Vec2, radius: f32, from: f32, span: f32) -> impl Iterator<Item = Vec2> {
    let steps = (span * radius.sqrt()).clamp(3.0, 32.0) as u32;
    (0..=steps).map(move |step| center + Vec2::from_angle(from + span * step as f32 / steps as f32) * radius)
}

pub fn disc(center: Vec2, radius: f32, color: Color) {
    fan(arc(center, radius, 0.0, 2.0 * PI), color);
}

pub fn oval(center: Vec2, radii: Vec2, color: Color) {
    fan(arc(Vec2::ZERO, 16.0, 0.0, 2.0 * PI).map(|point| center + point * radii / 16.0), color);
}

pub fn line(from: Vec2, to: Vec2, width: f32, color: Color) {
    draw_line(from.x, from.y, to.x, to.y, width, color);
}

/// A bar with round ends, each with its own radius.
pub fn bar(from: Vec2, to: Vec2, radii: [f32; 2], color: Color) {
    let angle = (to - from).to_angle();
    fan(arc(from, radii[0], angle + FRAC_PI_2, PI).chain(arc(to, radii[1], angle - FRAC_PI_2, PI)), color);
}

pub fn fill(rect: Rect, color: Color) {
    draw_rectangle(rect.x, rect.y, rect.w, rect.h, color);
}

pub fn rounded(rect: Rect, radius: f32, color: Color) {
    let radius = radius.min(rect.size().min_element() / 2.0).max(0.0);
    let corners = [vec2(1.0, 1.0), vec2(-1.0, 1.0), vec2(-1.0, -1.0), vec2(1.0, -1.0)].into_iter().enumerate();
    let center = |corner| rect.center() + (rect.size() / 2.0 - radius) * corner;
    fan(corners.flat_map(|(turn, corner)| arc(center(corner), radius, turn as f32 * FRAC_PI_2, FRAC_PI_2)), color);
}

pub fn gradient(rect: Rect, top: Color, bottom: Color) {
    let left = rect.x;
    let right = rect.right();
    let low = rect.bottom();
    let corners = [(left, rect.y, top), (right, rect.y, top), (right, low, bottom), (left, low, bottom)];
    let vertices = corners.map(|(x, y, color)| Vertex::new(x, y, 0.0, 0.0, 0.0, color)).into();
    draw_mesh(&Mesh { vertices, indices: vec![0, 1, 2, 0, 2, 3], texture: None });
}

/// A range of hills across a rectangle, down to its bottom. `shift` picks which.
pub fn hills(rect: Rect, shift: f32, color: Color) {
    let peak = |step: u8| {
        let along = f32::from(step) + shift;
        let height = 0.5 + 0.3 * (along * 0.7).sin() + 0.2 * (along * 2.3).sin();
        rect.point() + rect.size() * vec2(f32::from(step) / 20.0, 1.0 - height)
    };
    for (from, to) in (0..20).map(|step| (peak(step), peak(step + 1))) {
        fan([from, to, to.with_y(rect.bottom()), from.with_y(rect.bottom())], color);
    }
}

pub fn affine(place: &d2::Transform) -> Affine2 {
    let axis = vec2(place.rotation.cos().to_f32(), place.rotation.sin().to_f32());
    let scale = to_floats(place.scale);
    Affine2::from_cols(axis * scale.x, axis.perp() * scale.y, to_floats(place.position).xy())
}

pub fn box_corners(from: Vec2, to: Vec2) -> [Vec2; 4] {
    [from, vec2(to.x, from.y), to, vec2(from.x, to.y)]
}

/// Fills the hull of points that come in any order.
fn hull(mut points: Vec<Vec2>, color: Color) {
    let middle = points.iter().sum::<Vec2>() / points.len() as f32;
    points.sort_by(|a, b| (*a - middle).to_angle().total_cmp(&(*b - middle).to_angle()));
    fan([middle].into_iter().chain(points.iter().copied()).chain(points.first().copied()), color);
}

/// Each filled cell of a grid, with its tile and its least corner.
pub fn cells(grid: &TileGrid) -> impl Iterator<Item = ([i32; 2], &Tile, Vec2)> {
    let [columns, rows] = grid.size();
    let size = to_floats(grid.cell_size()).xy();
    let all = (0..rows).flat_map(move |y| (0..columns).map(move |x| [x, y]));
    all.filter_map(move |cell| Some((cell, grid.tile(cell)?, IVec2::from(cell).as_vec2() * size)))
}

/// The corners of each convex piece of a tile, in its cell.
pub fn pieces(tile: &Tile, cell_size: Vec2) -> Vec<Vec<Vec2>> {
    let Some(parts) = tile.parts() else { return vec![box_corners(Vec2::ZERO, cell_size).into()] };
    let corners = |part: &d2::TilePart| match part.points() {
        &[from, to] => box_corners(to_floats(from).xy(), to_floats(to).xy()).into(),
        points => points.iter().map(|&point| to_floats(point).xy()).collect(),
    };
    parts.iter().map(corners).collect()
}

/// Fills a collision shape. Segments have no inside, so they draw nothing.
pub fn shape(shape: &Shape, place: &d2::Transform, color: Color) {
    let (frame, scale) = (affine(place), to_floats(place.scale).abs());
    let at = |point| frame.transform_point2(point);
    match shape {
        Shape::Rectangle { size } => {
            let half = to_floats(*size).xy() / 2.0;
            fan(box_corners(-half, half).map(at), color);
        }
        Shape::Circle { radius } => disc(at(Vec2::ZERO), radius.to_f32() * scale.max_element(), color),
        Shape::Capsule { radius, height } => {
            let radius = radius.to_f32() * scale.x;
            let reach = frame.y_axis.normalize_or_zero() * (height.to_f32() * scale.y / 2.0 - radius).max(0.0);
            bar(at(Vec2::ZERO) - reach, at(Vec2::ZERO) + reach, [radius; 2], color);
        }
        Shape::ConvexPolygon { points } => hull(points.iter().map(|&point| at(to_floats(point).xy())).collect(), color),
        Shape::TileGrid(grid) => {
            for (_, tile, corner) in cells(grid) {
                for piece in pieces(tile, to_floats(grid.cell_size()).xy()) {
                    hull(piece.into_iter().map(|point| at(corner + point)).collect(), color);
                }
            }
        }
        _ => {}
    }
}
