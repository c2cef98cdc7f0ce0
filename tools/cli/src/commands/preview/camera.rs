//! From the world, with Y up, to pixels.

use glam::{Mat3, Vec2, Vec3, vec2, vec3};

use super::paint::{Area, Disc};

#[derive(Clone, Copy)]
pub struct Camera {
    /// The view's axes: right, up, and toward the viewer.
    axes: Mat3,
    /// One over the distance from the eye to the target. With zero there is no perspective.
    nearness: f32,
    /// The point that the camera looks at.
    pub target: Vec3,
    /// The pixel that the target is drawn at.
    pub origin: Vec2,
    /// Pixels to a unit, at the target.
    pub scale: f32,
}

impl Camera {
    /// A camera `yaw` degrees round from +Z toward +X, and `pitch` degrees above the ground.
    pub fn new(yaw: f32, pitch: f32) -> Self {
        let axes =
            Mat3::from_rotation_y(yaw.to_radians()) * Mat3::from_rotation_x(-pitch.to_radians());
        Self { axes, nearness: 0.0, target: Vec3::ZERO, origin: Vec2::ZERO, scale: 1.0 }
    }

    pub fn with_perspective(self, distance: f32) -> Self {
        Self { nearness: distance.recip(), ..self }
    }

    /// Zooms and shifts, so that what was drawn in `content` fills `frame`.
    pub fn fitted(self, content: Area, frame: Area) -> Self {
        let zoom = (frame.size() / content.size()).min_element();
        let zoom = if zoom.is_finite() { zoom } else { 1.0 };
        let origin = frame.centre() + zoom * (self.origin - content.centre());
        Self { origin, scale: zoom * self.scale, ..self }
    }

    pub fn project(&self, point: Vec3) -> Vec2 {
        self.disc(point, 0.0).centre
    }

    /// The outline of a ball.
    pub fn disc(&self, centre: Vec3, radius: f32) -> Disc {
        let seen = self.turn(centre - self.target);
        // What is level with the eye or behind it is kept finite, and far out of the frame.
        let scale = self.scale / (1.0 - seen.z * self.nearness).max(0.05);
        Disc { centre: self.origin + scale * vec2(seen.x, -seen.y), radius: scale * radius }
    }

    /// Whether a point is far enough in front of the eye to be drawn.
    pub fn faces(&self, point: Vec3) -> bool {
        self.depth(point) * self.nearness < 0.9
    }

    /// A point's depth, which is greater the nearer it is.
    pub fn depth(&self, point: Vec3) -> f32 {
        self.turn(point - self.target).z
    }

    /// A direction as the viewer has it: right, up and near.
    pub fn turn(&self, direction: Vec3) -> Vec3 {
        self.axes.transpose() * direction
    }

    /// The level direction to the viewer's right.
    pub fn right(&self) -> Vec3 {
        self.axes.x_axis
    }

    /// The level direction toward the viewer.
    pub fn near(&self) -> Vec3 {
        self.right().cross(Vec3::Y)
    }

    /// The way that light falls, for each unit that it drops: from over the viewer's left shoulder.
    pub fn light(&self) -> Vec3 {
        0.28 * self.right() - 0.3 * self.near() + vec3(0.0, -1.0, 0.0)
    }
}
