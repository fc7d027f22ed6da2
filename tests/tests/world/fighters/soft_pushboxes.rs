//! Pushboxes that are eased apart.

use super::*;
use crate::combat::{high, pushbox};

fn standing(x: i32, pushbox: Pushbox) -> CharacterBody {
    CharacterBody::new(Shape::rectangle(40, 80)).safe_margin(0).at(x, 0).pushbox(pushbox)
}

/// It is 40 wide, and is eased by this many units in a tick.
fn soft(x: i32, stride: i32) -> CharacterBody {
    standing(x, pushbox(40).soft(stride * 60))
}

fn crowd<const N: usize>(bodies: [CharacterBody; N]) -> (World, [CharacterId; N]) {
    let mut world = weightless();
    let ids = bodies.map(|body| world.add(body).unwrap());
    (world, ids)
}

#[track_caller]
fn assert_after<const N: usize>(world: &mut World, ticks: u32, ids: [CharacterId; N], xs: [i32; N]) {
    settle(world, ticks);
    ids.into_iter().zip(xs).for_each(|(id, x)| assert_near(world.place(id), (x, 0), TINY));
}

#[test]
fn each_moves_at_its_own_speed_until_they_are_flush() {
    let (mut world, ids) = crowd([soft(0, 2), soft(12, 6)]);
    assert_after(&mut world, 1, ids, [-2, 18]);
    assert_after(&mut world, 2, ids, [-6, 30]);
    assert_after(&mut world, 1, ids, [-7, 33]);
    assert_after(&mut world, 9, ids, [-7, 33]);
}

#[test]
fn one_can_walk_through_another() {
    let (mut world, ids) = crowd([soft(-45, 1), soft(0, 1)]);
    play(&mut world, 12, |world| world.node_mut(ids[0]).unwrap().translate(xy(10, 0)).unwrap(), |_| {});
    assert!(world.place(ids[0]).x - world.place(ids[1]).x > fx!(40));
    assert!(world.place(ids[1]).x.abs() <= fx!(2));
}

#[test]
fn a_crowd_moves_nobody_faster_than_their_speed() {
    let (mut world, ids) = crowd([soft(0, 1), soft(5, 1), soft(10, 1)]);
    assert_after(&mut world, 1, ids, [-1, 5, 11]);
    assert_after(&mut world, 60, ids, [-35, 5, 45]);
}

#[test]
fn a_soft_box_yields_to_a_hard_one_and_some_pairs_do_not_part() -> Outcome {
    let cases = [
        (pushbox(40), [-6, 10]),
        (pushbox(40).soft(60).immovable(true), [-6, 10]),
        (pushbox(40).soft(0), [-6, 10]),
        (pushbox(40).soft(60).pass_through(true), [0, 10]),
        (pushbox(40).soft(60).offset(high(0, 80)), [0, 10]),
    ];
    for (other, xs) in cases {
        let (mut world, ids) = crowd([soft(0, 2), standing(10, other)]);
        assert_after(&mut world, 3, ids, xs);
    }
    let (mut world, ids) = crowd([soft(0, 2), soft(10, 2)]);
    world.body_mut(ids[1])?.add_collision_exception_with(ids[0])?;
    assert_after(&mut world, 3, ids, [0, 10]);
    Ok(())
}

#[test]
fn it_follows_time_scale_and_hit_stop() -> Outcome {
    let (mut world, ids) = crowd([soft(0, 2), soft(10, 2)]);
    world.body_mut(ids[0])?.set_time_scale(fx!(0.5))?;
    world.body_mut(ids[1])?.set_hit_stop(3);
    assert_after(&mut world, 3, ids, [-3, 10]);
    assert_after(&mut world, 1, ids, [-4, 12]);
    Ok(())
}

#[test]
fn a_wall_stops_one_and_the_other_goes_the_rest_of_the_way() -> Outcome {
    for is_solid in [true, false] {
        let (mut world, ids) = crowd([soft(0, 4), soft(10, 4)]);
        match is_solid {
            true => world.add(StaticBody::new(Shape::rectangle(20, 400)).at(45, 0)).map(drop)?,
            false => world.set_stage_walls(Some([fx!(-500), fx!(35)]))?,
        }
        assert_after(&mut world, 2, ids, [-8, 15]);
        assert_after(&mut world, 5, ids, [-25, 15]);
    }
    Ok(())
}

#[test]
fn it_follows_a_slope() -> Outcome {
    let mut world = holding(StaticBody::new(Shape::polyline([(-200, -100), (200, 100)])));
    let hero = world.add(character(square()).at(0, -30).pushbox(pushbox(20).soft(120)))?;
    let stand = |world: &mut World| {
        let mut body = world.character_mut(hero).unwrap();
        body.set_velocity(xy(0, 300)).unwrap();
        body.move_and_slide();
    };
    play(&mut world, 5, stand, |_| {});
    let start = world.place(hero);
    world.add(Area::empty().position(start - xy(1, 0)).pushbox(pushbox(20)))?;
    play(&mut world, 4, stand, |_| {});
    assert_near(world.place(hero) - start, (8, 4), fx!(0.001));
    Ok(())
}

#[test]
fn an_exact_tie_goes_to_the_previous_side_and_then_to_facing() -> Outcome {
    let (right, left) = (soft(0, 2), soft(0, 2).facing(Facing::Left));
    let (mut world, ids) = crowd([right.clone(), left.clone()]);
    assert_after(&mut world, 1, ids, [-2, 2]);
    let (mut world, ids) = crowd([left.clone(), right.clone()]);
    assert_after(&mut world, 1, ids, [2, -2]);

    let (mut world, ids) = crowd([right.clone().at(50, 0), left.clone()]);
    world.node_mut(ids[0])?.translate(xy(-50, 0))?;
    assert_after(&mut world, 1, ids, [2, -2]);

    for (twin, xs) in [(right, [-2, 2]), (left, [2, -2])] {
        let (mut world, ids) = crowd([twin.clone(), twin]);
        assert_after(&mut world, 1, ids, xs);
    }
    Ok(())
}

#[test]
fn they_part_along_the_axis_that_they_are_most_out_of_line_on() {
    let (last, thin) = (Vect::unit(by_dimension(0, 2)), Pushbox::new(xy(40, 80) + Vect::unit(2) * 10).soft(60));
    for (offset, way) in [(xy(1, 0), xy(1, 0)), (xy(4, 0) + last * 2, last)] {
        let (mut world, ids) = crowd([standing(0, thin), standing(0, thin).position(offset)]);
        settle(&mut world, 2);
        assert_eq!(ids.map(|id| world.place(id)), [way * -2, offset + way * 2]);
    }
}

#[test]
fn a_speed_out_of_range_is_refused() {
    for speed in [fx!(-1), Fx::MAX] {
        assert!(matches!(weightless().add(standing(0, pushbox(40).soft(speed))), Err(Error::InvalidValue { .. })));
    }
}
