//! Turns cues into events, on the calling thread: it pairs each beginning with its end, and keeps
//! the limits on events and voices.

use throng_formats::Time;
use throng_formats::events::{Action, EventKey, FINISHED, SoundSettings};
use throng_formats::path::ROOT;

use super::cues::{Cue, What, covers};
use super::held::{Held, HeldLists, Place, Sounding};
use super::limits::{Capacity, Quota};
use super::queue::Queue;
use super::reconciliation::Reconciliation;
use super::{ActionChange, Event, EventKind, EventSettings, Voice};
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

pub(crate) struct EventStage {
    pub(super) archive: Archive,
    pub(crate) settings: EventSettings,
    pub(crate) queue: Queue,
    pub(crate) held: HeldLists,
    /// For each slot.
    pub(crate) audibility: Vec<f32>,
    /// For each name, once the crowd is bound: what the game declared by it.
    pub(super) declared: Option<Vec<Declaration>>,
    /// Since the last report.
    pub(super) tally: Tally,
    /// The first event that the voice budget has yet to judge.
    pub(super) unjudged: u64,
    pub(super) reconciliation: Reconciliation,
    /// During an instance's turn at a [`Quota`], how long it may make the queue.
    turn_limit: Option<usize>,
    ranking: Vec<(f32, u64, Place)>,
    pub(super) finished: Name,
    pub(super) root: Name,
}

impl EventStage {
    pub(crate) const BYTES_PER_SLOT: usize = HeldLists::BYTES_PER_SLOT + size_of::<f32>();

    pub(crate) fn new(archive: &Archive) -> Self {
        // Opening the archive checked that it has these.
        let [finished, root] =
            [FINISHED, ROOT].map(|name| archive.name(name).unwrap_or(archive.name_at(0)));
        Self {
            archive: archive.clone(),
            settings: EventSettings::default(),
            queue: Queue::default(),
            held: HeldLists::default(),
            audibility: Vec::new(),
            declared: None,
            tally: Tally::default(),
            unjudged: 0,
            reconciliation: Reconciliation::default(),
            turn_limit: None,
            ranking: Vec::new(),
            finished,
            root,
        }
    }

    /// From now on, keys for nodes and sounds that were not declared are skipped.
    pub(crate) fn bind(&mut self, declared: Vec<Declaration>) {
        self.declared = Some(declared);
    }

    pub(crate) fn resize(&mut self, slots: usize) {
        self.held.resize(slots);
        self.audibility.resize(slots, 1.0);
    }

    pub(crate) fn reserve_slots(&mut self, slots: usize) -> Reserved {
        self.held.reserve_slots(slots)?;
        reserve(&mut self.audibility, slots)
    }

    pub(crate) fn reserve(&mut self, events: usize) {
        self.queue.reserve(events, self.audibility.len());
        self.held.reserve(events);
        if self.settings.voice_budget.is_some() {
            self.ranking.reserve(events);
        }
    }

    /// Gives back the memory that an unusual step took.
    pub(crate) fn trim(&mut self, room: Capacity) {
        self.queue.trim(room);
        self.held.trim(room);
        room.trim(&mut self.ranking);
    }

    /// How many more events the queue takes.
    pub(crate) fn room_left(&self) -> usize {
        self.settings.limit(self.audibility.len()).saturating_sub(self.queue.len())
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

    /// Counts time off the voices. They play at the pace of their clock, whatever their clip does.
    pub(crate) fn age_voices(&mut self, elapsed: impl Fn(usize) -> Time) {
        if self.held.is_empty() {
            return;
        }
        for (_, held) in self.held.all_mut() {
            if let Some(Sounding { left, .. }) = &mut held.voice {
                *left -= elapsed(held.instance.slot());
            }
        }
    }

    /// `is_overlay` tells the tracks whose spans and voices outlast those of the base driver.
    pub(crate) fn act_on(
        &mut self,
        instance: Instance,
        Cue { weight, what, .. }: Cue,
        is_overlay: impl Fn(Track) -> bool,
    ) {
        match what {
            What::Fire { track, key, late } => self.fire(
                Held { instance, track, key, id: self.queue.next_number(), weight, voice: None },
                late,
            ),
            What::Leave { track, key } => {
                let open = self
                    .held
                    .of(instance.slot())
                    .find(|(_, held)| (held.track, held.key) == (track, key));
                if let Some((place, _)) = open {
                    self.release(place, Some(weight));
                }
            }
            What::LeaveOutside { track, position, backward } => {
                let archive = self.archive.clone();
                self.release_where(instance.slot(), |held| {
                    let is_its_span = held.track == track && held.voice.is_none();
                    is_its_span && !covers(archive.events(track), held.key, position, backward)
                });
            }
            What::Reweigh { place, id } if self.still_holds(place, id) => {
                self.reweigh(place, weight)
            }
            What::Release { place, id } if self.still_holds(place, id) => self.release(place, None),
            What::Reweigh { .. } | What::Release { .. } => {}
            What::ReleaseAll => self.release_unless(instance.slot(), is_overlay),
            What::End(ending) => {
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
        self.release_where(slot, |held| !spared(held.track));
    }

    /// Ends what a seek is about to start again, if it still applies.
    pub(crate) fn release_for_seek(
        &mut self,
        slot: usize,
        mode: SeekMode,
        spared: impl Fn(Track) -> bool,
    ) {
        self.release_where(slot, |held| {
            (held.voice.is_some() || mode == SeekMode::LastKey) && !spared(held.track)
        });
    }

    /// Ends a slot's spans, and cancels its calls that are still waiting.
    pub(crate) fn cancel_calls(&mut self, slot: usize) {
        self.release_where(slot, |held| held.voice.is_none());
        self.queue.cancel_calls(slot, self.audibility.len());
    }

    /// Keeps the loudest voices that the budget allows, the older on a tie.
    pub(crate) fn keep_voice_budget(&mut self) {
        let unjudged = self.unjudged;
        if let Some(budget) = self.settings.voice_budget {
            let mut ranking = std::mem::take(&mut self.ranking);
            ranking.extend(self.held.all_mut().filter_map(|(place, held)| {
                let voice = held.voice?;
                // These go first, the oldest before the others.
                if voice.is_stale() {
                    return Some((voice.left.as_secs_f64() as f32 - 1.0, held.id, place));
                }
                let loudness = voice.gain * self.audibility[held.instance.slot()];
                // NaN is silence too. `max` would give either zero for −0, by processor.
                Some((if loudness > 0.0 { loudness } else { 0.0 }, held.id, place))
            }));
            if ranking.len() > budget {
                ranking
                    .select_nth_unstable_by(budget, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
                ranking[budget..].sort_unstable_by_key(|&(_, id, _)| id);
                for &(_, id, place) in &ranking[budget..] {
                    if id < unjudged {
                        self.release(place, None);
                    } else {
                        self.held.remove(place);
                        self.queue.withdraw(id);
                        self.tally.events -= 1;
                        self.tally.refused_voices += 1;
                    }
                }
            }
            ranking.clear();
            self.ranking = ranking;
        }
        self.unjudged = self.queue.next_number();
    }

    /// The next event to deliver: any correction, and then those that are numbered below `end`.
    #[inline]
    pub(crate) fn deliver(
        &mut self,
        end: u64,
        is_live: impl Fn(Instance) -> bool,
    ) -> Option<Event> {
        let correction = self.reconciliation.corrections.pop_front();
        correction.or_else(|| Some(self.reconciliation.tell(self.queue.pop_before(end, is_live)?)))
    }

    /// What has happened since the last report.
    pub(crate) fn report(&mut self) -> Tally {
        std::mem::take(&mut self.tally)
    }

    fn fire(&mut self, mut held: Held, late: Time) {
        let EventKey { action, target, name, .. } = *self.key(&held);
        let declared = |name: u32| Some(self.declared.as_ref()?[name as usize]);
        let length = declared(name).map(|sound| sound.sound_length);
        match action {
            _ if declared(target).is_some_and(|target| !target.is_node) => {}
            Action::Audio(_) if length == Some(None) => {}
            Action::Method => {
                self.offer(self.event(&held, held.key, EventKind::Method), None);
            }
            Action::SpanStart(_) | Action::SpanEnd(_) => {
                if self.offer(self.event(&held, held.key, EventKind::SpanBegin), None) {
                    if let Action::SpanEnd(start) = action {
                        held.key = start;
                    }
                    self.held.push(held);
                }
            }
            Action::Audio(sound) => self.start_voice(held, sound, length.flatten(), late),
        }
    }

    fn start_voice(&mut self, held: Held, sound: SoundSettings, length: Option<Time>, late: Time) {
        let offset = sound.start_offset + late;
        let duration = length.map(|length| length - offset - sound.end_offset);
        // Without a length there is no telling whether a sound still covers a later time.
        if duration.map_or(late > Time::ZERO, |duration| duration <= Time::ZERO) {
            return;
        }
        if self.voices_beside(&held).count() >= self.settings.polyphony {
            let stale = self.voices_beside(&held).find(|(_, voice)| voice.is_stale());
            let Some((place, _)) = stale else {
                self.tally.refused_voices += 1;
                return;
            };
            self.release(place, None);
        }

        let gain = sound.volume * if sound.blended { held.weight } else { 1.0 };
        let kind = EventKind::AudioStart { voice: Voice(held.id), gain, offset, duration };
        if self.offer(self.event(&held, held.key, kind), None)
            && (duration.is_some() || self.settings.voice_budget.is_some())
        {
            let left = duration.unwrap_or(Sounding::ASSUMED_LENGTH);
            let voice = Some(Sounding { gain, left, is_timed: duration.is_some() });
            self.held.push(Held { voice, ..held });
        }
    }

    /// The voices that play on the same target of the same instance, oldest first.
    fn voices_beside(&self, held: &Held) -> impl Iterator<Item = (Place, Sounding)> {
        let target = self.key(held).target;
        self.held.of(held.instance.slot()).filter_map(move |(place, other)| {
            Some((place, other.voice.filter(|_| self.key(other).target == target)?))
        })
    }

    fn reweigh(&mut self, place: Place, weight: f32) {
        let Some(&mut old) = self.held.get_mut(place) else { return };
        let (Action::Audio(sound), Some(voice)) = (self.key(&old).action, old.voice) else {
            return;
        };
        let gain = sound.volume * weight;
        let held = Held { weight, voice: Some(Sounding { gain, ..voice }), ..old };
        if self.offer(
            self.event(&held, held.key, EventKind::AudioGain { voice: Voice(held.id), gain }),
            Some(held.id),
        ) && let Some(entry) = self.held.get_mut(place)
        {
            *entry = held;
        }
    }

    fn release_where(&mut self, slot: usize, condition: impl Fn(&Held) -> bool) {
        let next = |lists: &HeldLists| {
            lists.of(slot).find(|(_, held)| condition(held)).map(|(place, _)| place)
        };
        while let Some(place) = next(&self.held) {
            self.release(place, None);
        }
    }

    /// An end is queued whatever the limit.
    fn release(&mut self, place: Place, weight: Option<f32>) {
        let Some(mut held) = self.held.remove(place) else { return };
        held.weight = weight.unwrap_or(held.weight);
        self.queue.push(self.ending(&held), Some(held.id));
        self.tally.events += 1;
    }

    /// Queues an event if there is room.
    fn offer(&mut self, event: Event, follows: Option<u64>) -> bool {
        let limit = self.turn_limit.unwrap_or_else(|| self.settings.limit(self.audibility.len()));
        self.queue_within(limit, event, follows)
    }

    /// Queues the end of a clip or an action, though the queue is full.
    fn offer_end(&mut self, event: Event) {
        self.queue_within(self.settings.limit_with_ends(self.audibility.len()), event, None);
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

    /// An instance that is stepped twice in a row may have the same thing cued twice.
    fn still_holds(&mut self, place: Place, id: u64) -> bool {
        self.held.get_mut(place).is_some_and(|held| held.id == id)
    }
}
