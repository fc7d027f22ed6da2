//! What is known of one other machine.

use std::time::Duration;

use super::channel::Channel;
use super::datagram::{Incarnation, Stage, Status};
use super::desync::DesyncDetector;

/// Leads are in frames times this, so that their average keeps its fraction.
pub(super) const LEAD_SCALE: i32 = 256;
/// A larger lead, in frames, says no more.
const MAX_LEAD: i64 = 256;
/// An average moves this fraction of the way to each new reading, which evens out jitter.
const LEAD_SMOOTHING: i32 = 16;
const PING_SMOOTHING: u32 = 8;
const MAX_PING: Duration = Duration::from_secs(10);

/// Times are on the session's clock.
#[derive(Default)]
pub(super) struct Peer {
    /// `None` until its handshake is accepted.
    pub(super) incarnation: Option<Incarnation>,
    /// Whether it has accepted ours.
    pub(super) knows_us: bool,
    /// Whether it was refused, and is owed our handshake so that it can say why.
    pub(super) is_owed_handshake: bool,
    pub(super) was_refused: bool,
    pub(super) last_heard: Option<Duration>,
    /// When it last spoke as a member that counts this machine as one.
    pub(super) last_cooperated: Duration,
    /// Since when it has suspected a machine that this one does not.
    pub(super) accusing_since: Option<Duration>,
    pub(super) status: Option<Status>,
    /// When `status` came, in the milliseconds that datagrams carry.
    status_time: u32,
    pub(super) ping: Option<Duration>,
    pub(super) our_lead: i32,
    pub(super) was_sent_state: bool,
    pub(super) channel: Channel,
    pub(super) desync: DesyncDetector,
}

impl Peer {
    pub(super) fn new(incarnation: Incarnation, now: Duration) -> Self {
        Self { incarnation: Some(incarnation), last_heard: Some(now), last_cooperated: now, ..Self::default() }
    }

    pub(super) fn was_heard_within(&self, span: Duration, now: Duration) -> bool {
        self.last_heard.is_some_and(|heard| now - heard <= span)
    }

    pub(super) fn stage(&self) -> Option<Stage> {
        self.status.as_ref().map(|status| status.stage)
    }

    /// The first frame for which it is known to lack a player's input.
    pub(super) fn has(&self, player: usize) -> u32 {
        self.status.as_ref().map_or(0, |status| status.has[player])
    }

    /// Returns false for a status older than the last.
    pub(super) fn note_status(&mut self, status: Status, millis: u32, our_frame: u32) -> bool {
        if self.status.as_ref().is_some_and(|last| last.sequence >= status.sequence) {
            return false;
        }
        if let Some(echo) = status.echo {
            let reading = Duration::from_millis((millis.wrapping_sub(echo) as i32).max(0) as u64).min(MAX_PING);
            self.ping =
                Some(self.ping.map_or(reading, |ping| (ping * (PING_SMOOTHING - 1) + reading) / PING_SMOOTHING));
        }
        if matches!(status.stage, Stage::Playing { .. }) {
            let lead = (i64::from(our_frame) - i64::from(status.frame)).clamp(-MAX_LEAD, MAX_LEAD) as i32;
            self.our_lead += (lead * LEAD_SCALE - self.our_lead) / LEAD_SMOOTHING;
        }
        self.channel.acknowledge(status.ack);
        self.status = Some(status);
        self.status_time = millis;
        true
    }

    pub(super) fn echo(&self, millis: u32) -> Option<u32> {
        self.status.as_ref().map(|status| status.time.wrapping_add(millis.wrapping_sub(self.status_time)))
    }

    /// How far this machine is ahead of it, in frames times [`LEAD_SCALE`]. Latency is in both leads, and cancels.
    pub(super) fn lead_over(&self) -> Option<i32> {
        let limit = MAX_LEAD as i32 * LEAD_SCALE;
        self.status.as_ref().map(|status| (self.our_lead - status.lead.clamp(-limit, limit)) / 2)
    }
}
