//! Finds a tick's hits, trades and clashes.
//!
//! Each test is made as if the attacker faced right, so a mirrored match does exactly the same arithmetic.

use alloc::vec::Vec;

use detsim_fixmath::{Aabb, Fx, Pose, Rotation, Vector};
use detsim_kcc::TOLERANCE;
use detsim_snapshot::State;

use super::{BoxKind, Combat, Facing, Fighter, Struck, each_near_pair};
use crate::dimension::Convex;
use crate::model::Activity;
use crate::query::sweep;
use crate::{Dimension, NodeId, World};

/// In units. Boxes within a tolerance touch, and turning their bounds rounds by less than another.
const BOUNDS_SLACK: Fx = Fx::from_bits(TOLERANCE.to_bits() * 2);

/// What a hitbox met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, State)]
#[non_exhaustive]
pub enum HitKind {
    /// A hurtbox.
    Hit,
    /// A hurtbox of a body that hit the attacker in the same tick. Each side has its own report.
    Trade,
    /// Another hitbox. Each side has its own report, and either may also have hit.
    Clash,
}

/// One attack that met one target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
#[non_exhaustive]
pub struct Hit<V> {
    /// What the hitbox met.
    pub kind: HitKind,
    /// Whose hitbox it is.
    pub attacker: NodeId,
    /// Whose box it met.
    pub target: NodeId,
    /// The hitbox's tag.
    pub attacker_tag: u32,
    /// The tag of the box that it met.
    pub target_tag: u32,
    /// Where they met, for a spark.
    pub position: V,
    /// How far through the tick they met, from 0 to 1. It is 1 unless either is swept.
    pub fraction: Fx,
}

/// A fighter at the end of a step.
struct Stance<'a, D: Dimension> {
    fighter: &'a Fighter<D>,
    pose: Pose<D::Rotation>,
}

/// A point that two touching parts share, in the first's frame: the middle of their overlap, if that is easy to find.
fn meeting_point<D: Dimension>(first: &D::Convex, second: &D::Convex, pose: &Pose<D::Rotation>) -> D::Vector {
    let (own, other) = (first.bounds(), second.bounds().placed(pose));
    let middle = Aabb { min: own.min.zip(other.min, Fx::max), max: own.max.zip(other.max, Fx::min) }.centre();
    if first.contains(middle) && second.contains(pose.to_local(middle)) {
        return middle;
    }
    let separation = first.separation(second, pose);
    separation.point + separation.normal * (separation.distance / 2)
}

impl<D: Dimension> Stance<'_, D> {
    fn travel(&self) -> D::Vector {
        self.pose.position - self.fighter.last_position
    }

    /// The first meeting of one of its hitboxes with one of the target's boxes of a kind.
    fn meet(&self, target: &Self, kind: BoxKind) -> Option<Hit<D::Vector>> {
        let (own, other) = (&self.fighter.settings, &target.fighter.settings);
        let (facing, relative) = (own.facing, target.pose.relative_to(&self.pose));
        let mirror = facing.apply(D::Vector::splat(Fx::ONE));
        let end = Pose::new(facing.apply(relative.position), relative.rotation.mirrored(mirror));
        let motion = if own.swept || other.swept { target.travel() - self.travel() } else { D::Vector::ZERO };
        let motion = facing.apply(self.pose.rotation.unrotate(motion));
        let (start, other_facing) =
            (end.translated(-motion), if other.facing == facing { Facing::Right } else { Facing::Left });

        let mut first: Option<Hit<D::Vector>> = None;
        for (attacker_tag, hitbox) in own.boxes.solids(BoxKind::Hit, Facing::Right) {
            for (target_tag, solid) in other.boxes.solids(kind, other_facing) {
                let touches = |pose| hitbox.separation(solid, pose).distance <= TOLERANCE;
                let on_the_way = || match touches(&start) {
                    true => Some((Fx::ZERO, start)),
                    false => sweep::<D>(hitbox, solid, &start, motion, Fx::ZERO)
                        .map(|(covered, _)| (covered.of(Fx::ONE), start.translated(covered.of(motion)))),
                };
                let met = (motion != D::Vector::ZERO).then(on_the_way).flatten();
                let Some((fraction, pose)) = met.or_else(|| touches(&end).then_some((Fx::ONE, end))) else { continue };
                if first.is_none_or(|first| fraction < first.fraction) {
                    let point = facing.apply(meeting_point::<D>(hitbox, solid, &pose));
                    first = Some(Hit {
                        kind: if kind == BoxKind::Hit { HitKind::Clash } else { HitKind::Hit },
                        attacker: self.fighter.id,
                        target: target.fighter.id,
                        attacker_tag,
                        target_tag,
                        position: self.pose.to_global(point) - self.travel() * (Fx::ONE - fraction),
                        fraction,
                    });
                }
            }
        }
        first
    }
}

impl<V: Copy> Hit<V> {
    fn as_struck(&self) -> Struck {
        Struck { attacker: self.attacker, target: self.target, is_clash: self.kind == HitKind::Clash }
    }

    fn reversed(&self) -> Self {
        let (attacker, target, attacker_tag, target_tag) =
            (self.target, self.attacker, self.target_tag, self.attacker_tag);
        Self { attacker, target, attacker_tag, target_tag, ..*self }
    }
}

impl<D: Dimension> World<D> {
    /// All the hits, trades and clashes of the last step, by the attacker's creation order and then by time.
    ///
    /// They were all found before the game could apply any, so applying one never cancels another.
    pub fn hits(&self) -> &[Hit<D::Vector>] {
        &self.combat.hits
    }

    /// The next of [`World::hits`], for a loop that changes the world. Its bodies may have been freed since the step.
    pub fn next_hit(&mut self) -> Option<Hit<D::Vector>> {
        self.combat.hits.get(self.combat.hits_read as usize).copied().inspect(|_| self.combat.hits_read += 1)
    }

    fn stance_of<'w>(&self, fighter: &'w Fighter<D>) -> Option<Stance<'w, D>> {
        let slot = self.body_of(fighter.id).filter(|&slot| self.bodies[slot].activity != Activity::Disabled)?;
        Some(Stance { fighter, pose: self.node_pose(slot) })
    }

    pub(crate) fn find_hits(&mut self) {
        if self.combat.fighters.is_empty() && self.combat.struck.is_empty() && self.combat.hits.is_empty() {
            return;
        }
        let (mut hits, mut spans) =
            (core::mem::take(&mut self.combat.hits), core::mem::take(&mut self.scratch.combat.spans));
        let Combat { fighters, struck, .. } = &self.combat;
        spans.clear();
        spans.extend(fighters.iter().enumerate().filter_map(|(index, fighter)| {
            let (bounds, stance) = (fighter.settings.boxes.bounds(fighter.settings.facing)?, self.stance_of(fighter)?);
            Some((bounds.placed(&stance.pose).swept(-stance.travel()).grown(BOUNDS_SLACK), index))
        }));
        hits.clear();
        each_near_pair(&mut spans, |pair| {
            let [Some(first), Some(second)] = pair.map(|index| self.stance_of(&fighters[index])) else { return };
            let teams = [&first, &second].map(|stance| stance.fighter.settings.team);
            if teams[0] == teams[1] && teams[0] != 0 {
                return;
            }
            let is_new = |hit: &Hit<D::Vector>| struck.binary_search(&hit.as_struck()).is_err();
            let both_ways = |kind| [first.meet(&second, kind), second.meet(&first, kind)];
            match both_ways(BoxKind::Hurt).map(|hit| hit.filter(is_new)) {
                [Some(one), Some(other)] => hits.extend([one, other].map(|hit| Hit { kind: HitKind::Trade, ..hit })),
                either => hits.extend(either.into_iter().flatten()),
            }
            // Rounding may let only one side see a graze, and a clash must have two.
            let [one, other] = both_ways(BoxKind::Hit);
            let clashes = [one.or(other.map(|hit| hit.reversed())), other.or(one.map(|hit| hit.reversed()))];
            if clashes.iter().flatten().any(is_new) {
                hits.extend(clashes.into_iter().flatten());
            }
        });
        hits.sort_unstable_by_key(|hit| (hit.attacker, hit.fraction, hit.as_struck()));
        self.scratch.combat.spans = spans;
        self.remember_hits(hits);
    }

    fn remember_hits(&mut self, hits: Vec<Hit<D::Vector>>) {
        let mut struck = core::mem::take(&mut self.combat.struck);
        // An attack is over, and the next one armed, once a step finds its body with no hitboxes.
        struck.retain(|own| self.combat.fighter(own.attacker).is_some_and(|fighter| fighter.settings.boxes.attacks()));
        struck.extend(hits.iter().map(Hit::as_struck));
        struck.sort_unstable();
        struck.dedup();
        (self.combat.struck, self.combat.hits, self.combat.hits_read) = (struck, hits, 0);
        for index in 0..self.combat.fighters.len() {
            if let Some(slot) = self.body_of(self.combat.fighters[index].id) {
                let (position, fighter) = (self.node_pose(slot).position, &mut self.combat.fighters[index]);
                let offset = fighter.settings.pushbox.map(|own| fighter.settings.facing.apply(own.offset));
                (fighter.last_position, fighter.last_offset) = (position, offset);
            }
        }
    }
}
