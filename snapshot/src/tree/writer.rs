//! Turns a state into a tree, or into a patch.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::any::TypeId;
use core::mem::replace;

use super::changes::{CONTENT, FIELDS, ITEMS};
use super::shared_values::{REFERENCE, WITH_SHARED, replace_references};
use crate::hash::Digest;
use crate::{Hasher, LoadError, State, Value};

/// The name of a field whose text says which limit a state is over, so that it would not load.
pub const OVER_LIMIT: &str = "~over the limit";

/// A smaller shared value is simply repeated.
const MIN_SHARED_VALUES: usize = 32;

/// What is known of a shared value that has been written.
#[derive(Clone, Copy)]
enum Seen {
    Small,
    /// As a patch, which no other holder can use.
    Patched,
    Numbered(usize),
}

/// The context of [`State::write_value`]. The default writes what [`State::to_value`] gives.
#[derive(Default)]
pub struct ValueWriter {
    shares: bool,
    has_derived_fields: bool,
    is_auditing: bool,
    mistake: Option<LoadError>,
    /// It is only searched, so the order of types affects nothing.
    seen: BTreeMap<(Digest, TypeId), Seen>,
    /// Each shared value, and how many hold it.
    shared: Vec<(Value, usize)>,
    hasher: Option<Box<Hasher>>,
}

fn is_small(value: &Value) -> bool {
    fn fits(value: &Value, room: &mut usize) -> bool {
        let weight = if let Value::Text(text) = value { 1 + text.len() / 32 } else { 1 };
        *room = room.saturating_sub(weight);
        *room > 0 && value.children().all(|child| fits(child, room))
    }
    fits(value, &mut { MIN_SHARED_VALUES })
}

impl ValueWriter {
    /// The tree of a snapshot file, in which a shared value stands once.
    pub(crate) fn file_tree(state: &impl State) -> Value {
        let mut writer = Self { shares: true, ..Self::default() };
        let root = writer.whole(state);
        writer.finish(root)
    }

    pub(super) fn with_derived_fields() -> Self {
        Self { shares: true, has_derived_fields: true, ..Self::default() }
    }

    /// Checks that no `sparse` field hides from the hash, but for what a state shares with `base`.
    ///
    /// # Errors
    ///
    /// It names the first that does.
    pub fn audit<T: State>(state: &T, base: Option<&T>) -> Result<(), LoadError> {
        let mut writer = Self { is_auditing: true, ..Self::default() };
        state.write_value(base, &mut writer);
        writer.mistake.map_or(Ok(()), Err)
    }

    /// Whether the tree is not wanted, so that a type with sound attributes need write nothing.
    pub fn is_auditing(&self) -> bool {
        self.is_auditing
    }

    /// Whether the tree is for a file.
    pub fn is_for_a_file(&self) -> bool {
        self.shares
    }

    pub(crate) fn has_derived_fields(&self) -> bool {
        self.has_derived_fields
    }

    /// Part of an audit.
    pub fn check_sparse<T: State + Default + PartialEq>(&mut self, name: &str, field: &T) {
        if self.is_auditing && self.mistake.is_none() && *field == T::default() && self.differ(field, &T::default()) {
            let problem = "the field is `sparse`, but its `==` takes a different value for the default";
            self.mistake = Some(LoadError::new(problem).in_field(name));
        }
    }

    fn digest<T: State>(&mut self, state: &T) -> Digest {
        self.hasher.get_or_insert_with(|| Box::new(Hasher::new())).digest(&mut |hasher| state.hash_into(hasher))
    }

    pub(crate) fn differ<T: State>(&mut self, state: &T, other: &T) -> bool {
        self.digest(state) != self.digest(other)
    }

    /// A whole value.
    pub fn whole<T: State>(&mut self, state: &T) -> Value {
        state.write_value(None, self).unwrap_or(Value::Nothing)
    }

    /// A record, or if `is_patch`, a patch of the fields that have one.
    pub fn record(is_patch: bool, fields: &mut [(&'static str, Option<Value>)]) -> Option<Value> {
        let mut written = Vec::with_capacity(fields.iter().filter(|(_, value)| value.is_some()).count());
        written.extend(fields.iter_mut().filter_map(|(name, value)| Some((Cow::Borrowed(*name), value.take()?))));
        if !is_patch {
            return Some(Value::Record(written));
        }
        (!written.is_empty()).then(|| Value::variant(FIELDS, Value::Record(written)))
    }

    /// A variant, or if `is_patch`, a patch of the same variant.
    pub fn variant(is_patch: bool, name: &'static str, content: Option<Value>) -> Option<Value> {
        content.map(|content| Value::variant(if is_patch { CONTENT } else { name }, content))
    }

    /// A list, or a patch of it.
    pub(crate) fn items<'a, T: State>(
        &mut self,
        items: impl ExactSizeIterator<Item = &'a T>,
        base: Option<impl ExactSizeIterator<Item = &'a T>>,
    ) -> Option<Value> {
        let Some(mut base) = base else { return Some(Value::List(items.map(|item| self.whole(item)).collect())) };
        let lens = [items.len(), base.len()];
        let patches = items.enumerate().filter_map(|(index, item)| Some((index, item.write_value(base.next(), self)?)));
        Self::item_patches(lens, patches)
    }

    /// The patch of a list, from its length and its base's, and the patches of its items in order.
    pub(crate) fn item_patches(
        [len, base_len]: [usize; 2],
        patches: impl IntoIterator<Item = (usize, Value)>,
    ) -> Option<Value> {
        let mut parts = alloc::vec![Value::Int(len as i128)];
        patches.into_iter().for_each(|(index, patch)| parts.extend([Value::Int(index as i128), patch]));
        (parts.len() > 1 || len != base_len).then(|| Value::variant(ITEMS, Value::List(parts)))
    }

    /// A value that many may hold, and whose hash is cached. `write` gives its content, or the patch from a base.
    pub(crate) fn shared<T: State>(
        &mut self,
        state: &T,
        base: Option<&T>,
        write: impl FnOnce(&mut Self, Option<&T>) -> Option<Value>,
    ) -> Option<Value> {
        if base.is_some_and(|base| !self.differ(state, base)) {
            return None;
        }
        if !self.shares {
            return write(self, base);
        }
        let key = (self.digest(state), TypeId::of::<T>());
        let number = match self.seen.get(&key) {
            Some(Seen::Small) => return write(self, None),
            Some(&Seen::Numbered(number)) => number,
            None if base.is_some() => {
                self.seen.insert(key, Seen::Patched);
                return write(self, base);
            }
            None | Some(Seen::Patched) => {
                let content = write(self, None)?;
                if is_small(&content) {
                    self.seen.insert(key, Seen::Small);
                    return Some(content);
                }
                self.seen.insert(key, Seen::Numbered(self.shared.len()));
                self.shared.push((content, 0));
                self.shared.len() - 1
            }
        };
        self.shared[number].1 += 1;
        Some(Value::variant(REFERENCE, Value::Int(number as i128)))
    }

    /// Puts each value that has only one holder back in its place, and the others after the root.
    pub(super) fn finish(self, mut root: Value) -> Value {
        let mut shared = self.shared;
        if shared.iter().any(|(_, holders)| *holders == 1) {
            let take_if_alone = |shared: &mut [(Value, usize)], number: usize| {
                let (content, _) = shared.get_mut(number).filter(|(_, holders)| *holders == 1)?;
                Some(replace(content, Value::Nothing))
            };
            replace_references(&mut root, &mut |number| take_if_alone(&mut shared, number));
            for number in 0..shared.len() {
                let (earlier, rest) = shared.split_at_mut(number);
                if rest[0].1 > 1 {
                    replace_references(&mut rest[0].0, &mut |number| take_if_alone(earlier, number));
                }
            }
        }
        if shared.iter().all(|(_, holders)| *holders == 1) {
            return root;
        }
        let parts = [root].into_iter().chain(shared.into_iter().map(|(content, _)| content));
        Value::variant(WITH_SHARED, Value::List(parts.collect()))
    }
}
