//! The game as a session plays it, whichever protocol says when to roll back: corrections, confirmations and recording.

use std::io;
use std::time::Duration;

use detsim_fixmath::Fx;
use detsim_snapshot::{Changes, Layout, Snapshot, Value, ValueWriter};

use crate::link::{Gauge, Links};
use crate::replay::Recorder;
use crate::timeline::{
    DesyncReport, Event, Finding, Game, LAST_FRAME, Ledger, MAX_WINDOW, Other, PackedInput, SessionError,
    SessionOptions, SessionStats, SessionStatus, Timeline,
};

/// A game that has `sparse` fields has them checked once in this many confirmed frames.
const FRAMES_BETWEEN_AUDITS: u32 = 16;

/// Asks the game for a local player's controls.
pub(crate) type InputSource<'a, G> = &'a mut dyn FnMut(usize, &G) -> <G as Game>::Input;

/// How a protocol is to play the next tick, in frames.
#[derive(Clone, Copy)]
pub(crate) struct Pace {
    pub(crate) window: u32,
    pub(crate) delay: u32,
}

/// A protocol: what gets the inputs to every machine, and decides what to play.
pub(crate) trait Netcode<G: Game> {
    fn ledger(&self) -> &Ledger;
    fn ledger_mut(&mut self) -> &mut Ledger;
    fn links(&self) -> &Links;
    fn links_mut(&mut self) -> &mut Links;

    /// Starts an update: takes in what has arrived, and acts on it.
    fn listen(&mut self, play: &mut Play<G>) -> Result<(), SessionError>;
    /// Corrects and confirms what it can, and plays one new tick. Returns false if that must wait.
    fn step(&mut self, pace: Pace, play: &mut Play<G>, input: InputSource<'_, G>) -> Result<bool, SessionError>;
    /// Ends an update.
    fn speak(&mut self, frame: u32, has_ticked: bool);
    fn say_goodbye(&mut self);

    fn status(&self) -> SessionStatus;
    /// Whether the game's state is one that the inputs go on from.
    fn is_under_way(&self) -> bool;
    fn host(&self) -> usize;
    /// That of a machine which is there.
    fn gauge(&self, machine: usize) -> Option<&Gauge>;
    /// The mean lead over the other players.
    fn frames_ahead(&self) -> Fx;
    /// A frame that the rest of the match has certainly reached.
    fn frame_reached(&self) -> u32;
    /// Whether every follower that is being fed holds the inputs before a frame.
    fn has_fed(&self, frame: u32) -> bool;
}

pub(crate) struct Play<G: Game> {
    pub(crate) timeline: Timeline<G>,
    pub(crate) stats: SessionStats,
    pub(crate) recorder: Option<Recorder<G>>,
    /// The game as it was before the last rollback, and that frame if the rollback was in the last update.
    pub(crate) mispredicted: Snapshot<G>,
    pub(crate) corrected_frame: Option<u32>,
    has_sparse_fields: bool,
    stopwatch: fn() -> Duration,
    /// While it plays frames again: the frame to get back to, and when it began.
    rollback: Option<(u32, Duration)>,
}

impl<G: Game> Play<G> {
    pub(crate) fn new(game: G, options: &SessionOptions) -> Result<Self, SessionError> {
        let layout = Layout::of::<G>();
        layout.mistake().map_or(Ok(()), |mistake| Err(SessionError::BadAttribute(mistake.clone())))?;
        if layout.has_sparse_fields() {
            ValueWriter::audit(&game, None).map_err(SessionError::BadAttribute)?;
        }
        PackedInput::checked(&G::Input::default())?;
        let timeline = Timeline::new(game, options.history + MAX_WINDOW + 4, options.effect_slack);
        Ok(Self {
            mispredicted: timeline.initial.clone(),
            timeline,
            stats: SessionStats::default(),
            recorder: None,
            corrected_frame: None,
            has_sparse_fields: layout.has_sparse_fields(),
            stopwatch: options.stopwatch,
            rollback: None,
        })
    }

    pub(crate) fn frame(&self) -> u32 {
        self.timeline.frame
    }

    /// Goes back to a frame. The ticks up to the present must follow.
    pub(crate) fn roll_back(&mut self, frame: u32) -> Result<(), SessionError> {
        self.rollback = Some((self.frame(), (self.stopwatch)()));
        self.mispredicted.save(&self.timeline.game);
        self.corrected_frame = Some(self.frame());
        let stats = &mut self.stats;
        stats.last_rollback = self.timeline.frame - frame;
        stats.rollbacks += 1;
        stats.max_rollback = stats.max_rollback.max(stats.last_rollback);
        self.timeline.restore(frame)
    }

    /// Plays one tick, and if that is for the second time, counts its work.
    pub(crate) fn advance(&mut self, inputs: &[PackedInput]) -> Result<(), SessionError> {
        let inputs = inputs.iter().map(PackedInput::unpack);
        let Some((present, began)) = self.rollback else {
            return if self.frame() < LAST_FRAME { self.timeline.advance(inputs) } else { Err(SessionError::Ended) };
        };
        let before = self.timeline.replayed_and_reused();
        self.timeline.advance(inputs)?;
        // The tick may have replaced a world.
        let after = self.timeline.replayed_and_reused();
        self.stats.replayed_work += after[0].saturating_sub(before[0]);
        self.stats.reused_work += after[1].saturating_sub(before[1]);
        if self.frame() == present {
            self.stats.resimulation_time += (self.stopwatch)().saturating_sub(began);
            self.rollback = None;
        }
        Ok(())
    }

    /// Hashes and records the frames that have been played on real inputs alone.
    pub(crate) fn confirm(&mut self, ledger: &mut Ledger) -> Result<(), SessionError> {
        for frame in ledger.hashes.last() + 1..=ledger.known().min(self.frame()) {
            self.timeline.check_before(frame)?;
            let game = self.timeline.saved(frame).ok_or(SessionError::Ended)?;
            if self.has_sparse_fields && frame % FRAMES_BETWEEN_AUDITS == 1 {
                ValueWriter::audit(game, Some(self.timeline.initial.state())).map_err(SessionError::BadAttribute)?;
            }
            let hash = game.state_hash();
            let inputs = ledger.queues.iter().filter_map(|queue| queue.get(frame - 1));
            let written = self.recorder.as_mut().map(|recorder| recorder.tick(frame, inputs, hash, game));
            self.note_recording(written, ledger);
            ledger.confirm(hash);
        }
        Ok(())
    }

    /// Tells the game and its replay that the state has been replaced.
    pub(crate) fn note_load(&mut self, ledger: &mut Ledger) {
        let (frame, game) = (self.frame(), &self.timeline.game);
        ledger.events.push(Event::Loaded { frame });
        let written = self.recorder.as_mut().map(|recorder| recorder.jump(frame, game));
        self.note_recording(written, ledger);
    }

    fn note_recording(&mut self, outcome: Option<io::Result<()>>, ledger: &mut Ledger) {
        if let Some(Err(error)) = outcome {
            self.recorder = None;
            ledger.events.push(Event::RecordingFailed(error));
        }
    }

    /// A kept frame, as another machine is sent it.
    pub(crate) fn changes_at(&self, frame: u32) -> Option<Vec<u8>> {
        self.timeline.saved(frame).map(|game| Changes::write(game, Some(self.timeline.initial.state())))
    }

    pub(crate) fn report(&self, Finding { frame, machine, states }: Finding) -> DesyncReport {
        let snapshots = states.and_then(|states| {
            let initial = Value::from_bytes(&Changes::write(self.timeline.initial.state(), None)).ok()?;
            let [here, there] = states.map(|changes| Changes::apply(&changes, initial.clone()).ok());
            Some((here?.to_bytes(), there?.to_bytes()))
        });
        DesyncReport::new(frame, Other::Machine(machine), snapshots)
    }
}
