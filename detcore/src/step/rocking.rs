//! Calms a 3D body that rocks between two supports.
//!
//! Propped on two points, a body can swing about the line between them with nothing to rub on. Its contacts are those
//! of where it was, so the force that brings it back comes late, and each swing is a little wider than the last. A pile
//! with one such body never sleeps. Braking twice as hard on the way out takes back more than the delay gives.

use alloc::vec::Vec;

use detsim_fixmath::{Fx, Vector};

use crate::geometry::{Dimension, length_bound};
use crate::solver::{Constraint, SolverBody};
use crate::state::WorldState;

/// Two normals that differ by less than this belong to one surface.
const SAME_SURFACE: Fx = Fx::from_ratio(1, 16);

/// In m/s.
const MOST_SETTLING_SPEED: Fx = Fx::from_ratio(1, 5);

/// What a body bears on.
#[derive(Clone, Copy, Default)]
pub(super) struct Support<V> {
    /// The first push that it gets, or zero.
    normal: V,
    /// Whether another comes from elsewhere.
    is_propped: bool,
    /// Whether it touches a dynamic body.
    is_in_pile: bool,
}

/// Changes the spins that the solver found, and marks the bodies whose wait for sleep goes on.
///
/// Only bodies whose outline moves at under 1 m/s are rocking.
pub(super) fn calm_rocking<D: Dimension>(
    state: &mut WorldState<D>,
    constraints: &[Constraint],
    bodies: &mut [SolverBody<D>],
    supports: &mut Vec<Support<D::Vector>>,
) {
    if D::Angular::AXES == 1 {
        return;
    }
    supports.clear();
    supports.resize(bodies.len(), Support::default());
    for constraint in constraints {
        let contact = &state.contacts.loose[constraint.contact as usize];
        if bodies[constraint.ends[0] as usize].is_dynamic() {
            constraint.ends.iter().for_each(|&end| supports[end as usize].is_in_pile = true);
        }
        // A face gives a body no line to swing about.
        if contact.points.len() > 2 || !contact.is_loaded() {
            continue;
        }
        for (end, push) in constraint.ends.into_iter().zip([-contact.normal, contact.normal]) {
            let support = &mut supports[end as usize];
            if support.normal == D::Vector::ZERO {
                support.normal = push;
            }
            support.is_propped |= (support.normal - push).max_norm() >= SAME_SURFACE;
        }
    }

    for ((active, solved), support) in state.active.iter_mut().zip(bodies).zip(supports.iter()) {
        let bears = support.normal != D::Vector::ZERO;
        if !(bears || support.is_in_pile) || !solved.is_simulated {
            continue;
        }
        let body = &state.bodies[active.body];
        // A joint is a support too.
        let is_propped = support.is_propped || bears && !body.joint_edges().is_empty();
        if !(is_propped || support.is_in_pile) {
            continue;
        }
        let swing = length_bound(solved.spin) * body.extent.reach;
        let braking = (body.to_world_time(active.motion.angular_velocity) - solved.spin).dot(solved.spin);
        let squared = solved.spin.dot(solved.spin);
        let is_rocking = swing < state.settings.units_per_meter;
        solved.is_rocking = is_rocking && body.extent.turning_reach.is_positive();
        if !is_propped {
            continue;
        }
        // Contacts that are kept for several steps would come later still. That matters only where a pile could settle.
        let is_settling = is_rocking && solved.velocity.max_norm() < MOST_SETTLING_SPEED;
        active.needs_contacts |= is_settling && swing > state.settings.resting_speed() / 8;
        if is_rocking && braking.is_positive() && squared.is_positive() {
            solved.spin -= solved.spin.mul_ratio(braking.min(squared), squared);
        }
    }
}
