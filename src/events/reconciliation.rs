//! What the game has been told, which no restore can take back.
//!
//! When a crowd goes to another moment, the spans and voices that the game knows to be open are
//! compared with those that are open there, and *corrections* make up the difference. While it
//! resimulates, voices are left alone, and are compared once at the end.

use std::cmp::Ordering;
use std::collections::VecDeque;

use throng_formats::Time;
use throng_formats::events::Action;

use super::held::{Held, Sounding};
use super::stage::EventStage;
use super::{Event, EventKind, Voice};
use crate::archive::Track;
use crate::ids::Instance;

/// A voice that is no further than this from where it should be plays on, rather than restarting.
const NEAR_ENOUGH: Time = Time::from_millis(250);
/// The ids of voices from here up are no event's number.
const FIRST_SPARE: u64 = 1 << 63;

#[derive(Default)]
pub(super) struct Reconciliation {
    /// They go before any other event.
    pub(super) corrections: VecDeque<Event>,
    /// How often the past has been replaced.
    epoch: u64,
    /// What the game knew to be open when a restore began, by its own ids.
    known: Vec<Held>,
    /// Likewise, the voices that were playing when the resimulation in hand began.
    playing: Vec<Held>,
    actual: Vec<Held>,
    /// In order, the voices that the game knows by another id than their number, with that id.
    aliases: Vec<(u64, u64)>,
    /// In order, those of these ids that a later voice could have as its number.
    taken: Vec<u64>,
    spares: u64,
}

impl Reconciliation {
    fn id_of(&self, number: u64) -> u64 {
        let found = self.aliases.binary_search_by_key(&number, |alias| alias.0);
        found.map_or(number, |index| self.aliases[index].1)
    }

    /// Gives an audio command the id that the game knows its voice by.
    pub(super) fn tell(&mut self, mut event: Event) -> Event {
        match &mut event.kind {
            _ if self.aliases.is_empty() => {}
            EventKind::AudioStart { voice, .. } if self.taken.binary_search(&voice.0).is_ok() => {
                let place = self.aliases.partition_point(|alias| alias.0 < voice.0);
                self.aliases.insert(place, (voice.0, FIRST_SPARE + self.spares));
                *voice = Voice(FIRST_SPARE + self.spares);
                self.spares += 1;
            }
            EventKind::AudioGain { voice, .. } | EventKind::AudioStop { voice } => {
                *voice = Voice(self.id_of(voice.0));
            }
            _ => {}
        }
        event
    }
}

impl EventStage {
    /// Changes whenever the waiting events are replaced.
    pub(crate) fn epoch(&self) -> u64 {
        self.reconciliation.epoch
    }

    pub(crate) fn is_resimulating(&self) -> bool {
        self.queue.muted_before == u64::MAX
    }

    pub(crate) fn set_resimulating(&mut self, on: bool) {
        if on == self.is_resimulating() {
            return;
        }
        if on {
            self.note_known(|held| held.voice.is_some());
            std::mem::swap(&mut self.reconciliation.known, &mut self.reconciliation.playing);
            self.queue.muted_before = u64::MAX;
        } else {
            self.queue.muted_before = self.queue.next_number();
            std::mem::swap(&mut self.reconciliation.known, &mut self.reconciliation.playing);
            self.reconciliation.aliases.clear();
            self.correct(|held| held.voice.is_some());
        }
    }

    pub(crate) fn before_restore(&mut self) {
        let with_voices = !self.is_resimulating();
        self.note_known(|held| with_voices || held.voice.is_none());
    }

    pub(crate) fn after_restore(&mut self) {
        let with_voices = !self.is_resimulating();
        if with_voices {
            self.queue.muted_before = 0;
            self.reconciliation.aliases.clear();
        }
        self.reconciliation.epoch += 1;
        self.correct(|held| with_voices || held.voice.is_none());
    }

    /// Ends all that the game knows an instance to hold, and takes back its other events.
    pub(crate) fn cancel_instance(&mut self, instance: Instance) {
        let mut open = std::mem::take(&mut self.reconciliation.actual);
        open.extend(self.open_of(instance));
        self.queue.withdraw_all(instance);
        for held in open.drain(..) {
            self.queue.push(Event { correction: true, ..self.ending(&held) }, Some(held.id));
        }
        self.reconciliation.actual = open;
        self.held.clear_slot(instance.slot());
    }

    /// Takes over from the stage of an archive that has been reloaded. Returns, in that archive's
    /// terms, what the game must still be told and this stage cannot say.
    pub(crate) fn succeed(&mut self, mut old: Self) -> Vec<Event> {
        self.queue.muted_before = old.queue.muted_before;
        let mut kept = Vec::from_iter(self.open().map(|held| held.id));
        kept.sort_unstable();
        let mut gone =
            Vec::from_iter(old.open().filter(|held| kept.binary_search(&held.id).is_err()));
        gone.sort_unstable_by_key(|held| held.id);

        self.reconciliation = std::mem::take(&mut old.reconciliation);
        self.reconciliation.epoch += 1;
        let mut untold = Vec::from_iter(self.reconciliation.corrections.drain(..));
        untold.extend(gone.iter().map(|held| self.reconciliation.tell(old.ending(held))));
        untold
    }

    /// The spans and voices whose beginnings the game has had, and whose ends it has not.
    fn open(&self) -> impl Iterator<Item = Held> {
        self.open_among(self.held.all())
    }

    pub(super) fn open_of(&self, instance: Instance) -> impl Iterator<Item = Held> {
        let held = self.held.of(instance.slot()).map(|(_, held)| held);
        self.open_among(held).filter(move |held| held.instance == instance)
    }

    fn open_among<'a>(
        &'a self,
        held: impl Iterator<Item = &'a Held>,
    ) -> impl Iterator<Item = Held> {
        let ending = self.queue.pending().filter_map(|(_, event, follows)| {
            let (track, index) = event.key?;
            let (key, voice) = match (event.kind, self.archive.events(track)[index as usize].action)
            {
                (EventKind::SpanEnd, Action::SpanEnd(start)) => (start, None),
                (EventKind::AudioStop { .. }, _) => {
                    (index, Some(Sounding { gain: 0.0, left: Time::ZERO, is_timed: true }))
                }
                _ => return None,
            };
            let Event { instance, weight, .. } = *event;
            Some(Held { instance, track, key, id: follows?, weight, voice })
        });
        held.copied()
            .chain(ending)
            .filter(|held| self.queue.has_told(held.id, held.voice.is_some()))
    }

    fn note_known(&mut self, wanted: impl Fn(&Held) -> bool) {
        let mut known = std::mem::take(&mut self.reconciliation.known);
        known.clear();
        known.extend(self.open().filter(wanted));
        for held in &mut known {
            held.id = self.reconciliation.id_of(held.id);
            // A change of gain may be among the events that it will now never get.
            if let Some(voice) = held.voice.as_mut().filter(|_| self.queue.len() > 0) {
                voice.gain = f32::NAN;
            }
        }
        self.reconciliation.known = known;
    }

    /// Tells the game how what is open differs from what it knew: the ends, then the beginnings.
    fn correct(&mut self, wanted: impl Fn(&Held) -> bool) {
        let mut reconciliation = std::mem::take(&mut self.reconciliation);
        let (mut known, mut actual) =
            (std::mem::take(&mut reconciliation.known), std::mem::take(&mut reconciliation.actual));
        actual.extend(self.open().filter(wanted));
        for list in [&mut known, &mut actual] {
            list.sort_unstable_by_key(|held| (source(held), left(held), held.id));
        }
        let correction = |event| Event { correction: true, ..event };

        let mut rest = known.as_slice();
        actual.retain(|held| {
            let (passed, found) = take_match(&mut rest, held);
            reconciliation
                .corrections
                .extend(passed.iter().map(|old| correction(self.ending(old))));
            if let Some((old, Sounding { gain, .. })) = found.zip(held.voice) {
                reconciliation.aliases.extend((old.id != held.id).then_some((held.id, old.id)));
                let (kind, is_same) = (
                    EventKind::AudioGain { voice: Voice(old.id), gain },
                    old.voice.is_some_and(|old| old.gain == gain),
                );
                let change = (!is_same).then(|| correction(self.event(held, held.key, kind)));
                reconciliation.corrections.extend(change);
            }
            found.is_none()
        });
        reconciliation.corrections.extend(rest.iter().map(|old| correction(self.ending(old))));

        reconciliation.aliases.sort_unstable();
        reconciliation.taken.clear();
        reconciliation.taken.extend(reconciliation.aliases.iter().map(|alias| alias.1));
        reconciliation.taken.sort_unstable();
        for held in actual.drain(..) {
            let beginning = reconciliation.tell(correction(self.beginning(&held)));
            reconciliation.corrections.push_back(beginning);
        }
        self.reconciliation = Reconciliation { known, actual, ..reconciliation };
    }
}

/// Takes from a sorted list the one that stands for `held`, if any does, and all that come before.
fn take_match<'a>(rest: &mut &'a [Held], held: &Held) -> (&'a [Held], Option<&'a Held>) {
    let gap = |other: &Held| {
        let gap = (left(other) - left(held)).max(left(held) - left(other));
        Some(gap).filter(|&gap| gap <= NEAR_ENOUGH && source(other) == source(held))
    };
    let comes_before = |(index, other): &(usize, &Held)| match gap(other) {
        Some(own) => rest.get(index + 1).and_then(gap).is_some_and(|next| next < own),
        None => (source(other), left(other)).cmp(&(source(held), left(held))) == Ordering::Less,
    };
    let count = rest.iter().enumerate().take_while(comes_before).count();
    let passed = rest.split_off(..count).unwrap_or_default();
    (passed, rest.first().and_then(gap).and_then(|_| rest.split_off_first()))
}

/// Who holds it, and for which key.
fn source(held: &Held) -> (Instance, Option<usize>, usize, u32) {
    match held.track {
        Track::Clip(clip) => (held.instance, None, clip as usize, held.key),
        Track::State(state) => (held.instance, Some(state.graph()), state.index(), held.key),
    }
}

fn left(held: &Held) -> Time {
    held.voice.map_or(Time::ZERO, |voice| voice.left)
}
