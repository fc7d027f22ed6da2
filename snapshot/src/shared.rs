//! Immutable values that snapshots hold by reference.

use alloc::sync::Arc;
use core::fmt;
use core::ops::Deref;

use crate::hash::CachedDigest;
use crate::{Hasher, LoadError, State, Value};

/// A value and its digest, which comes first to share a cache line with the reference count.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Hashed<T> {
    pub(crate) digest: CachedDigest,
    pub(crate) content: T,
}

/// A value that never changes, such as a level or a move list. Saving copies a pointer, and it is hashed only once.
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
}
