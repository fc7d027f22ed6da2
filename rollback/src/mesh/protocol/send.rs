//! Sends each machine one status in each tick, with all the inputs that it has not acknowledged.

use std::time::Duration;

use super::datagram::{Body, Datagram, Inputs, Stage, Status};
use super::desync::Checksum;
use super::{Mesh, RECENT};
use crate::mesh::MAX_MACHINES;

/// What is left of a datagram beside the largest status.
const INPUT_BUDGET_BYTES: usize = 840;
/// A machine that does not answer is called once in this many ticks.
const TICKS_BETWEEN_CALLS: u64 = 6;
/// However slow the tick rate, a machine speaks this often.
const LONGEST_SILENCE: Duration = Duration::from_millis(33);
/// A goodbye is not acknowledged. If every copy is lost, the others wait for the timeout.
const GOODBYE_COPIES: usize = 3;

impl Mesh {
    /// Speaks to every machine, if a tick has come due or it has been silent for too long.
    pub(crate) fn send(&mut self, frame: u32, has_ticked: bool) {
        self.frame = frame;
        if !has_ticked && self.now - self.last_sent < LONGEST_SILENCE {
            return;
        }
        let is_time_to_call = self.sequence.is_multiple_of(TICKS_BETWEEN_CALLS);
        self.last_sent = self.now;
        self.sequence += 1;
        for machine in (0..MAX_MACHINES).filter(|&machine| machine != self.options.machine).collect::<Vec<_>>() {
            let is_wanted = machine < self.options.playing_machines();
            let peer = &self.peers[machine];
            let is_there = peer.was_heard_within(self.options.timeout, self.now) || self.trusted().contains(machine);
            let speaks = is_there || (is_wanted && is_time_to_call);
            // One that has fallen silent may have restarted, and would then not know of this machine.
            let may_not_know_us = !peer.knows_us || (is_time_to_call && !peer.was_heard_within(RECENT, self.now));
            if std::mem::take(&mut self.peers[machine].is_owed_handshake) || (speaks && may_not_know_us) {
                self.send_to(machine, Body::Hello(self.handshake.clone()));
            }
            if speaks && self.peers[machine].incarnation.is_some() {
                self.send_to(machine, Body::Status(Box::new(self.status_for(machine)), self.inputs_for(machine)));
            }
            let peer = &mut self.peers[machine];
            if peer.was_heard_within(RECENT, self.now) {
                for chunk in peer.channel.due(self.now, peer.ping.unwrap_or_default()) {
                    self.send_to(machine, Body::Chunk(chunk));
                }
            }
        }
    }

    pub(crate) fn send_goodbye(&mut self) {
        for machine in self.partners().iter() {
            (0..GOODBYE_COPIES).for_each(|_| self.send_to(machine, Body::Goodbye));
        }
    }

    pub(super) fn send_to(&mut self, machine: usize, body: Body) {
        let datagram = Datagram { sender: self.incarnation, receiver: self.peers[machine].incarnation, body };
        self.transport.send(machine, &self.authenticator.encode(self.options.machine, machine, &datagram));
    }

    pub(super) fn status_for(&self, machine: usize) -> Status {
        let peer = &self.peers[machine];
        let is_heard = |other: &usize| {
            self.peers[*other].status.is_some() && self.peers[*other].was_heard_within(RECENT, self.now)
        };
        let their_oldest = peer.status.as_ref().filter(|_| self.is_under_way()).map(|status| status.oldest);
        Status {
            sequence: self.sequence,
            time: self.millis(),
            echo: peer.echo(self.millis()),
            stage: self.stage,
            hears: (0..MAX_MACHINES).filter(is_heard).collect(),
            frame: self.frame,
            lead: peer.our_lead,
            has: std::array::from_fn(|player| self.queues.get(player).map_or(0, |queue| queue.end())),
            oldest: self.hashes.first(),
            agreed: self.agreed,
            check: their_oldest.and_then(|oldest| Checksum::new(&self.hashes, oldest, self.checkable_by(machine))),
            ack: peer.channel.ack(),
        }
    }

    /// The newest frame whose hash is worth sending to a machine. A follower outlives a source that drops, and with it
    /// any frames that only the source had.
    fn checkable_by(&self, machine: usize) -> u32 {
        if self.partners().contains(machine) { self.hashes.last() } else { self.hashes.last().min(self.agreed) }
    }

    fn inputs_for(&self, machine: usize) -> Vec<Inputs> {
        let Stage::Playing { roster, suspects } = self.stage else { return Vec::new() };
        let peer = &self.peers[machine];
        let us = self.options.machine;
        let is_partner = self.partners().contains(machine);
        let frames_to_send = |(player, &seat): (usize, &usize)| {
            let (start, end) = (peer.has(player), self.queues[player].end());
            let is_hosted = roster.member(seat).is_none_or(|member| start < member.first_frame);
            let is_ours = seat == us || (is_hosted && usize::from(roster.host) == us);
            // While a machine is suspected, everyone passes on everything, since it may have reached only some.
            let end = match is_partner {
                true if is_ours || !suspects.is_empty() => end,
                false if self.feeds(machine) => end.min(self.agreed),
                _ => 0,
            };
            (start < end).then_some((player, start..end))
        };
        let wanted: Vec<_> = self.options.seats.iter().enumerate().filter_map(frames_to_send).collect();
        let budget = INPUT_BUDGET_BYTES / wanted.len().max(1);
        let encode = |(player, frames): (usize, std::ops::Range<u32>)| Inputs {
            player: player as u8,
            start: frames.start,
            runs: self.queues[player].encode(frames, budget),
        };
        wanted.into_iter().map(encode).collect()
    }
}
