//! Types of attack, and the boxes that filter by them.

use super::*;

#[test]
fn a_hurtbox_needs_one_type_that_it_is_open_to_and_none_that_it_is_immune_to() {
    let [low, throw, shot] = [HitTypes::LOW, HitTypes::THROW, HitTypes::PROJECTILE];
    let cases = [
        (low | shot, torso(), true),
        (low | shot, torso().immune_to(shot), false),
        (low, torso().immune_to(shot), true),
        (low | shot, torso().open_to(shot), true),
        (low, torso().open_to(shot | throw), false),
        (FIRE | shot, torso().open_to(shot).immune_to(FIRE), false),
        (HitTypes::custom::<26>(), torso().immune_to(HitTypes::all()), false),
        (HitTypes::custom::<26>(), torso().immune_to(FIRE), true),
        (throw, torso().open_to(HitTypes::empty()), false),
    ];
    for (case, (types, hurtbox, hits)) in cases.into_iter().enumerate() {
        let told: Vec<_> =
            meeting(holder([fist().types(types)]), holder([hurtbox])).iter().map(|hit| hit.types).collect();
        assert_eq!(told, Vec::from_iter(hits.then_some(types)), "case {case}");
    }
    assert_eq!([0, 27].map(HitTypes::try_custom), [Some(FIRE), None]);
}

#[test]
fn a_hitbox_without_a_type_is_a_mid() {
    for plain in [fist(), fist().types(HitTypes::empty())] {
        assert_eq!(meeting(holder([plain.clone()]), holder([torso()]))[0].types, HitTypes::MID);
        assert_eq!(meeting(holder([plain]), holder([torso().immune_to(!HitTypes::THROW)])), []);
    }
}

#[test]
fn a_box_that_is_immune_hides_no_other() {
    let guard = holder([torso().tag(SHIELD).immune_to(HitTypes::THROW), torso()]);
    assert_eq!(meeting(holder([fist().types(HitTypes::THROW)]), guard)[0].target_tag, BODY);
}

#[test]
fn throws_clash_only_with_throws_and_either_hitbox_can_refuse_a_clash() {
    let (throw, shot) = (fist().types(HitTypes::THROW), fist().types(HitTypes::PROJECTILE));
    let cases = [
        (fist(), shot.clone(), true),
        (throw.clone(), fist().types(HitTypes::THROW | HitTypes::LOW), true),
        (throw, fist(), false),
        (fist().immune_to(HitTypes::PROJECTILE), shot.clone(), false),
        (shot.open_to(HitTypes::PROJECTILE), fist(), false),
    ];
    for (one, other, clashes) in cases {
        for pair in [[&one, &other], [&other, &one]] {
            let hits = meeting(holder([pair[0].clone()]), holder([pair[1].clone()]));
            let expected = pair.map(|own| (HitKind::Clash, own.types));
            let told: Vec<_> = hits.iter().map(|hit| (hit.kind, hit.types)).collect();
            assert_eq!(told, if clashes { &expected[..] } else { &[] });
        }
    }
}
