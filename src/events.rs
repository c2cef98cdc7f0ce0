//! The event stage: finds the keys that each instance's spans passed, in order.

use std::ops::Range;

use throng_formats::events::{Action, EventKey};
use throng_formats::graphs::PHASE_UNITS;

use crate::plan::{Span, Track};
use crate::playhead::Leg;
use crate::{Archive, ClipId, Instance, Name, StateId, Time};

/// The lightest weight at which keys fire. The ends of a fade count as this much.
pub(crate) const LEAST_WEIGHT: f32 = 0.000_01;
/// The most events that one instance fires in one step. A step of hours would otherwise fill memory.
pub(crate) const MAX_PER_STEP: usize = 1024;

/// A key that an instance passed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// Who passed it.
    pub instance: Instance,
    /// The method or the sound.
    pub name: Name,
    /// Which of those it is.
    pub kind: EventKind,
    /// Where the key is.
    pub origin: EventOrigin,
    /// The blend weight of its clip or state.
    pub weight: f32,
}

/// What an event asks of the game.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum EventKind {
    /// Call a method.
    Method,
    /// Start a sound.
    Audio {
        /// The key's volume times the blend weight.
        gain: f32,
    },
}

/// Where an event's key is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum EventOrigin {
    /// At a time of a clip.
    Clip(ClipId, Time),
    /// At a phase, from 0 to 1, of a state.
    State(StateId, f32),
}

/// A key passed, with what it takes to put an instance's keys in order.
#[derive(Clone, Copy)]
struct Passed {
    /// The time unit of the step that it falls in, so that keys at one moment tie.
    when: i64,
    span: u32,
    leg: u64,
    key: u32,
}

/// One job's events, and its room to sort them.
#[derive(Default)]
pub(crate) struct Collector {
    pub(crate) events: Vec<Event>,
    pub(crate) dropped: u64,
    passed: Vec<Passed>,
}

impl Collector {
    /// Makes room for so many events in a step, and for any ordinary step of one instance.
    pub(crate) fn reserve(&mut self, events: usize) {
        self.events.reserve(events);
        self.passed.reserve(MAX_PER_STEP / 4);
    }

    /// Adds the events of one instance's spans: by time within the step, then input, then key.
    #[inline]
    pub(crate) fn collect(
        &mut self,
        archive: &Archive,
        instance: impl Fn() -> Instance,
        spans: &[Span],
        dt: Time,
    ) {
        for (span, index) in spans.iter().zip(0..) {
            let keys = archive.events(span.track);
            if !keys.is_empty() && span.event_weight >= LEAST_WEIGHT {
                self.pass_keys(span, index, keys, dt);
            }
        }
        if self.passed.is_empty() {
            return;
        }

        let rank = |passed: &Passed| (passed.when, passed.span, passed.leg, passed.key);
        self.passed.sort_unstable_by_key(rank);
        let excess = self.passed.len().saturating_sub(MAX_PER_STEP);
        self.dropped = self.dropped.saturating_add(excess as u64);
        for passed in self.passed.drain(..).take(MAX_PER_STEP) {
            let span = &spans[passed.span as usize];
            self.events.push(event(
                archive,
                instance(),
                span,
                &archive.events(span.track)[passed.key as usize],
            ));
        }
    }

    #[inline]
    fn pass_keys(&mut self, span: &Span, index: u32, keys: &[EventKey], dt: Time) {
        let travel = &span.travel;
        let limit = self.passed.len() + MAX_PER_STEP;
        let mut covered = travel.head_start;
        for number in 0..=travel.wraps {
            if self.passed.len() >= limit {
                return self.drop_legs(span, number, keys);
            }
            let mut leg = travel.leg(number);
            leg.lands |= number == 0 && span.first;
            for key in reached_by(&leg, keys) {
                let along = covered + keys[key].at.abs_diff(leg.from) as f64;
                // Rounded up, but not by the error of the arithmetic. A zero step gives zero.
                let when = (along / travel.distance * dt.units() as f64 + 0.999) as i64;
                self.passed.push(Passed { when, span: index, leg: number, key: key as u32 });
            }
            covered += leg.to.abs_diff(leg.from) as f64;
        }
    }

    /// Counts the keys from leg `first` on, without visiting each leg.
    #[cold]
    fn drop_legs(&mut self, span: &Span, first: u64, keys: &[EventKey]) {
        let count = |number| reached_by(&span.travel.leg(number), keys).len() as u64;
        let whole = span.travel.wraps - first;
        let in_whole_legs = count(first)
            .saturating_mul(whole.div_ceil(2))
            .saturating_add(count(first + 1).saturating_mul(whole / 2));
        self.dropped =
            self.dropped.saturating_add(in_whole_legs).saturating_add(count(span.travel.wraps));
    }
}

#[inline]
fn reached_by(leg: &Leg, keys: &[EventKey]) -> Range<usize> {
    let reached = leg.reached();
    keys.partition_point(|key| key.at < *reached.start())
        ..keys.partition_point(|key| key.at <= *reached.end())
}

fn event(archive: &Archive, instance: Instance, span: &Span, key: &EventKey) -> Event {
    let weight = span.event_weight;
    let kind = match key.action {
        Action::Method => EventKind::Method,
        Action::Audio(volume) => EventKind::Audio { gain: volume * weight },
    };
    let origin = match span.track {
        Track::Clip(clip) => EventOrigin::Clip(archive.clip_id(clip), Time::from_units(key.at)),
        Track::State(state) => {
            EventOrigin::State(state, (key.at as f64 / PHASE_UNITS as f64) as f32)
        }
    };
    Event { instance, name: Name(key.name), kind, origin, weight }
}
