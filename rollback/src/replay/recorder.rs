//! Writes a replay as the match goes.

use std::io::{self, Write};

use detsim_snapshot::{Changes, Layout, SIMULATION_VERSION, Snapshot, State, StateHash};

use super::format::{Entry, MAGIC, REPLAY_FORMAT_VERSION, RunningDigest};
use crate::timeline::hashes::short;
use crate::timeline::{PackedInput, SessionOptions};

/// A killed process loses fewer confirmed ticks than this.
const TICKS_PER_RECORD: u32 = 15;
/// A seek plays fewer ticks than this.
const TICKS_PER_KEYFRAME: u32 = 600;

pub(crate) struct Recorder<G> {
    file: Box<dyn Write>,
    digest: RunningDigest,
    /// The first state, which is the only one that is written whole.
    base: Snapshot<G>,
    unwritten: Vec<u8>,
    ticks_since_keyframe: u32,
}

impl<G: State> Recorder<G> {
    pub(crate) fn new(mut file: Box<dyn Write>, options: &SessionOptions, frame: u32, game: &G) -> io::Result<Self> {
        let header =
            [MAGIC.as_slice(), &REPLAY_FORMAT_VERSION.to_le_bytes(), &SIMULATION_VERSION.to_le_bytes()].concat();
        file.write_all(&header)?;
        let (digest, base) = (RunningDigest::new(&header), Snapshot::new(game));
        let mut recorder = Self { file, digest, base, unwritten: Vec::new(), ticks_since_keyframe: 0 };
        let SessionOptions { game_version, seats, tick_rate, .. } = options;
        recorder.write(&Entry::Match { game_version, players: seats.len() as u8, tick_rate: *tick_rate })?;
        let (layout, hash) = (Layout::of::<G>().fingerprint(), short(game.state_hash()));
        recorder.write(&Entry::Start { frame, layout, hash, state: &Changes::write(game, None) })?;
        Ok(recorder)
    }

    fn write(&mut self, entry: &Entry<'_>) -> io::Result<()> {
        let record = self.digest.write(entry).ok_or_else(|| io::Error::other("the state is over 4 GiB"))?;
        self.file.write_all(&record)?;
        self.file.flush()
    }

    fn write_ticks(&mut self) -> io::Result<()> {
        let ticks = std::mem::take(&mut self.unwritten);
        if ticks.is_empty() { Ok(()) } else { self.write(&Entry::Ticks(&ticks)) }
    }

    /// Adds the tick that led to a frame, whose state is `game`.
    pub(crate) fn tick(
        &mut self,
        frame: u32,
        inputs: impl Iterator<Item = PackedInput>,
        hash: StateHash,
        game: &G,
    ) -> io::Result<()> {
        inputs.for_each(|input| input.write(&mut self.unwritten));
        self.unwritten.extend(short(hash).to_le_bytes());
        self.ticks_since_keyframe += 1;
        match self.ticks_since_keyframe {
            TICKS_PER_KEYFRAME => self.keyframe(frame, game, false),
            ticks if ticks.is_multiple_of(TICKS_PER_RECORD) => self.write_ticks(),
            _ => Ok(()),
        }
    }

    /// Adds a state that was loaded, and does not follow from the ticks before it.
    pub(crate) fn jump(&mut self, frame: u32, game: &G) -> io::Result<()> {
        self.keyframe(frame, game, true)
    }

    fn keyframe(&mut self, frame: u32, game: &G, is_jump: bool) -> io::Result<()> {
        self.write_ticks()?;
        self.ticks_since_keyframe = 0;
        self.write(&Entry::Changes { frame, is_jump, changes: &Changes::write(game, Some(self.base.state())) })
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        self.write_ticks()?;
        self.write(&Entry::End)
    }
}
