//! Everything that a later tick depends on, and the index that is kept beside it.

mod active_map;
mod body;
mod collider;
mod combat;
mod consistency;
mod contact;
mod gravity;
mod index;
mod joints;
mod lookup;
mod mass;
mod node;
mod settings;
mod signals;
mod spec;
mod world_state;

pub(crate) use self::active_map::ActiveMap;
pub(crate) use self::body::{Active, Activity, Body, BodyKind, Character, Extent, Motion};
pub(crate) use self::collider::{Collider, Group};
pub use self::collider::{ColliderRef, QueryHit};
pub use self::combat::{BoxKind, BoxSet, CombatBox, CombatSettings, Facing, Hit, HitKind, Pushbox};
pub(crate) use self::combat::{Combat, Fighter, LastSide, PushBack};
pub use self::contact::ContactDetail;
pub(crate) use self::contact::RestingContact;
pub use self::gravity::GravitySettings;
pub(crate) use self::gravity::{Field, GravityNode, gravity_in_step, total_gravity};
pub(crate) use self::index::{Freshness, Index};
pub(crate) use self::lookup::set_membership;
pub use self::mass::MassOverrides;
pub(crate) use self::mass::unless_default;
pub(crate) use self::node::{Node, ROOT, RayNode, Role};
pub use self::settings::{RayCastSettings, WorldSettings};
pub use self::signals::Signal;
pub(crate) use self::signals::{Touch, TouchKind};
pub use self::spec::{BodySpec, FlatSpec, JointEnd, JointSpec, NodeSpec, Pending, RoleSpec, ShapeSource};
pub(crate) use self::world_state::WorldState;
