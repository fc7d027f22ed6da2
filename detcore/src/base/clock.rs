//! Turns frames of any length into fixed ticks.

use core::time::Duration;

use detsim_fixmath::Fx;

/// Time is banked in nanoseconds times the tick rate, so that a tick is exactly this much.
const TICK: u64 = 1_000_000_000;

/// A frame this many nanoseconds short of a tick still runs it, since 1/60 s is no whole number of them.
const GRACE_NANOS: u64 = 1_000;

const LONGEST_FRAME: Duration = Duration::from_millis(250);

const MAX_TICKS_PER_FRAME: u32 = 5;

/// What a [`Clock`] does when ticks fall behind. No choice changes the result of a tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Overload {
    /// Runs at most five ticks in a frame, and drops the rest.
    #[default]
    Drop,
    /// Runs every banked tick.
    CatchUp,
    /// Runs every banked tick, but only one in a frame while a tick costs more than it lasts.
    SlowMotion,
    /// For networked play: never drops a tick, however long the frame, and ignores the budget.
    Networked,
}

/// Says how many fixed ticks each frame should run. It is not part of the state, and never reads the time itself.
///
/// ```
/// # use core::time::Duration;
/// let mut clock = detsim_core::Clock::new(60);
/// let mut ticks = 0;
/// clock.begin_frame(Duration::from_millis(40));
/// while clock.next_tick() {
///     ticks += 1;
/// }
/// assert_eq!((ticks, clock.alpha()), (2, detsim_fixmath::fx!(0.4)));
/// ```
#[derive(Clone, Debug)]
pub struct Clock {
    tick_rate: u64,
    banked: u64,
    overload: Overload,
    budget: Option<Duration>,
    paused: bool,
    ticks_this_frame: u32,
    spent_this_frame: Duration,
    last_tick_cost: Duration,
    dropped_ticks: u64,
}

impl Clock {
    /// A clock for this many ticks in a second; 0 counts as 1.
    pub fn new(tick_rate: u16) -> Self {
        Self {
            tick_rate: tick_rate.max(1).into(),
            banked: 0,
            overload: Overload::Drop,
            budget: None,
            paused: false,
            ticks_this_frame: 0,
            spent_this_frame: Duration::ZERO,
            last_tick_cost: Duration::ZERO,
            dropped_ticks: 0,
        }
    }

    /// Chooses what happens when ticks fall behind.
    pub fn set_overload(&mut self, overload: Overload) {
        self.overload = overload;
    }

    /// Limits the time that a frame's ticks may take; 12 ms suits most games. The first tick always runs.
    pub fn set_budget(&mut self, budget: Option<Duration>) {
        self.budget = budget;
    }

    /// While paused, no time is banked, no tick runs and [`Clock::alpha`] holds.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }

    /// Whether it is paused.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Banks the time since the last frame: at most a quarter of a second, unless it is networked.
    pub fn begin_frame(&mut self, elapsed: Duration) {
        (self.ticks_this_frame, self.spent_this_frame) = (0, Duration::ZERO);
        if !self.paused {
            let elapsed = if self.overload == Overload::Networked { elapsed } else { elapsed.min(LONGEST_FRAME) };
            let nanos = u64::try_from(elapsed.as_nanos()).unwrap_or(u64::MAX);
            self.banked = self.banked.saturating_add(nanos.saturating_mul(self.tick_rate));
        }
    }

    /// Whether to run another tick in this frame.
    pub fn next_tick(&mut self) -> bool {
        let due = self.banked.saturating_add(GRACE_NANOS * self.tick_rate) / TICK;
        if self.paused || due == 0 {
            return false;
        }
        let runs = self.ticks_this_frame == 0 || self.allows_another_tick();
        let taken = if runs { 1 } else { due };
        self.banked = self.banked.saturating_sub(taken * TICK);
        if runs {
            self.ticks_this_frame = self.ticks_this_frame.saturating_add(1);
        } else {
            self.dropped_ticks += due;
        }
        runs
    }

    fn allows_another_tick(&self) -> bool {
        let fits = self.budget.is_none_or(|budget| self.spent_this_frame.saturating_add(self.last_tick_cost) <= budget);
        match self.overload {
            Overload::Drop => fits && self.ticks_this_frame < MAX_TICKS_PER_FRAME,
            Overload::CatchUp => fits,
            Overload::SlowMotion => fits && self.last_tick_cost <= Duration::from_nanos(TICK / self.tick_rate),
            Overload::Networked => true,
        }
    }

    /// Tells the clock how long the tick just run took. Only the budget and slow motion need it.
    pub fn record_tick_cost(&mut self, cost: Duration) {
        (self.last_tick_cost, self.spent_this_frame) = (cost, self.spent_this_frame.saturating_add(cost));
    }

    /// How far the present is past the last tick, from 0 to 1: the blend for render poses.
    pub fn alpha(&self) -> Fx {
        Fx::from_ratio(self.banked.min(TICK) as i32, TICK as i32)
    }

    /// How many banked ticks have been dropped so far.
    pub fn dropped_ticks(&self) -> u64 {
        self.dropped_ticks
    }
}
