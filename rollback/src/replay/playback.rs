//! Plays a replay.

use std::fmt;

use detsim_snapshot::{Changes, Layout, LocalFields, SIMULATION_VERSION, Snapshot, Value};

use super::{Replay, ReplayError, Segment, Stored};
use crate::timeline::hashes::short;
use crate::timeline::{Game, Tick};

/// A game at one frame of a [`Replay`]. Every tick that it plays is checked against the recorded hash.
///
/// Another simulation version may hash the same state differently, and so does a game with other fields. Such replays are
/// checked at their keyframes instead. Where the game differs from a keyframe, it goes on from the keyframe.
pub struct Playback<G: Game> {
    replay: Replay,
    /// The replay's first state, if this game has the fields of the one that recorded it.
    base: Option<Snapshot<G>>,
    has_same_hashes: bool,
    segment: usize,
    frame: u32,
    game: G,
    effects: Vec<G::Effect>,
}

fn state_of<G: Game>(replay: &Replay, segment: &Segment, base: Option<&Snapshot<G>>) -> Result<G, ReplayError> {
    let state = match (&segment.state, base) {
        (Stored::Whole(file), _) => G::from_bytes(file),
        (Stored::Base, Some(base)) => Ok(base.state().clone()),
        (Stored::Base, None) => G::from_bytes(replay.base_file()),
        (Stored::Changes(changes, _), Some(base)) => Changes::read(changes, base.state()),
        // Defaults and migrations need the whole tree.
        (Stored::Changes(..), None) => replay.tree_of(segment).and_then(|tree| G::from_value(&tree)),
    };
    state.map_err(|source| ReplayError::BadState { frame: segment.start, source })
}

/// Whether a state that was `played` equals one that was `loaded`, but for the fields that were not `stored`.
fn agrees(played: &Value, loaded: &Value, stored: &Value) -> bool {
    match (played, loaded, stored) {
        (Value::Record(fields), Value::Record(_), Value::Record(_)) => fields.iter().all(|(name, own)| {
            loaded.field(name).zip(stored.field(name)).is_none_or(|(loaded, stored)| agrees(own, loaded, stored))
        }),
        (Value::List(own), Value::List(loaded), Value::List(stored))
            if [own.len(), loaded.len()] == [stored.len(); 2] =>
        {
            own.iter().zip(loaded).zip(stored).all(|((own, loaded), stored)| agrees(own, loaded, stored))
        }
        (Value::Variant(name, own), Value::Variant(other, loaded), Value::Variant(_, stored)) => {
            name == other && agrees(own, loaded, stored)
        }
        _ => played == loaded,
    }
}

impl<G: Game> Playback<G> {
    /// Starts at the replay's first frame.
    ///
    /// # Errors
    ///
    /// [`ReplayError::BadState`] if the first keyframe is not a state of this game.
    pub fn new(replay: Replay) -> Result<Self, ReplayError> {
        let same_fields = replay.base.as_ref().filter(|base| base.layout == Layout::of::<G>().fingerprint());
        let base = same_fields.filter(|_| replay.simulation_version == SIMULATION_VERSION).and_then(|base| {
            G::from_bytes(&base.state)
                .ok()
                .filter(|game| short(game.state_hash()) == base.hash)
                .map(|game| Snapshot::new(&game))
        });
        let has_same_hashes =
            base.is_some() || replay.base.is_none() && replay.simulation_version == SIMULATION_VERSION;
        let first = &replay.segments[0];
        let mut game = state_of(&replay, first, base.as_ref())?;
        game.rebuild_caches();
        Ok(Self { game, frame: first.start, segment: 0, effects: Vec::new(), base, has_same_hashes, replay })
    }

    /// The same, with the cosmetic fields of a `game`, and those of its derived fields that a replay does not hold.
    ///
    /// # Errors
    ///
    /// Those of [`new`](Self::new).
    pub fn with_local_fields(replay: Replay, game: &G) -> Result<Self, ReplayError> {
        let mut playback = Self::new(replay)?;
        playback.game.set_local_fields(playback.local_fields_of(game));
        Ok(playback)
    }

    fn local_fields_of<'a>(&self, game: &'a G) -> LocalFields<'a, G> {
        if self.replay.base.is_some() { LocalFields::From(game) } else { LocalFields::AllFrom(game) }
    }

    /// Goes on from a keyframe. The game keeps what that does not hold.
    fn adopt(&mut self, mut stored: G) {
        stored.set_local_fields(self.local_fields_of(&self.game));
        self.game.copy_from(&stored);
        self.game.rebuild_caches();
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

    fn load(&mut self, segment: usize) -> Result<(), ReplayError> {
        self.adopt(state_of(&self.replay, &self.replay.segments[segment], self.base.as_ref())?);
        self.segment = segment;
        self.frame = self.replay.segments[segment].start;
        Ok(())
    }

    /// The stored state of the present frame, if the ticks before it should have led there and did not.
    fn differing_keyframe(&self) -> Result<Option<G>, ReplayError> {
        let next = self.replay.segments.get(self.segment + 1);
        let Some(keyframe) = next.filter(|next| !next.is_jump && next.start == self.frame) else { return Ok(None) };
        let stored = state_of(&self.replay, keyframe, self.base.as_ref())?;
        let differs_only_in_new_fields =
            || self.replay.tree_of(keyframe).is_ok_and(|tree| agrees(&self.game.to_value(), &stored.to_value(), &tree));
        let is_same =
            stored.state_hash() == self.game.state_hash() || !self.has_same_hashes && differs_only_in_new_fields();
        Ok((!is_same).then_some(stored))
    }

    /// Checks the result of the tick that was just played.
    fn check_tick(&mut self, recorded_hash: u64) -> Result<(), ReplayError> {
        if self.has_same_hashes {
            if short(self.game.state_hash()) == recorded_hash {
                return Ok(());
            }
        } else {
            let Some(stored) = self.differing_keyframe()? else { return Ok(()) };
            self.adopt(stored);
        }
        Err(ReplayError::Diverged { frame: self.frame })
    }

    /// Whether the present frame is a keyframe that was played up to, or has the hash that was recorded for it.
    fn can_vouch_for_frame(&self) -> bool {
        let segment = &self.replay.segments[self.segment];
        let next = self.replay.segments.get(self.segment + 1);
        if self.frame == segment.start || next.is_some_and(|next| !next.is_jump && next.start == self.frame) {
            return true;
        }
        let recorded = segment.tick(self.frame - 1, self.replay.players);
        recorded.is_some_and(|(_, hash)| hash == short(self.game.state_hash()))
    }

    /// Plays one tick, or crosses one gap. Returns false at the end. It can step on past [`ReplayError::Diverged`].
    ///
    /// # Errors
    ///
    /// [`ReplayError::Diverged`] if the new frame differs from the recording, [`ReplayError::Game`] if the tick fails,
    /// and [`ReplayError::BadState`] if a keyframe that it needs cannot be read.
    pub fn step(&mut self) -> Result<bool, ReplayError> {
        self.effects.clear();
        let players = self.replay.players;
        let (inputs, hash) = loop {
            if let Some(tick) = self.replay.segments[self.segment].tick(self.frame, players) {
                break tick;
            }
            match self.replay.segments.get(self.segment + 1) {
                None => return Ok(false),
                Some(next) if next.is_jump => return self.load(self.segment + 1).map(|()| true),
                Some(_) => self.segment += 1,
            }
        };
        let mut tick = Tick::new(self.frame, inputs[..players].iter().map(|input| input.unpack()));
        self.game.advance(&mut tick).map_err(|source| ReplayError::Game { frame: self.frame, source })?;
        self.frame += 1;
        self.effects = tick.into_effects();
        self.check_tick(hash)?;
        Ok(true)
    }

    /// Goes to a frame, from the keyframe before it. One that the replay lacks gives the last before it, or the first.
    ///
    /// # Errors
    ///
    /// Those of [`step`](Self::step). It stops at the first.
    pub fn seek(&mut self, frame: u32) -> Result<(), ReplayError> {
        let segment = self.replay.segments.partition_point(|segment| segment.start <= frame).saturating_sub(1);
        if segment != self.segment || frame < self.frame {
            self.load(segment)?;
        }
        while self.frame < frame.min(self.replay.segments[segment].end()) {
            self.step()?;
        }
        self.effects.clear();
        Ok(())
    }

    /// Plays the whole replay from its start, and checks every hash and every keyframe. It ends on the last frame.
    ///
    /// # Errors
    ///
    /// Those of [`step`](Self::step), and [`ReplayError::Unverifiable`] for a replay with other hashes
    /// whose keyframes agree, but whose last ticks have only hashes that this version does not reproduce.
    pub fn verify(&mut self) -> Result<(), ReplayError> {
        self.load(0)?;
        let mut is_verified = true;
        loop {
            if self.differing_keyframe()?.is_some() {
                return Err(ReplayError::Diverged { frame: self.frame });
            }
            if self.frame == self.replay.segments[self.segment].end() {
                is_verified &= self.can_vouch_for_frame();
            }
            if !self.step()? {
                break;
            }
        }
        let simulation_version = self.replay.simulation_version;
        if is_verified { Ok(()) } else { Err(ReplayError::Unverifiable { simulation_version }) }
    }
}

impl<G: Game> fmt::Debug for Playback<G> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Playback").field("frame", &self.frame).field("replay", &self.replay).finish_non_exhaustive()
    }
}
