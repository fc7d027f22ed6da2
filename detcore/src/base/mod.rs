//! What every row shares: ids, errors, limits, settings and small containers. It knows no dimension.

mod arena;
mod axis_locks;
mod character;
mod clock;
mod error;
mod flow;
pub(crate) mod growth;
mod id;
mod islands;
pub mod limits;
mod resting_list;
mod settings;
pub(crate) mod sorted;
mod surface;
mod timings;

pub(crate) use self::arena::{Arena, NONE};
pub use self::axis_locks::AxisLocks;
pub(crate) use self::character::checked_character_settings;
pub use self::clock::{Clock, Overload};
pub use self::error::{Diagnostic, Error, ShapeProblem};
pub(crate) use self::flow::{Flow, stop_if};
pub use self::id::{
    AreaId, CharacterId, CollisionShapeId, GravityVolumeId, Id, JointId, NodeId, NodeType, RagdollId, RayCastId,
    RigidBodyId, SharedMaterialId, SharedShapeId, StaticBodyId, VehicleWheelId, kind,
};
pub(crate) use self::islands::Islands;
pub(crate) use self::resting_list::RestingList;
pub(crate) use self::settings::EARTH_GRAVITY;
pub use self::settings::{AreaSettings, BodyMode, Material, ProcessMode, RigidBodySettings};
pub use self::surface::SurfaceOverrides;
pub(crate) use self::timings::Timer;
pub use self::timings::{Stage, Timings};

/// Implements `Clone` for a large `Copy` record of a dimension. The derived one of a generic type goes field by field.
macro_rules! clone_as_one_block {
    ($record:ident) => {
        impl<D: Dimension> Clone for $record<D> {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }
    };
}
pub(crate) use clone_as_one_block;
