//! Bending the resting rig into the source's rest pose, such as from an A into a T.
//!
//! Only limbs are aimed. Where two spines, clavicles or feet differ at rest, that is how the
//! characters are built, and copying it would make the rig stoop, shrug or stand on its heels.

use glam::{DQuat, DVec3};

use super::pairing::Pairing;
use super::space::Space;
use crate::humanoid::{MIDDLE_FINGER, Part};
use crate::model::{Keyable, Model, ModelPose};

/// For each joint of the rig, the turn in model space that takes it from its rest to the source's.
pub(super) fn swings(
    source: &Model,
    rig: &Model,
    pairing: &Pairing,
    space: &Space,
    [theirs, ours]: &[ModelPose; 2],
) -> Vec<DQuat> {
    let mut followers = vec![Vec::new(); rig.joints.len()];
    for pair in pairing.pairs() {
        if let Some(ancestor) = pairing.led_ancestor(rig, pair.0) {
            followers[ancestor].push(pair);
        }
    }

    let mut swings: Vec<DQuat> = Vec::with_capacity(rig.joints.len());
    for (joint, parent) in rig.joints.iter().map(|joint| joint.parent).enumerate() {
        let inherited = parent.map_or(DQuat::IDENTITY, |parent| swings[parent]);
        let only_follower =
            followers[joint].first().copied().filter(|_| followers[joint].len() == 1);
        let leader = pairing.leaders[joint];
        let aimed = |our_bone: DVec3, their_bone: DVec3| {
            let from = (inherited * our_bone).try_normalize()?;
            let to = (space.turn * their_bone).try_normalize()?;
            Some(DQuat::from_rotation_arc(from, to) * inherited)
        };
        let aimed_at = |tip: Option<(usize, usize)>| {
            let (tip, their_tip) = tip?;
            aimed(ours.between(joint, tip), theirs.between(leader?, their_tip))
        };
        // For a rig with no wrist, whose fingers hang from the forearm.
        let aimed_at_children = || aimed(ours.reach(rig, joint), theirs.reach(source, leader?));
        let swing = match pairing.parts[joint] {
            Some(Part::Hips) => Some(space.heading),
            Some(Part::UpperArm(half)) => aimed_at(pairing.pair_of(Part::LowerArm(half))),
            Some(Part::LowerArm(half)) => {
                aimed_at(pairing.pair_of(Part::Hand(half))).or_else(aimed_at_children)
            }
            Some(Part::Hand(half)) => aimed_at(pairing.pair_of(Part::Finger(half, MIDDLE_FINGER))),
            Some(Part::UpperLeg(half)) => aimed_at(pairing.pair_of(Part::LowerLeg(half))),
            Some(Part::LowerLeg(half)) => aimed_at(pairing.pair_of(Part::Foot(half))),
            Some(Part::Finger(..)) => aimed_at(only_follower),
            // A foot rolls outwards with a splayed leg, but stays level under a bent knee.
            Some(Part::Foot(half)) => {
                let leg = space.heading.conjugate() * inherited;
                let roll = leg.xyz().project_onto(space.forward).extend(leg.w);
                let levelling = space.stance.levelling[half as usize];
                let pitch = space.turn * levelling * space.turn.conjugate();
                Some(space.heading * DQuat::from_vec4(roll).normalized() * pitch)
            }
            Some(_) => None,
            // Any other chain is a limb or a tail, once it has branched off from something.
            None => {
                let branched = rig.ancestors(joint).any(|ancestor| followers[ancestor].len() > 1);
                aimed_at(only_follower.filter(|_| branched))
            }
        };
        swings.push(swing.unwrap_or(inherited));
    }
    swings
}
