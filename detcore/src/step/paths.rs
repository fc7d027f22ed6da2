//! The way that each body takes through the step.
//!
//! A path is first predicted from the body's velocity, then replaced by what the solver found, and then changed by each
//! impact. Only at the end of the step is the body moved along it.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use detsim_fixmath::{Aabb, Fx, Vector};

use super::broad_phase::Pair;
use super::links::{Link, Links};
use super::narrow_phase::End;
use crate::base::{Islands, growth};
use crate::geometry::{Dimension, Trajectory, length_bound};
use crate::query::Space;
use crate::solver::Contact;
use crate::state::{Activity, Body, BodyKind, Motion, WorldSettings};

/// An island that costs more than this is a crowd, whose impacts are too many to take one by one.
const LARGEST_GROUP: usize = 32;

/// So a group has at most 16 bodies, or 6 with joints.
fn cost_in_group(is_jointed: bool) -> usize {
    if is_jointed { 5 } else { 2 }
}

/// So is one whose tumbling bodies have contacts with each other of more rows than this, since an impact's cost grows
/// with the cube of its rows. That is 4 boxes that lie flat on others in 3D, and 10 in 2D.
const MOST_ROWS_IN_GROUP: usize = 32;

/// In rad/s. A stack that falls or is lifted as a whole turns more slowly, and keeps its exact impacts.
const LEAST_TUMBLING_SPIN: Fx = Fx::from_ratio(1, 4);

/// One for each point, and those of friction.
fn rows_of<D: Dimension>(contact: &Contact<D>) -> usize {
    let twists = D::Vector::AXES == 3 && contact.points.len() > 1;
    contact.points.len() + D::Vector::AXES - 1 + usize::from(twists)
}

#[derive(Clone, Copy)]
pub(super) struct Path<D: Dimension> {
    pub(super) body: u32,
    /// How often an impact has changed it.
    pub(super) version: u32,
    pub(super) trajectory: Trajectory<D>,
    /// The furthest that turning shifts any point of the outline in a whole step.
    pub(super) swing: Fx,
    /// The furthest that any point of the outline strays from a straight move.
    pub(super) wander: Fx,
    /// The body's smallest half-extent and its mass; `Fx::MAX` and 0 if nothing can push it.
    pub(super) size: Fx,
    pub(super) mass: Fx,
    /// How deep it lies in immovable things. It may slide into the next flush piece by as much.
    pub(super) sunk: Fx,
    /// How many impacts it has had in this step.
    pub(super) impacts: u8,
    /// Whether it moves far enough to strike anything, or to miss what the solver sees in its way.
    pub(super) is_fast: bool,
    /// Whether it is movable and has a joint.
    pub(super) is_jointed: bool,
    /// Whether it began the step with a spin worth the name.
    is_tumbling: bool,
    /// Whether its island is a crowd.
    pub(super) is_crowded: bool,
    /// Whether it has neither a contact nor a joint.
    pub(super) is_free: bool,
    /// Whether it has no more than a slow swing, between two supports or in a pile.
    pub(super) is_rocking: bool,
    /// Whether it is so near its predicted path that its loose box surely holds it.
    pub(super) is_on_course: bool,
    /// Whether one of its contacts was made for this step alone.
    pub(super) has_passing_contact: bool,
}

impl<D: Dimension> Default for Path<D> {
    /// That of something immovable.
    fn default() -> Self {
        Self {
            body: 0,
            version: 0,
            trajectory: Trajectory::default(),
            swing: Fx::ZERO,
            wander: Fx::ZERO,
            size: Fx::MAX,
            mass: Fx::ZERO,
            sunk: Fx::ZERO,
            impacts: 0,
            is_fast: false,
            is_jointed: false,
            is_tumbling: false,
            is_crowded: false,
            is_free: false,
            is_rocking: false,
            is_on_course: false,
            has_passing_contact: false,
        }
    }
}

impl<D: Dimension> Path<D> {
    #[inline]
    fn still(slot: u32, body: &Body<D>, motion: &Motion<D>) -> Self {
        let trajectory = Trajectory { center_of_mass: body.extent.center_of_mass, ..Trajectory::still(motion.pose) };
        let mut path = Self { body: slot, trajectory, ..Self::default() };
        if body.is_simulated() {
            (path.size, path.mass) = (body.extent.inner_radius, body.rigid.mass);
            path.is_jointed = !body.joint_edges().is_empty();
        }
        path
    }

    #[inline]
    pub(super) fn is_movable(&self) -> bool {
        self.mass != Fx::ZERO
    }

    /// Sets the movement over a whole step, once the bend is set. `slow_limit` is that of the settings.
    #[inline]
    pub(super) fn set_course(&mut self, body: &Body<D>, travel: D::Vector, turn: D::Angular, slow_limit: Fx) {
        (self.trajectory.travel, self.trajectory.turn) = (travel, turn);
        self.swing = length_bound(turn) * body.extent.turning_reach;
        // In slow motion, a hard blow is a short move.
        let limit = if body.time_scale < Fx::ONE { slow_limit * body.time_scale } else { slow_limit };
        self.is_fast = length_bound(travel) + self.swing > limit.min(self.size / 8);
        // A parabola bulges from its chord by an eighth of its bend.
        let bend = self.trajectory.bend;
        self.wander = if bend == D::Vector::ZERO { self.swing } else { self.swing + length_bound(bend) / 8 };
    }

    /// A box around the body from `start` to the end of the step.
    pub(super) fn bounds_from(&self, body: &Body<D>, start: Fx) -> Aabb<D::Vector> {
        let trajectory = &self.trajectory;
        let (travel, turn) = trajectory.movement_from(start);
        let bulge = trajectory.bend * Fx::from_ratio(-1, 8);
        body.swept_bounds(&trajectory.pose_at(start), travel, turn).swept(bulge)
    }
}

/// The most that a body can move in a step and still be left to the solver: 2.5 mm, or less at a high tick rate.
pub(super) fn slow_limit<D: Dimension>(settings: &WorldSettings<D>) -> Fx {
    settings.touch_distance() * 30 / settings.rate().max(60)
}

#[derive(Default)]
pub(super) struct Paths<D: Dimension> {
    /// One for each active body, in their order, and then one for each sleeper that has been struck.
    pub(super) list: Vec<Path<D>>,
    /// The slots of those sleepers, sorted, and where their paths are.
    pub(super) sleepers: Vec<(u32, usize)>,
    /// Stands for any body with no path, where its pose does not matter.
    still: Path<D>,
    are_crowds_marked: bool,
    islands: Islands,
    /// By island root: its cost, and its rows.
    island_sizes: Vec<(usize, usize)>,
}

impl<D: Dimension> Paths<D> {
    /// Has each active body go on at its present velocity.
    pub(super) fn predict(&mut self, space: Space<'_, D>) {
        let (settings, slow_limit) = (&space.state.settings, slow_limit(&space.state.settings));
        self.are_crowds_marked = false;
        self.sleepers.clear();
        self.list.clear();
        growth::make_room(&mut self.list, space.state.active.len());
        self.list.extend(space.state.active.iter().map(|active| {
            let body = &space.state.bodies[active.body];
            let mut path = Path::still(active.body, body, &active.motion);
            let (travel, turn) = active.pace(body, settings);
            path.set_course(body, travel, turn, slow_limit);
            path.is_tumbling = active.motion.angular_velocity.max_norm() > LEAST_TUMBLING_SPIN;
            path
        }));
    }

    /// Finds the crowds, once in a step. A world at rest never needs them.
    pub(super) fn mark_crowds(&mut self, space: Space<'_, D>, contacts: &[Contact<D>], links: &Links) {
        if core::mem::replace(&mut self.are_crowds_marked, true) {
            return;
        }
        let Self { list, islands, island_sizes, .. } = self;
        let movable =
            |slot| space.mapped(slot).map(|(index, _)| index).filter(|&index| list[index as usize].is_movable());
        let is_movable = |end: u32| list.get(end as usize).is_some_and(Path::is_movable);
        islands.begin(list.len());
        growth::refill(island_sizes, list.len(), || (0, 0));
        for link in links.touching().iter().filter(|link| is_movable(link.ends[0]) && is_movable(link.ends[1])) {
            islands.link(link.ends);
            if link.ends.iter().all(|&end| list[end as usize].is_tumbling) {
                island_sizes[link.ends[1] as usize].1 += rows_of(&contacts[link.contact as usize]);
            }
        }
        let joined = list
            .iter()
            .filter(|path| path.is_jointed)
            .flat_map(|path| space.state.joints_holding(space.state.bodies[path.body].joint_edges()));
        let joined = joined.filter_map(|(_, joint)| {
            Some([movable(space.state.body_of(joint.body)?)?, movable(space.state.body_of(joint.other?)?)?])
        });
        joined.for_each(|ends| _ = islands.link(ends));
        islands.finish();
        for (index, path) in (0..).zip(list.iter()) {
            // A root comes before the rest of its island.
            let own_rows = core::mem::take(&mut island_sizes[index as usize].1);
            let (cost, rows) = &mut island_sizes[islands.root(index) as usize];
            (*cost, *rows) = (*cost + cost_in_group(path.is_jointed), *rows + own_rows);
        }
        for (index, path) in (0..).zip(list) {
            let (cost, rows) = island_sizes[islands.root(index) as usize];
            path.is_crowded = cost > LARGEST_GROUP || rows > MOST_ROWS_IN_GROUP;
        }
    }

    pub(super) fn any_is_fast(&self) -> bool {
        self.list.iter().any(|path| path.is_fast)
    }

    #[inline(always)]
    pub(super) fn index_of(&self, space: Space<'_, D>, slot: u32) -> Option<usize> {
        match space.mapped(slot) {
            Some((index, _)) => Some(index as usize),
            None if self.sleepers.is_empty() => None,
            None => self.index_of_sleeper(slot),
        }
    }

    fn index_of_sleeper(&self, slot: u32) -> Option<usize> {
        let place = self.sleepers.binary_search_by_key(&slot, |&(own, _)| own).ok()?;
        Some(self.sleepers[place].1)
    }

    /// The paths of a contact's bodies, good only for how they move.
    #[inline(always)]
    pub(super) fn of_ends(&self, space: Space<'_, D>, bodies: [u32; 2]) -> [&Path<D>; 2] {
        let path_of = |slot| self.index_of(space, slot).map_or(&self.still, |index| &self.list[index]);
        [path_of(bodies[0]), path_of(bodies[1])]
    }

    /// The same by a link, for as long as no sleeper has been struck.
    #[inline(always)]
    pub(super) fn of_link(&self, link: &Link) -> [&Path<D>; 2] {
        let path_of = |index: u32| self.list.get(index as usize).unwrap_or(&self.still);
        [path_of(link.ends[0]), path_of(link.ends[1])]
    }

    /// The path of any body.
    #[inline]
    pub(super) fn of(&self, space: Space<'_, D>, slot: u32) -> Cow<'_, Path<D>> {
        match self.index_of(space, slot) {
            Some(index) => Cow::Borrowed(&self.list[index]),
            None => Cow::Owned(Self::of_resting(space, slot)),
        }
    }

    fn of_resting(space: Space<'_, D>, slot: u32) -> Path<D> {
        let body = &space.state.bodies[slot];
        let mut path = Path::still(slot, body, &body.motion);
        let next_in_ring = |&member: &u32| match space.state.bodies[member].activity {
            Activity::Asleep { next, .. } => Some(next).filter(|&next| next != slot),
            Activity::Disabled | Activity::Fixed | Activity::Active => None,
        };
        let ring = core::iter::successors(Some(slot), next_in_ring).take(LARGEST_GROUP);
        let costs = ring.map(|member| cost_in_group(!space.state.bodies[member].joint_edges().is_empty()));
        path.is_crowded = costs.sum::<usize>() > LARGEST_GROUP;
        path
    }

    /// The path of a dynamic body, to change. A sleeper gets one, and will wake when the bodies are moved.
    pub(super) fn edit(&mut self, space: Space<'_, D>, slot: u32) -> &mut Path<D> {
        let index = self.index_of(space, slot).unwrap_or_else(|| {
            let path = Self::of_resting(space, slot);
            let place = self.sleepers.partition_point(|&(own, _)| own < slot);
            self.sleepers.insert(place, (slot, self.list.len()));
            growth::push(&mut self.list, path);
            self.list.len() - 1
        });
        &mut self.list[index]
    }

    /// Where a body's path has it at some time, and how that moves it there.
    pub(super) fn motion_at(&self, space: Space<'_, D>, slot: u32, time: Fx) -> Motion<D> {
        let body = &space.state.bodies[slot];
        let Some(trajectory) = self.index_of(space, slot).map(|index| &self.list[index].trajectory) else {
            return body.motion;
        };
        if trajectory.is_still() {
            return Motion { pose: trajectory.pose, ..Motion::default() };
        }
        // A move that a game gave a kinematic body happens even while that is frozen.
        let scale = Some(body.current_time_scale()).filter(|scale| scale.is_positive()).unwrap_or(Fx::ONE);
        let rate = Fx::from_int(space.state.settings.rate());
        let rate = if scale == Fx::ONE { rate } else { rate / scale };
        let pose = if body.kind == BodyKind::Dynamic {
            let (travel, turn) = trajectory.movement_until(time);
            body.advanced(&trajectory.pose, travel, turn)
        } else {
            trajectory.pose_at(time)
        };
        Motion { pose, linear_velocity: trajectory.pace_at(time) * rate, angular_velocity: trajectory.turn * rate }
    }

    /// For a pair of dynamic bodies, the way from one center to the other at some time, and the sum of their reaches.
    #[inline]
    pub(super) fn offset_at(&self, space: Space<'_, D>, pair: &Pair, time: Fx) -> Option<(D::Vector, Fx)> {
        let bodies = pair.bodies.map(|slot| &space.state.bodies[slot]);
        let center = |end: usize| match self.index_of(space, pair.bodies[end]).map(|index| &self.list[index].trajectory)
        {
            Some(trajectory) => trajectory.center() + trajectory.movement_until(time).0,
            None => bodies[end].center_at(&bodies[end].motion.pose),
        };
        (bodies[0].kind == BodyKind::Dynamic)
            .then(|| (center(1) - center(0), bodies[0].extent.reach + bodies[1].extent.reach))
    }

    /// One side of a contact, at some time.
    pub(super) fn end_at<'w>(
        &self,
        space: Space<'w, D>,
        contact: &Contact<D>,
        end: usize,
        time: Fx,
    ) -> Option<End<'w, D>> {
        let (slot, collider) = (contact.bodies[end], space.state.colliders.get(contact.colliders[end])?);
        Some(End { body: space.state.bodies.get(slot)?, collider, motion: self.motion_at(space, slot, time) })
    }
}

/// How the second body moves past the first in a whole step, at `arm` from the second's center of mass.
#[inline]
pub(super) fn relative_pace<D: Dimension>([first, second]: [&Path<D>; 2], arm: D::Vector) -> D::Vector {
    let (first, second) = (&first.trajectory, &second.trajectory);
    let carried = if first.turn == D::Angular::ZERO {
        first.travel
    } else {
        first.pace_of_point(arm + second.center() - first.center())
    };
    second.pace_of_point(arm) - carried
}
