//! Keys that fire as a playhead passes them.

use crate::Time;

/// The name of the event that a player reports at the end of a clip. Every archive's names include
/// this and [`path::ROOT`](crate::path::ROOT).
pub const FINISHED: &str = "finished";

stored! {
    /// One event key of a clip or a state. Keys are sorted by time, and then by track.
    pub struct EventKey {
        /// When the key fires: in time units on a clip, and in [phase
        /// units](crate::graphs::PHASE_UNITS) on a state.
        pub at: i64,
        /// The track that the key was authored on. Sounds never share a track with calls or spans.
        pub track: u32,
        /// The path of the node that receives the event, as an index into the archive's names.
        pub target: u32,
        /// The name of the method, span or sound, as an index into the archive's names.
        pub name: u32,
        /// The kind of event.
        pub action: Action,
        /// The arguments of a call or a span, as an index into the archive's lists of arguments.
        pub arguments: u32,
    }

    /// The kind of an event key.
    #[derive(Copy)]
    pub enum Action {
        /// Calls a method.
        Method,
        /// Begins a span, and holds the index of the key that ends it.
        SpanStart(u32),
        /// Ends a span, and holds the index of the key that begins it.
        SpanEnd(u32),
        /// Starts a sound.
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
        /// How much of the sound's end is left out.
        pub end_offset: Time,
    }
}

impl EventKey {
    /// What tells one event from another, whichever clip has it and when: its name, its target, its
    /// arguments and its kind. The two ends of a span are one event.
    #[inline]
    pub fn identity(&self) -> [u32; 4] {
        let kind = match self.action {
            Action::Method => 0,
            Action::SpanStart(_) | Action::SpanEnd(_) => 1,
            Action::Audio(_) => 2,
        };
        [self.name, self.target, self.arguments, kind]
    }
}

impl SoundSettings {
    /// Settings that play the whole sound, with a gain that follows the blend weight.
    pub fn new(volume: f32) -> Self {
        Self { volume, blended: true, start_offset: Time::ZERO, end_offset: Time::ZERO }
    }

    /// Sets whether the gain follows the blend weight.
    pub fn with_blended(self, blended: bool) -> Self {
        Self { blended, ..self }
    }

    /// Sets how much of the sound's beginning and end is left out.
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
    /// The value of an `Int` or a `Float`. A source that says `1` for `1.0` gives an
    /// [`Int`](Self::Int).
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }

    /// The value of a `Text`.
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
