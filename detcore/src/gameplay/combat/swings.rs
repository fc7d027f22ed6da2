//! Works out how each hitbox got from its place in the last step's set to its place in this one's.

use alloc::vec::Vec;
use core::ops::Range;

use detsim_fixmath::{Aabb, Fx, Pose, Rotation, Vector};

use crate::geometry::{Convex, Dimension};
use crate::state::{BoxKind, CombatBox, Facing, Fighter};

/// A hitbox's move within its body during one step: a straight line and a steady turn.
///
/// It is in the body's frame, as for facing right.
#[derive(Clone, Copy, Default)]
pub(super) struct Swing<D: Dimension> {
    /// The point that the box turns about, at the end of the step.
    pivot: D::Vector,
    /// How far the pivot moved.
    pub(super) shift: D::Vector,
    /// In radians, the short way round.
    angle: D::Angular,
    /// In units: the turn alone carries no point of the box's surface further out than this, in any direction.
    pub(super) arc: Fx,
    /// Around all that the box passes through.
    bounds: Aabb<D::Vector>,
}

impl<D: Dimension> Swing<D> {
    fn between(old: &CombatBox<D>, old_solid: &D::Convex, new: &CombatBox<D>, solid: &D::Convex) -> Self {
        // Two different shapes need not lie alike about their origins, so their middles stand in.
        let [from, pivot] = match old.shape == new.shape {
            true => [old.pose.position, new.pose.position],
            false => [old_solid.bounds().center(), solid.bounds().center()],
        };
        let shift = pivot - from;
        let is_turned = old.pose.rotation != new.pose.rotation;
        let angle = if is_turned { old.pose.rotation.angle_to(new.pose.rotation) } else { D::Angular::ZERO };
        let (core_reach, radius) = solid.reach_from(pivot);
        let arc = angle.length() * core_reach;
        if arc == Fx::ZERO {
            return Self { pivot, shift, bounds: solid.bounds().swept(-shift), ..Self::default() };
        }
        let any_way_up = Aabb::centered(pivot, D::Vector::splat(core_reach + radius));
        Self { pivot, shift, angle, arc, bounds: any_way_up.swept(-shift) }
    }

    /// Takes the box from where it ends to where it was with this much of the step `remaining`, from 0 to 1.
    pub(super) fn rewound(&self, remaining: Fx, facing: Facing) -> Pose<D::Rotation> {
        let rotation = match self.arc == Fx::ZERO {
            true => D::Rotation::IDENTITY,
            false => D::Rotation::IDENTITY.turned(-self.angle * remaining),
        };
        let position = self.pivot - self.shift * remaining - rotation.rotate(self.pivot);
        facing.apply_to_pose(Pose::new(position, rotation))
    }

    pub(super) fn bounds(&self, facing: Facing) -> Aabb<D::Vector> {
        let [one, other] = [self.bounds.min, self.bounds.max].map(|corner| facing.apply(corner));
        Aabb { min: one.zip(other, Fx::min), max: one.zip(other, Fx::max) }
    }
}

/// The swing of the hitbox at `index`. The nth hitbox with some tag comes from the nth with that tag in the last set.
fn swing_of<D: Dimension>(fighter: &Fighter<D>, index: usize) -> Option<Swing<D>> {
    let boxes = &fighter.settings.boxes;
    let (_, new, solid) = boxes.solids(BoxKind::Hit, Facing::Right).find(|&(own, ..)| own == index)?;
    let is_alike = |other: &CombatBox<D>| other.kind == BoxKind::Hit && other.tag == new.tag;
    let rank = boxes.boxes()[..index].iter().filter(|other| is_alike(other)).count();
    let mut alike = fighter.last_boxes.solids(BoxKind::Hit, Facing::Right).filter(|(_, old, _)| is_alike(old));
    alike.nth(rank).map(|(_, old, old_solid)| Swing::between(old, old_solid, new, solid))
}

/// Every fighter's swings in one step.
#[derive(Default)]
pub(super) struct Swings<D: Dimension> {
    all: Vec<Option<Swing<D>>>,
    /// Each fighter's part of `all`.
    ranges: Vec<Range<usize>>,
}

impl<D: Dimension> Swings<D> {
    pub(super) fn update(&mut self, fighters: &[Fighter<D>]) {
        self.all.clear();
        self.ranges.clear();
        for fighter in fighters {
            let start = self.all.len();
            if fighter.settings.swept_hitboxes && fighter.last_boxes.attacks() {
                self.all.extend((0..fighter.settings.boxes.boxes().len()).map(|index| swing_of(fighter, index)));
            }
            self.ranges.push(start..self.all.len());
        }
    }

    /// One fighter's swings, by the index of the box. The list is empty if none of its boxes can have one.
    pub(super) fn of(&self, fighter: usize) -> &[Option<Swing<D>>] {
        &self.all[self.ranges[fighter].clone()]
    }
}
