//! Random damage to binary data.

use fastrand::Rng;

/// Overwrites a place with a bit, a byte or a word of the kinds that upset arithmetic.
pub fn scribble(rng: &mut Rng, bytes: &mut [u8]) {
    let words = [0, 1, -1, 0xffff, 0x7f80_0000, 0x7fc0_0000, 0x7f7f_ffff, i64::MAX, i64::MIN];
    let (at, word) = (rng.usize(..bytes.len()), rng.choice(words).unwrap().to_le_bytes());
    match rng.usize(..5) {
        0 => bytes[at] ^= 1 << rng.u8(..8),
        1 => bytes[at] = bytes[at].wrapping_add_signed(rng.i8(-2..=2)),
        2 => bytes[at] = rng.u8(..),
        kind => {
            let width = if kind == 3 { 4 } else { 8 };
            bytes[at..].iter_mut().zip(&word[..width]).for_each(|(byte, new)| *byte = *new);
        }
    }
}
