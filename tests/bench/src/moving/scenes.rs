//! The moving scenes.

use std::f32::consts::{FRAC_PI_2, PI};

use super::LAST_TICK;
use super::pose::{Pose, Turn, X, Y, Z, add, length, scale};
use super::setup::{Body, Bounds, Car, Joint, JointKind, Motion, Setup, Solid, Turnover};
use crate::scene::{DRUM_SPIN, Dim, Scene, V, terrain_vertex, unit, walls_around, with_terrain};

const LINK_LENGTH: f32 = 0.5;

fn at_rest(mass: f32) -> Motion {
    Motion::Dynamic { mass, velocity: [0.0; 3] }
}

/// A hinge in 2D and a ball joint in 3D, without limits.
fn pivot(dim: Dim, body: usize, other: Option<usize>, anchor: V) -> Joint {
    let kind = if dim == Dim::D2 { JointKind::Hinge } else { JointKind::Ball { cone: None } };
    Joint { kind, body, other, anchor, axis: Z, limits: None }
}

/// Adds capsules of 1 kg, joined tip to tip along the X of `start`. Returns the first.
fn add_string(setup: &mut Setup, start: Pose, links: u32, radius: f32) -> usize {
    let first = setup.bodies.len();
    let along = |links: f32| start.to_global(scale(X, LINK_LENGTH * links));
    for link in 0..links {
        let pose = Pose { at: along(link as f32 + 0.5), turn: start.turn * Turn::about(Z, -FRAC_PI_2) };
        let body = setup.add(Body::new(at_rest(1.0), pose, Solid::Capsule { radius, height: LINK_LENGTH }));
        if link > 0 {
            setup.joints.push(pivot(setup.dim, body, Some(body - 1), along(link as f32)));
        }
    }
    first
}

/// 10 chains of 20 links, released level, out of each other's reach. A weight takes the place of the last link.
fn chains_with(dim: Dim, weight: Option<f32>) -> Setup {
    let mut setup = Setup::new(dim, Bounds::Near(25.0));
    for chain in 0..10 {
        let at = [30.0 * (chain % 5) as f32 - 60.0, 30.0 * (chain / 5) as f32, 0.0];
        // In 3D each has its own heading, so that they do not all swing in a plane of the axes.
        let heading = if dim == Dim::D2 { 0.0 } else { 0.6 * chain as f32 };
        let first = add_string(&mut setup, Pose { at, turn: Turn::about(Y, heading) }, 20, 0.05);
        setup.joints.push(pivot(dim, first, None, at));
        if let Some((mass, last)) = weight.zip(setup.bodies.last_mut()) {
            *last = Body::new(at_rest(mass), last.pose, Solid::Ball(LINK_LENGTH / 2.0));
        }
    }
    setup
}

pub fn chains(dim: Dim) -> Setup {
    chains_with(dim, None)
}

pub fn heavy_chains(dim: Dim) -> Setup {
    chains_with(dim, Some(100.0))
}

/// An empty closed box at the origin that turns at 0.6 rad/s, by the half extent of its inside.
fn empty_drum(dim: Dim, half: f32) -> Setup {
    let solids = walls_around(dim, half).map(|(center, extents)| (center, Solid::Box(extents))).collect();
    let mut setup = Setup::new(dim, Bounds::Inside { body: 0, half });
    setup.add(Body { motion: Motion::Kinematic { spin: DRUM_SPIN }, pose: Pose::upright([0.0; 3]), solids });
    setup
}

/// Three numbers in [-1, 1), which differ for each seed. In 2D the last is 0.
fn noise(dim: Dim, seed: u32) -> V {
    [unit(3 * seed), unit(3 * seed + 1), if dim == Dim::D2 { 0.0 } else { unit(3 * seed + 2) }]
}

/// The drum with bodies of 1 kg, which start on a slightly jittered grid that fills it from the bottom.
fn filled_drum(dim: Dim, count: u32, solid: fn(u32) -> Solid) -> Setup {
    const SPACING: f32 = 0.7;
    let (half, across, deep) = if dim == Dim::D2 { (6.0, 17, 1) } else { (2.5, 7, 7) };
    let mut setup = empty_drum(dim, half);
    let centered = |index: u32, count: u32| SPACING * (index as f32 - (count - 1) as f32 / 2.0);
    // The 2D drum needs 18 rows, which lie closer to fit.
    let row_height = if dim == Dim::D2 { 0.66 } else { SPACING };
    for n in 0..count {
        let y = 0.35 - half + row_height * (n / (across * deep)) as f32;
        let cell = [centered(n % across, across), y, centered(n / across % deep, deep)];
        setup.add(Body::new(at_rest(1.0), Pose::upright(add(cell, scale(noise(dim, n), 0.025))), solid(n)));
    }
    setup
}

const CUBE: Solid = Solid::Box([0.25; 3]);
const BALL: Solid = Solid::Ball(0.25);
const CAPSULE: Solid = Solid::Capsule { radius: 0.18, height: 0.6 };

fn drum_load(dim: Dim) -> u32 {
    if dim == Dim::D2 { 300 } else { 200 }
}

/// Cubes that tumble in the drum.
pub fn drum(dim: Dim) -> Setup {
    filled_drum(dim, drum_load(dim), |_| CUBE)
}

/// Balls and capsules in the drum.
pub fn round_drum(dim: Dim) -> Setup {
    filled_drum(dim, drum_load(dim), |n| [BALL, CAPSULE][n as usize % 2])
}

/// An icosahedron with its corners pushed about. They stay on an ellipsoid, so that none falls inside the hull.
fn rock(number: u32) -> Solid {
    let radii = noise(Dim::D3, 1000 + number).map(|part| 0.3 + 0.025 * part);
    Solid::Hull(std::array::from_fn(|corner| {
        let mut regular = [0.0, [-1.0, 1.0][corner % 2], [-1.618, 1.618][corner / 2 % 2]];
        regular.rotate_left(corner / 4);
        let pushed = add(regular, scale(noise(Dim::D3, 2000 + 12 * number + corner as u32), 0.4));
        std::array::from_fn(|axis| pushed[axis] / length(pushed) * radii[axis])
    }))
}

/// 120 different hulls in the 3D drum.
pub fn rocks(dim: Dim) -> Setup {
    filled_drum(dim, 120, rock)
}

/// 300 mixed shapes over the terrain of `level`. Each lasts a second, and lands half way through it.
pub fn rain(dim: Dim) -> Setup {
    const TURNOVER: Turnover = Turnover { per_tick: 5, most: 300 };
    /// Each vertex of a patch gets a body every half second, so that the last one is in the way of the next.
    const SPOTS: u32 = 150;
    let mut setup = Setup::new(dim, Bounds::Above { height: -10.0, slope: 0.0 });
    (setup.ground, setup.turnover) = (with_terrain(dim, Scene::default()), Some(TURNOVER));
    for n in 0..setup.present(LAST_TICK).end as u32 {
        let spot = 67 * n % SPOTS;
        let (i, j) = if dim == Dim::D2 { (9925 + spot, 0) } else { (249 + spot % 15, 251 + spot / 15) };
        let at = add(add(terrain_vertex(dim, i, j), scale(Y, 1.5)), scale(noise(dim, 2 * n), 0.06));
        let [roll, pitch, yaw] = scale(noise(dim, 2 * n + 1), PI);
        let tilt = if dim == Dim::D2 { Turn::NONE } else { Turn::about(X, pitch) * Turn::about(Y, yaw) };
        let solid = [CUBE, BALL, CAPSULE][(n + n / SPOTS) as usize % 3];
        setup.add(Body::new(at_rest(1.0), Pose { at, turn: Turn::about(Z, roll) * tilt }, solid));
    }
    setup
}

/// 20 strings of 5 capsules in the drum.
pub fn dolls(dim: Dim) -> Setup {
    let mut setup = empty_drum(dim, if dim == Dim::D2 { 3.0 } else { 2.0 });
    for doll in 0..20 {
        // Each is a little askew, so that they land across one another.
        let (middle, turn) = match dim {
            Dim::D2 => {
                let middle = [2.8 * (doll % 2) as f32 - 1.4, 0.55 * (doll / 2) as f32 - 2.5, 0.0];
                (middle, Turn::about(Z, 0.1 * unit(doll)))
            }
            Dim::D3 => {
                let (layer, across) = (doll / 4, 0.6 * (doll % 4) as f32 - 0.9);
                let turn = Turn::about(Y, 0.7 * layer as f32 + 0.1 * unit(doll));
                (turn.rotate([0.0, 0.7 * layer as f32 - 1.4, across]), turn)
            }
        };
        let tip = add(middle, turn.rotate(scale(X, -2.5 * LINK_LENGTH)));
        add_string(&mut setup, Pose { at: tip, turn }, 5, 0.1);
    }
    setup
}

/// Adds a humanoid of 11 parts and 70 kg that stands at `feet`. In 2D it is seen from the front, and all joints are hinges.
fn add_humanoid(setup: &mut Setup, feet: Pose, velocity: V) {
    let is_flat = setup.dim == Dim::D2;
    let place = |x, y| feet.to_global([x, y, 0.0]);
    let mut part = |solid, x, y, mass| {
        setup.add(Body::new(Motion::Dynamic { mass, velocity }, Pose { at: place(x, y), ..feet }, solid))
    };
    let hinge = |body, other, x, y, limits| {
        let axis = if is_flat { Z } else { feet.turn.rotate(X) };
        Joint { kind: JointKind::Hinge, body, other: Some(other), anchor: place(x, y), axis, limits: Some(limits) }
    };
    let socket = |body, other, x, y, cone: f32| {
        let flat = hinge(body, other, x, y, [-cone, cone]);
        let (kind, axis) = (JointKind::Ball { cone: Some(cone) }, feet.turn.rotate(Y));
        if is_flat { flat } else { Joint { kind, axis, limits: Some([-0.5, 0.5]), ..flat } }
    };
    let limb = |radius, height| Solid::Capsule { radius, height };

    let hips = part(Solid::Box([0.16, 0.1, 0.1]), 0.0, 1.0, 12.0);
    let chest = part(Solid::Box([0.18, 0.2, 0.1]), 0.0, 1.32, 22.0);
    let head = part(Solid::Box([0.1, 0.11, 0.1]), 0.0, 1.66, 4.0);
    let mut joints = vec![socket(chest, hips, 0.0, 1.11, 0.5), socket(head, chest, 0.0, 1.54, 0.6)];
    for side in [-1.0, 1.0] {
        let (leg, arm) = (0.1 * side, 0.25 * side);
        let (thigh, shin) = (part(limb(0.07, 0.44), leg, 0.67, 8.0), part(limb(0.05, 0.44), leg, 0.22, 4.0));
        let (upper_arm, forearm) = (part(limb(0.05, 0.3), arm, 1.35, 2.0), part(limb(0.04, 0.3), arm, 1.04, 2.0));
        joints.push(socket(thigh, hips, leg, 0.9, 1.0));
        joints.push(hinge(shin, thigh, leg, 0.445, [0.0, 2.2]));
        joints.push(socket(upper_arm, chest, arm, 1.5, 1.4));
        joints.push(hinge(forearm, upper_arm, arm, 1.195, [-2.2, 0.0]));
    }
    setup.joints.extend(joints);
}

/// 16 humanoids that are pushed down stairs, which are too steep and too long for them to come to rest.
pub fn ragdolls(dim: Dim) -> Setup {
    const RISE: f32 = 0.2;
    const RUN: f32 = 0.25;
    let slope = -RISE / RUN;
    let mut setup = Setup::new(dim, Bounds::Above { height: -RISE, slope });
    for step in -90..160 {
        let x = RUN * step as f32;
        let pose = Pose::upright([x + RUN / 2.0, slope * x - RISE, 0.0]);
        setup.add(Body::new(Motion::Static, pose, Solid::Box([RUN / 2.0, RISE, 12.0])));
    }
    for doll in 0..16 {
        let lean = Turn::about(Z, 0.2 * unit(2 * doll) - 0.3);
        let (x, z, turn) = match dim {
            Dim::D2 => (2.0 * doll as f32 - 20.0, 0.0, lean),
            Dim::D3 => {
                let facing = Turn::about(Y, PI * unit(2 * doll + 1));
                (2.0 * (doll / 4) as f32 - 10.0, 2.0 * (doll % 4) as f32 - 3.0, lean * facing)
            }
        };
        add_humanoid(&mut setup, Pose { at: [x, slope * x + 0.4, z], turn }, scale(X, 2.0));
    }
    setup
}

/// 8 cars that drive over the terrain of `level`. In 3D each follows a valley, which rises and falls as the 2D line does.
pub fn cars(dim: Dim) -> Setup {
    let mut setup = Setup::new(dim, Bounds::Above { height: -10.0, slope: 0.0 });
    (setup.ground, setup.friction) = (with_terrain(dim, Scene::default()), 1.0);
    let sides: &[f32] = if dim == Dim::D2 { &[0.0] } else { &[-0.8, 0.8] };
    for car in 0..8 {
        let (i, j) = if dim == Dim::D2 { (9872 + 32 * car, 0) } else { (240, 180 + 24 * car) };
        let hubs: Vec<_> = sides.iter().flat_map(|&z| [-1.2, 1.2].map(|x| [x, -0.35, z])).collect();
        let pose = Pose::upright(add(terrain_vertex(dim, i, j), scale(Y, 1.4)));
        let chassis = setup.add(Body::new(at_rest(Car::LOAD * hubs.len() as f32), pose, Solid::Box([1.5, 0.2, 0.6])));
        setup.cars.push(Car { chassis, hubs });
    }
    setup
}
