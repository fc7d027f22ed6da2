//! Finds state that a game keeps outside its snapshot, without a network.

use std::collections::VecDeque;
use std::fmt;

use detsim_snapshot::Snapshot;

use super::{DesyncReport, EffectEvent, Game, SessionError, Timeline};

/// Plays a game on one machine, rolling back after every tick and checking that each frame comes out the same again.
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
}

impl<G: Game> SyncTest<G> {
    /// A test that goes back `depth` frames each time; 0 counts as 1.
    pub fn new(game: G, depth: u8) -> Self {
        let (depth, first_time) = (depth.max(1), Snapshot::new(&game));
        let timeline = Timeline::new(game, u32::from(depth) + 1, 0);
        Self { timeline, depth: depth.into(), inputs: VecDeque::new(), first_time }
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
    /// [`SessionError::NotDeterministic`] if a frame comes out differently, and [`SessionError::Game`] if a tick fails.
    pub fn tick(&mut self, inputs: &[G::Input]) -> Result<&[EffectEvent<G::Effect>], SessionError> {
        let timeline = &mut self.timeline;
        timeline.effects.news.clear();
        timeline.advance(inputs.iter().copied().map(Some))?;
        timeline.effects.settle(timeline.frame, 0);
        self.inputs.drain(..(self.inputs.len() + 1).saturating_sub(self.depth));
        self.inputs.push_back(inputs.to_vec());

        let oldest = timeline.frame.saturating_sub(self.inputs.len() as u32);
        // Every tick is to be worked out twice.
        timeline.game.visit_reuse(&mut |reuse| reuse.is_enabled = false);
        timeline.restore(oldest)?;
        for inputs in &self.inputs {
            self.first_time.save(timeline.saved(timeline.frame + 1).ok_or(SessionError::Ended)?);
            timeline.advance(inputs.iter().copied().map(Some))?;
            if self.first_time.state_hash() != timeline.game.state_hash() {
                let states = (self.first_time.state().to_bytes(), timeline.game.to_bytes());
                return Err(SessionError::NotDeterministic(
                    DesyncReport::new(timeline.frame, None, Some(states)).into(),
                ));
            }
        }
        timeline.effects.settle(timeline.frame, oldest);
        Ok(&timeline.effects.news)
    }
}

impl<G: Game> fmt::Debug for SyncTest<G> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("SyncTest")
            .field("frame", &self.timeline.frame)
            .field("depth", &self.depth)
            .finish_non_exhaustive()
    }
}
