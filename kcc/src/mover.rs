//! The entry points, and what grounded and floating moves share.

use detsim_fixmath::{Fx, Vector, fx};

use crate::{
    CharacterSettings, Hit, MotionMode, SlideReport, Surface, Surfaces, Surroundings, TOLERANCE, same_direction,
};

/// An intent that leaves a surface faster than this, in m/s, does not touch it.
const LEAVING_SPEED: Fx = fx!(0.0001);

/// Added to `floor_max_angle`, in radians, so that a ramp of exactly that angle is a floor.
const FLOOR_SLACK: Fx = fx!(0.001);

/// What stopped a `move_and_collide`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KinematicCollision<V, C> {
    /// Whose surface it is.
    pub collider: C,
    /// The point on the surface.
    pub position: V,
    /// The surface's outward unit normal.
    pub normal: V,
    /// How far the character moved, recovery included.
    pub travel: V,
    /// The part of the motion that it did not cover.
    pub remainder: V,
}

impl<V: Copy, C: Copy> KinematicCollision<V, C> {
    pub(crate) fn new(surface: &Surface<V, C>, travel: V, remainder: V) -> Self {
        Self { collider: surface.collider, position: surface.point, normal: surface.normal, travel, remainder }
    }
}

/// One character in its surroundings, for the length of one move.
pub struct Mover<'a, V, S> {
    pub(crate) surroundings: &'a S,
    /// The part of the surroundings that the character gives way to, if that is not all of it.
    pub(crate) firm: Option<&'a S>,
    pub(crate) settings: &'a CharacterSettings<V>,
    pub(crate) tick_rate: i32,
    pub(crate) units_per_meter: Fx,
    pub(crate) time_scale: Fx,
    pub(crate) surface_motion: V,
}

/// A slide in progress, and in the end its result.
pub(crate) struct Progress<'r, V: Default, C: Default> {
    pub(crate) position: V,
    pub(crate) velocity: V,
    pub(crate) report: &'r mut SlideReport<V, C>,
}

/// The cosine of an angle from 0 to π, to 10⁻⁷, from the series of a quarter of it: far quicker than [`Fx::cos`].
pub(crate) fn quick_cos(angle: Fx) -> Fx {
    const TERMS: [Fx; 4] = [Fx::from_ratio(1, 40_320), Fx::from_ratio(1, 720), Fx::from_ratio(1, 24), Fx::HALF];
    let quarter = angle.min(Fx::PI) / 4;
    let square = quarter * quarter;
    let cos = Fx::ONE - TERMS.into_iter().fold(Fx::ZERO, |sum, term| square * (term - sum));
    let doubled = |cos: Fx| cos * (cos + cos) - Fx::ONE;
    doubled(doubled(cos))
}

impl<'a, V: Vector, S: Surroundings<V>> Mover<'a, V, S> {
    /// A mover for ticks of `1 / tick_rate` seconds. `units_per_meter` converts its speed thresholds.
    pub fn new(surroundings: &'a S, settings: &'a CharacterSettings<V>, tick_rate: i32, units_per_meter: Fx) -> Self {
        let (time_scale, surface_motion) = (Fx::ONE, V::ZERO);
        Self { surroundings, firm: None, settings, tick_rate, units_per_meter, time_scale, surface_motion }
    }

    /// Sets how fast the character's time passes.
    #[must_use]
    pub fn time_scale(self, time_scale: Fx) -> Self {
        Self { time_scale, ..self }
    }

    /// Sets how far the floor's surface has run along the floor in this tick, as a conveyor's does.
    #[must_use]
    pub fn surface_motion(self, surface_motion: V) -> Self {
        Self { surface_motion, ..self }
    }

    /// Sets what the character backs off from, and can be crushed by. The rest of its surroundings only block it.
    #[must_use]
    pub fn giving_way_to(self, firm: Option<&'a S>) -> Self {
        Self { firm, ..self }
    }

    /// Moves by `velocity` for one tick, sliding along what it meets, and updates its first three arguments.
    ///
    /// A platform has already moved the character at `platform_velocity`. Returns how far it was pushed out of overlaps.
    pub fn move_and_slide(
        &self,
        position: &mut V,
        velocity: &mut V,
        report: &mut SlideReport<V, S::Collider>,
        platform_velocity: V,
    ) -> V {
        let surfaces = &mut Surfaces::new();
        let (mut start, mut crushed) = self.depenetrate(*position, surfaces);
        let freed = start - *position;
        if let Some(nudged) = self.clear_of_corner(start, *velocity).filter(|_| !crushed) {
            (start, crushed) = self.depenetrate(nudged, surfaces);
        }
        self.drop_out_of_reach(start, surfaces);
        let leaving_speed = LEAVING_SPEED * self.units_per_meter;
        let is_conveyed = self.surface_motion != V::ZERO && report.floor.is_some();
        let is_touching = |surface: &Surface<V, S::Collider>| {
            velocity.dot(surface.normal) <= leaving_speed
                && !(is_conveyed && self.is_conveyed_from(surface.normal, *velocity))
        };

        let last_floor = report.floor;
        report.restart(crushed, platform_velocity);
        let mut progress = Progress { position: start, velocity: *velocity, report };
        match self.settings.motion_mode {
            MotionMode::Grounded => self.slide_grounded(&mut progress, surfaces, &is_touching, last_floor),
            MotionMode::Floating => self.slide_floating(&mut progress, surfaces, &is_touching),
        }
        progress.report.position_delta = progress.position - *position;
        *position = progress.position;
        *velocity = progress.velocity;
        freed
    }

    /// Moves by `motion` until it meets a surface, and updates `position`.
    pub fn move_and_collide(&self, position: &mut V, motion: V) -> Option<KinematicCollision<V, S::Collider>> {
        let (start, mut surfaces) = (*position, Surfaces::new());
        let (recovered, crushed) = self.depenetrate(start, &mut surfaces);
        let blocker = if crushed {
            surfaces.iter().min_by_key(|surface| surface.gap).map(|&surface| (V::ZERO, surface))
        } else {
            self.trace(recovered, motion).map(|hit| (hit.fraction.of(motion), hit.surface))
        };
        let covered = blocker.map_or(motion, |(covered, _)| covered);
        *position = recovered + covered;
        blocker.map(|(_, surface)| KinematicCollision::new(&surface, *position - start, motion - covered))
    }

    fn drop_out_of_reach(&self, at: V, surfaces: &mut Surfaces<V, S::Collider>) {
        let verdicts = surfaces.iter().rev().map(|surface| self.is_out_of_reach(at, surface, surfaces));
        // A bit for each surface, the first one's lowest.
        let mut dropped = verdicts.fold(0, |bits, verdict| bits << 1 | u32::from(verdict));
        if dropped != 0 {
            surfaces.retain(|_| {
                let is_kept = dropped & 1 == 0;
                dropped >>= 1;
                is_kept
            });
        }
    }

    /// Whether a surface is nearest at a point that another surface covers, or that the character would pass.
    ///
    /// The foot of a ramp is such a point. Its direction is no normal of the level, and can be as steep as a wall.
    fn is_out_of_reach(&self, at: V, surface: &Surface<V, S::Collider>, nearby: &[Surface<V, S::Collider>]) -> bool {
        let is_beyond_margin = surface.gap > self.settings.safe_margin + TOLERANCE;
        let prevails = |front: &Surface<V, S::Collider>| {
            let is_nearer = is_beyond_margin && front.gap < surface.gap - TOLERANCE;
            let is_face_over_edge = || {
                surface.is_edge()
                    && !front.is_edge()
                    && front.gap <= surface.gap + TOLERANCE
                    && !same_direction(front.normal, surface.normal)
            };
            is_nearer || is_face_over_edge()
        };
        nearby.iter().any(|front| prevails(front) && (surface.point - front.point).dot(front.normal) <= TOLERANCE)
            || is_beyond_margin && self.trace(at, surface.normal * -surface.gap).is_none()
    }

    /// How much of `carry` is covered, passing through the body of `ignored`. A wall or ceiling in the way takes only
    /// the part that goes into it.
    pub fn carried(&self, from: V, carry: V, ignored: Option<S::Collider>) -> V {
        if carry == V::ZERO {
            return V::ZERO;
        }
        let trace = |from, motion| self.surroundings.trace(from, motion, self.settings.safe_margin, ignored);
        let Some(hit) = trace(from, carry) else { return carry };
        let covered = hit.fraction.of(carry);
        let rest = (carry - covered).slide(hit.surface.normal);
        covered + trace(from + covered, rest).map_or(rest, |hit| hit.fraction.of(rest))
    }

    /// Whether a conveyor takes the character away from a wall, such as the conveyor's own end.
    fn is_conveyed_from(&self, normal: V, velocity: V) -> bool {
        (self.surface_motion + self.per_tick(velocity)).dot(normal) > TOLERANCE
            && normal.dot(self.settings.up_direction) < self.least_floor_cos()
    }

    pub(crate) fn trace(&self, from: V, motion: V) -> Option<Hit<V, S::Collider>> {
        if motion == V::ZERO { None } else { self.surroundings.trace(from, motion, self.settings.safe_margin, None) }
    }

    /// As much of a motion as nothing blocks.
    pub fn clear_part(&self, from: V, motion: V) -> V {
        self.trace(from, motion).map_or(motion, |hit| hit.fraction.of(motion))
    }

    /// The least cosine between up and a floor's normal.
    pub(crate) fn least_floor_cos(&self) -> Fx {
        quick_cos(self.settings.floor_max_angle + FLOOR_SLACK)
    }

    /// One tick's worth of a velocity.
    pub(crate) fn per_tick(&self, velocity: V) -> V {
        velocity.map(|speed| speed * self.time_scale / self.tick_rate)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_cosine_is_close_to_the_true_one() {
        for angle in (0..=180).map(|degrees| Fx::from_int(degrees).to_radians()) {
            assert!((quick_cos(angle) - angle.cos()).abs() <= fx!(1e-7), "{angle}");
        }
    }
}
