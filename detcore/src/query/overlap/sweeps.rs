//! Where the sweep of an area starts.

use detsim_fixmath::Pose;

use crate::base::NodeId;
use crate::base::limits::{MAX_POSITION, clamp_components};
use crate::geometry::Dimension;
use crate::query::Space;
use crate::state::{BodyKind, Group, SweepStart};

impl<D: Dimension> Space<'_, D> {
    /// The slot of the nearest body above an area that can move by itself.
    pub(crate) fn carrier_of(&self, area: NodeId) -> Option<u32> {
        let mut bodies = self.state.lineage(area.slot).filter_map(|slot| self.state.nodes[slot].body());
        bodies.find(|&body| self.state.bodies[body].kind.group() == Group::Movable)
    }

    /// The carrier of an area, if that is dynamic.
    pub(crate) fn ride_of(&self, area: NodeId) -> Option<NodeId> {
        let carrier = &self.state.bodies[self.carrier_of(area)?];
        (carrier.kind == BodyKind::Dynamic).then_some(carrier.id)
    }

    /// The start for a swept area that is at a global pose; `None` if the area is disabled.
    pub(crate) fn start_at(&self, area: NodeId, pose: Pose<D::Rotation>) -> Option<SweepStart<D>> {
        self.state.nodes[area.slot].enabled.then(|| self.in_frame_of_ride(area, pose))
    }

    fn in_frame_of_ride(&self, area: NodeId, pose: Pose<D::Rotation>) -> SweepStart<D> {
        let rides = self.ride_of(area);
        let slot = rides.and_then(|body| self.state.body_of(body));
        let pose = slot.map_or(pose, |body| pose.relative_to(&self.node_pose(body)));
        SweepStart { pose: Pose { position: clamp_components(pose.position, MAX_POSITION), ..pose }, rides }
    }

    /// The global pose from which an area is swept, given that of its carrier at the start of the step.
    ///
    /// `None` if it is not swept, was disabled, or has been taken off the dynamic body that it rode.
    pub(crate) fn sweep_start(&self, area: NodeId, carrier: &Pose<D::Rotation>) -> Option<Pose<D::Rotation>> {
        let SweepStart { pose, rides } = (*self.state.areas.sweeps.get(area)?)?;
        if rides.is_none() {
            return Some(pose);
        }
        (rides == self.carrier_of(area).map(|body| self.state.bodies[body].id)).then(|| *carrier * pose)
    }

    /// Where an area that has been moved since the last step is swept from, in the frame that `start_at` uses.
    ///
    /// The world's frame would round it, and a scene file could not give it back exactly.
    pub(crate) fn pending_sweep(&self, area: NodeId) -> Option<Pose<D::Rotation>> {
        let mut start = (*self.state.areas.sweeps.get(area)?)?;
        if start.rides != self.ride_of(area) {
            let carrier = self.carrier_of(area).map_or(Pose::IDENTITY, |body| self.node_pose(body));
            start = self.in_frame_of_ride(area, self.sweep_start(area, &carrier)?);
        }
        let now = self.node_pose(self.state.body_of(area)?);
        (Some(start) != self.start_at(area, now)).then_some(start.pose)
    }
}
