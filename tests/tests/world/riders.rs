//! Characters on platforms, on each other, and in the way of moving geometry.

use crate::dimension::*;
use crate::support::*;

fn is_crushed(world: &World, id: CharacterId) -> bool {
    world.character(id).unwrap().is_crushed()
}

const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

/// Where three characters are in each tick, made in one order and moved in another.
fn trace_of_three(
    level: impl Fn(&mut World),
    places: [(i32, i32); 3],
    speed: impl Fn(usize, u64) -> i32,
    [made, moved]: [[usize; 3]; 2],
) -> Vec<[Vect; 3]> {
    let mut world = empty();
    level(&mut world);
    let mut ids = [None; 3];
    made.into_iter().for_each(|own| ids[own] = world.add(hero(places[own].0, places[own].1)).ok());
    let ids = ids.map(Option::unwrap);
    let tick = |_| {
        for own in moved {
            let speed = speed(own, world.tick());
            walk(&mut world, ids[own], speed);
            assert!(!is_crushed(&world, ids[own]), "{own} is crushed in tick {}", world.tick());
        }
        world.step();
        ids.map(|id| world.place(id))
    };
    (0..90).map(tick).collect()
}

/// The last places, which must be reached by the same way in every order.
fn in_every_order(level: impl Fn(&mut World), places: [(i32, i32); 3], speed: impl Fn(usize, u64) -> i32) -> [Vect; 3] {
    let first = trace_of_three(&level, places, &speed, [ORDERS[0]; 2]);
    for (made, moved) in ORDERS.into_iter().zip(ORDERS.into_iter().rev()).chain(ORDERS.map(|order| (order, order))) {
        let other = trace_of_three(&level, places, &speed, [made, moved]);
        for (tick, (first, other)) in first.iter().zip(&other).enumerate() {
            assert_eq!(first, other, "tick {tick}, made {made:?}, moved {moved:?}");
        }
    }
    first[89]
}

const STACK: [(i32, i32); 3] = [(0, 0), (0, -41), (0, -82)];

#[test]
fn k21_a_stack_rides_a_lift_in_every_order() {
    for (x, y) in [(0, -120), (0, -600), (180, -60), (0, 0)] {
        let ends = in_every_order(|world| _ = world.add(platform(x, y)), STACK, |_, _| 0);
        let carried = xy(x, y) * 90 / 60;
        for (end, height) in ends.into_iter().zip([21, 62, 103]) {
            assert_near(end, carried - xy(0, height), fx!(0.01));
        }
    }
}

#[test]
fn k21_riders_follow_the_walk_of_those_below_them_in_every_order() {
    let speed = |own, tick| if tick < 5 { 0 } else { [120, 6, -6][own] };
    let ends = in_every_order(|world| _ = world.add(platform(60, 0)), STACK, speed);
    let base = fx!(90) + 170;
    for (end, x) in ends.into_iter().zip([base, base + fx!(8.5), base]) {
        assert_near(end.x, x, fx!(0.01));
    }
}

#[test]
fn k21_a_stack_walks_up_a_slope_in_every_order() {
    let level = |world: &mut World| {
        world.add(ground()).unwrap();
        world.add(StaticBody::new(Shape::polygon([(30, 0), (430, -200), (430, 0)]))).unwrap();
    };
    let ends = in_every_order(level, STACK, |own, tick| if own == 0 && tick > 2 { 120 } else { 0 });
    assert!(ends[0].y < fx!(-60), "{ends:?}");
    assert_near(ends[2] - ends[0], (0, -82), fx!(0.01));
}

#[test]
fn k21_neighbors_on_a_platform_or_a_belt_do_not_hold_each_other_up() {
    let row = [(-21, 0), (0, 0), (21, 0)];
    let levels: [fn(&mut World); 2] =
        [|world| _ = world.add(platform(300, 0)), |world| _ = world.add(ground().surface_velocity(xy(300, 0)))];
    for level in levels {
        let ends = in_every_order(level, row, |_, _| 0);
        for (end, (x, _)) in ends.into_iter().zip(row) {
            assert_near(end.x, x + 90 * 5, fx!(0.01));
        }
    }
}

#[test]
fn k21_riders_queue_at_a_wall_that_their_platform_passes_under() {
    let level = |world: &mut World| {
        world.add(platform(120, 0)).unwrap();
        world.add(StaticBody::new(Shape::rectangle(20, 60)).at(100, -35)).unwrap();
    };
    let ends = in_every_order(level, [(-21, 0), (0, 0), (21, 0)], |_, _| 0);
    assert_eq!(ends.map(|end| end.x.round().to_int()), [37, 58, 79]);
}

#[test]
fn k21_a_jump_lifts_a_rider_until_that_meets_a_ceiling() -> Outcome {
    let mut world = grounded();
    world.add(StaticBody::new(Shape::rectangle(200, 20)).at(0, -113))?;
    let [lower, upper] = [world.add(hero(0, 0))?, world.add(hero(0, -41))?];
    let mut highest = Fx::ZERO;
    let act = |world: &mut World| {
        if world.tick() == 5 {
            _ = jump(world, lower, 500)
        } else {
            walk(world, lower, 0)
        }
        walk(world, upper, 0);
    };
    play(&mut world, 60, act, |world| {
        assert!(!is_crushed(world, lower) && !is_crushed(world, upper));
        assert!(world.place(lower).y - world.place(upper).y > fx!(40.9));
        highest = highest.min(world.place(upper).y);
    });
    assert_near(highest, -82, fx!(0.01));
    assert_near(world.place(upper), (0, -62), fx!(0.01));
    Ok(())
}

#[test]
fn k21_a_stack_that_jumps_and_freezes_does_not_depend_on_the_order_of_its_slides() {
    for seed in 0..24 {
        let way = |order: [usize; 2]| {
            let (mut world, mut rng) = (empty(), Rng::new(seed));
            world.add(platform(0, [0, -120, 120][seed as usize % 3])).unwrap();
            let ids = [hero(0, 0), hero(0, -41)].map(|own| world.add(own).unwrap());
            let tick = |_| {
                let whims = [rng.int(0..12), rng.int(0..12)];
                let freezes = [rng.int(0..40) == 0, rng.int(0..40) == 0];
                (0..2).filter(|&own| freezes[own]).for_each(|own| world.body_mut(ids[own]).unwrap().set_hit_stop(5));
                for own in order {
                    let jumps = whims[own] == 0 && world.character(ids[own]).unwrap().is_on_floor();
                    if jumps { _ = jump(&mut world, ids[own], 300) } else { walk(&mut world, ids[own], 0) }
                }
                world.step();
                assert!(world.place(ids[0]).y - world.place(ids[1]).y > fx!(40), "seed {seed}, tick {}", world.tick());
                ids.map(|id| (world.place(id), world.character(id).unwrap().velocity()))
            };
            (0..150).map(tick).collect::<Vec<_>>()
        };
        for (tick, (first, second)) in way([0, 1]).into_iter().zip(way([1, 0])).enumerate() {
            assert_eq!(first, second, "seed {seed}, tick {tick}");
        }
    }
}

#[test]
fn k21_a_rider_is_carried_alike_whether_or_not_it_slides() -> Outcome {
    let floors: [fn(&mut World); 4] = [
        |world| _ = world.add(platform(120, -90)),
        |world| _ = world.add(platform(-60, 240)),
        |world| _ = world.add(ground().surface_velocity(xy(120, 0))),
        |world| {
            _ = world.add(cube(0, 100).mass(500).gravity_scale(0).scale(stretch(10, 10)).linear_velocity(xy(90, -60)))
        },
    ];
    for floor in floors {
        let end = |pause: core::ops::Range<u64>, is_frozen: bool| {
            let mut world = empty();
            floor(&mut world);
            let rider = world.add(hero(0, 0)).unwrap();
            let act = |world: &mut World| {
                if is_frozen && world.tick() == pause.start {
                    world.character_mut(rider).unwrap().set_hit_stop(20);
                }
                if !pause.contains(&world.tick()) {
                    walk(world, rider, 0);
                }
            };
            play(&mut world, 60, act, |_| {});
            (world.place(rider), jump(&mut world, rider, 400))
        };
        let (place, velocity) = end(0..0, false);
        for (other_place, other_velocity) in [end(40..60, false), end(40..60, true), end(0..58, false)] {
            assert_near(other_place, place, fx!(0.01));
            assert_near(other_velocity, velocity, fx!(0.01));
        }
        assert!(place.x.abs() > fx!(20) && velocity.x.abs() > fx!(50), "{place:?} {velocity:?}");
    }
    Ok(())
}

#[test]
fn k21_a_platform_that_is_moved_last_carries_in_the_same_tick() -> Outcome {
    let mut world = empty();
    let (lift, rider) = (world.add(platform(0, 0))?, world.add(hero(0, 0))?);
    let act = |world: &mut World| {
        walk(world, rider, 0);
        world.node_mut(lift).unwrap().translate(xy(2, -3)).unwrap();
    };
    play(&mut world, 30, act, |world| assert_near(world.place(rider) - world.place(lift), (0, -26), TINY));
    assert_near(jump(&mut world, rider, 400), (120, -580), fx!(0.01));
    Ok(())
}

#[test]
fn k21_a_character_that_is_put_elsewhere_has_left_its_platform() -> Outcome {
    let mut world = empty();
    world.add(platform(120, 0).angular_velocity(about_z(fx!(0.1))))?;
    let rider = world.add(hero(0, 0))?;
    walk_for(&mut world, rider, 0, 5);
    world.node_mut(rider)?.set_position(xy(0, -200))?;
    settle(&mut world, 30);
    assert_eq!((world.place(rider), jump(&mut world, rider, 100)), (xy(0, -200), xy(0, -100)));
    Ok(())
}

#[test]
fn k21_a_teleport_carries_nobody_and_adds_no_velocity() -> Outcome {
    for kind in 0..3 {
        let mut world = grounded();
        let below: NodeId = match kind {
            0 => world.add(RigidBody::new(Shape::rectangle(100, 40)).at(0, -21).mass(100))?.into(),
            1 => world.add(RigidBody::new(Shape::rectangle(100, 40)).at(0, -21).kinematic())?.into(),
            _ => world.add(hero(0, 0))?.into(),
        };
        let rider = world.add(hero(0, -41))?;
        walk_for(&mut world, rider, 0, 20);
        let (start, place) = (world.place(rider), world.place(below) + xy(8, 0));
        if kind == 0 {
            world.node_mut(below)?.set_position(place)?
        } else {
            world.body_mut(below)?.teleport(place)?
        }
        assert_near(jump(&mut world, rider, 400), (0, -400), TINY);
        world.step();
        assert_near(world.place(rider).x, start.x, TINY);
    }
    Ok(())
}

#[test]
fn k21_characters_that_are_spawned_in_one_place_do_not_carry_each_other_off() -> Outcome {
    for seed in 0..20 {
        let (mut world, mut rng) = (grounded(), Rng::new(seed));
        let mut spawn = || world.add(character(Shape::circle(20)).at(rng.int(-3..4), rng.int(-30..-20))).unwrap();
        let ids = [(); 4].map(|()| spawn());
        for _ in 0..120 {
            ids.into_iter().for_each(|id| walk(&mut world, id, 0));
            world.step();
            assert!(ids.iter().all(|&id| world.place(id).max_norm() < fx!(170)), "seed {seed}");
        }
        assert!(
            ids.iter().all(|&id| world.character(id).unwrap().platform_velocity().max_norm() < fx!(1)),
            "seed {seed}"
        );
    }
    Ok(())
}

#[test]
fn k22_a_jump_in_a_moving_cabin_is_as_in_a_still_one_beside_its_wall_and_under_its_roof() -> Outcome {
    let way = |velocity: Vect, side: i32| {
        let mut world = empty();
        let part = |width, height, x, y| CollisionShape::new(Shape::rectangle(width, height)).at(x, y);
        let cabin = world.add(platform(0, 0).child(part(20, 100, 21 * side, -55)).child(part(200, 10, 0, -70)))?;
        let rider = world.add(hero(0, 0))?;
        walk_for(&mut world, rider, 0, 2);
        world.rigid_body_mut(cabin)?.set_linear_velocity(velocity)?;
        let mut places = Vec::new();
        let act = |world: &mut World| match world.tick() {
            5 => _ = jump(world, rider, 400),
            6..=19 => coast(world, rider),
            _ => walk(world, rider, 0),
        };
        play(&mut world, 40, act, |world| places.push(world.place(rider) - world.place(cabin)));
        Ok(places)
    };
    for (velocity, side) in [(xy(600, -300), 1), (xy(600, -300), -1), (xy(-300, 0), 1)] {
        let still = way(Vect::ZERO, side)?;
        assert!(still.iter().any(|place| place.y < fx!(-43)));
        way(velocity, side)?.into_iter().zip(still).for_each(|(place, still)| assert_near(place, still, fx!(0.1)));
    }
    Ok(())
}

#[test]
fn k23_a_character_drops_through_a_moving_one_way_lift() -> Outcome {
    for speed in [0, 60, -60, 300, -300] {
        let mut world = empty();
        let deck = RigidBody::empty().child(one_way(Shape::rectangle(200, 10))).kinematic().at(0, 5);
        let (lift, rider) = (world.add(deck)?, world.add(hero(0, 0))?);
        walk_for(&mut world, rider, 0, 5);
        world.rigid_body_mut(lift)?.set_linear_velocity(xy(0, speed))?;
        walk_for(&mut world, rider, 0, 20);
        world.character_mut(rider)?.drop_through();
        walk_for(&mut world, rider, 0, 60);
        assert_near(world.place(rider).y - world.place(lift).y, 472, 12);
    }
    Ok(())
}

#[test]
fn k24_crouching_steps_and_probes_work_on_a_fast_lift_as_on_the_ground() -> Outcome {
    let seen = |velocity: Vect| {
        let mut world = empty();
        let part = |width, height, x, y| CollisionShape::new(Shape::rectangle(width, height)).at(x, y);
        let deck =
            platform(0, 0).child(part(60, 6, 60, -8)).child(part(30, 50, 105, -30)).child(part(40, 10, -60, -40));
        let (lift, rider) = (world.add(deck)?, world.add(hero(0, 0).step_height(8).floor_snap_length(8))?);
        walk_for(&mut world, rider, 0, 2);
        world.rigid_body_mut(lift)?.set_linear_velocity(velocity)?;
        walk_for(&mut world, rider, 120, 35);
        let mut body = world.character_mut(rider)?;
        let looks = [body.probe_wall(xy(30, 0))?, body.probe_floor(xy(-60, 0), 10)?, body.probe_ledge(xy(30, 0), 60)?];
        let mut seen = Vec::from(looks.map(|look| look.unwrap().travel));
        seen.push(body.test_move(xy(30, 0))?.unwrap().travel);
        assert!(body.try_swap_shape(square(), xy(0, 10))?);
        seen.push(world.place(rider) - world.place(lift));
        walk_for(&mut world, rider, -120, 65);
        assert!(!world.character_mut(rider)?.try_swap_shape(Shape::rectangle(20, 40), Vect::ZERO)?);
        seen.push(world.place(rider) - world.place(lift));
        Ok(seen)
    };
    let still = seen(Vect::ZERO)?;
    assert_near(still[4], (70, -32), fx!(0.01));
    for velocity in [xy(0, -600), xy(0, 600), xy(900, -300), xy(-900, 300)] {
        seen(velocity)?.into_iter().zip(&still).for_each(|(seen, &still)| assert_near(seen, still, fx!(0.01)));
    }
    Ok(())
}

#[test]
fn k5_moving_geometry_pushes_a_character_that_is_frozen_or_left_alone() -> Outcome {
    for (speed, is_frozen, slides) in [(240, true, true), (240, true, false), (240, false, false), (6000, true, false)]
    {
        let mut world = empty();
        let lift =
            world.add(RigidBody::new(Shape::rectangle(200, 2)).kinematic().at(0, 1).linear_velocity(xy(0, -speed)))?;
        let pushed = world.add(hero(0, -30))?;
        world.character_mut(pushed)?.set_hit_stop(if is_frozen { 100 } else { 0 });
        if slides {
            walk_for(&mut world, pushed, 0, 30)
        } else {
            _ = settle(&mut world, 30)
        }
        assert_near(world.place(pushed) - world.place(lift), (0, -22), fx!(0.01));
        assert_eq!(world.character(pushed)?.velocity(), Vect::ZERO);
    }
    Ok(())
}

#[test]
fn k5_a_press_crushes_a_frozen_character_until_it_lifts() -> Outcome {
    let mut world = grounded();
    let press = world.add(platform(0, 120).at(0, -60))?;
    let victim = world.add(hero(0, 0))?;
    walk_for(&mut world, victim, 0, 1);
    world.character_mut(victim)?.set_hit_stop(100);
    play(&mut world, 12, |_| {}, |world| assert_eq!(is_crushed(world, victim), world.place(press).y > fx!(-45)));
    assert!(is_crushed(&world, victim));
    assert_near(world.place(victim), (0, -21), 1);
    world.rigid_body_mut(press)?.set_linear_velocity(xy(0, -120))?;
    settle(&mut world, 12);
    assert!(!is_crushed(&world, victim));
    Ok(())
}

#[test]
fn k5_a_moving_wall_pushes_a_row_of_characters_in_every_order() {
    for speed in [180, 1200, 6000] {
        let level = |world: &mut World| {
            world.add(StaticBody::new(Shape::rectangle(40_000, 100)).at(0, 50)).unwrap();
            let wall = RigidBody::new(Shape::rectangle(10, 60)).kinematic().at(-40, -35).linear_velocity(xy(speed, 0));
            world.add(wall).unwrap();
        };
        let ends = in_every_order(level, [(0, 0), (30, 0), (60, 0)], |_, _| 0);
        assert_eq!(ends.map(|end| end.x.round().to_int() - speed * 3 / 2), [-24, -3, 18]);
    }
}

#[test]
fn k5_a_press_on_a_row_crushes_it_where_it_stands() -> Outcome {
    let mut world = grounded();
    world.add(StaticBody::new(Shape::rectangle(20, 400)).at(70, -200))?;
    world.add(RigidBody::new(Shape::rectangle(20, 200)).kinematic().at(-30, -101).linear_velocity(xy(60, 0)))?;
    let row = [world.add(hero(0, 0))?, world.add(hero(30, 0))?];
    let act = |world: &mut World| row.into_iter().for_each(|id| walk(world, id, 0));
    play(&mut world, 55, act, |world| row.into_iter().for_each(|id| assert_near(world.place(id).y, -21, TINY)));
    assert!(is_crushed(&world, row[0]));
    assert_near(world.place(row[1]) - world.place(row[0]), (20, 0), 1);
    Ok(())
}

#[test]
fn k21_a_game_may_move_each_platform_just_before_its_rider() -> Outcome {
    let mut world = empty();
    let mut add = |x| {
        Ok([world.add(platform(0, 0).at(x, 5))?.into(), world.add(hero(x, 0))?.into(), world.add(hero(x, -41))?.into()])
    };
    let groups: [[NodeId; 3]; 2] = [add(0)?, add(1000)?];
    let act = |world: &mut World| {
        for [lift, lower, upper] in groups {
            let shift = if world.tick() > 1 { xy(2, -3) } else { Vect::ZERO };
            world.node_mut(lift).unwrap().translate(shift).unwrap();
            [upper, lower].into_iter().for_each(|id| walk(world, id.into(), 0));
        }
    };
    play(&mut world, 20, act, |world| {
        groups
            .into_iter()
            .for_each(|[lift, _, upper]| assert_near(world.place(upper) - world.place(lift), (0, -67), TINY));
    });
    Ok(())
}

#[test]
fn k21_walls_and_ceilings_carry_a_character_that_clings() -> Outcome {
    for (is_ceiling, clings) in [(false, true), (true, true), (false, false), (true, false)] {
        let mut world = weightless();
        let (place, towards) = if is_ceiling { (xy(0, -71), xy(0, -60)) } else { (xy(61, 0), xy(60, 0)) };
        let block = world.add(RigidBody::new(Shape::rectangle(100, 100)).kinematic().position(place))?;
        let climber = world.add(hero(0, 21).velocity(towards))?;
        world.character_mut(climber)?.move_and_slide();
        world.step();
        world.rigid_body_mut(block)?.set_linear_velocity(xy(180, -240))?;
        // It takes hold after the slide that found the surface.
        world.character_mut(climber)?.configure(|own| {
            (own.platform_wall_layers, own.platform_ceiling_layers) = (u32::from(clings), u32::from(clings));
        })?;
        play(&mut world, 30, |world| _ = world.character_mut(climber).unwrap().move_and_slide(), |_| {});
        assert_near(world.place(climber), if clings { (90, -120) } else { (0, 0) }, fx!(0.01));

        let mut body = world.character_mut(climber)?;
        assert_eq!(body.velocity(), Vect::ZERO);
        body.set_velocity(-towards)?;
        body.move_and_slide();
        assert_near(body.velocity() + towards, if clings { (180, -240) } else { (0, 0) }, fx!(0.01));
    }
    Ok(())
}

#[test]
fn k26_a_dash_is_nudged_past_a_corner_within_its_correction() -> Outcome {
    // How far the wall's top is above the feet, or its bottom below the head if negative.
    let dash = |overlap: i32, correction: i32, way: i32| {
        let mut world = weightless();
        let y = if overlap > 0 { 70 - overlap } else { -70 - overlap };
        world.add(StaticBody::new(Shape::rectangle(100, 100)).at(100 * way, y))?;
        let dasher = world.add(hero(0, 21).dash_correction(correction).velocity(xy(600 * way, 0)))?;
        play(&mut world, 10, |world| _ = world.character_mut(dasher).unwrap().move_and_slide(), |_| {});
        Ok(world.place(dasher))
    };
    for way in [1, -1] {
        assert_near(dash(3, 4, way)?, (100 * way, -4), TINY);
        assert_near(dash(-3, 4, way)?, (100 * way, 4), TINY);
        assert_near(dash(4, 4, way)?, (39 * way, 0), TINY);
        assert_near(dash(3, 0, way)?, (39 * way, 0), TINY);
    }
    Ok(())
}
