//! Swapping left and right in a clip.
//!
//! Each joint takes its partner's departure from rest, reflected in model space, so the two sides
//! may have any local axes. That is an affine map of each key, so no curve is resampled.

use std::collections::BTreeSet;

use glam::{DMat3, DQuat, DVec3};

use super::symmetry::Symmetry;
use crate::left_right;
use crate::model::{Argument, Clip, Curve, Model, Tolerances, Track, Transform, orientation_of};

/// The reflection of a clip of `model`.
pub(crate) fn mirror(model: &Model, clip: &Clip) -> Result<Clip, String> {
    if let Some(problem) = model.rig_problems().first() {
        return Err(problem.to_string());
    }
    // A timeline's frames name clips and events that its mirror image does not play.
    let (mut clip, neutral) = (Clip { timeline: None, ..clip.clone() }, model.neutral_rig());
    clip.change_rest(model, &neutral);
    let symmetry = Symmetry::of(&neutral)?;
    reflect_tracks(&neutral, &symmetry, &mut clip.tracks);
    swap_tolerances(&symmetry, &mut clip.tolerances);
    clip.change_rest(&neutral, model);
    swap_left_and_right_names(&mut clip);
    Ok(clip)
}

fn reflect_tracks(model: &Model, symmetry: &Symmetry, tracks: &mut [Track]) {
    let placed = model.model_space(&model.rest_pose().joints);
    let frame = |joint: usize| {
        let joint = &model.joints[joint];
        let base = joint.base(joint.parent.map(|parent| &placed[parent])).matrix3;
        Frame { base, orientation: orientation_of(base), rest: joint.rest }
    };
    let cross_over = |joint: &mut usize| {
        let partner = symmetry.partner(*joint)?;
        let from = std::mem::replace(joint, partner);
        Some(Reflection { from: frame(from), to: frame(partner), across: symmetry.across })
    };

    for track in tracks {
        match track {
            Track::Translation(joint, curve) => {
                cross_over(joint).into_iter().for_each(|mirror| mirror.translation(curve));
            }
            Track::Rotation(joint, curve) => {
                cross_over(joint).into_iter().for_each(|mirror| mirror.rotation(curve));
            }
            Track::Scale(joint, curve) => {
                cross_over(joint).into_iter().for_each(|mirror| mirror.scale(curve));
            }
            Track::MorphWeight { set, target, .. } => {
                let names =
                    model.morph_sets.get(*set).into_iter().flat_map(|set| &set.target_names);
                *target = opposite(&left_right::pairs(names.map(String::as_str)), *target);
            }
        }
    }
}

/// Swaps the joints' own tolerances, so that each follows its joint's motion.
fn swap_tolerances(symmetry: &Symmetry, Tolerances { joints, .. }: &mut Tolerances) {
    let crossed =
        joints.iter().map(|(&joint, &metres)| (symmetry.partner(joint).unwrap_or(joint), metres));
    *joints = crossed.collect();
}

/// A joint at rest.
struct Frame {
    /// The transform from the joint's parent space to model space.
    base: DMat3,
    /// The rotation in `base`.
    orientation: DQuat,
    rest: Transform,
}

/// Carries the curves of one joint over to its partner.
struct Reflection {
    from: Frame,
    to: Frame,
    across: DVec3,
}

impl Reflection {
    fn translation(&self, curve: &mut Curve<DVec3>) {
        let to_local = self.to.base.try_inverse().unwrap_or(DMat3::ZERO);
        let carry = |step: DVec3| to_local * (self.from.base * step).reflect(self.across);
        curve.transform(carry, self.to.rest.translation - carry(self.from.rest.translation));
    }

    fn rotation(&self, curve: &mut Curve<DQuat>) {
        let (from, to) = (&self.from, &self.to);
        let carry = |local: DQuat| {
            let turn =
                from.orientation * local * (from.orientation * from.rest.rotation).conjugate();
            // In a mirror, a turn goes the other way about the reflected axis.
            let reflected = DQuat::from_vec4((-turn.xyz().reflect(self.across)).extend(turn.w));
            to.orientation.conjugate() * reflected * to.orientation * to.rest.rotation
        };
        curve.transform(carry, DQuat::from_array([0.0; 4]));
    }

    /// Mirrors a scale curve. Each axis takes the scale of the partner's axis that lies most nearly
    /// along its reflection.
    fn scale(&self, curve: &mut Curve<DVec3>) {
        let [from, to] =
            [&self.from, &self.to].map(|frame| frame.orientation * frame.rest.rotation);
        let sources = DVec3::AXES
            .map(|axis| (from.conjugate() * (to * axis).reflect(self.across)).abs().max_position());
        let reorder = |scale: DVec3| DVec3::from(sources.map(|axis| scale[axis]));
        let ratio = self.to.rest.scale / reorder(self.from.rest.scale);
        let ratio = DVec3::select(ratio.is_finite_mask(), ratio, DVec3::ONE);
        curve.transform(|scale| reorder(scale) * ratio, DVec3::ZERO);
    }
}

/// Swaps left and right in the names of events and markers. A name whose opposite is not in the
/// clip stays, since the game may know no such name.
fn swap_left_and_right_names(clip: &mut Clip) {
    let mut mentions = Vec::from_iter(clip.markers.iter_mut().map(|marker| &mut marker.name));
    for event in &mut clip.events {
        mentions.extend([&mut event.name, &mut event.target]);
        mentions.extend(event.arguments.iter_mut().filter_map(|argument| match argument {
            Argument::Text(text) => Some(text),
            _ => None,
        }));
    }
    let names = Vec::from_iter(BTreeSet::from_iter(mentions.iter().map(|name| name.to_string())));
    let pairs = left_right::pairs(names.iter().map(String::as_str));
    for mention in mentions {
        let index = names.partition_point(|name| name < mention);
        mention.clone_from(&names[opposite(&pairs, index)]);
    }
}

fn opposite(pairs: &[[usize; 2]], index: usize) -> usize {
    let pair = pairs.iter().find(|pair| pair.contains(&index));
    pair.map_or(index, |&[left, right]| if index == left { right } else { left })
}
