//! Separates all hard pushboxes at once, and then has the soft ones eased apart.

use alloc::vec::Vec;

use detsim_fixmath::{Aabb, Fx, Pose, Vector};

use super::CombatScratch;
use super::easing::Easing;
use super::shifts::{Member, Order, Row, within};
use super::sides::{Encounter, VERTICAL, sideways, sideways_axes};
use super::{Span, each_near_pair};
use crate::base::NodeId;
use crate::base::limits::{MAX_EXTENT, MAX_POSITION, clamp_components};
use crate::edit::Editor;
use crate::gameplay::shoved_position;
use crate::geometry::Dimension;
use crate::query::Space;
use crate::state::{Activity, BodyKind, Facing, Fighter, LastSide, PushBack, Pushbox, WorldSettings};

/// A body with a pushbox, during one step.
pub(super) struct Pusher<D: Dimension> {
    pub(super) id: NodeId,
    pub(super) slot: u32,
    pub(super) pushbox: Pushbox<D::Vector>,
    pub(super) facing: Facing,
    pub(super) team: u32,
    pub(super) is_fixed: bool,
    /// The box's center before this tick's moves, and after them.
    pub(super) before: D::Vector,
    pub(super) center: D::Vector,
    is_static: bool,
    is_frozen: bool,
}

impl<D: Dimension> Pusher<D> {
    pub(super) fn is_soft(&self) -> bool {
        self.pushbox.soft_speed.is_some()
    }

    pub(super) fn feet_height(&self) -> Fx {
        self.center.dot(D::DEFAULTS.up) - self.pushbox.half_size().axis(VERTICAL)
    }
}

/// A push-back that acts in this step, between two pushers.
struct Shove<V> {
    target: usize,
    attacker: Option<usize>,
    motion: V,
}

#[derive(Default)]
pub(super) struct Workspace<D: Dimension> {
    pushers: Vec<Pusher<D>>,
    shoves: Vec<Shove<D::Vector>>,
    spans: Vec<Span<D::Vector>>,
    row: Row,
    last_sides: Vec<LastSide<D::Vector>>,
    easing: Easing<D>,
}

/// The least and greatest shift that the stage walls allow.
fn stage_room<D: Dimension>(settings: &WorldSettings<D>, pusher: &Pusher<D>, axis: usize) -> [Fx; 2] {
    let (center, half) = (pusher.center.axis(axis), pusher.pushbox.half_size().axis(axis));
    let walls = if axis == 0 { settings.stage_walls } else { settings.stage_depth };
    walls
        .filter(|_| !pusher.is_static)
        .map_or([-MAX_POSITION, MAX_POSITION], |[least, most]| [least + half - center, most - half - center])
}

/// How far a pushbox is beyond a stage wall.
fn intrusion<D: Dimension>(settings: &WorldSettings<D>, pusher: &Pusher<D>, axis: usize) -> Fx {
    let [least, most] = stage_room(settings, pusher, axis);
    least.max(-most).max(Fx::ZERO)
}

fn pusher_of<D: Dimension>(space: Space<'_, D>, fighter: &Fighter<D>) -> Option<Pusher<D>> {
    let (pushbox, slot) = (fighter.settings.pushbox?, space.state.body_of(fighter.id)?);
    let body = Some(&space.state.bodies[slot]).filter(|body| body.activity != Activity::Disabled && !body.is_held)?;
    let (motion, offset) = (space.motion_of(body), fighter.settings.facing.apply(pushbox.offset));
    let (before, after) = match body.kind {
        BodyKind::Dynamic => (
            motion.pose.position,
            motion.pose.position + space.state.settings.per_tick(body.to_world_time(motion.linear_velocity)),
        ),
        BodyKind::Kinematic | BodyKind::Character => (motion.pose.position, space.next_pose_of(body).position),
        BodyKind::Static | BodyKind::Area => (fighter.last_position, motion.pose.position),
    };
    Some(Pusher {
        id: fighter.id,
        slot,
        pushbox,
        facing: fighter.settings.facing,
        team: fighter.settings.team,
        is_fixed: pushbox.immovable || body.kind == BodyKind::Static || body.current_time_scale() == Fx::ZERO,
        before: before + fighter.last_offset.unwrap_or(offset),
        center: after + offset,
        is_static: body.kind == BodyKind::Static,
        is_frozen: body.current_time_scale() == Fx::ZERO,
    })
}

fn meets_walls<D: Dimension>(space: Space<'_, D>, slot: u32) -> bool {
    space.state.bodies[slot].kind == BodyKind::Character || space.state.bodies[slot].is_simulated()
}

/// How much of a shift the solid world lets a body make.
fn clear_shift<D: Dimension>(space: Space<'_, D>, pusher: &Pusher<D>, axis: usize, shift: Fx) -> Fx {
    if shift == Fx::ZERO || !meets_walls(space, pusher.slot) {
        return shift;
    }
    let end = shoved_position(space, pusher.slot, D::Vector::unit(axis) * clamp_components(shift, MAX_EXTENT));
    (end - space.node_pose(pusher.slot).position).axis(axis).clamp(shift.min(Fx::ZERO), shift.max(Fx::ZERO))
}

/// The same, within the stage walls as well.
pub(super) fn room_for<D: Dimension>(space: Space<'_, D>, pusher: &Pusher<D>, axis: usize, shift: Fx) -> Fx {
    let [least, most] = stage_room(&space.state.settings, pusher, axis);
    clear_shift(space, pusher, axis, shift.clamp(least.min(Fx::ZERO), most.max(Fx::ZERO)))
}

/// Takes the push-backs whose targets are not frozen.
fn take_shoves<D: Dimension>(editor: &mut Editor<'_, D>, Workspace { pushers, shoves, .. }: &mut Workspace<D>) {
    shoves.clear();
    editor.state.combat.push_backs.retain(|push| {
        let find = |id| pushers.binary_search_by_key(&id, |pusher| pusher.id).ok();
        let Some(target) = find(push.target) else { return false };
        let shove =
            Shove { target, attacker: find(push.attacker).filter(|_| !push.is_recoil), motion: sideways(push.motion) };
        shoves.extend((!pushers[target].is_frozen).then_some(shove));
        pushers[target].is_frozen
    });
}

/// Gives each target what room it has for its push-back, and its attacker the rest in reverse.
fn share_shoves<D: Dimension>(
    editor: &mut Editor<'_, D>,
    axis: usize,
    Workspace { pushers, shoves, row, .. }: &mut Workspace<D>,
) {
    for &Shove { target, attacker, motion } in shoves.iter() {
        let [most, least] = row.members[target].bounds;
        let yielded = motion.axis(axis).clamp(least.min(Fx::ZERO), most.max(Fx::ZERO));
        let recoil = yielded - motion.axis(axis);
        let mut want = |index: usize, shift| row.members[index].wanted.iter_mut().for_each(|own| *own += shift);
        want(target, yielded);
        match attacker.filter(|_| recoil != Fx::ZERO) {
            Some(attacker) if pushers[attacker].is_frozen => {
                let (target, attacker, motion) =
                    (pushers[attacker].id, pushers[target].id, D::Vector::unit(axis) * recoil);
                let (waiting, recoil) =
                    (&mut editor.state.combat.push_backs, PushBack { target, attacker, is_recoil: true, motion });
                match waiting.binary_search_by_key(&recoil.key(), PushBack::key) {
                    Ok(index) => waiting[index].motion = clamp_components(waiting[index].motion + motion, MAX_EXTENT),
                    Err(index) => waiting.insert(index, recoil),
                }
            }
            Some(attacker) if !pushers[attacker].is_fixed => want(attacker, recoil),
            _ => {}
        }
    }
}

fn find_orders<D: Dimension>(editor: &mut Editor<'_, D>, work: &mut Workspace<D>) {
    let Workspace { pushers, shoves, spans, row: Row { orders, .. }, last_sides, .. } = work;
    // A whole huddle can be pushed as far as the furthest move, and into those who stand near it.
    let intrusions = |own| {
        D::Vector::from_fn(
            |axis| if axis == VERTICAL { Fx::ZERO } else { intrusion(&editor.state.settings, own, axis) },
        )
    };
    let moves = pushers.iter().map(|own| (own.center - own.before).map(Fx::abs) + intrusions(own));
    let furthest = moves
        .chain(shoves.iter().map(|own| own.motion.map(Fx::abs)))
        .fold(D::Vector::ZERO, |all, one| all.zip(one, Fx::max));
    spans.clear();
    spans.extend(pushers.iter().enumerate().filter(|(_, own)| !own.pushbox.pass_through).map(|(index, own)| {
        // Height is left out, so that one who jumps overhead is remembered.
        (Aabb::centered(sideways(own.center), own.pushbox.half_size() + own.pushbox.size + furthest + furthest), index)
    }));
    orders.clear();
    last_sides.clear();
    each_near_pair(spans, |indices| {
        let pair = indices.map(|index| &pushers[index]);
        let (ids, known) = (pair.map(|own| own.id), &editor.state.combat.last_sides);
        let remembered = known.binary_search_by_key(&ids, |side| side.pair).ok().map(|index| known[index].offset);
        let mut encounter = Encounter { pair, remembered };
        let before = sideways(encounter.offset_before());
        encounter.remembered = remembered.filter(|_| before == D::Vector::ZERO);
        let offset = encounter.remembered.unwrap_or(before);
        if offset != D::Vector::ZERO {
            last_sides.push(LastSide { pair: ids, offset });
        }
        let is_exempt = pair.iter().all(|own| own.is_fixed && own.center == own.before)
            || pair.into_iter().any(Pusher::is_soft)
            || editor.state.bodies[pair[0].slot].excepts(ids[1]);
        if let Some((axis, leads)) = (!is_exempt).then(|| encounter.order(editor.space())).flatten() {
            let offset = encounter.offset_now().axis(axis);
            let overlap = encounter.clearance().axis(axis) - if leads { offset } else { -offset };
            orders.push(Order { axis, pair: if leads { indices } else { [indices[1], indices[0]] }, overlap });
        }
    });
    last_sides.sort_unstable_by_key(|side| side.pair);
}

fn separate_along<D: Dimension>(editor: &mut Editor<'_, D>, axis: usize, work: &mut Workspace<D>) {
    let Workspace { pushers, shoves, row, .. } = work;
    let overlaps = row.orders.iter().filter(|order| order.axis == axis).map(|order| order.overlap.max(Fx::ZERO));
    let intrusions = pushers.iter().map(|own| intrusion(&editor.state.settings, own, axis));
    // No shift can be longer than all the pushes together.
    let reach: Fx = overlaps.chain(intrusions).chain(shoves.iter().map(|own| own.motion.axis(axis).abs())).sum();
    if reach == Fx::ZERO {
        return;
    }
    row.members.clear();
    row.members.extend(pushers.iter().map(|own| {
        let (stage, back) = (stage_room(&editor.state.settings, own, axis), (own.before - own.center).axis(axis));
        let room = match own.is_fixed {
            true if own.is_static => [Fx::ZERO; 2],
            true => [back.min(Fx::ZERO), back.max(Fx::ZERO)].map(|shift| within(shift, stage)),
            false => [
                stage[0].max(clear_shift(editor.space(), own, axis, -reach)),
                stage[1].min(clear_shift(editor.space(), own, axis, reach)),
            ],
        };
        Member::new(own.pushbox.weight, room)
    }));

    // Those who never yield go first. They give up only as much of their own move as nobody else can make room for.
    row.members.iter_mut().zip(&*pushers).for_each(|(member, own)| member.wanted = own.is_fixed.then_some(Fx::ZERO));
    row.bound(axis);
    row.push(axis);
    for index in 0..pushers.len() {
        row.shift_of(index).into_iter().for_each(|shift| row.members[index].room = [shift; 2]);
    }
    row.members.iter_mut().for_each(|member| member.wanted = Some(Fx::ZERO));
    row.bound(axis);
    share_shoves(editor, axis, work);
    work.row.push(axis);

    for (index, pusher) in work.pushers.iter_mut().enumerate() {
        if let Some(shift) = work.row.shift_of(index).filter(|&shift| shift != Fx::ZERO) {
            pusher.center += D::Vector::unit(axis) * shift;
            shift_body(editor, pusher.slot, D::Vector::unit(axis) * shift);
        }
    }
}

pub(super) fn shift_body<D: Dimension>(editor: &mut Editor<'_, D>, slot: u32, shift: D::Vector) {
    let body = &editor.state.bodies[slot];
    let (node, pose) = (body.id.slot, editor.space().next_pose_of(body));
    let position = if meets_walls(editor.space(), slot) {
        shoved_position(editor.space(), slot, clamp_components(shift, MAX_EXTENT))
    } else {
        pose.position + shift
    };
    if let Some(index) = editor.state.find_character(body.id).map(|own| editor.state.character_index(own.id)) {
        // Like any way out of an overlap, this carries nobody.
        editor.state.characters[index].moves.freed += position - pose.position;
    }
    editor.pin_descendants(node);
    editor.place_globally(node, Pose { position, ..pose }, None);
}

pub(crate) fn separate_pushboxes<D: Dimension>(editor: &mut Editor<'_, D>, scratch: &mut CombatScratch<D>) {
    if editor.state.combat.fighters.is_empty()
        && editor.state.combat.push_backs.is_empty()
        && editor.state.combat.last_sides.is_empty()
    {
        return;
    }
    let work = &mut scratch.pushing;
    work.pushers.clear();
    work.pushers.extend(editor.state.combat.fighters.iter().filter_map(|fighter| pusher_of(editor.space(), fighter)));
    take_shoves(editor, work);
    find_orders(editor, work);
    sideways_axes::<D::Vector>().for_each(|axis| separate_along(editor, axis, work));
    work.easing.ease_apart(editor, &mut work.pushers, &work.last_sides);

    let center =
        |id| work.pushers.binary_search_by_key(&id, |own| own.id).map(|index| sideways(work.pushers[index].center));
    editor.state.combat.last_sides.clear();
    editor
        .state
        .combat
        .last_sides
        .extend(work.last_sides.iter().filter(|side| center(side.pair[0]) == center(side.pair[1])));
}
