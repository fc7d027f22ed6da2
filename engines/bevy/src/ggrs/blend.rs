//! Estimates how far the present is past the last tick, which `bevy_ggrs` keeps to itself.

use std::time::Duration;

use detsim::fixmath::Fx;

/// Follows `bevy_ggrs`'s accumulator. Holding the estimate within one tick pulls it into phase, also after a stall.
#[derive(Default)]
pub(super) struct Blend {
    frame: i32,
    /// In ticks, from 0 to 1.
    overstep: f64,
}

impl Blend {
    /// Takes in one drawn frame, at whose end the game is at `frame`.
    pub(super) fn advance(&mut self, elapsed: Duration, frame: i32, ticks_per_second: usize) {
        let played = f64::from(frame) - f64::from(std::mem::replace(&mut self.frame, frame));
        let due = elapsed.as_secs_f64() * ticks_per_second as f64;
        self.overstep = (self.overstep + due - played).clamp(0.0, 1.0);
    }

    /// The blend for render poses.
    pub(super) fn alpha(&self) -> Fx {
        Fx::from_f64(self.overstep).unwrap_or(Fx::ONE)
    }
}
