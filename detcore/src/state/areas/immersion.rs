//! What is found of a body in water: for a game, and for the step.

use detsim_fixmath::Fx;

use super::settings::Water;
use crate::base::NodeId;
use crate::geometry::Dimension;

/// How a body lies in water.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Immersion<D: Dimension> {
    /// The area that holds most of it; the older in a tie.
    pub area: NodeId,
    /// How far its lowest point is below the surface, in units and against gravity.
    pub depth: Fx,
    /// How much of its volume is under water, from 0 to 1.
    pub share: Fx,
    /// The water around it, with the current in world axes. In several waters it is their mean.
    pub water: Water<D>,
}

/// The part of a body that is under water.
pub(crate) struct Displacement<D: Dimension> {
    /// The area that holds most of it.
    pub(crate) area: NodeId,
    /// Of the body's volume, from 0 to 1.
    pub(crate) share: Fx,
    /// Of the water that would fill it, in kg.
    pub(crate) mass: Fx,
    /// From the body's center of mass to that of this water, in world axes.
    pub(crate) arm: D::Vector,
    /// From its lowest point to its highest, in units.
    pub(crate) draft: Fx,
    /// The width of the largest ball that fits in one of the body's shapes.
    pub(crate) thickness: Fx,
    /// The mean of the waters, in world axes.
    pub(crate) water: Water<D>,
}
