//! Keeps the depths of a body's impacts from adding up.
//!
//! A sweep counts only what is deeper than the overlap it starts from. So each impact leaves a pair a little deeper,
//! and a body that is battered against a wall would work its way through.

use detsim_fixmath::{Fx, Vector};

use super::cluster::Cluster;
use super::search::Impact;
use crate::geometry::Dimension;
use crate::query::Space;
use crate::solver::Contact;
use crate::state::BodyKind;
use crate::step::paths::Paths;

/// The first few impacts may stay as deep as they are. That keeps a landed body touching.
const IMPACTS_BEFORE_SHIFT: u8 = 2;

/// Moves the bodies whose paths an impact has `changed` back out, and notes how deep that leaves them.
pub(super) fn limit_depths<D: Dimension>(
    space: Space<'_, D>,
    paths: &mut Paths<D>,
    cluster: &Cluster<D>,
    impact: &Impact,
    changed: &[u32],
) {
    for (contact, ends) in &cluster.contacts {
        let [first, second] = ends.map(|end| &cluster.members[end]);
        let moves_first = first.is_movable && (!second.is_movable || first.path.mass < second.path.mass);
        let (lighter, way_out) = if moves_first { (first, -contact.normal) } else { (second, contact.normal) };
        let slot = lighter.path.body;
        if !changed.contains(&slot) {
            continue;
        }
        let path = paths.edit(space, slot);
        let shifted = (path.trajectory.pose.position - lighter.motion.pose.position).dot(way_out);
        let depth = -contact.least_separation() * space.state.settings.units_per_meter - shifted;

        let mut shift = Fx::ZERO;
        let is_due = contact.key == impact.pair.key && lighter.path.impacts >= IMPACTS_BEFORE_SHIFT;
        if is_due && !cluster.contacts.iter().any(|(other, _)| is_in_the_way(other, slot, way_out)) {
            shift = depth.clamp(Fx::ZERO, impact.depth);
        }
        // Whatever is in the way, a body's center stays well on its own side of static geometry.
        if space.state.bodies[contact.bodies[0]].kind == BodyKind::Static {
            shift = shift.max((depth - path.size / 2).min(path.size / 2));
        }
        path.trajectory.pose.position += space.state.bodies[slot].rigid.locks().free_linear(way_out * shift);
        if !first.path.is_movable() {
            path.sunk = path.sunk.max((depth - shift).min(path.size / 2));
        }
    }
}

fn is_in_the_way<D: Dimension>(contact: &Contact<D>, slot: u32, direction: D::Vector) -> bool {
    let push = if contact.bodies[1] == slot { contact.normal } else { -contact.normal };
    contact.bodies.contains(&slot) && push.dot(direction) < -Fx::HALF
}
