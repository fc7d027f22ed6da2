//! A rigid body's mass, center of mass and inertia: from its shapes, or as the game gives them.

use detsim_fixmath::{Fx, Rotation, Vector};

use super::Editor;
use crate::base::limits::{MAX_EXTENT, MAX_MASS, MIN_MASS, clamp_components};
use crate::base::{AxisLocks, RigidBodySettings};
use crate::geometry::{Dimension, Inertia, MassProperties};
use crate::state::{Body, BodyKind, MassOverrides, WorldState, unless_default};

/// A body's mass, and its center of mass and inertia in its own frame. The last two are zero unless it is dynamic.
pub(super) fn weigh<D: Dimension>(state: &WorldState<D>, body: &Body<D>) -> (Fx, D::Vector, D::Inertia) {
    let (own, is_dynamic) = (body.mass_overrides(), body.kind == BodyKind::Dynamic);
    if !is_dynamic && own.density.is_none() {
        return (body.rigid.mass, D::Vector::ZERO, D::Inertia::default());
    }
    let solids = || state.colliders_of(body).filter_map(|(_, collider)| Some((collider.solid()?, collider.bounds)));
    let bounds = solids().map(|(_, bounds)| bounds).reduce(|all, one| all.union(&one));
    let own_center = own.center_of_mass.map(|center| clamp_components(center.scaled(body.scale), MAX_EXTENT));
    let units_per_meter = state.settings.units_per_meter;
    let MassProperties { center, inertia, fill } =
        D::mass_properties(solids().map(|(solid, _)| solid), &bounds.unwrap_or_default(), own_center, units_per_meter);
    let mass = match (own.density, bounds) {
        (None, _) => body.rigid.mass,
        (Some(_), None) => RigidBodySettings::default().mass,
        (Some(density), Some(bounds)) => {
            // One length at a time, because a volume by itself can be too large or too small for an `Fx`.
            let lengthen = |mass: Fx, _| mass.mul_div(bounds.size().max_norm(), units_per_meter);
            (0..D::Vector::AXES).fold(density * fill, lengthen).clamp(MIN_MASS, MAX_MASS)
        }
    };
    if !is_dynamic {
        return (mass, D::Vector::ZERO, D::Inertia::default());
    }
    let given = |moments: D::Angular| moments.map(|moment| reciprocal(moment, mass, units_per_meter));
    (mass, center, own.inertia.map(given).map_or(inertia, D::Inertia::from_principal))
}

/// Takes a moment in kg × units² to mass over moment in 1/m², or back.
fn reciprocal(value: Fx, mass: Fx, units_per_meter: Fx) -> Fx {
    // Dividing last keeps the most bits, but a heavy body's product would saturate.
    let product = mass * units_per_meter;
    if product == Fx::MAX {
        mass.mul_div(units_per_meter, value) * units_per_meter
    } else {
        product.mul_div(units_per_meter, value)
    }
}

/// A dynamic body's moments of inertia about its own axes through its center of mass, in kg × units².
pub(crate) fn moments_of_inertia<D: Dimension>(body: &Body<D>, units_per_meter: Fx) -> D::Angular {
    const TURNS: [AxisLocks; 3] = [AxisLocks::ANGULAR_X, AxisLocks::ANGULAR_Y, AxisLocks::ANGULAR_Z];
    let computed = |axis| {
        // Held about the other axes, a body responds to a torque by its moment about this one alone. 2D has only Z.
        let others = AxisLocks::all().difference(TURNS[TURNS.len() - D::Angular::AXES + axis]);
        let response = body.extent.inertia.in_world(D::Rotation::IDENTITY, others).entry(axis, axis);
        reciprocal(response.max(Fx::ZERO), body.rigid.mass, units_per_meter)
    };
    body.mass_overrides().inertia.unwrap_or_else(|| D::Angular::from_fn(computed))
}

impl<D: Dimension> Editor<'_, D> {
    /// Gives a rigid body checked overrides, and weighs it again. It belongs within [`Editor::edit_body`].
    pub(crate) fn override_mass(&mut self, slot: u32, overrides: MassOverrides<D>) {
        if overrides != self.state.bodies[slot].mass_overrides() {
            self.state.bodies[slot].mass_overrides = unless_default(overrides);
        }
        self.measure(slot);
    }
}
