//! All that a match saves, hashes and rolls back. Nothing here holds a Godot object.

mod actors;
mod birth;
mod controls;
mod effect;
mod stored;

use std::collections::BTreeMap;

pub use actors::{Actor, ActorId, Actors, Body, Origin, Place, Variables};
pub use birth::{Birth, Wire};
pub use controls::{Controls, InputNames};
use detsim::fixmath::Rng;
use detsim::snapshot::{Shared, State};
use detsim::{d2, d3};
pub use effect::Effect;
pub use stored::{Element, Stored};

use crate::nodes::Extras;
use crate::shapes::Cells;

/// The field names here start the paths of a desync report, as in `scripts["Ryu"].health`.
#[derive(Clone, Default, State)]
pub struct MatchState {
    pub scripts: Actors,
    pub world_2d: d2::World,
    pub world_3d: d3::World,
    pub extras_2d: Extras<d2::D2>,
    pub extras_3d: Extras<d3::D3>,
    /// The cells of each tile map that ticks may edit.
    pub tile_maps: BTreeMap<Body, Shared<Cells>>,
    pub next_actor: ActorId,
    pub random: Rng,
    /// It is here so that machines with other inputs refuse each other.
    pub input_names: Shared<InputNames>,
    /// Each player's controls in the last tick, which tell what has just been pressed.
    pub last_controls: Vec<Controls>,
    /// It is sent and recorded, but not hashed: undeclared variables may hold what only this machine draws.
    #[state(derived)]
    pub births: BTreeMap<ActorId, Shared<Birth>>,
    /// Names the tick that made this state on this machine, so that nodes which already show it are left alone.
    /// It is 0 in a state from anywhere else.
    #[state(rebuilt)]
    pub stamp: u64,
}
