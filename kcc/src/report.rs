//! What a slide met.

use detsim_fixmath::Vector;
use detsim_snapshot::State;
use tinyvec::ArrayVec;

use crate::{Collider, Surface, same_direction};

/// The most collisions that one slide lists.
pub const MAX_SLIDE_COLLISIONS: usize = 16;

/// One surface that a slide touched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, State)]
#[non_exhaustive]
pub struct SlideCollision<V, C> {
    /// Whose surface it is.
    pub collider: C,
    /// The point on the surface.
    pub position: V,
    /// The surface's outward unit normal.
    pub normal: V,
}

/// The results of the last slide, which the next one starts from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, State)]
#[non_exhaustive]
pub struct SlideReport<V: Default, C: Default> {
    /// The last floor touched or snapped to.
    pub floor: Option<SlideCollision<V, C>>,
    /// The normal of the last wall touched.
    pub wall_normal: Option<V>,
    /// Whether it touched a ceiling.
    pub on_ceiling: bool,
    /// Whether it was inside geometry with no room to get out.
    pub crushed: bool,
    /// What it touched, initial contacts first.
    pub collisions: ArrayVec<[SlideCollision<V, C>; MAX_SLIDE_COLLISIONS]>,
    /// Its end position less its start position.
    pub position_delta: V,
    /// The velocity at which a platform carried it.
    pub platform_velocity: V,
}

impl<V: Copy, C: Copy> From<&Surface<V, C>> for SlideCollision<V, C> {
    fn from(surface: &Surface<V, C>) -> Self {
        Self { collider: surface.collider, position: surface.point, normal: surface.normal }
    }
}

impl<V: Vector, C: Collider> SlideReport<V, C> {
    /// Forgets the last slide. The list is large, so it is emptied in place.
    pub(crate) fn restart(&mut self, crushed: bool, platform_velocity: V) {
        self.floor = None;
        self.wall_normal = None;
        self.on_ceiling = false;
        self.crushed = crushed;
        self.platform_velocity = platform_velocity;
        self.collisions.clear();
    }

    /// Lists a surface, unless it is listed already or the list is full.
    pub(crate) fn list(&mut self, surface: &Surface<V, C>) {
        let is_same =
            |old: &SlideCollision<V, C>| old.collider == surface.collider && same_direction(old.normal, surface.normal);
        if !self.collisions.iter().any(is_same) {
            self.collisions.try_push(surface.into());
        }
    }
}
