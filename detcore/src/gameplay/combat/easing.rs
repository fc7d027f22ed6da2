//! Eases soft pushboxes out of the boxes that they overlap, each at its own speed.

use alloc::vec::Vec;

use detsim_fixmath::{Aabb, Fx, Vector};

use super::pushboxes::{Pusher, room_for, shift_body};
use super::sides::{Encounter, sideways_axes};
use super::{Span, each_near_pair};
use crate::edit::Editor;
use crate::geometry::Dimension;
use crate::query::Space;
use crate::state::LastSide;

/// The strongest push on a box each way along each axis, in units. Neither is negative.
///
/// Pushes are not added up, so a crowd moves nobody faster than their own speed.
#[derive(Clone, Copy, Default)]
struct Nudge<V> {
    backwards: V,
    forwards: V,
}

#[derive(Default)]
pub(super) struct Easing<D: Dimension> {
    spans: Vec<Span<D::Vector>>,
    /// By pusher.
    nudges: Vec<Nudge<D::Vector>>,
}

/// How far a box can be eased in this step, one way along an axis, before its time is up or a wall stops it.
fn stride<D: Dimension>(space: Space<'_, D>, pusher: &Pusher<D>, axis: usize, sign: i32) -> Fx {
    let Some(speed) = pusher.pushbox.soft_speed.filter(|_| !pusher.is_fixed) else { return Fx::ZERO };
    let distance = space.state.settings.per_tick(space.state.bodies[pusher.slot].to_world_time(speed));
    room_for(space, pusher, axis, distance * sign).abs()
}

/// Shortens the strides of two boxes alike, if they would otherwise end further apart than flush.
fn share(strides: [Fx; 2], overlap: Fx) -> [Fx; 2] {
    let both = strides[0] + strides[1];
    if both <= overlap { strides } else { strides.map(|stride| overlap.mul_div(stride, both)) }
}

impl<D: Dimension> Easing<D> {
    /// `sides` has the last offset of each near pair that was not exactly in line, in order of pairs.
    pub(super) fn ease_apart(
        &mut self,
        editor: &mut Editor<'_, D>,
        pushers: &mut [Pusher<D>],
        sides: &[LastSide<D::Vector>],
    ) {
        if !pushers.iter().any(Pusher::is_soft) {
            return;
        }
        self.find_nudges(editor.space(), pushers, sides);
        // Every shift was found before any is made, so the order of the bodies does not matter.
        for (pusher, nudge) in pushers.iter_mut().zip(&self.nudges) {
            for axis in sideways_axes::<D::Vector>() {
                let shift = D::Vector::unit(axis) * (nudge.forwards - nudge.backwards).axis(axis);
                if shift != D::Vector::ZERO {
                    pusher.center += shift;
                    shift_body(editor, pusher.slot, shift);
                }
            }
        }
    }

    fn find_nudges(&mut self, space: Space<'_, D>, pushers: &[Pusher<D>], sides: &[LastSide<D::Vector>]) {
        let Self { spans, nudges } = self;
        nudges.clear();
        nudges.resize(pushers.len(), Nudge::default());
        spans.clear();
        let solid = pushers.iter().enumerate().filter(|(_, own)| !own.pushbox.pass_through);
        spans.extend(solid.map(|(index, own)| (Aabb::centered(own.center, own.pushbox.half_size()), index)));
        each_near_pair(spans, |indices| {
            let pair = indices.map(|index| &pushers[index]);
            let ids = pair.map(|own| own.id);
            if !pair.into_iter().any(Pusher::is_soft) || space.state.bodies[pair[0].slot].excepts(ids[1]) {
                return;
            }
            let remembered = sides.binary_search_by_key(&ids, |side| side.pair).ok().map(|index| sides[index].offset);
            let encounter = Encounter { pair, remembered };
            let Some((axis, second_leads)) = encounter.soft_order(space) else { return };
            let [back, front] = if second_leads { indices } else { [indices[1], indices[0]] };
            let strides = [stride(space, &pushers[back], axis, -1), stride(space, &pushers[front], axis, 1)];
            let [backwards, forwards] =
                share(strides, encounter.depth(encounter.offset_now(), axis)).map(|own| D::Vector::unit(axis) * own);
            nudges[back].backwards = nudges[back].backwards.zip(backwards, Fx::max);
            nudges[front].forwards = nudges[front].forwards.zip(forwards, Fx::max);
        });
    }
}
