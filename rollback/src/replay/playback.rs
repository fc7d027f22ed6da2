//! Plays a replay.

use std::fmt;

use super::{Chapter, Replay, ReplayError};
use crate::timeline::hashes::short;
use crate::timeline::{Game, Tick};

/// A game at one frame of a [`Replay`]. Every tick that it plays is checked against the recorded hash.
pub struct Playback<G: Game> {
    replay: Replay,
    chapter: usize,
    frame: u32,
    game: G,
    effects: Vec<G::Effect>,
}

fn state_of<G: Game>(chapter: &Chapter) -> Result<G, ReplayError> {
    G::from_bytes(&chapter.state).map_err(|source| ReplayError::BadState { frame: chapter.start, source })
}

impl<G: Game> Playback<G> {
    /// Starts at the replay's first frame.
    pub fn new(replay: Replay) -> Result<Self, ReplayError> {
        let first = &replay.chapters[0];
        Ok(Self { game: state_of(first)?, frame: first.start, chapter: 0, effects: Vec::new(), replay })
    }

    /// What it plays.
    pub fn replay(&self) -> &Replay {
        &self.replay
    }

    /// The game at the present frame.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// The present frame.
    pub fn frame(&self) -> u32 {
        self.frame
    }

    /// What the last step emitted; nothing after a seek.
    pub fn effects(&self) -> &[G::Effect] {
        &self.effects
    }

    fn load(&mut self, chapter: usize) -> Result<(), ReplayError> {
        self.game = state_of(&self.replay.chapters[chapter])?;
        (self.chapter, self.frame) = (chapter, self.replay.chapters[chapter].start);
        Ok(())
    }

    /// Plays one tick, or crosses one gap. Returns false at the end. It can step on past [`ReplayError::Diverged`].
    pub fn step(&mut self) -> Result<bool, ReplayError> {
        self.effects.clear();
        let players = self.replay.players;
        let (inputs, hash) = loop {
            if let Some(tick) = self.replay.chapters[self.chapter].tick(self.frame, players) {
                break tick;
            }
            match self.replay.chapters.get(self.chapter + 1) {
                None => return Ok(false),
                Some(next) if next.is_jump => return self.load(self.chapter + 1).map(|()| true),
                Some(_) => self.chapter += 1,
            }
        };
        let mut tick = Tick::new(self.frame, inputs[..players].iter().map(|input| input.unpack()));
        self.game.advance(&mut tick).map_err(|source| ReplayError::Game { frame: self.frame, source })?;
        (self.frame, self.effects) = (self.frame + 1, tick.into_effects());
        if short(self.game.state_hash()) == hash { Ok(true) } else { Err(ReplayError::Diverged { frame: self.frame }) }
    }

    /// Goes to a frame, from the keyframe before it. One that the replay lacks gives the last before it, or the first.
    pub fn seek(&mut self, frame: u32) -> Result<(), ReplayError> {
        let chapter = self.replay.chapters.partition_point(|chapter| chapter.start <= frame).saturating_sub(1);
        if chapter != self.chapter || frame < self.frame {
            self.load(chapter)?;
        }
        while self.frame < frame.min(self.replay.chapters[chapter].end()) {
            self.step()?;
        }
        self.effects.clear();
        Ok(())
    }

    /// Plays the whole replay from its start, and checks every hash and every keyframe. It ends on the last frame.
    pub fn verify(&mut self) -> Result<(), ReplayError> {
        self.load(0)?;
        loop {
            let next =
                self.replay.chapters.get(self.chapter + 1).filter(|next| !next.is_jump && next.start == self.frame);
            if let Some(keyframe) = next
                && state_of::<G>(keyframe)?.state_hash() != self.game.state_hash()
            {
                return Err(ReplayError::Diverged { frame: self.frame });
            }
            if !self.step()? {
                return Ok(());
            }
        }
    }
}

impl<G: Game> fmt::Debug for Playback<G> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Playback").field("frame", &self.frame).field("replay", &self.replay).finish_non_exhaustive()
    }
}
