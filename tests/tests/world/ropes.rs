//! Characters that swing on joints.

use crate::dimension::*;
use crate::support::*;

/// A character on a rope of 200 px from the origin, which starts level with it.
fn swinger(world: &mut World, x: i32) -> Outcome<(CharacterId, JointId)> {
    let swinger = world.add(hero(x, 21).configure(|own| own.mass = fx!(80)))?;
    Ok((swinger, world.add(Joint::rope(swinger).other_anchor(Vect::ZERO).length(200))?))
}

#[test]
fn k27_a_swing_keeps_its_length_its_height_and_its_mirror_image() -> Outcome {
    let [mut world, mut mirror] = [empty(), empty()];
    let ((own, rope), (twin, _)) = (swinger(&mut world, 200)?, swinger(&mut mirror, -200)?);
    let (mut highest, mut fastest, mut most_force) = (fx!(200), Fx::ZERO, Fx::ZERO);
    for tick in 0..1200 {
        for (world, id) in [(&mut world, own), (&mut mirror, twin)] {
            coast(world, id);
            world.step();
        }
        let place = world.place(own);
        assert_near(place.length(), 200, fx!(0.001));
        assert_eq!(mirror.place(twin), place.scaled(stretch(-1, 1)));
        highest = if tick > 900 { highest.min(place.y) } else { highest };
        fastest = fastest.max(world.character(own)?.velocity().length());
        most_force = most_force.max(world.joint(rope)?.force().length());
    }
    assert_near(highest, 0, 2);
    // v = √(2 g L), and at the bottom the rope bears three times the weight.
    assert_near(fastest, 626, 3);
    assert_near(most_force / (80 * 980), 3, fx!(0.05));
    Ok(())
}

#[test]
fn k27_a_character_that_lets_go_flies_on_and_a_slack_rope_does_nothing() -> Outcome {
    let mut world = empty();
    let (own, rope) = swinger(&mut world, 200)?;
    play(&mut world, 50, |world| coast(world, own), |_| {});
    let speed = world.character(own)?.velocity().x;
    assert!(speed < fx!(-600));
    world.free(rope)?;
    play(
        &mut world,
        10,
        |world| coast(world, own),
        |world| assert_eq!(world.character(own).unwrap().velocity().x, speed),
    );

    let mut world = empty();
    let (own, _) = swinger(&mut world, 0)?;
    play(&mut world, 30, |world| coast(world, own), |_| {});
    assert_near(world.character(own)?.velocity(), (0, 490), TINY);
    play(&mut world, 30, |world| coast(world, own), |_| {});
    assert_near(world.place(own), (0, 200), TINY);
    assert_near(world.character(own)?.velocity(), (0, 0), TINY);
    Ok(())
}

#[test]
fn k27_reeling_in_flings_nobody_and_pulls_nobody_through_a_wall() -> Outcome {
    let mut world = empty();
    let (own, rope) = swinger(&mut world, 0)?;
    world.add(StaticBody::new(Shape::rectangle(100, 4)).at(0, 50))?;
    world.character_mut(own)?.teleport(xy(0, 200))?;
    for (length, end) in [(120, 120), (10, 73)] {
        world.joint_mut(rope)?.configure(|own| own.length = Some(length.into()))?;
        play(&mut world, 5, |world| coast(world, own), |world| assert_near(world.place(own), (0, end), TINY));
        assert_near(world.character(own)?.velocity(), (0, 0), TINY);
    }
    Ok(())
}

#[test]
fn k27_a_grapple_on_a_moving_body_takes_a_character_along_and_leaves_that_body_solid() -> Outcome {
    let mut world = empty();
    let ship = world.add(platform(0, -120))?;
    let own = world.add(hero(0, 126))?;
    world.add(Joint::rope(own).to(ship))?;
    play(&mut world, 60, |world| coast(world, own), |_| {});
    assert_near(world.place(own) - world.place(ship), (0, 100), fx!(0.01));
    assert_near(world.character(own)?.velocity(), (0, -120), fx!(0.01));
    assert!(world.character(own)?.test_move(xy(0, -100))?.is_some());
    Ok(())
}

#[test]
fn k27_a_bungee_stretches_by_its_stiffness_and_a_weak_rope_breaks() -> Outcome {
    let mut world = empty();
    let (own, rope) = swinger(&mut world, 0)?;
    world.joint_mut(rope)?.configure(|own| own.stiffness = Some(fx!(1)))?;
    play(&mut world, 240, |world| coast(world, own), |_| {});
    // g / ω²
    assert_near(world.place(own), (0, fx!(224.8)), fx!(0.1));

    world.joint_mut(rope)?.configure(|own| own.break_force = Some(fx!(70000)))?;
    let signals = play(&mut world, 30, |world| coast(world, own), |_| {});
    assert_eq!(signals, [Signal::JointBroken { node: rope.into() }]);
    assert!(world.place(own).y > fx!(300));
    Ok(())
}

#[test]
fn k27_two_ropes_are_reeled_in_once() -> Outcome {
    let mut world = empty();
    let own = world.add(hero(0, 221))?;
    for _ in 0..2 {
        world.add(Joint::rope(own).other_anchor(Vect::ZERO).length(150))?;
    }
    play(&mut world, 3, |world| coast(world, own), |world| assert_near(world.place(own), (0, 150), fx!(0.001)));
    Ok(())
}

#[test]
fn k27_an_anchor_takes_a_character_along_that_is_frozen_or_has_already_slid() -> Outcome {
    let mut world = empty();
    let (hook, own) = (world.add(cube(0, 0).kinematic())?, world.add(hero(0, 221))?);
    world.add(Joint::rope(own).to(hook))?;
    let act = |world: &mut World| {
        if world.tick() == 10 {
            world.body_mut(own).unwrap().set_hit_stop(10);
        }
        coast(world, own);
        world.node_mut(hook).unwrap().translate(xy(0, -5)).unwrap();
    };
    play(&mut world, 30, act, |world| assert_near(world.place(own) - world.place(hook), (0, 200), fx!(0.001)));
    assert_near(world.character(own)?.velocity(), (0, -300), fx!(0.01));
    Ok(())
}
