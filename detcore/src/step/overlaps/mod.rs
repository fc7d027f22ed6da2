//! Finds what areas and contact monitors touch at the end of a step. Pairs in which nothing moved are kept as they were.

mod crossings;
mod ways;

use alloc::vec::Vec;

use detsim_fixmath::{Rotation, Vector};
use detsim_kcc::TOLERANCE;

use self::crossings::Crossings;
pub(super) use self::ways::Ways;
use super::narrow_phase::End;
use super::one_way::{Footing, is_solid_to, rises_at};
use super::paths::Paths;
use crate::base::limits::pair_budget;
use crate::base::{Flow, NodeId, stop_if};
use crate::edit::Editor;
use crate::geometry::{Convex, Dimension, overlap_on_either_side};
use crate::query::{Space, any_parts};
use crate::state::{Active, Activity, Body, BodyKind, Group, Touch, TouchKind, set_membership};

impl<D: Dimension> Body<D> {
    /// How this body would hear of another, and whether shape by shape.
    fn hears(&self, other: &Self) -> Option<(TouchKind, bool)> {
        if self.kind != BodyKind::Area {
            let hears = self.rigid.contact_monitor && other.kind != BodyKind::Area && self.collides_with(other);
            return hears.then_some((TouchKind::Contact, self.rigid.shape_signals));
        }
        let is_area = other.kind == BodyKind::Area;
        let hears = self.area.monitoring
            && !self.excepts(other.id)
            && self.mask & other.layer != 0
            && (!is_area || self.area.area_signals && self.id != other.id);
        hears.then_some((if is_area { TouchKind::AreaInArea } else { TouchKind::BodyInArea }, self.area.shape_signals))
    }
}

pub(super) fn update_touches<D: Dimension>(
    editor: &mut Editor<'_, D>,
    paths: &Paths<D>,
    ways: &mut Ways<D>,
    touches: &mut Vec<Touch>,
) {
    // Bodies may have carried volumes along.
    editor.follow_changed_volumes();
    while let Some(area) = editor.state.areas.crossed.pop() {
        set_membership(&mut editor.state.disturbed, area, true);
    }
    // Those that the last step had no room for try again.
    for id in core::mem::take(&mut editor.state.unheard) {
        set_membership(&mut editor.state.disturbed, id, true);
    }
    let is_listening =
        editor.writing(|state| &mut state.unheard, |space, unheard| find_touches(space, touches, unheard));
    if !editor.state.areas.sweeps.is_empty() {
        if is_listening {
            add_crossings(editor, paths, ways, touches);
        }
        restart_sweeps(editor);
    }
    if is_listening {
        raise_changes(editor, touches);
    }
}

/// Compares the touches that were `found` with those that the bodies which have changed had before.
fn raise_changes<D: Dimension>(editor: &mut Editor<'_, D>, found: &mut Vec<Touch>) {
    let (state, ended) = (&mut *editor.state, &mut editor.buffers.ended_touches);
    ended.clear();
    if !state.signals.touches.is_empty() {
        let changed = state.active.iter().map(|active| &active.id).chain(&state.disturbed);
        // What the budget had no room for keeps the touches that it had.
        let was_searched =
            |id: &&NodeId| [&state.unheard, &state.overcrowded].iter().all(|ids| ids.binary_search(id).is_err());
        let is_lost = |touch: &&Touch| found.binary_search(touch).is_err();
        // It goes through the shorter list.
        if state.signals.touches.len() < state.active.len() {
            let space = Space { state, index: editor.index };
            let was_tried = |id: NodeId| has_changed(space, id) && was_searched(&&id);
            let lost = state.signals.touches.iter().filter(is_lost);
            ended.extend(lost.filter(|touch| was_tried(touch.receiver) || was_tried(touch.other)));
        } else {
            ended.extend(changed.filter(was_searched).flat_map(|&id| state.signals.touches_of(id)).filter(is_lost));
        }
        ended.sort_unstable();
        ended.dedup();
        found.retain(|touch| state.signals.touches.binary_search(touch).is_err());
    }
    state.signals.change_touches(ended, found);
}

/// Adds what has crossed swept areas to the sorted `touches`.
fn add_crossings<D: Dimension>(
    editor: &mut Editor<'_, D>,
    paths: &Paths<D>,
    ways: &mut Ways<D>,
    touches: &mut Vec<Touch>,
) {
    ways.note_courses(editor.state, paths.list.iter());
    ways::complete_ways(editor.space(), &mut ways.legs);
    editor.writing(
        |state| &mut state.areas.crossed,
        |space, receivers| Crossings { overlaps: touches.len(), touches, receivers }.find(space, &ways.legs),
    );
    touches.sort_unstable();
    touches.dedup();
}

/// Has the swept areas that have changed start their next sweeps where they are.
fn restart_sweeps<D: Dimension>(editor: &mut Editor<'_, D>) {
    for index in 0..editor.state.disturbed.len() {
        let id = editor.state.disturbed[index];
        if let Some(slot) = editor.state.areas.sweeps.get(id).and_then(|_| editor.state.body_of(id)) {
            let start = editor.space().start_at(id, editor.state.bodies[slot].motion.pose);
            editor.state.areas.sweeps.set(id, Some(start));
        }
    }
}

/// Adds a touch, and if it is one of two shapes, that of their owners.
fn add_touch(touches: &mut Vec<Touch>, touch: Touch) {
    touches.push(touch);
    touches.extend(touch.shapes.map(|_| Touch { shapes: None, ..touch }));
}

/// Lists in order the touches of the bodies that have changed, unless nothing listens for any. Returns whether it did.
///
/// If they are over the budget, the bodies that have more than an equal share of it are listed as `unheard` instead.
fn find_touches<D: Dimension>(space: Space<'_, D>, touches: &mut Vec<Touch>, unheard: &mut Vec<NodeId>) -> bool {
    let has_areas = space.may_have(Group::Area);
    if !has_areas && space.state.monitors.is_empty() && space.state.signals.touches.is_empty() {
        return false;
    }
    // Where both have changed, each side finds the same touch.
    let changed_count = space.state.active.len() + space.state.disturbed.len();
    let budget = pair_budget(changed_count).saturating_mul(2);
    touches.clear();
    if !searchers(space, has_areas).all(|searcher| add_touches_of(space, &searcher, budget, touches)) {
        touches.clear();
        for searcher in searchers(space, has_areas) {
            let start = touches.len();
            if !add_touches_of(space, &searcher, start + budget / changed_count, touches) {
                touches.truncate(start);
                unheard.push(searcher.body.id);
            }
        }
        unheard.sort_unstable();
    }
    add_impacts(space, touches);
    touches.sort_unstable();
    touches.dedup();
    true
}

/// A body or an area that has changed, and the trees in which it may touch something that is heard.
struct Searcher<'w, D: Dimension> {
    body: &'w Body<D>,
    active: Option<&'w Active<D>>,
    groups: &'static [Group],
}

fn has_changed<D: Dimension>(space: Space<'_, D>, id: NodeId) -> bool {
    space.active_index(id).is_some() || space.state.disturbed.binary_search(&id).is_ok()
}

fn searchers<D: Dimension>(space: Space<'_, D>, has_areas: bool) -> impl Iterator<Item = Searcher<'_, D>> {
    // A monitor that has changed finds its own touches. One at rest has to be found by what has.
    let has_resting_monitors = !space.state.monitors.iter().all(|&id| has_changed(space, id));
    let disturbed =
        space.state.disturbed.iter().filter_map(move |&id| Some(&space.state.bodies[space.state.body_of(id)?]));
    let resting = disturbed.filter(|body| body.activity == Activity::Fixed || body.is_asleep());
    // Without monitors, a body that is far from every area needs no second look.
    let areas = space.bounds_of(Group::Area).filter(|_| space.state.monitors.is_empty());
    let near = space.state.active.iter().filter(move |active| areas.is_none_or(|all| all.intersects(&active.bounds)));
    let moving = near.map(move |active| (&space.state.bodies[active.body], Some(active)));
    moving.chain(resting.map(|body| (body, None))).filter_map(move |(body, active)| {
        let groups: &[Group] = if body.kind == BodyKind::Area || body.rigid.contact_monitor {
            &[Group::Area, Group::Static, Group::Movable]
        } else if has_resting_monitors {
            &[Group::Area, Group::Movable]
        } else if has_areas && active.is_none_or(|active| space.may_have_in(Group::Area, &active.bounds)) {
            &[Group::Area]
        } else {
            return None;
        };
        Some(Searcher { body, active, groups })
    })
}

/// A monitor touches what it struck in this step, even if they have parted again.
fn add_impacts<D: Dimension>(space: Space<'_, D>, touches: &mut Vec<Touch>) {
    for detail in &space.state.contact_details {
        let is_impact =
            detail.normal_impulse.is_positive() && detail.approach_speed > space.state.settings.resting_speed();
        if let Some(active) = is_impact.then(|| space.find_active(detail.monitor)).flatten() {
            let touch =
                Touch { kind: TouchKind::Contact, receiver: detail.monitor, other: detail.other.body, shapes: None };
            let by_shape = space.state.bodies[active.body].rigid.shape_signals;
            touches.push(touch);
            touches.extend(by_shape.then_some(Touch { shapes: Some((detail.shape, detail.other.shape)), ..touch }));
        }
    }
}

/// Returns false, and soon stops, if that makes more `touches` than `most`.
fn add_touches_of<D: Dimension>(
    space: Space<'_, D>,
    &Searcher { body, active, groups }: &Searcher<'_, D>,
    most: usize,
    touches: &mut Vec<Touch>,
) -> bool {
    let reach = space.state.settings.touch_distance();
    let motion = active.map_or(&body.motion, |active| &active.motion);
    for (_, collider) in space.state.colliders_of(body).filter(|(_, collider)| collider.geometry.is_some()) {
        let bounds = active.map_or_else(|| collider.bounds.placed(&motion.pose).grown(reach), |active| active.bounds);
        space.colliders_in(groups, &bounds, |_, other_collider, _| {
            let other = &space.state.bodies[other_collider.body];
            let (heard, heard_back) = (body.hears(other), other.hears(body));
            if heard.is_none() && heard_back.is_none() {
                return Flow::GO_ON;
            }
            let ends = [
                End { body, collider, motion: *motion },
                End { body: other, collider: other_collider, motion: *space.motion_of(other) },
            ];
            if !are_touching(space, &ends) {
                return Flow::GO_ON;
            }
            for (heard, [receiver, other]) in [(heard, [&ends[0], &ends[1]]), (heard_back, [&ends[1], &ends[0]])] {
                let Some((kind, by_shape)) = heard else { continue };
                let shapes = by_shape.then_some((receiver.collider.id, other.collider.id));
                add_touch(touches, Touch { kind, receiver: receiver.body.id, other: other.body.id, shapes });
            }
            stop_if(touches.len() > most)
        });
    }
    touches.len() <= most
}

fn are_touching<D: Dimension>(space: Space<'_, D>, ends: &[End<'_, D>; 2]) -> bool {
    // The older collider is always the frame, so the answer does not depend on which side asked.
    let older = usize::from(ends[1].collider.id < ends[0].collider.id);
    let (first, second) = (&ends[older], &ends[1 - older]);
    let is_sensing = ends.iter().any(|end| end.body.kind == BodyKind::Area);
    let range = if is_sensing { TOLERANCE } else { space.state.settings.touch_distance() };
    let relative = second.motion.pose.relative_to(&first.motion.pose);
    any_parts(first.collider, second.collider, &relative, range, |indices, part, other| {
        if is_sensing {
            return overlap_on_either_side::<D>(part, other, &relative);
        }
        let Some(separation) = part.separation_within(other, &relative, range) else { return false };
        let normal = || first.motion.pose.rotation.rotate(separation.normal);
        let is_solid = || {
            let one_way = [first.collider.is_one_way(indices[0]), second.collider.is_one_way(indices[1])];
            let holding = one_way.contains(&true) && have_contact(space, first, second);
            // A body that has just come up through a one-way shape is next to its top, but has not touched it.
            let is_solid_to = |platform: &End<'_, D>, part, rider: &End<'_, D>, rider_part, normal| {
                let footing =
                    Footing { was_touching: holding, is_rising: rises_at(space, platform, rider, rider.center()) };
                (holding || !footing.is_rising)
                    && is_solid_to(space, (platform, part), (rider, rider_part), normal, footing)
            };
            (!one_way[0] || is_solid_to(first, part, second, other, normal()))
                && (!one_way[1] || is_solid_to(second, other, first, part, -normal()))
        };
        let point = || first.motion.pose.to_global(separation.point);
        is_solid() && !is_about_to_strike(space, [first, second], point(), normal())
    })
}

/// Whether two bodies are near only because they will strike in the next step. Their enter waits for that impact.
fn is_about_to_strike<D: Dimension>(
    space: Space<'_, D>,
    [first, second]: [&End<'_, D>; 2],
    point: D::Vector,
    normal: D::Vector,
) -> bool {
    let approach = (first.velocity_at(point) - second.velocity_at(point)).dot(normal);
    let has_heard = |receiver: &End<'_, D>, other: &End<'_, D>| {
        let touch = Touch { kind: TouchKind::Contact, receiver: receiver.body.id, other: other.body.id, shapes: None };
        space.state.signals.touches.binary_search(&touch).is_ok()
    };
    approach > space.state.settings.resting_speed() * 2
        && (first.body.is_simulated() || second.body.is_simulated())
        && !has_heard(first, second)
        && !has_heard(second, first)
}

/// Whether the solver held two colliders apart in this step.
fn have_contact<D: Dimension>(space: Space<'_, D>, first: &End<'_, D>, second: &End<'_, D>) -> bool {
    let (contacts, [one, other]) = (&space.state.contacts, [first, second].map(|end| end.collider.id.order));
    contacts.any_touches(one, other) || contacts.any_touches(other, one)
}
