//! Godot's own shape nodes, tile maps and meshes, baked into the library's shapes.

mod cache;
mod collider;
mod flat;
mod solid;
mod sources;

use collider::Collider;
use detsim::d2::D2;
use detsim::d3::D3;
#[allow(unused_imports)]
pub use flat::bake_2d;
use godot::classes::{CollisionPolygon2D, CollisionPolygon3D, CollisionShape2D, CollisionShape3D};
use godot::prelude::*;
#[allow(unused_imports)]
pub use solid::bake_3d;

use crate::space::Space;
use crate::stage::Part;

/// The classes that take shapes, without their `2D` or `3D`.
const BODIES: [&str; 7] =
    ["DetStaticBody", "DetAnimatableBody", "DetRigidBody", "DetCharacterBody", "DetArea", "DetHitbox", "DetHurtbox"];

pub fn part_2d(node: &Gd<Node>) -> Option<Box<dyn Part<D2>>> {
    collider::<D2, CollisionShape2D>(node, "2D").or_else(|| collider::<D2, CollisionPolygon2D>(node, "2D"))
}

pub fn part_3d(node: &Gd<Node>) -> Option<Box<dyn Part<D3>>> {
    collider::<D3, CollisionShape3D>(node, "3D").or_else(|| collider::<D3, CollisionPolygon3D>(node, "3D"))
}

fn collider<D: Space, N: collider::ShapeNode<D>>(node: &Gd<Node>, dimension: &str) -> Option<Box<dyn Part<D>>> {
    let typed = node.clone().try_cast::<N>().ok()?;
    is_below_a_body(node, dimension).then(|| Box::new(Collider::<D, N>::new(typed)) as _)
}

fn is_below_a_body(node: &Gd<Node>, dimension: &str) -> bool {
    let class = node.get_parent().map(|parent| parent.get_class().to_string()).unwrap_or_default();
    class.strip_suffix(dimension).is_some_and(|stem| BODIES.contains(&stem))
}
