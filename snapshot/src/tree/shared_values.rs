//! Trees in which a large value that many hold stands once.
//!
//! Such a tree is a variant `~with shared` of a list: the root, and then the shared values. Each holder is a variant
//! `~shared` of a number among those. A shared value may refer to the ones before it.

use alloc::vec::Vec;

use crate::file::{MAX_DEPTH, over_limit};
use crate::{LoadError, MAX_FILE_VALUES, Value};

pub(super) const WITH_SHARED: &str = "~with shared";
pub(super) const REFERENCE: &str = "~shared";

pub(crate) fn has_shared_values(tree: &Value) -> bool {
    tree.as_variant_if(WITH_SHARED).is_some()
}

pub(super) fn dangling() -> LoadError {
    LoadError::new("a shared value is missing")
}

/// The root and the shared values.
pub(super) fn split(tree: &Value) -> Result<(&Value, &[Value]), LoadError> {
    match tree.as_variant_if(WITH_SHARED) {
        None => Ok((tree, &[])),
        Some(Value::List(parts)) => parts.split_first().ok_or_else(dangling),
        Some(_) => Err(dangling()),
    }
}

pub(super) fn reference_in(value: &Value) -> Option<usize> {
    let Value::Int(number) = value.as_variant_if(REFERENCE)? else { return None };
    Some(usize::try_from(*number).unwrap_or(usize::MAX))
}

/// How large a tree is with every reference replaced.
#[derive(Clone, Copy)]
struct Size {
    values: u64,
    depth: u32,
}

/// `shared` has the sizes of the values that it may refer to.
fn size_of(value: &Value, shared: &[Size]) -> Result<Size, LoadError> {
    if let Some(number) = reference_in(value) {
        // A shared value may be just a reference, and each in such a chain is one more level for a reader.
        return shared.get(number).map(|&size| Size { depth: size.depth + 1, ..size }).ok_or_else(dangling);
    }
    // Each copy has its own names and texts, which count as a value for every 32 bytes.
    let text = match value {
        Value::Text(text) => text.len() as u64 / 32,
        Value::Record(fields) => fields.iter().map(|(name, _)| name.len() as u64 / 32).sum(),
        _ => value.as_variant().map_or(0, |(name, _)| name.len() as u64 / 32),
    };
    value.children().try_fold(Size { values: 1 + text, depth: 1 }, |all, child| {
        let own = size_of(child, shared)?;
        Ok(Size { values: all.values.saturating_add(own.values), depth: all.depth.max(own.depth + 1) })
    })
}

/// Checks that each reference is to an earlier value, and that the tree which they make is not too deep.
pub(crate) fn check_depth(tree: &Value) -> Result<(), LoadError> {
    let ((root, shared), mut sizes) = (split(tree)?, Vec::new());
    for value in shared.iter().chain([root]) {
        let size = size_of(value, &sizes)?;
        if size.depth > MAX_DEPTH {
            return Err(over_limit("128 levels of nested fields"));
        }
        sizes.push(size);
    }
    Ok(())
}

/// Replaces each reference by what `resolve` gives for its number, if anything.
pub(super) fn replace_references(value: &mut Value, resolve: &mut dyn FnMut(usize) -> Option<Value>) {
    match reference_in(value) {
        Some(number) => {
            if let Some(content) = resolve(number) {
                *value = content;
                replace_references(value, resolve);
            }
        }
        None => value.children_mut().for_each(|child| replace_references(child, resolve)),
    }
}

/// A part of a checked tree, with each holder given a copy of its own.
pub(super) fn expand_part(value: &Value, shared: &[Value]) -> Result<Value, LoadError> {
    // Only a tree with a reference fails to be measured without the shared values.
    if size_of(value, &[]).is_ok() {
        return Ok(value.clone());
    }
    let mut sizes = Vec::new();
    for own in shared {
        sizes.push(size_of(own, &sizes)?);
    }
    if size_of(value, &sizes)?.values > u64::from(MAX_FILE_VALUES) {
        return Err(over_limit("16,777,216 values"));
    }
    let mut value = value.clone();
    replace_references(&mut value, &mut |number| shared.get(number).cloned());
    Ok(value)
}

/// The plain tree that one stands for.
pub(crate) fn expand(tree: Value) -> Result<Value, LoadError> {
    if !has_shared_values(&tree) {
        return Ok(tree);
    }
    check_depth(&tree)?;
    let (root, shared) = split(&tree)?;
    expand_part(root, shared)
}
