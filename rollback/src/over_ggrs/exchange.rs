//! Carries GGRS's messages between its session and the links, and what our own sessions say beside them.
//!
//! GGRS's timers run on the wall clock, and wait 200 ms before they send anything again. So timeouts, pings and repeats
//! are done here, on the session's clock.

use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::filter::{Body, Packet, from_bytes, to_bytes};
use super::fragments::{Fragment, Fragments};
use super::socket::Mailbox;
use crate::link::{
    Ack, Channel, Checksum, Chunk, DesyncDetector, GOODBYE_COPIES, Gauge, Incoming, LONGEST_SILENCE, Links,
    MAX_STATE_BYTES, Message, Pulse, Standing, StateSource, decode, encode,
};
use crate::timeline::{Ledger, Machines, SessionError};

/// How many of GGRS's pings may be unanswered, and for how long.
const MAX_PINGS: usize = 32;
const LONGEST_ROUND_TRIP: Duration = Duration::from_secs(10);
/// How far from the present a checksum may be, in frames. GGRS keeps those that it cannot compare.
const CHECKSUM_REACH: u32 = 512;

/// A payload between our own sessions.
#[derive(Serialize, Deserialize)]
enum Payload {
    Ggrs(Fragment),
    Status { sequence: u64, pulse: Pulse, check: Option<Checksum>, oldest: u32, ack: Ack },
    Chunk(Chunk),
    Goodbye,
}

/// A machine that this one's GGRS session talks to.
#[derive(Default)]
pub(super) struct Remote {
    pub(super) machine: usize,
    pub(super) last_heard: Duration,
    /// It is to be dropped, and nothing passes either way.
    pub(super) is_gone: bool,
    pub(super) is_dropped: bool,
    /// It has gone on to its next match.
    pub(super) has_moved_on: bool,
    /// What tells this run of it from any other. GGRS ignores those once it is running.
    magic: Option<u16>,
    /// The first frame of ours that it has not acknowledged, and the first of its own that GGRS lacks.
    pub(super) delivered: u32,
    pub(super) received: u32,
    /// Packets of inputs that GGRS has not answered. It may have taken a part of each, so `received` may be too low.
    pub(super) unanswered: u32,
    /// The first frame that GGRS has not sent it. GGRS forgets an acknowledgement of more.
    sent: u32,
    pub(super) gauge: Gauge,
    /// GGRS's last request or inputs, and when those were last sent.
    repeat: Option<(Vec<u8>, Duration)>,
    pings: VecDeque<(u128, Duration)>,
    fragments: Fragments,
    sequence: u64,
    oldest: u32,
    channel: Channel,
    desync: DesyncDetector,
}

/// What GGRS can take now.
#[derive(Clone, Copy)]
pub(super) struct Room {
    /// The first frame whose inputs would overflow its queues.
    pub(super) limit: u32,
    pub(super) frame: u32,
    pub(super) is_running: bool,
}

pub(super) struct Exchange {
    pub(super) ledger: Ledger,
    pub(super) links: Links,
    pub(super) mailbox: Mailbox,
    pub(super) remotes: Vec<Remote>,
    /// Whether all that it waits for have connected. GGRS hears nothing, and is not heard, until then.
    pub(super) has_begun: bool,
    sequence: u64,
    last_status: Duration,
}

fn frames_up_to(last: i32) -> u32 {
    last.saturating_add(1).max(0) as u32
}

impl Exchange {
    pub(super) fn new(ledger: Ledger, links: Links, machines: impl Iterator<Item = usize>) -> Self {
        let remotes = machines.map(|machine| Remote { machine, ..Remote::default() }).collect();
        let (mailbox, has_begun) = (Mailbox::default(), links.is_plain());
        Self { ledger, links, mailbox, remotes, has_begun, sequence: 0, last_status: Duration::ZERO }
    }

    pub(super) fn is_spectator(&self) -> bool {
        self.ledger.options.machine >= 2
    }

    /// Fills the mailbox with what has arrived and is safe.
    pub(super) fn receive(&mut self, room: Room) -> Result<(), SessionError> {
        let awaited: Machines = self.remotes.iter().map(|remote| remote.machine).collect();
        let members = if self.has_begun { awaited.with(self.ledger.options.machine) } else { Machines::default() };
        let standing = Standing { is_waiting: !self.has_begun, members };
        while let Some((machine, incoming)) = self.links.receive(standing, &mut self.ledger.events)? {
            let Some(index) = self.remotes.iter().position(|own| own.machine == machine && !own.is_gone) else {
                continue;
            };
            let is_sound = match incoming {
                Incoming::Payload(bytes) if self.links.is_plain() => self.on_message(index, &bytes, room),
                Incoming::Payload(bytes) => decode(&bytes).is_some_and(|payload| self.on_payload(index, payload, room)),
                Incoming::Gone => {
                    self.remotes[index].has_moved_on = true;
                    self.on_payload(index, Payload::Goodbye, room)
                }
            };
            match is_sound {
                true => self.remotes[index].last_heard = self.links.now,
                false => self.links.rejected_datagrams += 1,
            }
        }
        let is_missing = |machine: usize| machine < 2 || !self.links.kicked.contains(machine);
        if !self.has_begun && !awaited.without(self.links.accepted()).iter().any(is_missing) {
            self.has_begun = true;
            self.remotes.iter_mut().for_each(|remote| remote.last_heard = self.links.now);
        }
        Ok(())
    }

    fn on_payload(&mut self, index: usize, payload: Payload, room: Room) -> bool {
        let remote = &mut self.remotes[index];
        match payload {
            // Another run of the machine may yet take its place.
            _ if !self.has_begun => {}
            Payload::Ggrs(fragment) => {
                return remote.fragments.join(fragment).is_none_or(|bytes| self.on_message(index, &bytes, room));
            }
            Payload::Status { sequence, pulse, check, oldest, ack } if sequence > remote.sequence => {
                (remote.sequence, remote.oldest) = (sequence, oldest);
                remote.gauge.note_pulse(pulse, self.links.millis(), Some(room.frame));
                check.into_iter().for_each(|check| remote.desync.on_checksum(check));
                remote.channel.acknowledge(ack);
            }
            Payload::Status { .. } => {}
            Payload::Chunk(chunk) => {
                let messages = remote.channel.receive(chunk, MAX_STATE_BYTES);
                messages
                    .iter()
                    .filter_map(|bytes| Message::from_bytes(bytes))
                    .for_each(|own| remote.desync.on_message(&own));
            }
            Payload::Goodbye => remote.is_gone = true,
        }
        true
    }

    /// Passes one of GGRS's messages on to it, unless that would do harm. Returns false if it could not be honest.
    fn on_message(&mut self, index: usize, bytes: &[u8], room: Room) -> bool {
        let Some(mut packet) = from_bytes::<Packet>(bytes) else { return false };
        let (is_spectator, remote) = (self.is_spectator(), &mut self.remotes[index]);
        let is_player = remote.machine < 2;
        if !room.is_running && matches!(packet.body, Body::SyncReply(_)) {
            remote.magic = Some(packet.magic);
        } else if room.is_running && remote.magic != Some(packet.magic) {
            return false;
        }
        let mut acknowledge = |last| remote.delivered = remote.delivered.max(frames_up_to(last).min(remote.sent));
        match &mut packet.body {
            Body::Input(inputs) if !is_player || inputs.players.len() != self.ledger.queues.len() => return false,
            // Of two players, the other can only have dropped this one.
            Body::Input(inputs) if inputs.is_leaving || !is_spectator && inputs.players.iter().any(|own| own.0) => {
                remote.is_gone = true;
                return true;
            }
            Body::Input(inputs) => {
                if !inputs.trim_to(room.limit.try_into().unwrap_or(i32::MAX)) {
                    return false;
                }
                acknowledge(inputs.ack);
                remote.unanswered = remote.unanswered.saturating_add(1);
            }
            Body::InputAck(last) => acknowledge(*last),
            Body::QualityReply { pong } => {
                let sent =
                    remote.pings.iter().find(|(ping, _)| ping == pong).map(|(_, sent)| self.links.uptime - *sent);
                let Some(round_trip) = sent.filter(|&time| time < LONGEST_ROUND_TRIP) else { return true };
                if self.links.is_plain() {
                    remote.gauge.note_round_trip(round_trip);
                }
            }
            Body::ChecksumReport { frame, .. } => {
                let is_near = u32::try_from(*frame).is_ok_and(|frame| frame.abs_diff(room.frame) < CHECKSUM_REACH);
                if !(is_near && is_player && !is_spectator && self.links.is_plain()) {
                    return true;
                }
            }
            Body::SyncRequest(_) | Body::SyncReply(_) | Body::QualityReport { .. } | Body::KeepAlive => {}
        }
        self.mailbox.open().incoming.extend(from_bytes(&to_bytes(&packet)).map(|message| (remote.machine, message)));
        true
    }

    /// Sends what GGRS has put in the mailbox, and notes what that tells of its state.
    pub(super) fn send_mail(&mut self) {
        let outgoing = std::mem::take(&mut self.mailbox.open().outgoing);
        for (machine, bytes) in outgoing {
            let Some(index) = self.remotes.iter().position(|own| own.machine == machine) else { continue };
            let remote = &mut self.remotes[index];
            match from_bytes(&bytes).map(|Packet { body, .. }| body) {
                Some(Body::Input(inputs)) => {
                    (remote.unanswered, remote.sent) = (0, remote.sent.max(inputs.end()));
                    (remote.received, remote.repeat) =
                        (frames_up_to(inputs.ack), Some((bytes.clone(), self.links.now)));
                }
                Some(Body::SyncRequest(_)) => remote.repeat = Some((bytes.clone(), self.links.now)),
                Some(Body::InputAck(last)) => {
                    (remote.received, remote.unanswered) = (frames_up_to(last), remote.unanswered.saturating_sub(1));
                }
                Some(Body::QualityReport { ping, .. }) => {
                    remote.pings.drain(..(remote.pings.len() + 1).saturating_sub(MAX_PINGS));
                    remote.pings.push_back((ping, self.links.uptime));
                }
                _ => {}
            }
            self.send_message(index, &bytes);
        }
    }

    fn send_message(&mut self, index: usize, bytes: &[u8]) {
        let remote = &mut self.remotes[index];
        if remote.is_gone || !self.has_begun {
            return;
        }
        if self.links.is_plain() {
            return self.links.send(remote.machine, bytes);
        }
        for fragment in remote.fragments.split(bytes) {
            self.links.send(remote.machine, &encode(&Payload::Ggrs(fragment)));
        }
    }

    /// Repeats what may have been lost, and gives each machine a status.
    pub(super) fn speak(&mut self, frame: u32, has_ticked: bool) {
        let now = self.links.now;
        for index in 0..self.remotes.len() {
            if let Some((bytes, _)) = self.remotes[index].repeat.take_if(|(_, sent)| now - *sent >= LONGEST_SILENCE) {
                self.send_message(index, &bytes);
                self.remotes[index].repeat = Some((bytes, now));
            }
        }
        if self.links.is_plain() || !has_ticked && now - self.last_status < LONGEST_SILENCE {
            return;
        }
        (self.last_status, self.sequence) = (now, self.sequence + 1);
        let hashes = &self.ledger.hashes;
        for remote in self.remotes.iter_mut().filter(|remote| !remote.is_gone) {
            let status = Payload::Status {
                sequence: self.sequence,
                pulse: remote.gauge.pulse(self.links.millis(), frame),
                check: Checksum::new(hashes, remote.oldest, hashes.last()),
                oldest: hashes.first(),
                ack: remote.channel.ack(),
            };
            self.links.send(remote.machine, &encode(&status));
            for chunk in remote.channel.due(now, remote.gauge.ping.unwrap_or_default()) {
                self.links.send(remote.machine, &encode(&Payload::Chunk(chunk)));
            }
        }
    }

    pub(super) fn say_goodbye_to(&mut self, machine: usize) {
        if !self.links.is_plain() && self.has_begun {
            (0..GOODBYE_COPIES).for_each(|_| self.links.send(machine, &encode(&Payload::Goodbye)));
        }
    }

    pub(super) fn trace_desyncs(&mut self, states: StateSource<'_>) {
        for Remote { machine, is_gone, desync, channel, .. } in &mut self.remotes {
            // The frames that one of the two plays after a drop are its own.
            let finding = if *is_gone {
                desync.conclude(*machine)
            } else {
                desync.poll(*machine, &self.ledger.hashes, states, channel)
            };
            self.ledger.findings.extend(finding);
        }
    }
}
