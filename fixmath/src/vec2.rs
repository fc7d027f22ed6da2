//! The 2D vector.

use core::fmt;

use serde::{Deserialize, Serialize};

use crate::vector::componentwise_operators;
use crate::{Fx, Rot2, Rotation, Vector, Wide};

/// A 2D vector or point. Y points down, as on a screen. Most of its methods come from [`Vector`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Vec2 {
    /// Rightwards.
    pub x: Fx,
    /// Downwards.
    pub y: Fx,
}

/// A [`Vec2`] from whole numbers, [`Fx`] values or one of each.
#[inline]
pub fn vec2(x: impl Into<Fx>, y: impl Into<Fx>) -> Vec2 {
    Vec2::new(x.into(), y.into())
}

impl Vec2 {
    /// (0, 0).
    pub const ZERO: Self = Self::new(Fx::ZERO, Fx::ZERO);
    /// (1, 1).
    pub const ONE: Self = Self::new(Fx::ONE, Fx::ONE);
    /// (−1, 0).
    pub const LEFT: Self = Self::new(Fx::from_int(-1), Fx::ZERO);
    /// (1, 0).
    pub const RIGHT: Self = Self::new(Fx::ONE, Fx::ZERO);
    /// (0, −1).
    pub const UP: Self = Self::new(Fx::ZERO, Fx::from_int(-1));
    /// (0, 1).
    pub const DOWN: Self = Self::new(Fx::ZERO, Fx::ONE);

    /// A vector from its components, also in a constant.
    #[inline]
    pub const fn new(x: Fx, y: Fx) -> Self {
        Self { x, y }
    }

    /// The unit vector at an angle in radians from +X towards +Y.
    pub fn from_angle(angle: Fx) -> Self {
        let (y, x) = angle.sin_cos();
        Self { x, y }
    }

    /// The exact cross product: positive when `other` lies a positive turn from `self`.
    #[inline]
    pub fn cross_wide(self, other: Self) -> Wide {
        self.x.mul_wide(other.y) - self.y.mul_wide(other.x)
    }

    /// The cross product, rounded once.
    #[inline]
    pub fn cross(self, other: Self) -> Fx {
        self.cross_wide(other).narrow()
    }

    /// This vector after a quarter turn from +X towards +Y.
    #[inline]
    pub fn perpendicular(self) -> Self {
        Self::new(-self.y, self.x)
    }

    /// The angle from +X in radians, in −π..=π.
    pub fn angle(self) -> Fx {
        self.y.atan2(self.x)
    }

    /// The signed angle in radians that turns this direction into that of `to`.
    pub fn angle_to(self, to: Self) -> Fx {
        let (from, to) = (self.normalized(), to.normalized());
        from.cross(to).atan2(from.dot(to))
    }

    /// This vector turned by an angle in radians.
    pub fn rotated(self, angle: Fx) -> Self {
        Rot2::from_angle(angle).rotate(self)
    }
}

impl Vector for Vec2 {
    const AXES: usize = 2;
    const ZERO: Self = Self::ZERO;

    #[inline]
    fn from_fn(mut component: impl FnMut(usize) -> Fx) -> Self {
        Self::new(component(0), component(1))
    }

    #[inline]
    fn axis(self, index: usize) -> Fx {
        match index {
            0 => self.x,
            1 => self.y,
            _ => Fx::ZERO,
        }
    }
}

componentwise_operators!(Vec2 { x, y });

impl<X: Into<Fx>, Y: Into<Fx>> From<(X, Y)> for Vec2 {
    fn from((x, y): (X, Y)) -> Self {
        vec2(x, y)
    }
}

impl fmt::Debug for Vec2 {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "({}, {})", self.x, self.y)
    }
}

impl fmt::Display for Vec2 {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}
