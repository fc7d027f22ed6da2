//! The broad phase: keeps a contact for each pair of parts whose bodies' boxes overlap.

use alloc::vec::Vec;

use detsim_fixmath::{Aabb, Pose, Rotation};

use crate::base::{Stage, Timer, growth};
use crate::geometry::Dimension;
use crate::query::Space;
use crate::solver::{Contact, PairKey};
use crate::state::{Active, BodyKind, Collider, Group};

#[derive(Clone, Copy)]
pub(super) struct Pair {
    key: PairKey,
    colliders: [u32; 2],
    bodies: [u32; 2],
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
            find_pairs(space, active, found);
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
    let fresh = |pair: &Pair| Contact::new(pair.key, pair.colliders, pair.bodies);

    let mut unmoved = contacts.len();
    growth::make_room(contacts, unmoved + pairs.len());
    contacts.extend(pairs.iter().map(fresh));
    for (earlier, pair) in pairs.iter().enumerate().rev() {
        let place = contacts[..unmoved].partition_point(|contact| contact.key < pair.key);
        contacts.copy_within(place..unmoved, place + earlier + 1);
        (contacts[place + earlier], unmoved) = (fresh(pair), place);
    }
}

fn find_pairs<D: Dimension>(space: Space<'_, D>, active: &Active<D>, found: &mut Vec<Pair>) {
    let body = &space.state.bodies[active.body];
    let is_dynamic = body.kind == BodyKind::Dynamic;
    let groups = if is_dynamic { Group::SOLID } else { &[Group::Movable] };
    space.colliders_in(groups, &active.bounds, |other_slot, other, other_bounds| {
        let other_body = &space.state.bodies[other.body];
        // A sleeper and a kinematic body need no contact: the kinematic body wakes what it moves against.
        if !body.collides_with(other_body) || !is_dynamic && other_body.is_asleep() {
            return;
        }
        for (own_slot, own) in space.state.colliders_of(body).filter(|(_, own)| own.geometry.is_some()) {
            if is_dynamic && (other_body.kind != BodyKind::Dynamic || other.id < own.id) {
                add_pairs(space, [(other_slot, other), (own_slot, own)], &active.bounds, found);
            } else {
                add_pairs(space, [(own_slot, own), (other_slot, other)], other_bounds, found);
            }
        }
    });
}

/// Pairs the second collider, whose body lies in `bounds`, with each part of the first that reaches there.
fn add_pairs<D: Dimension>(
    space: Space<'_, D>,
    ends: [(u32, &Collider<D>); 2],
    bounds: &Aabb<D::Vector>,
    found: &mut Vec<Pair>,
) {
    let [(first_slot, first), (second_slot, second)] = ends;
    let Some(geometry) = &first.geometry else { return };
    let local_bounds = || {
        let body = &space.state.bodies[first.body];
        let seen_from = |pose: &Pose<D::Rotation>| {
            bounds.translated(-pose.position).placed(&Pose::new(Default::default(), pose.rotation.inverse()))
        };
        seen_from(&space.motion_of(body).pose).union(&seen_from(&space.next_pose_of(body)))
    };
    geometry.parts_in(local_bounds, |part, _| {
        let key = PairKey { second: second.id.order, first: first.id.order, part };
        growth::push(found, Pair { key, colliders: [first_slot, second_slot], bodies: [first.body, second.body] });
    });
}
