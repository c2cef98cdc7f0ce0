use std::ops::{Add, Mul};

use glam::{DQuat, DVec3};

use crate::Time;

/// A value over time. Outside its keys the end values hold; without keys it does nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve<T> {
    /// In order of time. Two keys at one time make a jump, and the later one shows at that time.
    pub keys: Vec<(Time, T)>,
    /// What happens between them.
    pub interpolation: Interpolation<T>,
}

/// How a curve gets from one key to the next.
#[derive(Clone, Debug, PartialEq)]
pub enum Interpolation<T> {
    /// Each key holds until the next.
    Step,
    /// At a steady rate; rotations take the shorter arc.
    Linear,
    /// Along a Hermite spline, given tangents for every key. Rotations are splined by component
    /// as they stand, then normalised.
    Cubic(Vec<Tangents<T>>),
}

/// The slopes of a spline on either side of a key, per second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tangents<T> {
    /// Arriving at the key.
    pub incoming: T,
    /// Leaving it.
    pub outgoing: T,
}

/// A type that curves can interpolate.
pub trait Keyable: Copy + PartialEq + Add<Output = Self> + Mul<f64, Output = Self> {
    /// The value a `fraction` of the way to `end`.
    fn interpolate(self, end: Self, fraction: f64) -> Self {
        if self == end { self } else { self * (1.0 - fraction) + end * fraction }
    }

    /// The valid value that a weighted sum stands for.
    fn normalized(self) -> Self {
        self
    }

    /// Its distance from zero.
    fn magnitude(self) -> f64;
}

impl Keyable for f64 {
    fn magnitude(self) -> f64 {
        self.abs()
    }
}

impl Keyable for DVec3 {
    fn magnitude(self) -> f64 {
        self.length()
    }
}

impl Keyable for DQuat {
    fn interpolate(self, end: Self, fraction: f64) -> Self {
        self.normalized().slerp(end.normalized(), fraction).normalize()
    }

    fn normalized(self) -> Self {
        // A spline between q and -q passes through zero, for an instant.
        glam::DVec4::from(self).try_normalize().map_or(Self::IDENTITY, Self::from_vec4)
    }

    fn magnitude(self) -> f64 {
        self.length()
    }
}

impl<T: Keyable> Curve<T> {
    /// A curve that moves steadily from key to key.
    pub fn linear(keys: impl IntoIterator<Item = (Time, T)>) -> Self {
        Self { keys: keys.into_iter().collect(), interpolation: Interpolation::Linear }
    }

    /// A curve that holds each key until the next.
    pub fn step(keys: impl IntoIterator<Item = (Time, T)>) -> Self {
        Self { keys: keys.into_iter().collect(), interpolation: Interpolation::Step }
    }

    /// The value at `time`, unless there are no keys.
    pub fn sample(&self, time: Time) -> Option<T> {
        self.sample_segment(self.keys.partition_point(|key| key.0 <= time), time)
    }

    /// The value on arriving at `time`, before any jump there.
    pub(crate) fn sample_before(&self, time: Time) -> Option<T> {
        self.sample_segment(self.keys.partition_point(|key| key.0 < time), time)
    }

    /// The value at a time between key `next` and the one before it.
    fn sample_segment(&self, next: usize, time: Time) -> Option<T> {
        if next == 0 || next == self.keys.len() {
            return Some(self.keys.get(next.saturating_sub(1))?.1.normalized());
        }
        let ((start, from), (end, to)) = (self.keys[next - 1], self.keys[next]);
        let u = (time - start).units() as f64 / (end - start).units() as f64;
        Some(match &self.interpolation {
            Interpolation::Step => from.normalized(),
            Interpolation::Linear if u == 0.0 => from.normalized(),
            Interpolation::Linear if u == 1.0 => to.normalized(),
            Interpolation::Linear => from.interpolate(to, u),
            Interpolation::Cubic(tangents) => {
                let (v, seconds) = (1.0 - u, (end - start).as_secs_f64());
                let sum = from * (v * v * (1.0 + 2.0 * u))
                    + tangents.get(next - 1)?.outgoing * (v * v * u * seconds)
                    + to * (u * u * (1.0 + 2.0 * v))
                    + tangents.get(next)?.incoming * (-u * u * v * seconds);
                sum.normalized()
            }
        })
    }
}
