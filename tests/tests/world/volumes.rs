//! Gravity, air and water in areas.

use detsim::scene::{self, Scene};

use crate::allocation::assert_no_allocation;
use crate::dimension::*;
use crate::properties::assert_same;
use crate::support::*;

/// Water of density 1,000 whose surface is y = 0.
fn pool() -> Area {
    Area::new(Shape::rectangle(4000, 1000)).at(0, 500).water(1000)
}

fn flooded() -> World {
    let mut world = empty();
    world.add(pool()).unwrap();
    world
}

fn float(shape: Shape, density: impl Into<Fx>) -> RigidBody {
    RigidBody::new(shape).density(density)
}

fn share(world: &World, body: impl Into<NodeId>) -> Fx {
    world.body(body).unwrap().immersion().map_or(Fx::ZERO, |wet| wet.share)
}

/// A solid block of cells of 20 px, five deep in 3D, from the origin towards +X and +Y.
pub fn cells(columns: i32, rows: i32) -> CollisionShape {
    let size: Cell = std::array::from_fn(|axis| [columns, rows, 5][axis]);
    let count = size.iter().product::<i32>() as usize;
    let grid = Grid::new(size, Vect::splat(fx!(20)), [Tile::full()]).and_then(|grid| grid.with_cells(vec![1; count]));
    CollisionShape::new(grid.unwrap()).position(Vect::unit(2) * fx!(-50))
}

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
fn sleepers_wake_when_a_volume_appears_changes_moves_or_goes() -> Outcome {
    let changes: [fn(&mut World, AreaId) -> Outcome; 8] = [
        |world, _| world.add(zone(0, 0).wind(xy(1, 0))).map(drop),
        |world, tank| world.area_mut(tank)?.configure_volume(|own| own.water.as_mut().unwrap().density = fx!(700)),
        |world, tank| world.area_mut(tank)?.configure_volume(|own| own.water = None),
        |world, tank| world.node_mut(tank)?.translate(xy(0, 300)),
        |world, tank| world.area_mut(tank)?.set_shape(square()),
        |world, tank| world.area_mut(tank).map(|mut area| area.set_collision_mask(2)),
        |world, tank| world.node_mut(tank).map(|mut node| node.set_process_mode(ProcessMode::Disabled)),
        |world, tank| world.free(tank),
    ];
    for (number, change) in changes.into_iter().enumerate() {
        let mut world = empty();
        let tanks = [0, 1000].map(|x| world.add(Area::new(Shape::rectangle(400, 200)).at(x, 100).water(1000)).unwrap());
        let floats =
            [0, 1000].map(|x| world.add(float(Shape::rectangle(100, 20), 500).at(x, 0).sleeping(true)).unwrap());
        settle(&mut world, 3);
        assert!(floats.iter().all(|&body| world.sleeps(body)), "a level's sleepers stay asleep");
        change(&mut world, tanks[0])?;
        settle(&mut world, 1);
        assert_eq!(floats.map(|body| world.sleeps(body)), [false, true], "change {number}");
    }
    Ok(())
}

#[test]
fn a_float_follows_water_that_a_body_carries_slowly_up() -> Outcome {
    let mut world = empty();
    let lift = RigidBody::new(square()).kinematic().at(0, 2000).linear_velocity(xy(0, -2));
    world.add(lift.child(pool().at(0, -1500)))?;
    let body = world.add(float(Shape::rectangle(100, 20), 500))?;
    settle(&mut world, 300);
    assert_near(world.place(body).y, -10, fx!(0.3));
    Ok(())
}

#[test]
fn a_sleeper_that_is_touched_awake_floats_in_that_step_too() -> Outcome {
    let mut world = flooded();
    let sleeper = world.add(float(Shape::rectangle(100, 20), 500).sleeping(true))?;
    world.add(float(Shape::rectangle(100, 20), 500).at(110, 0).linear_velocity(xy(-100, 0)))?;
    play(&mut world, 30, |_| {}, |world| assert_near(world.velocity(sleeper).y, 0, 1));
    assert!(world.place(sleeper).x < fx!(-1));
    Ok(())
}

/// Bodies of every kind that are thrown through every kind of volume, far apart. `side` is 1, or −1 for the mirror.
fn fairground(side: i32, is_reversed: bool) -> (World, Vec<RigidBodyId>) {
    let mut world = empty();
    let mut areas = vec![
        Area::new(Shape::rectangle(9000, 600)).at(4490, 300).water(1000).current(xy(40, 0)),
        Area::new(Shape::rectangle(9000, 600)).at(-4470, 300).water(800),
        Area::new(Shape::circle(150)).at(610, 80).water(1300).priority(1),
        Area::empty().child(cells(8, 3)).at(1130, -70).water(500),
        Area::new(Shape::circle(1500)).at(900, -100).point_gravity(90).gravity_mode(GravityMode::Combine),
        Area::new(Shape::rectangle(9000, 300)).at(0, -200).wind(xy(70, 0)).rotation(degrees(1)),
    ];
    if is_reversed {
        areas.reverse();
    }
    let stage = areas.into_iter().fold(Node::new().scale(stretch(side, 1)), Node::child);
    world.add(stage).unwrap();
    let bodies = (0..SOLID_KINDS * 2).map(|number| {
        let shape = solid_of_kind(number % SOLID_KINDS, xy(60, 40) + Vect::unit(2) * fx!(80));
        let body = float(shape, [500, 20][number as usize / SOLID_KINDS as usize]).scale(stretch(side, 1));
        let thrown = body.at(side * number * 600, -150).rotation(degrees(side * number * 10));
        world.add(thrown.linear_velocity(xy(side * number, 400))).unwrap()
    });
    let bodies = bodies.collect();
    (world, bodies)
}

#[test]
fn volumes_are_exactly_the_same_in_a_mirror_and_in_another_order() {
    let mut worlds = [(1, false), (-1, false), (1, true)].map(|(side, is_reversed)| fairground(side, is_reversed));
    for tick in 0..150 {
        let [plain, mirrored, reversed] = worlds.each_mut().map(|(world, bodies)| {
            world.step();
            bodies.iter().map(|&body| (world.place(body), world.velocity(body), world.spin(body))).collect::<Vec<_>>()
        });
        assert_eq!(plain, reversed, "tick {tick}");
        for (number, (own, (place, velocity, spin))) in plain.into_iter().zip(mirrored).enumerate() {
            let unmirrored = (place.scaled(stretch(-1, 1)), velocity.scaled(stretch(-1, 1)), -spin);
            assert!(own == unmirrored, "body {number} at tick {tick}: {own:?} and {unmirrored:?}");
        }
    }
}

#[test]
fn volumes_are_saved_to_scenes_and_snapshots() -> Result<(), Box<dyn std::error::Error>> {
    let (mut world, _) = fairground(1, false);
    for falloff in [Falloff::Linear(fx!(70)), Falloff::InverseSquare(fx!(9))] {
        let planet = zone(0, -300).point_gravity(5).gravity_center(xy(1, 2)).gravity(xy(3, 4)).gravity_falloff(falloff);
        world.add(planet.drag(4, 5).water_drag(6, 7).priority(-3))?;
    }
    let mut loaded = Scene::<Dim>::parse(&scene::save(&world))?.into_world();
    assert_same(&world, &loaded);
    world.run(30);
    loaded.run(30);
    let mut read = World::from_bytes(&loaded.to_bytes())?;
    world.run(30);
    read.run(30);
    assert_same(&world, &read);
    Ok(())
}

#[test]
fn a_step_with_volumes_allocates_nothing() -> Outcome {
    let (mut world, bodies) = fairground(1, false);
    let tide = world.add(pool().at(-9000, 500))?;
    world.add(RigidBody::new(Shape::rectangle(200, 20)).at(-9000, -10).mass(10))?;
    world.add(cube(-9000, -31).mass(50))?;
    let mut tick = || {
        let rise = if world.tick() % 40 < 20 { fx!(0.1) } else { fx!(-0.1) };
        world.node_mut(tide).unwrap().translate(xy(0, rise)).unwrap();
        world.step();
        share(&world, bodies[0])
    };
    (0..400).for_each(|_| _ = tick());
    assert_no_allocation("a step", || assert!((0..80).all(|_| tick().is_positive())));
    Ok(())
}

#[test]
fn bad_values_are_refused_and_extreme_ones_are_survived() -> Outcome {
    let mut world = empty();
    let bad = [
        pool().water(0),
        pool().water_drag(-1, 0),
        pool().current(xy(20_000_000, 0)),
        pool().drag(0, -1),
        pool().wind(xy(20_000_000, 0)),
        pool().point_gravity(20_000_000),
        pool().gravity_falloff(Falloff::Linear(Fx::ZERO)),
    ];
    for area in bad {
        assert!(matches!(world.add(area), Err(Error::InvalidValue { .. })));
    }
    let sea = Area::new(Shape::rectangle(100_000_000, 100_000_000)).water(1_000_000).water_drag(1_000_000, 1_000_000);
    let sea = world.add(sea.gravity(xy(0, 10_000_000)).current(xy(10_000_000, 0)).drag(1_000_000, 1_000_000))?;
    let before = world.state_hash();
    assert!(world.area_mut(sea)?.configure_volume(|own| own.water.as_mut().unwrap().density = -Fx::ONE).is_err());
    assert_eq!(world.state_hash(), before);
    for (size, mass) in [(fx!(0.001), fx!(1e9)), (fx!(1e7), fx!(1e-6)), (fx!(0.001), fx!(1e-6)), (fx!(1e7), fx!(1e9))] {
        let body = world.add(RigidBody::new(Shape::rectangle(size, size)).mass(mass).time_scale(fx!(0.01)))?;
        settle(&mut world, 3);
        assert_eq!(share(&world, body), Fx::ONE);
        world.free(body)?;
    }
    Ok(())
}

#[test]
fn the_corpus_scene_plays_the_same_with_rollback_and_reloading() -> Result<(), Box<dyn std::error::Error>> {
    let text = by_dimension(include_str!("../../scenes/volumes-2d.json"), include_str!("../../scenes/volumes-3d.json"));
    let scene = Scene::<Dim>::parse(text)?;
    let mut options = scene::PlayOptions::default();
    (options.rollback, options.reload) = (3, 2);
    scene.play(options, |_| std::ops::ControlFlow::Continue(()))?;

    let mut playhead = scene::Playhead::new(scene);
    playhead.step()?;
    let world = playhead.world();
    let heard = |name| world.overlaps(world.find(name).unwrap().into()).len();
    assert_eq!(["coin", "missed", "line"].map(heard), [1, 0, 1]);
    assert_eq!(share(world, world.find("cork").unwrap()), Fx::ONE);
    Ok(())
}

#[test]
fn a_scenes_bad_volume_is_an_error_that_names_it() {
    let cases = [
        (r#""water": { "density": 0 }"#, "density"),
        (r#""water": { "densty": 1 }"#, "did you mean `density`"),
        (r#""air": { "drag": -1 }"#, "drag"),
        (r#""gravity": { "falloff": {} }"#, "inverse_square"),
        (r#""gravity": { "mode": "add" }"#, "add"),
    ];
    for (keys, wanted) in cases {
        let text =
            format!(r#"{{ "format": 1, "dimension": {}, "nodes": [{{ "type": "area", {keys} }}] }}"#, Vect::AXES);
        let message = Scene::<Dim>::parse(&text).unwrap_err().to_string();
        assert!(message.contains(wanted), "{message}");
    }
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
