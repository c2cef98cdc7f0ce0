//! Writing and reading the events that wait, and the spans and voices that are open.
//!
//! For one instance, the events are its [log](super::log), and reading adds them to the queue.

use throng_formats::Time;
use throng_formats::events::Action;

use super::open::{Open, VoiceState};
use super::queue::Pending;
use super::stage::{EventStage, Tally};
use super::{Event, EventKind, EventOrigin, EventSettings, Voice};
use crate::error::Result;
use crate::ids::ActionId;
use crate::plan::Ending;
use crate::save::{Reader, Scope, Writer};

/// The limit on saved event numbers: far more than any game has, and far from overflowing.
const MAX_NUMBER: u64 = 1 << 62;

// The tags of the kinds of event.
const METHOD: u8 = 0;
const SPAN_BEGIN: u8 = 1;
const SPAN_END: u8 = 2;
const AUDIO_START: u8 = 3;
const AUDIO_GAIN: u8 = 4;
const AUDIO_STOP: u8 = 5;
const FINISHED: u8 = 6;
const ACTION: u8 = 7;
const MONTAGE_ENDED: u8 = 8;
const ONE_SHOT_ENDED: u8 = 9;

impl EventStage {
    pub(crate) fn write(&self, out: &mut Writer<'_>, scope: Scope<'_>) {
        out.column(scope, &self.audibility);
        let slots = scope.occupied().take(if self.open.is_empty() { 0 } else { usize::MAX });
        let open = slots.flat_map(|slot| self.open.of(slot)).map(|(_, open)| *open);
        let Some(only) = scope.only else {
            self.write_settings(out);
            out.put(self.queue.next_number() - self.queue.len() as u64);
            out.list(self.queue.entries(), |out, entry| self.write_entry(out, scope, entry));
            return out.list(open, |out, open| self.write_open(out, scope, open));
        };

        let renumbering = self.renumbering(only);
        out.list(self.log(only), |out, pending| {
            // A later part of a span or a voice is left out if its beginning is.
            let entry = match pending.follows {
                Some(old) => {
                    renumbering.get(old).map(|new| Pending { follows: Some(new), ..pending })
                }
                None => Some(pending),
            };
            self.write_entry(out, scope, entry);
        });
        let open = open.filter_map(|open| Some(Open { id: renumbering.get(open.id)?, ..open }));
        out.list(open, |out, open| self.write_open(out, scope, open));
    }

    pub(crate) fn read(&mut self, input: &mut Reader<'_>, scope: Scope<'_>) -> Result<()> {
        self.audibility.resize(scope.slot_count(), 1.0);
        input.column(scope, &mut self.audibility)?;
        let mut base = self.queue.next_number();
        if scope.is_whole() {
            self.read_settings(input)?;
            self.queue.restart_at(input.within(0..MAX_NUMBER, "an event's number")?);
            self.open.clear(scope.slot_count());
            base = 0;
        }
        for _ in 0..input.count()? {
            let entry = if input.get()? { self.read_event(input, scope, base)? } else { None };
            match entry {
                Some(Pending { event, follows, .. }) => self.queue.push(event, follows),
                None => self.queue.skip(),
            }
        }
        for _ in 0..input.count()? {
            if let Some(open) = self.read_open(input, scope, base)? {
                self.open.push(open);
            }
        }
        self.unjudged = self.queue.next_number();
        Ok(())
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

    fn write_entry(&self, out: &mut Writer<'_>, scope: Scope<'_>, entry: Option<Pending>) {
        out.put(entry.is_some());
        let Some(Pending { event, follows, .. }) = entry else { return };
        out.owner(scope, event.instance).put(event.weight).put(event.correction).put(follows);
        let keyed = |out: &mut Writer<'_>, tag: u8| {
            out.put(tag);
            if let Some((track, key)) = event.key {
                out.key(&self.archive, track, key);
            }
        };
        match event.kind {
            EventKind::Method => keyed(out, METHOD),
            EventKind::SpanBegin => keyed(out, SPAN_BEGIN),
            EventKind::SpanEnd => keyed(out, SPAN_END),
            EventKind::AudioStart { gain, offset, duration, .. } => {
                keyed(out, AUDIO_START);
                out.put(gain).put(offset).put(duration);
            }
            EventKind::AudioGain { gain, .. } => {
                keyed(out, AUDIO_GAIN);
                out.put(gain);
            }
            EventKind::AudioStop { .. } => keyed(out, AUDIO_STOP),
            EventKind::Action { id, change } => _ = out.put(ACTION).put(id.number).put(change),
            EventKind::Finished => self.write_origin(out.put(FINISHED), event.origin),
            EventKind::MontageEnded { interrupted } => {
                self.write_origin(out.put(MONTAGE_ENDED).put(interrupted), event.origin)
            }
            EventKind::OneShotEnded { interrupted } => {
                self.write_origin(out.put(ONE_SHOT_ENDED).put(interrupted), event.origin)
            }
        }
    }

    /// Writes the clip or the one-shot that ended.
    fn write_origin(&self, out: &mut Writer<'_>, origin: EventOrigin) {
        match origin {
            EventOrigin::Clip(clip, at) => out.clip(&self.archive, clip.index() as u32).put(at),
            EventOrigin::Node(node) => out.node(&self.archive, node),
            EventOrigin::State(..) | EventOrigin::Action => out,
        };
    }

    /// Reads the rest of an event for the end of a clip, a montage or a one-shot.
    fn read_ending(&self, input: &mut Reader<'_>, tag: u8) -> Result<Option<Ending>> {
        let interrupted = tag != FINISHED && input.get()?;
        if tag == ONE_SHOT_ENDED {
            return Ok(input
                .node(&self.archive)?
                .map(|node| Ending::OneShot { node, interrupted }));
        }
        let saved = input.clip(&self.archive)?;
        let at = Time::from_units(input.time_in(saved)?);
        Ok(saved.index.map(|clip| match tag {
            FINISHED => Ending::Clip { clip, at },
            _ => Ending::Montage { clip, at, interrupted },
        }))
    }

    /// Reads the event that will be next in the queue, or `None` if its key is gone. Saved numbers
    /// count from `base`.
    fn read_event(
        &self,
        input: &mut Reader<'_>,
        scope: Scope<'_>,
        base: u64,
    ) -> Result<Option<Pending>> {
        let (instance, weight, correction) = (input.owner(scope)?, input.get()?, input.get()?);
        let follows = if input.get()? { Some(self.read_number(input, base)?) } else { None };
        let number = self.queue.next_number();
        let event = match input.get()? {
            tag @ METHOD..=AUDIO_STOP => {
                let (key, id) = (input.key(&self.archive)?, number);
                let kind = read_kind(input, tag, Voice(follows.unwrap_or(id)))?;
                let is_later_part = matches!(tag, SPAN_END | AUDIO_GAIN | AUDIO_STOP);
                input.require(is_later_part == follows.is_some(), "an event's beginning")?;
                key.map(|(track, key)| {
                    self.event(&Open { instance, track, key, id, weight, voice: None }, key, kind)
                })
            }
            tag @ (FINISHED | MONTAGE_ENDED | ONE_SHOT_ENDED) => {
                self.read_ending(input, tag)?.map(|it| self.ended(instance, it))
            }
            ACTION => Some(self.action(ActionId { instance, number: input.get()? }, input.get()?)),
            _ => return Err(input.impossible("a kind of event")),
        };
        Ok(event.map(|event| Pending { number, event: Event { correction, ..event }, follows }))
    }

    fn write_open(&self, out: &mut Writer<'_>, scope: Scope<'_>, open: Open) {
        let Open { instance, track, key, id, weight, voice } = open;
        out.owner(scope, instance).key(&self.archive, track, key).put(id).put(weight);
        out.put(voice.is_some());
        if let Some(VoiceState { gain, left, is_timed }) = voice {
            out.put(gain).put(is_timed).put(left);
        }
    }

    fn read_open(
        &self,
        input: &mut Reader<'_>,
        scope: Scope<'_>,
        base: u64,
    ) -> Result<Option<Open>> {
        let (instance, key) = (input.owner(scope)?, input.key(&self.archive)?);
        let (id, weight, mut voice) = (self.read_number(input, base)?, input.get()?, None);
        if input.get()? {
            let (gain, is_timed) = (input.get()?, input.get()?);
            voice = Some(VoiceState { gain, left: input.get()?, is_timed });
        }
        let Some((track, key)) = key else { return Ok(None) };
        let fits = matches!(
            (self.archive.events(track)[key as usize].action, voice),
            (Action::SpanStart(_), None) | (Action::Audio(_), Some(_))
        );
        input
            .require(fits && scope.occupancy.contains(instance.slot()), "an open span or voice")?;
        Ok(Some(Open { instance, track, key, id, weight, voice }))
    }

    /// Reads the number of an event that has been queued already.
    fn read_number(&self, input: &mut Reader<'_>, base: u64) -> Result<u64> {
        Ok(base + input.within(0..self.queue.next_number() - base, "an event's number")?)
    }
}

fn read_kind(input: &mut Reader<'_>, tag: u8, voice: Voice) -> Result<EventKind> {
    Ok(match tag {
        METHOD => EventKind::Method,
        SPAN_BEGIN => EventKind::SpanBegin,
        SPAN_END => EventKind::SpanEnd,
        AUDIO_START => EventKind::AudioStart {
            voice,
            gain: input.get()?,
            offset: input.get()?,
            duration: input.get()?,
        },
        AUDIO_GAIN => EventKind::AudioGain { voice, gain: input.get()? },
        _ => EventKind::AudioStop { voice },
    })
}
