//! Checks that a world read from a file holds together, so that no file can make a later call panic or loop.

use alloc::collections::BTreeSet;
use alloc::vec;

use detsim_fixmath::{Aabb, Fx, Vector};
use detsim_kcc::TOLERANCE;
use detsim_snapshot::LoadError;

use super::body::{Active, Activity, Body, BodyKind, Motion};
use super::collider::Group;
use super::contact::ContactDetail;
use super::node::{ROOT, Role};
use super::world_state::WorldState;
use crate::base::limits::{MAX_FILE_DEPTH, MAX_FILE_FACES, MAX_FILE_NODES};
use crate::base::{BodyMode, NONE, NodeId, limits};
use crate::geometry::Dimension;
use crate::solver::{Contact, Joint, JointSettings};

fn ensure(holds: bool, what: &str) -> Result<(), LoadError> {
    if holds {
        Ok(())
    } else {
        Err(LoadError::new(format_args!("the world's {what} are out of range or do not fit together")))
    }
}

fn within(holds: bool, limit: &str) -> Result<(), LoadError> {
    if holds { Ok(()) } else { Err(LoadError::new(format_args!("the world is over the limit of {limit}"))) }
}

fn is_in_range<D: Dimension>(motion: &Motion<D>) -> bool {
    limits::check_position("", motion.pose.position).is_ok()
        && limits::check_speed("", motion.linear_velocity).is_ok()
        && limits::check_spin("", motion.angular_velocity).is_ok()
}

fn is_ordered<T: Ord>(items: &[T]) -> bool {
    items.is_sorted_by(|a, b| a < b)
}

impl<D: Dimension> WorldState<D> {
    pub(crate) fn check_consistency(&self) -> Result<(), LoadError> {
        self.settings.check().map_err(LoadError::new)?;
        let has_sound_slots = self.nodes.is_consistent()
            && self.bodies.is_consistent()
            && self.colliders.is_consistent()
            && self.resting_contacts.is_consistent()
            && self.joints.is_consistent();
        ensure(has_sound_slots, "free slots")?;
        ensure(
            self.shared_shapes.iter().all(|shape| shape.as_ref().is_some_and(|shape| D::check_shape(shape).is_ok())),
            "shared shapes",
        )?;
        ensure(self.shared_materials.iter().all(|material| material.check().is_ok()), "shared materials")?;
        ensure(self.has_sound_tree(), "nodes")?;
        self.check_tree_limits()?;

        ensure(self.has_sound_colliders(), "collision shapes")?;
        ensure(self.bodies.iter().all(|(slot, body)| self.is_sound_body(slot, body)), "bodies")?;
        ensure(self.has_sound_lists(), "moving records")?;
        ensure(self.has_sound_joints(), "joints")?;
        ensure(self.combat.is_sound(|id| self.body_of(id).is_some()), "fighters")?;
        ensure(self.has_sound_ragdolls(), "ragdolls")?;
        ensure(self.areas.is_sound(|id| self.bodies.get(self.body_of(id)?)), "volumes and swept areas")?;
        ensure(self.has_sound_vehicles(), "vehicles")?;
        ensure(self.has_sound_contacts(), "contacts")?;
        ensure(self.has_sound_islands(), "sleeping islands")?;
        self.check_face_limit()
    }

    /// The limits that a sound world can be over.
    pub(crate) fn check_file_limits(&self) -> Result<(), LoadError> {
        self.check_tree_limits().and_then(|()| self.check_face_limit())
    }

    fn check_tree_limits(&self) -> Result<(), LoadError> {
        within(self.nodes.slot_count() as usize <= MAX_FILE_NODES + 1, "1,000,000 nodes")?;
        let is_shallow = |(slot, _)| self.lineage(slot).nth(MAX_FILE_DEPTH as usize).is_none();
        let mut leaves = self.nodes.iter().filter(|(_, node)| node.first_child == NONE);
        within(leaves.all(is_shallow), "256 levels of nodes")
    }

    fn check_face_limit(&self) -> Result<(), LoadError> {
        let shapes = self.colliders.iter().map(|(_, collider)| D::facet_count(self.resolve_shape(&collider.source)));
        within(shapes.fold(0, usize::saturating_add) <= MAX_FILE_FACES, "4,194,304 segments or triangles")
    }

    fn has_role(&self, id: NodeId, role: Role) -> bool {
        self.slot_of(id).is_ok_and(|slot| self.nodes[slot].role == role)
    }

    /// Whether the links form one tree, and every node's role leads to a record that leads back.
    fn has_sound_tree(&self) -> bool {
        let Some(root) = self.nodes.get(ROOT) else { return false };
        let (mut orders, mut waiting) = (vec![], vec![ROOT]);
        while let Some(slot) = waiting.pop() {
            let (node, id) = (&self.nodes[slot], self.id_of(slot));
            let (mut previous, mut child) = (NONE, node.first_child);
            while child != NONE {
                // A child that names its parent and its elder sibling can be reached only once.
                let is_linked = self
                    .nodes
                    .get(child)
                    .is_some_and(|child| (child.parent, child.previous_sibling) == (slot, previous));
                if !is_linked || child == ROOT {
                    return false;
                }
                waiting.push(child);
                (previous, child) = (child, self.nodes[child].next_sibling);
            }
            let has_record = self.has_record(id, node.role);
            let is_enabled = slot == ROOT || self.resolves_to_enabled(slot);
            let is_in_range = limits::check_transform(&node.transform).is_ok() && node.order <= self.last_order;
            if !has_record || !is_in_range || node.last_child != previous || node.enabled != is_enabled {
                return false;
            }
            orders.push(node.order);
        }
        orders.sort_unstable();
        orders.dedup();
        (root.role, root.parent, root.enabled) == (Role::Group, NONE, true) && orders.len() == self.nodes.iter().count()
    }

    fn has_sound_colliders(&self) -> bool {
        let each_is_sound = self.colliders.iter().all(|(slot, collider)| {
            self.has_role(collider.id, Role::Collider(slot))
                && self.nodes[self.nodes[collider.id.slot].parent].body().unwrap_or(NONE) == collider.body
                && self.check_source(&collider.source).is_ok()
                && collider.surface.as_deref().is_none_or(|own| own.check().is_ok() && *own != Default::default())
                && collider
                    .edited_bounds
                    .is_none_or(|own| own.min.max_norm().max(own.max.max_norm()) <= limits::MAX_EXTENT)
        });
        let mut unchained = self.colliders.iter().filter(|(_, collider)| collider.body != NONE).count();
        let chains_are_sound = self.bodies.iter().all(|(slot, body)| {
            let mut link = body.first_collider;
            while let Some(collider) =
                self.colliders.get(link).filter(|collider| collider.body == slot && unchained > 0)
            {
                (link, unchained) = (collider.next, unchained - 1);
            }
            link == NONE
        });
        each_is_sound && chains_are_sound && unchained == 0
    }

    fn is_sound_body(&self, slot: u32, body: &Body<D>) -> bool {
        let may_be_so = match body.activity {
            Activity::Disabled => true,
            Activity::Fixed => body.kind.group() != Group::Movable,
            Activity::Asleep { .. } => body.kind == BodyKind::Dynamic,
            Activity::Active => {
                body.kind.group() == Group::Movable
                    && self
                        .active
                        .binary_search_by_key(&body.id, |active| active.id)
                        .is_ok_and(|index| !self.active[index].is_dead())
            }
        };
        let has_character = self.characters.binary_search_by_key(&body.id, |character| character.id).is_ok();
        let is_rigid = body.kind.is_rigid();
        let has_sound_mass = body
            .mass_overrides
            .as_deref()
            .is_none_or(|own| is_rigid && own.check().is_ok() && *own != Default::default());
        self.has_role(body.id, Role::Body(slot))
            && may_be_so
            && self.nodes[body.id.slot].enabled == (body.activity != Activity::Disabled)
            && has_character == (body.kind == BodyKind::Character)
            && body.rigid.check().is_ok()
            && has_sound_mass
            && body.material.check().is_ok()
            && limits::check_speed("", body.surface_velocity).is_ok()
            && (body.kind == BodyKind::Kinematic) == (body.rigid.mode == BodyMode::Kinematic)
            && is_in_range(&body.motion)
            && limits::check_time_scale(body.time_scale).is_ok()
            && body.is_overcrowded == self.overcrowded.binary_search(&body.id).is_ok()
            && (body.hit_stop > 0) == self.stopped.binary_search(&body.id).is_ok()
            && body.rigid.contact_monitor == self.monitors.binary_search(&body.id).is_ok()
            && is_ordered(&body.exceptions)
            && body
                .exceptions
                .iter()
                .all(|&other| self.body_of(other).is_some_and(|other| self.bodies[other].excepts(body.id)))
            && body.shared_material.is_none_or(|id| self.shared_material(id).is_ok())
    }

    fn has_sound_lists(&self) -> bool {
        let is_active = |id, slot| self.body_of(id) == Some(slot) && self.bodies[slot].activity == Activity::Active;
        self.active.is_sorted_by(|a, b| a.id < b.id)
            && self.active.last().is_none_or(|last| last.id.order <= self.last_order)
            && !(self.departed.is_empty() && self.active.iter().any(Active::is_dead))
            && self.live_active().all(|active| {
                is_active(active.id, active.body)
                    && is_in_range(&active.motion)
                    && active.target.is_none_or(|pose| limits::check_position("", pose.position).is_ok())
                    && (active.target.is_none() || self.bodies[active.body].kind.moves_kinematically())
                    && active.bounds.encloses(&Aabb::point(active.bounds.min))
            })
            && [&self.monitors[..], &self.stopped]
                .into_iter()
                .all(|ids| is_ordered(ids) && ids.iter().all(|&id| self.body_of(id).is_some()))
            && [&self.disturbed, &self.overcrowded, &self.unheard].into_iter().all(|ids| is_ordered(ids))
            && is_ordered(&self.signals.touches)
            && self.resting_details.is_sorted_by_key(ContactDetail::order)
            && self.gravity_volumes.is_sorted_by(|a, b| a.id < b.id)
            && self
                .gravity_volumes
                .iter()
                .all(|own| self.has_role(own.id, Role::Gravity) && own.settings.check().is_ok())
            && self.characters.is_sorted_by(|a, b| a.id < b.id)
            && self.characters.iter().all(|own| self.body_of(own.id).is_some() && own.is_sound())
            && self.rays.is_sorted_by(|a, b| a.id < b.id)
            && self.rays.iter().all(|ray| self.has_role(ray.id, Role::Ray) && ray.settings.check().is_ok())
    }

    /// Whether each joint is in the lists of just its own bodies.
    fn has_sound_joints(&self) -> bool {
        let is_sound = |(slot, joint): (u32, &Joint<D>)| {
            let mut settings = joint.settings;
            let lists_it = |end| {
                self.body_of(end).is_some_and(|body| {
                    let edges = self.bodies[body].joint_edges();
                    edges
                        .binary_search_by_key(&joint.id, |edge| edge.joint)
                        .is_ok_and(|index| edges[index] == self.edge_for(joint, end))
                })
            };
            self.has_role(joint.id, Role::Joint(slot))
                && self.nodes[joint.id.slot].first_child == NONE
                && settings.check(joint.kind).is_ok()
                && settings == joint.settings
                && settings.check_uses(joint.kind, &JointSettings::new(joint.kind), true).is_ok()
                && (settings.other_anchor.is_some() && settings.length.is_some())
                && (joint.own_axis.length() - 1).abs() <= TOLERANCE
                && joint.other != Some(joint.body)
                && joint.ends().all(|end| self.can_be_joined(end) && lists_it(end))
        };
        let listed: usize = self.bodies.iter().map(|(_, body)| body.joint_edges().len()).sum();
        self.joints.iter().all(is_sound)
            && listed == self.joints.iter().map(|(_, joint)| joint.ends().count()).sum::<usize>()
    }

    fn has_sound_ragdolls(&self) -> bool {
        self.ragdolls.is_sorted_by(|a, b| a.id < b.id)
            && self.ragdolls.iter().all(|own| self.has_role(own.id, Role::Ragdoll) && own.is_sound())
    }

    /// A contact may outlive its colliders until the next step, so its slots need only be ones that exist.
    fn has_sound_contacts(&self) -> bool {
        let is_sound = |contact: &Contact<D>| {
            contact.colliders.iter().all(|&slot| slot < self.colliders.slot_count())
                && contact.bodies.iter().all(|&slot| slot < self.bodies.slot_count())
                && contact.bodies[0] != contact.bodies[1]
                && contact.normal.max_norm() <= Fx::from_int(2)
                && contact.material.check().is_ok()
        };
        let departed: BTreeSet<_> = self.departed.iter().collect();
        let has_bodies = |contact: &Contact<D>| {
            contact.bodies.iter().all(|slot| self.bodies.get(*slot).is_some() || departed.contains(slot))
        };
        self.contacts.loose.is_sorted_by(|a, b| a.key < b.key)
            && self.contacts.iter().all(|contact| is_sound(contact) && has_bodies(contact))
            && self.resting_contacts.iter().all(|(_, own)| is_sound(&own.contact))
    }

    /// Whether the sleepers form rings, which they do if each is the next of exactly one.
    fn has_sound_islands(&self) -> bool {
        let mut is_led_to = vec![false; self.bodies.slot_count() as usize];
        let mut sleepers = 0;
        let all_lead_on = self.bodies.iter().all(|(_, body)| {
            let Activity::Asleep { next, .. } = body.activity else { return true };
            sleepers += 1;
            self.bodies.get(next).is_some_and(Body::is_asleep)
                && !core::mem::replace(&mut is_led_to[next as usize], true)
        });
        all_lead_on && sleepers == self.sleeper_count
    }

    /// Whether the record that a role leads to exists, in a world that has yet to be checked.
    pub(crate) fn has_record(&self, id: NodeId, role: Role) -> bool {
        match role {
            Role::Ray => self.rays.binary_search_by_key(&id, |ray| ray.id).is_ok(),
            Role::Joint(slot) => self.joints.get(slot).is_some_and(|joint| joint.id == id),
            Role::Gravity => self.gravity_volumes.binary_search_by_key(&id, |volume| volume.id).is_ok(),
            Role::Wheel => self.vehicles.wheel_index(id).is_some(),
            Role::Body(body) => self.bodies.get(body).is_some_and(|body| body.id == id),
            Role::Collider(collider) => self.colliders.get(collider).is_some_and(|collider| collider.id == id),
            Role::Ragdoll => self.ragdolls.binary_search_by_key(&id, |ragdoll| ragdoll.id).is_ok(),
            Role::Group => true,
        }
    }
}
