//! Moving nodes.
//!
//! A body that *owns* its pose derives its local pose from its global one. Before an ancestor moves, such local poses
//! are *pinned* back into their nodes.

use detsim_fixmath::{Fx, Pose, Transform, Vector};

use super::Editor;
use crate::base::NONE;
use crate::base::limits::{MAX_POSITION, clamp_components};
use crate::geometry::Dimension;
use crate::state::{BodyKind, ROOT, Role};

/// Why a body is being placed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Placing {
    UserMove,
    /// A character's trace: a user move that has already looked at what is around it.
    Trace,
    Teleport,
    /// The step has moved a body above it, or its platform. It is placed at once, and drawn as moving.
    Carry,
}

/// Whether a change of scale mirrors a body.
fn flips<V: Vector>(old: V, new: V) -> bool {
    (0..V::AXES).any(|axis| old.axis(axis).is_negative() != new.axis(axis).is_negative())
}

impl<D: Dimension> Editor<'_, D> {
    /// Whether any body lies below a node. A yes may be wrong, which costs only a walk.
    pub(super) fn may_carry_bodies(&self, slot: u32) -> bool {
        let node = &self.state.nodes[slot];
        node.body().map_or(node.first_child != NONE, |body| self.state.bodies[body].passengers > 0)
    }

    pub(crate) fn pin_descendants(&mut self, top: u32) {
        if !self.may_carry_bodies(top) {
            return;
        }
        self.for_each_descendant(top, Self::pin);
    }

    pub(super) fn pin(&mut self, slot: u32) {
        if let Some(body) = self.state.nodes[slot].body().filter(|&body| self.state.bodies[body].owns_pose) {
            self.state.nodes[slot].transform = self.space().local_transform(slot);
            self.state.bodies[body].owns_pose = false;
        }
    }

    /// Ends every move of a node: moves the pinned bodies below it, and lifts what lay on any static body that rose.
    pub(super) fn carry_descendants(&mut self, top: u32, placing: Placing) {
        self.move_descendants(top, placing);
        self.lift_over_noted(top);
    }

    pub(super) fn move_descendants(&mut self, top: u32, placing: Placing) {
        if !self.may_carry_bodies(top) {
            return;
        }
        self.for_each_descendant(top, |editor, slot| editor.move_with_parent(top, slot, placing));
    }

    /// Puts a pinned node where its parent now has it, after a move of `top`.
    pub(super) fn move_with_parent(&mut self, top: u32, slot: u32, placing: Placing) {
        let node = &self.state.nodes[slot];
        let Some(body) = node.body() else { return };
        let (global, before) = (self.space().under_parent(node.parent, node.transform), self.space().node_pose(body));
        let record = &self.state.bodies[body];
        // To change sides is no motion, so it must fling nothing on the way.
        let is_mirrored = record.kind.moves_kinematically()
            && flips(record.scale, global.scale)
            && global.position != before.position;
        self.move_body(body, global, if is_mirrored { Placing::Teleport } else { placing });
        if !is_mirrored && placing != Placing::Teleport {
            self.note_move_by_parent(top, body, &before);
        }
    }

    /// Lets a body's global pose change without a write to its node.
    pub(crate) fn take_ownership_of_pose(&mut self, body: u32) {
        if !self.state.bodies[body].owns_pose {
            self.state.bodies[body].owns_pose = true;
            let transform = &mut self.state.nodes[self.state.bodies[body].id.slot].transform;
            *transform = Transform::new(Pose::IDENTITY, transform.scale);
        }
    }

    /// A user move to a local transform. The node's descendants must be pinned.
    pub(crate) fn place_locally(&mut self, slot: u32, local: Transform<D::Rotation>) {
        let node = &self.state.nodes[slot];
        let (parent, role) = (node.parent, node.role);
        match role {
            Role::Body(body) if parent == ROOT => {
                if node.transform.scale != local.scale {
                    self.state.nodes[slot].transform.scale = local.scale;
                }
                self.take_ownership_of_pose(body);
                self.move_body(body, local, Placing::UserMove);
            }
            Role::Body(body) => {
                (self.state.nodes[slot].transform, self.state.bodies[body].owns_pose) = (local, false);
                self.move_body(body, self.space().under_parent(parent, local), Placing::UserMove);
            }
            Role::Collider(collider) if self.state.colliders[collider].body != NONE => {
                self.edit_collider(self.state.colliders[collider].body, collider, |editor| {
                    editor.state.nodes[slot].transform = local
                });
            }
            Role::Wheel => {
                self.state.nodes[slot].transform = local;
                self.wake_chassis_of(slot);
            }
            Role::Group | Role::Collider(_) | Role::Ray | Role::Joint(_) | Role::Gravity | Role::Ragdoll => {
                self.state.nodes[slot].transform = local
            }
        }
        self.carry_descendants(slot, Placing::UserMove);
    }

    /// A user move to exactly this global pose, and for a body this global scale. Descendants must be pinned.
    pub(crate) fn place_globally(&mut self, slot: u32, pose: Pose<D::Rotation>, scale: Option<D::Vector>) {
        let node = &self.state.nodes[slot];
        let Some(body) = node.body() else {
            let local = self.space().seen_from(node.parent, pose.into());
            return self.place_locally(slot, Transform { scale: node.transform.scale, ..local });
        };
        self.take_ownership_of_pose(body);
        self.move_body(body, Transform::new(pose, scale.unwrap_or(self.state.bodies[body].scale)), Placing::UserMove);
        self.carry_descendants(slot, Placing::UserMove);
    }

    /// Places a body and those below it at once, with no velocity implied.
    pub(crate) fn teleport(&mut self, body: u32, pose: Pose<D::Rotation>) {
        let slot = self.state.bodies[body].id.slot;
        self.note_teleport_in_grabs(body);
        self.pin_descendants(slot);
        self.take_ownership_of_pose(body);
        self.move_body(body, Transform::new(pose, self.state.bodies[body].scale), Placing::Teleport);
        self.carry_descendants(slot, Placing::Teleport);
    }

    /// Moves a character to where its traces have taken it.
    pub(crate) fn place_traced(&mut self, body: u32, pose: Pose<D::Rotation>) {
        let node = self.state.bodies[body].id.slot;
        self.pin_descendants(node);
        self.take_ownership_of_pose(body);
        self.place_body(body, Transform::new(pose, self.state.bodies[body].scale), Placing::Trace);
        self.carry_descendants(node, Placing::UserMove);
    }

    /// Moves a body a little further, once the step has moved all bodies.
    pub(crate) fn place_at_once(&mut self, body: u32, pose: Pose<D::Rotation>) {
        let node = self.state.bodies[body].id.slot;
        self.pin_load(node);
        self.take_ownership_of_pose(body);
        self.place_body(body, Transform::new(pose, self.state.bodies[body].scale), Placing::Carry);
        self.carry_load(node);
    }

    fn move_body(&mut self, slot: u32, global: Transform<D::Rotation>, placing: Placing) {
        let body = &self.state.bodies[slot];
        if body.kind == BodyKind::Character && body.scale != global.scale && flips(body.scale, global.scale) {
            let middle = body.extent.bounds.center();
            self.place_body(slot, global, placing);
            return self.keep_on_own_side(slot, middle);
        }
        self.place_body(slot, global, placing);
    }

    fn place_body(&mut self, slot: u32, global: Transform<D::Rotation>, placing: Placing) {
        let pose = Pose::new(clamp_components(global.position, MAX_POSITION), global.rotation);
        let body = &self.state.bodies[slot];
        let is_rescaled = body.scale != global.scale;
        if body.kind == BodyKind::Static && placing != Placing::Teleport && (is_rescaled || body.motion.pose != pose) {
            self.note_move(slot, pose, is_rescaled);
        }
        if is_rescaled {
            self.edit_body(slot, |editor| {
                editor.state.bodies[slot].scale = global.scale;
                editor
                    .for_each_collider(slot, |editor, collider| editor.state.colliders[collider].edited_bounds = None);
                editor.bake_body(slot);
            });
        }
        let (id, kind, teleports) =
            (self.state.bodies[slot].id, self.state.bodies[slot].kind, placing == Placing::Teleport);
        if let Some(index) = self.space().active_index(id).filter(|_| kind.moves_kinematically() && !teleports) {
            // A write of the pose that it already reads is no move, so a kinematic body keeps its own velocity.
            if self.space().node_pose(slot) == pose {
                return;
            }
            let active = &mut self.state.active[index];
            if placing == Placing::Carry {
                (active.motion.pose, active.target) = (pose, None);
            } else {
                active.target = Some(pose);
            }
            if kind == BodyKind::Character && placing == Placing::UserMove {
                let character = self.state.character_index(id);
                self.state.characters[character].doubt_hold();
            }
            return self.refit_bounds(index);
        }
        if teleports {
            self.forget_last_move(id);
            self.end_rides(id);
            self.state.combat.restart_sweep(id, pose.position);
            self.restart_area_sweep(id, pose);
            if kind == BodyKind::Character {
                let index = self.state.character_index(id);
                self.state.characters[index].start_afresh();
            }
        } else if self.space().node_pose(slot) == pose {
            return;
        } else if kind == BodyKind::Dynamic && placing != Placing::Carry {
            self.end_rides(id);
        }
        if placing != Placing::Carry {
            self.state.bodies[slot].last_jump = self.state.jump_mark(pose.position);
        }
        self.edit_body(slot, |editor| match editor.space().active_index(id) {
            Some(index) => {
                if placing != Placing::Carry {
                    let contacts = &mut editor.state.contacts;
                    contacts.loosen(|contact| contact.bodies.contains(&slot));
                    let own = contacts.loose.iter_mut().filter(|contact| contact.bodies.contains(&slot));
                    own.for_each(|contact| contact.release(D::Vector::ZERO, Fx::ZERO));
                }
                let active = &mut editor.state.active[index];
                let shown_from =
                    (placing == Placing::Carry).then(|| active.previous_pose.unwrap_or(active.motion.pose));
                (active.motion.pose, active.target, active.previous_pose) = (pose, None, shown_from);
            }
            None => editor.state.bodies[slot].motion.pose = pose,
        });
    }
}
