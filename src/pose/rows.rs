//! Arithmetic on a vector of channels: four rows for rotations, and one for plain numbers.

use crate::simd::Lanes;

/// Channels of four rows are rotations, and any others are plain numbers.
pub(super) const fn are_rotations(rows: usize) -> bool {
    rows == 4
}

#[inline(always)]
pub(super) fn dot<V: Lanes, const ROWS: usize>(a: &[V; ROWS], b: &[V; ROWS]) -> V {
    // Two short chains finish sooner than one.
    if let (&[ax, ay, az, aw], &[bx, by, bz, bw]) = (&a[..], &b[..]) {
        return ax.mul_add(bx, ay * by) + az.mul_add(bz, aw * bw);
    }
    let mut sum = a[ROWS - 1] * b[ROWS - 1];
    for row in 0..ROWS - 1 {
        sum = a[row].mul_add(b[row], sum);
    }
    sum
}

/// The same direction, with this square of its length.
#[inline(always)]
pub(super) fn resized<V: Lanes, const ROWS: usize>(
    vector: [V; ROWS],
    length_squared: f32,
) -> [V; ROWS] {
    scaled(vector, (V::splat(length_squared) / dot(&vector, &vector)).sqrt())
}

#[inline(always)]
pub(super) fn scaled<V: Lanes, const ROWS: usize>(mut vector: [V; ROWS], factor: V) -> [V; ROWS] {
    for row in 0..ROWS {
        vector[row] = vector[row] * factor;
    }
    vector
}

/// The product of two quaternions.
#[inline(always)]
pub(super) fn product<V: Lanes>([ax, ay, az, aw]: [V; 4], [bx, by, bz, bw]: [V; 4]) -> [V; 4] {
    [
        az.mul_sub_from(by, ay.mul_add(bz, ax.mul_add(bw, aw * bx))),
        ax.mul_sub_from(bz, az.mul_add(bx, ay.mul_add(bw, aw * by))),
        ay.mul_sub_from(bx, ax.mul_add(by, az.mul_add(bw, aw * bz))),
        az.mul_sub_from(bz, ay.mul_sub_from(by, ax.mul_sub_from(bx, aw * bw))),
    ]
}

/// The inverse of a unit quaternion.
#[inline(always)]
pub(super) fn inverse<V: Lanes>([x, y, z, w]: [V; 4]) -> [V; 4] {
    [V::zeroed() - x, V::zeroed() - y, V::zeroed() - z, w]
}

/// Whether any lane of some vectors is not zero.
#[inline(always)]
pub(super) fn has_any<V: Lanes>(vectors: &[V]) -> bool {
    let numbers: &[f32] = bytemuck::cast_slice(vectors);
    numbers.iter().fold(false, |any, &number| any | (number != 0.0))
}
