//! What an archive records of its bake, so that it can be checked against its sources alone.
//!
//! The record is JSON, so that a setting can be added without a new version of the section.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::model::Clip;
use crate::{GraphSource, ImportOptions};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Record {
    /// The import's options. `None` if the model did not come straight from an import.
    import: Option<Import>,
    /// The settings given on top of the sources. Empty if the sources are plain models, so that a
    /// manifest and the same settings as flags make the same archive.
    pub(crate) given: Given,
    /// The ids of the graphs, in the order that they were compiled, which numbers their filters.
    pub(crate) graphs: Vec<String>,
    /// A checksum of the tolerances that single clips and joints have.
    pub(crate) tolerances: u32,
}

/// The stored form of [`ImportOptions`].
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
struct Import {
    keep_space: bool,
    scale: Option<f64>,
    z_up: bool,
}

/// The settings that the bake was given, rather than found in its sources. Their values are
/// elsewhere in the archive.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Given {
    pub(crate) tolerance: bool,
    pub(crate) root_motion: bool,
    /// The names of the subsets.
    pub(crate) subsets: BTreeSet<String>,
    /// The names of the archive's own filters.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) filters: BTreeSet<String>,
    /// The names of the proportions.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) proportions: BTreeSet<String>,
    /// The ids of the graphs.
    pub(crate) graphs: BTreeSet<String>,
}

impl Record {
    /// Records a bake. `clips` are in the archive's order.
    pub(crate) fn new(
        options: Option<ImportOptions>,
        given: Given,
        graphs: &[GraphSource],
        clips: &[&Clip],
    ) -> Self {
        let import = options.map(|ImportOptions { keep_space, scale, z_up, .. }| Import {
            keep_space,
            scale,
            z_up,
        });
        let mut hasher = crc32fast::Hasher::new();
        for (index, clip) in clips.iter().enumerate() {
            let of_clip = clip.tolerances.clip.map(|metres| (u32::MAX, metres));
            let of_joints = clip.tolerances.joints.iter().map(|(&joint, &it)| (joint as u32, it));
            for (joint, metres) in of_clip.into_iter().chain(of_joints) {
                hasher.update(&[(index as u32).to_le_bytes(), joint.to_le_bytes()].concat());
                hasher.update(&metres.to_le_bytes());
            }
        }
        let graphs = graphs.iter().map(|source| source.graph().id.clone()).collect();
        Self { import, given, graphs, tolerances: hasher.finalize() }
    }

    pub(crate) fn import_options(&self) -> Option<ImportOptions> {
        self.import.map(|Import { keep_space, scale, z_up }| ImportOptions {
            keep_space,
            scale,
            z_up,
            ..ImportOptions::new()
        })
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("a record has only text for keys")
    }
}
