//! What every kind of session is built on: the game, its recent states, its effects, and reports of desyncs.

mod effects;
mod error;
mod game;
pub(crate) mod hashes;
mod input;
mod report;
mod ring;
mod sync_test;

pub use effects::{EffectEvent, EffectKey, EffectStatus};
pub use error::{Mismatch, MismatchSubject, SessionError};
pub use game::{Game, GameError, MAX_PLAYERS, Tick};
pub(crate) use input::PackedInput;
pub use report::DesyncReport;
pub(crate) use ring::Timeline;
pub use sync_test::SyncTest;

/// The last frame of any match, since GGRS counts in `i32`.
pub(crate) const LAST_FRAME: u32 = i32::MAX as u32 - 1;
