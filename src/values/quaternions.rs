//! Quaternion arithmetic that gives the same bits on every processor.

use wide::f32x4;

/// The dot product, summed in a fixed order.
#[inline]
fn dot(a: f32x4, b: f32x4) -> f32 {
    let [x, y, z, w] = (a * b).to_array();
    (x + y) + (z + w)
}

#[inline]
pub(super) fn normalized(rotation: f32x4) -> f32x4 {
    rotation / f32x4::splat(dot(rotation, rotation).sqrt())
}

/// Returns `rotation` or its negation, whichever is in the hemisphere of `sum`.
#[inline]
pub(super) fn towards(sum: f32x4, rotation: f32x4) -> f32x4 {
    if dot(sum, rotation) < 0.0 { -rotation } else { rotation }
}

pub(super) const IDENTITY: f32x4 = f32x4::from_array([0.0, 0.0, 0.0, 1.0]);

/// The product of two quaternions, in `f64`, which glam works out alike on every processor.
pub(super) fn product(a: f32x4, b: f32x4) -> f32x4 {
    let [a, b] = [a, b].map(|rotation| glam::DQuat::from_array(rotation.to_array().map(f64::from)));
    (a * b).as_quat().to_array().into()
}
