//! How far each of a row of boxes shifts along one axis, so that they keep their order and their distances.
//!
//! Pushing everyone only forwards satisfies those, and so does pushing only backwards, and so does any blend of the two:
//! each huddle takes the blend that keeps its center of weight. Walls then bound the result. No step depends on the order
//! of the boxes, or prefers a direction.

use alloc::vec::Vec;

use detsim_fixmath::Fx;

use crate::base::Islands;
use crate::base::limits::MAX_POSITION;

/// Two boxes in their order along an axis.
#[derive(Clone, Copy)]
pub(super) struct Order {
    pub(super) axis: usize,
    pub(super) pair: [usize; 2],
    /// How much further the one in front must shift than the one behind; negative if there is a gap.
    pub(super) overlap: Fx,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Member {
    /// `None` for one that only passes pushes on.
    pub(super) wanted: Option<Fx>,
    pub(super) weight: Fx,
    /// The least and the most that its own walls allow.
    pub(super) room: [Fx; 2],
    /// The most and the least that all walls allow, through those in between.
    pub(super) bounds: [Fx; 2],
    /// If everyone were pushed only backwards, and only forwards.
    one_way: [Fx; 2],
    /// At the root of a huddle: its weights times the pushes each way.
    moments: [Fx; 2],
    previous_pass: [Fx; 2],
}

impl Member {
    pub(super) fn new(weight: Fx, room: [Fx; 2]) -> Self {
        Self { weight, room, ..Self::default() }
    }
}

#[derive(Default)]
pub(super) struct Row {
    pub(super) members: Vec<Member>,
    /// Along every axis.
    pub(super) orders: Vec<Order>,
    huddles: Islands,
}

impl Row {
    /// Lowers the first of a pair of shifts, and raises the second, until each keeps every order.
    fn propagate(&mut self, axis: usize, select: fn(&mut Member) -> &mut [Fx; 2]) {
        // Each pass reads only the last one's values. Orders that form a ring never settle, and stop at the bound.
        for _ in 0..self.members.len() {
            self.members.iter_mut().for_each(|own| own.previous_pass = *select(own));
            let mut has_changed = false;
            for &Order { pair: [back, front], overlap, .. } in self.orders.iter().filter(|order| order.axis == axis) {
                let most = self.members[front].previous_pass[0] - overlap;
                let least = self.members[back].previous_pass[1] + overlap;
                has_changed |=
                    most < self.members[back].previous_pass[0] || least > self.members[front].previous_pass[1];
                let lowered = &mut select(&mut self.members[back])[0];
                *lowered = most.min(*lowered);
                let raised = &mut select(&mut self.members[front])[1];
                *raised = least.max(*raised);
            }
            if !has_changed {
                break;
            }
        }
    }

    /// Works out `bounds` from `room`.
    pub(super) fn bound(&mut self, axis: usize) {
        self.members.iter_mut().for_each(|own| own.bounds = [own.room[1], own.room[0]]);
        self.propagate(axis, |own| &mut own.bounds);
    }

    /// Readies [`Row::shift_of`], from what is `wanted`.
    pub(super) fn push(&mut self, axis: usize) {
        for own in &mut self.members {
            (own.one_way, own.moments) =
                (own.wanted.map_or([MAX_POSITION, -MAX_POSITION], |wanted| [wanted; 2]), [Fx::ZERO; 2]);
        }
        self.propagate(axis, |own| &mut own.one_way);
        let members = &self.members;
        let binds = |order: &&Order| {
            order.axis == axis && members[order.pair[0]].one_way[1] + order.overlap > members[order.pair[1]].one_way[0]
        };
        self.huddles
            .build(members.len(), self.orders.iter().filter(binds).map(|order| order.pair.map(|own| own as u32)));
        for index in 0..self.members.len() {
            let Member { wanted: Some(wanted), weight, one_way: [backwards, forwards], .. } = self.members[index]
            else {
                continue;
            };
            let root = &mut self.members[self.huddles.root(index as u32) as usize];
            root.moments[0] += (wanted - backwards) * weight;
            root.moments[1] += (forwards - wanted) * weight;
        }
    }

    pub(super) fn shift_of(&self, index: usize) -> Option<Fx> {
        let Member { wanted, one_way: [backwards, forwards], room, bounds: [most, least], .. } = self.members[index];
        let (wanted, [behind, ahead]) = (wanted?, self.members[self.huddles.root(index as u32) as usize].moments);
        let blended = wanted + (forwards - wanted).mul_div(behind, behind + ahead)
            - (wanted - backwards).mul_div(ahead, behind + ahead);
        Some(within(within(blended, [least, most]), room))
    }
}

/// Where there is no room at all, the middle shares the overlap.
pub(super) fn within(shift: Fx, [least, most]: [Fx; 2]) -> Fx {
    if least <= most { shift.clamp(least, most) } else { (least + most) / 2 }
}
