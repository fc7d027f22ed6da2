//! All of the kit at once: in scene files, in the corpus, and without allocating.

use std::ops::ControlFlow;

use detsim::scene::{self, PlayEvent, PlayOptions, Scene};

use super::*;
use crate::allocation::assert_no_allocation;
use crate::combat::pushbox;

const CORPUS_SCENE: &str =
    by_dimension(include_str!("../../../scenes/fighters-2d.json"), include_str!("../../../scenes/fighters-3d.json"));

fn frames() -> [BoxSet; 2] {
    let sword = CombatBox::hit(Shape::rectangle(60, 4)).types(HitTypes::HIGH | FIRE).immune_to(HitTypes::all());
    let guard = torso().open_to(!HitTypes::THROW).immune_to(HitTypes::LOW);
    [-1, 1].map(|way| set([guard.clone(), sword.clone().position(xy(40, 90 * way)).rotation(degrees(40 * way))]))
}

/// A swordsman, a rival in reach, and a projectile that is older than its owner.
fn brawl() -> Outcome<(World, [NodeId; 3])> {
    let mut world = weightless();
    let shot = world.add(holder([fist().types(HitTypes::PROJECTILE)]).at(-10, 0))?.into();
    let fighter = Area::empty().boxes(&frames()[0]).pushbox(pushbox(40).soft(3));
    let hero = world.add(fighter.clone().swept_hitboxes(true).intangible(HitTypes::THROW))?.into();
    let rival = world.add(fighter.at(30, 0).intangible_for(HitTypes::PROJECTILE | HitTypes::custom::<26>(), 90))?;
    world.body_mut(shot)?.set_owner(Some(hero))?;
    Ok((world, [hero, rival.into(), shot]))
}

fn through_a_scene(world: &World) -> World {
    let text = scene::save(world);
    let loaded = Scene::<Dim>::parse(&text).unwrap().into_world();
    assert_eq!(scene::save(&loaded), text);
    loaded
}

#[test]
fn a_scene_file_holds_it_even_in_mid_swing() -> Outcome {
    let (mut world, [hero, rival, shot]) = brawl()?;
    assert_eq!(through_a_scene(&world).state_hash(), world.state_hash());

    assert_eq!(step(&mut world), []);
    world.body_mut(hero)?.set_boxes(&frames()[1]);
    let mut loaded = through_a_scene(&world);
    let hits = step(&mut world);
    assert_eq!((hits.len(), hits[0].types), (1, HitTypes::HIGH | FIRE));
    assert_eq!((step(&mut loaded), loaded.body(rival)?.intangible_ticks()), (hits, Some(88)));

    world.free(hero)?;
    assert_eq!(through_a_scene(&world).body(shot)?.owner(), None);
    Ok(())
}

#[test]
fn a_scene_file_with_a_bad_value_is_refused_by_name() {
    let cases = [
        (r#""owner": "nobody""#, "nobody"),
        (r#""owner": "shot""#, "another node"),
        (r#""owner": 9"#, "no node has this number"),
        (r#""intangible": ["hihg"]"#, "hihg"),
        (r#""intangible": [27]"#, "from 0 to 26"),
        (r#""intangible": true"#, "types of attack"),
        (r#""intangible_ticks": -1"#, "out of range"),
    ];
    for (key, complaint) in cases {
        let node = format!(r#"{{"name": "shot", "type": "area", {key}}}"#);
        let text = format!(r#"{{"format": 1, "dimension": {}, "nodes": [{node}]}}"#, Vect::AXES);
        let error = Scene::<Dim>::parse(&text).map(drop).unwrap_err().to_string();
        assert!(error.contains(complaint), "{key}: {error}");
    }
}

#[test]
fn the_corpus_scene_shows_every_feature() {
    let (mut options, mut lines) = (PlayOptions::default(), Vec::new());
    (options.trace, options.rollback, options.reload) = (true, 4, 3);
    let scene = Scene::<Dim>::parse(CORPUS_SCENE).unwrap();
    let listen = |event| {
        if let PlayEvent::Trace(line) = event {
            lines.push(line.replace(' ', ""));
        }
        ControlFlow::Continue(())
    };
    let world = scene.play(options, listen).unwrap();
    let ticks_with =
        |text: &str| Vec::from_iter((0..).zip(&lines).filter(|(_, line)| line.contains(text)).map(|(tick, _)| tick));
    let hits_on = |name: &str| ticks_with(&format!(r#""target":"{name}""#));

    assert_eq!((hits_on("hopper"), ticks_with(r#""types":["high",3]"#)), (vec![4], vec![4]));
    assert_eq!(hits_on("dodger"), [8]);
    assert_eq!(ticks_with(r#""target":"guard","attacker_tag":7,"target_tag":1"#), [1]);
    assert_eq!((hits_on("reflector"), hits_on("caster")), (vec![3], vec![6]));
    assert_eq!(hits_on("reed"), [3, 9]);
    let [one, other] = ["jostler", "jostled"].map(|name| world.place(world.find(name).unwrap()).x);
    assert_near((other - one) * by_dimension(1, 100), 40, fx!(0.01));
}

#[test]
fn a_steady_step_does_not_allocate() -> Outcome {
    let ((mut world, [hero, rival, shot]), frames) = (brawl()?, frames());
    let mut hits = 0;
    let mut round = |world: &mut World| {
        for tick in 0..8 {
            world.body_mut(hero).unwrap().set_boxes(&frames[tick % 2]);
            world.body_mut(shot).unwrap().set_owner(Some([hero, rival][tick / 4])).unwrap();
            world.step();
            hits += world.hits().len();
        }
        world.body_mut(hero).unwrap().rearm();
        world.body_mut(rival).unwrap().set_intangible_for(HitTypes::all(), 3);
    };
    (0..3).for_each(|_| round(&mut world));
    assert_no_allocation("a brawl", || round(&mut world));
    assert_eq!(hits, 8, "the sword and the shot each hit once in a round");
    assert_near(world.place(rival).x, fx!(31.6), TINY);
    Ok(())
}
