//! Seeded properties over random 3D levels.

use detsim::d3::*;

use super::game::{Game, Seen};
use super::space::*;
use crate::common::{Variant, for_seeds, for_seeds_and, one_of};

/// Eight times what the engine takes for rounding: an eighth of a millimeter.
const ROUNDING: Fx = Fx::from_bits(1 << 19);

/// Quarters make exact ties, and other fractions make rounding.
fn length(rng: &mut Rng, low: i32, high: i32) -> Fx {
    if rng.chance(Fx::HALF) { Fx::from_ratio(rng.int(low..high), 4) } else { rng.fx(low.into()..high.into()) / 4 }
}

fn point(rng: &mut Rng, quarters: i32) -> Vec3 {
    Vec3::from_fn(|_| length(rng, -quarters, quarters))
}

fn velocity(rng: &mut Rng) -> Vec3 {
    let degrees = if rng.chance(fx!(0.3)) { rng.int(0..8) * 45 } else { rng.int(0..360) };
    heading(degrees) * length(rng, 2, 32)
}

fn any_settings(rng: &mut Rng, settings: &mut CharacterSettings) {
    settings.safe_margin = one_of(rng, &[Fx::ZERO, fx!(0.001), MARGIN, MARGIN, fx!(0.04)]);
    settings.floor_snap_length = one_of(rng, &[Fx::ZERO, fx!(0.1), fx!(0.4)]);
    settings.step_height = one_of(rng, &[Fx::ZERO, fx!(0.3)]);
    [settings.floor_stop_on_slope, settings.floor_constant_speed, settings.floor_block_on_wall] =
        [(); 3].map(|()| rng.chance(Fx::HALF));
}

fn obstacle(rng: &mut Rng, around: Vec3) -> Piece {
    let [a, b, c] = [(); 3].map(|()| length(rng, 1, 8));
    let shape = match rng.int(0..8) {
        0 => Shape::sphere(a / 2),
        1 => Shape::capsule(a / 4, b * 2),
        2 => Shape::cylinder(a / 2, b),
        3 => Shape::convex_polygon((0..8).map(|_| point(rng, 5))),
        4 => {
            let [p, q, r, s] = [(); 4].map(|()| point(rng, 6));
            Shape::concave_polygon([[p, q, r], [r, q, s], [r, q, p], [s, q, r]])
        }
        _ => Shape::cuboid(a, b, c),
    };
    let rotations = [Quat::IDENTITY, turn(rng.int(0..360).into()), about(point(rng, 4), rng.int(0..180))];
    let at = around + point(rng, 10).scaled(vec3(1, fx!(0.4), 1));
    Piece { rotation: one_of(rng, &rotations), ..Piece::new(shape, at) }
}

/// A closed room of obstacles, and a character that starts clear of them.
struct Room {
    game: Game,
    /// The character's shape, less rounding.
    core: Shape,
    rng: Rng,
    sideways: Vec3,
    motions: Vec<(usize, Vec3, i32)>,
}

impl Room {
    fn new(mut rng: Rng, variant: Variant, moving: bool) -> Self {
        let [mut level, ..] = terrains(3, |_, _| Fx::ZERO);
        level.extend([0, 90, 180, 270].map(|yaw| block((3, -1, -4), (4, 7, 4)).swung(Vec3::UP, yaw)));
        level.push(block((-4, 6, -4), (4, 7, 4)));
        let mut motions = Vec::new();
        for _ in 0..rng.int(4..12) {
            let kinematic = moving && rng.chance(fx!(0.4));
            motions.extend(kinematic.then(|| (level.len(), point(&mut rng, 4) / 40, one_of(&mut rng, &[0, 0, 1, -2]))));
            level.push(Piece { kinematic, ..obstacle(&mut rng, Vec3::UP / 2) });
        }
        let figure = rng.int(0..6) as usize;
        let at = point(&mut rng, 8).slide(Vec3::UP) + Vec3::UP * 5;
        let game = Game::varied(variant, &level, &figures(Fx::ZERO)[figure], at).with(|settings| {
            any_settings(&mut rng, settings);
            settings.motion_mode = if rng.chance(fx!(0.1)) { MotionMode::Floating } else { MotionMode::Grounded };
        });
        Self { game, core: figures(ROUNDING)[figure].clone(), rng, sideways: Vec3::ZERO, motions }
    }

    fn tick(&mut self) -> Seen {
        let sign = if self.game.world.tick() % 80 < 40 { 1 } else { -1 };
        self.motions.iter().for_each(|&(piece, by, degrees)| _ = self.game.move_piece(piece, by * sign, degrees));
        if self.rng.chance(fx!(0.07)) {
            self.sideways = velocity(&mut self.rng) * one_of(&mut self.rng, &[0, 1, 1, 1, 5]);
        }
        if self.rng.chance(fx!(0.02)) {
            self.game.slide(self.sideways + Vec3::UP * 4)
        } else {
            self.game.walk(self.sideways)
        }
    }

    fn is_clear(&self, at: Vec3) -> bool {
        let (mut found, filter) = (Vec::new(), QueryFilter::default().exclude(self.game.hero));
        self.game.world.intersect_shape(&self.core, Pose::new(at, Quat::IDENTITY), filter, &mut found).unwrap();
        found.is_empty()
    }
}

#[test]
fn a_move_ends_outside_geometry_or_reports_a_crush() {
    for_seeds(30, |rng| {
        let mut room = Room::new(rng.clone(), Variant::Plain, true);
        for tick in 0..200 {
            let seen = room.tick();
            assert!(seen.crushed || room.is_clear(seen.at), "tick {tick}: {seen:?}");
        }
    });
}

#[test]
fn a_static_level_never_crushes_freezes_or_leaks() {
    for_seeds(30, |rng| {
        let mut room = Room::new(rng.clone(), Variant::Plain, false);
        for tick in 0..200 {
            let seen = room.tick();
            let is_in_the_room = (seen.at - Vec3::UP * 3).max_norm() < fx!(3);
            assert!(!seen.crushed && room.is_clear(seen.at) && is_in_the_room, "tick {tick}: {seen:?}");
            if tick % 20 == 19 {
                let saved = Snapshot::new(&room.game.world);
                let mut ways = (0..72).map(|way| heading(way / 3 * 15) + Vec3::UP * (way % 3 - 1));
                let can_leave = ways.any(|way| {
                    let moved = room.game.slide(way * 2).at - seen.at;
                    saved.restore(&mut room.game.world);
                    moved.length() > MARGIN
                });
                assert!(can_leave, "tick {tick}: frozen, {seen:?}");
            }
        }
    });
}

#[test]
fn a_mirrored_level_gives_an_exactly_mirrored_character() {
    for_seeds(30, |rng| {
        let moving = rng.chance(Fx::HALF);
        let [mut plain, mut mirrored] =
            [Variant::Plain, Variant::Mirrored].map(|way| Room::new(rng.clone(), way, moving));
        (0..200).for_each(|tick| assert_eq!(plain.tick(), mirrored.tick(), "tick {tick}"));
    });
}

#[test]
fn a_character_can_walk_back_the_way_it_came_on_level_ground() {
    let grounds = terrains(6, |_, _| Fx::ZERO);
    for_seeds(60, |rng| {
        let (mut level, velocity) = (one_of(rng, &grounds), velocity(rng));
        let (way, shape) = (velocity.normalized(), one_of(rng, &figures(Fx::ZERO)));
        level.extend((0..rng.int(2..6)).map(|_| obstacle(rng, way * 4 + Vec3::UP / 2)));
        let mut game = Game::new(&level, &shape, way * -3 + Vec3::UP).with(|s| any_settings(rng, s)).landed();
        // It stops before anything lifts it, since what it climbs may have no way back.
        let mut trail = vec![game.seen().at];
        for _ in 0..200 {
            let (before, seen) = (Snapshot::new(&game.world), game.walk(velocity));
            if seen.at.y > trail[0].y + ROUNDING || seen.at.max_norm() > fx!(5) {
                before.restore(&mut game.world);
                break;
            }
            trail.push(seen.at);
        }
        // A tick's path can bend round a corner, so the way back may take more than one.
        for &target in trail.iter().rev() {
            let arrives = (0..8).any(|_| {
                let seen = game.walk((target - game.seen().at).slide(Vec3::UP) * 60);
                assert!(seen.floor.is_some(), "{seen:?}");
                seen.at.distance_to(target) <= MARGIN
            });
            assert!(arrives, "stuck short of {target}: {:?}", game.seen());
        }
    });
}

#[test]
fn the_floor_flag_never_flickers_on_walkable_ground() {
    // In the rare ones, a ridge passes from under a chamfered foot that has no margin.
    for_seeds_and(40, &[397], |rng| {
        let heights: Vec<_> = (0..81).map(|_| length(rng, 0, 3) * fx!(0.8)).collect();
        let level = one_of(rng, &terrains(4, |x, z| heights[(x + 4 + (z + 4) * 9) as usize]));
        let game = Game::new(&level, &one_of(rng, &figures(Fx::ZERO)), Vec3::UP * 2).with(|s| any_settings(rng, s));
        let (mut game, mut way) = (game.with(|s| s.floor_snap_length = fx!(0.3)).landed(), Vec3::ZERO);
        for tick in 0..200 {
            let last = game.seen();
            if last.at.max_norm() > fx!(3) {
                way = -last.at.slide(Vec3::UP);
            } else if tick % 25 == 0 {
                way = velocity(rng);
            }
            let seen = game.walk(way);
            let gain = (seen.at - last.at).dot(way.normalized()) * 60;
            let is_walking = seen.floor.is_some() && seen.wall.is_none() && !seen.ceiling;
            assert!(is_walking && gain >= way.length() / 2 - GRAVITY, "at {way}: {last:?} to {seen:?}");
        }
    });
}
