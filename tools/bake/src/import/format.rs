//! Telling what a file is from its content, since extensions vary (`.GLB`, `.vrm`) or mislead.

use std::collections::HashMap;

use serde::de::IgnoredAny;
use throng_formats::container::MAGIC;

use super::{bvh, fbx, godot};
use crate::{Diagnostic, text};

/// The format of a source file.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Format {
    Gltf,
    Glb,
    Fbx,
    Bvh,
    Godot,
    Clips,
    Manifest,
    Graph,
}

impl Format {
    /// Tells the format of a file from its bytes, or says why they are no source.
    pub fn recognise(bytes: &[u8]) -> Result<Self, Diagnostic> {
        if bytes.starts_with(b"glTF") {
            return Ok(Self::Glb);
        }
        if fbx::is_binary(bytes) {
            return Ok(Self::Fbx);
        }
        if godot::is_binary(bytes) {
            return Err(Diagnostic::new("", godot::BINARY));
        }
        if bytes.starts_with(&MAGIC) {
            return Err(Diagnostic::new("", "this is an archive, not a file to bake one from"));
        }
        let text = text::decode_lossy(bytes);
        if godot::is_text(&text) {
            return Ok(Self::Godot);
        }
        if fbx::is_ascii(&text) {
            return Ok(Self::Fbx);
        }
        if bvh::is_bvh(&text) {
            return Ok(Self::Bvh);
        }
        let start = text.trim_start();
        if ["{", "//", "/*"].into_iter().any(|opening| start.starts_with(opening)) {
            return Ok(Self::of_json(&text));
        }
        let cause = if start.is_empty() {
            "the file is empty"
        } else if is_lfs_pointer(bytes) {
            LFS_POINTER
        } else {
            "this is not glTF, GLB, FBX, BVH, a Godot scene, a clip document or a manifest"
        };
        Err(Diagnostic::new("", cause))
    }

    /// Tells the JSON formats apart. A clip document is told by what it lacks, so that one whose
    /// only field is misspelt still gets a suggestion. Broken JSON gets the same message from any
    /// reader.
    fn of_json(json: &str) -> Self {
        const OF_GLTF: &[&str] = &["asset", "nodes"];
        const OF_MANIFEST: &[&str] =
            &["sources", "source", "graphs", "joints", "root_motion", "tolerance", "tolerances"];
        const OF_GRAPH: &[&str] = &["states", "root", "value"];

        let Ok(fields) = serde_json::from_str::<HashMap<String, IgnoredAny>>(json) else {
            return Self::Gltf;
        };
        let has_any = |names: &[&str]| names.iter().any(|&name| fields.contains_key(name));
        if has_any(OF_GLTF) {
            Self::Gltf
        } else if has_any(OF_GRAPH) && !has_any(&["sources"]) {
            Self::Graph
        } else if has_any(OF_MANIFEST) {
            Self::Manifest
        } else {
            Self::Clips
        }
    }
}

pub(super) const LFS_POINTER: &str =
    "this is a Git LFS pointer, not the file it stands for; run `git lfs pull`";

/// Whether this is the stand-in that a clone without Git LFS has for a large file.
pub(super) fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.starts_with(b"version https://git-lfs.")
}
