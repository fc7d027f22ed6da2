//! What is known of one other machine.

use std::time::Duration;

use super::datagram::{Incarnation, Stage, Status};
use super::feed::Feed;
use crate::link::{Channel, DesyncDetector, Gauge};
use crate::timeline::MAX_PLAYERS;

/// Times are on the session's clock.
#[derive(Default)]
pub(super) struct Peer {
    /// `None` until it has said hello.
    pub(super) incarnation: Option<Incarnation>,
    /// Whether it has heard ours.
    pub(super) knows_us: bool,
    pub(super) last_heard: Option<Duration>,
    /// When it last spoke as a member that counts this machine as one.
    pub(super) last_cooperated: Duration,
    /// Since when it has suspected a machine that this one does not.
    pub(super) accusing_since: Option<Duration>,
    pub(super) status: Option<Status>,
    /// Whether its inputs counted, as of that status.
    pub(super) gives_inputs: bool,
    /// Whether this machine has ruled that it must give up its match.
    pub(super) must_yield: bool,
    pub(super) was_sent_state: bool,
    /// Whether it has asked for a state to recover with, or been asked for one.
    pub(super) wants_state: bool,
    pub(super) was_asked_for_state: bool,
    pub(super) gauge: Gauge,
    /// By player.
    pub(super) feeds: [Feed; MAX_PLAYERS],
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

    pub(super) fn note_status(&mut self, status: Status, millis: u32, our_frame: u32) {
        let is_playing = matches!(status.stage, Stage::Playing { .. });
        self.gauge.note_pulse(status.pulse, millis, is_playing.then_some(our_frame));
        self.channel.acknowledge(status.ack);
        self.status = Some(status);
    }
}
