//! The situations: how each starts, what is measured, and the right value.
//!
//! The body that is measured comes first. A `phase` from 0 to 1 shifts a start by up to a tick's travel, since the
//! outcome must not depend on where in a tick bodies meet.

use std::f32::consts::PI;

use super::setup::Kind::{Dynamic, Kinematic, Static};
use super::setup::{Body, Film, Reading, Setup, Solid};
use crate::scene::{DT, Dim, GRAVITY, V};

/// How the results of all starts become one.
#[derive(Clone, Copy)]
pub enum Tally {
    /// The furthest from the ideal.
    Worst,
    /// Each is 1 for a failure, and otherwise 0.
    Count,
}

pub struct Situation {
    pub name: &'static str,
    pub dims: &'static [Dim],
    pub ideal: f32,
    pub unit: &'static str,
    pub decimals: usize,
    pub starts: u32,
    pub ticks: u32,
    pub tally: Tally,
    /// From a phase.
    pub setup: fn(f32) -> Setup,
    pub judge: fn(&Film) -> f32,
}

/// What most situations share.
const USUAL: Situation = Situation {
    name: "",
    dims: &[Dim::D2, Dim::D3],
    ideal: 0.0,
    unit: "",
    decimals: 1,
    starts: 20,
    ticks: 60,
    tally: Tally::Worst,
    setup: |_| Setup::of([]),
    judge: |_| 0.0,
};

const FAILURES_OF_40: Situation = Situation { decimals: 0, starts: 40, tally: Tally::Count, ..USUAL };

pub fn all() -> Vec<Situation> {
    vec![
        bend(),
        half_pipe(),
        small_stack(),
        tumbling_brick(),
        missed_corner(),
        thin_plate(),
        pool(),
        heavy_drop(),
        bouncing_ball(),
        bouncing_box(),
        ricochet(),
        bat(),
        turntable(),
        flat_landing(),
        heavy_rest(),
        cradle(),
    ]
}

fn ball(radius: f32, x: f32, y: f32) -> Body {
    Body::new(Dynamic, Solid::Ball(radius), x, y)
}

fn cube(side: f32, x: f32, y: f32) -> Body {
    Body::new(Dynamic, Solid::Box([side / 2.0; 3]), x, y)
}

/// A thick slab whose top is at `y`.
fn floor(y: f32) -> Body {
    Body::new(Static, Solid::Box([20.0, 0.5, 20.0]), 0.0, y - 0.5)
}

fn moving(body: Body, x: f32, y: f32) -> Body {
    Body { velocity: [x, y, 0.0], ..body }
}

fn elastic(setup: Setup) -> Setup {
    Setup { friction: 0.0, bounce: 1.0, ..setup }
}

fn weightless(setup: Setup) -> Setup {
    Setup { gravity: 0.0, ..setup }
}

fn dot(a: V, b: V) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn distance(a: V, b: V) -> f32 {
    let apart = [0, 1, 2].map(|axis| a[axis] - b[axis]);
    dot(apart, apart).sqrt()
}

/// The first body's readings.
fn path(film: &Film) -> impl Iterator<Item = &Reading> {
    film.iter().map(|frame| &frame[0])
}

fn end(film: &Film) -> &[Reading] {
    &film[film.len() - 1]
}

fn greatest(values: impl Iterator<Item = f32>) -> f32 {
    values.max_by(f32::total_cmp).unwrap_or(f32::NAN)
}

/// In degrees above +X.
fn heading(body: &Reading) -> f32 {
    body.velocity[1].atan2(body.velocity[0]).to_degrees()
}

fn bend() -> Situation {
    Situation {
        name: "Launch angle off a 2° bend at 20 m/s",
        ideal: 2.0,
        unit: "°",
        ticks: 45,
        setup: |phase| Setup {
            friction: 0.0,
            track: vec![[-10.0, 0.0, 0.0], [0.0; 3], [40.0, 40.0 * 2f32.to_radians().tan(), 0.0]],
            ..Setup::of([moving(ball(0.1, -2.0 - 20.0 * DT * phase, 0.1), 20.0, 0.0)])
        },
        judge: |film| greatest(path(film).map(heading)),
        ..USUAL
    }
}

fn half_pipe() -> Situation {
    const SEGMENTS: u32 = 32;
    const TURN: f32 = PI / SEGMENTS as f32;
    const BALL: f32 = 0.1;
    // At each join the ball loses sin² of the turn from its kinetic energy, here as a share of the whole fall's.
    let lose = |lost: f32, join| lost + ((join as f32 * TURN).sin() - lost).max(0.0) * TURN.sin().powi(2);
    Situation {
        name: "Height regained in a half-pipe of 32 segments",
        ideal: 1.0 - (1..SEGMENTS).fold(0.0, lose),
        decimals: 2,
        starts: 10,
        ticks: 200,
        setup: |phase| {
            let radius = 3.0 + 2.0 * phase;
            let rim = (0..=SEGMENTS).map(|join| (join as f32 * TURN).sin_cos());
            let track = rim.map(|(sin, cos)| [-radius * cos, -radius * sin, 0.0]).collect();
            Setup { friction: 0.0, track, ..Setup::of([ball(BALL, BALL + 0.005 - radius, 0.0)]) }
        },
        judge: |film| {
            let far_side = path(film).filter(|ball| ball.at[0] > 0.0);
            1.0 + greatest(far_side.map(|ball| ball.at[1])) / film[0][0].at[0].abs()
        },
        ..USUAL
    }
}

fn small_stack() -> Situation {
    Situation {
        name: "Boxes that stand after 10 s, in a stack of ten of 5 cm",
        ideal: 10.0,
        decimals: 0,
        starts: 1,
        ticks: 600,
        setup: |_| Setup::of((0..10).map(|level| cube(0.05, 0.0, 0.025 + 0.05 * level as f32)).chain([floor(0.0)])),
        judge: |film| {
            // A stack that is only squashed still stands.
            let stands = |start: V, [x, y, z]: V| x.hypot(z) < 0.025 && y > 0.75 * start[1];
            (0..10).filter(|&level| stands(film[0][level].at, end(film)[level].at)).count() as f32
        },
        ..USUAL
    }
}

fn tumbling_brick() -> Situation {
    /// Of 12 kg that measure 1 × 2 × 3 m.
    fn momentum(brick: &Reading) -> V {
        let shares = || brick.axes.into_iter().flatten().zip([13.0, 10.0, 5.0]);
        [0, 1, 2].map(|index| shares().map(|(axis, moment)| axis[index] * dot(axis, brick.spin) * moment).sum())
    }
    Situation {
        name: "Drift of a tumbling brick's angular momentum in 10 s",
        dims: &[Dim::D3],
        unit: "%",
        starts: 1,
        ticks: 600,
        setup: |_| {
            let brick = Body::new(Dynamic, Solid::Box([0.5, 1.0, 1.5]), 0.0, 0.0);
            weightless(Setup::of([Body { mass: 12.0, spin: [1.0, 1.0, 2.0], ..brick }]))
        },
        judge: |film| {
            let start = momentum(&film[0][0]);
            100.0 * greatest(path(film).map(|brick| distance(momentum(brick), start))) / dot(start, start).sqrt()
        },
        ..USUAL
    }
}

fn missed_corner() -> Situation {
    Situation {
        name: "Deflection by a corner missed by 5 mm at 15 m/s",
        unit: "°",
        starts: 40,
        ticks: 30,
        setup: |phase| {
            let block = Body::new(Static, Solid::Box([0.5; 3]), 0.5, -0.5);
            weightless(Setup::of([moving(ball(0.1, -1.0 - 15.0 * DT * phase, 0.105), 15.0, 0.0), block]))
        },
        judge: |film| heading(&end(film)[0]).abs(),
        ..USUAL
    }
}

fn thin_plate() -> Situation {
    Situation {
        name: "Shots at 60 m/s through a thin kinematic plate, of 40",
        ticks: 15,
        setup: |phase| {
            let plate = Body::new(Kinematic, Solid::Box([0.02, 3.0, 3.0]), 0.0, 0.0);
            weightless(Setup::of([
                moving(ball(0.05, -3.0 - 60.0 * DT * phase, 0.0), 60.0, 0.0),
                moving(plate, 0.0, 0.3),
            ]))
        },
        judge: |film| f32::from(end(film)[0].at[0] > 0.0),
        ..FAILURES_OF_40
    }
}

fn pool() -> Situation {
    Situation {
        name: "Pool balls at 8 m/s that fail to drive another, of 40",
        ticks: 15,
        setup: |phase| {
            let at = |x| Body { mass: 0.17, ..ball(0.0286, x, 0.0) };
            weightless(Setup { bounce: 0.95, ..Setup::of([moving(at(-0.5 - 8.0 * DT * phase), 8.0, 0.0), at(0.0)]) })
        },
        judge: |film| f32::from(end(film)[0].at[0] > end(film)[1].at[0] || end(film)[1].velocity[0] < 7.0),
        ..FAILURES_OF_40
    }
}

/// A 50 cm box of `mass`, which is `gap` above one of 1 kg on the floor.
fn heavy_on_light(mass: f32, gap: f32) -> Setup {
    Setup::of([Body { mass, ..cube(0.5, 0.0, 0.75 + gap) }, cube(0.5, 0.0, 0.25), floor(0.0)])
}

fn heavy_drop() -> Situation {
    Situation {
        name: "Overlap when 10 kg drops 2 m on 1 kg",
        unit: " cm",
        setup: |phase| heavy_on_light(10.0, 2.0 + 0.105 * phase),
        judge: |film| 100.0 * greatest(path(film).map(|heavy| (0.75 - heavy.at[1]).max(0.0))),
        ..USUAL
    }
}

fn heavy_rest() -> Situation {
    Situation {
        name: "Sag of 100 kg that rests on 1 kg",
        unit: " cm",
        starts: 1,
        ticks: 300,
        setup: |_| heavy_on_light(100.0, 0.0),
        judge: |film| 100.0 * (0.75 - end(film)[0].at[1]),
        ..USUAL
    }
}

fn bouncing_ball() -> Situation {
    Situation {
        name: "Height kept after 10 s by a ball with bounce 1",
        ideal: 1.0,
        decimals: 2,
        ticks: 720,
        setup: |phase| elastic(Setup::of([ball(0.1, 0.0, 2.1 + 0.105 * phase), floor(0.0)])),
        judge: |film| (greatest(path(film).skip(600).map(|ball| ball.at[1])) - 0.1) / (film[0][0].at[1] - 0.1),
        ..USUAL
    }
}

fn bouncing_box() -> Situation {
    const SIDE: f32 = 0.5;
    /// For each kilogram, above that of rest. A square and a cube have the same moment about every axis.
    fn energy(body: &Reading) -> f32 {
        let kinetic = dot(body.velocity, body.velocity) + dot(body.spin, body.spin) * SIDE * SIDE / 6.0;
        kinetic / 2.0 + GRAVITY * (body.at[1] - SIDE / 2.0)
    }
    Situation {
        name: "Energy kept after 10 s by a spinning box with bounce 1",
        ideal: 1.0,
        decimals: 2,
        ticks: 600,
        setup: |phase| elastic(Setup::of([Body { spin: [0.0, 0.0, 5.0], ..cube(SIDE, 0.0, 2.0 + phase) }, floor(0.0)])),
        judge: |film| energy(&end(film)[0]) / energy(&film[0][0]),
        ..USUAL
    }
}

fn ricochet() -> Situation {
    Situation {
        name: "Distance covered in 2 s by a ball that ricochets along a corridor",
        ideal: 12.0,
        unit: " m",
        ticks: 120,
        setup: |phase| {
            let ball = moving(ball(0.05, 0.0, 35.0 * DT * phase), 6.0, 35.0);
            weightless(elastic(Setup::of([ball, floor(-1.0), floor(2.0)])))
        },
        judge: |film| end(film)[0].at[0],
        ..USUAL
    }
}

fn bat() -> Situation {
    const SPIN: f32 = 20.0;
    Situation {
        name: "Balls that a bat at 20 rad/s fails to launch, of 40",
        ticks: 4,
        setup: |phase| {
            let bat = Body { spin: [0.0, 0.0, SPIN], ..Body::new(Kinematic, Solid::Box([1.2, 0.04, 0.2]), 0.0, 0.0) };
            let (sin, cos) = (SPIN * DT * (1.0 + phase)).sin_cos();
            weightless(Setup::of([ball(0.06, 0.8 * cos, 0.8 * sin), bat]))
        },
        // The bat meets it at 16 m/s.
        judge: |film| f32::from(end(film)[0].velocity[1] < 8.0),
        ..FAILURES_OF_40
    }
}

fn turntable() -> Situation {
    Situation {
        name: "Drift of a crate in 30 s on a turntable",
        dims: &[Dim::D3],
        unit: " cm",
        starts: 1,
        ticks: 1800,
        setup: |_| {
            let (table, spin) = (Body::new(Kinematic, Solid::Box([6.0, 0.5, 6.0]), 0.0, -0.5), [0.0, 1.0, 0.0]);
            Setup::of([Body { velocity: [0.0, 0.0, -2.0], spin, ..cube(0.5, 2.0, 0.25) }, Body { spin, ..table }])
        },
        judge: |film| {
            let (rider, table) = (end(film)[0], end(film)[1]);
            let on_table = table.axes.unwrap_or_default().map(|axis| dot(axis, rider.at));
            100.0 * distance(on_table, film[0][0].at)
        },
        ..USUAL
    }
}

fn flat_landing() -> Situation {
    Situation {
        name: "Drift of a 20 cm box that lands flat",
        unit: " mm",
        ticks: 180,
        setup: |phase| Setup::of([cube(0.2, 0.0, 0.5 + 4.0 * phase), floor(0.0)]),
        judge: |film| 1000.0 * end(film)[0].at[0].hypot(end(film)[0].at[2]),
        ..USUAL
    }
}

fn cradle() -> Situation {
    Situation {
        name: "Speed passed on by a Newton's cradle of five",
        ideal: 1.0,
        decimals: 2,
        setup: |phase| {
            let striker = moving(ball(0.2, -1.0 - 3.0 * DT * phase, 0.0), 3.0, 0.0);
            let row = (0..4).map(|place| ball(0.2, 0.4 * place as f32, 0.0));
            weightless(elastic(Setup::of([striker].into_iter().chain(row))))
        },
        judge: |film| end(film)[4].velocity[0] / film[0][0].velocity[0],
        ..USUAL
    }
}
