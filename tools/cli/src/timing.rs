//! The time that some work took, each time that it was done.

use std::time::{Duration, Instant};

/// Times, to be summed up as quantiles.
#[derive(Clone, Default)]
pub struct Timings(Vec<Duration>);

impl Timings {
    /// Does some work, and adds its time.
    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let outcome = work();
        self.push(start.elapsed());
        outcome
    }

    /// Adds a time that was measured elsewhere.
    pub fn push(&mut self, time: Duration) {
        self.0.push(time);
    }

    /// A quantile in nanoseconds, from `share` 0 for the fastest to 1 for the slowest. Zero if
    /// there are no times.
    pub fn quantile(&self, share: f64) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort();
        let index = (sorted.len().saturating_sub(1) as f64 * share).round() as usize;
        sorted.get(index).map_or(0.0, |time| time.as_nanos() as f64)
    }

    /// The median, in nanoseconds.
    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }
}
