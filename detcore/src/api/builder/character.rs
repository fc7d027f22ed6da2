//! Describes characters.

use detsim_fixmath::Fx;
use detsim_kcc::CharacterSettings;

use super::Builder;
use crate::base::kind;
use crate::geometry::Dimension;
use crate::state::{RoleSpec, ShapeSource};

impl<D: Dimension> Builder<D, kind::Character> {
    /// A character with one shape.
    pub fn new(shape: impl Into<ShapeSource<D>>) -> Self {
        Self::empty().shape(shape)
    }

    /// A character with no shapes yet.
    pub fn empty() -> Self {
        Self::with_role(RoleSpec::Character)
    }

    /// Changes any of its settings.
    pub fn configure(self, change: impl FnOnce(&mut CharacterSettings<D::Vector>)) -> Self {
        self.with(|spec| change(&mut spec.body.character))
    }

    /// Sets the gap that it keeps from every surface.
    pub fn safe_margin(self, margin: impl Into<Fx>) -> Self {
        self.configure(|settings| settings.safe_margin = margin.into())
    }

    /// Sets how far down it is pulled to stay on the floor.
    pub fn floor_snap_length(self, length: impl Into<Fx>) -> Self {
        self.configure(|settings| settings.floor_snap_length = length.into())
    }

    /// Sets the highest ledge that it walks up.
    pub fn step_height(self, height: impl Into<Fx>) -> Self {
        self.configure(|settings| settings.step_height = height.into())
    }

    /// Sets how far a jump is nudged sideways to clear the edge of a ceiling.
    pub fn corner_correction(self, distance: impl Into<Fx>) -> Self {
        self.configure(|settings| settings.corner_correction = distance.into())
    }

    /// Sets how far a dash is nudged across its way to clear the edge of a wall. 0 by default.
    pub fn dash_correction(self, distance: impl Into<Fx>) -> Self {
        self.configure(|settings| settings.dash_correction = distance.into())
    }

    /// Sets whether its up is opposite to the gravity where it is.
    pub fn up_from_gravity(self, follows: bool) -> Self {
        self.configure(|settings| settings.up_from_gravity = follows)
    }

    /// Sets the velocity that its first slide starts from, in units/s.
    pub fn velocity(self, velocity: D::Vector) -> Self {
        self.with(|spec| spec.body.linear_velocity = velocity)
    }
}
