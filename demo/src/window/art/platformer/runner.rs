//! A runner on foot, in the water or on a rope.

use detsim::d2::{D2, World};
use detsim_games::platformer::{HANDS, Runner};
use macroquad::prelude::*;

use crate::window::art::{Pen, flat, to_floats};
use crate::window::palette::*;

pub fn draw_runner(world: &World, runner: &Runner, color: Color, pen: &Pen<D2>) {
    let Ok(body) = world.character(runner.body) else { return };
    let center = pen.position(world, runner.body).xy();
    let velocity = to_floats(body.velocity());
    let facing = body.facing().sign() as f32;
    // A swimmer leans into its stroke.
    let tilt = if runner.is_swimming { (velocity.x / 150.0).clamp(-0.9, 0.9) } else { 0.0 };
    let at = |x: f32, y: f32| center + Vec2::from_angle(tilt).rotate(vec2(x * facing, y));
    let stride = match body.is_on_floor() {
        _ if runner.is_swimming => Vec2::from_angle(pen.seconds * 12.0),
        true if velocity.x == 0.0 => vec2(0.5, 0.0),
        true => Vec2::from_angle(pen.seconds * 20.0),
        false => vec2(0.9, 0.4),
    };
    let lean = (velocity.x.abs() / 80.0).min(3.0);
    let stretch = (velocity.y.abs() / 350.0).min(2.5);
    let bob = (pen.seconds * 5.0).sin() * 0.6 - stride.y.abs() - stretch;
    for (side, dim) in [(-1.0, 0.45), (1.0, 0.2)] {
        let foot = at(side * stride.x * 7.0, 15.0 - (-side * stride.y).max(0.0) * 5.0);
        flat::bar(at(side * 2.0, 5.0), foot, [3.0, 3.2], pen.ink(shade(color, dim)));
    }
    let flutter = (pen.seconds * 14.0).sin() * 2.0 - velocity.y / 90.0;
    flat::bar(at(-4.0, -1.0 + bob), at(-12.0 - lean * 3.0, 5.0 - lean * 2.0 + flutter), [3.0, 1.5], pen.ink(INK));
    if runner.grip.is_some() {
        let hands = center + to_floats(HANDS).xy();
        for side in [-1.0, 1.0] {
            flat::bar(at(side * 9.0, -8.0), hands + vec2(side * 3.0, 0.0), [2.6; 2], pen.ink(shade(color, 0.2)));
        }
    }
    let color = if runner.is_pounding { mix(color, INK, 0.5) } else { color };
    flat::bar(at(0.0, 2.0), at(lean, -7.0 + bob), [9.0 - stretch / 2.0, 10.0 - stretch / 2.0], pen.ink(color));
    flat::bar(at(lean + 1.0, -8.0 + bob), at(lean + 6.0, -8.0 + bob), [4.2; 2], pen.ink(INK));
    for eye in [1.5, 6.5] {
        flat::disc(at(lean + eye, -8.0 + bob), 1.6, pen.ink(NIGHT));
    }
    if runner.is_swimming {
        flat::bar(at(0.0, 1.0), at(stride.x * 14.0, 3.0 + stride.y * 6.0), [2.6; 2], pen.ink(shade(color, 0.3)));
    }
}
