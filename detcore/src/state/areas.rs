//! What areas keep beyond the records of their bodies.

use detsim_fixmath::Pose;
use detsim_snapshot::State;

use crate::base::NodeId;
use crate::geometry::Dimension;

#[derive(Clone, Debug, Default, State)]
pub(crate) struct Areas<D: Dimension> {
    unused: Option<D::Vector>,
}

impl<D: Dimension> Areas<D> {
    /// A body or an area has been freed.
    pub(crate) fn forget(&mut self, _id: NodeId) {}

    /// A body or an area has been teleported.
    pub(crate) fn restart_sweep(&mut self, _id: NodeId, _pose: Pose<D::Rotation>) {}
}
