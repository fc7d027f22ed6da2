//! Grids of tiles and voxels, as a game describes them.

use alloc::vec::Vec;

use detsim_fixmath::{Aabb, Fx, Vector};
use detsim_kcc::{CellBox, GridCells};
use detsim_snapshot::{Paged, Shared, State};

use super::dimension::Dimension;
use crate::base::limits::{MAX_CELLS, MAX_EXTENT, MAX_TILE_PARTS, check_size, require};
use crate::base::{Error, Material, SurfaceOverrides};

/// One convex piece of a [`Tile`]. Its points are measured from the cell's least corner, and lie within the cell.
#[derive(Clone, Debug, PartialEq, Eq, State)]
pub struct TilePart<V> {
    points: Vec<V>,
    one_way: bool,
}

impl<V: Vector> TilePart<V> {
    /// The box between two opposite corners.
    pub fn block(from: impl Into<V>, to: impl Into<V>) -> Self {
        Self { points: [from.into(), to.into()].into(), one_way: false }
    }

    /// A convex polygon of 3 to 8 corners, such as a slope. Only in 2D.
    pub fn polygon(corners: impl IntoIterator<Item = impl Into<V>>) -> Self {
        Self { points: corners.into_iter().map(Into::into).collect(), one_way: false }
    }

    /// Sets whether it is solid only from the grid's up side.
    #[must_use]
    pub fn one_way(self, one_way: bool) -> Self {
        Self { one_way, ..self }
    }

    /// A box's two opposite corners, or a polygon's corners.
    pub fn points(&self) -> &[V] {
        &self.points
    }

    /// Whether it is solid only from the grid's up side.
    pub fn is_one_way(&self) -> bool {
        self.one_way
    }
}

/// What a cell of a [`CellGrid`] can hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, State)]
pub struct Tile<V> {
    parts: Option<Vec<TilePart<V>>>,
    one_way: bool,
    data: u32,
    #[state(default)]
    surface: SurfaceOverrides<V>,
}

impl<V: Vector> Tile<V> {
    /// A tile that fills its cell.
    pub fn full() -> Self {
        Self::default()
    }

    /// A tile of one box, such as a slab.
    pub fn block(from: impl Into<V>, to: impl Into<V>) -> Self {
        Self::of_parts([TilePart::block(from, to)])
    }

    /// A tile of one convex polygon, such as a slope. Only in 2D.
    pub fn polygon(corners: impl IntoIterator<Item = impl Into<V>>) -> Self {
        Self::of_parts([TilePart::polygon(corners)])
    }

    /// A tile of up to 16 parts. With none it is not solid.
    pub fn of_parts(parts: impl IntoIterator<Item = TilePart<V>>) -> Self {
        Self { parts: Some(parts.into_iter().collect()), ..Self::default() }
    }

    /// Sets whether all of it is solid only from the grid's up side.
    #[must_use]
    pub fn one_way(self, one_way: bool) -> Self {
        Self { one_way, ..self }
    }

    /// Attaches a number of the game's own, which hits report as [`ColliderRef::data`](crate::ColliderRef::data).
    #[must_use]
    pub fn with_data(self, data: u32) -> Self {
        Self { data, ..self }
    }

    /// Gives it a [`Material::friction`] of its own, in place of its shape's.
    #[must_use]
    pub fn friction(self, friction: impl Into<Fx>) -> Self {
        self.configure_surface(|own| own.friction = Some(friction.into()))
    }

    /// Gives it a [`Material::bounce`] of its own, in place of its shape's.
    #[must_use]
    pub fn bounce(self, bounce: impl Into<Fx>) -> Self {
        self.configure_surface(|own| own.bounce = Some(bounce.into()))
    }

    /// Gives it a [`Material::rolling_resistance`] of its own, in place of its shape's.
    #[must_use]
    pub fn rolling_resistance(self, resistance: impl Into<Fx>) -> Self {
        self.configure_surface(|own| own.rolling_resistance = Some(resistance.into()))
    }

    /// Gives it a whole material of its own, in place of its shape's.
    #[must_use]
    pub fn material(self, material: Material) -> Self {
        self.configure_surface(|own| own.set_material(Some(material)))
    }

    /// Makes it a conveyor: its surface moves at this many units/s along the grid's axes, whatever its shape's does.
    #[must_use]
    pub fn surface_velocity(self, velocity: impl Into<V>) -> Self {
        self.configure_surface(|own| own.surface_velocity = Some(velocity.into()))
    }

    /// Changes any of the values in which its surface differs from its shape's.
    #[must_use]
    pub fn configure_surface(mut self, change: impl FnOnce(&mut SurfaceOverrides<V>)) -> Self {
        change(&mut self.surface);
        self
    }

    /// The values in which its surface differs from its shape's.
    pub fn surface_overrides(&self) -> &SurfaceOverrides<V> {
        &self.surface
    }

    /// Its parts; `None` if it fills its cell.
    pub fn parts(&self) -> Option<&[TilePart<V>]> {
        self.parts.as_deref()
    }

    /// Whether all of it is solid only from the grid's up side.
    pub fn is_one_way(&self) -> bool {
        self.one_way
    }

    /// The game's own number.
    pub fn data(&self) -> u32 {
        self.data
    }
}

/// A shape of cells in rows, with no seams between them. Not for dynamic bodies or characters.
///
/// Each cell holds a tile's number: 0 for none, and n for the nth of its tiles. The least corner of the first cell is at
/// the node's origin. Cloning it copies no cells.
#[derive(Clone, Debug, PartialEq, Eq, State)]
pub struct CellGrid<D: Dimension> {
    size: D::Cell,
    cell_size: D::Vector,
    tiles: Shared<Vec<Tile<D::Vector>>>,
    pub(crate) cells: Paged<u16>,
}

impl<D: Dimension> CellGrid<D> {
    /// An empty grid of `size` cells, at most 16,777,216 in all, with up to 65,535 kinds of tile.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a value is outside its [limits](crate::limits).
    pub fn new(
        size: D::Cell,
        cell_size: impl Into<D::Vector>,
        tiles: impl IntoIterator<Item = Tile<D::Vector>>,
    ) -> Result<Self, Error> {
        let (tiles, cells) = (Shared::new(tiles.into_iter().collect()), Paged::blank(cell_count(size.as_ref())?));
        let grid = Self { size, cell_size: cell_size.into(), tiles, cells };
        grid.check().map(|()| grid)
    }

    /// Replaces every cell, X fastest, then Y, then Z. Missing ones are empty.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if there are too many cells, or one names a tile that the grid lacks.
    pub fn with_cells(mut self, cells: impl IntoIterator<Item = u16>) -> Result<Self, Error> {
        let count = self.cells.len();
        self.cells = cells.into_iter().take(count as usize + 1).collect();
        self.cells.grow_to(count);
        self.check().map(|()| self)
    }

    /// How many cells it has along each axis.
    pub fn size(&self) -> D::Cell {
        self.size
    }

    /// The extents of one cell.
    pub fn cell_size(&self) -> D::Vector {
        self.cell_size
    }

    /// Its kinds of tile. The first has the number 1.
    pub fn tiles(&self) -> &[Tile<D::Vector>] {
        &self.tiles
    }

    /// Every cell's tile number, X fastest, then Y, then Z.
    pub fn cells(&self) -> impl Iterator<Item = u16> {
        self.cells.iter()
    }

    /// A cell's tile number; 0 outside the grid.
    pub fn cell(&self, cell: D::Cell) -> u16 {
        self.index_of(cell).map_or(0, |index| self.cells.get(index))
    }

    /// A cell's tile, if it has one.
    pub fn tile(&self, cell: D::Cell) -> Option<&Tile<D::Vector>> {
        self.tiles.get(usize::from(self.cell(cell)).checked_sub(1)?)
    }

    /// Puts a tile in a cell, or empties it with 0. For a grid in a world, use [`View::set_cell`](crate::View::set_cell).
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if there is no such cell or tile.
    pub fn set_cell(&mut self, cell: D::Cell, tile: u16) -> Result<(), Error> {
        self.writable_index(cell, tile).map(|index| self.cells.set(index, tile))
    }

    /// The cell that holds a point of the grid's own frame. It may be outside the grid.
    pub fn cell_at(&self, point: D::Vector) -> D::Cell {
        cell_from_fn::<D>(|axis| {
            let whole = point.axis(axis).to_bits().div_euclid(self.cell_size.axis(axis).to_bits().max(1));
            whole.clamp(i32::MIN.into(), i32::MAX.into()) as i32
        })
    }

    /// The cell that a hit's [`index`](crate::ColliderRef::index) names.
    #[inline]
    pub fn cell_of_index(&self, mut index: u32) -> D::Cell {
        cell_from_fn::<D>(|axis| {
            let count = self.size.as_ref()[axis].max(1) as u32;
            let rest = index / count;
            (core::mem::replace(&mut index, rest) % count) as i32
        })
    }

    /// A cell's place in the order of [`CellGrid::cells`]; `None` outside the grid.
    #[inline]
    pub fn index_of(&self, cell: D::Cell) -> Option<u32> {
        cell.as_ref().iter().zip(self.size.as_ref()).rev().try_fold(0u32, |index, (&at, &count)| {
            (0..count).contains(&at).then(|| index.wrapping_mul(count as u32).wrapping_add(at as u32))
        })
    }

    pub(crate) fn writable_index(&self, cell: D::Cell, tile: u16) -> Result<u32, Error> {
        require(usize::from(tile) <= self.tiles.len(), "a cell's tile", "0, or the number of one of the grid's tiles")?;
        self.index_of(cell).ok_or(Error::InvalidValue { name: "a cell", expected: "within its grid" })
    }

    /// From the first cell's least corner to the last one's greatest.
    pub(crate) fn extent(&self) -> D::Vector {
        D::Vector::from_fn(|axis| self.cell_size.axis(axis) * self.size.as_ref()[axis])
    }

    /// What checking and baking it cost, in facets. A cell is only read.
    #[doc(hidden)]
    pub fn facet_count(&self) -> usize {
        let parts = self.tiles.iter().map(|tile| tile.parts().map_or(1, |parts| parts.len().max(1)));
        parts.sum::<usize>() + self.cells.len() as usize / 64
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<(), Error> {
        require(self.cells.len() == cell_count(self.size.as_ref())?, "cells", "at most one for each of the grid's")?;
        (0..D::Vector::AXES).try_for_each(|axis| check_size("cell_size", self.cell_size.axis(axis)))?;
        require(self.extent().max_norm() <= MAX_EXTENT, "a grid", "at most 100,000,000 units across")?;
        require(self.tiles.len() <= usize::from(u16::MAX), "tiles", "at most 65,535")?;
        self.tiles.iter().try_for_each(|tile| tile.surface.check())?;
        for parts in self.tiles.iter().filter_map(Tile::parts) {
            require(parts.len() <= MAX_TILE_PARTS, "a tile's parts", "at most 16")?;
            let is_inside =
                |point: &D::Vector| point.zip(self.cell_size, |at, size| at.clamp(Fx::ZERO, size)) == *point;
            for TilePart { points, .. } in parts {
                require(points.iter().all(is_inside), "a tile's points", "within its cell")?;
                D::check_tile_part(points)?;
            }
        }
        let are_known = self.cells.all_set(|&tile| usize::from(tile) <= self.tiles.len());
        require(are_known, "a cell's tile", "0, or the number of one of the grid's tiles")
    }
}

fn cell_count(size: &[i32]) -> Result<u32, Error> {
    let count = size.iter().try_fold(1u32, |all, &count| all.checked_mul(u32::try_from(count).ok()?));
    let refusal = Error::InvalidValue { name: "a grid's size", expected: "from 1 to 16,777,216 cells" };
    count.filter(|count| (1..=MAX_CELLS).contains(count)).ok_or(refusal)
}

#[inline]
pub(crate) fn cell_from_fn<D: Dimension>(mut coordinate: impl FnMut(usize) -> i32) -> D::Cell {
    let mut cell = D::Cell::default();
    cell.as_mut().iter_mut().enumerate().for_each(|(axis, own)| *own = coordinate(axis));
    cell
}

/// For a [`GridMover`](detsim_kcc::GridMover), in the grid's own frame. A slope counts as the box around it.
impl<D: Dimension> GridCells<D::Vector> for CellGrid<D> {
    fn cell_size(&self) -> D::Vector {
        self.cell_size
    }

    fn for_each_box(&self, cell: [i32; 3], mut visit: impl FnMut(CellBox<D::Vector>)) {
        let Some(tile) = self.tile(cell_from_fn::<D>(|axis| cell[axis])) else { return };
        let Some(parts) = tile.parts() else {
            return visit(CellBox::new(D::Vector::ZERO, self.cell_size).one_way(tile.one_way));
        };
        for part in parts {
            let bounds = Aabb::around(part.points.iter().copied()).unwrap_or_default();
            visit(CellBox::new(bounds.min, bounds.max).one_way(tile.one_way || part.one_way));
        }
    }

    fn cell_range(&self) -> [[i32; 3]; 2] {
        [[0; 3], [0, 1, 2].map(|axis| self.size.as_ref().get(axis).map_or(0, |count| count - 1))]
    }
}
