//! A `GridMap`: a static body, with the shapes that its `MeshLibrary` gives each cell.

use std::collections::btree_map::{BTreeMap, Entry};

use detsim::d3::{CollisionShape, D3, NodeId, Shape, StaticBody, Transform, Vec3, Vector, World};
use godot::classes::{GridMap, MeshLibrary, Shape3D};
use godot::prelude::*;

use super::cache::{Cache, Patrol, Watch};
use super::{bake_3d, material_of};
use crate::mistake::{Mistake, Outcome};
use crate::numbers::{Exact, from_basis, from_component};
use crate::stage::{Part, Placing};

thread_local! {
    static LIBRARIES: Cache<()> = const { Cache::new() };
}

pub fn part(node: &Gd<Node>) -> Option<Box<dyn Part<D3>>> {
    let node = node.clone().try_cast::<GridMap>().ok()?;
    let library = node.get_mesh_library()?;
    let has_shapes = library.get_item_list().as_slice().iter().any(|&item| !library.get_item_shapes(item).is_empty());
    let watch = LIBRARIES.with(|libraries| libraries.watch(&library));
    has_shapes.then(|| Box::new(Map { node, library, watch, cells: Vec::new(), patrol: Patrol::default() }) as _)
}

/// Its coordinates, its item and the number of its orientation.
type Cell = ([i32; 3], i32, i32);

struct Map {
    node: Gd<GridMap>,
    library: Gd<MeshLibrary>,
    watch: Watch,
    cells: Vec<Cell>,
    patrol: Patrol,
}

fn transform_of(transform: Transform3D) -> Outcome<Transform> {
    let (rotation, scale) = from_basis(transform.basis, Vec3::ONE)?;
    Ok(Transform { position: Vec3::from_godot(transform.origin)?, rotation, scale })
}

impl Map {
    /// In order of their coordinates.
    fn read_cells(&self) -> Vec<Cell> {
        let cell = |at: Vector3i| (at.to_array(), self.node.get_cell_item(at), self.node.get_cell_item_orientation(at));
        let mut cells: Vec<Cell> = self.node.get_used_cells().iter_shared().map(cell).collect();
        cells.sort_unstable();
        cells
    }

    /// Each shape of an item, and where it lies in the cell.
    fn shapes_of(&self, item: i32) -> Outcome<Vec<(Shape, Transform)>> {
        if !self.library.get_item_list().contains(item) {
            return Ok(Vec::new());
        }
        let list: Vec<Variant> = self.library.get_item_shapes(item).iter_shared().collect();
        let read = |[shape, transform]: &[Variant; 2]| {
            Ok((bake_3d(&shape.try_to::<Gd<Shape3D>>()?)?, transform_of(transform.try_to()?)?))
        };
        list.as_chunks().0.iter().map(read).collect()
    }
}

impl Part<D3> for Map {
    fn add(&mut self, world: &mut World, placing: &Placing<D3>) -> Outcome<NodeId> {
        let node = &self.node;
        let mut body = StaticBody::empty()
            .collision_layer(node.get_collision_layer())
            .collision_mask(node.get_collision_mask())
            .material(material_of(node.get_physics_material())?);
        let (size, scale) = (Vec3::from_godot(node.get_cell_size())?, from_component(node.get_cell_scale())?);
        let is_centered = [node.get_center_x(), node.get_center_y(), node.get_center_z()];

        let mut items = BTreeMap::new();
        for (coords, item, orientation) in self.read_cells() {
            if let Entry::Vacant(entry) = items.entry(item) {
                entry.insert(self.shapes_of(item).map_err(|mistake| mistake.about(format!("item {item}")))?);
            }
            let half_cells = |axis: usize| coords[axis] * 2 + i32::from(is_centered[axis]);
            let cell = Transform {
                position: Vec3::from_fn(|axis| size.axis(axis) * half_cells(axis) / 2),
                rotation: from_basis(node.get_basis_with_orthogonal_index(orientation), Vec3::ONE)?.0,
                scale: Vec3::splat(scale),
            };
            for (shape, local) in &items[&item] {
                let Transform { position, rotation, scale } = cell * *local;
                body =
                    body.child(CollisionShape::new(shape.clone()).position(position).rotation(rotation).scale(scale));
            }
        }
        placing.add(world, body)
    }

    fn bind(&mut self, _world: &World, _id: NodeId) -> Vec<NodeId> {
        self.cells = self.read_cells();
        Vec::new()
    }

    fn pull(&mut self, world: &mut World, id: NodeId) -> Outcome {
        let Ok(mut body) = world.body_mut(id) else { return Ok(()) };
        let (layer, mask) = (self.node.get_collision_layer(), self.node.get_collision_mask());
        if (layer, mask) != (body.collision_layer(), body.collision_mask()) {
            body.set_collision_layer(layer);
            body.set_collision_mask(mask);
        }
        Ok(())
    }

    fn show(&mut self, _world: &World, _id: NodeId) -> bool {
        let has_new_library = self.watch.is_edited() || self.node.get_mesh_library().as_ref() != Some(&self.library);
        // Reading a cell takes three calls, and so costs far more than in a tile map.
        if has_new_library || self.patrol.is_due(self.cells.len() * 10) && self.read_cells() != self.cells {
            let problem = "its library or its cells were changed during a match, which no rollback can undo, so the \
                           physics keeps the old ones. Make what changes a body of its own";
            Mistake::new(problem).at(self.node.instance_id()).report();
        }
        false
    }

    fn state_variables(&self) -> &'static [&'static str] {
        &["collision_layer", "collision_mask"]
    }
}
