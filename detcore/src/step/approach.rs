//! Decides, before the solver runs, which contacts it should see.
//!
//! To the solver a contact is an endless plane. That is right for bodies that lie against each other, and wrong for a
//! body that flies by. So a pair that is about to meet at speed is *withheld*, and left to the sweeps, which find out
//! whether it really does. In a crowd an impact concerns too many bodies to be taken alone. There the pair is swept
//! now, and the manifold of a hit is *carried back* to the start of the step, for the solver to stop.

use alloc::vec::Vec;

use detsim_fixmath::{Fx, Vector};

use super::broad_phase::Pair;
use super::links::Links;
use super::narrow_phase::collide;
use super::paths::{Path, Paths, relative_pace};
use super::seams::hide_seams;
use super::sweeps::{
    Depths, bounce_threshold, is_bouncy, is_either_fast, is_in_crowd, is_uneven, may_close, sweep_pair,
};
use crate::base::{Stage, Timer, growth};
use crate::geometry::{Dimension, HitDepth, length_bound};
use crate::query::Space;
use crate::solver::Contact;

/// How many of its widths a jointed body may close by in a step, and be left to the solver. It gets more substeps there.
const JOINTED_WIDTHS: i32 = 4;

#[derive(Default)]
pub(super) struct ApproachScratch<D: Dimension> {
    /// The contacts of one collider that are predicted to hit something immovable, by their place in its group.
    hits: Vec<usize>,
    at_impact: Vec<Contact<D>>,
    verdicts: Vec<(usize, Verdict)>,
}

/// What to do with a contact.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Keep,
    Withhold,
    /// Withhold it, unless it is predicted to hit.
    Predict,
}

pub(super) fn divide_contacts<D: Dimension>(
    space: Space<'_, D>,
    contacts: &mut [Contact<D>],
    links: &mut Links,
    paths: &mut Paths<D>,
    scratch: &mut ApproachScratch<D>,
    timer: &mut Timer,
) {
    if !paths.any_is_fast() {
        return;
    }
    paths.mark_crowds(space, contacts, links);
    let mut verdicts = core::mem::take(&mut scratch.verdicts);
    judge_all(space, contacts, links, paths, &mut verdicts);
    let mut rest = &verdicts[..];
    while let Some(&(first, _)) = rest.first() {
        let collider = contacts[first].key.second;
        let before = contacts[..first].iter().rev().take_while(|own| own.key.second == collider).count();
        let end = first + contacts[first..].iter().take_while(|own| own.key.second == collider).count();
        let (own, others) = rest.split_at(rest.partition_point(|&(index, _)| index < end));
        let by_place = own.iter().map(|&(index, verdict)| (index + before - first, verdict));
        withhold_and_predict(space, &mut contacts[first - before..end], by_place, paths, scratch);
        rest = others;
    }
    if !verdicts.is_empty() {
        links.divide(contacts);
    }
    scratch.verdicts = verdicts;
    timer.lap(Stage::Sweeps);
}

/// Lists, in order, the contacts that are not simply kept.
fn judge_all<D: Dimension>(
    space: Space<'_, D>,
    contacts: &[Contact<D>],
    links: &Links,
    paths: &Paths<D>,
    verdicts: &mut Vec<(usize, Verdict)>,
) {
    verdicts.clear();
    for link in links.touching() {
        let (index, ends) = (link.contact as usize, paths.of_link(link));
        let verdict = if is_either_fast(ends) { judge_near(space, &contacts[index], ends) } else { Verdict::Keep };
        if verdict != Verdict::Keep {
            growth::push(verdicts, (index, verdict));
        }
    }
    for link in links.apart() {
        let (index, ends) = (link.contact as usize, paths.of_link(link));
        if is_either_fast(ends) && needs_prediction(space, &contacts[index], ends) {
            growth::push(verdicts, (index, Verdict::Predict));
        }
    }
    verdicts.sort_unstable_by_key(|&(index, _)| index);
}

/// Carries out the verdicts on some of one collider's contacts, which are given by their places in its `group`.
fn withhold_and_predict<D: Dimension>(
    space: Space<'_, D>,
    group: &mut [Contact<D>],
    verdicts: impl Iterator<Item = (usize, Verdict)>,
    paths: &mut Paths<D>,
    scratch: &mut ApproachScratch<D>,
) {
    let mut first_hit = Fx::MAX;
    scratch.hits.clear();
    for (place, verdict) in verdicts {
        let contact = &mut group[place];
        if contact.is_touching() {
            contact.release(contact.normal, contact.least_separation() * space.state.settings.units_per_meter);
        }
        for slot in contact.bodies {
            paths.index_of(space, slot).into_iter().for_each(|index| paths.list[index].has_passing_contact = true);
        }
        if verdict == Verdict::Withhold {
            continue;
        }
        let Some(time) = predict_hit(space, group, place, paths) else { continue };
        if paths.of_ends(space, group[place].bodies)[0].is_movable() {
            let at_impact = contact_at(space, &group[place], paths, time);
            carry_back(space, &at_impact, time, paths, &mut group[place]);
        } else {
            first_hit = first_hit.min(time);
            growth::push(&mut scratch.hits, place);
        }
    }
    if !scratch.hits.is_empty() {
        carry_first_hits_back(space, group, first_hit, paths, scratch);
    }
}

/// Judges a contact that has no points.
#[inline]
fn needs_prediction<D: Dimension>(space: Space<'_, D>, contact: &Contact<D>, ends: [&Path<D>; 2]) -> bool {
    // The solver has no place for a sleeper.
    let are_awake = || contact.bodies.iter().all(|&slot| !space.state.bodies[slot].is_asleep());
    (ends[0].is_crowded | ends[1].is_crowded)
        && may_close(space, ends, contact.normal, contact.clearance)
        && suits_solver(ends, contact.normal)
        && are_awake()
        && !is_bouncy(space, &Pair::of(contact))
}

/// Judges a contact that has points.
#[inline]
fn judge_near<D: Dimension>(space: Space<'_, D>, contact: &Contact<D>, ends: [&Path<D>; 2]) -> Verdict {
    let (settings, bounces) = (&space.state.settings, contact.material.bounce.is_positive());
    if !bounces && contact.is_loaded() && is_in_crowd(ends) {
        return Verdict::Keep;
    }
    let approach = approach_in_step(contact, ends, settings.units_per_meter);
    if approach == Fx::ZERO {
        return Verdict::Keep;
    }
    // Gravity may yet add the rest of the speed that bounces.
    let blow = settings.per_tick(bounce_threshold(space, contact.bodies) * settings.units_per_meter);
    if bounces && approach > blow * 3 / 4 {
        return Verdict::Withhold;
    }
    // A contact that bears a load goes on bearing it, unless it gets a blow, as from a lift that starts.
    let (depths, gap) = (Depths::of(settings, ends), contact.least_separation() * settings.units_per_meter);
    if gap < -depths.dent || contact.is_loaded() && approach <= blow {
        return Verdict::Keep;
    }

    // The plane holds good only as far as the body stays over the same part of the surface.
    let slide = length_bound(relative_pace(ends, D::Vector::ZERO).slide(contact.normal)) + ends[1].swing;
    let harmless_slide = match (is_in_crowd(ends), ends[0].is_movable()) {
        (true, true) => depths.size,
        (true, false) => depths.dent,
        (false, _) => depths.hit,
    };
    let may_miss = gap > depths.hit && slide > harmless_slide;
    match (suits_solver(ends, contact.normal), may_miss) {
        (true, true) => Verdict::Predict,
        (true, false) => Verdict::Keep,
        (false, _) if may_miss || approach > blow => Verdict::Withhold,
        (false, _) => Verdict::Keep,
    }
}

/// The fastest approach of the points that the solver might act on, in units per step; 0 if there are none.
#[inline]
fn approach_in_step<D: Dimension>(contact: &Contact<D>, ends: [&Path<D>; 2], units_per_meter: Fx) -> Fx {
    let approaches = contact.points.iter().filter_map(|point| {
        let closing = -relative_pace(ends, point.anchor * units_per_meter).dot(contact.normal);
        // The solver's last pass looks beyond the step. And a bounce must not be lost to a point that gravity brings in.
        (contact.material.bounce.is_positive() || closing * 2 > point.separation * units_per_meter).then_some(closing)
    });
    approaches.fold(Fx::ZERO, Fx::max)
}

/// Whether an impact between two bodies is better left to the solver.
#[inline]
fn suits_solver<D: Dimension>(ends: [&Path<D>; 2], normal: D::Vector) -> bool {
    let [first, second] = ends;
    if !ends.iter().any(|path| path.is_crowded && path.is_movable()) || is_uneven(ends) {
        return false;
    }
    // The solver takes the first body's lever arm from where the two are now, so they must not move far.
    let has_arm = first.is_movable() || first.trajectory.turn != D::Angular::ZERO;
    let widths = if first.is_jointed || second.is_jointed { JOINTED_WIDTHS } else { 1 };
    let (pace, most) = (relative_pace(ends, D::Vector::ZERO), first.size.min(second.size) * (2 * widths));
    // Nor can its contacts, which are soft, stop a body that closes by more than its width in a step.
    if has_arm { length_bound(pace) <= most } else { -pace.dot(normal) <= most }
}

/// When one of a collider's contacts hits, if both bodies go on as they are.
fn predict_hit<D: Dimension>(space: Space<'_, D>, group: &[Contact<D>], place: usize, paths: &Paths<D>) -> Option<Fx> {
    let (contact, settings) = (&group[place], &space.state.settings);
    let (first, second) = (paths.of(space, contact.bodies[0]), paths.of(space, contact.bodies[1]));
    let ends = [&*first, &*second];
    let depths = Depths::of(settings, ends);
    let mut sunk = Fx::ZERO;
    if !ends[0].is_movable() {
        let deepest = group.iter().map(Contact::least_separation).min().unwrap_or_default().min(Fx::ZERO);
        sunk = (-deepest * settings.units_per_meter).min(depths.dent);
    }
    let depth = HitDepth { sunk, beyond: depths.hit };
    sweep_pair(space, &Pair::of(contact), ends, Fx::ZERO, contact.normal, depth)
}

fn contact_at<D: Dimension>(space: Space<'_, D>, contact: &Contact<D>, paths: &Paths<D>, time: Fx) -> Contact<D> {
    let mut fresh = Pair::of(contact).contact();
    if let [Some(first), Some(second)] = [0, 1].map(|end| paths.end_at(space, contact, end, time)) {
        collide(space, &[first, second], &mut fresh, Fx::ONE / space.state.settings.units_per_meter);
    }
    fresh
}

/// Makes a contact of the manifold at an impact, with each gap as much wider as it closes until then.
fn carry_back<D: Dimension>(
    space: Space<'_, D>,
    at_impact: &Contact<D>,
    time: Fx,
    paths: &Paths<D>,
    contact: &mut Contact<D>,
) {
    if !at_impact.is_touching() {
        return;
    }
    let (ends, units_per_meter) = (paths.of_ends(space, contact.bodies), space.state.settings.units_per_meter);
    // It is good for this step alone.
    *contact = Contact { drift: Fx::MAX, ..*at_impact };
    for point in contact.points.iter_mut() {
        let closing = -relative_pace(ends, point.anchor * units_per_meter).dot(at_impact.normal);
        point.separation += closing.max(Fx::ZERO) * time / units_per_meter;
    }
}

/// Past its first hit on the ground, a predicted path runs inside it. So only what is near at that `time` counts.
fn carry_first_hits_back<D: Dimension>(
    space: Space<'_, D>,
    group: &mut [Contact<D>],
    time: Fx,
    paths: &Paths<D>,
    ApproachScratch { hits, at_impact, .. }: &mut ApproachScratch<D>,
) {
    let is_support =
        |contact: &&Contact<D>| contact.is_touching() && !paths.of_ends(space, contact.bodies)[0].is_movable();
    let near = hits.iter().map(|&place| &group[place]).chain(group.iter().filter(is_support));
    at_impact.clear();
    at_impact.extend(near.map(|contact| contact_at(space, contact, paths, time)));
    hide_seams(space, at_impact, |contact, end| paths.end_at(space, contact, end, time));
    for (&place, at_impact) in hits.iter().zip(at_impact.iter()) {
        carry_back(space, at_impact, time, paths, &mut group[place]);
    }
}
