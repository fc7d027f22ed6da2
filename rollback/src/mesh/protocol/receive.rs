//! Takes in datagrams. Nothing in one is trusted to be in range.

use super::channel::Message;
use super::datagram::{Body, Datagram, Incarnation, Inputs, PROTOCOL_VERSION, Stage, Status, Unreadable};
use super::peer::Peer;
use super::{Mesh, RECENT};
use crate::mesh::{Event, MAX_MACHINES};
use crate::timeline::{Mismatch, MismatchSubject};

/// So that a flood cannot hold up a frame.
const MAX_DATAGRAMS_PER_UPDATE: usize = 1024;

impl Mesh {
    pub(super) fn receive(&mut self) {
        for _ in 0..MAX_DATAGRAMS_PER_UPDATE {
            let Some((machine, bytes)) = self.transport.receive() else { break };
            let is_possible = machine < MAX_MACHINES && machine != self.options.machine;
            match self.authenticator.decode(machine, self.options.machine, &bytes) {
                Ok(datagram) if is_possible => self.on_datagram(machine, datagram),
                Err(Unreadable::ProtocolVersion(theirs)) if is_possible => {
                    let (here, there) = (PROTOCOL_VERSION.to_string(), theirs.to_string());
                    self.refuse(machine, Mismatch { subject: MismatchSubject::ProtocolVersion, here, there });
                }
                Ok(_) | Err(Unreadable::ProtocolVersion(_) | Unreadable::Foreign) => self.rejected_datagrams += 1,
            }
        }
    }

    fn on_datagram(&mut self, machine: usize, Datagram { sender, receiver, body }: Datagram) {
        if let Body::Hello(handshake) = &body {
            match self.handshake.mismatch(handshake) {
                Some(mismatch) => return self.refuse(machine, mismatch),
                None => self.on_hello(machine, sender),
            }
        }
        let peer = &mut self.peers[machine];
        if peer.incarnation != Some(sender) || receiver != Some(self.incarnation) {
            return;
        }
        peer.knows_us = true;
        match body {
            Body::Hello(_) => {}
            Body::Status(status, inputs) => self.on_status(machine, sender, *status, &inputs),
            Body::Chunk(chunk) => {
                peer.channel.receive(chunk).iter().for_each(|message| self.on_message(machine, message))
            }
            Body::Goodbye => self.suspect(machine),
        }
    }

    fn refuse(&mut self, machine: usize, mismatch: Mismatch) {
        let peer = &mut self.peers[machine];
        if !peer.was_heard_within(RECENT, self.now) {
            self.transport.trust_last_sender();
        }
        peer.is_owed_handshake = true;
        if !std::mem::replace(&mut peer.was_refused, true) {
            if machine < self.options.playing_machines() && self.refusal.is_none() {
                self.refusal = Some((self.now, machine, mismatch.clone()));
            }
            self.events.push(Event::Refused { machine, mismatch });
        }
    }

    fn on_hello(&mut self, machine: usize, sender: Incarnation) {
        let peer = &self.peers[machine];
        match peer.incarnation {
            Some(known) if known == sender && !peer.knows_us => self.peers[machine].last_heard = Some(self.now),
            Some(known) if known.session == sender.session && known.generation >= sender.generation => {}
            // It may be an old datagram, while the machine itself is still there.
            Some(known) if known.session != sender.session && peer.was_heard_within(RECENT, self.now) => {}
            // A member keeps its place until it is dropped.
            Some(known) if self.roster().is_some_and(|roster| roster.member(machine).is_some()) => {
                if known.session == sender.session {
                    self.suspect(machine);
                }
            }
            _ => {
                self.transport.trust_last_sender();
                self.replace_peer(machine, Peer::new(sender, self.now));
            }
        }
    }

    fn on_status(&mut self, machine: usize, sender: Incarnation, status: Status, inputs: &[Inputs]) {
        let stage = status.stage;
        let check = status.check;
        let millis = self.millis();
        if let Stage::Playing { roster, suspects } = stage
            && !(roster.is_sound(self.options.playing_machines())
                && roster.includes(machine, sender)
                && !suspects.contains(machine))
        {
            self.rejected_datagrams += 1;
            return;
        }
        if !self.peers[machine].note_status(status, millis, self.frame) {
            return;
        }
        self.transport.trust_last_sender();
        self.peers[machine].last_heard = Some(self.now);
        let gives_inputs = match stage {
            Stage::Playing { roster, suspects } => {
                self.on_member_status(machine, roster, suspects) || self.is_fed_by(machine)
            }
            Stage::Waiting | Stage::Following { .. } => false,
        };
        if let Stage::Playing { roster, .. } = stage
            && self.is_fed_by(machine)
        {
            self.followed = Some(roster);
        }
        if let Some(check) = check.filter(|_| gives_inputs || self.feeds(machine)) {
            self.peers[machine].desync.on_checksum(check);
        }
        for Inputs { player, start, runs } in inputs.iter().filter(|_| gives_inputs) {
            let (player, mut limit) = (usize::from(*player), self.horizon());
            let Some(&seat) = self.options.seats.get(player) else { continue };
            if let Some(us) =
                self.roster().and_then(|roster| roster.member(seat)).filter(|_| seat == self.options.machine)
            {
                limit = limit.min(us.first_frame);
            }
            self.queues[player].absorb(*start, runs, limit);
        }
    }

    fn on_message(&mut self, machine: usize, message: &[u8]) {
        let is_awaited = self.stage == Stage::Following { source: Some(machine as u8), needs_state: true };
        match Message::from_bytes(message) {
            Some(Message::Welcome { frame, state }) if is_awaited => self.welcome = Some((frame, state.to_vec())),
            Some(Message::Hashes { first, hashes }) => self.peers[machine].desync.on_hashes(first, hashes),
            Some(Message::DesyncState { state }) => self.peers[machine].desync.on_state(state),
            Some(Message::Welcome { .. }) | None => {}
        }
    }
}
