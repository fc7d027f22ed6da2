//! How a session is set up.

use std::fmt;
use std::time::Duration;

use crate::timeline::{MAX_PLAYERS, SessionError};

/// The most machines in a match, spectators included.
pub const MAX_MACHINES: usize = 16;
/// The largest prediction window, and the largest input delay, in frames.
pub const MAX_WINDOW: u32 = 48;
/// Frames of prediction beyond the latency, for a run of lost packets and for peers that are not quite in step.
const WINDOW_SLACK: u32 = 6;
pub(crate) const MAX_VERSION_BYTES: usize = 64;

/// How a session is set up. All machines must agree on `seats`, `tick_rate`, `game_version` and `match_key`.
#[derive(Clone)]
#[non_exhaustive]
pub struct SessionOptions {
    /// This machine's number, from 0 to 15. One that has no seat is a spectator.
    pub machine: usize,
    /// The machine of each of 1 to 4 players. `[0, 0, 1]` puts the first two at one machine. No number may be skipped.
    pub seats: Vec<usize>,
    /// Ticks in a second, from 1 to 1,000. 60 by default.
    pub tick_rate: u16,
    /// The game's own version, in at most 64 bytes. Empty by default.
    pub game_version: String,
    /// A random secret for this match alone, from the lobby. Datagrams made without it are ignored. It does not encrypt.
    pub match_key: Option<[u8; 32]>,
    /// How many frames to run ahead of the others' inputs before stalling, up to 48. 0 never predicts. 8 by default.
    pub prediction_window: u32,
    /// How many frames late local inputs take effect, up to 48. Each saves the others one of rollback. 0 by default.
    pub input_delay: u32,
    /// How long a machine may be silent before it is dropped; at least 100 ms. 5 s by default.
    pub timeout: Duration,
    /// How many confirmed states to keep for desync reports and joiners, from 64 to 2,000. 180 by default.
    pub history: u32,
    /// How many frames a rollback may move an effect without its being cancelled, up to 48. 3 by default.
    pub effect_slack: u32,
    /// Reads a clock, for [`SessionStats::resimulation_time`](crate::SessionStats) alone. By default it is the
    /// system's, and in a browser it stands still.
    pub stopwatch: fn() -> Duration,
}

fn system_stopwatch() -> Duration {
    static START: std::sync::OnceLock<std::time::Instant> = std::sync::OnceLock::new();
    if cfg!(target_os = "unknown") { Duration::ZERO } else { START.get_or_init(std::time::Instant::now).elapsed() }
}

impl SessionOptions {
    /// The defaults, for a match with one player at each of the first `players` machines.
    pub fn new(machine: usize, players: usize) -> Self {
        Self {
            machine,
            seats: (0..players.min(MAX_PLAYERS + 1)).collect(),
            tick_rate: 60,
            game_version: String::new(),
            match_key: None,
            prediction_window: 8,
            input_delay: 0,
            timeout: Duration::from_secs(5),
            history: 180,
            effect_slack: 3,
            stopwatch: system_stopwatch,
        }
    }

    /// Sets a prediction window, from 8 to 48, that rarely stalls at this one-way latency, jitter included.
    #[must_use]
    pub fn for_latency(self, one_way: Duration) -> Self {
        let ticks = (one_way.as_micros() * u128::from(self.tick_rate)).div_ceil(1_000_000).min(MAX_WINDOW.into());
        Self { prediction_window: (ticks as u32 + WINDOW_SLACK).clamp(8, MAX_WINDOW), ..self }
    }

    /// How many machines have players. They come first.
    pub(crate) fn playing_machines(&self) -> usize {
        self.seats.iter().max().map_or(0, |last| last + 1)
    }

    pub(crate) fn check(&self) -> Result<(), SessionError> {
        let follows_another = |&machine: &usize| machine == 0 || self.seats.contains(&(machine - 1));
        let rules = [
            ((1..=MAX_PLAYERS).contains(&self.seats.len()), "there must be from 1 to 4 players"),
            (self.seats.iter().all(follows_another), "seats must number their machines from 0, skipping none"),
            (self.machine < MAX_MACHINES, "machine must be less than 16"),
            ((1..=1000).contains(&self.tick_rate), "tick_rate must be from 1 to 1,000"),
            (self.game_version.len() <= MAX_VERSION_BYTES, "game_version must be at most 64 bytes"),
            (self.prediction_window <= MAX_WINDOW, "prediction_window must be at most 48"),
            (self.input_delay <= MAX_WINDOW, "input_delay must be at most 48"),
            (self.timeout >= Duration::from_millis(100), "timeout must be at least 100 ms"),
            ((64..=2000).contains(&self.history), "history must be from 64 to 2,000"),
            (self.effect_slack <= MAX_WINDOW, "effect_slack must be at most 48"),
        ];
        match rules.into_iter().find(|(holds, _)| !holds) {
            Some((_, broken)) => Err(SessionError::InvalidOptions(broken)),
            None => Ok(()),
        }
    }
}

/// It leaves out the match key, which is a secret.
impl fmt::Debug for SessionOptions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("SessionOptions")
            .field("machine", &self.machine)
            .field("seats", &self.seats)
            .field("tick_rate", &self.tick_rate)
            .field("game_version", &self.game_version)
            .field("prediction_window", &self.prediction_window)
            .field("input_delay", &self.input_delay)
            .field("timeout", &self.timeout)
            .field("history", &self.history)
            .field("effect_slack", &self.effect_slack)
            .finish_non_exhaustive()
    }
}
