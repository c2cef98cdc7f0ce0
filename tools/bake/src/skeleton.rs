//! The stored form of a model's rig.

use glam::{DAffine3, DMat4};
use throng_formats::extents::Extents;
use throng_formats::skeleton::{Joint, JointSubset, Matrix3x4, MorphSet, Skeleton, Skin};

use crate::compress::ChannelOrder;
use crate::error_metric::ErrorMetric;

pub(crate) fn store(
    metric: &ErrorMetric<'_>,
    order: &ChannelOrder,
    subsets: Vec<JointSubset>,
) -> Skeleton {
    let model = metric.model;
    let joints = model.joints.iter().zip(&metric.axes).zip(order.by_joint(model.joints.len()));
    let joints = joints.map(|((joint, axes), channels)| Joint {
        name: joint.name.clone(),
        parent: joint.parent.map(|parent| parent as u32),
        offset: (axes.offset != DAffine3::IDENTITY).then(|| rows(&axes.offset)),
        translation: axes.rest.translation.as_vec3().into(),
        rotation: axes.rest.rotation.as_quat().into(),
        scale: axes.rest.scale.as_vec3().into(),
        turn: axes.turn.into(),
        source_translation: joint.rest.translation.as_vec3().into(),
        source_rotation: joint.rest.rotation.normalize().as_quat().into(),
        channels,
    });
    let skins = model.skins.iter().map(|skin| Skin {
        name: skin.name.clone(),
        joints: skin.joints.iter().map(|&joint| joint as u32).collect(),
        inverse_binds: skin.inverse_binds.iter().map(rows).collect(),
    });
    let morph_sets = model.morph_sets.iter().map(|set| MorphSet {
        name: set.name.clone(),
        rest: set.rest.iter().map(|&weight| weight as f32).collect(),
        names: set.target_names.iter().take(set.rest.len()).cloned().collect(),
    });
    Skeleton {
        joints: joints.collect(),
        skins: skins.collect(),
        morph_sets: morph_sets.collect(),
        subsets,
        extents: Extents::default(),
        rotation_channels: order.rotation_channels(),
        scalar_channels: order.scalar_channels(),
        root_motion: metric.root.as_ref().map(|root| root.stored),
        tolerance: metric.weight_tolerance,
    }
}

pub(crate) fn rows(transform: &DAffine3) -> Matrix3x4 {
    let rows = DMat4::from(*transform).transpose().to_cols_array();
    std::array::from_fn(|index| rows[index] as f32)
}
