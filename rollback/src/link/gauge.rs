//! Measures the round trip to one other machine, how far ahead of it this one is, and its silences.

use std::time::Duration;

use detsim_fixmath::Fx;
use serde::{Deserialize, Serialize};

use crate::timeline::Event;

/// Leads are in frames times this, so that their average keeps its fraction.
const LEAD_SCALE: i32 = 256;
/// A larger lead, in frames, says no more.
const MAX_LEAD: i32 = 256;
/// An average moves this fraction of the way to each new reading, which evens out jitter.
const LEAD_SMOOTHING: i32 = 16;
const PING_SMOOTHING: u32 = 8;
const MAX_PING: Duration = Duration::from_secs(10);
/// A longer silence is an interruption.
const LONGEST_HICCUP: Duration = Duration::from_millis(500);

/// What each status says of its sender's time.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Pulse {
    /// The sender's clock, in milliseconds.
    pub(crate) time: u32,
    /// The receiver's last `time`, plus how long the sender has held it.
    pub(crate) echo: Option<u32>,
    pub(crate) frame: u32,
    /// How far the sender seems to itself to be ahead of the receiver, latency included.
    pub(crate) lead: i32,
}

#[derive(Default)]
pub(crate) struct Gauge {
    /// With when it came.
    last: Option<(Pulse, u32)>,
    pub(crate) ping: Option<Duration>,
    pub(crate) jitter: Duration,
    our_lead: i32,
    is_interrupted: bool,
}

impl Gauge {
    pub(crate) fn pulse(&self, millis: u32, frame: u32) -> Pulse {
        let echo = self.last.map(|(pulse, came)| pulse.time.wrapping_add(millis.wrapping_sub(came)));
        Pulse { time: millis, echo, frame, lead: self.our_lead }
    }

    /// `our_frame` is `None` unless the two are playing together.
    pub(crate) fn note_pulse(&mut self, pulse: Pulse, millis: u32, our_frame: Option<u32>) {
        if let Some(echo) = pulse.echo {
            self.note_round_trip(Duration::from_millis((millis.wrapping_sub(echo) as i32).max(0) as u64));
        }
        if let Some(frame) = our_frame {
            let lead = (i64::from(frame) - i64::from(pulse.frame)).clamp((-MAX_LEAD).into(), MAX_LEAD.into()) as i32;
            self.our_lead += (lead * LEAD_SCALE - self.our_lead) / LEAD_SMOOTHING;
        }
        self.last = Some((pulse, millis));
    }

    pub(crate) fn note_round_trip(&mut self, reading: Duration) {
        let smoothed = |mean: Duration, new: Duration| (mean * (PING_SMOOTHING - 1) + new) / PING_SMOOTHING;
        let reading = reading.min(MAX_PING);
        let ping = self.ping.unwrap_or(reading);
        (self.ping, self.jitter) = (Some(smoothed(ping, reading)), smoothed(self.jitter, ping.abs_diff(reading)));
    }

    /// How long its datagrams take to come, unless they are unusually slow.
    pub(crate) fn latency(&self) -> Option<Duration> {
        self.ping.map(|ping| ping / 2 + self.jitter * 2)
    }

    /// Its frame, as last heard.
    pub(crate) fn frame(&self) -> u32 {
        self.last.map_or(0, |(pulse, _)| pulse.frame)
    }

    /// How many frames this machine is ahead of it. Latency is in both leads, and cancels.
    pub(crate) fn frames_ahead(&self) -> Option<Fx> {
        let limit = MAX_LEAD * LEAD_SCALE;
        self.last.map(|(pulse, _)| Fx::from_ratio(self.our_lead - pulse.lead.clamp(-limit, limit), 2 * LEAD_SCALE))
    }

    /// Tells when a silence has become an interruption, and when that is over.
    pub(crate) fn watch(&mut self, machine: usize, silence: Duration, timeout: Duration) -> Option<Event> {
        let is_interrupted = silence > LONGEST_HICCUP.min(timeout / 2);
        match (std::mem::replace(&mut self.is_interrupted, is_interrupted), is_interrupted) {
            (false, true) => Some(Event::Interrupted { machine, time_left: timeout.saturating_sub(silence) }),
            (true, false) => Some(Event::Resumed { machine }),
            _ => None,
        }
    }

    /// For a machine that is no longer waited for.
    pub(crate) fn stop_watching(&mut self) {
        self.is_interrupted = false;
    }
}
