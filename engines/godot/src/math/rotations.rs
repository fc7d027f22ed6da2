//! `Basis`, `Quaternion`, and the transforms of nodes.

use detsim::d3::{Fx, Quat, Rotation, Vec3, Vector, fx};
use godot::prelude::*;

use super::border::{flat, number, run, solid, unit};
use super::{DetMath, radians};
use crate::mistake::{Mistake, Outcome};
use crate::numbers::{Exact, euler_angles, from_basis};

#[godot_api(secondary)]
impl DetMath {
    /// The basis that turns about Z, then X, then Y, as a node's `rotation` does.
    #[func]
    fn basis_from_euler(angles: Vector3) -> Basis {
        run("basis_from_euler", || Ok(Quat::from_euler(solid(angles)?).axes()))
    }

    /// The basis that turns by an angle about an axis of any length.
    #[func]
    fn basis_from_axis_angle(axis: Vector3, angle: f64) -> Basis {
        run("basis_from_axis_angle", || Ok(about(axis, angle)?.axes()))
    }

    /// The basis that turns as a quaternion does.
    #[func]
    fn basis_from_quaternion(quaternion: Quaternion) -> Basis {
        run("basis_from_quaternion", || Ok(Quat::from_godot(quaternion)?.axes()))
    }

    /// The basis whose −Z points along `direction`, with its Y as near to `up` as it can be.
    #[func]
    fn basis_looking_at(direction: Vector3, up: Vector3) -> Basis {
        run("basis_looking_at", || looking_at(solid(direction)?, solid(up)?))
    }

    /// The angles that `basis_from_euler` takes to give this basis, without its scale.
    #[func]
    fn basis_get_euler(basis: Basis) -> Vector3 {
        run("basis_get_euler", || Ok(euler_angles(split(basis)?.0)))
    }

    /// `basis * vector`.
    #[func]
    fn basis_xform(basis: Basis, vector: Vector3) -> Vector3 {
        run("basis_xform", || Ok(apply(columns(basis)?, solid(vector)?)))
    }

    /// `second * first`: the basis that does one and then the other.
    #[func]
    fn basis_mul(second: Basis, first: Basis) -> Basis {
        run("basis_mul", || Ok(product(columns(second)?, columns(first)?)))
    }

    /// The rotation and the scale `weight` of the way from one basis to another.
    #[func]
    fn basis_slerp(from: Basis, to: Basis, weight: f64) -> Basis {
        run("basis_slerp", || Ok(blend(split(from)?, split(to)?, number(weight)?)))
    }

    /// The quaternion that turns about Z, then X, then Y.
    #[func]
    fn quaternion_from_euler(angles: Vector3) -> Quaternion {
        run("quaternion_from_euler", || Ok(Quat::from_euler(solid(angles)?)))
    }

    /// The quaternion that turns by an angle about an axis of any length.
    #[func]
    fn quaternion_from_axis_angle(axis: Vector3, angle: f64) -> Quaternion {
        run("quaternion_from_axis_angle", || about(axis, angle))
    }

    /// The rotation of a basis, without its scale.
    #[func]
    fn quaternion_from_basis(basis: Basis) -> Quaternion {
        run("quaternion_from_basis", || Ok(split(basis)?.0))
    }

    /// The angles that `quaternion_from_euler` takes to give this rotation.
    #[func]
    fn quaternion_get_euler(quaternion: Quaternion) -> Vector3 {
        run("quaternion_get_euler", || Ok(euler_angles(Quat::from_godot(quaternion)?)))
    }

    /// `quaternion * vector`.
    #[func]
    fn quaternion_xform(quaternion: Quaternion, vector: Vector3) -> Vector3 {
        run("quaternion_xform", || Ok(Quat::from_godot(quaternion)?.rotate(solid(vector)?)))
    }

    /// `second * first`: the rotation that does one and then the other.
    #[func]
    fn quaternion_mul(second: Quaternion, first: Quaternion) -> Quaternion {
        run("quaternion_mul", || Ok(Quat::from_godot(second)? * Quat::from_godot(first)?))
    }

    /// The rotation `weight` of the way along the shorter turn from one to another.
    #[func]
    fn quaternion_slerp(from: Quaternion, to: Quaternion, weight: f64) -> Quaternion {
        run("quaternion_slerp", || Ok(Quat::from_godot(from)?.slerp(Quat::from_godot(to)?, number(weight)?)))
    }

    /// Where a point of a node's own frame is in the world. `Vector2.ZERO` gives its global position.
    #[func]
    fn to_global_2d(node: Option<Gd<Node2D>>, point: Vector2) -> Vector2 {
        let parent = |node: &Gd<Node2D>| node.get_parent().filter(|_| !node.is_set_as_top_level())?.try_cast().ok();
        run("to_global_2d", || {
            std::iter::successors(Some(node.ok_or_else(no_node)?), parent).try_fold(flat(point)?, |point, node| {
                let turned = point.scaled(flat(node.get_scale())?).rotated(radians(node.get_rotation().into())?);
                Ok(flat(node.get_position())? + turned)
            })
        })
    }

    /// Where a point of a node's own frame is in the world. `Vector3.ZERO` gives its global position.
    #[func]
    fn to_global_3d(node: Option<Gd<Node3D>>, point: Vector3) -> Vector3 {
        let parent = |node: &Gd<Node3D>| node.get_parent().filter(|_| !node.is_set_as_top_level())?.try_cast().ok();
        run("to_global_3d", || {
            std::iter::successors(Some(node.ok_or_else(no_node)?), parent).try_fold(solid(point)?, |point, node| {
                Ok(solid(node.get_position())? + apply(columns(node.get_basis())?, point))
            })
        })
    }
}

fn no_node() -> Mistake {
    Mistake::new("the node is null")
}

pub fn about(axis: Vector3, angle: f64) -> Outcome<Quat> {
    Ok(Quat::from_axis_angle(unit(solid(axis)?, "the axis")?, number(angle)?))
}

fn columns(basis: Basis) -> Outcome<[Vec3; 3]> {
    Ok([solid(basis.col_a())?, solid(basis.col_b())?, solid(basis.col_c())?])
}

/// Its rotation and its scale.
fn split(basis: Basis) -> Outcome<(Quat, Vec3)> {
    from_basis(basis, Vec3::ONE)
}

fn apply([x, y, z]: [Vec3; 3], vector: Vec3) -> Vec3 {
    Vec3::from_fn(|axis| Vec3::new(x.axis(axis), y.axis(axis), z.axis(axis)).dot(vector))
}

fn product(second: [Vec3; 3], first: [Vec3; 3]) -> [Vec3; 3] {
    first.map(|column| apply(second, column))
}

fn blend((from, from_scale): (Quat, Vec3), (to, to_scale): (Quat, Vec3), weight: Fx) -> [Vec3; 3] {
    let (axes, scale) = (from.slerp(to, weight).axes(), from_scale.lerp(to_scale, weight));
    std::array::from_fn(|axis| axes[axis] * scale.axis(axis))
}

fn looking_at(direction: Vec3, up: Vec3) -> Outcome<[Vec3; 3]> {
    let back = -unit(direction, "the direction")?;
    let across = unit(up, "up")?.cross(back);
    // Straight up or down, any roll will do.
    let right = if across.length() < fx!(0.00001) { back.any_perpendicular() } else { across }.normalized();
    Ok([right, back.cross(right).normalized(), back])
}
