//! Starts the match, drops machines and lets them back in.
//!
//! A drop is safe because of the order of its steps. Each survivor stops accepting anything from the suspects, says so,
//! and passes on what it has. Once all have said so, nobody can gain an input that none of them has. The leader waits
//! until it holds as much as any, and only then writes the suspects' queues on as absent. So no survivor ever loses a
//! frame that it has confirmed.

use std::time::Duration;

use super::Mesh;
use super::datagram::Stage;
use super::peer::Peer;
use super::roster::{Member, Roster};
use crate::link::RECENT;
use crate::timeline::{Event, MAX_PLAYERS, MAX_WINDOW, Machines, PackedInput};

/// Another's suspicion is shared at once if the suspect has been silent here for this long too.
const CORROBORATING_SILENCE: Duration = Duration::from_millis(300);
/// The host writes absence this far ahead, which is the time that a returning player has to get level.
const ABSENCE_LEAD_MILLIS: u32 = 1500;
const MAX_ABSENCE_LEAD: u32 = 512;

impl Mesh {
    pub(super) fn start_if_all_are_here(&mut self) {
        let everyone: Machines = (0..self.ledger.options.playing_machines()).collect();
        let is_ready = |machine: usize| {
            self.peers[machine].stage() == Some(Stage::Waiting)
                && self.reaches(machine, everyone)
                && !self.links.kicked.contains(machine)
        };
        if self.ledger.options.machine == 0 && everyone.iter().skip(1).all(is_ready) {
            let member = |machine: usize| {
                let incarnation = if machine == 0 { Some(self.incarnation) } else { self.peers[machine].incarnation };
                incarnation
                    .filter(|_| everyone.contains(machine))
                    .map(|incarnation| Member { incarnation, first_frame: 0 })
            };
            self.adopt(Roster { number: 0, host: 0, members: std::array::from_fn(member) });
        }
    }

    /// Whether a machine is there, and hears all the others of a group.
    fn reaches(&self, machine: usize, group: Machines) -> bool {
        let peer = &self.peers[machine];
        let hears_all = peer.status.as_ref().is_some_and(|status| group.without(status.hears.with(machine)).is_empty());
        hears_all && peer.was_heard_within(RECENT, self.links.now)
    }

    fn adopt(&mut self, roster: Roster) {
        let (old, us) = (self.roster(), self.ledger.options.machine);
        let mut suspects = Machines::default();
        for machine in (0..MAX_PLAYERS).filter(|&machine| machine != us) {
            let before = old.and_then(|old| old.member(machine));
            let after = roster.member(machine);
            if before == after {
                if after.is_some() && !self.trusted().contains(machine) {
                    suspects = suspects.with(machine);
                }
                continue;
            }
            if before.is_some() {
                self.parted[machine] = self.frame;
                self.ledger.events.push(Event::Dropped { machine });
            }
            if let Some(Member { incarnation, .. }) = after {
                if self.peers[machine].incarnation != Some(incarnation) {
                    self.replace_peer(machine, Peer::new(incarnation, self.links.now));
                }
                self.peers[machine].last_cooperated = self.links.now;
                self.ledger.events.extend(old.map(|_| Event::Rejoined { machine }));
            }
        }
        self.stage = Stage::Playing { roster, suspects };
    }

    pub(super) fn suspect(&mut self, machine: usize) {
        if let Stage::Playing { roster, suspects } = &mut self.stage
            && roster.member(machine).is_some()
            && machine != self.ledger.options.machine
        {
            *suspects = suspects.with(machine);
        }
    }

    /// Acts on a playing machine's roster. Returns whether it is a partner, whose inputs count.
    pub(super) fn on_member_status(&mut self, machine: usize, theirs: Roster, their_suspects: Machines) -> bool {
        let us = self.ledger.options.machine;
        let includes_us = theirs.includes(us, self.incarnation);
        let is_partner = self.partners().contains(machine);
        match self.stage {
            Stage::Following { needs_state: true, .. } if includes_us => self.start_over(),
            Stage::Waiting | Stage::Following { .. } if includes_us => self.adopt(theirs),
            Stage::Waiting => {
                self.stage = Stage::Following { source: None, needs_state: false };
                self.last_fed = self.links.now;
            }
            Stage::Following { .. } => {}
            Stage::Playing { roster, .. } if includes_us => {
                if is_partner && theirs.number > roster.number {
                    self.adopt(theirs);
                }
            }
            // It has yet to hear that this machine was let in.
            Stage::Playing { roster, .. } if is_partner && theirs.number < roster.number => {}
            Stage::Playing { .. } => {
                self.resolve_partition(machine, theirs.machines().without(their_suspects), is_partner)
            }
        }
        if includes_us && their_suspects.contains(us) {
            self.suspect(machine);
        }
        let cooperates = includes_us && self.partners().contains(machine);
        if cooperates {
            self.peers[machine].last_cooperated = self.links.now;
        }
        cooperates
    }

    pub(super) fn update_roster(&mut self) {
        self.count_stalls();
        if self.roster().is_some() {
            self.find_suspects();
            self.drop_suspects();
            self.write_absences();
            self.let_players_back_in();
            let members = self.roster().map(|roster| roster.machines()).unwrap_or_default();
            let others = members.iter().filter(|&machine| machine != self.ledger.options.machine);
            let held = others.flat_map(|machine| (0..self.ledger.queues.len()).map(move |player| (machine, player)));
            let agreed =
                held.map(|(machine, player)| self.peers[machine].has(player)).fold(self.ledger.known(), u32::min);
            self.ledger.agreed = self.ledger.agreed.max(agreed);
        }
    }

    fn find_suspects(&mut self) {
        let (now, timeout) = (self.links.now, self.ledger.options.timeout);
        for machine in self.partners().iter() {
            let is_silent = now - self.peers[machine].last_cooperated > timeout;
            if is_silent || self.owes_over(machine, 4) || self.links.kicked.contains(machine) {
                self.suspect(machine);
            }
            let accused: Machines = match self.peers[machine].stage() {
                Some(Stage::Playing { roster, suspects })
                    if Some(roster) == self.roster() && self.partners().contains(machine) =>
                {
                    self.partners().iter().filter(|&other| suspects.contains(other)).collect()
                }
                Some(Stage::Waiting | Stage::Following { .. } | Stage::Playing { .. }) | None => Machines::default(),
            };
            let since = &mut self.peers[machine].accusing_since;
            *since = since.or(Some(now)).filter(|_| !accused.is_empty());
            // An accuser that is itself deaf soon accuses this machine too. One that persists has a broken link to the
            // accused alone, and one of the two must go.
            let has_persisted = since.is_some_and(|since| now - since > timeout / 2);
            for other in accused.iter() {
                let is_silent = now - self.peers[other].last_cooperated > CORROBORATING_SILENCE;
                if has_persisted || is_silent || self.owes_over(other, 2) {
                    self.suspect(other);
                }
            }
        }
    }

    fn drop_suspects(&mut self) {
        let Stage::Playing { mut roster, suspects } = self.stage else { return };
        let (trusted, host) = (self.trusted(), usize::from(roster.host));
        let leader = if trusted.contains(host) { Some(host) } else { trusted.iter().next() };
        if suspects.is_empty() || leader != Some(self.ledger.options.machine) {
            return;
        }
        let will_be_hosted = |player: &usize| {
            let seat = self.ledger.options.seats[*player];
            let Some(member) = roster.member(seat) else { return true };
            suspects.contains(seat) || self.ledger.queues[*player].end() < member.first_frame
        };
        let has_no_more = |peer: &Peer| {
            (0..self.ledger.queues.len())
                .filter(will_be_hosted)
                .all(|player| peer.has(player) <= self.ledger.queues[player].end())
        };
        let mut partners = self.partners().iter().map(|machine| &self.peers[machine]);
        if partners.all(|peer| peer.stage() == Some(self.stage) && has_no_more(peer)) {
            suspects.iter().for_each(|machine| roster.members[machine] = None);
            self.adopt(Roster {
                number: roster.number.saturating_add(1),
                host: self.ledger.options.machine as u8,
                ..roster
            });
        }
    }

    fn hosted_roster(&self) -> Option<Roster> {
        self.roster().filter(|roster| usize::from(roster.host) == self.ledger.options.machine)
    }

    fn absence_lead(&self) -> u32 {
        (u32::from(self.ledger.options.tick_rate) * ABSENCE_LEAD_MILLIS / 1000).clamp(2 * MAX_WINDOW, MAX_ABSENCE_LEAD)
    }

    fn write_absences(&mut self) {
        let Some(roster) = self.hosted_roster() else { return };
        let (ahead, horizon) = (self.frame + self.absence_lead(), self.ledger.horizon());
        for (queue, &seat) in self.ledger.queues.iter_mut().zip(&self.ledger.options.seats) {
            let absent_until = roster.member(seat).map_or(ahead, |member| member.first_frame);
            queue.fill(absent_until.min(horizon), PackedInput::ABSENT);
        }
    }

    fn let_players_back_in(&mut self) {
        let Some(mut roster) = self.hosted_roster().filter(|roster| roster.machines() == self.trusted()) else {
            return;
        };
        let is_ready = |&machine: &usize| {
            let is_level = |frame: u32| frame.saturating_add(self.absence_lead()) >= self.ledger.agreed;
            let has_caught_up = self.peers[machine].status.as_ref().is_some_and(|status| is_level(status.pulse.frame));
            roster.member(machine).is_none()
                && self.feeds(machine)
                && has_caught_up
                && !self.owes_over(machine, 3)
                && !self.links.kicked.contains(machine)
                && self.reaches(machine, roster.machines())
        };
        if let Some(machine) = (0..self.ledger.options.playing_machines()).find(is_ready) {
            let its_queues =
                self.ledger.queues.iter().zip(&self.ledger.options.seats).filter(|(_, seat)| **seat == machine);
            let first_frame = its_queues.map(|(queue, _)| queue.end()).max().unwrap_or(0);
            roster.members[machine] =
                self.peers[machine].incarnation.map(|incarnation| Member { incarnation, first_frame });
            self.adopt(Roster { number: roster.number.saturating_add(1), ..roster });
        }
    }
}
