//! Applies gravity, forces and contacts, and moves every active body.

use core::cmp::Reverse;

use detsim_fixmath::{Fx, Pose, Rotation, Vector};

use super::Scratch;
use crate::dimension::Inertia;
use crate::edit::Placing;
use crate::gravity::{GravityNode, gravity_in_step};
use crate::limits::{MAX_MASS, MAX_SPEED, MAX_SPIN, held_to};
use crate::model::{Active, Body, BodyKind, Group, Motion};
use crate::solver::{Applied, ContactSolver, Problem, SolverBody};
use crate::{AxisLocks, Dimension, Stage, World, WorldSettings, growth};

/// A dynamic body's movement in one step.
#[derive(Clone, Copy)]
pub(super) struct Move<D: Dimension> {
    /// In `active`.
    pub(super) index: usize,
    /// Of the centre of mass.
    pub(super) travel: D::Vector,
    pub(super) turn: D::Angular,
}

/// The change of velocity and spin that a push gives a dynamic body. Both arguments are in world units.
pub(crate) fn response<D: Dimension>(
    body: &Body<D>,
    rotation: D::Rotation,
    (linear, angular): (D::Vector, D::Angular),
    units_per_meter: Fx,
) -> (D::Vector, D::Angular) {
    let (mass, locks) = (body.rigid.mass, body.rigid.locks());
    let inertia = body.extent.inertia.in_world(rotation, locks);
    // Dividing in this order keeps the most bits: a light body's moment is small, and a heavy body's is large.
    let per_meter_squared = |moment: D::Angular| moment / units_per_meter / units_per_meter;
    let moment = if mass < Fx::ONE { per_meter_squared(angular / mass) } else { per_meter_squared(angular) / mass };
    (locks.free_linear(linear / mass), inertia.respond(moment))
}

impl<D: Dimension> Active<D> {
    /// Damps a simulated body's velocities, and returns its linear and angular acceleration in its own time.
    #[inline]
    fn accelerate(
        &mut self,
        body: &Body<D>,
        settings: &WorldSettings<D>,
        volumes: &[GravityNode<D>],
    ) -> (D::Vector, D::Angular) {
        let (motion, [linear_decay, angular_decay]) = (&mut self.motion, body.decay);
        motion.linear_velocity = motion.linear_velocity.map(|speed| speed.mul_trunc(linear_decay));
        motion.angular_velocity = motion.angular_velocity.map(|speed| speed.mul_trunc(angular_decay));
        let gravity = gravity_in_step(settings.gravity, volumes, || body.centre_at(&motion.pose));
        let gravity = body.rigid.locks().free_linear(gravity * body.rigid.gravity_scale);
        let Some(load) = self.load.take() else { return (gravity, D::Angular::ZERO) };
        let (linear, angular) = response(body, motion.pose.rotation, load, settings.units_per_meter);
        (gravity + linear, angular)
    }
}

impl<D: Dimension> World<D> {
    /// Readies kinematic bodies and characters that move in this step, and wakes what they move against.
    pub(super) fn begin_steered_moves(&mut self) {
        for index in 0..self.active.len() {
            let active = &self.active[index];
            let is_still =
                active.motion.linear_velocity == D::Vector::ZERO && active.motion.angular_velocity == D::Angular::ZERO;
            let body = &self.bodies[active.body];
            if !body.kind.is_steered() || active.target.is_none() && (is_still || body.pace() == Fx::ZERO) {
                continue;
            }
            let (slot, next, has_concave) =
                (active.body, active.steered_pose(body, &self.settings), body.extent.has_concave);
            self.active[index].needs_contacts = true;
            self.active[index].needs_pairs |= has_concave;
            self.find_sleepers_near(slot, Some(next));
        }
        self.wake_found_sleepers();
    }

    pub(super) fn solve_constraints(&mut self) {
        self.list_solver_bodies();
        self.colour_contacts();
        self.link_joints();
        let Scratch { solver_bodies, colouring, applied, links, .. } = &mut self.scratch;
        applied.clear();
        if colouring.sorted().is_empty() && links.is_empty() {
            return;
        }
        let settings = &self.settings;
        let (substeps, meters_per_unit) = (settings.solver_substeps(), Fx::ONE / settings.units_per_meter);
        let substep_rate = substeps * settings.rate();
        let (rate, substep) = (Fx::from_int(settings.rate()), Fx::ONE / substep_rate);
        for (active, solver_body) in
            self.active.iter_mut().zip(solver_bodies.iter_mut()).filter(|(_, body)| body.is_constrained)
        {
            let (body, pose) = (&self.bodies[active.body], active.motion.pose);
            if solver_body.is_simulated {
                let (linear, angular) = active.accelerate(body, settings, &self.gravity_volumes);
                solver_body.velocity_gain = body.paced(body.paced(linear)) * meters_per_unit * substep;
                solver_body.spin_gain = body.paced(body.paced(angular)) * substep;
                solver_body.locks = body.rigid.locks();
                solver_body.inertia = body.extent.inertia.in_world(pose.rotation, solver_body.locks);
            } else if solver_body.is_dynamic() {
                solver_body.locks = AxisLocks::all();
            }
            let (velocity, spin) = match active.target {
                Some(target) => {
                    ((target.position - pose.position) * rate, pose.rotation.angle_to(target.rotation) * rate)
                }
                None => (body.paced(active.motion.linear_velocity), body.paced(active.motion.angular_velocity)),
            };
            (solver_body.velocity, solver_body.spin) = (velocity * meters_per_unit, spin);
            solver_body.centre = body.centre_at(&pose);
        }
        if !self.monitors.is_empty() {
            applied.resize(self.contacts.len(), Applied::default());
        }
        self.keep_driven_bodies_awake(meters_per_unit);

        let Scratch { solver_bodies: bodies, colouring, applied, islands, solver, links, timer, .. } =
            &mut self.scratch;
        let (contacts, constraints, simd) = (&mut self.contacts, colouring.sorted(), self.simd);
        solver.solve(Problem {
            bodies,
            contacts,
            constraints,
            links,
            applied,
            islands,
            timer,
            substeps,
            substep_rate,
            meters_per_unit,
            simd,
        });
        self.store_joint_loads();
    }

    fn list_solver_bodies(&mut self) {
        let solver_bodies = &mut self.scratch.solver_bodies;
        solver_bodies.clear();
        growth::make_room(solver_bodies, self.active.len() + 1);
        solver_bodies.extend(self.active.iter().map(|active| {
            let body = &self.bodies[active.body];
            let is_simulated = body.is_simulated();
            // A dynamic body that nothing may move keeps its place in its contacts, as a locked and very heavy one.
            let mass = if is_simulated { body.rigid.mass } else { MAX_MASS };
            let mass = if body.kind == BodyKind::Dynamic { mass } else { Fx::ZERO };
            SolverBody { is_simulated, mass, ..SolverBody::default() }
        }));
        solver_bodies.push(SolverBody::default());
    }

    /// A body's index among the solver's. The last stands for every body that is not active.
    #[inline]
    pub(super) fn solver_index(&self, body: u32) -> u32 {
        self.scratch.active_map.get(&self.active, body).map_or(self.active.len() as u32, |(index, _)| index)
    }

    fn colour_contacts(&mut self) {
        self.scratch.colouring.reset(self.active.len() + 1);
        for (index, contact) in (0..).zip(&self.contacts).filter(|(_, contact)| contact.is_touching()) {
            let ends = [self.solver_index(contact.bodies[0]), self.solver_index(contact.bodies[1])];
            let Scratch { solver_bodies, colouring, .. } = &mut self.scratch;
            let (first, second) = (&solver_bodies[ends[0] as usize], &solver_bodies[ends[1] as usize]);
            if second.is_simulated || first.is_simulated && second.is_dynamic() {
                colouring.add(index, ends, first.is_dynamic());
                ends.iter().for_each(|&end| solver_bodies[end as usize].is_constrained = true);
            }
        }
        self.scratch.colouring.sort();
    }

    /// However slowly a platform or a motor moves, what it drives must not fall asleep.
    fn keep_driven_bodies_awake(&mut self, meters_per_unit: Fx) {
        let Scratch { solver_bodies, colouring, links, .. } = &self.scratch;
        let (ground, touch_distance) = (self.active.len() as u32, self.settings.touch_distance() * meters_per_unit);
        let drives = |end: u32| {
            let body = &solver_bodies[end as usize];
            !body.is_dynamic() && (body.velocity != D::Vector::ZERO || body.spin != D::Angular::ZERO)
        };
        for constraint in colouring.sorted().iter().filter(|own| own.ends[0] != ground && drives(own.ends[0])) {
            if self.contacts[constraint.contact as usize].least_separation() <= touch_distance {
                self.active[constraint.ends[1] as usize].resting_ticks = 0;
            }
        }
        for link in links.iter().filter(|link| link.is_driven(touch_distance) || link.ends.into_iter().any(drives)) {
            self.active[link.lead as usize].resting_ticks = 0;
        }
    }

    /// Gives a dynamic body its new velocities, and returns its movement.
    #[inline]
    fn integrate(&mut self, index: usize) -> Move<D> {
        let (active, solved, settings) = (&mut self.active[index], &self.scratch.solver_bodies[index], &self.settings);
        let (substeps, units_per_meter) = (settings.solver_substeps(), settings.units_per_meter);
        let body = &self.bodies[active.body];
        let (velocity, spin, travel, turn) = if !solved.is_simulated {
            active.load = None;
            let Motion { linear_velocity: velocity, angular_velocity: spin, .. } = active.motion;
            (velocity, spin, settings.per_tick(body.paced(velocity)), settings.per_tick(body.paced(spin)))
        } else if solved.is_constrained {
            let substep_rate = substeps * settings.rate();
            let travel = (solved.travel * units_per_meter).map(|sum| sum / substep_rate);
            // A turn whose length saturates has no axis of unit length.
            let turn = held_to(solved.turn.map(|sum| sum / substep_rate), MAX_SPIN);
            (body.unpaced(solved.velocity * units_per_meter), body.unpaced(solved.spin), travel, turn)
        } else {
            // What the substeps would add up to, at full precision.
            let (linear, angular) = active.accelerate(body, settings, &self.gravity_volumes);
            let (gain, spin_gain) = (settings.per_tick(body.paced(linear)), settings.per_tick(body.paced(angular)));
            let (velocity, spin) = (active.motion.linear_velocity, active.motion.angular_velocity);
            let felt = Fx::from_ratio(substeps + 1, 2 * substeps);
            let (travel, turn) =
                (held_to(velocity + gain * felt, MAX_SPEED), held_to(spin + spin_gain * felt, MAX_SPIN));
            (
                velocity + gain,
                spin + spin_gain,
                settings.per_tick(body.paced(travel)),
                settings.per_tick(body.paced(turn)),
            )
        };
        (active.motion.linear_velocity, active.motion.angular_velocity) =
            (held_to(velocity, MAX_SPEED), held_to(spin, MAX_SPIN));
        Move { index, travel, turn }
    }

    pub(super) fn move_bodies(&mut self) {
        let (touch_distance, resting_speed) = (self.settings.touch_distance(), self.settings.units_per_meter / 20);
        for index in 0..self.active.len() {
            if !self.scratch.solver_bodies[index].is_dynamic() {
                let active = &self.active[index];
                self.arrive(index, active.steered_pose(&self.bodies[active.body], &self.settings), touch_distance);
                continue;
            }
            let movement = self.integrate(index);
            let active = &mut self.active[index];
            let body = &self.bodies[active.body];
            // Slowed down, a body would be taken for resting at the top of a jump.
            if self.settings.allow_sleep && body.rigid.can_sleep && body.pace() >= Fx::ONE && !body.rigid.pushbox_only {
                active.count_rest(body, &movement, resting_speed, self.settings.rate());
            }
            if !movement.is_fast(body) || !(self.settings.enable_continuous || body.rigid.ccd) {
                let pose = body.advanced(&active.motion.pose, movement.travel, movement.turn);
                self.arrive(index, pose, touch_distance);
            } else if body.rigid.ccd {
                self.scratch.bullets.push((active.id, movement));
            } else {
                self.sweep_to_end(&movement, &[Group::Static], touch_distance);
            }
        }
        self.move_carriers(touch_distance);
        // Bullets go last, one by one, against where everything else has ended up.
        for bullet in 0..self.scratch.bullets.len() {
            let (id, movement) = self.scratch.bullets[bullet];
            // Passengers may have woken sleepers, which shifts the indices.
            let Some(index) = self.active_index(id) else { continue };
            self.sweep_to_end(&Move { index, ..movement }, Group::SOLID, touch_distance);
            self.move_carriers(touch_distance);
        }
        self.scratch.bullets.clear();
    }

    fn sweep_to_end(&mut self, movement: &Move<D>, groups: &[Group], touch_distance: Fx) {
        self.scratch.timer.lap(Stage::Other);
        let pose = self.swept_pose(movement, groups);
        self.scratch.timer.lap_for(|| (Stage::Sweeps, self.active[movement.index].id));
        self.arrive(movement.index, pose, touch_distance);
    }

    /// Ends an active body's step at a pose, unless it has passengers: then that waits until they have made theirs.
    #[inline]
    fn arrive(&mut self, index: usize, pose: Pose<D::Rotation>, touch_distance: Fx) {
        let active = &self.active[index];
        let (slot, body) = (active.body, &self.bodies[active.body]);
        if (body.passengers > 0 || !body.owns_pose) && pose != active.target.unwrap_or(active.motion.pose) {
            if body.passengers > 0 {
                return self.scratch.carriers.push((slot, pose));
            }
            self.take_ownership_of_pose(slot);
        }
        self.write_pose(index, pose, touch_distance);
    }

    #[inline]
    fn write_pose(&mut self, index: usize, pose: Pose<D::Rotation>, touch_distance: Fx) {
        let active = &mut self.active[index];
        let body = &self.bodies[active.body];
        let previous = core::mem::replace(&mut active.motion.pose, pose);
        (active.previous_pose, active.target) = (Some(previous), None);
        // A steered body's box must hold its next pose too, since traces look for it there.
        if if body.kind.is_steered() { previous != pose } else { active.has_drifted(body, touch_distance) } {
            self.refit_bounds(index);
        }
    }

    /// Moves the bodies that have others below them in the tree, deepest first, and takes those along.
    fn move_carriers(&mut self, touch_distance: Fx) {
        let mut carriers = core::mem::take(&mut self.scratch.carriers);
        carriers.sort_unstable_by_key(|&(slot, _)| {
            let id = self.bodies[slot].id;
            (Reverse(self.lineage(id.slot).count()), id)
        });
        for (slot, pose) in carriers.drain(..) {
            let id = self.bodies[slot].id;
            self.pin_descendants(id.slot);
            self.take_ownership_of_pose(slot);
            if let Some(index) = self.active_index(id) {
                self.write_pose(index, pose, touch_distance);
            }
            self.carry_descendants(id.slot, Placing::Carry);
        }
        self.scratch.carriers = carriers;
    }
}
