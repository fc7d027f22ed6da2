//! What a character does to a dynamic body.

use detsim_fixmath::Fx;
use detsim_snapshot::State;

use super::id::NodeId;

/// A character's push on a dynamic body. Speeds are along `direction`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
pub(crate) struct Push<V> {
    pub(crate) body: NodeId,
    pub(crate) direction: V,
    pub(crate) force: Fx,
    /// The body's, before this push.
    pub(crate) speed: Fx,
    /// The character's, if nothing were in its way.
    pub(crate) pace: Fx,
}

/// A character's weight on a dynamic body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
pub(crate) struct Burden<V> {
    pub(crate) body: NodeId,
    /// In that body's frame.
    pub(crate) point: V,
    pub(crate) mass: Fx,
}
