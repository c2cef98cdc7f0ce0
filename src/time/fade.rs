//! The weights of fades.

use throng_formats::Time;
use throng_formats::ease::Ease;
use throng_formats::limits::MAX_FADING;

/// The weight that either end of a fade counts as, and the least at which keys fire by default.
pub(crate) const LEAST_WEIGHT: f32 = 0.000_01;

/// How far a fade's curve can take its weight below 0 or above 1.
const MAX_OVERSHOOT: f32 = 100.0;

/// What fades out when a fade that has reached `incoming` is interrupted. `shares` are those of the
/// sources that were fading out already.
///
/// Returns the indices of the sources that are kept, oldest first, with the one that was fading in
/// as [`MAX_FADING`]; and their new shares. If there are too many, the lightest goes.
pub(crate) fn interrupt(
    shares: [f32; MAX_FADING],
    incoming: f32,
) -> (impl Iterator<Item = usize>, [f32; MAX_FADING]) {
    let incoming = incoming.clamp(0.0, 1.0);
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

/// A fade from 0 to 1.
#[derive(Clone, Copy)]
pub(crate) struct Ramp<'a> {
    pub(crate) curve: &'a Ease,
    pub(crate) duration: Time,
    /// Whether it follows its curve below 0 and above 1.
    pub(crate) overshoots: bool,
}

impl Ramp<'_> {
    pub(crate) fn linear(duration: Time) -> Self {
        Self { curve: &Ease::Linear, duration, overshoots: false }
    }

    /// Its value after so many time units.
    #[inline]
    pub(crate) fn at(self, elapsed: i64) -> f32 {
        if elapsed >= self.duration.units() {
            return 1.0;
        }
        let linear = elapsed as f64 / self.duration.units() as f64;
        if matches!(self.curve, Ease::Linear) {
            return linear.max(0.0) as f32;
        }
        let beyond = if self.overshoots { MAX_OVERSHOOT } else { 0.0 };
        // Unlike `clamp`, this turns NaN into a number.
        (0.0 - beyond).max(self.curve.apply(linear) as f32).min(1.0 + beyond)
    }
}

/// The weight of an overlay, such as a montage or a one-shot, that fades in and later out.
#[derive(Clone, Copy)]
pub(crate) struct Envelope<'a> {
    pub(crate) fade_in: Ramp<'a>,
    /// It is over just as the overlay's clip is.
    pub(crate) fade_out: Ramp<'a>,
}

/// An early fade-out that the game asked for.
#[derive(Clone, Copy)]
pub(crate) struct Stop {
    /// The weight that the overlay had then.
    pub(crate) from: f32,
    pub(crate) elapsed: i64,
    pub(crate) duration: Time,
}

impl Envelope<'_> {
    /// The weight after `elapsed` units, with `remaining` to go if the overlay ever ends.
    pub(crate) fn weight(self, elapsed: i64, remaining: Option<i64>, stop: Option<Stop>) -> f32 {
        let (Self { fade_in, fade_out }, duration) = (self, self.fade_out.duration.units());
        let entering = (elapsed < fade_in.duration.units()).then(|| fade_in.at(elapsed));
        let ending = remaining
            .filter(|&left| duration > 0 && left < duration)
            .map(|left| 1.0 - fade_out.at(duration - left.max(0)));
        let stopping = stop.map(|Stop { from, elapsed, duration }| {
            from * (1.0 - Ramp { duration, ..fade_out }.at(elapsed))
        });
        [entering, ending, stopping].into_iter().flatten().reduce(f32::min).unwrap_or(1.0)
    }
}
