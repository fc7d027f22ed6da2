//! Gravity volumes, and the gravity that a body feels.

use core::ops::{Deref, DerefMut};

use super::View;
use crate::api::World;
use crate::base::Error;
use crate::base::kind::{Gravity, HasShapes};
use crate::geometry::Dimension;
use crate::state::GravitySettings;

impl<D: Dimension, W: Deref<Target = World<D>>> View<W, Gravity> {
    fn volume_index(&self) -> usize {
        self.world.state.gravity_volumes.partition_point(|volume| volume.id < self.id)
    }

    /// What it adds to gravity.
    pub fn settings(&self) -> &GravitySettings<D> {
        &self.world.state.gravity_volumes[self.volume_index()].settings
    }
}

impl<D: Dimension, W: DerefMut<Target = World<D>>> View<W, Gravity> {
    /// Changes any of its settings. The next step wakes the bodies that it reaches.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a value is outside its [limits](crate::limits).
    pub fn configure(&mut self, change: impl FnOnce(&mut GravitySettings<D>)) -> Result<(), Error> {
        let (mut settings, index) = (*self.settings(), self.volume_index());
        change(&mut settings);
        settings.check().map(|()| self.world.state.gravity_volumes[index].settings = settings)
    }
}

impl<D: Dimension, W: Deref<Target = World<D>>, K: HasShapes> View<W, K> {
    fn gravity_point(&self) -> D::Vector {
        self.body().center_at(&self.world.space().node_pose(self.record))
    }

    /// The gravity at its center of mass in units/s², volumes included, before any gravity scale.
    pub fn gravity(&self) -> D::Vector {
        self.world.gravity_at(self.gravity_point())
    }

    /// The unit vector against that gravity, or the dimension's own up where there is none.
    pub fn up(&self) -> D::Vector {
        self.world.up_at(self.gravity_point())
    }
}
