//! Turns matrices with lanes across instances into each instance's own cache lines.

use glam::Affine3A;
use throng_formats::keys::QUAD;
use throng_formats::skeleton::Matrix3x4;

use super::hierarchy::{JointTransform, Matrix};
use super::palette::MatrixFormat;
use crate::simd::{LaneOutputs, Lanes, Line, per_quad};

/// Three lines, which hold a whole number of matrices in every format.
pub(super) type Ring<V> = [V; RING];

const RING: usize = 3 * Line::FLOATS;
const MATRIX: usize = size_of::<Matrix3x4>() / size_of::<f32>();

/// Writes the palettes of one vector of instances.
///
/// Each line goes out one matrix after it is whole. A steady trickle keeps memory busy, where a burst
/// would hold up every store behind it, and by then the line is not waiting for any arithmetic.
pub(super) struct Writer<'a, V> {
    out: LaneOutputs<'a, V>,
    format: MatrixFormat,
    world: Option<&'a Matrix<V>>,
    /// Whether matrices go out as they come in.
    is_plain: bool,
    /// For matrices as they come in, and as they go out if that differs.
    rings: &'a mut [Ring<V>; 2],
    matrices: usize,
    /// The line of the outgoing ring that the last matrix completed.
    waiting: Option<usize>,
}

impl<'a, V: Lanes> Writer<'a, V> {
    #[inline(always)]
    pub(super) fn new(
        out: LaneOutputs<'a, V>,
        format: MatrixFormat,
        world: Option<&'a Matrix<V>>,
        rings: &'a mut [Ring<V>; 2],
    ) -> Self {
        let is_plain = world.is_none() && format == MatrixFormat::Rows3x4;
        Self { out, format, world, is_plain, rings, matrices: 0, waiting: None }
    }

    /// Where to put the next matrix. Going through memory keeps the other formats from taking
    /// registers that the hierarchy needs.
    #[inline(always)]
    pub(super) fn next_matrix(&mut self) -> &mut Matrix<V> {
        &mut bytemuck::cast_slice_mut(&mut self.rings[0])[self.matrices % (RING / MATRIX)]
    }

    /// Accepts the next matrix, and writes the line that the one before completed, if any.
    #[inline(always)]
    pub(super) fn push(&mut self) {
        let index = self.matrices;
        let line = if self.is_plain {
            completed::<MATRIX>(index)
        } else {
            let mut matrix = *self.next_matrix();
            if let Some(world) = self.world {
                matrix = Matrix3x4::concatenate(world, &matrix);
            }
            encode(matrix, self.format, &mut self.rings[1], index)
        };
        self.write_waiting();
        self.waiting = line;
        self.matrices += 1;
    }

    #[inline(always)]
    fn write_waiting(&mut self) {
        if let Some(line) = self.waiting {
            self.out.write_line(&self.rings[usize::from(!self.is_plain)].as_chunks().0[line]);
        }
    }

    /// Writes what is left, with zeros for any padding.
    #[inline(always)]
    pub(super) fn finish(mut self) {
        self.write_waiting();
        let end = self.matrices * self.format.bytes() / size_of::<f32>() % RING;
        if !end.is_multiple_of(Line::FLOATS) {
            let line =
                &mut self.rings[usize::from(!self.is_plain)].as_chunks_mut().0[end / Line::FLOATS];
            line[end % Line::FLOATS..].fill(V::zeroed());
            self.out.write_line(line);
        }
    }
}

/// Puts a palette's `index`th matrix into a ring, and returns the line that it completes.
#[inline(always)]
fn encode<V: Lanes>(
    matrix: Matrix<V>,
    format: MatrixFormat,
    ring: &mut Ring<V>,
    index: usize,
) -> Option<usize> {
    let ([[a, b, c, d], [e, f, g, h], [i, j, k, l]], zero) = (matrix, V::zeroed());
    match format {
        MatrixFormat::Rows3x4 => put([a, b, c, d, e, f, g, h, i, j, k, l], ring, index),
        MatrixFormat::Columns4x4 => {
            put([a, e, i, zero, b, f, j, zero, c, g, k, zero, d, h, l, V::splat(1.0)], ring, index)
        }
        MatrixFormat::HalfRows3x4 => {
            let pack = V::pack_halves;
            put(
                [pack(a, b), pack(c, d), pack(e, f), pack(g, h), pack(i, j), pack(k, l)],
                ring,
                index,
            )
        }
    }
}

#[inline(always)]
fn put<V, const N: usize>(words: [V; N], ring: &mut Ring<V>, index: usize) -> Option<usize> {
    ring.as_chunks_mut().0[index % (RING / N)] = words;
    completed::<N>(index)
}

/// The line of a ring that ends within its `index`th run of `N` words.
#[inline(always)]
fn completed<const N: usize>(index: usize) -> Option<usize> {
    let start = index % (RING / N) * N;
    (start % Line::FLOATS + N >= Line::FLOATS).then_some(start / Line::FLOATS)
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
