//! Handing events to the game, always on the calling thread.

use super::{Crowd, StepReport};
use crate::profile::zone;
use crate::{Event, IntoTime, Result};

impl Crowd {
    /// Delivers the waiting events, by step, then slot, then time within the step.
    ///
    /// The handler may do anything to the crowd. Parameters that it sets apply from the next step,
    /// and an instance that it despawns gets no more events. If it panics, the rest still wait.
    pub fn flush_events(&mut self, mut handler: impl FnMut(&mut Self, Event)) {
        zone!("flush events");
        // Counted first, so that a handler that advances the crowd cannot keep this going for ever.
        for _ in 0..self.undelivered.len() {
            if let Some(event) = self.undelivered.pop_front()
                && self.contains(event.instance)
            {
                handler(self, event);
            }
        }
    }

    /// [`advance`](Self::advance) with immediate events: the handler has had them all by the time
    /// this returns, and sees the root motion and poses of this step.
    ///
    /// # Errors
    /// As `advance`.
    pub fn advance_with(
        &mut self,
        dt: impl IntoTime,
        handler: impl FnMut(&mut Self, Event),
    ) -> Result<StepReport> {
        let report = self.advance(dt)?;
        self.flush_events(handler);
        Ok(report)
    }
}
