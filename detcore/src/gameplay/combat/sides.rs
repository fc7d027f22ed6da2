//! Decides along which axis two pushboxes part, and which takes which side. No rule names a slot or a direction.

use core::cmp::Ordering;

use detsim_fixmath::{Fx, Vector};
use detsim_kcc::TOLERANCE;

use super::pushboxes::Pusher;
use super::pushboxes::room_for;
use crate::geometry::Dimension;
use crate::query::Space;

pub(super) const VERTICAL: usize = 1;

/// A trial shift, in units, of which half is still more than rounding. With room for at most half, a box is at a wall.
const WALL_PROBE: Fx = Fx::from_bits(TOLERANCE.to_bits() * 4);

/// X, and in 3D Z.
pub(super) fn sideways_axes<V: Vector>() -> impl Iterator<Item = usize> {
    (0..V::AXES).filter(|&axis| axis != VERTICAL)
}

pub(super) fn sideways<V: Vector>(vector: V) -> V {
    V::from_fn(|axis| if axis == VERTICAL { Fx::ZERO } else { vector.axis(axis) })
}

/// Two pushboxes. Offsets are from the first's center to the second's.
pub(super) struct Encounter<'a, D: Dimension> {
    pub(super) pair: [&'a Pusher<D>; 2],
    /// Their last offset that was not exactly in line, if the one before this tick's moves was.
    pub(super) remembered: Option<D::Vector>,
}

impl<D: Dimension> Encounter<'_, D> {
    pub(super) fn offset_before(&self) -> D::Vector {
        self.pair[1].before - self.pair[0].before
    }

    pub(super) fn offset_now(&self) -> D::Vector {
        self.pair[1].center - self.pair[0].center
    }

    /// The offsets at which they are flush.
    pub(super) fn clearance(&self) -> D::Vector {
        self.pair[0].pushbox.half_size() + self.pair[1].pushbox.half_size()
    }

    /// How far they overlap along an axis at some offset; negative if there is a gap.
    pub(super) fn depth(&self, offset: D::Vector, axis: usize) -> Fx {
        self.clearance().axis(axis) - offset.axis(axis).abs()
    }

    fn overlaps(&self, offset: D::Vector, axis: usize) -> bool {
        self.depth(offset, axis) > TOLERANCE
    }

    /// The axis on which they may be in each other's way, and whether the second belongs on the positive side.
    pub(super) fn order(&self, space: Space<'_, D>) -> Option<(usize, bool)> {
        let entered = self.entry_axis().map(|axis| (axis, self.offset_before().axis(axis).is_positive()));
        entered.or_else(|| self.axis().map(|axis| (axis, self.second_leads(space, axis))))
    }

    /// The same for a pair with a soft box, if they overlap. They may have crossed, so where they are now decides.
    pub(super) fn soft_order(&self, space: Space<'_, D>) -> Option<(usize, bool)> {
        let (now, clearance) = (self.offset_now(), self.clearance());
        if !(0..D::Vector::AXES).all(|axis| self.overlaps(now, axis)) {
            return None;
        }
        // The axis on which they are further out of line for their size, so that two on one line along X stay on it.
        let is_more_along_z = || now.axis(2).abs().mul_div(clearance.axis(0), clearance.axis(2)) > now.axis(0).abs();
        let axis = if D::Vector::AXES == 3 && is_more_along_z() { 2 } else { 0 };
        let side_of = |offset: D::Vector| offset.axis(axis).cmp(&Fx::ZERO);
        let side = side_of(now)
            .then_with(|| self.by_corner(space, axis))
            .then_with(|| side_of(self.remembered.unwrap_or_default()))
            .then_with(|| self.by_stance(axis))
            // Nothing tells them apart, so the later one goes in front, which at least is the same in a mirror.
            .then_with(|| self.pair[1].facing.sign().cmp(&0));
        Some((axis, side == Ordering::Greater))
    }

    /// The axis on which this tick's moves bring together two that were side by side, wherever those moves end.
    fn entry_axis(&self) -> Option<usize> {
        let (before, now) = (self.offset_before(), self.offset_now());
        let (mut entry, mut exit) = (None, Fx::ONE);
        for axis in sideways_axes::<D::Vector>() {
            let (motion, clearance) = ((now - before).axis(axis), self.clearance().axis(axis) - TOLERANCE);
            let ahead = -before.axis(axis) * motion.signum();
            if !self.overlaps(before, axis) {
                let time = ahead.is_positive().then(|| (ahead - clearance) / motion.abs())?;
                entry = entry.filter(|&(earlier, _)| earlier >= time).or(Some((time, axis)));
            }
            if motion != Fx::ZERO {
                exit = exit.min((ahead + clearance) / motion.abs());
            }
        }
        let are_level = self.overlaps(before, VERTICAL) && self.overlaps(now, VERTICAL);
        entry.filter(|&(time, _)| are_level && time < exit).map(|(_, axis)| axis)
    }

    fn axis(&self) -> Option<usize> {
        let (before, now) = (self.offset_before(), self.offset_now());
        let apart_on = |offset| [0, 2].map(|axis| !self.overlaps(offset, axis));
        match (apart_on(now), apart_on(before)) {
            _ if !self.overlaps(now, VERTICAL) => None,
            _ if D::Vector::AXES == 2 => Some(0),
            ([true, true], _) => None,
            ([true, false], _) | ([false, false], [true, false]) => Some(0),
            ([false, true], _) | ([false, false], [false, true]) => Some(2),
            _ => Some(if self.depth(now, 2) < self.depth(now, 0) { 2 } else { 0 }),
        }
    }

    fn second_leads(&self, space: Space<'_, D>, axis: usize) -> bool {
        let side_of = |offset: D::Vector| offset.axis(axis).cmp(&Fx::ZERO);
        let before = self.offset_before();
        let were_in_line = (0..D::Vector::AXES).all(|other| other == axis || self.overlaps(before, other));
        let kept_side = if were_in_line { side_of(before) } else { Ordering::Equal };
        let side = kept_side
            .then_with(|| self.by_corner(space, axis))
            .then_with(|| side_of(self.offset_now()))
            .then_with(|| side_of(self.remembered.unwrap_or(before)))
            .then_with(|| self.by_stance(axis));
        side != Ordering::Less
    }

    /// One who stands against a wall keeps it from one who lands there.
    fn by_corner(&self, space: Space<'_, D>, axis: usize) -> Ordering {
        let [first, second] = self.pair.map(Pusher::feet_height);
        if first == second || !self.overlaps(self.offset_now(), axis) {
            return Ordering::Equal;
        }
        let lower = self.pair[usize::from(second < first)];
        let is_walled = |sign: i32| room_for(space, lower, axis, WALL_PROBE * sign).abs() <= WALL_PROBE / 2;
        let side_of_lower = is_walled(1).cmp(&is_walled(-1));
        if second < first { side_of_lower } else { side_of_lower.reverse() }
    }

    /// Two who face each other back off. Of two who face the same way, any difference picks the one in front.
    fn by_stance(&self, axis: usize) -> Ordering {
        let [first, second] = self.pair;
        let rank = |own: &Pusher<D>| {
            let ahead = |vector: D::Vector| [0, 1, 2].map(|axis| own.facing.apply(vector).axis(axis));
            let shape = [0, 1, 2].map(|axis| (own.pushbox.size.axis(axis), own.pushbox.offset.axis(axis)));
            let yielding = (own.pushbox.weight, own.is_fixed, own.pushbox.soft_speed);
            (own.feet_height(), ahead(own.center - own.before), shape, yielding, own.team)
        };
        if axis != 0 {
            return rank(second).cmp(&rank(first));
        }
        let in_front = rank(second).cmp(&rank(first));
        first.facing.sign().cmp(&second.facing.sign()).then(if first.facing.sign() > 0 {
            in_front
        } else {
            in_front.reverse()
        })
    }
}
