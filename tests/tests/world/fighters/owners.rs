//! Projectiles and their owners.

use super::*;

fn parties(hits: &[Hit]) -> Vec<(NodeId, NodeId, Option<NodeId>)> {
    hits.iter().map(|hit| (hit.attacker, hit.target, hit.owner)).collect()
}

#[test]
fn a_projectile_meets_neither_its_owner_nor_its_siblings_even_once_the_owner_is_freed() -> Outcome {
    let mut world = weightless();
    let owner: NodeId = world.add(holder([torso(), fist()]))?.into();
    let shot = holder([torso(), fist()]).owner(owner);
    let shots: [NodeId; 2] = [world.add(shot.clone())?.into(), world.add(shot)?.into()];
    assert_eq!(step(&mut world), []);

    world.free(owner)?;
    // It takes the freed slot, and is no owner for that.
    let stranger = world.add(holder([torso()]))?.into();
    world = World::from_bytes(&world.to_bytes()).unwrap();
    assert_eq!(parties(&step(&mut world)), shots.map(|shot| (shot, stranger, Some(owner))));
    world.body_mut(shots[0])?.configure_combat(|own| own.swept = true)?;
    assert_eq!(world.body(shots[0])?.owner(), Some(owner));
    Ok(())
}

#[test]
fn a_projectile_can_be_reflected_back_and_forth() -> Outcome {
    let mut world = weightless();
    let [mut owner, mut other]: [NodeId; 2] = [(); 2].map(|()| world.add(holder([torso()])).unwrap().into());
    let shot = world.add(holder([fist()]).owner(owner))?.into();
    for _ in 0..4 {
        assert_eq!(parties(&step(&mut world)), [(shot, other, Some(owner))]);
        world.body_mut(shot)?.set_owner(Some(owner))?;
        assert_eq!(step(&mut world), [], "the same owner again is no new attack");
        (owner, other) = (other, owner);
        world.body_mut(shot)?.set_owner(Some(owner))?;
    }
    world.body_mut(shot)?.set_owner(None)?;
    assert_eq!(parties(&step(&mut world)), [(shot, owner, None), (shot, other, None)]);
    Ok(())
}

#[test]
fn an_owner_that_is_freed_or_the_body_itself_is_refused() -> Outcome {
    let mut world = weightless();
    let [shot, gone]: [NodeId; 2] = [(); 2].map(|()| world.add(holder([fist()])).unwrap().into());
    world.free(gone)?;
    let before = world.state_hash();
    assert_eq!(world.body_mut(shot)?.set_owner(Some(gone)), Err(Error::StaleNode(gone)));
    assert!(matches!(world.body_mut(shot)?.set_owner(Some(shot)), Err(Error::InvalidValue { .. })));
    assert_eq!(world.state_hash(), before);
    Ok(())
}
