//! Turns a recording into lanes.

use std::collections::HashMap;

use glam::{Vec4, vec2};
use serde_json::Value;
use throng::{Archive, Event, EventKind, ShownClip};

use super::recording::{Recording, Step};
use crate::commands::preview::lanes::{Block, Content, Lane};
use crate::commands::preview::paint::{Colour, colour};

pub fn lanes(recording: &Recording, archive: &Archive) -> Vec<Lane> {
    states(recording)
        .chain(weights(recording, archive))
        .chain(events(recording, archive))
        .chain(values(recording))
        .collect()
}

/// The colour of an event's mark. One that only ends something has none.
pub fn mark(event: &Event) -> Option<Colour> {
    let starts = matches!(
        event.kind,
        EventKind::Method | EventKind::SpanBegin | EventKind::AudioStart { .. }
    );
    starts.then(|| colour::series(event.name.index() + 2))
}

fn states(recording: &Recording) -> impl Iterator<Item = Lane> {
    recording.steps[0].states.keys().map(|machine| Lane {
        label: if machine.is_empty() { "state".into() } else { machine.clone() },
        content: runs(recording, |step| {
            let path = step.states.get(machine)?.as_str()?;
            Some(path.strip_prefix(machine).unwrap_or(path).trim_start_matches('/').into())
        }),
    })
}

/// A lane for each clip that shows, in order of appearance. One clip alone needs none.
fn weights(recording: &Recording, archive: &Archive) -> Vec<Lane> {
    let identity = |shown: &ShownClip| (shown.clip.index(), shown.additive);
    let mut clips = Vec::new();
    for shown in recording.steps.iter().flat_map(|step| &step.clips).filter(|it| it.weight != 0.0) {
        if !clips.contains(&identity(shown)) {
            clips.push(identity(shown));
        }
    }
    if clips.len() == 1 {
        return Vec::new();
    }
    let lane = |(order, clip): (usize, (usize, bool))| {
        let parts = |step: &Step| {
            step.clips.iter().filter(|it| identity(it) == clip).map(|it| it.weight).sum()
        };
        let samples = recording.steps.iter().map(|step| vec2(step.time, f32::abs(parts(step))));
        let name = archive.clips().nth(clip.0).map_or("", |info| info.name);
        Lane {
            label: if clip.1 { format!("+ {name}") } else { name.into() },
            content: Content::Weight(samples.collect(), colour::series(order + 3)),
        }
    };
    clips.into_iter().enumerate().map(lane).collect()
}

/// A lane for each name and target: of spans, of sounds or of calls.
fn events(recording: &Recording, archive: &Archive) -> Vec<Lane> {
    let mut lanes: Vec<Lane> = Vec::new();
    let all = recording.steps.iter().flat_map(|step| step.events.iter().map(|it| (step.time, it)));
    for (time, event) in all {
        let [name, target] = [event.name, event.target].map(|it| archive.name_text(it));
        let on = if target == "." { String::new() } else { format!("{target}: ") };
        let label = match event.kind {
            EventKind::Method => format!("{on}{name}()"),
            EventKind::AudioStart { .. } => format!("{on}sound {name}"),
            _ => format!("{on}{name}"),
        };
        let lane = lanes.iter_mut().find(|lane| lane.label == label).map(|lane| &mut lane.content);
        let span = |colour| Block::new(time..recording.axis.length, name, colour);
        match (lane, event.kind, mark(event)) {
            (Some(Content::Blocks(spans)), EventKind::SpanEnd, _) => {
                let open = spans.iter_mut().find(|span| span.span.end == recording.axis.length);
                open.into_iter().for_each(|span| span.span.end = time);
            }
            (_, _, None) => {}
            (Some(Content::Blocks(spans)), _, Some(colour)) => spans.push(span(colour)),
            (Some(Content::Marks(times, _)), ..) => times.push(time),
            (_, EventKind::SpanBegin, Some(colour)) => {
                lanes.push(Lane { label, content: Content::Blocks(vec![span(colour)]) });
            }
            (_, _, Some(colour)) => {
                lanes.push(Lane { label, content: Content::Marks(vec![time], colour) });
            }
        }
    }
    lanes
}

/// A lane for each value that ever differs from what it was before the first step.
fn values(recording: &Recording) -> impl Iterator<Item = Lane> {
    let changes = |(name, was): &(&String, &Value)| {
        recording.steps.iter().any(|it| it.values[*name] != **was)
    };
    recording.initial.iter().filter(changes).map(|(name, was)| Lane {
        label: name.strip_prefix(".:").unwrap_or(name).into(),
        content: content(recording, name, was),
    })
}

fn content(recording: &Recording, name: &str, example: &Value) -> Content {
    let component = |step: &Step, index: usize| {
        let value = &step.values[name];
        value.get(index).unwrap_or(value).as_f64().unwrap_or(f64::NAN) as f32
    };
    let curves = |count| {
        let curve =
            |index| recording.steps.iter().map(|it| vec2(it.time, component(it, index))).collect();
        Content::Curves((0..count).map(curve).collect())
    };
    match example {
        Value::Array(parts) if parts.len() >= 3 && is_colour(name) => {
            let part = |step, index| if index < parts.len() { component(step, index) } else { 1.0 };
            let colour =
                |step| Colour(Vec4::from([0, 1, 2, 3].map(|it| part(step, it).clamp(0.0, 1.0))));
            Content::Colours(recording.steps.iter().map(|step| (step.time, colour(step))).collect())
        }
        Value::Array(parts) => curves(parts.len()),
        Value::Number(number) if number.is_f64() => curves(1),
        _ => runs(recording, |step| match &step.values[name] {
            value if value.is_boolean() && value == example => None,
            Value::String(text) => Some(text.clone()),
            other => Some(other.to_string()),
        }),
    }
}

/// Guesses from its name whether a property is a colour, which an archive does not record.
pub fn is_colour(path: &str) -> bool {
    let property = path.rsplit([':', '/']).next().unwrap_or(path).to_lowercase();
    ["color", "colour", "modulate", "tint"].iter().any(|word| property.contains(word))
}

/// A block for each stretch in which there is a label, and it stays the same.
fn runs(recording: &Recording, label: impl Fn(&Step) -> Option<String>) -> Content {
    let (mut blocks, mut seen) = (Vec::new(), HashMap::new());
    let labels: Vec<_> = recording.steps.iter().map(label).collect();
    let mut first = 0;
    for run in labels.chunk_by(|a, b| a == b) {
        let next = first + run.len();
        let start = if first == 0 { 0.0 } else { recording.steps[first].time };
        let end = recording.steps.get(next).map_or(recording.axis.length, |step| step.time);
        if let Some(label) = &run[0] {
            let count = seen.len();
            // Numbers, such as a sprite's frames, are too many to have a colour each.
            let index =
                if label.parse::<i64>().is_ok() { 0 } else { *seen.entry(label).or_insert(count) };
            blocks.push(Block::new(start..end, label, colour::series(index)));
        }
        first = next;
    }
    Content::Blocks(blocks)
}
