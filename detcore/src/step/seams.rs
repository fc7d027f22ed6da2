//! Hides the joins between flush pieces of static geometry from dynamic bodies.
//!
//! A body that slides towards the next tile sees that tile's corner or side, and would trip on it. But the tile lies
//! wholly behind the plane that already holds the body up, so the body cannot reach it except through that plane.

use detsim_fixmath::{Fx, Rotation, Vector};
use detsim_kcc::TOLERANCE;

use super::narrow_phase::{End, end_of};
use crate::geometry::{Convex, Dimension};
use crate::query::Space;
use crate::solver::Contact;
use crate::state::BodyKind;

/// Releases each of one collider's contacts that another of them hides.
pub(super) fn hide_seams<D: Dimension>(space: Space<'_, D>, contacts: &mut [Contact<D>]) {
    // In 3D a body lies across many edges, whose normals tilt with it. Releasing those would take half its support,
    // so they keep their points and take the normal of the surface that they are part of.
    let alike = if D::Vector::AXES == 3 { Fx::from_ratio(1, 256) } else { TOLERANCE };
    let slack = space.state.settings.touch_distance() / 5;
    for index in 0..contacts.len() {
        let contact = &contacts[index];
        let tilt = |other: &Contact<D>| (other.normal - contact.normal).max_norm();
        let others =
            || contacts.iter().filter(|other| contact.is_touching() && other.is_touching() && tilt(other) > TOLERANCE);
        let hides = |other: &&Contact<D>, protrusion| hides(space, other, contact, protrusion) == Some(true);
        if others().any(|other| tilt(other) > alike && hides(&other, slack)) {
            contacts[index].clear();
        } else if let Some(surface) = others().find(|other| tilt(other) <= alike && hides(other, TOLERANCE)) {
            let (old, new) = (contact.normal, surface.normal);
            contacts[index].normal = new;
            // On a round body the point swings with the normal, or the body's spin would lift it.
            contacts[index].points.iter_mut().for_each(|point| point.anchor += (new - old) * point.anchor.dot(old));
        }
    }
}

/// Whether the piece of `hidden` lies behind the plane of `support`, but for at most `protrusion`.
fn hides<D: Dimension>(space: Space<'_, D>, support: &Contact<D>, hidden: &Contact<D>, protrusion: Fx) -> Option<bool> {
    let is_immovable = |end: &End<'_, D>| end.body.kind != BodyKind::Dynamic;
    let (ground, piece) =
        (end_of(space, support, 0).filter(is_immovable)?, end_of(space, hidden, 0).filter(is_immovable)?);
    let body = end_of(space, support, 1)?;
    let (slack, units_per_meter) = (space.state.settings.touch_distance() / 5, space.state.settings.units_per_meter);
    let gap = support.least_separation() * units_per_meter;
    if gap > hidden.least_separation() * units_per_meter + slack {
        return Some(false);
    }
    // How far a part reaches along a direction, measured from the body's origin.
    let reach = |end: &End<'_, D>, part: u32, direction: D::Vector| -> Option<Fx> {
        let pose = &end.motion.pose;
        let own = end.collider.geometry.as_ref()?.part(part, &mut None)?.support(pose.rotation.unrotate(direction));
        Some(own + (pose.position - body.motion.pose.position).dot(direction))
    };
    let plane = reach(&ground, support.key.part, support.normal)?;
    // A body that tips over the edge of its support has a corner below the plane, which can meet the next piece.
    let clearance = -reach(&body, 0, -support.normal)? - plane;
    Some(reach(&piece, hidden.key.part, support.normal)? <= plane + protrusion && clearance >= gap - slack * 5)
}
