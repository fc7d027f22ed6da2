//! The `State` trait, and the snapshot that holds a saved state.

use alloc::vec::Vec;

use crate::{Hasher, Layout, LoadError, LocalFields, Reuse, StateHash, Value, ValueReader, ValueWriter};

/// A value that can be rolled back: copied into a reused buffer, hashed, and visited field by field.
///
/// Derive it. Floats, hash maps and `usize` differ between peers, so they do not implement it:
///
/// ```compile_fail,E0277
/// #[derive(Clone, detsim_snapshot::State)]
/// struct Player { speed: f32 }
/// ```
///
/// ```compile_fail,E0277
/// #[derive(Clone, detsim_snapshot::State)]
/// struct Scores { by_player: std::collections::HashMap<u8, u32> }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be part of a rolled-back state",
    note = "derive `State` for your own types; use `Fx` for a float, `BTreeMap` for a `HashMap` and `u32` for a `usize`"
)]
pub trait State: Clone + 'static {
    /// Becomes equal to `source`, reusing this value's buffers. Caches may be left cold, which costs speed alone.
    fn copy_from(&mut self, source: &Self);

    /// Warms the caches that [`State::copy_from`] left cold. It changes no result.
    #[inline]
    fn rebuild_caches(&mut self) {}

    /// Frees those caches, in a copy that is only kept to be restored.
    #[doc(hidden)]
    #[inline]
    fn drop_caches(&mut self) {}

    /// Visits the [`Reuse`] of each world in it. Sessions read their statistics through this.
    #[inline]
    fn visit_reuse(&mut self, _visit: &mut impl FnMut(&mut Reuse)) {}

    /// Writes everything that can affect a later tick, in a form that no unequal value shares.
    fn hash_into(&self, hasher: &mut Hasher);

    /// The same content as a tree of named fields.
    fn to_value(&self) -> Value;

    /// Reads back what [`State::to_value`] gave.
    ///
    /// # Errors
    ///
    /// If a field is missing, is of the wrong kind, or holds what the type does not allow. The error names its path.
    fn from_value(value: &Value) -> Result<Self, LoadError>;

    /// Its tree, or its patch from a `base`; `None` if it does not differ from that.
    #[doc(hidden)]
    fn write_value(&self, base: Option<&Self>, writer: &mut ValueWriter) -> Option<Value> {
        base.is_none_or(|base| writer.differ(self, base)).then(|| self.to_value())
    }

    /// Reads back what `write_value` gave.
    #[doc(hidden)]
    fn read_value(value: &Value, _base: Option<&Self>, _reader: &mut ValueReader<'_>) -> Result<Self, LoadError> {
        Self::from_value(value)
    }

    /// Gives the cosmetic and derived fields their values, after a read.
    #[doc(hidden)]
    fn set_local_fields(&mut self, _source: LocalFields<'_, Self>) {}

    /// Lists its fields.
    #[doc(hidden)]
    fn describe(_layout: &mut Layout) {}

    /// The hash of the whole state, the same on every platform. It finds accidents, not forgeries, and does not allocate.
    fn state_hash(&self) -> StateHash {
        let mut hasher = Hasher::new();
        self.hash_into(&mut hasher);
        hasher.finish()
    }

    /// The state as a versioned, self-describing file. Equal states give equal bytes, and a [`Shared`](crate::Shared) value
    /// is stored once. A state over the [limits](crate::MAX_FILE_VALUES) gives a file that `write_atomically` refuses.
    fn to_bytes(&self) -> Vec<u8> {
        ValueWriter::file_tree(self).to_bytes()
    }

    /// Reads back what [`State::to_bytes`] gave.
    ///
    /// # Errors
    ///
    /// Those of [`Value::from_bytes`] and of [`State::from_value`].
    fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        ValueReader::read_file_tree(&Value::parse(bytes)?)
    }
}

/// A saved state. Saving over it reuses its buffers, so a ring of snapshots stops allocating once it is warm.
#[derive(Clone, Debug, Default)]
pub struct Snapshot<T>(T);

impl<T: State> Snapshot<T> {
    /// Saves a state into a new snapshot.
    pub fn new(state: &T) -> Self {
        let mut copy = state.clone();
        copy.drop_caches();
        Self(copy)
    }

    /// Saves a state over this snapshot.
    pub fn save(&mut self, state: &T) {
        self.0.copy_from(state);
    }

    /// Puts `state` back as it was saved.
    pub fn restore(&self, state: &mut T) {
        state.copy_from(&self.0);
        state.rebuild_caches();
    }

    /// The saved state, to read.
    pub fn state(&self) -> &T {
        &self.0
    }

    /// The hash of the saved state.
    pub fn state_hash(&self) -> StateHash {
        self.0.state_hash()
    }
}
