//! Gets every player's inputs to every machine, whoever comes and goes. It knows no game.
//!
//! Each player has a queue of inputs, with one writer at a time: the player's machine, or the host while the player is
//! absent. Every machine's copy of a queue is a prefix of the writer's, so machines that hold a frame agree on it.

mod channel;
mod datagram;
mod desync;
mod following;
mod handshake;
mod membership;
mod peer;
mod receive;
mod roster;
mod send;
#[cfg(test)]
mod tests;

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use datagram::{Authenticator, Incarnation, Stage};
use detsim_fixmath::Fx;
use detsim_snapshot::StateHash;
use handshake::Handshake;
use peer::{LEAD_SCALE, Peer};
use roster::{Machines, Roster};

use crate::mesh::input_queue::InputQueue;
use crate::mesh::{Event, MAX_MACHINES, SessionOptions, SessionStatus};
use crate::timeline::hashes::HashLog;
use crate::timeline::{Mismatch, SessionError};
use crate::transport::Transport;

/// How far past the confirmed frame inputs are accepted, which bounds a queue's memory.
const MAX_FRAMES_AHEAD: u32 = 1024;
/// A longer pause between updates is this machine's own, and is not held against the others.
const LONGEST_COUNTED_PAUSE: Duration = Duration::from_millis(250);
/// How long a refused machine goes on sending its handshake, so that the other side learns of the mismatch too.
const REFUSAL_LINGER: Duration = Duration::from_millis(750);
/// A machine heard within this long is taken to be there.
const RECENT: Duration = Duration::from_secs(1);

/// Gives the snapshot file of a confirmed frame, if it is still kept.
pub(crate) type StateSource<'a> = &'a dyn Fn(u32) -> Option<Vec<u8>>;

pub(crate) struct Mesh {
    pub(crate) options: SessionOptions,
    pub(crate) queues: Vec<InputQueue>,
    pub(crate) hashes: HashLog,
    pub(crate) events: Vec<Event>,
    /// A frame and its state, which the session must load and then [`Mesh::resume`] from.
    pub(crate) welcome: Option<(u32, Vec<u8>)>,
    /// Every member holds all inputs before this frame, so they stand whoever drops.
    pub(crate) agreed: u32,
    pub(crate) rejected_datagrams: u64,
    pub(crate) transport: Box<dyn Transport>,
    authenticator: Authenticator,
    handshake: Handshake,
    incarnation: Incarnation,
    stage: Stage,
    /// By machine number. This machine's own is unused.
    peers: Vec<Peer>,
    /// While following: the roster whose match the queues hold; `None` if they are empty.
    followed: Option<Roster>,
    /// While following: when a member was last heard.
    last_fed: Duration,
    refusal: Option<(Duration, usize, Mismatch)>,
    /// The game's frame, as of the last send.
    frame: u32,
    /// The clock of timeouts and resends.
    now: Duration,
    /// The clock of pings, which counts long pauses in full.
    uptime: Duration,
    last_sent: Duration,
    sequence: u64,
}

impl Mesh {
    pub(crate) fn new(options: SessionOptions, transport: Box<dyn Transport>, initial_state: StateHash) -> Self {
        // It only tells sessions apart, and affects no tick and no timing.
        let [session @ .., _, _] = RandomState::new().hash_one(()).to_le_bytes();
        Self {
            queues: options.seats.iter().map(|_| InputQueue::default()).collect(),
            hashes: HashLog::new(0, initial_state),
            events: Vec::new(),
            welcome: None,
            agreed: 0,
            rejected_datagrams: 0,
            transport,
            authenticator: Authenticator::new(options.match_key),
            handshake: Handshake::new(&options, initial_state),
            incarnation: Incarnation { session, generation: 0 },
            stage: Stage::Waiting,
            peers: (0..MAX_MACHINES).map(|_| Peer::default()).collect(),
            followed: None,
            last_fed: Duration::ZERO,
            refusal: None,
            frame: 0,
            now: Duration::ZERO,
            uptime: Duration::ZERO,
            last_sent: Duration::ZERO,
            sequence: 0,
            options,
        }
    }

    /// Lets time pass, takes in what has arrived, and acts on it. Whole states go in reports, and shorter ones to joiners.
    pub(crate) fn poll(
        &mut self,
        elapsed: Duration,
        states: StateSource<'_>,
        welcomes: StateSource<'_>,
    ) -> Result<(), SessionError> {
        self.now += elapsed.min(LONGEST_COUNTED_PAUSE);
        self.uptime = self.uptime.saturating_add(elapsed);
        self.receive();
        if let Some((_, machine, mismatch)) = self.refusal.take_if(|(since, ..)| self.now - *since >= REFUSAL_LINGER)
            && self.stage == Stage::Waiting
        {
            return Err(SessionError::Refused { machine, mismatch });
        }
        match self.stage {
            Stage::Waiting => self.start_if_all_are_here(),
            Stage::Following { .. } => self.follow()?,
            Stage::Playing { .. } => {}
        }
        self.update_roster();
        self.welcome_followers(welcomes);
        for machine in 0..MAX_MACHINES {
            let shares_our_match = self.partners().contains(machine) || self.feeds(machine) || self.is_fed_by(machine);
            let peer = &mut self.peers[machine];
            if !shares_our_match {
                peer.desync.forget_checksum();
            }
            let mut report = peer.desync.poll(machine, &self.hashes, states, &mut peer.channel);
            if !peer.was_heard_within(self.options.timeout, self.now) {
                report = report.or_else(|| peer.desync.conclude(machine));
            }
            self.events.extend(report.map(Event::Desync));
        }
        Ok(())
    }

    /// Records the hash of the next confirmed frame.
    pub(crate) fn confirm(&mut self, hash: StateHash) {
        self.hashes.push(hash);
        self.queues.iter_mut().for_each(|queue| queue.forget_before(self.hashes.first()));
    }

    pub(crate) fn status(&self) -> SessionStatus {
        match self.stage {
            Stage::Waiting => SessionStatus::Connecting,
            Stage::Following { needs_state: true, .. } => SessionStatus::Joining,
            Stage::Following { .. } if self.has_players() => SessionStatus::Joining,
            Stage::Following { .. } => SessionStatus::Watching,
            Stage::Playing { .. } => SessionStatus::Playing,
        }
    }

    /// Whether the game's state is one that the queues go on from.
    pub(crate) fn is_under_way(&self) -> bool {
        matches!(self.stage, Stage::Playing { .. } | Stage::Following { needs_state: false, .. })
    }

    /// The first frame for which some player's input is missing.
    pub(crate) fn known(&self) -> u32 {
        self.queues.iter().map(InputQueue::end).min().unwrap_or(0)
    }

    /// Whether this machine gives a player's next input.
    pub(crate) fn is_local(&self, player: usize) -> bool {
        let us = self.roster().and_then(|roster| roster.member(self.options.machine));
        self.options.seats[player] == self.options.machine
            && us.is_some_and(|us| self.queues[player].end() >= us.first_frame)
    }

    pub(crate) fn ping(&self, machine: usize) -> Option<Duration> {
        self.peers.get(machine).filter(|peer| peer.was_heard_within(self.options.timeout, self.now))?.ping
    }

    /// The mean lead over the other members. One that is still catching up does not hold the rest back.
    pub(crate) fn frames_ahead(&self) -> Fx {
        let has_begun = |machine: &usize| {
            let member = self.roster().and_then(|roster| roster.member(*machine));
            let status = self.peers[*machine].status.as_ref();
            member.zip(status).is_some_and(|(member, status)| status.frame >= member.first_frame)
        };
        let leads = self.partners().iter().filter(has_begun).filter_map(|machine| self.peers[machine].lead_over());
        let (sum, count) = leads.fold((0, 0), |(sum, count), lead| (sum + lead, count + 1));
        Fx::from_ratio(sum, LEAD_SCALE * count.max(1))
    }

    /// A frame that the rest of the match has certainly reached.
    pub(crate) fn frame_reached(&self) -> u32 {
        match self.stage {
            Stage::Playing { .. } => {
                let frame_of = |machine: usize| self.peers[machine].status.as_ref().map_or(0, |status| status.frame);
                self.partners().iter().map(frame_of).min().unwrap_or(0)
            }
            Stage::Waiting | Stage::Following { .. } => self.known(),
        }
    }

    fn has_players(&self) -> bool {
        self.options.machine < self.options.playing_machines()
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
        self.trusted().without(Machines::default().with(self.options.machine))
    }

    fn millis(&self) -> u32 {
        self.uptime.as_millis() as u32
    }

    /// The first frame whose inputs are not accepted yet.
    fn horizon(&self) -> u32 {
        self.hashes.last() + MAX_FRAMES_AHEAD
    }

    /// Starts afresh with a machine, and reports any desync that can now not be traced further.
    fn replace_peer(&mut self, machine: usize, peer: Peer) {
        let mut old = std::mem::replace(&mut self.peers[machine], peer);
        self.events.extend(old.desync.conclude(machine).map(Event::Desync));
    }
}
