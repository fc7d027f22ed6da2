//! Deterministic fixed-point physics and rollback netcode for Bevy.
//!
//! The simulation stays in one value, which [`detsim`] saves, restores and hashes. Bevy's entities are views of it: each
//! body has one, with a [`Body`] and a smoothed `Transform`, to which a game attaches its sprites or meshes.
//!
//! | To | Add |
//! | --- | --- |
//! | play a [`Game`](detsim::rollback::Game) in one of detsim's sessions | [`DetsimPlugin`] |
//! | put a world in a game that `bevy_ggrs` rolls back | `GgrsWorldPlugin`, with the `bevy_ggrs` feature |
//!
//! `docs/bevy.md` in the repository leads through a first game.

mod bodies;
mod coordinates;
#[cfg(feature = "gizmos")]
mod debug_lines;
#[cfg(feature = "bevy_ggrs")]
mod ggrs;
mod session;

use bevy_app::{App, RunFixedMainLoop, RunFixedMainLoopSystems};
use bevy_ecs::schedule::{IntoScheduleConfigs, SystemSet};
use detsim::physics::World;

pub use bodies::{Bodies, Body};
pub use coordinates::BevyDimension;
#[cfg(feature = "gizmos")]
pub use debug_lines::DetsimGizmos;
#[cfg(feature = "bevy_ggrs")]
pub use ggrs::{GgrsWorldPlugin, Simulation};
pub use session::{DetsimPlugin, EffectMessage, LocalInputs, Match, ReadInput, SessionFailed, SessionMessage};

/// A state that holds the world whose bodies are to have entities.
pub trait HasWorld: 'static {
    /// `D2` or `D3`.
    type Dimension: BevyDimension;

    /// That world.
    fn world(&self) -> &World<Self::Dimension>;
}

impl<D: BevyDimension> HasWorld for World<D> {
    type Dimension = D;

    fn world(&self) -> &Self {
        self
    }
}

/// The plugins' work in each frame. It runs in this order, at the end of `RunFixedMainLoop`, so `Update` sees all of it.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DetsimSystems {
    /// Runs [`ReadInput`], updates the session, and writes its messages. A run condition here pauses an offline game.
    Play,
    /// Spawns, moves and despawns the bodies' entities.
    Show,
}

fn order_systems(app: &mut App) {
    let sets = (DetsimSystems::Play, DetsimSystems::Show).chain();
    app.configure_sets(RunFixedMainLoop, sets.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop));
}
