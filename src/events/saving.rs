//! Writing and reading the events that wait, and the spans and voices that are held.
//!
//! A crowd's events keep their numbers. One instance's cannot, since it may be read into any crowd
//! at any time. Its *story* is written instead: a correction to begin each thing that it has open,
//! and then what was waiting for it, all numbered from zero. Reading adds these to the queue.

use throng_formats::Time;
use throng_formats::events::Action;

use super::held::{Held, Sounding};
use super::stage::{EventStage, Tally};
use super::{Event, EventKind, EventOrigin, EventSettings, Voice};
use crate::error::Result;
use crate::ids::{ActionId, Instance};
use crate::plan::Ending;
use crate::save::{Reader, Scope, Writer};

/// Far more events than any game has, and far from overflowing.
const MAX_NUMBER: u64 = 1 << 62;

impl EventStage {
    pub(crate) fn write(&self, out: &mut Writer<'_>, scope: Scope<'_>) {
        out.column(scope, &self.audibility);
        let slots = scope.occupied().take(if self.held.is_empty() { 0 } else { usize::MAX });
        let held = slots.flat_map(|slot| self.held.of(slot)).map(|(_, held)| *held);
        let Some(only) = scope.only else {
            self.write_settings(out);
            out.put(self.queue.next_number() - self.queue.len() as u64);
            out.list(self.queue.entries(), |out, entry| self.write_entry(out, scope, entry));
            return out.list(held, |out, held| self.write_held(out, scope, held));
        };

        let renumbered =
            |number| self.story(only).position(|told| told.0 == number).map(|place| place as u64);
        out.list(self.story(only), |out, (_, event, follows)| {
            let follows = follows.map(renumbered);
            let entry = (follows != Some(None)).then_some((&event, follows.flatten()));
            self.write_entry(out, scope, entry);
        });
        let held = held.filter_map(|held| Some(Held { id: renumbered(held.id)?, ..held }));
        out.list(held, |out, held| self.write_held(out, scope, held));
    }

    pub(crate) fn read(&mut self, input: &mut Reader<'_>, scope: Scope<'_>) -> Result<()> {
        self.audibility.resize(scope.slot_count(), 1.0);
        input.column(scope, &mut self.audibility)?;
        let mut base = self.queue.next_number();
        if scope.is_whole() {
            self.read_settings(input)?;
            self.queue.restart_at(input.within(0..MAX_NUMBER, "an event's number")?);
            self.held.clear(scope.slot_count());
            base = 0;
        }
        for _ in 0..input.count()? {
            match input.get::<bool>()?.then(|| self.read_event(input, scope, base)).transpose()? {
                Some(Some((event, follows))) => self.queue.push(event, follows),
                _ => self.queue.skip(),
            }
        }
        for _ in 0..input.count()? {
            self.read_held(input, scope, base)?.into_iter().for_each(|held| self.held.push(held));
        }
        self.unjudged = self.queue.next_number();
        Ok(())
    }

    /// Each event with its number, and that of its beginning.
    fn story(&self, instance: Instance) -> impl Iterator<Item = (u64, Event, Option<u64>)> {
        let begun = self
            .open_of(instance)
            .map(|held| (held.id, Event { correction: true, ..self.beginning(&held) }, None));
        let waiting = self.queue.pending().filter(move |(_, event, _)| event.instance == instance);
        begun.chain(waiting.map(|(number, event, follows)| (number, *event, follows)))
    }

    fn write_settings(&self, out: &mut Writer<'_>) {
        let EventSettings {
            threshold,
            dominant,
            muted,
            report_ends,
            queue_limit,
            polyphony,
            voice_budget,
        } = self.settings;
        out.put(threshold)
            .put([dominant, muted, report_ends])
            .put([queue_limit, polyphony])
            .put(voice_budget);
        out.put(self.tally.events).put(self.tally.dropped_events).put(self.tally.refused_voices);
    }

    fn read_settings(&mut self, input: &mut Reader<'_>) -> Result<()> {
        self.settings = EventSettings {
            threshold: input.get()?,
            dominant: input.get()?,
            muted: input.get()?,
            report_ends: input.get()?,
            queue_limit: input.get()?,
            polyphony: input.get()?,
            voice_budget: input.get()?,
        };
        self.tally = Tally {
            events: input.within(0..usize::MAX / 2, "a count of events")?,
            dropped_events: input.within(0..MAX_NUMBER, "a count of events")?,
            refused_voices: input.within(0..usize::MAX / 2, "a count of voices")?,
        };
        Ok(())
    }

    fn write_entry(
        &self,
        out: &mut Writer<'_>,
        scope: Scope<'_>,
        entry: Option<(&Event, Option<u64>)>,
    ) {
        out.put(entry.is_some());
        let Some((event, follows)) = entry else { return };
        out.owner(scope, event.instance).put(event.weight).put(event.correction).put(follows);
        let keyed = |out: &mut Writer<'_>, tag: u8| {
            out.put(tag);
            event.key.inspect(|&(track, key)| _ = out.key(&self.archive, track, key));
        };
        match event.kind {
            EventKind::Method => keyed(out, 0),
            EventKind::SpanBegin => keyed(out, 1),
            EventKind::SpanEnd => keyed(out, 2),
            EventKind::AudioStart { gain, offset, duration, .. } => {
                keyed(out, 3);
                out.put(gain).put(offset).put(duration);
            }
            EventKind::AudioGain { gain, .. } => {
                keyed(out, 4);
                out.put(gain);
            }
            EventKind::AudioStop { .. } => keyed(out, 5),
            EventKind::Action { id, change } => _ = out.put(7_u8).put(id.number).put(change),
            EventKind::Finished => self.write_origin(out.put(6_u8), event.origin),
            EventKind::MontageEnded { interrupted } => {
                self.write_origin(out.put(8_u8).put(interrupted), event.origin)
            }
            EventKind::OneShotEnded { interrupted } => {
                self.write_origin(out.put(9_u8).put(interrupted), event.origin)
            }
        }
    }

    /// Writes what it was that ended.
    fn write_origin(&self, out: &mut Writer<'_>, origin: EventOrigin) {
        match origin {
            EventOrigin::Clip(clip, at) => out.clip(&self.archive, clip.index() as u32).put(at),
            EventOrigin::Node(node) => out.node(&self.archive, node),
            EventOrigin::State(..) | EventOrigin::Action => out,
        };
    }

    /// Reads the rest of an event with one of the tags that ends have.
    fn read_ending(&self, input: &mut Reader<'_>, tag: u8) -> Result<Option<Ending>> {
        let interrupted = tag != 6 && input.get()?;
        if tag == 9 {
            return Ok(input
                .node(&self.archive)?
                .map(|node| Ending::OneShot { node, interrupted }));
        }
        let saved = input.clip(&self.archive)?;
        let at = Time::from_units(input.time_in(saved)?);
        Ok(saved.index.map(|clip| match tag {
            6 => Ending::Clip { clip, at },
            _ => Ending::Montage { clip, at, interrupted },
        }))
    }

    /// It will be the next in the queue. Numbers were written less `base`.
    fn read_event(
        &self,
        input: &mut Reader<'_>,
        scope: Scope<'_>,
        base: u64,
    ) -> Result<Option<(Event, Option<u64>)>> {
        let (instance, weight, correction) = (input.owner(scope)?, input.get()?, input.get()?);
        let follows = input.get::<bool>()?.then(|| self.read_number(input, base)).transpose()?;
        let event = match input.get()? {
            tag @ 0..=5_u8 => {
                let (key, id) = (input.key(&self.archive)?, self.queue.next_number());
                let kind = read_kind(input, tag, Voice(follows.unwrap_or(id)))?;
                let is_later_part = matches!(tag, 2 | 4 | 5);
                input.possible(is_later_part == follows.is_some(), "an event's beginning")?;
                key.map(|(track, key)| {
                    self.event(&Held { instance, track, key, id, weight, voice: None }, key, kind)
                })
            }
            tag @ (6 | 8 | 9) => self.read_ending(input, tag)?.map(|it| self.ended(instance, it)),
            7 => Some(self.action(ActionId { instance, number: input.get()? }, input.get()?)),
            _ => return Err(input.impossible("a kind of event")),
        };
        Ok(event.map(|event| (Event { correction, ..event }, follows)))
    }

    fn write_held(&self, out: &mut Writer<'_>, scope: Scope<'_>, held: Held) {
        let Held { instance, track, key, id, weight, voice } = held;
        out.owner(scope, instance).key(&self.archive, track, key).put(id).put(weight);
        out.put(voice.is_some());
        voice.inspect(|voice| _ = out.put(voice.gain).put(voice.is_timed).put(voice.left));
    }

    fn read_held(
        &self,
        input: &mut Reader<'_>,
        scope: Scope<'_>,
        base: u64,
    ) -> Result<Option<Held>> {
        let (instance, key) = (input.owner(scope)?, input.key(&self.archive)?);
        let (id, weight, mut voice) = (self.read_number(input, base)?, input.get()?, None);
        if input.get()? {
            let (gain, is_timed) = (input.get()?, input.get()?);
            voice = Some(Sounding { gain, left: input.get()?, is_timed });
        }
        let Some((track, key)) = key else { return Ok(None) };
        let fits = matches!(
            (self.archive.events(track)[key as usize].action, voice),
            (Action::SpanStart(_), None) | (Action::Audio(_), Some(_))
        );
        input
            .possible(fits && scope.occupancy.contains(instance.slot()), "an open span or voice")?;
        Ok(Some(Held { instance, track, key, id, weight, voice }))
    }

    /// Of an event that has been queued already.
    fn read_number(&self, input: &mut Reader<'_>, base: u64) -> Result<u64> {
        Ok(base + input.within(0..self.queue.next_number() - base, "an event's number")?)
    }
}

fn read_kind(input: &mut Reader<'_>, tag: u8, voice: Voice) -> Result<EventKind> {
    Ok(match tag {
        0 => EventKind::Method,
        1 => EventKind::SpanBegin,
        2 => EventKind::SpanEnd,
        3 => EventKind::AudioStart {
            voice,
            gain: input.get()?,
            offset: input.get()?,
            duration: input.get()?,
        },
        4 => EventKind::AudioGain { voice, gain: input.get()? },
        _ => EventKind::AudioStop { voice },
    })
}
