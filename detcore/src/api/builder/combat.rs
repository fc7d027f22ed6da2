//! Describes how a body fights.

use super::Builder;
use crate::base::kind::HasShapes;
use crate::geometry::Dimension;
use crate::state::{BoxSet, Facing, Pushbox};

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

    /// Gives it a pushbox.
    pub fn pushbox(self, pushbox: Pushbox<D::Vector>) -> Self {
        self.with(|spec| spec.body.combat.pushbox = Some(pushbox))
    }
}
