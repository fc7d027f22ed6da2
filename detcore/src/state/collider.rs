//! The record of a collision shape node.

use detsim_fixmath::{Aabb, Fx};
use detsim_snapshot::State;

use super::spec::ShapeSource;
use crate::base::{NodeId, ShapeProblem};
use crate::geometry::{Dimension, Geometry};

/// Which bounding volume tree holds a collider.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Group {
    Static,
    Movable,
    Area,
}

impl Group {
    pub(crate) const SOLID: &[Self] = &[Self::Static, Self::Movable];
}

#[derive(Clone, Debug, State)]
pub(crate) struct Collider<D: Dimension> {
    pub(crate) id: NodeId,
    /// `NONE` unless its parent is a body or an area.
    pub(crate) body: u32,
    /// The next collider of the same body.
    pub(crate) next: u32,
    pub(crate) source: ShapeSource<D>,
    pub(crate) disabled: bool,
    pub(crate) one_way: bool,
    /// In the body's frame; `None` if it is disabled, has no body or has a problem.
    #[state(derived)]
    pub(crate) geometry: Option<Geometry<D>>,
    #[state(derived)]
    pub(crate) problem: Option<ShapeProblem>,
    /// Of the geometry, in the body's frame.
    #[state(derived)]
    pub(crate) bounds: Aabb<D::Vector>,
    /// What edits to a mesh or a height map have grown `bounds` to. Shrinking them again would take a scan.
    pub(crate) edited_bounds: Option<Aabb<D::Vector>>,
    /// The side from which a one-way shape is solid, in the body's frame.
    #[state(derived)]
    pub(crate) up: D::Vector,
    /// Its place in the index while its body is fixed or asleep.
    #[state(derived)]
    pub(crate) resting: Option<(Group, Aabb<D::Vector>)>,
}

impl<D: Dimension> Collider<D> {
    /// Its geometry, if that is one convex part.
    #[inline]
    pub(crate) fn solid(&self) -> Option<&D::Convex> {
        match self.geometry.as_ref()? {
            Geometry::Solid(convex) => Some(convex),
            Geometry::Surface(_) | Geometry::Grid(_) | Geometry::Cells(_) => None,
        }
    }

    #[inline]
    pub(crate) fn is_one_way(&self, part: u32) -> bool {
        self.one_way || matches!(&self.geometry, Some(Geometry::Cells(field)) if field.is_one_way(part))
    }

    /// What a game is told of one of its parts.
    #[inline]
    pub(crate) fn reference(&self, body: NodeId, part: u32) -> ColliderRef {
        let (index, piece, data) = match &self.geometry {
            Some(Geometry::Cells(field)) => field.describe(part),
            Some(Geometry::Solid(_) | Geometry::Surface(_) | Geometry::Grid(_)) | None => (part, 0, 0),
        };
        ColliderRef { body, shape: self.id, index, piece, data }
    }
}

/// One piece of a body's geometry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, State)]
#[non_exhaustive]
pub struct ColliderRef {
    /// The body or area.
    pub body: NodeId,
    /// Its collision shape node.
    pub shape: NodeId,
    /// The segment, triangle or cell of a concave shape, as numbered in the shape; otherwise 0.
    pub index: u32,
    /// Which part of a cell's tile.
    pub(crate) piece: u8,
    /// The [data](crate::Tile::data) of a cell's tile; otherwise 0.
    pub data: u32,
}

/// Where a ray or a shape first meets something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
#[non_exhaustive]
pub struct QueryHit<V> {
    /// What it meets.
    pub collider: ColliderRef,
    /// The point on that surface.
    pub position: V,
    /// The surface's outward unit normal; zero if the cast began inside it.
    pub normal: V,
    /// How much of the cast was covered, from 0 to 1.
    pub fraction: Fx,
}
