use throng_formats::events::{Argument, SoundSettings};
use throng_formats::path::ROOT;

use crate::Time;

/// Something that happens at a moment of a clip.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The event's time, from zero to the clip's length.
    pub time: Time,
    /// The method to call, the span to open, or the sound to start.
    pub name: String,
    /// Whether the event is a call, a span or a sound.
    pub kind: EventKind,
    /// The path of the node that the event is sent to.
    pub target: String,
    /// Tells apart the tracks of one target, whose sounds are always apart from the rest. A seek
    /// fires one call for each track, and events at one time fire from the lowest track up.
    pub track: u32,
    /// The arguments of a call, or of both ends of a span.
    pub arguments: Vec<Argument>,
}

/// What an event asks of the game.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum EventKind {
    /// Call a method.
    Method,
    /// Open a window, such as a hitbox's, that is sure to be closed.
    Span {
        /// When the span closes: after its start, and within the clip.
        end: Time,
    },
    /// Start a sound.
    Audio(SoundSettings),
}

impl Event {
    /// An event for the instance itself, on track 0 and without arguments.
    pub fn new(time: Time, name: impl Into<String>, kind: EventKind) -> Self {
        Self { time, name: name.into(), kind, target: ROOT.into(), track: 0, arguments: Vec::new() }
    }

    /// A call of the method `name`.
    pub fn method(time: Time, name: impl Into<String>) -> Self {
        Self::new(time, name, EventKind::Method)
    }

    /// A start of the sound `name`.
    pub fn audio(time: Time, name: impl Into<String>, volume: f32) -> Self {
        Self::new(time, name, EventKind::Audio(SoundSettings::new(volume)))
    }

    /// Sets `target`.
    pub fn with_target(self, target: impl Into<String>) -> Self {
        Self { target: target.into(), ..self }
    }

    /// Sets `arguments`.
    pub fn with_arguments(self, arguments: Vec<Argument>) -> Self {
        Self { arguments, ..self }
    }
}
