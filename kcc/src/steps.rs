//! Walking up steps.

use detsim_fixmath::{Fx, Vector};

use crate::grounded::{Contacts, Walk};
use crate::mover::Progress;
use crate::{SlideCollision, SlideReport, Surface, Surroundings, TOLERANCE};

/// How often the search for the top of a leaning riser halves its range.
const TREAD_HALVINGS: usize = 5;

/// Where a character comes down, and on what.
type Landing<V, C> = (V, Surface<V, C>);

impl<V: Vector, S: Surroundings<V>> Walk<'_, V, S> {
    /// Retries a blocked slide from `start` as up, forward and down, and keeps that if it gains ground.
    pub(crate) fn try_step(
        &self,
        blocked: &mut Progress<'_, V, S::Collider>,
        start: V,
        ground: &Surface<V, S::Collider>,
        obstacle: V,
    ) {
        let settings = self.mover.settings;
        if !settings.step_height.is_positive() {
            return;
        }
        let forward = self.mover.per_tick(self.intent).slide(self.up);
        let mut report = SlideReport::default();
        if let Some(stepped) = self.step(blocked, &mut report, start, ground, obstacle, forward) {
            blocked.position = stepped.position;
            blocked.velocity = stepped.velocity;
            *blocked.report = report;
        } else if (blocked.position - start).dot(forward.normalized()) > TOLERANCE {
            // A riser is a contact before it blocks. One that is about to be climbed must not take the velocity.
            let further = forward + forward.normalized() * (settings.safe_margin * 2 + TOLERANCE * 8);
            if let Some(stepped) = self.step(blocked, &mut report, start, ground, obstacle, further) {
                blocked.velocity = stepped.velocity;
                blocked.report.wall_normal = stepped.report.wall_normal;
            }
        }
    }

    /// The result of going up, `forward` and down, if that ends on a tread and beyond `blocked`.
    fn step<'r>(
        &self,
        blocked: &Progress<'_, V, S::Collider>,
        report: &'r mut SlideReport<V, S::Collider>,
        start: V,
        ground: &Surface<V, S::Collider>,
        obstacle: V,
        forward: V,
    ) -> Option<Progress<'r, V, S::Collider>> {
        let mover = self.mover;
        let up = self.up;
        let heading = forward.normalized();
        let ground_normal = if self.is_floor(self.face_of(ground)) { self.face_of(ground) } else { ground.normal };
        let ground_rise = -self.height_over((obstacle + forward - ground.point).slide(up), ground_normal);
        let ledge_rise = (ground.point - start).dot(up) + mover.surroundings.reach(-up);
        let lift = mover.settings.step_height + ground_rise.max(Fx::ZERO) + ledge_rise.max(Fx::ZERO) + TOLERANCE * 4;
        let lift = self.mover.clear_part(start, up * lift);

        report.restart(false, blocked.report.platform_velocity);
        let mut stepped = Progress { position: start + lift, velocity: blocked.velocity, report };
        let mut contacts = Contacts::default();
        stepped.report.list(ground);
        self.slide(&mut stepped, &mut contacts, forward);
        if (stepped.position - blocked.position).dot(heading) <= TOLERANCE * 2 {
            return None;
        }

        let down = -lift - up * (mover.settings.floor_snap_length + TOLERANCE * 4);
        let is_tread = |surface: &Surface<V, S::Collider>| {
            let is_low = |point: V| self.is_within_a_step(point - ground.point, ground_normal);
            // A fast walk lands far up a sloping tread, so its height at the riser counts too.
            let back = (obstacle - surface.point).slide(up);
            let at_riser = || surface.point + back - up * self.height_over(back, surface.normal);
            self.is_floor(self.face_of(surface)) && (is_low(surface.point) || !surface.is_edge() && is_low(at_riser()))
        };
        let (position, tread) = self.find_tread(stepped.position, heading, down, is_tread)?;
        stepped.position = position;
        stepped.velocity = self.remaining_velocity(&contacts);
        stepped.report.list(&tread);
        stepped.report.floor = Some(SlideCollision { normal: self.face_of(&tread), ..(&tread).into() });
        Some(stepped)
    }

    /// Comes down on a tread. A slow walk meets a leaning riser instead, and then goes just far enough to clear it.
    fn find_tread(
        &self,
        from: V,
        heading: V,
        down: V,
        is_tread: impl Fn(&Surface<V, S::Collider>) -> bool,
    ) -> Option<Landing<V, S::Collider>> {
        let land = |distance: Fx| {
            let above = from + self.mover.clear_part(from, heading * distance);
            self.mover.trace(above, down).map(|hit| (above + hit.fraction.of(down), hit.surface))
        };
        let (position, surface) = land(Fx::ZERO)?;
        if is_tread(&surface) {
            return Some((position, surface));
        }
        let drop = (from - position).dot(surface.normal);
        let approach = -heading.dot(surface.normal);
        if self.is_floor(self.face_of(&surface)) || !drop.is_positive() || !approach.is_positive() {
            return None;
        }
        let tread_at = |distance| land(distance).filter(|(_, surface)| is_tread(surface));
        let limit = self.mover.settings.step_height;
        let mut short = Fx::ZERO;
        let mut enough = if drop < limit * approach { drop / approach } else { limit };
        let mut landing = tread_at(enough)?;
        for _ in 0..TREAD_HALVINGS {
            let middle = (short + enough) / 2;
            match tread_at(middle) {
                Some(nearer) => {
                    enough = middle;
                    landing = nearer;
                }
                None => short = middle,
            }
        }
        Some(landing)
    }
}
