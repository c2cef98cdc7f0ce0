//! Arithmetic on a vector of channels: four rows for rotations, and one for plain numbers.

use crate::simd::Lanes;

/// Channels of four rows are rotations, and any others are plain numbers.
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
