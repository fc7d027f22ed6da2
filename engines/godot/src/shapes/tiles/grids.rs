//! Puts tiles into the grids of a body.
//!
//! Square tiles that keep within their cells share one grid. Isometric and hexagonal cells overlap, as do tiles that
//! reach out of theirs, so those go into several grids that are shifted against each other.

use std::collections::BTreeMap;

use detsim::d2::{CollisionShape, CollisionShapeId, Fx, NodeId, Tile, TileGrid, Vec2, Vector, World};

use super::tile_set::Stamp;
use crate::mistake::Outcome;

/// Cells along each side of a grid. Grids lie in fixed places, so a map can grow and can have wide gaps.
const SIDE: i32 = 256;

/// A grid's least corner, its cell size and its [`Stamp::depth`].
type Key = ([Fx; 2], [Fx; 2], u64);

fn key(corner: Vec2, pitch: Vec2, depth: u64) -> Key {
    ([corner.x, corner.y], [pitch.x, pitch.y], depth)
}

/// Changes to the grids of one body.
#[derive(Default)]
pub struct Edits<'a>(BTreeMap<Key, BTreeMap<[i32; 2], Option<&'a Tile>>>);

impl<'a> Edits<'a> {
    /// Sets or clears the cell that a stamp takes up when it is centered on a point.
    pub fn set(&mut self, center: Vec2, stamp: &'a Stamp, is_filled: bool) {
        let least = center - stamp.pitch / 2;
        let cell = [0, 1].map(|axis| {
            let index = least.axis(axis).to_bits().div_euclid(stamp.pitch.axis(axis).to_bits());
            // The first grid is centered on the origin, so that it holds most maps whole.
            (index + i64::from(SIDE / 2)).rem_euclid(SIDE.into()) as i32
        });
        let corner = least - Vec2::from_fn(|axis| stamp.pitch.axis(axis) * cell[axis]);
        let cells = self.0.entry(key(corner, stamp.pitch, stamp.depth)).or_default();
        cells.insert(cell, is_filled.then_some(&stamp.tile));
    }

    pub fn apply(self, world: &mut World, body: NodeId, is_disabled: bool) -> Outcome {
        let mut present = BTreeMap::new();
        for id in shapes_of(world, body)? {
            let shape = world.collision_shape(id)?;
            if let Some(grid) = shape.grid() {
                present.insert(key(shape.position(), grid.cell_size(), shape.user_data()), (id, grid.clone()));
            }
        }
        for (key @ ([x, y], [width, height], depth), edits) in self.0 {
            let (id, grid) = present.remove(&key).unzip();
            let mut tiles = grid.as_ref().map_or(Vec::new(), |grid| grid.tiles().to_vec());
            let numbered: Vec<_> = edits.into_iter().map(|(cell, tile)| (cell, number_in(&mut tiles, tile))).collect();

            if let Some((id, _)) = id.zip(grid.as_ref()).filter(|(_, grid)| grid.tiles().len() == tiles.len()) {
                let mut shape = world.collision_shape_mut(id)?;
                numbered.into_iter().try_for_each(|(cell, number)| shape.set_cell(cell, number))?;
                continue;
            }
            // A grid's list of tiles is fixed, so a new kind of tile needs a new grid.
            let mut new = TileGrid::new([SIDE; 2], (width, height), tiles)?;
            if let Some(old) = grid {
                new = new.with_cells(old.cells())?;
            }
            numbered.into_iter().try_for_each(|(cell, number)| new.set_cell(cell, number))?;
            if let Some(id) = id {
                world.collision_shape_mut(id)?.set_shape(new)?;
            } else {
                let shape = CollisionShape::new(new).position(Vec2::new(x, y)).user_data(depth).disabled(is_disabled);
                world.add_child(body, shape)?;
            }
        }
        Ok(())
    }
}

pub fn shapes_of(world: &World, body: NodeId) -> Outcome<Vec<CollisionShapeId>> {
    Ok(world.body(body)?.shapes().collect())
}

/// A tile's number in a grid's list, to which it is added if it is new.
fn number_in(tiles: &mut Vec<Tile>, tile: Option<&Tile>) -> u16 {
    let Some(tile) = tile else { return 0 };
    let index = tiles.iter().position(|known| known == tile).unwrap_or_else(|| {
        tiles.push(tile.clone());
        tiles.len() - 1
    });
    // The grid refuses a list that is too long.
    u16::try_from(index + 1).unwrap_or(u16::MAX)
}
