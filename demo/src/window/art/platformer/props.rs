//! What is in the platformer's level besides tiles: bodies, the belt, the water and ropes.

use detsim::d2::{D2, Shape, World};
use detsim_games::platformer::Rope;
use detsim_games::platformer::level::Prop;
use macroquad::prelude::*;

use crate::window::art::{Pen, flat, to_floats};
use crate::window::palette::*;

pub fn draw_prop(shape: &Shape, place: &detsim::d2::Transform, prop: u64, pen: &Pen<D2>) {
    let Shape::Rectangle { size } = shape else { return flat::shape(shape, place, pen.ink(STEEL)) };
    let (frame, half) = (flat::affine(place), to_floats(*size).xy() / 2.0);
    let at = |point| frame.transform_point2(point);
    let slab = |half: Vec2, color| flat::fan(flat::box_corners(-half, half).map(at), pen.ink(color));
    if prop == Prop::Lift as u64 {
        slab(half, STEEL);
        slab(half - vec2(6.0, 3.5), AMBER);
    } else if prop == Prop::Crate as u64 {
        slab(half, WOOD);
        slab(half - 3.5, shade(WOOD, 0.35));
        flat::line(at(3.0 - half), at(half - 3.0), 3.5, pen.ink(WOOD));
    } else if prop == Prop::Raft as u64 {
        for log in (0..5).map(|log: u8| at(vec2(half.x * 0.4 * (f32::from(log) - 2.0), 0.0))) {
            flat::disc(log, half.y + 0.5, pen.ink(WOOD));
            flat::disc(log, half.y / 2.0, pen.ink(shade(WOOD, 0.35)));
        }
        flat::line(at(vec2(-half.x, 1.5 - half.y)), at(vec2(half.x, 1.5 - half.y)), 3.0, pen.ink(mix(WOOD, INK, 0.3)));
    } else {
        flat::line(at(-half * Vec2::X), at(half * Vec2::X), 2.0, pen.ink(INK));
        slab(half - vec2(2.0, 0.0), WOOD);
    }
}

/// Its treads and rollers move at `speed`, the surface velocity, and its arrows point that way.
pub fn draw_conveyor(rect: Rect, speed: f32, seconds: f32) {
    const TREAD: f32 = 15.0;
    let (radius, travel) = (rect.h / 2.0, speed * seconds);
    // The housing reaches down over the moss of the tiles below.
    flat::fill(Rect { h: rect.h + 6.0, ..rect }, shade(STONE, 0.3));
    flat::rounded(rect, radius / 2.0, NIGHT);
    let treads = (0..(rect.w / TREAD) as u8).map(|tread| (f32::from(tread) * TREAD + travel).rem_euclid(rect.w));
    for along in treads {
        let length = (TREAD / 2.0).min(rect.w - along);
        flat::fill(Rect::new(rect.x + along, rect.y, length, 3.5), AMBER);
        flat::fill(Rect::new(rect.right() - along - length, rect.bottom() - 2.5, length, 2.5), shade(AMBER, 0.5));
    }
    for roller in [rect.x + radius, rect.right() - radius].map(|x| vec2(x, rect.center().y)) {
        let spoke = Vec2::from_angle(travel / radius) * (radius - 5.0);
        flat::disc(roller, radius - 4.0, STEEL);
        [spoke, spoke.perp()].into_iter().for_each(|spoke| flat::line(roller - spoke, roller + spoke, 2.0, NIGHT));
    }
    for arrow in [-18.0, 0.0, 18.0].map(|x| rect.center() + vec2(x, 0.5)) {
        let tip = arrow + vec2(4.0 * speed.signum(), 0.0);
        for side in [-5.0, 5.0] {
            flat::bar(arrow + vec2(-3.0 * speed.signum(), side), tip, [1.4; 2], AMBER);
        }
    }
}

/// It is clear, and goes over what is in it. The ripples are only drawn: the surface is flat.
pub fn draw_water(rect: Rect, seconds: f32) {
    const STRIPS: u8 = 36;
    let crest = |strip: u8| {
        let x = rect.x + rect.w * f32::from(strip) / f32::from(STRIPS);
        vec2(x, rect.y + (x / 11.0 + seconds * 3.0).sin() * 1.3)
    };
    for (from, to) in (0..STRIPS).map(|strip| (crest(strip), crest(strip + 1))) {
        flat::fan([from, to, to.with_y(rect.bottom()), from.with_y(rect.bottom())], WATER.with_alpha(0.42));
        flat::line(from, to, 2.0, mix(WATER, INK, 0.6));
    }
}

/// A rope that is slack sags.
pub fn draw_rope(world: &World, rope: &Rope, pen: &Pen<D2>) {
    const PIECES: u8 = 16;
    let (top, knot) = (to_floats(rope.top).xy(), pen.position(world, rope.knot).xy());
    let slack = (rope.length.to_f32() - top.distance(knot) - 0.5).max(0.0);
    let sag = (slack * rope.length.to_f32()).sqrt() * 0.5;
    let point = |piece: u8| {
        let share = f32::from(piece) / f32::from(PIECES);
        top.lerp(knot, share) + vec2(0.0, sag * 4.0 * share * (1.0 - share))
    };
    for piece in 0..PIECES {
        flat::bar(point(piece), point(piece + 1), [2.0; 2], pen.ink(shade(WOOD, f32::from(piece % 2) * 0.25)));
    }
    flat::disc(top, 5.0, pen.ink(STEEL));
    flat::disc(knot, 5.5, pen.ink(mix(WOOD, INK, 0.3)));
}
