//! What differs between two states.
//!
//! A *patch* is a tree that stands for a value, given that value's base. It is either the whole value, or a variant with
//! one of the names below, which holds patches for the parts that differ.

use alloc::borrow::Cow;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::{ValueReader, ValueWriter, expand};
use crate::{LoadError, State, Value};

/// A record of the fields that differ.
pub(super) const FIELDS: &str = "~fields";
/// A list of the new length, and then an index and a patch for each item that differs, in order.
pub(super) const ITEMS: &str = "~items";
/// A patch for the content of a variant that is the same.
pub(super) const CONTENT: &str = "~content";
/// A [`Paged`](crate::Paged) list of the same length, with only the pages that differ.
pub(crate) const PAGES: &str = "~pages";

/// The new length of a list, and each index with its patch. Those past the end of the base are all there.
pub(crate) type ItemPatches<'a> = (usize, Vec<(usize, &'a Value)>);

pub(super) fn misfit() -> LoadError {
    LoadError::new("the changes do not fit the state that they start from")
}

pub(super) fn item_patches(patch: &Value, base_len: usize) -> Result<ItemPatches<'_>, LoadError> {
    let Value::List(parts) = patch else { return Err(misfit()) };
    let (len, rest) = parts.split_first().ok_or_else(misfit)?;
    let number = |value| u32::from_value(value).map(|number| number as usize);
    let (len, pairs) = (number(len)?, rest.as_chunks().0.iter());
    let items: Vec<_> = pairs.map(|[index, item]| Ok((number(index)?, item))).collect::<Result<_, LoadError>>()?;
    let added = items.iter().filter(|(index, _)| *index >= base_len).count();
    let is_in_order = items.is_sorted_by(|a, b| a.0 < b.0) && items.last().is_none_or(|(last, _)| *last < len);
    if is_in_order && added == len.saturating_sub(base_len) { Ok((len, items)) } else { Err(misfit()) }
}

/// Replaces the pages that a patch has.
fn patch_pages(pages: &mut Vec<Value>, patch: &Value) -> Result<(), LoadError> {
    let Value::List(new) = patch else { return Err(misfit()) };
    let by_start = |page: Value| Ok((page.read_field::<u32>("start")?, page));
    let all = pages.drain(..).chain(new.iter().cloned()).map(by_start);
    *pages = all.collect::<Result<BTreeMap<_, _>, LoadError>>()?.into_values().collect();
    Ok(())
}

/// Applies a patch without knowing the state's types.
fn apply(base: &mut Value, patch: &Value) -> Result<(), LoadError> {
    let Value::Variant(kind, content) = patch else {
        *base = patch.clone();
        return Ok(());
    };
    match (&**kind, &mut *base, &**content) {
        (FIELDS, Value::Record(fields), Value::Record(patches)) => {
            for (name, patch) in patches {
                match fields.iter_mut().find(|(own, _)| own == name) {
                    Some((_, field)) => apply(field, patch)?,
                    None => fields.push((Cow::clone(name), patch.clone())),
                }
            }
        }
        (ITEMS, Value::List(items), patches) => {
            let (len, patches) = item_patches(patches, items.len())?;
            items.resize(len, Value::Nothing);
            patches.into_iter().try_for_each(|(index, patch)| apply(&mut items[index], patch))?;
        }
        (CONTENT, Value::Variant(_, own), patch) => apply(own, patch)?,
        (PAGES, list, patch) => match list.field_mut("pages") {
            Some(Value::List(pages)) => patch_pages(pages, patch)?,
            _ => return Err(misfit()),
        },
        (FIELDS | ITEMS | CONTENT, ..) => return Err(misfit()),
        _ => *base = patch.clone(),
    }
    Ok(())
}

/// A state as a session sends and records it: only what differs from a base, and with its derived fields.
///
/// Writing and reading cost what has changed, and pass over all that the two states share.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Changes;

impl Changes {
    /// A snapshot file of the changes. With no base, that is the whole state, and any reader of snapshots opens it.
    pub fn write<T: State>(state: &T, base: Option<&T>) -> Vec<u8> {
        let mut writer = ValueWriter::with_derived_fields();
        let root = match base {
            Some(_) => Value::List(state.write_value(base, &mut writer).into_iter().collect()),
            None => writer.whole(state),
        };
        writer.finish(root).to_bytes()
    }

    /// Reads changes onto the base that they were written against.
    ///
    /// # Errors
    ///
    /// If the file is damaged, or is of another type or base.
    pub fn read<T: State>(file: &[u8], base: &T) -> Result<T, LoadError> {
        let tree = Value::parse(file)?;
        let (root, mut reader) = ValueReader::open(&tree)?;
        Self::patch_in(root)?.map_or_else(|| Ok(base.clone()), |patch| T::read_value(patch, Some(base), &mut reader))
    }

    /// The same without knowing the types.
    ///
    /// # Errors
    ///
    /// If the file is damaged, or is of another base.
    pub fn apply(file: &[u8], mut base: Value) -> Result<Value, LoadError> {
        let root = expand(Value::parse(file)?)?;
        Self::patch_in(&root)?.map_or(Ok(()), |patch| apply(&mut base, patch))?;
        Ok(base)
    }

    fn patch_in(root: &Value) -> Result<Option<&Value>, LoadError> {
        if let Value::List(patches) = root { Ok(patches.first()) } else { Err(misfit()) }
    }
}
