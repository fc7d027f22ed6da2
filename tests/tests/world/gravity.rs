//! Gravity volumes, and characters that follow them.

use crate::dimension::*;
use crate::support::*;

#[test]
fn a1_volumes_add_to_the_worlds_gravity_and_to_each_other() -> Outcome {
    let mut world = empty();
    world.add(GravityVolume::uniform(xy(20, 0)).at(9000, 0))?;
    let planet = world.add(GravityVolume::radial(500, 100).at(300, 400).scale(stretch(-5, 2)))?;
    assert_near(world.gravity_at(Vect::ZERO), (320, 1380), TINY);
    assert_eq!(world.gravity_at(xy(0, -1)), xy(20, 980));
    assert_eq!(world.gravity_at(xy(300, 400)), xy(20, 980));

    let body = world.add(ball(300, 0).gravity_scale(fx!(0.5)))?;
    assert_eq!(world.body(body)?.gravity(), xy(20, 1480));
    settle(&mut world, 1);
    assert_near(world.velocity(body) * fx!(60), (10, 740), TINY);
    world.node_mut(planet)?.set_process_mode(ProcessMode::Disabled);
    assert_eq!(world.body(body)?.gravity(), xy(20, 980));
    assert!(world.add(GravityVolume::radial(1, -1)).is_err());
    Ok(())
}

#[test]
fn a2_up_is_against_gravity_or_else_the_default() -> Outcome {
    let mut world = weightless();
    let body = world.add(block(30, 40))?;
    assert_eq!(world.body(body)?.up(), Vect::UP);
    world.add(GravityVolume::radial(7, 100))?;
    assert_near(world.body(body)?.up(), (fx!(0.6), fx!(0.8)), TINY);
    Ok(())
}

#[test]
fn a_change_to_a_volume_wakes_what_it_reaches() -> Outcome {
    let mut world = grounded();
    let bodies = [0, 1000].map(|x| world.add(cube(x, -10)).unwrap());
    let magnet = world.add(GravityVolume::radial(2000, 200).at(0, -500))?;
    settle(&mut world, REST + 10);
    world.node_mut(magnet)?.translate(xy(0, 350))?;
    settle(&mut world, 10);
    assert!(world.place(bodies[0]).y < fx!(-20) && world.sleeps(bodies[1]));

    let wind = world.add(GravityVolume::uniform(xy(1, 0)))?;
    assert!(settle(&mut world, 1).contains(&sleep_change(bodies[1])));
    settle(&mut world, REST + 1);
    assert!(world.sleeps(bodies[1]));
    world.free(wind)?;
    assert!(!world.sleeps(bodies[1]));
    Ok(())
}

#[test]
fn a2_a_character_circles_a_planet_on_the_floor_at_every_tick() -> Outcome {
    for shape in [Shape::circle(16), Shape::capsule(8, 32), Shape::rectangle(16, 32)] {
        let mut world = weightless();
        world.add(StaticBody::new(Shape::circle(200)).child(GravityVolume::radial(980, 1000)))?;
        let walker = world.add(character(shape).position(Vect::UP * fx!(217)).up_from_gravity(true))?;
        let walk = |world: &mut World| {
            let mut body = world.character_mut(walker).unwrap();
            body.turn_upright().unwrap();
            let ahead = degrees(90).rotate(body.up());
            body.set_velocity(ahead * fx!(240) + body.per_tick(body.gravity())).unwrap();
            body.move_and_slide();
        };
        let (mut turned, mut last) = (Fx::ZERO, world.place(walker));
        play(&mut world, 350, walk, |world| {
            assert!(world.character(walker).unwrap().is_on_floor(), "tick {}", world.tick());
            let now = world.place(walker);
            turned += last.angle_to(now).abs();
            assert_near(std::mem::replace(&mut last, now).length(), 217, fx!(0.5));
        });
        assert!(turned > Fx::TAU, "{turned}");
        let body = world.character(walker)?;
        assert_near(body.rotation().rotate(Vect::UP), body.up(), fx!(0.02));
    }
    Ok(())
}

#[test]
fn a_body_with_a_gravity_volume_can_be_freed_without_the_spatial_index() -> Outcome {
    let mut world = empty();
    world.set_spatial_index(false);
    let planet =
        world.add(RigidBody::empty().child(GravityVolume::radial(100, 50)).child(CollisionShape::new(square())))?;
    world.run(1);
    world.free(planet)?;
    assert_eq!(world.nodes().count(), 0);
    Ok(())
}
