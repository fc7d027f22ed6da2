//! Areas that hear what crosses them within a step, and areas against concave shapes.

use detsim::scene::{self, Scene};

use crate::allocation::assert_no_allocation;
use crate::dimension::*;
use crate::properties::assert_same;
use crate::support::*;
use crate::volumes::cells;

fn coin(x: i32, y: i32) -> Area {
    Area::new(Shape::circle(5)).at(x, y).swept_overlaps(true)
}

/// It moves 200 px in a step.
fn bullet(x: i32, y: i32) -> RigidBody {
    ball(x, y).linear_velocity(xy(12_000, 0))
}

/// The areas that hear an enter in the next step.
fn entered(world: &mut World) -> Vec<NodeId> {
    let receiver = |signal| match signal {
        Signal::BodyEntered { node, .. } | Signal::AreaEntered { node, .. } => Some(node),
        _ => None,
    };
    settle(world, 1).into_iter().filter_map(receiver).collect()
}

#[test]
fn a_body_of_any_kind_that_crosses_enters_and_then_exits() -> Outcome {
    for kind in 0..4 {
        let mut world = weightless();
        let hit = world.add(coin(100, 14))?;
        // Just out of reach, beyond the end, not swept, and not listening.
        for other in [coin(100, 16), coin(216, 0), coin(100, 0).swept_overlaps(false), coin(100, 0).collision_mask(2)] {
            world.add(other)?;
        }
        let body: NodeId = match kind {
            0 => world.add(bullet(0, 0))?.into(),
            1 => world.add(bullet(0, 0).kinematic())?.into(),
            2 => world.add(ball(0, 0).kinematic())?.into(),
            _ => world.add(character(Shape::circle(10)))?.into(),
        };
        if kind == 2 {
            world.node_mut(body)?.translate(xy(200, 0))?;
        } else if let Ok(mut hero) = world.character_mut(body) {
            hero.set_velocity(xy(12_000, 0))?;
            hero.move_and_slide();
        }
        assert_eq!(settle(&mut world, 1), [enter(hit, body)], "kind {kind}");
        assert_eq!(world.overlaps(hit), [body]);
        world.body_mut(body)?.teleport(xy(0, 900))?;
        assert_eq!(settle(&mut world, 3), [exit(hit, body)], "kind {kind}");
    }
    Ok(())
}

#[test]
fn a_body_that_stays_a_while_is_heard_as_by_any_area() -> Outcome {
    let heard = [false, true].map(|swept| {
        let mut world = weightless();
        world.add(zone(100, 0).swept_overlaps(swept).configure(|own| own.shape_signals = true)).unwrap();
        world.add(ball(0, 0).linear_velocity(xy(700, 0))).unwrap();
        (0..20).map(|_| settle(&mut world, 1)).collect::<Vec<_>>()
    });
    assert_eq!(heard[0], heard[1]);
    assert_eq!(heard[1].concat().len(), 4);
    Ok(())
}

#[test]
fn a_fast_area_hears_what_it_passes_over() -> Outcome {
    let mut world = weightless();
    let blade = world.add(coin(0, 0).configure(|own| own.area_signals = true))?;
    let (wall, sleeper) = (world.add(block(100, 0))?, world.add(cube(200, 0).sleeping(true))?);
    let region = world.add(zone(300, 0).configure(|own| own.monitoring = false))?;
    world.add(block(100, 16))?;
    world.node_mut(blade)?.translate(xy(500, 0))?;
    let (node, other) = (blade.into(), region.into());
    assert_eq!(settle(&mut world, 1), [enter(blade, wall), enter(blade, sleeper), Signal::AreaEntered { node, other }]);
    assert_eq!(settle(&mut world, 3), [exit(blade, wall), exit(blade, sleeper), Signal::AreaExited { node, other }]);
    Ok(())
}

#[test]
fn two_that_move_meet_only_if_they_are_there_at_the_same_time() -> Outcome {
    for (from, meets) in [(-100, true), (-30, false), (-170, false)] {
        let mut world = weightless();
        let area = world.add(coin(100, from))?;
        world.add(bullet(0, 0))?;
        world.node_mut(area)?.translate(xy(0, 200))?;
        assert_eq!(entered(&mut world).len(), usize::from(meets), "from {from}");
    }
    Ok(())
}

#[test]
fn a_bouncing_body_and_the_area_on_it_go_their_real_way() -> Outcome {
    let mut world = weightless();
    world.add(ground().collision_layer(2))?;
    let thrown = ball(-100, -110).bounce(1).friction(0).linear_velocity(xy(12_000, 12_000)).collision_mask(2);
    let body = world.add(thrown)?;
    let aura = world.add_child(body, coin(0, 0).collision_mask(4))?;
    let on_the_way = [coin(-50, -60), coin(0, -10), coin(50, -60)].map(|own| world.add(own).unwrap());
    // On the chord, and where it would have flown on.
    for (x, y) in [(0, -110), (50, 40)] {
        world.add(coin(x, y))?;
        world.add(block(x, y).collision_layer(4).collision_mask(0))?;
    }
    let marker = world.add(block(50, -60).collision_layer(4).collision_mask(0))?;
    let expected: Vec<_> = [enter(aura, marker)].into_iter().chain(on_the_way.map(|own| enter(own, body))).collect();
    assert_eq!(settle(&mut world, 1), expected);
    assert_near(world.place(body), (100, -110), 1);
    Ok(())
}

#[test]
fn a_body_that_bounces_several_times_in_a_step_goes_its_real_way() -> Outcome {
    let mut world = weightless();
    for y in [50, -170] {
        world.add(ground().at(0, y).collision_layer(2))?;
    }
    world.add(ball(0, -60).bounce(1).friction(0).linear_velocity(xy(18_000, 18_000)).collision_mask(2))?;
    let on_the_way = [coin(50, -10), coin(150, -110), coin(250, -10)].map(|own| world.add(own).unwrap());
    world.add(coin(150, -35))?;
    assert_eq!(entered(&mut world), on_the_way);
    Ok(())
}

#[test]
fn a_character_is_followed_round_the_corner_of_its_slide() -> Outcome {
    for shape in [Shape::circle(10), square(), Shape::capsule(8, 20)] {
        let mut world = holding(ground().collision_layer(2));
        let hero = world.add(character(shape).at(0, -211).collision_mask(2))?;
        let on_the_way = [coin(100, -111), coin(210, -11), coin(300, -11)].map(|own| world.add(own).unwrap());
        world.add(coin(200, -111))?;
        let mut body = world.character_mut(hero)?;
        body.set_velocity(xy(24_000, 24_000))?;
        body.move_and_slide();
        assert_eq!(entered(&mut world), on_the_way);
    }
    Ok(())
}

#[test]
fn a_turn_is_swept_too() -> Outcome {
    let mut world = weightless();
    let bat = RigidBody::new(Shape::rectangle(200, 4)).kinematic().angular_velocity(about_z(90));
    let bat = world.add(bat.child(coin(150, 0).collision_mask(2)))?;
    let struck = world.add(coin(60, 60))?;
    world.add(coin(-60, 60))?;
    let on_the_arc = world.add(block(115, 115).collision_layer(2))?;
    let tip = world.node(bat)?.children().last().unwrap();
    assert_eq!(settle(&mut world, 1), [enter(tip, on_the_arc), enter(struck, bat)]);
    Ok(())
}

#[test]
fn teleports_placings_and_time_spent_disabled_skip_the_way_between() -> Outcome {
    let mut world = weightless();
    world.add(coin(100, 0))?;
    world.add(block(100, 100))?;
    let rider = || coin(0, 100);
    let dynamic = world.add(ball(0, 0).child(rider()))?;
    let kinematic = world.add(ball(-30, 0).kinematic().child(rider()))?;
    let (area, pooled) = (world.add(coin(0, 100))?, world.add(coin(0, 100))?);
    world.node_mut(pooled)?.set_process_mode(ProcessMode::Disabled);
    assert_eq!(entered(&mut world), [] as [NodeId; 0]);
    world.node_mut(dynamic)?.set_position(xy(300, 0))?;
    world.body_mut(kinematic)?.teleport(xy(200, 0))?;
    world.body_mut(area)?.teleport(xy(200, 100))?;
    world.node_mut(pooled)?.set_position(xy(200, 100))?;
    world.node_mut(pooled)?.set_process_mode(ProcessMode::Inherit);
    assert_eq!(entered(&mut world), [] as [NodeId; 0]);

    // What follows a teleport in the same tick is swept.
    world.body_mut(area)?.teleport(xy(0, 100))?;
    world.node_mut(area)?.translate(xy(200, 0))?;
    assert_eq!(entered(&mut world), [area]);
    Ok(())
}

#[test]
fn a_frozen_body_crosses_nothing_and_a_slowed_one_less() -> Outcome {
    let mut world = weightless();
    let coins = [coin(50, 0), coin(150, 0)].map(|own| world.add(own).unwrap());
    let body = world.add(bullet(0, 0).time_scale(fx!(0.5)))?;
    world.body_mut(body)?.set_hit_stop(1);
    assert_eq!([(); 3].map(|()| entered(&mut world)), [vec![], vec![coins[0]], vec![coins[1]]]);
    Ok(())
}

/// What a field of coins hears, tick by tick, of things that bounce, turn and slide through it. `side` is 1 or −1.
fn coins_heard(side: i32) -> Result<Vec<Vec<Signal>>, Error> {
    let (mut world, mirror) = (weightless(), stretch(side, 1));
    world.add(ground().collision_layer(2))?;
    let mut rng = Rng::new(7);
    for number in 0..150 {
        let shape = solid_of_kind(number % SOLID_KINDS, Vect::splat(fx!(12)));
        let area = Area::new(shape).swept_overlaps(true).configure(|own| own.area_signals = true).scale(mirror);
        let (x, y) = (rng.int(-300..600), rng.int(-250..0));
        world.add(area.at(side * x, y).rotation(degrees(side * number * 7)))?;
    }
    let lopsided = solid_of_kind(SOLID_KINDS - 1, Vect::splat(fx!(30)));
    let thrown = ball(side * -250, -150).bounce(1).linear_velocity(xy(side * 9000, 7000)).collision_mask(2);
    world.add(thrown.scale(mirror).child(coin(20, -15)))?;
    let bat = RigidBody::new(Shape::rectangle(150, 4)).kinematic().angular_velocity(about_z(side * 70));
    world.add(bat.at(side * 300, -150).scale(mirror).child(coin(110, 10)))?;
    let hero = world.add(character(square()).at(side * 550, -200).collision_mask(2))?;
    let net = world.add(Area::new(lopsided).swept_overlaps(true).at(side * -280, -230).scale(mirror))?;
    let tick = |_| {
        let mut body = world.character_mut(hero)?;
        body.set_velocity(xy(side * -9000, 5000))?;
        body.move_and_slide();
        world.node_mut(net)?.translate(xy(side * 170, 30))?;
        world.node_mut(net)?.rotate(degrees(side * 50))?;
        Ok(settle(&mut world, 1))
    };
    (0..5).map(tick).collect()
}

#[test]
fn a_mirrored_scene_hears_exactly_the_same() -> Outcome {
    let heard = coins_heard(1)?;
    assert!(heard.iter().all(|signals| signals.len() > 5), "{heard:?}");
    assert_eq!(heard, coins_heard(-1)?);
    Ok(())
}

/// Flat things across the way of a body that moves along Y through the origin.
fn sheets() -> Vec<CollisionShape> {
    let lines = [Shape::segment((-50, 0), (50, 0)), Shape::polyline([(50, 0), (3, 0), (-50, 0)])];
    let others = other_shapes().into_iter().filter(<Dim as detsim::physics::Dimension>::is_concave);
    lines.into_iter().chain(others).map(CollisionShape::new).collect()
}

#[test]
fn concave_areas_are_crossed_from_either_side() -> Outcome {
    for shape in sheets().into_iter().chain([cells(2, 1)]) {
        for side in [1, -1] {
            let mut world = weightless();
            let line = world.add(Area::empty().child(shape.clone()).swept_overlaps(true))?;
            let body = world.add(ball(0, 100 * side).linear_velocity(xy(0, -12_000 * side)))?;
            assert_eq!(settle(&mut world, 3), [enter(line, body), exit(line, body)]);
        }
    }
    Ok(())
}

#[test]
fn areas_and_concave_shapes_overlap_from_either_side() -> Outcome {
    let listening = |area: Area| area.configure(|own| own.area_signals = true);
    for shape in sheets() {
        for (y, count) in [(7, 1), (-7, 1), (30, 0), (-30, 0)] {
            let mut world = weightless();
            let trigger = world.add(listening(Area::empty().child(shape.clone())).collision_mask(2))?;
            world.add(StaticBody::empty().child(shape.clone()))?;
            world.add(ball(0, y).kinematic().collision_layer(2))?;
            let blast = world.add(listening(Area::new(Shape::circle(10))).at(0, y).collision_layer(2))?;
            settle(&mut world, 1);
            for area in [world.area(trigger)?, world.area(blast)?] {
                assert_eq!([area.overlapping_bodies().count(), area.overlapping_areas().count()], [count; 2], "{y}");
            }
            let (areas, mut found) = (all().collide_with_bodies(false).collide_with_areas(true), Vec::new());
            world.intersect_shape(&Shape::circle(10), Pose::at(xy(0, y)), areas.exclude(blast), &mut found)?;
            assert_eq!(found.len(), count);
        }
    }
    Ok(())
}

#[test]
fn a_sweep_that_is_under_way_is_saved() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = weightless();
    let (blade, wall) = (world.add(coin(0, 0))?, world.add(block(100, 0))?);
    world.add(ball(0, 500).child(coin(20, 0)))?;
    world.node_mut(blade)?.translate(xy(200, 0))?;
    let mut copies = [Scene::<Dim>::parse(&scene::save(&world))?.into_world(), World::from_bytes(&world.to_bytes())?];
    for copy in &mut copies {
        assert_same(&world, copy);
        assert_eq!(copy.run(1), [enter(blade, wall)]);
        assert_eq!(World::from_bytes(&copy.to_bytes())?.run(1), [exit(blade, wall)]);
    }
    Ok(())
}

#[test]
fn a_sweep_is_saved_exactly_on_a_turned_body_and_while_disabled() -> Result<(), Box<dyn std::error::Error>> {
    for mode in [ProcessMode::Inherit, ProcessMode::Disabled] {
        let mut world = weightless();
        let body = world.add(ball(13, 7).rotation(degrees(37)))?;
        let aura = world.add_child(body, coin(31, -17))?;
        world.node_mut(aura)?.translate(xy(200, 0))?;
        world.node_mut(aura)?.set_process_mode(mode);
        assert_same(&world, &Scene::<Dim>::parse(&scene::save(&world))?.into_world());
    }
    Ok(())
}

#[test]
fn sweeping_can_be_switched_and_allocates_nothing() -> Outcome {
    let mut world = weightless();
    let (gate, blade) = (world.add(zone(0, 0))?, world.add(coin(-100, 500))?);
    world.add(block(0, 500))?;
    let runner = world.add(ball(-100, 0).kinematic())?;
    let enters = |world: &mut World, ticks| {
        let mut count = 0;
        for _ in 0..ticks {
            let way = [200, 0, -200, 0][world.tick() as usize % 4];
            for node in [NodeId::from(runner), blade.into()] {
                world.node_mut(node).unwrap().translate(xy(way, 0)).unwrap();
            }
            world.step();
            while let Some(signal) = world.next_signal() {
                count += u32::from(matches!(signal, Signal::BodyEntered { .. }));
            }
        }
        count
    };
    assert_eq!(enters(&mut world, 8), 4);
    world.area_mut(gate)?.set_swept_overlaps(true);
    assert_eq!(enters(&mut world, 8), 8);
    assert_no_allocation("a step", || assert_eq!(enters(&mut world, 8), 8));
    world.free(blade)?;
    world.area_mut(gate)?.set_swept_overlaps(false);
    world.node_mut(runner)?.translate(xy(200, 0))?;
    assert_eq!(settle(&mut world, 2), []);
    Ok(())
}
