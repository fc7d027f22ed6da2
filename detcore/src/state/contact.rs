//! What is kept of contacts besides the solver's own records.

use detsim_fixmath::Fx;
use detsim_snapshot::State;

use super::collider::ColliderRef;
use crate::base::NodeId;
use crate::geometry::Dimension;
use crate::solver::Contact;

/// A contact of a sleeping island, kept so that the island wakes with its impulses warm.
#[derive(Clone, Copy, Debug, State)]
pub(crate) struct RestingContact<D: Dimension> {
    pub(crate) contact: Contact<D>,
    pub(crate) next: u32,
}

/// One point at which a contact monitor touched something in the last step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
#[non_exhaustive]
pub struct ContactDetail<V> {
    pub(crate) monitor: NodeId,
    /// What it touched.
    pub other: ColliderRef,
    /// The monitor's own collision shape.
    pub shape: NodeId,
    /// Where they met, midway between the surfaces.
    pub position: V,
    /// The unit normal, pointing at the monitor.
    pub normal: V,
    /// How far they overlap after the step, or did at an impact; negative for a gap.
    pub depth: Fx,
    /// The push that the monitor got along `normal` over the step, in kg × units / s.
    pub normal_impulse: Fx,
    /// The push that friction gave it.
    pub friction_impulse: V,
    /// How fast the two were closing along `normal` before they met, in units/s. About 0 at rest, and never negative.
    #[state(default, sparse)]
    pub approach_speed: Fx,
    /// Keeps points of the same two shapes in a fixed order.
    pub(crate) rank: (u32, u8),
}
