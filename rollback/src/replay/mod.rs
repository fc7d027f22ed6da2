//! Recorded matches: confirmed inputs, hashes and keyframes.

mod format;
mod playback;
mod recorder;

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::OnceLock;

use detsim_snapshot::{Changes, LoadError, Value};
pub use format::REPLAY_FORMAT_VERSION;
use format::{Entry, MAGIC, RunningDigest, read_u32};
pub use playback::Playback;
pub(crate) use recorder::Recorder;

use crate::timeline::{GameError, LAST_FRAME, MAX_PLAYERS, PackedInput};

/// Why a replay cannot be read or played.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// It is some other kind of file.
    #[error("not a detsim replay")]
    NotAReplay,
    /// A later release wrote it, in this format.
    #[error("the replay has format {0}, and this release of detsim reads up to {REPLAY_FORMAT_VERSION}: upgrade it")]
    NewerFormat(u32),
    /// Its bytes have changed, or it ends before its first state.
    #[error("the replay is damaged, or ends before its first state")]
    Damaged,
    /// A keyframe is not a state of this game.
    #[error("the replay's state at frame {frame} cannot be read: {source}")]
    BadState {
        /// The keyframe's frame.
        frame: u32,
        /// What is wrong with it.
        source: LoadError,
    },
    /// The game's tick failed.
    #[error("the game failed at frame {frame}: {source}")]
    Game {
        /// The frame that it was advancing from.
        frame: u32,
        /// Its error.
        source: GameError,
    },
    /// The game differs from the recording: it or the simulation has changed, or it is not deterministic.
    #[error("frame {frame} does not come out as it was recorded: use the version of the game that recorded it")]
    Diverged {
        /// The frame that differs.
        frame: u32,
    },
    /// [`Playback::verify`] found no difference, but cannot check the ticks that no keyframe follows.
    #[error(
        "the replay has simulation version {simulation_version}, or other fields: verify it with the release that recorded it"
    )]
    Unverifiable {
        /// That of the release that recorded it.
        simulation_version: u32,
    },
}

/// How a keyframe is stored.
#[derive(Clone)]
enum Stored {
    /// As a snapshot file.
    Whole(Vec<u8>),
    /// It is the replay's base.
    Base,
    /// As the changes since that, and once it has been asked for, as a snapshot file too.
    Changes(Vec<u8>, OnceLock<Vec<u8>>),
}

/// The first state of a replay, from format 2 on.
#[derive(Clone)]
struct Base {
    layout: u64,
    hash: u64,
    state: Vec<u8>,
}

/// A keyframe and the ticks that go on from it.
#[derive(Clone)]
struct Segment {
    start: u32,
    is_jump: bool,
    state: Stored,
    /// Where each tick begins in `bytes`.
    ticks: Vec<usize>,
    bytes: Vec<u8>,
}

/// Each player's input, and the short hash of the result.
fn read_tick(bytes: &mut &[u8], players: usize) -> Option<([PackedInput; MAX_PLAYERS], u64)> {
    let mut inputs = [PackedInput::ABSENT; MAX_PLAYERS];
    for input in &mut inputs[..players] {
        *input = PackedInput::read(bytes)?;
    }
    Some((inputs, u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?)))
}

impl Segment {
    fn end(&self) -> u32 {
        self.start + self.ticks.len() as u32
    }

    fn tick(&self, frame: u32, players: usize) -> Option<([PackedInput; MAX_PLAYERS], u64)> {
        let index = frame.checked_sub(self.start)? as usize;
        let offset = *self.ticks.get(index)?;
        read_tick(&mut &self.bytes[offset..], players)
    }
}

/// A recorded match of any game, from [`Session::record`](crate::Session::record). [`Playback`] plays it.
#[derive(Clone)]
pub struct Replay {
    format_version: u32,
    simulation_version: u32,
    game_version: String,
    players: usize,
    tick_rate: u16,
    base: Option<Base>,
    /// In order of frame, and never empty.
    segments: Vec<Segment>,
    is_finished: bool,
}

impl Replay {
    /// Whether a file begins as a replay does.
    pub fn is_replay(file: &[u8]) -> bool {
        file.starts_with(MAGIC)
    }

    /// Reads a file. One that a crash has cut short, or has left with zeros at its end, holds the frames up to there.
    ///
    /// # Errors
    ///
    /// [`ReplayError::NotAReplay`], [`ReplayError::NewerFormat`] or [`ReplayError::Damaged`].
    pub fn from_bytes(file: &[u8]) -> Result<Self, ReplayError> {
        let bytes = &mut file.strip_prefix(MAGIC).ok_or(ReplayError::NotAReplay)?;
        let format_version = read_u32(bytes).ok_or(ReplayError::Damaged)?;
        if format_version > REPLAY_FORMAT_VERSION {
            return Err(ReplayError::NewerFormat(format_version));
        }
        let simulation_version = read_u32(bytes).ok_or(ReplayError::Damaged)?;
        let mut digest = RunningDigest::new(&file[..file.len() - bytes.len()]);
        let zeros = file.iter().rev().take_while(|&&byte| byte == 0).count();
        let Some(Entry::Match { game_version, players, tick_rate }) = digest.read(bytes, zeros)? else {
            return Err(ReplayError::Damaged);
        };
        let (game_version, players) = (game_version.into(), usize::from(players));
        if !(1..=MAX_PLAYERS).contains(&players) || tick_rate == 0 {
            return Err(ReplayError::Damaged);
        }
        let mut replay = Self {
            format_version,
            simulation_version,
            game_version,
            players,
            tick_rate,
            base: None,
            segments: Vec::new(),
            is_finished: false,
        };
        while let Some(entry) = digest.read(bytes, zeros)? {
            replay.add(entry).ok_or(ReplayError::Damaged)?;
            if replay.is_finished && bytes.len() > zeros {
                return Err(ReplayError::Damaged);
            }
        }
        if replay.segments.is_empty() { Err(ReplayError::Damaged) } else { Ok(replay) }
    }

    fn add(&mut self, entry: Entry<'_>) -> Option<()> {
        match entry {
            Entry::Match { .. } => return None,
            Entry::End => self.is_finished = true,
            Entry::Keyframe { frame, is_jump, state } => {
                self.add_keyframe(frame, is_jump, Stored::Whole(state.to_vec()))?
            }
            Entry::Start { .. } if self.base.is_some() => return None,
            Entry::Start { frame, layout, hash, state } => {
                self.base = Some(Base { layout, hash, state: state.to_vec() });
                self.add_keyframe(frame, true, Stored::Base)?;
            }
            Entry::Changes { .. } if self.base.is_none() => return None,
            Entry::Changes { frame, is_jump, changes } => {
                self.add_keyframe(frame, is_jump, Stored::Changes(changes.to_vec(), OnceLock::new()))?;
            }
            Entry::Ticks(mut rest) => {
                let segment = self.segments.last_mut()?;
                segment.bytes.extend(rest);
                while !rest.is_empty() {
                    segment.ticks.push(segment.bytes.len() - rest.len());
                    read_tick(&mut rest, self.players).filter(|_| segment.end() <= LAST_FRAME)?;
                }
            }
        }
        Some(())
    }

    fn add_keyframe(&mut self, frame: u32, is_jump: bool, state: Stored) -> Option<()> {
        if frame > LAST_FRAME || !(is_jump || self.segments.last()?.end() == frame) {
            return None;
        }
        // A machine that rejoined may have played frames by itself that the match then replaced.
        self.segments.truncate(self.segments.partition_point(|segment| segment.start < frame));
        if let Some(last) = self.segments.last_mut() {
            last.ticks.truncate((frame - last.start) as usize);
        }
        self.segments.pop_if(|last| last.ticks.is_empty());
        self.segments.push(Segment { start: frame, is_jump, state, ticks: Vec::new(), bytes: Vec::new() });
        Some(())
    }

    fn base_file(&self) -> &[u8] {
        self.base.as_ref().map_or(&[], |base| &base.state)
    }

    /// A keyframe's tree, whatever the game.
    fn tree_of(&self, segment: &Segment) -> Result<Value, LoadError> {
        match &segment.state {
            Stored::Whole(file) => Value::from_bytes(file),
            Stored::Base => Value::from_bytes(self.base_file()),
            Stored::Changes(changes, _) => Changes::apply(changes, Value::from_bytes(self.base_file())?),
        }
    }

    /// The layout of its bytes.
    pub fn format_version(&self) -> u32 {
        self.format_version
    }

    /// That of the release that wrote it. Another one plays it too, and checks it at its keyframes.
    pub fn simulation_version(&self) -> u32 {
        self.simulation_version
    }

    /// The session's [`game_version`](crate::SessionOptions::game_version).
    pub fn game_version(&self) -> &str {
        &self.game_version
    }

    /// How many played.
    pub fn players(&self) -> usize {
        self.players
    }

    /// Ticks in a second.
    pub fn tick_rate(&self) -> u16 {
        self.tick_rate
    }

    /// Its first and last frames. Those that the recording machine missed while it was dropped are skipped in play.
    pub fn frames(&self) -> RangeInclusive<u32> {
        self.segments.first().map_or(0, |first| first.start)..=self.segments.last().map_or(0, Segment::end)
    }

    /// Each stored state: its frame, and a snapshot file, which is made when the iterator gets there. That of a state
    /// which cannot be read is empty.
    pub fn keyframes(&self) -> impl ExactSizeIterator<Item = (u32, &[u8])> + DoubleEndedIterator {
        self.segments.iter().map(|segment| {
            let file = match &segment.state {
                Stored::Whole(file) => file,
                Stored::Base => self.base_file(),
                Stored::Changes(_, file) => {
                    file.get_or_init(|| self.tree_of(segment).map(|tree| tree.to_bytes()).unwrap_or_default())
                }
            };
            (segment.start, file)
        })
    }

    /// Whether its recording was finished, and not cut short.
    pub fn is_finished(&self) -> bool {
        self.is_finished
    }
}

impl fmt::Debug for Replay {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Replay")
            .field("players", &self.players)
            .field("frames", &self.frames())
            .finish_non_exhaustive()
    }
}
