//! A column of repeating timers.

use throng_formats::Time;
use throng_formats::save::Subject;

use super::check_index;
use super::pacing::{ClockStep, Pacing};
use crate::error::{Error, Result};
use crate::save::{Reader, Writer};
use crate::time::IntoTime;

const SHORTEST_PERIOD: Time = Time::from_millis(1);

/// Timers that each fire once per whole period and keep the remainder. The default pacing is
/// [`Pacing::Steady`].
///
/// ```
/// use throng::{Clock, Intervals};
///
/// let mut clock = Clock::new();
/// let mut blinks = Intervals::default();
/// let guard = blinks.push(10.0)?;
/// blinks.advance(&clock.advance(25.0)?);
/// assert_eq!(blinks.firings()[guard], 2);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Intervals {
    pacing: Pacing,
    periods: Vec<Time>,
    elapsed: Vec<Time>,
    firings: Vec<u32>,
}

impl Intervals {
    /// An empty column that follows `pacing`.
    pub fn new(pacing: Pacing) -> Self {
        Self { pacing, ..Self::default() }
    }

    /// Adds an interval at the start of its period, and returns its index.
    ///
    /// # Errors
    /// [`Error::BadValue`] if the period is under a millisecond or not finite.
    pub fn push(&mut self, period: impl IntoTime) -> Result<usize> {
        self.periods.push(checked_period(period)?);
        self.elapsed.push(Time::ZERO);
        self.firings.push(0);
        Ok(self.periods.len() - 1)
    }

    /// Sets an interval's period. A different one restarts its count; the same one does not.
    ///
    /// # Errors
    /// [`Error::NotFound`] for an unknown index, and [`Error::BadValue`] if the period is under a
    /// millisecond or not finite.
    pub fn set_period(&mut self, index: usize, period: impl IntoTime) -> Result<()> {
        check_index("interval", index, self.periods.len())?;
        let period = checked_period(period)?;
        if period != self.periods[index] {
            self.periods[index] = period;
            self.elapsed[index] = Time::ZERO;
        }
        Ok(())
    }

    /// Sets how far into its period an interval is, to restart it or to stagger a crowd.
    ///
    /// # Errors
    /// [`Error::NotFound`] for an unknown index, and [`Error::BadValue`] unless `elapsed` is at
    /// least zero and less than the period.
    pub fn set_elapsed(&mut self, index: usize, elapsed: impl IntoTime) -> Result<()> {
        check_index("interval", index, self.periods.len())?;
        let period = self.periods[index];
        let within_period = elapsed.into_time().filter(|time| (Time::ZERO..period).contains(time));
        self.elapsed[index] = within_period.ok_or_else(|| {
            Error::BadValue(format!("{elapsed:?} is not within a period of {period:?}"))
        })?;
        Ok(())
    }

    /// Counts the step towards every interval, and replaces the [`firings`](Self::firings).
    pub fn advance(&mut self, step: &ClockStep) {
        // Unsigned, where the sum of two times always fits.
        let dt = step.amount(self.pacing).units().unsigned_abs();
        let timers = self.periods.iter().zip(&mut self.elapsed);
        for ((period, elapsed), firings) in timers.zip(&mut self.firings) {
            let period = period.units().unsigned_abs();
            let counted = elapsed.units().unsigned_abs() + dt;
            *firings = u32::try_from(counted / period).unwrap_or(u32::MAX);
            *elapsed = Time::from_units((counted % period) as i64);
        }
    }

    /// How often each interval fired in the last step, up to `u32::MAX`.
    pub fn firings(&self) -> &[u32] {
        &self.firings
    }

    /// How far into its period each interval is.
    pub fn elapsed(&self) -> &[Time] {
        &self.elapsed
    }

    /// Replaces `bytes` with the intervals, in a form that any later release can load.
    pub fn save(&self, bytes: &mut Vec<u8>) {
        Writer::save(bytes, Subject::INTERVALS, |out| {
            out.put(self.pacing).list(0..self.periods.len(), |out, index| {
                out.put([self.periods[index], self.elapsed[index]]).put(self.firings[index]);
            });
        });
    }

    /// Loads intervals that were [saved](Self::save).
    ///
    /// # Errors
    /// [`Error::BadSave`].
    pub fn load(bytes: &[u8]) -> Result<Self> {
        Reader::open(bytes, Subject::INTERVALS)?.read_to_end(|input| {
            let mut intervals = Self::new(input.get()?);
            for _ in 0..input.count()? {
                let period = input.within(SHORTEST_PERIOD.., "a period")?;
                intervals.periods.push(period);
                intervals.elapsed.push(input.within(Time::ZERO..period, "a time in a period")?);
                intervals.firings.push(input.get()?);
            }
            Ok(intervals)
        })
    }
}

/// `clone_from` takes a snapshot, or restores one, without allocating.
impl Clone for Intervals {
    fn clone(&self) -> Self {
        let mut clone = Self::default();
        clone.clone_from(self);
        clone
    }

    fn clone_from(&mut self, source: &Self) {
        self.pacing = source.pacing;
        self.periods.clone_from(&source.periods);
        self.elapsed.clone_from(&source.elapsed);
        self.firings.clone_from(&source.firings);
    }
}

fn checked_period(period: impl IntoTime) -> Result<Time> {
    period.into_time().filter(|&time| time >= SHORTEST_PERIOD).ok_or_else(|| {
        Error::BadValue(format!("an interval must be a time of 1 ms or more, not {period:?}"))
    })
}
