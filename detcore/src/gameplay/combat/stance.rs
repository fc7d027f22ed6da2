//! Decides which of two fighters' boxes meet first, and where.
//!
//! Each test is made as if the attacker faced right, so a mirrored match does exactly the same arithmetic.

use detsim_fixmath::{Aabb, Fx, Pose, Rotation, Vector};
use detsim_kcc::TOLERANCE;

use super::passage::{Moment, Passage};
use super::swings::Swing;
use crate::geometry::Dimension;
use crate::query::Space;
use crate::state::{Activity, BoxKind, CombatBox, Facing, Fighter, Hit, HitKind, HitTypes};

/// In units. Boxes within a tolerance touch, and turning their bounds rounds by less than another.
const BOUNDS_SLACK: Fx = Fx::from_bits(TOLERANCE.to_bits() * 2);

/// In units. Each of two sweeps may be a tolerance out, so touches this near along the way are at the same moment.
const SAME_MOMENT: Fx = Fx::from_bits(TOLERANCE.to_bits() * 2);

/// A fighter at the end of a step.
pub(super) struct Stance<'a, D: Dimension> {
    pub(super) fighter: &'a Fighter<D>,
    pose: Pose<D::Rotation>,
    /// By the index of the box.
    swings: &'a [Option<Swing<D>>],
}

/// A hitbox that touches a box during the step.
struct Candidate<'a, D: Dimension> {
    /// Where the hitbox and the other box are in their sets.
    indices: [usize; 2],
    passage: Passage<'a, D>,
    moment: Moment<D>,
}

impl<D: Dimension> Candidate<'_, D> {
    /// Whether it is reported in place of `best`, whose target box is the same or earlier in its set.
    fn outranks(&self, best: &Self, kind: BoxKind) -> bool {
        let lead = best.moment.fraction - self.moment.fraction;
        if kind == BoxKind::Hurt && self.indices[1] != best.indices[1] {
            // Rounding must not let a blow past a shield that is flush with the body.
            return lead * self.passage.length().max(best.passage.length()) > SAME_MOMENT;
        }
        (self.moment.fraction, self.indices) < (best.moment.fraction, best.indices)
    }
}

impl<'a, D: Dimension> Stance<'a, D> {
    /// `None` if the body is disabled.
    pub(super) fn of(space: Space<'_, D>, fighter: &'a Fighter<D>, swings: &'a [Option<Swing<D>>]) -> Option<Self> {
        let slot = space.state.body_of(fighter.id)?;
        let is_enabled = space.state.bodies[slot].activity != Activity::Disabled;
        is_enabled.then(|| Self { fighter, pose: space.node_pose(slot), swings })
    }

    fn travel(&self) -> D::Vector {
        self.pose.position - self.fighter.last_position
    }

    fn swing(&self, index: usize) -> Option<&Swing<D>> {
        self.swings.get(index)?.as_ref()
    }

    /// Around all that its boxes may touch in the step, if it has any.
    pub(super) fn bounds(&self) -> Option<Aabb<D::Vector>> {
        let facing = self.fighter.settings.facing;
        let at_rest = *self.fighter.settings.boxes.bounds(facing)?;
        let swung = self.swings.iter().flatten().fold(at_rest, |all, swing| all.union(&swing.bounds(facing)));
        Some(swung.placed(&self.pose).swept(-self.travel()).grown(BOUNDS_SLACK))
    }

    /// Whether the types of `hitbox` let it meet `own`, which is one of this fighter's boxes.
    fn can_be_met(&self, own: &CombatBox<D>, hitbox: &CombatBox<D>) -> bool {
        let is_throw = |any: &CombatBox<D>| any.types.contains(HitTypes::THROW);
        own.admits(hitbox.types)
            && match own.kind {
                BoxKind::Hurt => !self.fighter.settings.intangible.intersects(hitbox.types),
                BoxKind::Hit => hitbox.admits(own.types) && is_throw(own) == is_throw(hitbox),
            }
    }

    /// The first meeting of one of its hitboxes with one of the target's boxes of a kind.
    pub(super) fn meet(&self, target: &Self, kind: BoxKind) -> Option<Meeting<D::Vector>> {
        let (own, other) = (&self.fighter.settings, &target.fighter.settings);
        let end = own.facing.apply_to_pose(target.pose.relative_to(&self.pose));
        let travel = own.facing.apply(self.pose.rotation.unrotate(target.travel() - self.travel()));
        let other_facing = if other.facing == own.facing { Facing::Right } else { Facing::Left };

        let mut best: Option<Candidate<'_, D>> = None;
        for (other_index, other_box, solid) in other.boxes.solids(kind, other_facing) {
            let hitboxes = own.boxes.solids(BoxKind::Hit, Facing::Right);
            for (index, _, hitbox) in hitboxes.filter(|(_, hitbox, _)| target.can_be_met(other_box, hitbox)) {
                let (swing, other_swing) = (self.swing(index), target.swing(other_index));
                let is_swept = own.swept || other.swept || swing.is_some() || other_swing.is_some();
                let body_motion = if is_swept { travel } else { D::Vector::ZERO };
                let passage = Passage { hitbox, swing, other: solid, other_swing, other_facing, end, body_motion };
                let Some(moment) = passage.first_touch() else { continue };
                let candidate = Candidate { indices: [index, other_index], passage, moment };
                if best.as_ref().is_none_or(|best| candidate.outranks(best, kind)) {
                    best = Some(candidate);
                }
            }
        }
        let Candidate { indices, passage, moment } = best?;
        let point = self.pose.to_global(own.facing.apply(passage.meeting_point(&moment)));
        let position = point - self.travel() * (Fx::ONE - moment.fraction);
        Some(Meeting { indices, position, fraction: moment.fraction })
    }

    /// What the game is told of a meeting of one of its hitboxes with a box of the target.
    pub(super) fn report(&self, target: &Self, meeting: Meeting<D::Vector>) -> Hit<D::Vector> {
        let Meeting { indices: [index, other_index], position, fraction } = meeting;
        let hitbox = &self.fighter.settings.boxes.boxes()[index];
        let other = &target.fighter.settings.boxes.boxes()[other_index];
        Hit {
            kind: if other.kind == BoxKind::Hit { HitKind::Clash } else { HitKind::Hit },
            attacker: self.fighter.id,
            target: target.fighter.id,
            attacker_tag: hitbox.tag,
            target_tag: other.tag,
            position,
            fraction,
            types: hitbox.types,
            owner: self.fighter.settings.owner,
        }
    }
}

/// Where and when two boxes met.
#[derive(Clone, Copy)]
pub(super) struct Meeting<V> {
    /// Where the attacker's box and the target's are in their sets.
    indices: [usize; 2],
    position: V,
    fraction: Fx,
}

impl<V> Meeting<V> {
    /// As the target sees it.
    pub(super) fn reversed(self) -> Self {
        Self { indices: [self.indices[1], self.indices[0]], ..self }
    }
}
