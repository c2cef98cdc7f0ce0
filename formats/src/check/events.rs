//! Checks the event keys of a clip or a state.

use std::collections::HashSet;

use super::{Check, exists, numbered, require};
use crate::events::{Action, EventKey, SoundSettings};
use crate::{Contents, Time};

/// Checks keys that must lie from zero to `end`.
pub(super) fn check(keys: &[EventKey], end: i64, contents: &Contents) -> Check {
    require(keys.is_sorted_by_key(|key| (key.at, key.track)), "its events are out of order")?;
    let sounds = keys.iter().filter(|key| matches!(key.action, Action::Audio(_)));
    let sound_tracks: HashSet<u32> = sounds.map(|key| key.track).collect();
    let action_at = |index: u32| keys.get(index as usize).map(|key| key.action);

    numbered("event", keys, |index, key| {
        require((0..=end).contains(&key.at), "it lies before the start or after the end")?;
        exists(key.name, contents.names.len(), "name")?;
        exists(key.target, contents.names.len(), "target")?;
        exists(key.arguments, contents.arguments.len(), "list of arguments")?;
        let index = index as u32;
        let is_paired = match key.action {
            Action::Audio(sound) => return check_sound(sound),
            Action::Method => true,
            Action::SpanStart(end) => end > index && action_at(end) == Some(Action::SpanEnd(index)),
            Action::SpanEnd(start) => action_at(start) == Some(Action::SpanStart(index)),
        };
        require(is_paired, "the ends of its span do not match")?;
        require(!sound_tracks.contains(&key.track), "it shares a track with a sound")
    })
}

fn check_sound(sound: SoundSettings) -> Check {
    require((0.0..=f32::MAX).contains(&sound.volume), "its volume is negative or not finite")?;
    require(sound.start_offset.min(sound.end_offset) >= Time::ZERO, "an offset is negative")
}
