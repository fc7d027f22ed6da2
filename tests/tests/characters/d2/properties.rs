//! Seeded properties over random levels.

use detsim::d2::*;

use super::game::{Game, Seen};
use super::overlap::clearance;
use super::side::GRAVITY;
use crate::common::{Variant, for_seeds, for_seeds_and, one_of};
use crate::level::*;

/// Four times what the engine takes for rounding.
const ROUNDING: Fx = Fx::from_bits(1 << 18);

fn point(rng: &mut Rng, reach: i32) -> Vec2 {
    vec2(rng.int(-reach..reach + 1), rng.int(-reach..reach + 1))
}

/// Whole numbers make exact ties, and fractions make rounding.
fn speed(rng: &mut Rng, most: i32) -> Fx {
    if rng.chance(Fx::HALF) { rng.int(1..most + 1).into() } else { rng.fx(fx!(0.05)..most.into()) }
}

fn figure(rng: &mut Rng) -> Shape {
    let (radius, half) = (rng.int(4..13), rng.int(12..21));
    match rng.int(0..6) {
        0 | 1 => Shape::rectangle(radius * 2, half * 2),
        2 | 3 => Shape::capsule(radius, half * 2),
        4 => Shape::circle(radius),
        _ => Shape::convex_polygon(
            [(-radius, -half), (radius, -half), (radius, 6), (2, half), (-2, half), (-radius, 6)]
                .map(|(x, y)| vec2(x, y)),
        ),
    }
}

fn walker_settings(rng: &mut Rng, settings: &mut CharacterSettings) {
    settings.safe_margin = one_of(rng, &[Fx::ZERO, fx!(0.08), Fx::ONE, Fx::ONE, fx!(2)]);
    settings.floor_snap_length = one_of(rng, &[0, 1, 8]).into();
    settings.step_height = one_of(rng, &[0, 0, 6, 17]).into();
    settings.floor_stop_on_slope = rng.chance(Fx::HALF);
    settings.floor_constant_speed = rng.chance(Fx::HALF);
    settings.floor_block_on_wall = rng.chance(Fx::HALF);
}

fn obstacle(rng: &mut Rng, moving: bool) -> Vec<Piece> {
    let (left, top) = (rng.int(-8..8) * 16, rng.int(-8..0) * 16);
    let at = vec2(left, top);
    let piece = match rng.int(0..7) {
        0 | 1 => return tiles(left, top, rng.int(1..4), rng.int(1..4)),
        2 => Piece::new(Shape::convex_polygon([vec2(0, 16), vec2(32, 16), vec2(one_of(rng, &[0, 32]), -16)]), at),
        3 => Piece::new(Shape::rectangle(rng.int(4..90), rng.int(4..40)), at).turned(rng.int(-90..90)),
        4 => Piece::new(Shape::circle(rng.int(3..30)), at),
        5 => Piece::new(Shape::polyline([0, 1, 2, 3].map(|i| vec2(i * 24, 0) + point(rng, 20))), at),
        _ => block(left, top, 48, 8).one_way(),
    };
    vec![Piece { kinematic: moving && rng.chance(fx!(0.6)), ..piece }]
}

/// A closed room of obstacles, and a character that starts clear of them.
struct Room {
    level: Vec<Piece>,
    game: Game,
    rng: Rng,
    sideways: Fx,
    motions: Vec<(usize, Vec2, Fx)>,
}

impl Room {
    fn new(mut rng: Rng, variant: Variant, moving: bool) -> Self {
        let mut level = tiles(-160, 0, 20, 1);
        level.extend([block(-200, -240, 40, 280), block(160, -240, 40, 280), block(-200, -240, 400, 40)]);
        (0..rng.int(4..12)).for_each(|_| level.extend(obstacle(&mut rng, moving)));
        let shape = figure(&mut rng);
        let game = loop {
            let game = Game::varied(variant, &level, &shape, point(&mut rng, 75).scaled(vec2(2, 1)) - vec2(0, 100));
            if clearance(&game.world, game.hero, game.pieces.iter().copied()) > ROUNDING {
                break game;
            }
        };
        let game = game.with(|settings| {
            walker_settings(&mut rng, settings);
            settings.max_slides = one_of(&mut rng, &[2, 4, 4, 6]);
            settings.floor_max_angle = Fx::PI * one_of(&mut rng, &[30, 45, 45, 60]) / 180;
            settings.motion_mode = if rng.chance(fx!(0.15)) { MotionMode::Floating } else { MotionMode::Grounded };
        });
        let movers = (0..level.len()).filter(|&index| level[index].kinematic);
        let motions = movers.map(|i| (i, point(&mut rng, 4) / 2, one_of(&mut rng, &[0, 0, 1, -2]).into())).collect();
        Self { level, game, rng, sideways: Fx::ZERO, motions }
    }

    fn tick(&mut self) -> Seen {
        let direction = if self.game.world.tick() % 80 < 40 { 1 } else { -1 };
        for &(piece, by, degrees) in &self.motions {
            self.game.move_piece(piece, by * direction, degrees);
        }
        let rng = &mut self.rng;
        if rng.chance(fx!(0.07)) {
            self.sideways = speed(rng, 6) * one_of(rng, &[-300, -60, -60, 0, 60, 60, 300]);
        }
        let fall = self.game.seen().velocity.y + Fx::from(GRAVITY);
        self.game.slide(vec2(self.sideways, if rng.chance(fx!(0.03)) { -speed(rng, 8) * 60 } else { fall }))
    }

    fn clearance(&self) -> Fx {
        let solid = self.game.pieces.iter().zip(&self.level).filter(|(_, piece)| !piece.one_way);
        clearance(&self.game.world, self.game.hero, solid.map(|(&id, _)| id))
    }
}

#[test]
fn a_move_ends_outside_geometry_or_reports_a_crush() {
    for_seeds(60, |rng| {
        let mut room = Room::new(rng.clone(), Variant::Plain, true);
        for tick in 0..200 {
            let (seen, gap) = (room.tick(), room.clearance());
            assert!(seen.crushed || gap >= -ROUNDING, "tick {tick}: {gap} inside, {seen:?}");
        }
    });
}

#[test]
fn a_static_level_never_crushes_or_freezes() {
    for_seeds(60, |rng| {
        let mut room = Room::new(rng.clone(), Variant::Plain, false);
        for tick in 0..200 {
            let (seen, gap) = (room.tick(), room.clearance());
            assert!(!seen.crushed && gap >= -ROUNDING, "tick {tick}: gap {gap}, {seen:?}");
            if tick % 20 == 19 {
                let saved = Snapshot::new(&room.game.world);
                let can_leave = (0..24).any(|turn| {
                    let after = room.game.slide(uphill(turn * 15) * 120);
                    saved.restore(&mut room.game.world);
                    after.at.distance_to(seen.at) > Fx::HALF
                });
                assert!(can_leave, "tick {tick}: frozen, {seen:?}");
            }
        }
    });
}

#[test]
fn a_mirrored_level_gives_an_exactly_mirrored_character() {
    for_seeds(80, |rng| {
        let moving = rng.chance(Fx::HALF);
        let mut rooms = [Variant::Plain, Variant::Mirrored].map(|variant| Room::new(rng.clone(), variant, moving));
        for tick in 0..200 {
            let [plain, mirrored] = rooms.each_mut().map(Room::tick);
            assert_eq!(plain, mirrored, "tick {tick}");
        }
    });
}

#[test]
fn a_character_can_walk_back_the_way_it_came_on_level_ground() {
    for_seeds(100, |rng| {
        let line: Vec<_> = (-20..=20).map(|i| vec2(i * 16, 0)).collect();
        let mut level = one_of(rng, &terrains(&line));
        for _ in 0..rng.int(1..5) {
            let pieces = obstacle(rng, false).into_iter();
            level.extend(pieces.map(|piece| Piece { at: piece.at + vec2(200, 32), ..piece }));
        }
        let mut game = Game::new(&level, &figure(rng), vec2(0, -24)).with(|s| walker_settings(rng, s)).landed();
        let (start, speed) = (game.seen().at, speed(rng, 8));
        // It stops before anything lifts it, since what it climbs may have no way back.
        for _ in 0..80 {
            let before = Snapshot::new(&game.world);
            let seen = game.walk(speed);
            if seen.at.y < start.y || seen.at.x > fx!(280) {
                before.restore(&mut game.world);
                break;
            }
        }
        let mut last = game.seen();
        while last.at.x > start.x {
            let seen = game.walk(-speed);
            assert!(seen.floor.is_some() && last.at.x - seen.at.x >= speed / 2, "at {speed}: {last:?} to {seen:?}");
            last = seen;
        }
    });
}

#[test]
fn the_floor_flag_never_flickers_on_walkable_ground() {
    // In the rare ones, a ridge passes from under a chamfered foot that has no margin.
    for_seeds_and(150, &[1399, 1838], |rng| {
        let mut line = vec![vec2(-700, 0), vec2(30, 0)];
        let mut slope = 0;
        while line[line.len() - 1].x < fx!(700) {
            slope = if rng.chance(Fx::HALF) { slope } else { rng.int(-4..5) };
            line.push(line[line.len() - 1] + vec2(4, slope) * rng.int(1..12));
        }
        let one_way = rng.chance(fx!(0.2));
        let level: Vec<_> = one_of(rng, &terrains(&line)).into_iter().map(|piece| Piece { one_way, ..piece }).collect();
        let mut game = Game::new(&level, &figure(rng), vec2(0, -24)).with(|settings| {
            walker_settings(rng, settings);
            settings.floor_snap_length = fx!(16);
        });
        game = game.landed();
        for direction in [1, -1] {
            let speed = speed(rng, 6);
            for _ in 0..100 {
                let (last, seen) = (game.seen(), game.walk(speed * direction));
                let is_walking = seen.floor.is_some() && seen.wall.is_none() && !seen.ceiling;
                // Sliding up 45° halves the speed and gravity takes a little more.
                let least = speed / 2 - Fx::from(GRAVITY) / 120 - ROUNDING;
                let gain = (seen.at.x - last.at.x) * direction;
                assert!(is_walking && gain >= least, "at {speed}: {last:?} to {seen:?}");
            }
        }
    });
}
