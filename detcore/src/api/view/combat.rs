//! A body's hitboxes, hurtboxes and pushbox.

use core::ops::{Deref, DerefMut};

use super::View;
use crate::api::World;
use crate::base::kind::HasShapes;
use crate::base::limits::{check_offset, require};
use crate::base::{Error, NodeId};
use crate::geometry::Dimension;
use crate::state::{BoxSet, CombatSettings, Facing, HitTypes, Pushbox};

impl<D: Dimension, W: Deref<Target = World<D>>, K: HasShapes> View<W, K> {
    /// How it fights. This copies no boxes.
    pub fn combat(&self) -> CombatSettings<D> {
        self.world.state.combat.fighter(self.id).map(|fighter| fighter.settings.clone()).unwrap_or_default()
    }

    /// Which way its boxes point.
    pub fn facing(&self) -> Facing {
        self.world.state.combat.fighter(self.id).map(|fighter| fighter.settings.facing).unwrap_or_default()
    }

    /// Whose projectile it is. That node may have been freed.
    pub fn owner(&self) -> Option<NodeId> {
        self.world.state.combat.fighter(self.id)?.settings.owner
    }

    /// The types of attack that pass through it.
    pub fn intangible(&self) -> HitTypes {
        self.world.state.combat.fighter(self.id).map(|fighter| fighter.settings.intangible).unwrap_or_default()
    }

    /// How many more steps it is intangible for; `None` if it is not, or is until that is changed.
    pub fn intangible_ticks(&self) -> Option<u32> {
        self.world.state.combat.fighter(self.id)?.settings.intangible_ticks
    }

    /// The set that the next step sweeps its hitboxes from, for a scene file. It is empty if there is none.
    #[doc(hidden)]
    pub fn swept_from_boxes(&self) -> BoxSet<D> {
        self.world.state.combat.fighter(self.id).map(|fighter| fighter.last_boxes.clone()).unwrap_or_default()
    }
}

impl<D: Dimension, W: DerefMut<Target = World<D>>, K: HasShapes> View<W, K> {
    /// Changes any of its combat settings.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a value is outside its [limits](crate::limits), or an error of
    /// [`set_owner`](Self::set_owner) for a new owner.
    pub fn configure_combat(&mut self, change: impl FnOnce(&mut CombatSettings<D>)) -> Result<(), Error> {
        let mut settings = self.combat();
        change(&mut settings);
        if let Some(owner) = settings.owner.filter(|&new| Some(new) != self.owner()) {
            self.world.node(owner)?;
            require(owner != self.id, "a body's owner", "another node")?;
        }
        settings.check().map(|()| self.store_combat(settings))
    }

    fn store_combat(&mut self, settings: CombatSettings<D>) {
        let (id, slot, has_pushbox) = (self.id, self.record, settings.pushbox.is_some());
        if self.body().has_pushbox != has_pushbox {
            self.world.state.bodies[slot].has_pushbox = has_pushbox;
        }
        let position = self.world.space().motion_of(self.body()).pose.position;
        self.world.state.combat.set(id, settings, position);
    }

    /// Swaps its hitboxes and hurtboxes, without allocating. An attack lasts as long as its sets have hitboxes, and hits
    /// each target once.
    pub fn set_boxes(&mut self, boxes: &BoxSet<D>) {
        self.store_combat(CombatSettings { boxes: boxes.clone(), ..self.combat() });
    }

    /// Sets which way its boxes point.
    pub fn set_facing(&mut self, facing: Facing) {
        self.store_combat(CombatSettings { facing, ..self.combat() });
    }

    /// Sets whether each hitbox is tested all the way from its place in the last step, as a fast swing needs.
    pub fn set_swept_hitboxes(&mut self, swept_hitboxes: bool) {
        self.store_combat(CombatSettings { swept_hitboxes, ..self.combat() });
    }

    /// Resumes a move that a scene file holds, for a body whose only combat setting is its owner.
    #[doc(hidden)]
    pub fn set_swept_from(&mut self, position: D::Vector) {
        let id = self.id;
        self.world.state.combat.restart_sweep(id, position);
    }

    /// Resumes a swing that a scene file holds.
    #[doc(hidden)]
    pub fn set_swept_from_boxes(&mut self, boxes: &BoxSet<D>) {
        let id = self.id;
        self.world.state.combat.swing_from(id, boxes.clone());
    }

    /// Gives it to another owner, as a reflector does, or to none. A change of owner also [rearms](Self::rearm) it.
    ///
    /// # Errors
    ///
    /// [`Error::StaleNode`] if a new owner does not exist, or [`Error::InvalidValue`] if it is this body.
    pub fn set_owner(&mut self, owner: Option<NodeId>) -> Result<(), Error> {
        self.configure_combat(|settings| settings.owner = owner)
    }

    /// Lets hitboxes with any of these types pass through it, until that is changed. `HitTypes::all()` lets every attack
    /// through, and `HitTypes::empty()` none. Its own hitboxes still hit and clash.
    pub fn set_intangible(&mut self, types: HitTypes) {
        self.store_combat(CombatSettings { intangible: types, intangible_ticks: None, ..self.combat() });
    }

    /// The same for a number of steps, not counting those in which it is frozen or disabled. It replaces any
    /// intangibility that it had.
    pub fn set_intangible_for(&mut self, types: HitTypes, ticks: u32) {
        self.store_combat(CombatSettings { intangible: types, intangible_ticks: Some(ticks), ..self.combat() });
    }

    /// Replaces its pushbox, or takes it away.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a value is outside its [limits](crate::limits).
    pub fn set_pushbox(&mut self, pushbox: Option<Pushbox<D::Vector>>) -> Result<(), Error> {
        self.configure_combat(|settings| settings.pushbox = pushbox)
    }

    /// Lets its attack hit again what it has already hit, as in a move of several hits. It counts as a new attack, so
    /// its hitboxes are not swept from those of the last step.
    pub fn rearm(&mut self) {
        let id = self.id;
        self.world.state.combat.rearm(id);
    }

    /// Shifts its pushbox sideways in the next step that it is not frozen for. What a wall stops of that shifts the
    /// attacker back instead. A second call with the same attacker replaces the first.
    ///
    /// # Errors
    ///
    /// [`Error::WrongKind`] if it has no pushbox or the attacker is no body, [`Error::StaleNode`] if that does not
    /// exist, or [`Error::InvalidValue`] if the motion is too long.
    pub fn push_back(&mut self, motion: D::Vector, attacker: impl Into<NodeId>) -> Result<(), Error> {
        let (id, attacker) = (self.id, self.world.body(attacker)?.id);
        if !self.body().has_pushbox {
            return Err(Error::WrongKind { node: id, expected: "a body with a pushbox" });
        }
        check_offset("motion", motion).map(|()| self.world.state.combat.push_back(id, attacker, motion))
    }
}
