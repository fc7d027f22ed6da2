//! Contact constraints, solved eight at a time in SIMD lanes.

mod batch;
mod colouring;
mod kernel;
mod prepare;
mod record;
mod rows;

pub(crate) use self::batch::Workspace;
pub(crate) use self::colouring::Colouring;
pub(crate) use self::kernel::{JointPass, Pass};
pub(crate) use self::record::{Contact, PairKey};
