//! The methods for where instances and their bones are, and for root motion.

use anyhow::Context;
use godot::prelude::*;
use throng::glam::{Affine3A, Quat, Vec3};
use throng::{Matrix3x4, to_affine};

use super::ThrongCrowd;
use crate::convert::{affine, check_finite, quaternion, rows, transform3d, vec3, vector3};

/// The numbers of a transform in a packed array.
const WIDTH: usize = size_of::<Matrix3x4>() / size_of::<f32>();

#[godot_api(secondary)]
impl ThrongCrowd {
    /// Puts an instance somewhere.
    #[func]
    fn set_instance_transform(&mut self, index: i64, transform: Transform3D) {
        self.with("set_instance_transform", |all| {
            let (index, transform) = (all.index(index)?, affine(transform));
            check_finite(transform.to_cols_array()).map(|()| all.transforms[index] = transform)
        });
    }

    /// Where an instance is.
    #[func]
    fn get_instance_transform(&mut self, index: i64) -> Transform3D {
        self.with("get_instance_transform", |all| {
            Ok(transform3d(all.transforms[all.index(index)?]))
        })
    }

    /// Sets every instance's transform, from 12 numbers each, as in a MultiMesh's buffer.
    #[func]
    fn set_transforms(&mut self, buffer: PackedFloat32Array) {
        self.with("set_transforms", |all| {
            all.check_length(buffer.len(), WIDTH)?;
            check_finite(buffer.as_slice().iter().copied())?;
            let given = buffer.as_slice().as_chunks().0.iter().map(to_affine);
            all.transforms.iter_mut().zip(given).for_each(|(own, given)| *own = given);
            Ok(())
        });
    }

    /// Every instance's transform, as `set_transforms` takes them.
    #[func]
    fn get_transforms(&mut self) -> PackedFloat32Array {
        self.with("get_transforms", |all| Ok(all.transforms.iter().flat_map(rows).collect()))
    }

    /// Moves every instance, without turning it.
    #[func]
    fn set_positions(&mut self, positions: PackedVector3Array) {
        self.with("set_positions", |all| {
            all.check_length(positions.len(), 1)?;
            check_finite(positions.as_slice().iter().flat_map(Vector3::to_array))?;
            let pairs = all.transforms.iter_mut().zip(positions.as_slice());
            pairs.for_each(|(own, &position)| own.translation = vec3(position));
            Ok(())
        });
    }

    /// Where every instance is.
    #[func]
    fn get_positions(&mut self) -> PackedVector3Array {
        self.with("get_positions", |all| {
            Ok(all.transforms.iter().map(|it| vector3(it.translation)).collect())
        })
    }

    /// Stands every instance upright, turned by so many radians about Y. Each keeps its scale.
    #[func]
    fn set_headings(&mut self, angles: PackedFloat32Array) {
        self.with("set_headings", |all| {
            all.check_length(angles.len(), 1)?;
            check_finite(angles.as_slice().iter().copied())?;
            for (own, &angle) in all.transforms.iter_mut().zip(angles.as_slice()) {
                let scale = Vec3::from([0, 1, 2].map(|axis| own.matrix3.col(axis).length()));
                let turn = Quat::from_rotation_y(angle);
                *own =
                    Affine3A::from_scale_rotation_translation(scale, turn, own.translation.into());
            }
            Ok(())
        });
    }

    /// How far an instance's clips moved it in the last step, along its own axes after the step's turn.
    #[func]
    fn get_root_motion_position(&mut self, index: i64) -> Vector3 {
        self.with("get_root_motion_position", |all| {
            Ok(vector3(all.crowd.root_motion()[all.index(index)?].translation))
        })
    }

    /// How an instance's clips turned it in the last step.
    #[func]
    fn get_root_motion_rotation(&mut self, index: i64) -> Quaternion {
        self.with("get_root_motion_rotation", |all| {
            Ok(quaternion(all.crowd.root_motion()[all.index(index)?].rotation))
        })
    }

    /// Every instance's `get_root_motion_position`.
    #[func]
    fn get_root_motion_positions(&mut self) -> PackedVector3Array {
        self.with("get_root_motion_positions", |all| {
            let motions = all.crowd.root_motion()[..all.instances.len()].iter();
            Ok(motions.map(|motion| vector3(motion.translation)).collect())
        })
    }

    /// Where an instance's bone is, even if the instance is not drawn.
    #[func]
    fn get_bone_transform(&mut self, index: i64, bone: StringName) -> Transform3D {
        self.with("get_bone_transform", |all| Ok(transform3d(all.bone(&bone, all.index(index)?)?)))
    }

    /// Where every instance's bone is, as a MultiMesh's buffer.
    #[func]
    fn get_bone_transforms(&mut self, bone: StringName) -> PackedFloat32Array {
        self.with("get_bone_transforms", |all| {
            let mut buffer = PackedFloat32Array::new();
            buffer.resize(all.instances.len() * WIDTH);
            all.place_bone(&bone, 0, buffer.as_mut_slice().as_chunks_mut().0)?;
            Ok(buffer)
        })
    }

    /// Moves a node to an instance's bone after every step, until it is detached or either is gone.
    #[func]
    fn attach(&mut self, node: Option<Gd<Node3D>>, index: i64, bone: StringName) {
        self.with("attach", |all| {
            all.attach(node.context("the node is null")?, all.index(index)?, &bone)
        });
    }

    /// Leaves a node where it is.
    #[func]
    fn detach(&mut self, node: Option<Gd<Node3D>>) {
        self.with("detach", |all| node.context("the node is null").map(|node| all.detach(&node)));
    }
}
