//! The ways that bodies and swept areas have taken through a step, as lists of legs.

use alloc::vec::Vec;
use core::cmp::Reverse;

use arrayvec::ArrayVec;
use detsim_fixmath::{Fx, Pose, Rotation, Vector};
use detsim_kcc::MAX_SLIDE_COLLISIONS;

use crate::geometry::{Convex, Dimension, Leg, Trajectory};
use crate::query::Space;
use crate::state::{Activity, Body, BodyKind, WorldState};
use crate::step::paths::{Path, Paths};

/// The courses that bodies have been on in the step that is under way. A world with no swept area keeps none.
#[derive(Default)]
pub(in crate::step) struct Ways<D: Dimension> {
    pub(in crate::step) legs: Vec<Leg<D>>,
}

impl<D: Dimension> Ways<D> {
    /// Replaces the last step's with the courses on which bodies set out.
    pub(in crate::step) fn begin(&mut self, state: &WorldState<D>, paths: &Paths<D>) {
        self.legs.clear();
        self.note_courses(state, paths.list.iter());
    }

    /// Gives a body that a grab has carried the straight way between two poses.
    pub(in crate::step) fn note_carry(&mut self, state: &WorldState<D>, slot: u32, poses: [Pose<D::Rotation>; 2]) {
        if !state.areas.sweeps.is_empty() {
            self.legs.push(Leg { number: self.legs.len() as u32, ..Leg::between(slot, poses, D::Vector::ZERO) });
        }
    }

    /// Notes the courses that bodies are on now, before an impact overwrites them.
    pub(in crate::step) fn note_courses<'a>(
        &mut self,
        state: &WorldState<D>,
        paths: impl Iterator<Item = &'a Path<D>>,
    ) {
        if !state.areas.sweeps.is_empty() {
            // A body that is neither fast nor struck moves less than 2.5 mm, and counts as standing where it ends.
            let moving = paths.filter(|path| path.is_fast || path.version > 0);
            let numbers = self.legs.len() as u32..;
            self.legs.extend(numbers.zip(moving).map(|(number, path)| Leg::new(path.body, number, path.trajectory)));
        }
    }
}

/// The legs of one body, in order. `legs` must be sorted.
pub(super) fn legs_of<D: Dimension>(legs: &[Leg<D>], body: u32) -> &[Leg<D>] {
    let rest = &legs[legs.partition_point(|leg| leg.body < body)..];
    &rest[..rest.partition_point(|leg| leg.body == body)]
}

/// Turns the courses that were noted into whole ways, adds those of swept areas, and sorts all by body.
pub(super) fn complete_ways<D: Dimension>(space: Space<'_, D>, legs: &mut Vec<Leg<D>>) {
    sort(legs);
    for index in 0..legs.len() {
        add_slides(space, index, legs);
    }
    sort(legs);
    for index in 1..legs.len() {
        let next = legs[index];
        if legs[index - 1].body == next.body {
            legs[index - 1].lead_to(&next.trajectory);
        }
    }
    let of_bodies = legs.len();
    for slot in space.state.disturbed.iter().filter_map(|&id| space.state.body_of(id)) {
        add_way_of_area(space, slot, of_bodies, legs);
    }
    sort(legs);
}

/// Of a body's courses that start at the same time, only the last is kept.
fn sort<D: Dimension>(legs: &mut Vec<Leg<D>>) {
    legs.sort_unstable_by_key(|leg| (leg.body, leg.trajectory.since, Reverse(leg.number)));
    legs.dedup_by_key(|leg| (leg.body, leg.trajectory.since));
}

/// Bends the straight leg of a character at the surfaces that its slide met.
fn add_slides<D: Dimension>(space: Space<'_, D>, index: usize, legs: &mut Vec<Leg<D>>) {
    let Leg { body: slot, number, trajectory, .. } = legs[index];
    let body = &space.state.bodies[slot];
    if body.kind != BodyKind::Character {
        return;
    }
    let character = &space.state.characters[space.state.character_index(body.id)];
    // Otherwise the game has moved it in some other way too, and the report is no guide.
    if character.report.position_delta != trajectory.travel {
        return;
    }
    let (start, margin) = (trajectory.pose.position, character.settings.safe_margin);
    let (end, heading) = (start + trajectory.travel, trajectory.travel.normalized());
    // A point of contact tells where a ball stood. For any other shape it may be off by the reach of the core.
    let doubt = body.extent.turning_reach + margin * 2;
    let mut corners = ArrayVec::<D::Vector, MAX_SLIDE_COLLISIONS>::new();
    for collision in &character.report.collisions {
        let inwards = trajectory.pose.rotation.unrotate(-collision.normal);
        let solids = space.state.colliders_of(body).filter_map(|(_, collider)| collider.solid());
        let clearance = solids.map(|solid| solid.support(inwards)).max().unwrap_or_default() + margin;
        let corner = collision.position + collision.normal * clearance;
        corners.extend(Some(corner).filter(|&corner| (corner - start).slide(heading).length() > doubt));
    }
    let Some(&last) = corners.last() else { return };

    // It is taken to have kept one speed all the way.
    let starts = || core::iter::once(start).chain(corners.iter().copied());
    let length = starts().zip(&corners).map(|(from, &to)| from.distance_to(to)).sum::<Fx>() + last.distance_to(end);
    let mut covered = Fx::ZERO;
    for (number, (from, &corner)) in (number + 1..).zip(starts().zip(&corners)) {
        covered += from.distance_to(corner);
        let since = covered / length;
        let pose = Pose::new(corner, trajectory.pose_at(since).rotation);
        let travel = (end - corner).normalized() * length;
        legs.push(Leg::new(slot, number, Trajectory { since, pose, travel, ..trajectory }));
    }
}

/// Adds the way of a swept area that has moved. The first `of_bodies` of the legs are those of bodies, sorted.
fn add_way_of_area<D: Dimension>(space: Space<'_, D>, slot: u32, of_bodies: usize, legs: &mut Vec<Leg<D>>) {
    let area = &space.state.bodies[slot];
    if area.kind != BodyKind::Area || area.activity == Activity::Disabled {
        return;
    }
    let carrier = space.carrier_of(area.id).map(|carrier| {
        let first = legs[..of_bodies].partition_point(|leg| leg.body < carrier);
        let own = legs_of(&legs[..of_bodies], carrier);
        let now = space.node_pose(carrier);
        (first..first + own.len(), own.first().map_or(now, |leg| leg.trajectory.pose), now)
    });
    let (now, carrier_start) = (area.motion.pose, carrier.as_ref().map_or(Pose::IDENTITY, |(_, start, _)| *start));
    let Some(start) = space.sweep_start(area.id, &carrier_start) else { return };
    let mut pivot = D::Vector::ZERO;
    if let Some((carrier_legs, _, carrier_now)) = carrier.filter(|(own, ..)| !own.is_empty()) {
        let offset = now.relative_to(&carrier_now);
        if is_same_place(space, area, [start, carrier_start * offset]) {
            return carrier_legs.for_each(|index| legs.push(legs[index].carrying(slot, &offset)));
        }
        // It has a move of its own as well. It still swings about its carrier.
        pivot = now.to_local(carrier_now.position);
    }
    if start != now {
        legs.push(Leg::between(slot, [start, now], pivot));
    }
}

/// Whether no point of an area is further apart at two poses than bodies that touch are.
fn is_same_place<D: Dimension>(space: Space<'_, D>, area: &Body<D>, [first, second]: [Pose<D::Rotation>; 2]) -> bool {
    let reaches =
        space.state.colliders_of(area).map(|(_, own)| own.bounds.min.max_norm().max(own.bounds.max.max_norm()));
    let swing = first.rotation.chord_to(second.rotation) * reaches.max().unwrap_or_default();
    (first.position - second.position).max_norm() + swing <= space.state.settings.touch_distance()
}
