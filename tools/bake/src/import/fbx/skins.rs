//! A skin for each skin deformer, with the joints in the order of its clusters.

use glam::DAffine3;

use super::name_of;
use super::space::Space;
use crate::Diagnostic;
use crate::import::names;
use crate::model::Skin;

pub(super) fn read(
    scene: &ufbx::Scene,
    joint_of: impl Fn(&ufbx::Node) -> Option<usize>,
    space: Space,
    warnings: &mut Vec<Diagnostic>,
) -> Vec<Skin> {
    let bind = |cluster: &ufbx::SkinCluster| {
        let joint = joint_of(cluster.bone_node.as_deref()?)?;
        Some((joint, space.inverse_bind(to_affine(cluster.geometry_to_bone))))
    };
    let mut skins = Vec::new();
    for mesh in &scene.meshes {
        // A deformer's own name is one that the exporter made up.
        let Some(node) = mesh.element.instances.first() else { continue };
        for deformer in &mesh.skin_deformers {
            let (joints, inverse_binds) = (&deformer.clusters).into_iter().filter_map(bind).unzip();
            skins.push(Skin { name: name_of(&node.element), joints, inverse_binds });
        }
    }
    skins.retain(|skin| !skin.joints.is_empty());
    let skin_names = skins.iter_mut().map(|skin| &mut skin.name);
    names::make_unique("skin", skin_names, |index| format!("skin {index}"), warnings);
    skins
}

pub(super) fn to_affine(m: ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array_2d(&[
        [m.m00, m.m10, m.m20],
        [m.m01, m.m11, m.m21],
        [m.m02, m.m12, m.m22],
        [m.m03, m.m13, m.m23],
    ])
}
