//! Finds a body in the list of active ones without a search.

use alloc::vec::Vec;

use super::{Active, WorldState};
use crate::base::{NONE, NodeId};
use crate::geometry::Dimension;

/// Each body's index in `active`, as of the last update. Lookups check their answer, so a stale entry finds nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct ActiveMap {
    by_body: Vec<u32>,
    by_node: Vec<u32>,
}

impl ActiveMap {
    pub(crate) fn update<D: Dimension>(&mut self, state: &WorldState<D>) {
        self.by_body.resize(state.bodies.slot_count() as usize, NONE);
        self.by_node.resize(state.nodes.slot_count() as usize, NONE);
        for (index, active) in (0..).zip(&state.active) {
            self.by_body[active.body as usize] = index;
            self.by_node[active.id.slot as usize] = index;
        }
    }

    /// The index and record of the body in a slot.
    #[inline]
    pub(crate) fn get<'a, D: Dimension>(&self, active: &'a [Active<D>], body: u32) -> Option<(u32, &'a Active<D>)> {
        let index = *self.by_body.get(body as usize)?;
        Some((index, active.get(index as usize).filter(|active| active.body == body)?))
    }

    /// The index of a node's body.
    #[inline]
    pub(crate) fn index_of<D: Dimension>(&self, active: &[Active<D>], id: NodeId) -> Option<usize> {
        let index = *self.by_node.get(id.slot as usize)? as usize;
        (active.get(index)?.id.order == id.order).then_some(index)
    }
}
