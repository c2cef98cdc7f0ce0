//! How the source's space relates to the rig's: which way they face, their sizes and their floors.

use glam::{DQuat, DVec2, DVec3};

use super::pairing::Pairing;
use crate::humanoid::{HALVES, Legs, Part, Stance};
use crate::left_right::Half;
use crate::model::{Model, ModelPose};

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
    /// How the source stands on its floor.
    pub(super) stance: Stance,
}

impl Space {
    pub(super) fn new(
        source: &Model,
        rig: &Model,
        pairing: &Pairing,
        rests: &[ModelPose; 2],
    ) -> Self {
        let Some([theirs, ours]) = legs_of_both(pairing, rests) else {
            return Self {
                turn: DQuat::IDENTITY,
                heading: DQuat::IDENTITY,
                scale: ratio_of_bones(rig, pairing, rests),
                forward: DVec3::Z,
                legs: None,
                stance: Stance::default(),
            };
        };
        let turn = DQuat::from_mat3(&(ours.axes() * theirs.axes().transpose()));
        Self {
            turn,
            heading: DQuat::from_rotation_arc(ours.left, turn * theirs.left),
            scale: ours.length / theirs.length,
            forward: ours.axes().z_axis,
            stance: theirs.stance(source, &rests[0]),
            legs: Some([theirs, ours]),
        }
    }

    /// Converts a displacement from the source's space to the rig's.
    pub(super) fn carry(&self, displacement: DVec3) -> DVec3 {
        self.turn * displacement * self.scale
    }
}

/// The lengths of all the bones that both have, the rig's over the source's.
fn ratio_of_bones(rig: &Model, pairing: &Pairing, [theirs, ours]: &[ModelPose; 2]) -> f64 {
    let bones = pairing.pairs().filter_map(|(joint, leader)| {
        let parent = pairing.led_ancestor(rig, joint)?;
        let their_bone = theirs.between(pairing.leaders[parent]?, leader);
        Some(DVec2::new(ours.between(parent, joint).length(), their_bone.length()))
    });
    let total: DVec2 = bones.sum();
    if total.min_element() > 0.0 { total.x / total.y } else { 1.0 }
}

/// The source's legs and the rig's, if they are paired from thigh to foot.
fn legs_of_both(pairing: &Pairing, [theirs, ours]: &[ModelPose; 2]) -> Option<[Legs; 2]> {
    let both = |part: fn(Half) -> Part| {
        let [left, right] = HALVES.map(|half| pairing.pair_of(part(half)));
        Some([left?, right?])
    };
    let pairs = [both(Part::UpperLeg)?, both(Part::LowerLeg)?, both(Part::Foot)?];
    Some([
        Legs::new(theirs, pairs.map(|halves| halves.map(|(_, leader)| leader)))?,
        Legs::new(ours, pairs.map(|halves| halves.map(|(joint, _)| joint)))?,
    ])
}
