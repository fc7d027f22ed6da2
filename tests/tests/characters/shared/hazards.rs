//! Situations that break other engines. Each is also played mirrored, in reversed order and with rollbacks.

use detsim::d2::*;

use super::game::Game;
use super::side::each_figure;
use super::space::engine;
use crate::common::{Variant, assert_near, in_every_variant};
use crate::level::*;

fn with_each_figure(test: impl Fn(Variant, &engine::Shape)) {
    in_every_variant(|variant| each_figure(|shape| test(variant, shape)));
}

#[test]
fn hazard_r4_a_restore_brings_back_the_floor() {
    with_each_figure(|variant, shape| {
        let mut game = Game::varied(variant, &[ramp(20, 400)], shape, vec2(100, -58));
        let standing = game.walk_for(10, 0);
        let saved = Snapshot::new(&game.world);
        game.go(0, -6);
        assert_eq!(game.walk_for(7, 0).floor, None);
        saved.restore(&mut game.world);
        assert_eq!(game.seen(), standing);
        assert_near(standing.floor.unwrap(), slope_normal(20));
        assert_eq!(game.body().floor().unwrap().collider.body, game.pieces[0]);
    });
}

#[test]
fn hazard_t1_a_flush_box_crosses_a_hundred_tiles() {
    let sides = [
        (tiles(0, 0, 100, 1), Vec2::RIGHT, Vec2::UP),
        (tiles(0, -16, 100, 1), Vec2::RIGHT, Vec2::DOWN),
        (tiles(0, 0, 1, 100), Vec2::DOWN, Vec2::LEFT),
    ];
    in_every_variant(|variant| {
        for ((level, along, normal), margin) in sides.iter().flat_map(|side| [(side, 0), (side, 1)]) {
            let start = *along * 8 + *normal * 7;
            let mut game =
                Game::varied(variant, level, &Shape::rectangle(14, 14), start).with(|s| s.safe_margin = margin.into());
            for _ in 0..600 {
                let seen = game.slide((*along * 2 - *normal) * 60);
                assert!(!seen.normals.is_empty() && seen.normals.iter().all(|seen| seen == normal), "{seen:?}");
            }
            assert_eq!(game.seen().at, start + *along * 1200 + *normal * margin);
        }
    });
}

#[test]
fn hazard_t3_a_box_falls_down_a_shaft_of_its_own_width() {
    let level = [tiles(-48, 0, 2, 8), tiles(16, 0, 2, 8)].concat();
    in_every_variant(|variant| {
        let fall = |level: &[Piece], width| {
            let shape = Shape::rectangle(width, 32);
            Game::varied(variant, level, &shape, vec2(0, -30)).with(|s| s.safe_margin = Fx::ZERO).walk_for(50, 0)
        };
        let (fitting, free, wide) = (fall(&level, 32), fall(&[], 32), fall(&level, 33));
        assert_eq!((fitting.at, fitting.velocity), (free.at, free.velocity));
        assert_eq!((wide.at, wide.floor), (vec2(0, -16), Some(Vec2::UP)));
    });
}

/// In 2D the corner is between the floor and a wall, or, seen from above, between two walls.
#[test]
fn hazard_c1_a_capsule_rests_in_a_corner() {
    in_every_variant(|variant| {
        for degrees in [30, 90, 135] {
            let wall = polyline([Vec2::ZERO, flip(uphill(degrees)) * 900]);
            let bisector = Rot2::from_degrees(Fx::from(degrees) / 2).rotate(Vec2::RIGHT);
            for (mode, velocity) in [(MotionMode::Grounded, vec2(500, 16)), (MotionMode::Floating, bisector * 500)] {
                let start = if mode == MotionMode::Grounded { vec2(-400, -51) } else { bisector * -400 };
                let mut game = Game::varied(variant, &[ground(), wall.clone()], &Shape::capsule(35, 100), start)
                    .with(|s| (s.motion_mode, s.floor_max_angle) = (mode, Fx::PI / 6));
                let stopped = (0..120).map(|_| game.slide(velocity)).last().unwrap();
                assert!(stopped.at.x > start.x + fx!(100), "{stopped:?}");
                for _ in 0..300 {
                    let seen = game.slide(velocity);
                    assert_eq!((seen.at, seen.floor.is_some()), (stopped.at, mode == MotionMode::Grounded));
                }
            }
        }
    });
}

#[test]
fn hazard_c2_a_ramp_at_the_limit_is_floor_and_one_degree_more_is_wall() {
    let wedge = |i: i32| polygon([(0, 0), (16, -16), (16, 0)].map(|(x, y)| vec2(x + i * 16, y - i * 16)));
    let level: Vec<_> = (0..20).map(wedge).collect();
    with_each_figure(|variant, shape| {
        let mut game =
            Game::varied(variant, &level, shape, vec2(160, -200)).with(|s| s.floor_snap_length = fx!(4)).landed();
        for speed in [[3; 40], [-3; 40]].concat() {
            let seen = game.walk(speed);
            assert_near(seen.floor.unwrap(), slope_normal(45));
            assert_eq!(seen.wall, None);
        }
        let seen = Game::varied(variant, &[ramp(46, 400)], shape, vec2(160, -200)).walk_for(20, 0);
        assert_eq!(seen.floor, None);
        assert_near(seen.wall.unwrap(), slope_normal(46));
    });
}

#[test]
fn hazard_c3_there_is_no_hop_at_a_crest() {
    let crest = uphill(30) * 200;
    with_each_figure(|variant, shape| {
        for level in terrains(&[vec2(-100, 0), Vec2::ZERO, crest, crest + vec2(600, 0)]) {
            let mut game =
                Game::varied(variant, &level, shape, vec2(-40, -17)).with(|s| s.floor_snap_length = fx!(8)).landed();
            for _ in 0..100 {
                let seen = game.walk(4);
                assert!(seen.floor.is_some() && seen.at.y >= crest.y - fx!(17.001), "{seen:?}");
            }
            assert_near(game.seen().at.y, crest.y - fx!(17));
            assert_eq!(game.go(4, -3).floor, None);
        }
    });
}

#[test]
fn hazard_c4_a_low_step_is_always_climbed_and_a_high_one_never() {
    in_every_variant(|variant| {
        for shape in [Shape::rectangle(70, 180), Shape::capsule(35, 180)] {
            for (tilt, height) in [0, 10, -10].into_iter().flat_map(|tilt| [(tilt, 25), (tilt, 35)]) {
                for (speed, ticks) in [(Fx::from_ratio(10, 60), 600), (Fx::from_ratio(800, 60), 20)] {
                    let level = [ground(), block(0, -height, 2000, height)].map(|piece| piece.swung(tilt));
                    let mut game = Game::varied(variant, &level, &shape, vec2(-60, -115))
                        .with(|s| (s.step_height, s.floor_snap_length) = (fx!(30), fx!(10)))
                        .landed();
                    let seen = game.walk_for(ticks, speed);
                    let case = format!("{shape:?}, {tilt}°, {height} px, speed {speed}: {seen:?}");
                    assert!(seen.floor.is_some() && seen.at.x.is_positive() == (height == 25), "{case}");
                }
            }
        }
    });
}

#[test]
fn hazard_o1_a_rising_one_way_platform_keeps_its_rider() {
    with_each_figure(|variant, shape| {
        for rise in [1, 4, 12] {
            let level = [block(-40, 0, 80, 4).one_way().kinematic()];
            let mut game = Game::varied(variant, &level, shape, vec2(5, -17)).landed();
            for tick in 1..=300 {
                let seen = game.move_piece(0, vec2(0, -rise), 0).walk(0);
                assert_eq!((seen.at, seen.floor), (vec2(5, -17 - rise * tick), Some(Vec2::UP)));
            }
        }
    });
}

#[test]
fn hazard_o2_a_one_way_tile_catches_only_feet_from_above() {
    let level = [block(-8, 0, 16, 16).one_way()];
    with_each_figure(|variant, shape| {
        for (start, step) in [(vec2(-30, -15), vec2(3, 0)), (vec2(30, 0), vec2(-3, 0)), (vec2(0, 40), vec2(0, -3))] {
            let mut game = Game::varied(variant, &level, shape, start);
            for tick in 1..=25 {
                let seen = game.slide(step * 60);
                assert_eq!((seen.at, seen.normals), (start + step * tick, vec![]));
            }
        }
        for (height, lands) in [(fx!(-20), true), (fx!(-16), true), (fx!(-15.9), false)] {
            assert_eq!(Game::varied(variant, &level, shape, vec2(0, height)).walk_for(20, 0).floor.is_some(), lands);
        }
    });
}

#[test]
fn hazard_p1_a_reversing_lift_neither_lags_nor_launches() {
    with_each_figure(|variant, shape| {
        for heading in [vec2(0, 4), vec2(4, 0)] {
            let mut game = Game::varied(variant, &[block(-40, 0, 80, 16).kinematic()], shape, vec2(5, -17)).landed();
            let mut expected = vec2(5, -17);
            for tick in 0..240 {
                let by = if tick / 60 % 2 == 0 { -heading } else { heading };
                expected += by;
                let seen = game.move_piece(0, by, 0).walk(0);
                assert_eq!((seen.at, seen.floor, seen.velocity), (expected, Some(Vec2::UP), Vec2::ZERO));
            }
        }
    });
}

#[test]
fn hazard_p2_a_crush_is_reported_on_the_first_tick_without_room() {
    let level = [tiles(-32, 0, 4, 1), vec![block(-40, -80, 80, 40).kinematic()]].concat();
    in_every_variant(|variant| {
        for shape in [Shape::rectangle(16, 24), Shape::capsule(8, 24)] {
            let mut game = Game::varied(variant, &level, &shape, vec2(3, -13)).landed();
            for tick in 1..=18 {
                let seen = game.move_piece(4, vec2(0, 2), 0).walk(0);
                assert_eq!(seen.crushed, 40 - 2 * tick < 24, "tick {tick}: {seen:?}");
                assert!(seen.at.x == fx!(3) && seen.at.y <= fx!(-12), "tick {tick}: {seen:?}");
            }
        }
    });
}

#[test]
fn hazard_p3_characters_on_one_point_separate_quietly() {
    in_every_variant(|variant| {
        for shape in [Shape::rectangle(16, 16), Shape::circle(8)] {
            for level in [vec![], vec![ground()]] {
                let mut game = Game::varied(variant, &level, &shape, vec2(0, -9));
                let twin = game.add_character(&shape, vec2(0, -9));
                for _ in 0..30 {
                    let both = [game.drive(twin, Vec2::ZERO).slide(Vec2::ZERO), game.seen_of(twin)];
                    let apart = game.body().position().distance_to(game.world.node(twin).unwrap().position());
                    assert!((fx!(16)..=fx!(17)).contains(&apart), "{both:?}");
                    assert_eq!(both.map(|seen| [seen.velocity, seen.platform_velocity]), [[Vec2::ZERO; 2]; 2]);
                }
            }
        }
    });
}
