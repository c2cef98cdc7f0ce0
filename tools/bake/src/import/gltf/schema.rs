//! The parts of a glTF document that the importer reads. All other properties are skipped.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::meshopt::Compressed;
use super::target::Target;
use crate::{Diagnostic, json};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    pub extensions_used: BTreeSet<String>,
    pub extensions_required: BTreeSet<String>,
    pub extensions: Value,
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub skins: Vec<Skin>,
    pub animations: Vec<Animation>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<BufferView>,
    pub buffers: Vec<Buffer>,
    // What is only drawn stays untyped, so that no fault in it stops an import.
    pub materials: Value,
    pub textures: Value,
    pub images: Value,
}

impl Document {
    pub(super) fn parse(text: &str) -> Result<Self, Diagnostic> {
        // The version comes first, or glTF 1 would be reported as a malformed glTF 2.
        json::parse::<Header>(text)?.check_version()?;
        json::parse(text)
    }
}

#[derive(Deserialize)]
struct Header {
    #[serde(default)]
    asset: Value,
}

impl Header {
    fn check_version(&self) -> Result<(), Diagnostic> {
        let version = |key| {
            let value = self.asset.get(key)?;
            Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
        };
        let unsupported = |place, version| {
            Err(Diagnostic::new(place, format!("this is glTF {version}; only 2.0 can be imported")))
        };
        match (version("version"), version("minVersion")) {
            (None, _) => Err(Diagnostic::new("asset.version", "is missing, so this is not glTF 2")),
            (Some(version), _) if version.split('.').next() != Some("2") => {
                unsupported("asset.version", version)
            }
            (_, Some(least)) if least != "2.0" => unsupported("asset.minVersion", least),
            _ => Ok(()),
        }
    }
}

/// An index, count or size. glTF allows `100` to be written as `100.0` or `1e2`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "serde_json::Number")]
pub(super) struct Whole(pub usize);

impl TryFrom<serde_json::Number> for Whole {
    type Error = String;

    fn try_from(number: serde_json::Number) -> Result<Self, String> {
        match number.as_f64() {
            // The cast saturates, which leaves a huge number to fail its own range check.
            Some(value) if value >= 0.0 && value.fract() == 0.0 => Ok(Self(value as usize)),
            _ => Err(format!("expected a whole number from 0 up, found {number}")),
        }
    }
}

impl Whole {
    /// The item that this index, found at `place`, refers to.
    pub(super) fn look_up<'a, T>(
        self,
        items: &'a [T],
        kind: &str,
        place: impl Display,
    ) -> Result<&'a T, Diagnostic> {
        items.get(self.0).ok_or_else(|| {
            Diagnostic::new(place, format!("there is no {kind} {} among {}", self.0, items.len()))
        })
    }
}

#[derive(Deserialize)]
pub(super) struct Node {
    pub name: Option<String>,
    #[serde(default)]
    pub children: Vec<Whole>,
    pub matrix: Option<[f64; 16]>,
    pub translation: Option<[f64; 3]>,
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub mesh: Option<Whole>,
    pub weights: Option<Vec<f64>>,
    // Fields that only lead to vertices stay untyped, so that no fault in them stops an import.
    #[serde(default)]
    pub skin: Value,
    #[serde(default)]
    pub extensions: Value,
}

#[derive(Deserialize)]
pub(super) struct Mesh {
    #[serde(default)]
    pub primitives: Vec<Primitive>,
    pub weights: Option<Vec<f64>>,
    /// Free-form data. By convention its `targetNames` name the morph targets.
    #[serde(default)]
    pub extras: Value,
}

#[derive(Deserialize)]
pub(super) struct Primitive {
    #[serde(default)]
    pub attributes: Value,
    #[serde(default)]
    pub indices: Value,
    #[serde(default)]
    pub mode: Value,
    #[serde(default)]
    pub material: Value,
    #[serde(default)]
    pub targets: Vec<Value>,
    #[serde(default)]
    pub extensions: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Skin {
    pub name: Option<String>,
    pub joints: Vec<Whole>,
    pub inverse_bind_matrices: Option<Whole>,
}

#[derive(Deserialize)]
pub(super) struct Animation {
    pub name: Option<String>,
    #[serde(default)]
    pub channels: Vec<Channel>,
    #[serde(default)]
    pub samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
pub(super) struct Channel {
    pub sampler: Whole,
    pub target: Target,
}

#[derive(Deserialize)]
pub(super) struct Sampler {
    pub input: Whole,
    pub output: Whole,
    pub interpolation: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    pub buffer_view: Option<Whole>,
    #[serde(default)]
    pub byte_offset: Whole,
    pub component_type: Whole,
    #[serde(default)]
    pub normalized: bool,
    pub count: Whole,
    #[serde(rename = "type")]
    pub element_type: String,
    pub sparse: Option<Sparse>,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    pub count: Whole,
    pub indices: SparseIndices,
    pub values: SparseValues,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparseIndices {
    pub buffer_view: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub component_type: Whole,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparseValues {
    pub buffer_view: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct BufferView {
    buffer: Whole,
    #[serde(default)]
    byte_offset: Whole,
    byte_length: Whole,
    pub byte_stride: Option<Whole>,
    #[serde(default)]
    pub extensions: ViewExtensions,
}

impl BufferView {
    pub(super) fn slice(&self) -> Slice {
        Slice { buffer: self.buffer, byte_offset: self.byte_offset, byte_length: self.byte_length }
    }
}

#[derive(Default, Deserialize)]
pub(super) struct ViewExtensions {
    #[serde(rename = "KHR_meshopt_compression", alias = "EXT_meshopt_compression")]
    pub meshopt: Option<Compressed>,
    #[serde(flatten)]
    pub others: BTreeMap<String, IgnoredAny>,
}

/// Some of the bytes of a buffer.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Slice {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Buffer {
    pub uri: Option<String>,
    pub byte_length: Whole,
}
