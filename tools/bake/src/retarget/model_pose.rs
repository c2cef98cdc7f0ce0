//! A pose in model space.

use glam::{DAffine3, DQuat, DVec3};

use crate::model::{Model, Transform, orientation_of};

pub(super) struct ModelPose {
    pub(super) locals: Vec<Transform>,
    /// The parent space of each local transform.
    pub(super) bases: Vec<DAffine3>,
}

impl ModelPose {
    pub(super) fn new(model: &Model, locals: Vec<Transform>) -> Self {
        let placed = model.model_space(&locals);
        let joints = model.joints.iter();
        let bases = joints.map(|joint| joint.base(joint.parent.map(|parent| &placed[parent])));
        Self { bases: bases.collect(), locals }
    }

    pub(super) fn position(&self, joint: usize) -> DVec3 {
        self.bases[joint].transform_point3(self.locals[joint].translation)
    }

    pub(super) fn orientation(&self, joint: usize) -> DQuat {
        orientation_of(self.bases[joint].matrix3) * self.locals[joint].rotation
    }

    pub(super) fn between(&self, from: usize, to: usize) -> DVec3 {
        self.position(to) - self.position(from)
    }

    /// The general direction of a joint's children.
    pub(super) fn reach(&self, model: &Model, joint: usize) -> DVec3 {
        let children =
            (0..model.joints.len()).filter(|&child| model.joints[child].parent == Some(joint));
        children.map(|child| self.between(joint, child)).sum()
    }

    pub(super) fn midpoint(&self, [a, b]: [usize; 2]) -> DVec3 {
        self.position(a).midpoint(self.position(b))
    }
}
