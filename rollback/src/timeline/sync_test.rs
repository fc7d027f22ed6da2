//! Finds state that a game keeps outside its snapshot, without a network.

use std::collections::VecDeque;
use std::fmt;

use detsim_snapshot::{Layout, LocalFields, Snapshot, ValueWriter};

use super::{DesyncReport, EffectEvent, Game, Other, PackedInput, SessionError, Tick, Timeline};

/// Plays a game on one machine, rolling back after every tick and checking that each frame comes out the same again.
///
/// It also plays each tick with the cosmetic fields reset, and checks the inputs and the `sparse` fields.
///
/// ```
/// # use std::sync::atomic::{AtomicU32, Ordering};
/// # use detsim_rollback::*;
/// # use detsim_snapshot::State;
/// static OUTSIDE_THE_STATE: AtomicU32 = AtomicU32::new(1);
///
/// #[derive(Clone, State)]
/// struct Leaky {
///     score: u32,
/// }
///
/// impl Game for Leaky {
///     type Input = bool;
///     type Effect = ();
///
///     fn advance(&mut self, _: &mut Tick<Self>) -> Result<(), GameError> {
///         self.score += OUTSIDE_THE_STATE.fetch_add(1, Ordering::Relaxed);
///         Ok(())
///     }
/// }
///
/// let error = SyncTest::new(Leaky { score: 0 }, 8).tick(&[false]).unwrap_err();
/// assert_eq!(error.to_string(), "frame 1: score is 1 at first and 2 when played again");
/// ```
pub struct SyncTest<G: Game> {
    timeline: Timeline<G>,
    depth: usize,
    /// Of the last `depth` ticks.
    inputs: VecDeque<Vec<G::Input>>,
    first_time: Snapshot<G>,
    layout: Layout,
    /// Where a tick is played without its cosmetic fields.
    bare: G,
}

impl<G: Game> SyncTest<G> {
    /// A test that goes back `depth` frames each time; 0 counts as 1.
    pub fn new(game: G, depth: u8) -> Self {
        let (depth, first_time) = (depth.max(1), Snapshot::new(&game));
        let mut bare = game.clone();
        bare.visit_reuse(&mut |reuse| reuse.is_enabled = false);
        let timeline = Timeline::new(game, u32::from(depth) + 1, 0);
        Self { timeline, depth: depth.into(), inputs: VecDeque::new(), first_time, layout: Layout::of::<G>(), bare }
    }

    /// The game as it is now.
    pub fn game(&self) -> &G {
        &self.timeline.game
    }

    /// Plays one tick from every player's input, then replays the last few. It gives the news of effects, which are
    /// confirmed once they will not be replayed again.
    ///
    /// # Errors
    ///
    /// [`SessionError::NotDeterministic`] if a frame comes out differently, [`SessionError::Game`] if a tick fails, and
    /// the errors that a session has for a mistake in an input type or an attribute.
    pub fn tick(&mut self, inputs: &[G::Input]) -> Result<&[EffectEvent<G::Effect>], SessionError> {
        self.layout.mistake().map_or(Ok(()), |mistake| Err(SessionError::BadAttribute(mistake.clone())))?;
        inputs.iter().try_for_each(|input| PackedInput::checked(input).map(drop))?;
        let timeline = &mut self.timeline;
        timeline.effects.news.clear();
        timeline.advance(inputs.iter().copied().map(Some))?;
        timeline.check_before(timeline.frame)?;
        timeline.effects.settle(timeline.frame, 0);
        self.inputs.drain(..(self.inputs.len() + 1).saturating_sub(self.depth));
        self.inputs.push_back(inputs.to_vec());
        if self.layout.has_sparse_fields() {
            ValueWriter::audit(&timeline.game, timeline.saved(timeline.frame - 1).filter(|_| timeline.frame > 1))
                .map_err(SessionError::BadAttribute)?;
        }

        let oldest = timeline.frame.saturating_sub(self.inputs.len() as u32);
        self.play_again_from(oldest)?;
        if self.layout.has_local_fields() {
            self.play_without_cosmetic_fields(inputs)?;
        }
        self.timeline.effects.settle(self.timeline.frame, oldest);
        Ok(&self.timeline.effects.news)
    }

    fn play_again_from(&mut self, oldest: u32) -> Result<(), SessionError> {
        let timeline = &mut self.timeline;
        // Every tick is to be worked out twice.
        timeline.game.visit_reuse(&mut |reuse| reuse.is_enabled = false);
        timeline.restore(oldest)?;
        for inputs in &self.inputs {
            self.first_time.save(timeline.saved(timeline.frame + 1).ok_or(SessionError::Ended)?);
            timeline.advance(inputs.iter().copied().map(Some))?;
            timeline.check_before(timeline.frame)?;
            compare(timeline.frame, [self.first_time.state(), &timeline.game], Other::Replay)?;
        }
        Ok(())
    }

    fn play_without_cosmetic_fields(&mut self, inputs: &[G::Input]) -> Result<(), SessionError> {
        let frame = self.timeline.frame - 1;
        self.timeline.snapshot(frame).ok_or(SessionError::Ended)?.restore(&mut self.bare);
        self.bare.set_local_fields(LocalFields::Blank);
        let mut tick = Tick::new(frame, inputs.iter().copied().map(Some));
        self.bare.advance(&mut tick).map_err(|error| {
            let source = format!("with the cosmetic fields reset, so the tick reads one: {error}").into();
            SessionError::Game { frame, source }
        })?;
        compare(frame + 1, [&self.timeline.game, &self.bare], Other::WithoutCosmeticFields)
    }
}

fn compare<G: Game>(frame: u32, [first, second]: [&G; 2], other: Other) -> Result<(), SessionError> {
    if first.state_hash() == second.state_hash() {
        return Ok(());
    }
    let report = DesyncReport::new(frame, other, Some((first.to_bytes(), second.to_bytes())));
    Err(SessionError::NotDeterministic(report.into()))
}

impl<G: Game> fmt::Debug for SyncTest<G> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("SyncTest")
            .field("frame", &self.timeline.frame)
            .field("depth", &self.depth)
            .finish_non_exhaustive()
    }
}
