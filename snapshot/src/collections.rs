//! `State` for containers whose order is the same on every peer.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet, VecDeque};
use alloc::vec::Vec;

use tinyvec::{Array, ArrayVec};

use crate::{Fields, Hasher, Layout, LoadError, LocalFields, Reuse, State, Value, ValueReader, ValueWriter};

/// The methods that only pass on to each item of type `$item`, which `$items` gives mutably.
macro_rules! pass_on {
    ($item:ty, $self:ident => $items:expr) => {
        fn rebuild_caches(&mut $self) {
            $items.for_each(<$item>::rebuild_caches);
        }

        fn drop_caches(&mut $self) {
            $items.for_each(<$item>::drop_caches);
        }

        fn visit_reuse(&mut $self, visit: &mut impl FnMut(&mut Reuse)) {
            $items.for_each(|item| item.visit_reuse(visit));
        }
    };
}

/// The methods that are alike in every sequence of `$item`. `$from_items` makes one of a `Vec`.
macro_rules! sequence {
    ($item:ty, $from_items:expr) => {
        pass_on!($item, self => self.iter_mut());

        fn to_value(&self) -> Value {
            Value::list(self.iter())
        }

        fn from_value(value: &Value) -> Result<Self, LoadError> {
            Self::read_value(value, None, &mut ValueReader::default())
        }

        fn write_value(&self, base: Option<&Self>, writer: &mut ValueWriter) -> Option<Value> {
            writer.items(self.iter(), base.map(|base| base.iter()))
        }

        fn read_value(value: &Value, base: Option<&Self>, reader: &mut ValueReader<'_>) -> Result<Self, LoadError> {
            reader.items(value, base.map(|base| base.iter())).and_then($from_items)
        }

        fn set_local_fields(&mut self, source: LocalFields<'_, Self>) {
            self.iter_mut().enumerate().for_each(|(index, item)| source.pass_to(item, |source| source.get(index)));
        }

        fn describe(layout: &mut Layout) {
            layout.field::<$item>("items", false);
        }
    };
}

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

    fn hash_into(&self, hasher: &mut Hasher) {
        hash_items(self.iter(), hasher);
    }

    sequence!(T, Ok);
}

impl<T: State> State for VecDeque<T> {
    fn copy_from(&mut self, source: &Self) {
        self.truncate(source.len());
        let kept = self.len();
        copy_items(self.iter_mut(), source);
        self.reserve_exact(room_for(source.len(), self.capacity(), source.capacity()) - kept);
        self.extend(source.range(kept..).cloned());
    }

    fn hash_into(&self, hasher: &mut Hasher) {
        hash_items(self.iter(), hasher);
    }

    sequence!(T, |items| Ok(items.into()));
}

impl<T: State, const N: usize> State for [T; N] {
    #[inline]
    fn copy_from(&mut self, source: &Self) {
        copy_items(self, source);
    }

    #[inline]
    fn hash_into(&self, hasher: &mut Hasher) {
        self.iter().for_each(|item| item.hash_into(hasher));
    }

    sequence!(T, |items: Vec<T>| {
        let wrong_length =
            |items: Vec<T>| LoadError::new(format_args!("expected a list of {N}, found a list of {}", items.len()));
        items.try_into().map_err(wrong_length)
    });
}

impl<A: Array<Item: State> + Clone + 'static> State for ArrayVec<A> {
    #[inline]
    fn copy_from(&mut self, source: &Self) {
        self.truncate(source.len());
        self.set_len(source.len());
        copy_items(self.iter_mut(), source.iter());
    }

    #[inline]
    fn hash_into(&self, hasher: &mut Hasher) {
        hash_items(self.iter(), hasher);
    }

    sequence!(A::Item, |items: Vec<A::Item>| match items.len() {
        len if len > A::CAPACITY => {
            Err(LoadError::new(format_args!("expected a list of at most {}, found a list of {len}", A::CAPACITY)))
        }
        _ => Ok(items.into_iter().collect()),
    });
}

impl<T: State> State for Option<T> {
    #[inline]
    fn copy_from(&mut self, source: &Self) {
        match (self, source) {
            (Some(target), Some(source)) => target.copy_from(source),
            (target, source) => *target = source.clone(),
        }
    }

    pass_on!(T, self => self.iter_mut());

    #[inline]
    fn hash_into(&self, hasher: &mut Hasher) {
        self.is_some().hash_into(hasher);
        if let Some(content) = self {
            content.hash_into(hasher);
        }
    }

    fn to_value(&self) -> Value {
        ValueWriter::default().whole(self)
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        Self::read_value(value, None, &mut ValueReader::default())
    }

    fn write_value(&self, base: Option<&Self>, writer: &mut ValueWriter) -> Option<Value> {
        let Some(content) = self else { return base.is_none_or(Option::is_some).then_some(Value::Nothing) };
        let base = base.and_then(Option::as_ref);
        ValueWriter::variant(base.is_some(), "Some", content.write_value(base, writer))
    }

    fn read_value(value: &Value, base: Option<&Self>, reader: &mut ValueReader<'_>) -> Result<Self, LoadError> {
        if *value == Value::Nothing {
            return Ok(None);
        }
        match (ValueReader::variant(value), base) {
            (Ok((Some("Some"), content)), _) => T::read_value(content, None, reader).map(Some),
            (Ok((None, patch)), Some(Some(base))) => T::read_value(patch, Some(base), reader).map(Some),
            _ => Err(value.unexpected("an optional value")),
        }
    }

    fn set_local_fields(&mut self, source: LocalFields<'_, Self>) {
        self.iter_mut().for_each(|content| source.pass_to(content, Option::as_ref));
    }

    fn describe(layout: &mut Layout) {
        layout.field::<T>("Some", false);
    }
}

impl<T: State> State for Box<T> {
    fn copy_from(&mut self, source: &Self) {
        T::copy_from(self, source);
    }

    pass_on!(T, self => core::iter::once(&mut **self));

    fn hash_into(&self, hasher: &mut Hasher) {
        T::hash_into(self, hasher);
    }

    fn to_value(&self) -> Value {
        ValueWriter::default().whole(self)
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        Self::read_value(value, None, &mut ValueReader::default())
    }

    fn write_value(&self, base: Option<&Self>, writer: &mut ValueWriter) -> Option<Value> {
        T::write_value(self, base.map(Box::as_ref), writer)
    }

    fn read_value(value: &Value, base: Option<&Self>, reader: &mut ValueReader<'_>) -> Result<Self, LoadError> {
        T::read_value(value, base.map(Box::as_ref), reader).map(Box::new)
    }

    fn set_local_fields(&mut self, source: LocalFields<'_, Self>) {
        source.pass_to(&mut **self, |source| Some(source));
    }

    fn describe(layout: &mut Layout) {
        layout.add::<T>();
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

    pass_on!(V, self => self.values_mut());

    fn hash_into(&self, hasher: &mut Hasher) {
        hash_items(self.keys(), hasher);
        hash_items(self.values(), hasher);
    }

    fn to_value(&self) -> Value {
        ValueWriter::default().whole(self)
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        Self::read_value(value, None, &mut ValueReader::default())
    }

    fn write_value(&self, base: Option<&Self>, writer: &mut ValueWriter) -> Option<Value> {
        // A list of pairs. While the keys are the same, each pair gets a patch.
        let base = base.filter(|base| self.keys().eq(base.keys()));
        let mut old_values = base.into_iter().flat_map(Self::values);
        let pairs = self.iter().map(|(key, value)| {
            let old = old_values.next();
            let key = key.write_value(old.map(|_| key), writer);
            ValueWriter::record(old.is_some(), &mut [("0", key), ("1", value.write_value(old, writer))])
        });
        match base {
            Some(_) => {
                ValueWriter::item_patches([self.len(); 2], (0..).zip(pairs).filter_map(|(at, pair)| Some((at, pair?))))
            }
            None => Some(Value::List(pairs.flatten().collect())),
        }
    }

    fn read_value(value: &Value, base: Option<&Self>, reader: &mut ValueReader<'_>) -> Result<Self, LoadError> {
        let pairs: Option<Vec<(K, V)>> = base.map(|base| base.clone().into_iter().collect());
        reader.items(value, pairs.as_ref().map(|pairs| pairs.iter())).map(Self::from_iter)
    }

    fn set_local_fields(&mut self, source: LocalFields<'_, Self>) {
        self.iter_mut().for_each(|(key, value)| source.pass_to(value, |source| source.get(key)));
    }

    fn describe(layout: &mut Layout) {
        layout.field::<(K, V)>("items", false);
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

    fn describe(layout: &mut Layout) {
        layout.field::<T>("items", false);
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

            fn drop_caches(&mut self) {
                $(self.$index.drop_caches();)+
            }

            fn visit_reuse(&mut self, visit: &mut impl FnMut(&mut Reuse)) {
                $(self.$index.visit_reuse(visit);)+
            }

            #[inline]
            fn hash_into(&self, hasher: &mut Hasher) {
                $(self.$index.hash_into(hasher);)+
            }

            fn to_value(&self) -> Value {
                ValueWriter::default().whole(self)
            }

            fn from_value(value: &Value) -> Result<Self, LoadError> {
                Self::read_value(value, None, &mut ValueReader::default())
            }

            fn write_value(&self, base: Option<&Self>, writer: &mut ValueWriter) -> Option<Value> {
                let fields = &mut [$((stringify!($index), self.$index.write_value(base.map(|base| &base.$index), writer))),+];
                ValueWriter::record(base.is_some(), fields)
            }

            fn read_value(value: &Value, base: Option<&Self>, reader: &mut ValueReader<'_>) -> Result<Self, LoadError> {
                let fields = Fields::of(value);
                let base = base.filter(|_| fields.is_patch);
                Ok(($(fields.read(&[stringify!($index)], base.map(|base| &base.$index), None, reader)?,)+))
            }

            fn set_local_fields(&mut self, source: LocalFields<'_, Self>) {
                $(source.pass_to(&mut self.$index, |source| Some(&source.$index));)+
            }

            fn describe(layout: &mut Layout) {
                $(layout.field::<$item>(stringify!($index), false);)+
            }
        }
    };
}

tuple_state!(A 0, B 1);
tuple_state!(A 0, B 1, C 2);
tuple_state!(A 0, B 1, C 2, D 3);
