//! Which box is reported when several meet.

use super::*;

fn shield(x: i32) -> CombatBox {
    CombatBox::hurt(Shape::rectangle(10, 40)).position(xy(x, -15)).tag(SHIELD)
}

#[test]
fn the_defenders_order_outranks_the_attackers() {
    let [blade, foot] =
        [(-15, 7), (30, 8)].map(|(y, tag)| CombatBox::hit(Shape::rectangle(50, 10)).position(xy(40, y)).tag(tag));
    let tags = |attack, guard| {
        let hits = meeting(holder(attack), holder(guard).at(75, 0).facing(Facing::Left));
        Vec::from_iter(hits.iter().map(|hit| (hit.attacker_tag, hit.target_tag)))
    };
    assert_eq!(tags([blade.clone(), foot.clone()], [shield(25), torso()]), [(7, SHIELD)]);
    assert_eq!(tags([foot.clone(), blade.clone()], [shield(25), torso()]), [(7, SHIELD)]);
    assert_eq!(tags([foot, blade], [torso(), shield(25)]), [(8, BODY)]);
}

/// What a swept shot meets on its way through a body at the origin, whose front is at x = 20.
fn met_by_a_shot(from: Vect, to: Vect, shield_x: i32) -> Outcome<u32> {
    let mut world = weightless();
    world.add(holder([shield(shield_x), torso()]))?;
    let shot = world.add(holder([fist()]).position(from).swept(true))?;
    world.node_mut(shot)?.translate(to - from)?;
    Ok(step(&mut world)[0].target_tag)
}

#[test]
fn a_sweep_goes_by_time_and_then_by_order() -> Outcome {
    assert_eq!(met_by_a_shot(xy(200, -15), xy(-200, -15), 25)?, SHIELD);
    assert_eq!(met_by_a_shot(xy(-200, -15), xy(200, -15), 25)?, BODY, "from behind");
    assert_eq!(met_by_a_shot(xy(200, -15), xy(-200, -15), 14)?, BODY, "sunk into the body");
    for slant in 0..40 {
        let (from, to) = (xy(97 + slant * 13, -15 - slant / 4), xy(-211, -15 + slant / 5));
        assert_eq!(met_by_a_shot(from, to, 15)?, SHIELD, "flush with the body, slant {slant}");
    }
    Ok(())
}
