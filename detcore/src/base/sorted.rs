//! Changes many items of a sorted list at once, for the price of one pass.

use alloc::vec::Vec;

/// Sorts a list whose first `sorted` items are in order already. Each of those moves at most once.
pub(crate) fn sort_in_tail<T: Copy, K: Ord>(list: &mut Vec<T>, sorted: usize, key: impl Fn(&T) -> K) {
    list[sorted..].sort_unstable_by_key(&key);
    merge_tail(list, sorted, key);
}

/// The same where the rest is in order too.
pub(crate) fn merge_tail<T: Copy, K: Ord>(list: &mut Vec<T>, sorted: usize, key: impl Fn(&T) -> K) {
    let len = list.len();
    if sorted == 0 || sorted == len || key(&list[sorted - 1]) <= key(&list[sorted]) {
        return;
    }
    // The merge overwrites the tail, so it reads a copy.
    list.extend_from_within(sorted..);
    let mut unmoved = sorted;
    for earlier in (0..len - sorted).rev() {
        let item = list[len + earlier];
        let place = list[..unmoved].partition_point(|own| key(own) <= key(&item));
        list.copy_within(place..unmoved, place + earlier + 1);
        (list[place + earlier], unmoved) = (item, place);
    }
    list.truncate(len);
}

/// Adds items, in any order, to a sorted list.
pub(crate) fn insert_all<T: Copy, K: Ord>(list: &mut Vec<T>, items: impl Iterator<Item = T>, key: impl Fn(&T) -> K) {
    let sorted = list.len();
    list.extend(items);
    sort_in_tail(list, sorted, key);
}

/// Removes items that all occur in a list, and in the same order.
pub(crate) fn remove_all<T: PartialEq>(list: &mut Vec<T>, items: &[T]) {
    let mut items = items.iter().peekable();
    list.retain(|own| items.next_if_eq(&own).is_none());
}

/// The items of a sorted list that have a key.
pub(crate) fn run_of<T, K: Ord>(list: &[T], wanted: K, key: impl Fn(&T) -> K) -> &[T] {
    let rest = &list[list.partition_point(|item| key(item) < wanted)..];
    &rest[..rest.iter().take_while(|item| key(item) == wanted).count()]
}

/// Whether it is time for a pass over `len` records, to take out those of `waiting` nodes.
///
/// Each node pays for a fixed share of the pass, so a run of removals costs no more than its length.
pub(crate) fn is_pass_due(waiting: usize, len: usize) -> bool {
    const RECORDS_FOR_EACH: usize = 16;
    waiting >= len.div_ceil(RECORDS_FOR_EACH)
}

#[cfg(test)]
mod tests {
    use detsim_fixmath::Rng;

    use super::*;

    #[test]
    fn a_tail_of_any_length_is_sorted_in() {
        let mut rng = Rng::new(1);
        for (sorted, tail) in (0..8).flat_map(|sorted| (0..8).map(move |tail| (sorted, tail))) {
            let mut list: Vec<_> = (0..sorted + tail).map(|_| rng.int(0..10)).collect();
            list[..sorted].sort();
            let mut expected = list.clone();
            expected.sort();
            sort_in_tail(&mut list, sorted, |&item| item);
            assert_eq!(list, expected);
        }
    }
}
