//! Sets of machines.

use serde::{Deserialize, Serialize};

use super::MAX_MACHINES;

/// A set of machines, each below [`MAX_MACHINES`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Machines(u16);

impl Machines {
    pub(crate) fn contains(self, machine: usize) -> bool {
        self.0 >> machine & 1 == 1
    }

    pub(crate) fn with(self, machine: usize) -> Self {
        Self(self.0 | 1 << machine)
    }

    pub(crate) fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    pub(crate) fn count(self) -> u32 {
        self.0.count_ones()
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Lowest first.
    pub(crate) fn iter(self) -> impl Iterator<Item = usize> {
        (0..MAX_MACHINES).filter(move |&machine| self.contains(machine))
    }
}

impl FromIterator<usize> for Machines {
    fn from_iter<I: IntoIterator<Item = usize>>(machines: I) -> Self {
        machines.into_iter().fold(Self::default(), Self::with)
    }
}
