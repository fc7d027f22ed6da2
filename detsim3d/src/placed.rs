//! A solid seen from another's frame, without copying its vertices.

use detsim_fixmath::{Fx, Quat, Rotation, Vec3, Vector, Wide};

use crate::Pose;
use crate::cylinder::Cylinder;
use crate::segment::Rounded;
use crate::solid::Solid;

#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    pub(crate) solid: &'a Solid,
    origin: Vec3,
    /// The rotation's columns and its rows; `None` if there is none.
    matrix: Option<[[Vec3; 3]; 2]>,
}

#[inline]
pub(crate) fn apply(rows: &[Vec3; 3], vector: Vec3) -> Vec3 {
    Vec3::new(rows[0].dot(vector), rows[1].dot(vector), rows[2].dot(vector))
}

#[inline]
pub(crate) fn transposed(matrix: &[Vec3; 3]) -> [Vec3; 3] {
    core::array::from_fn(|row| Vec3::from_fn(|column| matrix[column].axis(row)))
}

impl<'a> Placed<'a> {
    #[inline(always)]
    pub(crate) fn new(solid: &'a Solid, pose: &Pose) -> Self {
        let columns = (pose.rotation != Quat::IDENTITY).then(|| pose.rotation.axes());
        Self { solid, origin: pose.position, matrix: columns.map(|columns| [columns, transposed(&columns)]) }
    }

    /// Where it is, if it is not turned and the common frame is the other's.
    #[inline]
    pub(crate) fn shift_from(&self, other: &Self) -> Option<Vec3> {
        (self.matrix.is_none() && other.matrix.is_none() && other.origin == Vec3::ZERO).then_some(self.origin)
    }

    /// From its own frame to the common one.
    #[inline]
    pub(crate) fn direction(&self, local: Vec3) -> Vec3 {
        self.matrix.as_ref().map_or(local, |[_, rows]| apply(rows, local))
    }

    #[inline]
    pub(crate) fn point(&self, local: Vec3) -> Vec3 {
        self.origin + self.direction(local)
    }

    /// From the common frame to its own.
    #[inline]
    pub(crate) fn local_direction(&self, direction: Vec3) -> Vec3 {
        self.matrix.as_ref().map_or(direction, |[columns, _]| apply(columns, direction))
    }

    #[inline]
    pub(crate) fn local_point(&self, point: Vec3) -> Vec3 {
        self.local_direction(point - self.origin)
    }

    /// How far it reaches along a unit direction, its radius included.
    #[inline]
    pub(crate) fn support(&self, direction: Vec3) -> Wide {
        self.origin.dot_wide(direction) + self.solid.support_wide(self.local_direction(direction))
    }

    /// The gaps between it and another against a direction and along it, given that direction in its own frame too.
    #[inline]
    pub(crate) fn gaps_to(&self, other: &Self, direction: Vec3, local: Vec3) -> [Fx; 2] {
        let (own, others) = (self.solid.supports(local), other.solid.supports(other.local_direction(direction)));
        let apart = (other.origin - self.origin).dot_wide(direction);
        [(-apart - own[0] - others[1]).narrow(), (apart - own[1] - others[0]).narrow()]
    }

    /// The gap between it and another along a unit direction.
    #[inline]
    pub(crate) fn gap_to(&self, other: &Self, direction: Vec3) -> Fx {
        (-other.support(-direction) - self.support(direction)).narrow()
    }

    pub(crate) fn rounded(&self, local: &Rounded) -> Rounded {
        Rounded { center: self.point(local.center), axis: self.direction(local.axis), ..*local }
    }

    pub(crate) fn cylinder(&self, local: &Cylinder) -> Cylinder {
        Cylinder { center: self.point(local.center), axis: self.direction(local.axis), ..*local }
    }
}
