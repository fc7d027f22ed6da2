//! Takes in datagrams, and passes on those that belong to the match. Nothing in one is trusted to be in range.

use std::time::Duration;

use super::line::Arrival;
use super::{Channel, Frame, Links, MAX_MESSAGE_BYTES, Relation, Terms, decode_start};
use crate::timeline::{Event, MAX_MACHINES, Machines, Mismatch, MismatchSubject, SessionError};
use crate::transport::MAX_DATAGRAM_BYTES;
use crate::transport::header::{Header, Kind, PROTOCOL_VERSION, claims};

// So that a flood cannot hold up a frame.
const MAX_DATAGRAMS_PER_UPDATE: usize = 1024;
const MAX_HANDSHAKES_PER_UPDATE: usize = 8;
/// How long a refused machine goes on greeting, so that the other side learns of the mismatch too.
const REFUSAL_LINGER: Duration = Duration::from_millis(750);

/// Where the protocol stands.
#[derive(Clone, Copy)]
pub(crate) struct Standing {
    /// Whether it knows of no match under way.
    pub(crate) is_waiting: bool,
    /// The machines that it plays with, and itself. No other run of one takes its line, and only they can kick.
    pub(crate) members: Machines,
}

pub(crate) enum Incoming {
    Payload(Vec<u8>),
    /// The machine has gone on to another match.
    Gone,
}

impl Links {
    pub(super) fn renew_limits(&mut self) {
        (self.datagrams_left, self.handshakes_left) = (MAX_DATAGRAMS_PER_UPDATE, MAX_HANDSHAKES_PER_UPDATE);
    }

    /// The next thing for the protocol, and its sender.
    pub(crate) fn receive(
        &mut self,
        standing: Standing,
        events: &mut Vec<Event>,
    ) -> Result<Option<(usize, Incoming)>, SessionError> {
        while self.datagrams_left > 0
            && let Some((machine, datagram)) = self.transport.receive()
        {
            self.datagrams_left -= 1;
            if machine >= MAX_MACHINES || machine == self.machine {
                self.rejected_datagrams += 1;
            } else if self.is_plain() {
                self.links[machine].bytes_received += datagram.len() as u64;
                self.links[machine].line.last_heard = Some(self.now);
                return Ok(Some((machine, Incoming::Payload(datagram))));
            } else if let Some((content, is_latest)) = self.open(machine, &datagram, standing, events)
                && let Some(incoming) = self.on_content(machine, &content, is_latest, standing, events)?
            {
                return Ok(Some((machine, incoming)));
            }
        }
        match self.refusal.take_if(|(since, ..)| self.now - *since >= REFUSAL_LINGER) {
            Some((_, machine, mismatch)) if standing.is_waiting => Err(SessionError::Refused { machine, mismatch }),
            _ => Ok(None),
        }
    }

    /// Takes a step of a handshake, or decrypts. Gives the content, and whether it is the latest that was sent.
    fn open(
        &mut self,
        machine: usize,
        datagram: &[u8],
        standing: Standing,
        events: &mut Vec<Event>,
    ) -> Option<(Vec<u8>, bool)> {
        let is_ours = |[_, from, to]: &[u8; 3]| [usize::from(*from), usize::from(*to)] == [machine, self.machine];
        let version =
            claims(datagram).filter(is_ours).filter(|_| datagram.len() <= MAX_DATAGRAM_BYTES).map(|[own, ..]| own);
        let header = Header::of(datagram).filter(|own| version.is_some() && own.is_keyed == self.secret.is_keyed());
        let (link, is_held, untagged) =
            (&mut self.links[machine], standing.members.contains(machine), || self.secret.untagged(datagram));
        let arrival = match (header, version) {
            (Some(header), _) if header.kind == Kind::Data => link.line.on_data(header, datagram, is_held, self.now),
            (Some(header), _) => match untagged() {
                Some(call) if header.kind == Kind::Call => {
                    link.line.on_call(header, call, (&self.secret, self.identity), &mut self.handshakes_left)
                }
                Some(answer) => link.line.on_answer(header, answer, is_held, self.now),
                None => Arrival::Rejected,
            },
            (None, Some(theirs)) if theirs != PROTOCOL_VERSION && !link.is_trusted && untagged().is_some() => {
                let (here, there) = (PROTOCOL_VERSION.to_string(), theirs.to_string());
                self.refuse(machine, Mismatch { subject: MismatchSubject::ProtocolVersion, here, there }, events);
                Arrival::Nothing
            }
            (None, _) => Arrival::Rejected,
        };
        let link = &mut self.links[machine];
        if std::mem::take(&mut link.line.has_new_peer) {
            link.relation = Relation::default();
            if std::mem::take(&mut link.is_trusted) {
                link.mail = Channel::default();
            }
        }
        match arrival {
            Arrival::Content(content, is_latest) => {
                link.bytes_received += datagram.len() as u64;
                return Some((content, is_latest));
            }
            Arrival::Answer(answer) => self.transmit(machine, &answer),
            Arrival::Nothing => {}
            Arrival::Rejected => self.rejected_datagrams += 1,
        }
        None
    }

    fn on_content(
        &mut self,
        machine: usize,
        content: &[u8],
        is_latest: bool,
        standing: Standing,
        events: &mut Vec<Event>,
    ) -> Result<Option<Incoming>, SessionError> {
        let Some((frame, payload)) = decode_start(content) else {
            self.rejected_datagrams += 1;
            return Ok(None);
        };
        let (is_present, link) = (|number| number == self.match_number, &mut self.links[machine]);
        let incoming = match frame {
            _ if self.kicked.contains(machine) => {
                link.relation.is_owed_greeting = true;
                None
            }
            Frame::Greeting { match_number, terms, knows_you, is_reply } => {
                let incoming = self.on_greeting(machine, match_number, &terms, standing, events);
                let relation = &mut self.links[machine].relation;
                relation.knows_us |= knows_you && match_number == self.match_number;
                relation.is_owed_greeting |= !is_reply;
                incoming
            }
            Frame::Payload { match_number, knows_you } if is_present(match_number) && link.relation.is_accepted => {
                link.relation.knows_us |= knows_you;
                Some(Incoming::Payload(payload.to_vec()))
            }
            Frame::Payload { match_number, .. } => {
                link.relation.is_owed_greeting |= match_number < self.match_number;
                None
            }
            Frame::Mail { ack, chunk } if link.is_trusted => {
                link.mail.acknowledge(ack);
                link.is_owed_ack |= chunk.is_some();
                let messages = chunk.into_iter().flat_map(|chunk| link.mail.receive(chunk, MAX_MESSAGE_BYTES + 1));
                events
                    .extend(messages.filter_map(|own| Some(Event::Message { machine, bytes: own.get(1..)?.to_vec() })));
                None
            }
            Frame::Kicked { match_number } if match_number >= self.match_number && link.relation.is_accepted => {
                let may_kick = standing.members.contains(machine)
                    || standing.members.is_empty() && machine < self.playing_machines;
                return if may_kick { Err(SessionError::Kicked) } else { Ok(None) };
            }
            Frame::Mail { .. } | Frame::Kicked { .. } => None,
        };
        if is_latest && self.links[machine].is_trusted {
            self.transport.trust_last_sender();
        }
        Ok(incoming)
    }

    fn on_greeting(
        &mut self,
        machine: usize,
        match_number: u32,
        terms: &Terms,
        standing: Standing,
        events: &mut Vec<Event>,
    ) -> Option<Incoming> {
        // A process that has restarted does not know how many matches it has missed.
        let is_new_here = standing.is_waiting && !self.links[machine].is_trusted;
        if match_number > self.match_number && is_new_here && machine < self.playing_machines {
            self.begin_match(match_number);
        }
        let link = &mut self.links[machine];
        if match_number > self.match_number
            && link.is_trusted
            && !std::mem::replace(&mut link.relation.has_moved_on, true)
        {
            events.push(Event::NextMatch { machine });
            return Some(Incoming::Gone);
        }
        if match_number == self.match_number {
            match self.terms.as_ref()?.mismatch(terms) {
                Some(mismatch) => self.refuse(machine, mismatch, events),
                None => {
                    (link.relation.is_accepted, link.is_trusted) = (true, true);
                    link.line.withdraw_offers_to_others();
                }
            }
        }
        None
    }

    fn refuse(&mut self, machine: usize, mismatch: Mismatch, events: &mut Vec<Event>) {
        if !std::mem::replace(&mut self.links[machine].relation.was_refused, true) {
            if machine < self.playing_machines && self.refusal.is_none() {
                self.refusal = Some((self.now, machine, mismatch.clone()));
            }
            events.push(Event::Refused { machine, mismatch });
        }
    }
}
