//! Enters, exits and their order.

use crate::dimension::*;
use crate::support::*;

fn monitor(x: i32, y: i32) -> RigidBody {
    cube(x, y).contact_monitor(true).can_sleep(false)
}

fn teleport(world: &mut World, body: impl Into<NodeId>, x: i32, y: i32) {
    world.body_mut(body).unwrap().teleport(xy(x, y)).unwrap();
}

#[test]
fn s1_receivers_hear_each_body_once_however_many_shapes_meet() -> Outcome {
    let mut world = weightless();
    let wall = world.add(block(0, 0).shape(square()))?;
    let area = world.add(zone(-50, 0).shape(square()))?;
    world.add(zone(0, 0).configure(|own| own.monitoring = false))?;
    let listener = world.add(monitor(20, 0).shape(square()))?;
    world.add(cube(-20, 0).can_sleep(false).collision_layer(0))?;
    assert_eq!(world.run(3), [enter(listener, wall), enter(area, wall)]);
    teleport(&mut world, wall, 500, 500);
    assert_eq!(world.run(3), [exit(listener, wall), exit(area, wall)]);
    Ok(())
}

#[test]
fn s2_signals_are_the_difference_between_the_ends_of_steps() -> Outcome {
    let mut world = weightless();
    let (area, inside, outside) = (world.add(zone(0, 0))?, world.add(block(0, 40))?, world.add(block(500, 0))?);
    let crossing = world.add(ball(-100, 0).linear_velocity(xy(12_000, 0)))?;
    assert_eq!((world.signals(), world.overlaps(area)), (vec![], vec![]));
    assert_eq!(world.run(1), [enter(area, inside)]);
    assert_eq!(world.place(crossing).x, fx!(100));
    for (body, x, y) in [(outside, 0, 0), (outside, 900, 0), (inside, 900, 0), (inside, 0, 40)] {
        teleport(&mut world, body, x, y);
    }
    world.rigid_body_mut(crossing)?.set_sleeping(true);
    world.rigid_body_mut(crossing)?.set_sleeping(false);
    assert_eq!(world.run(1), []);
    Ok(())
}

#[test]
fn s3_areas_need_a_touch_and_bodies_five_millimeters() -> Outcome {
    for (gap, is_sensed, is_touched) in [(fx!(0), true, true), (fx!(0.49), false, true), (fx!(0.51), false, false)] {
        let mut world = weightless();
        world.add(StaticBody::new(square()).at(gap, 0))?;
        let (area, body) = (world.add(zone(-60, 0))?, world.add(monitor(-20, 0).collision_layer(0))?);
        world.step();
        assert_eq!(world.overlaps(area).len(), usize::from(is_sensed));
        assert_eq!(world.rigid_body(body)?.colliding_bodies().count(), usize::from(is_touched));
    }
    Ok(())
}

#[test]
fn s3_sleep_or_a_rebuild_ends_no_overlap_or_contact() -> Outcome {
    let mut world = empty();
    let (floor, area) = (world.add(ground())?, world.add(zone(0, -55))?);
    let body = world.add(monitor(0, -10).can_sleep(true))?;
    assert_eq!(world.run(REST + 60), [enter(body, floor), enter(area, body), sleep_change(body)]);
    world.body_mut(body)?.set_shape(Shape::rectangle(30, 20))?;
    world.body_mut(floor)?.set_shape(Shape::rectangle(300, 100))?;
    world.node_mut(area)?.set_scale(stretch(2, 1))?;
    assert_eq!(world.run(REST + 60), [sleep_change(body); 2]);
    Ok(())
}

#[test]
fn s4_signals_come_by_kind_then_receiver_then_other() -> Outcome {
    let mut world = weightless();
    let sleepers = [900, 950].map(|x| world.add(cube(x, 900)).unwrap());
    let areas = [0, 1].map(|_| world.add(zone(0, 0).collision_mask(2)).unwrap());
    let monitors = [20, -20].map(|x| world.add(monitor(x, 0).collision_mask(2)).unwrap());
    let [coming, going] =
        [500, 0].map(|y| [0, 1].map(|_| world.add(block(0, y).collision_layer(2).collision_mask(0)).unwrap()));
    world.run(1);
    for index in [1, 0] {
        teleport(&mut world, coming[index], 0, 0);
        teleport(&mut world, going[index], 0, 500);
        world.rigid_body_mut(sleepers[index])?.set_sleeping(true);
    }
    let receivers: Vec<NodeId> = monitors.map(Into::into).into_iter().chain(areas.map(Into::into)).collect();
    let exits = receivers.iter().flat_map(|&node| going.map(|other| exit(node, other)));
    let enters = receivers.iter().flat_map(|&node| coming.map(|other| enter(node, other)));
    assert_eq!(world.run(1), exits.chain(enters).chain(sleepers.map(sleep_change)).collect::<Vec<_>>());
    Ok(())
}

#[test]
fn s5_lists_show_the_last_step_less_removals_in_creation_order() -> Outcome {
    let mut world = empty();
    let area = world.add(zone(0, 0))?;
    let [late, moved, freed] = [500, 0, 0].map(|x| world.add(block(x, 0)).unwrap());
    world.run(1);
    teleport(&mut world, late, 0, 0);
    assert_eq!(world.overlaps(area), [moved, freed]);
    world.run(1);
    teleport(&mut world, moved, 500, 0);
    world.free(freed)?;
    assert_eq!(world.overlaps(area), [late, moved]);
    Ok(())
}

#[test]
fn s6_monitoring_takes_effect_at_the_next_step() -> Outcome {
    let mut world = weightless();
    let (wall, area, body) = (world.add(block(0, 0))?, world.add(zone(-50, 0))?, world.add(monitor(20, 0))?);
    world.run(1);
    let (exits, enters) = ([exit(body, wall), exit(area, wall)], [enter(body, wall), enter(area, wall)]);
    for (monitoring, expected) in [(false, exits), (true, enters)] {
        world.area_mut(area)?.set_monitoring(monitoring);
        world.rigid_body_mut(body)?.configure(|own| own.contact_monitor = monitoring)?;
        assert_eq!(world.signals(), []);
        assert_eq!(world.run(2), expected);
    }
    Ok(())
}

#[test]
fn s7_a_removal_gives_exits_at_once_areas_first_and_ahead_of_the_queue() -> Outcome {
    let removals: [fn(&mut World, NodeId); 2] = [
        |world, id| world.free(id).unwrap(),
        |world, id| world.node_mut(id).unwrap().set_process_mode(ProcessMode::Disabled),
    ];
    for remove in removals {
        let mut world = weightless();
        let body = world.add(monitor(20, 0).collision_layer(0))?;
        let areas = [0, 1].map(|_| world.add(zone(0, 0)).unwrap());
        let (older, group) = (world.add(block(0, 0))?, world.add(Node::new())?);
        let newer = world.add_child(group, block(0, 0))?;
        world.node_mut(older)?.reparent(Some(group), true)?;
        world.run(1);
        let late = world.add(block(-40, 0))?;
        world.step();
        remove(&mut world, group);
        let exits = [older, newer].map(|gone| [exit(areas[0], gone), exit(areas[1], gone), exit(body, gone)]);
        assert_eq!(world.signals(), [exits.as_flattened(), &areas.map(|area| enter(area, late))].concat());
    }
    Ok(())
}

#[test]
fn s7_a_body_whose_enter_is_still_queued_is_never_reported() -> Outcome {
    let mut world = empty();
    let (first, _, body) = (world.add(zone(0, 0))?, world.add(zone(0, 0))?, world.add(block(0, 0))?);
    world.step();
    assert_eq!(world.next_signal(), Some(enter(first, body)));
    world.free(body)?;
    assert_eq!((world.signals(), world.run(1)), (vec![exit(first, body)], vec![]));
    Ok(())
}

#[test]
fn s8_signals_to_or_about_a_removed_node_are_dropped() -> Outcome {
    let mut world = weightless();
    let (doomed, survivor) = (world.add(zone(0, 0))?, world.add(zone(0, 0))?);
    let (leaving, staying, sleeper) = (world.add(block(0, 0))?, world.add(block(0, 0))?, world.add(cube(900, 0))?);
    world.run(1);
    teleport(&mut world, leaving, 500, 0);
    world.rigid_body_mut(sleeper)?.set_sleeping(true);
    world.step();
    world.free(leaving)?;
    world.free(sleeper)?;
    world.free(doomed)?;
    assert_eq!(world.signals(), [exit(survivor, leaving)]);
    assert_eq!(world.overlaps(survivor), [staying]);
    Ok(())
}

#[test]
fn s9_a_handler_may_change_anything_and_only_removals_add_signals() -> Outcome {
    let mut world = empty();
    let (area, first, second) = (world.add(zone(0, 0))?, world.add(block(0, 0))?, world.add(block(30, 0))?);
    world.step();
    assert_eq!(world.next_signal(), Some(enter(area, first)));
    let added = world.add(block(-30, 0))?;
    teleport(&mut world, second, 500, 0);
    world.free(first)?;
    assert_eq!(world.bodies_at(-30, 0), [added]);
    assert_eq!(world.signals(), [exit(area, first), enter(area, second)]);
    assert_eq!(world.run(1), [exit(area, second), enter(area, added)]);
    Ok(())
}

#[test]
fn s10_a_restore_raises_nothing_and_a_replay_raises_the_same() -> Outcome {
    let mut world = grounded();
    world.add(zone(0, -100))?;
    world.add(monitor(0, -100).can_sleep(true))?;
    world.run(1);
    let saved = Snapshot::new(&world);
    let first_time = world.run(REST + 90);
    assert_eq!(first_time.len(), 3);
    saved.restore(&mut world);
    assert_eq!((world.signals(), world.run(REST + 90)), (vec![], first_time));
    Ok(())
}

#[test]
fn x1_area_signals_follow_those_about_bodies() -> Outcome {
    let mut world = empty();
    let listener = world.add(zone(0, 0).configure(|own| own.area_signals = true))?;
    let [going, coming] = [0, 500].map(|x| world.add(zone(x, 0).collision_mask(0)).unwrap());
    world.add(zone(0, 0).collision_layer(2).collision_mask(0))?;
    let [leaves, arrives] = [0, 500].map(|x| world.add(block(x, 0)).unwrap());
    let node = listener.into();
    let entered = |other: AreaId| Signal::AreaEntered { node, other: other.into() };
    let exited = |other: AreaId| Signal::AreaExited { node, other: other.into() };
    assert_eq!(world.run(1), [enter(listener, leaves), entered(going)]);
    teleport(&mut world, listener, 500, 0);
    assert_eq!(world.run(1), [exit(listener, leaves), exited(going), enter(listener, arrives), entered(coming)]);
    assert_eq!(world.area(listener)?.overlapping_areas().collect::<Vec<_>>(), [coming]);
    world.free(coming)?;
    assert_eq!(world.signals(), [exited(coming)]);
    Ok(())
}

#[test]
fn x3_shape_signals_lie_between_the_bodys_enter_and_exit() -> Outcome {
    let mut world = empty();
    let area = world.add(zone(0, 0).configure(|own| own.shape_signals = true))?;
    let body = world.add(block(0, 0))?;
    let parts = [world.first_shape(body), world.add_child(body, CollisionShape::new(square()).at(30, 0))?];
    let (node, other, shape) = (area.into(), body.into(), world.first_shape(area).into());
    let enters = parts.map(|part| Signal::ShapeEntered { node, other, shape, other_shape: part.into() });
    let exits = parts.map(|part| Signal::ShapeExited { node, other, shape, other_shape: part.into() });
    assert_eq!(world.run(1), [enter(area, body), enters[0], enters[1]]);
    let mut freed = world.clone();
    freed.free(body)?;
    assert_eq!(freed.signals(), [exits[0], exits[1], exit(area, body)]);
    teleport(&mut world, body, 50, 0);
    assert_eq!(world.run(1), [exits[1]]);
    teleport(&mut world, body, 500, 0);
    assert_eq!(world.run(1), [exits[0], exit(area, body)]);
    Ok(())
}

#[test]
fn x4_contact_details_give_points_normals_and_impulses() -> Outcome {
    let mut world = empty();
    let (top, floor) = (world.add(ball(0, -30).can_sleep(false))?, world.add(ground())?);
    let body = world.add(monitor(0, -10).mass(2))?;
    let slider = world.add(monitor(100, -10).linear_velocity(xy(600, 0)))?;
    world.run(30);
    let view = world.rigid_body(body)?;
    let others: Vec<_> = view.contacts().iter().map(|detail| detail.other.body).collect();
    let corners = by_dimension(2, 4);
    assert_eq!(others, [vec![NodeId::from(top)], vec![floor.into(); corners]].concat());
    // The ball's weight over one tick, and a share of both bodies' at each corner.
    let expected = [vec![(0, -20, 1, fx!(16.33))], vec![(10, 0, -1, fx!(49) / corners as i32); corners]];
    for (detail, (x, y, normal, impulse)) in view.contacts().iter().zip(expected.concat()) {
        assert_near(xy(detail.position.x.abs(), detail.position.y), (x, y), Fx::HALF);
        assert_near(detail.normal, (0, normal), fx!(0.01));
        assert_near(detail.normal_impulse, impulse, Fx::HALF);
        assert!(detail.depth.is_positive() && detail.depth < Fx::HALF);
    }
    let friction = world.rigid_body(slider)?.contacts().iter().fold(Vect::ZERO, |sum, one| sum + one.friction_impulse);
    assert_near(friction, (fx!(-8.17), 0), fx!(0.2));
    assert!(world.rigid_body(top)?.contacts().is_empty());
    Ok(())
}

#[test]
fn a_step_drops_unread_signals_but_not_the_exits_of_bodies_just_removed() -> Outcome {
    let mut world = empty();
    let (area, heard) = (world.add(zone(0, 0))?, world.add(block(0, 0))?);
    world.run(1);
    let unheard = world.add(block(0, 0))?;
    world.step();
    world.free(heard)?;
    assert_eq!(world.run(1), [exit(area, heard)]);
    assert_eq!(world.overlaps(area), [unheard]);
    Ok(())
}
