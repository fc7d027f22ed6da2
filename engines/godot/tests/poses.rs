//! The scenes of `suites/poses.gd`, built in Rust. Both must end as `poses.json` says, so Godot's nodes and the library
//! give the same poses. The piles tumble, which magnifies any difference.

use detsim::{d2, d3};

const TICKS: u32 = 120;

fn positions_2d() -> Result<Vec<Vec<f32>>, d2::Error> {
    use d2::*;
    let mut world = World::default();
    world.add(StaticBody::new(Shape::rectangle(2000, 20)).at(0, 110))?;
    let mut bodies: Vec<NodeId> = Vec::new();
    for index in 0..4 {
        let body = RigidBody::new(Shape::rectangle(30, 20)).at(index * 11, 60 - index * 40).rotation(fx!(0.3));
        bodies.push(world.add(body)?.into());
    }
    let ball = RigidBody::new(Shape::circle(10)).at(-90, 0).mass(fx!(2.5)).bounce(fx!(0.7)).friction(1);
    bodies.push(world.add(ball.linear_velocity(vec2(fx!(180.1), 0)))?.into());
    let pendulum = world.add(RigidBody::new(Shape::circle(10)).at(90, -20))?;
    let walker = world.add(CharacterBody::new(Shape::circle(10)).at(120, 50))?;
    world.add(Joint::hinge(pendulum).at(20, -20))?;
    bodies.extend([NodeId::from(pendulum), walker.into()]);

    for _ in 0..TICKS {
        world.character_mut(walker)?.set_velocity(vec2(-70, 90))?;
        world.character_mut(walker)?.move_and_slide();
        world.step();
    }
    bodies.into_iter().map(|id| Ok(world.node(id)?.position().to_f32().to_vec())).collect()
}

fn positions_3d() -> Result<Vec<Vec<f32>>, d3::Error> {
    use d3::*;
    let mut world = World::default();
    world.add(StaticBody::new(Shape::cuboid(40, 1, 40)).at(0, fx!(-0.5), 0))?;
    let mut bodies: Vec<NodeId> = Vec::new();
    for (x, y) in [(fx!(0), 1), (fx!(0.4), 3), (fx!(0.7), 5)] {
        bodies.push(
            world.add(RigidBody::new(Shape::cuboid(1, 1, 1)).at(x, y, x).angular_velocity(vec3(1, 2, 3)))?.into(),
        );
    }
    let walker = world.add(CharacterBody::new(Shape::sphere(fx!(0.5))).at(3, 1, 0))?;
    bodies.push(walker.into());

    for _ in 0..TICKS {
        world.character_mut(walker)?.set_velocity(vec3(-2, -1, 0))?;
        world.character_mut(walker)?.move_and_slide();
        world.step();
    }
    bodies.into_iter().map(|id| Ok(world.node(id)?.position().to_f32().to_vec())).collect()
}

#[test]
fn the_library_gives_the_poses_that_godot_must() -> Result<(), d2::Error> {
    let lines: Vec<_> = positions_2d()?.into_iter().chain(positions_3d()?).map(|it| format!("{it:?}")).collect();
    let found = format!("[\n{}\n]\n", lines.join(",\n"));
    assert!(found == include_str!("project/poses.json"), "the library now gives:\n{found}");
    Ok(())
}
