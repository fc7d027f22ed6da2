//! The Euler angles of a 3D body. `Node3D` works them out with the system's trigonometry, which differs between machines.

use detsim::d3::{Fx, Quat, Vec3, Vector};
use godot::classes::Engine;
use godot::prelude::*;

use super::value::exact;
use crate::mistake::Outcome;
use crate::numbers::{Exact, euler_angles, from_basis, to_basis};

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Radians,
    Degrees,
}

/// The inspector must keep the angles as they were typed.
fn is_in_editor() -> bool {
    Engine::singleton().is_editor_hint()
}

pub fn get(node: &Gd<Node3D>, unit: Unit) -> Vector3 {
    if is_in_editor() {
        return if unit == Unit::Degrees { node.get_rotation_degrees() } else { node.get_rotation() };
    }
    let angles =
        from_basis(node.get_basis(), Vec3::ONE).map(|(rotation, _)| euler_angles(rotation)).unwrap_or_default();
    Exact::to_godot(if unit == Unit::Degrees { angles.map(Fx::to_degrees) } else { angles })
}

pub fn set(mut node: Gd<Node3D>, angles: Vector3, unit: Unit) -> Outcome {
    match unit {
        Unit::Degrees if is_in_editor() => node.set_rotation_degrees(angles),
        Unit::Radians if is_in_editor() => node.set_rotation(angles),
        Unit::Degrees => turn(node, Quat::from_euler(exact::<Vec3>(angles)?.map(Fx::to_radians)), false)?,
        Unit::Radians => turn(node, Quat::from_euler(exact(angles)?), false)?,
    }
    Ok(())
}

pub fn rotate_y(node: Gd<Node3D>, angle: f64) -> Outcome {
    turn(node, Quat::from_axis_angle(Vec3::unit(1), exact(angle)?), true)
}

fn turn(mut node: Gd<Node3D>, rotation: Quat, is_relative: bool) -> Outcome {
    let (present, scale) = from_basis(node.get_basis(), Vec3::ONE)?;
    node.set_basis(to_basis(if is_relative { rotation * present } else { rotation }, scale));
    Ok(())
}
