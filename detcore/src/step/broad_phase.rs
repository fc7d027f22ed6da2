//! The broad phase: keeps a contact for each pair of parts whose bodies' boxes overlap.

use alloc::vec::Vec;

use detsim_fixmath::{Aabb, Pose, Rotation};

use crate::base::{Stage, Timer, growth};
use crate::geometry::Dimension;
use crate::query::Space;
use crate::solver::{Contact, PairKey};
use crate::state::{Active, Body, BodyKind, Collider, Group};

/// One part of a first collider, and a second collider. The slots are those of a [`Contact`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pair {
    pub(super) key: PairKey,
    pub(super) colliders: [u32; 2],
    pub(super) bodies: [u32; 2],
}

impl Pair {
    pub(super) fn of<D: Dimension>(contact: &Contact<D>) -> Self {
        Self { key: contact.key, colliders: contact.colliders, bodies: contact.bodies }
    }

    /// The collider, body and part of each end. A contact from a file can have outlived its colliders.
    #[inline]
    pub(super) fn parts<'w, D: Dimension>(
        &self,
        space: Space<'w, D>,
    ) -> impl Iterator<Item = (&'w Collider<D>, &'w Body<D>, u32)> {
        [(0, self.key.part), (1, 0)].into_iter().filter_map(move |(end, part)| {
            Some((space.state.colliders.get(self.colliders[end])?, &space.state.bodies[self.bodies[end]], part))
        })
    }

    pub(super) fn contact<D: Dimension>(&self) -> Contact<D> {
        Contact::new(self.key, self.colliders, self.bodies)
    }
}

/// Replaces the contacts of bodies that need new pairs, keeping those that are found again.
pub(super) fn update_pairs<D: Dimension>(
    space: Space<'_, D>,
    contacts: &mut Vec<Contact<D>>,
    found: &mut Vec<Pair>,
    timer: &mut Timer,
) {
    if space.state.active.iter().any(|active| active.needs_pairs) {
        found.clear();
        for active in space.state.active.iter().filter(|active| active.needs_pairs) {
            find_pairs_of(space, active, found);
            timer.lap_for(|| (Stage::BroadPhase, active.id));
        }
        found.sort_unstable_by_key(|pair| pair.key);
        found.dedup_by_key(|pair| pair.key);

        keep_contacts_found_again(space, contacts, found);
        insert_contacts(contacts, found);
    }
    timer.lap(Stage::BroadPhase);
}

/// Drops the contacts that are not found again, and leaves in `found` only the pairs that have none yet.
fn keep_contacts_found_again<D: Dimension>(space: Space<'_, D>, contacts: &mut Vec<Contact<D>>, found: &mut Vec<Pair>) {
    let is_redone = |body: &u32| space.mapped(*body).is_some_and(|(_, active)| active.needs_pairs);
    let (mut new, mut next) = (0, 0);
    contacts.retain_mut(|contact| {
        while let Some(&pair) = found.get(next).filter(|pair| pair.key < contact.key) {
            found[new] = pair;
            (new, next) = (new + 1, next + 1);
        }
        let Some(pair) = found.get(next).filter(|pair| pair.key == contact.key) else {
            return !contact.bodies.iter().any(is_redone);
        };
        (contact.bodies, next) = (pair.bodies, next + 1);
        true
    });
    found.drain(new..next);
}

/// Merges sorted pairs into the contacts from the back, so that each contact moves at most once.
fn insert_contacts<D: Dimension>(contacts: &mut Vec<Contact<D>>, pairs: &[Pair]) {
    let mut unmoved = contacts.len();
    growth::make_room(contacts, unmoved + pairs.len());
    contacts.extend(pairs.iter().map(Pair::contact));
    for (earlier, pair) in pairs.iter().enumerate().rev() {
        let place = contacts[..unmoved].partition_point(|contact| contact.key < pair.key);
        contacts.copy_within(place..unmoved, place + earlier + 1);
        (contacts[place + earlier], unmoved) = (pair.contact(), place);
    }
}

fn find_pairs_of<D: Dimension>(space: Space<'_, D>, active: &Active<D>, found: &mut Vec<Pair>) {
    let body = &space.state.bodies[active.body];
    // A sleeper and a kinematic body need no contact: the kinematic body wakes what it moves against.
    let is_wanted = |other: &Body<D>| body.kind == BodyKind::Dynamic || !other.is_asleep();
    let seen_by = |slot: u32, bounds: &Aabb<D::Vector>| {
        let viewer = &space.state.bodies[slot];
        seen_from(&space.motion_of(viewer).pose, bounds).union(&seen_from(&space.next_pose_of(viewer), bounds))
    };
    find_pairs(space, body, &active.bounds, is_wanted, seen_by, found);
}

/// A box of the world, in the frame of a pose.
pub(super) fn seen_from<R: Rotation>(pose: &Pose<R>, bounds: &Aabb<R::Vector>) -> Aabb<R::Vector> {
    bounds.translated(-pose.position).placed(&Pose::new(Default::default(), pose.rotation.inverse()))
}

/// Lists, in no order, the pairs of a body that lies in `bounds`.
///
/// `seen_by` takes a box of the world into the frame of the body in a slot, to find the parts of its concave shapes.
#[inline]
pub(super) fn find_pairs<D: Dimension>(
    space: Space<'_, D>,
    body: &Body<D>,
    bounds: &Aabb<D::Vector>,
    is_wanted: impl Fn(&Body<D>) -> bool,
    seen_by: impl Fn(u32, &Aabb<D::Vector>) -> Aabb<D::Vector>,
    found: &mut Vec<Pair>,
) {
    let is_dynamic = body.kind == BodyKind::Dynamic;
    let groups = if is_dynamic { Group::SOLID } else { &[Group::Movable] };
    space.colliders_in(groups, bounds, |other_slot, other, other_bounds| {
        let other_body = &space.state.bodies[other.body];
        if !body.collides_with(other_body) || !is_wanted(other_body) {
            return;
        }
        let (dynamic, passenger) = if is_dynamic { (body, other_body) } else { (other_body, body) };
        if space.state.takes_along(dynamic, passenger) {
            return;
        }
        for (own_slot, own) in space.state.colliders_of(body).filter(|(_, own)| own.geometry.is_some()) {
            if is_dynamic && (other_body.kind != BodyKind::Dynamic || other.id < own.id) {
                add_pairs([(other_slot, other), (own_slot, own)], || seen_by(other.body, bounds), found);
            } else {
                add_pairs([(own_slot, own), (other_slot, other)], || seen_by(own.body, other_bounds), found);
            }
        }
    });
}

/// Pairs the second collider with each part of the first that reaches into a box of the first's frame.
fn add_pairs<D: Dimension>(
    ends: [(u32, &Collider<D>); 2],
    local_bounds: impl FnOnce() -> Aabb<D::Vector>,
    found: &mut Vec<Pair>,
) {
    let [(first_slot, first), (second_slot, second)] = ends;
    let Some(geometry) = &first.geometry else { return };
    geometry.parts_in(local_bounds, |part, _| {
        let key = PairKey { second: second.id.order, first: first.id.order, part };
        growth::push(found, Pair { key, colliders: [first_slot, second_slot], bodies: [first.body, second.body] });
    });
}
