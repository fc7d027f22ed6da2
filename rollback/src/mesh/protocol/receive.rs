//! Takes in what other machines say. Nothing in it is trusted to be in range.

use super::Mesh;
use super::datagram::{Body, Datagram, Incarnation, Inputs, Stage, Status};
use super::peer::Peer;
use crate::link::{Incoming, MAX_STATE_BYTES, Message, RECENT, Standing, decode};
use crate::timeline::{Event, Machines, SessionError};

impl Mesh {
    pub(super) fn receive(&mut self) -> Result<(), SessionError> {
        loop {
            let members = self.roster().map(|roster| roster.machines()).unwrap_or_default();
            let standing = Standing { is_waiting: self.stage == Stage::Waiting, members };
            match self.links.receive(standing, &mut self.ledger.events)? {
                Some((machine, Incoming::Payload(bytes))) => match decode(&bytes) {
                    Some(datagram) => self.on_datagram(machine, datagram),
                    None => self.links.rejected_datagrams += 1,
                },
                Some((machine, Incoming::Gone)) => self.suspect(machine),
                None => return Ok(()),
            }
        }
    }

    fn on_datagram(&mut self, machine: usize, Datagram { sender, receiver, body }: Datagram) {
        match &body {
            Body::Hello => self.on_hello(machine, sender),
            // Even a player that does not hear this machine shows that the match goes on.
            Body::Status(status, _) if matches!(status.stage, Stage::Playing { .. }) => self.last_fed = self.links.now,
            _ => {}
        }
        let peer = &mut self.peers[machine];
        if peer.incarnation != Some(sender) || receiver != Some(self.incarnation) {
            return;
        }
        peer.knows_us = true;
        match body {
            Body::Hello => {}
            Body::Status(status, inputs) => self.on_status(machine, sender, *status, &inputs),
            Body::Inputs(inputs) => self.on_inputs(machine, &inputs),
            Body::Chunk(chunk) => {
                let messages = peer.channel.receive(chunk, MAX_STATE_BYTES);
                messages.iter().for_each(|message| self.on_message(machine, message));
            }
            Body::Goodbye => self.suspect(machine),
        }
    }

    fn on_hello(&mut self, machine: usize, sender: Incarnation) {
        let peer = &self.peers[machine];
        match peer.incarnation {
            Some(known) if known == sender && !peer.knows_us => self.peers[machine].last_heard = Some(self.links.now),
            Some(known) if known.session == sender.session && known.generation >= sender.generation => {}
            // It may be an old datagram, while the machine itself is still there.
            Some(known) if known.session != sender.session && peer.was_heard_within(RECENT, self.links.now) => {}
            // A member keeps its place until it is dropped.
            Some(known) if self.roster().is_some_and(|roster| roster.member(machine).is_some()) => {
                if known.session == sender.session {
                    self.suspect(machine);
                }
            }
            known => {
                if known.is_some_and(|known| known.session != sender.session) {
                    self.stalls.debts.get_mut(machine).map(std::mem::take);
                }
                self.replace_peer(machine, Peer::new(sender, self.links.now));
            }
        }
    }

    fn on_status(&mut self, machine: usize, sender: Incarnation, status: Status, inputs: &[Inputs]) {
        let Status { stage, check, kicked, recoveries, sequence, .. } = status;
        if let Stage::Playing { roster, suspects } = stage
            && !(roster.is_sound(self.ledger.options.playing_machines())
                && roster.includes(machine, sender)
                && !suspects.contains(machine))
        {
            self.links.rejected_datagrams += 1;
            return;
        }
        match &self.peers[machine].status {
            Some(last) if last.sequence >= sequence => return,
            Some(last) if last.recoveries != recoveries => self.compare_afresh(machine),
            _ => {}
        }
        let peer = &mut self.peers[machine];
        // A ruling lapses if it may not have got through.
        peer.must_yield &= peer.was_heard_within(2 * RECENT, self.links.now);
        peer.note_status(status, self.links.millis(), self.frame);
        peer.last_heard = Some(self.links.now);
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
        if self.is_fed_by(machine) || machine == self.host() && (gives_inputs || self.stage == Stage::Waiting) {
            self.on_kicks(kicked);
        }
        if let Some(check) = check.filter(|_| gives_inputs || self.feeds(machine)) {
            self.peers[machine].desync.on_checksum(check);
        }
        self.peers[machine].gives_inputs = gives_inputs;
        self.on_inputs(machine, inputs);
    }

    /// Takes over the host's list.
    fn on_kicks(&mut self, kicked: Machines) {
        let kicked = kicked.without(Machines::default().with(self.ledger.options.machine).with(self.host()));
        let before = std::mem::replace(&mut self.links.kicked, kicked);
        self.ledger.events.extend(kicked.without(before).iter().map(|machine| Event::Kicked { machine }));
    }

    fn on_inputs(&mut self, machine: usize, inputs: &[Inputs]) {
        // It may have been suspected since its last status.
        if !(self.peers[machine].gives_inputs && (self.partners().contains(machine) || self.is_fed_by(machine))) {
            return;
        }
        for Inputs { player, start, runs } in inputs {
            let (player, mut limit) = (usize::from(*player), self.ledger.horizon());
            let Some(&seat) = self.ledger.options.seats.get(player) else { continue };
            if let Some(us) =
                self.roster().and_then(|roster| roster.member(seat)).filter(|_| seat == self.ledger.options.machine)
            {
                limit = limit.min(us.first_frame);
            }
            self.ledger.queues[player].absorb(*start, runs, limit);
        }
    }

    fn on_message(&mut self, machine: usize, message: &[u8]) {
        let is_awaited = self.stage == Stage::Following { source: Some(machine as u8), needs_state: true };
        match Message::from_bytes(message) {
            Some(Message::Welcome { frame, state }) if is_awaited => self.welcome = Some((frame, state.to_vec())),
            Some(Message::Welcome { frame, state }) if self.peers[machine].was_asked_for_state => {
                self.on_recovery_state(machine, frame, state);
            }
            Some(Message::WantState) => self.peers[machine].wants_state = true,
            Some(message) => self.peers[machine].desync.on_message(&message),
            None => {}
        }
    }
}
