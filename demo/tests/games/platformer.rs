//! The platformer's running and jumping.

use detsim::d2::vec2;
use detsim_games::platformer::{Platformer, level};

use super::*;

#[test]
fn platformer_bots_collect_break_and_stand_on_everything() {
    let mut floors = BTreeMap::new();
    let game = bots_play::<Platformer>(4, 3600, &[(EffectKind::Coin, 40), (EffectKind::Debris, 3)], |game| {
        for body in game.runners.iter().map(|runner| game.world.character(runner.body).unwrap()) {
            let (position, (width, height)) = (body.position(), level::SIZE);
            assert!((0..width).contains(&position.x.to_int()) && position.y < height.into(), "{position:?}");
            let prop = body.floor().map(|floor| game.world.node(floor.collider.body).unwrap().user_data());
            *floors.entry(prop).or_insert(0) += 1;
        }
    });
    assert!(game.scores().iter().all(|&coins| coins >= 3));
    let props = [level::Prop::Crate, level::Prop::Lift, level::Prop::Plank];
    assert!(props.iter().all(|&prop| floors.contains_key(&Some(prop as u64))), "{floors:?}");
}

#[test]
fn a_jump_may_come_a_little_late_or_a_little_early() {
    let is_grounded = |game: &Platformer| game.world.character(game.runners[0].body).unwrap().is_on_floor();
    let jumps = |game: &Platformer, wait| {
        let mut game = game.clone();
        hold(&mut game, [REST; 2], wait);
        hold(&mut game, [A, REST], 8).contains(&EffectKind::Dust)
    };
    let mut game = Platformer::new(2, 1).unwrap();
    game.world.character_mut(game.runners[0].body).unwrap().teleport(vec2(60, 360)).unwrap();
    hold(&mut game, [REST; 2], 20);
    while is_grounded(&game) {
        hold(&mut game, [RIGHT, REST], 1);
    }
    assert!(jumps(&game, 3) && !jumps(&game, 7), "coyote time");

    let (mut landed, mut fall_ticks) = (game.clone(), 0);
    while !is_grounded(&landed) {
        hold(&mut landed, [REST; 2], 1);
        fall_ticks += 1;
    }
    assert!(jumps(&game, fall_ticks - 4) && !jumps(&game, fall_ticks - 7), "the jump buffer");
}

#[test]
fn dropping_through_the_bridge_does_not_drag_it_down() {
    let mut game = Platformer::new(2, 1).unwrap();
    game.world.character_mut(game.runners[0].body).unwrap().teleport(vec2(348, 290)).unwrap();
    hold(&mut game, [REST; 2], 60);
    let plank = game.world.character(game.runners[0].body).unwrap().floor().unwrap().collider.body;
    let rest = game.world.node(plank).unwrap().position().y;
    for _ in 0..30 {
        hold(&mut game, [Pad { down: true, ..REST }, REST], 1);
        assert!(game.world.node(plank).unwrap().position().y < rest + 3);
    }
    assert!(game.world.node(game.runners[0].body).unwrap().position().y > rest + 30);
}
