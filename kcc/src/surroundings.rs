//! How the controller sees the world.

use core::fmt::Debug;

use arrayvec::ArrayVec;
use detsim_fixmath::{Fx, Vector};

/// Distances that differ by less than this, 2⁻¹⁶ units, are the same. It absorbs rounding on turned surfaces.
pub const TOLERANCE: Fx = Fx::from_bits(1 << 16);

/// The most surfaces that one move considers at once.
pub const MAX_SURFACES: usize = 16;

/// Whether two unit vectors are the same, but for rounding.
pub fn same_direction<V: Vector>(a: V, b: V) -> bool {
    (a - b).max_norm() <= TOLERANCE
}

/// What names the owner of a surface.
pub trait Collider: Copy + Debug + Default + PartialEq {}

impl<T: Copy + Debug + Default + PartialEq> Collider for T {}

/// A piece of geometry near the character, as a plane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Surface<V, C> {
    /// Whose surface it is.
    pub collider: C,
    /// The point on it that is nearest to the character.
    pub point: V,
    /// Its outward unit normal; on an edge, the direction of first touch.
    pub normal: V,
    /// The normal of the most upward face that meets `point`. It differs from `normal` only on an edge.
    pub face_normal: V,
    /// The character's distance from it along `normal`; negative inside it.
    pub gap: Fx,
    /// How far it moves in this tick.
    pub travel: V,
}

impl<V: Vector, C> Surface<V, C> {
    pub(crate) fn is_edge(&self) -> bool {
        !same_direction(self.normal, self.face_normal)
    }
}

/// The surfaces near a character. Its spare room is not initialised, so an empty list costs nothing.
pub type Surfaces<V, C> = ArrayVec<Surface<V, C>, MAX_SURFACES>;

/// Part of a motion, as an unrounded quotient, so that a stop against an axis-aligned surface is exact.
#[derive(Clone, Copy, Debug)]
pub struct Fraction {
    covered: Fx,
    whole: Fx,
}

impl Fraction {
    /// None of the motion.
    pub const ZERO: Self = Self { covered: Fx::ZERO, whole: Fx::ONE };
    /// All of the motion.
    pub const ONE: Self = Self { covered: Fx::ONE, whole: Fx::ONE };

    /// `covered / whole`, limited to 0..=1.
    pub fn new(covered: Fx, whole: Fx) -> Self {
        if whole.is_positive() { Self { covered: covered.clamp(Fx::ZERO, whole), whole } } else { Self::ZERO }
    }

    /// This part of a motion.
    pub fn of<V: Vector>(self, motion: V) -> V {
        if self.covered == Fx::ZERO { V::ZERO } else { motion.mul_ratio(self.covered, self.whole) }
    }

    /// Whether this is strictly the smaller part.
    pub fn is_before(self, other: Self) -> bool {
        self.covered.mul_wide(other.whole) < other.covered.mul_wide(self.whole)
    }
}

/// Where a trace stopped.
#[derive(Clone, Copy, Debug)]
pub struct Hit<V, C> {
    /// How much of the motion it covered.
    pub fraction: Fraction,
    /// What stopped it.
    pub surface: Surface<V, C>,
}

/// The geometry that one character moves through. Positions are those of the character's origin.
///
/// Seams must not show: where flush pieces meet, only their common surface is reported.
pub trait Surroundings<V: Vector> {
    /// What names the owner of a surface.
    type Collider: Collider;

    /// Sweeps the character and stops it `margin` from the first surface that it approaches. Parallel and receding
    /// surfaces never block, nor do those of the body that `ignore` belongs to.
    fn trace(&self, from: V, motion: V, margin: Fx, ignore: Option<Self::Collider>) -> Option<Hit<V, Self::Collider>>;

    /// Replaces `surfaces` with those within `range` of the character, those that it is inside included.
    fn list_nearby(&self, at: V, range: Fx, surfaces: &mut Surfaces<V, Self::Collider>);

    /// The same in a new list.
    fn nearby(&self, at: V, range: Fx) -> Surfaces<V, Self::Collider> {
        let mut surfaces = Surfaces::new();
        self.list_nearby(at, range, &mut surfaces);
        surfaces
    }

    /// How far the character must go along a unit `direction` to be out of one collider that it is inside.
    fn exit_distance(&self, at: V, direction: V, collider: Self::Collider) -> Fx;

    /// How far the character reaches from its origin along a unit `direction`.
    fn reach(&self, direction: V) -> Fx;
}
