//! Gets a character out of geometry, and back to one margin from it.

use detsim_fixmath::{Fx, Vector, Wide, fx};

use crate::{Hit, Mover, Surface, Surfaces, Surroundings, TOLERANCE, same_direction};

const FREEING_PASSES: usize = 6;
/// How many layers of pieces a buried character rises through.
const SURFACING_PASSES: usize = 8;
const RECOVERY_PASSES: usize = 4;
/// The least squared share of a push that may be turned along a surface in its way; below it the two are a vice.
const LEAST_DEFLECTION: Fx = fx!(0.25);

fn deepest<V: Vector, C: Copy>(surfaces: &[Surface<V, C>]) -> Option<Surface<V, C>> {
    surfaces.iter().filter(|surface| surface.gap < -TOLERANCE).min_by_key(|surface| surface.gap).copied()
}

impl<V: Vector, S: Surroundings<V>> Mover<'_, V, S> {
    /// The position to move from, and whether the character is crushed there. Lists the surfaces within two margins.
    pub fn depenetrate(&self, position: V, surfaces: &mut Surfaces<V, S::Collider>) -> (V, bool) {
        let range = self.settings.safe_margin * 2 + TOLERANCE;
        let Some(firm) = self.firm else { return self.back_off(position, range, surfaces) };
        let (position, crushed) = Self { surroundings: firm, ..*self }.back_off(position, range, surfaces);
        self.surroundings.list_nearby(position, range, surfaces);
        (position, crushed)
    }

    fn back_off(&self, mut position: V, range: Fx, surfaces: &mut Surfaces<V, S::Collider>) -> (V, bool) {
        self.surroundings.list_nearby(position, range, surfaces);
        if deepest(surfaces).is_some() {
            let Some(freed) = self.free(position, surfaces) else { return (position, true) };
            position = freed;
            self.surroundings.list_nearby(position, range, surfaces);
        }
        for _ in 0..RECOVERY_PASSES {
            let push = self.recovery_push(surfaces);
            if push.max_norm() <= TOLERANCE {
                break;
            }
            position += push;
            self.surroundings.list_nearby(position, range, surfaces);
        }
        (position, false)
    }

    /// The sum of every plane's shortfall from the margin, shortened to what leaves the least shortfall overall.
    fn recovery_push(&self, surfaces: &[Surface<V, S::Collider>]) -> V {
        let margin = self.settings.safe_margin;
        let is_nearest_of_its_plane = |index: usize, surface: &Surface<V, S::Collider>| {
            let mut others = surfaces.iter().enumerate();
            !others
                .any(|(i, other)| same_direction(other.normal, surface.normal) && (other.gap, i) < (surface.gap, index))
        };
        let too_near = || {
            let all = surfaces.iter().enumerate();
            all.filter(|(i, surface)| surface.gap < margin - TOLERANCE && is_nearest_of_its_plane(*i, surface))
        };
        let push = too_near().fold(V::ZERO, |sum, (_, surface)| sum + surface.normal * (margin - surface.gap));
        if push == V::ZERO {
            return push;
        }
        let effects = too_near().map(|(_, surface)| push.dot(surface.normal));
        let effect = effects.fold(Wide::ZERO, |sum, effect| sum + effect.mul_wide(effect));
        let push = (push * push.length_squared().ratio(effect).min(Fx::ONE)).limit_length(margin * 3);
        surfaces.iter().fold(push, |push, surface| {
            let (approach, room) = (-push.dot(surface.normal), surface.gap.max(Fx::ZERO));
            if approach > room + TOLERANCE { push.mul_ratio(room, approach) } else { push }
        })
    }

    /// A position outside all geometry; `None` if the character does not fit.
    fn free(&self, position: V, surfaces: &[Surface<V, S::Collider>]) -> Option<V> {
        let inside = || surfaces.iter().filter(|surface| surface.gap < -TOLERANCE);
        let intrusions = inside().filter_map(|surface| {
            let direction = surface.travel.try_normalized()?;
            let distance = self.surroundings.exit_distance(position, direction, surface.collider);
            (distance <= surface.travel.length() + TOLERANCE).then_some((distance, direction, surface.collider))
        });
        if let Some((distance, direction, platform)) = intrusions.max_by_key(|&(distance, ..)| distance) {
            return self.free_along_normals(self.push_out(position, direction * distance, platform));
        }
        let is_pressed = inside().any(|surface| surface.travel.dot(surface.normal).is_positive());
        // Exactly in the middle of something, the other way out is as short, and a mirrored character would take it.
        let the_other_way = || {
            let Surface { normal, gap, collider, .. } = deepest(surfaces)?;
            let is_tied = self.surroundings.exit_distance(position, -normal, collider) <= TOLERANCE - gap;
            is_tied.then(|| self.free_along_normals(self.push_out(position, normal * gap, collider)))?
        };
        let freed = self.free_along_normals(position).or_else(the_other_way);
        if freed.is_some() || is_pressed {
            return freed;
        }
        self.free_along_axes(position, surfaces).or_else(|| self.rise_out(position, surfaces))
    }

    /// Lifts a character out of pieces that leave no space between them. Where they leave some, they are a vice.
    fn rise_out(&self, mut position: V, surfaces: &[Surface<V, S::Collider>]) -> Option<V> {
        let exit = |at, direction, surface: &Surface<V, S::Collider>| {
            self.surroundings.exit_distance(at, direction, surface.collider)
        };
        let is_filled_along = |axis: V| {
            let (mut forwards, mut backwards) = (Fx::ZERO, Fx::ZERO);
            for surface in surfaces.iter().filter(|surface| surface.gap < -TOLERANCE) {
                match (exit(position, axis, surface), exit(position, -axis, surface)) {
                    (ahead, behind) if ahead < behind => forwards = forwards.max(ahead),
                    (ahead, behind) if behind < ahead => backwards = backwards.max(behind),
                    (either, _) => {
                        forwards = forwards.max(either);
                        backwards = backwards.max(either);
                    }
                }
            }
            forwards + backwards >= self.size_along(axis) - TOLERANCE * 8
        };
        if !(0..V::AXES).map(V::unit).all(is_filled_along) {
            return None;
        }
        let up = self.settings.up_direction;
        for _ in 0..SURFACING_PASSES {
            let around = self.surroundings.nearby(position, Fx::ZERO);
            let inside = around.iter().filter(|surface| surface.gap < -TOLERANCE);
            let Some(rise) = inside.map(|surface| exit(position, up, surface)).max() else { return Some(position) };
            position += up * rise;
        }
        None
    }

    fn size_along(&self, direction: V) -> Fx {
        self.surroundings.reach(direction) + self.surroundings.reach(-direction)
    }

    /// Leaves the deepest surface the shortest way, again and again.
    fn free_along_normals(&self, mut position: V) -> Option<V> {
        for _ in 0..FREEING_PASSES {
            let Some(surface) = deepest(&self.surroundings.nearby(position, Fx::ZERO)) else { return Some(position) };
            position = self.push_out(position, surface.normal * -surface.gap, surface.collider);
        }
        None
    }

    /// Moves out of `pusher` without going through anything else.
    fn push_out(&self, from: V, push: V, pusher: S::Collider) -> V {
        Self::deflected(from, push, |from, motion| {
            self.surroundings.trace(from, motion, Fx::ZERO, None).filter(|hit| hit.surface.collider != pusher)
        })
    }

    /// Where the body of `pusher` pushes the character to, a margin short of anything else.
    pub fn pushed_by(&self, from: V, push: V, pusher: S::Collider) -> V {
        let margin = self.settings.safe_margin;
        Self::deflected(from, push, |from, motion| self.surroundings.trace(from, motion, margin, Some(pusher)))
    }

    /// Where a push ends, turning along a slope in the way.
    fn deflected(from: V, push: V, trace: impl Fn(V, V) -> Option<Hit<V, S::Collider>>) -> V {
        let Some(hit) = trace(from, push) else { return from + push };
        let covered = hit.fraction.of(push);
        let (rest, along) = (push - covered, (push - covered).slide(hit.surface.normal));
        let share = along.length_squared().ratio(rest.length_squared());
        if share < LEAST_DEFLECTION {
            return from + covered;
        }
        let along = along / share;
        from + covered + trace(from + covered, along).map_or(along, |hit| hit.fraction.of(along))
    }

    /// Leaves all the pieces at once. Inside a floor of tiles, each tile's own shortest way leads into its neighbor.
    fn free_along_axes(&self, position: V, surfaces: &[Surface<V, S::Collider>]) -> Option<V> {
        let axes = (0..V::AXES).flat_map(|axis| [V::unit(axis), -V::unit(axis)]);
        let exits = [self.settings.up_direction].into_iter().chain(axes).filter_map(|direction| {
            let size = self.size_along(direction);
            let mut distance = Fx::ZERO;
            for surface in surfaces.iter().filter(|surface| surface.gap < -TOLERANCE) {
                let exit = |direction| self.surroundings.exit_distance(position, direction, surface.collider);
                // Leaving by the far side would be passing through.
                let forwards = exit(direction);
                if forwards > size || forwards > exit(-direction) {
                    return None;
                }
                distance = distance.max(forwards);
            }
            // There may be room beyond a thin floor, or behind a one-sided one, but no way to it.
            let is_inside = |collider| surfaces.iter().any(|own| own.collider == collider && own.gap < -TOLERANCE);
            let (way, left) = (direction * distance, deepest(surfaces)?.collider);
            let hit = self.surroundings.trace(position, way, Fx::ZERO, Some(left));
            let is_open = hit.is_none_or(|hit| {
                is_inside(hit.surface.collider) || (way - hit.fraction.of(way)).max_norm() <= TOLERANCE
            });
            let freed = position + way;
            (is_open && deepest(&self.surroundings.nearby(freed, Fx::ZERO)).is_none()).then_some((distance, freed))
        });
        exits.min_by_key(|&(distance, _)| distance).map(|(_, freed)| freed)
    }
}
