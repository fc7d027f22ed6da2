//! Slots for resting records, shared between snapshots until written.

use core::ops::{Index, IndexMut};

use detsim_snapshot::{Chunked, State};

/// The end of a chain of slots.
pub(crate) const NONE: u32 = u32::MAX;

/// The tag comes first, in the cache line of the fields that are read most, and not in a spare bit pattern far from them.
#[derive(Clone, Debug, State)]
#[repr(u8)]
enum Entry<T> {
    Used(T),
    Free { next: u32 },
}

impl<T> Default for Entry<T> {
    fn default() -> Self {
        Self::Free { next: NONE }
    }
}

#[derive(Clone, Debug, State)]
pub(crate) struct Arena<T> {
    slots: Chunked<Entry<T>>,
    first_free: u32,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self { slots: Chunked::default(), first_free: NONE }
    }
}

impl<T> Entry<T> {
    #[inline]
    fn item(&self) -> Option<&T> {
        if let Self::Used(item) = self { Some(item) } else { None }
    }
}

impl<T: State> Arena<T> {
    /// The slot that the next insertion will take.
    pub(crate) fn next_slot(&self) -> u32 {
        if self.first_free == NONE { self.slot_count() } else { self.first_free }
    }

    pub(crate) fn was_never_used(&self) -> bool {
        self.slots.is_empty()
    }

    pub(crate) fn slot_count(&self) -> u32 {
        self.slots.len() as u32
    }

    /// Inlined, so that a large record is copied only once.
    #[inline(always)]
    pub(crate) fn insert(&mut self, item: T) -> u32 {
        let slot = self.next_slot();
        *self.claim(slot) = Entry::Used(item);
        slot
    }

    /// Takes the next slot out of the chain of free ones, or adds it at the end.
    fn claim(&mut self, slot: u32) -> &mut Entry<T> {
        if self.first_free == NONE {
            return self.slots.grow();
        }
        let entry = &mut self.slots[slot as usize];
        if let Entry::Free { next } = *entry {
            self.first_free = next;
        }
        entry
    }

    /// Has restores treat a slot as changed.
    pub(crate) fn mark_written(&mut self, slot: u32) {
        self.slots.get_mut(slot as usize);
    }

    pub(crate) fn remove(&mut self, slot: u32) {
        self.slots[slot as usize] = Entry::Free { next: self.first_free };
        self.first_free = slot;
    }

    #[inline]
    pub(crate) fn get(&self, slot: u32) -> Option<&T> {
        self.slots.get(slot as usize)?.item()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        (0..).zip(self.slots.iter()).filter_map(|(slot, entry)| Some((slot, entry.item()?)))
    }

    /// Whether the chain of free slots holds each of them once, and nothing else.
    pub(crate) fn is_consistent(&self) -> bool {
        let mut slot = self.first_free;
        for _ in self.iter().count()..self.slots.len() {
            let Some(Entry::Free { next }) = self.slots.get(slot as usize) else { return false };
            slot = *next;
        }
        slot == NONE
    }

    /// Visits the slots whose records differ in two arenas. It costs only what they do not share.
    pub(crate) fn for_each_difference(&self, other: &Self, mut visit: impl FnMut(u32))
    where
        T: PartialEq,
    {
        self.slots.for_each_unshared(&other.slots, |slot| {
            if self.get(slot as u32) != other.get(slot as u32) {
                visit(slot as u32);
            }
        });
    }

    /// Visits at least the slots whose records differ in two arenas.
    pub(crate) fn for_each_unshared(&self, other: &Self, mut visit: impl FnMut(u32)) {
        self.slots.for_each_unshared(&other.slots, |slot| visit(slot as u32));
    }

    /// Visits the slots that restores may have changed since the last call.
    pub(crate) fn take_replaced(&mut self, mut visit: impl FnMut(u32, Option<&T>)) {
        self.slots.take_replaced(|slot, entry| visit(slot as u32, entry.item()));
    }
}

impl<T: State> Index<u32> for Arena<T> {
    type Output = T;

    #[inline]
    fn index(&self, slot: u32) -> &T {
        self.get(slot).expect("records refer only to used slots")
    }
}

impl<T: State> IndexMut<u32> for Arena<T> {
    fn index_mut(&mut self, slot: u32) -> &mut T {
        match &mut self.slots[slot as usize] {
            Entry::Used(item) => item,
            Entry::Free { .. } => unreachable!("records refer only to used slots"),
        }
    }
}
