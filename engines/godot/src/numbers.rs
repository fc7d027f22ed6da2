//! The border between Godot's floats and the library's fixed point. Every conversion gives the same bits everywhere.

use detsim::d3::{Fx, Quat, Vec3, Vector, fx};
use detsim::fixmath::{Vec2, Wide};
use godot::prelude::*;

use crate::mistake::{Mistake, Outcome};

/// A value of the library that scripts see as one of Godot's.
pub trait Exact: Sized {
    type Godot: ToGodot + Copy + Default + PartialEq;

    /// Fails on a number that is not finite, or beyond ±2,147,483,648.
    fn from_godot(value: Self::Godot) -> Outcome<Self>;
    fn to_godot(self) -> Self::Godot;
}

fn out_of_range(number: impl std::fmt::Debug) -> Mistake {
    Mistake::new(format!("{number:?} is not a finite number within ±2,147,483,648"))
}

/// A component of a vector counts as the decimal that it prints as. So 9.81 in the inspector is `fx!(9.81)`, and not
/// the 9.8100004 that 32 bits hold.
pub fn from_component(component: f32) -> Outcome<Fx> {
    let is_small_integer = component.fract() == 0.0 && component.abs() < 1e6;
    if is_small_integer {
        return Ok(Fx::from(component as i32));
    }
    component.to_string().parse().map_err(|_| out_of_range(component))
}

impl Exact for Fx {
    type Godot = f64;

    fn from_godot(value: f64) -> Outcome<Self> {
        Fx::from_f64(value).ok_or_else(|| out_of_range(value))
    }

    fn to_godot(self) -> f64 {
        self.to_f64()
    }
}

impl Exact for Vec2 {
    type Godot = Vector2;

    fn from_godot(value: Vector2) -> Outcome<Self> {
        Ok(Self::new(from_component(value.x)?, from_component(value.y)?))
    }

    fn to_godot(self) -> Vector2 {
        Vector2::from_array(self.to_f32())
    }
}

impl Exact for Vec3 {
    type Godot = Vector3;

    fn from_godot(value: Vector3) -> Outcome<Self> {
        Ok(Self::new(from_component(value.x)?, from_component(value.y)?, from_component(value.z)?))
    }

    fn to_godot(self) -> Vector3 {
        Vector3::from_array(self.to_f32())
    }
}

impl Exact for Quat {
    type Godot = Quaternion;

    fn from_godot(value: Quaternion) -> Outcome<Self> {
        let [x, y, z, w] = [value.x, value.y, value.z, value.w].map(from_component);
        normalized([x?, y?, z?, w?])
    }

    fn to_godot(self) -> Quaternion {
        let [x, y, z, w] = self.to_f32();
        Quaternion::new(x, y, z, w)
    }
}

fn normalized(parts: [Fx; 4]) -> Outcome<Quat> {
    let length = parts.iter().fold(Wide::ZERO, |sum, part| sum + part.mul_wide(*part)).sqrt();
    Quat::from_xyzw(parts.map(|part| part / length)).ok_or_else(|| Mistake::new("a rotation must not be zero"))
}

/// The basis that scales and then turns.
pub fn to_basis(rotation: Quat, scale: Vec3) -> Basis {
    let [x, y, z] = rotation.axes();
    Basis::from_cols((x * scale.x).to_godot(), (y * scale.y).to_godot(), (z * scale.z).to_godot())
}

/// Splits a basis into a rotation and a scale. As in Godot, a mirror makes all three factors negative.
///
/// 32-bit floats blur a scale whenever a node turns, so a factor within 0.001% of the `usual` one is taken to be that.
pub fn from_basis(basis: Basis, usual: Vec3) -> Outcome<(Quat, Vec3)> {
    let [x, y, z] = [basis.col_a(), basis.col_b(), basis.col_c()].map(Vec3::from_godot);
    let columns = [x?, y?, z?];
    let [Some(x), Some(y), Some(z)] = columns.map(Vec3::try_normalized) else {
        return Err(Mistake::new("a scale must not be zero"));
    };
    let sign = if x.cross(y).dot(z).is_negative() { -Fx::ONE } else { Fx::ONE };
    let scale = Vec3::from_fn(|axis| {
        let (found, usual) = (columns[axis].length() * sign, usual.axis(axis));
        if (found - usual).abs() <= usual.abs() * fx!(0.00001) { usual } else { found }
    });
    Ok((from_axes([x * sign, y * sign, z * sign])?, scale))
}

/// Shepperd's method. Each row is the quaternion times four times one of its components, and the longest is the most exact.
fn from_axes([x, y, z]: [Vec3; 3]) -> Outcome<Quat> {
    let rows = [
        [x.x - y.y - z.z + 1, x.y + y.x, z.x + x.z, y.z - z.y],
        [x.y + y.x, y.y - x.x - z.z + 1, y.z + z.y, z.x - x.z],
        [z.x + x.z, y.z + z.y, z.z - x.x - y.y + 1, x.y - y.x],
        [y.z - z.y, z.x - x.z, x.y - y.x, x.x + y.y + z.z + 1],
    ];
    let longest = (0..4).max_by_key(|&row| rows[row][row]).unwrap_or_default();
    normalized(rows[longest])
}

/// The reverse of `Quat::from_euler`. That takes the Z axis to (sin y cos x, −sin x, cos y cos x), whatever the roll.
pub fn euler_angles(rotation: Quat) -> Vec3 {
    /// Below this cosine of the pitch, a basis of 32-bit floats cannot tell yaw from roll.
    const GIMBAL_LOCK: Fx = fx!(0.0001);

    let [x, y, z] = rotation.axes();
    let level = Vec3::new(z.x, Fx::ZERO, z.z).length();
    let pitch = (-z.y).atan2(level);
    if level < GIMBAL_LOCK {
        return Vec3::new(pitch, (-x.z).atan2(x.x), Fx::ZERO);
    }
    Vec3::new(pitch, z.x.atan2(z.z), x.y.atan2(y.y))
}
