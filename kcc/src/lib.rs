//! The character controller: `move_and_slide` and `move_and_collide`, in any dimension.
//!
//! It traces and never pushes: it asks its surroundings what it would hit and when, stops one margin short, and so
//! never enters geometry. It knows no shapes and no world. Games use it through a world's characters.
//!
//! [`GridMover`] is a simpler one, for a box among the boxes of a grid.
#![no_std]

mod clip;
mod corners;
mod floating;
mod grid;
mod grounded;
mod mover;
mod probes;
mod recover;
mod report;
mod settings;
mod steps;
mod surroundings;

pub use grid::{CellBox, GridCells, GridMove, GridMover};
pub use mover::KinematicCollision;
#[doc(hidden)]
pub use mover::Mover;
pub use report::SlideCollision;
#[doc(hidden)]
pub use report::{MAX_SLIDE_COLLISIONS, SlideReport};
pub use settings::{CharacterSettings, MotionMode, PlatformOnLeave};
#[doc(hidden)]
pub use surroundings::{
    Collider, Fraction, Hit, MAX_SURFACES, Surface, Surfaces, Surroundings, TOLERANCE, same_direction,
};
