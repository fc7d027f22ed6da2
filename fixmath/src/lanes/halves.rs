//! Eight 32-bit lanes in two 128-bit registers, for NEON and WebAssembly.

use core::array::from_fn;

use super::{FACTOR_BITS, Kernel, Lanes, Pack8, SPEED_LIMIT, native};

/// A sum within the speed limit fits this many bits of its upper half, sign included.
const UPPER_BITS: u32 = 31 + FACTOR_BITS - 32;

/// These instructions are chosen at compile time, so they are always there.
pub(super) fn detected() -> Option<&'static str> {
    Some(native::NAME)
}

pub(super) fn run_fastest(kernel: impl Kernel) {
    kernel.run(Halves::<native::Register>::new());
}

/// Four 32-bit lanes in one register. Arithmetic wraps.
pub(super) trait Quad: Copy {
    /// Four 64-bit sums.
    type Sums: Copy;

    fn from_array(lanes: [i32; 4]) -> Self;
    fn to_array(self) -> [i32; 4];
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn if_positive(self, then: Self, otherwise: Self) -> Self;
    fn product(self, other: Self) -> Self::Sums;
    fn add_product(sums: Self::Sums, a: Self, b: Self) -> Self::Sums;
    /// Rounds the sums to speeds. Also returns the upper half of each rounded sum.
    fn narrow(sums: Self::Sums) -> (Self, Self);
    fn transpose(rows: [Self; 4]) -> [Self; 4];
}

#[derive(Clone, Copy)]
struct Halves<Q> {
    /// Negative in a lane where a sum of speeds has overflowed.
    overflow: [Q; 2],
    /// The OR of every narrowed sum's biased upper half: bits above `UPPER_BITS` mean an overflow.
    upper_halves: [Q; 2],
}

#[inline(always)]
fn both<T>(half: impl Fn(usize) -> T) -> [T; 2] {
    [half(0), half(1)]
}

impl<Q: Quad> Halves<Q> {
    fn new() -> Self {
        let zero = [Q::from_array([0; 4]); 2];
        Self { overflow: zero, upper_halves: zero }
    }

    #[inline(always)]
    fn checked(&mut self, speeds: [Q; 2]) -> [Q; 2] {
        self.overflow = both(|i| self.overflow[i].or(speeds[i].add(Q::from_array([SPEED_LIMIT; 4]))));
        speeds
    }
}

impl<Q: Quad> Lanes for Halves<Q> {
    type Pack = Pack8;
    type Value = [Q; 2];
    type Sum = [Q::Sums; 2];

    #[inline(always)]
    fn load(&self, pack: &Pack8) -> [Q; 2] {
        both(|i| Q::from_array(pack.0.as_chunks().0[i]))
    }

    #[inline(always)]
    fn store(&self, value: [Q; 2]) -> Pack8 {
        let halves = both(|i| value[i].to_array());
        Pack8(from_fn(|lane| halves[lane / 4][lane % 4]))
    }

    #[inline(always)]
    fn zero(&self) -> [Q; 2] {
        [Q::from_array([0; 4]); 2]
    }

    #[inline(always)]
    fn add(&mut self, a: [Q; 2], b: [Q; 2]) -> [Q; 2] {
        self.checked(both(|i| a[i].add(b[i])))
    }

    #[inline(always)]
    fn sub(&mut self, a: [Q; 2], b: [Q; 2]) -> [Q; 2] {
        self.checked(both(|i| a[i].sub(b[i])))
    }

    #[inline(always)]
    fn neg(&self, a: [Q; 2]) -> [Q; 2] {
        both(|i| self.zero()[i].sub(a[i]))
    }

    #[inline(always)]
    fn min(&self, a: [Q; 2], b: [Q; 2]) -> [Q; 2] {
        both(|i| a[i].min(b[i]))
    }

    #[inline(always)]
    fn max(&self, a: [Q; 2], b: [Q; 2]) -> [Q; 2] {
        both(|i| a[i].max(b[i]))
    }

    #[inline(always)]
    fn if_positive(&self, test: [Q; 2], then: [Q; 2], otherwise: [Q; 2]) -> [Q; 2] {
        both(|i| test[i].if_positive(then[i], otherwise[i]))
    }

    #[inline(always)]
    fn product(&self, factor: [Q; 2], speed: [Q; 2]) -> Self::Sum {
        both(|i| factor[i].product(speed[i]))
    }

    #[inline(always)]
    fn add_product(&self, sum: Self::Sum, factor: [Q; 2], speed: [Q; 2]) -> Self::Sum {
        both(|i| Q::add_product(sum[i], factor[i], speed[i]))
    }

    #[inline(always)]
    fn narrow(&mut self, sum: Self::Sum) -> [Q; 2] {
        let narrowed = both(|i| Q::narrow(sum[i]));
        let bias = Q::from_array([1 << (UPPER_BITS - 1); 4]);
        self.upper_halves = both(|i| self.upper_halves[i].or(narrowed[i].1.add(bias)));
        both(|i| narrowed[i].0)
    }

    #[inline(always)]
    fn gather(&self, records: &[[i32; 4]], indices: &[u32; 8]) -> [[Q; 2]; 4] {
        let fields = both(|i| Q::transpose(from_fn(|lane| Q::from_array(records[indices[4 * i + lane] as usize]))));
        from_fn(|field| both(|i| fields[i][field]))
    }

    #[inline(always)]
    fn scatter(&self, records: &mut [[i32; 4]], indices: &[u32; 8], values: [[Q; 2]; 4]) {
        let rows = both(|i| Q::transpose(values.map(|value| value[i])));
        for (&index, row) in indices.iter().zip(rows.as_flattened()) {
            records[index as usize] = row.to_array();
        }
    }

    #[inline(always)]
    fn take_overflow(&mut self) -> u8 {
        let Pack8(sums) = self.store(self.overflow);
        let Pack8(uppers) = self.store(self.upper_halves);
        *self = Self::new();
        (0..8).fold(0, |bits, i| bits | u8::from(sums[i] < 0 || uppers[i] >> UPPER_BITS != 0) << i)
    }
}
