//! Events that wait to be delivered.
//!
//! Cancelling costs nothing when it is asked for: each event is judged as it comes to the front.

use std::collections::VecDeque;

use super::limits::Capacity;
use super::{Event, EventKind};
use crate::ids::Instance;

#[derive(Default)]
pub(crate) struct Queue {
    waiting: VecDeque<Waiting>,
    /// Events are numbered from zero as they join. This is the number of the one at the front.
    front: u64,
    /// For the slots that have been reset, the number of the first event since.
    reset_at: Vec<u64>,
    /// The numbers, in order, of the beginnings that were dropped at the front.
    dropped: Vec<u64>,
    /// Audio commands with lower numbers were resimulated, and are not delivered.
    pub(super) muted_before: u64,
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

    pub(super) fn trim(&mut self, room: Capacity) {
        if room.is_exceeded_by(self.waiting.capacity()) {
            self.waiting.shrink_to(room.usual);
        }
        room.trim(&mut self.dropped);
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

    /// Uses up a number.
    pub(super) fn skip(&mut self) {
        self.waiting.push_back(Waiting { event: None, follows: None });
    }

    /// Empties it, and gives the next event this number.
    pub(super) fn restart_at(&mut self, front: u64) {
        self.waiting.clear();
        self.reset_at.clear();
        self.dropped.clear();
        self.front = front;
    }

    /// For each number from the front on, its event unless that has been cancelled, and the number
    /// of that event's beginning.
    pub(super) fn entries(&self) -> impl Iterator<Item = Option<(&Event, Option<u64>)>> {
        let stands = |number: u64| match number.checked_sub(self.front) {
            Some(index) => self.waiting[index as usize]
                .event
                .is_some_and(|event| !self.is_cancelled(number, &event)),
            None => self.dropped.binary_search(&number).is_err(),
        };
        self.waiting.iter().zip(self.front..).map(move |(Waiting { event, follows }, number)| {
            event.as_ref().filter(|_| stands(follows.unwrap_or(number))).zip(Some(*follows))
        })
    }

    /// Those of the [`entries`](Self::entries) that the game is yet to hear of, with their numbers.
    pub(super) fn pending(&self) -> impl Iterator<Item = (u64, &Event, Option<u64>)> {
        self.entries().zip(self.front..).filter_map(|(entry, number)| {
            let (event, follows) = entry.filter(|(event, _)| !self.is_muted(number, event))?;
            Some((number, event, follows))
        })
    }

    /// Whether the game knows of a beginning. One that was muted has been made up for.
    pub(super) fn has_told(&self, number: u64, is_audio: bool) -> bool {
        number < self.front || is_audio && number < self.muted_before
    }

    /// A beginning that is muted stays, since its end may yet have to be told.
    pub(super) fn withdraw_all(&mut self, instance: Instance) {
        for (index, number) in (0..self.len()).zip(self.front..) {
            let is_due =
                |event: Event| event.instance == instance && !self.is_muted(number, &event);
            if self.waiting[index].event.is_some_and(is_due) {
                self.withdraw(number);
            }
        }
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
    pub(super) fn pop_before(
        &mut self,
        end: u64,
        is_live: impl Fn(Instance) -> bool,
    ) -> Option<Event> {
        while self.front < end {
            let (number, Waiting { event, follows }) = (self.front, self.waiting.pop_front()?);
            self.front += 1;
            let Some(event) = event.filter(|event| !self.is_muted(number, event)) else { continue };

            let wanted = match follows {
                Some(beginning) => self.dropped.binary_search(&beginning).is_err(),
                None => is_live(event.instance) && !self.is_cancelled(number, &event),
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
            // Back to the start of the ring, or in time it would touch all the room that it has.
            self.waiting.clear();
        }
        None
    }

    #[inline]
    fn is_cancelled(&self, number: u64, event: &Event) -> bool {
        matches!(event.kind, EventKind::Method | EventKind::SpanBegin)
            && self.reset_at.get(event.instance.slot()).is_some_and(|&at| number < at)
    }

    #[inline]
    fn is_muted(&self, number: u64, event: &Event) -> bool {
        use EventKind::{AudioGain, AudioStart, AudioStop};
        number < self.muted_before
            && matches!(event.kind, AudioStart { .. } | AudioGain { .. } | AudioStop { .. })
    }
}
