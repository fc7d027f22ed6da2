//! Starting a match and playing it.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::*;

#[test]
fn players_and_spectators_agree_with_a_game_that_never_rolled_back() {
    for (seats, input_delay) in [
        (&[0, 1][..], 0),
        (&[0, 1], 3),
        (&[0, 1, 2], 0),
        (&[0, 1, 2, 3], 2),
        (&[1, 0, 0, 1], 1),
        (&[0, 1, 2, 3, 4, 5, 6, 7], 0),
    ] {
        let mut game = Match::new(2, bad_link(), 7);
        (game.template.seats, game.template.input_delay) = (seats.to_vec(), input_delay);
        let machines = seats.iter().max().unwrap() + 1;
        game = game.started(machines + 2);
        game.play(1000);
        game.assert_in_step(900);
        let (player, spectator) = (game.session(0), game.session(machines));
        assert!(player.stats().rollbacks > 50 && player.stats().stalls < 20, "{:?}", player.stats());
        assert!(spectator.stats().rollbacks == 0 && spectator.confirmed_hash(0).is_some());
        assert_eq!((player.status(), spectator.status()), (SessionStatus::Playing, SessionStatus::Watching));
    }
}

#[test]
fn a_seeded_match_repeats_exactly() {
    let run = |seed| {
        let mut game = Match::new(3, bad_link(), seed).started(4);
        game.play(200);
        game.kill(0);
        game.play(400);
        game.start(0);
        game.play(400);
        (game.assert_in_step(600), game.running().map(Session::stats).collect::<Vec<_>>())
    };
    assert_eq!(run(1), run(1));
    assert_ne!(run(1), run(2));
}

#[test]
fn offline_play_confirms_at_once_and_pauses_with_the_process() {
    let mut session = Session::offline(Mixer::default(), SessionOptions::new(1, 3)).unwrap();
    let mut asked = Vec::new();
    let ticks = session.update(millis(40), |player, game| {
        asked.push((game.frame, player));
        3
    });
    assert_eq!((ticks.unwrap(), session.confirmed_frame(), session.alpha()), (2, 2, fx!(0.4)));
    assert_eq!(asked, [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2)]);
    assert_eq!(session.effects().len(), 12);
    assert_eq!(session.update(Duration::MAX, |_, _| 0).unwrap(), 15);
}

#[test]
fn w7_a_networked_session_drops_no_tick_however_long_the_frame() {
    let mut game = Match::new(1, bad_link(), 1).started(1);
    let session = game.session_mut(0);
    session.update(Duration::from_secs(3), |_, _| 0).unwrap();
    (0..5).for_each(|_| drop(session.update(Duration::ZERO, |_, _| 0)));
    assert_eq!(session.frame(), 180);
}

#[test]
fn machines_with_unequal_clocks_and_frame_rates_stay_level() {
    let link = SimulatedLink::new(LinkConditions::default().latency(millis(50)).jitter(millis(5)), 1);
    let join = |machine| {
        Session::new(Mixer::default(), link.endpoint(machine), SessionOptions::new(machine, 2).for_latency(millis(55)))
    };
    let (mut fast, mut slow) = (join(0).unwrap(), join(1).unwrap());
    for step in 0..12_000 {
        link.advance(millis(5));
        // At 200 Hz on a clock that gains 2%, and at 25 Hz.
        fast.update(Duration::from_micros(5100), |_, _| 0).unwrap();
        if step % 8 == 7 {
            slow.update(millis(40), |_, _| 0).unwrap();
            assert!(step < 1000 || fast.frame().abs_diff(slow.frame()) <= 3, "{} {}", fast.frame(), slow.frame());
        }
    }
    assert!(
        (3590..3680).contains(&fast.frame()) && fast.stats().stalls + slow.stats().stalls < 10,
        "{:?}",
        fast.stats()
    );
    assert!((millis(100)..millis(140)).contains(&fast.ping(1).unwrap()), "{:?}", fast.ping(1));
}

#[test]
fn delay_and_window_can_change_during_play() {
    let mut game = Match::new(2, bad_link(), 3).started(2);
    for _ in 0..60 {
        let (machine, delay, window) = (game.rng.int(0..2) as usize, game.rng.int(0..60), game.rng.int(0..60));
        game.session_mut(machine).set_input_delay(delay as u32);
        game.session_mut(machine).set_prediction_window(window as u32);
        game.play(20);
    }
    for session in game.sessions.iter_mut().flatten() {
        session.set_input_delay(14);
        session.set_prediction_window(0);
    }
    game.play(100);
    let (frame, rollbacks) = (game.common_frame(), game.session(0).stats().rollbacks);
    game.play(300);
    game.assert_in_step(frame + 280);
    assert_eq!(
        (game.session(0).stats().rollbacks, game.session(0).confirmed_frame()),
        (rollbacks, game.session(0).frame())
    );
}

#[test]
fn a_rollback_shows_its_correction_and_its_cost() {
    static READINGS: AtomicU64 = AtomicU64::new(0);
    let mut game = Match::new(2, bad_link(), 3);
    game.template.stopwatch = || millis(READINGS.fetch_add(1, Ordering::Relaxed));
    game = game.started(2);
    for _ in 0..300 {
        let shown = game.session(0).game().state_hash();
        game.play(1);
        let (session, stats) = (game.session(0), game.session(0).stats());
        assert_eq!(stats.resimulation_time, millis((stats.last_rollback > 0).into()));
        assert_eq!(session.correction().is_some(), stats.last_rollback > 0);
        if let Some((before, after)) = session.correction() {
            assert!(before.state_hash() == shown && before.frame == after.frame);
            assert!(before.mix != after.mix || stats.rollbacks == 1);
        }
    }
    assert!(game.session(0).stats().rollbacks > 20);
}

#[test]
fn a_mismatch_is_refused_on_both_sides_with_its_cause() {
    type Change = fn(&mut Mixer, &mut SessionOptions);
    let cases: [(Change, &str); 4] = [
        (|_, options| options.game_version = "1.1".into(), r#"the game version is "" here and "1.1" there"#),
        (|_, options| options.seats = vec![0, 1, 1], "the list of seats is [0, 1] here and [0, 1, 1] there"),
        (|_, options| options.tick_rate = 30, "the tick rate is 60 here and 30 there"),
        (|game, _| game.mix = 1, "the initial state's hash is "),
    ];
    for (change, cause) in cases {
        let mut game = Match::new(2, bad_link(), 1).started(1);
        let (mut state, mut options) = (Mixer::default(), game.options(1));
        change(&mut state, &mut options);
        game.start_with(state, game.link.endpoint(1), options);
        let mut errors = Vec::new();
        while let Err(error @ SessionError::Refused { machine, .. }) = game.try_play(200) {
            game.kill(1 - machine);
            errors.push(error.to_string());
        }
        errors.sort();
        assert!(
            errors.len() == 2 && errors[1].starts_with(&format!("cannot play with machine 1: {cause}")),
            "{errors:?}"
        );
    }
}

#[test]
fn a_mismatched_spectator_is_turned_away_and_the_match_goes_on() {
    let mut game = Match::new(2, bad_link(), 1).started(2);
    game.start_with(Mixer { mix: 1, ..Mixer::default() }, game.link.endpoint(2), game.options(2));
    assert!(matches!(game.try_play(200), Err(SessionError::Refused { machine: 0 | 1, .. })));
    game.kill(2);
    game.play(200);
    game.assert_in_step(180);
    assert!(matches!(&game.diaries[&0].events[..], [event] if event.starts_with("Refused { machine: 2")));
}

#[test]
fn only_machines_with_the_match_key_are_heard() {
    let mut game = Match::new(2, bad_link(), 1);
    game.template.match_key = Some([1; 32]);
    game.start(0);
    for key in [None, Some([2; 32])] {
        let mut options = game.options(1);
        options.match_key = key;
        game.start_with(Mixer::default(), game.link.endpoint(1), options);
        game.play(200);
        assert!(game.running().all(|session| session.status() == SessionStatus::Connecting && session.stats().rejected_datagrams > 20));
    }
    game.start(1);
    game.play(200);
    game.assert_in_step(150);
}

/// Damages some of what it receives, and plays old datagrams again.
struct Damaging<T>(T, Rng, Vec<(usize, Vec<u8>)>);

impl<T: Transport> Transport for Damaging<T> {
    fn send(&mut self, machine: usize, datagram: &[u8]) {
        assert!(datagram.len() <= MAX_DATAGRAM_BYTES);
        self.0.send(machine, datagram);
    }

    fn receive(&mut self) -> Option<(usize, Vec<u8>)> {
        let (mut machine, mut bytes) = self.0.receive()?;
        self.2.push((machine, bytes.clone()));
        let at = self.1.int(0..bytes.len() as i32) as usize;
        match self.1.int(0..12) {
            0 => bytes.truncate(at),
            1 => bytes[at] ^= 1 << self.1.int(0..8),
            2 => machine = at,
            3 => return self.1.pick(&self.2).cloned(),
            _ => {}
        }
        Some((machine, bytes))
    }
}

#[test]
fn damaged_and_replayed_datagrams_count_as_lost() {
    let mut game = Match::new(3, bad_link(), 1);
    let start = |game: &mut Match, machine| {
        game.start_with(
            Mixer::default(),
            Damaging(game.link.endpoint(machine), Rng::new(3), Vec::new()),
            game.options(machine),
        );
    };
    (0..3).for_each(|machine| start(&mut game, machine));
    game.play(300);
    game.sessions[2] = None;
    start(&mut game, 2);
    game.play(1200);
    game.assert_in_step(1050);
    assert_eq!(game.connected(), [true; 3]);
}

#[test]
fn bad_options_and_failed_ticks_are_errors() {
    let start = |change: fn(&mut SessionOptions)| {
        let mut options = SessionOptions::new(0, 2);
        change(&mut options);
        Session::new(Mixer::default(), SimulatedLink::new(bad_link(), 0).endpoint(0), options)
            .err()
            .unwrap()
            .to_string()
    };
    assert_eq!(start(|options| options.machine = 16), "invalid session options: machine must be less than 16");
    assert!(start(|options| options.seats = vec![0, usize::MAX]).ends_with("skipping none"));
    assert!(start(|options| *options = SessionOptions::new(0, usize::MAX)).ends_with("from 1 to 8 players"));

    let mut session = Session::offline(Mixer::default(), SessionOptions::new(0, 1)).unwrap();
    assert_eq!(
        session.update(TICK, |_, _| POISON).unwrap_err().to_string(),
        "the game failed at frame 0: out of cheese"
    );
    assert!(matches!(session.update(TICK, |_, _| 0), Err(SessionError::Ended)));
}

#[derive(Clone, Default, State)]
struct Wide(u64);

impl Game for Wide {
    type Input = [u64; 6];
    type Effect = ();

    fn advance(&mut self, tick: &mut Tick<Self>) -> Result<(), GameError> {
        self.0 = tick.inputs().flatten().fold(self.0, |mix, word| Rng::new(mix ^ word).next_u64());
        Ok(())
    }
}

#[test]
fn the_widest_inputs_keep_pace_and_wider_are_an_error() {
    let (link, mut rng) = (SimulatedLink::new(bad_link(), 1), Rng::new(1));
    let join = |machine| {
        let transport = Damaging(link.endpoint(machine), Rng::new(1), Vec::new());
        Session::new(Wide(0), transport, SessionOptions::new(machine, 4).for_latency(millis(200))).unwrap()
    };
    let mut sessions = [0, 1, 2, 3].map(join);
    for _ in 0..400 {
        link.advance(TICK);
        for session in &mut sessions {
            // Three words of nine bytes and one of five.
            session.update(TICK, |_, _| [u64::MAX, u64::MAX, u64::MAX, u64::MAX, rng.next_u64(), 999]).unwrap();
        }
    }
    assert!(
        sessions.iter().all(|session| session
            .confirmed_hash(320)
            .is_some_and(|hash| Some(hash) == sessions[0].confirmed_hash(320)))
    );
    assert!(matches!(sessions[0].update(10 * TICK, |_, _| [u64::MAX; 6]), Err(SessionError::InputTooLarge)));
}

#[test]
fn default_options_keep_full_speed_on_long_links_also_with_the_widest_inputs() {
    for (latency, seats, loss) in
        [(700, vec![0, 1], 0), (300, vec![0, 0, 0, 0, 0, 0, 0, 1], 10), (150, (0..8).collect(), 5)]
    {
        let conditions =
            LinkConditions::default().latency(millis(latency)).jitter(millis(10)).loss(Fx::from_ratio(loss, 100));
        let (link, mut rng) = (SimulatedLink::new(conditions, 1), Rng::new(1));
        let join = |machine| {
            let mut options = SessionOptions::new(machine, 2);
            options.seats.clone_from(&seats);
            Session::new(Wide(0), link.endpoint(machine), options).unwrap()
        };
        // The last one watches.
        let mut sessions: Vec<_> = (0..seats[seats.len() - 1] + 2).map(join).collect();
        let mut play = |ticks| {
            for _ in 0..ticks {
                link.advance(TICK);
                for session in &mut sessions {
                    session
                        .update(TICK, |_, _| [0, 1, 2, 3, 4, 5].map(|word| rng.next_u64() * u64::from(word < 4)))
                        .unwrap();
                }
            }
            sessions.iter().map(Session::confirmed_frame).collect::<Vec<_>>()
        };
        let (before, after) = (play(700), play(600));
        assert!(
            before.iter().zip(&after).all(|(before, after)| after - before > 582),
            "{latency} ms: {before:?} to {after:?}"
        );
        assert!(sessions.iter().all(|session| session.desync().is_none()));
    }
}
