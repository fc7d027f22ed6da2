//! The boxes of a mesh's edited facets, in a tree whose versions share all but the path to each edit.
//!
//! It branches on the bits of a facet's index, which bounds its depth. Neighbors in a mesh's list mostly lie together.

use alloc::sync::Arc;

use super::cell::Cell;
use super::segment::Segment;
use crate::geometry::Dimension;

#[derive(Clone, Debug, Default)]
pub(crate) struct Patches(Option<Arc<Patch>>);

#[derive(Debug)]
struct Patch {
    cell: Cell,
    /// Any item below it. They differ only in their lowest `bits` bits, and the highest of those picks a child.
    item: u32,
    bits: u32,
    children: Option<[Arc<Patch>; 2]>,
}

impl Patch {
    fn over(children: [Arc<Self>; 2], bits: u32) -> Arc<Self> {
        let (cell, item) = (children[0].cell.union(&children[1].cell), children[0].item);
        Arc::new(Self { cell, item, bits, children: Some(children) })
    }

    fn with(self: &Arc<Self>, leaf: Arc<Self>) -> Arc<Self> {
        let differing_bits = u32::BITS - (self.item ^ leaf.item).leading_zeros();
        if differing_bits > self.bits {
            let children = if leaf.item < self.item { [leaf, self.clone()] } else { [self.clone(), leaf] };
            return Self::over(children, differing_bits);
        }
        let Some(mut children) = self.children.clone() else { return leaf };
        let side = self.side_of(leaf.item);
        children[side] = children[side].with(leaf);
        Self::over(children, self.bits)
    }

    fn side_of(&self, item: u32) -> usize {
        (item >> (self.bits - 1) & 1) as usize
    }

    /// Offers each box on the way down, with its item if it is a leaf, and goes on below those that are accepted.
    fn search(&self, accept: &mut dyn FnMut(&Cell, Option<u32>) -> bool) {
        if accept(&self.cell, self.children.is_none().then_some(self.item)) {
            self.children.iter().flatten().for_each(|child| child.search(accept));
        }
    }
}

impl Patches {
    pub(crate) fn set(&mut self, item: u32, cell: Cell) {
        let leaf = Arc::new(Patch { cell, item, bits: 0, children: None });
        self.0 = Some(match &self.0 {
            Some(root) => root.with(leaf),
            None => leaf,
        });
    }

    #[inline]
    pub(crate) fn contains(&self, item: u32) -> bool {
        let Some(mut patch) = self.0.as_ref() else { return false };
        while let Some(children) = &patch.children {
            patch = &children[patch.side_of(item)];
        }
        patch.item == item
    }

    #[inline]
    pub(crate) fn query(&self, cell: &Cell, visit: &mut dyn FnMut(u32)) {
        let Some(root) = &self.0 else { return };
        root.search(&mut |own, item| {
            let meets = own.intersects(cell);
            item.filter(|_| meets).into_iter().for_each(&mut *visit);
            meets
        });
    }

    /// Visits the items that a segment may cross. `visit` may return a nearer end for it.
    pub(crate) fn cast<D: Dimension>(&self, segment: &mut Segment, visit: &mut dyn FnMut(u32) -> Option<D::Vector>) {
        let Some(root) = &self.0 else { return };
        root.search(&mut |own, item| {
            let meets = segment.crosses::<D::Vector>(own);
            if let Some(end) = item.filter(|_| meets).and_then(&mut *visit) {
                segment.end_at::<D>(end);
            }
            meets
        });
    }
}
