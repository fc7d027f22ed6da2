//! Takes in datagrams. Nothing in one is trusted to be in range.

use super::channel::Letter;
use super::datagram::{Body, Datagram, Incarnation, Inputs, PROTOCOL_VERSION, Stage, Status, Unreadable};
use super::peer::Peer;
use super::{LATELY, Mesh};
use crate::mesh::{Event, MAX_MACHINES};
use crate::timeline::{Mismatch, MismatchSubject};

/// So that a flood cannot hold up a frame.
const MAX_DATAGRAMS_PER_UPDATE: usize = 1024;

impl Mesh {
    pub(super) fn receive(&mut self) {
        for _ in 0..MAX_DATAGRAMS_PER_UPDATE {
            let Some((machine, bytes)) = self.transport.receive() else { break };
            let is_possible = machine < MAX_MACHINES && machine != self.options.machine;
            match self.seal.open(machine, self.options.machine, &bytes) {
                Ok(datagram) if is_possible => self.hear(machine, datagram),
                Err(Unreadable::ProtocolVersion(theirs)) if is_possible => {
                    let (here, there) = (PROTOCOL_VERSION.to_string(), theirs.to_string());
                    self.refuse(machine, Mismatch { subject: MismatchSubject::ProtocolVersion, here, there });
                }
                _ => self.rejected_datagrams += 1,
            }
        }
    }

    fn hear(&mut self, machine: usize, Datagram { sender, receiver, body }: Datagram) {
        if let Body::Hello(terms) = &body {
            match self.terms.mismatch(terms) {
                Some(mismatch) => return self.refuse(machine, mismatch),
                None => self.greet(machine, sender),
            }
        }
        let peer = &mut self.peers[machine];
        if peer.incarnation != Some(sender) || receiver != Some(self.incarnation) {
            return;
        }
        peer.knows_us = true;
        match body {
            Body::Hello(_) => {}
            Body::Status(status, inputs) => self.hear_status(machine, sender, *status, &inputs),
            Body::Chunk(chunk) => peer.channel.receive(chunk).iter().for_each(|letter| self.read(machine, letter)),
            Body::Goodbye => self.suspect(machine),
        }
    }

    fn refuse(&mut self, machine: usize, mismatch: Mismatch) {
        let peer = &mut self.peers[machine];
        if !peer.was_heard_within(LATELY, self.now) {
            self.transport.trust_last_sender();
        }
        peer.is_owed_terms = true;
        if !std::mem::replace(&mut peer.was_refused, true) {
            if machine < self.options.playing_machines() && self.refusal.is_none() {
                self.refusal = Some((self.now, machine, mismatch.clone()));
            }
            self.events.push(Event::Refused { machine, mismatch });
        }
    }

    fn greet(&mut self, machine: usize, sender: Incarnation) {
        let peer = &self.peers[machine];
        match peer.incarnation {
            Some(known) if known == sender && !peer.knows_us => self.peers[machine].last_heard = Some(self.now),
            Some(known) if known.session == sender.session && known.generation >= sender.generation => {}
            // It may be an old datagram, while the machine itself is still there.
            Some(known) if known.session != sender.session && peer.was_heard_within(LATELY, self.now) => {}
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

    fn hear_status(&mut self, machine: usize, sender: Incarnation, status: Status, inputs: &[Inputs]) {
        let (stage, check, millis) = (status.stage, status.check, self.millis());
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
                self.hear_member(machine, roster, suspects) || self.is_fed_by(machine)
            }
            Stage::Waiting | Stage::Following { .. } => false,
        };
        if let Stage::Playing { roster, .. } = stage
            && self.is_fed_by(machine)
        {
            self.followed = Some(roster);
        }
        if let Some(check) = check.filter(|_| gives_inputs || self.feeds(machine)) {
            self.peers[machine].inquiry.hear_check(check);
        }
        for Inputs { player, start, runs } in inputs.iter().filter(|_| gives_inputs) {
            let (player, mut limit) = (usize::from(*player), self.horizon());
            let Some(&seat) = self.options.seats.get(player) else { continue };
            if let Some(us) =
                self.roster().and_then(|roster| roster.member(seat)).filter(|_| seat == self.options.machine)
            {
                limit = limit.min(us.first_frame);
            }
            self.lanes[player].absorb(*start, runs, limit);
        }
    }

    fn read(&mut self, machine: usize, letter: &[u8]) {
        let is_awaited = self.stage == Stage::Following { source: Some(machine as u8), needs_state: true };
        match Letter::from_bytes(letter) {
            Some(Letter::Welcome { frame, state }) if is_awaited => self.welcome = Some((frame, state.to_vec())),
            Some(Letter::Hashes { first, hashes }) => self.peers[machine].inquiry.hear_hashes(first, hashes),
            Some(Letter::Evidence { state }) => self.peers[machine].inquiry.hear_state(state),
            Some(Letter::Welcome { .. }) | None => {}
        }
    }
}
