//! Making timelines in code.

use std::ops::RangeInclusive;

use super::{Action, Frame, Timed, Timeline, Timer};
use crate::clips::LoopMode;
use crate::ease::Ease;
use crate::source::clips::{Sprites, Value};

impl Timeline {
    /// A timeline with no frames yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Adds a frame.
    pub fn frame(mut self, frame: Frame) -> Self {
        self.frames.push(frame);
        self
    }

    /// Sets `target`.
    pub fn on(self, target: impl Into<String>) -> Self {
        Self { target: Some(target.into()), ..self }
    }

    /// Sets `length`.
    pub fn lasting(self, seconds: f64) -> Self {
        Self { length: Some(seconds), ..self }
    }

    /// Sets `loop_mode`.
    pub fn looping(self, mode: LoopMode) -> Self {
        Self { loop_mode: Some(mode), ..self }
    }
}

impl Frame {
    /// A frame that is as long as its action.
    pub fn at(start: f64, action: Action) -> Self {
        Self { start, duration: 0.0, loop_mode: None, lane: 0, target: None, action }
    }

    /// Sets `target`.
    pub fn on(self, target: impl Into<String>) -> Self {
        Self { target: Some(target.into()), ..self }
    }

    /// Sets `duration`.
    pub fn lasting(self, seconds: f64) -> Self {
        Self { duration: seconds, ..self }
    }

    /// Sets `loop_mode`.
    pub fn looping(self, mode: LoopMode) -> Self {
        Self { loop_mode: Some(mode), ..self }
    }

    /// Sets `lane`.
    pub fn in_lane(self, lane: u32) -> Self {
        Self { lane, ..self }
    }
}

impl Action {
    /// Plays a clip or a timeline.
    pub fn play(name: impl Into<String>) -> Self {
        Self::Play(name.into())
    }

    /// Calls a method, without arguments, after so many seconds.
    pub fn timer(name: impl Into<String>, duration: f64) -> Self {
        Self::Timer(Timer::new(name, duration))
    }

    /// What a document calls this kind of action, such as `position` or `play`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Position(_) => "position",
            Self::Rotation(_) => "rotation",
            Self::Scale(_) => "scale",
            Self::Color(_) => "color",
            Self::Alpha(_) => "alpha",
            Self::Timer(_) => "timer",
            Self::Sprites(_) => "sprites",
            Self::Track(_) => "track",
            Self::Particles(_) => "particles",
            Self::Play(_) => "play",
        }
    }
}

impl Timed {
    /// A change at a steady pace.
    pub fn new<V: Into<Value>>(from: V, to: V, duration: f64) -> Self {
        Self { from: from.into(), to: to.into(), duration, ease: Ease::Linear, property: None }
    }

    /// Sets `ease`.
    pub fn ease(self, ease: Ease) -> Self {
        Self { ease, ..self }
    }

    /// Sets `property`.
    pub fn property(self, property: impl Into<String>) -> Self {
        Self { property: Some(property.into()), ..self }
    }
}

impl Timer {
    /// Calls a method, so far without arguments, after so many seconds.
    pub fn new(name: impl Into<String>, duration: f64) -> Self {
        Self { name: name.into(), duration, args: Vec::new() }
    }
}

impl Sprites {
    /// Shows the frames with these indices on the property at `path`, each for `interval` seconds.
    pub fn even(path: impl Into<String>, frames: RangeInclusive<u32>, interval: f64) -> Self {
        Self {
            path: path.into(),
            range: Some(frames.into_inner()),
            interval: Some(interval),
            ..Self::default()
        }
    }
}
