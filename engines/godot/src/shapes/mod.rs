//! Godot's own shape nodes, tile maps and meshes, baked into the library's shapes.

mod cache;
mod collider;
mod flat;
mod grid_map;
mod meshes;
mod solid;
mod sources;
mod tiles;

use collider::{Collider, ShapeNode};
use detsim::d2::{D2, Material};
use detsim::d3::D3;
use detsim::physics::{NodeId, World};
pub use flat::bake_2d;
use godot::classes::{
    CollisionPolygon2D, CollisionPolygon3D, CollisionShape2D, CollisionShape3D, PhysicsMaterial, TileSet,
};
use godot::prelude::*;
use meshes::DetMeshCollision3D;
pub use solid::bake_3d;
pub use tiles::Cells;

use crate::mistake::{Mistake, Outcome};
use crate::numbers::from_component;
use crate::space::Space;
use crate::stage::{Part, Placing};

/// The classes that take shapes, without their `2D` or `3D`.
const BODIES: [&str; 7] =
    ["DetStaticBody", "DetAnimatableBody", "DetRigidBody", "DetCharacterBody", "DetArea", "DetHitbox", "DetHurtbox"];

pub fn part_2d(node: &Gd<Node>) -> Option<Box<dyn Part<D2>>> {
    collider::<D2, CollisionShape2D>(node, "2D")
        .or_else(|| collider::<D2, CollisionPolygon2D>(node, "2D"))
        .or_else(|| tiles::part(node))
        .or_else(|| old_tile_map(node))
}

pub fn part_3d(node: &Gd<Node>) -> Option<Box<dyn Part<D3>>> {
    collider::<D3, CollisionShape3D>(node, "3D")
        .or_else(|| collider::<D3, CollisionPolygon3D>(node, "3D"))
        .or_else(|| collider::<D3, DetMeshCollision3D>(node, "3D"))
        .or_else(|| stray_mesh_collision(node))
        .or_else(|| grid_map::part(node))
}

fn collider<D: Space, N: ShapeNode<D>>(node: &Gd<Node>, dimension: &str) -> Option<Box<dyn Part<D>>> {
    let typed = node.clone().try_cast::<N>().ok()?;
    body_class(&node.get_parent()?, dimension)?;
    Some(Box::new(Collider::<D, N>::new(typed)))
}

/// Which of the [`BODIES`] a node is.
fn body_class(node: &Gd<Node>, dimension: &str) -> Option<&'static str> {
    let class = node.get_class().to_string();
    BODIES.into_iter().find(|&body| class.strip_suffix(dimension) == Some(body))
}

pub fn material_of(material: Option<Gd<PhysicsMaterial>>) -> Outcome<Material> {
    let Some(material) = material else { return Ok(Material::default()) };
    Ok(Material::new(from_component(material.get_friction())?, from_component(material.get_bounce())?))
}

/// A node that is meant to collide and would not, with the reason.
struct Refused(&'static str);

impl<D: Space> Part<D> for Refused {
    fn add(&mut self, _world: &mut World<D>, _placing: &Placing<D>) -> Outcome<NodeId> {
        Err(Mistake::new(self.0))
    }
}

fn old_tile_map(node: &Gd<Node>) -> Option<Box<dyn Part<D2>>> {
    let set: Gd<TileSet> = node.is_class("TileMap").then(|| node.get("tile_set"))?.try_to().ok()?;
    let refused = Refused("a TileMap is not supported. Have the editor extract its layers as TileMapLayer nodes");
    (set.get_physics_layers_count() > 0).then(|| Box::new(refused) as _)
}

fn stray_mesh_collision(node: &Gd<Node>) -> Option<Box<dyn Part<D3>>> {
    let refused = Refused("it must be directly below a detsim body or area");
    node.is_dynamic_class_of::<DetMeshCollision3D>().then(|| Box::new(refused) as _)
}
