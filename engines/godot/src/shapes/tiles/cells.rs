//! The cells of a `TileMapLayer`, in an order of our own.

use godot::classes::TileMapLayer;
use godot::prelude::*;

/// A column and a row.
pub type Coords = [i16; 2];
/// A source, two atlas coordinates, and an alternative with its flip bits.
pub type TileId = [i16; 4];

/// In order of their coordinates.
pub type Cells = Vec<(Coords, TileId)>;

const NO_TILE: TileId = [-1; 4];

/// Reads `tile_map_data`: a version of 2 bytes, and then six 16-bit numbers for each cell.
pub fn parse(data: &PackedByteArray) -> Cells {
    let (records, _) = data.as_slice().get(2..).unwrap_or_default().as_chunks::<12>();
    let cell = |record: &[u8; 12]| {
        let number = |index: usize| i16::from_le_bytes([record[2 * index], record[2 * index + 1]]);
        ([number(0), number(1)], [number(2), number(3), number(4), number(5)])
    };
    // An erased cell is listed until Godot next draws the layer.
    let mut cells: Cells = records.iter().map(cell).filter(|(_, tile)| tile[0] != NO_TILE[0]).collect();
    cells.sort_unstable();
    cells
}

/// One cell that differs between two lists.
pub struct Change {
    pub coords: Coords,
    pub old: Option<TileId>,
    pub new: Option<TileId>,
}

pub fn changes(old: &Cells, new: &Cells) -> Vec<Change> {
    let (mut old, mut new) = (old.iter().peekable(), new.iter().peekable());
    let mut found = Vec::new();
    while let Some(coords) = [old.peek(), new.peek()].into_iter().flatten().map(|cell| cell.0).min() {
        let [old, new] = [&mut old, &mut new].map(|cells| cells.next_if(|cell| cell.0 == coords).map(|cell| cell.1));
        if old != new {
            found.push(Change { coords, old, new });
        }
    }
    found
}

pub fn vector([x, y]: Coords) -> Vector2i {
    Vector2i::new(x.into(), y.into())
}

/// Gives a layer these cells. Returns whether it had others.
pub fn paint(layer: &mut Gd<TileMapLayer>, wanted: &Cells) -> bool {
    let changes = changes(&parse(&layer.get_tile_map_data_as_array()), wanted);
    for change in &changes {
        let [source, x, y, alternative] = change.new.unwrap_or(NO_TILE);
        let cell = layer.set_cell_ex(vector(change.coords)).source_id(source.into());
        cell.atlas_coords(vector([x, y])).alternative_tile(alternative.into()).done();
    }
    !changes.is_empty()
}
