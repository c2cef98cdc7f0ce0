//! Stores the extents from which the runtime derives bounds.

use std::sync::Arc;

use rayon::prelude::*;
use throng_formats::clips::Clip;
use throng_formats::extents::{self, BoneBounds, Extent, Extents};
use throng_formats::skeleton::Skeleton;

use crate::compress::{Distances, QuantizedClip};
use crate::error_metric::ErrorMetric;
use crate::model::{self, Model, Pose};

/// A joint's rotation gets ranges if it swings at least this share of the rig's longest reach.
/// Hands do, and fingers do not.
const SHORTEST_LEVER: f64 = 0.06;

/// Fills in the skeleton's extents, and appends each clip's rows to the key section.
pub(crate) fn store(
    metric: &ErrorMetric<'_>,
    quantized: &[Arc<QuantizedClip>],
    skeleton: &mut Skeleton,
    clips: &mut [Clip],
    keys: &mut Vec<u8>,
) {
    let (model, axes) = (metric.model, &metric.axes);
    skeleton.extents = Extents {
        bone_bounds: bone_bounds(model),
        covers_skin: model.body.is_measured(),
        turning: turning(model, skeleton),
        units: Vec::new(),
    };
    let rest = Pose {
        joints: axes.iter().map(|axes| axes.rest).collect(),
        morph_weights: vec![0.0; skeleton.morph_channels()],
    };
    let rows_of = |(entry, clip): (&Clip, &Arc<QuantizedClip>)| {
        let reference =
            entry.reference().map(|(posed, time)| quantized[posed as usize].pose_at(time, axes));
        let origins = [&rest].into_iter().chain(&reference);
        origins.map(|origin| clip.ranges(origin, axes, skeleton)).collect()
    };
    let rows: Vec<Vec<Vec<Distances>>> = clips.par_iter().zip(quantized).map(rows_of).collect();

    let units = units(rows.iter().flatten(), skeleton.extents.ranges(skeleton));
    for (clip, rows) in clips.iter_mut().zip(&rows) {
        clip.ranges = keys.len() as u64;
        let ranges = rows.iter().flat_map(|row| row.iter().zip(&units));
        keys.extend(ranges.flat_map(|(ends, &unit)| ends.map(|end| extents::level(end, unit))));
    }
    skeleton.extents.units = units;
}

/// The unit of each range: the furthest finite distance that any row gives it.
fn units<'a>(rows: impl Iterator<Item = &'a Vec<Distances>>, ranges: usize) -> Vec<f32> {
    let mut units = vec![0.0_f32; ranges];
    for row in rows {
        for (unit, ends) in units.iter_mut().zip(row) {
            let ends = ends.iter().map(|&end| (end as f32).next_up());
            *unit = ends.filter(|end| end.is_finite()).fold(*unit, f32::max);
        }
    }
    units
}

fn bone_bounds(model: &Model) -> Vec<BoneBounds> {
    let stored = |extent: &model::Extent| Extent {
        low: extent.low.as_vec3().into(),
        high: extent.high.as_vec3().into(),
        radius: extent.radius as f32,
    };
    let of_joint = |(joint, bone_bounds): (&Option<usize>, &model::JointBounds)| BoneBounds {
        joint: joint.map(|joint| joint as u32),
        extent: stored(&bone_bounds.extent),
        morphs: Vec::from_iter(bone_bounds.morphs.iter().filter_map(
            |(&(set, target), offsets)| {
                Some((model.morph_channel(set, target)? as u32, stored(offsets)))
            },
        )),
    };
    model.body.joints.iter().map(of_joint).collect()
}

/// The joints that turn in some clip, and swing enough for it to matter how.
fn turning(model: &Model, skeleton: &Skeleton) -> Vec<u32> {
    let rest = model.model_space(&model.rest_pose().joints);
    let mut levers = vec![0.0_f64; rest.len()];
    for (index, joint) in model.joints.iter().enumerate().rev() {
        if let Some(bone_bounds) = model.body.joints.get(&Some(index)) {
            let size = rest[index].matrix3.x_axis.length();
            levers[index] = levers[index].max(bone_bounds.extent.radius * size);
        }
        if let Some(parent) = joint.parent {
            let bone = rest[index].translation.distance(rest[parent].translation);
            levers[parent] = levers[parent].max(bone + levers[index]);
        }
    }
    let shortest = SHORTEST_LEVER * levers.iter().copied().fold(0.0, f64::max);
    let joints = (0..).zip(&skeleton.joints).zip(levers);
    joints
        .filter(|((_, joint), lever)| joint.channels.rotation.is_some() && *lever > shortest)
        .map(|((index, _), _)| index)
        .collect()
}
