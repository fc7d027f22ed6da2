//! The gravity and the air that areas give at a point.

use detsim_fixmath::{Aabb, Fx, Rotation, Vector};
use detsim_kcc::TOLERANCE;

use crate::base::limits::{MAX_FACTOR, MAX_SPEED, clamp_components};
use crate::geometry::{Dimension, Mean};
use crate::query::Space;
use crate::state::{Air, AreaGravity, Body, Collider, GravityMode, Group, VolumeSettings};

impl<D: Dimension> Body<D> {
    /// A direction along an area's own axes, in the world's. Scale mirrors it, and does not stretch it.
    pub(super) fn in_world_axes(&self, direction: D::Vector) -> D::Vector {
        self.motion.pose.rotation.rotate(direction.scaled(self.scale.map(Fx::signum)))
    }

    /// An area's own gravity at a point, in units/s².
    fn gravity_at(&self, gravity: &AreaGravity<D>, point: D::Vector) -> D::Vector {
        let uniform = self.in_world_axes(gravity.uniform);
        if gravity.strength == Fx::ZERO {
            return uniform;
        }
        let inwards = self.motion.pose.to_global(gravity.center.scaled(self.scale)) - point;
        uniform
            + inwards.normalized() * gravity.falloff.weaken(gravity.strength, inwards.length(), self.scale.max_norm())
    }
}

impl<'w, D: Dimension> Space<'w, D> {
    /// Visits the colliders in a box whose areas act on `subject`, or on anything if there is none.
    pub(super) fn volumes_in(
        &self,
        bounds: &Aabb<D::Vector>,
        subject: Option<&Body<D>>,
        mut visit: impl FnMut(&'w Body<D>, &'w Collider<D>, &'w VolumeSettings<D>),
    ) {
        let state = self.state;
        if state.areas.volumes.is_empty() {
            return;
        }
        self.colliders_in(&[Group::Area], bounds, |_, collider, _| {
            let area = &state.bodies[collider.body];
            if subject.is_none_or(|body| area.mask & body.layer != 0 && !area.excepts(body.id))
                && let Some(volume) = state.areas.volumes.get(area.id)
            {
                visit(area, collider, &volume.settings);
            }
        });
    }

    /// Visits each area that holds a point once, with its priority and with what `pick` finds in its settings.
    fn volumes_at<T>(
        &self,
        point: D::Vector,
        subject: Option<&Body<D>>,
        pick: impl Fn(&VolumeSettings<D>) -> Option<T>,
        mut visit: impl FnMut(&Body<D>, i32, T),
    ) {
        self.volumes_in(&Aabb::point(point), subject, |area, collider, settings| {
            let Some(picked) = pick(settings) else { return };
            let local = area.motion.pose.to_local(point);
            let holds = |own: &Collider<D>| {
                own.resting.is_some_and(|(_, bounds)| bounds.intersects(&Aabb::point(point)))
                    && own.bounds.grown(TOLERANCE).intersects(&Aabb::point(local))
                    && own.geometry.as_ref().is_some_and(|geometry| geometry.contains(local))
            };
            // Of an area's shapes that hold the point, the first speaks for all.
            if self.state.colliders_of(area).find(|(_, own)| holds(own)).is_some_and(|(_, own)| own.id == collider.id) {
                visit(area, settings.priority, picked);
            }
        });
    }

    /// The world's gravity at a point as areas replace it and add to it, in units/s². Gravity volumes add to that.
    pub(crate) fn area_gravity(&self, point: D::Vector, subject: Option<&Body<D>>) -> D::Vector {
        // Sums and means, unlike a walk in order of priority, do not depend on which area is the older.
        let (mut top, mut replacing, mut any_combines) = (None, Mean::default(), false);
        self.volumes_at(
            point,
            subject,
            |own| own.gravity,
            |area, priority, gravity| {
                any_combines |= gravity.mode == GravityMode::Combine;
                if gravity.mode == GravityMode::Replace && Some(priority) >= top {
                    if top.replace(priority) != Some(priority) {
                        replacing = Mean::default();
                    }
                    replacing.add(area.gravity_at(&gravity, point), Fx::ONE);
                }
            },
        );
        let mut sum = if top.is_some() { replacing.get() } else { self.state.settings.gravity };
        if any_combines {
            self.volumes_at(
                point,
                subject,
                |own| own.gravity,
                |area, priority, gravity| {
                    if gravity.mode == GravityMode::Combine && Some(priority) >= top {
                        sum += area.gravity_at(&gravity, point);
                    }
                },
            );
        }
        clamp_components(sum, MAX_SPEED)
    }

    /// The air at a point, in world axes. The drags of areas add up, and the wind is their mean by drag.
    pub(crate) fn air_at(&self, point: D::Vector, subject: Option<&Body<D>>) -> Option<Air<D>> {
        let (mut wind, mut plain_wind, mut angular_drag) = (Mean::default(), Mean::default(), Fx::ZERO);
        self.volumes_at(
            point,
            subject,
            |own| own.air,
            |area, _, air| {
                wind.add(area.in_world_axes(air.wind), air.drag);
                plain_wind.add(area.in_world_axes(air.wind), Fx::ONE);
                angular_drag += air.angular_drag;
            },
        );
        plain_wind.weight.is_positive().then(|| Air {
            // A wind with no drag moves no rigid body, but a character can still read it.
            wind: if wind.weight.is_positive() { wind.get() } else { plain_wind.get() },
            drag: wind.weight.min(MAX_FACTOR),
            angular_drag: angular_drag.min(MAX_FACTOR),
        })
    }
}
