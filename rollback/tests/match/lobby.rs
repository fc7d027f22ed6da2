//! Messages, kicks, the next match, statistics, and what a game can ask for.

use crate::*;

/// Runs a test on each kind of session, with two players and a spectator.
fn on_both_kinds(test: impl Fn(Match)) {
    for is_ggrs in [false, true] {
        let mut game = Match::new(2, bad_link(), 1);
        (game.is_ggrs, game.template.ggrs_spectators) = (is_ggrs, 1);
        test(game.started(3));
    }
}

fn messages(game: &Match, machine: usize) -> Vec<&String> {
    game.diaries[&machine].events.iter().filter(|event| event.starts_with("Message")).collect()
}

#[test]
fn messages_come_once_and_in_order_from_before_the_start() {
    on_both_kinds(|mut game| {
        let texts: Vec<Vec<u8>> =
            (0..200).map(|number| vec![number as u8; number * number % (MAX_MESSAGE_BYTES + 1)]).collect();
        texts.iter().for_each(|text| game.session_mut(1).send_message(0, text).unwrap());
        game.play(300);
        game.session_mut(0).broadcast(b"go").unwrap();
        game.play(60);
        let expected = texts.iter().map(|text| format!("Message {{ machine: 1, bytes: {text:?} }}"));
        assert!(expected.eq(messages(&game, 0).into_iter().cloned()));
        assert!([1, 2].iter().all(|&own| messages(&game, own) == ["Message { machine: 0, bytes: [103, 111] }"]));

        let session = game.session_mut(0);
        assert_eq!(session.send_message(1, &[0; MAX_MESSAGE_BYTES + 1]), Err(LobbyError::MessageTooLong));
        assert_eq!([0, MAX_MACHINES].map(|own| session.send_message(own, b"")), [Err(LobbyError::NoSuchMachine); 2]);
        assert_eq!((0..300).take_while(|_| session.send_message(9, b"").is_ok()).count(), 256);
    });
}

#[test]
fn the_host_alone_can_kick_and_the_rest_play_on() {
    on_both_kinds(|mut game| {
        game.play(200);
        assert_eq!(game.session_mut(1).kick(0), Err(LobbyError::NotTheHost));
        for victim in [2, 1] {
            game.session_mut(0).kick(victim).unwrap();
            assert!(matches!(game.try_play(100), Err(SessionError::Kicked)));
            assert!(game.session_mut(victim).update(TICK, |_, _| 0).is_err());
            game.sessions[victim] = None;
            game.assert_settles(60, &[true, victim == 2]);
        }
        assert_eq!(
            game.diaries[&0].events,
            ["Kicked { machine: 2 }", "Kicked { machine: 1 }", "Dropped { machine: 1 }"]
        );
    });
}

#[test]
fn a_kicked_machine_stays_out_even_under_another_host_until_it_is_readmitted() {
    let mut game = Match::new(4, bad_link(), 1).started(4);
    game.play(200);
    game.session_mut(0).kick(3).unwrap();
    assert!(matches!(game.try_play(100), Err(SessionError::Kicked)));
    game.sessions[3] = None;
    game.assert_settles(60, &[true, true, true, false]);
    game.sessions[0] = None;
    game.play(100);
    game.start(3);
    assert!(matches!(game.try_play(300), Err(SessionError::Kicked)) && game.diaries[&2].has("Kicked { machine: 3"));
    game.sessions[3] = None;
    let host = game.session(1).host();
    game.session_mut(host).readmit(3).unwrap();
    game.play(30);
    game.start(3);
    game.assert_settles(500, &[false, true, true, true]);
}

fn go_on(game: &mut Match, machine: usize) {
    let (initial, options) = (game.initial.clone(), game.options(machine));
    game.sessions[machine] = Some(game.session_mut(machine).next_match(initial, options).unwrap());
    game.diaries.remove(&machine);
}

#[test]
fn the_next_match_never_resumes_the_last_even_from_the_same_state() {
    on_both_kinds(|mut game| {
        game.play(500);
        go_on(&mut game, 1);
        game.session_mut(1).send_message(0, b"!").unwrap();
        game.play(400);
        assert_eq!((game.session(1).status(), game.session(1).frame()), (SessionStatus::Connecting, 0));
        assert!(game.diaries[&0].has("NextMatch { machine: 1") && messages(&game, 0).len() == 1, "{}", game.summary());
        assert!(game.session(0).frame() > 800, "it plays on alone, and at once");
        go_on(&mut game, 0);
        game.play(30);
        go_on(&mut game, 2);
        game.assert_settles(150, &[true; 2]);
        assert!(
            game.common_frame() < 300 && game.diaries.values().all(|diary| diary.events.is_empty()),
            "{}",
            game.summary()
        );
    });
}

#[test]
fn a_restarted_machine_finds_the_present_match_and_bad_options_leave_the_old_one_going() {
    let mut game = Match::new(2, bad_link(), 1).started(2);
    game.play(100);
    let options = game.options(1);
    assert!(game.session_mut(0).next_match(Mixer::default(), options).is_err());
    game.assert_settles(0, &[true; 2]);
    game.initial.mix = 5;
    (0..2).for_each(|machine| go_on(&mut game, machine));
    game.play(100);
    game.kill(1);
    game.start(1);
    game.assert_settles(700, &[true; 2]);
}

#[test]
fn each_peer_has_its_statistics() {
    on_both_kinds(|mut game| {
        game.link.set_conditions(LinkConditions::default().latency(millis(60)).jitter(millis(20)).loss(fx!(0.2)));
        game.play(600);
        let stats = game.session(0).peer_stats(1).unwrap();
        assert!(
            (millis(110)..millis(160)).contains(&stats.ping) && (millis(4)..millis(40)).contains(&stats.jitter),
            "{stats:?}"
        );
        assert!((fx!(0.08)..fx!(0.35)).contains(&stats.loss) && stats.silence < millis(150), "{stats:?}");
        assert!(
            stats.bytes_received > 30_000
                && stats.bytes_received < stats.bytes_sent
                && stats.frames_ahead.abs() < fx!(2)
        );
        assert_eq!(game.session(0).peer_stats(5), None);
    });
}

#[test]
fn the_delay_follows_the_link_on_request() {
    for is_ggrs in [false, true] {
        let mut game = Match::new(2, LinkConditions::default().latency(millis(70)), 1);
        (game.is_ggrs, game.template.max_input_delay, game.template.input_delay) = (is_ggrs, 10, 1);
        game = game.started(2);
        for (latency, delays) in [(70, 5..=7), (300, 10..=10), (0, 1..=2)] {
            game.link.set_conditions(LinkConditions::default().latency(millis(latency)));
            game.play(700);
            let before = game.session(0).stats();
            game.assert_settles(0, &[true; 2]);
            assert!(delays.contains(&before.input_delay), "{before:?}");
            assert_eq!(game.session(0).stats().rollbacks > before.rollbacks, latency == 300);
        }
    }
}

/// Counts presses, which last one tick.
#[derive(Clone, State)]
struct Presses<const CLEARS: bool>(u32);

impl<const CLEARS: bool> Game for Presses<CLEARS> {
    type Input = bool;
    type Effect = ();

    fn advance(&mut self, tick: &mut Tick<Self>) -> Result<(), GameError> {
        self.0 += tick.inputs().map(u32::from).sum::<u32>();
        Ok(())
    }

    fn predict_input(last: bool) -> bool {
        last && !CLEARS
    }
}

#[test]
fn a_games_own_predictor_halves_its_rollbacks() {
    fn rollbacks<const CLEARS: bool>(is_ggrs: bool) -> u64 {
        let link = SimulatedLink::new(LinkConditions::default().latency(millis(60)), 1);
        let mut sessions =
            [0, 1].map(|own| match (Presses::<CLEARS>(0), link.endpoint(own), SessionOptions::new(own, 2)) {
                (game, transport, options) if is_ggrs => GgrsSession::new(game, transport, options).unwrap().into(),
                (game, transport, options) => Session::new(game, transport, options).unwrap(),
            });
        for _ in 0..700 {
            link.advance(TICK);
            for session in &mut sessions {
                let frame = session.frame();
                session.update(TICK, |_, _| frame % 20 == 19 && frame < 600).unwrap();
            }
        }
        assert!(sessions.iter().all(|session| session.confirmed_game().0 == 60));
        sessions[0].stats().rollbacks
    }
    assert_eq!([false, true].map(|is_ggrs| [rollbacks::<false>(is_ggrs), rollbacks::<true>(is_ggrs)]), [[60, 30]; 2]);
}

#[test]
fn on_request_all_go_on_from_the_hosts_state_after_a_desync() {
    for culprit in 0..4 {
        let mut game = Match::new(3, bad_link(), culprit as u64);
        game.template.recovers_from_desyncs = true;
        game = game.started(4);
        let faulty = Mixer { corrupt_at: Some(150), ..Mixer::default() };
        game.start_with(faulty, game.link.endpoint(culprit), game.options(culprit));
        let disk = Disk(Default::default(), usize::MAX);
        game.session_mut(1).record(disk.clone()).unwrap();
        game.play(700);
        let frame = game.common_frame();
        let hash = game.session(0).confirmed_hash(frame);
        assert!(
            frame > 600 && game.running().all(|session| session.confirmed_hash(frame) == hash),
            "{}",
            game.summary()
        );
        for (&machine, diary) in &game.diaries {
            let loads = diary.events.iter().filter(|event| event.starts_with("Loaded")).count();
            assert_eq!(loads, usize::from(machine != 0 && [0, machine].contains(&culprit)), "{}", game.summary());
        }
        assert!(game.session(culprit).desync().is_some() && game.session(0).game().absent_ticks == [0; 4]);
        let mut playback = Playback::<Mixer>::new(Replay::from_bytes(&disk.0.borrow()).unwrap()).unwrap();
        playback.seek(590).unwrap();
        assert_eq!(Some(playback.game().state_hash()), game.session(0).confirmed_hash(590));
    }
}

#[test]
fn a_kick_just_before_the_next_match_still_arrives() {
    on_both_kinds(|mut game| {
        game.play(200);
        game.session_mut(0).kick(2).unwrap();
        go_on(&mut game, 0);
        go_on(&mut game, 1);
        assert!(matches!(game.try_play(200), Err(SessionError::Kicked)), "{}", game.summary());
    });
}

#[test]
fn a_lobby_that_never_filled_goes_on_to_a_smaller_match() {
    let mut game = Match::new(4, bad_link(), 1).started(2);
    game.play(100);
    game.template.seats = vec![0, 1];
    go_on(&mut game, 0);
    game.play(100);
    assert!(game.diaries[&1].has("NextMatch { machine: 0"), "{}", game.summary());
    go_on(&mut game, 1);
    game.assert_settles(150, &[true; 2]);
}
