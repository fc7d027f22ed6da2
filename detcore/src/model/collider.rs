//! The record of a collision shape node.

use detsim_fixmath::Aabb;
use detsim_snapshot::State;

use super::Geometry;
use crate::{ColliderRef, Dimension, NodeId, ShapeProblem, ShapeSource};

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
            _ => (part, 0, 0),
        };
        ColliderRef { body, shape: self.id, index, piece, data }
    }
}
