//! The narrow phase: recomputes the manifolds of bodies that have moved, and carries their impulses over.

use detsim_fixmath::{Fx, Pose, Rotation, Vector, fx};

use super::seams::hide_seams;
use crate::base::Stage;
use crate::base::Timer;
use crate::geometry::{ContactPoint, Convex, Dimension, is_above};
use crate::query::Space;
use crate::solver::Contact;
use crate::state::Active;
use crate::state::{Body, BodyKind, Collider, Motion};

/// Impulses carry over while the normal's cosine with the old one is above this.
const SAME_SIDE: Fx = fx!(0.9);

/// One side of a contact.
pub(super) struct End<'w, D: Dimension> {
    pub(super) body: &'w Body<D>,
    pub(super) collider: &'w Collider<D>,
    pub(super) motion: &'w Motion<D>,
}

impl<D: Dimension> End<'_, D> {
    fn velocity(&self) -> D::Vector {
        self.body.to_world_time(self.motion.linear_velocity)
    }
}

pub(super) fn update_contacts<D: Dimension>(space: Space<'_, D>, contacts: &mut [Contact<D>], timer: &mut Timer) {
    if !space.state.active.iter().any(|active| active.needs_contacts) {
        return;
    }
    let meters_per_unit = Fx::ONE / space.state.settings.units_per_meter;
    let is_stale = |body: &u32| space.mapped(*body).is_some_and(|(_, active)| active.needs_contacts);
    for group in contacts.chunk_by_mut(|a, b| a.key.second == b.key.second) {
        let mut touches_immovable = false;
        for contact in group.iter_mut().filter(|contact| contact.bodies.iter().any(is_stale)) {
            match collide(space, contact, meters_per_unit) {
                Some(is_immovable) => touches_immovable |= is_immovable,
                None if contact.is_touching() => contact.clear(),
                None => {}
            }
            timer.lap_for(|| {
                let [first, second] = contact.bodies.map(|slot| space.state.bodies.get(slot));
                let is_static = first.is_some_and(|body| body.kind == BodyKind::Static);
                let stage = if is_static { Stage::StaticContacts } else { Stage::BodyPairs };
                (stage, second.map(|body| body.id).unwrap_or_default())
            });
        }
        if touches_immovable && group.len() > 1 {
            hide_seams(space, group);
            timer.lap(Stage::StaticContacts);
        }
    }
}

/// Notes that every body's pairs and contacts are those of where it is now.
pub(super) fn mark_up_to_date<D: Dimension>(active: &mut [Active<D>]) {
    for active in active.iter_mut().filter(|active| active.needs_pairs || active.needs_contacts) {
        if active.needs_contacts {
            active.collided_pose = active.motion.pose;
        }
        (active.needs_pairs, active.needs_contacts) = (false, false);
    }
}

#[inline]
pub(super) fn end_of<'w, D: Dimension>(space: Space<'w, D>, contact: &Contact<D>, end: usize) -> Option<End<'w, D>> {
    let (body, collider) =
        (space.state.bodies.get(contact.bodies[end])?, space.state.colliders.get(contact.colliders[end])?);
    let active = space.mapped(contact.bodies[end]);
    Some(End { body, collider, motion: active.map_or(&body.motion, |(_, active)| &active.motion) })
}

/// Recomputes a manifold. Returns whether the first body is immovable, or `None` if the parts are apart.
fn collide<D: Dimension>(space: Space<'_, D>, contact: &mut Contact<D>, meters_per_unit: Fx) -> Option<bool> {
    let (first, second) = (end_of(space, contact, 0)?, end_of(space, contact, 1)?);
    let (mut room, solid) = (None, second.collider.solid()?);
    let part = first.collider.geometry.as_ref()?.part(contact.key.part, &mut room)?;
    let frame = &first.motion.pose;
    let relative = second.motion.pose.relative_to(frame);
    let slack = space.state.settings.touch_distance() / 10;
    let is_one_way = first.collider.is_one_way(contact.key.part);
    let mut manifold = part.collide(solid, &relative, contact_range(space, &first, &second, is_one_way), slack);
    if manifold.points.is_empty() {
        return None;
    }
    let normal = frame.rotation.rotate(manifold.normal);
    let was_touching = contact.is_touching() && normal.dot(contact.normal) > SAME_SIDE;
    if is_one_way && !is_solid_to(space, &first, part, &second, solid, normal, was_touching)
        || second.collider.one_way && !is_solid_to(space, &second, solid, &first, part, -normal, was_touching)
    {
        return None;
    }

    let center = second.body.center_at(&relative);
    for point in manifold.points.iter_mut() {
        let anchor = frame.rotation.rotate(point.anchor - center) * meters_per_unit;
        *point = ContactPoint { anchor, separation: point.separation * meters_per_unit, impulse: Fx::ZERO };
    }
    if !was_touching {
        contact.clear();
    }
    for old in contact.points.iter() {
        let nearest = manifold.points.iter_mut().min_by_key(|point| (point.anchor - old.anchor).length_squared());
        nearest.into_iter().for_each(|point| point.impulse += old.impulse);
    }
    (contact.normal, contact.points) = (normal, manifold.points);
    contact.measure_spread();
    contact.material =
        first.collider.material(first.body, contact.key.part).mixed_with(second.collider.material(second.body, 0));
    Some(first.body.kind != BodyKind::Dynamic)
}

/// How near two parts must be for the solver to see them. It is further for what nothing else would stop in
/// time: a kinematic body, which is not swept, and a one-way shape, which is no longer solid once it is entered.
fn contact_range<D: Dimension>(
    space: Space<'_, D>,
    first: &End<'_, D>,
    second: &End<'_, D>,
    first_is_one_way: bool,
) -> Fx {
    let mut range = space.state.settings.speculative_distance();
    if first.body.kind.moves_kinematically() {
        let (now, next) = (&first.motion.pose, space.next_pose_of(first.body));
        range += now.position.distance_to(next.position)
            + now.rotation.chord_to(next.rotation) * first.body.extent.turning_reach;
    }
    if first_is_one_way || second.collider.one_way {
        let travel = space.state.settings.per_tick(second.velocity().distance_to(first.velocity()));
        // A body at twice the speed that is swept is left to its sweep: an impact late in the step would spin it.
        let is_swept = first.body.kind == BodyKind::Static
            && !second.collider.one_way
            && (space.state.settings.enable_continuous || second.body.rigid.ccd)
            && travel > second.body.extent.inner_radius;
        range += if is_swept { Fx::ZERO } else { travel };
    }
    range
}

/// Whether a body is moving up relative to a one-way shape.
pub(super) fn rises<D: Dimension>(space: Space<'_, D>, platform: &End<'_, D>, other: &End<'_, D>) -> bool {
    let up = platform.motion.pose.rotation.rotate(platform.collider.up);
    (other.velocity() - platform.velocity()).dot(up) > space.state.settings.units_per_meter / 20
}

/// Whether a one-way part is solid to another, given the normal that points from it to the other.
pub(super) fn is_solid_to<D: Dimension>(
    space: Space<'_, D>,
    platform: &End<'_, D>,
    part: &D::Convex,
    other: &End<'_, D>,
    other_part: &D::Convex,
    normal: D::Vector,
    was_touching: bool,
) -> bool {
    // A character's own trace has decided. If that takes it through, it must not drag a dynamic platform along.
    if other.body.kind == BodyKind::Character
        && platform.body.kind == BodyKind::Dynamic
        && other.body.mask & platform.body.layer != 0
    {
        let next = space.next_pose_of(other.body).relative_to(&platform.motion.pose);
        if !is_above::<D>(part, platform.collider.up, other_part, &next, space.state.settings.touch_distance() * 2) {
            return false;
        }
    }
    let up = platform.motion.pose.rotation.rotate(platform.collider.up);
    let relative: Pose<D::Rotation> = other.motion.pose.relative_to(&platform.motion.pose);
    // A body that has come to rest on it has sunk a little, unlike one that is on its way up through it.
    let sinking = if rises(space, platform, other) { Fx::ZERO } else { space.state.settings.touch_distance() * 2 };
    let facing = normal.dot(up);
    was_touching && facing > Fx::HALF
        || facing.is_positive() && is_above::<D>(part, platform.collider.up, other_part, &relative, sinking)
}
