//! Checks the skeleton, and its extents.

use super::{Check, at_most, exists, named, require, rising, unique, within};
use crate::extents::Extents;
use crate::limits::{MAX_JOINTS, MAX_MORPH_TARGETS};
use crate::skeleton::{Joint, JointChannels, Skeleton, Skin};

pub(super) fn check(skeleton: &Skeleton) -> Check {
    let Skeleton { joints, skins, morph_sets, subsets, extents, .. } = skeleton;
    at_most(joints.len(), MAX_JOINTS, "joints")?;
    at_most(skeleton.morph_channels(), MAX_MORPH_TARGETS, "morph targets")?;
    at_most(skeleton.rotation_channels as usize, joints.len(), "rotation channels")?;
    at_most(skeleton.scalar_channels as usize, 6 * joints.len(), "scalar channels")?;
    unique(joints.iter().map(|joint| &joint.name), "joints")?;
    unique(skins.iter().map(|skin| &skin.name), "skins")?;
    unique(morph_sets.iter().map(|set| &set.name), "morph sets")?;
    rising(subsets.iter().map(|subset| &subset.name), "subsets")?;

    if let Some(root) = skeleton.root_motion {
        within("root motion", exists(root.joint, joints.len(), "joint"))?;
    }
    for (index, joint) in joints.iter().enumerate() {
        named("joint", &joint.name, check_joint(index, joint, skeleton))?;
    }
    for skin in skins {
        named("skin", &skin.name, check_skin(skin, joints))?;
    }
    for set in morph_sets {
        named("morph set", &set.name, at_most(set.names.len(), set.rest.len(), "names"))?;
    }
    for subset in subsets {
        named("subset", &subset.name, check_subset(&subset.joints, joints))?;
    }
    within("extents", check_extents(extents, skeleton))
}

fn check_joint(index: usize, joint: &Joint, skeleton: &Skeleton) -> Check {
    let follows_parent = joint.parent.is_none_or(|parent| (parent as usize) < index);
    require(follows_parent, "it does not come after its parent")?;
    let JointChannels { translation, rotation, scale } = joint.channels;
    if let Some(channel) = rotation {
        exists(channel, skeleton.rotation_channels as usize, "rotation channel")?;
    }
    translation.into_iter().chain(scale).try_for_each(|first| {
        exists(u64::from(first) + 2, skeleton.scalar_channels as usize, "scalar channel")
    })
}

fn check_skin(skin: &Skin, joints: &[Joint]) -> Check {
    at_most(skin.joints.len(), MAX_JOINTS, "joints")?;
    let are_paired = skin.joints.len() == skin.inverse_binds.len();
    require(are_paired, "it needs one inverse bind matrix for each joint")?;
    skin.joints.iter().try_for_each(|&joint| exists(joint, joints.len(), "joint"))
}

fn check_subset(members: &[u32], joints: &[Joint]) -> Check {
    rising(members, "joints")?;
    members.iter().try_for_each(|&member| {
        exists(member, joints.len(), "joint")?;
        let Joint { name, parent, .. } = &joints[member as usize];
        let has_parent = parent.is_none_or(|parent| members.binary_search(&parent).is_ok());
        require(has_parent, format_args!("it lacks the parent of {name:?}"))
    })
}

fn check_extents(extents: &Extents, skeleton: &Skeleton) -> Check {
    rising(
        extents.bone_bounds.iter().map(|bone_bounds| bone_bounds.joint),
        "joints with vertices",
    )?;
    rising(&extents.turning, "joints with ranges")?;
    let with_vertices = extents.bone_bounds.iter().filter_map(|bone_bounds| bone_bounds.joint);
    for joint in with_vertices.chain(extents.turning.iter().copied()) {
        exists(joint, skeleton.joints.len(), "joint")?;
    }
    let morph_channels = skeleton.morph_channels();
    for bone_bounds in &extents.bone_bounds {
        let mut channels = bone_bounds.morphs.iter().map(|&(channel, _)| channel);
        rising(channels.clone(), "morph channels")?;
        channels.try_for_each(|channel| exists(channel, morph_channels, "morph channel"))?;
    }
    require(extents.units.len() == extents.ranges(skeleton), "it needs one unit for each range")
}
