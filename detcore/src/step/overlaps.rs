//! Finds what areas and contact monitors touch at the end of a step. Pairs in which nothing moved are kept as they were.

use alloc::vec::Vec;

use detsim_fixmath::{Fx, Pose, Rotation};
use detsim_kcc::TOLERANCE;

use super::contacts::End;
use crate::dimension::Convex;
use crate::model::{Active, Activity, Body, BodyKind, Collider, Group};
use crate::signals::{Touch, TouchKind};
use crate::{Dimension, NodeId, World};

/// Whether any two parts of two colliders pass a test. Parts further apart than `range` may be skipped.
pub(super) fn any_parts<D: Dimension>(
    first: &Collider<D>,
    second: &Collider<D>,
    second_in_first: &Pose<D::Rotation>,
    range: Fx,
    test: impl Fn([u32; 2], &D::Convex, &D::Convex) -> bool,
) -> bool {
    let (Some(first_geometry), Some(second_geometry)) = (&first.geometry, &second.geometry) else { return false };
    let mut found = false;
    first_geometry.parts_in(
        || second.bounds.placed(second_in_first).grown(range),
        |index, part| {
            let near_part = || part.bounds().grown(range).placed(&Pose::IDENTITY.relative_to(second_in_first));
            second_geometry
                .parts_in(near_part, |other_index, other| found = found || test([index, other_index], part, other));
        },
    );
    found
}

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

impl<D: Dimension> World<D> {
    pub(super) fn update_overlaps(&mut self) {
        let has_areas = self.may_have(Group::Area);
        if !has_areas && self.monitors.is_empty() && self.signals.touches.is_empty() {
            return;
        }
        let mut touches = core::mem::take(&mut self.scratch.touches);
        let has_changed = |id: NodeId| self.active_index(id).is_some() || self.disturbed.binary_search(&id).is_ok();
        touches.clear();
        touches.extend(
            self.signals.touches.iter().filter(|touch| !has_changed(touch.receiver) && !has_changed(touch.other)),
        );

        // A monitor that has changed finds its own touches. One at rest has to be found by what has.
        let has_resting_monitors = !self.monitors.iter().all(|&id| has_changed(id));
        let disturbed = self.disturbed.iter().filter_map(|&id| self.body_of(id)).map(|slot| &self.bodies[slot]);
        let resting = disturbed.filter(|body| body.activity == Activity::Fixed || body.is_asleep());
        let moving = self.active.iter().map(|active| (&self.bodies[active.body], Some(active)));
        for (body, active) in moving.chain(resting.map(|body| (body, None))) {
            let groups: &[Group] = match body.kind {
                BodyKind::Area => &[Group::Area, Group::Static, Group::Movable],
                _ if body.rigid.contact_monitor => &[Group::Area, Group::Static, Group::Movable],
                _ if has_resting_monitors => &[Group::Area, Group::Movable],
                _ if has_areas && active.is_none_or(|active| self.may_have_in(Group::Area, &active.bounds)) => {
                    &[Group::Area]
                }
                _ => continue,
            };
            self.find_touches(body, active, groups, &mut touches);
        }
        touches.sort_unstable();
        touches.dedup();
        self.signals.replace_touches(&touches);
        self.scratch.touches = touches;
    }

    fn find_touches(&self, body: &Body<D>, active: Option<&Active<D>>, groups: &[Group], touches: &mut Vec<Touch>) {
        let reach = self.settings.touch_distance();
        let motion = active.map_or(&body.motion, |active| &active.motion);
        for (_, collider) in self.colliders_of(body).filter(|(_, collider)| collider.geometry.is_some()) {
            let bounds =
                active.map_or_else(|| collider.bounds.placed(&motion.pose).grown(reach), |active| active.bounds);
            self.colliders_in(groups, &bounds, |_, other_collider, _| {
                let other = &self.bodies[other_collider.body];
                let (heard, heard_back) = (body.hears(other), other.hears(body));
                if heard.is_none() && heard_back.is_none() {
                    return;
                }
                let ends = [
                    End { body, collider, motion },
                    End { body: other, collider: other_collider, motion: self.motion_of(other) },
                ];
                if !self.are_touching(&ends) {
                    return;
                }
                for (heard, [receiver, other]) in [(heard, [&ends[0], &ends[1]]), (heard_back, [&ends[1], &ends[0]])] {
                    let Some((kind, by_shape)) = heard else { continue };
                    let touch = Touch { kind, receiver: receiver.body.id, other: other.body.id, shapes: None };
                    touches.push(touch);
                    touches.extend(
                        by_shape.then_some(Touch { shapes: Some((receiver.collider.id, other.collider.id)), ..touch }),
                    );
                }
            });
        }
    }

    fn are_touching(&self, ends: &[End<'_, D>; 2]) -> bool {
        // The older collider is always the frame, so the answer does not depend on which side asked.
        let older = usize::from(ends[1].collider.id < ends[0].collider.id);
        let (first, second) = (&ends[older], &ends[1 - older]);
        let is_sensing = ends.iter().any(|end| end.body.kind == BodyKind::Area);
        let range = if is_sensing { TOLERANCE } else { self.settings.touch_distance() };
        let relative = second.motion.pose.relative_to(&first.motion.pose);
        any_parts(first.collider, second.collider, &relative, range, |indices, part, other| {
            let Some(separation) = part.separation_within(other, &relative, range) else { return false };
            let normal = || first.motion.pose.rotation.rotate(separation.normal);
            let is_solid = || {
                let one_way = [first.collider.is_one_way(indices[0]), second.collider.is_one_way(indices[1])];
                let holding = one_way.contains(&true) && self.have_contact(first, second);
                // A body that has just come up through a one-way shape is next to its top, but has not touched it.
                let bears = |platform: &End<'_, D>, part, rider, rider_part, normal| {
                    (holding || !self.rises(platform, rider))
                        && self.bears(platform, part, rider, rider_part, normal, holding)
                };
                (!one_way[0] || bears(first, part, second, other, normal()))
                    && (!one_way[1] || bears(second, other, first, part, -normal()))
            };
            is_sensing || is_solid()
        })
    }

    /// Whether the solver held two colliders apart in this step.
    fn have_contact(&self, first: &End<'_, D>, second: &End<'_, D>) -> bool {
        let orders = [first.collider.id.order, second.collider.id.order];
        [(orders[0], orders[1]), (orders[1], orders[0])].into_iter().any(|pair| {
            let start = self.contacts.partition_point(|contact| (contact.key.second, contact.key.first) < pair);
            let mut between =
                self.contacts[start..].iter().take_while(|contact| (contact.key.second, contact.key.first) == pair);
            between.any(|contact| contact.is_touching())
        })
    }
}
