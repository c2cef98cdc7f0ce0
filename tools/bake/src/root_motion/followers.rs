//! The joints in whose pose root motion is cancelled, so that motion times pose gives the source.
//!
//! These *followers* are the root motion joint, and whatever else is animated or seen outside its
//! branch, such as a foot that hangs from the root bone. If an ancestor moves in the clip, it
//! stands in for the joint. Ancestors and helpers that never move are left at rest, and go along
//! with the character.

use glam::DVec3;

use super::segment::{Split, along_axes};
use super::{RootRig, base_of};
use crate::model::{Clip, Pose, orientation_of};

#[derive(Clone)]
pub(super) struct Followers {
    /// The followers that have none above them. The rest follow from their parents.
    topmost: Vec<usize>,
    /// Whether each joint follows the source.
    follows: Vec<bool>,
}

impl Followers {
    pub(super) fn new(rig: &RootRig<'_>, clip: &Clip) -> Self {
        if rig.stays_at_rest {
            return Self { topmost: vec![rig.joint()], follows: rig.body.clone() };
        }
        let model = rig.model;
        let [mut keyed, mut moving, mut is_ancestor] =
            [(); 3].map(|()| vec![false; rig.body.len()]);
        model.ancestors(rig.joint()).for_each(|joint| is_ancestor[joint] = true);
        for (joint, track) in clip.tracks.iter().filter_map(|it| Some((it.joint()?, it))) {
            keyed[joint] = true;
            moving[joint] |= is_ancestor[joint] && track.moves(model);
        }

        let mut followers = Self { topmost: Vec::new(), follows: Vec::new() };
        for (index, joint) in model.joints.iter().enumerate() {
            let matters = rig.animated[index] || model.body.joints.contains_key(&Some(index));
            // A capture or a retargeted clip says nothing of a joint that it has no track for.
            let is_bystander = matters && (keyed[index] || !(clip.captured || clip.retargeted));
            let leads =
                rig.body[index] || if is_ancestor[index] { moving[index] } else { is_bystander };
            let inherits = joint.parent.is_some_and(|parent| followers.follows[parent]);
            followers.follows.push(leads || inherits);
            if leads && !inherits {
                followers.topmost.push(index);
            }
        }
        followers
    }

    pub(super) fn contains(&self, joint: usize) -> bool {
        self.follows[joint]
    }

    /// Gives the source's `pose` its placement, and takes the motion out of it.
    pub(super) fn cancel(&self, rig: &RootRig<'_>, split: &Split, pose: &mut Pose) {
        let Split { placement, motion, .. } = *split;
        let turn = motion.rotation.conjugate() * placement.rotation;
        // Where the character has shrunk to nothing, every pose is as good as any other.
        let shrunk = |value: DVec3, by: DVec3| {
            DVec3::select((value / by).is_finite_mask(), value / by, value)
        };
        for &joint in &self.topmost {
            let base = base_of(rig.model, joint, pose);
            let frame = orientation_of(base.matrix3);
            let local = &mut pose.joints[joint];
            local.rotation = (frame.conjugate() * turn * frame * local.rotation).normalize();

            let (position, scale) = if joint == rig.joint() {
                (split.position, split.scale)
            } else {
                let placed = placement.to_affine() * base;
                let offset = placed.transform_point3(local.translation) - motion.translation;
                let growth = along_axes((frame * local.rotation).conjugate(), motion.scale - 1.0);
                let position = shrunk(motion.rotation.conjugate() * offset, motion.scale);
                (position, shrunk(local.scale, 1.0 + growth))
            };
            local.scale = scale;
            local.translation = match base.matrix3.try_inverse() {
                Some(to_local) => to_local * (position - base.translation),
                None => rig.model.joints[joint].rest.translation,
            };
        }
    }
}
