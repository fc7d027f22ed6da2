//! A seeded random number generator whose whole state is one integer.

use core::ops::Range;

use crate::Fx;

/// SplitMix64 (Steele, Lea and Flood). A seed gives the same sequence on every platform and in every release.
///
/// Keep it in the game's state, so that a rollback rewinds it. It is not for secrets.
///
/// ```
/// let mut rng = detsim_fixmath::Rng::new(7);
/// let mut rewound = rng.clone();
/// assert_eq!(rng.int(1..7), rewound.int(1..7));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rng {
    state: u64,
}

impl Rng {
    /// A generator at the start of a seed's sequence.
    pub const fn new(seed: u64) -> Self {
        Self { state: seed }
    }

    /// The seed that continues the sequence from here.
    pub const fn state(&self) -> u64 {
        self.state
    }

    /// 64 random bits.
    pub const fn next_u64(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A whole number in `range`. An empty range gives its start.
    pub fn int(&mut self, range: Range<i32>) -> i32 {
        self.between(range.start.into(), range.end.into()) as i32
    }

    /// A number in `range`. An empty range gives its start.
    pub fn fx(&mut self, range: Range<Fx>) -> Fx {
        Fx::from_bits(self.between(range.start.to_bits(), range.end.to_bits()))
    }

    /// True with a probability from 0 to 1.
    pub fn chance(&mut self, probability: Fx) -> bool {
        self.fx(Fx::ZERO..Fx::ONE) < probability
    }

    /// One of the items; `None` if there are none.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.between(0, items.len() as i64) as usize)
    }

    /// Puts the items in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.between(0, last as i64 + 1) as usize);
        }
    }

    /// Always draws once, so the bias is at most the span over 2⁶⁴.
    fn between(&mut self, start: i64, end: i64) -> i64 {
        let span = end.max(start).abs_diff(start);
        start.wrapping_add_unsigned(((u128::from(self.next_u64()) * u128::from(span)) >> 64) as u64)
    }
}
