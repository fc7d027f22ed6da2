//! Weighted means that do not depend on the order of their terms.

use core::marker::PhantomData;

use detsim_fixmath::{Fx, Vector, Wide};

/// Its sums are exact, and it rounds once.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mean<V> {
    sums: [Wide; 3],
    /// The sum of the weights.
    pub(crate) weight: Fx,
    of: PhantomData<V>,
}

impl<V: Vector> Mean<V> {
    /// The `weight` must not be negative.
    #[inline]
    pub(crate) fn add(&mut self, value: V, weight: Fx) {
        (0..V::AXES).for_each(|axis| self.sums[axis] += value.axis(axis).mul_wide(weight));
        self.weight += weight;
    }

    /// Zero if nothing has any weight.
    pub(crate) fn get(&self) -> V {
        if self.weight.is_positive() { V::from_fn(|axis| self.sums[axis].over(self.weight)) } else { V::ZERO }
    }
}
