//! Who is in the match.

use serde::{Deserialize, Serialize};

use super::datagram::Incarnation;
use crate::timeline::{MAX_PLAYERS, Machines};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Member {
    pub(crate) incarnation: Incarnation,
    /// Its players' inputs are its own to give from this frame on.
    pub(crate) first_frame: u32,
}

/// The machines that play. The host fills the queues of absent players, and issues the next roster.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Roster {
    pub(crate) number: u32,
    pub(crate) host: u8,
    pub(crate) members: [Option<Member>; MAX_PLAYERS],
}

impl Roster {
    pub(crate) fn member(&self, machine: usize) -> Option<Member> {
        self.members.get(machine).copied().flatten()
    }

    pub(crate) fn includes(&self, machine: usize, incarnation: Incarnation) -> bool {
        self.member(machine).is_some_and(|member| member.incarnation == incarnation)
    }

    pub(crate) fn machines(&self) -> Machines {
        (0..MAX_PLAYERS).filter(|&machine| self.members[machine].is_some()).collect()
    }

    pub(crate) fn is_sound(&self, playing_machines: usize) -> bool {
        self.member(self.host.into()).is_some() && self.machines().iter().all(|machine| machine < playing_machines)
    }
}
