//! Decodes a clip's keyed quads between two frames, a vector of them at a time.
//!
//! Unpacking and interpolating are separate loops. Together they would be one chain, too long for
//! the processor to overlap one vector's square roots and division with the next one's work.

use throng_formats::keys::{MAX_QUADS, Row, slerp_series};

use crate::archive::Group;
use crate::simd::{FramePair, Lanes, Line, per_quad};

/// Quads of four rows are rotations, and any others are plain numbers.
pub(super) const fn are_rotations(rows: usize) -> bool {
    rows == 4
}

#[inline(always)]
pub(super) fn dot<V: Lanes, const ROWS: usize>(a: &[V; ROWS], b: &[V; ROWS]) -> V {
    let mut sum = a[0] * b[0];
    for row in 1..ROWS {
        sum = a[row].mul_add(b[row], sum);
    }
    sum
}

/// The working memory for decoding one group, large enough for any backend.
pub(super) struct DecodeScratch<const ROWS: usize> {
    keys: Vec<[[Line; ROWS]; 2]>,
    measures: Vec<[Line; 3]>,
}

impl<const ROWS: usize> DecodeScratch<ROWS> {
    pub(super) fn new(quads: usize) -> Self {
        let lines = quads.div_ceil(MAX_QUADS);
        Self { keys: vec![[[Line::ZERO; ROWS]; 2]; lines], measures: vec![[Line::ZERO; 3]; lines] }
    }

    #[inline(always)]
    pub(super) fn lanes<V: Lanes>(&mut self) -> Decoder<'_, V, ROWS> {
        Decoder {
            keys: bytemuck::cast_slice_mut(&mut self.keys),
            measures: bytemuck::cast_slice_mut(&mut self.measures),
        }
    }
}

/// A [`DecodeScratch`] seen as one backend's vectors.
pub(super) struct Decoder<'a, V, const ROWS: usize> {
    /// The earlier and the later key of each vector of quads.
    keys: &'a mut [[[V; ROWS]; 2]],
    /// For rotations: the length of each key, and their dot product.
    measures: &'a mut [[V; 3]],
}

impl<V: Lanes, const ROWS: usize> Decoder<'_, V, ROWS> {
    /// `out` must have room for the keyed quads, rounded up to whole vectors.
    #[inline(always)]
    pub(super) fn decode(
        &mut self,
        group: &Group<'_, ROWS>,
        frames: FramePair<'_>,
        fraction: f32,
        out: &mut [[Row; ROWS]],
    ) {
        let Some(last) = group.keyed.len().checked_sub(1) else { return };
        let vectors = last / V::QUADS + 1;
        let (keys, measures) = (&mut self.keys[..vectors], &mut self.measures[..vectors]);

        let rows = &group.rows[..=last];
        for vector in 0..vectors {
            // The last vector is filled out by decoding its last quad again.
            let quads = per_quad::<V, _>(
                #[inline(always)]
                |quad| {
                    let index = (vector * V::QUADS + quad).min(last);
                    (&rows[index], frames.quad(&group.keyed[index]))
                },
            );
            let (mut from, mut to) = ([V::zeroed(); ROWS], [V::zeroed(); ROWS]);
            for row in 0..ROWS {
                if are_rotations(ROWS) && row == ROWS - 1 && vector * V::QUADS >= group.full {
                    from[row] = V::from_quads(per_quad::<V, _>(|quad| &quads[quad].0[row].base));
                    to[row] = from[row];
                    break;
                }
                let windows = per_quad::<V, _>(|quad| quads[quad].1.row(row));
                [from[row], to[row]] =
                    V::unpack(per_quad::<V, _>(|quad| &quads[quad].0[row]), windows);
            }
            keys[vector] = [from, to];
            if are_rotations(ROWS) {
                measures[vector] =
                    [dot(&from, &from).sqrt(), dot(&to, &to).sqrt(), dot(&from, &to)];
            }
        }

        let series = [slerp_series(1.0 - fraction), slerp_series(fraction)];
        let mut out = out.chunks_exact_mut(V::QUADS);
        for vector in 0..vectors {
            let Some(quads) = out.next() else { break };
            let between = if are_rotations(ROWS) {
                slerp(keys[vector], measures[vector], series)
            } else {
                lerp(keys[vector], fraction)
            };
            for (index, quad) in quads.iter_mut().enumerate() {
                for row in 0..ROWS {
                    quad[row] = *between[row].quad(index);
                }
            }
        }
    }
}

#[inline(always)]
fn lerp<V: Lanes, const ROWS: usize>([mut from, to]: [[V; ROWS]; 2], fraction: f32) -> [V; ROWS] {
    for row in 0..ROWS {
        from[row] = (to[row] - from[row]).mul_add(V::splat(fraction), from[row]);
    }
    from
}

/// The unit quaternion between two keys of any length. Normalising them folds into their weights.
#[inline(always)]
fn slerp<V: Lanes, const ROWS: usize>(
    [mut from, to]: [[V; ROWS]; 2],
    [from_length, to_length, product]: [V; 3],
    series: [[f32; 3]; 2],
) -> [V; ROWS] {
    let inverse_lengths = V::splat(1.0) / (from_length * to_length);
    let x = product.mul_add(inverse_lengths, V::splat(-1.0));
    let from_weight = polynomial(series[0], x) * (to_length * inverse_lengths);
    let to_weight = polynomial(series[1], x) * (from_length * inverse_lengths);
    for row in 0..ROWS {
        from[row] = from[row].mul_add(from_weight, to[row] * to_weight);
    }
    from
}

#[inline(always)]
fn polynomial<V: Lanes>([c0, c1, c2]: [f32; 3], x: V) -> V {
    V::splat(c2).mul_add(x, V::splat(c1)).mul_add(x, V::splat(c0))
}
