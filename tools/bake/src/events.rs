//! The stored form of events.

use std::collections::HashMap;

use throng_formats::events::{Action, EventKey};

use crate::model::{Event, EventKind};
use crate::names::Names;

/// A key for each event, and a second for the end of each span.
pub(crate) fn store(events: &[Event], names: &Names) -> Vec<EventKey> {
    // Until the keys are in order, the ends of a span hold the index of their event.
    let mut keys = Vec::new();
    for ((event, track), index) in events.iter().zip(number_tracks(events, names)).zip(0..) {
        let (target, name) = (names.target(&event.target), names.index(&event.name));
        let arguments = names.arguments(&event.arguments);
        let mut add = |time: crate::Time, action| {
            keys.push(EventKey { at: time.units(), track, target, name, action, arguments });
        };
        match event.kind {
            EventKind::Method => add(event.time, Action::Method),
            EventKind::Audio(sound) => add(event.time, Action::Audio(sound)),
            EventKind::Span { end } => {
                add(event.time, Action::SpanStart(index));
                add(end, Action::SpanEnd(index));
            }
        }
    }
    // Where one span follows on from another, the first closes before the second opens.
    keys.sort_by_key(|key| (key.at, key.track, !matches!(key.action, Action::SpanEnd(_))));

    let mut starts = vec![0; events.len()];
    for index in 0..keys.len() {
        match keys[index].action {
            Action::SpanStart(event) => starts[event as usize] = index,
            Action::SpanEnd(event) => {
                let start = starts[event as usize];
                keys[start].action = Action::SpanStart(index as u32);
                keys[index].action = Action::SpanEnd(start as u32);
            }
            Action::Method | Action::Audio(_) => {}
        }
    }
    keys
}

/// Numbers the events' stored tracks from zero, by authored track and then by first use.
fn number_tracks(events: &[Event], names: &Names) -> Vec<u32> {
    let mut order: Vec<usize> = (0..events.len()).collect();
    order.sort_by_key(|&index| events[index].track);

    let mut numbers = HashMap::new();
    let mut tracks = vec![0; events.len()];
    for index in order {
        let event = &events[index];
        let is_sound = matches!(event.kind, EventKind::Audio(_));
        let unused = numbers.len() as u32;
        tracks[index] =
            *numbers.entry((event.track, names.target(&event.target), is_sound)).or_insert(unused);
    }
    tracks
}
