//! A game, a ring of its recent states, and its unconfirmed effects.

use detsim_snapshot::Snapshot;

use super::effects::Effects;
use super::{Game, SessionError, Tick};

/// Frame n is the state after n ticks. The ring's buffers are reused, which GGRS's own cells cannot do.
pub(crate) struct Timeline<G: Game> {
    pub(crate) game: G,
    pub(crate) frame: u32,
    pub(crate) effects: Effects<G::Effect>,
    ring: Vec<Option<(u32, Snapshot<G>)>>,
}

impl<G: Game> Timeline<G> {
    pub(crate) fn new(game: G, frames_kept: u32, effect_slack: u32) -> Self {
        let ring = (0..frames_kept).map(|_| None).collect();
        let mut timeline = Self { game, frame: 0, effects: Effects::new(effect_slack), ring };
        timeline.save();
        timeline
    }

    /// Forgets its past, and goes on from another state.
    pub(crate) fn replace(&mut self, frame: u32, game: G) {
        self.effects.cancel_all();
        self.ring.fill(None);
        self.frame = frame;
        self.game = game;
        self.save();
    }

    fn index(&self, frame: u32) -> usize {
        frame as usize % self.ring.len()
    }

    fn save(&mut self) {
        let index = self.index(self.frame);
        match &mut self.ring[index] {
            Some((frame, state)) => {
                *frame = self.frame;
                state.save(&self.game);
            }
            empty => *empty = Some((self.frame, Snapshot::new(&self.game))),
        }
    }

    pub(crate) fn saved(&self, frame: u32) -> Option<&G> {
        let (saved_frame, snapshot) = self.ring[self.index(frame)].as_ref()?;
        (*saved_frame == frame).then(|| snapshot.state())
    }

    pub(crate) fn restore(&mut self, frame: u32) -> Result<(), SessionError> {
        let slot = self.ring[self.index(frame)].as_ref().filter(|(saved, _)| *saved == frame);
        let (_, state) = slot.ok_or_else(|| SessionError::Protocol(format!("frame {frame} is no longer kept")))?;
        state.restore(&mut self.game);
        self.frame = frame;
        self.effects.undo_from(frame);
        Ok(())
    }

    /// The work that the game's worlds have played again, and how much of it they reused.
    pub(crate) fn replayed_and_reused(&mut self) -> [u64; 2] {
        let mut sums = [0; 2];
        self.game.visit_reuse(&mut |reuse| sums = [sums[0] + reuse.replayed, sums[1] + reuse.reused]);
        sums
    }

    /// Plays one tick, and saves the result.
    pub(crate) fn advance(&mut self, inputs: impl IntoIterator<Item = Option<G::Input>>) -> Result<(), SessionError> {
        let mut tick = Tick::new(self.frame, inputs);
        self.game.advance(&mut tick).map_err(|source| SessionError::Game { frame: self.frame, source })?;
        self.effects.emit(self.frame, tick.into_effects());
        self.frame += 1;
        self.save();
        Ok(())
    }
}
