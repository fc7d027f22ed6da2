//! The axes that a dynamic body is held on.

use detsim_fixmath::{Fx, Vector};
use detsim_snapshot::State;

/// The world axes along or about which a dynamic body cannot move. Rotation in 2D is `ANGULAR_Z`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, State)]
pub struct AxisLocks(u8);

bitflags::bitflags! {
    impl AxisLocks: u8 {
        /// No movement along X.
        const LINEAR_X = 1;
        /// No movement along Y.
        const LINEAR_Y = 1 << 1;
        /// No movement along Z.
        const LINEAR_Z = 1 << 2;
        /// No rotation about X.
        const ANGULAR_X = 1 << 3;
        /// No rotation about Y.
        const ANGULAR_Y = 1 << 4;
        /// No rotation about Z.
        const ANGULAR_Z = 1 << 5;
    }
}

impl AxisLocks {
    #[inline]
    fn free_part<V: Vector>(self, vector: V, first_bit: usize) -> V {
        V::from_fn(|axis| if self.0 >> (first_bit + axis) & 1 == 0 { vector.axis(axis) } else { Fx::ZERO })
    }

    #[inline]
    pub(crate) fn free_linear<V: Vector>(self, vector: V) -> V {
        self.free_part(vector, 0)
    }

    /// Drops the rounding from the swing of an origin, along a locked axis that is the only one to turn about.
    #[inline]
    pub(crate) fn free_swing<V: Vector>(self, swing: V) -> V {
        let is_level = |axis: usize| self.0 >> axis & 1 == 1 && (self.0 >> 3 | 1 << axis) == 0b111;
        V::from_fn(|axis| if is_level(axis) { Fx::ZERO } else { swing.axis(axis) })
    }

    #[doc(hidden)]
    #[inline]
    pub fn free_angular<V: Vector>(self, angular: V) -> V {
        self.free_part(angular, 6 - V::AXES)
    }
}
