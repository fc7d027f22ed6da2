//! Pushes characters out of the way of moving geometry: kinematic bodies, and their own vehicles.
//!
//! The character's move is swept as the moving body sees it, so a thin, fast body cannot pass through. A character that
//! is pushed into another passes the push on. A push adds no velocity, and carries no rider.

use alloc::vec::Vec;
use core::mem::take;

use arrayvec::ArrayVec;
use detsim_fixmath::{Aabb, Fx, Pose, Rotation, Vector};
use detsim_kcc::{Surface, Surfaces, Surroundings, TOLERANCE, same_direction};

use super::holds::set_vehicle;
use super::{Walker, place, record};
use crate::base::NodeId;
use crate::edit::{Editor, Turn};
use crate::geometry::Dimension;
use crate::query::{Moment, Scope, Sight, Space};
use crate::state::{Activity, Body, BodyKind, ColliderRef, Group};

/// How often one push is passed on, for each character of the world. Only a ring of characters could use that up.
const PASSES_PER_CHARACTER: usize = 4;

/// A push that a character is due.
struct Shove<V> {
    motion: V,
    surface: Surface<V, ColliderRef>,
    /// The body that started the push. It may have gone past the character already.
    source: NodeId,
}

/// Whether a body pushes the character if it moves against it.
pub(super) fn is_unyielding<D: Dimension>(walker: Walker<'_, D>, other: &Body<D>) -> bool {
    other.kind == BodyKind::Kinematic || walker.character.ride.vehicle == Some(other.id)
}

/// Whether it also moves in this tick.
fn is_moving_geometry<D: Dimension>(walker: Walker<'_, D>, other: &Body<D>) -> bool {
    is_unyielding(walker, other) && walker.sight().pose_of(walker.space, other) != walker.space.motion_of(other).pose
}

/// Where a point ends up that moves with a body.
fn moved_with<R: Rotation>(point: R::Vector, [from, to]: [&Pose<R>; 2]) -> R::Vector {
    if from.rotation == to.rotation { point + to.position - from.position } else { to.to_global(from.to_local(point)) }
}

impl<D: Dimension> Walker<'_, D> {
    /// The push from a body that the character would be clear of at `clear`, had it moved with that body.
    fn shove_from(&self, other: NodeId, clear: D::Vector, moment: Moment) -> Option<Shove<D::Vector>> {
        let (at, margin) = (self.position(), self.character.settings.safe_margin);
        if (at - clear).max_norm() <= TOLERANCE {
            return None;
        }
        let sight = self.sight().at(moment).within(Scope::Only(other));
        // A one-way shape is solid by where the two were when the tick began.
        let hit = self.probe(&sight, self.start()).trace(clear, at - clear, margin, None)?;
        let along_travel = clear + hit.fraction.of(at - clear) - at;
        let depth = along_travel.dot(hit.surface.normal);
        // A face drags nothing along itself. A corner that has come well in takes the character with it.
        let is_dragged = depth > margin + TOLERANCE && !same_direction(hit.surface.normal, hit.surface.face_normal);
        let motion = if is_dragged { along_travel } else { hit.surface.normal * depth };
        (depth > TOLERANCE && hit.surface.gap >= -self.body.extent.inner_radius).then_some(Shove {
            motion,
            surface: hit.surface,
            source: other,
        })
    }

    fn is_inside(&self, other: NodeId, at: D::Vector, moment: Moment) -> bool {
        let sight = self.sight().at(moment).within(Scope::Only(other));
        self.probe(&sight, at).nearby(at, Fx::ZERO).iter().any(|surface| surface.gap < -TOLERANCE)
    }

    /// The push from a rigid body's move in this tick.
    fn shove_by_move_of(&self, other: &Body<D>) -> Option<Shove<D::Vector>> {
        let (moves, start) = (&self.character.moves, self.start());
        let poses = [&self.space.motion_of(other).pose, &self.space.platform_pose(other, Moment::Ahead)];
        let clear = moved_with(start, poses);
        let passive = start + moves.carried + moves.pushed + moves.by_parent;
        if self.position() != passive {
            // Its own way may have led round a corner, which the straight line cuts. And a game may place it anywhere.
            let is_fast = (clear - passive).max_norm() > self.body.extent.inner_radius;
            let is_due = is_fast || self.is_inside(other.id, self.position(), Moment::Ahead);
            let is_placed = !moves.has_slid && (self.position() - passive).max_norm() > self.body.extent.inner_radius;
            if !is_due || is_placed {
                return None;
            }
        }
        let shove = self.shove_from(other.id, clear, Moment::Ahead);
        let shove = shove.filter(|shove| (clear - passive).dot(shove.surface.normal) > TOLERANCE);
        let is_turning = poses[0].rotation != poses[1].rotation;
        if shove.is_none() && is_turning { self.shove_by_turn_of(other.id, poses) } else { shove }
    }

    /// A character does not turn with a body, which can therefore swing into it while its origin stays clear.
    fn shove_by_turn_of(&self, other: NodeId, poses: [&Pose<D::Rotation>; 2]) -> Option<Shove<D::Vector>> {
        let (at, sight) = (self.position(), self.sight().within(Scope::Only(other)));
        let is_coming = |surface: &&Surface<D::Vector, ColliderRef>| {
            let advance = moved_with(surface.point, poses) - surface.point - self.character.moves.carried;
            surface.gap < -TOLERANCE && advance.dot(surface.normal) > TOLERANCE
        };
        let surfaces = self.probe(&sight, at).nearby(at, Fx::ZERO);
        let &surface = surfaces.iter().filter(is_coming).min_by_key(|surface| surface.gap)?;
        Some(Shove { motion: surface.normal * -surface.gap, surface, source: other })
    }

    /// Whether a dynamic body comes up under the character, which then boards it instead of stopping it.
    fn is_boarded_by(&self, other: &Body<D>) -> bool {
        let (character, sight, up) = (self.character, self.sight(), self.character.settings.up_direction);
        let is_platform = other.activity == Activity::Active
            && sight.is_loose(self.space, other)
            && !sight.is_small(other)
            && !sight.is_debris(self.space, other)
            && other.layer & character.settings.platform_floor_layers != 0;
        let is_under_middle = || {
            let middle = self.space.node_pose(self.slot).to_global(self.body.extent.bounds.center());
            let below = Aabb::point(middle).swept(up * (self.body.extent.reach * -2));
            other.extent.bounds.placed(&self.space.motion_of(other).pose).intersects(&below)
        };
        let is_from_below = |shove: Shove<D::Vector>| {
            let levelness = shove.surface.normal.dot(up);
            self.mover(&self.probe(&sight, self.position())).is_floor(shove.surface.normal)
                && character
                    .report
                    .floor
                    .is_none_or(|floor| levelness >= floor.normal.dot(up) - TOLERANCE * 64 && is_under_middle())
        };
        let rises = || {
            let (point, now) = (self.position(), &self.space.motion_of(other).pose);
            (moved_with(point, [now, &self.space.platform_pose(other, Moment::Ahead)]) - point).dot(up) > TOLERANCE
        };
        is_platform
            && character.ride.vehicle.is_none()
            && rises()
            && self.shove_by_move_of(other).is_some_and(is_from_below)
    }

    /// Lists, in creation order, the bodies near it that can move and pass a test.
    fn list_neighbors(&self, found: &mut Vec<NodeId>, is_wanted: impl Fn(&Body<D>) -> bool) {
        found.clear();
        let Some(active) = self.space.active_of(self.body).filter(|_| !self.body.is_held) else { return };
        let bounds = active.bounds.grown(self.character.settings.safe_margin);
        self.space.colliders_in(&[Group::Movable], &bounds, |_, collider, _| {
            let other = &self.space.state.bodies[collider.body];
            found.extend((other.id != self.body.id && !other.is_ghost() && is_wanted(other)).then_some(other.id));
        });
        found.sort_unstable();
        found.dedup();
    }
}

/// False only if no character has a vehicle, or is near a kinematic body or a dynamic one that is larger than it.
fn may_any_be_pushed<D: Dimension>(space: Space<'_, D>) -> bool {
    // With more than these, the trees are quicker.
    const MOST_CHARACTERS: usize = 8;
    const MOST_BODIES: usize = 96;
    let (state, mut places) = (space.state, ArrayVec::<_, MOST_CHARACTERS>::new());
    if state.active.len() > MOST_BODIES {
        return true;
    }
    for (character, active) in state.characters.iter().filter_map(|own| Some((own, space.find_active(own.id)?))) {
        let place = (active.bounds.grown(character.settings.safe_margin), state.bodies[active.body].extent.reach);
        if character.ride.vehicle.is_some() || places.try_push(place).is_err() {
            return true;
        }
    }
    let Some(all) = places.iter().map(|&(bounds, _)| bounds).reduce(|all, one| all.union(&one)) else { return false };
    state.live_active().filter(|active| active.bounds.intersects(&all)).any(|active| {
        let body = &state.bodies[active.body];
        let can_push =
            |reach| body.kind == BodyKind::Kinematic || body.kind == BodyKind::Dynamic && body.extent.reach > reach;
        places.iter().any(|&(bounds, reach)| can_push(reach) && bounds.intersects(&active.bounds))
    })
}

/// Has every character give way to the geometry that moves in this tick, the lowest first.
pub(super) fn give_way<D: Dimension>(editor: &mut Editor<'_, D>) {
    if !may_any_be_pushed(editor.space()) {
        return;
    }
    let (mut order, mut movers) = (take(&mut editor.buffers.turns), take(&mut editor.buffers.movers));
    order.extend(editor.state.characters.iter().filter_map(|character| {
        let slot = editor.state.body_of(character.id)?;
        let position = editor.space().node_pose(slot).position;
        let place = [position.dot(character.settings.up_direction), position.axis(0)];
        Some(Turn { level: 0, place, id: character.id, slot })
    }));
    order.sort_unstable();
    for Turn { slot, .. } in order.drain(..) {
        let walker = Walker::new(editor.space(), slot);
        walker.list_neighbors(&mut movers, |other| {
            other.layer & walker.body.mask != 0 && (is_moving_geometry(walker, other) || walker.is_boarded_by(other))
        });
        movers.iter().for_each(|&mover| give_way_to(editor, slot, mover));
    }
    (editor.buffers.turns, editor.buffers.movers) = (order, movers);
}

fn give_way_to<D: Dimension>(editor: &mut Editor<'_, D>, slot: u32, mover: NodeId) {
    // In the corner of a cabin, the floor and a wall or two each push in turn.
    for _ in 0..D::Vector::AXES {
        let walker = Walker::new(editor.space(), slot);
        let Some(other) = walker.body_with(mover) else { return };
        let Some(shove) = walker.shove_by_move_of(other) else { return };
        let (pose, from) = (walker.space.platform_pose(other, Moment::Ahead), walker.position());
        if walker.sight().is_loose(walker.space, other) {
            record(editor, slot).let_go();
            record(editor, slot).platform_pose = Some(pose);
            set_vehicle(editor, slot, Some(mover));
        }
        push_along(editor, slot, &shove, Moment::Ahead);
        if editor.space().node_pose(slot).position != from + shove.motion {
            return;
        }
    }
}

/// Pushes a passenger that its vehicle does not carry, by as much as the solver has changed that vehicle's way.
pub(super) fn give_way_to_vehicle<D: Dimension>(editor: &mut Editor<'_, D>, slot: u32) {
    let walker = Walker::new(editor.space(), slot);
    let vehicle = walker.character.ride.vehicle.and_then(|id| walker.body_with(id));
    let Some((vehicle, expected)) = vehicle.zip(walker.character.platform_pose) else {
        return set_vehicle(editor, slot, None);
    };
    if walker.character.hold().is_some() {
        return;
    }
    let pose = walker.space.platform_pose(vehicle, Moment::Arrived);
    // It saw the vehicle where that was going, whatever the game has done to its velocity since.
    if let Some(shove) =
        walker.shove_from(vehicle.id, moved_with(walker.position(), [&expected, &pose]), Moment::Arrived)
    {
        push_along(editor, slot, &shove, Moment::Arrived);
    }
    record(editor, slot).platform_pose = Some(pose);
}

/// Lifts a character out of the one `below` it, whose slide did not see it.
pub(super) fn give_way_from_below<D: Dimension>(editor: &mut Editor<'_, D>, slot: u32, below: NodeId) {
    let walker = Walker::new(editor.space(), slot);
    let below_slot = editor.state.find_character(below).and_then(|_| editor.state.body_of(below));
    let Some(other) = below_slot.map(|other| Walker::new(walker.space, other)) else { return };
    let shove = walker.shove_from(below, walker.start() + other.position() - other.start(), Moment::AfterSlides);
    if let Some(shove) =
        shove.filter(|shove| shove.surface.normal.dot(walker.character.settings.up_direction) > Fx::HALF)
    {
        push_along(editor, slot, &shove, Moment::AfterSlides);
    }
}

/// Pushes a character, and all that it is pushed into.
fn push_along<D: Dimension>(editor: &mut Editor<'_, D>, first: u32, shove: &Shove<D::Vector>, moment: Moment) {
    let (mut pushed, mut near) = (take(&mut editor.buffers.shoved), take(&mut editor.buffers.nodes));
    pushed.clear();
    pushed.push((first, push(editor, first, shove, moment)));
    let mut next = 0;
    while let Some(&(slot, motion)) =
        pushed.get(next).filter(|_| next < editor.state.characters.len() * PASSES_PER_CHARACTER)
    {
        let walker = Walker::new(editor.space(), slot);
        let (pusher, start, end, heading) = (walker.body.id, walker.start(), walker.position(), motion.normalized());
        // Those who were in front of it when the tick began stay in front, and in their order.
        let lead = |other: &Body<D>| (walker.space.motion_of(other).pose.position - start).dot(heading);
        walker.list_neighbors(&mut near, |other| other.kind == BodyKind::Character && lead(other).is_positive());
        near.sort_unstable_by_key(|&id| (walker.body_with(id).map(lead), id));
        next += 1;
        for &id in &near {
            let Some(other) = editor.state.body_of(id) else { continue };
            let walker = Walker::new(editor.space(), other);
            if let Some(passed_on) = walker.shove_from(pusher, end + walker.start() - start, moment) {
                let motion = push(editor, other, &Shove { source: shove.source, ..passed_on }, moment);
                if pushed[next..].iter().all(|&(waiting, _)| waiting != other) {
                    pushed.push((other, motion));
                }
            }
        }
    }
    if pushed.len() > 1 && pushed.iter().any(|&(slot, _)| Walker::new(editor.space(), slot).character.moves.is_crushed)
    {
        // If the last has no room, none has. Each goes back out of the one in front.
        for &(slot, motion) in pushed.iter().rev() {
            let walker = Walker::new(editor.space(), slot);
            let sight = Sight { passes: Some(shove.source), ..walker.sight().at(moment).within(Scope::Firm) };
            let from = walker.position() - motion;
            let kept = walker.mover(&walker.probe(&sight, from)).clear_part(from, motion);
            place(editor, slot, from + kept, moment);
            let character = record(editor, slot);
            character.moves.pushed += kept - motion;
            (character.moves.is_crushed, character.report.crushed) = (true, true);
        }
    }
    (editor.buffers.shoved, editor.buffers.nodes) = (pushed, near);
}

impl<D: Dimension> Walker<'_, D> {
    /// Where a shove ends, and whether the character is crushed there.
    fn end_of(&self, shove: &Shove<D::Vector>, moment: Moment) -> (D::Vector, bool) {
        let (from, pusher, margin) = (self.position(), shove.surface.collider, self.character.settings.safe_margin);
        let passes = Some(shove.source).filter(|&source| source != pusher.body);
        let sight = Sight { passes, ..self.sight().at(moment).within(Scope::Unyielding) };
        let probe = self.probe(&sight, from);
        let end = self.mover(&probe).pushed_by(from, shove.motion, pusher);
        let lacking = (from + shove.motion - end).dot(shove.surface.normal);
        if lacking <= TOLERANCE {
            return (end, false);
        }
        if !self.is_inside(pusher.body, end, moment) {
            // Only its margins are squeezed, unless the pusher has gone right through it.
            return (end, lacking > margin * 2 + TOLERANCE);
        }
        let is_kinematic = self.body_with(pusher.body).is_some_and(|body| body.kind == BodyKind::Kinematic);
        // It may still fit without its margins, or slip out to the side.
        if is_kinematic { self.mover(&probe).depenetrate(end, &mut Surfaces::new()) } else { (end, true) }
    }
}

/// Pushes one character as far as there is room. Returns how far that is.
fn push<D: Dimension>(editor: &mut Editor<'_, D>, slot: u32, shove: &Shove<D::Vector>, moment: Moment) -> D::Vector {
    let walker = Walker::new(editor.space(), slot);
    let (from, (end, mut is_crushed)) = (walker.position(), walker.end_of(shove, moment));
    if is_crushed && walker.character.ride.vehicle == Some(shove.surface.collider.body) {
        // No dynamic body crushes a character. This one must give way after all.
        set_vehicle(editor, slot, None);
        (record(editor, slot).platform_pose, is_crushed) = (None, false);
    }
    place(editor, slot, end, moment);
    let character = record(editor, slot);
    character.moves.pushed += end - from;
    character.moves.is_crushed |= is_crushed;
    character.report.crushed |= is_crushed;
    character.ride.is_in_doubt |= character.hold().is_some();
    end - from
}
