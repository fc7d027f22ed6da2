//! `State` for containers whose order is the same on every peer.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet, VecDeque};
use alloc::vec::Vec;

use tinyvec::{Array, ArrayVec};

use crate::{Hasher, LoadError, Reuse, State, Value};

#[inline]
fn copy_items<'a, T: State + 'a>(
    targets: impl IntoIterator<Item = &'a mut T>,
    sources: impl IntoIterator<Item = &'a T>,
) {
    targets.into_iter().zip(sources).for_each(|(target, source)| target.copy_from(source));
}

#[inline]
fn hash_items<'a, T: State + 'a>(items: impl ExactSizeIterator<Item = &'a T>, hasher: &mut Hasher) {
    hasher.write_len(items.len());
    items.for_each(|item| item.hash_into(hasher));
}

/// The capacity for a copy of `len` items. A first copy takes no more than it needs. One that has to grow takes all that
/// its source has, so that each snapshot in a ring soon stops allocating.
#[inline]
fn room_for(len: usize, own_capacity: usize, source_capacity: usize) -> usize {
    if own_capacity == 0 || len <= own_capacity { len } else { source_capacity }
}

/// [`State::copy_from`] for a list of plain records, as one block. A generic record's `Clone` goes field by field.
pub fn copy_plain_list<T: Copy>(target: &mut Vec<T>, source: &Vec<T>) {
    target.truncate(source.len());
    let kept = target.len();
    target.copy_from_slice(&source[..kept]);
    target.reserve_exact(room_for(source.len(), target.capacity(), source.capacity()) - kept);
    target.extend(&source[kept..]);
}

impl<T: State> State for Vec<T> {
    #[inline]
    fn copy_from(&mut self, source: &Self) {
        // Most of a world's lists are for features that the game does not use.
        if self.is_empty() && source.is_empty() {
            return;
        }
        // Items that own no buffers or caches have nothing to reuse, and copy as one block.
        if !core::mem::needs_drop::<T>() {
            self.clear();
        }
        self.truncate(source.len());
        let kept = self.len();
        copy_items(self.iter_mut(), source);
        self.reserve_exact(room_for(source.len(), self.capacity(), source.capacity()) - kept);
        self.extend_from_slice(&source[kept..]);
    }

    fn rebuild_caches(&mut self) {
        self.iter_mut().for_each(T::rebuild_caches);
    }

    fn visit_reuse(&mut self, visit: &mut impl FnMut(&mut Reuse)) {
        self.iter_mut().for_each(|item| item.visit_reuse(visit));
    }

    fn hash_into(&self, hasher: &mut Hasher) {
        hash_items(self.iter(), hasher);
    }

    fn to_value(&self) -> Value {
        Value::list(self)
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        value.read_items()
    }
}

impl<T: State> State for VecDeque<T> {
    fn copy_from(&mut self, source: &Self) {
        self.truncate(source.len());
        let kept = self.len();
        copy_items(self.iter_mut(), source);
        self.reserve_exact(room_for(source.len(), self.capacity(), source.capacity()) - kept);
        self.extend(source.range(kept..).cloned());
    }

    fn rebuild_caches(&mut self) {
        self.iter_mut().for_each(T::rebuild_caches);
    }

    fn visit_reuse(&mut self, visit: &mut impl FnMut(&mut Reuse)) {
        self.iter_mut().for_each(|item| item.visit_reuse(visit));
    }

    fn hash_into(&self, hasher: &mut Hasher) {
        hash_items(self.iter(), hasher);
    }

    fn to_value(&self) -> Value {
        Value::list(self)
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        value.read_items().map(Self::from)
    }
}

impl<T: State, const N: usize> State for [T; N] {
    #[inline]
    fn copy_from(&mut self, source: &Self) {
        copy_items(self, source);
    }

    fn rebuild_caches(&mut self) {
        self.iter_mut().for_each(T::rebuild_caches);
    }

    fn visit_reuse(&mut self, visit: &mut impl FnMut(&mut Reuse)) {
        self.iter_mut().for_each(|item| item.visit_reuse(visit));
    }

    #[inline]
    fn hash_into(&self, hasher: &mut Hasher) {
        self.iter().for_each(|item| item.hash_into(hasher));
    }

    fn to_value(&self) -> Value {
        Value::list(self)
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        value
            .read_items()?
            .try_into()
            .map_err(|_| LoadError::new(format_args!("expected a list of {N}, found {value}")))
    }
}

impl<A: Array<Item: State> + Clone> State for ArrayVec<A> {
    #[inline]
    fn copy_from(&mut self, source: &Self) {
        self.truncate(source.len());
        self.set_len(source.len());
        copy_items(self.iter_mut(), source.iter());
    }

    fn rebuild_caches(&mut self) {
        self.iter_mut().for_each(State::rebuild_caches);
    }

    fn visit_reuse(&mut self, visit: &mut impl FnMut(&mut Reuse)) {
        self.iter_mut().for_each(|item| item.visit_reuse(visit));
    }

    #[inline]
    fn hash_into(&self, hasher: &mut Hasher) {
        hash_items(self.iter(), hasher);
    }

    fn to_value(&self) -> Value {
        Value::list(self.iter())
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        let items = value.read_items()?;
        if items.len() > A::CAPACITY {
            return Err(LoadError::new(format_args!("expected a list of at most {}, found {value}", A::CAPACITY)));
        }
        Ok(items.into_iter().collect())
    }
}

impl<T: State> State for Option<T> {
    #[inline]
    fn copy_from(&mut self, source: &Self) {
        match (self, source) {
            (Some(target), Some(source)) => target.copy_from(source),
            (target, source) => *target = source.clone(),
        }
    }

    fn rebuild_caches(&mut self) {
        self.iter_mut().for_each(T::rebuild_caches);
    }

    fn visit_reuse(&mut self, visit: &mut impl FnMut(&mut Reuse)) {
        self.iter_mut().for_each(|item| item.visit_reuse(visit));
    }

    #[inline]
    fn hash_into(&self, hasher: &mut Hasher) {
        self.is_some().hash_into(hasher);
        if let Some(content) = self {
            content.hash_into(hasher);
        }
    }

    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::Nothing, |content| Value::variant("Some", content.to_value()))
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        match value {
            Value::Nothing => Ok(None),
            Value::Variant(name, content) if name == "Some" => T::from_value(content).map(Some),
            _ => Err(value.unexpected("an optional value")),
        }
    }
}

impl<T: State> State for Box<T> {
    fn copy_from(&mut self, source: &Self) {
        T::copy_from(self, source);
    }

    fn rebuild_caches(&mut self) {
        T::rebuild_caches(self);
    }

    fn visit_reuse(&mut self, visit: &mut impl FnMut(&mut Reuse)) {
        T::visit_reuse(self, visit);
    }

    fn hash_into(&self, hasher: &mut Hasher) {
        T::hash_into(self, hasher);
    }

    fn to_value(&self) -> Value {
        T::to_value(self)
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        T::from_value(value).map(Box::new)
    }
}

/// Saving allocates only when the keys have changed.
impl<K: State + Ord, V: State> State for BTreeMap<K, V> {
    fn copy_from(&mut self, source: &Self) {
        if self.keys().eq(source.keys()) {
            copy_items(self.values_mut(), source.values());
        } else {
            *self = source.clone();
        }
    }

    fn rebuild_caches(&mut self) {
        self.values_mut().for_each(V::rebuild_caches);
    }

    fn visit_reuse(&mut self, visit: &mut impl FnMut(&mut Reuse)) {
        self.values_mut().for_each(|item| item.visit_reuse(visit));
    }

    fn hash_into(&self, hasher: &mut Hasher) {
        hash_items(self.keys(), hasher);
        hash_items(self.values(), hasher);
    }

    fn to_value(&self) -> Value {
        Value::List(
            self.iter().map(|(key, value)| Value::record([("0", key.to_value()), ("1", value.to_value())])).collect(),
        )
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        value.read_items::<(K, V)>().map(Self::from_iter)
    }
}

/// Saving allocates only when the set has changed.
impl<T: State + Ord> State for BTreeSet<T> {
    fn copy_from(&mut self, source: &Self) {
        if self != source {
            *self = source.clone();
        }
    }

    fn hash_into(&self, hasher: &mut Hasher) {
        hash_items(self.iter(), hasher);
    }

    fn to_value(&self) -> Value {
        Value::list(self)
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        value.read_items().map(Self::from_iter)
    }
}

macro_rules! tuple_state {
    ($($item:ident $index:tt),+) => {
        impl<$($item: State),+> State for ($($item,)+) {
            #[inline]
            fn copy_from(&mut self, source: &Self) {
                $(self.$index.copy_from(&source.$index);)+
            }

            fn rebuild_caches(&mut self) {
                $(self.$index.rebuild_caches();)+
            }

            fn visit_reuse(&mut self, visit: &mut impl FnMut(&mut Reuse)) {
                $(self.$index.visit_reuse(visit);)+
            }

            #[inline]
            fn hash_into(&self, hasher: &mut Hasher) {
                $(self.$index.hash_into(hasher);)+
            }

            fn to_value(&self) -> Value {
                Value::record([$((stringify!($index), self.$index.to_value())),+])
            }

            fn from_value(value: &Value) -> Result<Self, LoadError> {
                Ok(($(value.read_field(stringify!($index))?,)+))
            }
        }
    };
}

tuple_state!(A 0, B 1);
tuple_state!(A 0, B 1, C 2);
tuple_state!(A 0, B 1, C 2, D 3);
