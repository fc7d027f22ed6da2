//! The physics world, written once over a [`Dimension`].
//!
//! Games use it through `detsim::d2` and `detsim::d3`, which fix the dimension and supply the shapes. The methods
//! are documented here: a world's under [`World`], a new node's under [`Builder`], and a live node's under [`View`].
//!
//! Lengths are in *units*: pixels in 2D and metres in 3D. Velocities are in units/s, angles in radians and masses in
//! kilograms. A value outside its [`limits`] is an [`Error`], and the call changes nothing.
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod axis_locks;
mod builder;
mod cell_grid;
mod character;
mod clock;
mod combat;
mod consistency;
mod debug_lines;
#[doc(hidden)]
pub mod dimension;
mod edit;
mod error;
mod gravity;
mod growth;
mod id;
mod index;
mod joint;
mod jumps;
mod lattice;
pub mod limits;
mod model;
mod query;
mod routines;
mod settings;
mod signals;
#[doc(hidden)]
pub mod solver;
#[doc(hidden)]
pub mod spec;
mod state;
mod step;
mod timings;
mod view;
mod world;

pub use axis_locks::AxisLocks;
pub use builder::Builder;
pub use cell_grid::{CellGrid, Tile, TilePart};
pub use clock::{Clock, Overload};
pub use combat::{BoxKind, BoxSet, CombatBox, CombatSettings, Facing, Hit, HitKind, Pushbox};
pub use debug_lines::{DebugColor, DebugLine, DebugLines};
pub use detsim_kcc::{CharacterSettings, KinematicCollision, MotionMode, PlatformOnLeave, SlideCollision};
pub use dimension::Dimension;
pub use error::{Diagnostic, Error, ShapeProblem};
pub use gravity::GravitySettings;
pub use id::{
    AreaId, CharacterId, CollisionShapeId, GravityVolumeId, Id, JointId, NodeId, NodeType, RayCastId, RigidBodyId,
    SharedMaterialId, SharedShapeId, StaticBodyId, kind,
};
pub use joint::{JointKind, JointSettings};
pub use query::{ColliderRef, QueryFilter, QueryHit};
pub use settings::{AreaSettings, BodyMode, Material, ProcessMode, RayCastSettings, RigidBodySettings, WorldSettings};
pub use signals::Signal;
pub use spec::ShapeSource;
pub use step::ContactDetail;
pub use timings::{Stage, Timings};
pub use view::View;
pub use world::World;
