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

    /// The start for a swept area that is at a global pose; `None` if the area is disabled.
    pub(crate) fn start_at(&self, area: NodeId, pose: Pose<D::Rotation>) -> Option<SweepStart<D>> {
        let dynamic = self.carrier_of(area).filter(|&body| self.state.bodies[body].kind == BodyKind::Dynamic);
        let pose = dynamic.map_or(pose, |body| pose.relative_to(&self.node_pose(body)));
        self.state.nodes[area.slot].enabled.then(|| SweepStart {
            pose: Pose { position: clamp_components(pose.position, MAX_POSITION), ..pose },
            rides: dynamic.map(|body| self.state.bodies[body].id),
        })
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

    /// The same between steps, if the area has been moved since the last.
    pub(crate) fn pending_sweep(&self, area: NodeId) -> Option<Pose<D::Rotation>> {
        let start = *self.state.areas.sweeps.get(area)?;
        let now = self.node_pose(self.state.body_of(area)?);
        let carrier = self.carrier_of(area).map_or(Pose::IDENTITY, |body| self.node_pose(body));
        let from = self.sweep_start(area, &carrier).filter(|_| start != self.start_at(area, now))?;
        Some(Pose { position: clamp_components(from.position, MAX_POSITION), ..from })
    }
}
