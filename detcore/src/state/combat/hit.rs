//! What a game is told of a hit.

use detsim_fixmath::Fx;
use detsim_snapshot::State;

use super::{HitTypes, Struck};
use crate::base::NodeId;

/// What a hitbox met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, State)]
#[non_exhaustive]
pub enum HitKind {
    /// A hurtbox.
    Hit,
    /// A hurtbox of a body that hit the attacker in the same tick. Each side has its own report.
    Trade,
    /// Another hitbox. Each side has its own report, and either may also have hit.
    Clash,
}

/// One attack that met one target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
#[non_exhaustive]
pub struct Hit<V> {
    /// What the hitbox met.
    pub kind: HitKind,
    /// Whose hitbox it is.
    pub attacker: NodeId,
    /// Whose box it met.
    pub target: NodeId,
    /// The hitbox's tag.
    pub attacker_tag: u32,
    /// The tag of the box that it met.
    pub target_tag: u32,
    /// Where they met, for a spark.
    pub position: V,
    /// How far through the tick they met, from 0 to 1. It is 1 unless either is swept.
    pub fraction: Fx,
    /// The hitbox's types.
    #[state(default)]
    pub types: HitTypes,
    /// Who owned the attacker when they met, if anyone did. That node may have been freed.
    #[state(default)]
    pub owner: Option<NodeId>,
}

impl<V: Copy> Hit<V> {
    pub(crate) fn as_struck(&self) -> Struck {
        Struck { attacker: self.attacker, target: self.target, is_clash: self.kind == HitKind::Clash }
    }
}
