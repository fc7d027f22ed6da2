//! Trigonometry and vectors that give the same bits on every machine.

mod border;
mod powers;
mod rotations;
mod vectors;

use std::f64::consts::TAU;

use border::{number, run};
use detsim::d2::Fx;
use godot::prelude::*;

use crate::mistake::Outcome;

/// Trigonometry, vectors and rotations that give the same bits on every machine.
///
/// Godot's own `sin`, `pow`, `rotated`, `looking_at` and the like call the system's math library, whose last bits differ
/// between machines. In a tick, use these in their place. A method of a vector or a rotation takes that as its first
/// argument: `v.rotated(a)` becomes `DetMath.rotated_2d(v, a)`. Angles are in radians. Random numbers are in `DetTick`.
///
/// Numbers must be finite and within ±100,000,000. Any other gives an error, and a result of zero or no rotation.
#[derive(GodotClass)]
#[class(no_init, base = Object)]
pub struct DetMath {}

#[godot_api]
impl DetMath {
    /// The sine of an angle.
    #[func]
    fn sin(angle: f64) -> f64 {
        run("sin", || Ok(radians(angle)?.sin()))
    }

    /// The cosine of an angle.
    #[func]
    fn cos(angle: f64) -> f64 {
        run("cos", || Ok(radians(angle)?.cos()))
    }

    /// The tangent of an angle. It is an error at a right angle.
    #[func]
    fn tan(angle: f64) -> f64 {
        run("tan", || Ok(radians(angle)?.tan()))
    }

    /// The angle with this sine, which is first limited to −1 to 1.
    #[func]
    fn asin(sine: f64) -> f64 {
        run("asin", || Ok(number(sine)?.atan2(other_side(sine)?)))
    }

    /// The angle with this cosine, which is first limited to −1 to 1.
    #[func]
    fn acos(cosine: f64) -> f64 {
        run("acos", || Ok(other_side(cosine)?.atan2(number(cosine)?)))
    }

    /// The angle with this tangent.
    #[func]
    fn atan(tangent: f64) -> f64 {
        run("atan", || Ok(number(tangent)?.atan()))
    }

    /// The angle of the point (x, y), from −π to π. The origin gives 0.
    #[func]
    fn atan2(y: f64, x: f64) -> f64 {
        run("atan2", || Ok(number(y)?.atan2(number(x)?)))
    }

    /// e to a power.
    #[func]
    fn exp(power: f64) -> f64 {
        run("exp", || powers::exp(power))
    }

    /// The natural logarithm of any finite number above 0.
    #[func]
    fn log(value: f64) -> f64 {
        run("log", || powers::log(value))
    }

    /// Any finite base to a power. A negative base needs a whole exponent.
    #[func]
    fn pow(base: f64, exponent: f64) -> f64 {
        run("pow", || powers::pow(base, exponent))
    }

    /// The same angle, from −π to π.
    #[func]
    fn wrap_angle(angle: f64) -> f64 {
        run("wrap_angle", || Ok(radians(angle)?.wrap_angle()))
    }

    /// The shorter turn from one angle to another, from −π to π.
    #[func]
    fn angle_difference(from: f64, to: f64) -> f64 {
        run("angle_difference", || turn(from, to))
    }

    /// The angle `weight` of the way along the shorter turn from one to another.
    #[func]
    fn lerp_angle(from: f64, to: f64, weight: f64) -> f64 {
        run("lerp_angle", || Ok(number(from)? + turn(from, to)? * number(weight)?))
    }

    /// Turns an angle toward another by at most `delta`. A negative `delta` turns away, as far as the opposite angle.
    #[func]
    fn rotate_toward(from: f64, to: f64, delta: f64) -> f64 {
        run("rotate_toward", || {
            let turn = turn(from, to)?;
            let step = number(delta)?.clamp(turn.abs() - Fx::PI, turn.abs());
            Ok(number(from)? + if turn.is_negative() { -step } else { step })
        })
    }

    /// The number `weight` of the way from one to another.
    #[func]
    fn lerp(from: f64, to: f64, weight: f64) -> f64 {
        run("lerp", || Ok(number(from)?.lerp(number(to)?, number(weight)?)))
    }
}

/// An angle within one turn; a float's remainder is exact. Fixed point's 2π is a little short, and the angle is scaled to
/// match, so that right angles stay exact.
fn radians(angle: f64) -> Outcome<Fx> {
    number(angle)?;
    number(angle % TAU * (Fx::TAU.to_f64() / TAU))
}

fn turn(from: f64, to: f64) -> Outcome<Fx> {
    Ok((radians(to)? - radians(from)?).wrap_angle())
}

/// The cosine of a sine, or the reverse. Near ±1 it needs all of the float's digits; a float's root is exact.
fn other_side(side: f64) -> Outcome<Fx> {
    number(((1.0 - side) * (1.0 + side)).max(0.0).sqrt())
}
