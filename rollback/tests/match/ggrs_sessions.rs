//! Matches on GGRS's own protocol. `DETSIM_GGRS_FRAMES` sets the length of the long one.

use ggrs::{
    DesyncDetection, GgrsError, GgrsEvent, GgrsRequest, Message, NonBlockingSocket, PlayerType, SessionBuilder,
};

use crate::*;

fn on_ggrs(conditions: LinkConditions, spectators: usize, seed: u64) -> Match {
    let mut game = Match::new(2, conditions, seed);
    (game.is_ggrs, game.template.ggrs_spectators) = (true, spectators);
    game
}

/// The rig checks every confirmed frame of every machine against a game that never rolls back.
#[test]
fn a_long_match_at_100_ms_and_10_percent_loss_ends_on_the_reference_hash() {
    let frames = std::env::var("DETSIM_GGRS_FRAMES").map_or(5000, |text| text.parse().expect("a number of frames"));
    let mut game =
        on_ggrs(LinkConditions::default().latency(millis(100)).jitter(millis(10)).loss(fx!(0.1)), 1, 1).started(3);
    game.play(frames + frames / 100 + 150);
    let (hash, stats) = (game.assert_in_step(frames), game.session(0).stats());
    println!(
        "frame {} is {hash}, after {} rollbacks and {} stalls",
        game.common_frame(),
        stats.rollbacks,
        stats.stalls
    );
    assert!(stats.rollbacks > u64::from(frames) / 10 && game.diaries.values().all(|diary| diary.events.is_empty()));
}

#[test]
fn shared_machines_and_changing_delays_stay_in_step_and_are_recorded() {
    for seed in 0..6 {
        let mut game = on_ggrs(bad_link(), seed as usize % 3, seed);
        (game.template.seats, game.template.input_delay) = (vec![1, 0, 0, 1, 1], seed as u32);
        game = game.started(2 + seed as usize % 3);
        let disk = Disk(Default::default(), usize::MAX);
        game.session_mut(1).record(disk.clone()).unwrap();
        for _ in 0..60 {
            let (machine, delay, window) = (game.rng.int(0..2) as usize, game.rng.int(0..60), game.rng.int(0..60));
            game.session_mut(machine).set_input_delay(delay as u32);
            game.session_mut(machine).set_prediction_window(window as u32);
            let ticks = game.rng.int(1..40) as u32;
            game.play(ticks);
        }
        for machine in 0..2 {
            game.session_mut(machine).set_input_delay(14);
            game.session_mut(machine).set_prediction_window(0);
        }
        game.play(200);
        let rollbacks = game.session(0).stats().rollbacks;
        game.assert_settles(100, &[true; 5]);
        assert!(
            game.session(0).stats().rollbacks == rollbacks && game.session(0).has_delivered(game.common_frame() - 60)
        );
        Playback::<Mixer>::new(Replay::from_bytes(&disk.0.borrow()).unwrap()).unwrap().verify().unwrap();
    }
}

#[test]
fn a_player_may_leave_or_die_at_any_lead() {
    for seed in 0..60 {
        let mut game = on_ggrs(LinkConditions::default().latency(TICK * (seed as u32 % 3)), 1, seed);
        (game.template.input_delay, game.template.timeout) = (seed as u32 / 3 % 5, millis(500));
        game = game.started(3);
        game.play(100);
        if seed < 30 {
            game.sessions[1] = None
        } else {
            game.kill(1)
        }
        game.assert_settles(60, &[true, false]);
        assert_eq!(game.diaries[&0].events, ["Dropped { machine: 1 }"]);
        game.sessions[0] = None;
        assert!(matches!(game.try_play(100), Err(SessionError::Disconnected)));
    }
}

#[test]
fn short_outages_of_a_player_or_a_spectator_are_ridden_out() {
    for (machine, ticks) in [(1, 250), (2, 30), (2, 90)] {
        let mut game = on_ggrs(bad_link(), 1, 1).started(3);
        game.play(200);
        game.split_off(&[machine]);
        game.play(ticks);
        game.heal();
        game.assert_settles(100, &[true; 2]);
        assert_eq!(game.diaries[&0].interruptions.len(), if machine == 1 { 2 } else { 0 });
    }
}

#[test]
fn a_desync_is_traced_to_its_field_and_another_netcode_is_refused() {
    let mut game = on_ggrs(bad_link(), 0, 1).started(1);
    game.start_with(Mixer { glitch_at: Some(105), ..Mixer::default() }, game.link.endpoint(1), game.options(1));
    game.play(400);
    assert_eq!(game.diaries[&0].events, ["Desync(frame 105: scratch is 0 here and 1 there)"]);

    let mut game = on_ggrs(bad_link(), 0, 1).started(1);
    game.is_ggrs = false;
    game.start(1);
    assert!(game.try_play(200).unwrap_err().to_string().contains("the netcode is "));
    let error = GgrsSession::new(Mixer::default(), game.link.endpoint(0), SessionOptions::new(0, 3)).unwrap_err();
    assert!(error.to_string().contains("exactly two machines"));
}

struct Plain;

impl ggrs::Config for Plain {
    type Input = u8;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = Mixer;
    type Address = usize;
}

/// A socket as a GGRS program would write it.
struct Socket<T>(T);

impl<T: Transport> NonBlockingSocket<usize> for Socket<T> {
    fn send_to(&mut self, message: &Message, machine: &usize) {
        self.0.send(*machine, &bincode::serde::encode_to_vec(message, bincode::config::legacy()).unwrap());
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let decode = |bytes: &[u8]| bincode::serde::decode_from_slice(bytes, bincode::config::legacy()).unwrap().0;
        std::iter::from_fn(|| self.0.receive()).map(|(machine, bytes)| (machine, decode(&bytes))).collect()
    }
}

/// Plays player 1 with GGRS alone against a plain session, and gives that and the frames of GGRS's own desync events.
fn against_bare_ggrs(
    over_a_socket: bool,
    mut serve: impl FnMut(Vec<GgrsRequest<Plain>>, ggrs::Frame),
) -> (GgrsSession<Mixer>, Vec<ggrs::Frame>) {
    // GGRS repeats a lost handshake only after 200 ms of real time, so the losses begin after that.
    let (link, options, mut rng) =
        (SimulatedLink::new(bad_link().loss(Fx::ZERO), 1), SessionOptions::new(0, 2), Rng::new(1));
    let mut ours = match over_a_socket {
        true => GgrsSession::plain_on_socket(Mixer::default(), Socket(link.endpoint(0)), [(1, 1)], options).unwrap(),
        false => GgrsSession::plain(Mixer::default(), link.endpoint(0), options).unwrap(),
    };
    let builder = SessionBuilder::<Plain>::new().with_max_prediction_window(16).with_input_delay(2);
    let builder = builder
        .with_desync_detection_mode(DesyncDetection::On { interval: 15 })
        .with_disconnect_timeout(millis(600_000));
    let players = builder.add_player(PlayerType::Remote(0), 0).and_then(|own| own.add_player(PlayerType::Local, 1));
    let (mut theirs, mut desyncs) = (players.unwrap().start_p2p_session(Socket(link.endpoint(1))).unwrap(), Vec::new());
    for tick in 0..1200 {
        link.set_conditions(if tick < 200 { bad_link().loss(Fx::ZERO) } else { bad_link() });
        link.advance(TICK);
        ours.update(TICK, |_, _| rng.int(0..4) as u8).unwrap();
        theirs.add_local_input(1, (tick / 5 % 4) as u8).unwrap();
        match theirs.advance_frame() {
            Err(GgrsError::NotSynchronized) => {}
            requests => serve(requests.unwrap(), theirs.confirmed_frame()),
        }
        desyncs.extend(
            theirs
                .events()
                .filter_map(|own| if let GgrsEvent::DesyncDetected { frame, .. } = own { Some(frame) } else { None }),
        );
    }
    assert!(
        ours.confirmed_frame() > 950 && ours.stats().rollbacks > 50,
        "{} {:?}",
        ours.confirmed_frame(),
        ours.stats()
    );
    (ours, desyncs)
}

#[test]
fn plain_mode_plays_against_a_program_that_has_only_ggrs() {
    for (over_a_socket, corrupt_at) in [(false, None), (true, None), (false, Some(400))] {
        let (mut game, mut hashes) = (Mixer { corrupt_at, ..Mixer::default() }, std::collections::BTreeMap::new());
        let (ours, desyncs) = against_bare_ggrs(over_a_socket, |requests, _| {
            for request in requests {
                match request {
                    GgrsRequest::SaveGameState { cell, frame } => {
                        hashes.insert(frame, game.state_hash());
                        cell.save(frame, Some(game.clone()), Some(game.state_hash().to_u128()));
                    }
                    GgrsRequest::LoadGameState { cell, .. } => game = cell.load().unwrap(),
                    GgrsRequest::AdvanceFrame { inputs } => {
                        game.advance(&mut Tick::new(game.frame, inputs.into_iter().map(|(input, _)| Some(input))))
                            .unwrap();
                    }
                }
            }
        });
        assert_eq!(ours.confirmed_hash(900) == Some(hashes[&900]), corrupt_at.is_none());
        // The first frame that both check is 420.
        let reported = ours.desync().map(|report| (420..600).contains(&report.frame()) && report.snapshots().is_none());
        assert_eq!((reported, desyncs.is_empty()), (corrupt_at.map(|_| true), corrupt_at.is_none()));
    }
}

#[test]
fn a_request_handler_serves_a_real_session() {
    let (mut handler, mut confirmed) = (RequestHandler::new(Mixer::default(), 16, 3), Vec::new());
    let (ours, desyncs) = against_bare_ggrs(false, |requests, frame| {
        let news =
            handler.handle(requests, frame).unwrap().iter().filter(|news| news.status == EffectStatus::Confirmed);
        confirmed.extend(news.map(|news| (news.frame, news.effect)).filter(|(frame, _)| *frame < 900));
    });
    let presses = |frame| {
        (0..)
            .zip(ours.confirmed_inputs(frame).unwrap())
            .filter(|(_, own)| *own == Some(3))
            .map(move |own| (frame, own.0))
    };
    assert_eq!(confirmed, (0..900).flat_map(presses).collect::<Vec<_>>());
    assert!(desyncs.is_empty() && ours.desync().is_none() && handler.game().frame > 950);
}

#[derive(Clone, State)]
struct Wide(u64);

impl Game for Wide {
    type Input = [u64; 4];
    type Effect = ();

    fn advance(&mut self, tick: &mut Tick<Self>) -> Result<(), GameError> {
        self.0 = tick.inputs().flatten().fold(self.0, |mix, word| Rng::new(mix ^ word).next_u64());
        Ok(())
    }
}

#[test]
fn the_widest_inputs_keep_full_speed_on_a_long_link() {
    let (link, mut rng) =
        (SimulatedLink::new(LinkConditions::default().latency(millis(300)).loss(fx!(0.03)), 1), Rng::new(1));
    let mut sessions = [0, 1].map(|machine| {
        let mut options = SessionOptions::new(machine, 4);
        options.seats = vec![0, 0, 1, 1];
        GgrsSession::new(Wide(0), link.endpoint(machine), options).unwrap()
    });
    let mut play = |ticks| {
        for _ in 0..ticks {
            link.advance(TICK);
            sessions
                .iter_mut()
                .for_each(|session| _ = session.update(TICK, |_, _| [(); 4].map(|()| rng.next_u64())).unwrap());
        }
        sessions[0].confirmed_frame()
    };
    let (before, after) = (play(600), play(600));
    assert!(after - before > 582 && sessions[0].desync().is_none(), "{before} to {after}");
}

#[test]
fn in_plain_mode_a_restarted_rival_is_dropped() {
    let link = SimulatedLink::new(LinkConditions::default(), 1);
    let start = |machine| {
        GgrsSession::plain(Mixer::default(), link.endpoint(machine), SessionOptions::new(machine, 2)).unwrap()
    };
    let (mut sessions, mut drops) = ([0, 1].map(start), 0);
    for tick in 0..700 {
        if tick == 100 {
            sessions[1] = start(1);
        }
        link.advance(TICK);
        sessions.iter_mut().for_each(|session| _ = session.update(TICK, |_, _| 0).unwrap());
        drops += sessions[0].events().iter().filter(|event| matches!(event, Event::Dropped { machine: 1 })).count();
    }
    assert!(drops == 1 && sessions[0].confirmed_frame() > 300, "{drops} drops, {:?}", sessions[0]);
}
