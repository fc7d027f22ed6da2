//! Describes how a body fights.

use super::Builder;
use crate::base::NodeId;
use crate::base::kind::HasShapes;
use crate::geometry::Dimension;
use crate::state::{BoxSet, Facing, HitTypes, Pushbox};

impl<D: Dimension, K: HasShapes> Builder<D, K> {
    /// Gives it hitboxes and hurtboxes.
    pub fn boxes(self, boxes: &BoxSet<D>) -> Self {
        self.with(|spec| spec.body.combat.boxes = boxes.clone())
    }

    /// Sets which way its boxes point.
    pub fn facing(self, facing: Facing) -> Self {
        self.with(|spec| spec.body.combat.facing = facing)
    }

    /// Puts it on a team, whose members never hit each other; 0 is none.
    pub fn team(self, team: u32) -> Self {
        self.with(|spec| spec.body.combat.team = team)
    }

    /// Sets whether its boxes are tested all along its move.
    pub fn swept(self, swept: bool) -> Self {
        self.with(|spec| spec.body.combat.swept = swept)
    }

    /// Sets whether each hitbox is tested all the way from its place in the last step, as a fast swing needs.
    pub fn swept_hitboxes(self, swept: bool) -> Self {
        self.with(|spec| spec.body.combat.swept_hitboxes = swept)
    }

    /// Makes it a projectile of `owner`. It never meets its owner, or anything else with that owner, even one that has
    /// been freed.
    pub fn owner(self, owner: impl Into<NodeId>) -> Self {
        self.with(|spec| spec.body.combat.owner = Some(owner.into()))
    }

    /// Lets hitboxes with any of these types pass through it, until that is changed.
    pub fn intangible(self, types: HitTypes) -> Self {
        self.with(|spec| (spec.body.combat.intangible, spec.body.combat.intangible_ticks) = (types, None))
    }

    /// The same for a number of steps, not counting those in which it is frozen or disabled.
    pub fn intangible_for(self, types: HitTypes, ticks: u32) -> Self {
        self.with(|spec| (spec.body.combat.intangible, spec.body.combat.intangible_ticks) = (types, Some(ticks)))
    }

    /// Gives it a pushbox.
    pub fn pushbox(self, pushbox: Pushbox<D::Vector>) -> Self {
        self.with(|spec| spec.body.combat.pushbox = Some(pushbox))
    }
}
