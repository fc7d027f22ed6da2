//! Gets every player's inputs to every machine, whoever comes and goes. It knows no game.
//!
//! Each player has a queue of inputs, with one writer at a time: the player's machine, or the host while the player is
//! absent. Every machine's copy of a queue is a prefix of the writer's, so machines that hold a frame agree on it.

pub(crate) mod datagram;
mod feed;
mod following;
mod membership;
mod partition;
mod peer;
mod receive;
mod recovery;
pub(crate) mod roster;
mod send;
mod stalls;

use std::time::Duration;

use datagram::{Incarnation, Stage};
use detsim_fixmath::Fx;
use peer::Peer;
use roster::Roster;
use stalls::Stalls;

use crate::link::{Gauge, Links, StateSource};
use crate::timeline::{Ledger, MAX_MACHINES, MAX_PLAYERS, Machines, SessionError, SessionStatus};

pub(super) struct Mesh {
    pub(super) ledger: Ledger,
    pub(super) links: Links,
    /// A frame and its state, which the session must load and then [`Mesh::resume`] from, or recover with.
    pub(super) welcome: Option<(u32, Vec<u8>)>,
    incarnation: Incarnation,
    stage: Stage,
    /// By machine number. This machine's own is unused.
    peers: Vec<Peer>,
    /// While following: the roster whose match the queues hold; `None` if they are empty.
    followed: Option<Roster>,
    /// While following: when a member was last heard.
    last_fed: Duration,
    /// By machine, the frame at which this one last dropped it.
    parted: [u32; MAX_PLAYERS],
    stalls: Stalls,
    /// How often it has loaded the host's state after a desync.
    recoveries: u8,
    /// The game's frame, as of the last send.
    frame: u32,
    last_sent: Duration,
    sequence: u64,
}

impl Mesh {
    pub(super) fn new(ledger: Ledger, links: Links) -> Self {
        Self {
            welcome: None,
            incarnation: Incarnation { session: links.run_id(), generation: 0 },
            stage: Stage::Waiting,
            peers: (0..MAX_MACHINES).map(|_| Peer::default()).collect(),
            followed: None,
            last_fed: links.now,
            parted: [0; MAX_PLAYERS],
            stalls: Stalls::new(links.now),
            recoveries: 0,
            frame: 0,
            last_sent: Duration::ZERO,
            sequence: 0,
            ledger,
            links,
        }
    }

    /// Takes in what has arrived, and acts on it.
    pub(super) fn poll(&mut self, states: StateSource<'_>) -> Result<(), SessionError> {
        self.receive()?;
        match self.stage {
            Stage::Waiting => self.start_if_all_are_here(),
            Stage::Following { .. } => self.follow()?,
            Stage::Playing { .. } => {}
        }
        self.update_roster();
        self.welcome_followers(states);
        self.watch_for_interruptions();
        self.trace_desyncs(states);
        Ok(())
    }

    fn watch_for_interruptions(&mut self) {
        let (partners, timeout) = (self.partners(), self.ledger.options.timeout);
        for machine in 0..MAX_MACHINES {
            let (is_source, peer) = (self.is_fed_by(machine), &mut self.peers[machine]);
            let heard = if partners.contains(machine) {
                Some(peer.last_cooperated)
            } else {
                peer.last_heard.filter(|_| is_source)
            };
            match heard {
                Some(heard) => self.ledger.events.extend(peer.gauge.watch(machine, self.links.now - heard, timeout)),
                None => peer.gauge.stop_watching(),
            }
        }
    }

    pub(super) fn status(&self) -> SessionStatus {
        match self.stage {
            Stage::Waiting => SessionStatus::Connecting,
            Stage::Following { needs_state: true, .. } => SessionStatus::Joining,
            Stage::Following { .. } if self.has_players() => SessionStatus::Joining,
            Stage::Following { .. } => SessionStatus::Watching,
            Stage::Playing { .. } => SessionStatus::Playing,
        }
    }

    /// Whether the game's state is one that the queues go on from.
    pub(super) fn is_under_way(&self) -> bool {
        matches!(self.stage, Stage::Playing { .. } | Stage::Following { needs_state: false, .. })
    }

    /// Whether this machine gives a player's next input.
    pub(super) fn is_local(&self, player: usize) -> bool {
        let us = self.roster().and_then(|roster| roster.member(self.ledger.options.machine));
        self.ledger.options.seats[player] == self.ledger.options.machine
            && us.is_some_and(|us| self.ledger.queues[player].end() >= us.first_frame)
    }

    pub(super) fn gauge(&self, machine: usize) -> Option<&Gauge> {
        let is_there = |peer: &&Peer| peer.was_heard_within(self.ledger.options.timeout, self.links.now);
        self.peers.get(machine).filter(is_there).map(|peer| &peer.gauge)
    }

    /// The machine that lets players back in, and that may kick.
    pub(super) fn host(&self) -> usize {
        self.roster().or(self.followed).map_or(0, |roster| roster.host.into())
    }

    /// The mean lead over the other members. One that is still catching up does not hold the rest back.
    pub(super) fn frames_ahead(&self) -> Fx {
        let has_begun = |machine: &usize| {
            let member = self.roster().and_then(|roster| roster.member(*machine));
            let status = self.peers[*machine].status.as_ref();
            member.zip(status).is_some_and(|(member, status)| status.pulse.frame >= member.first_frame)
        };
        let leads =
            self.partners().iter().filter(has_begun).filter_map(|machine| self.peers[machine].gauge.frames_ahead());
        let (sum, count) = leads.fold((Fx::ZERO, 0), |(sum, count), lead| (sum + lead, count + 1));
        sum / count.max(1)
    }

    /// A frame that the rest of the match has certainly reached.
    pub(super) fn frame_reached(&self) -> u32 {
        match self.stage {
            Stage::Playing { .. } => {
                let frame_of =
                    |machine: usize| self.peers[machine].status.as_ref().map_or(0, |status| status.pulse.frame);
                self.partners().iter().map(frame_of).min().unwrap_or(0)
            }
            Stage::Waiting | Stage::Following { .. } => self.ledger.known(),
        }
    }

    fn has_players(&self) -> bool {
        self.ledger.options.machine < self.ledger.options.playing_machines()
    }

    fn roster(&self) -> Option<Roster> {
        if let Stage::Playing { roster, .. } = self.stage { Some(roster) } else { None }
    }

    /// The members that are not suspected, this machine among them.
    fn trusted(&self) -> Machines {
        match self.stage {
            Stage::Playing { roster, suspects } => roster.machines().without(suspects),
            Stage::Waiting | Stage::Following { .. } => Machines::default(),
        }
    }

    /// The other trusted members.
    fn partners(&self) -> Machines {
        self.trusted().without(Machines::default().with(self.ledger.options.machine))
    }

    /// Starts afresh with a machine, and reports any desync that can now not be traced further.
    fn replace_peer(&mut self, machine: usize, peer: Peer) {
        let mut old = std::mem::replace(&mut self.peers[machine], peer);
        self.ledger.findings.extend(old.desync.conclude(machine));
    }
}
