//! The 3D vector.

use core::fmt;

use serde::{Deserialize, Serialize};

use crate::vector::componentwise_operators;
use crate::{Fx, Vector, Wide};

/// A 3D vector or point, right-handed with Y up. Most of its methods come from [`Vector`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Vec3 {
    /// Rightwards.
    pub x: Fx,
    /// Upwards.
    pub y: Fx,
    /// Backwards.
    pub z: Fx,
}

/// A [`Vec3`] from whole numbers, [`Fx`] values or a mix.
#[inline]
pub fn vec3(x: impl Into<Fx>, y: impl Into<Fx>, z: impl Into<Fx>) -> Vec3 {
    Vec3::new(x.into(), y.into(), z.into())
}

impl Vec3 {
    /// (0, 0, 0).
    pub const ZERO: Self = Self::whole(0, 0, 0);
    /// (1, 1, 1).
    pub const ONE: Self = Self::whole(1, 1, 1);
    /// (−1, 0, 0).
    pub const LEFT: Self = Self::whole(-1, 0, 0);
    /// (1, 0, 0).
    pub const RIGHT: Self = Self::whole(1, 0, 0);
    /// (0, 1, 0).
    pub const UP: Self = Self::whole(0, 1, 0);
    /// (0, −1, 0).
    pub const DOWN: Self = Self::whole(0, -1, 0);
    /// (0, 0, −1).
    pub const FORWARD: Self = Self::whole(0, 0, -1);
    /// (0, 0, 1).
    pub const BACK: Self = Self::whole(0, 0, 1);

    /// A vector from its components, also in a constant.
    #[inline]
    pub const fn new(x: Fx, y: Fx, z: Fx) -> Self {
        Self { x, y, z }
    }

    const fn whole(x: i32, y: i32, z: i32) -> Self {
        Self::new(Fx::from_int(x), Fx::from_int(y), Fx::from_int(z))
    }

    /// The exact components of the cross product.
    #[inline]
    pub fn cross_wide(self, other: Self) -> [Wide; 3] {
        [
            self.y.mul_wide(other.z) - self.z.mul_wide(other.y),
            self.z.mul_wide(other.x) - self.x.mul_wide(other.z),
            self.x.mul_wide(other.y) - self.y.mul_wide(other.x),
        ]
    }

    /// The cross product, each component rounded once.
    #[inline]
    pub fn cross(self, other: Self) -> Self {
        let [x, y, z] = self.cross_wide(other);
        Self::new(x.narrow(), y.narrow(), z.narrow())
    }

    /// The unsigned angle between two directions, from 0 to π radians.
    pub fn angle_to(self, to: Self) -> Fx {
        let (from, to) = (self.normalized(), to.normalized());
        from.cross(to).length().atan2(from.dot(to))
    }

    /// Some unit vector at right angles to this one.
    pub fn any_perpendicular(self) -> Self {
        let Self { x, y, z } = self;
        let across = if x.abs() > z.abs() { Self::new(-y, x, Fx::ZERO) } else { Self::new(Fx::ZERO, -z, y) };
        across.try_normalized().unwrap_or(Self::RIGHT)
    }
}

impl Vector for Vec3 {
    const AXES: usize = 3;
    const ZERO: Self = Self::ZERO;

    #[inline]
    fn from_fn(mut component: impl FnMut(usize) -> Fx) -> Self {
        Self::new(component(0), component(1), component(2))
    }

    #[inline]
    fn axis(self, index: usize) -> Fx {
        match index {
            0 => self.x,
            1 => self.y,
            2 => self.z,
            _ => Fx::ZERO,
        }
    }
}

componentwise_operators!(Vec3 { x, y, z });

impl<X: Into<Fx>, Y: Into<Fx>, Z: Into<Fx>> From<(X, Y, Z)> for Vec3 {
    fn from((x, y, z): (X, Y, Z)) -> Self {
        vec3(x, y, z)
    }
}

impl fmt::Debug for Vec3 {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "({}, {}, {})", self.x, self.y, self.z)
    }
}

impl fmt::Display for Vec3 {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}
