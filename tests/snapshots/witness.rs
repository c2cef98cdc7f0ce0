//! All that a game can see of a crowd, by name, and with every bit of every number.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::hash::{DefaultHasher, Hasher};

use glam::Vec2;
use throng::{
    Archive, Crowd, Event, EventKind, EventOrigin, Instance, Palette, SpriteFrame, ValueKind, Voice,
};

pub fn describe(archive: &Archive, event: &Event) -> String {
    let origin = match event.origin {
        EventOrigin::Clip(clip, at) => format!("{} {at:?}", archive.clip_info(clip).unwrap().name),
        EventOrigin::State(_, phase) => phase.to_string(),
        _ => String::new(),
    };
    let [name, target] = [event.name, event.target].map(|name| archive.name_text(name));
    format!("{:?} {:?} {name} {target} {origin} {}", event.instance, event.kind, event.weight)
}

/// A line for each instance.
pub fn look_at(crowd: &mut Crowd, poses: bool) -> String {
    let palette = Palette::model_space(crowd.archive());
    let mut buffer = palette.buffer(crowd.slot_count());
    crowd.pose(&palette, &mut buffer).unwrap();
    let mut seen = format!("{} slots\n", crowd.slot_count());
    for instance in crowd.instances() {
        let mut pose = DefaultHasher::new();
        let numbers = palette.matrices(&buffer, instance.slot()).unwrap().as_flattened();
        numbers.iter().filter(|_| poses).for_each(|number| pose.write_u32(number.to_bits()));
        writeln!(seen, "{instance:?} {} {}", state_of(crowd, instance), pose.finish()).unwrap();
    }
    seen
}

/// Nothing in it depends on the instance's slot.
pub fn state_of(crowd: &Crowd, instance: Instance) -> String {
    let (archive, slot) = (crowd.archive(), instance.slot());
    let name = |clip| archive.clip_info(clip).unwrap().name;
    let mut parts = vec![format!("{:?}", crowd.root_motion()[slot])];
    if let Ok(Some(graph)) = crowd.graph(instance) {
        parts.push(format!("{} {:?}", graph.id(), crowd.phase(instance)));
        parts.extend(graph.machines().map(|(_, machine)| {
            let state = graph.state_info(crowd.state_in(instance, machine).unwrap()).unwrap();
            format!("{} {:?}", state.path, crowd.is_running(instance, machine))
        }));
    }
    parts.extend(crowd.montage(instance).ok().flatten().map(|montage| name(montage.clip).into()));
    parts.extend(
        crowd.player(instance).map(|it| {
            format!("{:?} {:?} {} {}", it.clip.map(name), it.time, it.playing, it.queued)
        }),
    );
    let layers = crowd.layers(instance).into_iter().flatten();
    parts.extend(layers.map(|it| format!("{} {:?} {}", name(it.clip), it.time, it.weight)));
    parts.extend(crowd.properties().map(|property| match property.kind {
        ValueKind::Float => value::<f32>(crowd, property.path, slot),
        ValueKind::Vec2 => value::<Vec2>(crowd, property.path, slot),
        ValueKind::SpriteFrame => {
            match crowd.values(crowd.property(property.path).unwrap()).unwrap()[slot] {
                SpriteFrame::Named(name) => archive.name_text(name).to_owned(),
                frame => format!("{frame:?}"),
            }
        }
        _ => String::new(),
    }));
    parts.sort();
    parts.join(", ")
}

fn value<T: throng::Value + std::fmt::Debug>(crowd: &Crowd, path: &str, slot: usize) -> String {
    let property = crowd.property::<T>(path).unwrap();
    let (values, written) = (crowd.values(property).unwrap(), crowd.written(property).unwrap());
    format!("{path} {:?} {}", values[slot], written[slot])
}

/// Shows the first line that differs.
#[track_caller]
pub fn assert_same(found: &[String], expected: &[String], context: &str) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in
        found.iter().zip(expected).filter(|(found, expected)| found != expected)
    {
        let frame = expected.lines().next().unwrap();
        found
            .lines()
            .zip(expected.lines())
            .for_each(|(a, b)| assert_eq!(a, b, "{context}, {frame}"));
        assert_eq!(found, expected, "{context}");
    }
}

pub fn saved(crowd: &Crowd) -> Vec<u8> {
    let mut bytes = Vec::new();
    crowd.save(&mut bytes);
    bytes
}

/// A game's mixer and effects, which are never rolled back. It fails at any command out of turn.
#[derive(Default)]
pub struct Ear {
    spans: HashMap<(Instance, String), usize>,
    voices: HashSet<Voice>,
    pub corrections: usize,
}

impl Ear {
    pub fn hear(&mut self, archive: &Archive, events: &[Event]) {
        for event in events {
            let span = (event.instance, archive.name_text(event.name).to_owned());
            let open = self.spans.entry(span).or_default();
            let is_in_turn = match event.kind {
                EventKind::SpanBegin => open.checked_add(1).map(|more| *open = more).is_some(),
                EventKind::SpanEnd => open.checked_sub(1).map(|fewer| *open = fewer).is_some(),
                EventKind::AudioStart { voice, duration: Some(_), .. } => self.voices.insert(voice),
                EventKind::AudioGain { voice, .. } => self.voices.contains(&voice),
                EventKind::AudioStop { voice, .. } => self.voices.remove(&voice),
                _ => true,
            };
            assert!(is_in_turn, "{event:?}");
            self.corrections += usize::from(event.correction);
        }
    }

    pub fn flush(&mut self, crowd: &mut Crowd) {
        let events = crowd.take_events().to_vec();
        self.hear(crowd.archive(), &events);
    }

    /// Despawns everyone, after which all must have ended.
    #[track_caller]
    pub fn assert_all_ends(mut self, crowd: &mut Crowd) {
        Vec::from_iter(crowd.instances()).into_iter().for_each(|it| crowd.despawn(it).unwrap());
        self.flush(crowd);
        self.spans.retain(|_, open| *open > 0);
        assert!(
            self.spans.is_empty() && self.voices.is_empty(),
            "{:?} {:?}",
            self.spans,
            self.voices
        );
    }
}
