//! Puts worlds on a sheet, by their debug lines.

use std::collections::VecDeque;

use detsim::fixmath::{Fx, Vector, fx};
use detsim::physics::{DebugColor, DebugLine, DebugLines, Dimension, NodeId, World};

use crate::Outcome;
use crate::canvas::see;
use crate::sheet::{Color, INK, Pen, Point, Sheet};

/// Where a world's origin is on the sheet, and how many pixels a unit takes.
#[derive(Clone, Copy)]
pub struct Camera {
    pub origin: Point,
    pub scale: f64,
}

/// A world's debug lines, joined end to end, for each run of one color.
fn outlines<D: Dimension>(world: &World<D>) -> Vec<(DebugColor, Vec<Vec<D::Vector>>)> {
    let mut batch = DebugLines::default();
    world.debug_lines(Fx::ONE, &mut batch);
    batch.lines().chunk_by(|a, b| a.color == b.color).map(|run| (run[0].color, joined(run))).collect()
}

/// Round outlines are made by turning a spoke, so their ends meet only to within rounding.
fn meet<V: Vector>(a: V, b: V) -> bool {
    (a - b).length() < fx!(0.001)
}

/// Joins lines into polylines, with each loop as one of its own, so that it can be filled.
fn joined<V: Vector>(lines: &[DebugLine<V>]) -> Vec<Vec<V>> {
    let (mut left, mut polylines) = (VecDeque::from_iter(lines), Vec::new());
    while let Some(first) = left.pop_front() {
        let (mut points, mut end) = (vec![first.from, first.to], first.to);
        while let Some(line) =
            left.iter().position(|line| meet(line.from, end) || meet(line.to, end)).and_then(|index| left.remove(index))
        {
            end = if meet(line.from, end) { line.to } else { line.from };
            let loop_start = points.iter().position(|&point| meet(point, end));
            points.push(end);
            if let Some(start) = loop_start {
                polylines.push(points.split_off(start));
                points.push(end);
                break;
            }
        }
        if points.len() > 1 {
            polylines.push(points);
        }
    }
    polylines
}

fn is_closed<V: Vector>(points: &[V]) -> bool {
    matches!(points, [first, .., last] if meet(*first, *last))
}

impl Camera {
    pub fn new(origin: Point, scale: f64) -> Self {
        Self { origin, scale }
    }

    pub fn at<V: Vector>(self, point: V) -> Point {
        let seen = see(point);
        [0, 1].map(|axis| self.origin[axis] + seen[axis] * self.scale)
    }

    pub fn path<V: Vector>(self, points: &[V]) -> Vec<Point> {
        points.iter().map(|&point| self.at(point)).collect()
    }

    /// Draws a world in its debug colors. Closed outlines are tinted in 2D.
    pub fn draw<D: Dimension>(self, sheet: &mut Sheet, world: &World<D>) {
        for (color, polylines) in outlines(world) {
            let is_tinted = |points: &Vec<_>| D::Vector::AXES == 2 && color != DebugColor::Joint && is_closed(points);
            let (tinted, plain): (Vec<_>, Vec<_>) = polylines.into_iter().partition(is_tinted);
            self.trace(sheet, &tinted, Pen::Tinted(color.rgb()));
            self.trace(sheet, &plain, Pen::Solid(color.rgb()));
        }
    }

    /// The same with no tint, which would make a hollow shape look solid.
    pub fn draw_wires<D: Dimension>(self, sheet: &mut Sheet, world: &World<D>) {
        for (color, polylines) in outlines(world) {
            self.trace(sheet, &polylines, Pen::Solid(color.rgb()));
        }
    }

    /// Draws what can move in a world, faintly, as an earlier pose.
    pub fn draw_faint<D: Dimension>(self, sheet: &mut Sheet, world: &World<D>) {
        for (color, polylines) in outlines(world) {
            if !matches!(color, DebugColor::Static | DebugColor::Area) {
                self.trace(sheet, &polylines, Pen::Faint(color.rgb()));
            }
        }
    }

    /// Draws a 2D world's closed outlines with pens of the caller's choice. That leaves out the spokes of circles.
    pub fn draw_loops(self, sheet: &mut Sheet, world: &detsim::d2::World, pen: impl Fn(DebugColor) -> Pen) {
        for (color, mut polylines) in outlines(world) {
            polylines.retain(|points| is_closed(points));
            self.trace(sheet, &polylines, pen(color));
        }
    }

    /// Draws a unit vector from a point, at one length whatever the scale.
    pub fn draw_normal<V: Vector>(self, sheet: &mut Sheet, point: V, normal: V, color: Color) {
        let from = self.at(point);
        sheet.arrow(&[from, Self::new(from, 21.0).at(normal)], Pen::Solid(color));
        sheet.dot(from, 3.0, color);
    }

    fn trace<V: Vector>(self, sheet: &mut Sheet, polylines: &[Vec<V>], pen: Pen) {
        sheet.lines(&polylines.iter().map(|points| self.path(points)).collect::<Vec<_>>(), pen);
    }
}

/// The pen of the path that a body took.
pub const TRAIL: Pen = Pen::Dashed(INK);

/// A world at each tick of a run, from before the first.
pub struct Film<D: Dimension>(pub Vec<World<D>>);

impl<D: Dimension> Film<D> {
    pub fn shoot(mut world: World<D>, ticks: usize) -> Self {
        let mut frames = vec![world.clone()];
        for _ in 0..ticks {
            world.step();
            frames.push(world.clone());
        }
        Self(frames)
    }

    pub fn end(&self) -> &World<D> {
        &self.0[self.0.len() - 1]
    }

    /// Draws the last tick, over the poses of some earlier ones.
    pub fn draw(&self, sheet: &mut Sheet, camera: Camera, earlier: &[usize]) {
        earlier.iter().for_each(|&tick| camera.draw_faint(sheet, &self.0[tick]));
        camera.draw(sheet, self.end());
    }

    /// Draws the path of a point in a body's own frame.
    pub fn trail(&self, sheet: &mut Sheet, camera: Camera, body: impl Into<NodeId>, point: D::Vector) -> Outcome<()> {
        let (body, mut path) = (body.into(), Vec::new());
        for world in &self.0 {
            path.push(camera.at(world.node(body)?.render_transform(Fx::ONE).to_global(point)));
        }
        sheet.arrow(&path, TRAIL);
        Ok(())
    }
}
