//! The broad phase: finds the pairs of parts whose bodies' boxes overlap.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use detsim_fixmath::{Aabb, Fx, Pose, Rotation, Vector};

use crate::base::{growth, stop_if};
use crate::geometry::{Dimension, length_bound};
use crate::query::Space;
use crate::solver::{Contact, PairKey};
use crate::state::{Active, Body, BodyKind, Collider, Group, Motion, WorldSettings};

/// One part of a first collider, and a second collider. The slots are those of a [`Contact`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pair {
    pub(super) key: PairKey,
    pub(super) colliders: [u32; 2],
    pub(super) bodies: [u32; 2],
}

impl Pair {
    #[inline]
    fn new<D: Dimension>([(first_slot, first), (second_slot, second)]: [(u32, &Collider<D>); 2], part: u32) -> Self {
        let key = PairKey { second: second.id.order, first: first.id.order, part };
        Self { key, colliders: [first_slot, second_slot], bodies: [first.body, second.body] }
    }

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

/// Where a search puts its pairs. It ends soon after there are too many, and then which it has found is arbitrary.
pub(super) struct Found<'a> {
    pairs: &'a mut Vec<Pair>,
    most: usize,
}

impl<'a> Found<'a> {
    /// Empties a list.
    pub(super) fn up_to(most: usize, pairs: &'a mut Vec<Pair>) -> Self {
        pairs.clear();
        Self { pairs, most }
    }

    pub(super) fn all(pairs: &'a mut Vec<Pair>) -> Self {
        Self::up_to(usize::MAX, pairs)
    }

    pub(super) fn are_too_many(&self) -> bool {
        self.pairs.len() > self.most
    }

    #[inline]
    fn add(&mut self, pair: Pair) -> ControlFlow<()> {
        growth::push(self.pairs, pair);
        stop_if(self.are_too_many())
    }
}

/// Lists the pairs of a body that needs them, less those that the body at their other end lists.
pub(super) fn find_pairs_of<D: Dimension>(space: Space<'_, D>, active: &Active<D>, found: &mut Found<'_>) {
    let body = &space.state.bodies[active.body];
    if body.is_overcrowded {
        return;
    }
    let is_wanted = |slot: u32, other: &Body<D>| match space.mapped(slot) {
        // Where both bodies look for pairs, only one lists theirs: the kinematic one, or else the later.
        Some((_, rival)) if rival.needs_pairs && !other.is_overcrowded => {
            body.kind != BodyKind::Dynamic || other.kind == BodyKind::Dynamic && other.id < body.id
        }
        // A sleeper and a kinematic body need no contact: the kinematic body wakes what it moves against.
        _ => body.kind == BodyKind::Dynamic || !other.is_asleep(),
    };
    find_pairs_in_step(space, active, is_wanted, found);
}

/// Lists the pairs that an active body can have in this step.
#[inline]
pub(super) fn find_pairs_in_step<D: Dimension>(
    space: Space<'_, D>,
    active: &Active<D>,
    is_wanted: impl Fn(u32, &Body<D>) -> bool,
    found: &mut Found<'_>,
) {
    let body = &space.state.bodies[active.body];
    let pace_of = |active: &Active<D>, body: &Body<D>| {
        let settings = &space.state.settings;
        let ((travel, turn), steps) =
            (active.pace(body, settings), Fx::from_int(steps_ahead(active, body, settings).into()));
        (travel * steps, turn * steps)
    };
    let own_pace = body.pairs_part_by_part().then(|| pace_of(active, body));
    let seen_by = |slot: u32, bounds: &Aabb<D::Vector>| {
        let viewer = &space.state.bodies[slot];
        let Some((_, moving)) = space.mapped(slot) else { return seen_from(&viewer.motion.pose, bounds) };
        seen_in_motion(&moving.motion.pose, own_pace.unwrap_or_else(|| pace_of(moving, viewer)), bounds)
    };
    find_pairs(space, body, &active.bounds, is_wanted, seen_by, found);
}

/// For how many steps the parts of a kinematic body get their pairs at once: several, if it goes on slowly by itself.
pub(super) fn steps_ahead<D: Dimension>(active: &Active<D>, body: &Body<D>, settings: &WorldSettings<D>) -> u8 {
    let Motion { linear_velocity, angular_velocity, .. } = active.motion;
    let speed = length_bound(linear_velocity) + length_bound(angular_velocity) * body.extent.reach;
    let is_slow = settings.per_tick(body.to_world_time(speed)) < settings.units_per_meter / 8;
    if is_slow && active.target.is_none() { 4 } else { 1 }
}

/// A box of the world, in the frame of a pose.
pub(super) fn seen_from<R: Rotation>(pose: &Pose<R>, bounds: &Aabb<R::Vector>) -> Aabb<R::Vector> {
    bounds.translated(-pose.position).placed(&Pose::new(Default::default(), pose.rotation.inverse()))
}

/// The same from anywhere on the way of a frame that travels, and turns about its origin.
pub(super) fn seen_in_motion<R: Rotation>(
    pose: &Pose<R>,
    (travel, turn): (R::Vector, R::Angular),
    bounds: &Aabb<R::Vector>,
) -> Aabb<R::Vector> {
    let seen = seen_from(pose, &bounds.swept(-travel));
    let furthest = length_bound(seen.min.map(Fx::abs).zip(seen.max.map(Fx::abs), Fx::max));
    // No turn takes a point further than across its circle.
    seen.grown(furthest * length_bound(turn).min(Fx::from_int(2)))
}

/// Lists, in no order, the pairs of a body that lies in `bounds`. `is_wanted` is given each other body, with its slot.
///
/// `seen_by` takes a box of the world into the frame of the body in a slot, to find which of its parts lie there.
#[inline]
pub(super) fn find_pairs<D: Dimension>(
    space: Space<'_, D>,
    body: &Body<D>,
    bounds: &Aabb<D::Vector>,
    is_wanted: impl Fn(u32, &Body<D>) -> bool,
    seen_by: impl Fn(u32, &Aabb<D::Vector>) -> Aabb<D::Vector>,
    found: &mut Found<'_>,
) {
    let is_dynamic = body.kind == BodyKind::Dynamic;
    let groups = if is_dynamic { Group::SOLID } else { &[Group::Movable] };
    // A kinematic body's colliders share one box, so they are all visited, and all see this body alike.
    let mut last_view: Option<(u32, Aabb<D::Vector>)> = None;
    space.colliders_in(groups, bounds, |other_slot, other, other_bounds| {
        let other_body = &space.state.bodies[other.body];
        if !is_wanted(other.body, other_body) || !body.collides_with(other_body) {
            return ControlFlow::Continue(());
        }
        let (dynamic, passenger) = if is_dynamic { (body, other_body) } else { (other_body, body) };
        if space.state.takes_along(dynamic, passenger) {
            return ControlFlow::Continue(());
        }
        let mut own_view = None;
        for (own_slot, own) in space.state.colliders_of(body).filter(|(_, own)| own.geometry.is_some()) {
            if !is_dynamic {
                let view = || *own_view.get_or_insert_with(|| seen_by(own.body, other_bounds));
                add_pairs(body, [(own_slot, own), (other_slot, other)], view, found)?;
            } else if other_body.kind != BodyKind::Dynamic {
                last_view.take_if(|(viewer, _)| *viewer != other.body);
                let view = || last_view.get_or_insert_with(|| (other.body, seen_by(other.body, bounds))).1;
                add_pairs(other_body, [(other_slot, other), (own_slot, own)], view, found)?;
            } else if other.id < own.id {
                found.add(Pair::new([(other_slot, other), (own_slot, own)], 0))?;
            } else {
                found.add(Pair::new([(own_slot, own), (other_slot, other)], 0))?;
            }
        }
        ControlFlow::Continue(())
    });
}

/// Pairs the second collider with each part of the first that reaches into a box of the frame of the first's `body`.
#[inline]
fn add_pairs<D: Dimension>(
    body: &Body<D>,
    ends: [(u32, &Collider<D>); 2],
    mut local_bounds: impl FnMut() -> Aabb<D::Vector>,
    found: &mut Found<'_>,
) -> ControlFlow<()> {
    let first = ends[0].1;
    if let Some(geometry) = &first.geometry
        && (!body.pairs_part_by_part() || first.bounds.intersects(&local_bounds()))
    {
        geometry.part_numbers_in(local_bounds, |part| found.add(Pair::new(ends, part)));
    }
    stop_if(found.are_too_many())
}
