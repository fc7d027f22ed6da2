//! What a state's types say, whatever their values.

use alloc::collections::BTreeMap;
use core::any::TypeId;

use crate::{LoadError, State};

/// The fields and attributes of a state's type, and of all the types in it.
#[derive(Default)]
pub struct Layout {
    names: blake3::Hasher,
    /// Whether each type has local fields in it, as far as is known. It is only searched, so its order affects nothing.
    seen: BTreeMap<TypeId, bool>,
    has_local_fields: bool,
    has_sparse_fields: bool,
    mistake: Option<LoadError>,
}

impl Layout {
    /// That of a type.
    pub fn of<T: State>() -> Self {
        let mut layout = Self::default();
        layout.add::<T>();
        layout
    }

    /// Changes when a field is added, removed, moved, renamed or given another type, all of which can change hashes.
    pub fn fingerprint(&self) -> u64 {
        let hash = self.names.finalize();
        u64::from_le_bytes(core::array::from_fn(|index| hash.as_bytes()[index]))
    }

    /// Whether it has a cosmetic or a derived field.
    pub fn has_local_fields(&self) -> bool {
        self.has_local_fields
    }

    /// Whether it has a `sparse` field.
    pub fn has_sparse_fields(&self) -> bool {
        self.has_sparse_fields
    }

    /// The first attribute that cannot be right.
    pub fn mistake(&self) -> Option<&LoadError> {
        self.mistake.as_ref()
    }

    /// Adds the name of a field, a variant or a type that has no parts.
    pub fn name(&mut self, name: &str) {
        self.names.update(name.as_bytes()).update(&[0]);
    }

    /// Adds a type. Returns whether that has local fields.
    pub fn add<T: State>(&mut self) -> bool {
        let id = TypeId::of::<T>();
        let has_local_fields = self.seen.get(&id).copied().unwrap_or_else(|| {
            self.seen.insert(id, false);
            let outer = core::mem::take(&mut self.has_local_fields);
            T::describe(self);
            let own = core::mem::replace(&mut self.has_local_fields, outer);
            self.seen.insert(id, own);
            own
        });
        self.has_local_fields |= has_local_fields;
        has_local_fields
    }

    /// Adds a field that is hashed.
    pub fn field<T: State>(&mut self, name: &str, is_sparse: bool) {
        self.name(name);
        self.names.update(&[u8::from(is_sparse)]);
        self.has_sparse_fields |= is_sparse;
        if self.add::<T>() && is_sparse {
            let problem = "the field is `sparse`, so its type must have no cosmetic or derived field";
            self.mistake.get_or_insert_with(|| LoadError::new(problem).in_field(name));
        }
    }

    /// Notes a cosmetic or a derived field.
    pub fn local_field(&mut self) {
        self.has_local_fields = true;
    }
}
