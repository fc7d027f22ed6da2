//! The record of a grab.

use detsim_fixmath::Pose;
use detsim_snapshot::State;

use super::Combat;
use crate::base::{NodeId, limits};
use crate::geometry::Dimension;

#[derive(Clone, Copy, Debug, State)]
pub(crate) struct Grab<D: Dimension> {
    pub(crate) held: NodeId,
    pub(crate) holder: NodeId,
    /// From the holder's origin to that of the held body, in the holder's axes and as for facing right.
    pub(crate) offset: D::Vector,
    /// The holder's pose when the last step ended, unless the grab is new or the holder has been teleported since.
    pub(crate) holder_pose: Option<Pose<D::Rotation>>,
    /// How far the holder's own move took the held body in the last step.
    pub(crate) travel: D::Vector,
}

impl<D: Dimension> Combat<D> {
    pub(crate) fn grab_of(&self, held: NodeId) -> Option<&Grab<D>> {
        self.grabs.binary_search_by_key(&held, |grab| grab.held).ok().map(|index| &self.grabs[index])
    }

    /// Starts a grab, or changes one. A new holder has yet to move.
    pub(crate) fn hold(&mut self, holder: NodeId, held: NodeId, offset: D::Vector) {
        let grab = Grab { held, holder, offset, holder_pose: None, travel: Default::default() };
        match self.grabs.binary_search_by_key(&held, |grab| grab.held) {
            Ok(index) if self.grabs[index].holder == holder => self.grabs[index].offset = offset,
            Ok(index) => self.grabs[index] = grab,
            Err(index) => self.grabs.insert(index, grab),
        }
    }

    /// Keeps a `shift` that was forced on a holder from becoming the velocity of what it holds.
    pub(crate) fn discount_holders_move(&mut self, holder: NodeId, shift: D::Vector) {
        for grab in self.grabs.iter_mut().filter(|grab| shift != D::Vector::default() && grab.holder == holder) {
            grab.holder_pose = grab.holder_pose.map(|pose| pose.translated(shift));
        }
    }

    /// Whoever holds a body, whoever holds that one, and so on.
    pub(crate) fn holders_of(&self, held: NodeId) -> impl Iterator<Item = NodeId> {
        let holder_of = |&held: &NodeId| self.grab_of(held).map(|grab| grab.holder);
        // Only a forged file can hold a ring.
        core::iter::successors(holder_of(&held), holder_of).take(self.grabs.len())
    }

    pub(super) fn has_sound_grabs(&self, is_body: impl Fn(NodeId) -> bool) -> bool {
        let is_sound = |grab: &Grab<D>| {
            is_body(grab.held) && is_body(grab.holder) && limits::check_offset("", grab.offset).is_ok()
        };
        self.grabs.is_sorted_by(|a, b| a.held < b.held) && self.grabs.iter().all(is_sound)
    }
}
