//! Decoded key frames: every channel of a group as `f32`s, in the skeleton's order.
//!
//! The frames of an additive sample hold its *difference* from its reference pose. Interpolating and
//! multiplying by a constant rotation commute, so that is worked out for each frame and not for each
//! sample.

use super::decode::{Decoder, Pose};
use super::interpolate::{Interpolation, distance};
use super::rows::{are_rotations, has_any, inverse, product};
use super::vector_set::VectorSet;
use crate::archive::Archive;
use crate::simd::Lanes;

/// The pose between two decoded frames.
#[derive(Clone, Copy)]
pub(super) struct Between<'a, V, const ROWS: usize> {
    pub(super) frames: [&'a [[V; ROWS]]; 2],
    /// For rotations, the [`distance`] between the frames.
    pub(super) distances: &'a [V],
    pub(super) interpolation: Interpolation<V>,
}

impl<V: Lanes, const ROWS: usize> Pose<V, ROWS> for Between<'_, V, ROWS> {
    #[inline(always)]
    fn vector(&self, index: usize) -> [V; ROWS] {
        let distance = if are_rotations(ROWS) { self.distances[index] } else { V::zeroed() };
        self.interpolation.between(&self.frames[0][index], &self.frames[1][index], distance)
    }
}

/// Writes out the pose that a clip is measured from when it adds.
#[inline(always)]
pub(super) fn decode_reference<V: Lanes, const ROWS: usize>(
    decoder: &mut Decoder<ROWS>,
    archive: &Archive,
    clip: u32,
    out: &mut [[V; ROWS]],
) {
    let all = VectorSet::all::<V>(decoder.quads);
    let reference = match archive.stored_clip(clip).reference() {
        None => decoder.rest(),
        Some((clip, time)) => {
            let keys = archive.keys().of(clip);
            decoder.sample::<V>(keys, keys.seek(time), all)
        }
    };
    reference.copy_to(out);
}

/// Turns a frame into its difference from a reference. Returns the bits of the vectors that differ.
#[inline(always)]
pub(super) fn subtract<V: Lanes, const ROWS: usize>(
    frame: &mut [[V; ROWS]],
    reference: &[[V; ROWS]],
) -> u64 {
    let mut differing = 0;
    for (index, (pose, reference)) in std::iter::zip(frame, reference).enumerate() {
        // Subtracting first makes no difference exactly none.
        for row in 0..ROWS {
            pose[row] = pose[row] - reference[row];
        }
        if has_any(pose) {
            differing |= VectorSet::bit(index);
        }
        if let ([x, y, z, w], &[rx, ry, rz, rw]) = (&mut pose[..], &reference[..]) {
            [*x, *y, *z, *w] = product(inverse([rx, ry, rz, rw]), [*x, *y, *z, *w]);
            *w = *w + V::splat(1.0);
        }
    }
    differing
}

/// Writes out the [`distance`] between two frames.
#[inline(always)]
pub(super) fn measure<V: Lanes, const ROWS: usize>([from, to]: [&[[V; ROWS]]; 2], out: &mut [V]) {
    for ((from, to), out) in from.iter().zip(to).zip(out) {
        *out = distance(from, to);
    }
}
