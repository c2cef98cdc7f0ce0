//! The stored form of a clip's links to other clips.

use std::collections::BTreeMap;

use throng_formats::clips::{self, ChildTrack};

use crate::Time;
use crate::model::{Clip, Links};
use crate::names::Names;

/// Converts a clip's links to their stored form. `clips` are in the archive's order, and include
/// every clip that it links to.
pub(crate) fn store(clip: &Clip, clips: &[&Clip], names: &Names) -> Option<Box<clips::Links>> {
    let capturing = clip.active_values().filter(|track| track.captures);
    let first_keys = capturing.filter_map(|track| Some(track.curve.keys().next()?.0));
    let (links, capture) = (&clip.links, first_keys.fold(Time::ZERO, Time::max).min(clip.length));
    if *links == Links::default() && capture == Time::ZERO {
        return None;
    }
    let index = |name: &String| clips.partition_point(|clip| clip.name < *name) as u32;

    let mut fades_from = BTreeMap::new();
    fades_from.extend(links.fades_from.iter().map(|(from, fade)| (index(from), *fade)));
    let mut children: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
    for key in &links.sub_animations {
        let track = children.entry(names.target(&key.target)).or_default();
        track.insert(key.time, key.clip.as_ref().map(index));
    }
    let children = children
        .into_iter()
        .map(|(target, keys)| ChildTrack { target, keys: Vec::from_iter(keys) });

    Some(Box::new(clips::Links {
        fade: links.fade,
        fades_from: Vec::from_iter(fades_from),
        next: links.next.as_ref().map(index),
        children: children.collect(),
        reference: links.reference.as_ref().map(|(clip, time)| (index(clip), *time)),
        capture,
    }))
}
