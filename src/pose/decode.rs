//! Decodes a clip's keyed quads between two frames, a vector of them at a time.

use throng_formats::keys::{Row, slerp_series};

use crate::archive::Group;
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

/// One vector of quads in two frames, before they are interpolated.
pub(super) type Unpacked<V, const ROWS: usize> = [[V; ROWS]; 2];

/// Decodes both frames. `out` must have room for the keyed quads rounded up to whole vectors.
#[inline(always)]
pub(super) fn unpack<V: Lanes, const ROWS: usize>(
    group: &Group<'_, ROWS>,
    frames: FramePair<'_>,
    out: &mut [Unpacked<V, ROWS>],
) {
    let Some(last) = group.keyed.len().checked_sub(1) else { return };
    let rows = &group.rows[..=last];
    for (vector, [from, to]) in out.iter_mut().enumerate() {
        // The last vector is filled out by decoding its last quad again.
        let indices = per_quad::<V, _>(|quad| (vector * V::QUADS + quad).min(last));
        let quads = per_quad::<V, _>(
            #[inline(always)]
            |quad| (&rows[indices[quad]], frames.quad(&group.keyed[indices[quad]])),
        );
        for row in 0..ROWS {
            let windows = per_quad::<V, _>(|quad| quads[quad].1.row(row));
            [from[row], to[row]] = V::unpack(per_quad::<V, _>(|quad| &quads[quad].0[row]), windows);
        }
    }
}

/// Interpolates unpacked keys. It is a loop of its own, short enough that the processor overlaps
/// the square roots and divisions of several vectors.
#[inline(always)]
pub(super) fn interpolate<V: Lanes, const ROWS: usize>(
    keys: &[Unpacked<V, ROWS>],
    fraction: f32,
    out: &mut [[Row; ROWS]],
) {
    let series = [slerp_series(1.0 - fraction), slerp_series(fraction)];
    let mut out = out.chunks_exact_mut(V::QUADS);
    for &[from, to] in keys {
        let Some(out) = out.next() else { break };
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
    let x = dot(&from, &to).mul_add(inverse_lengths, V::splat(-1.0));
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
