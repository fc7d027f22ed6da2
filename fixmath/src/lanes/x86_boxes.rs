//! The tests of [`Boxes`] in SSE2 and AVX2.
#![expect(unsafe_code, reason = "intrinsics need their CPU features")]

use core::arch::x86_64::*;
use core::mem::transmute;

use super::{Boxes, Pack8, Run};

#[inline(always)]
pub(super) fn exceeding(boxes: &Boxes, limits: &[i32]) -> u32 {
    // SAFETY: this module is compiled only for targets with SSE2, and a pack is 32 bytes of plain integers.
    unsafe {
        let (mut low, mut high) = (_mm_setzero_si128(), _mm_setzero_si128());
        for (side, &limit) in boxes.0.iter().zip(limits) {
            let (halves, limit) = (transmute::<Pack8, [__m128i; 2]>(*side), _mm_set1_epi32(limit));
            low = _mm_or_si128(low, _mm_cmpgt_epi32(halves[0], limit));
            high = _mm_or_si128(high, _mm_cmpgt_epi32(halves[1], limit));
        }
        _mm_movemask_epi8(_mm_packs_epi16(_mm_packs_epi32(low, high), _mm_setzero_si128())) as u32
    }
}

/// `None` if the CPU has no AVX2.
#[inline(always)]
pub(super) fn slabs<const AXES: usize>(
    boxes: &Boxes,
    limits: &[i32; 6],
    runs: &[Run; 3],
    end: i32,
) -> Option<(u32, Pack8)> {
    // SAFETY: the CPU has AVX2.
    super::avx2::detected().map(|_| unsafe { slabs_with_avx2::<AXES>(boxes, limits, runs, end) })
}

#[target_feature(enable = "avx2")]
#[inline]
fn slabs_with_avx2<const AXES: usize>(boxes: &Boxes, limits: &[i32; 6], runs: &[Run; 3], end: i32) -> (u32, Pack8) {
    let (mut enters, mut leaves) = (_mm256_setzero_si256(), _mm256_set1_epi32(end));
    let mut exceeds = _mm256_setzero_si256();
    for (side, &limit) in boxes.0.iter().zip(&limits[..2 * AXES]) {
        // SAFETY: both types are 32 bytes of plain integers.
        let side = unsafe { transmute::<Pack8, __m256i>(*side) };
        exceeds = _mm256_or_si256(exceeds, _mm256_cmpgt_epi32(side, _mm256_set1_epi32(limit)));
    }
    for (axis, run) in runs[..AXES].iter().enumerate() {
        let near = 2 * axis + usize::from(run.is_backwards);
        let far = 2 * axis + usize::from(!run.is_backwards);
        // SAFETY: both types are 64 bytes of plain integers.
        let [near, far]: [__m256i; 2] = unsafe { transmute([boxes.0[near], boxes.0[far]]) };
        let first = _mm256_set1_epi32(run.first);
        let far = _mm256_xor_si256(far, _mm256_set1_epi32(-1));
        let near = _mm256_sub_epi32(_mm256_max_epi32(near, first), first);
        let far = _mm256_sub_epi32(_mm256_min_epi32(far, _mm256_set1_epi32(run.last)), _mm256_set1_epi32(run.before));
        enters = _mm256_max_epi32(enters, _mm256_mullo_epi32(near, _mm256_set1_epi32(run.paces[0])));
        leaves = _mm256_min_epi32(leaves, _mm256_mullo_epi32(far, _mm256_set1_epi32(run.paces[1])));
    }
    let misses = _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_or_si256(exceeds, _mm256_cmpgt_epi32(enters, leaves))));
    // SAFETY: both types are 32 bytes of plain integers.
    (misses as u32, unsafe { transmute::<__m256i, Pack8>(enters) })
}
