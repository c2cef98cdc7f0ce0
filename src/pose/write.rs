//! Turns matrices with lanes across instances into each instance's own cache lines.

use glam::Affine3A;
use throng_formats::keys::QUAD;
use throng_formats::skeleton::Matrix3x4;

use super::MatrixFormat;
use super::hierarchy::{Matrix, Placement};
use crate::simd::{LaneOutputs, Lanes, Line, per_quad};

/// Three lines hold a whole number of matrices in every format.
pub(super) type Ring<V> = [V; RING];

const RING: usize = 3 * Line::FLOATS;

/// Each line goes out as soon as it is whole: a steady trickle keeps memory busy, where a burst
/// would hold up every store behind it.
pub(super) struct Writer<'a, V> {
    out: LaneOutputs<'a, V>,
    format: MatrixFormat,
    world: Option<&'a Matrix<V>>,
    ring: &'a mut Ring<V>,
    /// Where in the ring the next matrix goes.
    head: usize,
}

impl<'a, V: Lanes> Writer<'a, V> {
    #[inline(always)]
    pub(super) fn new(
        out: LaneOutputs<'a, V>,
        format: MatrixFormat,
        world: Option<&'a Matrix<V>>,
        ring: &'a mut Ring<V>,
    ) -> Self {
        Self { out, format, world, ring, head: 0 }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, mut matrix: Matrix<V>) {
        if let Some(world) = self.world {
            matrix = Matrix3x4::place(world, &matrix);
        }
        let ([a, b, c], line) = (matrix, self.head / Line::FLOATS);
        match self.format {
            MatrixFormat::Rows3x4 => self.put(matrix.as_flattened()),
            MatrixFormat::Columns4x4 => {
                for column in 0..4 {
                    self.put(&[a[column], b[column], c[column], V::splat(f32::from(column == 3))]);
                }
            }
            MatrixFormat::HalfRows3x4 => {
                for [x, y, z, w] in matrix {
                    self.put(&[x.pack_halves(y), z.pack_halves(w)]);
                }
            }
        }
        if self.head / Line::FLOATS > line {
            self.out.write_line(&self.ring.as_chunks().0[line]);
            self.head = if self.head == RING { 0 } else { self.head };
        }
    }

    #[inline(always)]
    fn put(&mut self, words: &[V]) {
        self.ring[self.head..][..words.len()].copy_from_slice(words);
        self.head += words.len();
    }

    /// Writes what is left, with zeros for any padding.
    #[inline(always)]
    pub(super) fn finish(mut self) {
        if !self.head.is_multiple_of(Line::FLOATS) {
            let line = &mut self.ring.as_chunks_mut().0[self.head / Line::FLOATS];
            line[self.head % Line::FLOATS..].fill(V::zeroed());
            self.out.write_line(line);
        }
    }
}

/// One transform in each lane.
#[inline(always)]
pub(super) fn across_lanes<'a, V: Lanes>(of_lane: impl Fn(usize) -> &'a Affine3A) -> Matrix<V> {
    let mut matrix = [[V::zeroed(); 4]; 3];
    for column in 0..4 {
        let mut gathered = [V::zeroed(); QUAD];
        for (offset, vector) in gathered.iter_mut().enumerate() {
            let columns = per_quad::<V, _>(
                #[inline(always)]
                |quad| {
                    let Affine3A { matrix3, translation } = of_lane(QUAD * quad + offset);
                    let axis = if column == 3 { *translation } else { matrix3.col(column) };
                    axis.extend(0.0).to_array()
                },
            );
            *vector = V::from_quads(columns.each_ref());
        }
        let [x, y, z, _] = V::transpose_quads(gathered);
        [matrix[0][column], matrix[1][column], matrix[2][column]] = [x, y, z];
    }
    matrix
}
