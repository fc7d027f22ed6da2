//! The demo's netcode, for any of its games.

pub mod headless;
mod options;
pub mod replay;
mod rigged;
mod table;

use detsim::rollback::Game;
use detsim_games::{Effect, Pad, Rules};
pub use options::{Addresses, NetOptions, Netcode};
pub use table::{Peer, Table};

pub const TICK_RATE: u16 = 60;

/// One of the demo's games.
pub trait Playable: Rules + Game<Input = Pad, Effect = Effect> {}

impl<G: Rules + Game<Input = Pad, Effect = Effect>> Playable for G {}
