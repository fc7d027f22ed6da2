//! Corner correction: nudges a jump past the edge of a ceiling, and a dash past the edge of a wall.

use core::cmp::Ordering;

use detsim_fixmath::{Fx, Vector};

use crate::{MotionMode, Mover, Surroundings, TOLERANCE};

impl<V: Vector, S: Surroundings<V>> Mover<'_, V, S> {
    /// The nearest place beside `from`, within its corner corrections, from which the character clears what is ahead.
    pub(crate) fn clear_of_corner(&self, from: V, velocity: V) -> Option<V> {
        let settings = self.settings;
        if !settings.corner_correction.is_positive() && !settings.dash_correction.is_positive() {
            return None;
        }
        let motion = self.per_tick(velocity);
        self.past_ceiling(from, motion).or_else(|| self.past_wall(from, motion)).map(|nudge| from + nudge)
    }

    /// A motion and a little more: what is within two margins counts as touched, so a look must reach that far.
    fn look_ahead(&self, heading: V, motion: V) -> V {
        heading * (motion.dot(heading) + self.settings.safe_margin + TOLERANCE * 4)
    }

    fn past_ceiling(&self, from: V, motion: V) -> Option<V> {
        let (most, up) = (self.settings.corner_correction, self.settings.up_direction);
        if !most.is_positive() || motion.dot(up) <= TOLERANCE {
            return None;
        }
        let rise = self.look_ahead(up, motion);
        self.trace(from, rise).filter(|hit| self.is_floor(-hit.surface.normal))?;
        let axes = (0..V::AXES).map(V::unit).filter(|axis| axis.dot(up).abs() < Fx::from_ratio(3, 4));
        let ways = axes.map(|axis| axis.slide(up).normalized()).flat_map(|way| [way, -way]);
        let ways = ways.filter(|way| motion.dot(*way) >= -TOLERANCE);
        shortest(ways.filter_map(|way| self.nudge(from, way * (most + TOLERANCE * 2), rise)))
    }

    fn past_wall(&self, from: V, motion: V) -> Option<V> {
        let (most, up) = (self.settings.dash_correction, self.settings.up_direction);
        let dash = if self.settings.motion_mode == MotionMode::Grounded { motion.slide(up) } else { motion };
        // A fall or a jump along a wall is no dash.
        if !most.is_positive()
            || dash.max_norm() <= TOLERANCE
            || dash.length_squared() < (motion - dash).length_squared()
        {
            return None;
        }
        let heading = dash.normalized();
        let ahead = self.look_ahead(heading, motion);
        // A slope that a round foot meets at a ledge's edge is that edge. A real one is walked up.
        self.trace(from, ahead).filter(|hit| hit.surface.is_edge() || !self.is_floor(hit.surface.normal))?;

        // The directions across the dash: the upright one, and in 3D the level one.
        let longest = |axes: &mut dyn Iterator<Item = V>| axes.max_by_key(|axis| axis.length_squared());
        let units = || (0..V::AXES).map(V::unit).map(|axis| axis.slide(heading));
        let upright = Some(up.slide(heading)).filter(|way| way.max_norm() > Fx::HALF);
        let first = upright.or_else(|| longest(&mut units()))?.normalized();
        let second = longest(&mut units().map(|axis| axis.slide(first))).filter(|_| V::AXES == 3);
        let ways = [first].into_iter().chain(second.map(V::normalized)).flat_map(|way| [way, -way]);
        shortest(ways.filter_map(|way| self.nudge(from, way * (most + TOLERANCE * 2), ahead)))
    }

    /// The least part of a move `aside` after which nothing blocks the way `ahead`.
    fn nudge(&self, from: V, aside: V, ahead: V) -> Option<V> {
        let aside = self.clear_part(from, aside);
        let is_clear = self.trace(from + aside, ahead).is_none();
        is_clear.then(|| aside + self.clear_part(from + aside + ahead, -aside))
    }
}

/// `None` if two are equal: to choose between them would favour one side of the level.
fn shortest<V: Vector>(nudges: impl Iterator<Item = V>) -> Option<V> {
    let (mut shortest, mut is_tied) = (None::<V>, false);
    for nudge in nudges {
        match shortest.map(|best| nudge.length_squared().cmp(&best.length_squared())) {
            Some(Ordering::Greater) => {}
            Some(Ordering::Equal) => is_tied = true,
            Some(Ordering::Less) | None => (shortest, is_tied) = (Some(nudge), false),
        }
    }
    shortest.filter(|_| !is_tied)
}
