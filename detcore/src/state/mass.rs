//! What a game says of a rigid body's mass, in place of what would follow from its settings and shapes.

use detsim_fixmath::{Fx, Vector};
use detsim_snapshot::{Shared, State};

use crate::base::Error;
use crate::base::limits::{MAX_DENSITY, MIN_DENSITY, check_offset, require};
use crate::geometry::Dimension;

/// Few bodies have any of these, so a body's record only points to them.
#[derive(Clone, Copy, Debug, Default, PartialEq, State)]
pub struct MassOverrides<D: Dimension> {
    /// In kg/m² or kg/m³. The mass in the body's settings is then kept in step with its shapes.
    pub density: Option<Fx>,
    /// In the node's own frame, before its scale.
    pub center_of_mass: Option<D::Vector>,
    /// The moments about the body's own axes through its center of mass, in kg × units².
    pub inertia: Option<D::Angular>,
}

impl<D: Dimension> MassOverrides<D> {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let is_density = |density| (MIN_DENSITY..=MAX_DENSITY).contains(&density);
        require(self.density.is_none_or(is_density), "density", "from 0.000001 to 1,000,000")?;
        check_offset("center_of_mass", self.center_of_mass.unwrap_or_default())?;
        let is_inertia = |moments: D::Angular| (0..D::Angular::AXES).all(|axis| moments.axis(axis).is_positive());
        require(self.inertia.is_none_or(is_inertia), "inertia", "above 0 about every axis")
    }
}

/// A rarely used value as a record holds it: nothing at all while it is the default.
pub(crate) fn unless_default<T: Default + PartialEq>(value: T) -> Option<Shared<T>> {
    (value != T::default()).then(|| Shared::new(value))
}
