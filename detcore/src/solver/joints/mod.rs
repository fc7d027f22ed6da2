//! Joints: their settings, their records, and the constraints that hold them.

mod constraint;
mod record;
mod rows;
mod settings;

pub(crate) use self::constraint::JointConstraint;
pub(super) use self::constraint::{RigidRow, add_geometric_stiffness, run_pass};
pub(crate) use self::record::{Impulses, Joint, reverses_turns};
pub(crate) use self::rows::{JointAnchor, twist_angle};
pub use self::settings::{JointKind, JointSettings};
