//! How a body fights, as a game describes it.

use detsim_fixmath::{Aabb, Fx, Vector, fx};
use detsim_snapshot::State;

use super::boxes::BoxSet;
use crate::base::limits::require;
use crate::base::{Error, limits};
use crate::geometry::Dimension;

/// Which way along X a body's boxes point. They are written for `Right`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, State)]
pub enum Facing {
    /// Towards +X.
    #[default]
    Right,
    /// Towards −X.
    Left,
}

impl Facing {
    /// 1 for right and −1 for left.
    pub const fn sign(self) -> i32 {
        match self {
            Self::Right => 1,
            Self::Left => -1,
        }
    }

    /// The other way.
    #[must_use]
    pub const fn flipped(self) -> Self {
        match self {
            Self::Right => Self::Left,
            Self::Left => Self::Right,
        }
    }

    /// A vector that was written for facing right, such as a knockback, as it is for this facing.
    #[inline]
    pub fn apply<V: Vector>(self, vector: V) -> V {
        V::from_fn(|axis| if axis == 0 && self == Self::Left { -vector.axis(0) } else { vector.axis(axis) })
    }
}

/// An upright box that keeps fighters from standing in each other. It ignores rotation and scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
#[non_exhaustive]
pub struct Pushbox<V> {
    /// Its full extents.
    pub size: V,
    /// From the body's origin to its center, when facing right.
    pub offset: V,
    /// A box of twice the weight yields half as far. From 0.001 to 1,000; 1 by default.
    pub weight: Fx,
    /// Whether it never yields. False by default.
    pub immovable: bool,
    /// Whether it passes through other pushboxes, as in a roll. Stage walls still stop it. False by default.
    pub pass_through: bool,
}

impl<V: Vector> Pushbox<V> {
    /// A box of these full extents, centered on its body.
    pub fn new(size: V) -> Self {
        Self { size, offset: V::ZERO, weight: Fx::ONE, immovable: false, pass_through: false }
    }

    /// Moves it from the body's origin.
    #[must_use]
    pub fn offset(self, offset: V) -> Self {
        Self { offset, ..self }
    }

    /// Sets its weight, from 0.001 to 1,000.
    #[must_use]
    pub fn weight(self, weight: impl Into<Fx>) -> Self {
        Self { weight: weight.into(), ..self }
    }

    /// Sets whether it never yields.
    #[must_use]
    pub fn immovable(self, immovable: bool) -> Self {
        Self { immovable, ..self }
    }

    /// Sets whether it passes through other pushboxes.
    #[must_use]
    pub fn pass_through(self, pass_through: bool) -> Self {
        Self { pass_through, ..self }
    }

    pub(crate) fn half_size(&self) -> V {
        self.size.map(|extent| extent / 2)
    }

    pub(crate) fn bounds(&self, origin: V, facing: Facing) -> Aabb<V> {
        Aabb::centered(origin + facing.apply(self.offset), self.half_size())
    }
}

/// How a body or an area fights.
#[derive(Clone, Debug, Default, PartialEq, State)]
#[non_exhaustive]
pub struct CombatSettings<D: Dimension> {
    /// Its hitboxes and hurtboxes. None by default.
    pub boxes: BoxSet<D>,
    /// Right by default.
    pub facing: Facing,
    /// Members of one team never hit each other. 0, the default, is no team.
    pub team: u32,
    /// Whether its boxes are tested all along its move, as a fast projectile needs. False by default.
    pub swept: bool,
    /// None by default.
    pub pushbox: Option<Pushbox<D::Vector>>,
}

impl<D: Dimension> CombatSettings<D> {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let Some(pushbox) = &self.pushbox else { return Ok(()) };
        (0..D::Vector::AXES).try_for_each(|axis| limits::check_size("a pushbox's size", pushbox.size.axis(axis)))?;
        limits::check_offset("a pushbox's offset", pushbox.offset)?;
        require((fx!(0.001)..=fx!(1000)).contains(&pushbox.weight), "a pushbox's weight", "from 0.001 to 1,000")
    }
}
