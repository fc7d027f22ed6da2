//! Eight 32-bit lanes in AVX2 registers.
#![expect(unsafe_code, reason = "intrinsics need the CPU feature, which holding an `Avx2` proves")]

use core::arch::x86_64::*;

use super::{FACTOR_BITS, Kernel, Lanes, Pack8, Portable, SPEED_LIMIT};

/// The AVX2 back end. Only [`Avx2::detect`] makes one, so its existence proves that the CPU has AVX2.
#[derive(Clone, Copy)]
struct Avx2 {
    /// Negative in a lane where a sum of speeds has overflowed.
    overflow: __m256i,
    /// The OR of every narrowed sum's biased upper half: bits above `UPPER_BITS` mean an overflow.
    upper_halves: __m256i,
}

/// A sum within the speed limit fits this many bits of its upper half, sign included.
const UPPER_BITS: i32 = 31 + FACTOR_BITS as i32 - 32;
const SHIFT: i32 = FACTOR_BITS as i32;

#[inline]
pub(super) fn detected() -> Option<&'static str> {
    Avx2::detect().map(|_| "avx2")
}

pub(super) fn run_fastest(kernel: impl Kernel) {
    match Avx2::detect() {
        Some(lanes) => lanes.run(kernel),
        None => kernel.run(Portable::default()),
    }
}

impl Avx2 {
    #[inline]
    fn detect() -> Option<Self> {
        #[cfg(feature = "std")]
        let available = std::is_x86_feature_detected!("avx2");
        #[cfg(not(feature = "std"))]
        let available = cfg!(target_feature = "avx2");
        // SAFETY: both fields are plain integers, for which zero is valid.
        available.then(|| unsafe { core::mem::zeroed() })
    }

    fn run(self, kernel: impl Kernel) {
        #[target_feature(enable = "avx2")]
        fn run_with_avx2(lanes: Avx2, kernel: impl Kernel) {
            kernel.run(lanes);
        }
        // SAFETY: `self` proves AVX2.
        unsafe { run_with_avx2(self, kernel) }
    }

    #[inline(always)]
    fn checked(&mut self, speeds: __m256i) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe {
            self.overflow = _mm256_or_si256(self.overflow, _mm256_add_epi32(speeds, _mm256_set1_epi32(SPEED_LIMIT)));
        }
        speeds
    }

    /// Transposes a 4 × 4 block in each half of the registers.
    #[inline(always)]
    fn transpose(&self, [a, b, c, d]: [__m256i; 4]) -> [__m256i; 4] {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let (ab_low, ab_high) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
            let (cd_low, cd_high) = (_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
            [
                _mm256_unpacklo_epi64(ab_low, cd_low),
                _mm256_unpackhi_epi64(ab_low, cd_low),
                _mm256_unpacklo_epi64(ab_high, cd_high),
                _mm256_unpackhi_epi64(ab_high, cd_high),
            ]
        }
    }

    #[inline(always)]
    fn load_pair(&self, records: &[[i32; 4]], low: u32, high: u32) -> __m256i {
        let (low, high) = (&records[low as usize], &records[high as usize]);
        // SAFETY: `self` proves AVX2, each record is 16 readable bytes, and the load needs no alignment.
        unsafe { _mm256_loadu2_m128i(high.as_ptr().cast(), low.as_ptr().cast()) }
    }

    #[inline(always)]
    fn round(&self, sums: __m256i) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let negative = _mm256_cmpgt_epi64(_mm256_setzero_si256(), sums);
            _mm256_add_epi64(_mm256_add_epi64(sums, _mm256_set1_epi64x(1 << (SHIFT - 1))), negative)
        }
    }
}

impl Lanes for Avx2 {
    type Pack = Pack8;
    type Value = __m256i;
    /// Even lanes, then odd lanes: the multiplier reads only even ones, and they stay apart until narrowed.
    type Sum = [__m256i; 2];

    #[inline(always)]
    fn load(&self, pack: &Pack8) -> __m256i {
        // SAFETY: both types are 32 bytes of plain integers.
        unsafe { core::mem::transmute(*pack) }
    }

    #[inline(always)]
    fn store(&self, value: __m256i) -> Pack8 {
        // SAFETY: both types are 32 bytes of plain integers.
        unsafe { core::mem::transmute(value) }
    }

    #[inline(always)]
    fn zero(&self) -> __m256i {
        self.load(&Pack8([0; 8]))
    }

    #[inline(always)]
    fn add(&mut self, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: `self` proves AVX2.
        self.checked(unsafe { _mm256_add_epi32(a, b) })
    }

    #[inline(always)]
    fn sub(&mut self, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: `self` proves AVX2.
        self.checked(unsafe { _mm256_sub_epi32(a, b) })
    }

    #[inline(always)]
    fn neg(&self, a: __m256i) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_sub_epi32(self.zero(), a) }
    }

    #[inline(always)]
    fn min(&self, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_min_epi32(a, b) }
    }

    #[inline(always)]
    fn max(&self, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_max_epi32(a, b) }
    }

    #[inline(always)]
    fn if_positive(&self, test: __m256i, then: __m256i, otherwise: __m256i) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_blendv_epi8(otherwise, then, _mm256_cmpgt_epi32(test, self.zero())) }
    }

    #[inline(always)]
    fn product(&self, factor: __m256i, speed: __m256i) -> [__m256i; 2] {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let odd = _mm256_mul_epi32(_mm256_shuffle_epi32::<0xf5>(factor), _mm256_shuffle_epi32::<0xf5>(speed));
            [_mm256_mul_epi32(factor, speed), odd]
        }
    }

    #[inline(always)]
    fn add_product(&self, sum: [__m256i; 2], factor: __m256i, speed: __m256i) -> [__m256i; 2] {
        let [even, odd] = self.product(factor, speed);
        // SAFETY: `self` proves AVX2.
        unsafe { [_mm256_add_epi64(sum[0], even), _mm256_add_epi64(sum[1], odd)] }
    }

    #[inline(always)]
    fn narrow(&mut self, [even, odd]: [__m256i; 2]) -> __m256i {
        let (even, odd) = (self.round(even), self.round(odd));
        // SAFETY: `self` proves AVX2.
        unsafe {
            let upper = _mm256_blend_epi32::<0xaa>(_mm256_shuffle_epi32::<0xf5>(even), odd);
            let biased = _mm256_add_epi32(upper, _mm256_set1_epi32(1 << (UPPER_BITS - 1)));
            self.upper_halves = _mm256_or_si256(self.upper_halves, biased);
            _mm256_blend_epi32::<0xaa>(_mm256_srli_epi64::<SHIFT>(even), _mm256_slli_epi64::<{ 32 - SHIFT }>(odd))
        }
    }

    #[inline(always)]
    fn gather(&self, records: &[[i32; 4]], indices: &[u32; 8]) -> [__m256i; 4] {
        self.transpose([
            self.load_pair(records, indices[0], indices[4]),
            self.load_pair(records, indices[1], indices[5]),
            self.load_pair(records, indices[2], indices[6]),
            self.load_pair(records, indices[3], indices[7]),
        ])
    }

    #[inline(always)]
    fn scatter(&self, records: &mut [[i32; 4]], indices: &[u32; 8], values: [__m256i; 4]) {
        // SAFETY: both types are 128 bytes of plain integers.
        let pairs: [[[i32; 4]; 2]; 4] = unsafe { core::mem::transmute(self.transpose(values)) };
        for lane in 0..8 {
            records[indices[lane] as usize] = pairs[lane % 4][lane / 4];
        }
    }

    #[inline(always)]
    fn take_overflow(&mut self) -> u8 {
        // SAFETY: `self` proves AVX2.
        let bits = unsafe {
            let too_wide = _mm256_cmpgt_epi32(_mm256_srli_epi32::<UPPER_BITS>(self.upper_halves), self.zero());
            _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_or_si256(self.overflow, too_wide)))
        };
        self.overflow = self.zero();
        self.upper_halves = self.zero();
        bits as u8
    }
}
