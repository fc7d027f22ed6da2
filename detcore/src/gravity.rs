//! Gravity volumes, and the gravity at a point.

use alloc::vec::Vec;

use detsim_fixmath::{Aabb, Fx, Vector};
use detsim_snapshot::State;

use crate::limits::{self, MAX_SPEED, held_to};
use crate::model::Group;
use crate::spec::RoleSpec;
use crate::{Builder, Dimension, Error, NodeId, World, kind};

/// What a gravity volume adds to the world's gravity, in units/s² and within ±10,000,000.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, State)]
#[non_exhaustive]
pub struct GravitySettings<D: Dimension> {
    /// What it adds everywhere, in world axes.
    pub uniform: D::Vector,
    /// Its pull towards its origin, the same anywhere within `radius`. A negative one repels.
    pub strength: Fx,
    /// How far that pull reaches, from 0 to 100,000,000 units, before the node's largest scale.
    pub radius: Fx,
}

impl<D: Dimension> GravitySettings<D> {
    pub(crate) fn check(&self) -> Result<(), Error> {
        limits::check_speed("uniform", self.uniform)?;
        limits::check_speed("strength", self.strength)?;
        limits::check_length("radius", self.radius)
    }
}

/// A volume as it acts on the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
pub(crate) struct Field<D: Dimension> {
    pub(crate) origin: D::Vector,
    /// With the radius scaled.
    pub(crate) settings: GravitySettings<D>,
}

impl<D: Dimension> Field<D> {
    #[inline]
    fn at(&self, point: D::Vector) -> D::Vector {
        let (GravitySettings { uniform, strength, radius }, inwards) = (self.settings, self.origin - point);
        let pulls = strength != Fx::ZERO && inwards.length_squared() <= radius.mul_wide(radius);
        if pulls { uniform + inwards.normalized() * strength } else { uniform }
    }
}

#[derive(Clone, Copy, Debug, State)]
pub(crate) struct GravityNode<D: Dimension> {
    pub(crate) id: NodeId,
    pub(crate) settings: GravitySettings<D>,
    /// As of the last step, so that a change can wake what it reaches.
    field: Option<Field<D>>,
}

impl<D: Dimension> GravityNode<D> {
    pub(crate) fn new(id: NodeId, settings: GravitySettings<D>) -> Self {
        Self { id, settings, field: None }
    }
}

fn total_gravity<D: Dimension>(base: D::Vector, fields: impl Iterator<Item = Field<D>>, point: D::Vector) -> D::Vector {
    held_to(fields.fold(base, |sum, field| sum + field.at(point)), MAX_SPEED)
}

/// The gravity of the step that is under way.
#[inline]
pub(crate) fn gravity_in_step<D: Dimension>(
    base: D::Vector,
    volumes: &[GravityNode<D>],
    point: impl FnOnce() -> D::Vector,
) -> D::Vector {
    if volumes.is_empty() { base } else { total_gravity(base, volumes.iter().filter_map(|own| own.field), point()) }
}

impl<D: Dimension> World<D> {
    /// The world's gravity plus that of every volume, at a point, in units/s².
    pub fn gravity_at(&self, point: D::Vector) -> D::Vector {
        total_gravity(self.settings.gravity, self.gravity_fields(), point)
    }

    /// The unit vector against the gravity at a point, or the dimension's own up where there is none.
    pub fn up_at(&self, point: D::Vector) -> D::Vector {
        (-self.gravity_at(point)).try_normalized().unwrap_or(D::DEFAULTS.up)
    }

    pub(crate) fn gravity_fields(&self) -> impl Iterator<Item = Field<D>> {
        self.gravity_volumes.iter().filter_map(|volume| self.field_of(volume))
    }

    fn field_of(&self, volume: &GravityNode<D>) -> Option<Field<D>> {
        let transform = self.nodes[volume.id.slot].enabled.then(|| self.global_transform(volume.id.slot))?;
        let radius = volume.settings.radius * transform.scale.max_norm();
        Some(Field { origin: transform.position, settings: GravitySettings { radius, ..volume.settings } })
    }

    /// Brings the fields up to date for a step, and wakes the sleepers whose gravity that may change.
    pub(crate) fn update_gravity(&mut self) {
        for index in 0..self.gravity_volumes.len() {
            let new = self.field_of(&self.gravity_volumes[index]);
            let old = core::mem::replace(&mut self.gravity_volumes[index].field, new);
            // Bodies that a level starts asleep are taken to rest in the gravity that it starts with.
            if old != new && self.tick > 1 {
                self.wake_between(old, new);
            }
        }
    }

    pub(crate) fn remove_gravity_volume(&mut self, id: NodeId) {
        let index = self.gravity_volumes.partition_point(|volume| volume.id < id);
        let removed = self.gravity_volumes.remove(index);
        self.wake_between(removed.field, None);
    }

    fn wake_between(&mut self, old: Option<Field<D>>, new: Option<Field<D>>) {
        let uniform = |field: Option<Field<D>>| field.map(|field| field.settings.uniform).unwrap_or_default();
        if uniform(old) != uniform(new) {
            return self.wake_all();
        }
        let mut found: Vec<NodeId> = core::mem::take(&mut self.scratch.sleepers);
        for field in [old, new].into_iter().flatten().filter(|field| field.settings.strength != Fx::ZERO) {
            self.colliders_in(
                &[Group::Movable],
                &Aabb::point(field.origin).grown(field.settings.radius),
                |_, own, _| {
                    found.extend(Some(&self.bodies[own.body]).filter(|body| body.is_asleep()).map(|body| body.id));
                },
            );
        }
        self.scratch.sleepers = found;
        self.wake_found_sleepers();
    }
}

impl<D: Dimension> Builder<D, kind::Gravity> {
    /// A volume that adds the same gravity everywhere, such as a wind that can be switched off.
    pub fn uniform(gravity: D::Vector) -> Self {
        Self::with_role(RoleSpec::Gravity(GravitySettings { uniform: gravity, ..GravitySettings::default() }))
    }

    /// A volume that pulls towards its origin at a constant strength in units/s², within a radius.
    pub fn radial(strength: impl Into<Fx>, radius: impl Into<Fx>) -> Self {
        let (strength, radius) = (strength.into(), radius.into());
        Self::with_role(RoleSpec::Gravity(GravitySettings { strength, radius, ..GravitySettings::default() }))
    }

    /// Changes any of its settings.
    ///
    /// ```
    /// # use detsim2d::*;
    /// let mut world = World::default();
    /// world.add(GravityVolume::radial(100, 50).configure(|settings| settings.uniform = vec2(0, -980)))?;
    /// assert_eq!(world.gravity_at(vec2(40, 0)), vec2(-100, 0));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn configure(mut self, change: impl FnOnce(&mut GravitySettings<D>)) -> Self {
        if let RoleSpec::Gravity(settings) = &mut self.spec.role {
            change(settings);
        }
        self
    }
}
