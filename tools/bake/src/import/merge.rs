//! Moving the clips of one model onto the rig of another, by name.

use std::collections::{BTreeSet, HashMap};

use super::{misfit, names};
use crate::Diagnostic;
use crate::model::{Joint, Model, MorphSet, Track};

/// A `space_warning` about the source explains a misfit, and so is given in its place.
pub(super) fn add_clips(
    rig: &mut Model,
    mut source: Model,
    space_warning: Option<Diagnostic>,
    warnings: &mut Vec<Diagnostic>,
) {
    if source.clips.is_empty() {
        warnings.push(Diagnostic::new("", "has no clips, so it adds nothing to the first file"));
    }
    let joints = match_by_name(&source.joints, &rig.joints, Joint::authored_name);
    let sets = match_by_name(&source.morph_sets, &rig.morph_sets, |set| &set.name);
    warnings.extend(space_warning.or_else(|| misfit::find(rig, &source, &joints)));

    let (mut lost_joints, mut lost_sets) = (BTreeSet::new(), BTreeSet::new());
    for clip in &mut source.clips {
        clip.tracks.retain_mut(|track| match track {
            Track::Translation(joint, _) | Track::Rotation(joint, _) | Track::Scale(joint, _) => {
                redirect(joint, joints[*joint], &mut lost_joints)
            }
            Track::MorphWeight { set, target, .. } => {
                let matched = sets[*set].filter(|&ours| {
                    let found =
                        match_target(&source.morph_sets[*set], *target, &rig.morph_sets[ours]);
                    found.map(|found| *target = found).is_some()
                });
                redirect(set, matched, &mut lost_sets)
            }
        });
    }
    if joints.iter().all(Option::is_none) && lost_joints.len() > 1 {
        let cause = "none of its joints is in the first file, so their tracks are skipped; a \
                     manifest can `retarget` them";
        warnings.push(Diagnostic::new("", cause));
        lost_joints.clear();
    }
    for joint in lost_joints {
        let place = format!("joint {:?}", source.joints[joint].authored_name());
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
fn match_by_name<T>(items: &[T], others: &[T], name: fn(&T) -> &str) -> Vec<Option<usize>> {
    let indices: HashMap<&str, usize> = others.iter().map(name).zip(0..).collect();
    items.iter().map(|item| indices.get(name(item)).copied()).collect()
}

/// By name if both meshes name their targets, since exporters do not keep them in order.
fn match_target(theirs: &MorphSet, target: usize, ours: &MorphSet) -> Option<usize> {
    let found = match theirs.target_names.get(target) {
        Some(name) if ours.target_names.get(target).is_some_and(|same| same == name) => target,
        Some(name) if !ours.target_names.is_empty() => {
            ours.target_names.iter().position(|other| other == name)?
        }
        _ => target,
    };
    (found < ours.rest.len()).then_some(found)
}

/// Points `index` at its match and returns true, or else records it as lost.
fn redirect(index: &mut usize, matched: Option<usize>, lost: &mut BTreeSet<usize>) -> bool {
    match matched {
        Some(matched) => *index = matched,
        None => _ = lost.insert(*index),
    }
    matched.is_some()
}
