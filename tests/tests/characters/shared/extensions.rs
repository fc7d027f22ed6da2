//! Walls, steps, platforms, one-way shapes, crouching and weight: K18 to K25.

use detsim::d2::*;

use super::game::Game;
use super::side::{ball, each_figure, rigid_box};
use super::space::{lift, lower};
use crate::common::assert_near;
use crate::level::*;

fn platform() -> Piece {
    block(-100, 0, 200, 16).kinematic()
}

#[test]
fn k18_walls_lift_only_when_nothing_makes_them_block() {
    each_figure(|shape| {
        for (blocks, step_height) in [(true, 0), (false, 4), (false, 0)] {
            let mut game = Game::new(&[ground(), ramp(60, 900)], shape, vec2(-30, -17))
                .with(|s| (s.floor_block_on_wall, s.step_height) = (blocks, step_height.into()));
            let highest = (0..30).map(|_| game.walk(5).at.y).min().unwrap();
            if blocks || step_height > 0 {
                assert_eq!((highest, game.seen().velocity), (fx!(-17), Vec2::ZERO));
            } else {
                assert!(highest < fx!(-25), "{highest}");
            }
        }
    });
}

#[test]
fn k19_a_step_needs_a_floor_a_low_tread_and_headroom() {
    each_figure(|shape| {
        let game = |level: &[Piece], y| Game::new(level, shape, vec2(-12, y)).with(|s| s.step_height = fx!(10));
        let step = [ground(), block(0, -10, 900, 10)];
        for speed in [fx!(0.25), fx!(2), fx!(30)] {
            let mut game = game(&step, -17).landed();
            while game.seen().at.x < fx!(10) {
                let (last, seen) = (game.seen(), game.walk(speed));
                assert_eq!((seen.velocity, seen.floor), (vec2(speed * 60, 0), Some(Vec2::UP)), "{seen:?}");
                assert_near(seen.at.x, last.at.x + speed);
            }
            assert_eq!(game.seen().at.y, fx!(-27));
        }
        let too_high = [ground(), block(0, fx!(-10.1), 900, 11)];
        let steep_top = [ground(), polygon([vec2(0, 0), vec2(0, -4), vec2(30, -64), vec2(30, 0)])];
        let low_ceiling = [&step[..], &[block(-90, -50, 900, 14)]].concat();
        for level in [&too_high[..], &steep_top, &low_ceiling] {
            let seen = game(level, -17).landed().walk_for(30, 2);
            assert!(seen.at.x < fx!(-4) && seen.at.y >= fx!(-20), "{seen:?}");
        }
        assert_eq!(game(&step[1..], -17).go(9, 0).at.y, fx!(-17), "in the air");
        assert!(game(&step, -17).landed().go(9, fx!(-0.1)).at.x < fx!(-8), "rising");
    });
}

#[test]
fn k19_a_riser_that_leans_away_is_climbed_without_a_lurch() {
    each_figure(|shape| {
        let level = [ground(), polygon([vec2(0, 0), vec2(6, -12), vec2(200, -12), vec2(200, 0)])];
        let mut game = Game::new(&level, shape, vec2(-12, -17)).with(|s| s.step_height = fx!(30)).landed();
        for _ in 0..100 {
            let (last, seen) = (game.seen(), game.walk(fx!(0.25)));
            assert!(seen.floor.is_some() && seen.at.x - last.at.x < fx!(7), "{last:?} to {seen:?}");
        }
        assert_eq!(game.seen().at.y, fx!(-29));
    });
}

#[test]
fn k19_a_fast_walk_climbs_a_step_with_a_sloping_tread() {
    each_figure(|shape| {
        let level = [ground(), polygon([vec2(0, 0), vec2(0, -9), vec2(400, -49), vec2(400, 0)])];
        let mut game = Game::new(&level, shape, vec2(-12, -17)).with(|s| s.step_height = fx!(10)).landed();
        let seen = game.walk_for(5, 20);
        assert!(seen.at.x > fx!(80) && seen.floor.is_some(), "{seen:?}");
    });
}

#[test]
fn k20_constant_speed_holds_uphill_and_downhill() {
    each_figure(|shape| {
        let distance = |constant, speed: i32| {
            let mut game = Game::new(&[ramp(30, 400)], shape, vec2(200, -150))
                .with(|s| (s.floor_constant_speed, s.floor_snap_length) = (constant, fx!(8)))
                .landed();
            game.seen().at.distance_to(game.walk_for(20, speed).at)
        };
        assert_near(vec2(distance(true, 4), distance(true, -4)), vec2(80, 80));
        assert!(distance(false, 4) < fx!(70) && distance(false, -4) > fx!(90));
    });
}

#[test]
fn k21_a_platform_carries_unless_its_layer_is_left_out() {
    each_figure(|shape| {
        for (layers, x) in [(u32::MAX, 3), (1, 3), (2, 0), (0, 0)] {
            let mut game =
                Game::new(&[platform()], shape, vec2(0, -17)).with(|s| s.platform_floor_layers = layers).landed();
            assert_eq!(game.move_piece(0, vec2(3, 0), 0).walk(0).at, vec2(x, -17));
        }
    });
}

#[test]
fn k21_a_wall_stops_a_rider() {
    each_figure(|shape| {
        let mut game = Game::new(&[platform(), block(20, -90, 9, 80)], shape, vec2(0, -17)).landed();
        let seen = game.move_piece(0, vec2(50, -2), 0).walk(0);
        assert_eq!((seen.at, seen.floor), (vec2(11, -19), Some(Vec2::UP)));
    });
}

#[test]
fn k21_a_turning_platform_carries_a_rider_without_turning_it() {
    for turn in [fx!(0.5), fx!(-0.5)] {
        let mut game = Game::new(&[platform()], &Shape::circle(8), vec2(60, -9)).landed();
        for tick in 1..=60 {
            let seen = game.move_piece(0, Vec2::ZERO, turn).walk(0);
            assert_near(seen.at, Rot2::from_degrees(turn * tick).rotate(vec2(60, -17)) + vec2(0, 8));
            assert!(seen.floor.is_some() && game.body().rotation() == Rotation::IDENTITY);
        }
        each_figure(|shape| {
            let mut game = Game::new(&[platform()], shape, vec2(60, -17)).landed();
            assert!((0..60).all(|_| game.move_piece(0, Vec2::ZERO, turn).walk(0).floor.is_some()));
        });
    }
}

#[test]
fn k21_a_character_rides_another() {
    each_figure(|shape| {
        let mut game = Game::new(&[ground()], shape, vec2(0, -50));
        let mount = game.add_character(&Shape::rectangle(40, 32), vec2(0, -17));
        game = game.landed();
        for step in [[vec2(3, 0); 9], [vec2(-2, -4); 9], [vec2(1, 5); 9]].concat() {
            let before = game.seen_of(mount).at;
            let (rider, mount) = (game.drive(mount, step * 60).walk(0), game.seen_of(mount));
            assert_eq!((rider.at - mount.at, rider.floor), (vec2(0, -33), Some(Vec2::UP)));
            assert_eq!(mount.at.x, before.x + step.x);
        }
    });
}

#[test]
fn k21_a_dynamic_body_carries_a_rider() {
    each_figure(|shape| {
        for velocity in [vec2(120, 0), vec2(60, 90), vec2(0, -45)] {
            let mut game = Game::new(&[], shape, vec2(0, -25));
            let raft = rigid_box(200, 16, Vec2::ZERO).gravity_scale(0).damping(0, 0).mass(1000);
            let raft = game.world.add(raft.collision_mask(0)).unwrap();
            game = game.landed();
            game.world.rigid_body_mut(raft).unwrap().set_linear_velocity(lift(velocity)).unwrap();
            for _ in 0..60 {
                let seen = game.walk(0);
                assert_near(seen.at - game.position_of(raft), vec2(0, -25));
                assert_eq!(seen.floor, Some(Vec2::UP));
            }
        }
    });
}

#[test]
fn k22_platform_velocity_is_added_once_on_leaving() {
    use PlatformOnLeave::*;
    let cases = [
        (AddVelocity, 1, vec2(120, 60)),
        (AddUpwardVelocity, 1, vec2(120, 0)),
        (AddUpwardVelocity, -1, vec2(120, -60)),
        (DoNothing, -1, Vec2::ZERO),
    ];
    each_figure(|shape| {
        for (on_leave, sink, added) in cases {
            let mut game =
                Game::new(&[platform()], shape, vec2(0, -17)).with(|s| s.platform_on_leave = on_leave).landed();
            let by = vec2(2, sink);
            let riding = game.move_piece(0, by, 0).walk(0);
            assert_eq!((riding.velocity, riding.platform_velocity), (Vec2::ZERO, by * 60));
            assert_eq!(lower(game.body().real_velocity()), by * 60);
            let jumped = game.move_piece(0, by, 0).go(0, -5).velocity;
            assert_eq!(jumped, vec2(0, -300) + added);
            assert_eq!(game.move_piece(0, by, 0).slide(jumped).velocity, jumped);
        }
    });
}

#[test]
fn k23_a_jump_passes_up_through_a_one_way_shape_and_lands_on_it() {
    each_figure(|shape| {
        let mut game = Game::new(&[ground(), block(-50, -50, 100, 8).one_way()], shape, vec2(0, -17));
        game.go(0, -8);
        assert!((0..25).all(|_| game.walk(0).normals.is_empty()));
        assert_eq!(game.walk_for(60, 0).at, vec2(0, -67));
        assert_eq!(game.ray_hit(vec2(30, -5), vec2(30, -90)), vec2(30, -42));
    });
}

#[test]
fn k23_a_walk_passes_through_a_shelf_at_any_height() {
    each_figure(|shape| {
        for height in [2, 5, 12, 30] {
            let level = [ground(), block(0, -height, 40, 2).one_way()];
            let mut game = Game::new(&level, shape, vec2(-20, -17)).with(|s| s.step_height = fx!(16)).landed();
            assert!((1..=40).all(|tick| game.walk(2).at == vec2(tick * 2 - 20, -17)), "{height} px");
        }
    });
}

#[test]
fn k23_the_solid_side_turns_with_the_shape() {
    each_figure(|shape| {
        let gate = [block(-50, 0, 100, 8).one_way().swung(90)];
        // No quaternion is exactly a quarter turn.
        assert_near(Game::new(&gate, shape, vec2(30, 0)).go(-60, 0).at, vec2(9, 0));
        assert_eq!(Game::new(&gate, shape, vec2(-30, 0)).go(60, 0).at, vec2(30, 0));
    });
}

#[test]
fn k23_a_one_way_slope_is_walked_like_a_solid_one() {
    each_figure(|shape| {
        let line =
            [(-400, 0), (0, 0), (40, -20), (80, -40), (120, -40), (160, -20), (400, -20)].map(|(x, y)| vec2(x, y));
        let [mut solid, mut one_way] = [polyline(line), polyline(line).one_way()]
            .map(|piece| Game::new(&[piece], shape, vec2(-30, -17)).with(|s| s.floor_snap_length = fx!(16)).landed());
        for speed in [2, 7, 13].into_iter().flat_map(|speed| [speed, -speed]) {
            for _ in 0..240 / i32::abs(speed) {
                let (seen, expected) = (one_way.walk(speed), solid.walk(speed));
                assert_near(seen.at, expected.at);
                assert!(seen.floor.is_some(), "at {speed}: {seen:?}");
            }
        }
    });
}

#[test]
fn k23_drop_through_affects_one_character_and_one_floor() {
    each_figure(|shape| {
        let shelves = [tiles(-64, 0, 8, 1), vec![block(-64, 20, 128, 4)]].concat();
        let level: Vec<_> = shelves.into_iter().map(Piece::one_way).chain([block(-64, 60, 128, 9)]).collect();
        let mut game = Game::new(&level, shape, vec2(0, -17)).landed();
        let other = game.add_character(shape, vec2(40, -17));
        for floor in [20, 60, 60] {
            game.body().drop_through();
            let seen = (0..40).map(|_| game.drive(other, vec2(0, 60)).walk(0)).last().unwrap();
            assert_eq!((seen.at, game.seen_of(other).at), (vec2(0, floor - 17), vec2(40, -17)));
        }
    });
}

#[test]
fn k24_a_shape_swap_needs_room() {
    each_figure(|tall| {
        let level = [ground(), block(20, -60, 60, 40), block(-50, -30, 60, 4).one_way()];
        let mut game = Game::new(&level, tall, vec2(0, -17)).landed();
        assert!(game.body().try_swap_shape(ball(8), lift(vec2(0, 8))).unwrap());
        assert_eq!(game.walk_for(10, 5).at, vec2(50, -17));
        let hash = game.world.state_hash();
        assert!(!game.body().try_swap_shape(tall.clone(), lift(Vec2::ZERO)).unwrap());
        assert_eq!(game.world.state_hash(), hash);
        game.walk_for(10, -5);
        assert!(
            game.body().try_swap_shape(tall.clone(), lift(Vec2::ZERO)).unwrap(),
            "a one-way shape is not in the way"
        );
        assert!(game.test_move(vec2(50, 0)).is_some());
    });
}

#[test]
fn k25_weight_tilts_a_see_saw() {
    each_figure(|shape| {
        let tilt = |mass: i32, x| {
            let mut game = Game::new(&[block(-10, 4, 20, 60)], shape, vec2(x, -21)).with(|s| s.mass = mass.into());
            let plank = game.world.add(rigid_box(200, 8, Vec2::ZERO).mass(20)).unwrap();
            game.walk_for(20, 0);
            -game.world.rigid_body(plank).unwrap().rotation().rotate(lift(Vec2::RIGHT)).dot(lift(Vec2::UP))
        };
        assert!(tilt(0, 80).abs() < fx!(0.001) && tilt(10, 80) > fx!(0.05) && tilt(10, -80) < fx!(-0.05));
    });
}

#[test]
fn k25_a_crate_can_be_both_pushed_and_climbed() {
    each_figure(|shape| {
        let moved = |force: i32, start, speed| {
            let mut game =
                Game::new(&[ground()], shape, start).with(|s| (s.push_force, s.mass) = (force.into(), fx!(2)));
            let crate_ = game.world.add(rigid_box(80, 40, vec2(60, -20))).unwrap();
            let seen = game.walk_for(60, speed);
            assert!(seen.floor.is_some() && (seen.at.y - start.y).abs() < Fx::ONE, "{seen:?}");
            game.world.rigid_body(crate_).unwrap().position().x - fx!(60)
        };
        assert!(moved(0, vec2(0, -17), fx!(2)).abs() < fx!(0.1));
        assert!(moved(2000, vec2(0, -17), fx!(2)) > fx!(30));
        assert!(moved(2000, vec2(40, -57), Fx::HALF).abs() < fx!(0.1));
    });
}
