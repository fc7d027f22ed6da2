//! Errors in a game's ticks, mistakes in its types, and the fields that are not stored.

use std::cell::Cell;

use serde::{Deserialize, Serialize};

use crate::*;

/// Plays some machines, each of whose players gives `input` for its frame.
fn play<G: Game>(
    link: &SimulatedLink,
    sessions: &mut [Session<G>],
    ticks: u32,
    input: impl Fn(usize, u32) -> G::Input,
) -> Result<(), SessionError> {
    (0..ticks).try_for_each(|_| {
        link.advance(TICK);
        sessions.iter_mut().try_for_each(|session| {
            let frame = session.frame();
            session.update(TICK, |player, _| input(player, frame)).map(drop)
        })
    })
}

/// A door that is an error to open twice.
#[derive(Clone, Default, State)]
struct Doors {
    open: u8,
    ticks: u32,
}

impl Game for Doors {
    type Input = u8;
    type Effect = ();

    fn advance(&mut self, tick: &mut Tick<Self>) -> Result<(), GameError> {
        self.ticks += 1;
        if self.open & tick.input(1) != 0 {
            return Err("it is open already".into());
        }
        self.open |= tick.input(1);
        Ok(())
    }
}

#[test]
fn a_tick_that_fails_ends_the_match_only_if_its_inputs_were_real() {
    for is_ggrs in [false, true] {
        let link = SimulatedLink::new(bad_link(), 1);
        let mut sessions = [0, 1].map(|own| match (link.endpoint(own), SessionOptions::new(own, 2)) {
            (transport, options) if is_ggrs => GgrsSession::new(Doors::default(), transport, options).unwrap().into(),
            (transport, options) => Session::new(Doors::default(), transport, options).unwrap(),
        });
        let opens = |_, frame: u32| if frame % 40 == 39 { 1 << (frame / 40 % 8) } else { 0 };
        let error = play(&link, &mut sessions, 600, opens).unwrap_err();
        assert_eq!(error.to_string(), "the game failed at frame 359: it is open already");
        assert!(
            sessions
                .iter()
                .all(|own| own.confirmed_game().open == 255 && own.confirmed_game().ticks == own.confirmed_frame())
        );
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Forgetful {
    #[serde(skip)]
    jump: bool,
    run: u8,
}

#[derive(Clone, Default, State)]
struct Buff {
    kind: u8,
    ticks_left: u32,
}

impl PartialEq for Buff {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

#[derive(Clone, Default, State)]
struct Hero {
    #[state(sparse)]
    buff: Buff,
    hits: u32,
    #[state(cosmetic)]
    animation_frame: u32,
}

impl Game for Hero {
    type Input = Forgetful;
    type Effect = ();

    fn advance(&mut self, tick: &mut Tick<Self>) -> Result<(), GameError> {
        self.animation_frame += 1;
        match tick.input(0).run {
            1 => self.buff.ticks_left += 1,
            2 => self.hits += self.animation_frame,
            _ => {}
        }
        Ok(())
    }
}

#[test]
fn each_mistake_is_named_at_once() {
    let (jump, run) = (Forgetful { jump: true, run: 0 }, |run| Forgetful { jump: false, run });
    let in_a_session = |input| {
        let mut session = Session::offline(Hero::default(), SessionOptions::new(0, 1)).unwrap();
        (0..20).try_for_each(|_| session.update(TICK, |_, _| input).map(drop)).map_err(|error| error.to_string())
    };
    let in_a_test = |input| {
        let mut test = SyncTest::new(Hero::default(), 4);
        (0..3).try_for_each(|_| test.tick(&[input]).map(drop)).map_err(|error| error.to_string())
    };
    for attempt in [&in_a_session as &dyn Fn(Forgetful) -> Result<(), String>, &in_a_test] {
        assert_eq!(attempt(run(0)), Ok(()));
        assert!(attempt(jump).unwrap_err().starts_with("an input changes when it is serialised"));
        assert!(attempt(run(1)).unwrap_err().contains("buff: the field is `sparse`, but its `==`"));
    }
    let read = "frame 2: hits is 3 at first and 2 with the cosmetic fields reset, so the tick reads one";
    assert_eq!(in_a_test(run(2)), Err(read.into()));
}

#[derive(Clone, Default, PartialEq, State)]
struct Glow {
    #[state(cosmetic)]
    brightness: u8,
}

#[derive(Clone, Default, State)]
struct Lamp(#[state(sparse)] Option<Glow>);

impl Game for Lamp {
    type Input = ();
    type Effect = ();

    fn advance(&mut self, _: &mut Tick<Self>) -> Result<(), GameError> {
        Ok(())
    }
}

#[test]
fn a_sparse_field_that_holds_a_cosmetic_one_is_refused_at_the_start() {
    let error = Session::offline(Lamp::default(), SessionOptions::new(0, 1)).unwrap_err();
    assert!(error.to_string().ends_with("so its type must have no cosmetic or derived field"), "{error}");
}

#[derive(Clone, Default, State)]
struct Runner {
    steps: Vec<u8>,
    /// It changes with every tick, and ticks read it.
    #[state(derived)]
    distance: u32,
    /// It cannot be stored.
    #[state(derived)]
    stride: Cell<u32>,
    #[state(cosmetic)]
    skin: &'static str,
}

#[derive(Clone, Default, State)]
struct Race {
    runners: Vec<Runner>,
    score: u32,
}

impl Game for Race {
    type Input = u8;
    type Effect = ();

    fn advance(&mut self, tick: &mut Tick<Self>) -> Result<(), GameError> {
        for (runner, step) in self.runners.iter_mut().zip(tick.inputs()) {
            runner.steps.push(step);
            runner.distance += u32::from(step) * runner.stride.get();
            self.score ^= runner.distance;
        }
        Ok(())
    }
}

#[test]
fn derived_and_cosmetic_fields_are_right_after_a_late_join_and_a_seek() {
    let race = |skin| Race { runners: vec![Runner { stride: 3.into(), skin, ..Runner::default() }; 2], score: 0 };
    let (link, disk) = (SimulatedLink::new(bad_link(), 1), Disk(Default::default(), usize::MAX));
    let join =
        |machine, skin| Session::new(race(skin), link.endpoint(machine), SessionOptions::new(machine, 2)).unwrap();
    let (mut sessions, steps) =
        (vec![join(0, "summer"), join(1, "summer")], |player, frame| (frame / 9 % 4) as u8 + player as u8);
    sessions[0].record(disk.clone()).unwrap();
    play(&link, &mut sessions, 700, steps).unwrap();
    sessions.push(join(2, "winter"));
    play(&link, &mut sessions, 200, steps).unwrap();
    assert!(sessions[2].confirmed_hash(0).is_none() && sessions[2].game().runners[1].skin == "winter");
    assert!(sessions[2].confirmed_hash(800).is_some_and(|hash| sessions[0].confirmed_hash(800) == Some(hash)));

    let mut playback =
        Playback::with_local_fields(Replay::from_bytes(&disk.0.borrow()).unwrap(), &race("spring")).unwrap();
    for frame in [800, 20, 650] {
        playback.seek(frame).unwrap();
        assert_eq!(
            (Some(playback.game().state_hash()), playback.game().runners[0].skin),
            (sessions[0].confirmed_hash(frame), "spring")
        );
    }
}
