//! Moves a joint's travel out of the pose, so that the game can move the character instead.
//!
//! A game starts from no motion, whatever the clip. So root motion is how far the joint has gone
//! since the clip's start, and where it was then stays in the pose. Motion times pose is the
//! source, after one fixed placement on the ground for a take that was recorded somewhere else.
//!
//! The [`rig`] tells a hip from a root bone. A clip is divided into [`segment`]s, each of which
//! measures motion from its own start, with yaw taken from the joint's [`heading`]. What is taken
//! is then cancelled in the pose of the [`followers`].

mod followers;
mod heading;
mod rig;
mod segment;

use glam::{DAffine3, DQuat, DVec3};
use throng_formats::skeleton::RootMotion;

use self::followers::Followers;
pub(crate) use self::rig::{RootFacts, RootRig};
use self::segment::Segment;
use crate::model::{Clip, Model, Pose, Side, Transform, orientation_of};
use crate::{Diagnostic, RootAxes, Time};

/// Where a bake takes root motion from.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RootSettings {
    pub(crate) joint: String,
    pub(crate) axes: RootAxes,
    /// Whether the joint is held at rest, wherever a clip starts, as Godot holds its root track.
    pub(crate) stays_at_rest: bool,
}

impl RootSettings {
    /// Looks the joint up.
    pub(crate) fn resolve<'a>(&self, model: &'a Model) -> Result<RootRig<'a>, Diagnostic> {
        let joint = model.find_joint(&self.joint);
        let joint = joint.map_err(|cause| Diagnostic::new("root motion", cause))?;
        let stored = RootMotion { joint: joint as u32, axes: self.axes };
        Ok(RootRig::new(model, stored, self.stays_at_rest))
    }
}

/// Splits the poses of one clip into root motion and what is left.
#[derive(Clone)]
pub(crate) struct RootExtractor<'a> {
    rig: RootRig<'a>,
    /// The clip's segments, in order of time. The first starts at zero.
    segments: Vec<Segment>,
    followers: Followers,
}

/// What was taken out of one pose.
pub(crate) struct Extracted {
    /// The root motion since the clip's start.
    pub(crate) root: Transform,
    /// Takes the source to where a game that follows `root` should show it.
    pub(crate) source_to_world: DAffine3,
}

impl<'a> RootExtractor<'a> {
    pub(crate) fn new(rig: &RootRig<'a>, clip: &Clip) -> Self {
        Self {
            rig: rig.clone(),
            segments: segment::divide(rig, clip),
            followers: Followers::new(rig, clip),
        }
    }

    /// Takes the root motion out of `pose`, which is the source's at that time.
    pub(crate) fn extract(&self, pose: &mut Pose, time: Time, side: Side) -> Extracted {
        let has_begun = |it: &Segment| (it.start, Side::After) <= (time, side);
        let segment = &self.segments[self.segments.partition_point(has_begun).saturating_sub(1)];
        let state = JointState::of(self.rig.model, self.rig.joint(), pose);
        let split = segment.split(self.rig.axes(), &state, time, side);
        self.followers.cancel(&self.rig, &split, pose);
        Extracted {
            root: segment.carried(split.motion),
            source_to_world: segment.source_to_world(split.motion),
        }
    }

    /// Whether motion times pose gives the source for this joint. The others never move in the
    /// source, and are carried along with the character.
    pub(crate) fn follows_source(&self, joint: usize) -> bool {
        self.followers.contains(joint)
    }
}

/// Where a joint is at one moment.
#[derive(Clone, Copy)]
struct JointState {
    /// The position in model space.
    position: DVec3,
    /// The orientation in model space.
    orientation: DQuat,
    /// The local scale, without the ancestors'.
    scale: DVec3,
}

impl JointState {
    fn of(model: &Model, joint: usize, pose: &Pose) -> Self {
        let (base, local) = (base_of(model, joint, pose), pose.joints[joint]);
        Self {
            position: base.transform_point3(local.translation),
            orientation: (orientation_of(base.matrix3) * local.rotation).normalize(),
            scale: local.scale,
        }
    }
}

/// The space that a joint's local transform is in.
fn base_of(model: &Model, joint: usize, pose: &Pose) -> DAffine3 {
    model.ancestors(joint).fold(model.joints[joint].offset, |below, ancestor| {
        model.joints[ancestor].offset * pose.joints[ancestor].to_affine() * below
    })
}
