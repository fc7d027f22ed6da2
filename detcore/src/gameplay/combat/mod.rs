//! Finds hits, and separates pushboxes.

mod aftermath;
mod easing;
mod hits;
mod passage;
mod pushboxes;
mod shifts;
mod sides;
mod stance;
mod swings;

use alloc::vec::Vec;

use detsim_fixmath::{Aabb, Vector};

pub(crate) use self::hits::find_hits;
pub(crate) use self::pushboxes::separate_pushboxes;
use crate::geometry::Dimension;

/// Buffers that are reused from step to step.
#[derive(Default)]
pub(crate) struct CombatScratch<D: Dimension> {
    spans: Vec<Span<D::Vector>>,
    swings: swings::Swings<D>,
    pushing: pushboxes::Workspace<D>,
}

/// The box around all that an item may touch, and the item's index.
pub(super) type Span<V> = (Aabb<V>, usize);

/// Visits the items of each pair of boxes that meet, the lower index first. Nothing may depend on the order of pairs.
pub(super) fn each_near_pair<V: Vector>(spans: &mut [Span<V>], mut visit: impl FnMut([usize; 2])) {
    spans.sort_unstable_by_key(|(bounds, _)| bounds.min.axis(0));
    for (place, (bounds, first)) in spans.iter().enumerate() {
        let ahead = spans[place + 1..].iter().take_while(|(other, _)| other.min.axis(0) <= bounds.max.axis(0));
        for (_, second) in ahead.filter(|(other, _)| other.intersects(bounds)) {
            visit([*first.min(second), *first.max(second)]);
        }
    }
}
