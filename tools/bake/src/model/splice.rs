//! Curves made of stretches of other curves, as a timeline's are.
//!
//! A stretch refers to its curve and is not cut from it, so an ease, a spline or a Bézier segment
//! that is interrupted half-way keeps its exact shape.

use std::ops::Range;

use super::{Curve, Interpolation, Keyable, Side};
use crate::Time;

const UNIT: Time = Time::from_units(1);

/// What a [spliced](Interpolation::Spliced) curve follows from each key to the next.
#[derive(Clone, Debug, PartialEq)]
pub struct Splices<T> {
    /// The source curves. None is spliced, or wraps.
    pub(super) curves: Vec<Curve<T>>,
    /// The stretch that starts at each key. `None` holds that key's value.
    pub(super) stretches: Vec<Option<Stretch>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stretch {
    curve: usize,
    /// The source curve's time at the key.
    from: Time,
    backwards: bool,
}

/// One pass over an action, which is backwards if `to` is before `from`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lap {
    /// When the lap begins, in the timeline.
    pub(crate) at: Time,
    pub(crate) from: Time,
    pub(crate) to: Time,
}

impl Lap {
    pub(crate) fn is_backwards(self) -> bool {
        self.to < self.from
    }

    /// The earliest and the latest of the action's times that the lap passes.
    pub(crate) fn bounds(self) -> (Time, Time) {
        (self.from.min(self.to), self.from.max(self.to))
    }

    /// The timeline's time when the lap passes a time of the action.
    pub(crate) fn when(self, time: Time) -> Time {
        self.at + if self.is_backwards() { self.from - time } else { time - self.from }
    }
}

impl Stretch {
    fn time_after(self, elapsed: Time) -> Time {
        if self.backwards { self.from - elapsed } else { self.from + elapsed }
    }
}

impl<T: Keyable> Splices<T> {
    pub(super) fn sample(&self, keys: &[(Time, T)], time: Time, side: Side) -> Option<T> {
        let arriving = side != Side::After && time > Time::ZERO;
        let begun = keys.partition_point(|key| key.0 < time || (key.0 == time && !arriving));
        let index = begun.checked_sub(1)?;
        let (start, held) = keys[index];
        let Some(stretch) = self.stretches.get(index)? else { return Some(held) };
        // Backwards, a key shows at its very time too, so the jump comes a unit later.
        let side = if stretch.backwards { Side::After } else { side };
        self.curves[stretch.curve].sample_plain(stretch.time_after(time - start), side)
    }

    /// Maps the times that `of` gives for each source curve to the spliced curve's own times.
    fn occurrences(&self, keys: &[(Time, T)], of: impl Fn(&Curve<T>) -> Vec<Time>) -> Vec<Time> {
        let mut times = Vec::from_iter(self.curves.iter().map(of));
        times.iter_mut().for_each(|times| times.sort());
        let mut shown = Vec::new();
        for (pair, stretch) in keys.windows(2).zip(&self.stretches) {
            let Some(stretch) = stretch else { continue };
            let to = stretch.time_after(pair[1].0 - pair[0].0);
            let lap = Lap { at: pair[0].0, from: stretch.from, to };
            let (curve, times, (low, high)) =
                (&self.curves[stretch.curve], &times[stretch.curve], lap.bounds());
            let passed = times[times.partition_point(|&time| time < low)..].iter();
            for &time in passed.take_while(|&&time| time <= high) {
                shown.push(lap.when(time));
                if stretch.backwards && curve.sample_plain(time, Side::Before) != curve.sample(time)
                {
                    shown.push(lap.when(time) + UNIT);
                }
            }
        }
        shown
    }
}

impl<T> Curve<T> {
    /// A spliced curve that gives nothing yet.
    pub(crate) fn unspliced() -> Self {
        let splices = Splices { curves: Vec::new(), stretches: Vec::new() };
        Self { wraps: false, ..Self::new([], Interpolation::Spliced(splices)) }
    }

    pub(crate) fn is_spliced(&self) -> bool {
        matches!(self.interpolation, Interpolation::Spliced(_))
    }

    /// The times at which a spliced curve leaves one stretch for another. Empty for other curves.
    pub(crate) fn cuts(&self) -> Vec<Time> {
        self.keys.iter().filter(|_| self.is_spliced()).map(|key| key.0).collect()
    }

    /// When a spliced curve that plays backwards at `time` stops doing so.
    pub(crate) fn backwards_until(&self, time: Time) -> Option<Time> {
        let Interpolation::Spliced(splices) = &self.interpolation else { return None };
        let index = self.keys.partition_point(|key| key.0 <= time).checked_sub(1)?;
        let stretches = splices.stretches.get(index..)?.iter();
        let backwards = stretches.take_while(|it| it.is_some_and(|it| it.backwards)).count();
        self.keys.get(index + backwards).filter(|_| backwards > 0).map(|key| key.0)
    }

    /// The curves that this one is spliced from, or else the curve itself.
    pub(crate) fn sources(&self) -> &[Self] {
        match &self.interpolation {
            Interpolation::Spliced(splices) => &splices.curves,
            _ => std::slice::from_ref(self),
        }
    }

    /// The most keys of the source curves that the stretches could pass.
    pub(crate) fn spliced_keys(&self) -> usize {
        let Interpolation::Spliced(splices) = &self.interpolation else { return 0 };
        let followed = splices.stretches.iter().flatten().map(|it| &splices.curves[it.curve]);
        followed.chain(&splices.curves).map(|curve| curve.keys.len()).sum()
    }
}

impl<T: Keyable> Curve<T> {
    /// Maps the times that `of` gives for each of the [sources](Self::sources) to this curve's
    /// times.
    pub(crate) fn times_of(&self, of: impl Fn(&Self) -> Vec<Time>) -> Vec<Time> {
        match &self.interpolation {
            Interpolation::Spliced(splices) => splices.occurrences(&self.keys, of),
            _ => of(self),
        }
    }

    /// The first key of the source curve that plays at `time`. In a trimmed clip, that is the value
    /// with which the whole take began.
    pub(crate) fn first_value_at(&self, time: Time) -> Option<T> {
        let followed = match &self.interpolation {
            Interpolation::Spliced(splices) => {
                let index = self.keys.partition_point(|key| key.0 <= time).checked_sub(1)?;
                &splices.curves[(*splices.stretches.get(index)?)?.curve]
            }
            _ => self,
        };
        followed.keys.first().map(|key| key.1.normalized())
    }

    /// Converts a curve that does not wrap to a spliced one, which gives nothing before `start`.
    pub(crate) fn into_spliced(self, start: Time) -> Self {
        if self.is_spliced() {
            return self;
        }
        let Some(value) = self.sample(start) else { return Self::unspliced() };
        let stretch = Stretch { curve: 0, from: start, backwards: false };
        let splices = Splices { curves: vec![self], stretches: vec![Some(stretch)] };
        Self { wraps: false, ..Self::new([(start, value)], Interpolation::Spliced(splices)) }
    }

    /// Straight lines through each run of keys, with a [cut](Self::cuts) at the start of each run
    /// but the first. No run is empty.
    pub(crate) fn joined(runs: impl IntoIterator<Item = Vec<(Time, T)>>) -> Self {
        let mut curves = Vec::from_iter(runs.into_iter().map(Self::linear));
        if curves.len() == 1 {
            return curves.remove(0);
        }
        let mut joined = Self::unspliced();
        for curve in curves {
            let (from, to) = (curve.keys[0].0, curve.keys[curve.segments()].0);
            let source = Self { wraps: false, ..curve }.into_spliced(from);
            joined.splice(&source, &[Lap { at: from, from, to }]);
        }
        joined
    }

    /// Has `source` take over, from when its laps first give a value. Whenever it gives none after
    /// that, and after the last lap, its latest value holds. Both curves must be spliced.
    pub(crate) fn splice(&mut self, source: &Self, laps: &[Lap]) {
        let (Interpolation::Spliced(ours), Interpolation::Spliced(theirs)) =
            (&mut self.interpolation, &source.interpolation)
        else {
            unreachable!("a timeline splices every curve before it is placed");
        };
        let first_curve = ours.curves.len();
        ours.curves.extend_from_slice(&theirs.curves);

        for &lap in laps {
            let mut begin = |time: Time, stretch: Option<Stretch>| {
                let Some(value) = source.sample(time) else { return };
                let kept = self.keys.partition_point(|key| key.0 < lap.when(time));
                self.keys.splice(kept.., [(lap.when(time), value)]);
                ours.stretches.splice(kept.., [stretch]);
            };
            let mut last = None;
            for (index, Range { start, end }) in source.stretches_in(lap) {
                let (enters, leaves) = if lap.is_backwards() { (end, start) } else { (start, end) };
                let stretch = theirs.stretches[index].map(|stretch| Stretch {
                    curve: first_curve + stretch.curve,
                    from: stretch.time_after(enters - source.keys[index].0),
                    backwards: stretch.backwards != lap.is_backwards(),
                });
                begin(enters, stretch);
                last = Some(leaves);
            }
            last.into_iter().for_each(|time| begin(time, None));
        }
    }

    /// Each stretch that a lap passes, in that order, with the earliest and latest time passed.
    fn stretches_in(&self, lap: Lap) -> Vec<(usize, Range<Time>)> {
        let (low, high) = lap.bounds();
        let passed = self.keys.iter().enumerate().map(|(index, key)| {
            let last = self.keys.get(index + 1).map_or(high, |next| next.0 - UNIT);
            (index, key.0.max(low)..last.min(high))
        });
        let mut passed = Vec::from_iter(passed.filter(|(_, times)| times.start <= times.end));
        if lap.is_backwards() {
            passed.reverse();
        }
        passed
    }
}
