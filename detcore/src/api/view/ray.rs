//! Ray cast nodes.

use core::ops::{Deref, DerefMut};

use super::View;
use crate::api::World;
use crate::base::Error;
use crate::base::kind::Ray;
use crate::gameplay::cast_ray_node;
use crate::geometry::Dimension;
use crate::state::{QueryHit, RayCastSettings};

impl<D: Dimension, W: Deref<Target = World<D>>> View<W, Ray> {
    fn ray_index(&self) -> usize {
        self.world.state.rays.partition_point(|ray| ray.id < self.id)
    }

    /// What it looks for.
    pub fn settings(&self) -> &RayCastSettings<D> {
        &self.world.state.rays[self.ray_index()].settings
    }

    /// What its last cast hit. It casts in every step, before bodies move.
    pub fn hit(&self) -> Option<QueryHit<D::Vector>> {
        self.world.state.rays[self.ray_index()].hit
    }
}

impl<D: Dimension, W: DerefMut<Target = World<D>>> View<W, Ray> {
    /// Changes any of its settings. It keeps its result until the next cast, unless it is disabled.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a value is outside its [limits](crate::limits).
    pub fn configure(&mut self, change: impl FnOnce(&mut RayCastSettings<D>)) -> Result<(), Error> {
        let (mut settings, index) = (self.settings().clone(), self.ray_index());
        change(&mut settings);
        settings.check()?;
        let ray = &mut self.world.state.rays[index];
        ray.hit = ray.hit.filter(|_| settings.enabled);
        ray.settings = settings;
        Ok(())
    }

    /// Casts now, and returns the result.
    pub fn force_raycast_update(&mut self) -> Option<QueryHit<D::Vector>> {
        let index = self.ray_index();
        cast_ray_node(&mut self.world.editor(), index);
        self.hit()
    }
}
