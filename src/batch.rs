//! Batches of slots, and sets of their lanes as bits.

/// Instances go through the stages of a step this many at a time, while their plan is in cache.
pub(crate) const BATCH: usize = 64;

/// The lanes whose bits are set, in rising order.
#[inline(always)]
pub(crate) fn each(mut lanes: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize % BATCH);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}

/// A bit for each of the first values, a batch of them at most.
#[inline(always)]
pub(crate) fn bits<T>(values: &[T], test: impl Fn(&T) -> bool) -> u64 {
    let mut bytes = [0_i8; BATCH];
    let mut fill = |values: &[T]| {
        std::iter::zip(&mut bytes, values).for_each(|(byte, value)| *byte = -i8::from(test(value)));
    };
    // Given a length that is known, the loop is unrolled into vector instructions.
    match values.first_chunk::<BATCH>() {
        Some(whole) => fill(whole),
        None => fill(values),
    }
    let vectors: [wide::i8x16; BATCH / 16] = bytemuck::cast(bytes);
    vectors.iter().rev().fold(0, |bits, vector| bits << 16 | u64::from(vector.to_bitmask()))
}
