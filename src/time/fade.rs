//! The weights of fades.

use throng_formats::Time;
use throng_formats::ease::Ease;
use throng_formats::limits::MAX_FADING;

/// The weight that either end of a fade counts as, and the least at which keys fire by default.
pub(crate) const LEAST_WEIGHT: f32 = 0.000_01;

/// What fades out when a fade that has reached `incoming` is interrupted. `shares` are those of the
/// sources that were fading out already.
///
/// Returns the indices of the sources that are kept, oldest first, with the one that was fading in
/// as [`MAX_FADING`]; and their new shares. If there are too many, the lightest goes.
pub(crate) fn interrupt(
    shares: [f32; MAX_FADING],
    incoming: f32,
) -> (impl Iterator<Item = usize>, [f32; MAX_FADING]) {
    let mut weights: [f32; MAX_FADING + 1] = std::array::from_fn(|index| {
        shares.get(index).map_or(incoming, |share| share * (1.0 - incoming))
    });
    // Where there is room, this finds one that has no weight as it is.
    let lightest = (0..weights.len()).min_by(|&a, &b| weights[a].total_cmp(&weights[b]));
    weights[lightest.unwrap_or(0)] = 0.0;

    let (kept, total) = (
        (0..weights.len()).filter(move |&index| weights[index] > 0.0),
        weights.iter().sum::<f32>(),
    );
    let mut shares = [0.0; MAX_FADING];
    std::iter::zip(&mut shares, kept.clone())
        .for_each(|(share, index)| *share = weights[index] / total);
    (kept, shares)
}

/// Makes shares sum to one again, after some have gone.
pub(crate) fn share_out(shares: &mut [f32; MAX_FADING]) {
    let total = shares.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    shares.iter_mut().for_each(|share| *share /= total);
}

/// The weight for a source's events. It has no weight only at an end of its fade, where the keys
/// that it starts or ends on must still fire.
#[inline]
pub(crate) fn event_weight(weight: f32) -> f32 {
    if weight == 0.0 { LEAST_WEIGHT } else { weight }
}

/// How far a fade has got, from 0 to 1.
#[inline]
pub(crate) fn progress(curve: &Ease, elapsed: i64, duration: Time) -> f32 {
    if elapsed >= duration.units() {
        return 1.0;
    }
    let linear = elapsed as f64 / duration.units() as f64;
    let eased = if matches!(curve, Ease::Linear) { linear } else { curve.apply(linear) };
    // Unlike `clamp`, this turns NaN into a number.
    0.0_f32.max(eased as f32).min(1.0)
}
