//! Keys that fire as a playhead passes them.

use crate::Time;

/// The name of the event that a player reports at the end of a clip. Every archive has it among
/// its names, and [`path::ROOT`](crate::path::ROOT) too.
pub const FINISHED: &str = "finished";

stored! {
    /// One key of a clip's or a state's events. They are sorted by time, then by track.
    pub struct EventKey {
        /// In time units on a clip; in [phase units](crate::graphs::PHASE_UNITS) on a state.
        pub at: i64,
        /// The track that it was authored on. Sounds never share one with calls and spans.
        pub track: u32,
        /// The path of the node that it is for, as an index into the archive's names.
        pub target: u32,
        /// The method, the span or the sound, as an index into the archive's names.
        pub name: u32,
        /// What it asks of the game.
        pub action: Action,
        /// Of a call, or of either end of a span, as an index into the archive's lists of them.
        pub arguments: u32,
    }

    /// What an event asks of the game.
    #[derive(Copy)]
    pub enum Action {
        /// Call a method.
        Method,
        /// The earlier end of a span, with the index of the key at its later end.
        SpanStart(u32),
        /// The later end of a span, with the index of the key at its earlier end.
        SpanEnd(u32),
        /// Start a sound.
        Audio(SoundSettings),
    }

    /// How an audio key plays its sound.
    #[derive(Copy)]
    #[non_exhaustive]
    pub struct SoundSettings {
        /// The gain at full weight.
        pub volume: f32,
        /// Whether the gain follows the blend weight.
        pub blended: bool,
        /// How much of the sound's beginning is left out.
        pub start_offset: Time,
        /// How much of its end is left out.
        pub end_offset: Time,
    }
}

impl SoundSettings {
    /// The whole sound, following the blend weight.
    pub fn new(volume: f32) -> Self {
        Self { volume, blended: true, start_offset: Time::ZERO, end_offset: Time::ZERO }
    }

    /// At its volume whatever the blend weight, unless it is `blended`.
    pub fn with_blended(self, blended: bool) -> Self {
        Self { blended, ..self }
    }

    /// With so much of its beginning and its end left out.
    pub fn with_offsets(self, start_offset: Time, end_offset: Time) -> Self {
        Self { start_offset, end_offset, ..self }
    }
}

stored! {
    /// An argument of a method call.
    #[non_exhaustive]
    pub enum Argument {
        /// True or false.
        Bool(bool),
        /// A whole number.
        Int(i64),
        /// Any other number.
        Float(f64),
        /// Two numbers.
        Vec2([f32; 2]),
        /// Three numbers.
        Vec3([f32; 3]),
        /// Four numbers, such as a colour or a rotation.
        Vec4([f32; 4]),
        /// Text.
        Text(String),
    }
}

impl Argument {
    /// The number, if it is one. A source that says `1` for `1.0` gives an [`Int`](Self::Int).
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }

    /// The text, if it is text.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

macro_rules! argument_from {
    ($($type:ty => $variant:ident),+) => {$(
        impl From<$type> for Argument {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )+};
}

argument_from!(bool => Bool, i32 => Int, i64 => Int, f32 => Float, f64 => Float);
argument_from!(&str => Text, String => Text);
argument_from!(glam::Vec2 => Vec2, glam::Vec3 => Vec3, glam::Vec4 => Vec4);
