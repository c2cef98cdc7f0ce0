//! How large an instance is to the camera, and whether it is seen at all.

use godot::classes::camera_3d::ProjectionType;
use godot::classes::{Camera3D, EditorInterface, Engine};
use godot::prelude::*;
use throng::Bounds;
use throng::glam::{Affine3A, Mat3A, Vec3A, Vec4};

use crate::convert::{affine, vec3};

/// The share of its significance that an instance keeps if only its shadow can be seen.
const SHADOW_ONLY: f32 = 1.0 / 16.0;

/// A sphere round an instance, in the space of the crowd's node.
#[derive(Clone, Copy)]
pub struct Body {
    pub center: Vec3A,
    pub radius: f32,
}

impl Body {
    #[inline]
    pub fn new(bounds: &Bounds, transform: &Affine3A) -> Self {
        let center = transform.transform_point3a(bounds.center().into());
        Self { center, radius: bounds.radius * largest_scale(transform.matrix3) }
    }
}

#[inline]
fn largest_scale(axes: Mat3A) -> f32 {
    axes.x_axis
        .length_squared()
        .max(axes.y_axis.length_squared())
        .max(axes.z_axis.length_squared())
        .sqrt()
}

/// A camera, as seen from the crowd's node.
#[derive(Default)]
pub struct View {
    /// The sides of the view. Each gives how far outside a point is, in the world's metres.
    planes: Vec<Vec4>,
    /// `None` without perspective.
    eye: Option<Vec3A>,
    /// The node's scale in the world.
    scale: f32,
    margin: f32,
}

impl View {
    /// The view of a node's camera. With none, everyone is seen alike.
    pub fn of(node: &Gd<Node3D>, margin: f32) -> Self {
        let Some(camera) = camera_of(node) else { return Self::default() };
        let to_world = affine(node.get_global_transform());
        let plane = |Plane { normal, d }| {
            let local = to_world.matrix3.transpose() * vec3(normal);
            local.extend(vec3(normal).dot(to_world.translation) - d)
        };
        let eye = to_world.inverse().transform_point3a(vec3(camera.get_camera_transform().origin));
        Self {
            planes: camera.get_frustum().iter_shared().map(plane).collect(),
            eye: (camera.get_projection() != ProjectionType::ORTHOGONAL).then_some(eye),
            scale: largest_scale(to_world.matrix3),
            margin,
        }
    }

    /// In proportion to a body's size on screen. Zero if it is not to be drawn.
    #[inline]
    pub fn significance(&self, Body { center, radius }: Body) -> f32 {
        let beyond = self.planes.iter().map(|plane| plane.dot(center.extend(1.0)));
        let outside = beyond.fold(f32::MIN, f32::max) - radius * self.scale;
        let size = radius / self.eye.map_or(1.0, |eye| eye.distance(center).max(f32::EPSILON));
        match outside {
            ..=0.0 => size,
            _ if outside <= self.margin => size * SHADOW_ONLY,
            _ => 0.0,
        }
    }
}

fn camera_of(node: &Gd<Node3D>) -> Option<Gd<Camera3D>> {
    if Engine::singleton().is_editor_hint() {
        return EditorInterface::singleton().get_editor_viewport_3d()?.get_camera_3d();
    }
    node.get_viewport()?.get_camera_3d()
}
