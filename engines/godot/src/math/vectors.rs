//! `Vector2` and `Vector3`.

use detsim::d2::{Rotation, Vec2, Vector};
use godot::prelude::*;

use super::border::{flat, number, run, solid, unit};
use super::rotations::about;
use super::{DetMath, radians};

#[godot_api(secondary)]
impl DetMath {
    /// The length of a vector.
    #[func]
    fn length_2d(vector: Vector2) -> f64 {
        run("length_2d", || Ok(flat(vector)?.length()))
    }

    /// The vector at length 1, or zero for zero.
    #[func]
    fn normalized_2d(vector: Vector2) -> Vector2 {
        run("normalized_2d", || Ok(flat(vector)?.normalized()))
    }

    /// The vector, shortened to `length` if it is longer.
    #[func]
    fn limit_length_2d(vector: Vector2, length: f64) -> Vector2 {
        run("limit_length_2d", || Ok(flat(vector)?.limit_length(number(length)?)))
    }

    /// The distance between two points.
    #[func]
    fn distance_2d(from: Vector2, to: Vector2) -> f64 {
        run("distance_2d", || Ok(flat(from)?.distance_to(flat(to)?)))
    }

    /// The unit vector from one point to another, or zero if they are the same.
    #[func]
    fn direction_to_2d(from: Vector2, to: Vector2) -> Vector2 {
        run("direction_to_2d", || Ok(flat(from)?.direction_to(flat(to)?)))
    }

    /// The dot product.
    #[func]
    fn dot_2d(a: Vector2, b: Vector2) -> f64 {
        run("dot_2d", || Ok(flat(a)?.dot_wide(flat(b)?)))
    }

    /// The cross product.
    #[func]
    fn cross_2d(a: Vector2, b: Vector2) -> f64 {
        run("cross_2d", || Ok(flat(a)?.cross_wide(flat(b)?)))
    }

    /// The turn from one vector to another, from −π to π.
    #[func]
    fn angle_to_2d(from: Vector2, to: Vector2) -> f64 {
        run("angle_to_2d", || Ok(flat(from)?.normalized().angle_to(flat(to)?.normalized())))
    }

    /// Moves a point toward another by at most `delta`.
    #[func]
    fn move_toward_2d(from: Vector2, to: Vector2, delta: f64) -> Vector2 {
        run("move_toward_2d", || Ok(flat(from)?.move_toward(flat(to)?, number(delta)?)))
    }

    /// The point `weight` of the way from one to another.
    #[func]
    fn lerp_2d(from: Vector2, to: Vector2, weight: f64) -> Vector2 {
        run("lerp_2d", || Ok(flat(from)?.lerp(flat(to)?, number(weight)?)))
    }

    /// The vector without its part along a normal, which may have any length.
    #[func]
    fn slide_2d(vector: Vector2, normal: Vector2) -> Vector2 {
        run("slide_2d", || Ok(flat(vector)?.slide(unit(flat(normal)?, "the normal")?)))
    }

    /// The vector after it bounces off a surface, whose normal may have any length.
    #[func]
    fn bounce_2d(vector: Vector2, normal: Vector2) -> Vector2 {
        run("bounce_2d", || Ok(flat(vector)?.bounce(unit(flat(normal)?, "the normal")?)))
    }

    /// The angle of a vector from the X axis, from −π to π.
    #[func]
    fn angle_2d(vector: Vector2) -> f64 {
        run("angle_2d", || Ok(flat(vector)?.angle()))
    }

    /// The unit vector at an angle from the X axis.
    #[func]
    fn from_angle_2d(angle: f64) -> Vector2 {
        run("from_angle_2d", || Ok(Vec2::from_angle(radians(angle)?)))
    }

    /// The vector, turned by an angle.
    #[func]
    fn rotated_2d(vector: Vector2, angle: f64) -> Vector2 {
        run("rotated_2d", || Ok(flat(vector)?.rotated(radians(angle)?)))
    }

    /// The length of a vector.
    #[func]
    fn length_3d(vector: Vector3) -> f64 {
        run("length_3d", || Ok(solid(vector)?.length()))
    }

    /// The vector at length 1, or zero for zero.
    #[func]
    fn normalized_3d(vector: Vector3) -> Vector3 {
        run("normalized_3d", || Ok(solid(vector)?.normalized()))
    }

    /// The vector, shortened to `length` if it is longer.
    #[func]
    fn limit_length_3d(vector: Vector3, length: f64) -> Vector3 {
        run("limit_length_3d", || Ok(solid(vector)?.limit_length(number(length)?)))
    }

    /// The distance between two points.
    #[func]
    fn distance_3d(from: Vector3, to: Vector3) -> f64 {
        run("distance_3d", || Ok(solid(from)?.distance_to(solid(to)?)))
    }

    /// The unit vector from one point to another, or zero if they are the same.
    #[func]
    fn direction_to_3d(from: Vector3, to: Vector3) -> Vector3 {
        run("direction_to_3d", || Ok(solid(from)?.direction_to(solid(to)?)))
    }

    /// The dot product.
    #[func]
    fn dot_3d(a: Vector3, b: Vector3) -> f64 {
        run("dot_3d", || Ok(solid(a)?.dot_wide(solid(b)?)))
    }

    /// The cross product.
    #[func]
    fn cross_3d(a: Vector3, b: Vector3) -> Vector3 {
        run("cross_3d", || Ok(solid(a)?.cross(solid(b)?)))
    }

    /// The angle between two vectors, from 0 to π.
    #[func]
    fn angle_to_3d(from: Vector3, to: Vector3) -> f64 {
        run("angle_to_3d", || Ok(solid(from)?.normalized().angle_to(solid(to)?.normalized())))
    }

    /// Moves a point toward another by at most `delta`.
    #[func]
    fn move_toward_3d(from: Vector3, to: Vector3, delta: f64) -> Vector3 {
        run("move_toward_3d", || Ok(solid(from)?.move_toward(solid(to)?, number(delta)?)))
    }

    /// The point `weight` of the way from one to another.
    #[func]
    fn lerp_3d(from: Vector3, to: Vector3, weight: f64) -> Vector3 {
        run("lerp_3d", || Ok(solid(from)?.lerp(solid(to)?, number(weight)?)))
    }

    /// The vector without its part along a normal, which may have any length.
    #[func]
    fn slide_3d(vector: Vector3, normal: Vector3) -> Vector3 {
        run("slide_3d", || Ok(solid(vector)?.slide(unit(solid(normal)?, "the normal")?)))
    }

    /// The vector after it bounces off a surface, whose normal may have any length.
    #[func]
    fn bounce_3d(vector: Vector3, normal: Vector3) -> Vector3 {
        run("bounce_3d", || Ok(solid(vector)?.bounce(unit(solid(normal)?, "the normal")?)))
    }

    /// The vector, turned by an angle about an axis of any length.
    #[func]
    fn rotated_3d(vector: Vector3, axis: Vector3, angle: f64) -> Vector3 {
        run("rotated_3d", || Ok(about(axis, angle)?.rotate(solid(vector)?)))
    }
}
