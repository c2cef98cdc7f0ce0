//! The table of names that events, sub-animations and sprite frames refer to by index.

use std::collections::BTreeSet;

use throng_formats::events::FINISHED;
use throng_formats::path;

use crate::GraphSource;
use crate::model::Clip;

/// Sorted, and each name once.
pub(crate) struct Names(pub(crate) Vec<String>);

impl Names {
    pub(crate) fn new(clips: &[&Clip], graphs: &[GraphSource]) -> Self {
        let mut names = BTreeSet::from([FINISHED, path::ROOT].map(str::to_owned));
        names.extend(graphs.iter().flat_map(GraphSource::events).map(|event| event.name));
        for clip in clips {
            for event in &clip.events {
                names.extend([event.name.clone(), path::node(&event.target)]);
            }
            names.extend(clip.links.sub_animations.iter().map(|key| path::node(&key.target)));
            names.extend(clip.active_values().flat_map(|track| track.curve.frame_names()).cloned());
        }
        Self(names.into_iter().collect())
    }

    /// The index of a name that is in the table.
    pub(crate) fn index(&self, name: &str) -> u32 {
        self.0.partition_point(|other| other.as_str() < name) as u32
    }

    /// The index of a target that is in the table, however its path is spelt.
    pub(crate) fn target(&self, target: &str) -> u32 {
        self.index(&path::node(target))
    }
}
