//! A game, a ring of its recent states, and its unconfirmed effects.

use detsim_snapshot::{LocalFields, Snapshot};

use super::effects::Effects;
use super::{Game, GameError, SessionError, Tick};

/// Frame n is the state after n ticks. The ring's buffers are reused, which GGRS's own cells cannot do.
pub(crate) struct Timeline<G: Game> {
    pub(crate) game: G,
    pub(crate) frame: u32,
    pub(crate) effects: Effects<G::Effect>,
    /// Every machine has it, so states are sent as their changes since. Each new snapshot starts as a copy of it.
    pub(crate) initial: Snapshot<G>,
    /// Each state, with its frame if that is of this timeline.
    ring: Vec<Option<(Option<u32>, Snapshot<G>)>>,
    /// The first tick of this timeline that failed, by the frame that it advanced from.
    failure: Option<(u32, GameError)>,
}

impl<G: Game> Timeline<G> {
    pub(crate) fn new(game: G, frames_kept: u32, effect_slack: u32) -> Self {
        let (ring, initial) = ((0..frames_kept).map(|_| None).collect(), Snapshot::new(&game));
        let mut timeline = Self { game, frame: 0, effects: Effects::new(effect_slack), initial, ring, failure: None };
        timeline.save();
        timeline
    }

    /// Forgets its past, and goes on from a state that has been read. The game keeps what that does not hold.
    pub(crate) fn replace(&mut self, frame: u32, mut loaded: G) {
        loaded.set_local_fields(LocalFields::From(&self.game));
        self.game.copy_from(&loaded);
        self.game.rebuild_caches();
        self.ring.iter_mut().flatten().for_each(|(frame, _)| *frame = None);
        (self.frame, self.failure) = (frame, None);
        self.save();
    }

    fn index(&self, frame: u32) -> usize {
        frame as usize % self.ring.len()
    }

    fn save(&mut self) {
        let index = self.index(self.frame);
        let (frame, state) = self.ring[index].get_or_insert_with(|| (None, self.initial.clone()));
        *frame = Some(self.frame);
        state.save(&self.game);
    }

    pub(crate) fn snapshot(&self, frame: u32) -> Option<&Snapshot<G>> {
        let (saved_frame, snapshot) = self.ring[self.index(frame)].as_ref()?;
        (*saved_frame == Some(frame)).then_some(snapshot)
    }

    pub(crate) fn saved(&self, frame: u32) -> Option<&G> {
        self.snapshot(frame).map(Snapshot::state)
    }

    pub(crate) fn restore(&mut self, frame: u32) -> Result<(), SessionError> {
        let slot = self.ring[self.index(frame)].as_ref().filter(|(saved, _)| *saved == Some(frame));
        let (_, state) = slot.ok_or_else(|| SessionError::Protocol(format!("frame {frame} is no longer kept")))?;
        state.restore(&mut self.game);
        self.frame = frame;
        self.effects.undo_from(frame);
        self.failure.take_if(|(failed, _)| *failed >= frame);
        Ok(())
    }

    /// The work that the game's worlds have played again, and how much of it they reused.
    pub(crate) fn replayed_and_reused(&mut self) -> [u64; 2] {
        let mut sums = [0; 2];
        self.game.visit_reuse(&mut |reuse| sums = [sums[0] + reuse.replayed, sums[1] + reuse.reused]);
        sums
    }

    /// Plays one tick, and saves the result. One that fails changes nothing, and is kept for [`Self::check_before`].
    pub(crate) fn advance(&mut self, inputs: impl IntoIterator<Item = Option<G::Input>>) -> Result<(), SessionError> {
        let mut tick = Tick::new(self.frame, inputs);
        match self.game.advance(&mut tick) {
            Ok(()) => self.effects.emit(self.frame, tick.into_effects()),
            Err(error) => {
                self.restore(self.frame)?;
                self.failure.get_or_insert((self.frame, error));
            }
        }
        self.frame += 1;
        self.save();
        Ok(())
    }

    /// Fails if a tick did on the way to a frame, which no rollback can now change. It then goes back to that tick.
    pub(crate) fn check_before(&mut self, confirmed: u32) -> Result<(), SessionError> {
        let Some((frame, source)) = self.failure.take_if(|(frame, _)| *frame < confirmed) else { return Ok(()) };
        self.restore(frame).and(Err(SessionError::Game { frame, source }))
    }
}
