//! What holds for volumes of every kind: symmetry, storage, no allocation, and checked values.

use detsim::scene::{self, Scene};

use super::*;
use crate::allocation::assert_no_allocation;
use crate::properties::assert_same;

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
    let text =
        by_dimension(include_str!("../../../scenes/volumes-2d.json"), include_str!("../../../scenes/volumes-3d.json"));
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
