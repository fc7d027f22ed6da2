//! Bodies that attacks pass through.

use super::*;

/// A fist that stays inside its target.
fn under_attack(target: Area) -> Outcome<(World, AreaId)> {
    let mut world = weightless();
    world.add(holder([fist()]))?;
    world.add(target).map(|id| (world, id))
}

#[test]
fn it_lasts_its_ticks_and_then_the_same_attack_hits() -> Outcome {
    for ticks in [0, 1, 3] {
        let (mut world, target) = under_attack(holder([torso()]).intangible_for(HitTypes::all(), ticks))?;
        assert_eq!(steps_with_hits(&mut world, 6), [u64::from(ticks) + 1]);
        let body = world.body(target)?;
        assert_eq!((body.intangible(), body.intangible_ticks()), (HitTypes::empty(), None));
    }
    Ok(())
}

#[test]
fn it_waits_while_the_body_is_frozen_or_disabled() -> Outcome {
    let (mut world, target) = under_attack(holder([torso()]))?;
    world.body_mut(target)?.set_intangible_for(HitTypes::all(), 3);
    world.body_mut(target)?.set_hit_stop(4);
    assert_eq!(steps_with_hits(&mut world, 5), NEVER);
    world.body_mut(target)?.set_time_scale(0)?;
    settle(&mut world, 3);
    world.body_mut(target)?.set_time_scale(fx!(0.5))?;
    world.body_mut(target)?.set_process_mode(ProcessMode::Disabled);
    settle(&mut world, 3);
    assert_eq!(world.body(target)?.intangible_ticks(), Some(2));
    world.body_mut(target)?.set_process_mode(ProcessMode::Inherit);
    assert_eq!(steps_with_hits(&mut world, 5), [3]);
    Ok(())
}

#[test]
fn without_a_count_it_lasts_until_changed_and_only_against_its_types() -> Outcome {
    let (mut world, target) = under_attack(holder([torso()]).intangible_for(HitTypes::all(), 2))?;
    world.body_mut(target)?.set_intangible(HitTypes::MID);
    assert_eq!(steps_with_hits(&mut world, 20), NEVER);
    world.body_mut(target)?.set_intangible(HitTypes::THROW);
    assert_eq!(steps_with_hits(&mut world, 2), [1]);
    Ok(())
}

#[test]
fn an_intangible_body_still_hits_and_clashes_and_does_not_trade() {
    let hits = meeting(holder([torso(), fist()]).intangible(HitTypes::all()), holder([torso(), fist()]));
    assert_eq!(Vec::from_iter(hits.iter().map(|hit| hit.kind)), [HitKind::Hit, HitKind::Clash, HitKind::Clash]);
    assert!(hits[0].attacker < hits[0].target);
}

#[test]
fn once_it_is_over_it_leaves_nothing_in_the_hash() -> Outcome {
    let hashes = [0, 2].map(|ticks| {
        let mut world = weightless();
        world.add(Area::empty().intangible_for(HitTypes::all(), ticks)).unwrap();
        settle(&mut world, 2);
        world.state_hash()
    });
    assert_eq!(hashes[0], hashes[1]);
    Ok(())
}
