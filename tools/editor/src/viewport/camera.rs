//! An orbiting camera.

use egui::{Pos2, Rect, Vec2};
use throng::glam::{Mat4, Quat, Vec3, Vec4Swizzles};

/// The angle of view from bottom to top, in radians.
const FIELD_OF_VIEW: f32 = 0.56;
const RADIANS_PER_POINT: f32 = 0.008;

/// Where the camera is, relative to what it follows.
#[derive(Clone, Copy)]
pub struct Camera {
    /// From what is followed to what is looked at.
    offset: Vec3,
    /// Where the figure is taken to be, relative to what is followed.
    anchor: Vec3,
    yaw: f32,
    pitch: f32,
    distance: f32,
}

/// A camera at one moment, over one part of the window.
#[derive(Clone, Copy)]
pub struct Lens {
    pub eye: Vec3,
    pub target: Vec3,
    /// From the world to clip space.
    pub matrix: Mat4,
    pub rect: Rect,
}

impl Camera {
    /// A view of something of this size, from the front and a little above.
    pub fn framing(centre: Vec3, size: f32) -> Self {
        let distance = 0.68 * size / (FIELD_OF_VIEW / 2.0).tan();
        Self { offset: centre, anchor: centre, yaw: 0.55, pitch: 0.2, distance }
    }

    /// A view of one of a crowd, from further off and higher up.
    pub fn over_crowd(centre: Vec3, size: f32) -> Self {
        Self { pitch: 0.36, ..Self::framing(centre, 3.8 * size) }
    }

    /// Moves along the ground with a figure whose clips carry it away from its placement, but not
    /// with its sway.
    pub fn keep_near(&mut self, centre: Vec3, size: f32) {
        let away = centre - self.anchor;
        let level = away.with_y(0.0);
        // Another clip may start somewhere else altogether.
        let step = if away.length() > 0.6 * size {
            away
        } else {
            level - level.clamp_length_max(0.4 * size)
        };
        (self.anchor, self.offset) = (self.anchor + step, self.offset + step);
    }

    pub fn orbit(&mut self, drag: Vec2) {
        self.yaw -= drag.x * RADIANS_PER_POINT;
        self.pitch = (self.pitch + drag.y * RADIANS_PER_POINT).clamp(-1.5, 1.5);
    }

    pub fn pan(&mut self, drag: Vec2, lens: &Lens) {
        self.offset +=
            self.rotation() * Vec3::new(-drag.x, drag.y, 0.0) * lens.length_per_point(lens.target);
    }

    pub fn zoom(&mut self, factor: f32) {
        self.distance = (self.distance / factor).clamp(1e-3, 1e6);
    }

    pub fn lens(&self, followed: Vec3, rect: Rect) -> Lens {
        // A jump is not followed, so that it shows.
        let target = followed.with_y(0.0) + self.offset;
        let eye = target + self.rotation() * Vec3::Z * self.distance;
        let view = Mat4::from_rotation_translation(self.rotation(), eye).inverse();
        // Depth falls from 1 at the near plane to 0 at infinity, which keeps it precise.
        let (focal, near) = (1.0 / (FIELD_OF_VIEW / 2.0).tan(), 0.01 * self.distance);
        let projection = Mat4::from_cols_array_2d(&[
            [focal / rect.aspect_ratio(), 0.0, 0.0, 0.0],
            [0.0, focal, 0.0, 0.0],
            [0.0, 0.0, 0.0, -1.0],
            [0.0, 0.0, near, 0.0],
        ]);
        Lens { eye, target, matrix: projection * view, rect }
    }

    fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch)
    }
}

impl Lens {
    /// Where a point is in the window, unless it is behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let clip = self.matrix * point.extend(1.0);
        let flat = clip.xy() / clip.w;
        let offset = Vec2::new(flat.x, -flat.y) * self.rect.size() / 2.0;
        (clip.w > clip.z && offset.length() < 1e5).then(|| self.rect.center() + offset)
    }

    /// The length in the world that one point of the window covers, at a place.
    pub fn length_per_point(&self, at: Vec3) -> f32 {
        2.0 * (FIELD_OF_VIEW / 2.0).tan() * self.eye.distance(at) / self.rect.height()
    }

    /// Whether any of a sphere may be in view.
    pub fn sees(&self, centre: Vec3, radius: f32) -> bool {
        let margin = radius / self.length_per_point(centre);
        self.eye.distance(centre) < radius
            || self.project(centre).is_some_and(|at| self.rect.expand(margin).contains(at))
    }
}
