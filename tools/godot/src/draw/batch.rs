//! One tier's MultiMesh.

use godot::classes::multi_mesh::TransformFormat;
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::classes::{ArrayMesh, MultiMesh, MultiMeshInstance3D};
use godot::prelude::*;
use throng::Bounds;
use throng::glam::{Affine3A, Vec3A};

use super::view::Body;
use super::{Settings, room_for};
use crate::convert::{rows, vector3};

/// The numbers of an instance in the buffer: a transform, and then its custom data.
const WIDTH: usize = 16;
/// A pose's place is given as two digits of this base, since the Compatibility renderer keeps custom data
/// in half floats. `skinning.gdshaderinc` has the same number.
const BASE: u32 = 1024;

pub struct Batch {
    node: Gd<MultiMeshInstance3D>,
    multimesh: Gd<MultiMesh>,
    buffer: PackedFloat32Array,
}

impl Batch {
    pub fn new(mesh: &Gd<ArrayMesh>, parent: &Gd<Node3D>) -> Self {
        let mut multimesh = MultiMesh::new_gd();
        multimesh.set_transform_format(TransformFormat::TRANSFORM_3D);
        multimesh.set_use_custom_data(true);
        multimesh.set_mesh(mesh);
        let mut node = MultiMeshInstance3D::new_alloc();
        node.set_multimesh(&multimesh);
        // An entry of the buffer is not the same instance from one frame to the next.
        node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        // The parent may be adding its own children just now.
        let arguments = vslice![node, false, InternalMode::BACK];
        parent.clone().call_deferred("add_child", arguments);
        Self { node, multimesh, buffer: PackedFloat32Array::new() }
    }

    /// Shows instances at some transforms, each with the pose at one of some `places` in the texture.
    pub fn fill<'a>(
        &mut self,
        transforms: impl ExactSizeIterator<Item = &'a Affine3A>,
        places: impl Iterator<Item = u32>,
        bounds: &Bounds,
    ) {
        let (count, room) = (transforms.len(), self.buffer.len() / WIDTH);
        if room_for(count, room) != room {
            self.buffer.resize(room_for(count, room) * WIDTH);
            self.multimesh.set_visible_instance_count(0);
            self.multimesh.set_instance_count(room_for(count, room) as i32);
        }
        self.multimesh.set_visible_instance_count(count as i32);
        if count == 0 {
            return;
        }
        let (mut low, mut high) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        let entries = self.buffer.as_mut_slice().as_chunks_mut::<WIDTH>().0;
        for ((entry, transform), place) in entries.iter_mut().zip(transforms).zip(places) {
            entry[..12].copy_from_slice(&rows(transform));
            entry[12..].copy_from_slice(&[(place / BASE) as f32, (place % BASE) as f32, 0.0, 0.0]);
            let Body { center, radius } = Body::new(bounds, transform);
            (low, high) = (low.min(center - radius), high.max(center + radius));
        }
        // Without this, Godot would work out a box of its own, from the mesh at rest.
        self.multimesh.set_custom_aabb(Aabb::new(vector3(low), vector3(high - low)));
        self.multimesh.set_buffer(&self.buffer);
    }

    pub fn apply(&mut self, Settings { shadows, layers, .. }: Settings) {
        if self.node.is_instance_valid()
            && (self.node.get_cast_shadows_setting(), self.node.get_layer_mask())
                != (shadows, layers)
        {
            self.node.set_cast_shadows_setting(shadows);
            self.node.set_layer_mask(layers);
        }
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        if self.node.is_instance_valid() {
            self.multimesh.set_visible_instance_count(0);
            self.node.queue_free();
        }
    }
}
