//! Recording a match, and playing it again.

use std::rc::Rc;
use std::time::Duration;

use detsim_snapshot::SIMULATION_VERSION;

use crate::*;

/// Three players, of whom one drops, in format 1. Every later release must play it.
const FIXTURE: &[u8] = include_bytes!("../fixtures/format-1.replay");

impl Disk {
    fn recording(game: &mut Match, machine: usize, size: usize) -> Self {
        let disk = Self(Rc::default(), size);
        game.session_mut(machine).record(disk.clone()).unwrap();
        disk
    }

    fn verified(&self) -> Playback<Mixer> {
        let mut playback = Playback::new(Replay::from_bytes(&self.0.borrow()).unwrap()).unwrap();
        playback.verify().unwrap();
        playback
    }
}

#[test]
fn a_replay_is_playable_as_it_is_written_and_seeks_to_any_frame() {
    let mut game = Match::new(3, bad_link(), 1);
    game.template.game_version = "mixer 1".into();
    game = game.started(3);
    let disk = Disk::recording(&mut game, 1, usize::MAX);
    game.play(700);
    let unfinished = disk.verified();
    assert!(game.session(1).confirmed_frame() - unfinished.frame() < 15 && !unfinished.replay().is_finished());
    game.sessions[2] = None;
    game.play(700);
    game.session_mut(1).finish_recording().unwrap();

    let (mut playback, last) = (disk.verified(), game.session(1).confirmed_frame());
    assert_eq!((playback.replay().frames(), playback.replay().is_finished()), (0..=last, true));
    assert_eq!(playback.replay().keyframes().map(|(frame, _)| frame).collect::<Vec<_>>(), [0, 600, 1200]);
    for frame in [0, 599, 600, 601, 3, 1200, 1199, last, 700, u32::MAX] {
        playback.seek(frame).unwrap();
        assert_eq!(Some(playback.game().state_hash()), game.session(1).confirmed_hash(frame.min(last)));
    }
    playback.seek(0).unwrap();
    let mut effects = 0;
    while playback.step().unwrap() {
        effects += playback.effects().len() as u32;
    }
    assert_eq!((playback.frame(), effects), (last, game.diaries[&1].confirmed_effects));
}

#[test]
fn a_machine_that_rejoins_records_across_the_jump() {
    for is_frozen in [false, true] {
        let mut game = Match::new(3, bad_link(), 1).started(3);
        let disk = Disk::recording(&mut game, 2, usize::MAX);
        game.play(100);
        game.link.set_unplugged(2, true);
        game.frozen.extend(is_frozen.then_some(2));
        game.play(700);
        game.link.set_unplugged(2, false);
        game.frozen.clear();
        game.play(400);
        game.sessions[2] = None;
        let mut playback = disk.verified();
        let frame = playback.frame() - 30;
        playback.seek(frame).unwrap();
        assert!(frame > 700 && Some(playback.game().state_hash()) == game.session(0).confirmed_hash(frame));
    }
}

#[test]
fn a_late_spectators_replay_begins_where_it_joined() {
    let mut game = Match::new(2, bad_link(), 1).started(2);
    game.play(500);
    game.start(2);
    let disk = Disk::recording(&mut game, 2, usize::MAX);
    game.play(200);
    let frames = disk.verified().replay().frames();
    assert!(*frames.start() > 450 && *frames.end() > 600, "{frames:?}");
}

#[test]
fn a_full_disk_ends_the_replay_and_not_the_match() {
    let mut game = Match::new(2, bad_link(), 1).started(2);
    let disk = Disk::recording(&mut game, 0, 2000);
    game.play(400);
    game.assert_in_step(350);
    assert!(matches!(&game.diaries[&0].events[..], [event] if event.starts_with("RecordingFailed")));
    assert!(disk.verified().frame() > 100);
}

#[test]
fn the_fixture_still_plays() {
    let playback = Disk(Rc::new(FIXTURE.to_vec().into()), 0).verified();
    let replay = playback.replay();
    assert_eq!(
        (replay.format_version(), replay.game_version(), replay.players(), replay.tick_rate()),
        (1, "mixer 1", 3, 60)
    );
    assert_eq!((playback.frame(), playback.game().absent_ticks), (1369, [0, 0, 697, 0]));
}

#[test]
fn the_fixture_of_format_2_still_plays_and_seeks() {
    let mut playback = Disk(Rc::new(include_bytes!("../fixtures/format-2.replay").to_vec().into()), 0).verified();
    let (last, end) = (playback.frame(), playback.game().state_hash());
    assert_eq!((playback.replay().format_version(), playback.replay().keyframes().len()), (2, 3));
    playback.seek(0).unwrap();
    playback.seek(last).unwrap();
    assert!(playback.game().state_hash() == end && playback.game().absent_ticks[2] > 600);
}

#[test]
fn any_cut_leaves_a_playable_file_and_any_changed_byte_is_an_error() {
    let mut last = 0;
    for length in (0..FIXTURE.len()).step_by(7) {
        match Replay::from_bytes(&FIXTURE[..length]) {
            Ok(replay) => {
                assert!(*replay.frames().end() >= last && !replay.is_finished());
                last = *replay.frames().end();
            }
            Err(_) => assert!(length < 400),
        }
        let mut changed = FIXTURE.to_vec();
        changed[length] ^= 1 << (length % 8);
        assert!(Replay::from_bytes(&changed).is_err(), "byte {length}");
    }
    assert!(last > 1300);
    let message = |bytes: &[u8]| Replay::from_bytes(bytes).err().unwrap().to_string();
    assert_eq!(message(&Mixer::default().to_bytes()), "not a detsim replay");
    assert_eq!(
        message(b"DETPLAY\n\x03\0\0\0"),
        "the replay has format 3, and this release of detsim reads up to 2: upgrade it"
    );
    assert!(message(&[FIXTURE, b"more"].concat()).contains("damaged"));
}

#[test]
fn zeros_at_the_end_count_as_a_cut_but_zeros_before_good_records_are_damage() {
    let last_frame = |file: &[u8]| Replay::from_bytes(file).map(|replay| *replay.frames().end()).ok();
    for length in (400..FIXTURE.len() - 600).step_by(13) {
        let mut file = FIXTURE.to_vec();
        file[length..length + 512].fill(0);
        assert_eq!(last_frame(&file), None, "{length}");
        file[length..].fill(0);
        assert!(last_frame(&file) >= last_frame(&FIXTURE[..length]) && last_frame(&file).is_some(), "{length}");
    }
    assert!(Replay::from_bytes(&[FIXTURE, &[0; 4096]].concat()).unwrap().is_finished());
}

#[test]
fn a_game_that_plays_differently_is_caught_on_the_frame() {
    let mut game = Match::new(1, bad_link(), 1);
    game.initial.glitch_at = Some(77);
    game = game.started(1);
    let disk = Disk::recording(&mut game, 0, usize::MAX);
    game.play(200);
    let mut playback = Playback::<Mixer>::new(Replay::from_bytes(&disk.0.borrow()).unwrap()).unwrap();
    assert_eq!(
        playback.verify().unwrap_err().to_string(),
        "frame 77 does not come out as it was recorded: use the version of the game that recorded it"
    );
    assert!(playback.step().unwrap());
}

/// The same replay, as a release with another simulation version would have written it.
fn of_another_version(file: &[u8]) -> Replay {
    let mut copy = [&file[..12], &(SIMULATION_VERSION - 1).to_le_bytes()].concat();
    let mut hasher = blake3::Hasher::new();
    hasher.update(&copy);
    let mut records = &file[copy.len()..];
    while let Some(length) = records.first_chunk() {
        let (record, rest) = records.split_at(8 + u32::from_le_bytes(*length) as usize);
        copy.extend(record);
        copy.extend(&hasher.update(&record[8..]).finalize().as_bytes()[..8]);
        records = &rest[8..];
    }
    Replay::from_bytes(&copy).unwrap()
}

/// Adds up its inputs.
#[derive(Clone, Default, State)]
struct Tally {
    total: u32,
}

impl Game for Tally {
    type Input = u8;
    type Effect = ();

    fn advance(&mut self, tick: &mut Tick<Self>) -> Result<(), GameError> {
        self.total += u32::from(tick.input(0));
        Ok(())
    }
}

/// A later release's [`Tally`]. A new field changes all its hashes, and it skips the input of one frame.
#[derive(Clone, State)]
struct LaterTally<const SKIPPED: u32> {
    total: u32,
    #[state(default)]
    added: u32,
}

impl<const SKIPPED: u32> Game for LaterTally<SKIPPED> {
    type Input = u8;
    type Effect = ();

    fn advance(&mut self, tick: &mut Tick<Self>) -> Result<(), GameError> {
        if tick.frame() != SKIPPED {
            self.total += u32::from(tick.input(0));
        }
        Ok(())
    }
}

/// A replay in which the total is the frame.
fn older_tally(frames: u32) -> Replay {
    of_another_version(&tally_file(frames))
}

fn tally_file(frames: u32) -> Vec<u8> {
    let mut options = SessionOptions::new(0, 1);
    options.input_delay = 0;
    let mut session = Session::offline(Tally::default(), options).unwrap();
    let disk = Disk(Rc::default(), usize::MAX);
    session.record(disk.clone()).unwrap();
    while session.confirmed_frame() < frames {
        session.update(Duration::from_secs(1) / 60, |_, _| 1).unwrap();
    }
    session.finish_recording().unwrap();
    disk.0.take()
}

#[test]
fn an_older_replay_does_not_diverge_when_only_the_hashes_have_changed() {
    let mut playback = Playback::<LaterTally<{ u32::MAX }>>::new(older_tally(1300)).unwrap();
    while playback.step().unwrap() {}
    assert_eq!((playback.frame(), playback.game().total), (1300, 1300));
    playback.seek(777).unwrap();
    assert_eq!(playback.game().total, 777);
}

#[test]
fn an_older_replay_diverges_at_the_keyframe_after_a_difference_and_goes_on_from_it() {
    let mut playback = Playback::<LaterTally<77>>::new(older_tally(1300)).unwrap();
    playback.seek(599).unwrap();
    assert_eq!(playback.game().total, 598);
    assert!(matches!(playback.step(), Err(ReplayError::Diverged { frame: 600 })));
    assert_eq!(playback.game().total, 600);
    while playback.step().unwrap() {}
    assert_eq!(playback.game().total, 1300);
    assert!(matches!(playback.verify(), Err(ReplayError::Diverged { frame: 600 })));
}

#[test]
fn an_older_replay_verifies_only_if_its_end_can_be_checked() {
    fn verify<G: Game>(frames: u32) -> Result<(), ReplayError> {
        Playback::<G>::new(older_tally(frames))?.verify()
    }
    verify::<Tally>(1300).unwrap();
    verify::<LaterTally<{ u32::MAX }>>(1200).unwrap();
    assert!(matches!(verify::<LaterTally<1250>>(1300), Err(ReplayError::Unverifiable { .. })));
    assert!(matches!(verify::<LaterTally<77>>(200), Err(ReplayError::Unverifiable { .. })));
}

/// The same game's next release, in which the total has another name and unit, and a new field counts the ticks.
#[derive(Clone, State)]
#[state(migrate = to_tenths)]
struct PatchedTally {
    tenths: u64,
    #[state(default)]
    ticks: u32,
}

fn to_tenths(value: &mut detsim_snapshot::Value) -> Result<(), detsim_snapshot::LoadError> {
    if value.field("tenths").is_none() {
        value.set_field("tenths", &(value.read_field::<u64>("total")? * 10));
    }
    Ok(())
}

impl Game for PatchedTally {
    type Input = u8;
    type Effect = ();

    fn advance(&mut self, tick: &mut Tick<Self>) -> Result<(), GameError> {
        (self.tenths, self.ticks) = (self.tenths + 10 * u64::from(tick.input(0)), self.ticks + 1);
        Ok(())
    }
}

#[test]
fn a_replay_plays_after_the_game_has_gained_and_migrated_fields() {
    let replay = Replay::from_bytes(&tally_file(1300)).unwrap();
    let mut playback = Playback::<PatchedTally>::new(replay.clone()).unwrap();
    while playback.step().unwrap() {}
    assert_eq!((playback.game().tenths, playback.game().ticks), (13_000, 1300));
    playback.seek(700).unwrap();
    assert_eq!(playback.game().tenths, 7000);
    // A change of the rules is still found.
    assert!(matches!(
        Playback::<LaterTally<77>>::new(replay.clone()).unwrap().verify(),
        Err(ReplayError::Diverged { frame: 600 })
    ));
    let totals = replay.keyframes().map(|(_, file)| Tally::from_bytes(file).unwrap().total);
    assert_eq!(totals.collect::<Vec<_>>(), [0, 600, 1200]);
}
