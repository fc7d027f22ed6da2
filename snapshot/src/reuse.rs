//! The switch and the counts of a state that skips what it has already worked out.

/// Whether a world reuses the results of ticks that it plays again, and how much that has saved.
///
/// Work is counted in steps of one awake body. Reuse never changes a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reuse {
    /// On by default.
    pub is_enabled: bool,
    /// The work of the ticks that were played again after a restore.
    pub replayed: u64,
    /// The part of that which was skipped.
    pub reused: u64,
}

impl Default for Reuse {
    fn default() -> Self {
        Self { is_enabled: true, replayed: 0, reused: 0 }
    }
}
