//! A tree whose items come and go (Guttman, "R-Trees"). Full branches split and sparse ones dissolve, so all items stay at
//! one depth, and that is small.

use alloc::vec::Vec;

use tinyvec::ArrayVec;

use super::branch::{Branch, WIDTH};
use super::cell::Cell;
use super::tree::Tree;
use crate::base::{NONE, growth};

/// The fewest children of any branch but the root.
const FEWEST: usize = 3;

type Entries = ArrayVec<[(u32, Cell); WIDTH + 1]>;

#[derive(Clone, Debug, Default)]
pub(crate) struct LiveTree {
    pub(crate) tree: Tree,
    /// The branch of each item.
    homes: Vec<u32>,
    item_count: usize,
    first_free: Option<u32>,
}

/// Those of the sparsest tree. With room for them, items that only move never allocate.
fn most_branches(items: usize) -> usize {
    items / (FEWEST - 1) + 2
}

fn bounds_of(entries: &[(u32, Cell)]) -> Cell {
    entries.iter().fold(Cell::NOTHING, |all, (_, cell)| all.union(cell))
}

/// Sorts entries along the axis that gives the smallest two boxes, and returns where to part them.
fn sort_for_split(entries: &mut Entries) -> usize {
    let mut best = (i64::MAX, *entries, 0);
    for axis in 0..3 {
        entries.sort_unstable_by_key(|(_, cell)| cell.twice_center(axis));
        for split in FEWEST..=entries.len() - FEWEST {
            let (low, high) = entries.split_at(split);
            let cost = bounds_of(low).cost() + bounds_of(high).cost();
            // Items often come in rising order, and then the lower branch will get no more.
            if cost <= best.0 {
                best = (cost, *entries, split);
            }
        }
    }
    *entries = best.1;
    best.2
}

impl LiveTree {
    pub(crate) fn insert(&mut self, item: u32, cell: Cell) {
        self.make_room_for(item);
        if self.tree.is_empty() {
            self.tree.root = self.allocate(0, NONE);
        }
        self.insert_at(0, item, cell);
    }

    /// Inserts an item with no search and no split, if it continues the branch of a `neighbor`, as tiles in a row do.
    pub(crate) fn insert_beside(&mut self, item: u32, cell: Cell, neighbor: u32) {
        // A level may have many more to come, and to grow by eighths would copy each branch nine times.
        self.tree.branches.reserve(most_branches(self.item_count + 1).saturating_sub(self.tree.branches.len()));
        let index = self.homes[neighbor as usize];
        let home = self.tree.at(index);
        let bounds = home.bounds();
        let is_alike_and_near =
            bounds.union(&cell).cost() <= bounds.cost() + 2 * cell.cost() && cell.cost() <= 2 * bounds.cost();
        if home.parent == NONE || !is_alike_and_near {
            return self.insert(item, cell);
        }
        let is_full = usize::from(home.count) == WIDTH;
        self.make_room_for(item);
        if is_full {
            let index = self.allocate(0, NONE);
            self.attach(index, item, cell);
            return self.insert_at(1, index, cell);
        }
        self.attach(index, item, cell);
        self.enlarge_above(index, cell);
    }

    /// Gives an item a box that encloses its old one.
    pub(crate) fn enlarge(&mut self, item: u32, cell: Cell) {
        let home = self.homes[item as usize];
        let branch = self.at_mut(home);
        branch.set_cell(branch.place_of(item), &cell);
        self.enlarge_above(home, cell);
    }

    /// Has the boxes that a branch's ancestors have for it enclose a `cell`.
    fn enlarge_above(&mut self, mut index: u32, cell: Cell) {
        while index != self.tree.root {
            let parent = self.tree.at(index).parent;
            let above = self.at_mut(parent);
            let place = above.place_of(index);
            if above.cell(place).encloses(&cell) {
                break;
            }
            above.set_cell(place, &above.cell(place).union(&cell));
            index = parent;
        }
    }

    fn make_room_for(&mut self, item: u32) {
        if self.homes.len() <= item as usize {
            self.homes.resize(item as usize + 1, NONE);
        }
        self.item_count += 1;
        growth::make_room(&mut self.tree.branches, most_branches(self.item_count));
    }

    pub(crate) fn remove(&mut self, item: u32) {
        self.item_count -= 1;
        self.detach(self.homes[item as usize], item);
        let root = self.tree.root;
        match *self.tree.at(root) {
            Branch { count: 0, .. } => self.tree.root = NONE,
            Branch { count: 1, height: 1.., children: [only, ..], .. } => {
                (self.tree.root, self.at_mut(only).parent) = (only, NONE);
            }
            _ => return,
        }
        self.release(root);
    }

    /// Adds a child to the branch of a height that it enlarges least.
    fn insert_at(&mut self, height: u8, child: u32, cell: Cell) {
        let mut index = self.tree.root;
        while self.tree.at(index).height > height {
            let branch = self.at_mut(index);
            let rank = |&place: &usize| {
                let own = branch.cell(place);
                (own.union(&cell).cost() - own.cost(), own.cost())
            };
            let place = (0..branch.count.into()).min_by_key(rank).unwrap_or(0);
            branch.set_cell(place, &branch.cell(place).union(&cell));
            index = branch.children[place];
        }
        self.attach(index, child, cell);
    }

    /// Adds a child to a branch whose ancestors already enclose it, and splits the branch if it is full.
    fn attach(&mut self, index: u32, child: u32, cell: Cell) {
        let Branch { height, mut parent, count, .. } = *self.tree.at(index);
        if usize::from(count) < WIDTH {
            self.at_mut(index).push(child, &cell);
            let home = if height == 0 { &mut self.homes[child as usize] } else { &mut self.at_mut(child).parent };
            *home = index;
            return;
        }
        let mut entries: Entries = self.tree.at(index).entries().chain([(child, cell)]).collect();
        let split = sort_for_split(&mut entries);
        let (low, high) = entries.split_at(split);
        if parent == NONE {
            parent = self.allocate(height + 1, NONE);
            self.tree.root = parent;
        } else {
            self.at_mut(parent).remove(index);
        }
        *self.at_mut(index) = Branch::new(height, parent);
        let sibling = self.allocate(height, parent);
        for (half, entries) in [(index, low), (sibling, high)] {
            entries.iter().for_each(|&(child, cell)| self.attach(half, child, cell));
            self.attach(parent, half, bounds_of(entries));
        }
    }

    /// Takes a child from a branch. If too few are left, they find new homes.
    fn detach(&mut self, index: u32, child: u32) {
        self.at_mut(index).remove(child);
        let Branch { height, parent, count, .. } = *self.tree.at(index);
        if parent != NONE && usize::from(count) < FEWEST {
            let orphans: ArrayVec<[_; FEWEST]> = self.tree.at(index).entries().collect();
            self.detach(parent, index);
            self.release(index);
            return orphans.into_iter().for_each(|(orphan, cell)| self.insert_at(height, orphan, cell));
        }
        self.refit_above(index, self.tree.at(index).bounds());
    }

    /// Gives an item a new box where it is, if that still meets its siblings. Returns whether it did.
    pub(crate) fn nudge(&mut self, item: u32, cell: Cell) -> bool {
        let home = self.homes[item as usize];
        let branch = self.at_mut(home);
        let place = branch.place_of(item);
        let old = branch.cell(place);
        branch.set_cell(place, &Cell::NOTHING);
        let siblings = branch.bounds();
        let stays = siblings.intersects(&cell);
        branch.set_cell(place, if stays { &cell } else { &old });
        if stays {
            self.refit_above(home, siblings.union(&cell));
        }
        stays
    }

    /// Fits the boxes that a branch's ancestors have for it to its new `bounds`.
    fn refit_above(&mut self, mut index: u32, mut bounds: Cell) {
        while let Some(parent) = Some(self.tree.at(index).parent).filter(|&parent| parent != NONE) {
            let above = self.at_mut(parent);
            let place = above.place_of(index);
            if above.cell(place) == bounds {
                return;
            }
            above.set_cell(place, &bounds);
            if above.parent == NONE {
                return;
            }
            (index, bounds) = (parent, above.bounds());
        }
    }

    fn at_mut(&mut self, index: u32) -> &mut Branch {
        &mut self.tree.branches[index as usize]
    }

    fn allocate(&mut self, height: u8, parent: u32) -> u32 {
        let Some(index) = self.first_free else {
            self.tree.branches.push(Branch::new(height, parent));
            return self.tree.branches.len() as u32 - 1;
        };
        let next = core::mem::replace(self.at_mut(index), Branch::new(height, parent)).parent;
        self.first_free = (next != NONE).then_some(next);
        index
    }

    fn release(&mut self, index: u32) {
        self.at_mut(index).parent = self.first_free.replace(index).unwrap_or(NONE);
    }
}

#[cfg(test)]
mod tests {
    use detsim_fixmath::{Rng, Vec2};

    use super::*;

    fn square(x: i32, y: i32, size: i32) -> Cell {
        Cell { min: [x, y, 0], max: [x + size, y + size, 0] }
    }

    #[test]
    fn stays_shallow_whatever_the_order_of_insertion() {
        let layouts: [fn(i32) -> Cell; 4] = [
            |i| square(i * 10, 0, 10),
            |_| square(0, 0, 10),
            |i| square(-i, -i, 2 * i),
            |i| square(i, i, 20_000 - 2 * i),
        ];
        for layout in layouts {
            let mut live = LiveTree::default();
            (0..10_000).for_each(|i| live.insert(i as u32, layout(i)));
            assert!(live.tree.at(live.tree.root).height < 9, "height {}", live.tree.at(live.tree.root).height);
        }
    }

    #[test]
    fn rows_of_neighbors_fill_their_branches_and_are_found() {
        let (mut live, tile) = (LiveTree::default(), |i: u32| square(i as i32 % 100 * 10, i as i32 / 100 * 30, 10));
        live.insert(0, tile(0));
        (1..1000).for_each(|i| live.insert_beside(i, tile(i), i - 1));
        assert!(live.tree.branches.len() < 200, "{} branches", live.tree.branches.len());
        for i in 0..1000 {
            let mut found = Vec::new();
            live.tree.query::<Vec2, ()>(&tile(i), &mut |item| found.push(item));
            assert!(found.contains(&i) && found.iter().all(|&other| other >= i));
            live.remove(i);
        }
        assert!(live.tree.is_empty());
    }

    #[test]
    fn finds_what_a_scan_finds_as_it_fills_and_empties() {
        let (mut rng, mut tree, mut live) = (Rng::new(1), LiveTree::default(), Vec::new());
        for item in 0..4000 {
            let cell = square(rng.int(0..1000), rng.int(0..1000), rng.int(0..60));
            let mut found = Vec::new();
            tree.tree.query::<Vec2, ()>(&cell, &mut |item| found.push(item));
            found.sort();
            let scanned = live.iter().filter(|(_, other)| cell.intersects(other)).map(|&(item, _)| item);
            assert!(scanned.eq(found));
            tree.insert(item, cell);
            live.push((item, cell));
            for _ in 0..live.len().min(if item % 2000 < 1200 { usize::from(item % 3 == 0) } else { 3 }) {
                tree.remove(live.remove(rng.int(0..live.len() as i32) as usize).0);
            }
            assert!(tree.tree.branches.len() <= 800 / (FEWEST - 1) + 2, "{} branches", tree.tree.branches.len());
        }
        assert!(tree.tree.is_empty());
    }
}
