//! Spectators and returning players, who play what one member sends them.
//!
//! They are sent only what every member holds, so they can change to any other member when their source drops.

use std::cmp::Reverse;

use detsim_snapshot::StateHash;

use super::Mesh;
use super::datagram::Stage;
use super::peer::Peer;
use crate::link::{Message, RECENT, StateSource};
use crate::timeline::hashes::HashLog;
use crate::timeline::{InputQueue, MAX_MACHINES, SessionError};

/// A newcomer this many frames late asks for a state, and does not play the match through from its start.
const MAX_FRAMES_LATE: u32 = 300;

impl Mesh {
    /// Gives up its state and its place, and asks for the match's state.
    pub(super) fn start_over(&mut self) {
        self.incarnation.generation = self.incarnation.generation.wrapping_add(1);
        self.stage = Stage::Following { source: None, needs_state: true };
        self.last_fed = self.links.now;
        self.followed = None;
        self.welcome = None;
        self.parted = Default::default();
        (0..MAX_MACHINES).for_each(|machine| self.replace_peer(machine, Peer::default()));
    }

    /// Goes on from the state that it was welcomed with.
    pub(crate) fn resume(&mut self, frame: u32, hash: StateHash) {
        self.ledger.queues.fill_with(|| InputQueue::starting_at(frame));
        self.ledger.hashes = HashLog::new(frame, hash);
        self.ledger.agreed = frame;
        self.frame = frame;
        if let Stage::Following { needs_state, .. } = &mut self.stage {
            *needs_state = false;
        }
    }

    pub(super) fn is_fed_by(&self, machine: usize) -> bool {
        self.stage == Stage::Following { source: Some(machine as u8), needs_state: false }
    }

    fn is_followed_by(&self, machine: usize, needs_state: bool) -> bool {
        let source = Some(self.ledger.options.machine as u8);
        self.roster().is_some() && self.peers[machine].stage() == Some(Stage::Following { source, needs_state })
    }

    pub(super) fn feeds(&self, machine: usize) -> bool {
        self.is_followed_by(machine, false)
    }

    /// Whether every follower that is being fed holds the inputs before a frame.
    pub(crate) fn has_fed(&self, frame: u32) -> bool {
        let is_there =
            |machine: usize| self.feeds(machine) && self.peers[machine].was_heard_within(RECENT, self.links.now);
        let holds =
            |machine: usize| (0..self.ledger.queues.len()).all(|player| self.peers[machine].has(player) >= frame);
        (0..MAX_MACHINES).filter(|&machine| is_there(machine)).all(holds)
    }

    pub(super) fn welcome_followers(&mut self, states: StateSource<'_>) {
        let frame = self.ledger.agreed.min(self.ledger.hashes.last());
        for machine in 0..MAX_MACHINES {
            let peer = &self.peers[machine];
            let is_joining = self.is_followed_by(machine, true) && !peer.was_sent_state;
            // One state at a time, however often it asks.
            if (is_joining || peer.wants_state && peer.channel.backlog() == 0)
                && let Some(state) = states(frame)
            {
                let peer = &mut self.peers[machine];
                peer.channel.post(&Message::Welcome { frame, state: Message::fitted(&state) }.to_bytes());
                (peer.was_sent_state, peer.wants_state) = (true, false);
            }
        }
    }

    /// Picks the member to follow, and starts over if that cannot go on from this machine's state.
    pub(super) fn follow(&mut self) -> Result<(), SessionError> {
        let Stage::Following { source: previous, needs_state } = self.stage else { return Ok(()) };
        let members = self.peers.iter().enumerate().filter_map(|(machine, peer)| {
            let status = peer.status.as_ref().filter(|_| peer.was_heard_within(2 * RECENT, self.links.now))?;
            let Stage::Playing { roster, .. } = status.stage else { return None };
            Some((machine, peer, status, roster))
        });
        // The host, if it can be heard, since it is the one that lets players back in.
        let best = members.max_by_key(|&(machine, _, _, roster)| {
            let keeps_download = needs_state && previous == Some(machine as u8);
            let has_dropped = self
                .followed
                .is_some_and(|followed| followed.number > roster.number && followed.member(machine).is_none());
            let is_host = usize::from(roster.host) == machine;
            (keeps_download, !has_dropped, roster.machines().count(), is_host, Reverse(machine))
        });
        let Some((machine, peer, status, roster)) = best else {
            // Starting over means being dropped first, which may itself take a timeout.
            let patience = self.ledger.options.timeout.saturating_mul(if needs_state { 2 } else { 1 });
            return if self.links.now - self.last_fed > patience { Err(SessionError::Disconnected) } else { Ok(()) };
        };
        let source = Some(machine as u8);
        let shares_our_past = match self.followed {
            Some(followed) => peer.incarnation.is_some_and(|incarnation| followed.includes(machine, incarnation)),
            None => status.agreed <= MAX_FRAMES_LATE,
        };
        let can_go_on = match needs_state {
            true => previous.is_none() || previous == source,
            false => shares_our_past && self.ledger.known() >= status.oldest,
        };
        self.last_fed = self.last_fed.max(peer.last_heard.unwrap_or_default());
        if can_go_on {
            self.stage = Stage::Following { source, needs_state };
            self.followed = Some(roster);
            self.ledger.agreed = self.ledger.known();
        } else {
            self.start_over();
        }
        Ok(())
    }
}
