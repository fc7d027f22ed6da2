//! Where the sweeps of swept areas start.

use detsim_fixmath::Pose;

use super::Editor;
use crate::base::NodeId;
use crate::geometry::Dimension;

impl<D: Dimension> Editor<'_, D> {
    /// After a teleport, nothing lies between where a swept area was and where it is.
    pub(super) fn restart_area_sweep(&mut self, id: NodeId, pose: Pose<D::Rotation>) {
        if self.state.areas.sweeps.get(id).is_some() {
            let start = self.space().start_at(id, pose);
            self.state.areas.sweeps.set(id, Some(start));
        }
    }

    /// Puts the starts of the swept areas that a body carries into the frame that its new mode calls for.
    pub(crate) fn rebase_sweeps(&mut self, slot: u32) {
        let (top, carrier) = (self.state.bodies[slot].id.slot, self.space().node_pose(slot));
        let mut node = top;
        while let Some(next) = self.state.next_in_subtree(top, node) {
            node = next;
            let (space, id) = (self.space(), self.state.id_of(node));
            if let Some(from) = space.sweep_start(id, &carrier).filter(|_| space.carrier_of(id) == Some(slot)) {
                let start = space.start_at(id, from);
                self.state.areas.sweeps.set(id, Some(start));
            }
        }
    }
}
