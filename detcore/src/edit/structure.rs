//! The tree's links, and nodes leaving and rejoining the simulation.

use alloc::vec::Vec;

use detsim_fixmath::Pose;

use crate::limits::require;
use crate::model::{Active, Activity, BodyKind, Motion, NONE, ROOT, Role};
use crate::world::set_membership;
use crate::{Dimension, Error, NodeId, ProcessMode, World};

impl<D: Dimension> World<D> {
    /// Removes a node and its subtree at once, and the joints of those bodies. Whoever heard them enter hears them exit.
    pub fn free(&mut self, node: impl Into<NodeId>) -> Result<(), Error> {
        let top = self.slot_of(node.into())?;
        self.free_joints_below(top);
        let mut doomed = core::mem::take(&mut self.scratch.nodes);
        doomed.clear();
        doomed.extend(self.subtree(top).map(|slot| self.id_of(slot)));
        doomed.sort_unstable();
        for &id in &doomed {
            if let Role::Joint(joint) = self.nodes[id.slot].role {
                self.remove_joint(joint);
            }
        }
        self.leave_all(&doomed);
        self.unlink(top);
        for &id in &doomed {
            match self.nodes[id.slot].role {
                Role::Group | Role::Joint(_) => {}
                Role::Gravity => self.remove_gravity_volume(id),
                Role::Body(body) => self.remove_body(id, body),
                Role::Collider(collider) => {
                    self.index.set(collider, None);
                    self.colliders.remove(collider);
                }
                Role::Ray => self.rays.retain(|ray| ray.id != id),
            }
            self.nodes.remove(id.slot);
        }
        self.scratch.nodes = doomed;
        Ok(())
    }

    /// Frees a node once this tick's signals have been read, or when the next step begins if they are not.
    pub fn queue_free(&mut self, node: impl Into<NodeId>) -> Result<(), Error> {
        let id = self.id_of(self.slot_of(node.into())?);
        set_membership(&mut self.signals.queued_frees, id, true);
        Ok(())
    }

    fn remove_body(&mut self, id: NodeId, slot: u32) {
        for other in core::mem::take(&mut self.bodies[slot].exceptions) {
            if let Some(other) = self.body_of(other) {
                set_membership(&mut self.bodies[other].exceptions, id, false);
            }
        }
        if self.bodies[slot].kind == BodyKind::Character {
            self.characters.retain(|character| character.id != id);
        }
        set_membership(&mut self.monitors, id, false);
        set_membership(&mut self.stopped, id, false);
        self.combat.forget(id);
        self.bodies.remove(slot);
    }

    /// The slot of a node that is to get a child; the hidden root for `None`.
    pub(crate) fn parent_slot(&self, parent: Option<NodeId>) -> Result<u32, Error> {
        let slot = parent.map_or(Ok(ROOT), |parent| self.slot_of(parent))?;
        // A joint goes when its body does, which must not take other nodes along.
        require(!matches!(self.nodes[slot].role, Role::Joint(_)), "a parent", "no joint").map(|()| slot)
    }

    pub(crate) fn reparent(&mut self, slot: u32, parent: u32, keep_global_transform: bool) -> Result<(), Error> {
        if self.lineage(parent).any(|ancestor| ancestor == slot) {
            return Err(Error::Cycle(self.id_of(slot)));
        }
        let (local, global) = (self.local_transform(slot), self.global_transform(slot));
        self.pin_descendants(slot);
        self.unlink(slot);
        self.link(slot, parent);
        if keep_global_transform {
            self.nodes[slot].transform.scale = self.seen_from(parent, global).scale;
            self.place_globally(slot, global.pose(), Some(global.scale));
        } else {
            self.place_locally(slot, local);
        }
        self.resolve_process_modes(slot);
        Ok(())
    }

    /// Makes a node the last child of `parent`. A collider joins its new body's chain, but is not yet baked.
    pub(super) fn link(&mut self, slot: u32, parent: u32) {
        let previous = core::mem::replace(&mut self.nodes[parent].last_child, slot);
        *(if previous == NONE {
            &mut self.nodes[parent].first_child
        } else {
            &mut self.nodes[previous].next_sibling
        }) = slot;
        let node = &mut self.nodes[slot];
        (node.parent, node.previous_sibling, node.next_sibling) = (parent, previous, NONE);
        self.count_passengers(slot, u32::wrapping_add);
        if let (Some(collider), Some(body)) = (self.collider_of(slot), self.nodes[parent].body()) {
            let next = core::mem::replace(&mut self.bodies[body].first_collider, collider);
            (self.colliders[collider].body, self.colliders[collider].next) = (body, next);
        }
    }

    fn unlink(&mut self, slot: u32) {
        self.count_passengers(slot, u32::wrapping_sub);
        let node = &self.nodes[slot];
        let (parent, previous, next) = (node.parent, node.previous_sibling, node.next_sibling);
        *(if previous == NONE {
            &mut self.nodes[parent].first_child
        } else {
            &mut self.nodes[previous].next_sibling
        }) = next;
        *(if next == NONE { &mut self.nodes[parent].last_child } else { &mut self.nodes[next].previous_sibling }) =
            previous;
        if let (Some(collider), Some(body)) = (self.collider_of(slot), self.nodes[parent].body()) {
            self.edit_collider(body, collider, |world| {
                let before = world.colliders_of(&world.bodies[body]).find(|(_, other)| other.next == collider);
                let (before, next) = (before.map(|(slot, _)| slot), world.colliders[collider].next);
                *before.map_or(&mut world.bodies[body].first_collider, |before| &mut world.colliders[before].next) =
                    next;
                (world.colliders[collider].body, world.colliders[collider].next) = (NONE, NONE);
            });
        }
    }

    /// Adds the bodies of a subtree to the counts of the bodies above it, or subtracts them.
    fn count_passengers(&mut self, top: u32, combine: fn(u32, u32) -> u32) {
        let count = self.subtree(top).filter(|&slot| self.nodes[slot].body().is_some()).count() as u32;
        let mut ancestor = self.nodes[top].parent;
        while count > 0 && ancestor != ROOT {
            if let Some(body) = self.nodes[ancestor].body() {
                self.bodies[body].passengers = combine(self.bodies[body].passengers, count);
            }
            ancestor = self.nodes[ancestor].parent;
        }
    }

    pub(crate) fn resolves_to_enabled(&self, slot: u32) -> bool {
        let node = &self.nodes[slot];
        match node.process_mode {
            ProcessMode::Inherit => self.nodes[node.parent].enabled,
            ProcessMode::Always => true,
            ProcessMode::Disabled => false,
        }
    }

    /// Takes out of the simulation, or puts back, whatever in a subtree now resolves differently.
    pub(crate) fn resolve_process_modes(&mut self, top: u32) {
        let mut leaving: Vec<NodeId> = core::mem::take(&mut self.scratch.nodes);
        leaving.clear();
        let mut resolve = |world: &mut Self, slot: u32| {
            let enabled = world.resolves_to_enabled(slot);
            if world.nodes[slot].enabled == enabled {
                return;
            }
            world.nodes[slot].enabled = enabled;
            if let Role::Joint(joint) = world.nodes[slot].role {
                world.retie(joint);
            }
            match world.nodes[slot].body() {
                Some(body) if enabled => {
                    world.enter(body);
                    world.wake_with_neighbours(body);
                    set_membership(&mut world.disturbed, world.bodies[body].id, true);
                }
                _ if enabled => {}
                _ => leaving.push(world.id_of(slot)),
            }
        };
        resolve(self, top);
        self.for_each_descendant(top, resolve);
        leaving.sort_unstable();
        self.leave_all(&leaving);
        self.scratch.nodes = leaving;
    }

    /// Puts a disabled body into the simulation, awake.
    pub(super) fn enter(&mut self, slot: u32) {
        let body = &mut self.bodies[slot];
        if matches!(body.kind, BodyKind::Static | BodyKind::Area) {
            body.activity = Activity::Fixed;
        } else {
            body.activity = Activity::Active;
            let index = self.active.partition_point(|active| active.id < body.id);
            let len = self.active.len();
            crate::growth::make_room(&mut self.active, len + 1);
            self.active.insert(index, Active::new(body.id, slot, core::mem::take(&mut body.motion)));
        }
        self.relist_after_toggle(slot);
    }

    /// A restore updates the index only for colliders that were written, and those of a disabled body read the same as
    /// those of an active one. So joining or leaving writes them all.
    fn relist_after_toggle(&mut self, slot: u32) {
        self.for_each_collider(slot, |world, collider| world.colliders.mark_written(collider));
        self.relist(slot);
    }

    /// Takes nodes out of the simulation. They must be in creation order.
    fn leave_all(&mut self, nodes: &[NodeId]) {
        let is_leaving = |id: NodeId| nodes.binary_search(&id).is_ok();
        self.signals.forget(is_leaving);
        self.contact_details.retain(|detail| !is_leaving(detail.monitor) && !is_leaving(detail.other.body));
        self.rays.iter_mut().filter(|ray| is_leaving(ray.id)).for_each(|ray| ray.hit = None);
        for &id in nodes {
            if let Some(body) = self.body_of(id).filter(|&body| self.bodies[body].activity != Activity::Disabled) {
                self.signals.announce_exit_of(id);
                self.leave(body);
            }
        }
    }

    fn leave(&mut self, slot: u32) {
        self.wake_with_neighbours(slot);
        let (id, pose): (_, Pose<_>) = (self.bodies[slot].id, self.node_pose(slot));
        let motion = self.active_index(id).map_or(self.bodies[slot].motion, |index| self.active.remove(index).motion);
        let body = &mut self.bodies[slot];
        (body.activity, body.motion) = (Activity::Disabled, Motion { pose, ..motion });
        self.contacts.retain(|contact| !contact.bodies.contains(&slot));
        self.end_rides(id);
        self.relist_after_toggle(slot);
    }
}
