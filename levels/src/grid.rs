//! A layer of cells as tile grids: one for a static body, and one for each kind of area.

use std::collections::{BTreeMap, BTreeSet};

use detsim_fixmath::{Fx, Vec2, Vector, vec2};

use crate::builder::{NodeDraft, SceneBuilder};
use crate::error::{Context, Result, fail, quote};
use crate::json::{Json, Map, without_blanks};
use crate::limits::{cell_count, check_coordinate};
use crate::object::Layer;
use crate::outline::{Outline, Piece};
use crate::report::counted;
use crate::scene::{CollisionShape, Shape, Shape2, Tile, TileGrid, TilePart};
use crate::{LayerReport, Role};

/// The most that a world's tile has.
const MAX_TILE_PARTS: usize = 16;

/// A rectangle of the editor's own numbers, with 0 for an empty cell.
pub struct Cells {
    /// The column and row of the first cell.
    pub first: [i32; 2],
    pub size: [u32; 2],
    pub numbers: Vec<u32>,
}

impl Cells {
    pub fn filled(&self) -> impl Iterator<Item = ([i64; 2], u32)> + Clone {
        let [left, top] = self.first.map(i64::from);
        let width = i64::from(self.size[0]);
        let filled = (0..).zip(&self.numbers).filter(|(_, number)| **number != 0);
        filled.map(move |(index, number)| ([left + index % width, top + index / width], *number))
    }

    /// The least rectangle that holds the filled cells of some chunks.
    pub fn merged(chunks: &[Self], scene: &mut SceneBuilder<'_>) -> Result<Self> {
        let filled = chunks.iter().flat_map(Self::filled);
        let along = |axis: usize| filled.clone().map(move |(cell, _)| cell[axis]);
        let least = [0, 1].map(|axis| along(axis).min().unwrap_or(0));
        let size = [0, 1].map(|axis| along(axis).max().map_or(0, |most| most.abs_diff(least[axis]) + 1));
        let count = cell_count(size)?;
        scene.cells_read.spend(count)?;
        let mut numbers = vec![0; count];
        for ([x, y], number) in filled {
            let (column, row) = (x - least[0], y - least[1]);
            numbers[(row * size[0] as i64 + column) as usize] = number;
        }
        let first = least.map(|at| at.try_into().unwrap_or(i32::MAX));
        Ok(Self { first, size: size.map(|count| count as u32), numbers })
    }
}

/// What one of the editor's numbers stands for.
#[derive(Default)]
pub struct Kind {
    /// What hits report.
    pub data: u32,
    pub class: String,
    pub properties: Map,
    /// Solid if it is absent.
    pub role: Option<Role>,
    /// From the cell's least corner, and whether each is one-way; empty for a full cell.
    pub parts: Vec<(Outline, bool)>,
}

/// Where the cells of one kind go.
struct Placement {
    role: Role,
    /// Its place in its grid's list, from 1.
    number: u16,
    /// Which of the layer's grids holds it.
    grid: usize,
    /// Shapes that a cell cannot hold, which each cell of this kind gets as nodes.
    loose: Vec<(Piece, bool)>,
}

#[derive(Default)]
struct Grid {
    /// The class of an area's cells.
    area: Option<String>,
    tiles: Vec<Tile>,
    /// The classes and properties of its tiles, by their data.
    described: Map,
}

fn describe_tile(
    kind: &Kind,
    role: Role,
    cell_size: Vec2,
    scene: &mut SceneBuilder<'_>,
) -> Result<(Tile, Vec<(Piece, bool)>)> {
    let mut parts = Vec::new();
    let mut loose = Vec::new();
    for (outline, is_one_way) in kind.parts.iter().filter(|_| role != Role::Marker) {
        let is_one_way = role == Role::OneWay || (*is_one_way && role != Role::Area);
        let (pieces, loss) = outline.pieces(false, &mut scene.steps)?;
        loss.into_iter().try_for_each(|loss| scene.note(format!("a shape of tile {} {loss}", kind.data)))?;
        for piece in pieces {
            match piece.within_cell(cell_size).filter(|_| parts.len() < MAX_TILE_PARTS) {
                Some(points) => parts.push(TilePart { points: points.into(), one_way: is_one_way }),
                None => loose.push((piece, is_one_way)),
            }
        }
    }
    let is_full = kind.parts.is_empty() && role != Role::Marker;
    let tile = Tile { data: kind.data, parts: (!is_full).then_some(parts), one_way: is_full && role == Role::OneWay };
    Ok((tile, loose))
}

/// Gives each kind of cell a tile: in the first grid, or in the grid of its class of area.
fn sort_into_grids(
    (cells, cell_size): (&Cells, Vec2),
    mut kind_of: impl FnMut(u32, &mut SceneBuilder<'_>) -> Result<Kind>,
    scene: &mut SceneBuilder<'_>,
) -> Result<(Vec<Grid>, BTreeMap<u32, Placement>)> {
    let mut grids = vec![Grid::default()];
    let mut areas = BTreeMap::new();
    let mut placements = BTreeMap::new();
    for own in cells.filled().map(|(_, number)| number).collect::<BTreeSet<_>>() {
        let kind = kind_of(own, scene)?;
        let role = match kind.role {
            Some(role @ (Role::OneWay | Role::Area | Role::Marker)) => role,
            Some(Role::Solid | Role::Rigid | Role::Kinematic | Role::Hull) | None => Role::Solid,
        };
        let index = if role == Role::Area { *areas.entry(kind.class.clone()).or_insert(grids.len()) } else { 0 };
        if index == grids.len() {
            grids.push(Grid { area: Some(kind.class.clone()), ..Grid::default() });
        }
        let (tile, loose) = describe_tile(&kind, role, cell_size, scene)?;
        let grid = &mut grids[index];
        grid.tiles.push(tile);
        let Ok(number) = grid.tiles.len().try_into() else { fail!("the layer has over 65,535 kinds of tile") };
        if !kind.class.is_empty() || !kind.properties.is_empty() {
            let description = [("class", Json::text(kind.class)), ("properties", kind.properties.into())];
            grid.described.insert(kind.data.to_string(), without_blanks(description));
        }
        placements.insert(own, Placement { role, number, grid: index, loose });
    }
    Ok((grids, placements))
}

/// Adds a layer's nodes, and accounts for its cells.
pub fn add_cells(
    layer: &Layer<'_>,
    (cells, cell_size): (&Cells, Vec2),
    kind_of: impl FnMut(u32, &mut SceneBuilder<'_>) -> Result<Kind>,
    scene: &mut SceneBuilder<'_>,
) -> Result<()> {
    let mut report = LayerReport::imported(&layer.path, "cell");
    if cells.numbers.is_empty() {
        return layer.add_node(scene).and_then(|()| scene.account_for(report));
    }
    if !cell_size.x.min(cell_size.y).is_positive() {
        fail!("a cell's size must be positive, not {} × {}", cell_size.x, cell_size.y);
    }
    let [columns, rows] = cells.size.map(|count| count as i32);
    check_coordinate(vec2(columns, rows).scaled(cell_size).max_norm()).within(|| "its extent")?;

    let (grids, placements) = sort_into_grids((cells, cell_size), kind_of, scene)?;
    let corner = |[column, row]: [i32; 2]| vec2(Fx::from_int(column), row).scaled(cell_size);
    let origin = layer.origin + corner(cells.first);
    let mut loose_cells = 0;
    for (index, grid) in grids.into_iter().enumerate() {
        scene.cells_written.spend(cells.numbers.len())?;
        let mut numbers = vec![0; cells.numbers.len()];
        let mut shapes = Vec::new();
        for (at, own) in (0..).zip(&cells.numbers) {
            let Some(tile) = placements.get(own).filter(|tile| tile.grid == index) else { continue };
            numbers[at as usize] = tile.number;
            report.add(tile.role, 1);
            loose_cells += usize::from(!tile.loose.is_empty());
            for (piece, is_one_way) in &tile.loose {
                let shape = piece.to_shape(corner([at % columns, at / columns]), *is_one_way);
                shapes.push(scene.pay_for_shape(shape)?);
            }
        }
        let tile_grid = Shape2::TileGrid(TileGrid { size: cells.size, cell_size, tiles: grid.tiles, cells: numbers });
        shapes.insert(0, scene.pay_for_shape(CollisionShape::new(Shape::D2(tile_grid), false))?);
        let mut metadata = layer.metadata();
        let size = corner([columns, rows]);
        metadata.extend([
            ("center", (origin + size / 2).into()),
            ("size", size.into()),
            ("tiles", grid.described.into()),
        ]);
        metadata.extend(grid.area.as_deref().map(|class| ("class", class.into())));
        let path = if layer.path.is_empty() { "layer" } else { &layer.path };
        let (name, role) = match grid.area.as_deref() {
            None => (path.into(), Role::Solid),
            Some("") => (format!("{path}/area"), Role::Area),
            Some(class) => (format!("{path}/{class}"), Role::Area),
        };
        scene.add(NodeDraft {
            settings: &[&layer.settings],
            shapes,
            ..NodeDraft::new(&name, role, origin, metadata)
        })?;
    }
    if loose_cells > 0 {
        let name = quote(&layer.path);
        let count = counted(loose_cells, "cell");
        let note = format!("{name}: the shapes of {count} do not fit in a cell, so they are shapes beside the grid");
        scene.note(note)?;
    }
    scene.account_for(report)
}
