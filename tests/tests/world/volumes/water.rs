//! Floating and sinking.

use super::*;

#[test]
fn every_kind_of_shape_displaces_its_own_weight_and_sleeps() -> Outcome {
    for kind in 0..SOLID_KINDS {
        for density in [200, 500, 900] {
            let mut world = flooded();
            let shape = solid_of_kind(kind, xy(60, 40) + Vect::unit(2) * fx!(80));
            let thrown = float(shape, density).at(0, -200).rotation(degrees(25)).linear_velocity(xy(300, 600));
            let body = world.add(thrown.angular_velocity(about_z(5)))?;
            settle(&mut world, 40);
            world.run(1500);
            assert!(world.sleeps(body), "kind {kind} at {density}");
            assert_near(share(&world, body), Fx::from_ratio(density, 1000), fx!(0.005));
        }
    }
    Ok(())
}

#[test]
fn a_ball_floats_as_deep_as_its_cap_says_and_does_not_roll() -> Outcome {
    let mut world = flooded();
    // The share of a disc, or of a sphere, that lies over half a radius from its middle.
    let density = by_dimension(fx!(195.5), fx!(156.25));
    let body = world.add(float(Shape::circle(40), density).rotation(degrees(17)))?;
    world.run(600);
    assert_near(world.place(body), (0, -20), fx!(0.3));
    assert_near(world.node(body)?.rotation().angle(), fx!(17).to_radians(), fx!(0.001));
    Ok(())
}

#[test]
fn a_plank_rights_itself_and_floats_half_under() -> Outcome {
    for tilt in [30, 80, -60] {
        let mut world = flooded();
        let plank = world.add(float(Shape::rectangle(200, 20), 500).at(0, -120).rotation(degrees(tilt)))?;
        world.run(600);
        assert!(world.sleeps(plank));
        assert_near(world.place(plank).y, 0, fx!(0.1));
        assert_near(world.node(plank)?.rotation().angle().sin(), 0, fx!(0.002));
    }
    Ok(())
}

#[test]
fn with_no_drag_a_body_bobs_for_ever_and_no_higher() -> Outcome {
    let mut world = empty();
    world.add(pool().water_drag(0, 0))?;
    let body = world.add(float(Shape::rectangle(100, 40), 500).at(0, -15).damping(0, 0))?;
    world.run(3000);
    let mut highest = Fx::ZERO;
    play(&mut world, 120, |_| {}, |world| highest = highest.min(world.place(body).y));
    assert_near(highest, -15, fx!(0.2));
    Ok(())
}

#[test]
fn a_stone_sinks_by_its_weight_in_water_and_rests_on_the_bottom() -> Outcome {
    let mut world = flooded();
    world.add(ground().at(0, 1000))?;
    let stone = world.add(float(square(), 2000).at(0, 20).damping(0, 0))?;
    settle(&mut world, 60);
    // Half of its weight, against a drag of 2 × ½ a second.
    assert_near(world.velocity(stone), (0, (Fx::ONE - (-Fx::ONE).exp()) * 490), 3);
    world.run(400);
    assert!(world.sleeps(stone));
    assert_near(world.body(stone)?.immersion().unwrap().depth, 950, fx!(0.2));
    Ok(())
}

#[test]
fn only_a_body_as_dense_as_water_sleeps_half_way_down() -> Outcome {
    let mut world = flooded();
    let bodies =
        [995, 1000, 1005].map(|density| world.add(float(square(), density).at((density - 1000) * 20, 500)).unwrap());
    world.run(200);
    assert_eq!(bodies.map(|body| world.sleeps(body)), [false, true, false]);
    assert_near(world.place(bodies[1]), (0, 500), fx!(0.01));
    Ok(())
}

#[test]
fn very_light_bodies_rise_calmly_and_come_to_rest_on_top() -> Outcome {
    for kind in 0..SOLID_KINDS {
        for density in [fx!(0.01), fx!(1), fx!(30)] {
            for (y, speed) in [(300, 0), (-100, 2000)] {
                let mut world = flooded();
                let shape = solid_of_kind(kind, xy(60, 40) + Vect::unit(2) * fx!(80));
                let light = float(shape, density).at(0, y).rotation(degrees(20)).linear_velocity(xy(0, speed));
                let body = world.add(light)?;
                for _ in 0..1200 {
                    world.step();
                    let (height, rise) = (-world.place(body).y, -world.velocity(body).y);
                    assert!(rise < fx!(400) && height < fx!(110), "kind {kind} at {density}: {height}, {rise}");
                }
                assert!(world.sleeps(body), "kind {kind} at {density} from {y}");
                assert_near(share(&world, body), density / 1000, fx!(0.01));
            }
        }
    }
    Ok(())
}

#[test]
fn a_raft_sinks_by_what_it_carries() -> Outcome {
    // It displaces 200 kg in 2D and 400 kg in 3D when it is half under.
    let half = by_dimension(200, 400);
    for raft_mass in [half / 2, half / 10, half / 40] {
        let mut world = flooded();
        let raft = world.add(RigidBody::new(Shape::rectangle(200, 20)).at(0, -10).mass(raft_mass))?;
        let load = world.add(RigidBody::new(Shape::rectangle(60, 20)).at(0, -31).mass(half - raft_mass))?;
        settle(&mut world, 60);
        world.run(900);
        assert!(world.sleeps(raft) && world.sleeps(load), "{raft_mass} kg");
        assert_near(world.place(raft), (0, 0), fx!(0.5));
    }
    Ok(())
}

#[test]
fn a_light_raft_bears_a_characters_weight() -> Outcome {
    let mut world = flooded();
    let raft = world.add(RigidBody::new(Shape::rectangle(200, 20)).at(0, -10))?;
    let weight = by_dimension(99, 199);
    let hero = world.add(character(square()).at(0, -31).configure(|own| own.mass = Fx::from(weight)))?;
    world.run(30);
    let stand = |world: &mut World| {
        let mut body = world.character_mut(hero).unwrap();
        body.set_velocity(body.velocity() + body.per_tick(body.gravity())).unwrap();
        body.move_and_slide();
    };
    play(&mut world, 300, stand, |_| {});
    assert_near(world.place(raft), (0, -5), fx!(0.5));
    Ok(())
}

#[test]
fn a_current_carries_a_float_however_slowly() -> Outcome {
    for speed in [200, 2] {
        let mut world = empty();
        world.add(pool().current(xy(speed, 0)))?;
        let body = world.add(float(Shape::rectangle(100, 20), 500).damping(0, 0))?;
        settle(&mut world, 300);
        assert_near(world.velocity(body), (speed, 0), fx!(0.02));
    }
    Ok(())
}

#[test]
fn slow_motion_and_hit_stop_only_delay_a_float() -> Outcome {
    let mut world = flooded();
    let diver = |x| float(Shape::rectangle(100, 40), 500).at(x, 100);
    let (plain, slow) = (world.add(diver(0))?, world.add(diver(300).time_scale(fx!(0.5)))?);
    let stopped = world.add(diver(600))?;
    world.body_mut(stopped)?.set_hit_stop(30);
    settle(&mut world, 30);
    let reached = world.place(plain).y;
    assert!(reached < fx!(50) && world.place(stopped).y == fx!(100));
    settle(&mut world, 30);
    assert_eq!(world.place(stopped).y, reached);
    assert_near(world.place(slow).y, reached, 2);
    Ok(())
}

#[test]
fn only_what_is_inside_water_counts_and_it_counts_once() -> Outcome {
    let tank = |x: i32, width: i32| Area::new(Shape::rectangle(width, 400)).at(x, 200).water(1000);
    let cases = [
        (vec![tank(200, 400)], fx!(0.25)),
        (vec![tank(200, 400), tank(-200, 400)], fx!(0.5)),
        (vec![tank(190, 400), tank(-195, 400), tank(0, 8)], fx!(0.5)),
        (vec![Area::empty().child(cells(10, 10)).at(-107, 0).water(1000)], fx!(0.5)),
        (vec![Area::empty().child(cells(10, 10)).at(-107, 0).water(1000), tank(200, 400)], fx!(0.5)),
        (vec![Area::new(Shape::circle(9000)).at(0, 9000).water(1000)], fx!(0.5)),
        (vec![Area::new(square()).water(1000)], by_dimension(fx!(0.25), fx!(0.125))),
        (vec![tank(0, 400).collision_mask(2)], Fx::ZERO),
    ];
    for (areas, expected) in cases {
        let mut world = empty();
        areas.into_iter().try_for_each(|area| world.add(area).map(drop))?;
        let body = world.add(character(Shape::rectangle(40, 40)))?;
        assert_near(share(&world, body), expected, TINY);
    }
    Ok(())
}

#[test]
fn a_character_reads_its_depth_and_the_current() -> Outcome {
    let mut world = empty();
    world.add(Area::empty().child(cells(10, 10)).at(-100, 0).water(1000))?;
    let lake = world.add(pool().at(0, 700).current(xy(50, 0)))?;
    let jet = world.add(zone(0, 600).water(1200).current(xy(0, -90)).priority(1))?;
    let hero = world.add(character(Shape::capsule(8, 32)).at(0, -17))?;
    assert_eq!(world.body(hero)?.immersion(), None);
    let mut read = |y: i32| {
        world.node_mut(hero).unwrap().set_position(xy(0, y)).unwrap();
        world.body(hero).unwrap().immersion().unwrap()
    };
    let (wading, diving, in_jet) = (read(0), read(400), read(600));
    assert_near(xy(wading.depth, wading.share), (16, Fx::HALF), fx!(0.001));
    assert_near(diving.depth, 416, fx!(0.001));
    assert_eq!((diving.share, diving.area, diving.water.current), (Fx::ONE, lake.into(), xy(50, 0)));
    assert_eq!((in_jet.area, in_jet.water.density, in_jet.water.current), (jet.into(), fx!(1200), xy(0, -90)));
    assert_near(world.water_depth_at(xy(0, 333)).unwrap(), 333, fx!(0.001));
    assert_eq!(world.water_depth_at(xy(0, -1)), None);
    Ok(())
}

#[test]
fn a_float_settles_on_a_round_sea() -> Outcome {
    let mut world = weightless();
    world.add(Area::new(Shape::circle(2000)).point_gravity(980).child(Area::new(Shape::circle(500)).water(1000)))?;
    let body = world.add(float(Shape::circle(20), 500).at(420, -560))?;
    world.run(600);
    assert!(world.sleeps(body));
    assert_near(world.place(body), (300, -400), fx!(0.5));
    Ok(())
}

#[test]
fn a_crate_floats_in_the_dimensions_own_units_and_at_any_tick_rate() -> Outcome {
    for tick_rate in [20, 60, 240] {
        let mut settings = WorldSettings::default();
        settings.tick_rate = tick_rate;
        let (mut world, meter) = (World::new(settings)?, settings.units_per_meter);
        world
            .add(Area::new(Shape::rectangle(meter * 20, meter * 20)).position(Vect::UP * (meter * -10)).water(1000))?;
        let body =
            float(Shape::rectangle(meter, meter / 2), 250).position(Vect::UP * (meter * 3)).rotation(degrees(20));
        let body = world.add(body)?;
        world.run(u32::from(tick_rate) * 10);
        assert!(world.sleeps(body), "{tick_rate} Hz");
        assert_near(world.body(body)?.immersion().unwrap().depth / meter, fx!(0.125), fx!(0.002));
    }
    Ok(())
}

#[test]
fn a_heap_of_floats_in_a_tank_comes_to_rest() -> Outcome {
    for density in [1, 50, 600] {
        let mut world = flooded();
        world.add(StaticBody::new(hollow_box(120)).at(0, 0))?;
        let bodies = (0..12).map(|number| {
            let body = float(solid_of_kind(number % 2, Vect::splat(fx!(50))), density).rotation(degrees(number));
            world.add(body.at(number % 4 * 58 - 87 + number / 4, number / 4 * 60 - 30)).unwrap()
        });
        let bodies: Vec<_> = bodies.collect();
        for _ in 0..1500 {
            world.step();
            let fastest = bodies.iter().map(|&body| world.velocity(body).length()).max().unwrap();
            assert!(fastest < fx!(600), "{fastest} px/s at density {density}");
        }
        assert!(bodies.iter().all(|&body| world.sleeps(body)), "density {density}");
    }
    Ok(())
}

#[test]
fn a_light_buoy_holds_up_the_weight_that_hangs_from_it() -> Outcome {
    let mut world = flooded();
    // Half under, it displaces 500 kg.
    let buoy = world.add(RigidBody::new(Shape::rectangle(100, 100)).at(0, -50).mass(50))?;
    let weight = world.add(RigidBody::new(square()).at(0, 200).mass(450 + by_dimension(40, 8)))?;
    world.add(Joint::rope(weight).to(buoy))?;
    settle(&mut world, 30);
    world.run(1200);
    assert!(world.sleeps(buoy));
    assert_near(share(&world, buoy), Fx::HALF, fx!(0.01));
    Ok(())
}
