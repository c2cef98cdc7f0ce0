//! Batches of slots, sets of their lanes as bits, and loops over those lanes.
//!
//! The compiler vectorises the loops, as widely as the function that they are inlined into allows.

use bytemuck::Zeroable;

/// Instances go through the stages of a step this many at a time, while their plan is in cache.
pub(crate) const BATCH: usize = 64;
/// For this many lanes or more, vectors of the whole batch are quicker than one lane at a time.
const DENSE: u32 = 10;

/// A value for each lane of a batch. Only those of the lanes in hand mean anything.
pub(crate) type PerLane<T> = [T; BATCH];

/// The lanes whose bits are set, in rising order.
#[inline(always)]
pub(crate) fn each(mut lanes: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize % BATCH);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}

#[inline(always)]
pub(crate) fn has(lanes: u64, lane: usize) -> bool {
    lanes >> lane & 1 != 0
}

/// Calls `visit` with each of some lanes. It may be called with the others too, and must not mind.
#[inline(always)]
pub(crate) fn for_each(lanes: u64, mut visit: impl FnMut(usize)) {
    if lanes.count_ones() >= DENSE {
        for lane in 0..BATCH {
            visit(lane);
        }
    } else {
        for lane in each(lanes) {
            visit(lane);
        }
    }
}

/// The `value` of each of some lanes. It may be asked about the others too, and must not mind.
#[inline(always)]
pub(crate) fn map<T: Zeroable>(lanes: u64, value: impl Fn(usize) -> T) -> PerLane<T> {
    // Each branch has an array of its own, so that the compiler can see that this one needs no zeros.
    if lanes.count_ones() >= DENSE {
        let mut values = PerLane::zeroed();
        for lane in 0..BATCH {
            values[lane] = value(lane);
        }
        return values;
    }
    let mut values = PerLane::zeroed();
    for lane in each(lanes) {
        values[lane] = value(lane);
    }
    values
}

/// Those of some lanes that pass a `test`. It may be asked about the others too, and must not mind.
#[inline(always)]
pub(crate) fn filter(lanes: u64, mut test: impl FnMut(usize) -> bool) -> u64 {
    if lanes.count_ones() < DENSE {
        return each(lanes).fold(0, |passed, lane| passed | u64::from(test(lane)) << lane);
    }
    let mut bytes = [0; BATCH];
    for lane in 0..BATCH {
        bytes[lane] = -i8::from(test(lane));
    }
    lanes & to_bits(bytes)
}

/// Each value that any of some lanes has, with the lanes that have it.
#[inline(always)]
pub(crate) fn by_value(values: &PerLane<u16>, mut lanes: u64) -> impl Iterator<Item = (u16, u64)> {
    std::iter::from_fn(move || {
        let value = values[each(lanes).next()?];
        let alike = lanes & bits(values, |&other| other == value);
        lanes &= !alike;
        Some((value, alike))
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
    to_bits(bytes)
}

/// The sign of each byte.
#[inline(always)]
fn to_bits(bytes: PerLane<i8>) -> u64 {
    let vectors: [wide::i8x16; BATCH / 16] = bytemuck::cast(bytes);
    vectors.iter().rev().fold(0, |bits, vector| bits << 16 | u64::from(vector.to_bitmask()))
}
