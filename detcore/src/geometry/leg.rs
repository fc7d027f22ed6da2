//! One stretch of a body's way through a step, between two changes of course.

use detsim_fixmath::{Aabb, Fx, Pose, Rotation, Vector};

use super::dimension::Dimension;
use super::trajectory::{Trajectory, length_bound};

/// It lasts from its trajectory's `since` until `end`, both fractions of the step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Leg<D: Dimension> {
    /// The slot of the body or area.
    pub(crate) body: u32,
    /// Rises along one body's way.
    pub(crate) number: u32,
    pub(crate) trajectory: Trajectory<D>,
    pub(crate) end: Fx,
}

impl<D: Dimension> Leg<D> {
    /// A leg that lasts for the rest of the step.
    pub(crate) fn new(body: u32, number: u32, trajectory: Trajectory<D>) -> Self {
        Self { body, number, trajectory, end: Fx::ONE }
    }

    /// A whole step from one pose to another, turning about a `pivot` in the body's frame.
    pub(crate) fn between(body: u32, [from, to]: [Pose<D::Rotation>; 2], pivot: D::Vector) -> Self {
        let (travel, turn) = (to.to_global(pivot) - from.to_global(pivot), from.rotation.angle_to(to.rotation));
        Self::new(body, 0, Trajectory { center_of_mass: pivot, travel, turn, ..Trajectory::still(from) })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.end <= self.trajectory.since
    }

    /// Ends it when and where the next one starts.
    pub(crate) fn lead_to(&mut self, next: &Trajectory<D>) {
        self.end = next.since;
        if !self.is_empty() {
            let missed = next.center() - self.trajectory.center() - self.trajectory.movement_until(self.end).0;
            self.trajectory.travel += missed / (self.end - self.trajectory.since);
        }
    }

    /// The same leg for something that is fixed to its body, at an `offset` in that one's frame.
    pub(crate) fn carrying(&self, body: u32, offset: &Pose<D::Rotation>) -> Self {
        let Trajectory { pose, center_of_mass, .. } = self.trajectory;
        let (pose, center_of_mass) = (pose * *offset, offset.to_local(center_of_mass));
        Self { body, trajectory: Trajectory { pose, center_of_mass, ..self.trajectory }, ..*self }
    }

    /// A box in the world around all that a box of the body's frame passes between two times.
    pub(crate) fn cover(&self, local: &Aabb<D::Vector>, [from, to]: [Fx; 2]) -> Aabb<D::Vector> {
        let (travel, slack) = self.extent_of_motion(local, [from, to]);
        local.placed(&self.trajectory.pose_at(from)).swept(travel).grown(slack)
    }

    /// A box in the body's frame around all of that which passes through a box of the world between two times.
    pub(crate) fn uncover(&self, global: &Aabb<D::Vector>, [from, to]: [Fx; 2]) -> Aabb<D::Vector> {
        let travel = self.trajectory.pace_at((from + to) / 2) * (to - from);
        let local = global.swept(-travel).placed(&Pose::IDENTITY.relative_to(&self.trajectory.pose_at(from)));
        local.grown(self.extent_of_motion(&local, [from, to]).1)
    }

    /// How far the center travels between two times, and how far the points of a local box stray from that.
    fn extent_of_motion(&self, local: &Aabb<D::Vector>, [from, to]: [Fx; 2]) -> (D::Vector, Fx) {
        let (Trajectory { center_of_mass, turn, bend, .. }, span) = (self.trajectory, to - from);
        let arm = (local.min - center_of_mass).zip(local.max - center_of_mass, |low, high| low.abs().max(high.abs()));
        // No turn shifts a point by more than twice its arm, and a parabola bulges by an eighth of its bend.
        let swing = (length_bound(turn) * span).min(Fx::from_int(2)) * length_bound(arm);
        (self.trajectory.pace_at((from + to) / 2) * span, swing + length_bound(bend) * span * span / 8)
    }
}
