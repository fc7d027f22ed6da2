//! Writes a replay as the match goes.

use std::io::{self, Write};

use detsim_snapshot::{SIMULATION_VERSION, StateHash};

use super::format::{Entry, MAGIC, REPLAY_FORMAT_VERSION, RunningDigest};
use crate::timeline::PackedInput;
use crate::timeline::hashes::short;

/// A killed process loses fewer confirmed ticks than this.
const TICKS_PER_RECORD: u32 = 15;
/// A seek plays fewer ticks than this.
const TICKS_PER_KEYFRAME: u32 = 600;

pub(crate) struct Recorder {
    file: Box<dyn Write>,
    digest: RunningDigest,
    unwritten: Vec<u8>,
    ticks_since_keyframe: u32,
}

impl Recorder {
    pub(crate) fn new(mut file: Box<dyn Write>, game_version: &str, players: u8, tick_rate: u16) -> io::Result<Self> {
        let header =
            [MAGIC.as_slice(), &REPLAY_FORMAT_VERSION.to_le_bytes(), &SIMULATION_VERSION.to_le_bytes()].concat();
        file.write_all(&header)?;
        let mut recorder =
            Self { file, digest: RunningDigest::new(&header), unwritten: Vec::new(), ticks_since_keyframe: 0 };
        recorder.write(&Entry::Match { game_version, players, tick_rate })?;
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

    pub(crate) fn tick(&mut self, inputs: impl Iterator<Item = PackedInput>, result: StateHash) -> io::Result<()> {
        inputs.for_each(|input| input.write(&mut self.unwritten));
        self.unwritten.extend(short(result).to_le_bytes());
        self.ticks_since_keyframe += 1;
        if self.ticks_since_keyframe.is_multiple_of(TICKS_PER_RECORD) { self.write_ticks() } else { Ok(()) }
    }

    pub(crate) fn wants_keyframe(&self) -> bool {
        self.ticks_since_keyframe >= TICKS_PER_KEYFRAME
    }

    /// `is_jump` says that the state was loaded, and does not follow from the ticks before it.
    pub(crate) fn keyframe(&mut self, frame: u32, state: &[u8], is_jump: bool) -> io::Result<()> {
        self.write_ticks()?;
        self.ticks_since_keyframe = 0;
        self.write(&Entry::Keyframe { frame, is_jump, state })
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        self.write_ticks()?;
        self.write(&Entry::End)
    }
}
