//! Sleepers in volumes that change.

use super::*;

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
