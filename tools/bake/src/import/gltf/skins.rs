//! Skins: each one's joint order and inverse bind matrices.

use glam::DAffine3;

use super::accessors::Accessors;
use super::schema::{Document, Whole};
use super::transform::{NOT_AFFINE, affine};
use crate::Diagnostic;
use crate::import::names;
use crate::import::tree::FromNodes;
use crate::model::{Joint, Skin};

pub(super) fn read(
    document: &Document,
    joints: &FromNodes<Joint>,
    accessors: &mut Accessors,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Skin>, Diagnostic> {
    let mut skins = Vec::new();
    for (index, skin) in document.skins.iter().enumerate() {
        let joints: Vec<usize> = (skin.joints.iter())
            .map(|node| joints.of_node[node.0].expect("every node in a skin was made a joint"))
            .collect();
        let place = format!("skins[{index}].inverseBindMatrices");
        let inverse_binds = match skin.inverse_bind_matrices {
            Some(accessor) => read_inverse_binds(accessors, accessor, joints.len(), &place)?,
            None => vec![DAffine3::IDENTITY; joints.len()],
        };
        let name = names::or_index(skin.name.as_deref(), index);
        skins.push(Skin { name, joints, inverse_binds });
    }
    let skin_names = skins.iter_mut().map(|skin| &mut skin.name);
    names::make_unique("skin", skin_names, |index| format!("skins[{index}]"), warnings);
    Ok(skins)
}

fn read_inverse_binds(
    accessors: &mut Accessors,
    accessor: Whole,
    joints: usize,
    place: &str,
) -> Result<Vec<DAffine3>, Diagnostic> {
    let matrices = accessors.read::<16>(accessor, place)?;
    let matrices = matrices.get(..joints).ok_or_else(|| {
        Diagnostic::new(place, format!("has {} matrices for {joints} joints", matrices.len()))
    })?;
    let convert = |(index, matrix)| {
        affine(matrix).ok_or_else(|| Diagnostic::new(place, format!("matrix {index} {NOT_AFFINE}")))
    };
    matrices.iter().enumerate().map(convert).collect()
}
