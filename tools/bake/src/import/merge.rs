//! Moving the clips of one model onto the rig of another, by name.

use std::collections::{BTreeSet, HashMap};

use super::names;
use crate::Diagnostic;
use crate::model::{Model, Track};

pub(super) fn add_clips(rig: &mut Model, mut source: Model, warnings: &mut Vec<Diagnostic>) {
    if source.clips.is_empty() {
        warnings.push(Diagnostic::new("", "has no clips, so it adds nothing to the first file"));
    }
    let joints = match_by_name(&source.joints, &rig.joints, |joint| &joint.name);
    let sets = match_by_name(&source.morph_sets, &rig.morph_sets, |set| &set.name);

    let (mut lost_joints, mut lost_sets) = (BTreeSet::new(), BTreeSet::new());
    for clip in &mut source.clips {
        clip.tracks.retain_mut(|track| match track {
            Track::Translation(joint, _) | Track::Rotation(joint, _) | Track::Scale(joint, _) => {
                redirect(joint, joints[*joint], &mut lost_joints)
            }
            Track::MorphWeight { set, target, .. } => {
                let matched = sets[*set].filter(|&set| *target < rig.morph_sets[set].rest.len());
                redirect(set, matched, &mut lost_sets)
            }
        });
    }
    for joint in lost_joints {
        let place = format!("joint {:?}", source.joints[joint].name);
        let cause = "the first file has no such joint, so its tracks are skipped";
        warnings.push(Diagnostic::new(place, cause));
    }
    for set in lost_sets {
        let place = format!("morph set {:?}", source.morph_sets[set].name);
        let cause = "the first file lacks some or all of its targets, so their tracks are skipped";
        warnings.push(Diagnostic::new(place, cause));
    }

    let earlier = rig.clips.len();
    rig.clips.append(&mut source.clips);
    let clip_names = rig.clips.iter_mut().map(|clip| &mut clip.name);
    names::make_unique("clip", clip_names, |index| format!("clip {}", index - earlier), warnings);
}

/// For each of `items`, the index of its namesake among `others`.
fn match_by_name<T>(items: &[T], others: &[T], name: fn(&T) -> &String) -> Vec<Option<usize>> {
    let indices: HashMap<&String, usize> = others.iter().map(name).zip(0..).collect();
    items.iter().map(|item| indices.get(name(item)).copied()).collect()
}

/// Points `index` at its match and returns true, or else records it as lost.
fn redirect(index: &mut usize, matched: Option<usize>, lost: &mut BTreeSet<usize>) -> bool {
    match matched {
        Some(matched) => *index = matched,
        None => _ = lost.insert(*index),
    }
    matched.is_some()
}
