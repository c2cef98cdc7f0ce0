//! A clip document: new clips, and changes to those of a model. Times are in seconds.
//!
//! These comments are also the descriptions in `schemas/clips.schema.json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::is_default;
pub use super::locomotion::{Footfalls, LoopSearch, RootMotion, RootSource, Switch};
use super::timeline::Timeline;
use crate::clips::LoopMode;
use crate::ease::Ease;
use crate::values::ValueKind;

/// Clips for Throng to bake. Renames are made first, then edits, then clips and timelines are
/// added, then clips are removed.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(title = "Throng clips"))]
#[serde(deny_unknown_fields, expecting = "a clip document")]
pub struct Document {
    /// Where an editor finds the schema. The bake ignores it.
    #[serde(rename = "$schema")]
    pub schema: Option<String>,
    /// The version of the format, which defaults to 1. A release refuses one that is newer than it.
    #[serde(default, deserialize_with = "crate::source::whole")]
    pub throng_version: Option<u64>,
    /// New names for clips that are already there, in order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rename: Vec<Rename>,
    /// New clips.
    #[serde(default, skip_serializing_if = "is_default")]
    pub clips: Vec<Clip>,
    /// Changes and additions to clips that are already there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub edit: Vec<Clip>,
    /// New clips that are made of actions. They can play one another, and any other clip.
    #[serde(default, skip_serializing_if = "is_default")]
    pub timelines: Vec<Timeline>,
    /// Clips to leave out. In their names, `*` stands for any text and `?` for any one character.
    #[serde(default, skip_serializing_if = "is_default")]
    pub remove: Vec<String>,
}

/// A new name for a clip.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a rename object")]
pub struct Rename {
    /// The clip's current name.
    pub from: String,
    /// The clip's new name.
    pub to: String,
}

/// One animation. An edit leaves alone whatever it does not mention.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a clip object")]
pub struct Clip {
    /// The clip's name. `library/clip` is in a library. The first keys of `RESET` are the rest
    /// values. In `edit`, `*` stands for any text and `?` for any one character.
    pub name: String,
    /// A clip that this new one starts as a copy of.
    #[cfg_attr(test, schemars(extend("x-refers-to" = "clip")))]
    pub from: Option<String>,
    /// The part to keep. Every other time here is counted from the start of that part.
    pub trim: Option<Trim>,
    /// Keeps only the part that loops best, of what `trim` leaves, and closes it as `close_loop` does.
    pub find_loop: Option<Switch<LoopSearch>>,
    /// Makes the clip a linear loop that ends as it starts, with its planted feet locked.
    #[serde(default, skip_serializing_if = "is_default")]
    pub close_loop: bool,
    /// Whether the clip is turned round in time, before anything here is added.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reverse: bool,
    /// Whether left and right are swapped, before anything here is added.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mirror: bool,
    /// The clip's length. Defaults to that of its sprites, or else 1, and at least its last key;
    /// for `RESET`, to 0.
    pub length: Option<f64>,
    /// What a playhead does at the clip's ends. For a new clip that is no copy, `none`.
    #[serde(rename = "loop")]
    pub loop_mode: Option<LoopMode>,
    /// The clip's own settings for root motion.
    pub root_motion: Option<RootMotion>,
    /// How fast the ground passes beneath a clip that runs in place, in metres a second. By default its
    /// feet tell.
    pub ground_speed: Option<f64>,
    /// Whether each foot is held still on the floor while it is planted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lock_feet: bool,
    /// Adds a sync marker, `left` or `right`, and a call of `footstep` wherever a foot lands.
    pub footfalls: Option<Switch<Footfalls>>,
    /// Curves on properties, joints and morph targets.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tracks: Vec<Track>,
    /// Sequences of sprite frames.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sprites: Vec<Sprites>,
    /// Method calls.
    #[serde(default, skip_serializing_if = "is_default")]
    pub calls: Vec<Call>,
    /// Windows, such as a hitbox's, that are sure to be closed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub spans: Vec<Span>,
    /// Sounds to start.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sounds: Vec<Sound>,
    /// Clips to play on other instances.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sub_animations: Vec<SubAnimation>,
    /// How long a player takes to fade into this clip.
    pub fade: Option<f64>,
    /// How long a player takes to fade into this clip from particular others, by their names.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(test, schemars(extend("x-refers-to" = "clip")))]
    pub fades_from: BTreeMap<String, f64>,
    /// The clip that follows this one when nothing is queued.
    #[cfg_attr(test, schemars(extend("x-refers-to" = "clip")))]
    pub next: Option<String>,
    /// Sync markers, such as footfalls, by which a graph keeps this clip in step with others.
    #[serde(default, skip_serializing_if = "is_default")]
    pub markers: Vec<Marker>,
    /// The pose that the clip adds its difference from, as an additive. Defaults to the rest pose.
    pub additive_reference: Option<Reference>,
}

/// A sync marker.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a marker object")]
pub struct Marker {
    /// The marker's time, from 0 up to but not at the clip's length.
    pub time: f64,
    /// The marker's name, such as `left`, which matches it with those of other clips.
    pub name: String,
}

/// A pose of a clip.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a reference pose object")]
pub struct Reference {
    /// The clip's name.
    #[cfg_attr(test, schemars(extend("x-refers-to" = "clip")))]
    pub clip: String,
    /// The time in that clip. Defaults to its start.
    #[serde(default, skip_serializing_if = "is_default")]
    pub time: f64,
}

/// A part of a clip.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an object with a `start` or an `end`")]
pub struct Trim {
    /// Where the part starts. Defaults to the clip's start.
    pub start: Option<f64>,
    /// Where the part ends. Defaults to the clip's end.
    pub end: Option<f64>,
    /// If given, `start` and `end` are frames at this rate, counted from 0.
    pub fps: Option<f64>,
}

/// A curve. It has one of `path`, `translation`, `rotation`, `scale` and `morph`, and either `keys`
/// or `bezier`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a track object")]
#[non_exhaustive]
pub struct Track {
    /// The property to drive: `node/child:property`, or one component, as in `.:position:x`.
    pub path: Option<String>,
    /// The joint whose translation the track drives.
    #[cfg_attr(test, schemars(extend("x-refers-to" = "joint")))]
    pub translation: Option<String>,
    /// The joint whose rotation the track drives.
    #[cfg_attr(test, schemars(extend("x-refers-to" = "joint")))]
    pub rotation: Option<String>,
    /// The joint whose scale the track drives.
    #[cfg_attr(test, schemars(extend("x-refers-to" = "joint")))]
    pub scale: Option<String>,
    /// The mesh and the morph target whose weight the track drives.
    pub morph: Option<(String, String)>,
    /// The property's type. Needed for ints, sprite frames and rotations; otherwise the keys show
    /// it.
    #[serde(rename = "type")]
    pub kind: Option<ValueKind>,
    /// Pairs of time and value, in any order.
    pub keys: Option<Vec<(f64, Value)>>,
    /// Float keys with handles.
    pub bezier: Option<Vec<BezierKey>>,
    /// How the value moves between `keys`. Defaults to `linear`.
    pub interpolation: Option<Interpolation>,
    /// The ease of every segment that `eases` has no entry for.
    pub ease: Option<Ease>,
    /// The eases of the first segments, one each.
    #[serde(default, skip_serializing_if = "is_default")]
    pub eases: Vec<Ease>,
    /// Whether the track gives its latest key instead of interpolating. By default only sprite
    /// frames do.
    pub discrete: Option<bool>,
    /// Whether, in a linear loop, the last key leads on to the first. Defaults to true.
    pub wrap: Option<bool>,
    /// A disabled track does nothing. Defaults to true.
    pub enabled: Option<bool>,
}

/// The value of a key, or an argument of a call.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a number, a list of 2 to 4 numbers, true, false or text")]
#[non_exhaustive]
pub enum Value {
    /// True or false.
    Bool(bool),
    /// A number written without a point.
    Int(i64),
    /// Any other number.
    Float(f64),
    /// Two numbers.
    Vec2([f64; 2]),
    /// Three numbers.
    Vec3([f64; 3]),
    /// Four numbers.
    Vec4([f64; 4]),
    /// In a key, the name of a sprite frame.
    Text(String),
}

/// A key of a Bézier curve. Its handles are offsets from it, in time and in value.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a Bézier key object")]
pub struct BezierKey {
    /// The key's time.
    pub time: f64,
    /// The key's value.
    pub value: f64,
    /// The handle before the key.
    #[serde(default, rename = "in")]
    pub incoming: (f64, f64),
    /// The handle after the key.
    #[serde(default, rename = "out")]
    pub outgoing: (f64, f64),
}

/// How a track gets from one key to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Interpolation {
    /// Each key holds until the next.
    Nearest,
    /// At a steady rate.
    Linear,
    /// Smoothly.
    Cubic,
}

/// Frames that show one after another. It has `range` or `frames`, and `interval` or `intervals`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a sprite sequence object")]
#[non_exhaustive]
pub struct Sprites {
    /// The property that takes the frames.
    pub path: String,
    /// The indices of the first frame and the last.
    #[serde(default, deserialize_with = "crate::source::whole")]
    pub range: Option<(u32, u32)>,
    /// The index or the name of each frame.
    pub frames: Option<Vec<Value>>,
    /// How long every frame shows.
    pub interval: Option<f64>,
    /// How long each frame shows.
    pub intervals: Option<Vec<f64>>,
}

/// A method call.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a call object")]
pub struct Call {
    /// When the call fires.
    pub time: f64,
    /// The method.
    pub name: String,
    /// The path of the node that the call is sent to. Defaults to the instance itself.
    #[serde(default, skip_serializing_if = "is_default")]
    pub target: String,
    /// The method's arguments.
    #[serde(default, skip_serializing_if = "is_default")]
    pub args: Vec<Value>,
    /// Which of its target's tracks the call is on. A seek fires one call for each.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "crate::source::whole"
    )]
    pub track: u32,
}

/// A window of time, whose end is delivered even if the clip is interrupted.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a span object")]
pub struct Span {
    /// When the span opens.
    pub start: f64,
    /// When the span closes.
    pub end: f64,
    /// The name that the game knows the span by.
    pub name: String,
    /// The path of the node that the span is sent to. Defaults to the instance itself.
    #[serde(default, skip_serializing_if = "is_default")]
    pub target: String,
    /// The arguments of both ends.
    #[serde(default, skip_serializing_if = "is_default")]
    pub args: Vec<Value>,
    /// Which of its target's tracks the span is on.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "crate::source::whole"
    )]
    pub track: u32,
}

/// A sound to start.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a sound object")]
pub struct Sound {
    /// When the sound starts.
    pub time: f64,
    /// The name that the game knows the sound by.
    pub name: String,
    /// The path of the node that the sound comes from. Defaults to the instance itself.
    #[serde(default, skip_serializing_if = "is_default")]
    pub target: String,
    /// The gain at full weight. Defaults to 1.
    pub volume: Option<f32>,
    /// How much of the sound's beginning is left out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub start_offset: f64,
    /// How much of the sound's end is left out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub end_offset: f64,
    /// Whether the gain follows the blend weight. Defaults to true.
    pub blended: Option<bool>,
    /// Which of its target's sound tracks the sound is on.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "crate::source::whole"
    )]
    pub track: u32,
}

/// A key that plays a clip on another instance, or stops it.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a sub-animation object")]
pub struct SubAnimation {
    /// The key's time.
    pub time: f64,
    /// The path of the node at which that instance is attached.
    pub target: String,
    /// The clip to play. Without one, the instance stops.
    #[cfg_attr(test, schemars(extend("x-refers-to" = "clip")))]
    pub clip: Option<String>,
}
