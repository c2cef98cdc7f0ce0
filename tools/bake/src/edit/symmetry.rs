//! Finding which joints of a rig are each other's reflections.

use glam::DVec3;

use crate::left_right;
use crate::model::{Balance, Model};

/// Joints whose names say nothing are a pair if they rest this near to each other's reflections,
/// as a share of the rig's size.
const NEAR: f64 = 0.01;
/// A rest pose with a pair further out of line than this is a pose from some clip, and tells
/// nothing of how the axes of the two sides relate.
const LOPSIDED: f64 = 0.1;

pub(crate) struct Symmetry {
    /// The axis of model space that runs from side to side.
    pub(crate) across: DVec3,
    partners: Vec<Option<usize>>,
}

impl Symmetry {
    pub(crate) fn of(model: &Model) -> Result<Self, String> {
        let rest = model.model_space(&model.rest_pose().joints);
        let rest: Vec<DVec3> = rest.iter().map(|joint| joint.translation).collect();
        let size = model.rest_size();
        let named = left_right::pairs(model.joint_names());
        let Balance { across, worst } = model.balance(&model.rest_pose().joints);
        if let Some((_, pair)) = worst.filter(|worst| worst.0 > LOPSIDED) {
            let [left, right] = pair.map(|joint| &model.joints[joint].name);
            return Err(format!(
                "{left:?} and {right:?} do not rest opposite each other: export the rig in a \
                 symmetrical pose, facing along an axis"
            ));
        }

        let mut partners = vec![None; rest.len()];
        for &[left, right] in &named {
            (partners[left], partners[right]) = (Some(right), Some(left));
        }

        let centre = named.first().map(|&[a, b]| rest[a].midpoint(rest[b]));
        let centre = centre.or(rest.first().copied()).unwrap_or_default();
        let reflected = |joint: usize| centre + (rest[joint] - centre).reflect(across);
        for (joint, parent) in model.joints.iter().map(|joint| joint.parent).enumerate() {
            // A joint's opposite hangs from its parent's opposite.
            let opposite_parent = parent.and_then(|parent| partners[parent]);
            let is_one_sided = parent.is_some() && opposite_parent.is_none();
            if is_one_sided || partners[joint].is_some() {
                continue;
            }
            // The search starts with the joint itself, which is what a central one finds.
            let found = (joint..rest.len()).find(|&other| {
                partners[other].is_none()
                    && model.joints[other].parent == opposite_parent
                    && rest[other].distance(reflected(joint)) <= NEAR * size
            });
            if let Some(other) = found.or((opposite_parent == parent).then_some(joint)) {
                (partners[joint], partners[other]) = (Some(other), Some(joint));
            }
        }
        Ok(Self { across, partners })
    }

    /// A joint's opposite: the joint itself if it is central, and `None` if only one side has it.
    pub(crate) fn partner(&self, joint: usize) -> Option<usize> {
        *self.partners.get(joint)?
    }
}
