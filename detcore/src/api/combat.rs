//! Hits and stage walls.

use detsim_fixmath::Fx;

use super::world::World;
use crate::base::Error;
use crate::geometry::Dimension;
use crate::state::{Hit, WorldSettings};

impl<D: Dimension> World<D> {
    /// All the hits, trades and clashes of the last step, by the attacker's creation order and then by time.
    ///
    /// They were all found before the game could apply any, so applying one never cancels another.
    pub fn hits(&self) -> &[Hit<D::Vector>] {
        &self.state.combat.hits
    }

    /// The next of [`World::hits`], for a loop that changes the world. Its bodies may have been freed since the step.
    pub fn next_hit(&mut self) -> Option<Hit<D::Vector>> {
        self.state
            .combat
            .hits
            .get(self.state.combat.hits_read as usize)
            .copied()
            .inspect(|_| self.state.combat.hits_read += 1)
    }

    /// Sets the least and greatest X that a pushbox may reach. A game may move them every tick, with its camera.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a position is beyond [`MAX_POSITION`](crate::limits::MAX_POSITION), or the two are
    /// not in rising order.
    pub fn set_stage_walls(&mut self, stage_walls: Option<[Fx; 2]>) -> Result<(), Error> {
        WorldSettings { stage_walls, ..self.state.settings }
            .check()
            .map(|()| self.state.settings.stage_walls = stage_walls)
    }

    /// The same for Z, in 3D.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a position is beyond [`MAX_POSITION`](crate::limits::MAX_POSITION), or the two are
    /// not in rising order.
    pub fn set_stage_depth(&mut self, stage_depth: Option<[Fx; 2]>) -> Result<(), Error> {
        WorldSettings { stage_depth, ..self.state.settings }
            .check()
            .map(|()| self.state.settings.stage_depth = stage_depth)
    }
}
