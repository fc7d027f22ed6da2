//! Hitboxes that are swept from their place in the last step.

use super::*;
use crate::properties::seeds;

fn tip(x: i32, y: i32) -> CombatBox {
    fist().position(xy(x, y))
}

fn speck() -> CombatBox {
    CombatBox::hurt(Shape::rectangle(2, 2))
}

/// An attacker at the origin that has had one step with its first frame, and a speck of a target.
fn wound_up<const N: usize>(first: [CombatBox; N], facing: Facing, target: Vect) -> (World, AreaId) {
    let mut world = weightless();
    let attacker = world.add(holder(first).facing(facing).swept_hitboxes(true)).unwrap();
    world.add(holder([speck()]).position(facing.apply(target))).unwrap();
    assert_eq!(step(&mut world), []);
    (world, attacker)
}

fn swing<const N: usize>(world: &mut World, attacker: AreaId, second: [CombatBox; N]) -> Vec<Hit> {
    world.body_mut(attacker).unwrap().set_boxes(&set(second));
    step(world)
}

#[test]
fn a_hitbox_is_swept_from_its_last_place() {
    for facing in [Facing::Right, Facing::Left] {
        let (mut world, attacker) = wound_up([tip(60, -46)], facing, xy(60, 0));
        let hit = swing(&mut world, attacker, [tip(60, 54)])[0];
        assert_near(hit.fraction, fx!(0.4), TINY);
        assert_near(hit.position, facing.apply(xy(60, -1)), TINY);
    }
}

#[test]
fn the_bodys_move_adds_to_the_swing() -> Outcome {
    for (target, hits) in [(xy(110, 0), 1), (xy(60, 0), 0), (xy(160, 0), 0)] {
        let (mut world, attacker) = wound_up([tip(60, -50)], Facing::Right, target);
        world.node_mut(attacker)?.translate(xy(100, 0))?;
        assert_eq!(swing(&mut world, attacker, [tip(60, 50)]).len(), hits, "at {target:?}");
    }
    Ok(())
}

#[test]
fn hitboxes_pair_up_by_tag_and_then_by_order() {
    let tags_that_hit = |first: [CombatBox; 2], second: [CombatBox; 3]| {
        let (mut world, attacker) = wound_up(first, Facing::Right, xy(60, 0));
        Vec::from_iter(swing(&mut world, attacker, second).iter().map(|hit| hit.attacker_tag))
    };
    let (above, below) = (tip(60, -50), tip(60, 50));
    let tagged = || [above.clone().tag(1), below.clone().tag(2)];
    assert_eq!(tags_that_hit(tagged(), [below.clone().tag(2), above.clone().tag(1), below.clone().tag(3)]), [0_u32; 0]);
    assert_eq!(tags_that_hit(tagged(), [above.clone().tag(2), above.clone().tag(1), below.clone().tag(1)]), [2]);
    let plain = || [above.clone(), below.clone()];
    assert_eq!(tags_that_hit(plain(), [torso(), above.clone(), below.clone()]), [0_u32; 0]);
    assert_eq!(tags_that_hit(plain(), [torso(), above.clone(), above.clone()]), [0]);
}

#[test]
fn a_shape_that_is_drawn_anew_is_swept_from_middle_to_middle() {
    let wedge = |y: i32| CombatBox::hit(Shape::polygon([(50, y - 5), (70, y), (50, y + 5)]));
    let (mut world, attacker) = wound_up([wedge(-50)], Facing::Right, xy(60, 0));
    assert_near(swing(&mut world, attacker, [wedge(50)])[0].fraction, fx!(0.4625), fx!(0.001));
}

/// From its hilt at the origin it reaches 100, and it is 2 thick.
fn blade(angle: i32) -> CombatBox {
    CombatBox::hit(Shape::polygon([(0, -1), (100, -1), (100, 1), (0, 1)])).rotation(degrees(angle))
}

#[test]
fn a_blade_that_turns_sweeps_its_arc_and_no_more() {
    for facing in [Facing::Right, Facing::Left] {
        let (mut world, attacker) = wound_up([blade(-60)], facing, xy(95, 0));
        let hit = swing(&mut world, attacker, [blade(60)])[0];
        // Its edge meets the speck's near corner 1.219° before it lies level.
        assert_near(hit.fraction, fx!(0.48984), TINY);
        assert_near(xy(hit.position.x, hit.position.y), facing.apply(xy(94, -1)), fx!(0.01));
        for outside in [xy(102, 0), xy(-50, 0), xy(20, 60), xy(20, -60)] {
            let (mut world, attacker) = wound_up([blade(-60)], facing, outside);
            assert_eq!(swing(&mut world, attacker, [blade(60)]), [], "at {outside:?}");
        }
    }
}

#[test]
fn a_swing_hits_when_the_same_swing_in_many_frames_first_does() {
    const FRAMES: i32 = 400;
    let mut hits = 0;
    for seed in 0..seeds(100) {
        let mut rng = Rng::new(seed);
        let shape = solid_of_kind(rng.int(0..SOLID_KINDS), xy(12, 90) + Vect::unit(2) * 12);
        let [from, to, target] = [(); 3].map(|()| xy(rng.int(-70..70), rng.int(-70..70)));
        let (start, turn) = (degrees(rng.int(0..360)), about_z(Fx::from(rng.int(-170..170)).to_radians()));
        let frame = |number: i32| {
            let part = Fx::from(number) / FRAMES;
            CombatBox::hit(shape.clone()).position(from + (to - from) * part).rotation(start.turned(turn * part))
        };
        let mut world = weightless();
        let attacker = world.add(holder([frame(0)]).swept_hitboxes(true)).unwrap();
        world.step();
        world.add(holder([speck()]).position(target)).unwrap();
        let mut slow = world.clone();
        slow.body_mut(attacker).unwrap().set_swept_hitboxes(false);
        let first_frame = (0..=FRAMES).find(|&number| {
            slow.body_mut(attacker).unwrap().set_boxes(&set([frame(number)]));
            slow.step();
            !slow.hits().is_empty()
        });
        if let Some(number) = first_frame {
            let fraction = swing(&mut world, attacker, [frame(FRAMES)]).first().map(|hit| hit.fraction * FRAMES);
            assert!(
                fraction.is_some_and(|found| (found - number).abs() < fx!(1.6)),
                "seed {seed}: {fraction:?}, {number}"
            );
            hits += 1;
        }
    }
    assert!(hits > 15, "only {hits} swings hit");
}

#[test]
fn a_swing_as_long_as_the_limits_allow_still_hits() {
    let (far, pole) = (limits::MAX_EXTENT / 2, CombatBox::hit(Shape::rectangle(limits::MAX_EXTENT / 2, 1_000_000)));
    let (mut world, attacker) = wound_up([pole.clone().position(xy(0, -far))], Facing::Right, Vect::ZERO);
    let hits = swing(&mut world, attacker, [pole.position(xy(0, far)).rotation(degrees(179))]);
    assert!((fx!(0.25)..Fx::HALF).contains(&hits[0].fraction), "{hits:?}");
}

#[test]
fn two_swings_clash_only_if_they_are_in_one_place_at_one_time() -> Outcome {
    let crossing = ([tip(60, -55), tip(60, 45)], [tip(60, 55), tip(60, -45)], 2);
    let following = ([tip(60, -55), tip(60, 45)], [tip(60, -35), tip(60, 65)], 0);
    let turning = ([blade(-60), blade(60)], [blade(-80), blade(80)], 2);
    for (own, other, clashes) in [crossing, following, turning] {
        let mut world = weightless();
        let first = world.add(holder([own[0].clone()]).swept_hitboxes(true))?;
        let second = world.add(holder([other[0].clone()]).swept_hitboxes(true).at(120, 0).facing(Facing::Left))?;
        assert_eq!(step(&mut world), []);
        world.body_mut(second)?.set_boxes(&set([other[1].clone()]));
        let hits = swing(&mut world, first, [own[1].clone()]);
        assert_eq!(hits.len(), clashes);
        hits.iter().for_each(|hit| assert!(hit.kind == HitKind::Clash && hit.fraction < fx!(0.51), "{hit:?}"));
    }
    Ok(())
}

#[test]
fn nothing_is_swept_across_a_turn_a_teleport_or_a_new_attack() {
    type Change = fn(&mut World, AreaId);
    let changes: [(&str, Change, usize); 7] = [
        ("nothing", |_, _| {}, 1),
        ("the same facing", |world, id| world.body_mut(id).unwrap().set_facing(Facing::Right), 1),
        ("a turn", |world, id| world.body_mut(id).unwrap().set_facing(Facing::Left), 0),
        ("a teleport", |world, id| world.body_mut(id).unwrap().teleport(xy(1, 0)).unwrap(), 0),
        ("rearming", |world, id| world.body_mut(id).unwrap().rearm(), 0),
        ("a step without hitboxes", |world, id| drop(swing(world, id, [torso().position(xy(0, 500))])), 0),
        ("switching off", |world, id| world.body_mut(id).unwrap().set_swept_hitboxes(false), 0),
    ];
    for (name, change, hits) in changes {
        let (mut world, attacker) = wound_up([tip(60, -50)], Facing::Right, Vect::ZERO);
        change(&mut world, attacker);
        assert_eq!(swing(&mut world, attacker, [tip(-60, 50)]).len(), hits, "after {name}");
    }
}

#[test]
fn a_swing_is_not_swept_again_during_hit_stop() -> Outcome {
    let (mut world, attacker) = wound_up([tip(60, -50)], Facing::Right, xy(60, 0));
    assert_eq!(swing(&mut world, attacker, [tip(60, 50)]).len(), 1);
    world.body_mut(attacker)?.set_hit_stop(3);
    let latecomer = world.add(holder([speck()]).at(60, 10))?;
    assert_eq!(steps_with_hits(&mut world, 4), NEVER);
    assert_eq!(swing(&mut world, attacker, [tip(60, -50)])[0].target, latecomer);
    Ok(())
}
