//! Sixteen lanes, with AVX-512.
//!
//! [`Avx512`] is private, and only [`run`] hands it out, after checking the processor. That is the
//! safety argument for every intrinsic here that touches no memory.

use std::arch::x86_64::*;
use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable, cast};
use throng_formats::keys::{Field, KeyedRow, QUAD, Row};

use super::{Kernel, Lanes, PerQuad, Windows, join_rows, operators, split_rows};

pub(super) fn is_supported() -> bool {
    is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512dq")
        && super::counts_bits()
}

/// Zen 4 works on a vector in two halves, so sixteen lanes save no arithmetic and cost more shuffles.
pub(super) fn is_outrun_by_avx2() -> bool {
    // Asking is slow in a virtual machine.
    static IS_ZEN_4: LazyLock<bool> = LazyLock::new(|| {
        let (maker, signature) = (__cpuid(0).ebx, __cpuid(1).eax);
        let family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
        // `AuthenticAMD`. Zen 3 is of the same family, and has no AVX-512.
        maker.to_le_bytes() == *b"Auth" && family == 0x19
    });
    *IS_ZEN_4
}

pub(super) fn run(kernel: impl Kernel) {
    assert!(is_supported());
    Avx512::out_of_line(
        #[inline(always)]
        || kernel.run::<Avx512>(),
    );
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Avx512(__m512);

operators!(Avx512: Add add _mm512_add_ps, Sub sub _mm512_sub_ps, Mul mul _mm512_mul_ps, Div div _mm512_div_ps);

impl Avx512 {
    /// Joins four 16-byte values of any type.
    #[inline(always)]
    fn join<T: Pod>([a, b, c, d]: PerQuad<&T>) -> __m512 {
        // SAFETY: the processor was checked.
        let (low, high) =
            unsafe { (_mm256_set_m128(cast(*b), cast(*a)), _mm256_set_m128(cast(*d), cast(*c))) };
        Self::join_halves(low, high)
    }

    #[inline(always)]
    fn join_halves(low: __m256, high: __m256) -> __m512 {
        // SAFETY: the processor was checked.
        unsafe { _mm512_insertf32x8::<1>(_mm512_castps256_ps512(low), high) }
    }

    /// Transposes the 4×4 matrix whose elements are the quads of four vectors. It takes a quarter
    /// of the loads that joining each vector from its quads would.
    #[inline(always)]
    fn swap_quads([Self(a), Self(b), Self(c), Self(d)]: [Self; 4]) -> [Self; 4] {
        // SAFETY: the processor was checked.
        unsafe {
            let (ab_low, ab_high) =
                (_mm512_shuffle_f32x4::<0x44>(a, b), _mm512_shuffle_f32x4::<0xee>(a, b));
            let (cd_low, cd_high) =
                (_mm512_shuffle_f32x4::<0x44>(c, d), _mm512_shuffle_f32x4::<0xee>(c, d));
            [
                Self(_mm512_shuffle_f32x4::<0x88>(ab_low, cd_low)),
                Self(_mm512_shuffle_f32x4::<0xdd>(ab_low, cd_low)),
                Self(_mm512_shuffle_f32x4::<0x88>(ab_high, cd_high)),
                Self(_mm512_shuffle_f32x4::<0xdd>(ab_high, cd_high)),
            ]
        }
    }
}

impl Lanes for Avx512 {
    #[inline(always)]
    fn out_of_line<T>(work: impl FnOnce() -> T) -> T {
        #[inline(never)]
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,bmi1,bmi2,lzcnt,popcnt")]
        fn with_features<T>(work: impl FnOnce() -> T) -> T {
            work()
        }

        // SAFETY: the processor was checked.
        unsafe { with_features(work) }
    }

    #[inline(always)]
    fn splat(value: f32) -> Self {
        // SAFETY: the processor was checked.
        Self(unsafe { _mm512_set1_ps(value) })
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        // SAFETY: the processor was checked.
        Self(unsafe { _mm512_fmadd_ps(self.0, factor.0, addend.0) })
    }

    #[inline(always)]
    fn mul_sub_from(self, factor: Self, minuend: Self) -> Self {
        // SAFETY: the processor was checked.
        Self(unsafe { _mm512_fnmadd_ps(self.0, factor.0, minuend.0) })
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        // SAFETY: the processor was checked.
        Self(unsafe { _mm512_sqrt_ps(self.0) })
    }

    #[inline(always)]
    fn flip_sign(self, sign: Self) -> Self {
        // SAFETY: the processor was checked.
        Self(unsafe { _mm512_xor_ps(self.0, _mm512_and_ps(sign.0, _mm512_set1_ps(-0.0))) })
    }

    #[inline(always)]
    fn if_positive(self, then: Self, otherwise: Self) -> Self {
        // SAFETY: the processor was checked.
        Self(unsafe {
            _mm512_mask_blend_ps(
                _mm512_cmp_ps_mask::<_CMP_GT_OQ>(self.0, _mm512_setzero_ps()),
                otherwise.0,
                then.0,
            )
        })
    }

    #[inline(always)]
    fn pack_halves(self, second: Self) -> Self {
        // SAFETY: the processor was checked.
        unsafe {
            let low = _mm512_cvtepu16_epi32(_mm512_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(self.0));
            let high =
                _mm512_cvtepu16_epi32(_mm512_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(second.0));
            Self(cast(_mm512_or_si512(low, _mm512_slli_epi32::<16>(high))))
        }
    }

    #[inline(always)]
    fn from_quads(quads: PerQuad<&Row>) -> Self {
        Self(Self::join(quads))
    }

    #[inline(always)]
    fn gather<const ROWS: usize>(quads: PerQuad<&[Row; ROWS]>) -> [Self; ROWS] {
        if ROWS != QUAD {
            return join_rows(quads);
        }
        let mut whole = [Self::zeroed(); 4];
        for (vector, quad) in whole.iter_mut().zip(quads) {
            *vector = bytemuck::pod_read_unaligned(bytemuck::bytes_of(quad));
        }
        let mut rows = [Self::zeroed(); ROWS];
        rows.copy_from_slice(&Self::swap_quads(whole));
        rows
    }

    #[inline(always)]
    fn scatter<const ROWS: usize>(rows: [Self; ROWS], quads: &mut [[Row; ROWS]]) {
        let [a, b, c, d] = rows[..] else { return split_rows(rows, quads) };
        let swapped: [Row; 16] = cast(Self::swap_quads([a, b, c, d]));
        quads.as_flattened_mut().copy_from_slice(&swapped);
    }

    #[inline(always)]
    fn transposed<'a>(row: impl Fn(usize) -> &'a Self) -> impl Fn(usize) -> [Self; QUAD] {
        let mut swapped = [[Self::zeroed(); 4]; QUAD];
        for (offset, quads) in swapped.iter_mut().enumerate() {
            *quads = Self::swap_quads([
                *row(offset),
                *row(4 + offset),
                *row(8 + offset),
                *row(12 + offset),
            ]);
        }
        let [a, b, c, d] = swapped;
        #[inline(always)]
        move |quad| Self::transpose_quads([a[quad], b[quad], c[quad], d[quad]])
    }

    #[inline(always)]
    fn transpose_quads([Self(a), Self(b), Self(c), Self(d)]: [Self; QUAD]) -> [Self; QUAD] {
        // SAFETY: the processor was checked.
        unsafe {
            let (ab_low, ab_high) = (_mm512_unpacklo_ps(a, b), _mm512_unpackhi_ps(a, b));
            let (cd_low, cd_high) = (_mm512_unpacklo_ps(c, d), _mm512_unpackhi_ps(c, d));
            [
                Self(_mm512_shuffle_ps::<0x44>(ab_low, cd_low)),
                Self(_mm512_shuffle_ps::<0xee>(ab_low, cd_low)),
                Self(_mm512_shuffle_ps::<0x44>(ab_high, cd_high)),
                Self(_mm512_shuffle_ps::<0xee>(ab_high, cd_high)),
            ]
        }
    }

    #[inline(always)]
    fn unpack([a, b]: [&KeyedRow; 2], _half: usize, windows: PerQuad<Windows<'_>>) -> [Self; 2] {
        // SAFETY: the processor was checked.
        unsafe {
            let base = Self::join_halves(cast(a.base), cast(b.base));
            let fields: __m512i = cast(Self::join_halves(cast(a.fields), cast(b.fields)));
            let scale = _mm512_shuffle_epi8(fields, cast([super::SCALE_BYTES; 4]));

            // The shuffle ignores bits 4 to 6 of an index, which is where `low` is kept.
            let first_bytes = _mm512_shuffle_epi8(fields, cast([super::FIRST_BYTES; 4]));
            let word_bytes = _mm512_add_epi8(first_bytes, _mm512_set1_epi32(0x0302_0100));

            let low = _mm512_srli_epi32::<{ Field::LOW_SHIFT }>(fields);
            let low = _mm512_and_si512(low, _mm512_set1_epi32(Field::LOW_MASK as i32));
            let unused = _mm512_srli_epi32::<{ Field::UNUSED_SHIFT }>(fields);
            let mask = _mm512_sllv_epi32(_mm512_srlv_epi32(_mm512_set1_epi32(-1), unused), low);

            let mut keys = [Self::zeroed(); 2];
            for (frame, key) in keys.iter_mut().enumerate() {
                let windows = Self::join([
                    windows[0][frame],
                    windows[1][frame],
                    windows[2][frame],
                    windows[3][frame],
                ]);
                let bits = _mm512_and_si512(_mm512_shuffle_epi8(cast(windows), word_bytes), mask);
                *key = Self(_mm512_fmadd_ps(_mm512_cvtepi32_ps(bits), cast(scale), base));
            }
            keys
        }
    }

    #[inline(always)]
    unsafe fn stream(self, to: *mut Self) {
        // SAFETY: the caller vouches for `to`, and the processor was checked.
        unsafe { _mm512_stream_ps(to.cast(), self.0) }
    }
}
