//! The integer type of all times.

use std::fmt;
use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

/// A moment or a length of time, in whole units of 1/9,000,000 s.
///
/// Microseconds are whole, and so are steps at 24, 25, 30, 48, 50, 60, 72, 90, 120, 144 and
/// 240 Hz, so a key at 0.1 s is reached on exactly the sixth step of 1/60 s. Arithmetic saturates.
///
/// ```
/// # use throng_formats::Time;
/// assert_eq!(Time::TICK * 6, Time::from_millis(100));
/// assert_eq!(Time::from_secs_f32(1.0 / 60.0), Some(Time::TICK));
/// assert_eq!(format!("{:.3}", -Time::TICK), "-0.017 s");
/// ```
#[derive(
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    rkyv::Archive,
    rkyv::Serialize,
    rkyv::Deserialize,
)]
pub struct Time(i64);

impl Time {
    /// Units in a second.
    pub const UNITS_PER_SECOND: i64 = 9_000_000;
    /// No time.
    pub const ZERO: Self = Self(0);
    /// One step at 60 Hz.
    pub const TICK: Self = Self(Self::UNITS_PER_SECOND / 60);

    /// The grids, in units, that an `f32` is snapped to. Frames at all the rates above lie on the
    /// finer. The coarser, 1/1200 s, is tried first, as late in a long clip an `f32` is near
    /// several points of the finer.
    const FRAME_GRIDS: [f64; 2] = [7500.0, 500.0];
    /// Conversions from floats stop well short of `i64`, so that sums of times cannot overflow.
    const LARGEST_CONVERTED: f64 = (1_i64 << 60) as f64;

    /// A time of so many units.
    #[inline]
    pub const fn from_units(units: i64) -> Self {
        Self(units)
    }

    /// A time of so many seconds.
    pub const fn from_secs(seconds: i64) -> Self {
        Self(seconds.saturating_mul(Self::UNITS_PER_SECOND))
    }

    /// A time of so many milliseconds.
    pub const fn from_millis(millis: i64) -> Self {
        Self(millis.saturating_mul(Self::UNITS_PER_SECOND / 1_000))
    }

    /// A time of so many microseconds.
    pub const fn from_micros(micros: i64) -> Self {
        Self(micros.saturating_mul(Self::UNITS_PER_SECOND / 1_000_000))
    }

    /// The nearest time, or `None` if `seconds` is not finite or is over 4,000 years.
    pub fn from_secs_f64(seconds: f64) -> Option<Self> {
        let units = (seconds * Self::UNITS_PER_SECOND as f64).round();
        (units.abs() <= Self::LARGEST_CONVERTED).then_some(Self(units as i64))
    }

    /// The nearest time, except that a value within two ulps of a frame time is taken to mean that
    /// frame time: `8.1_f32` is exactly 8.1 s. `None` if `seconds` is not finite or is over 4,000
    /// years.
    pub fn from_secs_f32(seconds: f32) -> Option<Self> {
        let nearest = Self::from_secs_f64(seconds.into())?;
        let units_per_second = Self::UNITS_PER_SECOND as f64;
        let exact = f64::from(seconds) * units_per_second;
        let ulp = f64::from(seconds.abs().next_up() - seconds.abs()) * units_per_second;
        let on_grids = Self::FRAME_GRIDS.map(|grid| (exact / grid).round() * grid);
        let frame = on_grids.into_iter().find(|frame| (frame - exact).abs() <= 2.0 * ulp);
        Some(frame.map_or(nearest, |frame| Self(frame as i64)))
    }

    /// This time in units.
    #[inline]
    pub const fn units(self) -> i64 {
        self.0
    }

    /// This time in seconds.
    pub fn as_secs_f64(self) -> f64 {
        self.0 as f64 / Self::UNITS_PER_SECOND as f64
    }

    /// This time in seconds.
    pub fn as_secs_f32(self) -> f32 {
        self.as_secs_f64() as f32
    }
}

impl Add for Time {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Time {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Time {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl SubAssign for Time {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Neg for Time {
    type Output = Self;

    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl Mul<i64> for Time {
    type Output = Self;

    fn mul(self, factor: i64) -> Self {
        Self(self.0.saturating_mul(factor))
    }
}

/// In seconds, as `0.25 s`.
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.as_secs_f64(), f)?;
        f.write_str(" s")
    }
}

impl fmt::Debug for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}s", self.as_secs_f64())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sixtieth_is_a_tick_from_either_float() {
        assert_eq!(Time::from_secs_f32(1.0 / 60.0).unwrap().units(), 150_000);
        assert_eq!(Time::from_secs_f64(1.0 / 60.0).unwrap().units(), 150_000);
    }

    #[test]
    fn an_f32_near_a_frame_time_means_that_frame() {
        assert_eq!(Time::from_secs_f32(8.1).unwrap().units(), 72_900_000);
        assert_eq!(Time::from_secs_f32(5.0 / 24.0).unwrap().units(), 1_875_000);
        assert_eq!(Time::from_secs_f32(0.012_345).unwrap().units(), 111_105);
    }

    #[test]
    fn frames_late_in_a_long_clip_are_still_exact() {
        for frame in (0..30 * 3600).step_by(7) {
            let time = Time::from_secs_f32((frame as f64 / 30.0) as f32);
            assert_eq!(time, Some(Time::TICK * 2 * frame));
        }
    }

    #[test]
    fn floats_that_are_no_time_are_refused() {
        for seconds in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e30] {
            assert_eq!(Time::from_secs_f32(seconds), None);
        }
    }
}
