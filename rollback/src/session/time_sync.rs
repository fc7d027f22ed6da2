//! Turns elapsed time into ticks, a little faster or slower to stay level with the other machines.

use std::time::Duration;

use detsim_fixmath::{Fx, fx};

/// Time is accumulated in nanoseconds times the tick rate, so that a tick is exactly this much.
const TICK: u64 = 1_000_000_000;
/// A frame this many nanoseconds short of a tick still runs it, since 1/60 s is no whole number of them.
const GRACE_NANOS: u64 = 1_000;
/// A smaller lead, in frames, is noise.
const LEAD_TOLERATED: Fx = fx!(0.75);
/// The percentage by which time slows for each frame of lead, and its limit, which is too little to see.
const PERCENT_PER_FRAME: i32 = 1;
const MAX_PERCENT: i32 = 8;

pub(crate) struct TimeSync {
    tick_rate: u64,
    accumulated: u64,
}

impl TimeSync {
    pub(crate) fn new(tick_rate: u16) -> Self {
        Self { tick_rate: tick_rate.into(), accumulated: 0 }
    }

    pub(crate) fn accumulate(&mut self, elapsed: Duration, frames_ahead: Fx) {
        let lead = if frames_ahead.abs() > LEAD_TOLERATED { frames_ahead } else { Fx::ZERO };
        let percent = 100 - (lead.round().to_int().saturating_mul(PERCENT_PER_FRAME)).clamp(-MAX_PERCENT, MAX_PERCENT);
        let time = elapsed.as_nanos() * u128::from(self.tick_rate) * percent as u128 / 100;
        self.accumulated = self.accumulated.saturating_add(time.try_into().unwrap_or(u64::MAX));
    }

    /// Takes the ticks that are due, up to `most`. The rest stay accumulated.
    pub(crate) fn take(&mut self, most: u32) -> u32 {
        let due = (self.accumulated.saturating_add(GRACE_NANOS * self.tick_rate) / TICK).min(most.into());
        self.accumulated = self.accumulated.saturating_sub(due * TICK);
        due as u32
    }

    /// Gives up the whole ticks that are accumulated.
    pub(crate) fn discard_due(&mut self) {
        self.accumulated %= TICK;
    }

    pub(crate) fn alpha(&self) -> Fx {
        Fx::from_ratio(self.accumulated.min(TICK) as i32, TICK as i32)
    }
}
