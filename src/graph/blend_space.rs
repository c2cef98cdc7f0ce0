//! Weights in a one-dimensional blend space.

use throng_formats::graphs::Point;

/// The clips on either side of `position`, each with its weight. Beyond the ends, or right on a
/// point, the second has none.
#[inline]
pub(super) fn neighbours(points: &[Point], position: f32) -> [(u32, f32); 2] {
    let after = points.iter().filter(|point| point.at <= position).count();
    let (low, high) = (points[after.saturating_sub(1)], points[after.min(points.len() - 1)]);
    let share = if low.at < high.at { (position - low.at) / (high.at - low.at) } else { 0.0 };
    [(low.clip, 1.0 - share), (high.clip, share)]
}
