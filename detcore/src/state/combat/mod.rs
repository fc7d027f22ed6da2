//! The state of hitboxes, hurtboxes and pushboxes.

mod boxes;
mod fighter;
mod grab;
mod hit;
mod hit_types;
mod settings;

use alloc::vec::Vec;

use detsim_snapshot::State;

pub use self::boxes::{BoxKind, BoxSet, CombatBox};
pub(crate) use self::fighter::Fighter;
use self::grab::Grab;
pub use self::hit::{Hit, HitKind};
pub use self::hit_types::HitTypes;
pub use self::settings::{CombatSettings, Facing, Pushbox};
use crate::base::{NodeId, limits};
use crate::geometry::Dimension;

/// A target that an attack has met since it was armed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, State)]
pub(crate) struct Struck {
    pub(crate) attacker: NodeId,
    target: NodeId,
    is_clash: bool,
}

#[derive(Clone, Copy, Debug, State)]
pub(crate) struct PushBack<V> {
    pub(crate) target: NodeId,
    pub(crate) attacker: NodeId,
    /// Whether it is what a wall sent back to an attacker who was still frozen. That goes no further.
    pub(crate) is_recoil: bool,
    pub(crate) motion: V,
}

impl<V> PushBack<V> {
    pub(crate) fn key(&self) -> (NodeId, NodeId, bool) {
        (self.target, self.attacker, self.is_recoil)
    }
}

/// How two pushboxes lay when they were last not exactly in line.
#[derive(Clone, Copy, Debug, State)]
pub(crate) struct LastSide<V> {
    pub(crate) pair: [NodeId; 2],
    /// From the first to the second.
    pub(crate) offset: V,
}

/// A world's state of combat. Every list is in creation order.
#[derive(Clone, Debug, Default, State)]
pub(crate) struct Combat<D: Dimension> {
    /// The bodies whose settings are not the default.
    pub(crate) fighters: Vec<Fighter<D>>,
    pub(crate) struck: Vec<Struck>,
    pub(crate) push_backs: Vec<PushBack<D::Vector>>,
    pub(crate) last_sides: Vec<LastSide<D::Vector>>,
    pub(crate) hits: Vec<Hit<D::Vector>>,
    pub(crate) hits_read: u32,
    /// By the body that is held.
    #[state(default)]
    pub(crate) grabs: Vec<Grab<D>>,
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
        let settings = settings.normalized(id);
        if self.fighter(id).and_then(|old| old.settings.owner) != settings.owner {
            // A projectile that is reflected back and forth must be able to hit whom it met before.
            self.rearm(id);
        }
        match (self.index_of(id), settings == CombatSettings::default()) {
            (Ok(index), false) => self.fighters[index].change(settings),
            (Ok(index), true) => drop(self.fighters.remove(index)),
            (Err(index), false) => self.fighters.insert(index, Fighter::new(id, settings, position)),
            (Err(_), true) => {}
        }
    }

    /// Starts a new attack, which has met nobody and does not swing from where the last one was.
    pub(crate) fn rearm(&mut self, attacker: NodeId) {
        self.struck.retain(|struck| struck.attacker != attacker);
        self.swing_from(attacker, BoxSet::default());
    }

    /// Sets the boxes that the next step sweeps a body's hitboxes from.
    pub(crate) fn swing_from(&mut self, id: NodeId, boxes: BoxSet<D>) {
        if let Ok(index) = self.index_of(id) {
            self.fighters[index].last_boxes = boxes;
        }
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
        self.swing_from(id, BoxSet::default());
        self.push_backs.retain(|own| own.target != id);
    }

    pub(crate) fn forget(&mut self, id: NodeId) {
        self.index_of(id).into_iter().for_each(|index| drop(self.fighters.remove(index)));
        self.struck.retain(|struck| struck.attacker != id && struck.target != id);
    }

    pub(crate) fn is_sound(&self, is_body: impl Fn(NodeId) -> bool) -> bool {
        self.fighters.is_sorted_by(|a, b| a.id < b.id)
            && self.fighters.iter().all(|own| is_body(own.id) && own.is_sound())
            && self.has_sound_grabs(is_body)
            && self.struck.is_sorted()
            && self.push_backs.is_sorted_by_key(PushBack::key)
            && self.push_backs.iter().all(|own| limits::check_offset("", own.motion).is_ok())
            && self.last_sides.is_sorted_by_key(|own| own.pair)
            && self.hits_read as usize <= self.hits.len()
    }
}
