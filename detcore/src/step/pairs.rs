//! The broad phase: keeps a contact for each pair of parts whose bodies' boxes overlap.

use alloc::vec::Vec;

use detsim_fixmath::{Aabb, Pose, Rotation};

use crate::model::{Active, BodyKind, Collider, Contact, Group, PairKey};
use crate::{Dimension, Stage, World, growth};

#[derive(Clone, Copy)]
pub(super) struct Pair {
    key: PairKey,
    colliders: [u32; 2],
    bodies: [u32; 2],
}

impl<D: Dimension> World<D> {
    /// Replaces the contacts of bodies that need new pairs, keeping those that are found again.
    pub(super) fn update_pairs(&mut self) {
        self.map_active();
        if !self.active.iter().any(|active| active.needs_pairs) {
            return;
        }
        let mut found = core::mem::take(&mut self.scratch.pairs);
        found.clear();
        for active in self.active.iter().filter(|active| active.needs_pairs) {
            self.find_pairs(active, &mut found);
            self.scratch.timer.lap_for(|| (Stage::BroadPhase, active.id));
        }
        found.sort_unstable_by_key(|pair| pair.key);
        found.dedup_by_key(|pair| pair.key);

        self.keep_contacts_found_again(&mut found);
        self.insert_contacts(&found);
        self.active.iter_mut().for_each(|active| active.needs_pairs = false);
        self.scratch.pairs = found;
    }

    /// Drops the contacts that are not found again, and leaves in `found` only the pairs that have none yet.
    fn keep_contacts_found_again(&mut self, found: &mut Vec<Pair>) {
        let map = &self.scratch.active_map;
        let is_redone = |body: &u32| map.get(&self.active, *body).is_some_and(|(_, active)| active.needs_pairs);
        let (mut new, mut next) = (0, 0);
        self.contacts.retain_mut(|contact| {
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
    fn insert_contacts(&mut self, pairs: &[Pair]) {
        let fresh = |pair: &Pair| Contact::new(pair.key, pair.colliders, pair.bodies);
        let contacts = &mut self.contacts;
        let mut unmoved = contacts.len();
        growth::make_room(contacts, unmoved + pairs.len());
        contacts.extend(pairs.iter().map(fresh));
        for (earlier, pair) in pairs.iter().enumerate().rev() {
            let place = contacts[..unmoved].partition_point(|contact| contact.key < pair.key);
            contacts.copy_within(place..unmoved, place + earlier + 1);
            (contacts[place + earlier], unmoved) = (fresh(pair), place);
        }
    }

    fn find_pairs(&self, active: &Active<D>, found: &mut Vec<Pair>) {
        let body = &self.bodies[active.body];
        let is_dynamic = body.kind == BodyKind::Dynamic;
        let groups = if is_dynamic { Group::SOLID } else { &[Group::Movable] };
        self.colliders_in(groups, &active.bounds, |other_slot, other, other_bounds| {
            let other_body = &self.bodies[other.body];
            // A sleeper and a steered body need no contact: the steered body wakes what it moves against.
            if !body.collides_with(other_body) || !is_dynamic && other_body.is_asleep() {
                return;
            }
            for (own_slot, own) in self.colliders_of(body).filter(|(_, own)| own.geometry.is_some()) {
                if is_dynamic && (other_body.kind != BodyKind::Dynamic || other.id < own.id) {
                    self.add_pairs([(other_slot, other), (own_slot, own)], &active.bounds, found);
                } else {
                    self.add_pairs([(own_slot, own), (other_slot, other)], other_bounds, found);
                }
            }
        });
    }

    /// Pairs the second collider, whose body lies in `bounds`, with each part of the first that reaches there.
    fn add_pairs(&self, ends: [(u32, &Collider<D>); 2], bounds: &Aabb<D::Vector>, found: &mut Vec<Pair>) {
        let [(first_slot, first), (second_slot, second)] = ends;
        let Some(geometry) = &first.geometry else { return };
        let local_bounds = || {
            let body = &self.bodies[first.body];
            let seen_from = |pose: &Pose<D::Rotation>| {
                bounds.translated(-pose.position).placed(&Pose::new(Default::default(), pose.rotation.inverse()))
            };
            seen_from(&self.motion_of(body).pose).union(&seen_from(&self.next_pose_of(body)))
        };
        geometry.parts_in(local_bounds, |part, _| {
            let key = PairKey { second: second.id.order, first: first.id.order, part };
            growth::push(found, Pair { key, colliders: [first_slot, second_slot], bodies: [first.body, second.body] });
        });
    }
}
