//! Taking joints out of a rig.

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

    for skin in &mut model.skins {
        for (index, inverse_bind) in skin.joints.iter_mut().zip(&mut skin.inverse_binds) {
            *index = loop {
                if let Some(kept) = new_index[*index] {
                    break kept;
                }
                let joint = &model.joints[*index];
                *inverse_bind = joint.offset * joint.rest.to_affine() * *inverse_bind;
                *index = joint.parent.expect("a skin's topmost joints are kept");
            };
        }
    }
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
