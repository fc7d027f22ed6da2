//! Finds the colliders in a box or along a segment.

use detsim_fixmath::{Aabb, Fx};

use super::space::Space;
use crate::base::Flow;
use crate::geometry::{Cell, Dimension, Segment};
use crate::state::{Collider, Freshness, Group};

impl<'w, D: Dimension> Space<'w, D> {
    /// A collider's group and box according to the state.
    fn place_of(&self, collider: &Collider<D>) -> Option<(Group, Aabb<D::Vector>)> {
        collider.geometry.as_ref()?;
        // While a subtree is being freed, a body can go before its colliders.
        collider
            .resting
            .or_else(|| Some((Group::Movable, self.find_active(self.state.bodies.get(collider.body)?.id)?.bounds)))
    }

    /// False only if a group certainly has no colliders.
    #[inline]
    pub(crate) fn may_have(&self, group: Group) -> bool {
        self.index.freshness != Freshness::Current || !self.index.trees[group as usize].tree.is_empty()
    }

    /// False only if a group certainly has none in a box.
    #[inline]
    pub(crate) fn may_have_in(&self, group: Group, bounds: &Aabb<D::Vector>) -> bool {
        self.index.freshness != Freshness::Current
            || self.index.trees[group as usize].tree.may_meet::<D::Vector>(&Cell::around::<D>(bounds))
    }

    /// A box around all of a group's colliders, if it has any and that is quickly known.
    pub(crate) fn bounds_of(&self, group: Group) -> Option<Aabb<D::Vector>> {
        let tree = Some(&self.index.trees[group as usize].tree).filter(|_| self.index.freshness == Freshness::Current);
        tree?.bounds().map(|cell| cell.to_bounds::<D>())
    }

    /// Visits the colliders whose boxes meet `bounds`, with those boxes. The order must not affect the result.
    #[inline]
    pub(crate) fn colliders_in<F: Flow>(
        &self,
        groups: &[Group],
        bounds: &Aabb<D::Vector>,
        visit: impl FnMut(u32, &'w Collider<D>, &Aabb<D::Vector>) -> F,
    ) {
        self.search::<F, false>(groups, bounds, visit);
    }

    /// The same for the colliders of sleeping bodies.
    #[inline]
    pub(crate) fn sleepers_in<F: Flow>(&self, bounds: &Aabb<D::Vector>, mut visit: impl FnMut(&'w Collider<D>) -> F) {
        self.search::<F, true>(&[Group::Movable], bounds, |_, collider, _| match collider.resting {
            Some(_) => visit(collider),
            None => F::GO_ON,
        });
    }

    fn search<F: Flow, const MAY_SKIP_AWAKE: bool>(
        &self,
        groups: &[Group],
        bounds: &Aabb<D::Vector>,
        mut visit: impl FnMut(u32, &'w Collider<D>, &Aabb<D::Vector>) -> F,
    ) {
        if self.index.freshness != Freshness::Current {
            for (slot, collider) in self.state.colliders.iter() {
                let place =
                    self.place_of(collider).filter(|(group, own)| groups.contains(group) && own.intersects(bounds));
                if place.is_some_and(|(_, own)| visit(slot, collider, &own).stops()) {
                    return;
                }
            }
            return;
        }
        let cell = Cell::around::<D>(bounds);
        let offer = &mut |slot: u32| match &self.index.entries[slot as usize] {
            Some(entry) if MAY_SKIP_AWAKE && entry.is_awake => F::GO_ON,
            Some(entry) if entry.bounds.intersects(bounds) => visit(slot, &self.state.colliders[slot], &entry.bounds),
            _ => F::GO_ON,
        };
        for &group in groups {
            if self.index.trees[group as usize].tree.query::<D::Vector, F>(&cell, offer) {
                return;
            }
        }
    }

    /// Visits at least the colliders that a segment crosses. `visit` may return the fraction of it that is still wanted.
    #[inline]
    pub(crate) fn colliders_along(
        &self,
        groups: &[Group],
        from: D::Vector,
        to: D::Vector,
        mut visit: impl FnMut(&'w Collider<D>) -> Option<Fx>,
    ) {
        if self.index.freshness != Freshness::Current {
            let bounds = Aabb::point(from).union(&Aabb::point(to)).grown(detsim_kcc::TOLERANCE);
            return self.colliders_in(groups, &bounds, |_, collider, _| _ = visit(collider));
        }
        let segment = &mut Segment::new::<D>(from, to);
        for &group in groups {
            self.index.trees[group as usize].tree.cast::<D::Vector>(segment, &mut |slot, segment| {
                visit(&self.state.colliders[slot]).into_iter().for_each(|fraction| segment.shorten_to(fraction));
            });
        }
    }
}
