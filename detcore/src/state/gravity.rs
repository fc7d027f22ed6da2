//! Gravity volumes.

use detsim_fixmath::{Fx, Vector};
use detsim_snapshot::State;

use super::settings::WorldSettings;
use crate::base::limits::{MAX_SPEED, clamp_components};
use crate::base::{Error, NodeId, limits};
use crate::geometry::Dimension;

/// What a gravity volume adds to the world's gravity, in units/s² and within ±10,000,000.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, State)]
#[non_exhaustive]
pub struct GravitySettings<D: Dimension> {
    /// What it adds everywhere, in world axes.
    pub uniform: D::Vector,
    /// Its pull towards its origin, the same anywhere within `radius`. A negative one repels.
    pub strength: Fx,
    /// How far that pull reaches, from 0 to 100,000,000 units, before the node's largest scale.
    pub radius: Fx,
}

impl<D: Dimension> GravitySettings<D> {
    pub(crate) fn check(&self) -> Result<(), Error> {
        limits::check_speed("uniform", self.uniform)?;
        limits::check_speed("strength", self.strength)?;
        limits::check_length("radius", self.radius)
    }
}

/// A volume as it acts on the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
pub(crate) struct Field<D: Dimension> {
    pub(crate) origin: D::Vector,
    /// With the radius scaled.
    pub(crate) settings: GravitySettings<D>,
}

impl<D: Dimension> Field<D> {
    #[inline]
    fn at(&self, point: D::Vector) -> D::Vector {
        let (GravitySettings { uniform, strength, radius }, inwards) = (self.settings, self.origin - point);
        let pulls = strength != Fx::ZERO && inwards.length_squared() <= radius.mul_wide(radius);
        if pulls { uniform + inwards.normalized() * strength } else { uniform }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, State)]
pub(crate) struct GravityNode<D: Dimension> {
    pub(crate) id: NodeId,
    pub(crate) settings: GravitySettings<D>,
    /// As of the last step, so that a change can wake what it reaches.
    pub(crate) field: Option<Field<D>>,
}

impl<D: Dimension> GravityNode<D> {
    pub(crate) fn new(id: NodeId, settings: GravitySettings<D>) -> Self {
        Self { id, settings, field: None }
    }
}

pub(crate) fn total_gravity<D: Dimension>(
    base: D::Vector,
    fields: impl Iterator<Item = Field<D>>,
    point: D::Vector,
) -> D::Vector {
    clamp_components(fields.fold(base, |sum, field| sum + field.at(point)), MAX_SPEED)
}

impl<D: Dimension> WorldSettings<D> {
    /// The share of a step's change of velocity that its substeps, on average, move with.
    pub(crate) fn felt_share(&self) -> Fx {
        Fx::from_ratio(self.solver_substeps() + 1, 2 * self.solver_substeps())
    }
}

/// The gravity of the step that is under way: what gravity volumes add to `base`, which is the world's or an area's.
#[inline]
pub(crate) fn gravity_in_step<D: Dimension>(
    base: D::Vector,
    volumes: &[GravityNode<D>],
    point: impl FnOnce() -> D::Vector,
) -> D::Vector {
    if volumes.is_empty() { base } else { total_gravity(base, volumes.iter().filter_map(|own| own.field), point()) }
}
