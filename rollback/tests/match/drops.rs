//! Machines that leave, die, freeze, lose their link and come back.

use std::cell::Cell;
use std::rc::Rc;

use crate::*;

fn under_way(players: usize, machines: usize, seed: u64) -> Match {
    let mut game = Match::new(players, bad_link(), seed);
    game.template.timeout = millis(1500);
    game = game.started(machines);
    let ticks = game.rng.int(80..160) as u32;
    game.play(ticks);
    game
}

#[test]
fn killing_any_one_of_three_leaves_the_rest_in_step_with_no_frame_lost() {
    for seed in 0..50 {
        let (mut game, victim) = (under_way(3, 4, seed), seed as usize % 3);
        game.kill(victim);
        game.assert_settles(200, &[0, 1, 2].map(|player| player != victim));
        assert_eq!(game.diaries[&((victim + 1) % 3)].events, [format!("Dropped {{ machine: {victim} }}")]);
        assert_eq!(game.diaries[&3].events, [""; 0]);
    }
}

#[test]
fn a_second_death_at_any_step_of_a_drop_is_survived() {
    for gap in (0..130).step_by(3) {
        let (mut game, first) = (under_way(4, 5, gap.into()), gap as usize % 2);
        game.kill(first);
        game.play(gap);
        game.kill(1 - first);
        game.assert_settles(300, &[false, false, true, true]);
    }
}

#[test]
fn a_machine_that_leaves_is_dropped_without_waiting_for_the_timeout() {
    for leaver in 0..3 {
        let mut game = Match::new(3, bad_link(), 1).started(4);
        game.play(100);
        game.sessions[leaver] = None;
        game.assert_settles(130, &[0, 1, 2].map(|player| player != leaver));
        assert!(game.common_frame() > 280 && game.diaries[&3].events.is_empty(), "{}", game.summary());
    }
}

#[test]
fn a_restarted_machine_rejoins_however_soon_it_starts() {
    for (seed, pause) in [0, 1, 5, 30, 85, 95, 100, 400].into_iter().cycle().take(24).enumerate() {
        let players = 2 + seed % 3;
        let (mut game, victim) = (under_way(players, players + 1, seed as u64), seed / 3 % players);
        game.kill(victim);
        game.play(pause);
        game.start(victim);
        game.assert_settles(450, &vec![true; players]);
        assert!(game.session(victim).game().absent_ticks[victim] > 0);
    }
}

#[test]
fn a_spectator_outlasts_the_restart_of_every_player() {
    let mut game = under_way(2, 3, 1);
    for victim in [0, 1, 0] {
        game.kill(victim);
        game.start(victim);
        game.assert_settles(400, &[true; 2]);
    }
}

#[test]
fn the_host_may_die_at_any_step_of_letting_a_player_back_in() {
    for gap in (0..120).step_by(2) {
        let mut game = under_way(3, 3, gap.into());
        game.kill(2);
        game.play(450);
        game.start(2);
        game.play(gap);
        game.kill(0);
        game.assert_settles(500, &[false, true, true]);
    }
}

#[test]
fn a_blackout_stalls_and_recovers_with_nobody_dropped() {
    let mut game = under_way(3, 4, 1);
    game.link.set_conditions(bad_link().loss(Fx::ONE));
    game.play(70);
    assert!(game.session(0).stats().stalls > 40 && game.session(0).alpha() == Fx::ONE);
    game.link.set_conditions(bad_link());
    game.assert_settles(30, &[true; 3]);
    assert!(game.diaries.values().all(|diary| diary.events.is_empty()));
}

#[test]
fn a_machine_that_was_cut_off_or_frozen_comes_back_by_itself() {
    for seed in 0..36 {
        let players = 2 + seed % 3;
        let (mut game, victim) = (under_way(players, players, seed as u64), seed / 3 % players);
        if seed % 2 == 0 {
            game.link.set_unplugged(victim, true);
        } else {
            game.frozen.push(victim);
        }
        game.play(300);
        game.link.set_unplugged(victim, false);
        game.frozen.clear();
        game.assert_settles(400, &vec![true; players]);
        // Two machines that each played on alone are about level, so either may keep its match.
        let yielder = if players == 2 && seed % 2 == 0 { usize::from(!game.diaries[&0].has("Loaded")) } else { victim };
        for (machine, diary) in &game.diaries {
            assert_eq!(
                diary.events.iter().any(|event| event.starts_with("Loaded")),
                *machine == yielder,
                "{seed}: {:?}",
                diary.events
            );
        }
    }
}

#[test]
fn an_hour_asleep_is_not_made_up_for_after_rejoining() {
    let mut game = under_way(3, 3, 1);
    game.frozen.push(0);
    game.play(300);
    game.frozen.clear();
    game.session_mut(0).update(Duration::from_secs(3600), |_, _| 0).unwrap();
    game.assert_settles(400, &[true; 3]);
    assert!(game.session(0).stats().stalls < 200, "{:?}", game.session(0).stats());
}

#[test]
fn after_a_blackout_of_any_length_all_share_one_match_again() {
    for length in (70..130).step_by(2) {
        let mut game = under_way(4, 4, length.into());
        game.link.set_conditions(bad_link().loss(Fx::ONE));
        game.play(length);
        game.link.set_conditions(bad_link());
        game.assert_settles(700, &[true; 4]);
    }
}

/// Loses what comes from the machines in a bit mask.
struct Deaf<T>(T, Rc<Cell<u8>>);

impl<T: Transport> Transport for Deaf<T> {
    fn send(&mut self, machine: usize, datagram: &[u8]) {
        self.0.send(machine, datagram);
    }

    fn receive(&mut self) -> Option<(usize, Vec<u8>)> {
        std::iter::from_fn(|| self.0.receive()).find(|(machine, _)| self.1.get() >> machine & 1 == 0)
    }
}

#[test]
fn a_link_that_fails_one_way_costs_one_machine_its_place_until_it_heals() {
    for (seed, unheard) in [0b110, 0b010, 0b100].into_iter().cycle().take(12).enumerate() {
        let (mut game, mask) = (Match::new(3, bad_link(), seed as u64).started(3), Rc::new(Cell::new(0)));
        game.start_with(Mixer::default(), Deaf(game.link.endpoint(0), mask.clone()), game.options(0));
        game.play(100);
        mask.set(unheard);
        game.play(620);
        let is_with_one_other = |session: &&Session<Mixer>| {
            let inputs = session.confirmed_inputs(session.confirmed_frame() - 1).unwrap_or_default();
            session.status() == SessionStatus::Playing && inputs.iter().flatten().count() == 2
        };
        assert_eq!(game.running().filter(is_with_one_other).count(), 2, "{seed}");
        mask.set(0);
        game.assert_settles(500, &[true; 3]);
    }
}

#[test]
fn a_late_spectator_fetches_a_large_state_over_a_bad_link() {
    let mut game = Match::new(2, bad_link().loss(fx!(0.3)), 1);
    game.initial.ballast = (0..20_000).map(|_| game.rng.next_u64()).collect();
    game = game.started(2);
    game.play(400);
    game.start(7);
    game.assert_settles(300, &[true; 2]);
    assert!(matches!(&game.diaries[&7].events[..], [event] if event.starts_with("Loaded")));
    assert!(game.session(0).frame() - game.session(7).frame() < 50);
}

#[test]
fn a_spectator_catches_up_after_a_gap_and_ends_when_the_players_have_gone() {
    let mut game = under_way(2, 3, 1);
    for (gap, loads) in [(80, 0), (1000, 0), (2500, 1)] {
        game.frozen.push(2);
        game.play(gap);
        game.frozen.clear();
        game.assert_settles(300, &[true; 2]);
        assert!(game.diaries[&2].events.len() == loads && game.session(0).frame() - game.session(2).frame() < 40);
    }
    game.sessions[..2].fill_with(|| None);
    assert!(matches!(game.try_play(200), Err(SessionError::Disconnected)));
}

#[test]
fn a_last_frame_is_delivered_only_once_the_spectator_has_it_too() {
    let mut game = under_way(2, 3, 1);
    game.play(200);
    game.frozen.push(2);
    let last = game.session(0).frame() + 5;
    game.play(40);
    let is_delivered = |game: &Match| (0..2).all(|machine| game.session(machine).has_delivered(last));
    assert!(game.session(0).agreed_frame() >= last && !is_delivered(&game));
    game.frozen.clear();
    game.play(40);
    assert!(is_delivered(&game));
}
