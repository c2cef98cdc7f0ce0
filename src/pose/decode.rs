//! Decodes a clip's keyed quads between two frames, a vector of them at a time.

use throng_formats::keys::{KeyedRow, Row, slerp_series};

use crate::simd::{FramePair, Lanes, per_quad};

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

/// `out` must have room for `keyed` rounded up to whole vectors.
#[inline(always)]
pub(super) fn keyed_quads<V: Lanes, const ROWS: usize>(
    keyed: &[[KeyedRow; ROWS]],
    frames: FramePair<'_>,
    fraction: f32,
    out: &mut [[Row; ROWS]],
) {
    let series = [slerp_series(1.0 - fraction), slerp_series(fraction)];
    for (quads, out) in keyed.chunks(V::QUADS).zip(out.chunks_exact_mut(V::QUADS)) {
        // The last vector is filled out by decoding its last quad again.
        let quads = per_quad::<V, _>(|index| &quads[index.min(quads.len() - 1)]);
        let (mut from, mut to) = ([V::zeroed(); ROWS], [V::zeroed(); ROWS]);
        for row in 0..ROWS {
            [from[row], to[row]] = V::unpack(per_quad::<V, _>(|index| &quads[index][row]), frames);
        }

        let between =
            if are_rotations(ROWS) { slerp(from, to, series) } else { lerp(from, to, fraction) };
        for (index, quad) in out.iter_mut().enumerate() {
            for row in 0..ROWS {
                quad[row] = *between[row].quad(index);
            }
        }
    }
}

#[inline(always)]
fn lerp<V: Lanes, const ROWS: usize>(
    mut from: [V; ROWS],
    to: [V; ROWS],
    fraction: f32,
) -> [V; ROWS] {
    for row in 0..ROWS {
        from[row] = (to[row] - from[row]).mul_add(V::splat(fraction), from[row]);
    }
    from
}

/// The unit quaternion between two keys of any length. Normalising them folds into their weights.
#[inline(always)]
fn slerp<V: Lanes, const ROWS: usize>(
    mut from: [V; ROWS],
    to: [V; ROWS],
    series: [[f32; 3]; 2],
) -> [V; ROWS] {
    let one = V::splat(1.0);
    let (from_length, to_length) = (dot(&from, &from).sqrt(), dot(&to, &to).sqrt());
    let inverse_lengths = one / (from_length * to_length);
    let x = dot(&from, &to) * inverse_lengths - one;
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
