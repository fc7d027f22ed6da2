//! A `TileMapLayer`: a node of the world, with a body below it for each physics layer of its `TileSet`.
//!
//! Godot does not tell when a cell changes, so finding out takes a pass over all the cells. An *editable* layer has
//! that pass in every tick, and its cells are state. Any other is checked now and then, and an edit is a mistake.

mod cells;
mod grids;
mod tile_set;

use std::collections::BTreeMap;
use std::iter::successors;

pub use cells::Cells;
use cells::{Change, TileId};
use detsim::d2::{self, D2, Fx, NodeId, RigidBody, StaticBody, Vec2, World};
use detsim::snapshot::Shared;
use godot::classes::{TileMapLayer, TileSet};
use godot::prelude::*;
use grids::Edits;
use tile_set::{PhysicsLayer, Stamp};

use super::cache::{Cache, Patrol, Watch};
use crate::mistake::{Mistake, Outcome};
use crate::stage::{Part, Placing};

/// The metadata that says whether ticks may edit a layer.
const EDITABLE: &str = "det_editable";
/// Without it, they may edit one that starts with at most this many cells.
const MAX_EDITABLE_CELLS: usize = 2000;

thread_local! {
    static TILE_SETS: Cache<()> = const { Cache::new() };
}

pub fn part(node: &Gd<Node>) -> Option<Box<dyn Part<D2>>> {
    let node = node.clone().try_cast::<TileMapLayer>().ok()?;
    let set = node.get_tile_set()?;
    // A parallax layer follows each machine's own camera.
    let is_scenery = successors(node.get_parent(), |ancestor| ancestor.get_parent())
        .any(|ancestor| ancestor.is_class("Parallax2D") || ancestor.is_class("ParallaxLayer"));
    let takes_part = set.get_physics_layers_count() > 0 && !is_scenery || chosen_editable(&node) == Some(true);
    takes_part.then(|| Box::new(Layer::new(node, set)) as _)
}

fn chosen_editable(node: &Gd<TileMapLayer>) -> Option<bool> {
    node.has_meta(EDITABLE).then(|| node.get_meta(EDITABLE).booleanize())
}

struct Layer {
    node: Gd<TileMapLayer>,
    set: Gd<TileSet>,
    watch: Option<Watch>,
    physics_layers: Vec<PhysicsLayer>,
    /// Of each tile that has been needed.
    stamps: BTreeMap<TileId, Vec<Stamp>>,
    /// One for each physics layer.
    bodies: Vec<NodeId>,
    /// The node's `tile_map_data` when it last had just these `cells`.
    data: PackedByteArray,
    cells: Shared<Cells>,
    is_editable: bool,
    patrol: Patrol,
}

impl Layer {
    fn new(node: Gd<TileMapLayer>, set: Gd<TileSet>) -> Self {
        Self {
            node,
            set,
            watch: None,
            physics_layers: Vec::new(),
            stamps: BTreeMap::new(),
            bodies: Vec::new(),
            data: PackedByteArray::new(),
            cells: Shared::default(),
            is_editable: false,
            patrol: Patrol::default(),
        }
    }

    fn is_disabled(&self) -> bool {
        !(self.node.is_enabled() && self.node.is_collision_enabled())
    }

    /// The node's data, if a cell may have changed.
    fn new_data(&self) -> Option<PackedByteArray> {
        Some(self.node.get_tile_map_data_as_array()).filter(|data| data.as_slice() != self.data.as_slice())
    }

    /// Brings the world's grids in step with the node's cells.
    fn pull_cells(&mut self, world: &mut World) -> Outcome {
        let Some(data) = self.new_data() else { return Ok(()) };
        let used = self.node.get_used_rect();
        if [used.position, used.end() - Vector2i::ONE]
            .iter()
            .any(|at| i16::try_from(at.x).and(i16::try_from(at.y)).is_err())
        {
            return Err(Mistake::new("its cells must be within ±32,767 of the origin"));
        }
        let cells = cells::parse(&data);
        let changes = cells::changes(&self.cells, &cells);
        if !changes.is_empty() {
            self.apply(world, &changes)?;
            self.cells = Shared::new(cells);
        }
        self.data = data;
        Ok(())
    }

    fn apply(&mut self, world: &mut World, changes: &[Change]) -> Outcome {
        for tile in changes.iter().flat_map(|change| [change.old, change.new]).flatten() {
            if !self.stamps.contains_key(&tile) {
                self.stamps.insert(tile, tile_set::stamps(&self.set, tile)?);
            }
        }
        let mut edits: Vec<Edits> = self.bodies.iter().map(|_| Edits::default()).collect();
        for change in changes {
            // A center is a whole number of eighths of a pixel, which floats hold exactly.
            let center = self.node.map_to_local(cells::vector(change.coords)).to_array();
            let [x, y] = center.map(|at| Fx::from_f64(at.into()).unwrap_or(Fx::MAX));
            for (tile, is_filled) in [(change.old, false), (change.new, true)] {
                for stamp in tile.iter().flat_map(|tile| &self.stamps[tile]) {
                    if let Some(edits) = edits.get_mut(stamp.physics_layer) {
                        edits.set(Vec2::new(x, y), stamp, is_filled);
                    }
                }
            }
        }
        let is_disabled = self.is_disabled();
        edits.into_iter().zip(&self.bodies).try_for_each(|(edits, &body)| edits.apply(world, body, is_disabled))
    }

    /// A tile set also says that it has changed when a texture has, so this compares its collision.
    fn check_tile_set(&mut self) -> Outcome {
        let present = self.node.get_tile_set();
        let is_replaced = present.as_ref() != Some(&self.set);
        if !is_replaced && !self.watch.as_ref().is_some_and(Watch::is_edited) {
            return Ok(());
        }
        let is_the_same = |set: &Gd<TileSet>| {
            tile_set::physics_layers(set).is_ok_and(|layers| layers == self.physics_layers)
                && self.stamps.iter().all(|(&id, stamps)| tile_set::stamps(set, id).as_ref() == Ok(stamps))
        };
        let outcome = present.as_ref().filter(|set| is_the_same(set)).map(drop).ok_or_else(|| {
            Mistake::new(
                "the collision of its TileSet was changed during a match, which no rollback can undo. Use set_cell, or \
                 two layers and `enabled`",
            )
        });
        self.set = present.unwrap_or(self.set.clone());
        self.watch = Some(TILE_SETS.with(|sets| sets.watch(&self.set)));
        outcome
    }
}

impl Part<D2> for Layer {
    fn add(&mut self, world: &mut World, placing: &Placing<D2>) -> Outcome<NodeId> {
        let id = placing.add(world, d2::Node::new().user_data(self.is_disabled().into()))?;
        for PhysicsLayer { layer, mask, material } in tile_set::physics_layers(&self.set)? {
            let body = if self.node.is_using_kinematic_bodies() {
                let body = RigidBody::empty().kinematic().name(placing.name);
                world.add_child(id, body.collision_layer(layer).collision_mask(mask).material(material))?.into()
            } else {
                let body = StaticBody::empty().name(placing.name);
                world.add_child(id, body.collision_layer(layer).collision_mask(mask).material(material))?.into()
            };
            self.bodies.push(body);
        }
        self.pull_cells(world)?;
        self.is_editable = chosen_editable(&self.node).unwrap_or(self.cells.len() <= MAX_EDITABLE_CELLS);
        Ok(id)
    }

    fn bind(&mut self, world: &World, id: NodeId) -> Vec<NodeId> {
        self.physics_layers = tile_set::physics_layers(&self.set).unwrap_or_default();
        self.watch = Some(TILE_SETS.with(|sets| sets.watch(&self.set)));
        if let Some(data) = self.new_data() {
            (self.cells, self.data) = (Shared::new(cells::parse(&data)), data);
        }
        // They were added before any child of the node.
        let children = world.node(id).map(|node| node.children().take(self.physics_layers.len()).collect());
        self.bodies = children.unwrap_or_default();
        self.bodies.clone()
    }

    fn pull(&mut self, world: &mut World, id: NodeId) -> Outcome {
        let Ok(mut node) = world.node_mut(id) else { return Ok(()) };
        let is_disabled = self.is_disabled();
        if node.user_data() != u64::from(is_disabled) {
            node.set_user_data(is_disabled.into());
            for &body in &self.bodies {
                for shape in grids::shapes_of(world, body)? {
                    world.collision_shape_mut(shape)?.set_disabled(is_disabled);
                }
            }
        }
        let checked = self.check_tile_set();
        let pulled = if self.is_editable { self.pull_cells(world) } else { Ok(()) };
        if pulled.is_err() {
            // The next tick must see the cells that it would see after a rollback.
            cells::paint(&mut self.node, &self.cells);
        }
        checked.and(pulled)
    }

    fn cells(&self) -> Option<&Shared<Cells>> {
        self.is_editable.then_some(&self.cells)
    }

    fn show_cells(&mut self, cells: Option<&Shared<Cells>>) -> bool {
        self.is_editable = cells.is_some();
        let is_behind = cells.is_some_and(|cells| *cells != self.cells);
        let is_due = self.is_editable || self.patrol.is_due(self.cells.len());
        if !is_behind && (!is_due || self.new_data().is_none()) {
            return false;
        }
        self.cells = cells.unwrap_or(&self.cells).clone();
        let was_edited = cells::paint(&mut self.node, &self.cells);
        self.data = self.node.get_tile_map_data_as_array();
        if was_edited && !self.is_editable {
            let problem = format!(
                "its cells were changed during a match, and the change is undone. Ticks may edit a layer of up to \
                 {MAX_EDITABLE_CELLS} cells, or one whose metadata {EDITABLE} is true"
            );
            Mistake::new(problem).at(self.node.instance_id()).report();
        }
        was_edited && self.is_editable
    }

    fn state_variables(&self) -> &'static [&'static str] {
        &["collision_enabled", "enabled"]
    }
}
