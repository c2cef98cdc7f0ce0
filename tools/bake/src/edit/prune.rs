//! Taking joints out of a rig.

use glam::DAffine3;

use crate::model::Model;

/// Leaves only the joints that are `wanted`, and their ancestors. Those move exactly as before.
///
/// A skin keeps its order, which vertices depend on. Whatever was bound to a lost joint follows the
/// nearest ancestor that is left, from where it rested.
pub(crate) fn prune(model: &mut Model, mut wanted: Vec<bool>) -> Result<(), String> {
    model.add_ancestors(&mut wanted);
    model.check_stand_ins(&wanted)?;
    let mut survivors = 0..;
    let new_index: Vec<Option<usize>> =
        wanted.iter().map(|&wanted| if wanted { survivors.next() } else { None }).collect();

    // For each joint, the one that takes its place and the way into that one's space.
    let mut heirs: Vec<(Option<usize>, DAffine3)> = Vec::with_capacity(wanted.len());
    for (joint, &kept) in model.joints.iter().zip(&new_index) {
        heirs.push(if kept.is_some() {
            (kept, DAffine3::IDENTITY)
        } else {
            let (heir, above) = joint.parent.map_or((None, DAffine3::IDENTITY), |it| heirs[it]);
            (heir, above * joint.offset * joint.rest.to_affine())
        });
    }
    for skin in &mut model.skins {
        for (index, inverse_bind) in skin.joints.iter_mut().zip(&mut skin.inverse_binds) {
            let (heir, transform) = heirs[*index];
            if !wanted[*index] {
                *inverse_bind = transform * *inverse_bind;
            }
            *index = heir.expect("a skin's topmost joints are kept");
        }
    }
    model.body.rebind(|joint| heirs[joint]);
    for clip in &mut model.clips {
        clip.tracks.retain_mut(|track| {
            let Some(joint) = track.joint_mut() else { return true };
            new_index[*joint].map(|kept| *joint = kept).is_some()
        });
    }
    let mut wanted = wanted.into_iter();
    model.joints.retain_mut(|joint| {
        joint.parent = joint.parent.and_then(|parent| new_index[parent]);
        wanted.next() == Some(true)
    });
    Ok(())
}
