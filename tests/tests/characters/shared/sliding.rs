//! Traces, recovery and the slide: K1 to K17.

use detsim::d2::*;

use super::game::{Game, Seen};
use super::side::{ball, each_figure, rigid_box};
use super::space::{PARTS_PER_SEGMENT, engine, lift, lower, turn};
use crate::common::assert_near;
use crate::level::*;

fn wall() -> Piece {
    block(100, -400, 50, 800)
}

#[test]
fn k1_a_trace_stops_one_margin_from_what_it_approaches() {
    each_figure(|shape| {
        for margin in [0, 1, 3] {
            let thin = Piece::new(Shape::segment(vec2(100, -50), vec2(100, 50)), Vec2::ZERO);
            let mut game = Game::new(&[thin], shape, Vec2::ZERO).with(|s| s.safe_margin = margin.into());
            assert_eq!(game.go(5000, 0).at, vec2(92 - margin, 0));
            for parallel_or_receding in [vec2(0, 9), vec2(0, -9), vec2(-9, 2)] {
                assert_eq!(game.test_move(parallel_or_receding), None);
            }
        }
    });
}

#[test]
fn k1_the_margin_is_measured_along_the_normal() {
    let mut game = Game::new(&[ground().swung(-60)], &Shape::circle(8), vec2(0, -100));
    game.move_and_collide(vec2(0, 200));
    assert_near(game.seen().at, vec2(0, -18));
}

#[test]
fn k1_every_shape_of_a_character_is_swept() {
    each_figure(|shape| {
        let mut game = Game::new(&[tiles(-16, 0, 12, 1), vec![block(100, -60, 16, 30)]].concat(), shape, vec2(0, -17));
        game.world.add_child(game.hero, engine::CollisionShape::new(ball(5)).position(lift(vec2(20, -20)))).unwrap();
        let seen = game.walk_for(40, 3);
        assert_eq!((seen.at, seen.floor, seen.wall), (vec2(74, -17), Some(Vec2::UP), Some(Vec2::LEFT)));
    });
}

#[test]
fn k2_an_edge_gives_the_direction_of_first_touch() {
    let normal_of = |shape: Shape, x| {
        lower(Game::new(&[block(0, 0, 50, 50)], &shape, vec2(x, -50)).test_move(vec2(0, 90)).unwrap().normal)
    };
    let round = normal_of(Shape::capsule(9, 32), fx!(-6));
    assert_near(round, vec2(fx!(-0.6), fx!(-0.8)));
    // The shortest way out of this overlap would be sideways.
    assert_eq!(normal_of(Shape::rectangle(16, 32), fx!(-7.9)), Vec2::UP);
}

#[test]
fn k3_traces_see_this_ticks_moves_and_queries_do_not() {
    each_figure(|shape| {
        let mut game = Game::new(&[wall().kinematic()], shape, Vec2::ZERO);
        let other = game.add_character(&Shape::rectangle(16, 32), vec2(-100, 0));
        game.world.node_mut(game.pieces[0]).unwrap().translate(lift(vec2(-30, 0))).unwrap();
        game.world.character_mut(other).unwrap().move_and_collide(lift(vec2(40, 0))).unwrap();
        let travel = [200, -200].map(|x| lower(game.test_move(vec2(x, 0)).unwrap().travel));
        assert_eq!(travel, [vec2(61, 0), vec2(-43, 0)]);
        assert_eq!(game.ray_hit(vec2(20, 0), vec2(200, 0)), vec2(100, 0));
    });
}

#[test]
fn k5_a_character_inside_geometry_leaves_the_shortest_way() {
    each_figure(|shape| {
        for (start, end) in [(vec2(105, 0), vec2(91, 0)), (vec2(140, 0), vec2(159, 0))] {
            let seen = Game::new(&[wall()], shape, start).go(0, 0);
            assert_eq!((seen.at, seen.velocity, seen.crushed), (end, Vec2::ZERO, false));
        }
    });
}

#[test]
fn k5_a_platform_pushes_along_its_travel() {
    // The shortest way out is 2 px upwards.
    let mut game = Game::new(&[block(-60, 14, 50, 20).kinematic()], &Shape::rectangle(16, 32), Vec2::ZERO);
    assert_eq!(game.move_piece(0, vec2(12, 0), 0).go(0, 0).at, vec2(11, 0));
}

#[test]
fn k5_a_character_that_cannot_fit_stays_put() {
    each_figure(|shape| {
        let seen = Game::new(&[ground(), block(-500, -128, 1000, 100)], shape, vec2(0, -15)).go(3, 0);
        assert_eq!((seen.at, seen.crushed), (vec2(0, -15), true));
        let seen = Game::new(&[tiles(-38, -48, 2, 6), tiles(6, -48, 2, 6)].concat(), shape, Vec2::ZERO).go(0, 3);
        assert_eq!((seen.at, seen.crushed), (Vec2::ZERO, true));
    });
}

#[test]
fn k6_recovery_restores_the_margin_once_for_each_plane() {
    each_figure(|shape| {
        let level = [tiles(68, 0, 2, 1), vec![wall()]].concat();
        for (start, end) in [(vec2(84, fx!(-16.25)), vec2(84, -17)), (vec2(fx!(91.5), -16), vec2(91, -17))] {
            let seen = Game::new(&level, shape, start).go(0, 0);
            assert_eq!((seen.at, seen.velocity), (end, Vec2::ZERO));
        }
        let beyond = vec2(fx!(90.5), -100);
        assert_eq!(Game::new(&level, shape, beyond).go(0, 0).at, beyond);
    });
}

#[test]
fn k7_near_surfaces_are_contacts_unless_the_intent_leaves_them() {
    each_figure(|shape| {
        let touches = |y, rise| Game::new(&[ground()], shape, vec2(0, y)).slide(vec2(0, rise)).floor.is_some();
        assert!(touches(fx!(-17.9), Fx::ZERO) && !touches(fx!(-18.1), Fx::ZERO));
        assert!(touches(fx!(-17), fx!(-0.009)) && !touches(fx!(-17), fx!(-0.011)));
    });
}

#[test]
fn k7_a_corner_that_a_box_clears_is_no_contact() {
    for y in [fx!(-17.2), fx!(33.2)] {
        let seen = Game::new(&tiles(0, 0, 1, 1), &Shape::rectangle(16, 32), vec2(fx!(-9.8), y)).go(3, 0);
        assert_eq!((seen.wall, seen.velocity), (None, vec2(180, 0)));
    }
}

#[test]
fn k8_contacts_are_classified_by_angle_and_clip_the_velocity() {
    each_figure(|shape| {
        for degrees in [0, 45, 46, 90, 134, 135, 180] {
            let normal = slope_normal(degrees);
            let seen = Game::new(&[ground().swung(-degrees)], shape, normal * 30).slide(normal * -1800);
            let flags = (seen.floor.is_some(), seen.wall.is_some(), seen.ceiling);
            assert_eq!(flags, (degrees <= 45, (46..135).contains(&degrees), degrees >= 135), "{degrees}°");
            assert_near(seen.normals[0], normal);
            assert!(seen.velocity.dot(normal) > fx!(-0.001), "{degrees}°: {seen:?}");
        }
    });
}

#[test]
fn k8_walking_off_a_ledge_is_airborne_one_call_later() {
    each_figure(|shape| {
        let mut game = Game::new(&[block(-100, 0, 100, 16)], shape, vec2(-5, -17)).landed();
        assert_eq!([game.walk(30).floor, game.walk(30).floor], [Some(Vec2::UP), None]);
    });
}

#[test]
fn k8_a_tilted_up_direction_tilts_the_whole_game() {
    for degrees in [30, 90, 180] {
        let rotation = turn(degrees.into());
        let turn = |vector| Rot2::from_degrees(degrees).rotate(vector);
        let level: Vec<_> = tiles(-16, 0, 20, 1).into_iter().chain([wall()]).map(|p| p.swung(degrees)).collect();
        each_figure(|shape| {
            let mut game =
                Game::new(&level, shape, turn(vec2(0, -17))).with(|s| s.up_direction = lift(turn(Vec2::UP)) * 5);
            game.body().teleport_to_pose(engine::Pose::new(lift(turn(vec2(0, -17))), rotation)).unwrap();
            for tick in 1..=40 {
                let seen = game.slide(turn(vec2(180, 16)));
                assert_near(seen.at, turn(vec2((tick * 3).min(91), -17)));
                assert_near(seen.floor.unwrap(), turn(Vec2::UP));
                assert_eq!(seen.wall.is_some(), tick > 30);
            }
            assert!(game.body().configure(|s| s.up_direction = lift(Vec2::ZERO)).is_err());
        });
    }
}

#[test]
fn k9_the_slide_continues_along_planes_until_caught_or_out_of_slides() {
    each_figure(|shape| {
        let go = |slides, x| {
            let seen = Game::new(&[ground(), wall()], shape, vec2(0, -27)).with(|s| s.max_slides = slides).go(x, 20);
            (seen.at, seen.velocity)
        };
        assert_eq!(go(4, 40), (vec2(40, -17), vec2(2400, 0)));
        assert_eq!(go(1, 40), (vec2(20, -17), vec2(2400, 0)));
        assert_eq!(go(4, 120), (vec2(91, -17), Vec2::ZERO));
        // A contact at the margin costs no slide.
        assert_eq!(Game::new(&[ground()], shape, vec2(0, -17)).with(|s| s.max_slides = 1).go(9, 9).at, vec2(9, -17));
    });
}

#[test]
fn k10_gravity_slides_a_character_down_a_steep_wall() {
    each_figure(|shape| {
        let mut game = Game::new(&[ramp(60, 900)], shape, vec2(300, -560));
        let (first, second) = (game.walk_for(20, 0), game.walk(0));
        assert_near(second.wall.unwrap(), slope_normal(60));
        assert_near(first.at.direction_to(second.at), -uphill(60));
    });
}

#[test]
fn k11_a_standing_character_stops_on_a_slope() {
    each_figure(|shape| {
        for stops in [true, false] {
            let mut game =
                Game::new(&[ramp(30, 400)], shape, vec2(200, -150)).with(|s| s.floor_stop_on_slope = stops).landed();
            let (first, last) = (game.seen(), game.walk_for(30, 0));
            if stops {
                assert_eq!((last.at, last.velocity), (vec2(200, first.at.y), Vec2::ZERO));
            } else {
                assert!(last.at.x < first.at.x - Fx::ONE, "{last:?}");
            }
        }
    });
}

#[test]
fn k12_snapping_reaches_a_floor_within_its_length() {
    each_figure(|shape| {
        let step_down = |below: Piece, snap: i32, rise| {
            let game = Game::new(&[block(-100, -6, 100, 6), below], shape, vec2(-5, -23));
            game.with(|s| s.floor_snap_length = snap.into()).landed().go(30, rise)
        };
        let snapped = step_down(ground(), 6, 0);
        assert_eq!((snapped.at, snapped.floor, snapped.normals.len()), (vec2(25, -17), Some(Vec2::UP), 1));
        assert_eq!(step_down(ground(), 5, 0).at, vec2(25, -23));
        assert_eq!(step_down(ground(), 0, 0).at, vec2(25, -23));
        assert_eq!(step_down(ground(), 20, -1).at, vec2(25, -24));
        let steep = polygon([vec2(10, -5), vec2(40, 55), vec2(10, 55)]);
        assert_eq!(step_down(steep, 90, 0).at, vec2(25, -23));
        let airborne = Game::new(&[ground()], shape, vec2(0, -22)).with(|s| s.floor_snap_length = fx!(8)).go(1, 0);
        assert_eq!((airborne.at, airborne.floor), (vec2(1, -22), None));
    });
}

#[test]
fn k13_settling_keeps_one_margin_and_no_vertical_velocity() {
    each_figure(|shape| {
        let mut game = Game::new(&[ground()], shape, vec2(0, fx!(-17.7))).with(|s| s.floor_snap_length = Fx::ZERO);
        for tick in 0..100 {
            let seen = game.slide(vec2(fx!(13.37) * tick, tick));
            assert_eq!((seen.at.y, seen.velocity.y), (fx!(-17), Fx::ZERO));
        }
        let climbing = Game::new(&[ramp(30, 400)], shape, vec2(200, -150)).landed().walk(3);
        assert_eq!(climbing.velocity.y, Fx::ZERO);
    });
}

#[test]
fn k14_results_list_initial_contacts_first_and_last_until_the_next_call() {
    let level = [wall(), polyline([vec2(-200, 0), vec2(-100, 0), vec2(100, 0)])];
    let mut game = Game::new(&level, &Shape::capsule(8, 32), vec2(81, -17));
    game.go(20, 1);
    game.world.step();
    let (pieces, mut body) = (game.pieces.clone(), game.world.character_mut(game.hero).unwrap());
    let listed: Vec<_> = body
        .slide_collisions()
        .iter()
        .map(|c| (c.collider.body, c.collider.index / PARTS_PER_SEGMENT, lower(c.position), lower(c.normal)))
        .collect();
    assert_eq!((listed.len(), listed[0]), (2, (pieces[1], 1, vec2(81, 0), Vec2::UP)));
    assert_eq!((listed[1].0, listed[1].2.x, listed[1].3), (pieces[0], fx!(100), Vec2::LEFT));
    assert_eq!([body.position_delta(), body.real_velocity()].map(lower), [vec2(10, 0), vec2(600, 0)]);
    let shape = body.slide_collisions()[1].collider.shape;
    assert!(body.move_and_slide());
    body.set_velocity(lift(vec2(-600, -600))).unwrap();
    assert!(!body.move_and_slide() && body.slide_collisions().is_empty());
    assert_eq!(game.world.node(shape).unwrap().parent(), Some(pieces[0]));
}

#[test]
fn k14_at_most_sixteen_collisions_are_listed() {
    let level = [tiles(-240, 0, 30, 1), vec![block(240, -50, 9, 50)]].concat();
    let seen = Game::new(&level, &Shape::rectangle(400, 32), vec2(0, -17)).go(60, 1);
    assert_eq!((seen.normals, seen.wall), (vec![Vec2::UP; 16], Some(Vec2::LEFT)));
}

#[test]
fn k14_a_disabled_character_does_nothing() {
    let mut game = Game::new(&[ground()], &Shape::circle(8), Vec2::ZERO);
    game.body().set_process_mode(ProcessMode::Disabled);
    assert_eq!(game.move_and_collide(vec2(5, 5)), None);
    assert_eq!(game.go(5, 5).at, Vec2::ZERO);
}

#[test]
fn k15_dynamic_bodies_block_or_are_pushed_by_the_masks() {
    each_figure(|shape| {
        for layer in [1, 2] {
            let mut game = Game::new(&[ground()], shape, vec2(0, -17));
            let crate_ = game.world.add(rigid_box(80, 40, vec2(80, -20)).collision_layer(layer));
            let hero = game.walk_for(60, 2).at.x;
            let pushed = game.world.rigid_body(crate_.unwrap()).unwrap().position().x;
            if layer == 1 {
                assert!((hero - fx!(31)).abs() < fx!(0.1) && (pushed - fx!(80)).abs() < fx!(0.1), "{hero} {pushed}");
            } else {
                assert!(hero == fx!(120) && pushed > fx!(167), "{hero} {pushed}");
            }
        }
    });
}

#[test]
fn k16_a_floating_character_meets_only_walls_and_keeps_its_velocity() {
    each_figure(|shape| {
        let go = |level: &[Piece], least_degrees: i32, x, y| {
            let mut game = Game::new(level, shape, vec2(0, -17)).with(|s| {
                (s.motion_mode, s.wall_min_slide_angle) = (MotionMode::Floating, Fx::PI * least_degrees / 180);
            });
            let seen = game.go(x, y);
            assert_eq!((seen.velocity, seen.floor, seen.wall.is_some()), (vec2(x, y) * 60, None, true));
            seen.at - vec2(0, -17)
        };
        assert_eq!(go(&[ground()], 15, 3, 4), vec2(5, 0));
        assert_eq!(go(&[ground()], 15, 7, 24), vec2(25, 0));
        assert_eq!(go(&[ground()], 16, 7, 24), Vec2::ZERO);
        assert_eq!(go(&[ground()], 0, 7, 24), vec2(25, 0));
        assert_eq!(go(&[ground(), wall()], 0, 120, 160), vec2(91, 0));
        // Sliding up this ramp would go against the velocity, and up a gentle one keeps only the clipped length.
        let ahead = |degrees| [ground(), Piece { at: vec2(50, 0), ..ramp(degrees, 400) }];
        assert_eq!(go(&ahead(60), 0, 60, 80).y, Fx::ZERO);
        let gentle = go(&ahead(20), 0, 80, 60);
        let climbed = gentle.y / uphill(20).y;
        let level = gentle.x - climbed * uphill(20).x;
        assert_near(climbed, (fx!(100) - level) * uphill(20).x);
    });
}

#[test]
fn k17_move_and_collide_recovers_then_traces_once() {
    each_figure(|shape| {
        let mut game = Game::new(&[ground(), wall()], shape, vec2(0, -14));
        game.body().set_velocity(lift(vec2(1, 2))).unwrap();
        let before = game.seen();
        assert_eq!(game.test_move(vec2(5, 0)), None);
        let tested = game.test_move(vec2(182, -20));
        assert_eq!(game.seen(), before);
        let hit = game.move_and_collide(vec2(182, -20)).unwrap();
        assert_eq!((Some(hit), hit.collider.body), (tested, game.pieces[1]));
        assert_eq!([hit.travel, hit.remainder].map(lower), [vec2(91, -13), vec2(91, -10)]);
        assert_eq!((hit.position.x, lower(hit.normal)), (fx!(100), Vec2::LEFT));
        assert_eq!(game.seen(), Seen { at: vec2(91, -27), ..before });
    });
}
