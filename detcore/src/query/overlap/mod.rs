//! What a shape or a point overlaps, and what areas give there.

mod sweeps;
mod volumes;
mod water;

use alloc::vec::Vec;

use detsim_fixmath::{Aabb, Fx, Pose, Vector};
use detsim_kcc::TOLERANCE;

use super::filter::{QueryFilter, convex_of};
use super::probe::Probe;
use super::space::Space;
use crate::base::limits::check_position;
use crate::base::{Error, NodeId};
use crate::geometry::{Convex, Dimension};
use crate::state::{BodyKind, Collider, set_membership};

impl<'w, D: Dimension> Space<'w, D> {
    /// Replaces `found` with the bodies that a convex shape touches or overlaps, in creation order.
    pub(crate) fn intersect_shape(
        &self,
        shape: &D::Shape,
        pose: Pose<D::Rotation>,
        filter: QueryFilter<'_>,
        found: &mut Vec<NodeId>,
    ) -> Result<(), Error> {
        check_position("position", pose.position)?;
        let convex = convex_of::<D>(shape)?;
        found.clear();
        Probe::for_query(*self, &convex, pose.rotation, filter).each_pair(
            pose.position,
            D::Vector::ZERO,
            TOLERANCE,
            |pair| {
                let body = &self.state.bodies[self.state.colliders[pair.collider_slot].body];
                let is_two_sided = body.kind == BodyKind::Area;
                if pair.part.separation_in_sweep(pair.shape, &pair.relative, is_two_sided, Fx::MIN).distance
                    <= TOLERANCE
                {
                    set_membership(found, pair.collider.body, true);
                }
            },
        );
        Ok(())
    }

    /// Replaces `found` with the bodies that contain a point, in creation order. A grid's cells do; other concave shapes
    /// do not.
    pub(crate) fn intersect_point(
        &self,
        point: D::Vector,
        filter: QueryFilter<'_>,
        found: &mut Vec<NodeId>,
    ) -> Result<(), Error> {
        check_position("point", point)?;
        found.clear();
        self.colliders_in(filter.groups(), &Aabb::point(point).grown(TOLERANCE), |_, collider, _| {
            let body = &self.state.bodies[collider.body];
            if filter.admits(body)
                && collider.geometry.as_ref().is_some_and(|own| own.contains(self.motion_of(body).pose.to_local(point)))
            {
                set_membership(found, body.id, true);
            }
        });
        Ok(())
    }
}

/// Whether any two parts of two colliders pass a test. Parts further apart than `range` may be skipped.
pub(crate) fn any_parts<D: Dimension>(
    first: &Collider<D>,
    second: &Collider<D>,
    second_in_first: &Pose<D::Rotation>,
    range: Fx,
    test: impl Fn([u32; 2], &D::Convex, &D::Convex) -> bool,
) -> bool {
    let (Some(first_geometry), Some(second_geometry)) = (&first.geometry, &second.geometry) else { return false };
    let mut found = false;
    first_geometry.parts_in(
        || second.bounds.placed(second_in_first).grown(range),
        |index, part| {
            let near_part = || part.bounds().grown(range).placed(&Pose::IDENTITY.relative_to(second_in_first));
            second_geometry
                .parts_in(near_part, |other_index, other| found = found || test([index, other_index], part, other));
        },
    );
    found
}
