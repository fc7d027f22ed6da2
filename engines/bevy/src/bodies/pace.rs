//! Notices when a game plays ticks without stepping its world, as in a pause or a freeze after a hit.

use detsim::fixmath::Fx;

use super::Moment;

/// Blending such a world would draw its last step over and over, and every moving body would shake.
#[derive(Default)]
pub(crate) struct Pace {
    last: Moment,
    stands_still: bool,
}

impl Pace {
    /// Call it once for each drawn frame.
    pub(super) fn observe(&mut self, now: Moment) {
        let last = std::mem::replace(&mut self.last, now);
        self.stands_still = now.tick == last.tick && (self.stands_still || now.frame != last.frame);
    }

    /// The blend between the world's last two steps, given that between the game's last two frames.
    pub(crate) fn blend(&self, alpha: Fx) -> Fx {
        if self.stands_still { Fx::ONE } else { alpha }
    }
}
