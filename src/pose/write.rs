//! Turns matrices with lanes across instances into each instance's own cache lines.

use throng_formats::keys::QUAD;

use super::hierarchy::Matrix;
use crate::simd::{Lanes, Line, Output, transposed};

/// Four matrices of twelve floats fill three lines exactly.
const MATRICES: usize = 4;

pub(super) struct Writer<'a, 'out, V> {
    out: &'a mut Output<'out>,
    /// Where the palette of the instance in each lane starts. Lanes past these are not in use.
    starts: &'a [usize],
    /// How many floats each instance is to get, and how many it has.
    len: usize,
    written: usize,
    waiting: [Matrix<V>; MATRICES],
    waiting_count: usize,
}

impl<'a, 'out, V: Lanes> Writer<'a, 'out, V> {
    #[inline(always)]
    pub(super) fn new(out: &'a mut Output<'out>, starts: &'a [usize], len: usize) -> Self {
        Self {
            out,
            starts,
            len,
            written: 0,
            waiting: bytemuck::Zeroable::zeroed(),
            waiting_count: 0,
        }
    }

    /// The place to put the next matrix.
    #[inline(always)]
    pub(super) fn next_matrix(&mut self) -> &mut Matrix<V> {
        self.waiting_count += 1;
        &mut self.waiting[(self.waiting_count - 1) % MATRICES]
    }

    #[inline(always)]
    pub(super) fn write_if_full(&mut self) {
        if self.waiting_count == MATRICES {
            self.write_waiting();
        }
    }

    /// Writes the last matrices, and zeros for any padding.
    #[inline(always)]
    pub(super) fn finish(mut self) {
        self.waiting[self.waiting_count..].fill(bytemuck::Zeroable::zeroed());
        self.write_waiting();
    }

    #[inline(always)]
    fn write_waiting(&mut self) {
        self.waiting_count = 0;
        for floats in self.waiting.as_flattened().as_flattened().as_chunks::<{ Line::FLOATS }>().0 {
            let len = (self.len - self.written).min(Line::FLOATS);
            if len == 0 {
                break;
            }
            for quad in 0..V::QUADS {
                let lines = lines_of_quad(floats, quad);
                for (lane, line) in lines.iter().enumerate() {
                    let Some(start) = self.starts.get(quad * QUAD + lane) else { break };
                    if len == Line::FLOATS {
                        self.out.write_line(start + self.written, line);
                    } else {
                        let line = *line;
                        self.out.write_floats(
                            start + self.written,
                            &bytemuck::cast_slice(&line)[..len],
                        );
                    }
                }
            }
            self.written += len;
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
