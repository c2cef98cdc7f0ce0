//! The value of a curve at any time.

use glam::DVec4;
use throng_formats::ease::bezier_weights;

use super::{Clip, Curve, Interpolation, Keyable, Tangents};
use crate::{Ease, LoopMode, Time};

/// Which side of a jump to take, when sampling at its very time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Side {
    Before,
    /// After any jump of the curve that a spliced one is following, but before it leaves that.
    Outgoing,
    After,
}

impl<T: Keyable> Curve<T> {
    /// The value at `time`, ignoring loops. `None` if the curve has no value then.
    pub fn sample(&self, time: Time) -> Option<T> {
        self.sample_plain(time, Side::After)
    }

    pub(super) fn sample_plain(&self, time: Time, side: Side) -> Option<T> {
        Repeated { curve: self, period: None }.sample(time, side)
    }

    /// The value at a time in `clip`, across whose seam the curve may wrap.
    pub fn sample_in(&self, clip: &Clip, time: Time) -> Option<T> {
        self.sample_side(clip, time, Side::After)
    }

    pub(crate) fn sample_side(&self, clip: &Clip, time: Time, side: Side) -> Option<T> {
        Repeated { curve: self, period: self.period_in(clip) }.sample(time, side)
    }

    /// The clip's length, if the curve wraps across its seam.
    fn period_in(&self, clip: &Clip) -> Option<Time> {
        let (first, last) = (self.keys.first()?.0, self.keys.last()?.0);
        let inside = Time::ZERO <= first && first < last && last <= clip.length;
        let loops = self.wraps && !self.is_spliced() && clip.loop_mode == LoopMode::Linear;
        (loops && inside).then_some(clip.length)
    }

    /// A curve that does not wrap, and yet has the values that this one has in `clip`.
    pub(crate) fn unwrapped(&self, clip: &Clip) -> Self {
        let Some(period) = self.period_in(clip) else {
            return Self { wraps: false, ..self.clone() };
        };
        let repeated = Repeated { curve: self, period: Some(period) };
        // The neighbouring cycles lend a key each, unless the clip has its own at that end.
        let count = self.keys.len() as isize;
        let first = if self.keys[0].0 > Time::ZERO { -1 } else { 0 };
        let last = if self.keys[self.segments()].0 < period { count } else { count - 1 };
        let mut keys: Vec<_> =
            (first..=last).filter_map(|position| repeated.key(position)).collect();

        let interpolation = match &self.interpolation {
            // Its slopes depend on keys further round the loop, so they are written out.
            Interpolation::Cubic => {
                let mut previous = keys[0].value;
                let tangents = keys.iter_mut().zip(first..).map(|(key, position)| {
                    key.value = key.value.normalized().aligned(previous);
                    previous = key.value;
                    let slope = repeated.slope(position, key.value);
                    Tangents { incoming: slope, outgoing: slope }
                });
                Interpolation::Spline(tangents.collect())
            }
            Interpolation::Spline(tangents) => Interpolation::Spline(entries_of(&keys, tangents)),
            Interpolation::Bezier(handles) => Interpolation::Bezier(entries_of(&keys, handles)),
            other => other.clone(),
        };
        let starts = keys[..keys.len() - 1].iter();
        let eases = starts.map(|key| self.eases.get(key.index).cloned().unwrap_or(Ease::Linear));
        let (eases, keys) =
            (eases.collect(), keys.iter().map(|key| (key.time, key.value)).collect());
        Self { keys, interpolation, eases, wraps: false }
    }

    /// The times at which the curve may jump or turn a corner, in any order.
    pub(crate) fn corners(&self) -> Vec<Time> {
        [self.cuts(), self.times_of(Self::own_corners)].concat()
    }

    fn own_corners(&self) -> Vec<Time> {
        let of_eases = self.keys.windows(2).zip(&self.eases).flat_map(|(pair, ease)| {
            let (start, span) = (pair[0].0, (pair[1].0 - pair[0].0).units() as f64);
            ease.corners()
                .into_iter()
                .map(move |u| start + Time::from_units((u * span).ceil() as i64))
        });
        self.keys.iter().map(|key| key.0).chain(of_eases).collect()
    }
}

/// A curve whose keys, if it has a period, go on for ever in both directions.
struct Repeated<'a, T> {
    curve: &'a Curve<T>,
    period: Option<Time>,
}

#[derive(Clone, Copy)]
struct Key<T> {
    /// The key's index in the curve.
    index: usize,
    /// The repetition that the key is in. Zero is the clip itself.
    cycle: isize,
    time: Time,
    value: T,
}

impl<T: Keyable> Repeated<'_, T> {
    fn key(&self, position: isize) -> Option<Key<T>> {
        let count = self.curve.keys.len() as isize;
        let (cycle, index) = match position {
            _ if (0..count).contains(&position) => (0, position as usize),
            _ => (position.checked_div_euclid(count)?, position.rem_euclid(count) as usize),
        };
        let shift = if cycle == 0 { Time::ZERO } else { self.period? * cycle as i64 };
        let (time, value) = self.curve.keys[index];
        Some(Key { index, cycle, time: time + shift, value })
    }

    fn sample(&self, time: Time, side: Side) -> Option<T> {
        if let Interpolation::Spliced(splices) = &self.curve.interpolation {
            return splices.sample(&self.curve.keys, time, side);
        }
        let time = self.period.map_or(time, |period| time.clamp(Time::ZERO, period));
        let passed = |key: &(Time, T)| key.0 < time || (key.0 == time && side != Side::Before);
        let next = self.curve.keys.partition_point(passed) as isize;
        let (from, to) = match (self.key(next - 1), self.key(next)) {
            (Some(from), Some(to)) if from.time < to.time => (from, to),
            // Beyond the keys, or on a seam of no length, the clip's own key shows.
            (from, to) => return Some(if next == 0 { to } else { from }?.value.normalized()),
        };

        let ease = self.curve.eases.get(from.index).unwrap_or(&Ease::Linear);
        let holds = matches!(self.curve.interpolation, Interpolation::Step) || *ease == Ease::Step;
        if time == to.time && !(holds && side == Side::Before) {
            return Some(to.value.normalized());
        }
        if time == from.time || holds {
            return Some(from.value.normalized());
        }

        let span = to.time - from.time;
        let u = ease.apply((time - from.time).units() as f64 / span.units() as f64);
        let seconds = span.as_secs_f64();
        Some(match &self.curve.interpolation {
            Interpolation::Step | Interpolation::Linear | Interpolation::Spliced(_) => {
                from.value.interpolate(to.value, u)
            }
            Interpolation::Cubic => {
                let start = from.value.normalized();
                let end = to.value.normalized().aligned(start);
                let slopes = [self.slope(next - 1, start), self.slope(next, end)];
                hermite([start, end], slopes.map(|slope| slope * seconds), u)
            }
            Interpolation::Spline(tangents) => {
                let slopes = [tangents.get(from.index)?.outgoing, tangents.get(to.index)?.incoming];
                hermite([from.value, to.value], slopes.map(|slope| slope * seconds), u)
            }
            Interpolation::Bezier(handles) => {
                let (leaving, arriving) =
                    (handles.get(from.index)?.outgoing, handles.get(to.index)?.incoming);
                let [_, first, second, end] =
                    bezier_weights(leaving.0 / seconds, 1.0 + arriving.0 / seconds, u);
                let chord = (to.value - from.value) * (second + end);
                (from.value + chord + leaving.1 * first + arriving.1 * second).normalized()
            }
        })
    }

    /// The slope of the parabola through a key, written as `value`, and its two neighbours.
    fn slope(&self, position: isize, value: T) -> T {
        let Some(((before, arriving), (after, leaving))) =
            self.chord(position, -1, value).zip(self.chord(position, 1, value))
        else {
            return T::narrow(DVec4::ZERO);
        };
        (arriving * after + leaving * before) * (before + after).recip()
    }

    /// The duration and the straight-line slope of the segment on one side of a key.
    fn chord(&self, position: isize, direction: isize, value: T) -> Option<(f64, T)> {
        let (mut near, mut far) = (self.key(position)?, self.key(position + direction)?);
        // Keys at both ends of a loop are one moment, so the segment is the one beyond.
        if near.time == far.time && near.cycle != far.cycle {
            (near, far) = (far, self.key(position + 2 * direction)?);
        }
        let seconds = (far.time - near.time).as_secs_f64();
        let start = near.value.normalized().aligned(value);
        let rise = far.value.normalized().aligned(start) - start;
        (seconds != 0.0).then(|| (seconds.abs(), rise * seconds.recip()))
    }
}

/// For each of `keys`, its entry in a list that goes with the curve's own keys.
fn entries_of<T, E: Copy>(keys: &[Key<T>], entries: &[E]) -> Vec<E> {
    keys.iter().filter_map(|key| entries.get(key.index).copied()).collect()
}

/// Evaluates a Hermite segment at `u`. The slopes are per whole segment.
fn hermite<T: Keyable>([from, to]: [T; 2], [leaving, arriving]: [T; 2], u: f64) -> T {
    let v = 1.0 - u;
    let chord = (to - from) * (u * u * (1.0 + 2.0 * v));
    (from + chord + leaving * (v * v * u) - arriving * (u * u * v)).normalized()
}
