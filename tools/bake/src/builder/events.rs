//! The details of calls, spans and sounds. Where a name is all there is to say, a `&str` will do.

use super::time;
use crate::Time;
use crate::model::{Argument, Event, SoundSettings};

/// A method call or a span, as in `Call::new("footstep").on("Legs").arg("left")`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Call(pub(super) Event);

impl Call {
    /// A call on the instance itself, without arguments.
    pub fn new(name: impl Into<String>) -> Self {
        Self(Event::method(Time::ZERO, name))
    }

    /// Sends the call to the node at this path.
    pub fn on(self, target: impl Into<String>) -> Self {
        Self(Event { target: target.into(), ..self.0 })
    }

    /// Adds an argument.
    pub fn arg(mut self, argument: impl Into<Argument>) -> Self {
        self.0.arguments.push(argument.into());
        self
    }

    /// Puts the call on one of its target's [tracks](Event::track). The default is 0.
    pub fn track(self, track: u32) -> Self {
        Self(Event { track, ..self.0 })
    }
}

impl From<String> for Call {
    fn from(name: String) -> Self {
        Self::new(name)
    }
}

impl From<&str> for Call {
    fn from(name: &str) -> Self {
        Self::new(name)
    }
}

/// A sound to start, as in `Sound::new("swish").on("Sword").volume(0.5)`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Sound {
    pub(super) call: Call,
    volume: f32,
    blended: bool,
    offsets: [f64; 2],
}

impl Sound {
    /// The whole sound, from the instance itself, at a volume of 1 times the blend weight.
    pub fn new(sound: impl Into<String>) -> Self {
        Self { call: Call::new(sound), volume: 1.0, blended: true, offsets: [0.0; 2] }
    }

    /// Plays the sound from the node at this path.
    pub fn on(self, target: impl Into<String>) -> Self {
        Self { call: self.call.on(target), ..self }
    }

    /// Puts the sound on one of its target's [tracks](Event::track). The default is 0.
    pub fn track(self, track: u32) -> Self {
        Self { call: self.call.track(track), ..self }
    }

    /// Sets the sound's gain at full weight.
    pub fn volume(self, volume: f32) -> Self {
        Self { volume, ..self }
    }

    /// Skips `start` seconds of the sound's beginning and `end` seconds of its end.
    pub fn offsets(self, start: f64, end: f64) -> Self {
        Self { offsets: [start, end], ..self }
    }

    /// Keeps the sound's gain the same whatever the blend weight.
    pub fn unblended(self) -> Self {
        Self { blended: false, ..self }
    }

    pub(super) fn settings(&self) -> Result<SoundSettings, String> {
        let Self { volume, blended, offsets: [start, end], .. } = *self;
        Ok(SoundSettings::new(volume).with_blended(blended).with_offsets(time(start)?, time(end)?))
    }
}

impl From<String> for Sound {
    fn from(name: String) -> Self {
        Self::new(name)
    }
}

impl From<&str> for Sound {
    fn from(sound: &str) -> Self {
        Self::new(sound)
    }
}
