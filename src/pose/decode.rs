//! Decodes a clip's keyed quads between two frames, a vector of them at a time.
//!
//! Unpacking and interpolating are separate loops. Together they would be one chain, too long for
//! the processor to overlap one vector's square roots and division with the next one's work.

use throng_formats::keys::{KeyedRow, MAX_QUADS, PAIR, Row};

use crate::archive::Group;
use crate::simd::{FramePair, Lanes, Line, per_quad};

/// Quads of four rows are rotations, and any others are plain numbers.
pub(super) const fn are_rotations(rows: usize) -> bool {
    rows == 4
}

#[inline(always)]
pub(super) fn dot<V: Lanes, const ROWS: usize>(a: &[V; ROWS], b: &[V; ROWS]) -> V {
    // From the last row, which is often known to be one.
    let mut sum = a[ROWS - 1] * b[ROWS - 1];
    for row in 0..ROWS - 1 {
        sum = a[row].mul_add(b[row], sum);
    }
    sum
}

/// The same direction, with this square of its length.
#[inline(always)]
pub(super) fn resized<V: Lanes, const ROWS: usize>(
    mut vector: [V; ROWS],
    length_squared: f32,
) -> [V; ROWS] {
    let factor = (V::splat(length_squared) / dot(&vector, &vector)).sqrt();
    for row in 0..ROWS {
        vector[row] = vector[row] * factor;
    }
    vector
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
    /// Plain numbers go straight into `out`, which must have room for the keyed quads, rounded up
    /// to whole vectors. Rotations are kept, to be [interpolated](Self::interpolate).
    #[inline(always)]
    pub(super) fn unpack(
        &mut self,
        group: &Group<'_, ROWS>,
        frames: FramePair<'_>,
        fraction: f32,
        out: &mut [[Row; ROWS]],
    ) {
        // Knowing that every w is one spares some arithmetic, and it usually is.
        if are_rotations(ROWS) && !group.last_rows.is_empty() {
            self.unpack_rows::<true>(group, frames, fraction, out);
        } else {
            self.unpack_rows::<false>(group, frames, fraction, out);
        }
    }

    #[inline(always)]
    fn unpack_rows<const ANY_FULL: bool>(
        &mut self,
        group: &Group<'_, ROWS>,
        frames: FramePair<'_>,
        fraction: f32,
        out: &mut [[Row; ROWS]],
    ) {
        let Some(last) = group.keyed.len().checked_sub(1) else { return };
        let common = if are_rotations(ROWS) { ROWS - 1 } else { ROWS };
        let rows = &group.rows[..(last + 1) * common];
        let vectors = (group.keyed.len() * PAIR).div_ceil(V::QUADS);
        let kept = if are_rotations(ROWS) { vectors } else { 0 };
        let (keys, measures) = (&mut self.keys[..kept], &mut self.measures[..kept]);
        let out = &mut out[..vectors * V::QUADS];

        let mut ahead = rows;
        for vector in 0..vectors {
            let (first, half) = (vector * V::QUADS / PAIR, vector * V::QUADS % PAIR);
            // The last vector is filled out by decoding its last pair again.
            let pairs = [first, if V::QUADS > PAIR { last.min(first + 1) } else { first }];
            let bits = [frames.pair(&group.keyed[pairs[0]]), frames.pair(&group.keyed[pairs[1]])];
            let tables = [&ahead[..common], &ahead[(pairs[1] - first) * common..][..common]];
            if half + V::QUADS >= PAIR {
                ahead = &ahead[(pairs[1] - first + 1) * common..];
            }
            let (mut from, mut to) = ([V::splat(1.0); ROWS], [V::splat(1.0); ROWS]);
            for row in 0..ROWS {
                let described = match group.last_rows.get(first).filter(|_| ANY_FULL) {
                    _ if row < common => [&tables[0][row], &tables[1][row]],
                    Some(low) => [low, group.last_rows.get(pairs[1]).unwrap_or(&KeyedRow::ONES)],
                    None => break,
                };
                let windows = per_quad::<V, _>(
                    #[inline(always)]
                    |quad| bits[quad / PAIR].row((half + quad) % PAIR, row),
                );
                [from[row], to[row]] = V::unpack(described, half, windows);
            }
            if are_rotations(ROWS) {
                for row in 0..if ANY_FULL { ROWS } else { common } {
                    (keys[vector][0][row], keys[vector][1][row]) = (from[row], to[row]);
                }
                measures[vector] =
                    [dot(&from, &from).sqrt(), dot(&to, &to).sqrt(), dot(&from, &to)];
            } else {
                V::scatter(lerp([from, to], fraction), &mut out[vector * V::QUADS..][..V::QUADS]);
            }
        }
    }

    /// Puts the rotations that were last unpacked into `out`.
    #[inline(always)]
    pub(super) fn interpolate(
        &self,
        group: &Group<'_, ROWS>,
        fraction: f32,
        out: &mut [[Row; ROWS]],
    ) {
        if group.last_rows.is_empty() {
            self.interpolate_rows::<false>(group, fraction, out);
        } else {
            self.interpolate_rows::<true>(group, fraction, out);
        }
    }

    #[inline(always)]
    fn interpolate_rows<const ANY_FULL: bool>(
        &self,
        group: &Group<'_, ROWS>,
        fraction: f32,
        out: &mut [[Row; ROWS]],
    ) {
        let vectors = (group.keyed.len() * PAIR).div_ceil(V::QUADS);
        let (keys, measures) = (&self.keys[..vectors], &self.measures[..vectors]);
        let out = &mut out[..vectors * V::QUADS];
        let series = [series(V::splat(1.0 - fraction)), series(V::splat(fraction))];
        for (vector, out) in (0..vectors).zip(out.chunks_exact_mut(V::QUADS)) {
            let [mut from, mut to] = keys[vector];
            if !ANY_FULL {
                (from[ROWS - 1], to[ROWS - 1]) = (V::splat(1.0), V::splat(1.0));
            }
            V::scatter(slerp([from, to], measures[vector], series), out);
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

/// [`slerp_series`](throng_formats::keys::slerp_series), in every lane.
#[inline(always)]
fn series<V: Lanes>(t: V) -> [V; 3] {
    let squared = t * t;
    let linear = t * squared.mul_add(V::splat(1.0 / 3.0), V::splat(-1.0 / 3.0));
    [t, linear, linear * squared.mul_add(V::splat(0.1), V::splat(-0.4))]
}

/// The unit quaternion between two keys of any length. Normalising them folds into their weights.
#[inline(always)]
fn slerp<V: Lanes, const ROWS: usize>(
    [mut from, to]: [[V; ROWS]; 2],
    [from_length, to_length, product]: [V; 3],
    series: [[V; 3]; 2],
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
fn polynomial<V: Lanes>([c0, c1, c2]: [V; 3], x: V) -> V {
    c2.mul_add(x, c1).mul_add(x, c0)
}
