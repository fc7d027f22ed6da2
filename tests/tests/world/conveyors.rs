//! Surface velocities: where they come from, and how they carry characters.

use crate::dimension::*;
use crate::materials::{assert_is_checked_in_files, assert_is_stored_whole, assert_refused, played, spelled, tiled};
use crate::properties::assert_same;
use crate::support::*;

/// A floor whose top is at y = 0, about an origin that it can be turned over on.
fn belt() -> StaticBody {
    StaticBody::new(Shape::rectangle(400, 100)).at(0, 50).surface_velocity(xy(60, 0))
}

fn fall(world: &mut World, hero: CharacterId) {
    let mut body = world.character_mut(hero).unwrap();
    body.set_velocity(body.velocity() + xy(0, 15)).unwrap();
    body.move_and_slide();
}

/// A character that has just found the floor at y = 0.
fn rider(world: &mut World, x: i32) -> CharacterId {
    let hero = world.add(character(square()).at(x, -11)).unwrap();
    fall(world, hero);
    world.step();
    assert!(world.character(hero).unwrap().is_on_floor());
    hero
}

/// How far a character is carried in some ticks.
fn ride(world: &mut World, hero: CharacterId, ticks: u32) -> Vect {
    let start = world.place(hero);
    play(world, ticks, |world| fall(world, hero), |_| {});
    world.place(hero) - start
}

/// The velocity at which a world, once it has been through a file, carries a character that stands at `x`.
fn carried_at(world: &World, x: i32) -> Vect {
    let mut world = World::from_bytes(&world.to_bytes()).unwrap();
    let hero = rider(&mut world, x);
    ride(&mut world, hero, 6) * 10
}

const CLOSE: Fx = fx!(0.01);

#[test]
fn a_conveyor_carries_a_character_as_a_platform_does() -> Outcome {
    let mut world = holding(belt());
    let hero = rider(&mut world, 0);
    assert_near(ride(&mut world, hero, 30), (30, 0), TINY);
    let body = world.character(hero)?;
    assert!(body.is_on_floor());
    assert_eq!([body.velocity(), body.platform_velocity(), body.real_velocity()], [xy(0, 0), xy(60, 0), xy(60, 0)]);

    world.character_mut(hero)?.configure(|own| own.platform_floor_layers = 2)?;
    assert_eq!(ride(&mut world, hero, 5), Vect::ZERO);
    Ok(())
}

#[test]
fn a_character_that_jumps_off_keeps_what_platform_on_leave_says() -> Outcome {
    for (on_leave, kept) in [(PlatformOnLeave::AddVelocity, 60), (PlatformOnLeave::DoNothing, 0)] {
        let mut world = holding(belt());
        let hero = rider(&mut world, 0);
        let mut body = world.character_mut(hero)?;
        body.configure(|own| own.platform_on_leave = on_leave)?;
        body.set_velocity(xy(0, -300))?;
        body.move_and_slide();
        assert_eq!(body.velocity(), xy(kept, -300));
    }
    Ok(())
}

#[test]
fn a_character_is_thrown_off_the_end() -> Outcome {
    for speed in [25, 60, 77, 600] {
        let mut world = holding(belt().surface_velocity(xy(speed, 0)));
        let hero = rider(&mut world, 195);
        assert!(ride(&mut world, hero, 70).y > fx!(20));
        assert_near(world.character(hero)?.velocity().x, speed, CLOSE);
    }
    Ok(())
}

#[test]
fn a_round_foot_is_carried_over_the_end_and_keeps_its_speed() -> Outcome {
    for speed in [25, 60, 77, 600] {
        let mut world = holding(belt().surface_velocity(xy(speed, 0)));
        let hero = world.add(character(Shape::capsule(10, 40)).at(195, -21))?;
        assert!(ride(&mut world, hero, 90).y > fx!(50));
        // A slow one also gains some by sliding off the corner.
        let kept = world.character(hero)?.velocity().x;
        assert!((Fx::from(speed - 1)..Fx::from(speed + 40)).contains(&kept), "{kept} of {speed}");
    }
    Ok(())
}

#[test]
fn a_moving_conveyor_adds_its_two_motions() -> Outcome {
    let mut world = empty();
    let platform = RigidBody::new(Shape::rectangle(400, 100)).at(0, 50).kinematic();
    world.add(platform.linear_velocity(xy(120, 0)).surface_velocity(xy(-30, 0)))?;
    assert_near(carried_at(&world, 0), (90, 0), CLOSE);
    Ok(())
}

#[test]
fn a_surface_velocity_turns_and_mirrors_with_its_body_and_keeps_its_speed() {
    let cases = [
        (belt().rotation(degrees(180)), -60),
        (belt().scale(stretch(-1, 1)), -60),
        (belt().scale(stretch(-3, 1)), -60),
        (belt().scale(Vect::splat(fx!(2))).at(0, 100), 60),
        (belt().surface_velocity(xy(60, -500)), 60),
        (belt().time_scale(Fx::HALF), 30),
    ];
    for (belt, speed) in cases {
        assert_near(carried_at(&holding(belt), 0), (speed, 0), CLOSE);
    }
}

#[test]
fn a_tilted_conveyor_carries_a_character_along_its_slope() -> Outcome {
    for speed in [60, -60] {
        let mut world = holding(belt().rotation(degrees(-20)).surface_velocity(xy(speed, 0)));
        let hero = world.add(character(square()).at(0, -30))?;
        ride(&mut world, hero, 30);
        assert_near(ride(&mut world, hero, 60), degrees(-20).rotate(xy(speed, 0)), CLOSE);
        assert!(world.character(hero)?.is_on_floor());
    }
    Ok(())
}

#[test]
fn a_shapes_surface_velocity_is_in_its_own_axes_and_overrides_its_bodys() -> Outcome {
    let piece = || CollisionShape::new(Shape::rectangle(100, 100));
    let mut world = empty();
    let body = world.add(StaticBody::empty().at(0, 50).surface_velocity(xy(60, 0)).child(piece()))?;
    world.add_child(body, piece().at(200, 0).surface_velocity(Vect::ZERO))?;
    world.add_child(body, piece().at(400, 0).surface_velocity(xy(0, 30)).rotation(degrees(90)))?;
    let mirrored = world.add_child(body, piece().at(600, 0).surface_velocity(xy(90, 0)).scale(stretch(-1, 1)))?;
    for (x, speed) in [(0, 60), (200, 0), (400, -30), (600, -90)] {
        assert_near(carried_at(&world, x), (speed, 0), CLOSE);
    }

    let hero = rider(&mut world, 600);
    world.collision_shape_mut(mirrored)?.set_surface_velocity(xy(120, 0))?;
    assert_near(ride(&mut world, hero, 1), (-2, 0), CLOSE);
    world.collision_shape_mut(mirrored)?.set_scale(stretch(1, 1))?;
    assert_near(ride(&mut world, hero, 1), (2, 0), CLOSE);
    world.collision_shape_mut(mirrored)?.clear_surface_velocity();
    assert_near(ride(&mut world, hero, 1), (1, 0), CLOSE);
    Ok(())
}

#[test]
fn a_tiles_surface_velocity_overrides_its_shapes_and_mirrors_with_the_grid() {
    let tiles = [Tile::full(), Tile::full().surface_velocity(xy(-90, 0)), Tile::full().surface_velocity(Vect::ZERO)];
    let grid = tiled(tiles, &[&[1, 2, 3]]).surface_velocity(xy(30, 0));
    for side in [1, -1] {
        let world = holding(StaticBody::empty().scale(stretch(side, 1)).child(grid.clone()));
        for (x, speed) in [(50, 30), (150, -90), (250, 0)] {
            assert_near(carried_at(&world, x * side), (speed * side, 0), CLOSE);
        }
    }
}

#[test]
fn a_wall_of_the_conveyors_own_body_stops_its_rider_at_any_speed() -> Outcome {
    for speed in [120, 12_000] {
        let grid = tiled([Tile::full(), Tile::full().surface_velocity(xy(speed, 0))], &[&[0, 0, 1], &[2, 2, 2]]);
        let mut world = holding(StaticBody::empty().at(0, -100).child(grid));
        let hero = rider(&mut world, 80);
        ride(&mut world, hero, 70);
        assert_near(world.place(hero), (189, -11), CLOSE);
        assert_near(world.character(hero)?.platform_velocity(), (0, 0), CLOSE);
    }
    Ok(())
}

#[test]
fn a_frozen_character_rides_only_as_far_as_the_conveyor_goes() -> Outcome {
    let mut world = holding(belt());
    let hero = rider(&mut world, 190);
    world.character_mut(hero)?.set_time_scale(0)?;
    assert_near(ride(&mut world, hero, 10), (10, 0), CLOSE);
    ride(&mut world, hero, 60);
    assert_near(world.place(hero).x, 211, 2);
    Ok(())
}

#[test]
fn a_conveyor_that_is_gone_from_underfoot_carries_nothing() -> Outcome {
    let removals: [fn(&mut World, CollisionShapeId) -> Outcome; 3] = [
        |world, shape| world.free(shape),
        |world, shape| world.collision_shape_mut(shape).map(|mut own| own.set_disabled(true)),
        |world, shape| {
            let smaller = Grid::new([1; Vect::AXES], Vect::splat(Fx::ONE), [Tile::full()])?;
            world.collision_shape_mut(shape)?.set_shape(smaller)
        },
    ];
    for remove in removals {
        let mut world = empty();
        let grid = tiled([Tile::full().surface_velocity(xy(60, 0))], &[&[1; 50]]);
        let body = world.add(StaticBody::empty().child(grid))?;
        let (hero, shape) = (rider(&mut world, 4950), world.first_shape(body));
        remove(&mut world, shape)?;
        assert_eq!(ride(&mut world, hero, 2).x, Fx::ZERO);
    }
    Ok(())
}

#[test]
fn setting_a_surface_velocity_wakes_only_what_touches_the_body() -> Outcome {
    let mut rested = empty();
    let floor = rested.add(belt().surface_velocity(Vect::ZERO))?;
    rested.add(block(900, 10))?;
    let (near, far, shape) = (rested.add(cube(0, -10))?, rested.add(cube(900, -10))?, rested.first_shape(floor));
    rested.run(REST + 30);
    rested.static_body_mut(floor)?.set_surface_velocity(Vect::ZERO)?;
    assert!(rested.sleeps(near));

    let (mut by_body, mut by_shape) = (rested.clone(), rested);
    by_body.static_body_mut(floor)?.set_surface_velocity(xy(60, 0))?;
    by_shape.collision_shape_mut(shape)?.set_surface_velocity(xy(60, 0))?;
    for world in [by_body, by_shape] {
        assert!(!world.sleeps(near) && world.sleeps(far));
    }
    Ok(())
}

#[test]
fn bad_surface_velocities_are_refused_and_change_nothing() -> Outcome {
    let mut world = empty();
    let body = world.add(belt())?;
    let (shape, before, bad) = (world.first_shape(body), world.clone(), xy(0, -limits::MAX_SPEED - 1));
    let tiles = [Tile::full().surface_velocity(bad)];
    assert_refused(Grid::new([1; Vect::AXES], Vect::splat(Fx::ONE), tiles), "surface_velocity");
    assert_refused(world.add(cube(0, 0).surface_velocity(bad)), "surface_velocity");
    assert_refused(world.add_child(body, CollisionShape::new(square()).surface_velocity(bad)), "surface_velocity");
    assert_refused(world.static_body_mut(body)?.set_surface_velocity(bad), "surface_velocity");
    assert_refused(world.collision_shape_mut(shape)?.set_surface_velocity(bad), "surface_velocity");
    assert_same(&world, &before);
    Ok(())
}

#[test]
fn surface_velocities_are_stored_whole_and_checked_when_they_are_read() -> Outcome {
    let grid = tiled([Tile::full().surface_velocity(xy(61, 0))], &[&[1]]).surface_velocity(xy(62, 0));
    let mut world = holding(belt().surface_velocity(xy(63, 0)).child(grid));
    world.add(cube(0, -99).surface_velocity(xy(0, 64)))?;
    assert_is_stored_whole(&world);
    for good in 61..=64 {
        assert_is_checked_in_files(&world, good.into(), Fx::MAX);
    }
    Ok(())
}

#[test]
fn a_script_sets_a_surface_velocity() -> Outcome {
    let values = format!(r#"{{ "surface_velocity": {} }}"#, spelled(5, 0));
    let world = played(&format!(
        r#""ticks": 1,
        "nodes": [{{ "name": "belt", "type": "static_body" }}, {{ "name": "tread", "type": "rigid_body" }}],
        "script": [
            {{ "tick": 1, "do": "set", "node": "belt", "values": {values} }},
            {{ "tick": 1, "do": "set", "node": "tread", "values": {values} }}
        ]"#
    ));
    assert_eq!(world.static_body(world.find("belt").unwrap())?.surface_velocity(), xy(5, 0));
    assert_eq!(world.rigid_body(world.find("tread").unwrap())?.surface_velocity(), xy(5, 0));
    Ok(())
}
