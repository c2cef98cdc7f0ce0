//! Moving a character by its root motion, as a game does.

use anyhow::Result;
use glam::{Affine3A, Quat, Vec3};
use throng::{Crowd, Instance, RootMotion};

#[derive(Clone, Copy)]
pub struct Placement {
    pub position: Vec3,
    facing: Quat,
    scale: Vec3,
}

impl Placement {
    /// Where its clips have the root now, so that it stands as they were authored.
    pub fn of(crowd: &mut Crowd, instance: Instance) -> Result<Self> {
        let root = crowd.root_pose(instance)?;
        Ok(Self { position: root.translation, facing: root.rotation, scale: root.scale })
    }

    pub fn follow(&mut self, motion: &RootMotion) {
        self.facing = (self.facing * motion.rotation).normalize();
        self.position += self.facing * motion.translation;
        self.scale += motion.scale;
    }

    pub fn transform(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.facing, self.position)
    }
}
