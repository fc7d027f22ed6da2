//! Finds colliders by place. The index is a cache: what it returns is filtered by boxes that are state.

mod branch;
mod cell;
mod live_tree;
mod patches;
mod segment;
mod tree;

use alloc::vec::Vec;

pub(crate) use cell::Cell;
use detsim_fixmath::Aabb;
use live_tree::LiveTree;
pub(crate) use patches::Patches;
pub(crate) use segment::Segment;
pub(crate) use tree::{Locality, Tree};

use crate::model::{Activity, Arena, Collider, Group, NONE};
use crate::{Dimension, World, growth};

/// A tree's box is replaced once it is this many times the size that it needs.
const MAX_LOOSENESS: i64 = 3;

#[derive(Clone, Copy, Debug)]
struct Entry<V> {
    group: Group,
    /// Its box in the tree, which may be looser.
    listed: Cell,
    bounds: Aabb<V>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Freshness {
    #[default]
    Current,
    /// The state was copied over since the trees last followed it.
    Behind,
    /// The trees are empty, and the state is not.
    Unbuilt,
    /// The game turned the index off.
    Off,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Index<D: Dimension> {
    trees: [LiveTree; 3],
    /// By collider slot.
    entries: Vec<Option<Entry<D::Vector>>>,
    pub(crate) freshness: Freshness,
}

impl<D: Dimension> Index<D> {
    pub(crate) fn empty(freshness: Freshness) -> Self {
        Self { freshness, ..Self::default() }
    }

    /// Lists a collider at a place, or unlists it.
    pub(crate) fn set(&mut self, collider: u32, place: Option<(Group, Aabb<D::Vector>)>) {
        if matches!(self.freshness, Freshness::Off | Freshness::Unbuilt) {
            return;
        }
        if self.entries.len() <= collider as usize {
            growth::make_room(&mut self.entries, collider as usize + 1);
            self.entries.resize(collider as usize + 1, None);
        }
        let slot = &mut self.entries[collider as usize];
        let place = place.map(|(group, bounds)| (group, bounds, Cell::around::<D>(&bounds)));
        let mut has_moved = false;
        if let Some(entry) = slot {
            let listed = &entry.listed;
            let suits = |cell: &Cell| listed.encloses(cell) && listed.cost() <= cell.cost() * MAX_LOOSENESS;
            if let Some((_, bounds, _)) = place.filter(|(group, _, cell)| *group == entry.group && suits(cell)) {
                entry.bounds = bounds;
                return;
            }
            // What has moved once will move again, and come back on a rollback. What has only grown may not.
            has_moved = place.is_some_and(|(_, _, cell)| !cell.encloses(listed));
            self.trees[entry.group as usize].remove(collider);
        }
        *slot = place.map(|(group, bounds, cell)| {
            let listed = if has_moved { cell.loosened() } else { cell };
            self.trees[group as usize].insert(collider, listed);
            Entry { group, listed, bounds }
        });
    }

    /// Lists all the colliders of an active body under its one box.
    pub(crate) fn set_active(&mut self, colliders: &Arena<Collider<D>>, first: u32, bounds: Aabb<D::Vector>) {
        let mut slot = first;
        while slot != NONE {
            let collider = &colliders[slot];
            self.set(slot, collider.geometry.is_some().then_some((Group::Movable, bounds)));
            slot = collider.next;
        }
    }
}

impl<D: Dimension> World<D> {
    /// Brings the trees up to date after a restore, touching only what changed.
    pub(crate) fn refresh_index(&mut self) {
        let (index, bodies) = (&mut self.index, &self.bodies);
        let follow = |index: &mut Index<D>, slot, collider: Option<&Collider<D>>| {
            if !collider
                .and_then(|collider| bodies.get(collider.body))
                .is_some_and(|body| body.activity == Activity::Active)
            {
                index.set(slot, collider.and_then(|collider| collider.resting));
            }
        };
        match index.freshness {
            Freshness::Current | Freshness::Off => return,
            Freshness::Behind => {
                (self.colliders.slot_count()..index.entries.len() as u32).for_each(|slot| index.set(slot, None));
                index.entries.truncate(self.colliders.slot_count() as usize);
                self.colliders.take_replaced(|slot, collider| follow(index, slot, collider));
            }
            Freshness::Unbuilt => {
                index.freshness = Freshness::Current;
                self.colliders.iter().for_each(|(slot, collider)| follow(index, slot, Some(collider)));
            }
        }
        index.freshness = Freshness::Current;
        for active in &self.active {
            index.set_active(&self.colliders, bodies[active.body].first_collider, active.bounds);
        }
    }

    /// A collider's group and box according to the state.
    fn place_of(&self, collider: &Collider<D>) -> Option<(Group, Aabb<D::Vector>)> {
        collider.geometry.as_ref()?;
        collider.resting.or_else(|| Some((Group::Movable, self.find_active(self.bodies[collider.body].id)?.bounds)))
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

    /// Visits the colliders whose boxes meet `bounds`, with those boxes. The order must not affect the result.
    pub(crate) fn colliders_in<'w>(
        &'w self,
        groups: &[Group],
        bounds: &Aabb<D::Vector>,
        mut visit: impl FnMut(u32, &'w Collider<D>, &Aabb<D::Vector>),
    ) {
        if self.index.freshness != Freshness::Current {
            for (slot, collider) in self.colliders.iter() {
                match self.place_of(collider) {
                    Some((group, own)) if groups.contains(&group) && own.intersects(bounds) => {
                        visit(slot, collider, &own)
                    }
                    _ => {}
                }
            }
            return;
        }
        let cell = Cell::around::<D>(bounds);
        for &group in groups {
            self.index.trees[group as usize].tree.query::<D::Vector>(&cell, &mut |slot| match &self.index.entries
                [slot as usize]
            {
                Some(entry) if entry.bounds.intersects(bounds) => visit(slot, &self.colliders[slot], &entry.bounds),
                _ => {}
            });
        }
    }

    /// Visits at least the colliders that a segment crosses. `visit` may return a nearer end for the segment.
    pub(crate) fn colliders_along(
        &self,
        groups: &[Group],
        from: D::Vector,
        to: D::Vector,
        mut visit: impl FnMut(&Collider<D>) -> Option<D::Vector>,
    ) {
        if self.index.freshness != Freshness::Current {
            let bounds = Aabb::point(from).union(&Aabb::point(to)).grown(detsim_kcc::TOLERANCE);
            return self.colliders_in(groups, &bounds, |_, collider, _| _ = visit(collider));
        }
        let segment = &mut Segment::new::<D>(from, to);
        for &group in groups {
            self.index.trees[group as usize].tree.cast::<D>(segment, &mut |slot| visit(&self.colliders[slot]));
        }
    }
}
