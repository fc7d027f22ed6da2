//! A bounding volume tree with eight children to a branch: how it is built at once, and searched.

use alloc::vec::Vec;

use detsim_fixmath::Vector;
use tinyvec::ArrayVec;

use super::branch::{Branch, WIDTH};
use super::cell::Cell;
use super::segment::Segment;
use crate::base::{Flow, NONE};

/// The branches of one tree that hold every item that meets a region. It saves a run of nearby searches their descents.
#[derive(Clone, Copy)]
pub(crate) struct Locality {
    region: Cell,
    branches: ArrayVec<[u32; 6]>,
}

#[derive(Clone, Debug)]
pub(crate) struct Tree {
    pub(super) branches: Vec<Branch>,
    pub(super) root: u32,
}

impl Default for Tree {
    fn default() -> Self {
        Self { branches: Vec::new(), root: NONE }
    }
}

/// A place along the Z-order curve, and the index of the item there.
type Coded = (u64, u32);

/// Splits items that are sorted by code at the highest bit in which those differ, or in the middle if there is none.
fn halves(order: &[Coded]) -> (&[Coded], &[Coded]) {
    let highest = (order[0].0 ^ order[order.len() - 1].0).checked_ilog2();
    order.split_at(highest.map_or(order.len() / 2, |bit| order.partition_point(|(code, _)| code >> bit & 1 == 0)))
}

impl Tree {
    /// Builds a tree over items sorted along a Z-order curve (Lauterbach et al., "Fast BVH Construction on GPUs").
    pub(crate) fn build(items: Vec<(u32, Cell)>) -> Self {
        // Over half of this room is used. Giving back the rest would copy every branch.
        let mut tree = Self { branches: Vec::with_capacity(items.len() / 4), root: NONE };
        if let Some(all) = items.iter().map(|(_, cell)| *cell).reduce(|all, cell| all.union(&cell)) {
            let mut order: Vec<_> =
                items.iter().zip(0..).map(|((_, cell), index)| (cell.z_order(&all), index)).collect();
            order.sort_unstable_by_key(|&(code, _)| code);
            tree.root = tree.build_subtree(&order, &items);
        }
        tree
    }

    fn build_subtree(&mut self, order: &[Coded], items: &[(u32, Cell)]) -> u32 {
        let mut branch = Branch::new(u8::from(order.len() > WIDTH), NONE);
        if branch.height == 0 {
            order.iter().map(|&(_, index)| &items[index as usize]).for_each(|(item, cell)| branch.push(*item, cell));
        } else {
            let mut runs = ArrayVec::<[_; WIDTH]>::from_iter([order]);
            while runs.len() < WIDTH
                && let Some(longest) = runs.iter_mut().max_by_key(|run| run.len()).filter(|run| run.len() > WIDTH)
            {
                let (low, high) = halves(longest);
                *longest = low;
                runs.push(high);
            }
            for run in runs {
                let child = self.build_subtree(run, items);
                branch.push(child, &self.at(child).bounds());
            }
        }
        self.branches.push(branch);
        self.branches.len() as u32 - 1
    }

    #[inline]
    pub(super) fn at(&self, index: u32) -> &Branch {
        &self.branches[index as usize]
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.root == NONE
    }

    /// Around all of its items.
    pub(crate) fn bounds(&self) -> Option<Cell> {
        (!self.is_empty()).then(|| self.at(self.root).bounds())
    }

    /// Whether any child of the root meets `cell`.
    #[inline]
    pub(crate) fn may_meet<V: Vector>(&self, cell: &Cell) -> bool {
        !self.is_empty() && self.at(self.root).meeting::<V>(&cell.limits()).next().is_some()
    }

    /// Visits the items whose boxes meet `cell`, in no meaningful order. Returns whether `visit` stopped it.
    #[inline]
    pub(crate) fn query<V: Vector, F: Flow>(&self, cell: &Cell, visit: &mut impl FnMut(u32) -> F) -> bool {
        !self.is_empty() && self.query_within::<V, F>(self.root, &cell.limits(), visit).stops()
    }

    /// The same, from the branches of the last search if this one lies in its region.
    #[inline]
    pub(crate) fn query_near<V: Vector>(&self, cell: &Cell, last: &mut Option<Locality>, visit: &mut impl FnMut(u32)) {
        if self.is_empty() {
            return;
        }
        last.take_if(|last| !last.region.encloses(cell));
        for &branch in &last.get_or_insert_with(|| self.locality::<V>(cell.loosened())).branches {
            self.query_within::<V, ()>(branch, &cell.limits(), visit);
        }
    }

    /// Opens branches for as long as there is room for their children.
    fn locality<V: Vector>(&self, region: Cell) -> Locality {
        let (mut branches, mut settled) = (ArrayVec::from_iter([self.root]), 0);
        while let Some(branch) = branches.get(settled).map(|&index| self.at(index)) {
            let places = branch.meeting::<V>(&region.limits());
            if branch.height == 0 || branches.len() + places.count() > branches.capacity() + 1 {
                settled += 1;
            } else {
                branches.swap_remove(settled);
                places.for_each(|place| branches.push(branch.children[place]));
            }
        }
        Locality { region, branches }
    }

    fn query_within<V: Vector, F: Flow>(&self, index: u32, limits: &[i32; 6], visit: &mut impl FnMut(u32) -> F) -> F {
        let branch = self.at(index);
        for child in branch.meeting::<V>(limits).map(|place| branch.children[place]) {
            let flow = if branch.height == 0 { visit(child) } else { self.query_within::<V, F>(child, limits, visit) };
            if flow.stops() {
                return flow;
            }
        }
        F::GO_ON
    }

    /// Visits the items that a segment may cross, roughly nearest first. `visit` may shorten it.
    #[inline]
    pub(crate) fn cast<V: Vector>(&self, segment: &mut Segment, visit: &mut impl FnMut(u32, &mut Segment)) {
        if !self.is_empty() {
            self.cast_within::<V>(self.root, segment, visit);
        }
    }

    fn cast_within<V: Vector>(&self, mut index: u32, segment: &mut Segment, visit: &mut impl FnMut(u32, &mut Segment)) {
        'branches: loop {
            let branch = self.at(index);
            let (mut places, enters) = branch.crossed_by::<V>(segment);
            while let Some(place) = places.take_least(&enters).filter(|&place| enters[place] <= segment.end) {
                if branch.height == 0 {
                    visit(branch.children[place], segment);
                } else if places.is_empty() {
                    // There is nothing to come back for, so it needs no call.
                    index = branch.children[place];
                    continue 'branches;
                } else {
                    self.cast_within::<V>(branch.children[place], segment, visit);
                }
            }
            return;
        }
    }
}
