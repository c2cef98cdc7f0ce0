//! The event log of one instance, which is what a save of that instance holds.
//!
//! A crowd's events keep their numbers in a save. One instance's cannot, since it may be loaded into
//! any crowd at any time. Its log is a correction to begin each span and voice that the game knows to
//! be open, and then the events that wait for it, all numbered from zero.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Event;
use super::queue::Pending;
use super::stage::EventStage;
use crate::ids::Instance;

/// The working memory of a [`Renumbering`]. It has a lock because saving only borrows the crowd.
#[derive(Default)]
pub(super) struct RenumberingScratch(Mutex<Vec<(u64, u64)>>);

/// Turns the numbers of a crowd's events into those that they have in one instance's log.
pub(super) struct Renumbering<'a> {
    /// The old and the new number of each beginning, in order.
    pairs: MutexGuard<'a, Vec<(u64, u64)>>,
}

impl Renumbering<'_> {
    /// The number in the log of the event that began a span or a voice, if that is in the log.
    pub(super) fn get(&self, number: u64) -> Option<u64> {
        let &(old, new) = self.pairs.get(self.pairs.partition_point(|&(old, _)| old < number))?;
        (old == number).then_some(new)
    }
}

impl EventStage {
    /// An instance's log, with the numbers that its events have in the crowd.
    pub(super) fn log(&self, instance: Instance) -> impl Iterator<Item = Pending> {
        let begun = self.known_open_of(instance).map(|open| Pending {
            number: open.id,
            event: Event { correction: true, ..self.beginning(&open) },
            follows: None,
        });
        begun.chain(self.queue.pending_of(instance, self.slot_count()))
    }

    pub(super) fn renumbering(&self, instance: Instance) -> Renumbering<'_> {
        let mut pairs = self.renumbering.0.lock().unwrap_or_else(PoisonError::into_inner);
        let beginnings = self.log(instance).zip(0..).filter(|(it, _)| it.event.kind.is_beginning());
        pairs.clear();
        pairs.extend(beginnings.map(|(pending, new)| (pending.number, new)));
        pairs.sort_unstable();
        Renumbering { pairs }
    }
}
