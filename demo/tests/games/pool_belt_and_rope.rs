//! The platformer's conveyor, water and rope.

use detsim::d2::{Vec2, Vector, fx, vec2};
use detsim_games::platformer::level::Prop;
use detsim_games::platformer::{HANDS, Platformer};

use super::*;

/// A game with the first runner put there, at rest.
fn game_at(position: Vec2) -> Platformer {
    let mut game = Platformer::new(2, 1).unwrap();
    game.world.character_mut(game.runners[0].body).unwrap().teleport(position).unwrap();
    game
}

fn position(game: &Platformer) -> Vec2 {
    game.world.node(game.runners[0].body).unwrap().position()
}

fn stands_on(game: &Platformer, player: usize, prop: Prop) -> bool {
    let body = game.world.character(game.runners[player].body).unwrap();
    body.floor().is_some_and(|floor| game.world.node(floor.collider.body).unwrap().user_data() == prop as u64)
}

#[test]
fn bots_ride_the_belt_swim_board_the_raft_and_swing() {
    for players in [2, 4] {
        let (mut belt_ticks, mut raft_ticks, mut dive_ticks, mut swings) = (0, 0, 0, 0);
        let mut swing_widths = [None; 4];
        bots_play::<Platformer>(players, 3600, &[(EffectKind::Splash, 3)], |game| {
            for (player, runner) in game.runners.iter().enumerate() {
                let body = game.world.character(runner.body).unwrap();
                let is_carried = stands_on(game, player, Prop::Conveyor) && body.platform_velocity().x > fx!(70);
                belt_ticks += u32::from(is_carried);
                raft_ticks += u32::from(stands_on(game, player, Prop::Raft));
                dive_ticks += u32::from(runner.is_swimming && body.immersion().is_some_and(|wet| wet.depth > fx!(40)));
                // A swing counts once the runner has let go, if it was wide.
                let x = body.position().x.to_int();
                if runner.grip.is_some() {
                    let (least, most) = swing_widths[player].unwrap_or((x, x));
                    swing_widths[player] = Some((x.min(least), x.max(most)));
                } else if let Some((least, most)) = swing_widths[player].take() {
                    swings += u32::from(most - least > 80);
                }
            }
        });
        let uses = [belt_ticks, raft_ticks, dive_ticks, swings];
        println!("{uses:?}");
        assert!(belt_ticks >= 30 && raft_ticks >= 5 && dive_ticks >= 20 && swings >= 2, "{players} players: {uses:?}");
    }
}

#[test]
fn the_belt_carries_a_runner_who_stands_still() {
    let mut game = game_at(vec2(528, 462));
    hold(&mut game, [REST; 2], 15);
    let start = position(&game);
    hold(&mut game, [REST; 2], 30);
    assert!(stands_on(&game, 0, Prop::Conveyor));
    assert_eq!((position(&game) - start).x.round(), fx!(40));
}

#[test]
fn the_belt_tips_its_crates_into_the_pool_where_they_float_beside_the_raft() {
    let mut game = Platformer::new(2, 1).unwrap();
    hold(&mut game, [REST; 2], 600);
    let bodies = game.world.nodes().filter_map(|node| game.world.rigid_body(node).ok());
    let shares: Vec<_> = bodies.filter_map(|body| Some(body.immersion()?.share)).collect();
    assert!(shares.len() >= 3 && shares.iter().all(|share| (fx!(0.1)..fx!(0.5)).contains(share)), "{shares:?}");
}

#[test]
fn a_runner_floats_dives_and_leaps_out() {
    let mut game = game_at(vec2(690, 440));
    // With the belt stopped, no crate gets in the way.
    let is_belt = |&node: &_| game.world.node(node).unwrap().user_data() == Prop::Conveyor as u64;
    let belt = game.world.nodes().find(is_belt).unwrap();
    game.world.static_body_mut(belt).unwrap().set_surface_velocity(Vec2::ZERO).unwrap();
    let share = |game: &Platformer| game.world.body(game.runners[0].body).unwrap().immersion().map(|wet| wet.share);

    assert!(hold(&mut game, [REST; 2], 120).contains(&EffectKind::Splash));
    assert!(share(&game).is_some_and(|share| (share - fx!(0.55)).abs() < fx!(0.02)), "{:?}", share(&game));
    hold(&mut game, [Pad { down: true, ..REST }, REST], 40);
    assert!(position(&game).y > fx!(550));
    hold(&mut game, [A, REST], 50);
    assert!(share(&game).is_none() && position(&game).y < fx!(440), "{:?}", position(&game));
}

#[test]
fn a_swimmer_shoves_the_raft_off_its_head() {
    let mut game = game_at(vec2(750, 550));
    hold(&mut game, [REST; 2], 120);
    let share = game.world.body(game.runners[0].body).unwrap().immersion().unwrap().share;
    assert!(share < fx!(0.6), "{share}");
}

#[test]
fn a_runner_catches_the_rope_swings_and_flies_on() {
    let mut game = game_at(vec2(744, 400));
    let rope = game.ropes()[0].clone();
    let mut highest = position(&game).y;
    // It hangs still until the lift has risen out of its way.
    hold(&mut game, [C, REST], 170);
    for _ in 0..75 {
        let goes_left = game.world.character(game.runners[0].body).unwrap().velocity().x.is_negative();
        hold(&mut game, [if goes_left { LEFT } else { RIGHT }.or(C), REST], 1);
        let hands = position(&game) + HANDS;
        assert_eq!(game.world.node(rope.knot).unwrap().position(), hands);
        assert!((hands.distance_to(rope.top) - rope.length).abs() < fx!(0.5), "{hands:?}");
        highest = highest.min(position(&game).y);
    }
    assert!(highest < fx!(395), "{highest}");

    let speed = |game: &Platformer| game.world.character(game.runners[0].body).unwrap().velocity().x;
    assert!((0..120).any(|_| {
        hold(&mut game, [C, REST], 1);
        speed(&game) > fx!(200)
    }));
    hold(&mut game, [REST; 2], 3);
    assert!(game.runners[0].grip.is_none() && speed(&game) > fx!(170));
    assert_eq!(game.world.body(rope.knot).unwrap().held_by(), None);
}
