//! Rigid bodies that roll and slide over bends, seams, one-way tiles and belts.

use crate::dimension::*;
use crate::support::*;

/// Level ground up to x = 0, and then a slope that climbs by `rise` in 4,000 px: as one shape, and as two flush bodies.
fn bent_grounds(rise: i32) -> [World; 2] {
    let mut blocks = holding(StaticBody::new(Shape::polygon([(-1000, 0), (0, 0), (0, 400), (-1000, 400)])).friction(0));
    let slope = Shape::polygon([(0, 0), (4000, -rise), (4000, 400), (0, 400)]);
    blocks.add(StaticBody::new(slope).friction(0)).unwrap();
    [holding(StaticBody::new(Shape::polyline([(-1000, 0), (0, 0), (4000, -rise)])).friction(0)), blocks]
}

#[test]
fn b9_over_a_bend_a_body_follows_the_surface() -> Outcome {
    // A rise of 140 is 2°.
    for (rise, speed, start) in [140, -140].into_iter().flat_map(|rise| (0..9).map(move |n| (rise, 300 << (n / 3), n)))
    {
        for (mut world, body) in
            bent_grounds(rise).into_iter().flat_map(|own| [(own.clone(), ball(0, 0)), (own, cube(0, 0))])
        {
            let body = world.add(body.at(-100 - start * 3, -10).linear_velocity(xy(speed, 0)))?;
            while world.place(body).x < fx!(100) {
                world.step();
                let (velocity, climb) = (world.velocity(body), -world.place(body).y - 10);
                assert!(-velocity.y / velocity.x < fx!(0.045), "{rise} {speed} {start}: {velocity:?}");
                let free_speed = (Fx::from(speed * speed) - climb * 2 * 980).sqrt();
                assert_near(velocity.length() / free_speed, 1, fx!(0.005));
            }
        }
    }
    Ok(())
}

#[test]
fn b9_a_jointed_cart_follows_a_bend_too() -> Outcome {
    for (start, mut world) in (0..5).flat_map(|start| bent_grounds(140).map(|world| (-200 - start * 7, world))) {
        let velocity = xy(1500, 0);
        let cart = world.add(RigidBody::new(Shape::rectangle(80, 6)).at(start, -10).linear_velocity(velocity))?;
        for x in [start - 40, start + 40] {
            let wheel = world.add(ball(x, -10).linear_velocity(velocity))?;
            world.add(Joint::hinge(wheel).to(cart).at(x, -10))?;
        }
        for _ in 0..30 {
            world.step();
            assert!(-world.velocity(cart).y < fx!(75), "{start}: {:?}", world.velocity(cart));
        }
        assert!(world.velocity(cart).x > fx!(1400));
    }
    Ok(())
}

#[test]
fn b9_a_body_that_lands_at_a_slant_does_not_trip_on_tiles() -> Outcome {
    for (start, is_one_way) in (0..16).zip([false, true].into_iter().cycle()) {
        let mut world = tile_row(is_one_way)?;
        let body = world.add(cube(start, -50).friction(0).linear_velocity(xy(1500, 900)))?;
        world.run(30);
        assert_near(world.velocity(body), (1500, 0), 2);
    }
    Ok(())
}

/// Thin tiles 16 px wide, whose tops are at y = 0.
fn tile_row(is_one_way: bool) -> Outcome<World> {
    let (size, top) = (Vect::splat(fx!(16)), by_dimension(0, 12));
    let tile = Tile::block(xy(0, top), size.slide(xy(0, 1)) + xy(0, top + 4)).one_way(is_one_way);
    let counts: Cell = std::array::from_fn(|axis| [200, 1, 20][axis]);
    let row = Grid::new(counts, size, [tile])?.with_cells(vec![1; counts.iter().product::<i32>() as usize])?;
    let corner = xy(-1600, by_dimension(0, 16)) - Vect::unit(2) * 160;
    Ok(holding(StaticBody::empty().child(CollisionShape::new(row).position(corner).scale(stretch(1, -Vect::UP.y)))))
}

#[test]
fn k23_a_row_of_one_way_tiles_holds_whatever_lands_on_it() -> Outcome {
    let mut rng = Rng::new(3);
    for case in 0..by_dimension(40, 12) {
        let mut world = tile_row(true)?;
        let body = RigidBody::new(solid_of_kind(case % SOLID_KINDS, Vect::splat(fx!(16)) + xy(0, 12)));
        let body = body.at(rng.int(0..16), rng.int(-300..-50)).angular_velocity(about_z(rng.int(-20..20)));
        let body = world.add(body.linear_velocity(xy(rng.int(-300..300), rng.int(0..3) * 1000)))?;
        world.run(90);
        assert!(world.place(body).y.is_negative() && world.place(body).y > fx!(-40), "{case}: {:?}", world.place(body));
    }
    Ok(())
}

#[test]
fn a_conveyor_brings_a_crate_to_its_speed_at_the_rate_of_friction() -> Outcome {
    let mut world = holding(ground().surface_velocity(xy(200, 0)));
    let body = world.add(cube(0, -10))?;
    settle(&mut world, 12);
    assert_near(world.velocity(body), (98, 0), 3);
    world.run(REST + 30);
    assert_near(world.velocity(body), (200, 0), fx!(0.01));

    // A landing has enough friction to do it at once.
    let dropped = world.add(cube(-500, -15).axis_locks(AxisLocks::ANGULAR_Z).linear_velocity(xy(0, 600)))?;
    world.step();
    assert_near(world.velocity(dropped), (200, 0), fx!(0.01));
    Ok(())
}

#[test]
fn a_crate_with_a_running_surface_drives_itself() -> Outcome {
    let mut world = grounded();
    let body = world.add(cube(0, -10).surface_velocity(xy(-100, 0)))?;
    world.run(30);
    assert_near(world.velocity(body), (100, 0), fx!(0.01));
    Ok(())
}

#[test]
fn rolling_resistance_slows_a_ball_steadily_and_holds_it_on_a_gentle_slope() -> Outcome {
    // It slows by c g / (1 + I / m r²).
    let (mut world, slowing) = (grounded(), fx!(98) / by_dimension(fx!(1.5), fx!(1.4)));
    let rolling = |x| ball(x, -10).linear_velocity(xy(100, 0)).angular_velocity(about_z(10));
    let [slowed, free] = [world.add(rolling(0).rolling_resistance(fx!(0.1)))?, world.add(rolling(500))?];
    settle(&mut world, 60);
    assert_near(world.velocity(slowed).x, fx!(100) - slowing, 1);
    assert_near(world.velocity(free).x, 100, 1);
    world.run(REST + 40);
    assert!(world.sleeps(slowed));

    for (pull, holds) in [(80, true), (120, false)] {
        let mut world = world_with(|settings| (settings.gravity, settings.allow_sleep) = (xy(pull, 980), false));
        world.add(ground().rolling_resistance(fx!(0.1)))?;
        let body = world.add(ball(0, -10))?;
        world.run(120);
        assert_eq!(world.place(body).x < fx!(0.1), holds, "{:?}", world.place(body));
    }
    Ok(())
}

#[test]
fn b9_rows_and_roped_bodies_neither_trip_on_tiles_nor_fall_through_one_way_ones() -> Outcome {
    for (start, count, is_one_way) in (0..12).map(|case| (case * 3, [1, 8, 20][case as usize % 3], case % 2 == 1)) {
        let mut world = tile_row(is_one_way)?;
        let thrown =
            |index: i32| cube(start - 1000 + 20 * index, -50 - start).friction(0).linear_velocity(xy(2500, 500));
        let row = (0..count).map(|index| world.add(thrown(index))).collect::<Outcome<Vec<_>>>()?;
        world.add(Joint::rope(row[0]).configure(|own| own.length = Some(fx!(10_000))))?;
        world.run(30);
        let momentum: Fx = row.iter().map(|&body| world.velocity(body).x).sum();
        assert_near(momentum / count, 2500, 10);
        assert!(row.iter().all(|&body| world.place(body).y.is_negative()), "{start} {count}");
    }
    Ok(())
}

#[test]
fn b9_a_finer_curve_costs_a_ball_no_more() -> Outcome {
    for segments in [64, 128, 256] {
        // The polyline is drawn a hundred times too large, since its corners are whole numbers.
        let corner = |index: i32| {
            let (sin, cos) = (Fx::PI * index / segments * 2).sin_cos();
            ((sin * 6000).round().to_int(), (cos * 6000).round().to_int())
        };
        let shape =
            CollisionShape::new(Shape::polyline((0..=segments).map(corner))).scale(stretch(fx!(0.01), fx!(0.01)));
        let mut world = weightless();
        world.add(StaticBody::empty().child(shape).friction(0))?;
        let body = world.add(ball(0, 49).linear_velocity(xy(1000, 0)))?;
        // That is about half a lap, on which 64 segments take 14%.
        world.run(10);
        assert!(world.velocity(body).length() > fx!(840), "{segments}: {:?}", world.velocity(body));
    }
    Ok(())
}
