//! The platformer's tiles and coins, and the order in which it is all drawn.

mod props;
mod runner;

use detsim::d2::{D2, NodeId, Shape, TileGrid, World};
use detsim_games::platformer::Platformer;
use detsim_games::platformer::level::{BRICK, Prop, SIZE};
use macroquad::prelude::*;

use self::props::{draw_conveyor, draw_prop, draw_rope, draw_water};
use self::runner::draw_runner;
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

/// Each body of a kind of prop that is an upright rectangle and never moves, and where it is.
fn fixtures(world: &World, prop: Prop) -> impl Iterator<Item = (NodeId, Rect)> {
    let bodies = world.nodes().filter_map(|node| world.body(node).ok());
    bodies.filter(move |body| body.user_data() == prop as u64).filter_map(|body| {
        let shape = world.collision_shape(body.shapes().next()?).ok()?;
        let Shape::Rectangle { size } = shape.shape() else { return None };
        let (center, size) = (to_floats(shape.global_position()), to_floats(*size));
        Some((body.id(), Rect::new(center.x - size.x / 2.0, center.y - size.y / 2.0, size.x, size.y)))
    })
}

impl Art for Platformer {
    type Space = D2;

    const TITLE: &str = "Platformer";
    const BLURB: &str = "A race for coins in a Tiled map, with lifts, crates, a conveyor, a pool and a rope.";
    const CONTROLS: [&str; 4] = ["move", "jump", "pound", "hold rope"];
    const TIP: &str = "Down drops through ledges, and dives. Bricks break.";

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
        flat::hills(Rect::new(0.0, 200.0, LEVEL.x, LEVEL.y - 200.0), 5.0, mix(HILL, HORIZON, 0.3));
        flat::hills(Rect::new(0.0, 330.0, LEVEL.x, LEVEL.y - 330.0), 17.0, shade(HILL, 0.15));
        for shape in self.world.nodes().filter_map(|node| self.world.collision_shape(node).ok()) {
            shape.grid().into_iter().for_each(draw_tiles);
        }
        fixtures(&self.world, Prop::Water).for_each(|(_, rect)| flat::gradient(rect, HILL, NIGHT));
        for (belt, rect) in fixtures(&self.world, Prop::Conveyor) {
            let speed = self.world.static_body(belt).map_or(0.0, |belt| belt.surface_velocity().x.to_f32());
            draw_conveyor(rect, speed, pen.seconds);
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
        let drawn_otherwise = [0, Prop::Conveyor as u64, Prop::Water as u64];
        for body in bodies.filter(|body| !drawn_otherwise.contains(&body.user_data())) {
            for shape in body.shapes().filter_map(|shape| self.world.collision_shape(shape).ok()) {
                let Some(place) = pen.place(&self.world, shape.id()) else { continue };
                draw_prop(shape.shape(), &place, body.user_data(), pen);
            }
        }
        self.ropes().iter().for_each(|rope| draw_rope(&self.world, rope, pen));
        self.runners.iter().zip(PLAYERS).for_each(|(runner, color)| draw_runner(&self.world, runner, color, pen));
        if !pen.is_ghost() {
            fixtures(&self.world, Prop::Water).for_each(|(_, rect)| draw_water(rect, pen.seconds));
        }
    }
}
