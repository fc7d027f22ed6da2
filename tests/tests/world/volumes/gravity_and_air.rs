//! The gravity and the air that areas give.

use super::*;

#[test]
fn an_areas_gravity_replaces_the_worlds_from_the_first_step() -> Outcome {
    let mut world = empty();
    world.add(Area::new(Shape::rectangle(400, 4000)).gravity(xy(0, -600)))?;
    let (inside, outside) = (world.add(ball(0, 0))?, world.add(ball(300, 0))?);
    let (masked, halved) =
        (world.add(ball(50, 0).collision_layer(2))?, world.add(ball(100, 0).gravity_scale(fx!(0.5)))?);
    let heavy = world.add(ball(150, 0).mass(1_000_000_000))?;
    settle(&mut world, 30);
    for (body, speed) in [(inside, -300), (outside, 490), (masked, 490), (halved, -150), (heavy, -300)] {
        assert_near(world.velocity(body), (0, speed), TINY);
    }
    assert_eq!([inside, masked].map(|id| world.body(id).unwrap().gravity()), [xy(0, -600), xy(0, 980)]);
    assert_eq!(world.up_at(Vect::ZERO), xy(0, 1));
    Ok(())
}

#[test]
fn priorities_and_modes_give_the_same_in_any_order_of_creation() -> Outcome {
    let strip = |half: i32, gravity: i32| Area::new(Shape::rectangle(half * 2, 10)).gravity(xy(gravity, 0));
    let adding = |half, gravity| strip(half, gravity).gravity_mode(GravityMode::Combine);
    let mut areas = [
        adding(50, 1),
        strip(40, 100).priority(-1),
        // Its two shapes count once.
        strip(30, 200).priority(2).shape(Shape::circle(28)),
        strip(20, 400).priority(2),
        adding(10, 7).priority(2),
    ];
    for _ in 0..areas.len() {
        areas.rotate_left(1);
        let mut world = empty();
        world.add(GravityVolume::uniform(xy(0, 5)))?;
        areas.iter().try_for_each(|area| world.add(area.clone()).map(drop))?;
        let found = [55, 45, 35, 25, 15, 5].map(|x| world.gravity_at(xy(x, 0)));
        assert_eq!(found, [xy(0, 985), xy(1, 985), xy(101, 5), xy(200, 5), xy(300, 5), xy(307, 5)]);
    }
    Ok(())
}

#[test]
fn point_gravity_falls_off_and_follows_its_areas_transform() -> Outcome {
    let planet = || Area::new(Shape::circle(1000)).point_gravity(800);
    let falloffs = [
        (Falloff::None, [800; 3]),
        (Falloff::Linear(fx!(400)), [700, 400, 0]),
        (Falloff::InverseSquare(fx!(100)), [800, 200, 32]),
    ];
    for (falloff, pulls) in falloffs {
        for scale in [1, -2] {
            let mut world = empty();
            let scaled = planet().scale(stretch(scale, 1)).gravity_center(xy(10, 0));
            world.add(scaled.gravity_falloff(falloff))?;
            for (distance, pull) in [50, 200, 500].into_iter().zip(pulls) {
                assert_near(world.gravity_at(xy(10 * scale, distance * scale.abs())), (0, -pull), TINY);
            }
        }
    }
    let mut world = empty();
    world.add(zone(0, 0).gravity(xy(100, 0)).wind(xy(30, 0)).scale(stretch(-3, 1)).rotation(degrees(90)))?;
    assert_near(world.gravity_at(Vect::ZERO), (0, -100), TINY);
    assert_near(world.air_at(Vect::ZERO).unwrap().wind, (0, -30), TINY);
    Ok(())
}

#[test]
fn an_orbit_in_an_area_keeps_its_radius() -> Outcome {
    let mut world = empty();
    world.add(Area::new(Shape::circle(900)).point_gravity(3200).gravity_falloff(Falloff::InverseSquare(fx!(100))))?;
    // v² / r = 800 px/s² at 200 px.
    let moon = world.add(ball(200, 0).linear_velocity(xy(0, 400)))?;
    play(&mut world, 600, |_| {}, |world| assert_near(world.place(moon).length(), 200, 2));
    Ok(())
}

#[test]
fn a_stack_rests_on_a_ceiling_and_a_character_stands_there() -> Outcome {
    let mut world = holding(StaticBody::new(Shape::rectangle(4000, 100)).at(0, -50));
    world.add(Area::new(Shape::rectangle(1000, 1000)).gravity(xy(0, -980)))?;
    let stack = [11, 32, 53].map(|y| world.add(cube(0, y)).unwrap());
    let hero = world.add(character(square()).at(200, 60).up_from_gravity(true))?;
    let fall = |world: &mut World| {
        let mut body = world.character_mut(hero).unwrap();
        body.set_velocity(body.velocity() + body.per_tick(body.gravity())).unwrap();
        body.move_and_slide();
    };
    play(&mut world, REST + 60, fall, |_| {});
    assert_near(world.place(stack[2]), (0, 50), 1);
    assert!(world.sleeps(stack[2]) && world.character(hero)?.is_on_floor());
    assert_near(world.place(hero), (200, 11), TINY);
    Ok(())
}

#[test]
fn air_drags_a_body_towards_the_wind_in_its_own_time() -> Outcome {
    let mut world = weightless();
    world.add(Area::new(Shape::rectangle(9000, 9000)).wind(xy(600, 0)).drag(1, 3))?;
    world.add(Area::new(Shape::rectangle(9000, 9000)).drag(1, 0))?;
    let thrown = |y| ball(0, y).linear_velocity(xy(-1700, 0)).angular_velocity(about_z(10));
    let (plain, slow) = (world.add(thrown(0))?, world.add(thrown(100).time_scale(fx!(0.5)).mass(500))?);
    let stopped = world.add(thrown(200))?;
    world.body_mut(stopped)?.set_hit_stop(30);
    settle(&mut world, 60);
    for (body, seconds) in [(plain, Fx::ONE), (slow, Fx::HALF), (stopped, Fx::HALF)] {
        assert_near(world.velocity(body), (fx!(300) - (-seconds * 2).exp() * 2000, 0), fx!(0.01));
        assert_near(world.spin(body), (-seconds * 3).exp() * 10, fx!(0.001));
    }
    let air = world.body(plain)?.air().unwrap();
    assert_eq!((air.wind, air.drag, air.angular_drag), (xy(300, 0), fx!(2), fx!(3)));
    assert_eq!(world.air_at(xy(5000, 0)), None);
    Ok(())
}

#[test]
fn friction_holds_a_crate_in_a_breeze_and_not_in_a_gale() -> Outcome {
    let mut world = grounded();
    let fan = world.add(Area::new(Shape::rectangle(4000, 400)).wind(xy(300, 0)))?;
    let load = world.add(cube(0, -10))?;
    settle(&mut world, REST + 20);
    assert!(world.sleeps(load) && world.place(load).x.abs() < fx!(0.1));
    world.area_mut(fan)?.configure_volume(|own| own.air.as_mut().unwrap().wind = xy(800, 0))?;
    settle(&mut world, 60);
    // Friction takes 490 px/s², so it tends to 310 px/s.
    assert_near(world.velocity(load).x, (Fx::ONE - (-Fx::ONE).exp()) * 310, 5);
    Ok(())
}
