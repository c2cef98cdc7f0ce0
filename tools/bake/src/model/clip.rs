use std::collections::BTreeSet;

use glam::{DQuat, DVec3};

use super::Curve;
use crate::{LoopMode, Time};

/// One animation.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    /// Unique in the model.
    pub name: String,
    /// The clip covers the times from zero to this. Keys outside only shape the curves inside.
    pub length: Time,
    /// How it plays unless told otherwise.
    pub loop_mode: LoopMode,
    /// Of two tracks on one target, the later counts.
    pub tracks: Vec<Track>,
    /// In any order; those at the same time fire in the order given.
    pub events: Vec<Event>,
}

impl Clip {
    /// A clip that plays once and holds the rest pose.
    pub fn new(name: impl Into<String>, length: Time) -> Self {
        Self {
            name: name.into(),
            length,
            loop_mode: LoopMode::None,
            tracks: Vec::new(),
            events: Vec::new(),
        }
    }

    /// Zero, the length, and the time of every key between them, in order and once each.
    pub(crate) fn key_times(&self) -> Vec<Time> {
        fn times<T>(curve: &Curve<T>) -> Vec<Time> {
            curve.keys.iter().map(|key| key.0).collect()
        }

        let keys = self.tracks.iter().flat_map(|track| match track {
            Track::Translation(_, curve) | Track::Scale(_, curve) => times(curve),
            Track::Rotation(_, curve) => times(curve),
            Track::MorphWeight { curve, .. } => times(curve),
        });
        let mut inside = BTreeSet::from([Time::ZERO, self.length]);
        inside.extend(keys.filter(|time| (Time::ZERO..self.length).contains(time)));
        inside.into_iter().collect()
    }
}

/// A curve, and what it drives.
#[derive(Clone, Debug, PartialEq)]
pub enum Track {
    /// The local translation of the joint with this index.
    Translation(usize, Curve<DVec3>),
    /// The local rotation of the joint with this index.
    Rotation(usize, Curve<DQuat>),
    /// The local scale of the joint with this index.
    Scale(usize, Curve<DVec3>),
    /// The weight of one morph target.
    MorphWeight {
        /// An index into the model's morph sets.
        set: usize,
        /// An index into that set's targets.
        target: usize,
        /// The weight over time.
        curve: Curve<f64>,
    },
}

/// Something that happens at a moment of a clip.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// From zero to the clip's length.
    pub time: Time,
    /// The method to call, or the sound to start.
    pub name: String,
    /// Which of those it is.
    pub kind: EventKind,
}

/// What an event asks of the game.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EventKind {
    /// Call a method.
    Method,
    /// Start a sound.
    Audio {
        /// Before the blend weight is applied.
        volume: f32,
    },
}

impl Event {
    /// A call of the method `name`.
    pub fn method(time: Time, name: impl Into<String>) -> Self {
        Self { time, name: name.into(), kind: EventKind::Method }
    }

    /// A start of the sound `name`.
    pub fn audio(time: Time, name: impl Into<String>, volume: f32) -> Self {
        Self { time, name: name.into(), kind: EventKind::Audio { volume } }
    }
}
