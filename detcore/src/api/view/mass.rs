//! A rigid body's mass, density, center of mass and inertia.

use core::ops::{Deref, DerefMut};

use detsim_fixmath::{Fx, Vector};

use super::View;
use crate::api::World;
use crate::base::Error;
use crate::base::kind::Rigid;
use crate::edit::moments_of_inertia;
use crate::geometry::Dimension;
use crate::state::{BodyKind, MassOverrides};

impl<D: Dimension, W: Deref<Target = World<D>>> View<W, Rigid> {
    /// Its mass in kg, whether given or from its density.
    pub fn mass(&self) -> Fx {
        self.body().rigid.mass
    }

    /// The density that its mass follows from, if it has one: in kg/m² in 2D and kg/m³ in 3D.
    pub fn density(&self) -> Option<Fx> {
        self.body().mass_overrides().density
    }

    /// Its center of mass, in the world. A kinematic body's is its origin.
    pub fn center_of_mass(&self) -> D::Vector {
        self.body().center_at(&self.world.space().node_pose(self.record))
    }

    /// The same point in its own frame, as [`View::set_center_of_mass`] takes it.
    pub fn local_center_of_mass(&self) -> D::Vector {
        let body = self.body();
        let computed = || body.extent.center_of_mass.zip(body.scale, |at, scale| at / scale);
        self.custom_center_of_mass().filter(|_| body.kind == BodyKind::Dynamic).unwrap_or_else(computed)
    }

    /// The center of mass that it was given, if any, in its own frame.
    pub fn custom_center_of_mass(&self) -> Option<D::Vector> {
        self.body().mass_overrides().center_of_mass
    }

    /// Its moments of inertia about its own axes through its center of mass, in kg × units², given or computed.
    ///
    /// A kinematic body's are zero. One that is too large for an `Fx` reads as [`Fx::MAX`].
    pub fn inertia(&self) -> D::Angular {
        if self.body().kind != BodyKind::Dynamic {
            return D::Angular::ZERO;
        }
        moments_of_inertia(self.body(), self.world.state.settings.units_per_meter)
    }

    /// The moments of inertia that it was given, if any.
    pub fn custom_inertia(&self) -> Option<D::Angular> {
        self.body().mass_overrides().inertia
    }
}

/// A change wakes the body and what it touches. It keeps its pose, its linear velocity and its spin.
impl<D: Dimension, W: DerefMut<Target = World<D>>> View<W, Rigid> {
    /// Sets its mass, from 0.000001 to 1,000,000,000 kg, and turns its density off.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a value is outside its [limits](crate::limits).
    pub fn set_mass(&mut self, mass: impl Into<Fx>) -> Result<(), Error> {
        self.configure(|settings| settings.mass = mass.into())?;
        self.try_override_mass(MassOverrides { density: None, ..self.body().mass_overrides() })
    }

    /// Has its mass follow from its convex shapes from now on, at this many kg/m² in 2D or kg/m³ in 3D.
    ///
    /// Where shapes overlap, each counts. The mass is held within its limits, and is 1 kg while there are no shapes.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if the density is not from 0.000001 to 1,000,000.
    pub fn set_density(&mut self, density: impl Into<Fx>) -> Result<(), Error> {
        self.try_override_mass(MassOverrides { density: Some(density.into()), ..self.body().mass_overrides() })
    }

    /// Gives it a center of mass in its own frame, which scales and mirrors with it as a child's position does.
    ///
    /// Unless it also has its own inertia, it gets that of its shapes about this point.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a value is outside its [limits](crate::limits).
    pub fn set_center_of_mass(&mut self, local_center: D::Vector) -> Result<(), Error> {
        self.try_override_mass(MassOverrides { center_of_mass: Some(local_center), ..self.body().mass_overrides() })
    }

    /// Has its center of mass follow from its shapes again.
    pub fn clear_center_of_mass(&mut self) {
        self.override_mass(MassOverrides { center_of_mass: None, ..self.body().mass_overrides() });
    }

    /// Gives it principal moments of inertia about its own axes through its center of mass, in kg × units².
    ///
    /// They stay as they are when its mass, shapes or scale change.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] unless every moment is above 0.
    pub fn set_inertia(&mut self, moments: impl Into<D::Angular>) -> Result<(), Error> {
        self.try_override_mass(MassOverrides { inertia: Some(moments.into()), ..self.body().mass_overrides() })
    }

    /// Has its inertia follow from its mass and its shapes again.
    pub fn clear_inertia(&mut self) {
        self.override_mass(MassOverrides { inertia: None, ..self.body().mass_overrides() });
    }

    fn try_override_mass(&mut self, overrides: MassOverrides<D>) -> Result<(), Error> {
        overrides.check().map(|()| self.override_mass(overrides))
    }

    fn override_mass(&mut self, overrides: MassOverrides<D>) {
        let slot = self.record;
        if overrides != self.body().mass_overrides() {
            self.world.editor().edit_body(slot, |editor| editor.override_mass(slot, overrides));
        }
    }
}
