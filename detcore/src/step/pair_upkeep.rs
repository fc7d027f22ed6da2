//! Keeps the sorted list of contacts in step with the pairs that the broad phase finds.
//!
//! Most pairs that a body finds are ones that it had. Those are looked up, so only the new ones need sorting.

use alloc::vec::Vec;
use core::ops::Range;

use super::broad_phase::{Found, Pair, find_pairs_of};
use super::budget::hold_overcrowded_bodies;
use crate::base::limits::pair_budget;
use crate::base::{Stage, Timer, growth};
use crate::edit::Editor;
use crate::geometry::Dimension;
use crate::query::Space;
use crate::solver::Contact;

#[derive(Default)]
pub(super) struct PairUpkeep {
    /// The pairs that are found, and then only those that have no contact yet.
    found: Vec<Pair>,
    /// By the slot of a second collider, where its contacts are. That of one with none may be out of date.
    groups: Vec<Range<u32>>,
    /// By contact.
    is_kept: Vec<bool>,
    /// Each run of contacts that are kept, and where it goes.
    moves: Vec<(Range<usize>, usize)>,
    /// By new pair, where it goes.
    places: Vec<usize>,
    /// The most contacts that there have been since the step reset it; `usize::MAX` once they were over the budget.
    pub(super) peak: usize,
}

impl PairUpkeep {
    /// Gives every body that needs them its pairs, and holds still those that the budget has no room for.
    pub(super) fn update<D: Dimension>(&mut self, editor: &mut Editor<'_, D>, timer: &mut Timer) {
        let budget = pair_budget(editor.state.active.len());
        if !self.update_within(budget, editor, timer) {
            hold_overcrowded_bodies(editor, budget, &mut self.found);
            self.update_within(usize::MAX, editor, timer);
            self.peak = usize::MAX;
        }
        self.peak = self.peak.max(editor.state.contacts.loose.len());
        timer.lap(Stage::BroadPhase);
    }

    /// Replaces the contacts of bodies that need new pairs, keeping those that are found again. Returns false, and
    /// leaves them, if there would be more than `most`.
    fn update_within<D: Dimension>(&mut self, most: usize, editor: &mut Editor<'_, D>, timer: &mut Timer) -> bool {
        let space = editor.space();
        if !space.state.active.iter().any(|active| active.needs_pairs) {
            return true;
        }
        let mut found = Found::up_to(most, &mut self.found);
        for active in space.state.active.iter().filter(|active| active.needs_pairs) {
            find_pairs_of(space, active, &mut found);
            timer.lap_for(|| (Stage::BroadPhase, active.id));
            if found.are_too_many() {
                return false;
            }
        }
        self.survey(space, &space.state.contacts.loose);
        let contacts = &mut editor.state.contacts.loose;
        self.keep_contacts_found_again(contacts);
        self.found.sort_unstable_by_key(|pair| pair.key.rank());
        let count = self.plan_moves(contacts);
        if count <= most {
            self.splice(contacts, count);
        }
        count <= most
    }

    /// Notes where each collider's contacts are, and keeps those whose bodies have not looked for pairs.
    fn survey<D: Dimension>(&mut self, space: Space<'_, D>, contacts: &[Contact<D>]) {
        let is_redone = |body: u32| space.mapped(body).is_some_and(|(_, active)| active.needs_pairs);
        let slot_count = space.state.colliders.slot_count() as usize;
        growth::make_room(&mut self.groups, slot_count);
        self.groups.resize(slot_count, 0..0);
        self.is_kept.clear();
        growth::make_room(&mut self.is_kept, contacts.len());
        let (mut start, mut second) = (0, 0);
        self.is_kept.extend(contacts.iter().enumerate().map(|(index, contact)| {
            start = core::hint::select_unpredictable(contact.key.second == second, start, index as u32);
            second = contact.key.second;
            self.groups[contact.colliders[1] as usize] = start..index as u32 + 1;
            !(is_redone(contact.bodies[0]) | is_redone(contact.bodies[1]))
        }));
    }

    fn keep_contacts_found_again<D: Dimension>(&mut self, contacts: &mut [Contact<D>]) {
        self.found.retain(|pair| {
            let Range { start, end } = self.groups[pair.colliders[1] as usize];
            let group = contacts.get_mut(start as usize..end as usize).unwrap_or_default();
            if group.last().is_none_or(|last| last.colliders[1] != pair.colliders[1]) {
                return true;
            }
            let Ok(place) = group.binary_search_by_key(&pair.key.rank(), |contact| contact.key.rank()) else {
                return true;
            };
            // A collider that has a new parent leaves the old one's impulses behind.
            if group[place].bodies != pair.bodies {
                group[place] = pair.contact();
            }
            self.is_kept[start as usize + place] = true;
            false
        });
    }

    /// Works out where the kept contacts and the new ones go. Returns how many there are.
    fn plan_moves<D: Dimension>(&mut self, contacts: &[Contact<D>]) -> usize {
        self.moves.clear();
        self.places.clear();
        let (mut from, mut to) = (0, 0);
        for pair in self.found.iter().map(Some).chain([None]) {
            let comes_first = |contact: &Contact<D>| pair.is_none_or(|pair| contact.key.rank() < pair.key.rank());
            let end = from + contacts[from..].partition_point(comes_first);
            while from < end {
                let run = self.is_kept[from..end].iter().take_while(|&&is_kept| is_kept).count();
                if run > 0 {
                    growth::push(&mut self.moves, (from..from + run, to));
                }
                (from, to) = (end.min(from + run + 1), to + run);
            }
            if pair.is_some() {
                growth::push(&mut self.places, to);
                to += 1;
            }
        }
        to
    }

    /// Contacts are large, so each moves at most once.
    fn splice<D: Dimension>(&self, contacts: &mut Vec<Contact<D>>, count: usize) {
        growth::make_room(contacts, count);
        contacts.extend(self.found.iter().take(count.saturating_sub(contacts.len())).map(Pair::contact));
        let forwards = self.moves.iter().filter(|(run, to)| *to < run.start);
        let backwards = self.moves.iter().rev().filter(|(run, to)| *to > run.start);
        forwards.chain(backwards).for_each(|(run, to)| contacts.copy_within(run.clone(), *to));
        contacts.truncate(count);
        self.found.iter().zip(&self.places).for_each(|(pair, &place)| contacts[place] = pair.contact());
    }
}
