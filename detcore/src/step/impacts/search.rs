//! Finds impacts, and hands them out in order of time.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::Reverse;

use detsim_fixmath::{Aabb, Fx, Vector};

use crate::base::{Stage, Timer};
use crate::edit::Editor;
use crate::geometry::{Dimension, HitDepth, length_bound};
use crate::query::Space;
use crate::solver::Contact;
use crate::state::BodyKind;
use crate::step::broad_phase::{Found, Pair, find_pairs, seen_in_motion};
use crate::step::links::Links;
use crate::step::paths::{Path, Paths};
use crate::step::sweeps::{
    Depths, bounce_threshold, is_bouncy, is_either_fast, is_in_crowd, is_one_way, is_uneven, last_axis, may_close,
    may_meet, sweep_pair,
};

/// A kinematic body wakes the sleepers where it starts and ends. That misses some if it turns more radians.
const MOST_UNSEEN_TURN: Fx = Fx::from_ratio(1, 16);

/// After this many impacts in a step, a body's hits grow coarser.
const FINE_IMPACTS: u8 = 24;

/// The order is that of time, and then of creation numbers, so neither slots nor trees can affect it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Impact {
    /// As a fraction of the step.
    pub(super) time: Fx,
    pub(super) pair: Pair,
    /// Those of the paths that it was found on.
    versions: [u32; 2],
    pub(super) retries: u8,
    /// How much deeper than before the pair has gone.
    pub(super) depth: Fx,
}

#[derive(Default)]
pub(super) struct Queue {
    impacts: BinaryHeap<Reverse<Impact>>,
    pairs: Vec<Pair>,
    /// The bodies that go where the broad phase has not looked.
    strays: Vec<u32>,
}

impl Queue {
    pub(super) fn is_empty(&self) -> bool {
        self.impacts.is_empty()
    }

    /// Adds an impact at the start of the step.
    pub(super) fn push_at_start(&mut self, pair: Pair, depth: Fx) {
        self.impacts.push(Reverse(Impact { time: Fx::ZERO, pair, versions: [0; 2], retries: 0, depth }));
    }

    /// The earliest impact whose bodies are still on the paths that lead to it.
    pub(super) fn next_valid<D: Dimension>(&mut self, space: Space<'_, D>, paths: &Paths<D>) -> Option<Impact> {
        let is_valid =
            |impact: &Impact| paths.of_ends(space, impact.pair.bodies).map(|path| path.version) == impact.versions;
        core::iter::from_fn(|| self.impacts.pop()).map(|Reverse(impact)| impact).find(is_valid)
    }

    /// Sweeps every pair along the paths that the solver gave.
    pub(super) fn sweep_all<D: Dimension>(
        &mut self,
        editor: &mut Editor<'_, D>,
        links: &Links,
        paths: &Paths<D>,
        timer: &mut Timer,
    ) {
        let (space, unnoticed_drift) = (editor.space(), editor.state.settings.touch_distance() * 2);
        let mut lap =
            |contact: &Contact<D>| timer.lap_for(|| (Stage::Sweeps, space.state.bodies[contact.bodies[1]].id));
        for link in links.touching() {
            let (contact, ends) = (&space.state.contacts.loose[link.contact as usize], paths.of_link(link));
            if is_either_fast(ends) && self.sweep_touching(space, paths, contact, ends) {
                lap(contact);
            }
        }
        for link in links.apart() {
            let (contact, ends) = (&space.state.contacts.loose[link.contact as usize], paths.of_link(link));
            // The clearance is from when the contact last followed its bodies, and each may have drifted since.
            let clearance = contact.clearance - unnoticed_drift;
            if is_either_fast(ends) && may_close(space, ends, contact.normal, clearance) {
                self.sweep_apart(space, paths, contact, clearance);
                lap(contact);
            }
        }

        let mut strays = core::mem::take(&mut self.strays);
        for (index, path) in paths.list.iter().enumerate().filter(|(_, path)| path.is_fast && !path.is_on_course) {
            let body = &editor.state.bodies[path.body];
            if body.kind == BodyKind::Dynamic {
                // The solver, or a great force, may throw a body out of the box that was fitted to it.
                let bounds = path.bounds_from(body, Fx::ZERO);
                if !editor.state.active[index].bounds.encloses(&bounds) {
                    editor.widen_bounds(path.body, &bounds);
                    strays.push(path.body);
                }
            } else if swings_unseen(editor.space(), path) {
                strays.push(path.body);
            }
        }
        let space = editor.space();
        for slot in strays.drain(..) {
            let has_no_contact =
                |pair: &Pair| space.state.contacts.loose.binary_search_by_key(&pair.key, |own| own.key).is_err();
            // A kinematic body has its contacts with all that is awake.
            let is_dynamic = space.state.bodies[slot].kind == BodyKind::Dynamic;
            let may_be_unseen = |pair: &Pair| is_dynamic || space.state.bodies[pair.bodies[1]].is_asleep();
            self.sweep_body(space, paths, slot, Fx::ZERO, |pair| may_be_unseen(pair) && has_no_contact(pair));
            timer.lap_for(|| (Stage::Sweeps, space.state.bodies[slot].id));
        }
        self.strays = strays;
    }

    /// Sweeps the rest of the paths that have changed at some `time`.
    pub(super) fn sweep_changed<D: Dimension>(
        &mut self,
        editor: &mut Editor<'_, D>,
        paths: &Paths<D>,
        changed: &[u32],
        time: Fx,
    ) {
        for &slot in changed {
            let bounds = paths.of(editor.space(), slot).bounds_from(&editor.state.bodies[slot], time);
            editor.widen_bounds(slot, &bounds);
        }
        for (done, &slot) in changed.iter().enumerate() {
            let is_new = |pair: &Pair| !pair.bodies.iter().any(|body| changed[..done].contains(body));
            self.sweep_body(editor.space(), paths, slot, time, is_new);
        }
    }

    /// Sweeps on past an impact that changed nothing, such as one with a hidden seam.
    pub(super) fn retry<D: Dimension>(&mut self, space: Space<'_, D>, paths: &Paths<D>, impact: &Impact) {
        let [first, second] = impact.pair.bodies.map(|slot| paths.of(space, slot));
        let ends = [&*first, &*second];
        let most = Depths::of(&space.state.settings, ends).size / 4;
        let depth = HitDepth { sunk: Fx::ZERO, beyond: (impact.depth * 2).min(most) };
        if let Some(time) = sweep_pair(space, &impact.pair, ends, impact.time, D::Vector::ZERO, depth) {
            self.impacts.push(Reverse(Impact { time, retries: impact.retries + 1, depth: depth.beyond, ..*impact }));
        }
    }

    /// Sweeps a contact that has no points, and whose bodies may close its `clearance`.
    fn sweep_apart<D: Dimension>(
        &mut self,
        space: Space<'_, D>,
        paths: &Paths<D>,
        contact: &Contact<D>,
        clearance: Fx,
    ) {
        let (pair, first, second) =
            (Pair::of(contact), paths.of(space, contact.bodies[0]), paths.of(space, contact.bodies[1]));
        let ends = [&*first, &*second];
        if contact.clearance.is_negative() {
            let depths = Depths::of(&space.state.settings, paths.of_ends(space, pair.bodies));
            if contact.clearance < -depths.dent {
                // It was withheld for its bounce, and is too deep to go any further.
                return self.push_at_start(pair, depths.hit);
            }
        }
        let depth = hit_depth(space, &pair, ends);
        if !contact.clearance.is_positive() || may_close(space, ends, contact.normal, clearance + depth.beyond) {
            self.sweep(space, &pair, ends, Fx::ZERO, contact.normal, depth);
        }
    }

    /// The solver follows a contact's points along their tangents, so a turning body can go deeper than it knows.
    /// Returns whether that took any geometry.
    #[inline]
    fn sweep_touching<D: Dimension>(
        &mut self,
        space: Space<'_, D>,
        paths: &Paths<D>,
        contact: &Contact<D>,
        ends: [&Path<D>; 2],
    ) -> bool {
        let settings = &space.state.settings;
        let depths = Depths::of(settings, ends);
        let beyond = if is_in_crowd(ends) {
            rough_depth(ends, contact.is_one_way, &depths).max(depths.dent)
        } else {
            depths.dent
        };
        if !may_close(space, ends, contact.normal, beyond) {
            return false;
        }
        let sunk = (-contact.least_separation() * settings.units_per_meter).clamp(Fx::ZERO, depths.size / 2);
        let (first, second) = (paths.of(space, contact.bodies[0]), paths.of(space, contact.bodies[1]));
        self.sweep(space, &Pair::of(contact), [&first, &second], Fx::ZERO, contact.normal, HitDepth { sunk, beyond });
        true
    }

    /// Sweeps a body against all that it may meet from `start` on.
    fn sweep_body<D: Dimension>(
        &mut self,
        space: Space<'_, D>,
        paths: &Paths<D>,
        slot: u32,
        start: Fx,
        is_wanted: impl Fn(&Pair) -> bool,
    ) {
        let body = &space.state.bodies[slot];
        let bounds = paths.of(space, slot).bounds_from(body, start);
        let seen_by = |viewer, bounds: &Aabb<D::Vector>| seen_along(&paths.of(space, viewer), start, bounds);
        let mut pairs = core::mem::take(&mut self.pairs);
        find_pairs(space, body, &bounds, |_, _| true, seen_by, &mut Found::all(&mut pairs));
        for pair in pairs.iter().filter(|pair| is_wanted(pair) && may_meet(space, paths, pair, start)) {
            let (first, second) = (paths.of(space, pair.bodies[0]), paths.of(space, pair.bodies[1]));
            let ends = [&*first, &*second];
            self.sweep(space, pair, ends, start, last_axis(space, pair), hit_depth(space, pair, ends));
        }
        self.pairs = pairs;
    }

    /// Queues the impact of a pair, if it has one.
    fn sweep<D: Dimension>(
        &mut self,
        space: Space<'_, D>,
        pair: &Pair,
        ends: [&Path<D>; 2],
        start: Fx,
        hint: D::Vector,
        depth: HitDepth,
    ) {
        if let Some(time) = sweep_pair(space, pair, ends, start, hint, depth) {
            let versions = ends.map(|path| path.version);
            self.impacts.push(Reverse(Impact { time, pair: *pair, versions, retries: 0, depth: depth.beyond }));
        }
    }
}

/// How much deeper than it is a pair in a crowd may go. There, sweeps only keep bodies from passing through each other,
/// and the solver puts the rest right in the next step.
#[inline]
fn rough_depth<D: Dimension>(ends: [&Path<D>; 2], is_one_way: bool, depths: &Depths) -> Fx {
    // Any deeper, a body could slip through a one-way shape, or trip on a seam of the ground. A limb that trips is no
    // loss, and each of its impacts would be solved for its whole ragdoll.
    if is_uneven(ends) || is_one_way {
        depths.dent / 2
    } else if ends[0].is_movable() {
        depths.size / 2
    } else if ends[1].is_jointed {
        depths.size / 4
    } else {
        (depths.dent * 2).min(depths.size / 8)
    }
}

/// That of a pair which the solver has not seen.
fn hit_depth<D: Dimension>(space: Space<'_, D>, pair: &Pair, ends: [&Path<D>; 2]) -> HitDepth {
    let depths = Depths::of(&space.state.settings, ends);
    let sunk = if ends[0].is_movable() { Fx::ZERO } else { ends[1].sunk };
    let is_asleep = |&slot: &u32| space.state.bodies[slot].is_asleep();
    if is_in_crowd(ends) && !pair.bodies.iter().any(is_asleep) {
        let speed = length_bound(ends[1].trajectory.travel - ends[0].trajectory.travel) * space.state.settings.rate();
        let bounces = speed > bounce_threshold(space, pair.bodies) * space.state.settings.units_per_meter
            && is_bouncy(space, pair);
        return HitDepth {
            sunk,
            beyond: if bounces { depths.dent } else { rough_depth(ends, is_one_way(space, pair), &depths) },
        };
    }
    // A body that is pushed round a curve strikes it again and again. Coarser hits make its impacts last the step.
    let excess = i32::from(ends[0].impacts.max(ends[1].impacts).saturating_sub(FINE_IMPACTS));
    HitDepth { sunk, beyond: (depths.hit * (1 + excess * excess / 16)).min(depths.size / 4) }
}

/// Whether a kinematic body turns so as to meet sleepers, with which it has no contacts.
fn swings_unseen<D: Dimension>(space: Space<'_, D>, path: &Path<D>) -> bool {
    space.state.sleeper_count > 0 && length_bound(path.trajectory.turn) > MOST_UNSEEN_TURN
}

/// A box of the world, as a body sees it from anywhere on the rest of its path.
fn seen_along<D: Dimension>(path: &Path<D>, start: Fx, bounds: &Aabb<D::Vector>) -> Aabb<D::Vector> {
    let (trajectory, left) = (&path.trajectory, Fx::ONE - start);
    seen_in_motion(&trajectory.pose_at(start), (trajectory.travel * left, trajectory.turn * left), bounds)
}
