//! Making the events that keys, ends and actions stand for.

use throng_formats::Time;
use throng_formats::events::{Action, EventKey};
use throng_formats::graphs::PHASE_UNITS;
use throng_formats::variety::KeyOwner;

use super::open::{Open, VoiceState};
use super::stage::EventStage;
use super::{ActionChange, Event, EventKind, EventOrigin, Voice};

use crate::ids::{ActionId, Instance, StateId};
use crate::plan::Ending;

impl EventStage {
    /// The event that begins a span, or starts a voice from the point that it has reached.
    pub(super) fn beginning(&self, open: &Open) -> Event {
        let key = self.key(open);
        let (Action::Audio(sound), Some(VoiceState { gain, left, is_timed })) =
            (key.action, open.voice)
        else {
            return self.event(open, open.key, EventKind::SpanBegin);
        };
        let length = self.declared.as_ref().and_then(|all| all[key.name as usize].sound_length);
        let duration = is_timed.then_some(left.max(Time::ZERO));
        let offset = match duration {
            Some(left) => length.map_or(Time::ZERO, |length| length - sound.end_offset - left),
            None => sound.start_offset + VoiceState::ASSUMED_LENGTH - left,
        };
        let offset = offset.max(sound.start_offset);
        let kind = EventKind::AudioStart { voice: Voice(open.id), gain, offset, duration };
        self.event(open, open.key, kind)
    }

    /// The event that ends a span, or stops a voice.
    pub(super) fn ending(&self, open: &Open) -> Event {
        match self.key(open).action {
            Action::SpanStart(end) => self.event(open, end, EventKind::SpanEnd),
            _ => self.event(open, open.key, EventKind::AudioStop { voice: Voice(open.id) }),
        }
    }

    /// The event for a clip, a one-shot or a montage that has ended.
    pub(super) fn ended(&self, instance: Instance, ending: Ending) -> Event {
        let in_clip = |clip, at| EventOrigin::Clip(self.archive.clip_id(clip), at);
        let (kind, origin) = match ending {
            Ending::Player { clip, at } | Ending::Clip { clip, at } => {
                (EventKind::Finished, in_clip(clip, at))
            }
            Ending::Montage { clip, at, interrupted } => {
                (EventKind::MontageEnded { interrupted }, in_clip(clip, at))
            }
            Ending::OneShot { node, interrupted } => {
                (EventKind::OneShotEnded { interrupted }, EventOrigin::Node(node))
            }
        };
        let (name, target) = (self.finished, self.root);
        Event { instance, kind, name, target, origin, weight: 1.0, correction: false, key: None }
    }

    pub(super) fn action(&self, id: ActionId, change: ActionChange) -> Event {
        Event {
            instance: id.instance,
            kind: EventKind::Action { id, change },
            name: self.root,
            target: self.root,
            origin: EventOrigin::Action,
            weight: 1.0,
            correction: false,
            key: None,
        }
    }

    pub(super) fn key(&self, open: &Open) -> &EventKey {
        &self.archive.events(open.track)[open.key as usize]
    }

    /// An event for the key at `index` of a span's or a voice's track.
    pub(super) fn event(
        &self,
        &Open { instance, track, weight, .. }: &Open,
        index: u32,
        kind: EventKind,
    ) -> Event {
        let key = &self.archive.events(track)[index as usize];
        let origin = match self.archive.owner_of(track) {
            KeyOwner::Clip(clip) => {
                EventOrigin::Clip(self.archive.clip_id(clip), Time::from_units(key.at))
            }
            KeyOwner::State(graph, state) => {
                let state = StateId::new(self.archive.fingerprint(), graph, state);
                EventOrigin::State(state, (key.at as f64 / PHASE_UNITS as f64) as f32)
            }
        };
        Event {
            instance,
            kind,
            name: self.archive.name_at(key.name),
            target: self.archive.name_at(key.target),
            origin,
            weight,
            correction: false,
            key: Some((track, index)),
        }
    }
}
