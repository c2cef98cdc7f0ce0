//! Every joint's local transform, with one instance in each lane, where it can be changed.
//!
//! Clips keep no channel for what they never move, but mirroring, proportions, IK and overrides can
//! move anything.

use glam::{Quat, Vec3};
use throng_formats::skeleton::{Joint, JointChannels, Matrix3x4};

use super::geometry::{Frame, Rotation, Vector, choose};
use crate::pose::hierarchy::{Channels, JointTransform, splat, vector};
use crate::pose::program::{AnimatedJoint, lineage};
use crate::pose::rows::product;
use crate::pose::rows::{dot, resized};
use crate::simd::{Lanes, Line};

/// For each joint: a rotation, a translation and a scale.
pub(crate) const LOCAL_FLOATS: usize = 10;
/// Rotations are kept as the hierarchy wants them.
const LENGTH_SQUARED: f32 = Matrix3x4::ROTATION_LENGTH_SQUARED;

/// The joints with a channel for everything, for a program that reads [`Locals::channels`].
pub(crate) fn with_all_channels(joints: &[Joint]) -> Vec<Joint> {
    let give_channels = |(joint, index): (&Joint, u32)| {
        let AnimatedJoint { channels, translation, .. } = animated(index);
        Joint { channels, translation, scale: [0.0; 3], ..joint.clone() }
    };
    joints.iter().zip(0..).map(give_channels).collect()
}

/// A joint's channels in [`Locals`]. Its rest values are zero, so each channel is the value itself.
#[inline(always)]
fn animated(joint: u32) -> AnimatedJoint {
    let channels = JointChannels {
        translation: Some(6 * joint),
        rotation: Some(joint),
        scale: Some(6 * joint + 3),
    };
    AnimatedJoint { channels, translation: [0.0; 3], rotation: [0.0; 4], scale: Some([0.0; 3]) }
}

/// A local transform, in the axes that its joint is stored in.
#[derive(Clone, Copy)]
pub(super) struct Trs {
    pub(super) translation: Vec3,
    pub(super) rotation: Quat,
    pub(super) scale: Vec3,
}

// The places of a joint's two vectors.
pub(super) const TRANSLATION: usize = 0;
pub(super) const SCALE: usize = 1;

/// A joint's rotation, from its channel if it has one.
#[inline(always)]
pub(super) fn blended_rotation<V: Lanes>(joint: &Joint, blended: Channels<'_, V>) -> [V; 4] {
    match joint.channels.rotation {
        Some(channel) => blended.rotations[channel as usize],
        None => resized(splat(&joint.rotation), LENGTH_SQUARED),
    }
}

/// A joint's [`TRANSLATION`] or its [`SCALE`], from its channels if it has any.
#[inline(always)]
pub(super) fn blended_vector<V: Lanes>(
    joint: &Joint,
    part: usize,
    blended: Channels<'_, V>,
) -> [V; 3] {
    let (rest, first) = match part {
        TRANSLATION => (&joint.translation, joint.channels.translation),
        _ => (&joint.scale, joint.channels.scale),
    };
    vector(rest, first, blended.scalars)
}

pub(crate) struct Locals<'a, 'joints, V> {
    pub(super) joints: &'joints [Joint],
    pub(super) rotations: &'a mut [[V; 4]],
    /// Each joint's translation and scale.
    pub(super) vectors: &'a mut [[[V; 3]; 2]],
}

impl<'a, 'joints, V: Lanes> Locals<'a, 'joints, V> {
    #[inline(always)]
    pub(in crate::pose) fn new(
        joints: &'joints [Joint],
        blended: Channels<'_, V>,
        memory: &'a mut [[Line; LOCAL_FLOATS]],
    ) -> Self {
        let (rotations, vectors) =
            bytemuck::cast_slice_mut::<_, V>(memory).split_at_mut(4 * joints.len());
        let rotations: &mut [[V; 4]] = bytemuck::cast_slice_mut(rotations);
        let vectors: &mut [[[V; 3]; 2]] =
            bytemuck::cast_slice_mut(&mut vectors[..6 * joints.len()]);
        for (index, joint) in joints.iter().enumerate() {
            rotations[index] = blended_rotation(joint, blended);
            vectors[index] = [
                blended_vector(joint, TRANSLATION, blended),
                blended_vector(joint, SCALE, blended),
            ];
        }
        Self { joints, rotations, vectors }
    }

    #[inline(always)]
    pub(in crate::pose) fn channels(self) -> Channels<'a, V> {
        Channels { rotations: self.rotations, scalars: bytemuck::cast_slice(self.vectors) }
    }

    /// Moves a joint of one lane some of the way to another transform.
    #[inline(always)]
    pub(super) fn blend(&mut self, joint: u32, lane: usize, to: &Trs, weight: f32) {
        let rotation: &mut [f32] = bytemuck::cast_slice_mut(&mut self.rotations[joint as usize]);
        let from = Quat::from_array(std::array::from_fn(|row| rotation[row * V::LANES + lane]));
        // In `f64`, which glam works out alike on every processor.
        let blended = from.as_dquat().normalize().lerp(to.rotation.as_dquat(), weight.into());
        let blended = blended.as_quat() * LENGTH_SQUARED.sqrt();
        for (row, number) in blended.to_array().into_iter().enumerate() {
            rotation[row * V::LANES + lane] = number;
        }
        let vectors: &mut [f32] = bytemuck::cast_slice_mut(&mut self.vectors[joint as usize]);
        for (row, to) in
            [to.translation.to_array(), to.scale.to_array()].as_flattened().iter().enumerate()
        {
            let number = &mut vectors[row * V::LANES + lane];
            *number = *number * (1.0 - weight) + to * weight;
        }
    }

    /// Turns a joint about its pivot, in the lanes that have some `weight` and a rotation.
    #[inline(always)]
    pub(super) fn turn(&mut self, joint: u32, by: Rotation<V>, weight: V) {
        let rotation = &mut self.rotations[joint as usize];
        let turned = resized(product(by, *rotation), LENGTH_SQUARED);
        *rotation = choose(weight * dot(&turned, &turned), turned, *rotation);
    }

    /// Moves a joint in the axes of its pivot, in the lanes where the distance is finite.
    #[inline(always)]
    pub(super) fn shift(&mut self, joint: u32, by: Vector<V>) {
        let translation = &mut self.vectors[joint as usize][0];
        *translation =
            choose(V::splat(f32::MAX) - by.dot(by), (Vector(*translation) + by).0, *translation);
    }

    /// The frame that the last joint of a `path` turns in, relative to the first one's parent.
    #[inline(always)]
    pub(super) fn pivot(&self, path: &[u32]) -> Frame<V> {
        self.walk(path, false)
    }

    /// The frame that any joint turns in, in model space.
    #[inline(always)]
    pub(super) fn pivot_of(&self, joint: usize) -> Frame<V> {
        let mut frame = self.pivot(&[joint as u32]);
        for above in lineage(self.joints, joint).skip(1).map(|above| above as u32) {
            let turned = Matrix3x4::concatenate(&self.rotation_and_scale(above).0, &frame.0);
            frame.0 = Matrix3x4::concatenate(&self.pivot(&[above]).0, &turned);
        }
        frame
    }

    #[inline(always)]
    pub(super) fn translation(&self, joint: u32) -> Vector<V> {
        Vector(self.vectors[joint as usize][TRANSLATION])
    }

    /// The frame that the last joint of a `path` turns in, relative to the one that the first turns
    /// in.
    #[inline(always)]
    pub(super) fn bone(&self, path: &[u32]) -> Frame<V> {
        self.walk(path, true)
    }

    #[inline(always)]
    fn walk(&self, path: &[u32], from_pivot: bool) -> Frame<V> {
        let mut frame = Frame(Matrix3x4::identity());
        for (index, &joint) in path.iter().enumerate() {
            if index > 0 || !from_pivot {
                if let Some(offset) = &self.joints[joint as usize].offset {
                    frame.0 = offset.bind(&frame.0);
                }
                let origin =
                    frame.origin() + frame.direction(Vector(self.vectors[joint as usize][0]));
                [frame.0[0][3], frame.0[1][3], frame.0[2][3]] = origin.0;
            }
            if index + 1 < path.len() {
                frame.0 = Matrix3x4::concatenate(&frame.0, &self.rotation_and_scale(joint).0);
            }
        }
        frame
    }

    /// A joint's rotation and scale.
    #[inline(always)]
    pub(super) fn rotation_and_scale(&self, joint: u32) -> Frame<V> {
        let mut unmoved = animated(joint);
        unmoved.channels.translation = None;
        Frame(Matrix3x4::animated(
            &unmoved,
            self.rotations[joint as usize],
            bytemuck::cast_slice(self.vectors),
        ))
    }
}
