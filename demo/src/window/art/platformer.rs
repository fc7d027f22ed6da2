//! The platformer's tiles, props, coins and runners.

use detsim::d2::{D2, Shape, TileGrid, World};
use detsim_games::platformer::level::{BRICK, Prop, SIZE};
use detsim_games::platformer::{Platformer, Runner};
use macroquad::prelude::*;

use super::{Art, Camera, Pen, flat, to_floats};
use crate::window::palette::*;
use crate::window::ui::Cut;

const LEVEL: Vec2 = vec2(SIZE.0 as f32, SIZE.1 as f32);

fn draw_tiles(grid: &TileGrid) {
    let size = to_floats(grid.cell_size()).xy();
    for ([x, y], tile, corner) in flat::cells(grid) {
        let cell = Rect::new(corner.x, corner.y, size.x, size.y);
        if tile.data() == BRICK {
            flat::rounded(cell.inset(0.5, 0.5), 2.0, shade(CLAY, 0.4));
            for (x, y, width) in [(2.0, 2.0, 12.0), (16.0, 2.0, 6.0), (2.0, 13.0, 6.0), (10.0, 13.0, 12.0)] {
                flat::fill(Rect::new(cell.x + x, cell.y + y, width, 9.0), CLAY);
            }
        } else if tile.is_one_way() || tile.parts().is_some_and(|parts| parts.iter().any(|part| part.is_one_way())) {
            flat::fill(Rect { h: 4.0, ..cell }, STEEL);
            flat::fan([corner + vec2(2.0, 4.0), corner + vec2(22.0, 4.0), corner + vec2(12.0, 10.0)], STONE);
        } else {
            let is_open = y > 0 && grid.tile([x, y - 1]).is_none();
            for piece in flat::pieces(tile, size) {
                flat::fan(piece.iter().map(|&point| corner + point), shade(STONE, ((x * 7 + y * 3) % 4) as f32 * 0.04));
                let edges = piece.iter().zip(piece.iter().cycle().skip(1));
                for (&from, &to) in edges.filter(|(from, to)| is_open && from.x != to.x && from.y.min(to.y) == 0.0) {
                    let moss = [from, to, to + Vec2::Y * 5.0, from + Vec2::Y * 5.0];
                    flat::fan(moss.map(|point| corner + point), shade(MINT, 0.3));
                }
            }
        }
    }
}

fn draw_prop(shape: &Shape, place: &detsim::d2::Transform, prop: u64, pen: &Pen<D2>) {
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
    } else {
        flat::line(at(-half * Vec2::X), at(half * Vec2::X), 2.0, pen.ink(INK));
        slab(half - vec2(2.0, 0.0), WOOD);
    }
}

fn draw_runner(world: &World, runner: &Runner, color: Color, pen: &Pen<D2>) {
    let Ok(body) = world.character(runner.body) else { return };
    let center = pen.position(world, runner.body).xy();
    let velocity = to_floats(body.velocity());
    let facing = body.facing().sign() as f32;
    let at = |x: f32, y: f32| center + vec2(x * facing, y);
    let stride = match body.is_on_floor() {
        true if velocity.x == 0.0 => vec2(0.5, 0.0),
        true => Vec2::from_angle(pen.seconds * 20.0),
        false => vec2(0.9, 0.4),
    };
    let lean = velocity.x.abs() / 80.0;
    let stretch = (velocity.y.abs() / 350.0).min(2.5);
    let bob = (pen.seconds * 5.0).sin() * 0.6 - stride.y.abs() - stretch;
    for (side, dim) in [(-1.0, 0.45), (1.0, 0.2)] {
        let foot = at(side * stride.x * 7.0, 15.0 - (-side * stride.y).max(0.0) * 5.0);
        flat::bar(at(side * 2.0, 5.0), foot, [3.0, 3.2], pen.ink(shade(color, dim)));
    }
    let flutter = (pen.seconds * 14.0).sin() * 2.0 - velocity.y / 90.0;
    flat::bar(at(-4.0, -1.0 + bob), at(-12.0 - lean * 3.0, 5.0 - lean * 2.0 + flutter), [3.0, 1.5], pen.ink(INK));
    let color = if runner.is_pounding { mix(color, INK, 0.5) } else { color };
    flat::bar(at(0.0, 2.0), at(lean, -7.0 + bob), [9.0 - stretch / 2.0, 10.0 - stretch / 2.0], pen.ink(color));
    flat::bar(at(lean + 1.0, -8.0 + bob), at(lean + 6.0, -8.0 + bob), [4.2; 2], pen.ink(INK));
    for eye in [1.5, 6.5] {
        flat::disc(at(lean + eye, -8.0 + bob), 1.6, pen.ink(NIGHT));
    }
}

impl Art for Platformer {
    type Space = D2;

    const TITLE: &str = "Platformer";
    const BLURB: &str = "A race for coins in a Tiled map, with slopes, lifts, crates, a see-saw and a rope bridge.";
    const CONTROLS: [&str; 4] = ["move", "jump", "ground pound", ""];
    const TIP: &str = "Down drops through ledges. Bricks break.";

    fn world(&self) -> &World {
        &self.world
    }

    fn camera(&self, _player: usize) -> Camera {
        Camera::flat(LEVEL / 2.0, LEVEL.y)
    }

    fn draw_scenery(&self, pen: &Pen<D2>) {
        for star in (0..40).map(|star| star as f32) {
            let place = vec2((star * 0.618).fract(), (star * star * 0.137).fract() * 0.5) * LEVEL;
            flat::disc(place, 1.2, INK.with_alpha(0.25 + 0.15 * (pen.seconds + star).sin()));
        }
        flat::hills(Rect::new(0.0, 200.0, LEVEL.x, 290.0), 5.0, mix(HILL, HORIZON, 0.3));
        flat::hills(Rect::new(0.0, 330.0, LEVEL.x, 160.0), 17.0, shade(HILL, 0.15));
        for shape in self.world.nodes().filter_map(|node| self.world.collision_shape(node).ok()) {
            shape.grid().into_iter().for_each(draw_tiles);
        }
        for coin in self.coin_positions().map(|coin| to_floats(coin).xy()) {
            let phase = pen.seconds * 4.0 + coin.x;
            let center = coin + vec2(0.0, phase.sin() * 1.5);
            let radii = vec2(2.0 + 7.0 * phase.cos().abs(), 9.0);
            flat::disc(center, 14.0, AMBER.with_alpha(0.12));
            flat::oval(center, radii, AMBER);
            flat::oval(center, radii * 0.55, shade(AMBER, 0.22));
        }
    }

    fn draw_actors(&self, pen: &Pen<D2>) {
        let bodies = self.world.nodes().filter_map(|node| self.world.body(node).ok());
        for body in bodies.filter(|body| body.user_data() != 0) {
            for shape in body.shapes().filter_map(|shape| self.world.collision_shape(shape).ok()) {
                let Some(place) = pen.place(&self.world, shape.id()) else { continue };
                draw_prop(shape.shape(), &place, body.user_data(), pen);
            }
        }
        self.runners.iter().zip(PLAYERS).for_each(|(runner, color)| draw_runner(&self.world, runner, color, pen));
    }
}
