//! The time that one stage took in each frame.

use std::time::Instant;

#[derive(Default)]
pub struct Timings {
    nanoseconds: Vec<f64>,
}

impl Timings {
    pub fn time<T>(&mut self, stage: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let outcome = stage();
        self.nanoseconds.push(start.elapsed().as_nanos() as f64);
        outcome
    }

    pub fn is_empty(&self) -> bool {
        self.nanoseconds.is_empty()
    }

    /// In nanoseconds, from 0 for the fastest frame to 1 for the slowest. Zero if none ran.
    pub fn quantile(&self, share: f64) -> f64 {
        let mut sorted = self.nanoseconds.clone();
        sorted.sort_by(f64::total_cmp);
        let index = (sorted.len().saturating_sub(1) as f64 * share).round() as usize;
        sorted.get(index).copied().unwrap_or(0.0)
    }

    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }
}

/// Ends a frame in the profiler, if there is one.
pub fn mark_frame() {
    #[cfg(feature = "tracy")]
    tracy_client::frame_mark();
}
