//! Interpolating between two key frames.

use super::rows::{are_rotations, dot};
use crate::simd::Lanes;

/// One fraction of the way between two frames: spherical for rotations, and linear for numbers.
///
/// It works from the frames' difference, so a channel that stays still keeps its very bits. The
/// decoder can therefore leave such channels out, and still agree with the cache.
#[derive(Clone, Copy)]
pub(super) struct Interpolation<V> {
    /// The later key's weight, as a series in the square of the keys' distance.
    later: [V; 3],
    /// The sum of both keys' weights, likewise.
    both: [V; 3],
}

impl<V: Lanes> Interpolation<V> {
    #[inline(always)]
    pub(super) fn new(fraction: f32) -> Self {
        let ([_, a1, a2], later @ [_, b1, b2]) =
            (series(V::splat(1.0 - fraction)), series(V::splat(fraction)));
        Self { later, both: [V::splat(1.0), a1 + b1, a2 + b2] }
    }

    /// Rotations must be of unit length, and so is the result. They need their [`distance`].
    #[inline(always)]
    pub(super) fn between<const ROWS: usize>(
        &self,
        from: &[V; ROWS],
        to: &[V; ROWS],
        distance: V,
    ) -> [V; ROWS] {
        if !are_rotations(ROWS) {
            return [(from[0] - to[0]).mul_sub_from(self.later[0], from[0]); ROWS];
        }
        let (later, both) = (polynomial(self.later, distance), polynomial(self.both, distance));
        let mut pose = *from;
        for row in 0..ROWS {
            pose[row] = (from[row] - to[row]).mul_sub_from(later, from[row] * both);
        }
        pose
    }
}

/// The square of the distance between two keys.
#[inline(always)]
pub(super) fn distance<V: Lanes, const ROWS: usize>(from: &[V; ROWS], to: &[V; ROWS]) -> V {
    let mut apart = *from;
    for row in 0..ROWS {
        apart[row] = from[row] - to[row];
    }
    dot(&apart, &apart)
}

/// [`slerp_series`](throng_formats::keys::slerp_series), in the square of the keys' distance, which
/// is −2 times its `x`.
#[inline(always)]
fn series<V: Lanes>(t: V) -> [V; 3] {
    let squared = t * t;
    let linear = t * squared.mul_add(V::splat(-1.0 / 6.0), V::splat(1.0 / 6.0));
    [t, linear, linear * squared.mul_add(V::splat(-0.05), V::splat(0.2))]
}

#[inline(always)]
fn polynomial<V: Lanes>([c0, c1, c2]: [V; 3], x: V) -> V {
    c2.mul_add(x, c1).mul_add(x, c0)
}
