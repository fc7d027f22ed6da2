//! Converts detsim's fixed-point coordinates to Bevy's floats.

use bevy_math::{Quat, Vec3};
use bevy_transform::components::Transform;
use detsim::fixmath;
use detsim::physics::Dimension;

/// How a dimension's coordinates look in Bevy. The results are for drawing: never feed one back into a tick.
///
/// 3D has the same axes and units in both. 2D has Y down in detsim and Y up in Bevy, so Y and angles change sign, and the
/// picture is the same way up.
pub trait BevyDimension: Dimension {
    /// A position, direction or velocity. In 2D its Z is 0.
    fn to_bevy_vector(vector: Self::Vector) -> Vec3;

    /// An orientation.
    fn to_bevy_rotation(rotation: Self::Rotation) -> Quat;

    /// A position, an orientation and a scale.
    fn to_bevy_transform(transform: fixmath::Transform<Self::Rotation>) -> Transform;
}

#[cfg(feature = "2d")]
impl BevyDimension for detsim::d2::D2 {
    fn to_bevy_vector(vector: fixmath::Vec2) -> Vec3 {
        Vec3::new(vector.x.to_f32(), -vector.y.to_f32(), 0.0)
    }

    fn to_bevy_rotation(rotation: fixmath::Rot2) -> Quat {
        Quat::from_rotation_z(-rotation.angle().to_f32())
    }

    fn to_bevy_transform(transform: fixmath::Transform<fixmath::Rot2>) -> Transform {
        let [scale_x, scale_y] = transform.scale.to_f32();
        Transform {
            translation: Self::to_bevy_vector(transform.position),
            rotation: Self::to_bevy_rotation(transform.rotation),
            scale: Vec3::new(scale_x, scale_y, 1.0),
        }
    }
}

#[cfg(feature = "3d")]
impl BevyDimension for detsim::d3::D3 {
    fn to_bevy_vector(vector: fixmath::Vec3) -> Vec3 {
        Vec3::from_array(vector.to_f32())
    }

    fn to_bevy_rotation(rotation: fixmath::Quat) -> Quat {
        Quat::from_array(rotation.to_f32())
    }

    fn to_bevy_transform(transform: fixmath::Transform<fixmath::Quat>) -> Transform {
        Transform {
            translation: Self::to_bevy_vector(transform.position),
            rotation: Self::to_bevy_rotation(transform.rotation),
            scale: Self::to_bevy_vector(transform.scale),
        }
    }
}
