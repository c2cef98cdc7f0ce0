//! A manifest: everything that goes into one archive. Times are in seconds.
//!
//! These comments are also the descriptions in `schemas/manifest.schema.json`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::clips::{Clip, Document, Rename};
use super::timeline::Timeline;
use crate::skeleton::{RootAxes, RootRotation};

/// The JSON schema of a manifest.
pub const SCHEMA: &str = include_str!("../../schemas/manifest.schema.json");

/// The sources and settings of one Throng archive. Paths start from this file's folder. In lists of
/// names, `*` stands for any text and `?` for any one character.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(title = "Throng manifest"))]
#[serde(deny_unknown_fields, expecting = "a manifest")]
pub struct Manifest {
    /// Where an editor finds the schema. The bake ignores it.
    #[serde(rename = "$schema")]
    pub schema: Option<String>,
    /// The version of the format, which defaults to 1. A release refuses one that is newer than it.
    #[serde(default, deserialize_with = "crate::source::whole")]
    pub throng_version: Option<u64>,
    /// Models and clip documents. The first model gives the rig, and the others add clips.
    pub sources: Vec<Source>,
    /// New names for clips of the sources, in order.
    #[serde(default)]
    pub rename: Vec<Rename>,
    /// Changes and additions to clips.
    #[serde(default)]
    pub edit: Vec<Clip>,
    /// New clips, which may start as a part or a mirror image of another.
    #[serde(default)]
    pub clips: Vec<Clip>,
    /// New clips that are made of actions. They can play one another, and any other clip.
    #[serde(default)]
    pub timelines: Vec<Timeline>,
    /// Clips to leave out, such as a take that has been split.
    #[serde(default)]
    #[cfg_attr(test, schemars(extend("x-refers-to" = "clip")))]
    pub remove: Vec<String>,
    /// Which joints the archive has.
    #[serde(default)]
    pub joints: Joints,
    /// Named sets of joints, for posing distant instances more cheaply.
    #[serde(default)]
    pub subsets: BTreeMap<String, Subset>,
    /// Filters, or bone masks, that the game can name for layers and montages.
    // These stay as JSON until the bake has checked them against the schema, as it does a graph's.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "BTreeMap<String, super::graph::Filter>"))]
    pub filters: BTreeMap<String, serde_json::Value>,
    /// Named factors on parts of the body, which the game can set for each instance.
    #[serde(default)]
    pub proportions: BTreeMap<String, Proportion>,
    /// Movement to take out of the poses, for the game to apply.
    pub root_motion: Option<RootMotion>,
    /// How far skin may stray at source keys, in metres. Defaults to 0.0001.
    pub tolerance: Option<f64>,
    /// Other tolerances for some clips or joints. Of two that cover one, the later counts.
    #[serde(default)]
    pub tolerances: Vec<Tolerance>,
    /// The paths of graphs over the clips.
    #[serde(default)]
    pub graphs: Vec<String>,
}

impl Manifest {
    /// The part of the manifest that is a clip document.
    pub fn document(&self) -> Document {
        let Self { rename, clips, edit, timelines, remove, .. } = self.clone();
        Document { rename, clips, edit, timelines, remove, ..Document::default() }
    }
}

/// One file to import.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = r#"a source, such as {"file": "hero.glb"}"#)]
pub struct Source {
    /// The file's path.
    pub file: String,
    /// The clips to take from the file. Defaults to all.
    pub only: Option<Vec<String>>,
    /// A name for the one clip that is taken.
    pub name: Option<String>,
    /// A library for the clips that are taken, which are then called `library/clip`.
    pub library: Option<String>,
    /// The length of one unit of a model, such as 0.01 for centimetres.
    pub scale: Option<f64>,
    /// Whether an FBX or BVH file keeps its own axes and units.
    pub keep_space: Option<bool>,
    /// Whether a BVH file has Z up, and is to be turned so that Y is.
    pub z_up: Option<bool>,
    /// Converts the file's clips from its own rig to the first model's. `{}` suits most humanoids.
    pub retarget: Option<Retarget>,
}

/// How clips move onto a rig with other names, proportions or rest pose.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a retarget object, such as {}")]
pub struct Retarget {
    /// For joints of the rig, the source's joint to follow, or null to stay at rest. The others are
    /// paired as parts of a humanoid, or else by name.
    #[serde(default)]
    pub joints: BTreeMap<String, Option<String>>,
    /// The path of a model with the same skeleton that stands upright, if this one does not.
    pub neutral_file: Option<String>,
    /// A time at which the skeleton stands upright, in the first clip of `neutral_file` or else of
    /// this file.
    pub neutral_time: Option<f64>,
    /// Whether a foot is held still on the floor while the source's is planted. Defaults to true.
    pub lock_feet: Option<bool>,
}

/// The parts of the body that one factor changes.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an object with `length`, `legs` or `size`")]
#[non_exhaustive]
pub struct Proportion {
    /// Joints whose bones are longer by the factor.
    #[serde(default)]
    #[cfg_attr(test, schemars(extend("x-refers-to" = "joint")))]
    pub length: Vec<String>,
    /// The thighs and the shins. They are longer by the factor, and the pelvis and root motion follow,
    /// so that the feet neither float nor slide.
    #[serde(default)]
    #[cfg_attr(test, schemars(extend("x-refers-to" = "joint")))]
    pub legs: Vec<String>,
    /// Joints that are larger by the factor, with all below them.
    #[serde(default)]
    #[cfg_attr(test, schemars(extend("x-refers-to" = "joint")))]
    pub size: Vec<String>,
    /// The lowest and the highest factor, which bounds allow for. Defaults to 0.5 and 1.5.
    pub range: Option<[f64; 2]>,
}

impl Proportion {
    /// A factor on the length of some bones.
    pub fn length<'a>(joints: impl IntoIterator<Item = &'a str>) -> Self {
        Self { length: joints.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// A factor on the length of the thighs and the shins.
    pub fn legs<'a>(joints: impl IntoIterator<Item = &'a str>) -> Self {
        Self { legs: Self::length(joints).length, ..Self::default() }
    }

    /// A factor on the size of some joints.
    pub fn size<'a>(joints: impl IntoIterator<Item = &'a str>) -> Self {
        Self { size: Self::length(joints).length, ..Self::default() }
    }

    /// Sets `range`.
    pub fn range(self, low: f64, high: f64) -> Self {
        Self { range: Some([low, high]), ..self }
    }
}

/// Changes to the set of joints.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an object with `keep` or `remove`")]
pub struct Joints {
    /// Nodes that are joints even if no skin or clip uses them, and whatever `remove` says.
    #[serde(default)]
    #[cfg_attr(test, schemars(extend("x-refers-to" = "joint")))]
    pub keep: Vec<String>,
    /// Joints to leave out, with all below them.
    #[serde(default)]
    #[cfg_attr(test, schemars(extend("x-refers-to" = "joint")))]
    pub remove: Vec<String>,
}

/// Some of an archive's joints. Every ancestor of one is in it too.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an object with `keep` or `remove`")]
#[non_exhaustive]
pub struct Subset {
    /// Joints that the subset has whatever `remove` says. Without `remove`, it has no others.
    #[serde(default)]
    #[cfg_attr(test, schemars(extend("x-refers-to" = "joint")))]
    pub keep: Vec<String>,
    /// Joints to leave out, with all below them.
    #[serde(default)]
    #[cfg_attr(test, schemars(extend("x-refers-to" = "joint")))]
    pub remove: Vec<String>,
}

impl Subset {
    /// Only the joints that fit these patterns, and their ancestors.
    pub fn only(patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { keep: patterns.into_iter().map(Into::into).collect(), remove: Vec::new() }
    }

    /// All but the joints that fit these patterns, and those below them.
    pub fn without(patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { keep: Vec::new(), remove: patterns.into_iter().map(Into::into).collect() }
    }
}

/// The joint whose movement becomes root motion, in every clip.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = r#"a root motion object, such as {"joint": "root"}"#)]
pub struct RootMotion {
    /// The joint's name.
    #[cfg_attr(test, schemars(extend("x-refers-to" = "joint")))]
    pub joint: String,
    /// The parts to take. Defaults to x, z and yaw for a hip, and to all for a root bone.
    pub axes: Option<Vec<Axis>>,
}

/// A part of a joint's movement, in the character's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Axis {
    /// Travel along X.
    X,
    /// Travel along Y, which is up.
    Y,
    /// Travel along Z.
    Z,
    /// The turn about Y.
    Yaw,
    /// All turning.
    Rotation,
    /// Change of size.
    Scale,
}

impl From<&[Axis]> for RootAxes {
    fn from(axes: &[Axis]) -> Self {
        let has = |axis| axes.contains(&axis);
        let rotation = match (has(Axis::Rotation), has(Axis::Yaw)) {
            (true, _) => RootRotation::All,
            (false, true) => RootRotation::Yaw,
            (false, false) => RootRotation::None,
        };
        Self {
            translation: [Axis::X, Axis::Y, Axis::Z].map(has),
            rotation,
            scale: has(Axis::Scale),
        }
    }
}

/// A tolerance for some clips, some joints, or some joints in some clips.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a tolerance object")]
pub struct Tolerance {
    /// The clips that the tolerance is for. Defaults to all.
    #[cfg_attr(test, schemars(extend("x-refers-to" = "clip")))]
    pub clips: Option<Vec<String>>,
    /// The joints that the tolerance is for, with all below them. Defaults to all, and to morph
    /// weights too.
    #[cfg_attr(test, schemars(extend("x-refers-to" = "joint")))]
    pub joints: Option<Vec<String>>,
    /// The tolerance, in metres.
    pub tolerance: f64,
}
