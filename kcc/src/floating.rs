//! The slide of a character that knows no floor.

use detsim_fixmath::{Fx, Vector, fx};

use crate::clip::Planes;
use crate::mover::{Progress, quick_cos};
use crate::{Mover, Surface, Surroundings, TOLERANCE};

/// Added to `wall_min_slide_angle`, in radians, so that a hit at exactly that angle counts as head-on.
const HEAD_ON_SLACK: Fx = fx!(0.01);

impl<V: Vector, S: Surroundings<V>> Mover<'_, V, S> {
    pub(crate) fn slide_floating(
        &self,
        progress: &mut Progress<'_, V, S::Collider>,
        surfaces: &[Surface<V, S::Collider>],
        is_touching: &impl Fn(&Surface<V, S::Collider>) -> bool,
    ) {
        let Progress { position, velocity, report } = progress;
        for surface in surfaces.iter().filter(|surface| is_touching(surface)) {
            report.wall_normal = Some(surface.normal);
            report.list(surface);
        }
        if report.crushed {
            return;
        }
        let (mut motion, mut planes) = (self.per_tick(*velocity), Planes::default());
        for slide in 0..self.settings.max_slides {
            let Some(hit) = self.trace(*position, motion) else {
                *position += motion;
                return;
            };
            let (covered, normal) = (hit.fraction.of(motion), hit.surface.normal);
            *position += covered;
            report.wall_normal = Some(normal);
            report.list(&hit.surface);
            if self.is_head_on(*velocity, normal) {
                return;
            }
            planes.retain(|plane: V| covered.dot(plane) <= TOLERANCE);
            planes.add(normal);
            let rest = motion - covered;
            motion = planes.clip(rest);
            if slide == 0 && motion.max_norm() > TOLERANCE {
                motion = motion.normalized() * rest.length();
            }
            if !motion.dot(*velocity).is_positive() {
                return;
            }
        }
    }

    fn is_head_on(&self, velocity: V, normal: V) -> bool {
        let limit = self.settings.wall_min_slide_angle;
        limit.is_positive() && -velocity.normalized().dot(normal) >= quick_cos(limit + HEAD_ON_SLACK)
    }
}
