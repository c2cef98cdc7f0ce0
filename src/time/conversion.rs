//! The ways a game can say how much time has passed.

use std::time::Duration;

use throng_formats::Time;

use crate::error::{Error, Result};

/// The longest single step. It keeps the arithmetic of playheads inside 128 bits.
const MAX_STEP: Time = Time::from_secs(24 * 3600);

/// A length of time: a [`Time`], a [`Duration`], or seconds as `f32` or `f64`.
pub trait IntoTime: Copy + std::fmt::Debug {
    /// The nearest [`Time`], if there is one.
    fn into_time(self) -> Option<Time>;
}

impl IntoTime for Time {
    fn into_time(self) -> Option<Time> {
        Some(self)
    }
}

impl IntoTime for Duration {
    fn into_time(self) -> Option<Time> {
        self.as_secs_f64().into_time()
    }
}

impl IntoTime for f32 {
    fn into_time(self) -> Option<Time> {
        Time::from_secs_f32(self).map(|time| keep_sign(time, self < 0.0))
    }
}

impl IntoTime for f64 {
    fn into_time(self) -> Option<Time> {
        Time::from_secs_f64(self).map(|time| keep_sign(time, self < 0.0))
    }
}

/// A negative time must not round to zero, which is a valid step.
fn keep_sign(time: Time, negative: bool) -> Time {
    if negative { time.min(Time::from_units(-1)) } else { time }
}

pub(crate) fn checked_step(dt: impl IntoTime) -> Result<Time> {
    dt.into_time()
        .filter(|step| (Time::ZERO..=MAX_STEP).contains(step))
        .ok_or_else(|| Error::BadValue(format!("a step must be from zero to a day, not {dt:?}")))
}

pub(crate) fn checked_time(time: impl IntoTime) -> Result<Time> {
    time.into_time().ok_or_else(|| Error::BadValue(format!("a time cannot be {time:?}")))
}
