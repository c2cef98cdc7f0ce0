//! Moving a character by its root motion, as a game does.

use glam::{Affine3A, Quat, Vec3};
use throng::RootMotion;

#[derive(Clone, Copy)]
pub struct Placement {
    pub position: Vec3,
    facing: Quat,
    scale: Vec3,
}

impl Placement {
    /// Where a game starts a character.
    pub const ORIGIN: Self =
        Self { position: Vec3::ZERO, facing: Quat::IDENTITY, scale: Vec3::ONE };

    pub fn follow(&mut self, motion: &RootMotion) {
        self.facing = (self.facing * motion.rotation).normalize();
        self.position += self.facing * motion.translation;
        self.scale += motion.scale;
    }

    pub fn transform(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.facing, self.position)
    }
}
