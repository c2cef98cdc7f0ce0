//! Handing events to the game, always on the calling thread.

use super::Crowd;
use super::pace::StepTime;
use super::step::StepReport;
use crate::error::Result;
use crate::events::{Event, EventSettings};
use crate::profile::stage;

/// Marks a crowd as delivering until it is dropped, which a handler's panic also does.
struct Delivery<'a> {
    crowd: &'a mut Crowd,
    was_delivering: bool,
}

impl Drop for Delivery<'_> {
    fn drop(&mut self) {
        self.crowd.delivering = self.was_delivering;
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
        let timer = self.profiler.start(stage!(Flush));
        let delivery =
            Delivery { was_delivering: std::mem::replace(&mut self.delivering, true), crowd: self };
        // Fixed first, so that a handler that advances or restores the crowd cannot keep this going for ever.
        let (epoch, end) =
            (delivery.crowd.events.epoch(), delivery.crowd.events.queue.next_number());
        while delivery.crowd.events.epoch() == epoch
            && let Some(event) = delivery.crowd.next_event(end)
        {
            handler(delivery.crowd, event);
        }
        delivery.crowd.profiler.stop(timer);
    }

    /// Delivers the waiting events as a slice, in the same order.
    pub fn take_events(&mut self) -> &[Event] {
        self.take_events_up_to(usize::MAX)
    }

    /// The same, but only the first `limit` of them. The rest go on waiting.
    pub fn take_events_up_to(&mut self, limit: usize) -> &[Event] {
        let timer = self.profiler.start(stage!(Flush));
        self.taken.clear();
        self.taken.reserve(self.event_room().max(self.events.queue.len()));
        while self.taken.len() < limit
            && let Some(event) = self.next_event(u64::MAX)
        {
            self.taken.push(event);
        }
        self.profiler.stop(timer);
        &self.taken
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
        &self.events.settings
    }

    /// The same, to change from the next step.
    pub fn event_settings_mut(&mut self) -> &mut EventSettings {
        &mut self.events.settings
    }

    /// How well each slot can be heard, such as its attenuation by distance. It starts as one, and
    /// only ranks voices for the [budget](EventSettings::voice_budget).
    pub fn audibility_mut(&mut self) -> &mut [f32] {
        &mut self.events.audibility
    }

    fn next_event(&mut self, end: u64) -> Option<Event> {
        self.events.deliver(end, |instance| self.slots.contains(instance))
    }
}
