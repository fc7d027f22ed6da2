//! Where nodes are.
//!
//! A body's global pose is always in its own record. Its local pose is in its node, or, once it *owns* its pose, is
//! derived from the global one.

use detsim_fixmath::{Pose, Rotation, Transform};

use super::space::Space;
use crate::base::NodeId;
use crate::base::limits::{MAX_FACTOR, MAX_POSITION, clamp_components};
use crate::geometry::Dimension;
use crate::state::ROOT;

impl<'w, D: Dimension> Space<'w, D> {
    /// The global transform of one end of a joint.
    pub(crate) fn joint_frame(&self, end: Option<NodeId>) -> Transform<D::Rotation> {
        end.map_or_else(Transform::default, |id| self.global_transform(id.slot))
    }

    /// The pose that a body's node reads: a kinematic body's shows a move that the body has yet to make.
    pub(crate) fn node_pose(&self, body: u32) -> Pose<D::Rotation> {
        let body = &self.state.bodies[body];
        self.active_of(body).map_or(body.motion.pose, |active| active.target.unwrap_or(active.motion.pose))
    }

    /// Takes a transform from the frame of `parent` to the world's, asking `body_pose` for the nearest body's pose.
    pub(crate) fn ascend(
        &self,
        parent: u32,
        mut transform: Transform<D::Rotation>,
        body_pose: impl Fn(u32) -> Pose<D::Rotation>,
    ) -> Transform<D::Rotation> {
        for slot in self.state.lineage(parent) {
            let node = &self.state.nodes[slot];
            if let Some(body) = node.body() {
                transform = Transform::new(body_pose(body), self.state.bodies[body].scale) * transform;
                break;
            }
            transform = node.transform * transform;
        }
        Transform { position: clamp_components(transform.position, MAX_POSITION), ..transform }
    }

    pub(crate) fn under_parent(&self, parent: u32, local: Transform<D::Rotation>) -> Transform<D::Rotation> {
        self.ascend(parent, local, |body| self.node_pose(body))
    }

    pub(crate) fn global_transform(&self, slot: u32) -> Transform<D::Rotation> {
        match self.state.nodes[slot].body() {
            Some(body) => Transform::new(self.node_pose(body), self.state.bodies[body].scale),
            None if slot == ROOT => Transform::default(),
            None => self.under_parent(self.state.nodes[slot].parent, self.state.nodes[slot].transform),
        }
    }

    /// A global transform in the frame of `parent`, held to the limits so that it can be set or saved again.
    pub(crate) fn seen_from(&self, parent: u32, global: Transform<D::Rotation>) -> Transform<D::Rotation> {
        let local = global.relative_to(&self.global_transform(parent));
        Transform {
            position: clamp_components(local.position, MAX_POSITION),
            scale: clamp_components(local.scale, MAX_FACTOR),
            ..local
        }
    }

    pub(crate) fn local_transform(&self, slot: u32) -> Transform<D::Rotation> {
        let node = &self.state.nodes[slot];
        match node.body().filter(|&body| self.state.bodies[body].owns_pose) {
            Some(body) if node.parent == ROOT => Transform::new(self.node_pose(body), node.transform.scale),
            Some(_) => {
                let local = self.seen_from(node.parent, self.global_transform(slot));
                Transform { scale: node.transform.scale, ..local }
            }
            None => node.transform,
        }
    }

    /// The moment about a body's center of mass of a push at an offset from its origin.
    pub(crate) fn moment_at(&self, slot: u32, push: D::Vector, offset: D::Vector) -> D::Angular {
        let center = self.node_pose(slot).rotation.rotate(self.state.bodies[slot].extent.center_of_mass);
        D::Rotation::moment(offset - center, push)
    }
}
