//! Four lanes through `wide`. Nothing is fused, so every processor gives the same bits.

use throng_formats::keys::{Field, KeyedRow, QUAD, Row, WINDOW};
use wide::{f32x4, i32x4, u32x4};

use super::{Kernel, Lanes, PerQuad, Windows};

pub(super) fn run(kernel: impl Kernel) {
    kernel.run::<f32x4>();
}

impl Lanes for f32x4 {
    #[inline(never)]
    fn out_of_line<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self::splat(value)
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        self * factor + addend
    }

    #[inline(always)]
    fn mul_sub_from(self, factor: Self, minuend: Self) -> Self {
        minuend - self * factor
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self::sqrt(self)
    }

    #[inline(always)]
    fn flip_sign(self, sign: Self) -> Self {
        self ^ (sign & Self::splat(-0.0))
    }

    #[inline(always)]
    fn if_positive(self, then: Self, otherwise: Self) -> Self {
        self.simd_gt(Self::ZERO).select(then, otherwise)
    }

    #[inline(always)]
    fn pack_halves(self, second: Self) -> Self {
        bytemuck::cast(half_bits(self) | half_bits(second) << 16_u32)
    }

    #[inline(always)]
    fn from_quads(quads: PerQuad<&Row>) -> Self {
        Self::from_array(*quads[0])
    }

    #[inline(always)]
    fn transpose_quads(rows: [Self; QUAD]) -> [Self; QUAD] {
        Self::transpose(rows)
    }

    #[inline(always)]
    fn unpack(
        [pair, _]: [&KeyedRow; 2],
        half: usize,
        [windows, ..]: PerQuad<Windows<'_>>,
    ) -> [Self; 2] {
        let fields: u32x4 = bytemuck::cast(pair.fields[half]);
        let low = (fields >> Field::LOW_SHIFT) & u32x4::splat(Field::LOW_MASK);
        let high = (low - (fields >> Field::UNUSED_SHIFT)) & u32x4::splat(31);
        let mask = negative_power_of_two(low) - negative_power_of_two(high);
        let scale: Self =
            bytemuck::cast((fields << Field::SCALE_SHIFT) & u32x4::splat(Field::SCALE_MASK));

        let decode = |window: &[u8; WINDOW]| {
            let words = pair.fields[half].map(|field| {
                let byte = ((field.0 & Field::BYTE_MASK) as usize).min(WINDOW - 4);
                bytemuck::pod_read_unaligned(&window[byte..][..4])
            });
            Self::from_i32x4(i32x4::from_array(words) & mask) * scale
                + Self::from_array(pair.base[half])
        };
        [decode(windows[0]), decode(windows[1])]
    }

    #[inline(always)]
    unsafe fn stream(self, to: *mut Self) {
        // SAFETY: the caller vouches for `to`, and every x86-64 processor has SSE.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            std::arch::x86_64::_mm_stream_ps(to.cast(), bytemuck::cast(self));
            #[cfg(not(target_arch = "x86_64"))]
            to.write(self);
        }
    }
}

/// `-1 << exponent` in each lane, by way of a float, because SSE2 shifts all lanes alike. Unlike
/// 2³¹, −2³¹ fits an `i32`.
#[inline(always)]
fn negative_power_of_two(exponent: u32x4) -> i32x4 {
    let power: f32x4 = bytemuck::cast((exponent << 23_u32) + u32x4::splat((-1.0_f32).to_bits()));
    power.fast_trunc_int()
}

/// The nearest half float to each lane.
#[inline(always)]
fn half_bits(floats: f32x4) -> u32x4 {
    const LEAST_NORMAL: f32 = 1.0 / 16_384.0;
    const INFINITE: f32 = 65_536.0;
    let bits = |floats: f32x4| bytemuck::cast::<_, u32x4>(floats);
    let size = floats.abs().min(f32x4::splat(INFINITE));
    // Beside a power of two that is 13 bits larger, an `f32` rounds to the ten bits that a half has.
    let exponent = bits(size.max(f32x4::splat(LEAST_NORMAL))) & u32x4::splat(0x7f80_0000);
    let larger = exponent + u32x4::splat(13 << 23);
    let steps = bits(size + bytemuck::cast::<_, f32x4>(larger)) - larger;
    let sign = (bits(floats) >> 16_u32) & u32x4::splat(0x8000);
    sign | (((exponent - u32x4::splat(LEAST_NORMAL.to_bits())) >> 13_u32) + steps)
}

/// The bits of the nearest half float.
pub(crate) fn to_half(number: f32) -> u16 {
    half_bits(f32x4::splat(number)).to_array()[0] as u16
}
