//! Rays, shape casts, overlaps, and the gravity, air and water at a point.

use alloc::vec::Vec;

use detsim_fixmath::{Fx, Pose};

use super::world::World;
use crate::api::Routines;
use crate::base::limits::check_position;
use crate::base::{Error, NodeId};
use crate::geometry::Dimension;
use crate::query::QueryFilter;
use crate::state::{Air, QueryHit};

impl<D: Dimension> World<D> {
    /// The gravity at a point in units/s², with every gravity volume and every area, whatever its mask.
    pub fn gravity_at(&self, point: D::Vector) -> D::Vector {
        self.space().gravity_on(None, point)
    }

    /// The unit vector against the gravity at a point, or the dimension's own up where there is none.
    pub fn up_at(&self, point: D::Vector) -> D::Vector {
        self.space().up_for(None, point)
    }

    /// The wind and drag at a point, in world axes, from every area whatever its mask; `None` if none gives any.
    pub fn air_at(&self, point: D::Vector) -> Option<Air<D>> {
        self.space().air_at(point, None)
    }

    /// How far a point is below the surface of water, in units and against gravity; `None` if it is in none.
    pub fn water_depth_at(&self, point: D::Vector) -> Option<Fx> {
        self.space().water_depth(point, self.up_at(point), None)
    }

    /// Replaces `found` with the bodies that a convex shape touches or overlaps, in creation order.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a value is outside its [limits](crate::limits) or the shape is flat, or
    /// [`Error::ConcaveQuery`] if it is concave.
    pub fn intersect_shape(
        &self,
        shape: &D::Shape,
        pose: Pose<D::Rotation>,
        filter: QueryFilter<'_>,
        found: &mut Vec<NodeId>,
    ) -> Result<(), Error> {
        self.space().intersect_shape(shape, pose, filter, found)
    }

    /// Replaces `found` with the bodies that contain a point, in creation order. A grid's cells do; other concave shapes
    /// do not.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a position is beyond [`MAX_POSITION`](crate::limits::MAX_POSITION).
    pub fn intersect_point(
        &self,
        point: D::Vector,
        filter: QueryFilter<'_>,
        found: &mut Vec<NodeId>,
    ) -> Result<(), Error> {
        self.space().intersect_point(point, filter, found)
    }

    /// The nearest thing on the segment between two points. Ties go to the older body, then the older shape.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a position is beyond [`MAX_POSITION`](crate::limits::MAX_POSITION).
    pub fn ray_cast(
        &self,
        from: D::Vector,
        to: D::Vector,
        filter: QueryFilter<'_>,
    ) -> Result<Option<QueryHit<D::Vector>>, Error> {
        check_position("from", from)?;
        check_position("to", to)?;
        Ok((Routines::get().nearest_on_ray)(self, from, to, &filter))
    }

    /// The first thing that a convex shape meets as it slides from `pose` by `motion`, without turning.
    ///
    /// Starting in overlap gives fraction 0 and a zero normal; starting flush gives fraction 0 and the surface's.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a value is outside its [limits](crate::limits) or the shape is flat, or
    /// [`Error::ConcaveQuery`] if it is concave.
    pub fn shape_cast(
        &self,
        shape: &D::Shape,
        pose: Pose<D::Rotation>,
        motion: D::Vector,
        filter: QueryFilter<'_>,
    ) -> Result<Option<QueryHit<D::Vector>>, Error> {
        self.space().shape_cast(shape, pose, motion, filter)
    }
}
