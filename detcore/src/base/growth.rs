//! How the lists that have an item for each body or contact grow.

use alloc::vec::Vec;

/// Shorter lists double, so that a small world soon stops allocating.
const LONG: usize = 256;

/// Makes room for `len` items in all. A long list gains an eighth, since doubling could leave half of a world unused.
#[inline]
pub(crate) fn make_room<T>(list: &mut Vec<T>, len: usize) {
    let capacity = list.capacity();
    if len > capacity {
        let gain = if capacity < LONG { capacity.max(4) } else { capacity / 8 };
        list.reserve_exact(len.max(capacity + gain) - list.len());
    }
}

/// Adds an item at the end, making room in the same way.
#[inline]
pub(crate) fn push<T>(list: &mut Vec<T>, item: T) {
    make_room(list, list.len() + 1);
    list.push(item);
}

/// Replaces what a list holds with `len` new items.
#[inline]
pub(crate) fn refill<T>(list: &mut Vec<T>, len: usize, item: impl FnMut() -> T) {
    list.clear();
    make_room(list, len);
    list.resize_with(len, item);
}
