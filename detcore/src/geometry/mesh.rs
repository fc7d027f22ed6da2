//! Many facets under a tree. The tree is built once; facets that are edited afterwards are found through a second one.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::ControlFlow;

use detsim_fixmath::Aabb;
use detsim_snapshot::Paged;

use super::dimension::{Convex, Dimension};
use crate::base::Flow;
use crate::geometry::{Cell, Locality, Patches, Segment, Tree};

/// Whatever the edits, a search finds what it would in a mesh that was built afresh.
#[derive(Clone, Debug)]
pub(crate) struct Mesh<D: Dimension> {
    facets: Paged<Option<D::Facet>>,
    tree: Arc<Tree>,
    patches: Patches,
    /// Around every facet that it has had; `None` if there were none.
    pub(super) bounds: Option<Aabb<D::Vector>>,
}

impl<D: Dimension> PartialEq for Mesh<D> {
    fn eq(&self, other: &Self) -> bool {
        self.bounds == other.bounds && self.facets == other.facets
    }
}

impl<D: Dimension> Mesh<D> {
    pub(super) fn new(facets: Paged<Option<D::Facet>>) -> Self {
        let (mut bounds, mut cells): (Option<Aabb<D::Vector>>, _) = (None, Vec::new());
        facets.for_each_set(|index, facet| {
            if let Some(facet) = facet {
                let own = D::Convex::facet(facet).bounds();
                bounds = Some(bounds.map_or(own, |all| all.union(&own)));
                cells.push((index, Cell::around::<D>(&own)));
            }
        });
        Self { facets, tree: Arc::new(Tree::build(cells)), patches: Patches::default(), bounds }
    }

    #[inline]
    pub(super) fn part(&self, index: u32) -> Option<D::Convex> {
        self.facets.get(index).as_ref().map(D::Convex::facet)
    }

    /// Replaces a facet. Returns the box around it before and after, if it exists at either time.
    pub(crate) fn set(&mut self, index: u32, facet: Option<D::Facet>) -> Option<Aabb<D::Vector>> {
        let before = self.part(index).map(|part| part.bounds());
        self.facets.set(index, facet);
        let after = self.part(index).map(|part| part.bounds());
        let union = |boxes: [Option<Aabb<D::Vector>>; 2]| boxes.into_iter().flatten().reduce(|a, b| a.union(&b));
        if let Some(after) = &after {
            self.patches.set(index, Cell::around::<D>(after));
        }
        self.bounds = union([self.bounds, after]);
        union([before, after])
    }

    #[inline]
    pub(super) fn parts_in(
        &self,
        bounds: &Aabb<D::Vector>,
        last: &mut Option<Locality>,
        mut visit: impl FnMut(u32, &D::Convex),
    ) {
        let cell = Cell::around::<D>(bounds);
        let mut offer = |index| {
            if let Some(facet) = &self.facets.get(index) {
                visit(index, &D::Convex::facet(facet));
            }
        };
        self.tree.query_near::<D::Vector>(&cell, last, &mut |index| {
            if !self.patches.contains(index) {
                offer(index);
            }
        });
        self.patches.query(&cell, &mut offer);
    }

    /// Visits the index of each facet that [`Mesh::parts_in`] would.
    pub(super) fn part_numbers_in(&self, bounds: &Aabb<D::Vector>, mut visit: impl FnMut(u32) -> ControlFlow<()>) {
        let cell = Cell::around::<D>(bounds);
        let unedited = &mut |index| if self.patches.contains(index) { Flow::GO_ON } else { visit(index) };
        if !self.tree.query::<D::Vector, _>(&cell, unedited) {
            self.patches.query(&cell, &mut |index| _ = self.facets.get(index).is_some().then(|| visit(index)));
        }
    }

    pub(super) fn parts_along(
        &self,
        from: D::Vector,
        to: D::Vector,
        mut visit: impl FnMut(u32, &D::Convex) -> Option<D::Vector>,
    ) {
        let mut offer = |index| visit(index, &self.part(index)?);
        let segment = &mut Segment::new::<D>(from, to);
        self.tree.cast::<D::Vector>(segment, &mut |index, segment| {
            if !self.patches.contains(index)
                && let Some(end) = offer(index)
            {
                segment.end_at::<D>(end);
            }
        });
        self.patches.cast::<D>(segment, &mut offer);
    }
}
