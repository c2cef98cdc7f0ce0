//! The two shapes that all motion is drawn with: a wave and a spline.

use std::f64::consts::TAU;

/// Pairs of a time and a value, in order of time.
pub type Keys = [(f64, f64)];

/// Swings between 1 and -1 once per unit of `phase`, and is 1 at `peak`.
pub fn wave(phase: f64, peak: f64) -> f64 {
    ((phase - peak) * TAU).cos()
}

/// A smooth curve through two or more keys, which eases out of the first and into the last.
///
/// The curve never overshoots, so it is exactly still between equal keys: that is what plants a
/// foot.
pub fn spline(time: f64, keys: &Keys) -> f64 {
    let next = keys.partition_point(|key| key.0 <= time).clamp(1, keys.len() - 1);
    let ((start, from), (end, to)) = (keys[next - 1], keys[next]);
    let u = ((time - start) / (end - start)).clamp(0.0, 1.0);
    let v = 1.0 - u;
    let bend = slope(keys, next - 1) * v - slope(keys, next) * u;
    from + (to - from) * u * u * (1.0 + 2.0 * v) + bend * u * v * (end - start)
}

/// The harmonic mean of the slopes on either side of a key, or level at an end or a turn.
fn slope(keys: &Keys, key: usize) -> f64 {
    if key == 0 || key == keys.len() - 1 {
        return 0.0;
    }
    let [before, after] =
        [key - 1, key].map(|at| (keys[at + 1].1 - keys[at].1) / (keys[at + 1].0 - keys[at].0));
    if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 }
}
