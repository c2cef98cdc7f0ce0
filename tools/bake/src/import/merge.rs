//! Moving the clips of one model onto the rig of another, by name.

use std::collections::{BTreeSet, HashMap};

use throng_formats::unknown_name;

use super::skeleton_mismatch;
use crate::Diagnostic;
use crate::left_right::without_namespace;
use crate::model::{Model, MorphSet, Track};

/// Adds the source's clips to the rig. A `space_warning` about the source explains a skeleton
/// mismatch, and so is given in its place. Fails if the source's animation would be lost, as it is
/// for another skeleton.
pub(super) fn add_clips(
    rig: &mut Model,
    mut source: Model,
    space_warning: Option<Diagnostic>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(), Diagnostic> {
    if source.clips.is_empty() {
        warnings.push(Diagnostic::new("", "has no clips, so it adds nothing to the first file"));
    }
    let joints = match_by_name(&source.joints, &rig.joints, |joint| &joint.name);
    let sets = match_by_name(&source.morph_sets, &rig.morph_sets, MorphSet::authored_name);
    warnings.extend(space_warning.or_else(|| skeleton_mismatch::find(rig, &source, &joints)));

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
    let is_empty = source.clips.iter().all(|clip| clip.tracks.is_empty() && clip.values.is_empty());
    let is_foreign = joints.iter().all(Option::is_none) && lost_joints.len() > 1;
    if let Some(&joint) = lost_joints.first().filter(|_| is_empty || is_foreign) {
        let example = unknown_name("joint", &source.joints[joint].name, rig.joint_names());
        let cause = format!(
            "none of its joints that move is in the first file ({example}): list it in a manifest \
             with `\"retarget\": {{}}`, or bake it apart"
        );
        return Err(Diagnostic::new("", cause));
    }
    if let Some(&set) = lost_sets.first().filter(|_| is_empty) {
        let place = format!("morph set {:?}", source.morph_sets[set].authored_name());
        let cause = "the first file lacks its targets, and all else that this file animates: give \
                     the meshes and their targets the same names, or bake it apart";
        return Err(Diagnostic::new(place, cause));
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

    rig.clips.append(&mut source.clips);
    Ok(())
}

/// For each of `items`, the index of its namesake among `others`. Failing that, namespaces are
/// ignored, if only one on each side then has the name.
fn match_by_name<T>(items: &[T], others: &[T], name: fn(&T) -> &str) -> Vec<Option<usize>> {
    let indices: HashMap<&str, usize> = others.iter().map(name).zip(0..).collect();
    let [theirs, ours] = [items, others].map(|list| {
        let mut sole_holders: HashMap<&str, Option<usize>> = HashMap::new();
        for (index, item) in list.iter().enumerate() {
            let holder = sole_holders.entry(without_namespace(name(item)));
            holder.and_modify(|holder| *holder = None).or_insert(Some(index));
        }
        sole_holders
    });
    let find = |item| {
        let plain = without_namespace(name(item));
        indices.get(name(item)).copied().or_else(|| theirs[plain].and(*ours.get(plain)?))
    };
    items.iter().map(find).collect()
}

/// Matches a morph target, by name if both meshes name theirs, since exporters do not keep them in
/// order.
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
