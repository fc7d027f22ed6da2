//! Hitboxes, hurtboxes and pushboxes.

mod boxes;
mod hits;
mod pushboxes;
mod settings;
mod shifts;
mod sides;

use alloc::vec::Vec;

pub use boxes::{BoxKind, BoxSet, CombatBox};
use detsim_fixmath::{Aabb, Vector};
use detsim_snapshot::State;
pub use hits::{Hit, HitKind};
pub use settings::{CombatSettings, Facing, Pushbox};

use crate::{Dimension, NodeId, limits};

#[derive(Clone, Debug, State)]
pub(crate) struct Fighter<D: Dimension> {
    pub(crate) id: NodeId,
    pub(crate) settings: CombatSettings<D>,
    /// Where it ended the last step, or was teleported to since.
    pub(crate) last_position: D::Vector,
    /// From there to its pushbox's centre, if it had one then.
    last_offset: Option<D::Vector>,
}

/// A target that an attack has met since it was armed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, State)]
struct Struck {
    attacker: NodeId,
    target: NodeId,
    is_clash: bool,
}

#[derive(Clone, Copy, Debug, State)]
struct PushBack<V> {
    target: NodeId,
    attacker: NodeId,
    /// Whether it is what a wall sent back to an attacker who was still frozen. That goes no further.
    is_recoil: bool,
    motion: V,
}

impl<V> PushBack<V> {
    fn key(&self) -> (NodeId, NodeId, bool) {
        (self.target, self.attacker, self.is_recoil)
    }
}

/// How two pushboxes lay when they were last not exactly in line.
#[derive(Clone, Copy, Debug, State)]
struct LastSide<V> {
    pair: [NodeId; 2],
    /// From the first to the second.
    offset: V,
}

/// A world's state of combat. Every list is in creation order.
#[derive(Clone, Debug, Default, State)]
pub(crate) struct Combat<D: Dimension> {
    /// The bodies whose settings are not the default.
    pub(crate) fighters: Vec<Fighter<D>>,
    struck: Vec<Struck>,
    push_backs: Vec<PushBack<D::Vector>>,
    last_sides: Vec<LastSide<D::Vector>>,
    hits: Vec<Hit<D::Vector>>,
    hits_read: u32,
}

impl<D: Dimension> Combat<D> {
    fn index_of(&self, id: NodeId) -> Result<usize, usize> {
        self.fighters.binary_search_by_key(&id, |fighter| fighter.id)
    }

    pub(crate) fn fighter(&self, id: NodeId) -> Option<&Fighter<D>> {
        self.index_of(id).ok().map(|index| &self.fighters[index])
    }

    /// `position` counts only if the body had no settings.
    pub(crate) fn set(&mut self, id: NodeId, settings: CombatSettings<D>, position: D::Vector) {
        match (self.index_of(id), settings == CombatSettings::default()) {
            (Ok(index), false) => self.fighters[index].settings = settings,
            (Ok(index), true) => drop(self.fighters.remove(index)),
            (Err(index), false) => {
                self.fighters.insert(index, Fighter { id, settings, last_position: position, last_offset: None })
            }
            (Err(_), true) => {}
        }
    }

    pub(crate) fn rearm(&mut self, attacker: NodeId) {
        self.struck.retain(|struck| struck.attacker != attacker);
    }

    pub(crate) fn push_back(&mut self, target: NodeId, attacker: NodeId, motion: D::Vector) {
        match self.push_backs.binary_search_by_key(&(target, attacker, false), PushBack::key) {
            Ok(index) => self.push_backs[index].motion = motion,
            Err(index) => self.push_backs.insert(index, PushBack { target, attacker, is_recoil: false, motion }),
        }
    }

    /// After a teleport, nothing lies between where a body was and where it is.
    pub(crate) fn restart_sweep(&mut self, id: NodeId, position: D::Vector) {
        if let Ok(index) = self.index_of(id) {
            (self.fighters[index].last_position, self.fighters[index].last_offset) = (position, None);
        }
        self.push_backs.retain(|own| own.target != id);
    }

    pub(crate) fn forget(&mut self, id: NodeId) {
        self.index_of(id).into_iter().for_each(|index| drop(self.fighters.remove(index)));
        self.struck.retain(|struck| struck.attacker != id && struck.target != id);
    }

    pub(crate) fn is_sound(&self, is_body: impl Fn(NodeId) -> bool) -> bool {
        let is_sound_fighter = |own: &Fighter<D>| {
            is_body(own.id) && own.settings.check().is_ok() && limits::check_position("", own.last_position).is_ok()
        };
        self.fighters.is_sorted_by(|a, b| a.id < b.id)
            && self.fighters.iter().all(is_sound_fighter)
            && self.struck.is_sorted()
            && self.push_backs.is_sorted_by_key(PushBack::key)
            && self.push_backs.iter().all(|own| limits::check_offset("", own.motion).is_ok())
            && self.last_sides.is_sorted_by_key(|own| own.pair)
            && self.hits_read as usize <= self.hits.len()
    }
}

/// Buffers that are reused from step to step.
#[derive(Default)]
pub(crate) struct CombatScratch<D: Dimension> {
    spans: Vec<Span<D::Vector>>,
    pushing: pushboxes::Workspace<D>,
}

/// The box around all that an item may touch, and the item's index.
type Span<V> = (Aabb<V>, usize);

/// Visits the items of each pair of boxes that meet, the lower index first. Nothing may depend on the order of pairs.
fn each_near_pair<V: Vector>(spans: &mut [Span<V>], mut visit: impl FnMut([usize; 2])) {
    spans.sort_unstable_by_key(|(bounds, _)| bounds.min.axis(0));
    for (place, (bounds, first)) in spans.iter().enumerate() {
        let ahead = spans[place + 1..].iter().take_while(|(other, _)| other.min.axis(0) <= bounds.max.axis(0));
        for (_, second) in ahead.filter(|(other, _)| other.intersects(bounds)) {
            visit([*first.min(second), *first.max(second)]);
        }
    }
}
