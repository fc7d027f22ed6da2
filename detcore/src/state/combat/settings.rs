//! How a body fights, as a game describes it.

use detsim_fixmath::{Aabb, Fx, Pose, Rotation, Vector, fx};
use detsim_snapshot::State;

use super::boxes::BoxSet;
use super::hit_types::HitTypes;
use crate::base::limits::require;
use crate::base::{Error, NodeId, limits};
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

    /// The same for a pose.
    pub(crate) fn apply_to_pose<R: Rotation>(self, pose: Pose<R>) -> Pose<R> {
        Pose::new(self.apply(pose.position), pose.rotation.mirrored(self.apply(R::Vector::splat(Fx::ONE))))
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
    /// Makes it soft: it may overlap other pushboxes, and is eased out of them at this speed, in units/s of its own
    /// time. From 0 to 10,000,000. `None`, the default, is a hard box.
    #[state(default)]
    pub soft_speed: Option<Fx>,
}

impl<V: Vector> Pushbox<V> {
    /// A box of these full extents, centered on its body.
    pub fn new(size: V) -> Self {
        Self { size, offset: V::ZERO, weight: Fx::ONE, immovable: false, pass_through: false, soft_speed: None }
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

    /// Makes it soft: it may overlap and cross other pushboxes, and is eased out of them at `speed`, in units/s.
    ///
    /// Two soft boxes each move at their own speed, whatever their weights. A soft box never moves a hard one.
    #[must_use]
    pub fn soft(self, speed: impl Into<Fx>) -> Self {
        Self { soft_speed: Some(speed.into()), ..self }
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
    /// Whether each hitbox is tested all the way from its place in the last step, as a fast swing needs. It comes from
    /// the hitbox with the same tag; several with one tag pair up in order. False by default.
    #[state(default)]
    pub swept_hitboxes: bool,
    /// Whose projectile it is. It never meets its owner, or anything else with that owner. None by default.
    #[state(default)]
    pub owner: Option<NodeId>,
    /// A hitbox with any of these types passes through all its hurtboxes. Empty by default.
    #[state(default)]
    pub intangible: HitTypes,
    /// How many more steps `intangible` lasts, not counting those in which the body is frozen or disabled. `None`, the
    /// default, is until it is changed.
    #[state(default)]
    pub intangible_ticks: Option<u32>,
}

impl<D: Dimension> CombatSettings<D> {
    /// The one way to write these settings for the body `id`, so that worlds that behave alike have one hash.
    pub(crate) fn normalized(mut self, id: NodeId) -> Self {
        if self.intangible.is_empty() || self.intangible_ticks == Some(0) {
            (self.intangible, self.intangible_ticks) = (HitTypes::empty(), None);
        }
        self.owner = self.owner.filter(|&owner| owner != id);
        self
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let Some(pushbox) = &self.pushbox else { return Ok(()) };
        (0..D::Vector::AXES).try_for_each(|axis| limits::check_size("a pushbox's size", pushbox.size.axis(axis)))?;
        limits::check_offset("a pushbox's offset", pushbox.offset)?;
        let is_a_speed = |speed| (Fx::ZERO..=limits::MAX_SPEED).contains(&speed);
        require(pushbox.soft_speed.is_none_or(is_a_speed), "a soft pushbox's speed", "from 0 to 10,000,000")?;
        require((fx!(0.001)..=fx!(1000)).contains(&pushbox.weight), "a pushbox's weight", "from 0.001 to 1,000")
    }
}
