//! Turns a tree, or a patch and its base, into a state.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::any::{Any, TypeId};

use super::changes::{CONTENT, FIELDS, ITEMS, ItemPatches, item_patches, misfit};
use super::shared_values::{check_depth, dangling, expand_part, has_shared_values, reference_in, split};
use crate::{LoadError, State, Value};

/// The context of [`State::read_value`]. The default reads a plain tree.
#[derive(Default)]
pub struct ValueReader<'a> {
    shared: &'a [Value],
    /// Each shared value that has been read. It is only searched, so the order of types affects nothing.
    loaded: BTreeMap<(usize, TypeId), Box<dyn Any>>,
}

type Migration = fn(&mut Value) -> Result<(), LoadError>;

/// A record, or a patch of one.
#[derive(Clone, Copy)]
pub struct Fields<'v> {
    record: &'v Value,
    /// Whether the fields that it lacks are those of the base.
    pub is_patch: bool,
}

impl<'v> Fields<'v> {
    /// Looks at what is to be read as a record.
    pub fn of(value: &'v Value) -> Self {
        let patch = value.as_variant_if(FIELDS);
        Self { record: patch.unwrap_or(value), is_patch: patch.is_some() }
    }

    pub(crate) fn get(self, name: &str) -> Option<&'v Value> {
        self.record.field(name)
    }

    /// Reads the field that has the first of some `names`, or else gives the base's, or else a `default`.
    ///
    /// # Errors
    ///
    /// If it has none of those, or is not a `T`.
    pub fn read<T: State>(
        self,
        names: &[&str],
        base: Option<&T>,
        default: Option<fn() -> T>,
        reader: &mut ValueReader<'_>,
    ) -> Result<T, LoadError> {
        let default = default.filter(|_| matches!(self.record, Value::Record(_)) && !self.is_patch);
        let field = match (names.iter().find_map(|name| self.get(name)), base, default) {
            (Some(value), ..) => T::read_value(value, base, reader),
            (None, Some(base), _) => Ok(base.clone()),
            (None, None, Some(default)) => Ok(default()),
            (None, None, None) => Err(LoadError::new("the field is missing")),
        };
        field.map_err(|error| error.in_field(names[0]))
    }
}

impl<'a> ValueReader<'a> {
    /// The root of a file's tree, and a reader for it.
    pub(super) fn open(tree: &'a Value) -> Result<(&'a Value, Self), LoadError> {
        if has_shared_values(tree) {
            check_depth(tree)?;
        }
        split(tree).map(|(root, shared)| (root, Self { shared, loaded: BTreeMap::new() }))
    }

    /// Reads the tree of a file.
    pub(crate) fn read_file_tree<T: State>(tree: &'a Value) -> Result<T, LoadError> {
        let (root, mut reader) = Self::open(tree)?;
        match T::read_value(root, None, &mut reader) {
            // A field that was `Shared` when the file was written may be so no longer.
            Err(_) if !reader.shared.is_empty() => T::from_value(&expand_part(root, reader.shared)?),
            outcome => outcome,
        }
    }

    /// What a migration makes of a value; `None` if it changes nothing, so that shared values stay shared.
    ///
    /// # Errors
    ///
    /// Those of the migration.
    pub fn migrate(&self, value: &Value, migration: Migration) -> Result<Option<Value>, LoadError> {
        let plain = expand_part(value, self.shared)?;
        let mut migrated = plain.clone();
        migration(&mut migrated)?;
        Ok((migrated != plain).then_some(migrated))
    }

    /// The name and content of a variant. For a patch, the name is `None`: it is that of the base.
    ///
    /// # Errors
    ///
    /// If this is no variant.
    pub fn variant(value: &Value) -> Result<(Option<&str>, &Value), LoadError> {
        value.as_variant().map(|(name, content)| (Some(name).filter(|&name| name != CONTENT), content))
    }

    /// The error for a patch that has no base.
    pub fn misfit() -> LoadError {
        misfit()
    }

    /// For a patch of a list: its new length, and the index and patch of each item that differs.
    pub(crate) fn item_patches(value: &Value, base_len: usize) -> Option<Result<ItemPatches<'_>, LoadError>> {
        value.as_variant_if(ITEMS).map(|patch| item_patches(patch, base_len))
    }

    pub(crate) fn item<T: State>(&mut self, index: usize, value: &Value, base: Option<&T>) -> Result<T, LoadError> {
        T::read_value(value, base, self).map_err(|error| error.in_item(index))
    }

    /// Reads a list, or a patch of `base`.
    pub(crate) fn items<'b, T: State>(
        &mut self,
        value: &Value,
        base: Option<impl ExactSizeIterator<Item = &'b T>>,
    ) -> Result<Vec<T>, LoadError> {
        if let Some(base) = base
            && let Some(patches) = Self::item_patches(value, base.len())
        {
            let (len, patches) = patches?;
            let mut items: Vec<T> = base.take(len).cloned().collect();
            for (index, patch) in patches {
                let item = self.item(index, patch, items.get(index))?;
                if index < items.len() { items[index] = item } else { items.push(item) }
            }
            return Ok(items);
        }
        let Value::List(items) = value else { return Err(value.unexpected("a list")) };
        items.iter().enumerate().map(|(index, item)| self.item(index, item, None)).collect()
    }

    /// Reads a value that many may hold, and that is cheap to clone. `read` is given its content and its base.
    pub(crate) fn shared<T: State>(
        &mut self,
        value: &Value,
        base: Option<&T>,
        read: impl FnOnce(&mut Self, &Value, Option<&T>) -> Result<T, LoadError>,
    ) -> Result<T, LoadError> {
        let Some(number) = reference_in(value) else { return read(self, value, base) };
        let key = (number, TypeId::of::<T>());
        if let Some(known) = self.loaded.get(&key).and_then(|known| known.downcast_ref::<T>()) {
            return Ok(known.clone());
        }
        let content = self.shared.get(number).ok_or_else(dangling)?;
        let state = read(self, content, None)?;
        self.loaded.insert(key, Box::new(state.clone()));
        Ok(state)
    }
}
