//! What a query may find.

use detsim_fixmath::{Fx, Transform, Vector};

use crate::base::{Error, NodeId};
use crate::geometry::{Baked, Dimension};
use crate::state::{Body, Group};

/// What a query may find. The default is every body on any layer, and no areas.
///
/// ```
/// # use detsim2d::*;
/// let mut world = World::default();
/// let hero = world.add(CharacterBody::new(Shape::circle(10)))?;
/// let filter = QueryFilter::default().exclude(hero).collide_with_areas(true);
/// assert_eq!(world.ray_cast(Vec2::ZERO, vec2(100, 0), filter)?, None);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct QueryFilter<'a> {
    mask: u32,
    exclude: &'a [NodeId],
    /// One more to exclude, for a ray node's parent.
    exclude_also: Option<NodeId>,
    bodies: bool,
    areas: bool,
    pub(super) hit_from_inside: bool,
    pub(super) ignore_start: bool,
}

impl Default for QueryFilter<'_> {
    fn default() -> Self {
        Self {
            mask: u32::MAX,
            exclude: &[],
            exclude_also: None,
            bodies: true,
            areas: false,
            hit_from_inside: true,
            ignore_start: false,
        }
    }
}

impl<'a> QueryFilter<'a> {
    /// Finds only what is on one of these layers.
    pub fn collision_mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    /// Sets the one body or area to pass through, such as the one that is asking. For more, use `exclude_all`.
    pub fn exclude(self, node: impl Into<NodeId>) -> Self {
        Self { exclude_also: Some(node.into()), ..self }
    }

    /// Sets a list to pass through, besides the one of `exclude`.
    pub fn exclude_all(self, nodes: &'a [NodeId]) -> Self {
        Self { exclude: nodes, ..self }
    }

    /// Whether it finds bodies. True by default.
    pub fn collide_with_bodies(self, bodies: bool) -> Self {
        Self { bodies, ..self }
    }

    /// Whether it finds areas. False by default.
    pub fn collide_with_areas(self, areas: bool) -> Self {
        Self { areas, ..self }
    }

    /// Whether a ray that starts inside a convex shape hits it there, or skips it. True by default.
    pub fn hit_from_inside(self, hit_from_inside: bool) -> Self {
        Self { hit_from_inside, ..self }
    }

    /// Whether a shape cast skips what it starts in or against, unless it moves further in. False by default.
    ///
    /// A shape that has sunk into a floor by up to 4 cm, as a resting body has, also passes the seams of that floor.
    pub fn ignore_start(self, ignore_start: bool) -> Self {
        Self { ignore_start, ..self }
    }

    pub(super) fn groups(&self) -> &'static [Group] {
        match (self.bodies, self.areas) {
            (true, true) => &[Group::Static, Group::Movable, Group::Area],
            (true, false) => Group::SOLID,
            (false, true) => &[Group::Area],
            (false, false) => &[],
        }
    }

    #[inline]
    pub(super) fn admits<D: Dimension>(&self, body: &Body<D>) -> bool {
        self.mask & body.layer != 0 && self.exclude_also != Some(body.id) && !self.exclude.contains(&body.id)
    }
}

/// A query's shape at scale 1.
pub(super) fn convex_of<D: Dimension>(shape: &D::Shape) -> Result<D::Convex, Error> {
    D::check_shape(shape)?;
    if D::is_concave(shape) {
        return Err(Error::ConcaveQuery);
    }
    match D::bake(shape, &Transform::default(), D::Vector::splat(Fx::ONE)) {
        Ok(Baked::Solid(convex)) => Ok(convex),
        _ => Err(Error::InvalidValue { name: "a query's shape", expected: "solid, not flat" }),
    }
}
