//! Traces desyncs, and on request recovers from one by fetching the host's state.

use detsim_snapshot::StateHash;

use super::Mesh;
use crate::link::{Message, StateSource};
use crate::timeline::MAX_MACHINES;
use crate::timeline::hashes::HashLog;

impl Mesh {
    pub(super) fn trace_desyncs(&mut self, states: StateSource<'_>) {
        for machine in 0..MAX_MACHINES {
            let shares_our_match = self.partners().contains(machine) || self.feeds(machine) || self.is_fed_by(machine);
            let is_authority = self.is_fed_by(machine) || self.partners().contains(machine) && machine == self.host();
            let (ledger, peer) = (&mut self.ledger, &mut self.peers[machine]);
            if !shares_our_match {
                peer.desync.forget_checksum();
            }
            ledger.findings.extend(peer.desync.poll(machine, &ledger.hashes, states, &mut peer.channel));
            if !peer.was_heard_within(ledger.options.timeout, self.links.now) {
                ledger.findings.extend(peer.desync.conclude(machine));
            }
            let must_recover = ledger.options.recovers_from_desyncs && is_authority && peer.desync.has_reported();
            if must_recover && self.welcome.is_none() && !std::mem::replace(&mut peer.was_asked_for_state, true) {
                peer.channel.post(&Message::WantState.to_bytes());
            }
        }
    }

    /// Takes a state that it asked for, unless the inputs from there on are not all here.
    pub(super) fn on_recovery_state(&mut self, machine: usize, frame: u32, state: &[u8]) {
        self.peers[machine].was_asked_for_state = false;
        if (self.ledger.hashes.first()..=self.ledger.known()).contains(&frame) {
            self.welcome = Some((frame, state.to_vec()));
        }
    }

    /// Goes on from a frame that was played from the host's state.
    pub(crate) fn note_recovery(&mut self, frame: u32, hash: StateHash) {
        self.ledger.hashes = HashLog::new(frame, hash);
        self.recoveries = self.recoveries.wrapping_add(1);
        (0..MAX_MACHINES).for_each(|machine| self.compare_afresh(machine));
    }

    /// Reports any desync with a machine that is half traced, and looks out for the next.
    pub(super) fn compare_afresh(&mut self, machine: usize) {
        let mut old = std::mem::take(&mut self.peers[machine].desync);
        self.ledger.findings.extend(old.conclude(machine));
    }
}
