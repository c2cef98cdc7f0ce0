//! Keys, and editing them.

use glam::DVec4;

use super::Keyable;
use crate::{Ease, Time};

/// A value over time. Outside its keys the end values hold; without keys it does nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve<T> {
    /// In order of time. Two keys at one time make a jump, and the later one shows at that time.
    pub keys: Vec<(Time, T)>,
    /// What happens between them.
    pub interpolation: Interpolation<T>,
    /// Entry i paces the segment from key i to the next. Segments without an entry are linear.
    pub eases: Vec<Ease>,
    /// Whether, in a clip that loops linearly, the last key leads on to the first. A curve with a
    /// key outside its clip never wraps.
    pub wraps: bool,
}

/// How a curve gets from one key to the next.
#[derive(Clone, Debug, PartialEq)]
pub enum Interpolation<T> {
    /// Each key holds until the next.
    Step,
    /// At a steady rate; rotations take the shorter arc.
    Linear,
    /// Smoothly, with each key's slope taken from its neighbours. It is level at an end or a jump.
    Cubic,
    /// Along a Hermite spline, given tangents for every key. Rotations are splined by component
    /// as they stand, then normalised.
    Spline(Vec<Tangents<T>>),
    /// Along Bézier curves in time and value, given handles for every key.
    Bezier(Vec<Handles<T>>),
}

/// The slopes of a spline on either side of a key, per second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tangents<T> {
    /// Arriving at the key.
    pub incoming: T,
    /// Leaving it.
    pub outgoing: T,
}

/// The control points on either side of a Bézier key, as offsets from it in seconds and in value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Handles<T> {
    /// Before the key, so its time is not positive.
    pub incoming: (f64, T),
    /// After it, so its time is not negative.
    pub outgoing: (f64, T),
}

impl<T> Curve<T> {
    /// A curve that wraps, and has no eases.
    pub fn new(keys: impl IntoIterator<Item = (Time, T)>, interpolation: Interpolation<T>) -> Self {
        Self { keys: keys.into_iter().collect(), interpolation, eases: Vec::new(), wraps: true }
    }

    /// A curve that moves steadily from key to key.
    pub fn linear(keys: impl IntoIterator<Item = (Time, T)>) -> Self {
        Self::new(keys, Interpolation::Linear)
    }

    /// A curve that holds each key until the next.
    pub fn step(keys: impl IntoIterator<Item = (Time, T)>) -> Self {
        Self::new(keys, Interpolation::Step)
    }

    /// Eases the segment that starts at key `segment`.
    ///
    /// # Panics
    /// If no key follows that one.
    pub fn set_ease(&mut self, segment: usize, ease: Ease) {
        assert!(segment < self.segments(), "the curve has no segment {segment}");
        self.eases.resize(self.eases.len().max(segment + 1), Ease::Linear);
        self.eases[segment] = ease;
    }

    /// Takes out a key, with its tangents or handles and the ease that starts at it.
    ///
    /// # Panics
    /// If there is no such key.
    pub fn remove(&mut self, index: usize) -> (Time, T) {
        let key = self.keys.remove(index);
        match &mut self.interpolation {
            Interpolation::Spline(tangents) => remove_entry(tangents, index),
            Interpolation::Bezier(handles) => remove_entry(handles, index),
            Interpolation::Step | Interpolation::Linear | Interpolation::Cubic => {}
        }
        remove_entry(&mut self.eases, index);
        self.eases.truncate(self.segments());
        key
    }

    pub(crate) fn segments(&self) -> usize {
        self.keys.len().saturating_sub(1)
    }
}

impl<T: Keyable> Curve<T> {
    /// Sets the value at `time`, and returns the index of its key. If there was none at that time,
    /// the new one has level tangents or no handles, and starts a segment with no ease.
    pub fn insert(&mut self, time: Time, value: T) -> usize {
        let index = self.keys.partition_point(|key| key.0 <= time);
        if let Some(key) = self.keys[..index].last_mut().filter(|key| key.0 == time) {
            key.1 = value;
            return index - 1;
        }
        self.keys.insert(index, (time, value));
        let zero = T::narrow(DVec4::ZERO);
        match &mut self.interpolation {
            Interpolation::Spline(tangents) if index <= tangents.len() => {
                tangents.insert(index, Tangents { incoming: zero, outgoing: zero });
            }
            Interpolation::Bezier(handles) if index <= handles.len() => {
                handles.insert(index, Handles { incoming: (0.0, zero), outgoing: (0.0, zero) });
            }
            _ => {}
        }
        if index < self.eases.len() {
            self.eases.insert(index, Ease::Linear);
        }
        index
    }

    /// Passes every value through a `linear` map, and then adds `offset`.
    pub(crate) fn transform(&mut self, linear: impl Fn(T) -> T, offset: T) {
        self.keys.iter_mut().for_each(|key| key.1 = linear(key.1) + offset);
        let differences: Vec<[&mut T; 2]> = match &mut self.interpolation {
            Interpolation::Spline(tangents) => {
                tangents.iter_mut().map(|at| [&mut at.incoming, &mut at.outgoing]).collect()
            }
            Interpolation::Bezier(handles) => {
                handles.iter_mut().map(|at| [&mut at.incoming.1, &mut at.outgoing.1]).collect()
            }
            Interpolation::Step | Interpolation::Linear | Interpolation::Cubic => Vec::new(),
        };
        differences.into_iter().flatten().for_each(|value| *value = linear(*value));
    }
}

fn remove_entry<T>(entries: &mut Vec<T>, index: usize) {
    if index < entries.len() {
        entries.remove(index);
    }
}
