//! A transform must put a body's points where detsim has them.

use bevy_detsim::BevyDimension;
use bevy_math::Vec3;
use detsim::d2::{self, D2, fx};
use detsim::d3::{self, D3};
use detsim::fixmath::Transform;

fn assert_same_point<D: BevyDimension>(transform: Transform<D::Rotation>, local: D::Vector) {
    let drawn = D::to_bevy_transform(transform).transform_point(D::to_bevy_vector(local));
    let simulated = D::to_bevy_vector(transform.to_global(local));
    assert!(drawn.distance(simulated) < 0.001, "{drawn} and {simulated}");
}

#[test]
fn down_in_2d_is_down_on_the_screen() {
    assert_eq!(D2::to_bevy_vector(d2::vec2(3, 4)), Vec3::new(3.0, -4.0, 0.0));
    let pose = d2::Pose::new(d2::vec2(10, 20), d2::Rot2::from_degrees(30));
    assert_same_point::<D2>(Transform::new(pose, d2::vec2(-2, 3)), d2::vec2(5, 7));
}

#[test]
fn the_axes_of_3d_are_bevys() {
    assert_eq!(D3::to_bevy_vector(d3::vec3(3, 4, 5)), Vec3::new(3.0, 4.0, 5.0));
    let pose = d3::Pose::new(d3::vec3(10, 20, 30), d3::Quat::from_axis_angle(d3::vec3(1, 2, 3), fx!(0.7)));
    assert_same_point::<D3>(Transform::new(pose, d3::vec3(2, 3, 4)), d3::vec3(5, 7, 9));
}
