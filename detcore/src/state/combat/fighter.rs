//! The record of one body that fights.

use detsim_snapshot::State;

use super::{BoxSet, CombatSettings};
use crate::base::{NodeId, limits};
use crate::geometry::Dimension;

#[derive(Clone, Debug, State)]
pub(crate) struct Fighter<D: Dimension> {
    pub(crate) id: NodeId,
    pub(crate) settings: CombatSettings<D>,
    /// Where it ended the last step, or was teleported to since.
    pub(crate) last_position: D::Vector,
    /// From there to its pushbox's center, if it had one then.
    pub(crate) last_offset: Option<D::Vector>,
    /// The set that it had then, if its hitboxes are to be swept from it. Otherwise it is empty.
    #[state(default)]
    pub(crate) last_boxes: BoxSet<D>,
}

impl<D: Dimension> Fighter<D> {
    pub(super) fn new(id: NodeId, settings: CombatSettings<D>, position: D::Vector) -> Self {
        Self { id, settings, last_position: position, last_offset: None, last_boxes: BoxSet::default() }
    }

    pub(super) fn change(&mut self, settings: CombatSettings<D>) {
        // Boxes that turn round appear on the other side, and do not travel there.
        if settings.facing != self.settings.facing {
            self.last_boxes = BoxSet::default();
        }
        self.settings = settings;
    }

    /// Whether a team or an owner keeps the two from hitting and clashing.
    pub(crate) fn is_allied_with(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.settings, &other.settings);
        let share_a_team = own.team != 0 && own.team == theirs.team;
        let share_an_owner = own.owner.is_some() && own.owner == theirs.owner;
        share_a_team || share_an_owner || own.owner == Some(other.id) || theirs.owner == Some(self.id)
    }

    /// An owner need not exist: it is only ever compared, and outlives its node.
    pub(super) fn is_sound(&self) -> bool {
        self.settings.check().is_ok()
            && self.settings == self.settings.clone().normalized(self.id)
            && limits::check_position("", self.last_position).is_ok()
    }
}
