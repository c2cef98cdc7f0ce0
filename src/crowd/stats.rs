//! The counters that a game can read without a profiler.

use super::Crowd;
use crate::profile::{Counters, Profiler};

impl Crowd {
    /// Starts or stops timing each [stage](crate::Stage) and [counting](crate::Counter) its work.
    /// It starts off. Counting allocates nothing, and reads the clock four times for every 64
    /// instances that take a step.
    ///
    /// ```no_run
    /// # use throng::{Archive, Counter, Crowd, Stage, Time};
    /// # let mut crowd = Crowd::with_player(&Archive::open("hero.throng")?);
    /// crowd.set_counting(true);
    ///
    /// // Each frame:
    /// crowd.advance(Time::TICK)?;
    /// let frame = crowd.take_counters();
    /// println!("{:?}, {} events", frame.time(Stage::Advance), frame.count(Counter::Events));
    /// # Ok::<(), throng::Error>(())
    /// ```
    pub fn set_counting(&mut self, on: bool) {
        if on != self.executor.profiler.is_on() {
            self.executor.profiler = Profiler::new(on);
        }
    }

    /// All that was counted since this was last called: zeros, unless
    /// [counting](Self::set_counting) is on.
    pub fn take_counters(&mut self) -> Counters {
        self.executor.profiler.take()
    }
}
