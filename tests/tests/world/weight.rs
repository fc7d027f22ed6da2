//! Characters among dynamic bodies: blows, loads, pushes, weight and vehicles.

use crate::dimension::*;
use crate::support::*;

fn heavy(builder: CharacterBody, mass: i32, push_force: i32) -> CharacterBody {
    builder.configure(|own| (own.mass, own.push_force) = (mass.into(), push_force.into()))
}

fn slab(width: i32, height: i32, x: i32, y: i32) -> RigidBody {
    RigidBody::new(solid_of_kind(0, xy(width, height) + Vect::unit(2) * fx!(40))).at(x, y)
}

#[test]
fn k15_no_dynamic_body_moves_or_crushes_a_character_without_mass() -> Outcome {
    let shapes = [Shape::rectangle(20, 40), Shape::capsule(10, 40)];
    let throws = [
        (xy(-50, -10), xy(300, 0)),
        (xy(-150, -25), xy(3000, 0)),
        (xy(3, -156), xy(0, 0)),
        (xy(-60, -90), xy(600, 600)),
    ];
    for (shape, (from, velocity)) in shapes.iter().flat_map(|shape| throws.map(|throw| (shape, throw))) {
        for mass in [fx!(0.1), fx!(500)] {
            let mut world = grounded();
            let target = world.add(character(shape.clone()).at(0, -21))?;
            let thrown =
                world.add(cube(0, 0).position(from).mass(mass).linear_velocity(velocity).contact_monitor(true))?;
            let watch = |world: &World| {
                assert_near(world.place(target), (0, -21), TINY);
                assert!(!world.character(target).unwrap().is_crushed());
            };
            let signals = play(&mut world, 60, |world| walk(world, target, 0), watch);
            assert!(signals.contains(&enter(thrown, target)), "{from:?} missed");
        }
    }
    Ok(())
}

#[test]
fn k15_a_crate_on_its_head_stops_no_walk_jump_crouch_or_lift() -> Outcome {
    let mut world = empty();
    let (lift, bearer) = (world.add(platform(0, 0))?, world.add(hero(0, 0))?);
    let load = world.add(slab(30, 30, 2, -76).friction(1))?;
    walk_for(&mut world, bearer, 0, 60);
    walk_for(&mut world, bearer, 30, 30);
    walk_for(&mut world, bearer, -30, 30);
    assert_near(world.place(bearer), (0, -21), TINY);
    world.rigid_body_mut(lift)?.set_linear_velocity(xy(0, -120))?;
    walk_for(&mut world, bearer, 0, 60);
    assert_near(world.place(bearer), (0, -141), fx!(0.01));
    assert_near(world.place(load).y, -176, 1);
    assert!(world.character_mut(bearer)?.try_swap_shape(Shape::rectangle(18, 40), Vect::ZERO)?);
    assert_near(jump(&mut world, bearer, 300), (0, -420), fx!(0.01));
    Ok(())
}

#[test]
fn k15_loose_stones_underfoot_fling_nobody() -> Outcome {
    for mass in [0, 80] {
        let mut world = grounded();
        let walker = world.add(heavy(hero(0, 0).step_height(12), mass, 0))?;
        for stone in 0..12 {
            let shape = if stone % 3 == 0 { Shape::circle(4) } else { Shape::rectangle(8, 8) };
            world.add(RigidBody::new(shape).at(50 + stone * 11, -4).mass(fx!(0.05)))?;
        }
        play(
            &mut world,
            120,
            |world| walk(world, walker, 120),
            |world| {
                assert!(
                    world.character(walker).unwrap().real_velocity().x.abs() < fx!(240)
                        && world.place(walker).y > fx!(-39)
                );
            },
        );
        assert!(world.place(walker).x > fx!(200), "{:?}", world.place(walker));
    }
    Ok(())
}

#[test]
fn k21_a_stone_underfoot_does_not_take_a_character_off_its_platform() -> Outcome {
    let mut world = empty();
    let train = world.add(platform(600, 0))?;
    world.add(RigidBody::new(Shape::rectangle(8, 8)).at(0, -4).damping(0, 0).linear_velocity(xy(600, 0)))?;
    let rider = world.add(hero(5, -8).velocity(xy(600, 0)))?;
    world.character_mut(rider)?.teleport(xy(0, -29))?;
    walk_for(&mut world, rider, 0, 1);
    let seat = world.place(rider) - world.place(train);
    walk_for(&mut world, rider, 0, 60);
    assert_near(world.place(rider) - world.place(train), seat, fx!(0.5));
    assert_near(seat.y, -34, fx!(0.5));
    Ok(())
}

#[test]
fn k25_a_character_with_a_mass_takes_its_share_of_a_blow() -> Outcome {
    for (mass, speed, bounce) in [(80, 300, 0), (20, 300, 0), (240, 2400, 0), (80, 60, 0), (80, 300, 1)] {
        let mut world = holding(ground().friction(0));
        let target = world.add(heavy(hero(0, 0), 80, 0))?;
        let thrown = slab(40, 30, -42, -15).mass(mass).damping(0, 0).bounce(bounce).linear_velocity(xy(speed, 0));
        let thrown = world.add(thrown.contact_monitor(true))?;
        let signals = play(&mut world, 40, |world| coast(world, target), |_| {});
        assert!(signals.contains(&enter(thrown, target)));
        let (taken, left) = (world.character(target)?.velocity().x, world.velocity(thrown).x);
        assert_near(taken, fx!(1) * speed * mass * (1 + bounce) / (mass + 80), (speed / 30).max(3));
        assert_near(taken * 80 + left * mass, speed * mass, speed * mass / 50);
    }
    Ok(())
}

#[test]
fn k25_the_floor_takes_a_blow_from_above() -> Outcome {
    let mut world = grounded();
    let target = world.add(heavy(hero(0, 0), 80, 0))?;
    let load = world.add(slab(30, 30, 0, -200).mass(200))?;
    play(&mut world, 120, |world| coast(world, target), |world| assert_near(world.place(target), (0, -21), fx!(0.1)));
    assert_near(world.place(load), (0, -56), 1);
    Ok(())
}

#[test]
fn k25_a_push_brings_a_crate_up_to_the_pushers_pace_by_its_mass() -> Outcome {
    // 500 N, against a friction of half the weight.
    for (mass, expected) in [(fx!(0.05), 100), (fx!(1), 100), (fx!(50), 100), (fx!(95), 36), (fx!(110), 0)] {
        let mut world = grounded();
        let pusher = world.add(heavy(hero(0, 0), 80, 50_000))?;
        let load = world.add(slab(40, 30, 31, -15).mass(mass).damping(0, 0))?;
        play(
            &mut world,
            60,
            |world| walk(world, pusher, 100),
            |world| assert!(world.velocity(load).length() < fx!(110)),
        );
        assert_near(world.velocity(load), (expected, 0), 4);
        assert_near(world.place(load).x - world.place(pusher).x, 32, fx!(1.5));
    }
    Ok(())
}

#[test]
fn k25_a_light_crate_passes_a_push_on_and_is_not_launched_when_its_load_falls() -> Outcome {
    let mut world = holding(StaticBody::new(Shape::rectangle(400, 100)).at(0, 50));
    let pusher = world.add(heavy(hero(0, 0), 80, 50_000))?;
    let [light, load] = [world.add(slab(60, 30, 41, -15))?, world.add(slab(30, 30, 86, -15).mass(20))?];
    play(&mut world, 110, |world| walk(world, pusher, 100), |world| assert!(world.velocity(light).x < fx!(150)));
    assert!(world.place(load).y > fx!(20), "{:?}", world.place(load));
    Ok(())
}

#[test]
fn k25_a_pusher_that_accelerates_keeps_the_speed_that_the_crate_has_gathered() -> Outcome {
    let mut world = grounded();
    let pusher = world.add(heavy(hero(0, 0), 80, 50_000))?;
    let load = world.add(slab(40, 30, 31, -15).mass(5))?;
    let act = |world: &mut World| {
        let speed = world.character(pusher).unwrap().velocity().x.to_int();
        walk(world, pusher, (speed + 20).min(200));
    };
    play(&mut world, 60, act, |_| {});
    assert_near(world.velocity(load).x, 200, 10);
    Ok(())
}

#[test]
fn k25_a_light_plank_bears_a_heavy_character_who_lands_and_walks_on_it() -> Outcome {
    for plank_mass in [fx!(2), fx!(0.1)] {
        let mut world = grounded();
        for x in [-50, 50] {
            world.add(StaticBody::new(Shape::rectangle(40, 50)).at(x, -25))?;
        }
        let plank = world.add(slab(120, 10, 0, -55).mass(plank_mass))?;
        let walker = world.add(heavy(hero(-40, -160), 80, 0))?;
        for (speed, ticks) in [(0, 60), (60, 80), (0, 150)] {
            play(
                &mut world,
                ticks,
                |world| walk(world, walker, speed),
                |world| assert_near(world.place(plank), (0, -55), 1),
            );
        }
        assert_near(world.place(walker), (40, -81), 1);
        assert!(world.sleeps(plank) && world.rigid_body(plank)?.mass() == plank_mass);
    }
    Ok(())
}

#[test]
fn k25_a_see_saw_balances_a_character_as_it_does_a_crate() -> Outcome {
    for (counterweight, sign) in [(60, 1), (100, -1)] {
        let mut world = empty();
        let plank = world.add(slab(300, 10, 0, 5).mass(5))?;
        world.add(Joint::hinge(plank).at(0, 5))?;
        world.add(slab(30, 30, -100, -15).mass(counterweight).friction(1))?;
        let rider = world.add(heavy(hero(100, 0), 80, 0))?;
        walk_for(&mut world, rider, 0, 30);
        assert!((world.place(rider).y + 21) * sign > fx!(6), "{:?}", world.place(rider));
    }
    Ok(())
}

#[test]
fn k25_a_falling_plank_falls_with_its_rider_and_does_not_turn() -> Outcome {
    let mut world = empty();
    let plank = world.add(slab(200, 10, 0, 5).damping(0, 0))?;
    let rider = world.add(heavy(hero(70, 0), 80, 0))?;
    walk_for(&mut world, rider, 0, 1);
    let (speed, spin) = (world.velocity(plank).y, world.spin(plank));
    world.rigid_body_mut(plank)?.set_angular_velocity(about_z(0))?;
    walk_for(&mut world, rider, 0, 30);
    assert!(spin < fx!(0.5));
    assert_near(world.velocity(plank), (0, speed + 490), 2);
    assert_near(world.spin(plank), 0, fx!(0.01));
    assert_near(world.place(rider).y - world.place(plank).y, -26, 1);
    Ok(())
}

/// An open wagon of a tonne. Its deck is at y = −20, and the inner faces of its ends are at x = ±95.
fn wagon(speed: i32) -> RigidBody {
    let end = |x: i32| CollisionShape::new(Shape::rectangle(10, 100)).at(x, -60);
    let wagon = RigidBody::new(Shape::rectangle(400, 20)).at(0, -10).child(end(-100)).child(end(100));
    wagon.mass(1000).damping(0, 0).linear_velocity(xy(speed, 0))
}

#[test]
fn k15_a_passenger_who_walks_and_jumps_is_no_obstacle_to_its_wagon_or_the_cargo() -> Outcome {
    for (stride, mass) in [(-150, 0), (150, 0), (-150, 80)] {
        let mut world = holding(ground().friction(0));
        let wagon = world.add(wagon(600))?;
        let cargo = world.add(cube(-stride / 5, -30).linear_velocity(xy(600, 0)))?;
        let passenger = world.add(heavy(hero(0, -20), mass, 0))?;
        let act = |world: &mut World| match world.tick() {
            60 => _ = jump(world, passenger, 300),
            _ => walk(world, passenger, stride),
        };
        play(&mut world, 120, act, |world| {
            assert_near(world.velocity(wagon), (600, 0), 6);
            assert!((world.place(passenger).x - world.place(wagon).x).abs() < fx!(85));
        });
        assert_near(world.place(passenger).y, -41, fx!(0.5));
        if stride < 0 {
            assert_near(world.place(passenger).x - world.place(wagon).x, -84, fx!(0.1));
            assert_near(world.place(cargo).x - world.place(wagon).x, 30, 1);
        }
    }
    Ok(())
}

#[test]
fn k15_a_wagon_that_crashes_keeps_its_passenger_inside() -> Outcome {
    for jump_tick in [0, 12] {
        let mut world = holding(ground().friction(0));
        world.add(StaticBody::new(Shape::rectangle(100, 100)).at(650, 0))?;
        let (wagon, passenger) = (world.add(wagon(1500))?, world.add(hero(100, -20).position(xy(80, -41)))?);
        let act = |world: &mut World| match world.tick() {
            tick if tick == jump_tick && tick > 0 => _ = jump(world, passenger, 300),
            _ => coast(world, passenger),
        };
        play(&mut world, 60, act, |world| {
            assert!((world.place(passenger).x - world.place(wagon).x).abs() < fx!(85.1));
            assert!(!world.character(passenger).unwrap().is_crushed());
        });
        assert_near(world.place(wagon).x, 400, 2);
    }
    Ok(())
}

#[test]
fn k15_a_balloon_lifts_a_passenger_and_picks_one_up_until_a_ceiling_stops_it() -> Outcome {
    for height in [0, 60] {
        let mut world = empty();
        world.add(StaticBody::new(Shape::rectangle(30, 20)).at(0, -300))?;
        let basket = slab(200, 20, 0, 10).mass(1000).gravity_scale(0).damping(0, 0).linear_velocity(xy(0, -200));
        let (basket, passenger) = (world.add(basket)?, world.add(hero(0, -height))?);
        walk_for(&mut world, passenger, 0, 60);
        assert_near(world.velocity(basket), (0, -200), fx!(0.01));
        assert_near(world.place(passenger), (0, -221), fx!(0.01));
        play(
            &mut world,
            60,
            |world| walk(world, passenger, 0),
            |world| {
                assert!(!world.character(passenger).unwrap().is_crushed());
                assert!(world.place(basket).y - world.place(passenger).y > fx!(29));
            },
        );
        assert_near(world.place(passenger).y, -269, 1);
    }
    Ok(())
}

#[test]
fn k25_a_raft_sinks_by_the_weight_of_its_rider() -> Outcome {
    let mut world = empty();
    world.add(Area::new(Shape::rectangle(2000, 400)).at(0, 200).water(1000))?;
    let raft =
        world.add(RigidBody::new(solid_of_kind(0, xy(400, 40) + Vect::unit(2) * fx!(100))).at(0, -10).density(250))?;
    let rider = world.add(heavy(hero(0, -30), 400, 0))?;
    walk_for(&mut world, rider, 0, 400);
    // 400 kg of its own, and as much again, displace 20 px of water.
    assert_near(world.place(raft), (0, 0), fx!(0.5));
    assert_near(world.place(rider), (0, -41), fx!(0.5));
    world.free(rider)?;
    settle(&mut world, 400);
    assert_near(world.place(raft), (0, -10), fx!(0.5));
    Ok(())
}

#[test]
fn k15_a_dynamic_body_blocks_a_carried_character_as_it_does_a_walking_one() -> Outcome {
    for is_belt in [true, false] {
        let mut world = empty();
        let floor: NodeId = if is_belt {
            world.add(ground().surface_velocity(xy(120, 0)))?.into()
        } else {
            world.add(platform(120, 0))?.into()
        };
        let gate = world.add(slab(20, 60, 100, -40).gravity_scale(0))?;
        let rider = world.add(hero(0, 0))?;
        walk_for(&mut world, rider, 0, 90);
        assert_eq!(world.character(rider)?.floor().map(|floor| floor.collider.body), Some(floor));
        assert_near(world.place(rider), (79, -21), TINY);
        assert_near(world.place(gate), (100, -40), TINY);
    }
    Ok(())
}

#[test]
fn k15_no_missile_from_below_lifts_a_character() -> Outcome {
    let missiles = [(Shape::circle(40), fx!(500)), (Shape::circle(25), fx!(0.1)), (Shape::rectangle(60, 60), fx!(0.1))];
    for (shape, mass) in missiles {
        let mut world = empty();
        world.add(StaticBody::new(square()).at(-18, 10))?;
        let [stander, faller] = [world.add(hero(0, 0))?, world.add(hero(500, 0))?];
        for x in [33, 500] {
            world.add(RigidBody::new(shape.clone()).at(x, 200).mass(mass).linear_velocity(xy(0, -1200)))?;
        }
        let act = |world: &mut World| [stander, faller].into_iter().for_each(|id| walk(world, id, 0));
        play(&mut world, 30, act, |world| assert!([stander, faller].iter().all(|&id| world.place(id).y > fx!(-22))));
    }
    Ok(())
}

#[test]
fn k25_a_wall_behind_a_character_takes_the_blow() -> Outcome {
    let mut world = grounded();
    world.add(StaticBody::new(Shape::rectangle(20, 400)).at(21, -200))?;
    let target = world.add(heavy(hero(0, 0), 70, 0))?;
    let thrown = world.add(slab(40, 30, -100, -15).mass(700).linear_velocity(xy(3000, 0)))?;
    play(
        &mut world,
        10,
        |world| coast(world, target),
        |world| assert_near(world.character(target).unwrap().velocity(), (0, 0), 1),
    );
    assert_near(world.velocity(thrown), (0, 0), 5);
    Ok(())
}

#[test]
fn k25_a_piston_pushes_a_character_with_a_mass_through_a_crate() -> Outcome {
    let mut world = grounded();
    let piston = world.add(slab(20, 30, -70, -16).kinematic().linear_velocity(xy(100, 0)))?;
    let (load, target) = (world.add(slab(40, 30, -40, -15).mass(10))?, world.add(heavy(hero(0, 0), 70, 0))?);
    walk_for(&mut world, target, 0, 120);
    assert_near(world.place(load).x - world.place(piston).x, 30, 3);
    assert_near(world.place(target).x - world.place(load).x, 30, 3);
    Ok(())
}

#[test]
fn k25_a_wagon_shares_its_speed_with_a_character_that_drops_onto_it() -> Outcome {
    let mut world = holding(ground().friction(0));
    let wagon = world.add(slab(400, 20, -100, -10).mass(10).damping(0, 0).linear_velocity(xy(300, 0)))?;
    let rider = world.add(heavy(hero(0, -70), 70, 0))?;
    walk_for(&mut world, rider, 0, 40);
    assert_near(world.velocity(wagon).x, fx!(37.5), 2);
    Ok(())
}

#[test]
fn k25_a_row_of_light_crates_is_not_launched() -> Outcome {
    let mut world = grounded();
    let pusher = world.add(heavy(hero(0, 0), 80, 50_000))?;
    let row = [31, 72, 113].map(|x| world.add(slab(40, 30, x, -15)).unwrap());
    play(
        &mut world,
        90,
        |world| walk(world, pusher, 300),
        |world| assert!(row.iter().all(|&id| world.velocity(id).x < fx!(360))),
    );
    assert!(world.place(pusher).x > fx!(400));
    Ok(())
}

#[test]
fn k25_a_swimmer_pushes_what_floats_over_it() -> Outcome {
    let mut world = weightless();
    let (swimmer, float) = (world.add(heavy(hero(0, 21), 3, 3500))?, world.add(slab(26, 26, 0, -40).mass(2))?);
    let act = |world: &mut World| _ = jump(world, swimmer, 130);
    play(&mut world, 60, act, |_| {});
    assert_near(world.velocity(float), (0, -130), 5);
    Ok(())
}
