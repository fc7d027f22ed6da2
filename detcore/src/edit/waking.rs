//! Wakes sleeping islands.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use detsim_fixmath::{Aabb, Fx, Pose, Rotation, Vector};

use super::Editor;
use crate::base::{NodeId, sorted};
use crate::geometry::{Convex, Dimension, sweep};
use crate::query::{Space, any_parts};
use crate::state::{Active, Activity, Body, BodyKind, Field, Group, RestingContact, WorldState};

/// How long the moving lists were before some islands woke. What lies beyond is not yet in order.
#[derive(Clone, Copy)]
struct SortedHeads {
    active: usize,
    contacts: usize,
    disturbed: usize,
}

impl<D: Dimension> WorldState<D> {
    pub(crate) fn sleepers_joined_to<'w>(&'w self, body: &'w Body<D>) -> impl Iterator<Item = NodeId> {
        let ends = self.joints_holding(body.joint_edges()).flat_map(|(_, joint)| joint.ends());
        ends.filter(|&end| self.find_body(end).is_some_and(Body::is_asleep))
    }
}

impl<D: Dimension> Space<'_, D> {
    fn has_sleepers_in(&self, bounds: &Aabb<D::Vector>) -> bool {
        let mut found = false;
        self.sleepers_in(bounds, |_| {
            found = true;
            ControlFlow::Break(())
        });
        found
    }
}

impl<D: Dimension> Editor<'_, D> {
    pub(crate) fn remove_gravity_volume(&mut self, id: NodeId) {
        let index = self.state.gravity_volumes.partition_point(|volume| volume.id < id);
        let removed = self.state.gravity_volumes.remove(index);
        self.wake_between(removed.field, None);
    }

    pub(crate) fn wake_between(&mut self, old: Option<Field<D>>, new: Option<Field<D>>) {
        let uniform = |field: Option<Field<D>>| field.map(|field| field.settings.uniform).unwrap_or_default();
        if uniform(old) != uniform(new) {
            return self.wake_all();
        }
        let mut found: Vec<NodeId> = core::mem::take(&mut self.buffers.sleepers);
        for field in [old, new].into_iter().flatten().filter(|field| field.settings.strength != Fx::ZERO) {
            self.space().colliders_in(
                &[Group::Movable],
                &Aabb::point(field.origin).grown(field.settings.radius),
                |_, own, _| {
                    found
                        .extend(Some(&self.state.bodies[own.body]).filter(|body| body.is_asleep()).map(|body| body.id));
                },
            );
        }
        self.buffers.sleepers = found;
        self.wake_found_sleepers();
    }

    /// Wakes a body's island, if it is asleep.
    #[inline]
    pub(crate) fn wake(&mut self, slot: u32) {
        if self.state.bodies[slot].is_asleep() {
            self.wake_together(|editor, heads| editor.rouse(slot, heads));
        }
    }

    pub(crate) fn wake_all(&mut self) {
        self.wake_together(|editor, heads| {
            for slot in 0..editor.state.bodies.slot_count() {
                if editor.state.sleeper_count > 0 && editor.state.bodies.get(slot).is_some() {
                    editor.rouse(slot, heads);
                }
            }
        });
    }

    /// Lets `work` rouse any number of islands, and then puts the lists in order once for all of them.
    fn wake_together(&mut self, work: impl FnOnce(&mut Self, SortedHeads)) {
        // A contact that comes out of rest may be in the moving list already, and is looked for among the loose ones.
        self.state.contacts.unpack(|bundle| bundle.label.has_sleepers);
        let WorldState { active, contacts, disturbed, .. } = &*self.state;
        let heads = SortedHeads { active: active.len(), contacts: contacts.loose.len(), disturbed: disturbed.len() };
        work(self, heads);
        sorted::sort_in_tail(&mut self.state.active, heads.active, |active| active.id);
        sorted::sort_in_tail(&mut self.state.contacts.loose, heads.contacts, |contact| contact.key);
        sorted::sort_in_tail(&mut self.state.disturbed, heads.disturbed, |id| *id);
        self.state.recall_details(&self.buffers.woken_monitors);
        self.buffers.woken_monitors.clear();
    }

    /// Adds the records of a sleeper's island at the ends of the moving lists.
    fn rouse(&mut self, mut member: u32, heads: SortedHeads) {
        while let Activity::Asleep { next, first_contact } = self.state.bodies[member].activity {
            let body = &mut self.state.bodies[member];
            body.activity = Activity::Active;
            self.state.active.push(Active::new(body.id, member, core::mem::take(&mut body.motion)));
            self.state.sleeper_count -= 1;
            if self.state.disturbed[..heads.disturbed].binary_search(&body.id).is_err() {
                self.state.disturbed.push(body.id);
            }
            self.buffers.woken_monitors.extend((!self.state.resting_details.is_empty()).then_some(body.id));
            self.resume_contacts(first_contact, heads);
            self.for_each_collider(member, Self::reindex_collider);
            self.reset_bounds(self.state.active.len() - 1);
            member = next;
        }
    }

    /// Moves a chain of resting contacts to the end of the moving ones, but for those that are there already.
    fn resume_contacts(&mut self, mut link: u32, heads: SortedHeads) {
        while let Some(&RestingContact { contact, next }) = self.state.resting_contacts.get(link) {
            if self.state.contacts.loose[..heads.contacts].binary_search_by_key(&contact.key, |own| own.key).is_err() {
                self.state.contacts.loose.push(contact);
            }
            self.state.resting_contacts.remove(core::mem::replace(&mut link, next));
        }
    }

    /// Wakes a body and the sleepers that it touches.
    pub(crate) fn wake_with_neighbors(&mut self, slot: u32) {
        self.wake(slot);
        self.find_sleepers_near(slot, None);
        self.wake_found_sleepers();
    }

    /// Notes the sleepers that a body has contacts or joints with, or that it touches on its way to `next`.
    pub(crate) fn find_sleepers_near(&mut self, slot: u32, next: Option<Pose<D::Rotation>>) {
        let body = &self.state.bodies[slot];
        if self.state.sleeper_count == 0 || body.kind == BodyKind::Area || body.activity == Activity::Disabled {
            return;
        }
        let mut found = core::mem::take(&mut self.buffers.sleepers);
        let range = if next.is_some() {
            self.state.settings.touch_distance()
        } else {
            self.state.settings.speculative_distance()
        };
        let now = self.space().motion_of(body).pose;
        let next = next.unwrap_or(now);
        let travel = next.position - now.position;
        found.extend(self.state.sleepers_joined_to(body));
        self.find_vehicles_on(body, [now, next], &mut found);
        // The parts of a drum would each go through all that tumbles in it.
        let may_meet_any = !body.pairs_part_by_part() || {
            let all = body.extent.bounds.placed(&now).union(&body.extent.bounds.placed(&next));
            self.space().has_sleepers_in(&all.grown(range * 2))
        };
        for (_, own) in self.state.colliders_of(body).filter(|(_, own)| may_meet_any && own.geometry.is_some()) {
            let reach = own.bounds.placed(&now).union(&own.bounds.placed(&next)).grown(range);
            self.space().sleepers_in(&reach, |other| {
                let sleeper = &self.state.bodies[other.body];
                if !sleeper.is_asleep() || !body.collides_with(sleeper) || self.state.takes_along(sleeper, body) {
                    return;
                }
                let passing = now.rotation.unrotate(-travel);
                let touches_from = |pose: &Pose<D::Rotation>, passing: D::Vector| {
                    let relative = sleeper.motion.pose.relative_to(pose);
                    any_parts(own, other, &relative, range + passing.max_norm(), |_, part, solid| {
                        part.separation_within(solid, &relative, range).is_some()
                            || sweep::<D>(part, solid, &relative, passing, Fx::ZERO).is_some()
                    })
                };
                if touches_from(&now, passing) || next != now && touches_from(&next, D::Vector::ZERO) {
                    found.push(sleeper.id);
                }
            });
        }
        self.buffers.sleepers = found;
    }

    /// Wakes the sleepers noted, in creation order. Returns whether there were any.
    pub(crate) fn wake_found_sleepers(&mut self) -> bool {
        self.wake_found_sleepers_and(|_, _, _| {})
    }

    /// The same, and then those that `find_more` lists for each body that wakes. It cannot look up active bodies.
    pub(crate) fn wake_found_sleepers_and(
        &mut self,
        find_more: impl Fn(Space<'_, D>, &Active<D>, &mut Vec<NodeId>),
    ) -> bool {
        if self.buffers.sleepers.is_empty() {
            return false;
        }
        let mut found = core::mem::take(&mut self.buffers.sleepers);
        self.wake_together(|editor, heads| {
            for index in heads.active.. {
                found.sort_unstable();
                for id in found.drain(..) {
                    editor.state.body_of(id).into_iter().for_each(|slot| editor.rouse(slot, heads));
                }
                let Some(woken) = editor.state.active.get(index) else { break };
                find_more(editor.space(), woken, &mut found);
            }
        });
        self.buffers.sleepers = found;
        true
    }

    pub(crate) fn put_to_sleep(&mut self, slot: u32, next: u32, first_contact: u32) {
        self.state.bodies[slot].activity = Activity::Asleep { next, first_contact };
        self.state.sleeper_count += 1;
    }

    /// Wakes a body and restarts its wait for sleep. Returns its index in `active`, unless it is disabled.
    pub(crate) fn activate(&mut self, slot: u32) -> Option<usize> {
        self.wake(slot);
        self.space()
            .active_index(self.state.bodies[slot].id)
            .inspect(|&index| self.state.active[index].resting_ticks = 0)
    }

    pub(crate) fn follow_time_scale(&mut self, slot: u32) {
        if let Some(index) = self.activate(slot) {
            self.refit_bounds(index);
        }
    }
}
