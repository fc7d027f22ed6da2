//! Immutable values that snapshots hold by reference.

use alloc::sync::Arc;
use core::fmt;
use core::ops::Deref;

use crate::hash::CachedDigest;
use crate::{Hasher, Layout, LoadError, LocalFields, State, Value, ValueReader, ValueWriter};

/// A value and its digest, which comes first to share a cache line with the reference count.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Hashed<T> {
    pub(crate) digest: CachedDigest,
    pub(crate) content: T,
}

/// A value that never changes, such as a level or a move list. Saving copies a pointer, it is hashed only once, and
/// a file holds it once however many hold it.
#[derive(Default)]
pub struct Shared<T>(Arc<Hashed<T>>);

impl<T> Shared<T> {
    /// Wraps a value.
    pub fn new(content: T) -> Self {
        Self(Arc::new(Hashed { digest: CachedDigest::default(), content }))
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0.content
    }
}

impl<T: PartialEq> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || **self == **other
    }
}

impl<T: Eq> Eq for Shared<T> {}

impl<T: fmt::Debug> fmt::Debug for Shared<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, formatter)
    }
}

impl<T: State> State for Shared<T> {
    #[inline]
    fn copy_from(&mut self, source: &Self) {
        if !Arc::ptr_eq(&self.0, &source.0) {
            *self = source.clone();
        }
    }

    fn hash_into(&self, hasher: &mut Hasher) {
        let digest = self.0.digest.get_or(|| hasher.digest(&mut |hasher| T::hash_into(self, hasher)));
        hasher.write(digest.to_le_bytes());
    }

    fn to_value(&self) -> Value {
        T::to_value(self)
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        T::from_value(value).map(Self::new)
    }

    fn write_value(&self, base: Option<&Self>, writer: &mut ValueWriter) -> Option<Value> {
        writer.shared(self, base, |writer, base| T::write_value(self, base.map(Self::deref), writer))
    }

    fn read_value(value: &Value, base: Option<&Self>, reader: &mut ValueReader<'_>) -> Result<Self, LoadError> {
        reader.shared(value, base, |reader, value, base| {
            T::read_value(value, base.map(Self::deref), reader).map(Self::new)
        })
    }

    fn set_local_fields(&mut self, source: LocalFields<'_, Self>) {
        // It never changes, so an equal one has all that it needs.
        if let LocalFields::From(source) | LocalFields::AllFrom(source) = source
            && !Arc::ptr_eq(&self.0, &source.0)
            && self.state_hash() == source.state_hash()
        {
            *self = source.clone();
        }
    }

    fn describe(layout: &mut Layout) {
        layout.field::<T>("shared", false);
    }
}
