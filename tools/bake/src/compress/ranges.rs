//! How far a clip takes each channel, as the runtime will decode it.

use glam::{DQuat, DVec3};
use throng_formats::skeleton::Skeleton;

use super::{QuantizedClip, interpolate};
use crate::Time;
use crate::axes::Axes;
use crate::model::{Pose, Transform};

/// Beyond this a rotation is so near a half turn that its range would gain nothing, and would
/// coarsen those of other clips.
const LARGEST_TANGENT: f64 = 8.0;

/// How far a range goes below zero, and above it.
pub(crate) type Distances = [f64; 2];

impl QuantizedClip {
    /// The pose at a time, in the stored axes. Morph weights are differences from rest.
    pub(crate) fn pose_at(&self, time: Time, axes: &[Axes]) -> Pose {
        let next = self.frames.partition_point(|frame| frame.time <= time).max(1);
        let (from, to) = (next - 1, next.min(self.frames.len() - 1));
        let [start, end] = [from, to].map(|frame| self.frames[frame].time);
        let fraction = (time - start).units() as f64 / (end - start).units().max(1) as f64;
        let joints = self.channels.joints.iter().zip(axes).map(|(joint, Axes { rest, .. })| {
            interpolate(joint.decoded(from, rest), joint.decoded(to, rest), fraction.min(1.0))
        });
        let weights = self.channels.morphs.iter().map(|morph| {
            morph.decoded(from) + (morph.decoded(to) - morph.decoded(from)) * fraction.min(1.0)
        });
        Pose { joints: joints.collect(), morph_weights: weights.collect() }
    }

    /// The clip's [row](throng_formats::extents) of differences from `origin`, a pose like those of
    /// [`pose_at`](Self::pose_at). Ranges that hold the frames hold all between them, since
    /// interpolation gives each of two frames a positive weight.
    pub(crate) fn ranges(
        &self,
        origin: &Pose,
        axes: &[Axes],
        skeleton: &Skeleton,
    ) -> Vec<Distances> {
        let frames = || 0..self.frames.len();
        let locals = |joint: usize| {
            frames().map(move |frame| self.channels.joints[joint].decoded(frame, &axes[joint].rest))
        };
        let turns = skeleton.extents.turning.iter().flat_map(|&joint| {
            let undo = origin.joints[joint as usize].rotation.conjugate();
            turn_ranges(locals(joint as usize).map(|local| undo * local.rotation))
        });

        let mut scalars = vec![[0.0; 2]; skeleton.scalar_channels as usize];
        for (index, joint) in skeleton.joints.iter().enumerate() {
            let mut fill = |first: Option<u32>, part: fn(&Transform) -> DVec3| {
                let Some(first) = first else { return };
                let moves = locals(index).map(|local| part(&local) - part(&origin.joints[index]));
                scalars[first as usize..][..3].copy_from_slice(&vector_ranges(moves));
            };
            fill(joint.channels.translation, |local| local.translation);
            fill(joint.channels.scale, |local| local.scale);
        }

        let morphs = self.channels.morphs.iter().zip(&origin.morph_weights).map(|(morph, from)| {
            vector_ranges(frames().map(|frame| DVec3::splat(morph.decoded(frame) - from)))[0]
        });
        turns.chain(scalars).chain(morphs).collect()
    }
}

fn turn_ranges(turns: impl Iterator<Item = DQuat>) -> [Distances; 3] {
    let mut side = None;
    let mut is_bounded = true;
    let ranges = vector_ranges(turns.map(|turn| {
        let tangent = turn.xyz() / turn.w;
        // A change in the sign of w is a pass through the half turn.
        is_bounded &= *side.get_or_insert(turn.w > 0.0) == (turn.w > 0.0)
            && tangent.length() <= LARGEST_TANGENT;
        tangent
    }));
    if is_bounded { ranges } else { [[f64::INFINITY; 2]; 3] }
}

fn vector_ranges(vectors: impl Iterator<Item = DVec3>) -> [Distances; 3] {
    let widen =
        |(below, above): (DVec3, DVec3), vector: DVec3| (below.max(-vector), above.max(vector));
    let (below, above) = vectors.fold((DVec3::ZERO, DVec3::ZERO), widen);
    [0, 1, 2].map(|axis| [below[axis], above[axis]])
}
