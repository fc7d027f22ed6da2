//! The types of attack, by which hurtboxes filter hitboxes.

use detsim_snapshot::State;

/// A set of types of attack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, State)]
pub struct HitTypes(u32);
