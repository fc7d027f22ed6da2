//! Looks around a character without moving it: for walls, floors and ledges.

use detsim_fixmath::{Fx, Vector};

use crate::{Hit, KinematicCollision, MotionMode, Mover, Surroundings, TOLERANCE};

/// At how many heights a probe for a ledge tries to cross.
const LEDGE_HEIGHTS: i32 = 16;

type Found<V, S> = Option<KinematicCollision<V, <S as Surroundings<V>>::Collider>>;

impl<V: Vector, S: Surroundings<V>> Mover<'_, V, S> {
    /// Whether the character can stand on a surface with this normal.
    pub fn is_floor(&self, normal: V) -> bool {
        self.settings.motion_mode == MotionMode::Grounded
            && normal.dot(self.settings.up_direction) >= self.least_floor_cos()
    }

    /// Follows a sideways push up any slopes. Returns where it ends, and what stopped it.
    fn follow_floors(&self, mut position: V, mut push: V) -> (V, Option<Hit<V, S::Collider>>) {
        let (up, mut slope) = (self.settings.up_direction, None);
        for _ in 0..self.settings.max_slides {
            let motion = slope.map_or(push, |normal: V| push - up * (push.dot(normal) / up.dot(normal)));
            let Some(hit) = self.trace(position, motion) else { return (position + motion, None) };
            position += hit.fraction.of(motion);
            if !self.is_floor(hit.surface.normal) {
                return (position, Some(hit));
            }
            push = push - hit.fraction.of(push);
            slope = Some(hit.surface.normal);
        }
        (position, None)
    }

    /// Where a sideways push ends. It follows floors up, and stops at anything else. From a floor with this normal it
    /// also follows slopes down.
    pub fn pushed_to(&self, from: V, push: V, floor: Option<V>) -> V {
        let (up, end) = (self.settings.up_direction, self.follow_floors(from, push).0);
        let Some(floor) = floor else { return end };
        let run = (end - from).slide(up);
        let fall_along = |normal: V| run.dot(normal) / up.dot(normal);
        let landing = self.land(end, end, run.length() * 2);
        let is_slope = |to: &KinematicCollision<V, _>| {
            -to.travel.dot(up) <= fall_along(floor).max(fall_along(to.normal)) + TOLERANCE * 4
        };
        end + landing.filter(is_slope).map_or(V::ZERO, |to| to.travel)
    }

    /// The wall within `reach`.
    pub fn probe_wall(&self, from: V, reach: V) -> Found<V, S> {
        let (end, hit) = self.follow_floors(from, reach);
        let hit = hit.filter(|hit| !self.is_floor(-hit.surface.normal))?;
        Some(KinematicCollision::new(&hit.surface, end - from, reach - (end - from)))
    }

    fn land(&self, from: V, above: V, depth: Fx) -> Found<V, S> {
        let down = self.settings.up_direction * -(depth + TOLERANCE * 4);
        let hit = self.trace(above, down).filter(|hit| self.is_floor(hit.surface.face_normal))?;
        let covered = hit.fraction.of(down);
        Some(KinematicCollision::new(&hit.surface, above + covered - from, down - covered))
    }

    /// The floor within `depth` below the place that a sideways move by `ahead` ends at.
    pub fn probe_floor(&self, from: V, ahead: V, depth: Fx) -> Found<V, S> {
        self.land(from, self.pushed_to(from, ahead, None), depth)
    }

    /// The top of the wall within `reach`, if the character can rise by at most `height` and then go on to stand there.
    pub fn probe_ledge(&self, from: V, reach: V, height: Fx) -> Found<V, S> {
        let (up, wall) = (self.settings.up_direction, self.probe_wall(from, reach)?);
        let lift = self.clear_part(from + wall.travel, up * (height + TOLERANCE * 4));
        // Far enough to have its middle over the edge.
        let heading = reach.slide(up).try_normalized()?;
        let across = heading * (self.surroundings.reach(heading) + self.settings.safe_margin * 2);
        // Under an overhang the way across is not at the top.
        (1..=LEDGE_HEIGHTS).find_map(|level| {
            let lift = lift.mul_ratio(level.into(), LEDGE_HEIGHTS.into());
            let raised = from + wall.travel + lift;
            let least = self.settings.safe_margin + TOLERANCE;
            let gained = Some(self.clear_part(raised, across)).filter(|gained| gained.dot(heading) > least)?;
            self.land(from, raised + gained, lift.dot(up)).filter(|top| (top.travel - wall.travel).dot(up) > TOLERANCE)
        })
    }
}
