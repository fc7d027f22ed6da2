//! Sessions, as a game uses them.

mod desyncs;
mod drops;
mod effects;
mod ggrs_sessions;
mod guards;
mod link;
mod lobby;
mod mistakes;
mod play;
mod replays;
mod rig;
mod soak;
mod splits;

use std::time::Duration;

use detsim_fixmath::{Fx, Rng, fx};
use detsim_rollback::*;
use detsim_snapshot::State;
use rig::*;
