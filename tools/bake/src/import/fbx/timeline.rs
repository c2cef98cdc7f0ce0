//! Choosing the moments at which a take is sampled.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use throng_formats::limits::MAX_CLIP_LENGTH;
use ufbx::{AnimCurve, ExtrapolationMode, Interpolation};

use crate::Time;

/// Keys this close throughout a take, in seconds, were sampled by the exporter. Their Euler angles
/// may flip from one to the next, so the way between them is better taken by slerp.
const DENSE: f64 = 1.0 / 19.5;
/// Wider gaps are filled at the lowest multiple of the frame rate that reaches this, in hertz.
const FILL_RATE: f64 = 59.0;
/// The plausible frame rates. For any other, gaps are filled as for the default.
const FRAME_RATES: RangeInclusive<f64> = 1.0..=240.0;
const DEFAULT_FRAME_RATE: f64 = 30.0;
/// A key within this share of a fill interval from a frame is meant to be on it.
const ON_FRAME: f64 = 0.001;

/// A time in the clip, and the file's time to evaluate for it. Two with one `time` make a jump.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub time: Time,
    pub seconds: f64,
}

struct Timeline {
    /// The file's times that the take covers.
    span: RangeInclusive<f64>,
    rate: f64,
    /// For each time in the clip, the file's times just before and at it.
    moments: BTreeMap<Time, [f64; 2]>,
}

/// The curves of an animated property that have keys.
pub(super) fn curves(property: &ufbx::AnimProp) -> impl Iterator<Item = &AnimCurve> {
    let curves = property.anim_value.curves.iter().filter_map(|curve| curve.as_deref());
    curves.filter(|curve| !curve.keyframes.is_empty())
}

/// The ends of a take, the keys of `curves`, both sides of each step, and enough moments between
/// sparse keys to follow a curve.
pub(super) fn moments(
    take: &ufbx::AnimStack,
    curves: &[&AnimCurve],
    frame_rate: f64,
) -> Result<Vec<Moment>, String> {
    let times = || curves.iter().flat_map(|curve| &curve.keyframes).map(|key| key.time);
    let keyed = times().reduce(f64::min).zip(times().reduce(f64::max));
    // Some exporters leave a take's range out.
    let (start, end) = match keyed {
        Some(keyed) if take.time_end <= take.time_begin => keyed,
        _ => (take.time_begin, take.time_end.max(take.time_begin)),
    };
    if !(0.0..=MAX_CLIP_LENGTH.as_secs_f64()).contains(&(end - start)) {
        return Err(format!("it lasts {}s; the limit is {MAX_CLIP_LENGTH:?}", end - start));
    }

    let frame_rate =
        if FRAME_RATES.contains(&frame_rate) { frame_rate } else { DEFAULT_FRAME_RATE };
    let rate = frame_rate * (FILL_RATE / frame_rate).ceil();
    let mut timeline = Timeline { span: start..=end, rate, moments: BTreeMap::new() };
    [start, end].into_iter().chain(times()).for_each(|seconds| timeline.add(seconds));
    let cycles = curves.iter().any(|curve| {
        let modes = [curve.pre_extrapolation.mode, curve.post_extrapolation.mode];
        modes != [ExtrapolationMode::Constant; 2]
    });
    if let Some((first, last)) = if cycles { Some((start, end)) } else { keyed } {
        timeline.fill(first..=last, frame_rate);
    }
    curves.iter().for_each(|curve| timeline.add_steps(curve));

    let sides = timeline.moments.into_iter().flat_map(|(time, [before, at])| {
        let before = (before != at).then_some(before);
        before.into_iter().chain([at]).map(move |seconds| Moment { time, seconds })
    });
    Ok(sides.collect())
}

impl Timeline {
    /// The clip's time for one of the file's, unless that is outside the take.
    fn time_of(&self, seconds: f64) -> Option<Time> {
        let intervals = (seconds - self.span.start()) * self.rate;
        let on_frame = (intervals - intervals.round()).abs() <= ON_FRAME;
        let elapsed = if on_frame { intervals.round() } else { intervals } / self.rate;
        Time::from_secs_f64(elapsed).filter(|_| self.span.contains(&seconds))
    }

    fn add(&mut self, seconds: f64) {
        if let Some(time) = self.time_of(seconds) {
            // Of keys that are meant to coincide, the last has all their steps behind it.
            let [_, at] = self.moments.get(&time).copied().unwrap_or([seconds; 2]);
            self.moments.insert(time, [at.max(seconds); 2]);
        }
    }

    /// Fills the wide gaps that lie in `moving`.
    fn fill(&mut self, moving: RangeInclusive<f64>, frame_rate: f64) {
        let known: Vec<f64> = self.moments.values().map(|&[_, at]| at).collect();
        let start = *self.span.start();
        let mean_gap = (self.span.end() - start) / known.len() as f64;
        let narrow =
            if mean_gap <= DENSE { DENSE } else { DENSE.min((1.0 + ON_FRAME) / frame_rate) };
        for gap in known.windows(2).filter(|gap| gap[1] - gap[0] > narrow) {
            let [from, to] = [gap[0].max(*moving.start()), gap[1].min(*moving.end())]
                .map(|seconds| (seconds - start) * self.rate);
            for interval in (from + ON_FRAME).ceil() as i64..=(to - ON_FRAME).floor() as i64 {
                self.add(start + interval as f64 / self.rate);
            }
        }
    }

    fn add_steps(&mut self, curve: &AnimCurve) {
        for pair in curve.keyframes.windows(2).filter(|pair| pair[0].value != pair[1].value) {
            match pair[0].interpolation {
                Interpolation::ConstantPrev => {
                    let time = self.time_of(pair[1].time).filter(|&time| time > Time::ZERO);
                    if let Some([before, _]) = time.and_then(|time| self.moments.get_mut(&time)) {
                        *before = before.min(pair[1].time.next_down());
                    }
                }
                // The key shows at its own time alone, and the next one straight after.
                Interpolation::ConstantNext if pair[0].time < *self.span.end() => {
                    if let Some(time) = self.time_of(pair[0].time) {
                        let after = self.moments[&time][1] + Time::from_units(1).as_secs_f64();
                        self.moments.entry(time + Time::from_units(1)).or_insert([after; 2]);
                    }
                }
                _ => {}
            }
        }
    }
}
