//! Creases, corners, slanting steps, turntables, the prism, and the seams of meshes.

use detsim::d3::*;

use super::game::Game;
use super::space::*;
use crate::common::{assert_near, in_every_variant};

/// A wall that fills x > 0.
fn wall() -> Piece {
    block((0, -32, -32), (2, 32, 32))
}

fn prism() -> Shape {
    Shape::prism(RADIUS, HALF * 2, 8)
}

#[test]
fn k1_a_trace_that_crosses_a_sheets_plane_beside_it_still_meets_its_edge() {
    let [a, b, c] = [vec3(0, -4, 0), vec3(0, 4, 0), vec3(4, 0, 0)];
    let sheet = [Piece::new(Shape::concave_polygon([[a, b, c], [c, b, a]]), Vec3::ZERO)];
    each_figure(|shape| {
        let mut game = Game::new(&sheet, shape, vec3(-1, 0, fx!(0.02)));
        assert!(game.body().move_and_collide(vec3(2, 0, fx!(-0.2))).unwrap().is_some());
        assert!(game.seen().at.x < fx!(-0.3), "{:?}", game.seen());
    });
}

#[test]
fn k2_a_plane_of_triangles_feels_like_one_piece_from_every_heading() {
    for (rise_x, rise_z) in [(Fx::ZERO, Fx::ZERO), (fx!(0.25), fx!(-0.5))] {
        let height = |x: i32, z: i32| rise_x * x + rise_z * z;
        let corners = [(9, 9), (9, -9), (-9, 9), (-9, -9)].into_iter();
        let slab = Shape::convex_polygon(corners.flat_map(|(x, z)| [vec3(x, height(x, z), z), vec3(x, -16, z)]));
        let (levels, normal) = (terrains(4, height), vec3(-rise_x, 1, -rise_z).normalized());
        each_figure(|shape| {
            let play = |level: &[Piece]| {
                let mut game = Game::new(level, shape, vec3(0, fx!(1.3), 0)).landed();
                let legs = [0, 180, 45, 225, 90, 270, 135, 315, 17, 197].into_iter().flat_map(|degrees| [degrees; 20]);
                legs.map(|degrees| game.walk(heading(degrees) * 5)).collect::<Vec<_>>()
            };
            let whole = play(&[Piece::new(slab.clone(), Vec3::ZERO)]);
            for (seen, expected) in levels.iter().flat_map(|level| play(level).into_iter().zip(&whole)) {
                assert_near(seen.at, expected.at);
                assert_near(seen.floor.unwrap(), normal);
                seen.normals.iter().for_each(|&met| assert_near(met, normal));
            }
        });
    }
}

#[test]
fn k2_a_wall_of_triangles_or_boxes_does_not_snag() {
    let [mesh, columns, _] = terrains(4, |_, _| Fx::ZERO);
    let upright = |level: Vec<Piece>| level.into_iter().map(|piece| piece.swung(Vec3::BACK, 90)).collect();
    let boxes = (-4..4).flat_map(|z| (0..2).map(move |y| block((0, y, z), (1, y + 1, z + 1)))).collect();
    let walls: [Vec<Piece>; 3] = [upright(mesh), upright(columns), boxes];
    each_figure(|shape| {
        for (wall, yaw) in walls.iter().flat_map(|wall| [(wall, 0), (wall, 33)]) {
            let level: Vec<_> =
                wall.iter().cloned().chain([ground()]).map(|piece| piece.swung(Vec3::UP, yaw)).collect();
            let turn = turn(yaw.into());
            let mut game = Game::new(&level, shape, turn.rotate(vec3(fx!(-0.6), 1, -3))).landed();
            for tick in 1..=110 {
                let seen = game.walk(turn.rotate(vec3(2, 0, 3)));
                assert_near(turn.unrotate(seen.at).z, Fx::from_ratio(tick, 20) - 3);
                assert!(seen.floor.is_some() && (tick < 10 || seen.wall.is_some()), "{seen:?}");
            }
        }
    });
}

#[test]
fn k4_a_prism_stands_on_a_ledge_and_meets_a_ceiling_squarely() {
    for yaw in [0, 20, 45] {
        let at = heading(yaw) * fx!(0.3);
        let ledge = [block((-4, -1, -4), (0, 0, 4)).swung(Vec3::UP, yaw)];
        let seen = Game::new(&ledge, &prism(), at + Vec3::UP).landed().walk_for(30, Vec3::ZERO);
        assert_near(seen.at, at + Vec3::UP * (HALF + MARGIN));
        assert_near(seen.floor.unwrap(), Vec3::UP);
        let seen = Game::new(&ledge, &prism(), at - Vec3::UP * 2).slide(Vec3::UP * 30);
        assert_near(seen.at, at - Vec3::UP * (HALF + MARGIN + 1));
        assert_near(seen.velocity, Vec3::ZERO);
        assert!(seen.ceiling && seen.wall.is_none(), "{seen:?}");
    }
}

#[test]
fn k4_a_prism_ignores_turns_about_its_own_axis() {
    let stop = |shape: &Shape, spin: i32| {
        let mut game = Game::new(&[ground(), wall()], shape, vec3(-1, 1, 0)).landed();
        for _ in 0..41 {
            game.body().rotate(turn(spin.into())).unwrap();
            game.walk(vec3(3, 0, 1));
        }
        game.seen().at
    };
    assert_eq!(stop(&prism(), 7), stop(&prism(), 0));
    assert_eq!(stop(&prism(), 7).x, -RADIUS - MARGIN);
    assert!(stop(&Shape::cuboid(RADIUS * 2, 1, RADIUS * 2), 7).x < -RADIUS - MARGIN * 2, "a box does turn");
}

#[test]
fn k9_motion_follows_a_crease_until_a_third_plane_blocks_it() {
    each_figure(|shape| {
        for yaw in [0, 25] {
            let sides = [60, -50].map(|degrees| ground().swung(Vec3::RIGHT, degrees));
            let level: Vec<_> = sides.into_iter().chain([wall()]).map(|piece| piece.swung(Vec3::UP, yaw)).collect();
            let mut game = Game::new(&level, shape, heading(yaw) * -4 + Vec3::UP * 2);
            let (start, push) = (game.walk_for(60, Vec3::ZERO), heading(yaw) * 3 - Vec3::UP * 2);
            for tick in 1..=40 {
                let seen = game.slide(push);
                assert_near(seen.at, start.at + heading(yaw) * tick / 20);
                assert_near(seen.velocity, heading(yaw) * 3);
            }
            let caught = (0..60).map(|_| game.slide(push)).last().unwrap();
            assert_eq!((caught.velocity, caught.normals.len()), (Vec3::ZERO, 3));
            assert_eq!(game.slide(push).at, caught.at);
        }
    });
}

#[test]
fn hazard_c1_a_character_rests_between_two_walls() {
    in_every_variant(|variant| {
        each_figure(|shape| {
            for (degrees, yaw) in [(30, 0), (90, 0), (90, 45), (135, 10)] {
                let side = |sign: i32| wall().swung(Vec3::UP, (fx!(90) - Fx::from(degrees) / 2) * sign + yaw);
                let mut game =
                    Game::varied(variant, &[ground(), side(1), side(-1)], shape, heading(yaw) * -3 + Vec3::UP);
                let stopped = game.walk_for(60, heading(yaw) * 5);
                assert!(stopped.at.dot(heading(yaw)) > fx!(-2), "{degrees}°: {stopped:?}");
                for _ in 0..if matches!(shape, Shape::Capsule { .. }) { 300 } else { 10 } {
                    let seen = game.walk(heading(yaw) * 5);
                    assert_eq!((seen.at, seen.floor), (stopped.at, Some(Vec3::UP)), "{degrees}°");
                }
            }
        });
    });
}

#[test]
fn k12_a_walk_along_a_wall_keeps_to_a_sloping_floor() {
    each_figure(|shape| {
        for (lean, speed) in [0, -25, 20].into_iter().flat_map(|lean| [(lean, 4), (lean, -4)]) {
            let level = [ground().swung(Vec3::RIGHT, 20), wall().swung(Vec3::BACK, lean)];
            let mut game = Game::new(&level, shape, vec3(fx!(-1.2), fx!(1.2), 0)).landed();
            game.walk_for(30, vec3(3, 0, 0));
            for _ in 0..60 {
                let (last, seen) = (game.seen(), game.walk(vec3(3, 0, speed)));
                let gain = (seen.at.z - last.at.z) * 60 / speed;
                assert!(seen.floor.is_some() && gain > fx!(0.7), "leaning {lean}°: {last:?} to {seen:?}");
            }
            assert!(game.seen().wall.is_some());
        }
    });
}

#[test]
fn k19_a_step_is_climbed_from_any_angle_and_a_high_one_is_followed() {
    each_figure(|shape| {
        for (degrees, speed) in [0, 30, 60, 80].into_iter().flat_map(|degrees| [(degrees, 1), (degrees, 8)]) {
            for height in [fx!(0.25), fx!(0.35)] {
                let level = [ground(), block((0, 0, -64), (64, height, 64))];
                let mut game =
                    Game::new(&level, shape, vec3(fx!(-0.4), 1, 0)).with(|s| s.step_height = fx!(0.3)).landed();
                let (start, velocity) = (game.seen().at, heading(degrees) * speed);
                let ticks = (fx!(60) / velocity.x).to_int();
                assert!((0..ticks).all(|_| game.walk(velocity).floor.is_some()), "{degrees}° at {speed}");
                let (moved, free) = (game.seen().at - start, velocity * ticks / 60);
                let case = format!("{height} m, {degrees}° at {speed}: {moved} of {free}");
                assert_near(moved.z, free.z);
                assert_near(moved.y, if height < fx!(0.3) { height } else { Fx::ZERO });
                assert!(if height < fx!(0.3) { moved.x > free.x - fx!(0.01) } else { moved.x < fx!(0.4) }, "{case}");
            }
        }
    });
}

#[test]
fn k21_a_turntable_carries_a_rider_round_without_turning_it() {
    in_every_variant(|variant| {
        each_figure(|shape| {
            for table in [Shape::cylinder(4, 1), Shape::cuboid(8, 1, 8)] {
                let level = [Piece { kinematic: true, ..Piece::new(table, vec3(0, fx!(-0.5), 0)) }];
                let mut game = Game::varied(variant, &level, shape, vec3(3, 1, 0)).landed();
                let start = game.seen().at;
                for tick in 1..=40 {
                    let seen = game.move_piece(0, Vec3::ZERO, 3).fall();
                    assert_near(seen.at, turn((tick * 3).into()).rotate(start));
                    assert_near(seen.floor.unwrap(), Vec3::UP);
                    assert_near(seen.platform_velocity.length(), fx!(9.4237));
                }
                assert_eq!(game.body().rotation(), Quat::IDENTITY);
            }
        });
    });
}

#[test]
fn k21_a_character_rides_another_in_any_direction() {
    each_figure(|shape| {
        let mut game = Game::new(&[ground()], shape, vec3(0, 2, 0));
        let mount = game.world.add(character(Shape::prism(1, 1, 6)).at(0, fx!(0.51), 0)).unwrap();
        game = game.landed();
        let offset = game.seen().at - game.seen_of(mount).at;
        for tick in 0..60 {
            let rider = game.drive(mount, heading(tick * 4) * 3).fall();
            assert_near(rider.at - game.seen_of(mount).at, offset);
        }
        assert!(game.seen().at.z < -Fx::ONE);
    });
}
