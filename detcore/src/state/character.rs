//! The record of a character.

use detsim_fixmath::Pose;
use detsim_kcc::{CharacterSettings, SlideReport};
use detsim_snapshot::State;

use super::collider::ColliderRef;
use crate::base::{NodeId, checked_character_settings, limits};
use crate::geometry::Dimension;

#[derive(Clone, Copy, Debug, State)]
pub(crate) struct Character<D: Dimension> {
    pub(crate) id: NodeId,
    pub(crate) settings: CharacterSettings<D::Vector>,
    pub(crate) velocity: D::Vector,
    pub(crate) report: SlideReport<D::Vector, ColliderRef>,
    /// The pose of the floor in `report` when that was made, if it carries the character.
    pub(crate) platform_pose: Option<Pose<D::Rotation>>,
    /// Where it stood when it began to drop through a one-way floor.
    pub(crate) dropping_from: Option<D::Vector>,
}

impl<D: Dimension> Character<D> {
    pub(crate) fn new(id: NodeId, settings: CharacterSettings<D::Vector>, velocity: D::Vector) -> Self {
        Self { id, settings, velocity, report: SlideReport::default(), platform_pose: None, dropping_from: None }
    }

    /// Whether a record from a file is in range.
    pub(super) fn is_sound(&self) -> bool {
        checked_character_settings(self.settings) == Ok(self.settings) && limits::check_speed("", self.velocity).is_ok()
    }
}
