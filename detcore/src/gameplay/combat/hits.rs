//! Finds a tick's hits, trades and clashes.
//!
//! Each test is made as if the attacker faced right, so a mirrored match does exactly the same arithmetic.

use alloc::vec::Vec;

use detsim_fixmath::{Aabb, Fx, Pose, Rotation, Vector};
use detsim_kcc::TOLERANCE;

use super::CombatScratch;
use super::each_near_pair;
use crate::edit::Editor;
use crate::geometry::{Convex, Dimension, sweep};
use crate::query::Space;
use crate::state::{Activity, BoxKind, Combat, Facing, Fighter, Hit, HitKind};

/// In units. Boxes within a tolerance touch, and turning their bounds rounds by less than another.
const BOUNDS_SLACK: Fx = Fx::from_bits(TOLERANCE.to_bits() * 2);

/// A fighter at the end of a step.
struct Stance<'a, D: Dimension> {
    fighter: &'a Fighter<D>,
    pose: Pose<D::Rotation>,
}

/// A point that two touching parts share, in the first's frame: the middle of their overlap, if that is easy to find.
fn meeting_point<D: Dimension>(first: &D::Convex, second: &D::Convex, pose: &Pose<D::Rotation>) -> D::Vector {
    let (own, other) = (first.bounds(), second.bounds().placed(pose));
    let middle = Aabb { min: own.min.zip(other.min, Fx::max), max: own.max.zip(other.max, Fx::min) }.center();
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

fn stance_of<'w, D: Dimension>(space: Space<'_, D>, fighter: &'w Fighter<D>) -> Option<Stance<'w, D>> {
    let slot =
        space.state.body_of(fighter.id).filter(|&slot| space.state.bodies[slot].activity != Activity::Disabled)?;
    Some(Stance { fighter, pose: space.node_pose(slot) })
}

pub(crate) fn find_hits<D: Dimension>(editor: &mut Editor<'_, D>, scratch: &mut CombatScratch<D>) {
    if editor.state.combat.fighters.is_empty()
        && editor.state.combat.struck.is_empty()
        && editor.state.combat.hits.is_empty()
    {
        return;
    }
    let mut hits = core::mem::take(&mut editor.state.combat.hits);
    let spans = &mut scratch.spans;
    let Combat { fighters, struck, .. } = &editor.state.combat;
    spans.clear();
    spans.extend(fighters.iter().enumerate().filter_map(|(index, fighter)| {
        let (bounds, stance) =
            (fighter.settings.boxes.bounds(fighter.settings.facing)?, stance_of(editor.space(), fighter)?);
        Some((bounds.placed(&stance.pose).swept(-stance.travel()).grown(BOUNDS_SLACK), index))
    }));
    hits.clear();
    each_near_pair(spans, |pair| {
        let [Some(first), Some(second)] = pair.map(|index| stance_of(editor.space(), &fighters[index])) else { return };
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

    remember_hits(editor, hits);
}

fn remember_hits<D: Dimension>(editor: &mut Editor<'_, D>, hits: Vec<Hit<D::Vector>>) {
    let mut struck = core::mem::take(&mut editor.state.combat.struck);
    // An attack is over, and the next one armed, once a step finds its body with no hitboxes.
    struck.retain(|own| {
        editor.state.combat.fighter(own.attacker).is_some_and(|fighter| fighter.settings.boxes.attacks())
    });
    struck.extend(hits.iter().map(Hit::as_struck));
    struck.sort_unstable();
    struck.dedup();
    (editor.state.combat.struck, editor.state.combat.hits, editor.state.combat.hits_read) = (struck, hits, 0);
    for index in 0..editor.state.combat.fighters.len() {
        if let Some(slot) = editor.state.body_of(editor.state.combat.fighters[index].id) {
            let (position, fighter) =
                (editor.space().node_pose(slot).position, &mut editor.state.combat.fighters[index]);
            let offset = fighter.settings.pushbox.map(|own| fighter.settings.facing.apply(own.offset));
            (fighter.last_position, fighter.last_offset) = (position, offset);
        }
    }
}
