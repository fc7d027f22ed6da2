//! Bodies that move together, whose contacts are carried along instead of being found again.

use crate::dimension::*;
use crate::support::*;

/// A kinematic box of four or six walls, 200 px across inside.
pub fn drum(spin: Fx) -> RigidBody {
    let sides = (0..Vect::AXES).flat_map(|axis| [-1, 1].map(|side| (axis, side)));
    sides.fold(RigidBody::empty().kinematic().angular_velocity(about_z(spin)), |drum, (axis, side)| {
        let wall =
            CollisionShape::new(Shape::rectangle(100, 100)).scale(Vect::splat(fx!(3)) - Vect::unit(axis) * fx!(2));
        drum.child(wall.position(Vect::unit(axis) * Fx::from(side * 150)))
    })
}

#[test]
fn a_heap_in_a_turning_drum_stays_inside_and_apart() -> Outcome {
    for body in [cube, ball] {
        let mut world = empty();
        let drum = world.add(drum(fx!(1.5)))?;
        let heap = (0..36).map(|index| world.add(body(index % 6 * 25 - 60 + index / 6, index / 6 * 25 - 60)));
        let heap = heap.collect::<Outcome<Vec<_>>>()?;
        for _ in 0..240 {
            world.step();
            let frame = world.node(drum)?.global_rotation();
            for (index, &body) in heap.iter().enumerate() {
                let place = world.place(body);
                assert!(frame.unrotate(place).max_norm() < fx!(93), "{place} is in a wall");
                assert!(heap[..index].iter().all(|&other| world.place(other).distance_to(place) > fx!(15)));
            }
        }
    }
    Ok(())
}

#[test]
fn a_small_wall_that_is_dropped_as_a_whole_is_no_crowd_and_lands_dead() -> Outcome {
    let mut world = grounded();
    let bricks = (0..12).map(|index| world.add(cube(index % 4 * 20 + index / 4 * 5, -210 - index / 4 * 20)));
    let bricks = bricks.collect::<Outcome<Vec<_>>>()?;
    for _ in 0..90 {
        world.step();
        assert!(bricks.iter().all(|&brick| world.velocity(brick).y > fx!(-30)), "at tick {}", world.tick());
    }
    Ok(())
}

#[test]
fn a_stack_that_is_whirled_round_keeps_its_spacing() -> Outcome {
    let mut world = weightless();
    world.add(drum(fx!(3)))?;
    let whirling = |x: i32| cube(x, 0).linear_velocity(xy(0, 3 * x)).angular_velocity(about_z(3));
    let (outer, inner) = (world.add(whirling(90))?, world.add(whirling(70))?);
    world.run(30);
    for _ in 0..300 {
        world.step();
        let spacing = world.node(outer)?.global_rotation().unrotate(world.place(outer) - world.place(inner));
        assert_near(spacing.x, 20, fx!(0.1));
    }
    Ok(())
}

#[test]
fn a_box_that_slides_off_another_in_flight_loses_its_support_at_the_edge() -> Outcome {
    let mut world = weightless();
    let raft = RigidBody::new(Shape::rectangle(100, 20)).mass(10_000).damping(0, 0).friction(0);
    let raft = world.add(raft.linear_velocity(xy(600, 0)))?;
    let rider = world.add(cube(0, -20).linear_velocity(xy(630, 0)))?;
    let sunk_after = |world: &mut World, ticks| {
        play(world, ticks, |world| world.rigid_body_mut(rider).unwrap().apply_central_force(xy(0, 980)), |_| ());
        (world.place(rider) - world.place(raft)).y + 20
    };
    assert_near(sunk_after(&mut world, 95), 0, fx!(0.3));
    assert!(sunk_after(&mut world, 45) > fx!(40));
    Ok(())
}

#[test]
fn a_body_that_is_put_to_sleep_in_flight_is_met_where_it_stopped() -> Outcome {
    for ticks in 1..12 {
        let mut world = weightless();
        let sleeper = world.add(cube(0, 0).linear_velocity(xy(600, 0)))?;
        let other = world.add(cube(145, 0).linear_velocity(xy(-60, 0)))?;
        world.run(ticks);
        world.rigid_body_mut(sleeper)?.set_sleeping(true);
        for _ in 0..120 {
            world.step();
            assert!((world.place(other) - world.place(sleeper)).x > fx!(19.4), "after {ticks} ticks");
        }
    }
    Ok(())
}

#[test]
fn each_shape_of_a_turning_kinematic_body_meets_what_it_comes_round_to() -> Outcome {
    for spin in [fx!(0.5), fx!(4), fx!(40)] {
        let mut world = weightless();
        let paddle = |x| CollisionShape::new(square()).at(x, 0);
        world.add(
            RigidBody::empty().kinematic().angular_velocity(about_z(spin)).child(paddle(-200)).child(paddle(200)),
        )?;
        let (struck, spared) = (world.add(ball(0, 200).can_sleep(false))?, world.add(ball(0, 170).can_sleep(false))?);
        world.run((fx!(100) / spin).ceil().to_int() as u32);
        assert!(world.velocity(struck).x < -spin * 100, "{} at {spin} rad/s", world.velocity(struck));
        assert_eq!(world.place(spared), xy(0, 170));
    }
    Ok(())
}
