//! Turns matrices with lanes across instances into each instance's own cache lines.

use bytemuck::Zeroable;
use throng_formats::keys::QUAD;

use super::hierarchy::Matrix;
use crate::simd::{LaneOutputs, Lanes, Line, transposed};

/// Four matrices of twelve floats fill three lines exactly.
const MATRICES: usize = 4;
const LINES: usize = 3;

/// Each line goes out as soon as it is whole: a steady trickle keeps memory busy, where a burst
/// would hold up every store behind it.
pub(super) struct Writer<'a, V> {
    out: LaneOutputs<'a>,
    ring: [Matrix<V>; MATRICES],
    matrices: usize,
    lines: usize,
}

impl<'a, V: Lanes> Writer<'a, V> {
    #[inline(always)]
    pub(super) fn new(out: LaneOutputs<'a>) -> Self {
        Self { out, ring: Zeroable::zeroed(), matrices: 0, lines: 0 }
    }

    /// The place to put the next matrix.
    #[inline(always)]
    pub(super) fn next_matrix(&mut self) -> &mut Matrix<V> {
        self.matrices += 1;
        &mut self.ring[(self.matrices - 1) % MATRICES]
    }

    /// Writes the line that the last matrix completed, if it did.
    #[inline(always)]
    pub(super) fn write_whole_line(&mut self) {
        if self.matrices % MATRICES != 1 {
            let floats = &self.ring.as_flattened().as_flattened().as_chunks().0[self.lines % LINES];
            for quad in 0..V::QUADS {
                self.out.write(quad, self.lines, &lines_of_quad(floats, quad));
            }
            self.lines += 1;
        }
    }

    /// Writes what is left, with zeros for any padding.
    #[inline(always)]
    pub(super) fn finish(mut self) {
        if !self.matrices.is_multiple_of(MATRICES) {
            *self.next_matrix() = Zeroable::zeroed();
            self.write_whole_line();
        }
    }
}

/// The line that `floats` make for each of the four instances in one quad of lanes. A line takes
/// as few of its four vectors as the backend's width needs.
#[inline(always)]
fn lines_of_quad<V: Lanes>(floats: &[V; Line::FLOATS], quad: usize) -> [[V; 4]; QUAD] {
    let mut lines = [[V::zeroed(); 4]; QUAD];
    for (part, block) in floats.chunks_exact(V::LANES).enumerate() {
        for (line, vector) in lines.iter_mut().zip(transposed(|row| &block[row], quad)) {
            line[part] = vector;
        }
    }
    lines
}
