//! Eight integer boxes that are tested at once, for the trees that find shapes by place.

use core::array::from_fn;

use super::Pack8;

/// Along each axis, the least coordinates and then the complements of the greatest. So all fall as a box grows.
#[derive(Clone, Copy, Debug)]
pub struct Boxes(pub [Pack8; 6]);

/// How a segment goes along one axis. Coordinates are complemented if it goes backwards, so they always rise.
#[derive(Clone, Copy, Debug, Default)]
pub struct Run {
    /// Whether it meets a box's greater side first.
    pub is_backwards: bool,
    /// It enters a box no sooner than it gets from `first` to the near side.
    pub first: i32,
    /// It leaves no later than it gets from `before` to the far side, or to `last`.
    pub before: i32,
    /// See `before`.
    pub last: i32,
    /// The time that a unit of distance takes, rounded down and up.
    pub paces: [i32; 2],
}

impl Boxes {
    /// A bit for each box that has a side over its limit. Sides that `limits` leaves out are not tested.
    #[inline(always)]
    pub fn exceeding(&self, limits: &[i32]) -> u32 {
        cfg_select! {
            all(target_arch = "x86_64", target_feature = "sse2") => { super::x86_boxes::exceeding(self, limits) }
            _ => { self.exceeding_portably(limits) }
        }
    }

    /// The slab test of a segment that ends at time `end`: a bit for each box that it misses or that exceeds `limits`,
    /// and when it enters each of the others. Times wrap only for boxes that exceed the limits of its own box.
    #[inline(always)]
    pub fn slabs<const AXES: usize>(&self, limits: &[i32; 6], runs: &[Run; 3], end: i32) -> (u32, Pack8) {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        if let Some(result) = super::x86_boxes::slabs::<AXES>(self, limits, runs, end) {
            return result;
        }
        let (misses, enters) = self.slabs_portably(&runs[..AXES], end);
        (misses | self.exceeding(&limits[..2 * AXES]), enters)
    }

    #[cfg_attr(target_arch = "x86_64", allow(dead_code, reason = "tests compare the back end with it"))]
    #[inline(always)]
    fn exceeding_portably(&self, limits: &[i32]) -> u32 {
        let exceeds = |i: usize| self.0.iter().zip(limits).fold(false, |any, (side, limit)| any | (side.0[i] > *limit));
        (0..8).fold(0, |bits, i| bits | u32::from(exceeds(i)) << i)
    }

    #[inline]
    fn slabs_portably(&self, runs: &[Run], end: i32) -> (u32, Pack8) {
        let (mut enters, mut leaves) = ([0; 8], [end; 8]);
        for (axis, &Run { is_backwards, first, before, last, paces }) in runs.iter().enumerate() {
            let near_side = 2 * axis + usize::from(is_backwards);
            let (near, far) = (&self.0[near_side].0, &self.0[near_side ^ 1].0);
            enters = from_fn(|i| enters[i].max(near[i].max(first).wrapping_sub(first).wrapping_mul(paces[0])));
            leaves = from_fn(|i| leaves[i].min((!far[i]).min(last).wrapping_sub(before).wrapping_mul(paces[1])));
        }
        ((0..8).fold(0, |bits, i| bits | u32::from(enters[i] > leaves[i]) << i), Pack8(enters))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rng;

    #[test]
    fn the_fastest_back_end_agrees_with_the_portable_one() {
        let mut rng = Rng::new(1);
        for round in 0..2000 {
            let reach = 1 << (round % 31);
            let mut any = || rng.int(-reach..reach);
            let boxes = Boxes(from_fn(|_| Pack8(from_fn(|_| any()))));
            let limits = [(); 6].map(|()| any() | (reach / 2));
            let runs: [Run; 3] = from_fn(|_| Run {
                is_backwards: any() & 1 == 0,
                first: any(),
                before: any(),
                last: any(),
                paces: [any(), any()],
            });
            assert_eq!(boxes.exceeding(&limits[..round % 7]), boxes.exceeding_portably(&limits[..round % 7]));
            let found = [boxes.slabs::<2>(&limits, &runs, reach), boxes.slabs::<3>(&limits, &runs, reach)];
            for (axes, found) in (2..).zip(found) {
                let (misses, enters) = boxes.slabs_portably(&runs[..axes], reach);
                assert_eq!(found, (misses | boxes.exceeding_portably(&limits[..2 * axes]), enters));
            }
        }
    }
}
