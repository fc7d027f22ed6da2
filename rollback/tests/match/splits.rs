//! Matches that come apart, and machines that hold the others up.

use crate::*;

fn under_way(players: usize, seed: u64) -> Match {
    let mut game = Match::new(players, bad_link(), seed).started(players);
    game.play(200);
    game
}

fn loaders(game: &Match) -> Vec<usize> {
    game.diaries.iter().filter(|(_, diary)| diary.has("Loaded")).map(|(&machine, _)| machine).collect()
}

#[test]
fn those_who_stayed_keep_the_match_whatever_the_numbers_of_those_who_were_away() {
    let cases: [(usize, &[usize]); 7] =
        [(2, &[0]), (2, &[1]), (3, &[0, 1]), (3, &[1, 2]), (4, &[0, 1]), (4, &[2, 3]), (4, &[0, 1, 2])];
    for (seed, (players, away)) in cases.into_iter().enumerate() {
        // They find their network at once, or only after they have gone on by themselves.
        for ticks_alone in [0, 480] {
            let mut game = under_way(players, seed as u64);
            game.split_off(away);
            game.frozen = away.to_vec();
            game.play(1500);
            game.frozen.clear();
            game.play(ticks_alone);
            game.heal();
            game.assert_settles(700, &vec![true; players]);
            assert_eq!(loaders(&game), away, "{}", game.summary());
        }
    }
}

#[test]
fn of_two_equal_groups_the_one_further_on_wins_and_never_both_lose() {
    for (seed, handicap) in (0..24).chain([40, 90, 130, 200]).enumerate() {
        let (players, behind) = [(2, vec![0]), (2, vec![1]), (4, vec![0, 1]), (4, vec![1, 3])][seed % 4].clone();
        let mut game = under_way(players, seed as u64);
        game.split_off(&behind);
        game.play(400);
        game.frozen.clone_from(&behind);
        game.play(handicap);
        game.frozen.clear();
        game.heal();
        game.assert_settles(700, &vec![true; players]);
        assert!(
            loaders(&game).len() == behind.len() && (handicap < 30 || loaders(&game) == behind),
            "{}",
            game.summary()
        );
    }
}

#[test]
fn a_machine_with_a_dead_uplink_waits_and_comes_back() {
    for mute in 0..2 {
        let mut game = under_way(2, 1);
        game.cuts.borrow_mut().push((mute, 1 - mute));
        game.play(1500);
        game.heal();
        game.assert_settles(400, &[true; 2]);
        assert_eq!(loaders(&game), [mute]);
    }
}

#[test]
fn a_machine_that_keeps_stalling_the_others_is_dropped_and_may_return() {
    for (down, up) in [(228, 12), (60, 60), (150, 240)] {
        let mut game = under_way(3, 1);
        let mut flap = |rounds: u32| {
            let before = game.session(0).confirmed_frame();
            for _ in 0..rounds {
                game.split_off(&[2]);
                game.play(down);
                game.heal();
                game.play(up);
            }
            (game.session(0).confirmed_frame() - before) * 100 / (rounds * (down + up))
        };
        flap(5000 / (down + up));
        let percent = flap(4000 / (down + up));
        assert!(percent > 75 && game.diaries[&0].has("Dropped { machine: 2"), "{percent}%: {}", game.summary());
        assert!(!game.diaries[&0].has("Dropped { machine: 1") && !game.diaries[&0].has("Loaded"), "{}", game.summary());
        game.assert_settles(1500, &[true; 3]);
    }
}

#[test]
fn a_machine_that_cannot_keep_up_is_dropped() {
    let mut game = under_way(3, 1);
    for tick in 0..2400 {
        game.frozen = if tick % 4 == 0 { Vec::new() } else { vec![1] };
        game.play(1);
    }
    assert!(
        [0, 2]
            .iter()
            .all(|own| game.diaries[own].events.first().is_some_and(|first| first == "Dropped { machine: 1 }")),
        "{}",
        game.summary()
    );
}

#[test]
fn rare_outages_and_a_link_that_is_merely_long_drop_nobody() {
    let mut game = under_way(3, 1);
    for _ in 0..6 {
        game.split_off(&[2]);
        game.play(200);
        game.heal();
        game.play(1200);
    }
    assert!(game.diaries.values().all(|diary| diary.events.is_empty()), "{}", game.summary());
    let [interrupted, resumed] = &game.diaries[&0].interruptions[..2] else { unreachable!() };
    assert!(interrupted.starts_with("Interrupted { machine: 2, time_left: 4.4") && resumed == "Resumed { machine: 2 }");
    assert_eq!(game.diaries[&0].interruptions.len(), 12);

    game.sessions.iter_mut().flatten().for_each(|session| session.set_prediction_window(1));
    game.play(4000);
    assert!(game.session(0).stats().stalls > 3000 && game.diaries.values().all(|diary| diary.events.is_empty()));
}
