//! Bounding volume trees over coarse integer boxes.

mod branch;
mod cell;
mod live_tree;
mod patches;
mod segment;
mod tree;

pub(crate) use self::cell::Cell;
pub(crate) use self::live_tree::LiveTree;
pub(crate) use self::patches::Patches;
pub(crate) use self::segment::Segment;
pub(crate) use self::tree::{Locality, Tree};
