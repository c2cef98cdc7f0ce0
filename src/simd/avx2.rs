//! Eight lanes, with AVX2, FMA and F16C.
//!
//! [`Avx2`] is private, and only [`run`] and [`if_supported`] use it, after checking the processor.
//! That is the safety argument for every intrinsic here that touches no memory.

use std::arch::x86_64::*;
use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable, cast};
use throng_formats::keys::{Field, KeyedRow, QUAD, Row};

use super::{Kernel, Lanes, PerQuad, Windows, operators};

pub(super) fn is_supported() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("f16c")
        && super::counts_bits()
}

pub(super) fn run(kernel: impl Kernel) {
    assert!(is_supported());
    Avx2::out_of_line(
        #[inline(always)]
        || kernel.run::<Avx2>(),
    );
}

/// Does `work` with this backend's instructions, or without them if the processor has none.
#[inline(always)]
pub(super) fn if_supported<T>(work: impl FnOnce() -> T) -> T {
    static IS_SUPPORTED: LazyLock<bool> = LazyLock::new(is_supported);
    if *IS_SUPPORTED { Avx2::out_of_line(work) } else { wide::f32x4::out_of_line(work) }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Avx2(__m256);

operators!(Avx2: Add add _mm256_add_ps, Sub sub _mm256_sub_ps, Mul mul _mm256_mul_ps, Div div _mm256_div_ps);

impl Avx2 {
    /// Joins two 16-byte values of any type.
    #[inline(always)]
    fn join<T: Pod>(low: &T, high: &T) -> __m256 {
        // SAFETY: the processor was checked.
        unsafe { _mm256_set_m128(cast(*high), cast(*low)) }
    }
}

impl Lanes for Avx2 {
    #[inline(always)]
    fn out_of_line<T>(work: impl FnOnce() -> T) -> T {
        #[inline(never)]
        #[target_feature(enable = "avx2,fma,f16c,bmi1,bmi2,lzcnt,popcnt")]
        fn with_features<T>(work: impl FnOnce() -> T) -> T {
            work()
        }

        // SAFETY: the processor was checked.
        unsafe { with_features(work) }
    }

    #[inline(always)]
    fn splat(value: f32) -> Self {
        // SAFETY: the processor was checked.
        Self(unsafe { _mm256_set1_ps(value) })
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        // SAFETY: the processor was checked.
        Self(unsafe { _mm256_fmadd_ps(self.0, factor.0, addend.0) })
    }

    #[inline(always)]
    fn mul_sub_from(self, factor: Self, minuend: Self) -> Self {
        // SAFETY: the processor was checked.
        Self(unsafe { _mm256_fnmadd_ps(self.0, factor.0, minuend.0) })
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        // SAFETY: the processor was checked.
        Self(unsafe { _mm256_sqrt_ps(self.0) })
    }

    #[inline(always)]
    fn flip_sign(self, sign: Self) -> Self {
        // SAFETY: the processor was checked.
        Self(unsafe { _mm256_xor_ps(self.0, _mm256_and_ps(sign.0, _mm256_set1_ps(-0.0))) })
    }

    #[inline(always)]
    fn if_positive(self, then: Self, otherwise: Self) -> Self {
        // SAFETY: the processor was checked.
        Self(unsafe {
            _mm256_blendv_ps(
                otherwise.0,
                then.0,
                _mm256_cmp_ps::<_CMP_GT_OQ>(self.0, _mm256_setzero_ps()),
            )
        })
    }

    #[inline(always)]
    fn pack_halves(self, second: Self) -> Self {
        // SAFETY: the processor was checked.
        unsafe {
            let low = _mm256_cvtepu16_epi32(_mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(self.0));
            let high =
                _mm256_cvtepu16_epi32(_mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(second.0));
            Self(cast(_mm256_or_si256(low, _mm256_slli_epi32::<16>(high))))
        }
    }

    #[inline(always)]
    fn from_quads([low, high, ..]: PerQuad<&Row>) -> Self {
        Self(Self::join(low, high))
    }

    #[inline(always)]
    fn transpose_quads([Self(a), Self(b), Self(c), Self(d)]: [Self; QUAD]) -> [Self; QUAD] {
        // SAFETY: the processor was checked.
        unsafe {
            let (ab_low, ab_high) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
            let (cd_low, cd_high) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
            [
                Self(_mm256_shuffle_ps::<0x44>(ab_low, cd_low)),
                Self(_mm256_shuffle_ps::<0xee>(ab_low, cd_low)),
                Self(_mm256_shuffle_ps::<0x44>(ab_high, cd_high)),
                Self(_mm256_shuffle_ps::<0xee>(ab_high, cd_high)),
            ]
        }
    }

    #[inline(always)]
    fn unpack([pair, _]: [&KeyedRow; 2], _half: usize, windows: PerQuad<Windows<'_>>) -> [Self; 2] {
        // SAFETY: the processor was checked.
        unsafe {
            let (base, fields): (__m256, __m256i) = (cast(pair.base), cast(pair.fields));
            let scale = _mm256_shuffle_epi8(fields, cast([super::SCALE_BYTES; 2]));

            // The shuffle ignores bits 4 to 6 of an index, which is where `low` is kept.
            let first_bytes = _mm256_shuffle_epi8(fields, cast([super::FIRST_BYTES; 2]));
            let word_bytes = _mm256_add_epi8(first_bytes, _mm256_set1_epi32(0x0302_0100));

            let low = _mm256_srli_epi32::<{ Field::LOW_SHIFT as i32 }>(fields);
            let low = _mm256_and_si256(low, _mm256_set1_epi32(Field::LOW_MASK as i32));
            let unused = _mm256_srli_epi32::<{ Field::UNUSED_SHIFT as i32 }>(fields);
            let mask = _mm256_sllv_epi32(_mm256_srlv_epi32(_mm256_set1_epi32(-1), unused), low);

            let mut keys = [Self::zeroed(); 2];
            for (frame, key) in keys.iter_mut().enumerate() {
                let windows = Self::join(windows[0][frame], windows[1][frame]);
                let bits = _mm256_and_si256(_mm256_shuffle_epi8(cast(windows), word_bytes), mask);
                *key = Self(_mm256_fmadd_ps(_mm256_cvtepi32_ps(bits), cast(scale), base));
            }
            keys
        }
    }

    #[inline(always)]
    unsafe fn stream(self, to: *mut Self) {
        // SAFETY: the caller vouches for `to`, and the processor was checked.
        unsafe { _mm256_stream_ps(to.cast(), self.0) }
    }
}
