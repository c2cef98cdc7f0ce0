//! Restating FBX's three ways of inheriting scale as a plain product of parent and child.
//!
//! A node that does not inherit normally, such as a Maya joint with segment scale compensation,
//! turns in its parent's *unscaled* space. Relative to the parent itself it is
//! `translation × 1/parent's scale × rotation × scale`. That is a plain transform if the parent's
//! scale can pass through the rotation. If it cannot, it needs a step of its own.

use glam::{DMat3, DVec3};
use ufbx::InheritMode;

use super::selection::Selection;
use crate::model::Transform;

/// Shear that is put down to the rounding of scales, which are stored as 32-bit floats.
const UNSEEN_SHEAR: f64 = 1e-5;
/// A smaller scale hides a part, and cannot be undone.
const SMALLEST_SCALE: f64 = 1e-6;

/// A node's transform, with the scale that it inherits made its own.
#[derive(Clone, Copy)]
pub(super) struct Resolved {
    transform: Transform,
    /// The parent's scale that it must undo, or one.
    undone: DVec3,
}

/// One for each member, given their local transforms as the file has them.
pub(super) fn resolve(
    selection: &Selection,
    locals: impl Iterator<Item = Transform>,
) -> Vec<Resolved> {
    let mut resolved: Vec<Resolved> = Vec::with_capacity(selection.members.len());
    for (member, mut transform) in selection.members.iter().zip(locals) {
        let scale_of = |member: Option<usize>| {
            let scale = member.map_or(DVec3::ONE, |member| resolved[member].transform.scale);
            DVec3::select(scale.abs().cmplt(DVec3::splat(SMALLEST_SCALE)), DVec3::ONE, scale)
        };
        let mut undone = DVec3::ONE;
        if member.node.inherit_mode != InheritMode::Normal {
            let source = member.node.inherit_scale_node.as_deref();
            transform.scale *= scale_of(source.and_then(|node| selection.member_of(node)));
            undone = scale_of(member.parent);
        }
        resolved.push(Resolved { transform, undone });
    }
    resolved
}

impl Resolved {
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

    /// From the parent to its unscaled space, and from there to the node.
    pub(super) fn in_two_steps(&self) -> [Transform; 2] {
        [
            Transform { scale: self.undone.recip(), ..Transform::IDENTITY },
            Transform { translation: self.transform.translation * self.undone, ..self.transform },
        ]
    }
}
