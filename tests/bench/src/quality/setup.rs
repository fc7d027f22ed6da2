//! A situation as plain data, in meters with Y up, and what an engine does to play it. 2D engines ignore every Z.

use crate::scene::{FRICTION, GRAVITY, V};

/// How far a track reaches along Z. It is lopsided, so that nothing runs along a line of symmetry.
const TRACK_SIDES: [f32; 2] = [-1.0, 2.0];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Static,
    Kinematic,
    Dynamic,
}

#[derive(Clone, Copy)]
pub enum Solid {
    /// By its half extents.
    Box(V),
    Ball(f32),
}

/// It starts upright.
#[derive(Clone, Copy)]
pub struct Body {
    pub kind: Kind,
    pub solid: Solid,
    pub at: V,
    pub velocity: V,
    pub spin: V,
    pub mass: f32,
}

impl Body {
    pub fn new(kind: Kind, solid: Solid, x: f32, y: f32) -> Self {
        Self { kind, solid, at: [x, y, 0.0], velocity: [0.0; 3], spin: [0.0; 3], mass: 1.0 }
    }
}

/// Everything has one material, so that it does not matter how an engine mixes two. Nothing is damped.
pub struct Setup {
    pub gravity: f32,
    pub friction: f32,
    pub bounce: f32,
    pub bodies: Vec<Body>,
    /// A static line from left to right, which is solid from above: segments in 2D, and a strip of triangles in 3D.
    pub track: Vec<V>,
}

impl Setup {
    pub fn of(bodies: impl IntoIterator<Item = Body>) -> Self {
        let bodies = bodies.into_iter().collect();
        Self { gravity: GRAVITY, friction: FRICTION, bounce: 0.0, bodies, track: Vec::new() }
    }

    /// The track's vertices and triangles in 3D.
    pub fn strip(&self) -> (Vec<V>, Vec<[u32; 3]>) {
        let vertices = self.track.iter().flat_map(|&[x, y, _]| TRACK_SIDES.map(|z| [x, y, z]));
        let quads = (1..self.track.len() as u32).map(|rung| 2 * rung - 2);
        (vertices.collect(), quads.flat_map(|n| [[n, n + 1, n + 2], [n + 2, n + 1, n + 3]]).collect())
    }
}

/// A body at one tick.
#[derive(Clone, Copy)]
pub struct Reading {
    pub at: V,
    pub velocity: V,
    pub spin: V,
    /// Its own X, Y and Z, in 3D.
    pub axes: Option<[V; 3]>,
}

/// An engine with its default settings, at 60 Hz.
pub trait Player {
    fn new(setup: &Setup) -> Self;
    fn step(&mut self);
    fn read(&self, body: usize) -> Reading;
}

/// Every body's reading, at the start and after each tick.
pub type Film = Vec<Vec<Reading>>;

pub fn film<P: Player>(setup: &Setup, ticks: u32) -> Film {
    let mut player = P::new(setup);
    let frame = |tick| {
        if tick > 0 {
            player.step();
        }
        (0..setup.bodies.len()).map(|body| player.read(body)).collect()
    };
    (0..=ticks).map(frame).collect()
}
