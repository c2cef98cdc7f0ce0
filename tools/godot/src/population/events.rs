//! Turning a step's events into the signals that are to be emitted.

use std::collections::BTreeSet;

use anyhow::Result;
use godot::classes::AudioStream;
use godot::prelude::*;
use throng::glam::{Quat, Vec2, Vec3, Vec4};
use throng::{
    Archive, ChangeCause, Crowd, Event, EventKind, EventOrigin, SpriteFrame, Targets, Time,
    ValueKind,
};

use super::Population;
use crate::character::Character;
use crate::convert;

/// A signal that waits to be emitted.
pub struct Announcement {
    pub signal: &'static str,
    /// The instance that it is about, unless it is due even if that is gone.
    pub index: Option<usize>,
    pub arguments: Vec<Variant>,
}

/// Each of the archive's names, in the forms that signals have.
pub struct Announcer {
    names: Vec<(StringName, NodePath, Option<Gd<AudioStream>>)>,
    /// The voices that have started and not stopped.
    sounding: BTreeSet<i64>,
}

impl Announcer {
    /// Also tells the crowd how long the sounds are, without which it could not stop them.
    pub(super) fn new(character: &Character, crowd: &mut Crowd) -> Result<Self> {
        let Character { archive, sounds, .. } = character;
        if !sounds.is_empty() {
            crowd.bind(&targets(character, crowd)?)?;
        }
        let forms = |name: &str| (name.into(), name.into(), sounds.get(name).cloned());
        Ok(Self { names: archive.names().map(forms).collect(), sounding: BTreeSet::new() })
    }

    /// What a crowd that ends owes the game.
    pub fn stops(&self) -> impl Iterator<Item = Announcement> {
        self.sounding.iter().map(|voice| Announcement {
            signal: "audio_stopped",
            index: None,
            arguments: vec![voice.to_variant()],
        })
    }

    fn announce(
        &mut self,
        event: &Event,
        archive: &Archive,
        is_heard: impl Fn(&str) -> bool,
    ) -> Option<Announcement> {
        let (index, (name, _, stream)) = (event.instance.slot(), &self.names[event.name.index()]);
        let (at, target) = (index as i64, &self.names[event.target.index()].1);
        let signal = match event.kind {
            EventKind::Method => "method_called",
            EventKind::AudioStart { voice, .. } => {
                self.sounding.insert(voice.id() as i64);
                "audio_started"
            }
            EventKind::AudioGain { .. } => "audio_gain_changed",
            EventKind::AudioStop { voice, .. } => {
                self.sounding.remove(&(voice.id() as i64));
                "audio_stopped"
            }
            EventKind::Finished => "animation_finished",
            _ => return None,
        };
        let arguments = match (event.kind, event.origin) {
            _ if !is_heard(signal) => return None,
            (EventKind::Method, _) => {
                let passed =
                    VarArray::from_iter(event.arguments(archive).iter().map(convert::argument));
                vslice![at, *target, *name, passed].to_vec()
            }
            (EventKind::AudioStart { voice, gain, offset, .. }, _) => {
                vslice![at, *target, *stream, voice.id() as i64, gain, offset.as_secs_f64()]
                    .to_vec()
            }
            (EventKind::AudioGain { voice, gain, .. }, _) => {
                vslice![voice.id() as i64, gain].to_vec()
            }
            (EventKind::AudioStop { voice, .. }, _) => vslice![voice.id() as i64].to_vec(),
            (_, EventOrigin::Clip(clip, _)) => {
                vslice![at, StringName::from(archive.clip_info(clip).ok()?.name)].to_vec()
            }
            _ => return None,
        };
        let index = (!matches!(event.kind, EventKind::AudioStop { .. })).then_some(index);
        Some(Announcement { signal, index, arguments })
    }
}

/// All that the archive has, as it is, and the lengths of the sounds.
fn targets(character: &Character, crowd: &Crowd) -> Result<Targets> {
    let mut targets = character.archive.names().fold(Targets::new().lenient(), Targets::node);
    for (name, stream) in &character.sounds {
        if let Some(length) = Time::from_secs_f64(stream.get_length()).filter(|&it| it > Time::ZERO)
        {
            targets = targets.sound(name, length);
        }
    }
    for property in crowd.properties() {
        macro_rules! declare {
            ($type:ty) => {
                targets.value(
                    property.path,
                    crowd.rest_value(crowd.property::<$type>(property.path)?)?,
                )
            };
        }
        targets = match property.kind {
            ValueKind::Float => declare!(f32),
            ValueKind::Vec2 => declare!(Vec2),
            ValueKind::Vec3 => declare!(Vec3),
            ValueKind::Rotation => declare!(Quat),
            ValueKind::Bool => declare!(bool),
            ValueKind::Int => declare!(i32),
            ValueKind::SpriteFrame => declare!(SpriteFrame),
            _ => declare!(Vec4),
        };
    }
    Ok(targets)
}

impl Population {
    /// Takes the last step's changes of state and its events, for the signals that someone hears.
    pub fn announce(
        &mut self,
        is_heard: impl Fn(&str) -> bool,
        out: &mut Vec<Announcement>,
    ) -> Result<()> {
        if let Some(graph) = self.graph.as_ref().filter(|_| is_heard("state_changed")) {
            for change in
                self.crowd.transitions().iter().filter(|it| it.cause != ChangeCause::Stalled)
            {
                let [from, to] =
                    [change.from, change.to].map(|it| graph.state_info(it).map(|it| it.path));
                let index = change.instance.slot();
                let arguments =
                    vslice![index as i64, StringName::from(from?), StringName::from(to?)].to_vec();
                out.push(Announcement { signal: "state_changed", index: Some(index), arguments });
            }
        }
        let archive = self.crowd.archive().clone();
        let events = self.crowd.take_events().iter();
        out.extend(events.filter_map(|event| self.announcer.announce(event, &archive, &is_heard)));
        Ok(())
    }
}
