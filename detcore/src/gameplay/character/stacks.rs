//! Characters that stand on each other.
//!
//! A rider follows the platform under its stack at once, but the *strides* of those below it, which are their own moves,
//! only in the step. Until then the members of a stack see each other without those moves. So the order of their slides
//! does not matter.

use core::cmp::Reverse;

use detsim_fixmath::{Fx, Vector};
use detsim_kcc::TOLERANCE;

use super::{Walker, place, record};
use crate::base::NodeId;
use crate::edit::Editor;
use crate::geometry::Dimension;
use crate::query::{Moment, Scope, Space};
use crate::state::{Activity, Body, BodyKind, Character, ColliderRef};

/// The character that another holds on to.
pub(super) fn character_underfoot<D: Dimension>(space: Space<'_, D>, rider: &Character<D>) -> Option<NodeId> {
    let below = space.held_body(rider).filter(|body| body.kind == BodyKind::Character && !rider.report.crushed)?;
    let own = &space.state.bodies[space.state.body_of(rider.id)?];
    let center = |body: &Body<D>| space.motion_of(body).pose.to_global(body.extent.bounds.center());
    // Of two that are spawned in each other, each can find the other under its feet.
    let is_higher = (center(own) - center(below)).dot(rider.hold()?.normal) > TOLERANCE;
    (is_higher && !space.state.is_above(below, own)).then_some(below.id)
}

/// Puts a character on another for the next tick, unless that would close a ring.
pub(super) fn stack_up<D: Dimension>(editor: &mut Editor<'_, D>, index: usize, below: Option<NodeId>) {
    let (state, id) = (&*editor.state, editor.state.characters[index].id);
    let is_open = |&below: &NodeId| {
        state.find_character(below).is_some_and(|below| state.stack_from(below).all(|member| member.id != id))
    };
    editor.state.characters[index].ride.stands_on = below.filter(is_open);
}

/// How far a character can lift all that stand on it, if that is less than the `most` that it may rise.
pub(super) fn headroom<D: Dimension>(walker: Walker<'_, D>, most: Fx) -> Option<Fx> {
    let (space, up) = (walker.space, walker.character.settings.up_direction);
    let is_rider =
        |other: &&Character<D>| space.state.stack_from(other).skip(1).any(|below| below.id == walker.body.id);
    let room_over = |other: &Character<D>| {
        let rider = Walker::new(space, space.state.body_of(other.id)?);
        let from = space.motion_of(rider.body).pose.position + other.moves.carried + other.moves.pushed;
        let sight = rider.sight().within(Scope::Unyielding);
        Some(rider.mover(&rider.probe(&sight, from)).clear_part(from, up * most).dot(up))
    };
    space.state.characters.iter().filter(is_rider).filter_map(room_over).min().filter(|&room| room < most - TOLERANCE)
}

/// The stage of a step that carries riders by the strides of the characters below them, from the bottom up.
pub(crate) fn follow_strides<D: Dimension>(editor: &mut Editor<'_, D>) {
    let mut riders = core::mem::take(&mut editor.buffers.riders);
    for index in 0..editor.state.characters.len() {
        editor.state.characters[index].ride.late_stride = D::Vector::ZERO;
        let (space, character) = (editor.space(), &editor.state.characters[index]);
        let Some((slot, (stride, _))) = character.ride.stands_on.and_then(|_| {
            let slot = space.state.body_of(character.id)?;
            Some((slot, Walker::new(space, slot).stride_below()?))
        }) else {
            continue;
        };
        let lead = space.node_pose(slot).position.dot(stride.normalized());
        riders.push((space.state.stack_from(character).count(), Reverse(lead), character.id, slot));
    }
    riders.sort_unstable();
    riders.drain(..).for_each(|(.., slot)| follow_stride(editor, slot));
    editor.buffers.riders = riders;
}

impl<D: Dimension> Walker<'_, D> {
    /// The stride of the character that it stood on, and how far that one has been lifted out of an overlap.
    fn stride_below(&self) -> Option<(D::Vector, D::Vector)> {
        let (character, up) = (self.character, self.character.settings.up_direction);
        let below = self.space.state.find_character(character.ride.stands_on?)?;
        // One who has jumped off made that move from where the other stood, so it follows too.
        let has_stepped_off = character.hold().is_some_and(|hold| hold.collider.body != below.id);
        if has_stepped_off || self.body.activity == Activity::Disabled {
            return None;
        }
        let active = self.space.find_active(below.id)?;
        let moved = active.target.map_or(D::Vector::ZERO, |target| target.position - active.motion.pose.position);
        let passive = below.moves.carried + below.moves.pushed + below.moves.freed + self.space.shared_shift(character);
        Some((moved - passive, up * below.moves.freed.dot(up).max(Fx::ZERO)))
    }
}

fn follow_stride<D: Dimension>(editor: &mut Editor<'_, D>, slot: u32) {
    let walker = Walker::new(editor.space(), slot);
    let Some((stride, lift)) = walker.stride_below() else { return };
    if stride == D::Vector::ZERO && lift == D::Vector::ZERO {
        return;
    }
    let character = walker.character;
    if character.ride.is_in_doubt && character.hold().is_some() && !walker.keeps_hold(stride, Moment::AfterSlides) {
        return record(editor, slot).let_go();
    }
    let (from, sight) = (walker.position(), walker.sight().at(Moment::AfterSlides).within(Scope::Firm));
    let below = character.ride.stands_on.map(ColliderRef::of_body);
    let covered = |from, motion| walker.mover(&walker.probe(&sight, from)).carried(from, motion, below);
    let lifted = covered(from, lift);
    let carried = covered(from + lifted, stride);

    place(editor, slot, from + lifted + carried, Moment::Ahead);
    let character = record(editor, slot);
    character.shift_contacts(lifted + carried);
    character.moves.freed += lifted;
    // One who has jumped off has already taken this speed along.
    character.ride.late_stride = if character.hold().is_some() { carried } else { D::Vector::ZERO };
    character.ride.is_in_doubt = carried != stride;
}
