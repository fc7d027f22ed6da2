//! Areas.

use core::ops::{Deref, DerefMut};

use super::View;
use crate::api::World;
use crate::base::kind::Area;
use crate::base::{AreaSettings, Error, NodeId};
use crate::geometry::Dimension;
use crate::state::TouchKind;

impl<D: Dimension, W: Deref<Target = World<D>>> View<W, Area> {
    /// What it listens for.
    pub fn settings(&self) -> &AreaSettings {
        &self.body().area
    }

    /// The bodies that it overlapped at the end of the last step and that are still there, in creation order.
    pub fn overlapping_bodies(&self) -> impl Iterator<Item = NodeId> {
        self.world.state.signals.touched_by(TouchKind::BodyInArea, self.id)
    }

    /// The same for other areas, if it has `area_signals`.
    pub fn overlapping_areas(&self) -> impl Iterator<Item = NodeId> {
        self.world.state.signals.touched_by(TouchKind::AreaInArea, self.id)
    }
}

impl<D: Dimension, W: DerefMut<Target = World<D>>> View<W, Area> {
    /// Changes what it listens for. The next step raises the enters and exits that follow.
    ///
    /// # Errors
    ///
    /// None at present: every value is in range.
    pub fn configure(&mut self, change: impl FnOnce(&mut AreaSettings)) -> Result<(), Error> {
        let mut settings = *self.settings();
        change(&mut settings);
        self.store(settings);
        Ok(())
    }

    fn store(&mut self, settings: AreaSettings) {
        if settings != *self.settings() {
            self.edit(|body| body.area = settings);
        }
    }

    /// Turns its detection on or off.
    pub fn set_monitoring(&mut self, monitoring: bool) {
        self.store(AreaSettings { monitoring, ..*self.settings() });
    }
}
