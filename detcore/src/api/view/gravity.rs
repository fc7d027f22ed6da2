//! Gravity volumes, and the gravity, air and water that a body feels.

use core::ops::{Deref, DerefMut};

use super::View;
use crate::api::World;
use crate::base::Error;
use crate::base::kind::{Gravity, HasShapes};
use crate::geometry::Dimension;
use crate::state::{Air, GravitySettings, Immersion};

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

    /// The gravity at its center of mass in units/s², before any gravity scale. Gravity volumes count, and so do
    /// the areas whose masks meet its layers.
    pub fn gravity(&self) -> D::Vector {
        self.world.space().gravity_on(Some(self.body()), self.gravity_point())
    }

    /// The unit vector against that gravity, or the dimension's own up where there is none.
    pub fn up(&self) -> D::Vector {
        self.world.space().up_for(Some(self.body()), self.gravity_point())
    }

    /// The wind and drag at its center of mass, in world axes; `None` if no area whose mask meets its layers gives any.
    pub fn air(&self) -> Option<Air<D>> {
        self.world.space().air_at(self.gravity_point(), Some(self.body()))
    }

    /// How a rigid body or a character lies in water now: how deep, how much of it, and in what current.
    ///
    /// `None` if it is dry, and for a static body or an area. Only areas whose masks meet its layers count.
    ///
    /// ```
    /// # use detsim2d::*;
    /// let mut world = World::default();
    /// world.add(Area::new(Shape::rectangle(400, 200)).at(0, 100).water(1000))?;
    /// let swimmer = world.add(CharacterBody::new(Shape::rectangle(20, 40)).at(0, 10))?;
    /// let wet = world.character(swimmer)?.immersion().expect("its feet are 30 px down");
    /// assert_eq!((wet.depth.round(), (wet.share * 100).round()), (fx!(30), fx!(75)));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn immersion(&self) -> Option<Immersion<D>> {
        let space = self.world.space();
        space.immersion(self.body(), &space.node_pose(self.record), self.up())
    }
}
