//! Describes gravity volumes.

use detsim_fixmath::Fx;

use super::Builder;
use crate::base::kind;
use crate::geometry::Dimension;
use crate::state::{GravitySettings, RoleSpec};

impl<D: Dimension> Builder<D, kind::Gravity> {
    /// A volume that adds the same gravity everywhere, such as a wind that can be switched off.
    pub fn uniform(gravity: D::Vector) -> Self {
        Self::with_role(RoleSpec::Gravity(GravitySettings { uniform: gravity, ..GravitySettings::default() }))
    }

    /// A volume that pulls towards its origin at a constant strength in units/s², within a radius.
    pub fn radial(strength: impl Into<Fx>, radius: impl Into<Fx>) -> Self {
        let (strength, radius) = (strength.into(), radius.into());
        Self::with_role(RoleSpec::Gravity(GravitySettings { strength, radius, ..GravitySettings::default() }))
    }

    /// Changes any of its settings.
    ///
    /// ```
    /// # use detsim2d::*;
    /// let mut world = World::default();
    /// world.add(GravityVolume::radial(100, 50).configure(|settings| settings.uniform = vec2(0, -980)))?;
    /// assert_eq!(world.gravity_at(vec2(40, 0)), vec2(-100, 0));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn configure(mut self, change: impl FnOnce(&mut GravitySettings<D>)) -> Self {
        if let RoleSpec::Gravity(settings) = &mut self.spec.role {
            change(settings);
        }
        self
    }
}
