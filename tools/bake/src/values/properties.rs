//! The properties that value tracks drive.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::DVec4;
use throng_formats::clips::RESET;
use throng_formats::path::PropertyPath;
use throng_formats::values::Property;

use crate::model::{Clip, ValueTrack};
use crate::names::Names;

/// A track, and what it drives.
pub(super) struct DrivenProperty<'a> {
    pub(super) track: &'a ValueTrack,
    /// The node's path and the property's name.
    pub(super) name: (String, &'a str),
    pub(super) component: Option<u8>,
    /// The components that the track drives, whether it names one or not.
    pub(super) lanes: Range<usize>,
}

impl<'a> DrivenProperty<'a> {
    pub(super) fn new(track: &'a ValueTrack) -> Self {
        let PropertyPath { node, property, component } =
            PropertyPath::parse(&track.path).expect("paths are checked before a bake");
        let first = component.map_or(0, usize::from);
        let lanes = first..first + track.curve.kind().components();
        Self { track, name: (node, property), component, lanes }
    }

    /// Whether this is a timeline's track on a component of `whole`, and can be stored as a part of
    /// that.
    pub(super) fn can_join(&self, whole: &Self) -> bool {
        let (ours, theirs) = (self.track, whole.track);
        ours.curve.is_spliced()
            && (self.component.is_some() && whole.component.is_none())
            && (ours.start(), ours.discrete) == (theirs.start(), theirs.discrete)
    }

    pub(super) fn index_in(&self, properties: &[Property]) -> u32 {
        properties.partition_point(|it| (&it.node, &*it.name) < (&self.name.0, self.name.1)) as u32
    }

    /// The track's numbers as an archive holds them: a component in its own lane, and a frame's
    /// name by its place in the archive's table.
    pub(super) fn stored(&self, numbers: DVec4, names: &Names) -> DVec4 {
        let number = match self.track.curve.frame_name(numbers.x) {
            Some(name) => -1.0 - f64::from(names.index(name)),
            None if self.component.is_some() => numbers.x,
            None => return numbers,
        };
        DVec4::AXES[self.lanes.start] * number
    }
}

/// The properties that the clips drive, sorted by node and then name.
pub(crate) fn gather(clips: &[&Clip], names: &Names) -> Vec<Property> {
    let mut properties = BTreeMap::new();
    for clip in clips {
        for driven in clip.active_values().map(DrivenProperty::new) {
            let property = properties.entry(driven.name.clone()).or_insert_with(|| Property {
                node: driven.name.0.clone(),
                name: driven.name.1.to_owned(),
                kind: None,
                reset: [None; 4],
                only_reset: true,
            });
            property.only_reset &= is_reset(clip);
            if driven.component.is_none() {
                property.kind = Some(driven.track.curve.kind());
            }
            if clip.name == RESET
                && let Some((_, first)) = driven.track.curve.keys().next()
            {
                let rest = driven.stored(first, names).as_vec4();
                driven.lanes.for_each(|lane| property.reset[lane] = Some(rest[lane]));
            }
        }
    }
    properties.into_values().collect()
}

/// Whether a clip is named `RESET`, in whichever library.
pub(super) fn is_reset(clip: &Clip) -> bool {
    clip.name.rsplit('/').next() == Some(RESET)
}
