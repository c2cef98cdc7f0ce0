//! Finds the moments between two frames at which a scale is close to zero.
//!
//! The skin is measured at a fixed distance in model space, so as a joint shrinks the same error
//! in its channels counts for more and more. Checks spread evenly in time would miss that peak.

use glam::DVec3;

use crate::error_metric::COLLAPSED;
use crate::model::Model;

/// The number of halvings after which `f32` cannot tell a scale from zero.
const MAX_HALVINGS: i32 = f32::MANTISSA_DIGITS as i32;

/// The times, in units from the start of a `span`, at which a scale has halved again on its way to
/// or from zero. Each item of `ends` is one joint's scale at either end. Most spans have none.
pub(super) fn times(model: &Model, ends: impl Iterator<Item = [DVec3; 2]>, span: i64) -> Vec<i64> {
    let mut times = Vec::new();
    for (joint, [from, to]) in model.joints.iter().zip(ends).filter(|(_, [from, to])| from != to) {
        let collapsed = COLLAPSED * joint.rest.scale.abs().max_element();
        let fractions = (0..3).flat_map(|axis| halvings(from[axis], to[axis], collapsed));
        times.extend(fractions.map(|fraction| (fraction * span as f64) as i64));
    }
    times.retain(|&time| 0 < time && time < span);
    times.sort_unstable();
    times.dedup();
    times
}

/// The fractions of the way at which the value is a half of its larger end, a quarter, and so on,
/// on either side of zero, until it is well below `collapsed`.
fn halvings(from: f64, to: f64, collapsed: f64) -> impl Iterator<Item = f64> {
    let larger = from.abs().max(to.abs());
    let nearest_zero = 0.0_f64.clamp(from.min(to), from.max(to)).abs();
    (1..=MAX_HALVINGS)
        .map(move |halvings| larger / f64::from(1 << halvings))
        .take_while(move |&level| level > nearest_zero.max(collapsed / 4.0))
        .flat_map(move |level| [level, -level].map(|level| (level - from) / (to - from)))
}
