//! Turns cues into events, on the calling thread: it pairs each beginning with its end, and keeps
//! the limit on events.

use throng_formats::Time;
use throng_formats::events::{Action, EventKey, FINISHED};
use throng_formats::path::ROOT;

use super::cues::{Cue, CueKind};
use super::keys::covers;
use super::limits::{Capacity, Quota};
use super::log::RenumberingScratch;
use super::open::{EntryId, Open, OpenLists};
use super::queue::Queue;
use super::reconciliation::Reconciliation;
use super::voices::Rank;
use super::{ActionChange, Event, EventKind, EventSettings};
use crate::archive::{Archive, Track};
use crate::ids::{ActionId, Instance, Name};
use crate::plan::{Ending, SeekMode};
use crate::reserve::{Reserved, reserve};

/// What the game declared by one of the archive's names.
#[derive(Clone, Copy)]
pub(crate) struct Declaration {
    pub(crate) is_node: bool,
    pub(crate) sound_length: Option<Time>,
}

/// The event counts of a [`StepReport`](crate::StepReport).
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub(crate) events: usize,
    pub(crate) dropped_events: u64,
    pub(crate) refused_voices: usize,
}

/// A crowd's waiting events, its open spans and voices, and the settings that limit them.
pub(crate) struct EventStage {
    pub(super) archive: Archive,
    pub(crate) settings: EventSettings,
    pub(crate) queue: Queue,
    pub(crate) open: OpenLists,
    /// How well each slot can be heard.
    pub(crate) audibility: Vec<f32>,
    /// For each name, once the crowd is bound: what the game declared by it.
    pub(super) declared: Option<Vec<Declaration>>,
    /// The counts since the last report.
    pub(super) tally: Tally,
    /// The first event that the voice budget has yet to judge.
    pub(super) unjudged: u64,
    pub(super) reconciliation: Reconciliation,
    /// During an instance's turn at a [`Quota`], how long it may make the queue.
    turn_limit: Option<usize>,
    /// Working memory for the voice budget.
    pub(super) ranking: Vec<Rank>,
    pub(super) renumbering: RenumberingScratch,
    pub(super) finished: Name,
    pub(super) root: Name,
}

impl EventStage {
    pub(crate) const BYTES_PER_SLOT: usize = OpenLists::BYTES_PER_SLOT + size_of::<f32>();

    pub(crate) fn new(archive: &Archive) -> Self {
        // Opening the archive checked that it has these.
        let [finished, root] =
            [FINISHED, ROOT].map(|name| archive.name(name).unwrap_or(archive.name_at(0)));
        Self {
            archive: archive.clone(),
            settings: EventSettings::default(),
            queue: Queue::default(),
            open: OpenLists::default(),
            audibility: Vec::new(),
            declared: None,
            tally: Tally::default(),
            unjudged: 0,
            reconciliation: Reconciliation::default(),
            turn_limit: None,
            ranking: Vec::new(),
            renumbering: RenumberingScratch::default(),
            finished,
            root,
        }
    }

    /// From now on, keys for nodes and sounds that were not declared are skipped.
    pub(crate) fn bind(&mut self, declared: Vec<Declaration>) {
        self.declared = Some(declared);
    }

    pub(super) fn slot_count(&self) -> usize {
        self.audibility.len()
    }

    pub(crate) fn resize(&mut self, slots: usize) {
        self.open.resize(slots);
        self.audibility.resize(slots, 1.0);
    }

    pub(crate) fn reserve_slots(&mut self, slots: usize) -> Reserved {
        self.open.reserve_slots(slots)?;
        reserve(&mut self.audibility, slots)
    }

    pub(crate) fn reserve(&mut self, events: usize) {
        self.queue.reserve(events, self.slot_count());
        self.open.reserve(events);
        if self.settings.voice_budget.is_some() {
            self.ranking.reserve(events);
        }
    }

    /// Gives back the memory that an unusual step took.
    pub(crate) fn trim(&mut self, room: Capacity) {
        self.queue.trim(room);
        self.open.trim(room);
        room.trim(&mut self.ranking);
    }

    /// How many more events the queue takes.
    pub(crate) fn room_left(&self) -> usize {
        self.settings.limit(self.slot_count()).saturating_sub(self.queue.len())
    }

    /// Has `report` queue one instance's events, within the share of so many `claimants`.
    pub(crate) fn in_turn(
        &mut self,
        quota: &mut Quota,
        claimants: usize,
        report: impl FnOnce(&mut Self),
    ) {
        let before = self.queue.len();
        self.turn_limit = Some(before.saturating_add(quota.turn(claimants)));
        report(self);
        self.turn_limit = None;
        quota.spend(self.queue.len() - before);
    }

    /// Carries out a cue. `is_overlay` picks out the tracks whose spans and voices outlast those of
    /// the base driver.
    pub(crate) fn act_on(
        &mut self,
        instance: Instance,
        Cue { weight, kind, .. }: Cue,
        is_overlay: impl Fn(Track) -> bool,
    ) {
        match kind {
            CueKind::Fire { track, key, late } => self.fire(
                Open { instance, track, key, id: self.queue.next_number(), weight, voice: None },
                late,
            ),
            CueKind::Leave { track, key } => {
                let open = self
                    .open
                    .of(instance.slot())
                    .find(|(_, open)| (open.track, open.key) == (track, key));
                if let Some((entry, _)) = open {
                    self.release(entry, Some(weight));
                }
            }
            CueKind::LeaveOutside { track, position, backward } => {
                let archive = self.archive.clone();
                self.release_where(instance.slot(), |open| {
                    let is_its_span = open.track == track && open.voice.is_none();
                    is_its_span && !covers(archive.events(track), open.key, position, backward)
                });
            }
            CueKind::Reweigh { entry, id } if self.is_still_open(entry, id) => {
                self.reweigh(entry, weight)
            }
            CueKind::Release { entry, id } if self.is_still_open(entry, id) => {
                self.release(entry, None)
            }
            CueKind::Reweigh { .. } | CueKind::Release { .. } => {}
            CueKind::ReleaseAll => self.release_unless(instance.slot(), is_overlay),
            CueKind::End(ending) => {
                if matches!(ending, Ending::Player { .. }) {
                    self.release_unless(instance.slot(), is_overlay);
                }
                self.report_ending(instance, ending);
            }
        }
    }

    pub(crate) fn report_ending(&mut self, instance: Instance, ending: Ending) {
        self.offer_end(self.ended(instance, ending));
    }

    pub(crate) fn report_action(&mut self, id: ActionId, change: ActionChange) {
        if change == ActionChange::Stopped {
            self.offer_end(self.action(id, change));
        } else {
            self.offer(self.action(id, change), None);
        }
    }

    /// Reports the end of an action that does not loop.
    pub(crate) fn report_completion(&mut self, id: ActionId) {
        self.offer_end(self.action(id, ActionChange::Completed));
    }

    /// Ends a slot's spans and voices, but for those of the tracks that are `spared`.
    pub(crate) fn release_unless(&mut self, slot: usize, spared: impl Fn(Track) -> bool) {
        self.release_where(slot, |open| !spared(open.track));
    }

    /// Ends the spans and voices that a seek will start again if they cover its target.
    pub(crate) fn release_for_seek(
        &mut self,
        slot: usize,
        mode: SeekMode,
        spared: impl Fn(Track) -> bool,
    ) {
        self.release_where(slot, |open| {
            (open.voice.is_some() || mode == SeekMode::LastKey) && !spared(open.track)
        });
    }

    /// Ends a slot's spans, and cancels its calls that are still waiting.
    pub(crate) fn cancel_calls(&mut self, slot: usize) {
        self.release_where(slot, |open| open.voice.is_none());
        self.queue.cancel_calls(slot);
    }

    /// The next event to deliver: any correction, and then those that are numbered below `end`.
    #[inline]
    pub(crate) fn deliver(
        &mut self,
        end: u64,
        is_live: impl Fn(Instance) -> bool,
    ) -> Option<Event> {
        let correction = self.reconciliation.corrections.pop_front();
        correction.or_else(|| Some(self.reconciliation.remap(self.queue.pop_before(end, is_live)?)))
    }

    /// What has happened since the last report.
    pub(crate) fn report(&mut self) -> Tally {
        std::mem::take(&mut self.tally)
    }

    fn fire(&mut self, mut open: Open, late: Time) {
        let EventKey { action, target, name, .. } = *self.key(&open);
        let declared = |name: u32| Some(self.declared.as_ref()?[name as usize]);
        let length = declared(name).and_then(|sound| sound.sound_length);
        match action {
            _ if declared(target).is_some_and(|target| !target.is_node) => {}
            Action::Audio(_) if self.declared.is_some() && length.is_none() => {}
            Action::Method => {
                self.offer(self.event(&open, open.key, EventKind::Method), None);
            }
            Action::SpanStart(_) | Action::SpanEnd(_) => {
                if self.offer(self.event(&open, open.key, EventKind::SpanBegin), None) {
                    if let Action::SpanEnd(start) = action {
                        open.key = start;
                    }
                    self.open.push(open);
                }
            }
            Action::Audio(sound) => self.start_voice(open, sound, length, late),
        }
    }

    pub(super) fn release_where(&mut self, slot: usize, condition: impl Fn(&Open) -> bool) {
        let next = |lists: &OpenLists| {
            lists.of(slot).find(|(_, open)| condition(open)).map(|(entry, _)| entry)
        };
        while let Some(entry) = next(&self.open) {
            self.release(entry, None);
        }
    }

    /// Closes a span or a voice, and queues its end whatever the limit.
    pub(super) fn release(&mut self, entry: EntryId, weight: Option<f32>) {
        let Some(mut open) = self.open.remove(entry) else { return };
        open.weight = weight.unwrap_or(open.weight);
        self.queue.push(self.ending(&open), Some(open.id));
        self.tally.events += 1;
    }

    /// Queues an event if there is room.
    pub(super) fn offer(&mut self, event: Event, follows: Option<u64>) -> bool {
        let limit = self.turn_limit.unwrap_or_else(|| self.settings.limit(self.slot_count()));
        self.queue_within(limit, event, follows)
    }

    /// Queues the end of a clip or an action, though the queue is full.
    fn offer_end(&mut self, event: Event) {
        self.queue_within(self.settings.limit_with_ends(self.slot_count()), event, None);
    }

    fn queue_within(&mut self, limit: usize, event: Event, follows: Option<u64>) -> bool {
        let room = self.queue.len() < limit;
        if room {
            self.queue.push(event, follows);
        }
        self.tally.events += usize::from(room);
        self.tally.dropped_events += u64::from(!room);
        room
    }

    /// Whether an entry still has the span or voice `id`. An instance that is stepped twice in a row
    /// may cue the same change twice.
    fn is_still_open(&mut self, entry: EntryId, id: u64) -> bool {
        self.open.get_mut(entry).is_some_and(|open| open.id == id)
    }
}
