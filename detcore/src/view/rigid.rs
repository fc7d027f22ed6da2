//! Rigid bodies: velocities, forces, sleep and contacts.

use core::ops::{Deref, DerefMut};

use detsim_fixmath::{Fx, Rotation, Vector};

use super::View;
use crate::kind::Rigid;
use crate::limits::{MAX_SPEED, MAX_SPIN, check_offset, check_speed, check_spin, held_to};
use crate::model::{BodyKind, Motion};
use crate::signals::TouchKind;
use crate::step::response;
use crate::world::set_membership;
use crate::{BodyMode, ContactDetail, Dimension, Error, NodeId, RigidBodySettings, World};

impl<D: Dimension, W: Deref<Target = World<D>>> View<W, Rigid> {
    /// How it behaves.
    pub fn settings(&self) -> &RigidBodySettings {
        &self.body().rigid
    }

    /// The velocity of its centre of mass, in units/s. A kinematic body's is its own, and does not include user moves.
    pub fn linear_velocity(&self) -> D::Vector {
        self.world.motion_of(self.body()).linear_velocity
    }

    /// Its spin, in rad/s.
    pub fn angular_velocity(&self) -> D::Angular {
        self.world.motion_of(self.body()).angular_velocity
    }

    /// Its centre of mass, in the world.
    pub fn center_of_mass(&self) -> D::Vector {
        self.body().centre_at(&self.world.node_pose(self.record))
    }

    /// Whether it is asleep.
    pub fn is_sleeping(&self) -> bool {
        self.body().is_asleep()
    }

    /// The bodies that a contact monitor touched at the end of the last step, in creation order.
    pub fn colliding_bodies(&self) -> impl Iterator<Item = NodeId> {
        self.world.signals.touched_by(TouchKind::Contact, self.id)
    }

    /// A contact monitor's points and impulses in its last step awake, in the creation order of what it touched.
    pub fn contacts(&self) -> &[ContactDetail<D::Vector>] {
        let all = &self.world.contact_details;
        let from = &all[all.partition_point(|detail| detail.monitor < self.id)..];
        &from[..from.partition_point(|detail| detail.monitor <= self.id)]
    }
}

/// Forces, torques and impulses wake a dynamic body, and do nothing to a kinematic or disabled one.
impl<D: Dimension, W: DerefMut<Target = World<D>>> View<W, Rigid> {
    /// Changes any of its settings. It keeps its velocity.
    pub fn configure(&mut self, change: impl FnOnce(&mut RigidBodySettings)) -> Result<(), Error> {
        let (mut settings, id, slot) = (*self.settings(), self.id, self.record);
        change(&mut settings);
        settings.check()?;
        if settings == *self.settings() {
            return Ok(());
        }
        let changes_mode = settings.mode != self.settings().mode;
        self.world.edit_body(slot, |world| {
            let body = &mut world.bodies[slot];
            body.rigid = settings;
            body.kind = if settings.mode == BodyMode::Dynamic { BodyKind::Dynamic } else { BodyKind::Kinematic };
            if changes_mode {
                if let Some(index) = world.active_index(id) {
                    let active = &mut world.active[index];
                    (active.motion.pose, active.load) = (active.target.take().unwrap_or(active.motion.pose), None);
                }
                world.bake_body(slot);
            }
            world.apply_rigid_settings(slot);
            set_membership(&mut world.monitors, id, settings.contact_monitor);
        });
        Ok(())
    }

    /// Makes it dynamic or kinematic.
    pub fn set_mode(&mut self, mode: BodyMode) -> Result<(), Error> {
        self.configure(|settings| settings.mode = mode)
    }

    /// Sets its mass, from 0.000001 to 1,000,000,000 kg.
    pub fn set_mass(&mut self, mass: impl Into<Fx>) -> Result<(), Error> {
        self.configure(|settings| settings.mass = mass.into())
    }

    /// Sets the velocity of its centre of mass in units/s, and wakes it.
    pub fn set_linear_velocity(&mut self, velocity: D::Vector) -> Result<(), Error> {
        check_speed("linear_velocity", velocity)?;
        self.world.change_velocity(self.record, |motion| motion.linear_velocity = velocity);
        Ok(())
    }

    /// Sets its spin in rad/s, and wakes it.
    pub fn set_angular_velocity(&mut self, velocity: impl Into<D::Angular>) -> Result<(), Error> {
        let velocity = velocity.into();
        check_spin("angular_velocity", velocity)?;
        self.world.change_velocity(self.record, |motion| motion.angular_velocity = velocity);
        Ok(())
    }

    /// Wakes a dynamic body, or puts it to sleep, together with the dynamic bodies that it touches.
    pub fn set_sleeping(&mut self, sleeping: bool) {
        if sleeping { self.world.force_sleep(self.record) } else { _ = self.world.stir(self.record) }
    }

    /// Pushes on its centre of mass throughout the next step, in kg × units / s².
    pub fn apply_central_force(&mut self, force: D::Vector) {
        self.world.add_load(self.record, force, D::Angular::ZERO);
    }

    /// The same, at an offset from its origin in world axes.
    pub fn apply_force(&mut self, force: D::Vector, at: D::Vector) -> Result<(), Error> {
        check_offset("at", at)?;
        let torque = self.world.moment_at(self.record, force, at);
        self.world.add_load(self.record, force, torque);
        Ok(())
    }

    /// Twists it throughout the next step, in kg × units² / s².
    pub fn apply_torque(&mut self, torque: impl Into<D::Angular>) {
        self.world.add_load(self.record, D::Vector::ZERO, torque.into());
    }

    /// Changes its velocity now, by `impulse`, in kg × units / s, over its mass.
    pub fn apply_central_impulse(&mut self, impulse: D::Vector) {
        self.world.add_impulse(self.record, impulse, D::Angular::ZERO);
    }

    /// The same, at an offset from its origin in world axes.
    pub fn apply_impulse(&mut self, impulse: D::Vector, at: D::Vector) -> Result<(), Error> {
        check_offset("at", at)?;
        let moment = self.world.moment_at(self.record, impulse, at);
        self.world.add_impulse(self.record, impulse, moment);
        Ok(())
    }

    /// Changes its spin now, by `impulse`, in kg × units² / s, over its moment of inertia.
    pub fn apply_torque_impulse(&mut self, impulse: impl Into<D::Angular>) {
        self.world.add_impulse(self.record, D::Vector::ZERO, impulse.into());
    }
}

impl<D: Dimension> World<D> {
    /// Wakes a body and restarts its wait for sleep. Returns its index in `active`, unless it is disabled.
    pub(crate) fn stir(&mut self, slot: u32) -> Option<usize> {
        self.wake(slot);
        self.active_index(self.bodies[slot].id).inspect(|&index| self.active[index].resting_ticks = 0)
    }

    fn change_velocity(&mut self, slot: u32, change: impl FnOnce(&mut Motion<D>)) {
        let index = self.stir(slot);
        let body = &self.bodies[slot];
        let locks = if body.kind == BodyKind::Dynamic { body.rigid.locks() } else { Default::default() };
        let motion = match index {
            Some(index) => &mut self.active[index].motion,
            None => &mut self.bodies[slot].motion,
        };
        change(motion);
        motion.linear_velocity = locks.free_linear(held_to(motion.linear_velocity, MAX_SPEED));
        motion.angular_velocity = locks.free_angular(held_to(motion.angular_velocity, MAX_SPIN));
        index.into_iter().for_each(|index| self.refit_bounds(index));
    }

    /// The moment about a body's centre of mass of a push at an offset from its origin.
    pub(crate) fn moment_at(&self, slot: u32, push: D::Vector, offset: D::Vector) -> D::Angular {
        let centre = self.node_pose(slot).rotation.rotate(self.bodies[slot].extent.centre_of_mass);
        D::Rotation::moment(offset - centre, push)
    }

    pub(crate) fn add_load(&mut self, slot: u32, force: D::Vector, torque: D::Angular) {
        if let Some(index) = (self.bodies[slot].kind == BodyKind::Dynamic).then(|| self.stir(slot)).flatten() {
            let load = self.active[index].load.get_or_insert_default();
            *load = (load.0 + force, load.1 + torque);
        }
    }

    fn add_impulse(&mut self, slot: u32, impulse: D::Vector, moment: D::Angular) {
        let body = &self.bodies[slot];
        if body.kind == BodyKind::Dynamic && self.nodes[body.id.slot].enabled {
            let (linear, angular) =
                response(body, self.node_pose(slot).rotation, (impulse, moment), self.settings.units_per_meter);
            self.change_velocity(slot, |motion| {
                motion.linear_velocity += linear;
                motion.angular_velocity += angular;
            });
        }
    }
}
