//! How the source's space relates to the rig's: which way they face, their sizes and their floors.

use glam::{DMat3, DQuat, DVec2, DVec3};

use super::humanoid::{HALVES, Part};
use super::pairing::Pairing;
use super::posture::Posture;
use crate::model::Model;
use crate::sided::Half;

/// An ankle within this share of the leg's length from the floor may be standing on it.
const STANDING: f64 = 0.3;
/// Of all the frames of a capture, at least this share are taken to have a foot planted.
const PLANTED_SHARE: f64 = 0.1;

pub(super) struct Space {
    /// Takes the source's axes to the rig's, by quarter turns.
    pub(super) turn: DQuat,
    /// Turns the resting rig to face exactly as the resting source does.
    pub(super) heading: DQuat,
    /// The rig's size over the source's.
    pub(super) scale: f64,
    /// The way that the rig faces.
    pub(super) forward: DVec3,
    /// The source's and the rig's, if both have them.
    pub(super) legs: Option<[Legs; 2]>,
    /// What would stand the resting source on its floor.
    pub(super) lift: DVec3,
}

impl Space {
    pub(super) fn new(
        source: &Model,
        rig: &Model,
        pairing: &Pairing,
        rests: &[Posture; 2],
    ) -> Self {
        let Some([theirs, ours]) = Legs::of_both(pairing, rests) else {
            return Self {
                turn: DQuat::IDENTITY,
                heading: DQuat::IDENTITY,
                scale: ratio_of_bones(rig, pairing, rests),
                forward: DVec3::Z,
                legs: None,
                lift: DVec3::ZERO,
            };
        };
        let turn = DQuat::from_mat3(&(ours.axes() * theirs.axes().transpose()));
        Self {
            turn,
            heading: DQuat::from_rotation_arc(ours.left, turn * theirs.left),
            scale: ours.length / theirs.length,
            forward: ours.axes().z_axis,
            lift: theirs.lift(source, &rests[0]),
            legs: Some([theirs, ours]),
        }
    }

    /// A displacement of the source, as one of the rig.
    pub(super) fn carry(&self, displacement: DVec3) -> DVec3 {
        self.turn * displacement * self.scale
    }
}

/// The lengths of all the bones that both have, the rig's over the source's.
fn ratio_of_bones(rig: &Model, pairing: &Pairing, [theirs, ours]: &[Posture; 2]) -> f64 {
    let bones = pairing.pairs().filter_map(|(joint, leader)| {
        let parent = pairing.led_ancestor(rig, joint)?;
        let their_bone = theirs.between(pairing.leaders[parent]?, leader);
        Some(DVec2::new(ours.between(parent, joint).length(), their_bone.length()))
    });
    let total: DVec2 = bones.sum();
    if total.min_element() > 0.0 { total.x / total.y } else { 1.0 }
}

/// The legs of one skeleton, at rest.
pub(super) struct Legs {
    thighs: [usize; 2],
    ankles: [usize; 2],
    length: f64,
    /// An axis of model space.
    up: DVec3,
    /// Level, from the right thigh to the left.
    left: DVec3,
}

impl Legs {
    fn of_both(pairing: &Pairing, [theirs, ours]: &[Posture; 2]) -> Option<[Self; 2]> {
        let both = |part: fn(Half) -> Part| {
            let [left, right] = HALVES.map(|half| pairing.pair_of(part(half)));
            left.zip(right).map(|(left, right)| ([left.0, right.0], [left.1, right.1]))
        };
        let (thighs, knees, ankles) =
            (both(Part::UpperLeg)?, both(Part::LowerLeg)?, both(Part::Foot)?);
        Some([
            Self::new(theirs, thighs.1, knees.1, ankles.1)?,
            Self::new(ours, thighs.0, knees.0, ankles.0)?,
        ])
    }

    fn new(
        rest: &Posture,
        thighs: [usize; 2],
        knees: [usize; 2],
        ankles: [usize; 2],
    ) -> Option<Self> {
        let leg = |half: usize| {
            rest.between(thighs[half], knees[half]).length()
                + rest.between(knees[half], ankles[half]).length()
        };
        let up = nearest_axis((rest.midpoint(thighs) - rest.midpoint(ankles)).try_normalize()?);
        let left = rest.between(thighs[1], thighs[0]).reject_from(up).try_normalize()?;
        Some(Self { thighs, ankles, length: leg(0).midpoint(leg(1)), up, left })
    }

    /// The point between the thighs. Rigs put the hip joint at any height, but legs hang from here.
    pub(super) fn pivot(&self, posture: &Posture) -> DVec3 {
        posture.midpoint(self.thighs)
    }

    /// The point below the pivot that is level with the ankles.
    pub(super) fn footing(&self, rest: &Posture) -> DVec3 {
        self.pivot(rest) - (self.pivot(rest) - rest.midpoint(self.ankles)).project_onto(self.up)
    }

    /// Left, up and forward.
    fn axes(&self) -> DMat3 {
        let left = nearest_axis(self.left);
        DMat3::from_cols(left, self.up, left.cross(self.up))
    }

    /// A capture's skeleton often rests with its hips at the origin, and so says nothing of how
    /// high a planted ankle is. Its clips do.
    fn lift(&self, model: &Model, rest: &Posture) -> DVec3 {
        let lower_ankle = |posture: &Posture| {
            let [left, right] = self.ankles.map(|ankle| posture.position(ankle).dot(self.up));
            left.min(right)
        };
        let stands = |height: f64| height.abs() <= STANDING * self.length;
        let at_rest = lower_ankle(rest);
        if stands(at_rest) {
            return DVec3::ZERO;
        }
        let poses = model.clips.iter().flat_map(|clip| {
            clip.key_times().into_iter().map(move |time| model.sample(clip, time))
        });
        let mut heights: Vec<_> =
            poses.map(|pose| lower_ankle(&Posture::new(model, pose.joints))).collect();
        heights.sort_by(f64::total_cmp);
        let planted = heights.get((heights.len() as f64 * PLANTED_SHARE) as usize).copied();
        // Clips that keep near the rest height have their floor there. Those that never come down
        // to either, such as a climb, are taken to have it at zero.
        let planted = planted.filter(|&height| stands(height) || stands(height - at_rest));
        self.up * (planted.unwrap_or(0.0) - at_rest)
    }
}

fn nearest_axis(direction: DVec3) -> DVec3 {
    DVec3::AXES[direction.abs().max_position()] * direction.signum()
}
