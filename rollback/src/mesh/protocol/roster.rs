//! Who is in the match.

use serde::{Deserialize, Serialize};

use super::datagram::Incarnation;
use crate::timeline::{MAX_PLAYERS, Machines};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Member {
    pub(super) incarnation: Incarnation,
    /// Its players' inputs are its own to give from this frame on.
    pub(super) first_frame: u32,
}

/// The machines that play. The host fills the queues of absent players, and issues the next roster.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Roster {
    pub(super) number: u32,
    pub(super) host: u8,
    pub(super) members: [Option<Member>; MAX_PLAYERS],
}

impl Roster {
    pub(super) fn member(&self, machine: usize) -> Option<Member> {
        self.members.get(machine).copied().flatten()
    }

    pub(super) fn includes(&self, machine: usize, incarnation: Incarnation) -> bool {
        self.member(machine).is_some_and(|member| member.incarnation == incarnation)
    }

    pub(super) fn machines(&self) -> Machines {
        (0..MAX_PLAYERS).filter(|&machine| self.members[machine].is_some()).collect()
    }

    pub(super) fn is_sound(&self, playing_machines: usize) -> bool {
        self.member(self.host.into()).is_some() && self.machines().iter().all(|machine| machine < playing_machines)
    }
}
