//! Events that wait to be delivered.
//!
//! Cancelling costs nothing when it is asked for: each event is judged as it comes to the front.

use std::collections::VecDeque;

use super::{Event, EventKind};
use crate::Instance;

#[derive(Default)]
pub(crate) struct Queue {
    waiting: VecDeque<Waiting>,
    /// Events are numbered from zero as they join. This is the number of the one at the front.
    front: u64,
    /// For the slots that have been reset, the number of the first event since.
    reset_at: Vec<u64>,
    /// The numbers, in order, of the beginnings that were dropped at the front.
    dropped: Vec<u64>,
}

struct Waiting {
    /// `None` once withdrawn.
    event: Option<Event>,
    /// The number of the event that began its span or voice, if it is a later part of one.
    follows: Option<u64>,
}

impl Queue {
    pub(super) fn reserve(&mut self, total: usize, slots: usize) {
        self.reset_at.reserve(slots.saturating_sub(self.reset_at.len()));
        self.waiting.reserve(total.saturating_sub(self.waiting.len()));
        self.dropped.reserve(total.saturating_sub(self.dropped.len()));
    }

    pub(crate) fn len(&self) -> usize {
        self.waiting.len()
    }

    /// The number that the next event will have.
    pub(crate) fn next_number(&self) -> u64 {
        self.front + self.waiting.len() as u64
    }

    pub(super) fn push(&mut self, event: Event, follows: Option<u64>) {
        self.waiting.push_back(Waiting { event: Some(event), follows });
    }

    /// Takes back an event that is still waiting.
    pub(super) fn withdraw(&mut self, number: u64) {
        let index = number.checked_sub(self.front);
        if let Some(waiting) = index.and_then(|index| self.waiting.get_mut(index as usize)) {
            waiting.event = None;
        }
    }

    /// Cancels the calls and spans that are waiting for a slot, out of so many `slots`.
    pub(super) fn cancel_calls(&mut self, slot: usize, slots: usize) {
        self.reset_at.resize(slots, 0);
        self.reset_at[slot] = self.next_number();
    }

    /// The next event to deliver, if any is numbered below `end`. The later parts of a span or a
    /// voice are delivered exactly if its beginning was.
    pub(crate) fn pop_before(
        &mut self,
        end: u64,
        is_live: impl Fn(Instance) -> bool,
    ) -> Option<Event> {
        while self.front < end {
            let (number, Waiting { event, follows }) = (self.front, self.waiting.pop_front()?);
            self.front += 1;
            let Some(event) = event else { continue };

            let is_call = matches!(event.kind, EventKind::Method | EventKind::SpanBegin);
            let cancelled = || {
                is_call && self.reset_at.get(event.instance.slot()).is_some_and(|&at| number < at)
            };
            let wanted = match follows {
                Some(beginning) => self.dropped.binary_search(&beginning).is_err(),
                None => is_live(event.instance) && !cancelled(),
            };
            if wanted {
                return Some(event);
            }
            if matches!(event.kind, EventKind::SpanBegin | EventKind::AudioStart { .. }) {
                self.dropped.push(number);
            }
        }
        // Whatever cancels a beginning queues its end, so that has been through as well.
        if self.waiting.is_empty() {
            self.dropped.clear();
        }
        None
    }
}
