//! What a skeleton's legs tell of it: its size, the way it faces, and where its floor is.

use glam::{DMat3, DQuat, DVec3};

use super::model_pose::ModelPose;
use crate::model::{Model, nearest_axis};

/// An ankle within this share of the leg's length from a floor may be standing on it.
const STANDING: f64 = 0.3;
/// A foot is taken to be planted in this share of a capture's frames: those in which it is lowest.
const PLANTED_SHARE: f64 = 0.2;

/// A skeleton's leg joints, each pair left and then right.
pub(super) struct Legs {
    thighs: [usize; 2],
    ankles: [usize; 2],
    pub(super) length: f64,
    /// The axis of model space that points up.
    up: DVec3,
    /// The level direction from the right thigh to the left.
    pub(super) left: DVec3,
}

/// How standing on the floor differs from the rest pose.
#[derive(Default)]
pub(super) struct Stance {
    /// The offset from the resting ankles to the height of planted ones.
    pub(super) lift: DVec3,
    /// For each foot, the turn from its pitch when planted to its pitch at rest.
    pub(super) levelling: [DQuat; 2],
}

impl Legs {
    /// Measures the legs. `None` if the joints rest on top of each other.
    pub(super) fn new(rest: &ModelPose, [thighs, knees, ankles]: [[usize; 2]; 3]) -> Option<Self> {
        let leg = |half: usize| {
            rest.between(thighs[half], knees[half]).length()
                + rest.between(knees[half], ankles[half]).length()
        };
        let up = nearest_axis((rest.midpoint(thighs) - rest.midpoint(ankles)).try_normalize()?);
        let left = rest.between(thighs[1], thighs[0]).reject_from(up).try_normalize()?;
        Some(Self { thighs, ankles, length: leg(0).midpoint(leg(1)), up, left })
    }

    /// The point between the thighs. Rigs put the hip joint at any height, but legs hang from here.
    pub(super) fn pivot(&self, pose: &ModelPose) -> DVec3 {
        pose.midpoint(self.thighs)
    }

    /// The point below the pivot that is level with the ankles.
    pub(super) fn footing(&self, rest: &ModelPose) -> DVec3 {
        self.pivot(rest) - (self.pivot(rest) - rest.midpoint(self.ankles)).project_onto(self.up)
    }

    /// The axes of model space that are nearest to left, up and forward.
    pub(super) fn axes(&self) -> DMat3 {
        let left = nearest_axis(self.left);
        DMat3::from_cols(left, self.up, left.cross(self.up))
    }

    /// Finds from the clips how high a planted ankle is and when a foot is flat. A capture's rest
    /// pose often has the hips at the origin, and so cannot tell.
    pub(super) fn stance(&self, model: &Model, rest: &ModelPose) -> Stance {
        let stands = |height: f64| height.abs() <= STANDING * self.length;
        let at_rest = rest.midpoint(self.ankles).dot(self.up);
        if stands(at_rest) {
            return Stance::default();
        }
        // Clips that keep near the rest height have their floor there. Those that never come down
        // to either, such as a climb, are taken to have it at zero.
        let planted = self.ankles.map(|ankle| {
            let lowest = self.when_lowest(ankle, model, rest);
            lowest.filter(|&(height, _)| stands(height) || stands(height - at_rest))
        });
        let height = planted.iter().flatten().map(|foot| foot.0).reduce(f64::min);
        let forward = self.axes().z_axis;
        Stance {
            lift: self.up * (height.unwrap_or(0.0) - at_rest),
            levelling: planted.map(|foot| {
                let rise = foot.map_or(0.0, |foot| foot.1);
                let pitched = forward * (1.0 - rise * rise).max(0.0).sqrt() + self.up * rise;
                DQuat::from_rotation_arc(pitched, forward)
            }),
        }
    }

    /// The usual height of an ankle when it is lowest, and the sine of its foot's pitch from rest.
    fn when_lowest(&self, ankle: usize, model: &Model, rest: &ModelPose) -> Option<(f64, f64)> {
        let forward = rest.orientation(ankle).conjugate() * self.axes().z_axis;
        let mut frames = Vec::new();
        for clip in &model.clips {
            frames.extend(clip.key_times().into_iter().map(|time| {
                let pose = ModelPose::new(model, model.sample(clip, time).joints);
                let pointing = pose.orientation(ankle) * forward;
                (pose.position(ankle).dot(self.up), pointing.dot(self.up))
            }));
        }
        frames.sort_by(|a, b| a.0.total_cmp(&b.0));
        frames.truncate((frames.len() as f64 * PLANTED_SHARE).ceil() as usize);
        let height = frames.get(frames.len() / 2)?.0;
        frames.sort_by(|a, b| a.1.total_cmp(&b.1));
        Some((height, frames[frames.len() / 2].1))
    }
}
