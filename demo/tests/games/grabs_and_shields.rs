//! The fighter's grab and shield, and its fairness.

use detsim::d2::{Vec2, Vector, fx, vec2};
use detsim_games::fighter::{Action, Bout, FULL_HEALTH, HALF_STAGE, Move, Phase, RELEASE_TICK, carry_offset};

use super::fighter::{bout_at, x_of};
use super::*;

const GRAB: Pad = Pad { a: true, ..B };
const SHIELD: Pad = Pad { down: true, ..C };

fn feet(bout: &Bout, player: usize) -> Vec2 {
    bout.world.node(bout.fighters[player].body).unwrap().position()
}

fn healths(bout: &Bout) -> [u16; 2] {
    bout.fighters.each_ref().map(|fighter| fighter.health)
}

#[test]
fn bots_shield_and_throw_and_grab_shields() {
    let (mut grabbed_shields, mut was_shielding) = (0, [false; 2]);
    bots_play::<Bout>(2, 7200, &[(EffectKind::Shield, 5), (EffectKind::Throw, 5)], |bout| {
        for (fighter, was_shielding) in bout.fighters.iter().zip(&mut was_shielding) {
            let is_held = bout.world.body(fighter.body).unwrap().held_by().is_some();
            assert_eq!(is_held, fighter.action == Action::Held);
            grabbed_shields += u32::from(is_held && *was_shielding);
            *was_shielding = matches!(fighter.action, Action::Shield(_));
        }
    });
    assert!(grabbed_shields >= 2, "{grabbed_shields}");
}

#[test]
fn a_shield_takes_every_strike_and_drops_with_its_button() {
    for strike in [A, B, C, Pad { down: true, ..A }, Pad { down: true, ..B }] {
        let mut bout = bout_at([-40, 40]);
        assert_eq!(hold(&mut bout, [strike, SHIELD], 60), [EffectKind::Shield], "{strike:?}");
        assert_eq!(healths(&bout), [FULL_HEALTH; 2]);
        hold(&mut bout, [REST; 2], 1);
        assert_eq!(bout.fighters[1].action, Action::Stand);
    }
}

#[test]
fn a_grab_beats_a_shield_and_a_block_and_carries_its_victim() {
    for guard in [SHIELD, Pad { down: true, ..RIGHT }] {
        let mut bout = bout_at([-40, 40]);
        assert_eq!(hold(&mut bout, [GRAB, guard], 30), []);
        assert_eq!(bout.fighters.each_ref().map(|fighter| fighter.action), [Action::Throw, Action::Held]);
        assert_eq!(feet(&bout, 1) - feet(&bout, 0), carry_offset(bout.fighters[0].action_ticks));
        assert!(feet(&bout, 1).y < fx!(-100));

        assert_eq!(hold(&mut bout, [REST; 2], 90), [EffectKind::Throw]);
        assert_eq!(healths(&bout), [FULL_HEALTH, FULL_HEALTH - Move::Grab.data().damage]);
        assert!(bout.fighters[1].is_free() && x_of(&bout, 1) > fx!(200));
    }
}

#[test]
fn the_second_button_of_a_grab_may_come_a_little_late() {
    let action_after = |late| {
        let mut bout = bout_at([-200, 200]);
        hold(&mut bout, [B, REST], late);
        hold(&mut bout, [GRAB, REST], 1);
        bout.fighters[0].action
    };
    assert_eq!([3, 4].map(action_after), [Move::Grab, Move::Kick].map(Action::Attack));
}

#[test]
fn two_grabs_in_one_tick_break_each_other() {
    let mut bout = bout_at([-40, 40]);
    assert_eq!(hold(&mut bout, [GRAB; 2], 60), [EffectKind::Block; 2]);
    assert_eq!((healths(&bout), x_of(&bout, 0)), ([FULL_HEALTH; 2], -x_of(&bout, 1)));
    assert!(x_of(&bout, 1) > fx!(70));
}

#[test]
fn a_strike_beats_a_grab_in_the_same_tick_and_a_jump_escapes_one() {
    let mut bout = bout_at([-40, 40]);
    hold(&mut bout, [GRAB, REST], Move::Grab.data().startup - Move::Jab.data().startup);
    assert_eq!(hold(&mut bout, [GRAB, A], 60), [EffectKind::Trade]);
    assert_eq!(healths(&bout), [FULL_HEALTH - Move::Jab.data().damage, FULL_HEALTH]);

    let mut bout = bout_at([-40, 40]);
    hold(&mut bout, [GRAB, REST], Move::Grab.data().startup);
    assert_eq!(hold(&mut bout, [GRAB, Pad { up: true, ..REST }], 30), [EffectKind::Dust]);
}

#[test]
fn a_throw_into_the_corner_stays_on_the_stage_and_can_knock_out() {
    let mut bout = bout_at([HALF_STAGE - 84, HALF_STAGE - 28]);
    bout.fighters[1].health = 1;
    assert_eq!(hold(&mut bout, [GRAB, REST], RELEASE_TICK + 70), [EffectKind::Knockout]);
    assert_eq!((bout.phase, feet(&bout, 1)), (Phase::Over(Some(0)), vec2(HALF_STAGE - 28, 0)));
}

/// The start is symmetric, so with the pads swapped and mirrored each fighter must mirror the other slot's.
#[test]
fn swapped_and_mirrored_pads_give_the_exact_mirror() {
    let mirrored = |pad: Pad| Pad { left: pad.right, right: pad.left, ..pad };
    let mut throws = 0;
    for seed in 0..4 {
        let (mut bout, mut twin) = (Bout::new(2, seed).unwrap(), Bout::new(2, seed).unwrap());
        let mut bots = [0, 1].map(|player| Bout::bot(player, seed));
        for tick in 0..3600 {
            let pads = bots.each_mut().map(|bot| bout.bot_input(bot));
            throws += hold(&mut bout, pads, 1).iter().filter(|&&kind| kind == EffectKind::Throw).count();
            hold(&mut twin, [pads[1], pads[0]].map(mirrored), 1);
            for player in 0..2 {
                let (own, other) = (&bout.fighters[player], &twin.fighters[1 - player]);
                assert_eq!(feet(&bout, player), feet(&twin, 1 - player).scaled(vec2(-1, 1)), "{seed}, {tick}");
                assert_eq!((own.health, own.action_ticks), (other.health, other.action_ticks), "{seed}, {tick}");
            }
        }
    }
    assert!(throws >= 10, "{throws}");
}
