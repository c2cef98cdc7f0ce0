//! The timelines of a clip document. Times are in seconds.
//!
//! These comments are also the descriptions in `schemas/clips.schema.json`.

mod construct;

use serde::{Deserialize, Serialize};

use super::clips::{Sprites, Track, Value};
use super::is_default;
use crate::clips::LoopMode;
use crate::ease::Ease;

/// Actions laid out in time. It is baked as one clip.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a timeline object")]
#[non_exhaustive]
pub struct Timeline {
    /// The name of the baked clip.
    pub name: String,
    /// The path of the node that the frames act on. Defaults to the instance itself.
    pub target: Option<String>,
    /// The timeline's length. Defaults to the end of its last frame.
    pub length: Option<f64>,
    /// What a playhead does at the timeline's ends. Defaults to `none`.
    #[serde(rename = "loop")]
    pub loop_mode: Option<LoopMode>,
    /// How long a player takes to fade into the timeline. Defaults to 0.15.
    pub fade: Option<f64>,
    /// The clip that follows the timeline when nothing is queued.
    #[cfg_attr(test, schemars(extend("x-refers-to" = "clip")))]
    pub next: Option<String>,
    /// The frames, in any order. Of two that start together on one channel, the later in the list
    /// wins.
    #[serde(default)]
    pub frames: Vec<Frame>,
}

/// An action, and when it runs. It writes nothing before that, and holds its last value after.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "ActionFrame"))]
#[serde(deny_unknown_fields, expecting = "a frame object")]
#[non_exhaustive]
pub struct Frame {
    /// When the action starts. Defaults to 0.
    #[serde(default)]
    pub start: f64,
    /// How long the frame lasts. This cuts the action short, or holds or loops it, but never
    /// stretches it. If it is left out or is not above zero, the frame is as long as the action.
    #[serde(default, skip_serializing_if = "is_default")]
    pub duration: f64,
    /// How the action fills a longer duration. Defaults to that of what it plays, or to `none`.
    #[serde(rename = "loop")]
    pub loop_mode: Option<LoopMode>,
    /// The row that the frame is drawn in, if that is free. It changes nothing else.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "crate::source::whole"
    )]
    pub lane: u32,
    /// The path of the node from which the action's paths are read. Defaults to the timeline's.
    pub target: Option<String>,
    /// What happens.
    pub action: Action,
}

/// What a frame does.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    /// Moves the target's `position`, of two or three numbers.
    Position(Timed),
    /// Turns the target's `rotation`: an angle, or a quaternion.
    Rotation(Timed),
    /// Changes the target's `scale`, of one to three numbers.
    Scale(Timed),
    /// Changes the target's `color`, of three or four numbers.
    Color(Timed),
    /// Changes the fourth number of the target's `color`.
    Alpha(Timed),
    /// Calls a method of the target each time that the timer runs out.
    Timer(Timer),
    /// Shows frames of a sprite.
    Sprites(Sprites),
    /// Follows keys on a property, a joint or a morph target. It ends with its last key.
    Track(Track),
    /// Calls `start_particles` or `stop_particles` on the target.
    Particles(Particles),
    /// Plays the clip with this name, or a timeline of the same document.
    #[cfg_attr(test, schemars(extend("x-refers-to" = "clip")))]
    Play(String),
}

/// A change from one value to another.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an object with `from`, `to` and `duration`")]
#[non_exhaustive]
pub struct Timed {
    /// The value at the start.
    pub from: Value,
    /// The value at the end.
    pub to: Value,
    /// How long the change takes. With 0, the value is set at once.
    pub duration: f64,
    /// The ease of the change. Defaults to `linear`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ease: Ease,
    /// What the game calls the property, if not `position`, `rotation`, `scale` or `color`.
    pub property: Option<String>,
}

/// A call after a wait.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a timer object")]
#[non_exhaustive]
pub struct Timer {
    /// The method.
    pub name: String,
    /// How long the wait is. Defaults to 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub duration: f64,
    /// The method's arguments.
    #[serde(default, skip_serializing_if = "is_default")]
    pub args: Vec<Value>,
}

/// What to do to an emitter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Particles {
    /// Start the emitter.
    Start,
    /// Stop the emitter.
    Stop,
}
