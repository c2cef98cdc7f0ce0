//! Rounding and converting numbers from 0 to 2⁵², in ways that any processor can do in vectors.

/// From here up, the bits of an `f64` count whole numbers.
const WHOLE: f64 = (1_u64 << 52) as f64;

/// The nearest whole number. It takes half the work of a cast.
#[inline(always)]
pub(crate) fn nearest(number: f64) -> i64 {
    (number + WHOLE).to_bits().wrapping_sub(WHOLE.to_bits()) as i64
}

#[inline(always)]
pub(crate) fn floor(number: f64) -> f64 {
    let nearest = (number + WHOLE) - WHOLE;
    nearest - if nearest > number { 1.0 } else { 0.0 }
}

#[inline(always)]
pub(crate) fn to_f64(number: i64) -> f64 {
    f64::from_bits(number as u64 | WHOLE.to_bits()) - WHOLE
}
