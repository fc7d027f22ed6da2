//! Rigid bodies: mass, forces, materials, rest, sleep and sweeps.

use crate::dimension::*;
use crate::support::*;

/// Per kilogram, of a disc or a sphere of radius 10.
const BALL_INERTIA: Fx = by_dimension(fx!(50), fx!(40));

#[test]
fn bodies_have_the_documented_defaults() -> Outcome {
    let mut world = empty();
    let id = world.add(RigidBody::new(square()))?;
    let body = world.rigid_body(id)?;
    let own = body.settings();
    assert_eq!([own.mass, own.gravity_scale, own.linear_damp, own.angular_damp], [fx!(1), fx!(1), fx!(0.1), fx!(0.3)]);
    assert!(own.can_sleep && !own.contact_monitor && !own.ccd && !body.is_sleeping() && own.axis_locks.is_empty());
    assert_eq!((own.mode, body.material()), (BodyMode::Dynamic, Material::new(Fx::HALF, 0)));
    Ok(())
}

#[test]
fn b1_center_of_mass_and_inertia_follow_from_the_shapes() -> Outcome {
    let shape = CollisionShape::new;
    // The center's x, and the moment of inertia per kilogram.
    let cases = [
        (vec![shape(Shape::circle(10))], 0, BALL_INERTIA),
        (vec![shape(Shape::rectangle(60, 30)).rotation(about_z(Fx::ONE))], 0, fx!(375)),
        (vec![shape(Shape::capsule(10, 40))], 0, by_dimension(fx!(140.67), fx!(121))),
        (vec![shape(Shape::polygon([(0, -30), (0, 30), (90, 0)]))], 30, fx!(600)),
        (vec![shape(Shape::rectangle(20, 40)).at(10, 0), shape(Shape::rectangle(40, 40)).at(40, 0)], 30, fx!(1300) / 3),
    ];
    for (shapes, center, inertia) in cases {
        let mut world = weightless();
        let id = world.add(shapes.into_iter().fold(RigidBody::empty().mass(2), RigidBody::child))?;
        world.rigid_body_mut(id)?.apply_torque_impulse(about_z(inertia * 2));
        assert_near(world.spin(id), 1, fx!(0.001));
        world.run(30);
        assert_near(world.rigid_body(id)?.center_of_mass(), (center, 0), TINY);
    }
    Ok(())
}

#[test]
fn b2_gravity_is_scaled_and_damping_is_exponential() -> Outcome {
    let mut world = empty();
    let rising = world.add(ball(0, 0).gravity_scale(fx!(-0.5)))?;
    let damped = ball(100, 0).gravity_scale(0).damping(1, 2).linear_velocity(xy(1000, 0)).angular_velocity(about_z(10));
    let damped = world.add(damped)?;
    world.run(60);
    assert_near(world.velocity(rising), (0, -490), TINY);
    assert_near(world.velocity(damped), (fx!(367.8794), 0), fx!(0.001));
    assert_near(world.spin(damped), fx!(1.35335), TINY);
    Ok(())
}

#[test]
fn b3_forces_last_one_step_and_impulses_act_at_once() -> Outcome {
    let mut world = weightless();
    let off_center = RigidBody::empty().child(CollisionShape::new(Shape::circle(10)).at(30, 0));
    let id = world.add(off_center.mass(2).damping(0, 0))?;
    let mut body = world.rigid_body_mut(id)?;
    body.apply_central_impulse(xy(0, 20));
    assert_eq!((body.linear_velocity(), body.angular_velocity()), (xy(0, 10), about_z(0)));
    // What adds a radian a second.
    let moment = BALL_INERTIA * 2;
    let at = xy(moment / 20 + 30, 0);
    body.apply_impulse(xy(0, 20), at)?;
    assert_near(body.angular_velocity(), about_z(1), TINY);
    body.apply_central_force(xy(1200, 0));
    body.apply_force(xy(0, 1200), at)?;
    body.apply_torque(about_z(moment * 60));
    assert_eq!(body.linear_velocity(), xy(0, 20));
    for _ in 0..2 {
        world.step();
        assert_near(world.velocity(id), (10, 30), TINY);
        assert_near(world.spin(id), 3, TINY);
    }
    Ok(())
}

#[test]
fn b4_locks_are_in_world_axes_and_hold_against_forces_and_contacts() -> Outcome {
    for lock in [AxisLocks::LINEAR_X, AxisLocks::LINEAR_Y, AxisLocks::ANGULAR_Z] {
        let mut world = weightless();
        let id = world.add(cube(0, 0).rotation(about_z(Fx::ONE)).axis_locks(lock))?;
        world.add(ball(-40, -33).mass(5).linear_velocity(xy(200, 200)))?;
        let before = world.node(id)?.rotation();
        for _ in 0..30 {
            world.rigid_body_mut(id)?.apply_force(xy(50, 20), xy(5, -5))?;
            world.rigid_body_mut(id)?.apply_impulse(xy(1, 1), xy(5, -5))?;
            world.step();
        }
        let held = [world.place(id).x == Fx::ZERO, world.place(id).y == Fx::ZERO, world.node(id)?.rotation() == before];
        assert_eq!(held, [AxisLocks::LINEAR_X, AxisLocks::LINEAR_Y, AxisLocks::ANGULAR_Z].map(|axis| axis == lock));
    }
    Ok(())
}

#[test]
fn b5_friction_is_the_geometric_mean() -> Outcome {
    let mut world = empty();
    world.add(ground().friction(fx!(0.8)))?;
    let slider = world.add(cube(0, -10).friction(fx!(0.05)).linear_velocity(xy(300, 0)))?;
    world.run(60);
    assert_near(world.velocity(slider), (300 - 196, 0), 2);
    Ok(())
}

#[test]
fn b5_bounce_is_the_larger_and_needs_a_meter_a_second() -> Outcome {
    let (low, high) = (fx!(0.2), fx!(0.5));
    for (own, other, speed, rebound) in [(low, high, 200, 100), (high, low, 110, 55), (high, high, 90, 0)] {
        let mut world = weightless();
        world.add(ground().bounce(other))?;
        let body = world.add(ball(0, -30).bounce(own).linear_velocity(xy(0, speed)))?;
        world.run(25);
        assert_near(world.velocity(body), (0, -rebound), 1);
    }
    Ok(())
}

/// How far a box sinks under 20 times its weight, once both have gone to sleep.
fn sinking_in(mut world: World) -> Outcome<Fx> {
    world.add(ground())?;
    let (bottom, top) = (world.add(cube(0, -10))?, world.add(cube(0, -30).mass(20))?);
    world.run(240);
    assert!(world.sleeps(bottom) && world.sleeps(top));
    Ok(world.place(bottom).y + 10)
}

#[test]
fn b6_a_loaded_body_sinks_at_most_a_centimeter() -> Outcome {
    sinking_in(empty()).map(|depth| assert_near(depth, 0, 1))
}

#[test]
fn x7_tight_rest_sinks_about_a_millimeter_and_still_sleeps() -> Outcome {
    sinking_in(world_with(|settings| settings.tight_rest = true)).map(|depth| assert_near(depth, 0, fx!(0.12)))
}

#[test]
fn b6_a_ball_rests_and_a_tipped_box_falls_onto_a_face() -> Outcome {
    let mut world = grounded();
    let resting = world.add(ball(333, -10).can_sleep(false))?;
    let tipped = world.add(cube(0, -15).rotation(degrees(40)))?;
    world.run(300);
    assert_eq!((world.place(resting).x, world.node(resting)?.rotation().angle()), (fx!(333), Fx::ZERO));
    assert_near(world.node(tipped)?.rotation().angle(), 0, fx!(0.01));
    assert_near(world.place(tipped).y, -10, fx!(0.2));
    Ok(())
}

#[test]
fn b7_sleep_takes_the_rest_time_with_every_point_slow() -> Outcome {
    let mut world = weightless();
    let slow = world.add(ball(0, 0).linear_velocity(xy(fx!(4.9), 0)))?;
    world.add(ball(0, 100).linear_velocity(xy(fx!(5.1), 0)))?;
    world
        .add(RigidBody::new(Shape::rectangle(200, 2)).at(0, 400).damping(0, 0).angular_velocity(about_z(fx!(0.06))))?;
    world.add(ball(0, 200).can_sleep(false))?;
    assert_eq!(world.run(REST - 1), []);
    assert_eq!(world.run(1), [sleep_change(slow)]);
    assert_eq!((world.velocity(slow), world.run(100)), (Vect::ZERO, vec![]));

    let mut restless = world_with(|settings| (settings.allow_sleep, settings.gravity) = (false, Vect::ZERO));
    restless.add(ball(0, 0))?;
    assert_eq!(restless.run(100), []);
    Ok(())
}

#[test]
fn b7_touching_bodies_sleep_together_and_can_be_forced() -> Outcome {
    let mut world = grounded();
    let (bottom, top) = (world.add(cube(0, -10))?, world.add(cube(0, -30).can_sleep(false))?);
    assert_eq!(world.run(100), []);
    world.rigid_body_mut(top)?.configure(|own| own.can_sleep = true)?;
    assert_eq!(world.run(REST + 1), [sleep_change(bottom), sleep_change(top)]);
    world.rigid_body_mut(top)?.set_sleeping(false);
    assert!(!world.sleeps(bottom) && !world.sleeps(top));

    let falling = world.add(cube(100, -500))?;
    world.run(5);
    world.rigid_body_mut(falling)?.set_sleeping(true);
    let place = world.place(falling);
    assert_eq!(world.run(5), [sleep_change(falling)]);
    assert_eq!((world.place(falling), world.velocity(falling)), (place, Vect::ZERO));
    Ok(())
}

#[test]
fn b8_each_disturbance_wakes_a_sleeper() -> Outcome {
    type Disturbance = fn(&mut World, RigidBodyId, NodeId) -> Outcome;
    let disturbances: [Disturbance; 17] = [
        |world, body, _| world.rigid_body_mut(body)?.apply_force(xy(1, 0), Vect::ZERO),
        |world, body, _| world.rigid_body_mut(body)?.apply_impulse(xy(1, 0), Vect::ZERO),
        |world, body, _| world.rigid_body_mut(body).map(|mut body| body.apply_torque(about_z(1))),
        |world, body, _| world.rigid_body_mut(body)?.set_linear_velocity(Vect::ZERO),
        |world, body, _| world.rigid_body_mut(body)?.set_angular_velocity(about_z(1)),
        |world, body, _| world.node_mut(body)?.translate(xy(1, 0)),
        |world, body, _| world.rigid_body_mut(body)?.set_mass(2),
        |world, body, _| world.body_mut(body).map(|mut body| body.set_collision_mask(3)),
        |world, _, _| world.add(ball(-21, -10).linear_velocity(xy(200, 0))).map(drop),
        |world, _, _| world.add(ball(-21, -11).kinematic().linear_velocity(xy(200, 0))).map(drop),
        |world, _, floor| world.node_mut(floor)?.translate(xy(0, 50)),
        |world, _, floor| world.body_mut(floor)?.set_shape(square()),
        |world, _, floor| world.body_mut(floor).map(|mut floor| floor.set_collision_layer(2)),
        |world, _, floor| world.node_mut(floor).map(|mut floor| floor.set_process_mode(ProcessMode::Disabled)),
        |world, _, floor| world.free(floor),
        |world, _, floor| world.free(world.first_shape(floor)),
        |world, body, floor| world.body_mut(floor)?.add_collision_exception_with(body),
    ];
    let mut settled = grounded();
    let (body, floor) = (settled.add(cube(0, -10))?, settled.find("ground").unwrap());
    settled.run(REST + 30);
    settled.add(ball(300, -50))?;
    settled.add(zone(0, 0))?;
    settled.run(30);
    assert!(settled.sleeps(body));
    for (index, disturb) in disturbances.into_iter().enumerate() {
        let mut world = settled.clone();
        disturb(&mut world, body, floor)?;
        assert!(world.run(1).contains(&sleep_change(body)) && !world.sleeps(body), "disturbance {index}");
    }
    Ok(())
}

#[test]
fn b9_slow_bodies_are_unaffected() -> Outcome {
    let [swept, unswept] = [true, false].map(|continuous| {
        let mut world = world_with(|settings| settings.enable_continuous = continuous);
        world.add(ground()).unwrap();
        let body = world.add(ball(0, -40).linear_velocity(xy(100, 0))).unwrap();
        world.run(60);
        (world.place(body), world.velocity(body))
    });
    assert_eq!(swept, unswept);
    Ok(())
}

fn one_way_world() -> World {
    let mut world = empty();
    let platform = one_way(Shape::rectangle(200, 16));
    world.add(StaticBody::empty().at(0, 8).child(platform)).unwrap();
    world
}

#[test]
fn k23_a_rigid_body_lands_on_a_one_way_shape_from_above_or_after_rising_through() -> Outcome {
    for (y, speed) in [(-10, 0), (-40, 0), (-100, 200), (60, -500)] {
        let mut world = one_way_world();
        let body = world.add(cube(0, y).linear_velocity(xy(0, speed)))?;
        world.run(REST + 120);
        assert_near(world.place(body).y, -10, fx!(0.1));
        assert!(world.sleeps(body));
    }
    Ok(())
}

#[test]
fn k23_a_hard_landing_on_a_one_way_shape_ends_as_on_a_solid_one() {
    let solid = StaticBody::new(Shape::rectangle(200, 16)).at(0, 8);
    // In 3D a flat landing this hard sets a free box tumbling, which magnifies the least difference.
    let locks = by_dimension(AxisLocks::empty(), AxisLocks::ANGULAR_X | AxisLocks::ANGULAR_Y | AxisLocks::ANGULAR_Z);
    for (y, speed) in (-500..-400).step_by(3).flat_map(|y| [(y, 600), (y, 1500), (y, 6000)]) {
        let [one_way, solid] = [one_way_world(), holding(solid.clone())].map(|mut world| {
            let body = world.add(cube(0, y).axis_locks(locks).linear_velocity(xy(0, speed))).unwrap();
            world.run(120);
            world.place(body)
        });
        assert_near(one_way, solid, fx!(0.1));
    }
}

#[test]
fn k23_from_the_side_or_below_a_rigid_body_gets_no_contact() -> Outcome {
    for (x, y, velocity) in [(-130, 0, xy(180, 0)), (130, 12, xy(-180, 0)), (0, 50, xy(0, -180))] {
        let mut world = one_way_world();
        let body = world.add(cube(x, y).gravity_scale(0).contact_monitor(true).linear_velocity(velocity))?;
        assert_eq!(world.run(60), []);
        assert_near(world.velocity(body), velocity, TINY);
    }
    let mut world = one_way_world();
    let short_jump = world.add(cube(0, 40).linear_velocity(xy(0, -280)))?;
    world.run(60);
    assert!(world.place(short_jump).y > fx!(100));
    Ok(())
}

#[test]
fn k23_up_is_local_and_queries_and_areas_ignore_the_flag() -> Outcome {
    let mut world = one_way_world();
    let platform = world.bodies_at(0, 8)[0];
    let area = world.add(zone(0, 60))?;
    assert_near(world.ray((0, 100), (0, 0)).unwrap().position, (0, 16), TINY);
    world.node_mut(platform)?.set_scale(stretch(1, -1))?;
    let falling = world.add(cube(-80, -30))?;
    let rising = world.add(cube(80, 60).gravity_scale(-1))?;
    world.run(60);
    assert!(world.place(falling).y > fx!(100));
    assert_near(world.place(rising).y, 26, 1);
    assert_eq!(world.overlaps(area), [platform]);
    Ok(())
}

#[test]
fn k23_a_rigid_body_rides_a_rising_one_way_shape() -> Outcome {
    for speed in [60, 240, 720] {
        let mut world = empty();
        let platform = one_way(Shape::rectangle(200, 16));
        let lift = world.add(RigidBody::empty().kinematic().at(0, 8).linear_velocity(xy(0, -speed)).child(platform))?;
        let body = world.add(cube(0, -60).contact_monitor(true))?;
        assert_eq!(world.run(300).last(), Some(&enter(body, lift)));
        assert_near((world.place(body) - world.place(lift)).y, -18, 1);
    }
    Ok(())
}

#[test]
fn b8_a_sleeper_follows_a_support_that_moves_or_goes() -> Outcome {
    for mode in [BodyMode::Dynamic, BodyMode::Kinematic] {
        let mut settled = grounded();
        let support = settled.add(cube(0, -10).configure(|own| own.mode = mode))?;
        let body = settled.add(cube(0, -30))?;
        settled.run(REST + 60);
        assert!(settled.sleeps(body));
        let mut worlds = [(); 3].map(|()| settled.clone());
        worlds[0].free(support)?;
        worlds[1].body_mut(support)?.teleport(xy(500, -10))?;
        worlds[2].node_mut(support)?.translate(xy(500, 0))?;
        for mut world in worlds {
            world.run(120);
            assert_near(world.place(body).y, -10, 1);
        }
    }
    Ok(())
}

#[test]
fn a_slow_body_beside_scenery_that_is_edited_in_every_tick_still_meets_a_wall() -> Outcome {
    let mut world = weightless();
    let shaken = world.add(StaticBody::new(Shape::rectangle(400, 4)).at(0, 14))?;
    world.add(block(50, -5))?;
    let creeper = world.add(cube(0, 0).linear_velocity(xy(12, 0)))?;
    for tick in 0..240 {
        world.node_mut(shaken)?.set_position(xy(tick % 2, 14))?;
        world.step();
    }
    assert_near(world.place(creeper).x, 30, 1);
    Ok(())
}
