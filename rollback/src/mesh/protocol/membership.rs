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
use super::roster::{Machines, Member, Roster};
use crate::mesh::{Event, MAX_WINDOW};
use crate::timeline::{MAX_PLAYERS, PackedInput};

/// Another's suspicion is shared at once if the suspect has been silent here for this long too.
const CORROBORATING_SILENCE: Duration = Duration::from_millis(300);
/// The host writes absence this far ahead, which is the time that a returning player has to get level.
const ABSENCE_LEAD_MILLIS: u32 = 1500;
const MAX_ABSENCE_LEAD: u32 = 512;

impl Mesh {
    pub(super) fn start_if_all_are_here(&mut self) {
        let everyone: Machines = (0..self.options.playing_machines()).collect();
        let is_ready =
            |machine: usize| self.peers[machine].stage() == Some(Stage::Waiting) && self.reaches(machine, everyone);
        if self.options.machine == 0 && everyone.iter().skip(1).all(is_ready) {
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
        hears_all && peer.was_heard_within(super::RECENT, self.now)
    }

    fn adopt(&mut self, roster: Roster) {
        let (old, us) = (self.roster(), self.options.machine);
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
            self.events.extend(before.map(|_| Event::Dropped { machine }));
            if let Some(Member { incarnation, .. }) = after {
                if self.peers[machine].incarnation != Some(incarnation) {
                    self.replace_peer(machine, Peer::new(incarnation, self.now));
                }
                self.peers[machine].last_cooperated = self.now;
                self.events.extend(old.map(|_| Event::Rejoined { machine }));
            }
        }
        self.stage = Stage::Playing { roster, suspects };
    }

    pub(super) fn suspect(&mut self, machine: usize) {
        if let Stage::Playing { roster, suspects } = &mut self.stage
            && roster.member(machine).is_some()
            && machine != self.options.machine
        {
            *suspects = suspects.with(machine);
        }
    }

    /// Acts on a playing machine's roster. Returns whether it is a partner, whose inputs count.
    pub(super) fn on_member_status(&mut self, machine: usize, theirs: Roster, their_suspects: Machines) -> bool {
        let us = self.options.machine;
        let includes_us = theirs.includes(us, self.incarnation);
        let is_partner = self.partners().contains(machine);
        match self.stage {
            Stage::Following { needs_state: true, .. } if includes_us => self.start_over(),
            Stage::Waiting | Stage::Following { .. } if includes_us => self.adopt(theirs),
            Stage::Waiting => {
                self.stage = Stage::Following { source: None, needs_state: false };
                self.last_fed = self.now;
            }
            Stage::Following { .. } => {}
            Stage::Playing { roster, .. } if includes_us => {
                if is_partner && theirs.number > roster.number {
                    self.adopt(theirs);
                }
            }
            // It has yet to hear that this machine was let in.
            Stage::Playing { roster, .. } if is_partner && theirs.number < roster.number => {}
            Stage::Playing { .. } => self.resolve_partition(theirs.machines().without(their_suspects), is_partner),
        }
        if includes_us && their_suspects.contains(us) {
            self.suspect(machine);
        }
        let cooperates = includes_us && self.partners().contains(machine);
        if cooperates {
            self.peers[machine].last_cooperated = self.now;
        }
        cooperates
    }

    /// Two groups are playing on without each other. The smaller gives up its match, and joins the other's.
    fn resolve_partition(&mut self, rivals: Machines, were_partners: bool) {
        let ours = self.trusted().without(rivals).with(self.options.machine);
        let wins_tie = !were_partners && ours.iter().next() < rivals.iter().next();
        if ours.count() > rivals.count() || (ours.count() == rivals.count() && wins_tie) {
            // A rival that has since come over to this side is in their roster under its old incarnation only.
            if were_partners {
                rivals.iter().for_each(|machine| self.suspect(machine));
            }
        } else {
            self.events.push(Event::Dropped { machine: self.options.machine });
            self.start_over();
        }
    }

    pub(super) fn update_roster(&mut self) {
        if self.roster().is_some() {
            self.find_suspects();
            self.drop_suspects();
            self.write_absences();
            self.let_players_back_in();
            let members = self.roster().map(|roster| roster.machines()).unwrap_or_default();
            let others = members.iter().filter(|&machine| machine != self.options.machine);
            let held = others.flat_map(|machine| (0..self.queues.len()).map(move |player| (machine, player)));
            let agreed = held.map(|(machine, player)| self.peers[machine].has(player)).fold(self.known(), u32::min);
            self.agreed = self.agreed.max(agreed);
        }
    }

    fn find_suspects(&mut self) {
        let (now, timeout) = (self.now, self.options.timeout);
        for machine in self.partners().iter() {
            if now - self.peers[machine].last_cooperated > timeout {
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
                if has_persisted || now - self.peers[other].last_cooperated > CORROBORATING_SILENCE {
                    self.suspect(other);
                }
            }
        }
    }

    fn drop_suspects(&mut self) {
        let Stage::Playing { mut roster, suspects } = self.stage else { return };
        let (trusted, host) = (self.trusted(), usize::from(roster.host));
        let leader = if trusted.contains(host) { Some(host) } else { trusted.iter().next() };
        if suspects.is_empty() || leader != Some(self.options.machine) {
            return;
        }
        let will_be_hosted = |player: &usize| {
            let seat = self.options.seats[*player];
            let Some(member) = roster.member(seat) else { return true };
            suspects.contains(seat) || self.queues[*player].end() < member.first_frame
        };
        let has_no_more = |peer: &Peer| {
            (0..self.queues.len()).filter(will_be_hosted).all(|player| peer.has(player) <= self.queues[player].end())
        };
        let mut partners = self.partners().iter().map(|machine| &self.peers[machine]);
        if partners.all(|peer| peer.stage() == Some(self.stage) && has_no_more(peer)) {
            suspects.iter().for_each(|machine| roster.members[machine] = None);
            self.adopt(Roster { number: roster.number.saturating_add(1), host: self.options.machine as u8, ..roster });
        }
    }

    fn hosted_roster(&self) -> Option<Roster> {
        self.roster().filter(|roster| usize::from(roster.host) == self.options.machine)
    }

    fn absence_lead(&self) -> u32 {
        (u32::from(self.options.tick_rate) * ABSENCE_LEAD_MILLIS / 1000).clamp(2 * MAX_WINDOW, MAX_ABSENCE_LEAD)
    }

    fn write_absences(&mut self) {
        let Some(roster) = self.hosted_roster() else { return };
        let (ahead, horizon) = (self.frame + self.absence_lead(), self.horizon());
        for (queue, &seat) in self.queues.iter_mut().zip(&self.options.seats) {
            let absent_until = roster.member(seat).map_or(ahead, |member| member.first_frame);
            queue.fill(absent_until.min(horizon), PackedInput::ABSENT);
        }
    }

    fn let_players_back_in(&mut self) {
        let Some(mut roster) = self.hosted_roster().filter(|roster| roster.machines() == self.trusted()) else {
            return;
        };
        let is_ready = |&machine: &usize| {
            let is_level = |frame: u32| frame.saturating_add(self.absence_lead()) >= self.agreed;
            let has_caught_up = self.peers[machine].status.as_ref().is_some_and(|status| is_level(status.frame));
            roster.member(machine).is_none()
                && self.feeds(machine)
                && has_caught_up
                && self.reaches(machine, roster.machines())
        };
        if let Some(machine) = (0..self.options.playing_machines()).find(is_ready) {
            let its_queues = self.queues.iter().zip(&self.options.seats).filter(|(_, seat)| **seat == machine);
            let first_frame = its_queues.map(|(queue, _)| queue.end()).max().unwrap_or(0);
            roster.members[machine] =
                self.peers[machine].incarnation.map(|incarnation| Member { incarnation, first_frame });
            self.adopt(Roster { number: roster.number.saturating_add(1), ..roster });
        }
    }
}
