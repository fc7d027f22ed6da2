//! A grid of cells in its body's frame. It keeps one copy of each tile, and moves that to a cell when it is asked for.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::ControlFlow;

use detsim_fixmath::{Aabb, Fx, Transform, Vector};
use detsim_kcc::TOLERANCE;
use detsim_snapshot::Paged;

use super::cell_grid::{CellGrid, Tile, TilePart, cell_from_fn};
use super::dimension::{Convex, Dimension, TileGeometry};
use super::lattice::{Placement, RayWalk};
use crate::base::limits::MAX_TILE_PARTS;
use crate::base::stop_if;

/// A part's number is its cell's index times this, plus its place in its tile.
const PARTS: u32 = MAX_TILE_PARTS as u32;

#[derive(Debug)]
struct Piece<D: Dimension> {
    /// Placed as if its cell's least corner were at the body's origin.
    geometry: D::TileGeometry,
    /// In cells, from that corner.
    bounds: Aabb<D::Vector>,
    one_way: bool,
}

/// What no edit of a cell changes.
#[derive(Debug)]
struct Layout<D: Dimension> {
    /// Without its cells.
    grid: CellGrid<D>,
    /// By tile, from the first.
    pieces: Vec<Vec<Piece<D>>>,
    placement: Placement<D>,
    /// From a cell to the next along each axis. Cells are whole multiples of these apart, so they meet exactly.
    strides: [D::Vector; 3],
}

#[derive(Clone, Debug)]
pub(crate) struct CellField<D: Dimension> {
    layout: Arc<Layout<D>>,
    pub(crate) cells: Paged<u16>,
}

impl<D: Dimension> PartialEq for CellField<D> {
    fn eq(&self, other: &Self) -> bool {
        let (own, others) = (&self.layout, &other.layout);
        // The rest of a layout follows from these two.
        (Arc::ptr_eq(own, others) || own.placement == others.placement && own.grid == others.grid)
            && self.cells == other.cells
    }
}

impl<D: Dimension> CellField<D> {
    /// `None` if it is scaled to nothing.
    pub(crate) fn new(mut grid: CellGrid<D>, placement: Placement<D>) -> Option<Self> {
        let unmoved = Placement { local: Transform { position: D::Vector::ZERO, ..placement.local }, ..placement };
        let (cell_size, full) = (grid.cell_size(), [TilePart::block(D::Vector::ZERO, grid.cell_size())]);
        D::TileGeometry::new(full[0].points(), &unmoved)?;
        let pieces = grid.tiles().iter().map(|tile| {
            let piece = |part: &TilePart<D::Vector>| {
                let bounds =
                    Aabb::around(part.points().iter().map(|point| point.zip(cell_size, |at, size| at / size)))?;
                let geometry = D::TileGeometry::new(part.points(), &unmoved)?;
                Some(Piece { geometry, bounds, one_way: tile.is_one_way() || part.is_one_way() })
            };
            tile.parts().unwrap_or(&full).iter().filter_map(piece).collect()
        });
        let strides = [0, 1, 2].map(|axis| unmoved.to_body(D::Vector::unit(axis).scaled(cell_size)));
        let (pieces, cells) = (pieces.collect(), core::mem::take(&mut grid.cells));
        Some(Self { layout: Arc::new(Layout { grid, pieces, placement, strides }), cells })
    }

    /// A cell's least corner.
    #[inline]
    fn corner(&self, cell: D::Cell) -> D::Vector {
        let steps = cell.as_ref().iter().zip(self.layout.strides);
        let origin = self.layout.placement.local.position.scaled(self.layout.placement.body_scale);
        steps.fold(origin, |at, (&count, stride)| at + stride.map(|length| length * count))
    }

    /// A point of the body's frame, in cells.
    #[inline]
    fn in_cells(&self, point: D::Vector) -> D::Vector {
        self.layout.placement.to_own(point).zip(self.layout.grid.cell_size(), |at, size| at / size)
    }

    #[inline]
    fn pieces_at(&self, index: u32) -> &[Piece<D>] {
        let tile = usize::from(self.cells.get(index)).checked_sub(1);
        tile.and_then(|tile| self.layout.pieces.get(tile)).map_or(&[], Vec::as_slice)
    }

    #[inline]
    fn piece(&self, part: u32) -> Option<&Piece<D>> {
        self.pieces_at(part / PARTS).get((part % PARTS) as usize)
    }

    #[inline]
    pub(crate) fn is_one_way(&self, part: u32) -> bool {
        self.piece(part).is_some_and(|piece| piece.one_way)
    }

    /// The tile that a part belongs to. The part may be one of a grid that has since been replaced.
    #[inline]
    pub(crate) fn tile(&self, part: u32) -> Option<&Tile<D::Vector>> {
        let index = Some(part / PARTS).filter(|&index| index < self.cells.len())?;
        self.layout.grid.tiles().get(usize::from(self.cells.get(index)).checked_sub(1)?)
    }

    /// The surface velocity of a part's tile in the body's frame, if that has one of its own.
    #[inline]
    pub(crate) fn surface_velocity(&self, part: u32) -> Option<D::Vector> {
        Some(self.layout.placement.velocity_to_body(self.tile(part)?.surface_overrides().surface_velocity?))
    }

    /// The part that has this cell index and this place in its tile.
    pub(crate) fn part_number(&self, index: u32, piece: u8) -> u32 {
        index.saturating_mul(PARTS).saturating_add(piece.into())
    }

    /// A part's cell index, its place in its tile, and that tile's data.
    pub(crate) fn describe(&self, part: u32) -> (u32, u8, u32) {
        (part / PARTS, (part % PARTS) as u8, self.tile(part).map_or(0, Tile::data))
    }

    /// The box around a span of cells.
    pub(crate) fn bounds_of(&self, first: D::Cell, count: D::Cell) -> Aabb<D::Vector> {
        let spans = count.as_ref().iter().zip(self.layout.strides);
        spans.fold(Aabb::point(self.corner(first)), |all, (&count, stride)| all.swept(stride.map(|step| step * count)))
    }

    /// Visits the parts that may lie in a box that is measured in cells.
    fn each_part(&self, bounds: &Aabb<D::Vector>, visit: &mut dyn FnMut(u32) -> ControlFlow<()>) -> ControlFlow<()> {
        let (bounds, size) = (bounds.grown(TOLERANCE), self.layout.grid.size());
        let range = |axis: usize| match size.as_ref().get(axis) {
            Some(&count) => {
                bounds.min.axis(axis).floor_to_int().max(0)
                    ..count.min(bounds.max.axis(axis).floor_to_int().saturating_add(1))
            }
            None => 0..1,
        };
        let (columns, rows, layers) = (range(0), range(1), range(2));
        for (y, z) in layers.flat_map(|z| rows.clone().map(move |y| (y, z))) {
            for x in columns.clone() {
                let Some(index) = self.layout.grid.index_of(cell_from_fn::<D>(|axis| [x, y, z][axis])) else {
                    continue;
                };
                let corner = D::Vector::from_fn(|axis| Fx::from_int([x, y, z][axis]));
                for (number, piece) in (0..PARTS).zip(self.pieces_at(index)) {
                    if piece.bounds.translated(corner).intersects(&bounds) {
                        visit(index.wrapping_mul(PARTS) + number)?;
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }

    pub(crate) fn contains(&self, point: D::Vector) -> bool {
        let holds_it = &mut |part| stop_if(self.part(part).is_some_and(|part| part.contains(point)));
        self.parts_in(&Aabb::point(point).grown(TOLERANCE), holds_it).is_break()
    }

    /// Whether there are solid cells on every side of a point, so that it is on no surface, though it may be on a seam.
    pub(crate) fn buries(&self, point: D::Vector) -> bool {
        (0..1 << D::Vector::AXES).all(|corner| {
            self.contains(point + D::Vector::from_fn(|axis| TOLERANCE * if corner >> axis & 1 == 0 { 4 } else { -4 }))
        })
    }

    pub(crate) fn bounds(&self) -> Aabb<D::Vector> {
        self.bounds_of(D::Cell::default(), self.layout.grid.size())
    }

    #[inline]
    pub(crate) fn part(&self, part: u32) -> Option<D::Convex> {
        Some(self.piece(part)?.geometry.shifted(self.corner(self.layout.grid.cell_of_index(part / PARTS))))
    }

    pub(crate) fn parts_in(
        &self,
        bounds: &Aabb<D::Vector>,
        visit: &mut dyn FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.each_part(&self.layout.placement.map_box(bounds, |point| self.in_cells(point)), visit)
    }

    pub(crate) fn parts_along(&self, from: D::Vector, to: D::Vector, visit: &mut dyn FnMut(u32) -> Option<D::Vector>) {
        let search = &mut |cells: &Aabb<D::Vector>| {
            let mut hit = None;
            _ = self.each_part(cells, &mut |part| {
                hit = visit(part).or(hit);
                ControlFlow::Continue(())
            });
            hit
        };
        let (in_cells, cell_axes) = (&|point| self.in_cells(point), D::Vector::splat(Fx::ONE));
        RayWalk { bounds: self.bounds(), in_cells, cell_axes, search }.run(from, to);
    }
}
