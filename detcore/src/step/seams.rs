//! Hides the joins between pieces of immovable geometry from dynamic bodies.
//!
//! A body that slides towards the next tile sees that tile's corner or side, and would trip on it. But that corner lies
//! in or behind the plane that already holds the body up, so the body cannot reach it except through that plane. This
//! needs no list of neighbors, so it works across meshes, grids and separate bodies alike.

use detsim_fixmath::{Fx, Pose, Rotation, Vector};
use detsim_kcc::TOLERANCE;

use super::narrow_phase::End;
use crate::geometry::{Convex, Dimension};
use crate::query::Space;
use crate::solver::Contact;
use crate::state::BodyKind;

/// Two normals face each other if their cosine is below the negative of this.
const OPPOSED: Fx = Fx::from_ratio(7, 8);

/// Releases each of one collider's contacts that another of them hides. `end_of` tells where their bodies are.
pub(super) fn hide_seams<'w, D: Dimension>(
    space: Space<'w, D>,
    contacts: &mut [Contact<D>],
    end_of: impl Fn(&Contact<D>, usize) -> Option<End<'w, D>>,
) {
    // In 3D a body lies across many edges, whose normals tilt with it. Releasing those would take half its support,
    // so they keep their points and take the normal of the surface that they are part of.
    let alike = if D::Vector::AXES == 3 { Fx::from_ratio(1, 256) } else { TOLERANCE };
    let slack = space.state.settings.touch_distance() / 5;
    // The furthest goes first. Of two that would hide each other, as on a finely divided curve, the nearer then stays.
    let mut last = (Fx::MAX, 0);
    while let Some(next) = furthest_below(contacts, last) {
        last = next;
        let (index, contact) = (next.1, &contacts[next.1]);
        let tilt = |other: &Contact<D>| (other.normal - contact.normal).max_norm();
        let others = || contacts.iter().filter(|other| other.is_touching() && tilt(other) > TOLERANCE);
        let seam_with = |support| Seam::new(space, support, contact, &end_of);
        let hides = |support| seam_with(support).is_some_and(|seam| seam.is_behind(slack) || seam.is_foot_of_slope());
        let levels = |support| seam_with(support).is_some_and(|seam| seam.is_behind(TOLERANCE));
        if let Some(support) = others().find(|&other| tilt(other) > alike && hides(other)) {
            let axis = support.normal;
            contacts[index].release(axis, Fx::ZERO);
        } else if let Some(surface) =
            others().filter(|&other| tilt(other) <= alike && levels(other)).min_by_key(|other| other.least_separation())
        {
            let (old, new) = (contact.normal, surface.normal);
            contacts[index].normal = new;
            // On a round body the point swings with the normal, or the body's spin would lift it.
            contacts[index].points.iter_mut().for_each(|point| point.anchor += (new - old) * point.anchor.dot(old));
        }
    }
}

/// The separation and index of the touching contact that comes next below `limit` in that order.
fn furthest_below<D: Dimension>(contacts: &[Contact<D>], limit: (Fx, usize)) -> Option<(Fx, usize)> {
    let touching = contacts.iter().enumerate().filter(|(_, contact)| contact.is_touching());
    touching.map(|(index, contact)| (contact.least_separation(), index)).filter(|&rank| rank < limit).max()
}

/// A contact with one piece, and the plane of another that holds the body up.
struct Seam<'a, 'w, D: Dimension> {
    space: Space<'w, D>,
    contact: &'a Contact<D>,
    piece: End<'w, D>,
    body: End<'w, D>,
    /// The plane's normal, and how far along that it lies from the body's origin.
    up: D::Vector,
    level: Fx,
}

impl<'a, 'w, D: Dimension> Seam<'a, 'w, D> {
    /// `None` unless both pieces are immovable, and the body meets `support` first and lies clear of its plane.
    fn new(
        space: Space<'w, D>,
        support: &Contact<D>,
        contact: &'a Contact<D>,
        end_of: impl Fn(&Contact<D>, usize) -> Option<End<'w, D>>,
    ) -> Option<Self> {
        let settings = &space.state.settings;
        let gap = support.least_separation() * settings.units_per_meter;
        let is_further = gap > contact.least_separation() * settings.units_per_meter + settings.touch_distance() / 5;
        // Two pieces that squeeze a body between them are no one surface.
        if is_further || support.normal.dot(contact.normal) < -OPPOSED {
            return None;
        }
        let is_immovable = |end: &End<'_, D>| end.body.kind != BodyKind::Dynamic;
        let ground = end_of(support, 0).filter(is_immovable)?;
        let (piece, body) = (end_of(contact, 0).filter(is_immovable)?, end_of(support, 1)?);
        let (up, origin) = (support.normal, body.motion.pose.position);
        let level = reach(&ground, support.key.part, up, origin)?;
        // A body that tips over the edge of its support has a corner below the plane, which can meet the next piece.
        let clearance = -reach(&body, 0, -up, origin)? - level;
        (clearance >= gap - settings.touch_distance()).then_some(Self { space, contact, piece, body, up, level })
    }

    /// Whether the whole piece lies behind the plane, but for at most `protrusion`.
    fn is_behind(&self, protrusion: Fx) -> bool {
        let top = reach(&self.piece, self.contact.key.part, self.up, self.body.motion.pose.position);
        top.is_some_and(|top| top <= self.level + protrusion)
    }

    /// Whether the contact is with the corner where a slope begins, and not yet with the slope.
    fn is_foot_of_slope(&self) -> bool {
        let (settings, normal) = (&self.space.state.settings, self.contact.normal);
        let (origin, center) = (self.body.motion.pose.position, self.body.center());
        let on_piece =
            self.contact.points.iter().map(|point| {
                center - origin + (point.anchor - normal * (point.separation / 2)) * settings.units_per_meter
            });
        let Some(highest) = on_piece.max_by_key(|point| point.dot_wide(self.up)) else { return false };
        let Some(uphill) = self.up.slide(normal).try_normalized() else { return false };
        if highest.dot(self.up) > self.level + settings.touch_distance() / 5 {
            return false;
        }
        // A real face goes on upwards from there. A small ball finds it, if it is within 1.5° of the contact's plane.
        let step = settings.touch_distance() * 2;
        let probe = self.piece.motion.pose.to_local(origin + highest + uphill * step + normal * (step / 40));
        let (mut room, geometry) = (None, self.piece.collider.geometry.as_ref());
        let part = geometry.and_then(|geometry| geometry.part(self.contact.key.part, &mut room));
        let ball = D::Convex::ball(D::Vector::ZERO, step / 20);
        part.is_some_and(|part| part.separation_within(&ball, &Pose::at(probe), Fx::ZERO).is_none())
    }
}

/// How far a part reaches along a direction, measured from `origin`.
fn reach<D: Dimension>(end: &End<'_, D>, part: u32, direction: D::Vector, origin: D::Vector) -> Option<Fx> {
    let pose = &end.motion.pose;
    let own = end.collider.geometry.as_ref()?.part(part, &mut None)?.support(pose.rotation.unrotate(direction));
    Some(own + (pose.position - origin).dot(direction))
}
