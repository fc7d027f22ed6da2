//! Rules in combination: nested bodies, disabling and sleep, each with the others.

use detsim::d2::*;

type Outcome = Result<(), Error>;

fn idle(world: &mut World, character: CharacterId) -> Outcome {
    let mut body = world.character_mut(character)?;
    body.set_velocity(vec2(0, body.velocity().y + 16))?;
    body.move_and_slide();
    world.step();
    Ok(())
}

fn deck() -> RigidBody {
    RigidBody::new(Shape::rectangle(400, 20)).kinematic()
}

fn rider() -> CharacterBody {
    CharacterBody::new(Shape::rectangle(20, 20)).at(0, -21)
}

fn crate_on_floor(world: &mut World) -> Result<RigidBodyId, Error> {
    world.add(StaticBody::new(Shape::rectangle(4000, 20)).at(0, 20))?;
    world.add(RigidBody::new(Shape::rectangle(20, 20)))
}

fn sleep_signals(world: &mut World, ticks: u32) -> usize {
    let mut count = 0;
    for _ in 0..ticks {
        world.step();
        count += std::iter::from_fn(|| world.next_signal()).count();
    }
    count
}

#[test]
fn a_rider_that_shares_an_ancestor_with_its_floor_is_carried_once() -> Outcome {
    for rider_is_child_of_deck in [false, true] {
        let mut world = World::default();
        let ship = world.add(Node::new())?;
        let deck = world.add_child(ship, deck())?;
        let rider = world.add_child(if rider_is_child_of_deck { deck.into() } else { ship }, rider())?;
        for _ in 0..60 {
            world.node_mut(ship)?.translate(vec2(1, 0))?;
            world.node_mut(deck)?.translate(vec2(2, 0))?;
            idle(&mut world, rider)?;
        }
        // As a sibling it has yet to find its floor when the deck first moves.
        let expected = vec2(if rider_is_child_of_deck { 180 } else { 178 }, -21);
        assert_eq!(world.node(rider)?.global_position(), expected);
    }
    Ok(())
}

#[test]
fn a_rider_that_is_disabled_or_put_elsewhere_is_not_flung() -> Outcome {
    for (deck, disables) in [(deck().linear_velocity(vec2(300, 0)), true), (deck().angular_velocity(1), false)] {
        let mut world = World::default();
        let (_, rider) = (world.add(deck)?, world.add(rider())?);
        (0..5).try_for_each(|_| idle(&mut world, rider))?;
        if disables {
            world.node_mut(rider)?.set_process_mode(ProcessMode::Disabled);
            (0..100).for_each(|_| world.step());
            world.node_mut(rider)?.set_process_mode(ProcessMode::Inherit);
        }
        world.node_mut(rider)?.set_position(vec2(0, -5000))?;
        idle(&mut world, rider)?;
        assert_eq!((world.node(rider)?.position().x, world.character(rider)?.velocity().x), (Fx::ZERO, Fx::ZERO));
    }
    Ok(())
}

#[test]
fn a_teleport_ends_a_drop_through() -> Outcome {
    let mut world = World::default();
    for y in [0, -200] {
        world.add(StaticBody::empty().child(CollisionShape::new(Shape::rectangle(400, 20)).one_way(true)).at(0, y))?;
    }
    let rider = world.add(rider())?;
    world.character_mut(rider)?.drop_through();
    world.character_mut(rider)?.teleport(vec2(0, -260))?;
    (0..60).try_for_each(|_| idle(&mut world, rider))?;
    assert_eq!(world.node(rider)?.position(), vec2(0, -221));
    Ok(())
}

#[test]
fn a_bullet_hits_a_moving_body_that_carries_an_area() -> Outcome {
    let mut world = World::default();
    let target = RigidBody::new(Shape::rectangle(10, 100)).kinematic().at(210, 0).linear_velocity(vec2(-1800, 0));
    world.add(target.child(Area::new(Shape::circle(2))))?;
    let bullet =
        world.add(RigidBody::new(Shape::circle(2)).ccd(true).gravity_scale(0).linear_velocity(vec2(12_000, 0)))?;
    (0..3).for_each(|_| world.step());
    assert!(world.node(bullet)?.position().x < fx!(180));
    Ok(())
}

#[test]
fn a_body_that_is_teleported_and_put_to_sleep_leaves_its_old_neighbor_awake() -> Outcome {
    let mut world = World::default();
    let lower = crate_on_floor(&mut world)?;
    let upper = world.add(RigidBody::new(Shape::rectangle(20, 20)).at(0, -20))?;
    world.step();
    world.rigid_body_mut(upper)?.teleport(vec2(1000, 0))?;
    world.rigid_body_mut(upper)?.set_sleeping(true);
    assert_eq!((world.rigid_body(lower)?.is_sleeping(), world.rigid_body(upper)?.is_sleeping()), (false, true));
    Ok(())
}

#[test]
fn a_door_that_appears_in_a_sleeper_pushes_it_out() -> Outcome {
    for is_added in [false, true] {
        let mut world = World::default();
        let (body, door) = (crate_on_floor(&mut world)?, StaticBody::new(Shape::rectangle(20, 200)).at(12, -90));
        let hidden = world.add(door.clone().process_mode(ProcessMode::Disabled))?;
        assert_eq!(sleep_signals(&mut world, 60), 1);
        if is_added {
            world.add(door)?;
        } else {
            world.node_mut(hidden)?.set_process_mode(ProcessMode::Inherit);
        }
        (0..60).for_each(|_| world.step());
        assert!(world.node(body)?.position().x < fx!(-7));
    }
    Ok(())
}

#[test]
fn a_sleeper_that_is_disabled_signals_its_waking_once_it_is_back() -> Outcome {
    let mut world = World::default();
    let body = crate_on_floor(&mut world)?;
    assert_eq!(sleep_signals(&mut world, 60), 1);
    world.node_mut(body)?.set_process_mode(ProcessMode::Disabled);
    assert_eq!(sleep_signals(&mut world, 5), 0);
    world.node_mut(body)?.set_process_mode(ProcessMode::Inherit);
    assert_eq!((sleep_signals(&mut world, 1), sleep_signals(&mut world, 60)), (1, 1));
    Ok(())
}

#[test]
fn an_area_does_not_detect_its_exceptions() -> Outcome {
    let mut world = World::default();
    let (body, area) = (crate_on_floor(&mut world)?, world.add(Area::new(Shape::circle(5)))?);
    world.step();
    assert_eq!(world.area(area)?.overlapping_bodies().count(), 1);
    world.area_mut(area)?.add_collision_exception_with(body)?;
    world.step();
    assert_eq!(world.area(area)?.overlapping_bodies().count(), 0);
    Ok(())
}

#[test]
fn a_character_in_the_very_middle_of_a_moving_block_leaves_by_whichever_side_is_open() -> Outcome {
    for side in [-1, 1] {
        let mut world = World::default();
        world.add(RigidBody::new(Shape::rectangle(10, 200)).kinematic().linear_velocity(vec2(0, 60)))?;
        world.add(StaticBody::new(Shape::rectangle(100, 400)).at(side * 62, 0))?;
        let character = world.add(rider())?;
        idle(&mut world, character)?;
        assert_eq!(
            (world.character(character)?.is_crushed(), world.node(character)?.position().x),
            (false, fx!(-16) * side)
        );
    }
    Ok(())
}
