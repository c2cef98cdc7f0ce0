//! Restating FBX's three ways of inheriting scale as a plain product of parent and child.
//!
//! A node that does not inherit normally, such as a Maya joint with segment scale compensation,
//! turns in its parent's *unscaled* space. Relative to the parent itself it is
//! `translation × 1/parent's scale × rotation × scale`. That is a plain transform if the parent's
//! scale can pass through the rotation. If it cannot, it needs a step of its own.

use glam::{DMat3, DVec3};
use ufbx::InheritMode;

use super::selection::{Member, Selection};
use super::to_transform;
use crate::model::Transform;

/// Shear that is put down to the rounding of scales, which are stored as 32-bit floats.
const UNSEEN_SHEAR: f64 = 1e-5;
/// A smaller scale hides a part, and cannot be undone.
const SMALLEST_SCALE: f64 = 1e-6;

/// A node's transform, with the scale that it inherits made its own.
#[derive(Clone, Copy)]
pub(super) struct Resolved {
    transform: Transform,
    /// The parent's scale that the node must undo, or one.
    undone: DVec3,
}

/// The members whose scales a member's transform depends on: the one whose scale it takes as its
/// own, and the one whose scale it undoes. Both come before it.
pub(super) fn scale_sources(selection: &Selection, member: usize) -> [Option<usize>; 2] {
    let Member { node, parent, .. } = selection.members[member];
    if node.inherit_mode == InheritMode::Normal {
        return [None; 2];
    }
    [node.inherit_scale_node.as_deref().and_then(|node| selection.member_of(node)), parent]
}

/// Each member's transform as the scene was saved.
pub(super) fn rest_pose(selection: &Selection) -> Vec<Resolved> {
    let mut pose: Vec<Resolved> = Vec::with_capacity(selection.members.len());
    for (index, member) in selection.members.iter().enumerate() {
        let sources = scale_sources(selection, index).map(|source| Some(&pose[source?]));
        pose.push(Resolved::new(to_transform(member.node.local_transform), sources));
    }
    pose
}

impl Resolved {
    /// Resolves a local transform as the file has it, given those of its [`scale_sources`].
    pub(super) fn new(local: Transform, sources: [Option<&Self>; 2]) -> Self {
        let [taken, undone] = sources.map(|source| {
            let scale = source.map_or(DVec3::ONE, Self::scale);
            DVec3::select(scale.abs().cmplt(DVec3::splat(SMALLEST_SCALE)), DVec3::ONE, scale)
        });
        Self { transform: Transform { scale: local.scale * taken, ..local }, undone }
    }

    pub(super) fn scale(&self) -> DVec3 {
        self.transform.scale
    }

    /// Whether [`in_one_step`](Self::in_one_step) would be wrong.
    pub(super) fn shears(&self) -> bool {
        let rotation = DMat3::from_quat(self.transform.rotation);
        (0..3).any(|axis| {
            let shear = rotation.col(axis) * (self.undone[axis] / self.undone - 1.0);
            shear.abs().max_element() > UNSEEN_SHEAR
        })
    }

    pub(super) fn in_one_step(&self) -> Transform {
        Transform { scale: self.transform.scale / self.undone, ..self.transform }
    }

    /// The transforms from the parent to its unscaled space, and from there to the node.
    pub(super) fn in_two_steps(&self) -> [Transform; 2] {
        [
            Transform { scale: self.undone.recip(), ..Transform::IDENTITY },
            Transform { translation: self.transform.translation * self.undone, ..self.transform },
        ]
    }
}
