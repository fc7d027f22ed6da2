//! Sorts contacts into colors, within which no two share a dynamic body and so all can be solved at once.

use alloc::vec::Vec;

use crate::base::growth;
use crate::solver::Constraint;

/// For the contacts of a body that has used all other colors. They are solved one at a time.
pub(super) const CROWDED: u8 = 64;

/// Colors greedily in the order given, so an island's colors depend on that island alone.
#[derive(Default)]
pub(crate) struct Coloring {
    /// By body, a bit for each color that it has.
    used: Vec<u64>,
    unsorted: Vec<Constraint>,
    sorted: Vec<Constraint>,
}

impl Coloring {
    pub(crate) fn reset(&mut self, body_count: usize) {
        self.used.clear();
        self.used.resize(body_count, 0);
        self.unsorted.clear();
    }

    /// Adds a contact whose second end is dynamic.
    #[inline]
    pub(crate) fn add(&mut self, contact: u32, ends: [u32; 2], first_is_dynamic: bool) {
        let [first, second] = ends.map(|end| end as usize);
        let used = self.used[second] | if first_is_dynamic { self.used[first] } else { 0 };
        // Immovable bodies take the last colors and so have the last word, which keeps piles out of the floor.
        let color = match (used, first_is_dynamic) {
            (u64::MAX, _) => CROWDED,
            (_, true) => used.trailing_ones() as u8,
            (_, false) => 63 - used.leading_ones() as u8,
        };
        let bit = 1u64.unbounded_shl(color.into());
        self.used[first] |= bit;
        self.used[second] |= bit;
        growth::push(&mut self.unsorted, Constraint { contact, ends, color });
    }

    /// The contacts by color, and within one in the order added, as of the last sort.
    pub(crate) fn sorted(&self) -> &[Constraint] {
        &self.sorted
    }

    pub(crate) fn sort(&mut self) {
        let mut next = [0; CROWDED as usize + 1];
        self.unsorted.iter().for_each(|constraint| next[usize::from(constraint.color)] += 1);
        next.iter_mut().fold(0, |start, count| start + core::mem::replace(count, start));
        self.sorted.resize(self.unsorted.len(), Constraint::default());
        for constraint in &self.unsorted {
            let place = &mut next[usize::from(constraint.color)];
            self.sorted[*place] = *constraint;
            *place += 1;
        }
    }
}
