//! The momentum that characters with a mass take from the bodies that strike them.
//!
//! The solver stops a body at a character as at a wall, with an impulse J. Between masses m and M the true impulse is
//! J × M / (m + M). So the character gets that, and the body gets the rest back.

use alloc::vec::Vec;

use detsim_fixmath::{Fx, Rotation, Vector};
use detsim_kcc::TOLERANCE;

use super::paths::Paths;
use crate::base::NodeId;
use crate::edit::Editor;
use crate::gameplay::{give_of, knock, mobility};
use crate::geometry::Dimension;
use crate::query::Space;
use crate::state::{Activity, BodyKind, ContactDetail};

/// The soft solver may give this many times the impulse that just stops a body.
const MOST_OVERSHOOT: Fx = Fx::from_ratio(5, 4);

pub(super) struct Blow<D: Dimension> {
    character: u32,
    /// Of the character's velocity.
    change: D::Vector,
    shift: D::Vector,
    body: u32,
    /// The impulse and moment that the body gets back.
    refund: (D::Vector, D::Angular),
}

/// Takes the characters' points out of the step's contact details, and lists those that were blows.
pub(super) fn find_blows<D: Dimension>(editor: &mut Editor<'_, D>, paths: &Paths<D>, blows: &mut Vec<Blow<D>>) {
    blows.clear();
    if editor.state.contact_details.is_empty() || editor.state.characters.is_empty() {
        return;
    }
    let space = editor.space();
    let pairs = space.state.contact_details.chunk_by(|a, b| (a.monitor, a.other.body) == (b.monitor, b.other.body));
    blows.extend(pairs.filter_map(|points| blow_of(space, paths, points)));
    editor.writing(
        |state| &mut state.contact_details,
        |space, details| details.retain(|detail| space.state.find_character(detail.monitor).is_none()),
    );
}

pub(super) fn share_blows<D: Dimension>(editor: &mut Editor<'_, D>, blows: &mut Vec<Blow<D>>) {
    for Blow { character, change, shift, body, refund } in blows.drain(..) {
        editor.add_impulse(body, refund.0, refund.1);
        knock(editor, character, change, shift);
    }
}

/// How far kinematic bodies drive a dynamic body's collision `shape` along a unit `direction`, in this step.
fn drive_on<D: Dimension>(space: Space<'_, D>, paths: &Paths<D>, shape: NodeId, direction: D::Vector) -> Fx {
    let (contacts, settings) = (&space.state.contacts.loose, &space.state.settings);
    let own = &contacts[contacts.partition_point(|contact| contact.key.second < shape.order)..];
    let drives = own.iter().take_while(|contact| contact.key.second == shape.order).filter_map(|contact| {
        let gap = if contact.is_touching() {
            contact.least_separation() * settings.units_per_meter
        } else {
            contact.clearance
        };
        let is_driver = space.state.bodies[contact.bodies[0]].kind == BodyKind::Kinematic
            && contact.normal.dot(direction) > Fx::HALF;
        is_driver.then(|| paths.of(space, contact.bodies[0]).trajectory.travel.dot(direction) - gap)
    });
    drives.fold(Fx::ZERO, Fx::max)
}

/// The blow that the `points` between one body and a character add up to.
fn blow_of<D: Dimension>(
    space: Space<'_, D>,
    paths: &Paths<D>,
    points: &[ContactDetail<D::Vector>],
) -> Option<Blow<D>> {
    let (state, settings) = (space.state, &space.state.settings);
    let character = state.find_character(points[0].monitor)?;
    let (own_slot, slot) = (state.body_of(character.id)?, state.body_of(points[0].other.body)?);
    let body = Some(&state.bodies[slot]).filter(|body| body.is_simulated() && body.activity == Activity::Active)?;
    let total =
        Some(points.iter().map(|point| point.normal_impulse).sum::<Fx>()).filter(|total| total.is_positive())?;
    let mean = |value: &dyn Fn(&ContactDetail<D::Vector>) -> D::Vector| {
        points.iter().fold(D::Vector::ZERO, |sum, point| sum + value(point).mul_ratio(point.normal_impulse, total))
    };
    let normal = mean(&|point| point.normal).try_normalized()?;
    let approach = points.iter().map(|point| point.approach_speed).max()?;

    if state.bodies[own_slot].current_time_scale() == Fx::ZERO {
        return None;
    }
    let give = give_of(space, own_slot, normal);
    // Something that cannot yield may drive the body into it. It steps out of what the solver could not hold.
    let depth = points.iter().map(|point| point.depth).max()?;
    let drive = drive_on(space, paths, points[0].other.shape, normal);
    let shift = give * (depth - settings.touch_distance()).max(drive);
    // A body that only leans on it, or that it walks into, deals no blow.
    let own_approach = -paths.of(space, own_slot).trajectory.travel.dot(normal) * settings.rate();
    if approach - own_approach <= settings.resting_speed() {
        let blow = Blow { character: own_slot, change: D::Vector::ZERO, shift, body: slot, refund: Default::default() };
        return (shift != D::Vector::ZERO && (own_approach <= Fx::ZERO || drive.is_positive())).then_some(blow);
    }

    // The points are where the body struck, which is further on than where it still is.
    let (start, path) = (body.center_at(&space.motion_of(body).pose), paths.of(space, slot));
    let point = mean(&|point| point.position - start) - (path.trajectory.center() - start) + start;
    let mobility = Some(mobility(space, body, point, normal)).filter(|&mobility| mobility > TOLERANCE)?;
    let (mass, effective) = (character.settings.mass, body.rigid.mass / mobility);
    // What it also took to stop the bodies behind this one is not passed on.
    let bounce = state.colliders_of(body).map(|(_, own)| own.material(body, 0).bounce).max()?.min(Fx::ONE);
    let impulse = total.min(effective.max(body.rigid.mass) * approach * (MOST_OVERSHOOT + bounce));
    let taken = impulse.mul_div(mass, mass + effective * give.dot(normal));
    let refund = body.to_own_time(normal * (impulse - taken));
    let moment = D::Rotation::moment(point - start, refund);
    Some(Blow { character: own_slot, change: give * (taken / mass), shift, body: slot, refund: (refund, moment) })
}
