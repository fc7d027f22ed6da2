//! The fighter's strikes, blocks and rounds.

use detsim::d2::{Fx, fx, vec2};
use detsim_games::fighter::{Action, Bout, FULL_HEALTH, HALF_STAGE, Move, Phase};

use super::*;

pub fn bout_at(xs: [i32; 2]) -> Bout {
    let mut bout = Bout::new(2, 1).unwrap();
    for (fighter, x) in bout.fighters.iter().zip(xs) {
        bout.world.character_mut(fighter.body).unwrap().teleport(vec2(x, 0)).unwrap();
    }
    hold(&mut bout, [REST; 2], 60);
    bout
}

pub fn x_of(bout: &Bout, player: usize) -> Fx {
    bout.world.node(bout.fighters[player].body).unwrap().position().x
}

#[test]
fn fighter_bots_hit_block_and_knock_out() {
    let least = [(EffectKind::Hit, 30), (EffectKind::Block, 5), (EffectKind::Trade, 2), (EffectKind::Knockout, 3)];
    bots_play::<Bout>(2, 7200, &least, |_| {});
}

#[test]
fn attacks_follow_their_frame_data() {
    for (pad, attack) in [(A, Move::Jab), (B, Move::Kick), (Pad { down: true, ..B }, Move::Sweep)] {
        let (mut bout, data) = (bout_at([-40, 40]), attack.data());
        assert_eq!(hold(&mut bout, [pad, REST], data.startup), []);
        assert_eq!(hold(&mut bout, [pad, REST], 1), [EffectKind::Hit]);
        assert_eq!(hold(&mut bout, [REST; 2], 60), []);
        assert!(bout.fighters[1].health == FULL_HEALTH - data.damage && x_of(&bout, 1) > fx!(60));
    }
}

#[test]
fn a_sweep_must_be_blocked_crouching() {
    let outcome = |guard| hold(&mut bout_at([HALF_STAGE - 110, HALF_STAGE - 28]), [Pad { down: true, ..B }, guard], 20);
    assert_eq!(outcome(RIGHT), [EffectKind::Hit]);
    assert_eq!(outcome(Pad { down: true, ..RIGHT }), [EffectKind::Block]);
}

#[test]
fn equal_attacks_trade_and_equal_fireballs_cancel() {
    let mut bout = bout_at([-40, 40]);
    assert_eq!(hold(&mut bout, [B; 2], 60), [EffectKind::Trade; 2]);
    assert_eq!(x_of(&bout, 0), -x_of(&bout, 1));
    assert_eq!(hold(&mut bout_at([-200, 200]), [C; 2], 90), [EffectKind::Block; 2]);
    assert_eq!(hold(&mut bout_at([-200, 200]), [C, REST], 90), [EffectKind::Hit]);
}

#[test]
fn a_jab_cancels_into_a_kick_and_the_corner_pushes_back() {
    let mut bout = bout_at([HALF_STAGE - 90, HALF_STAGE - 28]);
    hold(&mut bout, [A, REST], 7);
    hold(&mut bout, [B, REST], 20);
    assert_eq!(bout.fighters[1].combo, 2);
    hold(&mut bout, [REST; 2], 40);
    assert!(x_of(&bout, 0) < (HALF_STAGE - 140).into() && x_of(&bout, 1) == (HALF_STAGE - 28).into());
}

#[test]
fn a_double_tap_dashes_and_a_knockout_ends_the_round() {
    let mut bout = bout_at([-40, 40]);
    [LEFT, REST, LEFT].into_iter().for_each(|pad| drop(hold(&mut bout, [pad, REST], 2)));
    assert_eq!(bout.fighters[0].action, Action::Dash(-1));

    let mut bout = bout_at([-40, 40]);
    bout.fighters[0].health = 1;
    assert_eq!(hold(&mut bout, [REST, A], 30), [EffectKind::Knockout]);
    assert_eq!(bout.phase, Phase::Over(Some(1)));
    hold(&mut bout, [REST; 2], 170);
    assert_eq!((bout.round, bout.wins, bout.fighters[0].health), (2, [0, 1], FULL_HEALTH));
}
