//! Ray casts.

use detsim_fixmath::{Fx, Pose, Rotation, Vector};
use detsim_kcc::{Fraction, TOLERANCE};

use super::filter::QueryFilter;
use super::space::Space;
use crate::geometry::{Convex, Dimension, RayMeeting};
use crate::state::QueryHit;

/// Hits tie on their rounded fractions, so a search goes on for this fraction past the nearest. Otherwise the winner on a
/// long ray would depend on the shape of the trees, and so on past rollbacks.
const TIE_REACH: Fx = Fx::from_bits(2);

/// The part that a ray has met, and its body's pose.
struct Met<'a, D: Dimension> {
    part: &'a D::Convex,
    pose: &'a Pose<D::Rotation>,
}

type VisitTie<'a, D> = dyn FnMut(QueryHit<<D as Dimension>::Vector>, Met<'_, D>) + 'a;

impl<'w, D: Dimension> Space<'w, D> {
    pub(crate) fn nearest_on_ray(
        &self,
        from: D::Vector,
        to: D::Vector,
        filter: &QueryFilter<'_>,
    ) -> Option<QueryHit<D::Vector>> {
        let (mut nearest, mut is_on_seam) = (None::<QueryHit<D::Vector>>, false);
        self.hits_on_ray(from, to, filter, |hit, _| {
            if let Some(nearest) = nearest.filter(|nearest| nearest.fraction <= hit.fraction) {
                is_on_seam |= nearest.fraction == hit.fraction && nearest.normal != hit.normal;
                if (nearest.fraction, nearest.collider) < (hit.fraction, hit.collider) {
                    return nearest.fraction;
                }
            } else {
                is_on_seam = false;
            }
            nearest.insert(hit).fraction
        });
        if let Some(hit) = nearest.as_mut().filter(|hit| is_on_seam && hit.normal != D::Vector::ZERO) {
            hit.normal = self.normal_at_seam(from, to, filter, hit.fraction).unwrap_or(hit.normal);
        }
        nearest
    }

    /// Of the parts that a ray meets at one fraction, the normal of the oldest whose face none of the others rises above.
    /// A part that is met at its very edge may offer a face that its neighbor covers.
    #[cold]
    fn normal_at_seam(&self, from: D::Vector, to: D::Vector, filter: &QueryFilter<'_>, at: Fx) -> Option<D::Vector> {
        let ties = |visit: &mut VisitTie<'_, D>| {
            self.hits_on_ray(from, to, filter, |hit, met| {
                if hit.fraction == at && hit.normal != D::Vector::ZERO {
                    visit(hit, met);
                }
                at
            });
        };
        let mut oldest: Option<QueryHit<D::Vector>> = None;
        ties(&mut |hit, _| {
            if oldest.is_none_or(|oldest| hit.collider < oldest.collider) {
                let mut is_covered = false;
                ties(&mut |other, Met { part, pose }| {
                    let normal = pose.rotation.unrotate(hit.normal);
                    is_covered |= part.support(normal) > pose.to_local(other.position).dot(normal) + TOLERANCE;
                });
                oldest = if is_covered { oldest } else { Some(hit) };
            }
        });
        oldest.map(|hit| hit.normal)
    }

    /// Visits hits in no meaningful order. `visit` returns the greatest fraction that it still wants.
    #[inline]
    fn hits_on_ray(
        &self,
        from: D::Vector,
        to: D::Vector,
        filter: &QueryFilter<'_>,
        mut visit: impl FnMut(QueryHit<D::Vector>, Met<'_, D>) -> Fx,
    ) {
        let motion = to - from;
        if motion == D::Vector::ZERO {
            return;
        }
        self.colliders_along(filter.groups(), from, to, |collider| {
            let body = &self.state.bodies[collider.body];
            let geometry = collider.geometry.as_ref().filter(|_| filter.admits(body))?;
            let pose = &self.motion_of(body).pose;
            let (origin, local_motion) = (pose.to_local(from), pose.rotation.unrotate(motion));
            let (mut end, starts_buried) = (None, geometry.buries(origin));
            geometry.parts_along(origin, origin + local_motion, |index, part| {
                let (covered, normal) = match part.cast_ray(origin, local_motion)? {
                    RayMeeting::StartsInside => filter.hit_from_inside.then_some((Fraction::ZERO, D::Vector::ZERO))?,
                    RayMeeting::Enters { covered, whole, normal } => (Fraction::new(covered, whole), normal),
                };
                let is_buried = starts_buried && geometry.buries(origin + covered.of(local_motion));
                let normal = if is_buried { filter.hit_from_inside.then_some(D::Vector::ZERO)? } else { normal };
                let hit = QueryHit {
                    collider: collider.reference(body.id, index),
                    position: from + covered.of(motion),
                    normal: pose.rotation.rotate(normal),
                    fraction: covered.of(Fx::ONE),
                };
                let wanted = (visit(hit, Met { part, pose }) + TIE_REACH).min(Fx::ONE);
                end = Some(wanted);
                Some(origin + local_motion * wanted)
            });
            end.map(|end| from + motion * end)
        });
    }
}
