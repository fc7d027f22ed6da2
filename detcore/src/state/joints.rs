//! Which joints hold which bodies.

use detsim_fixmath::{Fx, Vector};

use super::body::{BodyKind, JointEdge};
use super::node::Role;
use super::world_state::WorldState;
use crate::base::NodeId;
use crate::geometry::Dimension;
use crate::solver::Joint;

impl<D: Dimension> WorldState<D> {
    pub(crate) fn can_be_joined(&self, id: NodeId) -> bool {
        self.body_of(id).is_some_and(|slot| self.bodies[slot].kind != BodyKind::Area)
    }

    /// The signs of the scale of a joint's other end.
    pub(crate) fn joint_mirror(&self, other: Option<NodeId>) -> D::Vector {
        let scale = other.and_then(|id| self.body_of(id)).map_or(D::Vector::ZERO, |slot| self.bodies[slot].scale);
        scale.map(|own| if own.is_negative() { -Fx::ONE } else { Fx::ONE })
    }

    /// Whether a joint is neither broken nor disabled.
    pub(crate) fn holds(&self, joint: &Joint<D>) -> bool {
        !joint.broken && self.nodes[joint.id.slot].enabled
    }

    /// How a joint appears in the list of one of its bodies.
    pub(crate) fn edge_for(&self, joint: &Joint<D>, end: NodeId) -> JointEdge {
        let passes = self.holds(joint) && !joint.settings.collide_connected;
        JointEdge { joint: joint.id, passes: joint.ends().find(|&far| far != end && passes) }
    }

    /// The slot and record of each joint that holds a body.
    #[inline]
    pub(crate) fn joints_holding<'w>(&'w self, edges: &'w [JointEdge]) -> impl Iterator<Item = (u32, &'w Joint<D>)> {
        let record = |edge: &JointEdge| {
            let Role::Joint(slot) = self.nodes[edge.joint.slot].role else { return None };
            Some((slot, &self.joints[slot]))
        };
        edges.iter().filter_map(record).filter(|(_, joint)| self.holds(joint))
    }
}
