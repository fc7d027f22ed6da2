//! Sends each machine one status in each tick, with all the inputs that it has not acknowledged.

use super::Mesh;
use super::datagram::{Body, Datagram, Inputs, Stage, Status};
use super::feed::SPAN_BYTES;
use crate::link::{Checksum, GOODBYE_COPIES, LONGEST_SILENCE, RECENT, encode};
use crate::timeline::MAX_MACHINES;

/// What a span takes beside its runs.
const SPAN_HEADER_BYTES: usize = 9;
/// What is left of a datagram beside the largest status.
const INPUT_BUDGET_BYTES: usize = SPAN_BYTES + SPAN_HEADER_BYTES;
/// A machine that does not answer is called once in this many ticks.
const TICKS_BETWEEN_CALLS: u64 = 6;

impl Mesh {
    /// Speaks to every machine, if a tick has come due or it has been silent for too long.
    pub(crate) fn send(&mut self, frame: u32, has_ticked: bool) {
        self.frame = frame;
        if !has_ticked && self.links.now - self.last_sent < LONGEST_SILENCE {
            return;
        }
        let is_time_to_call = self.sequence.is_multiple_of(TICKS_BETWEEN_CALLS);
        self.last_sent = self.links.now;
        self.sequence += 1;
        let us = self.ledger.options.machine;
        for machine in (0..MAX_MACHINES).filter(|&machine| machine != us) {
            let is_wanted = machine < self.ledger.options.playing_machines();
            let peer = &self.peers[machine];
            let is_there =
                peer.was_heard_within(self.ledger.options.timeout, self.links.now) || self.trusted().contains(machine);
            // Before the match, each tick that it waits would hold up the start.
            let speaks = is_there || is_wanted && (is_time_to_call || self.stage == Stage::Waiting);
            // One that has fallen silent may have restarted, and would then not know of this machine.
            let may_not_know_us = !peer.knows_us || (is_time_to_call && !peer.was_heard_within(RECENT, self.links.now));
            if speaks && may_not_know_us {
                self.send_to(machine, Body::Hello);
            }
            if speaks && self.peers[machine].incarnation.is_some() {
                self.send_status(machine);
            }
            let peer = &mut self.peers[machine];
            if peer.was_heard_within(RECENT, self.links.now) {
                for chunk in peer.channel.due(self.links.now, peer.gauge.ping.unwrap_or_default()) {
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

    fn send_to(&mut self, machine: usize, body: Body) {
        let datagram = Datagram { sender: self.incarnation, receiver: self.peers[machine].incarnation, body };
        self.links.send(machine, &encode(&datagram));
    }

    /// Sends a status with as many inputs as fit, and the rest after it.
    fn send_status(&mut self, machine: usize) {
        let (mut spans, mut status) = (self.inputs_for(machine), Some(Box::new(self.status_for(machine))));
        while status.is_some() || !spans.is_empty() {
            let sizes = spans.iter().scan(0, |sum, span| {
                *sum += span.runs.len() + SPAN_HEADER_BYTES;
                Some(*sum)
            });
            let rest = spans.split_off(sizes.take_while(|&size| size <= INPUT_BUDGET_BYTES).count());
            let inputs = std::mem::replace(&mut spans, rest);
            self.send_to(
                machine,
                if let Some(status) = status.take() { Body::Status(status, inputs) } else { Body::Inputs(inputs) },
            );
        }
    }

    fn status_for(&self, machine: usize) -> Status {
        let peer = &self.peers[machine];
        let is_heard = |other: &usize| {
            self.peers[*other].status.is_some() && self.peers[*other].was_heard_within(RECENT, self.links.now)
        };
        let their_oldest = peer.status.as_ref().filter(|_| self.is_under_way()).map(|status| status.oldest);
        Status {
            sequence: self.sequence,
            pulse: peer.gauge.pulse(self.links.millis(), self.frame),
            stage: self.stage,
            hears: (0..MAX_MACHINES).filter(is_heard).collect(),
            kicked: self.links.kicked,
            has_waited: self.stalls.has_waited(self.links.now),
            parted: self.parted.get(machine).copied().unwrap_or(0),
            you_must_yield: peer.must_yield,
            has: std::array::from_fn(|player| self.ledger.queues.get(player).map_or(0, |queue| queue.end())),
            oldest: self.ledger.hashes.first(),
            agreed: self.ledger.agreed,
            check: their_oldest
                .and_then(|oldest| Checksum::new(&self.ledger.hashes, oldest, self.checkable_by(machine))),
            recoveries: self.recoveries,
            ack: peer.channel.ack(),
        }
    }

    /// The newest frame whose hash is worth sending to a machine. A follower outlives a source that drops, and with it
    /// any frames that only the source had.
    fn checkable_by(&self, machine: usize) -> u32 {
        if self.partners().contains(machine) {
            self.ledger.hashes.last()
        } else {
            self.ledger.hashes.last().min(self.ledger.agreed)
        }
    }

    fn inputs_for(&mut self, machine: usize) -> Vec<Inputs> {
        let Stage::Playing { roster, suspects } = self.stage else { return Vec::new() };
        let peer = &self.peers[machine];
        let us = self.ledger.options.machine;
        let is_partner = self.partners().contains(machine);
        let frames_to_send = |(player, &seat): (usize, &usize)| {
            let (start, end) = (peer.has(player), self.ledger.queues[player].end());
            let is_hosted = roster.member(seat).is_none_or(|member| start < member.first_frame);
            let is_ours = seat == us || (is_hosted && usize::from(roster.host) == us);
            // While a machine is suspected, everyone passes on everything, since it may have reached only some.
            let end = match is_partner {
                true if is_ours || !suspects.is_empty() => end,
                false if self.feeds(machine) => end.min(self.ledger.agreed),
                _ => 0,
            };
            (start < end).then_some((player, start..end))
        };
        let wanted: Vec<_> = self.ledger.options.seats.iter().enumerate().filter_map(frames_to_send).collect();
        let (mut spans, peer) = (Vec::new(), &mut self.peers[machine]);
        let times = (self.links.now, peer.gauge.ping.unwrap_or_default());
        for (player, frames) in wanted {
            let add = |start, runs| spans.push(Inputs { player: player as u8, start, runs });
            peer.feeds[player].send(&self.ledger.queues[player], frames, times, add);
        }
        spans
    }
}
