//! A timer that counts ticks.

use godot::prelude::*;

use crate::stage::Stage;

const STOPPED: i64 = -1;
/// A wait of 0.1 s is a little over six ticks in binary, and must not take seven.
const ROUNDING_IN_TICKS: f64 = 1e-6;

/// A countdown that rolls back.
///
/// It is Godot's `Timer` for a match: it counts ticks, and emits `timeout` within one. Put it below a `DetSession`.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct DetTimer {
    /// The time to wait, in seconds. It is rounded up to whole ticks.
    #[export(range = (0.001, 4096.0, 0.001, or_greater, exp, suffix = "s"))]
    #[init(val = 1.0)]
    wait_time: f64,
    /// Whether it stops at its end, instead of starting again.
    #[export]
    one_shot: bool,
    /// Whether it starts when the match does, or when it is spawned.
    #[export]
    autostart: bool,
    /// Whether it is held where it is.
    #[var]
    paused: bool,
    /// The ticks that it has counted since it started, or -1 if it is stopped.
    #[var]
    #[init(val = STOPPED)]
    elapsed_ticks: i64,
    /// The seconds until `timeout`, or 0 if it is stopped.
    #[var(no_set, get = get_time_left)]
    time_left: PhantomVar<f64>,
    base: Base<Node>,
}

#[godot_api]
impl DetTimer {
    /// The time is up. It is emitted in a tick, so the handler may change the game.
    #[signal]
    fn timeout();

    /// Starts it, or starts it again. A `time_sec` above 0 replaces `wait_time`.
    #[func]
    fn start(&mut self, #[opt(default = -1.0)] time_sec: f64) {
        if time_sec > 0.0 {
            self.wait_time = time_sec;
        }
        self.elapsed_ticks = 0;
    }

    /// Stops it, without a `timeout`.
    #[func]
    fn stop(&mut self) {
        self.elapsed_ticks = STOPPED;
    }

    /// Whether it is stopped, or has not started.
    #[func]
    fn is_stopped(&self) -> bool {
        self.elapsed_ticks < 0
    }

    /// The seconds until `timeout`, or 0 if it is stopped.
    #[func]
    fn get_time_left(&self) -> f64 {
        let Some(tick_rate) = Stage::current().map(|stage| stage.tick_rate) else {
            return if self.is_stopped() { 0.0 } else { self.wait_time };
        };
        let ticks_left = if self.is_stopped() { 0 } else { self.ticks(tick_rate).saturating_sub(self.elapsed_ticks) };
        ticks_left.max(0) as f64 / f64::from(tick_rate)
    }
}

impl DetTimer {
    pub const STATE_VARIABLES: [&str; 4] = ["wait_time", "one_shot", "paused", "elapsed_ticks"];

    fn ticks(&self, tick_rate: u16) -> i64 {
        (self.wait_time * f64::from(tick_rate) - ROUNDING_IN_TICKS).ceil() as i64
    }

    pub fn enter_match(&mut self) {
        if self.autostart {
            self.elapsed_ticks = 0;
        }
    }

    pub fn count_tick(mut timer: Gd<Self>, tick_rate: u16) {
        let mut this = timer.bind_mut();
        if this.is_stopped() || this.paused {
            return;
        }
        this.elapsed_ticks = this.elapsed_ticks.saturating_add(1);
        if this.elapsed_ticks >= this.ticks(tick_rate) {
            this.elapsed_ticks = if this.one_shot { STOPPED } else { 0 };
            drop(this);
            timer.signals().timeout().emit();
        }
    }
}
