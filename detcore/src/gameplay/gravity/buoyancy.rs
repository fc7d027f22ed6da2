//! The lift and the drag that water gives a body.
//!
//! Lift is the weight of the displaced water, and acts at the middle of that. Taken as it is, it would throw a beach
//! ball into the sky, and shake a cork at a rate that a step cannot follow. Real ones must move the water around them
//! too. So a light body follows only a share of *all* the forces on it, its *response*, as if it had more inertia. Where
//! those forces balance does not change, so it floats as deep as Archimedes says.

use detsim_fixmath::{Fx, Rotation, Vector};

use crate::base::limits::{MAX_FACTOR, MAX_SPEED, clamp_components};
use crate::geometry::{Dimension, Inertia};
use crate::state::{Body, Displacement};

/// The most that water speeds a body up, in gravities. A bubble, too, rises at twice gravity.
const MOST_ACCELERATION: Fx = Fx::from_int(2);

/// The most that the square of the angle, in radians, that bobbing goes through in a step may be. It is stable up to 4;
/// the rest is room for shapes that widen towards the waterline, and so are stiffer than they seem.
const MOST_STIFFNESS: Fx = Fx::HALF;

/// The drag at which the waves that a bobbing body makes damp it critically.
const CRITICAL_DRAG: i32 = 8;

/// A body in water, for one step.
pub(super) struct Floater<'a, D: Dimension> {
    pub(super) body: &'a Body<D>,
    pub(super) rotation: D::Rotation,
    pub(super) displaced: &'a Displacement<D>,
    /// The unit vector against its gravity, and the strength of that in units/s².
    pub(super) up: D::Vector,
    pub(super) gravity: Fx,
    /// The game's force on it, in kg × units/s².
    pub(super) load: D::Vector,
    /// The step's length in its own time.
    pub(super) seconds: Fx,
    pub(super) units_per_meter: Fx,
}

pub(super) struct Lift<D: Dimension> {
    /// From 0 to 1.
    pub(super) response: Fx,
    /// In units/s² and rad/s², with the response applied.
    pub(super) linear: D::Vector,
    pub(super) angular: D::Angular,
    /// The displaced mass over its own, as drag is to take it.
    drag_factor: Fx,
    /// How much of its bobbing and rolling goes into waves in this step, as an exponent.
    wave_loss: Fx,
}

/// The change of a velocity that decays by e^(−exponent).
pub(super) fn drag_gain<V: Vector>(velocity: V, exponent: Fx) -> V {
    if exponent == Fx::ZERO { V::ZERO } else { velocity * ((-exponent).exp() - Fx::ONE) }
}

impl<D: Dimension> Floater<'_, D> {
    /// `carried_mass` gives the kilograms that ride on the body. Only a light one needs to know.
    pub(super) fn lift(&self, carried_mass: impl FnOnce() -> Fx) -> Lift<D> {
        let Self { body, displaced, up, gravity, units_per_meter, .. } = *self;
        // The spin that 1 m/s² of lift gives, in rad/s². A body that can turn away from a push yields more to it.
        let leverage = D::Rotation::moment(displaced.arm / units_per_meter, up);
        let turn = body.extent.inertia.in_world(self.rotation, body.rigid.locks()).respond(leverage);
        let mobility = Fx::ONE + turn.dot(leverage);

        // These three are in the body's own weights: the lift, itself with what it carries, and the game's force.
        let ratio = (displaced.mass / body.rigid.mass).min(MAX_FACTOR);
        let is_light =
            ratio > self.most_lift().min(MOST_ACCELERATION + 1) || self.stiffness(ratio) * mobility > MOST_STIFFNESS;
        let inertia = if is_light { Fx::ONE + carried_mass() / body.rigid.mass } else { Fx::ONE };
        let pressure = self.load.dot(up).abs() / body.rigid.mass / gravity.max(Fx::EPSILON);
        let ratio = ratio.min(self.most_lift() * (inertia + pressure));

        let held_to = |value: Fx, most: Fx| if value > most * inertia { most * inertia / value } else { Fx::ONE };
        let steadiness = held_to(self.stiffness(ratio) * mobility, MOST_STIFFNESS);
        // A force without a mass, such as a character's weight, would ram a light raft under before any lift could grow.
        let ratio_when_under = ratio / displaced.share.max(Fx::EPSILON);
        let excess = (ratio - 1).max(pressure.min(ratio_when_under - 1));
        let response = held_to(excess, MOST_ACCELERATION).min(steadiness);

        // A spring that had to be softened is damped whatever the drag, because softening does not keep energy.
        let damping_ratio = (displaced.water.drag / CRITICAL_DRAG).min(Fx::ONE).max((Fx::ONE - steadiness) / 2);
        let acceleration = (ratio * response * gravity).min(MAX_SPEED);
        Lift {
            response,
            linear: up * acceleration,
            angular: clamp_components(turn * (acceleration / units_per_meter), MAX_SPEED),
            drag_factor: ratio.min((MOST_ACCELERATION + 1) * inertia),
            wave_loss: damping_ratio * (self.stiffness(ratio) * response).sqrt() * 2,
        }
    }

    /// g·dt², in units: 2.7 mm by default. A dry body falls about this far in a step.
    fn fall(&self) -> Fx {
        (self.gravity * self.seconds * self.seconds).max(Fx::EPSILON)
    }

    /// The surface is a spring. A lift of `ratio` weights grows by about all of itself over the draft, so
    /// (ω·dt)² = ratio · g·dt² / draft. That fades as the last eighth of the body goes under.
    fn stiffness(&self, ratio: Fx) -> Fx {
        let at_surface = ((Fx::ONE - self.displaced.share) * 8).min(Fx::ONE);
        (ratio * at_surface).mul_div(self.fall(), self.displaced.draft.max(Fx::EPSILON))
    }

    /// The most lift that its share under water may give, in weights.
    ///
    /// With a draft under one step's fall, a body would hop in and out of the water for ever. So it counts as dense
    /// enough for a slab of its thickness to lie that deep, but never as over half as dense as the water. The lift is
    /// still in proportion to the volume, which is what keeps it from adding energy.
    fn most_lift(&self) -> Fx {
        self.displaced.share * (self.displaced.thickness / self.fall()).max(Fx::from_int(2))
    }

    /// Whether it would never stop by itself: in a current, or wholly under and not within 0.1% of weightless.
    pub(super) fn drifts(&self) -> bool {
        let (Displacement { share, mass, water, .. }, rigid) = (self.displaced, &self.body.rigid);
        let can_follow = |push: D::Vector| rigid.locks().free_linear(push) != D::Vector::ZERO;
        let is_unbalanced = *share == Fx::ONE && (*mass - rigid.mass).abs() > rigid.mass / 1000;
        water.drag.is_positive() && can_follow(water.current) || is_unbalanced && can_follow(self.up * self.gravity)
    }

    /// What a step's drag leaves of a velocity and a spin. Neither can overshoot.
    pub(super) fn dragged(&self, lift: &Lift<D>, velocity: D::Vector, spin: D::Angular) -> (D::Vector, D::Angular) {
        let (water, up, exposure) = (&self.displaced.water, self.up, lift.drag_factor * self.seconds);
        let velocity = velocity + drag_gain(velocity - water.current, water.drag * exposure);
        let spin = spin + drag_gain(spin, water.angular_drag * exposure);
        // Only what moves a body through the surface makes waves: not drifting along it, nor turning about the vertical.
        let bobbing = up * (velocity - water.current).dot(up);
        let rolling = D::Rotation::moment(up, D::Rotation::orbit(spin, up));
        (velocity + drag_gain(bobbing, lift.wave_loss), spin + drag_gain(rolling, lift.wave_loss))
    }
}
