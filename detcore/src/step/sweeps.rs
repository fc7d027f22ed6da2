//! Whether, and when, a pair of parts meet on their paths.

use detsim_fixmath::{Fx, Rotation, Vector, Wide};
use detsim_kcc::TOLERANCE;

use super::broad_phase::Pair;
use super::one_way::allowed_sinking;
use super::paths::{Path, Paths, relative_pace};
use crate::geometry::{Convex, Dimension, HitDepth, MovingPart, is_above, length_bound, time_of_impact};
use crate::query::Space;
use crate::state::{Body, BodyKind, WorldSettings};

/// The soft solver would let a body sink well into one that is lighter by more than this factor.
pub(super) const UNEVEN_MASSES: i32 = 4;

/// The overlaps that matter to a pair, in world units. Each is well short of passing through.
#[derive(Clone, Copy)]
pub(super) struct Depths {
    /// Any less is a graze, and no hit: 0.5 mm.
    pub(super) hit: Fx,
    /// What the solver's contacts may be off by: 5 mm.
    pub(super) dent: Fx,
    /// The smallest half-extent of its dynamic bodies.
    pub(super) size: Fx,
}

impl Depths {
    #[inline(always)]
    pub(super) fn of<D: Dimension>(settings: &WorldSettings<D>, [first, second]: [&Path<D>; 2]) -> Self {
        let size = first.size.min(second.size).max(TOLERANCE * 64);
        let dent = settings.touch_distance().min(size / 4);
        Self { hit: (settings.touch_distance() / 10).min(size / 16), dent, size }
    }
}

/// The lighter of two movable bodies, if the other is much the heavier.
#[inline]
pub(super) fn much_lighter_of<D: Dimension>([first, second]: [&Path<D>; 2]) -> Option<&Path<D>> {
    if first.mass == second.mass || !first.is_movable() || !second.is_movable() {
        return None;
    }
    let (lighter, heavier) = if first.mass < second.mass { (first, second) } else { (second, first) };
    (heavier.mass / UNEVEN_MASSES > lighter.mass).then_some(lighter)
}

/// Whether one body would sink into the other on a soft contact, so that their blows need impacts.
///
/// A jointed crowd takes more substeps instead. An impact would open its joints a little, and a taut span would hurl its
/// load away as they closed.
#[inline]
pub(super) fn is_uneven<D: Dimension>(ends: [&Path<D>; 2]) -> bool {
    much_lighter_of(ends).is_some_and(|lighter| !(lighter.is_jointed && lighter.is_crowded))
}

#[inline]
pub(super) fn is_either_fast<D: Dimension>([first, second]: [&Path<D>; 2]) -> bool {
    first.is_fast | second.is_fast
}

/// Whether every body of a pair that can move is in a crowd.
#[inline]
pub(super) fn is_in_crowd<D: Dimension>(paths: [&Path<D>; 2]) -> bool {
    paths.iter().all(|path| path.is_crowded || !path.is_movable())
}

/// The least approach that bounces, in m/s of the world's time: 1 m/s of the time of the quicker body.
pub(super) fn bounce_threshold<D: Dimension>(space: Space<'_, D>, slots: [u32; 2]) -> Fx {
    let bodies = slots.iter().map(|&slot| &space.state.bodies[slot]).filter(|body| body.is_simulated());
    bodies.map(|body| body.time_scale).max().unwrap_or(Fx::ONE)
}

pub(super) fn is_one_way<D: Dimension>(space: Space<'_, D>, pair: &Pair) -> bool {
    let is_one_way =
        |end: usize, part| space.state.colliders.get(pair.colliders[end]).is_some_and(|own| own.is_one_way(part));
    is_one_way(0, pair.key.part) || is_one_way(1, 0)
}

/// Whether a pair's second body travels towards the front of a one-sided, static first part.
pub(super) fn is_leaving_by_front<D: Dimension>(space: Space<'_, D>, pair: &Pair, path: &Path<D>) -> bool {
    let geometry = space.state.colliders.get(pair.colliders[0]).and_then(|collider| collider.geometry.as_ref());
    let front = geometry.and_then(|geometry| geometry.part(pair.key.part, &mut None)?.front());
    let rotation = space.state.bodies[pair.bodies[0]].motion.pose.rotation;
    front.is_some_and(|front| path.trajectory.travel.dot(rotation.rotate(front)) > path.swing)
}

pub(super) fn is_bouncy<D: Dimension>(space: Space<'_, D>, pair: &Pair) -> bool {
    pair.parts(space).any(|(collider, body, part)| collider.material(body, part).bounce.is_positive())
}

/// False only if two bodies surely do not close a `gap` along an `axis` in the whole step. It needs no geometry.
#[inline(always)]
pub(super) fn may_close<D: Dimension>(space: Space<'_, D>, paths: [&Path<D>; 2], axis: D::Vector, gap: Fx) -> bool {
    let (first, second) = (&paths[0].trajectory, &paths[1].trajectory);
    let travel = second.travel - first.travel;
    if (-travel.dot(axis)).max(Fx::ZERO) + paths[0].wander + paths[1].wander < gap {
        return false;
    }
    !paths[0].swing.is_positive() || !paths[1].is_movable() || may_close_on_turning_axis(space, paths, axis, gap)
}

fn may_close_on_turning_axis<D: Dimension>(
    space: Space<'_, D>,
    paths: [&Path<D>; 2],
    axis: D::Vector,
    gap: Fx,
) -> bool {
    let (first, second) = (&paths[0].trajectory, &paths[1].trajectory);
    let (travel, bulge) = (second.travel - first.travel, length_bound(second.bend - first.bend) / 8);
    // A large body that turns, such as a drum, swings far and yet closes on nothing. Let the axis turn with it.
    let turn = length_bound(first.turn);
    let swing = length_bound(second.turn - first.turn) * space.state.bodies[paths[1].body].extent.turning_reach;
    let curving = turn * (turn * length_bound(second.center() - first.center()) + length_bound(travel) * 2);
    (-relative_pace(paths, D::Vector::ZERO).dot(axis)).max(Fx::ZERO) + bulge + swing + curving >= gap
}

/// False only if the balls around two bodies stay apart from `start` on.
#[inline]
pub(super) fn may_meet<D: Dimension>(space: Space<'_, D>, paths: &Paths<D>, pair: &Pair, start: Fx) -> bool {
    let Some((offset, reach)) = paths.offset_at(space, pair, start) else { return true };
    let [first, second] = paths.of_ends(space, pair.bodies).map(|path| &path.trajectory);
    let travel = (second.mean_pace_from(start) - first.mean_pace_from(start)) * (Fx::ONE - start);
    let reach = reach + length_bound(second.bend - first.bend) / 8;
    let (towards, squared) = (-offset.dot_wide(travel), travel.length_squared());
    let nearest = match towards {
        _ if towards <= Wide::ZERO => offset,
        _ if towards >= squared => offset + travel,
        _ => offset + travel * towards.ratio(squared),
    };
    nearest.length_squared() <= reach.mul_wide(reach)
}

/// The axis that the narrow phase last found for a pair, or zero.
pub(super) fn last_axis<D: Dimension>(space: Space<'_, D>, pair: &Pair) -> D::Vector {
    let place = space.state.contacts.loose.binary_search_by_key(&pair.key, |contact| contact.key);
    place.map_or(D::Vector::ZERO, |place| space.state.contacts.loose[place].normal)
}

/// When, from `start` on, a pair first overlaps by `depth`. `hint` is an axis that may separate it, or zero.
pub(super) fn sweep_pair<D: Dimension>(
    space: Space<'_, D>,
    pair: &Pair,
    paths: [&Path<D>; 2],
    start: Fx,
    hint: D::Vector,
    depth: HitDepth,
) -> Option<Fx> {
    let (settings, mut room) = (&space.state.settings, None);
    let (first, second) =
        (space.state.colliders.get(pair.colliders[0])?, space.state.colliders.get(pair.colliders[1])?);
    let bodies = [&space.state.bodies[pair.bodies[0]], &space.state.bodies[pair.bodies[1]]];
    let (part, solid) = (first.geometry.as_ref()?.part(pair.key.part, &mut room)?, second.solid()?);
    if !paths.iter().any(|path| path.is_movable()) || paths.iter().all(|path| path.trajectory.is_still()) {
        return None;
    }

    let seen_from =
        |end: usize| paths[1 - end].trajectory.pose_at(start).relative_to(&paths[end].trajectory.pose_at(start));
    let one_way = [first.is_one_way(pair.key.part), second.one_way];
    if one_way[0] && !is_above::<D>(part, first.up, solid, &seen_from(0), allowed_sinking(settings))
        || one_way[1] && !is_above::<D>(solid, second.up, part, &seen_from(1), allowed_sinking(settings))
    {
        return None;
    }
    // The setting spares only a dynamic body that moves over half its size, and then not what it is already near.
    // A body that went deep and was moved back out would tear its joints.
    let is_spared = |(body, path): (&&Body<D>, &&Path<D>)| {
        body.kind == BodyKind::Dynamic && length_bound(path.trajectory.travel) + path.swing > path.size / 2
    };
    let insists = |(body, path): (&&Body<D>, &&Path<D>)| {
        body.rigid.ccd || !body.joint_edges().is_empty() || body.kind.moves_kinematically() && path.is_fast
    };
    let is_swept = settings.enable_continuous
        || one_way.contains(&true)
        || bodies.iter().zip(&paths).any(insists)
        || !bodies.iter().zip(&paths).any(is_spared);
    if !is_swept && part.separation_within(solid, &seen_from(0), settings.speculative_distance()).is_none() {
        return None;
    }

    let moving = |end: usize, part| {
        let (extent, path) = (&bodies[end].extent, &paths[end].trajectory);
        let is_one_of_many = extent.has_concave && path.turn != D::Angular::ZERO;
        let turning_reach =
            if is_one_of_many { Convex::reach_from(part, path.center_of_mass).0 } else { extent.turning_reach };
        MovingPart { part, path, turning_reach }
    };
    time_of_impact([moving(0, part), moving(1, solid)], start, hint, depth)
}
