//! Vectors, rotations and frames, with one instance in each lane.
//!
//! Nothing here guards against a length of zero. That gives NaN, which is dropped when it comes
//! to be [applied](super::locals::Locals::turn).

use std::ops::{Add, Mul, Sub};

use crate::pose::hierarchy::{Matrix, splat};
use crate::pose::rows::{dot, resized};
use crate::simd::Lanes;

/// A unit quaternion.
pub(super) type Rotation<V> = [V; 4];

#[derive(Clone, Copy)]
pub(super) struct Vector<V>(pub(super) [V; 3]);

impl<V: Lanes> Vector<V> {
    #[inline(always)]
    pub(super) fn splat(vector: glam::Vec3) -> Self {
        Self(splat(&vector.to_array()))
    }

    #[inline(always)]
    pub(super) fn dot(self, other: Self) -> V {
        dot(&self.0, &other.0)
    }

    #[inline(always)]
    pub(super) fn length(self) -> V {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub(super) fn unit(self) -> Self {
        Self(resized(self.0, 1.0))
    }

    #[inline(always)]
    pub(super) fn cross(self, Self([x, y, z]): Self) -> Self {
        let [a, b, c] = self.0;
        Self([b * z - c * y, c * x - a * z, a * y - b * x])
    }

    /// The vector after a rotation.
    #[inline(always)]
    pub(super) fn turned(self, [x, y, z, w]: Rotation<V>) -> Self {
        let across = Self([x, y, z]).cross(self) * V::splat(2.0);
        self + across * w + Self([x, y, z]).cross(across)
    }

    #[inline(always)]
    pub(super) fn with(self, w: V) -> [V; 4] {
        [self.0[0], self.0[1], self.0[2], w]
    }
}

impl<V: Lanes> Add for Vector<V> {
    type Output = Self;

    #[inline(always)]
    fn add(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] + x, self.0[1] + y, self.0[2] + z])
    }
}

impl<V: Lanes> Sub for Vector<V> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] - x, self.0[1] - y, self.0[2] - z])
    }
}

impl<V: Lanes> Mul<V> for Vector<V> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: V) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}

#[inline(always)]
pub(super) fn least<V: Lanes>(a: V, b: V) -> V {
    (b - a).if_positive(a, b)
}

#[inline(always)]
pub(super) fn greatest<V: Lanes>(a: V, b: V) -> V {
    (a - b).if_positive(a, b)
}

/// [`Lanes::if_positive`], for several numbers at once.
#[inline(always)]
pub(super) fn choose<V: Lanes, const N: usize>(
    test: V,
    mut then: [V; N],
    otherwise: [V; N],
) -> [V; N] {
    for index in 0..N {
        then[index] = test.if_positive(then[index], otherwise[index]);
    }
    then
}

/// Each slot's numbers in its lane, and zeros in the spare lanes.
#[inline(always)]
pub(super) fn per_lane<V: Lanes, const N: usize>(
    slots: &[usize],
    of: impl Fn(usize) -> [f32; N],
) -> [V; N] {
    let mut rows = [V::zeroed(); N];
    let numbers: &mut [f32] = bytemuck::cast_slice_mut(&mut rows);
    for (lane, &slot) in (0..V::LANES).zip(slots) {
        for (row, number) in of(slot).into_iter().enumerate() {
            numbers[row * V::LANES + lane] = number;
        }
    }
    rows
}

/// The shortest turn from one unit vector to another. If they are opposite, it is `about` this axis.
#[inline(always)]
pub(super) fn arc<V: Lanes>(from: Vector<V>, to: Vector<V>, about: Vector<V>) -> Rotation<V> {
    // By way of their sum, which keeps its precision when they are nearly opposite.
    let between = from + to;
    let w = between.dot(between) * V::splat(0.5);
    resized(choose(V::splat(1e-11) - w, about.with(V::zeroed()), from.cross(between).with(w)), 1.0)
}

/// An affine transform.
#[derive(Clone, Copy)]
pub(super) struct Frame<V>(pub(super) Matrix<V>);

impl<V: Lanes> Frame<V> {
    /// A translation.
    #[inline(always)]
    pub(super) fn at(Vector([x, y, z]): Vector<V>) -> Self {
        let (zero, one) = (V::zeroed(), V::splat(1.0));
        Self([[one, zero, zero, x], [zero, one, zero, y], [zero, zero, one, z]])
    }

    #[inline(always)]
    pub(super) fn origin(&self) -> Vector<V> {
        self.column(3)
    }

    #[inline(always)]
    pub(super) fn direction(&self, Vector([x, y, z]): Vector<V>) -> Vector<V> {
        self.column(0) * x + self.column(1) * y + self.column(2) * z
    }

    /// The inverse of [`direction`](Self::direction).
    #[inline(always)]
    pub(super) fn local_direction(&self, direction: Vector<V>) -> Vector<V> {
        let determinant = self.column(0).dot(self.column(1).cross(self.column(2)));
        self.adjugate(direction) * (V::splat(1.0) / determinant)
    }

    /// Brings a point from the parent's coordinates into the frame's own.
    #[inline(always)]
    pub(super) fn local_point(&self, point: Vector<V>) -> Vector<V> {
        self.local_direction(point - self.origin())
    }

    /// The inverse of a rotation in the parent's axes, in the frame's own. Exact for a uniform scale.
    #[inline(always)]
    pub(super) fn local_inverse(&self, [x, y, z, w]: Rotation<V>) -> Rotation<V> {
        let (outside, zero) = (Vector([x, y, z]), V::zeroed());
        let inside = self.adjugate(outside);
        let factor = zero - outside.length() / inside.length();
        (inside * inside.dot(inside).if_positive(factor, zero)).with(w)
    }

    #[inline(always)]
    fn adjugate(&self, vector: Vector<V>) -> Vector<V> {
        let (x, y, z) = (self.column(0), self.column(1), self.column(2));
        Vector([y.cross(z).dot(vector), z.cross(x).dot(vector), x.cross(y).dot(vector)])
    }

    #[inline(always)]
    fn column(&self, index: usize) -> Vector<V> {
        Vector([self.0[0][index], self.0[1][index], self.0[2][index]])
    }
}
