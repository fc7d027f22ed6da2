//! Something to be seen or heard, as a tick emits it.

use super::{ActorId, Stored};

#[derive(Clone)]
pub struct Effect {
    pub source: ActorId,
    /// What the source is in any timeline. A rollback may give a spawned node another id and name, so it is its scene.
    pub source_kind: String,
    pub name: String,
    pub data: Stored,
}

/// Equal effects before and after a rollback count as one. A correction moves a hit by a few pixels, and it must not be
/// heard twice for that; but another winner is another effect.
impl PartialEq for Effect {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
            && self.source_kind == other.source_kind
            && self.data.is_equal_but_for_floats(&other.data)
    }
}
