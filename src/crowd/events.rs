//! Handing events to the game, always on the calling thread.

use super::Crowd;
use crate::error::Result;
use crate::events::{Event, EventSettings};
use crate::profile::stage;
use crate::sim::{StepReport, StepTime};

/// Marks a crowd as delivering until it is dropped, which a handler's panic also does.
struct Delivery<'a> {
    crowd: &'a mut Crowd,
    was_delivering: bool,
}

impl Drop for Delivery<'_> {
    fn drop(&mut self) {
        self.crowd.sim.is_delivering = self.was_delivering;
    }
}

impl Crowd {
    /// Delivers the waiting events: by step, then slot, then time within the step. A step's
    /// [actions](crate::Action) report after its keys, in the same order.
    ///
    /// The handler may do anything to the crowd. Its requests apply from the next step, and an
    /// instance that it despawns gets no more events but the ends of its spans and voices. If it
    /// panics, the rest still wait.
    pub fn flush_events(&mut self, mut handler: impl FnMut(&mut Self, Event)) {
        let timer = self.executor.profiler.start(stage!(Flush));
        let delivery = Delivery {
            was_delivering: std::mem::replace(&mut self.sim.is_delivering, true),
            crowd: self,
        };
        // Fixed first, so that a handler that advances or restores the crowd cannot keep this going for ever.
        let (epoch, end) =
            (delivery.crowd.sim.events.epoch(), delivery.crowd.sim.events.queue.next_number());
        while delivery.crowd.sim.events.epoch() == epoch
            && let Some(event) = delivery.crowd.sim.next_event(end)
        {
            handler(delivery.crowd, event);
        }
        delivery.crowd.executor.profiler.stop(timer);
    }

    /// Delivers the waiting events as a slice, in the same order.
    pub fn take_events(&mut self) -> &[Event] {
        self.take_events_up_to(usize::MAX)
    }

    /// Delivers only the first `limit` of the waiting events. The rest go on waiting.
    pub fn take_events_up_to(&mut self, limit: usize) -> &[Event] {
        let timer = self.executor.profiler.start(stage!(Flush));
        let events = self.sim.take_events(limit);
        self.executor.profiler.stop(timer);
        events
    }

    /// [`advance`](Self::advance) with immediate events: the handler has had them all by the time
    /// this returns, and sees the values, root motion and poses of this step.
    ///
    /// # Errors
    /// As `advance`.
    pub fn advance_with(
        &mut self,
        dt: impl StepTime,
        handler: impl FnMut(&mut Self, Event),
    ) -> Result<StepReport> {
        let report = self.advance(dt)?;
        self.flush_events(handler);
        Ok(report)
    }

    /// Which keys fire and how many voices play.
    pub fn event_settings(&self) -> &EventSettings {
        &self.sim.events.settings
    }

    /// The event settings, to change from the next step.
    pub fn event_settings_mut(&mut self) -> &mut EventSettings {
        &mut self.sim.events.settings
    }

    /// How well each slot can be heard, such as its attenuation by distance. It starts as one, and
    /// only ranks voices for the [budget](EventSettings::voice_budget).
    pub fn audibility_mut(&mut self) -> &mut [f32] {
        &mut self.sim.events.audibility
    }
}
