//! Turns matrices with lanes across instances into each instance's own cache lines.

use bytemuck::Zeroable;

use super::hierarchy::Matrix;
use crate::simd::{LaneOutputs, Lanes};

/// Four matrices of twelve floats fill three lines exactly.
const RING: usize = 4;

/// Each line goes out as soon as it is whole: a steady trickle keeps memory busy, where a burst
/// would hold up every store behind it.
pub(super) struct Writer<'a, V> {
    out: LaneOutputs<'a, V>,
    ring: &'a mut [Matrix<V>; RING],
    matrices: usize,
}

impl<'a, V: Lanes> Writer<'a, V> {
    #[inline(always)]
    pub(super) fn new(out: LaneOutputs<'a, V>, ring: &'a mut [Matrix<V>; RING]) -> Self {
        Self { out, ring, matrices: 0 }
    }

    /// The place to put the next matrix.
    #[inline(always)]
    pub(super) fn next_matrix(&mut self) -> &mut Matrix<V> {
        self.matrices += 1;
        &mut self.ring[(self.matrices - 1) % RING]
    }

    /// Writes the line that the last matrix completed. All but the first of the ring complete one.
    #[inline(always)]
    pub(super) fn write_whole_line(&mut self) {
        let lines = self.ring.as_flattened().as_flattened().as_chunks().0;
        if let Some(line) = lines.get((self.matrices + RING - 2) % RING) {
            self.out.write_line(line);
        }
    }

    /// Writes what is left, with zeros for any padding.
    #[inline(always)]
    pub(super) fn finish(mut self) {
        if !self.matrices.is_multiple_of(RING) {
            *self.next_matrix() = Zeroable::zeroed();
            self.write_whole_line();
        }
    }
}
