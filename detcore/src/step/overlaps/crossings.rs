//! Finds what has passed through a swept area within a step. It touches that area until the next.

use alloc::vec::Vec;

use detsim_fixmath::{Aabb, Fx};
use detsim_kcc::TOLERANCE;

use super::add_touch;
use super::ways::legs_of;
use crate::base::NodeId;
use crate::geometry::{Convex, Dimension, Leg, MovingPart, Trajectory, overlap_on_either_side, time_of_overlap};
use crate::query::Space;
use crate::state::{Body, BodyKind, Collider, Group, Touch, set_membership};

/// A collider, and the way of its body.
#[derive(Clone, Copy)]
struct Traveller<'a, D: Dimension> {
    body: &'a Body<D>,
    collider: &'a Collider<D>,
    legs: &'a [Leg<D>],
}

/// What the search adds to.
pub(super) struct Crossings<'a> {
    /// This step's. The first `overlaps` are sorted, and are those at its end.
    pub(super) touches: &'a mut Vec<Touch>,
    pub(super) overlaps: usize,
    /// The areas that hear a crossing.
    pub(super) receivers: &'a mut Vec<NodeId>,
}

impl Crossings<'_> {
    /// `legs` are the whole ways of all that has moved, sorted by body.
    pub(super) fn find<D: Dimension>(&mut self, space: Space<'_, D>, legs: &[Leg<D>]) {
        let ways = || legs.chunk_by(|a, b| a.body == b.body);
        for way in ways() {
            for (mover, bounds) in travellers(space, way) {
                // What has stood still is where the trees have it.
                let is_area = mover.body.kind == BodyKind::Area;
                let groups: &[Group] =
                    if is_area { &[Group::Area, Group::Static, Group::Movable] } else { &[Group::Area] };
                space.colliders_in(groups, &bounds, |_, collider, _| {
                    let body = &space.state.bodies[collider.body];
                    if legs_of(legs, collider.body).is_empty() {
                        let standing = [Leg::new(collider.body, 0, Trajectory::still(space.motion_of(body).pose))];
                        self.check(space, [mover, Traveller { body, collider, legs: &standing }]);
                    }
                });
                // What has moved is not, so an area that has moved too looks at each of those. Of two areas the older does.
                for other_way in ways().filter(|_| is_area) {
                    let other = &space.state.bodies[other_way[0].body];
                    let is_listening = mover.body.hears(other).is_some() || other.hears(mover.body).is_some();
                    if is_listening && (other.kind != BodyKind::Area || mover.body.id < other.id) {
                        let near = travellers(space, other_way).filter(|(_, own)| own.intersects(&bounds));
                        near.for_each(|(other, _)| self.check(space, [mover, other]));
                    }
                }
            }
        }
    }

    /// Adds the touches of two colliders, if either is a swept area's and they have met.
    fn check<D: Dimension>(&mut self, space: Space<'_, D>, pair: [Traveller<'_, D>; 2]) {
        if !pair.iter().any(|own| own.body.kind == BodyKind::Area && own.body.area.swept_overlaps) {
            return;
        }
        for [receiver, other] in [pair, [pair[1], pair[0]]] {
            let Some((kind, by_shape)) = receiver.body.hears(other.body) else { continue };
            let shapes = by_shape.then_some((receiver.collider.id, other.collider.id));
            let touch = Touch { kind, receiver: receiver.body.id, other: other.body.id, shapes };
            if self.touches[..self.overlaps].binary_search(&touch).is_ok() {
                continue;
            }
            // What was inside already and has left has not crossed, and its exit must not be late.
            let was_heard = space.state.signals.touches.binary_search(&touch).is_ok();
            if have_met(space, [receiver, other], was_heard) {
                add_touch(self.touches, touch);
                set_membership(self.receivers, receiver.body.id, true);
            }
        }
    }
}

/// The colliders of the body that has taken a way, each with a box around all of that.
fn travellers<'a, D: Dimension>(
    space: Space<'a, D>,
    legs: &'a [Leg<D>],
) -> impl Iterator<Item = (Traveller<'a, D>, Aabb<D::Vector>)> {
    let body = &space.state.bodies[legs[0].body];
    space.state.colliders_of(body).filter(|(_, own)| own.geometry.is_some()).filter_map(move |(_, collider)| {
        let boxes = legs.iter().map(|leg| leg.cover(&collider.bounds, [leg.trajectory.since, leg.end]));
        Some((Traveller { body, collider, legs }, boxes.reduce(|all, one| all.union(&one))?.grown(TOLERANCE)))
    })
}

/// Whether two colliders overlap at any time. With `must_start_apart`, a pair that overlaps at first does not count.
fn have_met<D: Dimension>(space: Space<'_, D>, pair: [Traveller<'_, D>; 2], must_start_apart: bool) -> bool {
    let colliders = pair.map(|own| own.collider);
    // Parts that come within this have met: 0.1 mm.
    let precision = space.state.settings.touch_distance() / 50;
    let [first_leg, other_first_leg] = pair.map(|own| &own.legs[0]);
    let start = first_leg.trajectory.since.max(other_first_leg.trajectory.since);
    if must_start_apart && meet_on(colliders, [first_leg, other_first_leg], [start, start], precision) {
        return false;
    }
    pair[0].legs.iter().any(|leg| {
        pair[1].legs.iter().any(|other| {
            let times = [leg.trajectory.since.max(other.trajectory.since), leg.end.min(other.end)];
            times[0] < times[1] && meet_on(colliders, [leg, other], times, precision)
        })
    })
}

/// Whether any parts of two colliders overlap between two times, in which each keeps to one leg.
fn meet_on<D: Dimension>(colliders: [&Collider<D>; 2], legs: [&Leg<D>; 2], times: [Fx; 2], precision: Fx) -> bool {
    let (Some(first), Some(second)) = (&colliders[0].geometry, &colliders[1].geometry) else { return false };
    // The box, in the frame of one end, that a box of the other passes through.
    let seen_by = |end: usize, bounds: &Aabb<D::Vector>| {
        legs[end].uncover(&legs[1 - end].cover(bounds, times), times).grown(precision)
    };
    let relative = legs[1].trajectory.pose_at(times[0]).relative_to(&legs[0].trajectory.pose_at(times[0]));
    let meet = |parts: [&D::Convex; 2]| {
        let ends = [0, 1].map(|end| {
            let (part, path) = (parts[end], &legs[end].trajectory);
            MovingPart { part, path, turning_reach: part.reach_from(path.center_of_mass).0 }
        });
        overlap_on_either_side::<D>(parts[0], parts[1], &relative)
            || times[0] < times[1] && time_of_overlap(ends, times[0], precision).is_some_and(|time| time <= times[1])
    };
    let mut found = false;
    first.parts_in(
        || seen_by(0, &colliders[1].bounds),
        |_, part| {
            if !found {
                second.parts_in(|| seen_by(1, &part.bounds()), |_, other| found = found || meet([part, other]));
            }
        },
    );
    found
}
