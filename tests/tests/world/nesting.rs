//! Bodies that are children of moving bodies, and bodies that flip, are let go or lose a shape.

use crate::dimension::*;
use crate::support::*;

#[test]
fn n7_a_car_drives_the_same_with_its_wheels_as_children() -> Outcome {
    let end = |is_nested: bool| {
        let mut world = holding(ground().friction(1));
        let chassis = world.add(RigidBody::new(Shape::rectangle(120, 20)).at(0, -45).mass(10))?;
        for x in [-45, 45] {
            let wheel = world.add(RigidBody::new(Shape::circle(20)).at(x, -20).mass(2).friction(1))?;
            world.node_mut(wheel)?.reparent(is_nested.then_some(chassis.into()), true)?;
            world.add(Joint::wheel(wheel).to(chassis).motor_speed(10).max_force(100_000))?;
        }
        settle(&mut world, 120);
        Ok(world.place(chassis))
    };
    assert!(end(false)?.x > fx!(300));
    assert_eq!(end(true)?, end(false)?);
    Ok(())
}

#[test]
fn n7_only_a_games_own_move_carries_a_dynamic_child() -> Outcome {
    for parent in [cube(0, 0), cube(0, 0).kinematic()] {
        let mut world = weightless();
        let parent = world.add(parent.linear_velocity(xy(60, 0)))?;
        let child = world.add_child(parent, cube(0, 100).child(zone(0, 100).name("grandchild")))?;
        settle(&mut world, 90);
        assert!(world.sleeps(child));
        assert_eq!([world.place(child), world.place(world.find("grandchild").unwrap())], [xy(0, 100), xy(0, 200)]);
        world.node_mut(parent)?.translate(xy(5, 0))?;
        assert_eq!(world.place(child), xy(5, 100));
    }
    Ok(())
}

#[test]
fn n7_a_kinematic_child_arrives_with_its_parent_and_keeps_its_own_spin() -> Outcome {
    for hull in [cube(0, 0), cube(0, 0).kinematic()] {
        let mut world = empty();
        let hull = world.add(hull.linear_velocity(xy(600, -300)))?;
        // It is sunk into the hull, and yet does not hold it.
        let turret = world.add_child(hull, cube(0, -15).kinematic().angular_velocity(about_z(1)))?;
        let barrel = world.add_child(turret, RigidBody::new(Shape::circle(2)).kinematic().at(30, 0))?;
        play(
            &mut world,
            60,
            |_| {},
            |world| {
                assert_near(world.place(turret) - world.place(hull), (0, -15), TINY);
                let drawn = |id| world.node(id).unwrap().render_transform(fx!(0.5)).position;
                assert_near(drawn(turret) - drawn(hull), (0, -15), TINY);
                let tip = world.place(barrel);
                assert_eq!(world.bodies_at(tip.x, tip.y), [NodeId::from(barrel)]);
            },
        );
        assert_near(world.velocity(hull).x, 600, TINY);
        assert_near(world.place(barrel) - world.place(turret), xy(Fx::ONE.cos(), Fx::ONE.sin()) * fx!(30), fx!(0.01));
    }
    Ok(())
}

#[test]
fn n7_a_kinematic_child_strikes_at_its_parents_speed() -> Outcome {
    let mut world = weightless();
    let hull = world.add(cube(0, 0).linear_velocity(xy(600, 0)))?;
    world.add_child(hull, cube(40, 0).kinematic())?;
    let struck = world.add(cube(200, 0))?;
    settle(&mut world, 30);
    assert_near(world.velocity(struck), (600, 0), 1);
    Ok(())
}

#[test]
fn n7_a_passenger_who_is_a_child_of_its_train_stops_at_the_walls() -> Outcome {
    for is_kinematic in [true, false] {
        let mut world = holding(ground().friction(0));
        let end = |x: i32| CollisionShape::new(Shape::rectangle(10, 100)).at(x, -60);
        let train = RigidBody::new(Shape::rectangle(400, 20)).at(0, -10).child(end(-100)).child(end(100));
        let train = train.damping(0, 0).linear_velocity(xy(300, 0));
        let train = world.add(if is_kinematic { train.kinematic() } else { train })?;
        let passenger = world.add_child(train, hero(0, -10))?;
        for (speed, stop) in [(-150, -84), (150, 84)] {
            walk_for(&mut world, passenger, speed, 90);
            assert_near(world.place(passenger) - world.place(train), (stop, -31), fx!(0.1));
        }
        assert_near(world.velocity(train), (300, 0), fx!(0.1));
    }
    Ok(())
}

#[test]
fn n7_what_a_character_holds_as_a_child_does_not_block_it() -> Outcome {
    let mut world = grounded();
    let bearer = world.add(hero(0, 0).child(cube(15, -5).kinematic()))?;
    walk_for(&mut world, bearer, 120, 30);
    assert_near(world.place(bearer), (60, -21), TINY);
    Ok(())
}

#[test]
fn n7_a_character_that_flips_stays_on_its_own_side_of_a_wall() -> Outcome {
    let mut world = grounded();
    world.add(StaticBody::new(Shape::rectangle(4, 400)).at(102, -200))?;
    let trunk = CollisionShape::new(Shape::rectangle(40, 48)).at(-16, 0);
    let beast = world.add(
        CharacterBody::empty().child(trunk).at(0, -25).safe_margin(1).configure(|own| own.up_direction = xy(0, -1)),
    )?;
    walk_for(&mut world, beast, 200, 60);
    assert_near(world.place(beast).x, 95, TINY);
    world.node_mut(beast)?.set_scale(stretch(-1, 1))?;
    assert_near(world.place(beast), (63, -25), TINY);
    walk_for(&mut world, beast, 0, 2);
    assert_near(world.place(beast), (63, -25), TINY);
    // In the open it turns on the spot.
    world.node_mut(beast)?.set_scale(stretch(1, 1))?;
    assert_near(world.place(beast), (63, -25), TINY);
    Ok(())
}

#[test]
fn n7_mirroring_a_parent_places_its_kinematic_child_at_once() -> Outcome {
    let mut world = weightless();
    let fighter = world.add(hero(0, 21).collision_layer(2).collision_mask(2))?;
    let shield = world.add_child(fighter, cube(60, 0).kinematic())?;
    let bystander = world.add(ball(39, 0))?;
    settle(&mut world, 2);
    world.node_mut(fighter)?.set_scale(stretch(-1, 1))?;
    assert_eq!(world.bodies_at(-60, 0), [NodeId::from(shield)]);
    settle(&mut world, 2);
    assert_eq!(world.velocity(bystander), Vect::ZERO);
    Ok(())
}

#[test]
fn n5_a_body_that_gains_or_loses_a_shape_keeps_the_velocity_of_its_points() -> Outcome {
    let mut world = weightless();
    let body = world.add(cube(0, 0).angular_velocity(about_z(5)).linear_velocity(xy(7, 0)))?;
    let at_origin = |world: &World| world.rigid_body(body).unwrap().velocity_at(world.place(body));
    let far_end = world.add_child(body, CollisionShape::new(square()).at(100, 0))?;
    assert_near(world.velocity(body), (7, 250), fx!(0.01));
    settle(&mut world, 10);
    let before = at_origin(&world);
    world.free(far_end)?;
    assert_near(world.velocity(body), before, fx!(0.01));

    let bare = world.add(RigidBody::empty().angular_velocity(about_z(5)))?;
    world.add_child(bare, CollisionShape::new(square()).at(100, 0))?;
    assert_eq!(world.velocity(bare), Vect::ZERO);
    Ok(())
}

#[test]
fn n5_a_character_that_leaves_its_parent_in_the_air_keeps_its_speed() -> Outcome {
    let mut world = empty();
    let bird = world.add(cube(0, 0).kinematic().linear_velocity(xy(300, -60)))?;
    let prey = world.add_child(bird, hero(0, 60))?;
    settle(&mut world, 10);
    world.node_mut(prey)?.reparent(None, true)?;
    assert_near(world.character(prey)?.velocity(), (300, -60), fx!(0.01));
    Ok(())
}

#[test]
fn n5_a_carried_body_that_turns_dynamic_keeps_the_velocity_of_its_last_step() -> Outcome {
    for (rests, thrown, expected) in [(0, None, 200), (1, None, 0), (0, Some(-50), -50)] {
        let mut world = grounded();
        let runner = world.add(hero(0, 0))?;
        let load = world.add_child(runner, cube(0, -60).kinematic())?;
        walk_for(&mut world, runner, 200, 10);
        walk_for(&mut world, runner, 0, rests);
        world.node_mut(load)?.reparent(None, true)?;
        let mut load = world.rigid_body_mut(load)?;
        load.set_collision_layer(2);
        thrown.map(|speed| load.set_linear_velocity(xy(speed, 0))).transpose()?;
        load.set_mode(BodyMode::Dynamic)?;
        assert_near(load.linear_velocity(), (expected, 0), TINY);
    }

    let mut world = weightless();
    let wheel = world.add(cube(0, 0).kinematic().angular_velocity(about_z(2)))?;
    let stone = world.add_child(wheel, cube(100, 0).kinematic())?;
    settle(&mut world, 1);
    world.rigid_body_mut(stone)?.set_mode(BodyMode::Dynamic)?;
    assert_near(world.velocity(stone), (-3, 200), 1);
    assert_near(world.spin(stone), 2, fx!(0.01));
    Ok(())
}

#[test]
fn n7_a_wall_stops_a_character_that_is_a_child_of_its_platform() -> Outcome {
    for (speed, hit_stop) in [(1200, 0), (300, 100)] {
        let mut world = empty();
        world.add(StaticBody::new(Shape::rectangle(4, 60)).at(100, -35))?;
        let train = world
            .add(platform(speed, 0).at(-200, 5).child(CollisionShape::new(Shape::rectangle(600, 10)).at(-600, 0)))?;
        let rider = world.add_child(train, hero(200, -5))?;
        world.body_mut(rider)?.set_hit_stop(hit_stop);
        walk_for(&mut world, rider, 0, 25);
        assert_near(world.place(rider), (87, -21), TINY);
    }
    Ok(())
}

#[test]
fn n7_a_rider_is_carried_once_in_the_tick_in_which_its_parent_changes() -> Outcome {
    for is_before_slide in [true, false] {
        let mut world = empty();
        let (train, rider) = (world.add(platform(300, 0))?, world.add(hero(0, 0))?);
        let act = |world: &mut World| {
            let parent = (world.tick() % 6 < 3).then_some(train.into());
            for is_slide in [!is_before_slide, is_before_slide] {
                if is_slide {
                    walk(world, rider, 0)
                } else {
                    world.node_mut(rider).unwrap().reparent(parent, true).unwrap()
                }
            }
        };
        play(&mut world, 14, act, |world| assert_near(world.place(rider) - world.place(train), (0, -26), TINY));
        world.node_mut(rider)?.reparent(None, true)?;
        assert_near(jump(&mut world, rider, 400), (300, -400), TINY);
    }
    Ok(())
}

#[test]
fn n7_flipping_on_a_slope_moves_a_character_only_up_and_down() -> Outcome {
    let mut world = holding(StaticBody::new(Shape::polygon([(-400, -200), (400, 200), (-400, 200)])));
    let beast = world.add(character(Shape::capsule(8, 32)).at(0, -40))?;
    let shape = world.first_shape(beast);
    world.node_mut(shape)?.set_position(xy(5, 0))?;
    walk_for(&mut world, beast, 0, 30);
    let start = world.place(beast);
    for sign in [-1, 1, -1, 1] {
        world.node_mut(beast)?.set_scale(stretch(sign, 1))?;
        walk_for(&mut world, beast, 0, 1);
        assert!(world.character(beast)?.is_on_floor());
    }
    assert_near(world.place(beast), start, fx!(0.01));
    Ok(())
}
