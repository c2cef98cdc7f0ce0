//! Keys that fire as a playhead passes them.

use crate::error::{Check, require};

/// One key of a clip's or a state's events.
#[derive(Clone, Copy, Debug, PartialEq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct EventKey {
    /// In time units on a clip; in [phase units](crate::graphs::PHASE_UNITS) on a state.
    pub at: i64,
    /// The method or the sound, as an index into the archive's names.
    pub name: u32,
    /// What it asks of the game.
    pub action: Action,
}

/// What an event asks of the game.
#[derive(Clone, Copy, Debug, PartialEq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub enum Action {
    /// Call a method.
    Method,
    /// Start a sound, at this volume before the blend weight is applied.
    Audio(f32),
}

pub(crate) fn check(keys: &[EventKey], end: i64, names: usize) -> Check {
    require(keys.is_sorted_by_key(|key| key.at), "its events are out of order")?;
    require(keys.iter().all(|key| (0..=end).contains(&key.at)), "an event lies outside it")?;
    require(keys.iter().all(|key| (key.name as usize) < names), "an event's name does not exist")
}
