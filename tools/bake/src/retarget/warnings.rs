//! Warnings about a retargeting that may look wrong, and the error for one that would.

use glam::DVec3;

use super::pairing::{Override, Pairing};
use crate::Diagnostic;
use crate::humanoid::{HALVES, Part, joint_of};
use crate::model::{Model, Track, Transform};

/// A scale within this share of its rest is an exporter's rounding.
const SCALE_NOISE: f64 = 1e-3;
/// Sides that are out of line by this share of the rig's size are posed, and not just unequal.
const POSED: f64 = 0.05;

/// Whether a body needs this part. It can do without fingers or clavicles.
fn is_main(part: Part) -> bool {
    use Part::{Foot, Head, Hips, LowerArm, LowerLeg, UpperArm, UpperLeg};
    matches!(part, Hips | Head | UpperArm(_) | LowerArm(_) | UpperLeg(_) | LowerLeg(_) | Foot(_))
}

/// Warns of main parts of the source that the rig seems to lack, most likely for having other
/// names.
pub(super) fn unfollowed_parts(source: &Model, pairing: &Pairing) -> Option<Diagnostic> {
    let joints = source.joints.iter().zip(&pairing.source_parts);
    let lost =
        joints.filter(|(_, part)| part.is_some_and(is_main) && !pairing.parts.contains(part));
    let names = Vec::from_iter(lost.map(|(joint, _)| &joint.name));
    let cause = format!("nothing in the rig was found to follow {names:?}");
    (!names.is_empty()).then(|| Diagnostic::new("", cause))
}

/// Warns of main parts of the rig that stay at rest, unless `overrides` asks for that.
pub(super) fn unled_parts(
    rig: &Model,
    pairing: &Pairing,
    overrides: &[Override],
) -> Option<Diagnostic> {
    let unled = (0..rig.joints.len())
        .filter(|&joint| {
            pairing.parts[joint].is_some_and(is_main) && pairing.leaders[joint].is_none()
        })
        .filter(|&joint| !overrides.contains(&Override { joint, leader: None }));
    let names = Vec::from_iter(unled.map(|joint| &rig.joints[joint].name));
    let cause = format!("nothing in the source was found for {names:?}, which stay at rest");
    (!names.is_empty()).then(|| Diagnostic::new("", cause))
}

/// Refuses a limb that would swing from its top but never bend, unless `overrides` asks for that.
pub(super) fn broken_limbs(
    source: &Model,
    rig: &Model,
    pairing: &Pairing,
    overrides: &[Override],
) -> Option<Diagnostic> {
    let goes_on =
        |model: &Model, joint: usize| model.joints.iter().any(|it| it.parent == Some(joint));
    let limbs = HALVES.into_iter().flat_map(|half| {
        [(Part::UpperArm(half), Part::LowerArm(half)), (Part::UpperLeg(half), Part::LowerLeg(half))]
    });
    let broken = limbs.filter_map(|(upper, lower)| {
        let (joint, leader) = pairing.pair_of(upper)?;
        let is_known =
            joint_of(&pairing.parts, lower).or(joint_of(&pairing.source_parts, lower)).is_some();
        let is_settled = pairing
            .pairs()
            .any(|(other, _)| rig.is_below(other, joint) && pairing.parts[other] == Some(lower))
            || overrides.iter().any(|it| rig.is_below(it.joint, joint));
        (is_known && !is_settled && goes_on(rig, joint) && goes_on(source, leader))
            .then_some(&rig.joints[joint].name)
    });
    let names = Vec::from_iter(broken);
    let cause = format!(
        "it is not clear where the limbs below {names:?} bend: in `joints`, say which of the source's joints \
         each elbow or knee follows, or null to keep it straight"
    );
    (!names.is_empty()).then(|| Diagnostic::new("", cause))
}

pub(super) fn posed_source(source: &Model, neutral: &[Transform]) -> Option<Diagnostic> {
    let (_, pair) = source.balance(neutral).worst.filter(|worst| worst.0 > POSED)?;
    let [left, right] = pair.map(|joint| &source.joints[joint].name);
    let cause = format!(
        "{left:?} and {right:?} do not rest opposite each other, so the spine and feet may be \
         retargeted askew: give a neutral pose, from a file or a time"
    );
    Some(Diagnostic::new("", cause))
}

pub(super) fn lost_scale(source: &Model) -> Option<Diagnostic> {
    let differs = |key: DVec3, rest: DVec3| key.distance(rest) > SCALE_NOISE * rest.length();
    source.clips.iter().find_map(|clip| {
        clip.tracks.iter().find_map(|track| {
            let Track::Scale(joint, curve) = track else { return None };
            let joint = &source.joints[*joint];
            curve.keys.iter().any(|key| differs(key.1, joint.rest.scale)).then(|| {
                let cause = format!("it scales {:?}, and scale is not retargeted", joint.name);
                Diagnostic::in_clip(clip, cause)
            })
        })
    })
}
