//! What a skeleton's legs tell of it: its size, the way it faces, and where its floor is.

use glam::{DMat3, DQuat, DVec3};

use super::{Part, pair_of};
use crate::model::{Model, ModelPose, nearest_axis};

/// An ankle within this share of the leg's length from a floor may be standing on it.
const STANDING: f64 = 0.3;
/// A foot is taken to be planted in this share of a capture's frames: those in which it is lowest.
pub(super) const PLANTED_SHARE: f64 = 0.2;
/// An ankle whose lowest frames are within this share of the leg's length has come to rest on a floor.
const LEVEL: f64 = 0.08;
/// An ankle that rests this many legs above the other is in mid-stride.
const LIFTED: f64 = 0.1;

/// A skeleton's leg joints, each pair left and then right.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Legs {
    pub(crate) thighs: [usize; 2],
    pub(crate) knees: [usize; 2],
    pub(crate) ankles: [usize; 2],
    pub(crate) length: f64,
    /// The axis of model space that points up.
    pub(crate) up: DVec3,
    /// The level direction from the right thigh to the left.
    pub(crate) left: DVec3,
}

/// How standing on the floor differs from the rest pose.
#[derive(Default)]
pub(crate) struct Stance {
    /// The offset from the resting ankles to the height of planted ones.
    pub(crate) lift: DVec3,
    /// For each foot, the turn from its pitch when planted to its pitch at rest.
    pub(crate) levelling: [DQuat; 2],
}

/// An ankle in the frames in which it is lowest.
#[derive(Clone, Copy)]
struct Lowest {
    height: f64,
    /// The sine of its foot's pitch from rest.
    rise: f64,
    /// Whether it stays at about that height.
    is_level: bool,
}

impl Legs {
    /// The thighs, the knees and the ankles among some parts.
    pub(crate) fn joints(parts: &[Option<Part>]) -> Option<[[usize; 2]; 3]> {
        Some([
            pair_of(parts, Part::UpperLeg)?,
            pair_of(parts, Part::LowerLeg)?,
            pair_of(parts, Part::Foot)?,
        ])
    }

    /// Measures the legs. `None` if the joints rest on top of each other.
    pub(crate) fn new(rest: &ModelPose, [thighs, knees, ankles]: [[usize; 2]; 3]) -> Option<Self> {
        let leg = |half: usize| {
            rest.between(thighs[half], knees[half]).length()
                + rest.between(knees[half], ankles[half]).length()
        };
        let up = nearest_axis((rest.midpoint(thighs) - rest.midpoint(ankles)).try_normalize()?);
        let left = rest.between(thighs[1], thighs[0]).reject_from(up).try_normalize()?;
        Some(Self { thighs, knees, ankles, length: leg(0).midpoint(leg(1)), up, left })
    }

    /// The point between the thighs. Rigs put the hip joint at any height, but legs hang from here.
    pub(crate) fn pivot(&self, pose: &ModelPose) -> DVec3 {
        pose.midpoint(self.thighs)
    }

    /// The point below the pivot that is level with the ankles.
    pub(crate) fn footing(&self, rest: &ModelPose) -> DVec3 {
        self.pivot(rest) - (self.pivot(rest) - rest.midpoint(self.ankles)).project_onto(self.up)
    }

    /// The axes of model space that are nearest to left, up and forward.
    pub(crate) fn axes(&self) -> DMat3 {
        let left = nearest_axis(self.left);
        DMat3::from_cols(left, self.up, left.cross(self.up))
    }

    /// Finds from the clips how high a planted ankle is and when a foot is flat. A capture's rest
    /// pose often has the hips at the origin, and so cannot tell.
    pub(crate) fn stance(&self, model: &Model, rest: &ModelPose) -> Stance {
        let stands = |height: f64| height.abs() <= STANDING * self.length;
        let at_rest = rest.midpoint(self.ankles).dot(self.up);
        // A short leg may have its ankle high above its toes.
        let mut toes =
            (0..model.joints.len()).filter(|&it| model.joints[it].parent == Some(self.ankles[0]));
        let is_in_stride =
            rest.between(self.ankles[0], self.ankles[1]).dot(self.up).abs() > LIFTED * self.length;
        let rests_on_floor = !is_in_stride
            && (stands(at_rest) || toes.any(|toe| stands(rest.position(toe).dot(self.up))));
        let is_capture = model.clips.iter().any(|clip| clip.captured);
        if rests_on_floor && !is_capture {
            return Stance::default();
        }
        // A capture has its floor wherever the feet come to rest. Other clips have theirs near zero
        // or near the rest height. Those that come down to neither, such as a climb, have it at zero.
        let planted = self.ankles.map(|ankle| {
            let lowest = self.when_lowest(ankle, model, rest);
            lowest.filter(|it| {
                stands(it.height) || stands(it.height - at_rest) || is_capture && it.is_level
            })
        });
        let height = floor_at(planted.map(|foot| Some(foot?.height)));
        if rests_on_floor && height.is_none_or(|height| stands(height - at_rest)) {
            return Stance::default();
        }
        let forward = self.axes().z_axis;
        Stance {
            lift: self.up * (height.unwrap_or(0.0) - at_rest),
            levelling: planted.map(|foot| {
                let rise = foot.map_or(0.0, |foot| foot.rise);
                let pitched = forward * (1.0 - rise * rise).max(0.0).sqrt() + self.up * rise;
                DQuat::from_rotation_arc(pitched, forward)
            }),
        }
    }

    /// How an ankle usually is when it is lowest.
    fn when_lowest(&self, ankle: usize, model: &Model, rest: &ModelPose) -> Option<Lowest> {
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
        let is_level = frames[frames.len() - 1].0 - height < LEVEL * self.length;
        frames.sort_by(|a, b| a.1.total_cmp(&b.1));
        Some(Lowest { height, rise: frames[frames.len() / 2].1, is_level })
    }
}

/// The height of a planted ankle, given each one's when it is lowest. One foot may never come down.
pub(super) fn floor_at(lowest: [Option<f64>; 2]) -> Option<f64> {
    lowest.into_iter().flatten().reduce(f64::min)
}
