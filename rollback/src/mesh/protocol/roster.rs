//! Who is in the match.

use serde::{Deserialize, Serialize};

use super::datagram::Incarnation;
use crate::mesh::MAX_MACHINES;
use crate::timeline::MAX_PLAYERS;

/// A set of machines, each below [`MAX_MACHINES`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Machines(u16);

impl Machines {
    pub(super) fn contains(self, machine: usize) -> bool {
        self.0 >> machine & 1 == 1
    }

    pub(super) fn with(self, machine: usize) -> Self {
        Self(self.0 | 1 << machine)
    }

    pub(super) fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    pub(super) fn count(self) -> u32 {
        self.0.count_ones()
    }

    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Lowest first.
    pub(super) fn iter(self) -> impl Iterator<Item = usize> {
        (0..MAX_MACHINES).filter(move |&machine| self.contains(machine))
    }
}

impl FromIterator<usize> for Machines {
    fn from_iter<I: IntoIterator<Item = usize>>(machines: I) -> Self {
        machines.into_iter().fold(Self::default(), Self::with)
    }
}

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
