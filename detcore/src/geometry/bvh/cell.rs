//! The coarse integer boxes that trees hold.

use core::array::from_fn;

use detsim_fixmath::{Aabb, Fx, Vector};

use crate::geometry::Dimension;

/// A box on a coarse grid. In 2D its third axis is flat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cell {
    pub(super) min: [i32; 3],
    pub(super) max: [i32; 3],
}

/// Saturates, which keeps order, so boxes that overlap still do.
#[inline]
pub(super) fn grid_point<D: Dimension>(point: D::Vector) -> [i32; 3] {
    let coarse = |value: Fx| (value.to_bits() >> D::DEFAULTS.index_shift).clamp(i32::MIN.into(), i32::MAX.into());
    from_fn(|axis| coarse(point.axis(axis)) as i32)
}

impl Cell {
    /// Adds nothing to a union.
    pub(super) const NOTHING: Self = Self { min: [i32::MAX; 3], max: [i32::MIN; 3] };

    /// Along each axis, its least coordinate and the complement of its greatest. So all fall as it grows.
    #[inline]
    pub(super) fn sides(&self) -> [i32; 6] {
        from_fn(|side| if side % 2 == 0 { self.min[side / 2] } else { !self.max[side / 2] })
    }

    #[inline]
    pub(super) fn from_sides(sides: [i32; 6]) -> Self {
        Self { min: from_fn(|axis| sides[2 * axis]), max: from_fn(|axis| !sides[2 * axis + 1]) }
    }

    /// The most that each side of another box can be, if the two are to meet.
    #[inline]
    pub(super) fn limits(&self) -> [i32; 6] {
        Self { min: self.max, max: self.min }.sides()
    }

    #[inline]
    pub(crate) fn around<D: Dimension>(bounds: &Aabb<D::Vector>) -> Self {
        Self { min: grid_point::<D>(bounds.min), max: grid_point::<D>(bounds.max) }
    }

    /// A box that holds every box which gives this cell.
    pub(crate) fn to_bounds<D: Dimension>(self) -> Aabb<D::Vector> {
        let fine = |coarse: i32, past: i64| Fx::from_bits((i64::from(coarse) + past) << D::DEFAULTS.index_shift);
        Aabb {
            min: D::Vector::from_fn(|axis| if self.min[axis] == i32::MIN { Fx::MIN } else { fine(self.min[axis], 0) }),
            max: D::Vector::from_fn(|axis| if self.max[axis] == i32::MAX { Fx::MAX } else { fine(self.max[axis], 1) }),
        }
    }

    #[inline]
    pub(crate) fn union(&self, other: &Self) -> Self {
        Self { min: from_fn(|i| self.min[i].min(other.min[i])), max: from_fn(|i| self.max[i].max(other.max[i])) }
    }

    #[inline]
    pub(super) fn intersects(&self, other: &Self) -> bool {
        (0..3).fold(true, |all, i| all & (self.min[i] <= other.max[i]) & (other.min[i] <= self.max[i]))
    }

    #[inline]
    pub(crate) fn encloses(&self, other: &Self) -> bool {
        (0..3).fold(true, |all, i| all & (self.min[i] <= other.min[i]) & (other.max[i] <= self.max[i]))
    }

    /// The sum of its extents, which stands for the chance that a query meets it.
    #[inline]
    pub(crate) fn cost(&self) -> i64 {
        (0..3).map(|i| i64::from(self.max[i]) - i64::from(self.min[i])).sum()
    }

    #[inline]
    pub(super) fn twice_center(&self, axis: usize) -> i64 {
        i64::from(self.min[axis]) + i64::from(self.max[axis])
    }

    /// Its center's place along a Z-order curve through a box that encloses it.
    #[inline]
    pub(super) fn z_order(&self, all: &Self) -> u64 {
        const BITS: u32 = 21;
        // Each round halves the runs of bits, until every bit is followed by room for two others.
        const SPREADS: [(u32, u64); 5] = [
            (32, 0x001f_0000_0000_ffff),
            (16, 0x001f_0000_ff00_00ff),
            (8, 0x100f_00f0_0f00_f00f),
            (4, 0x10c3_0c30_c30c_30c3),
            (2, 0x1249_2492_4924_9249),
        ];
        let longest = (0..3).fold(0, |longest, i| longest | all.max[i].abs_diff(all.min[i]));
        let excess = (u32::BITS - longest.leading_zeros()).saturating_sub(BITS);
        (0..3).fold(0, |code, i| {
            let place = (self.twice_center(i) - 2 * i64::from(all.min[i])) as u64 >> (excess + 1);
            code << 1 | SPREADS.iter().fold(place, |bits, (shift, mask)| (bits | bits << shift) & mask)
        })
    }

    /// This box with a share of its own size added on every side.
    pub(crate) fn loosened(&self) -> Self {
        let slack = |i: usize| (self.max[i].abs_diff(self.min[i]) / 4) as i32;
        Self {
            min: from_fn(|i| self.min[i].saturating_sub(slack(i))),
            max: from_fn(|i| self.max[i].saturating_add(slack(i))),
        }
    }
}
