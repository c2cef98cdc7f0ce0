//! Playing a clip on another timeline.

use std::collections::BTreeSet;

use glam::DVec3;

use crate::Time;
use crate::model::{
    Clip, Curve, Event, EventKind, Interpolation, Keyable, Model, Side, SubAnimation, Track,
    ValueCurve, with_curve,
};

/// The number of straight pieces that stand in for a curved segment.
const PIECES: i64 = 64;

/// The stretch of a clip that a timeline shows.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    /// The clip's time, in seconds, when the timeline's is zero.
    pub start: f64,
    /// How much of the clip's time passes in a second. Above zero.
    pub rate: f64,
    /// The timeline's length.
    pub length: Time,
    /// Whether the clip goes round again past its ends, rather than holding.
    pub repeats: bool,
}

impl Window {
    /// About how many keys [`retime`] would make, at most.
    pub(crate) fn most_keys(self, clip: &Clip) -> usize {
        fn samples<T: Keyable>(curve: &Curve<T>) -> usize {
            (curve.keys.len() + 1) * pieces(curve) as usize
        }
        let on_rig = clip.tracks.iter().map(|track| match track {
            Track::Translation(_, curve) | Track::Scale(_, curve) => samples(curve),
            Track::Rotation(_, curve) => samples(curve),
            Track::MorphWeight { curve, .. } => samples(curve),
        });
        let on_values =
            clip.values.iter().map(|track| with_curve!(&track.curve, it => samples(it)));
        let events = clip.events.len() + clip.links.sub_animations.len();
        (on_rig.chain(on_values).sum::<usize>() + events)
            * Timeline::new(clip, self).cycles as usize
    }
}

/// A copy of `clip`, which must have a length, as `window` shows it. The `root` joint goes on from
/// where each cycle leaves it, so that a seam inside the window makes no jump in root motion.
pub(crate) fn retime(model: &Model, clip: &Clip, window: Window, root: Option<usize>) -> Clip {
    let timeline = Timeline::new(clip, window);
    let mut copy = Clip { length: window.length, markers: Vec::new(), ..clip.clone() };
    let [first, last] = [Time::ZERO, clip.length]
        .map(|time| root.map(|root| model.sample(clip, time).joints[root]));
    let stride = first.zip(last).map(|(first, last)| {
        let turn = last.rotation * first.rotation.conjugate();
        (turn, last.translation - turn * first.translation)
    });
    for track in &mut copy.tracks {
        match (track, stride) {
            (Track::Translation(joint, curve), Some((turn, shift))) if Some(*joint) == root => {
                timeline.resample(curve, |position: DVec3| turn * position + shift);
            }
            (Track::Rotation(joint, curve), Some((turn, _))) if Some(*joint) == root => {
                timeline.resample(curve, |rotation| turn * rotation);
            }
            (Track::Translation(_, curve) | Track::Scale(_, curve), _) => {
                timeline.resample(curve, |it| it)
            }
            (Track::Rotation(_, curve), _) => timeline.resample(curve, |it| it),
            (Track::MorphWeight { curve, .. }, _) => timeline.resample(curve, |it| it),
        }
    }
    for track in &mut copy.values {
        with_curve!(&mut track.curve, curve => {
            if track.discrete {
                curve.interpolation = Interpolation::Step;
            }
            timeline.resample(curve, |it| it);
        });
        if let ValueCurve::Bool(curve)
        | ValueCurve::Int(curve)
        | ValueCurve::SpriteFrame { curve, .. } = &mut track.curve
        {
            curve.keys.iter_mut().for_each(|key| key.1 = key.1.round());
        }
    }

    copy.events = Vec::from_iter(clip.events.iter().flat_map(|event| timeline.events(event)));
    let played = clip.links.sub_animations.iter().flat_map(|key| {
        timeline.occurrences(key.time).map(|time| SubAnimation { time, ..key.clone() })
    });
    copy.links.sub_animations = played.collect();
    copy
}

struct Timeline<'a> {
    clip: &'a Clip,
    window: Window,
    /// How many cycles of the clip the window touches.
    cycles: i64,
}

impl<'a> Timeline<'a> {
    fn new(clip: &'a Clip, mut window: Window) -> Self {
        let (period, mut cycles) = (clip.length.as_secs_f64(), 1);
        if window.repeats {
            window.start = window.start.rem_euclid(period);
            let end = window.start + window.length.as_secs_f64() * window.rate;
            cycles = (end / period).ceil() as i64;
        }
        Self { clip, window, cycles }
    }

    /// When the timeline shows a time of one cycle, which may be outside the window.
    fn when(&self, cycle: i64, time: Time) -> Time {
        let seconds = (self.clip.length * cycle + time).as_secs_f64() - self.window.start;
        Time::from_units((seconds / self.window.rate * Time::UNITS_PER_SECOND as f64).round() as i64)
    }

    /// The time of one cycle that the timeline shows at `time`, or else the nearer end.
    fn shown(&self, cycle: i64, time: Time) -> Time {
        let seconds = self.window.start + time.as_secs_f64() * self.window.rate;
        let within = (seconds - (self.clip.length * cycle).as_secs_f64()).max(0.0);
        Time::from_secs_f64(within).map_or(self.clip.length, |time| time.min(self.clip.length))
    }

    /// Every time in the window that shows a time of the clip. The end of a loop is its start.
    fn occurrences(&self, time: Time) -> impl Iterator<Item = Time> {
        let Window { length, repeats, .. } = self.window;
        let inside = move |at: &Time| {
            *at >= Time::ZERO
                && (*at < length || (*at == length && (!repeats || time == self.clip.length)))
        };
        (0..self.cycles).map(move |cycle| self.when(cycle, time)).filter(inside)
    }

    /// An event's occurrences in the window. A span is cut at the window's end, and is lost if it
    /// starts before the window.
    fn events(&self, event: &Event) -> impl Iterator<Item = Event> {
        self.occurrences(event.time).filter_map(move |time| {
            let mut kind = event.kind;
            if let EventKind::Span { end } = &mut kind {
                let lasts = (*end - event.time).units() as f64 / self.window.rate;
                *end = time + Time::from_units(lasts as i64).min(self.window.length - time);
                (*end > time).then_some(())?;
            }
            Some(Event { time, kind, ..event.clone() })
        })
    }

    /// Resamples a curve over the window. `next_cycle` takes a value to what it is a cycle later.
    fn resample<T: Keyable>(&self, curve: &mut Curve<T>, next_cycle: impl Fn(T) -> T) {
        let (length, samples) = (self.window.length, self.sample_times(curve));
        let mut keys: Vec<(Time, T)> = Vec::new();
        for cycle in 0..self.cycles {
            let inside = samples.iter().map(|&time| (self.when(cycle, time), time));
            let inside = inside.filter(|(at, _)| (Time::ZERO..=length).contains(at));
            let first = (cycle == 0).then(|| (Time::ZERO, self.shown(cycle, Time::ZERO)));
            let last = (cycle + 1 == self.cycles).then(|| (length, self.shown(cycle, length)));
            for (at, time) in first.into_iter().chain(inside).chain(last) {
                for side in [Side::Before, Side::After] {
                    let value = curve.sample_side(self.clip, time, side);
                    keys.extend(
                        value.map(|value| (at, (0..cycle).fold(value, |it, _| next_cycle(it)))),
                    );
                }
            }
        }
        // Of the keys at one time, only the first and the last show.
        let mut shown: Vec<(Time, T)> = Vec::new();
        for at_once in keys.chunk_by(|a, b| a.0 == b.0) {
            shown.extend([at_once[0], at_once[at_once.len() - 1]]);
        }
        shown.dedup();
        let held = curve.interpolation == Interpolation::Step;
        *curve = if held { Curve::step(shown) } else { Curve::linear(shown) };
        curve.wraps = false;
    }

    /// Times of the clip between which the curve is straight, or as good as straight.
    fn sample_times<T: Keyable>(&self, curve: &Curve<T>) -> BTreeSet<Time> {
        let corners = self.clip.divided_at(curve.corners().into_iter());
        let pieces = pieces(curve);
        let between = corners.windows(2).flat_map(|pair| {
            let span = (pair[1] - pair[0]).units();
            (0..=pieces).map(move |piece| pair[0] + Time::from_units(span * piece / pieces))
        });
        between.collect()
    }
}

fn pieces<T: Keyable>(curve: &Curve<T>) -> i64 {
    match curve.interpolation {
        Interpolation::Step => 1,
        Interpolation::Linear if curve.eases.is_empty() => 1,
        _ => PIECES,
    }
}
