//! A body's own time: its time scale, and hit-stop.

use core::ops::{Deref, DerefMut};

use detsim_fixmath::{Fx, Vector};

use super::View;
use crate::api::World;
use crate::base::Error;
use crate::base::kind::HasShapes;
use crate::base::limits::check_time_scale;
use crate::geometry::Dimension;
use crate::state::set_membership;

impl<D: Dimension, W: Deref<Target = World<D>>, K: HasShapes> View<W, K> {
    /// How fast its time passes, outside hit-stop. 1 by default.
    pub fn time_scale(&self) -> Fx {
        self.body().time_scale
    }

    /// How many more steps its hit-stop lasts.
    pub fn hit_stop(&self) -> u32 {
        self.body().hit_stop
    }

    /// Whether it is in hit-stop, or has a time scale of 0.
    pub fn is_frozen(&self) -> bool {
        self.body().current_time_scale() == Fx::ZERO
    }

    /// One tick's worth of a rate, such as gravity, in its own time. It is zero while it is frozen.
    pub fn per_tick<V: Vector>(&self, rate: V) -> V {
        self.world.state.settings.per_tick(self.body().to_world_time(rate))
    }
}

impl<D: Dimension, W: DerefMut<Target = World<D>>, K: HasShapes> View<W, K> {
    /// Sets how fast its time passes: 0, or from 0.01 to 100. Its velocity keeps its value, in its own time.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a value is outside its [limits](crate::limits).
    pub fn set_time_scale(&mut self, scale: impl Into<Fx>) -> Result<(), Error> {
        let (scale, slot) = (scale.into(), self.record);
        check_time_scale(scale)?;
        if scale != self.time_scale() {
            self.world.state.bodies[slot].time_scale = scale;
            self.world.editor().apply_rigid_settings(slot);
            self.world.editor().follow_time_scale(slot);
        }
        Ok(())
    }

    /// Freezes it for this many steps; 0 ends a hit-stop. It keeps its velocity and overlaps, nothing pushes it, and it
    /// can still hit and be hit.
    pub fn set_hit_stop(&mut self, ticks: u32) {
        let (id, slot) = (self.id, self.record);
        if ticks != self.hit_stop() {
            self.world.state.bodies[slot].hit_stop = ticks;
            set_membership(&mut self.world.state.stopped, id, ticks > 0);
            self.world.editor().follow_time_scale(slot);
        }
    }
}
