//! Takes a function's arguments into fixed point and its result out, and reports what is out of range.

use detsim::d2::{Fx, Vec2, Vector};
use detsim::d3::{Quat, Vec3};
use detsim::fixmath::Wide;
use godot::prelude::*;

use crate::mistake::{Mistake, Outcome};
use crate::numbers::Exact;

/// The largest argument. Sums and lengths of such values still fit.
const LIMIT: f64 = 1e8;

/// The result of a function, or an error in the console and Godot's default value.
pub fn run<R: Output>(function: &str, work: impl FnOnce() -> Outcome<R>) -> R::Godot {
    let outcome = work().and_then(Output::checked);
    outcome.map_err(|mistake| mistake.about(format!("DetMath.{function}")).report()).unwrap_or_default()
}

pub fn number(value: f64) -> Outcome<Fx> {
    let in_range = Fx::from_f64(value).filter(|_| value.abs() <= LIMIT);
    in_range.ok_or_else(|| Mistake::new(format!("{value:?} is not a finite number within ±100,000,000")))
}

pub fn flat(vector: Vector2) -> Outcome<Vec2> {
    Ok(Vec2::new(number(vector.x.into())?, number(vector.y.into())?))
}

pub fn solid(vector: Vector3) -> Outcome<Vec3> {
    Ok(Vec3::new(number(vector.x.into())?, number(vector.y.into())?, number(vector.z.into())?))
}

/// A direction of any length, at length 1.
pub fn unit<V: Vector>(vector: V, name: &str) -> Outcome<V> {
    vector.try_normalized().ok_or_else(|| Mistake::new(format!("{name} must not be zero")))
}

pub fn too_large() -> Mistake {
    Mistake::new("the result is too large")
}

pub trait Output {
    type Godot: Default;

    fn checked(self) -> Outcome<Self::Godot>;
}

/// Fixed point saturates, so a result near its limit may have been cut short.
fn within_range<V: Vector + Exact>(vector: V) -> Outcome<V::Godot> {
    (vector.max_norm() <= Fx::from_int(1_000_000_000)).then(|| vector.to_godot()).ok_or_else(too_large)
}

impl Output for f64 {
    type Godot = Self;

    fn checked(self) -> Outcome<Self> {
        self.is_finite().then_some(self).ok_or_else(too_large)
    }
}

impl Output for Fx {
    type Godot = f64;

    fn checked(self) -> Outcome<f64> {
        within_range(self)
    }
}

impl Output for Wide {
    type Godot = f64;

    fn checked(self) -> Outcome<f64> {
        Ok(self.to_bits() as f64 / (1u128 << 64) as f64)
    }
}

impl Output for Vec2 {
    type Godot = Vector2;

    fn checked(self) -> Outcome<Vector2> {
        within_range(self)
    }
}

impl Output for Vec3 {
    type Godot = Vector3;

    fn checked(self) -> Outcome<Vector3> {
        within_range(self)
    }
}

impl Output for Quat {
    type Godot = Quaternion;

    fn checked(self) -> Outcome<Quaternion> {
        Ok(self.to_godot())
    }
}

/// The columns of a basis.
impl Output for [Vec3; 3] {
    type Godot = Basis;

    fn checked(self) -> Outcome<Basis> {
        let [x, y, z] = self.map(within_range);
        Ok(Basis::from_cols(x?, y?, z?))
    }
}
