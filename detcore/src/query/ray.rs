//! Ray casts, and the ray cast node.

use detsim_fixmath::{Fx, Rotation, Vector};
use detsim_kcc::Fraction;

use super::{QueryFilter, QueryHit};
use crate::dimension::{Convex, RayMeeting};
use crate::limits::{MAX_POSITION, check_position, held_to};
use crate::model::ROOT;
use crate::{Dimension, Error, World};

impl<D: Dimension> World<D> {
    /// The nearest thing on the segment between two points. Ties go to the older body, then the older shape.
    pub fn ray_cast(
        &self,
        from: D::Vector,
        to: D::Vector,
        filter: QueryFilter<'_>,
    ) -> Result<Option<QueryHit<D::Vector>>, Error> {
        check_position("from", from)?;
        check_position("to", to)?;
        Ok((D::routines().nearest_on_ray)(self, from, to, &filter))
    }

    pub(crate) fn nearest_on_ray(
        &self,
        from: D::Vector,
        to: D::Vector,
        filter: &QueryFilter<'_>,
    ) -> Option<QueryHit<D::Vector>> {
        let motion = to - from;
        if motion == D::Vector::ZERO {
            return None;
        }
        let mut nearest: Option<QueryHit<D::Vector>> = None;
        self.colliders_along(filter.groups(), from, to, |collider| {
            let body = &self.bodies[collider.body];
            let geometry = collider.geometry.as_ref().filter(|_| filter.admits(body))?;
            let pose = &self.motion_of(body).pose;
            let (origin, local_motion) = (pose.to_local(from), pose.rotation.unrotate(motion));
            let (mut end, starts_buried) = (None, geometry.buries(origin));
            geometry.parts_along(origin, origin + local_motion, |index, part| {
                let (covered, normal) = match part.cast_ray(origin, local_motion)? {
                    RayMeeting::StartsInside => filter.hit_from_inside.then_some((Fraction::ZERO, D::Vector::ZERO))?,
                    RayMeeting::Enters { covered, whole, normal } => (Fraction::new(covered, whole), normal),
                };
                let is_seam = starts_buried && geometry.buries(origin + covered.of(local_motion));
                let normal = if is_seam { filter.hit_from_inside.then_some(D::Vector::ZERO)? } else { normal };
                let (fraction, collider) = (covered.of(Fx::ONE), collider.reference(body.id, index));
                if nearest.is_some_and(|nearest| (nearest.fraction, nearest.collider) < (fraction, collider)) {
                    return None;
                }
                let position = from + covered.of(motion);
                nearest = Some(QueryHit { collider, position, normal: pose.rotation.rotate(normal), fraction });
                end = Some(position);
                Some(origin + local_motion * fraction)
            });
            end
        });
        nearest
    }

    pub(crate) fn cast_ray_node(&mut self, index: usize) {
        let (slot, settings) = (self.rays[index].id.slot, &self.rays[index].settings);
        let node = &self.nodes[slot];
        let filter = QueryFilter {
            mask: settings.collision_mask,
            exclude: &settings.exceptions,
            exclude_also: (settings.exclude_parent && node.parent != ROOT).then(|| self.id_of(node.parent)),
            bodies: settings.collide_with_bodies,
            areas: settings.collide_with_areas,
            hit_from_inside: settings.hit_from_inside,
            ignore_start: false,
        };
        let transform = (settings.enabled && node.enabled).then(|| self.global_transform(slot));
        self.rays[index].hit = transform.and_then(|transform| {
            self.nearest_on_ray(
                transform.position,
                held_to(transform.to_global(settings.target_position), MAX_POSITION),
                &filter,
            )
        });
    }
}
