//! One machine's part in a match.

use std::any::Any;
use std::cell::OnceCell;
use std::fmt;
use std::io::{self, Write};
use std::ops::Range;
use std::time::Duration;

use detsim_fixmath::Fx;
use detsim_snapshot::{FileInfo, LoadError, SharedContent, Snapshot, StateHash};
use ggrs::GgrsRequest;

use super::predictor::Predictor;
use super::protocol::Mesh;
use super::time_sync::TimeSync;
use super::{Event, MAX_WINDOW, SessionOptions, SessionStats, SessionStatus};
use crate::replay::Recorder;
use crate::timeline::{DesyncReport, EffectEvent, Game, LAST_FRAME, PackedInput, SessionError, Timeline};
use crate::transport::{Nowhere, Transport};

/// Further ticks stay due until the next update, so that the machine goes on talking while it catches up.
const MAX_TICKS_PER_UPDATE: u32 = 60;
/// Offline, a longer pause is simply a pause.
const LONGEST_OFFLINE_FRAME: Duration = Duration::from_millis(250);
/// A machine more than this many frames behind plays extra ticks. A spectator keeps as many in hand, against jitter.
const LAG_TOLERATED: u32 = 6;
const MAX_EXTRA_TICKS: u32 = 8;
/// In a state from another machine, beside what it shares with the initial one. Reading each takes about 100 bytes.
const MAX_WELCOME_VALUES: u32 = 1 << 21;
/// A state that is out of date on arrival this many times running will always be.
const MAX_STALE_LOADS: u32 = 3;

/// One machine's part in a match. It owns the game, predicts the others' inputs, and rolls back when it was wrong.
///
/// Dropping it tells the other machines that it has left, and finishes its replay. Like a GGRS session, it stays on the
/// thread that made it. The [crate's example](crate) plays two against each other.
pub struct Session<G: Game> {
    pub(crate) mesh: Mesh,
    predictor: Predictor,
    timeline: Timeline<G>,
    time_sync: TimeSync,
    recorder: Option<Recorder>,
    /// Every machine has it, so a joiner is sent only what differs from it.
    initial: Snapshot<G>,
    initial_content: OnceCell<SharedContent>,
    loads_since_last_tick: u32,
    /// The game as it was before the last rollback, and that frame if the rollback was in the last update.
    mispredicted: Snapshot<G>,
    corrected_frame: Option<u32>,
    newly_confirmed: Range<u32>,
    stats: SessionStats,
    first_desync: Option<DesyncReport>,
    is_stalled: bool,
    is_offline: bool,
    has_ended: bool,
}

impl<G: Game> Session<G> {
    /// Starts a match, or joins it if it turns out to be under way. Every machine must pass the same initial state.
    ///
    /// # Errors
    ///
    /// [`SessionError::InvalidOptions`] if an option is out of range.
    pub fn new(game: G, transport: impl Transport, options: SessionOptions) -> Result<Self, SessionError> {
        options.check()?;
        Ok(Self {
            predictor: Predictor::new(0, options.seats.len())?,
            time_sync: TimeSync::new(options.tick_rate),
            recorder: None,
            initial: Snapshot::new(&game),
            initial_content: OnceCell::new(),
            loads_since_last_tick: 0,
            mispredicted: Snapshot::new(&game),
            corrected_frame: None,
            newly_confirmed: 0..0,
            stats: SessionStats::default(),
            first_desync: None,
            is_stalled: false,
            is_offline: false,
            has_ended: false,
            mesh: Mesh::new(options.clone(), Box::new(transport), game.state_hash()),
            timeline: Timeline::new(game, options.history + MAX_WINDOW + 2, options.effect_slack),
        })
    }

    /// A match with every player at this machine, whatever the options' `machine` and `seats` say.
    ///
    /// # Errors
    ///
    /// [`SessionError::InvalidOptions`] if an option is out of range.
    pub fn offline(game: G, mut options: SessionOptions) -> Result<Self, SessionError> {
        options.seats.fill(0);
        let mut session = Self::new(game, Nowhere, SessionOptions { machine: 0, ..options })?;
        session.is_offline = true;
        Ok(session)
    }

    /// Does all of one drawn frame's work: it receives, rolls back, plays the ticks that are due, and sends.
    ///
    /// `elapsed` is the time since the last call, and the session's only clock. `input` is asked for each local
    /// player's controls, once for each new tick. Returns how many ticks the game moved on.
    ///
    /// # Errors
    ///
    /// A [`SessionError`] if the game's tick fails, an input is too large, or the match refuses this machine, goes
    /// silent or cannot be joined. That ends the session, and later calls give [`SessionError::Ended`].
    pub fn update(
        &mut self,
        elapsed: Duration,
        mut input: impl FnMut(usize, &G) -> G::Input,
    ) -> Result<u32, SessionError> {
        if std::mem::replace(&mut self.has_ended, true) {
            return Err(SessionError::Ended);
        }
        self.mesh.events.clear();
        self.timeline.effects.news.clear();
        self.stats.last_rollback = 0;
        self.stats.resimulation_time = Duration::ZERO;
        self.corrected_frame = None;
        self.listen(elapsed)?;
        self.newly_confirmed = self.confirmed_frame()..self.confirmed_frame();

        self.stats.frames_ahead = self.mesh.frames_ahead();
        let counted = if self.is_offline { elapsed.min(LONGEST_OFFLINE_FRAME) } else { elapsed };
        self.time_sync.accumulate(counted, self.stats.frames_ahead);
        let due = self.time_sync.take(MAX_TICKS_PER_UPDATE - MAX_EXTRA_TICKS);
        let played = if due > 0 && self.mesh.is_under_way() { self.play(due, &mut input)? } else { 0 };

        if played < due {
            // The match did not go on in that time, so there is nothing to catch up with.
            self.time_sync.discard_due();
        }

        self.newly_confirmed.end = self.confirmed_frame();
        self.timeline.effects.settle(self.timeline.frame, self.mesh.hashes.last());
        self.mesh.send(self.timeline.frame, due > 0);
        self.has_ended = false;
        Ok(played)
    }

    fn listen(&mut self, elapsed: Duration) -> Result<(), SessionError> {
        let content = || self.initial_content.get_or_init(|| SharedContent::new(self.initial.state()));
        let saved = |frame| self.timeline.saved(frame);
        let whole_state = |frame| saved(frame).map(G::to_bytes);
        let changes_since_start = |frame| saved(frame).map(|game| content().write(game));
        self.mesh.poll(elapsed, &whole_state, &changes_since_start)?;
        self.stats.rejected_datagrams = self.mesh.rejected_datagrams;
        if self.first_desync.is_none() {
            let as_report = |event: &Event| if let Event::Desync(report) = event { Some(report.clone()) } else { None };
            self.first_desync = self.mesh.events.iter().find_map(as_report);
        }
        let Some((frame, state)) = self.mesh.welcome.take() else { return Ok(()) };
        let game = match frame {
            LAST_FRAME.. => Err(LoadError::new("its frame is out of range")),
            _ if state.is_empty() => Err(LoadError::new("it is over 16 MiB")),
            _ if self.loads_since_last_tick == MAX_STALE_LOADS => Err(LoadError::new("it takes too long to arrive")),
            _ if FileInfo::read(&state).is_ok_and(|info| info.values > MAX_WELCOME_VALUES) => {
                Err(LoadError::new("it holds over 2,097,152 values"))
            }
            _ => content().read(&state),
        };
        self.loads_since_last_tick += 1;
        self.timeline.replace(frame, game.map_err(SessionError::BadState)?);
        self.predictor = Predictor::new(frame, self.mesh.queues.len())?;
        self.mesh.resume(frame, self.timeline.game.state_hash());
        self.mesh.events.push(Event::Loaded { frame });
        self.write_replay(|recorder, session| recorder.keyframe(frame, &session.game().to_bytes(), true));
        Ok(())
    }

    fn play(&mut self, due: u32, input: &mut dyn FnMut(usize, &G) -> G::Input) -> Result<u32, SessionError> {
        let is_player = self.status() == SessionStatus::Playing;
        let window = if is_player { self.mesh.options.prediction_window } else { 0 };
        let lag = self.mesh.frame_reached().saturating_sub(self.frame() + due);
        let extra = lag.saturating_sub(LAG_TOLERATED).div_ceil(LAG_TOLERATED).min(MAX_EXTRA_TICKS);
        let mut played = 0;
        while played < due + extra {
            self.take_local_inputs(input)?;
            if self.frame() >= self.mesh.known() + window {
                break;
            }
            self.advance()?;
            self.confirm()?;
            played += 1;
            self.loads_since_last_tick = 0;
        }
        self.is_stalled = played == 0;
        self.stats.stalls += u64::from(due.saturating_sub(played));
        Ok(played)
    }

    fn take_local_inputs(&mut self, input: &mut dyn FnMut(usize, &G) -> G::Input) -> Result<(), SessionError> {
        let end = self.frame() + self.mesh.options.input_delay + 1;
        for player in 0..self.mesh.queues.len() {
            if self.mesh.is_local(player) && self.mesh.queues[player].end() < end {
                let queue = &mut self.mesh.queues[player];
                // A delay that has just grown leaves a gap, in which a held button stays held.
                let held = queue.end().checked_sub(1).and_then(|last| queue.get(last));
                queue.fill(end - 1, held.unwrap_or_default());
                queue.fill(end, PackedInput::new(&input(player, &self.timeline.game))?);
            }
        }
        Ok(())
    }

    /// Plays the next frame, after correcting any that were mispredicted.
    fn advance(&mut self) -> Result<(), SessionError> {
        let present = self.frame();
        let stopwatch = self.mesh.options.stopwatch;
        let mut rollback_began = None;
        if present >= LAST_FRAME {
            return Err(SessionError::Ended);
        }
        for request in self.predictor.advance(present, &self.mesh.queues)? {
            match request {
                // The timeline has saved the frame already.
                GgrsRequest::SaveGameState { cell, frame } => cell.save(frame, None, None),
                GgrsRequest::LoadGameState { frame, .. } => {
                    rollback_began = Some(stopwatch());
                    self.roll_back(self.predictor.origin + frame as u32)?;
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    if let Some(began) = rollback_began.take_if(|_| self.timeline.frame == present) {
                        self.stats.resimulation_time += stopwatch().saturating_sub(began);
                    }
                    let inputs = inputs.iter().map(|(input, _)| input.unpack());
                    if self.timeline.frame < present { self.replay(inputs) } else { self.timeline.advance(inputs) }?;
                }
            }
        }
        Ok(())
    }

    /// Plays a tick again, and counts its work.
    fn replay(&mut self, inputs: impl Iterator<Item = Option<G::Input>>) -> Result<(), SessionError> {
        let before = self.timeline.replayed_and_reused();
        self.timeline.advance(inputs)?;
        // The tick may have replaced a world.
        let after = self.timeline.replayed_and_reused();
        self.stats.replayed_work += after[0].saturating_sub(before[0]);
        self.stats.reused_work += after[1].saturating_sub(before[1]);
        Ok(())
    }

    fn roll_back(&mut self, frame: u32) -> Result<(), SessionError> {
        self.mispredicted.save(&self.timeline.game);
        self.corrected_frame = Some(self.timeline.frame);
        let stats = &mut self.stats;
        stats.last_rollback = self.timeline.frame - frame;
        stats.rollbacks += 1;
        stats.max_rollback = stats.max_rollback.max(stats.last_rollback);
        self.timeline.restore(frame)
    }

    fn confirm(&mut self) -> Result<(), SessionError> {
        for frame in self.confirmed_frame() + 1..=self.mesh.known().min(self.frame()) {
            let hash = self.timeline.saved(frame).ok_or(SessionError::Ended)?.state_hash();
            self.mesh.confirm(hash);
            self.write_replay(|recorder, session| {
                recorder.tick(session.mesh.queues.iter().filter_map(|queue| queue.get(frame - 1)), hash)?;
                match recorder.wants_keyframe() {
                    true => recorder.keyframe(frame, &session.confirmed_game().to_bytes(), false),
                    false => Ok(()),
                }
            });
        }
        Ok(())
    }

    fn write_replay(&mut self, write: impl FnOnce(&mut Recorder, &Self) -> io::Result<()>) {
        if let Some(mut recorder) = self.recorder.take() {
            match write(&mut recorder, self) {
                Ok(()) => self.recorder = Some(recorder),
                Err(error) => self.mesh.events.push(Event::RecordingFailed(error)),
            }
        }
    }

    /// Writes a [`Replay`](crate::Replay) from the confirmed frame on, as the match goes. It finishes any earlier one.
    ///
    /// # Errors
    ///
    /// If the earlier replay cannot be finished, or this one's first state cannot be written. Later failures come as
    /// [`Event::RecordingFailed`].
    pub fn record(&mut self, file: impl Write + 'static) -> io::Result<()> {
        self.finish_recording()?;
        let SessionOptions { game_version, seats, tick_rate, .. } = &self.mesh.options;
        let mut recorder = Recorder::new(Box::new(file), game_version, seats.len() as u8, *tick_rate)?;
        recorder.keyframe(self.confirmed_frame(), &self.confirmed_game().to_bytes(), true)?;
        self.recorder = Some(recorder);
        Ok(())
    }

    /// Writes the rest of the replay, if there is one, and closes it.
    ///
    /// # Errors
    ///
    /// If the file cannot be written.
    pub fn finish_recording(&mut self) -> io::Result<()> {
        self.recorder.take().map_or(Ok(()), Recorder::finish)
    }

    /// Changes [`SessionOptions::input_delay`] during play. More than 48 counts as 48.
    pub fn set_input_delay(&mut self, frames: u32) {
        self.mesh.options.input_delay = frames.min(MAX_WINDOW);
    }

    /// Changes [`SessionOptions::prediction_window`] during play. 0 is delay-only play. More than 48 counts as 48.
    pub fn set_prediction_window(&mut self, frames: u32) {
        self.mesh.options.prediction_window = frames.min(MAX_WINDOW);
    }

    /// How it is set up now.
    pub fn options(&self) -> &SessionOptions {
        &self.mesh.options
    }

    /// What it is doing.
    pub fn status(&self) -> SessionStatus {
        self.mesh.status()
    }

    /// The game at the newest frame, which rests on predictions. Draw this.
    pub fn game(&self) -> &G {
        &self.timeline.game
    }

    /// The newest frame: how many ticks the game has played.
    pub fn frame(&self) -> u32 {
        self.timeline.frame
    }

    /// How far the present is past the last tick, from 0 to 1: the blend for render poses. It is 1 while stalled.
    pub fn alpha(&self) -> Fx {
        if self.is_stalled || !self.mesh.is_under_way() { Fx::ONE } else { self.time_sync.alpha() }
    }

    /// The news of effects from the last update.
    pub fn effects(&self) -> &[EffectEvent<G::Effect>] {
        &self.timeline.effects.news
    }

    /// What happened to the match in the last update.
    pub fn events(&self) -> &[Event] {
        &self.mesh.events
    }

    /// If the last update rolled back: one frame as it was mispredicted, and as it is now. Smoothing needs both.
    pub fn correction(&self) -> Option<(&G, &G)> {
        Some((self.mispredicted.state(), self.timeline.saved(self.corrected_frame?)?))
    }

    /// The newest frame that was reached with every player's real input. No rollback goes behind it.
    pub fn confirmed_frame(&self) -> u32 {
        self.mesh.hashes.last()
    }

    /// The newest frame that every playing machine is known to be able to confirm.
    pub fn agreed_frame(&self) -> u32 {
        self.mesh.agreed.min(self.confirmed_frame())
    }

    /// Whether every other player, and every spectator that this machine feeds, has what it takes to confirm a frame.
    /// Leave a match only once this holds of its last frame, so that all see the same ending.
    pub fn has_delivered(&self, frame: u32) -> bool {
        self.agreed_frame() >= frame && self.mesh.has_fed(frame)
    }

    /// Its transport, if that has this type: to give a returning peer a new address, for instance.
    pub fn transport_mut<T: Transport>(&mut self) -> Option<&mut T> {
        (&mut *self.mesh.transport as &mut dyn Any).downcast_mut()
    }

    /// The game at the confirmed frame.
    pub fn confirmed_game(&self) -> &G {
        self.timeline.saved(self.confirmed_frame()).unwrap_or(&self.timeline.game)
    }

    /// The ticks that the last update confirmed, each by the frame that it advanced from.
    pub fn newly_confirmed(&self) -> Range<u32> {
        self.newly_confirmed.clone()
    }

    /// Each player's input for one of the last 2,000 confirmed ticks, as [`Tick::new`](crate::Tick::new) takes them.
    pub fn confirmed_inputs(&self, frame: u32) -> Option<Vec<Option<G::Input>>> {
        let queues = (frame < self.confirmed_frame()).then_some(&self.mesh.queues)?;
        queues.iter().map(|queue| queue.get(frame).map(|input| input.unpack())).collect()
    }

    /// The hash of one of the last 2,000 confirmed frames.
    pub fn confirmed_hash(&self, frame: u32) -> Option<StateHash> {
        self.mesh.hashes.get(frame)
    }

    /// The round trip to a machine, up to a tick's wait included; `None` if it is not there.
    pub fn ping(&self, machine: usize) -> Option<Duration> {
        self.mesh.ping(machine)
    }

    /// How the match is going.
    pub fn stats(&self) -> SessionStats {
        self.stats
    }

    /// The first desync that was reported. The session plays on, but the match is no longer shared.
    pub fn desync(&self) -> Option<&DesyncReport> {
        self.first_desync.as_ref()
    }
}

impl<G: Game> fmt::Debug for Session<G> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Session")
            .field("status", &self.status())
            .field("frame", &self.frame())
            .finish_non_exhaustive()
    }
}

impl<G: Game> Drop for Session<G> {
    fn drop(&mut self) {
        self.mesh.send_goodbye();
        // A game that wants to know of a failure finishes the recording itself.
        let _ = self.finish_recording();
    }
}
