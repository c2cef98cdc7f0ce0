//! Sampling each take, and turning the samples into a clip.

use std::collections::HashSet;

use super::inherit::{self, Resolved};
use super::morphs::Morphs;
use super::rig::Rig;
use super::selection::{Selection, moves_node};
use super::timeline::{self, curves};
use super::{name_of, to_transform};
use crate::model::{Clip, Curve, Keyable, Track};
use crate::{Diagnostic, Time};

// Two keys can span hours, so the file's size does not bound the samples by itself.
const BASE_SAMPLES: usize = 1 << 22;
const SAMPLES_PER_BYTE: usize = 1;

pub(super) struct Take {
    name: String,
    samples: Vec<Sample>,
}

struct Sample {
    time: Time,
    /// For each member of the selection.
    pose: Vec<Resolved>,
    /// For each morph target.
    weights: Vec<f64>,
}

/// Takes without a curve are left out: exporters write one whether or not anything is animated.
pub(super) fn sample(
    scene: &ufbx::Scene,
    selection: &Selection,
    morphs: &Morphs,
    file_size: usize,
) -> Result<Vec<Take>, Diagnostic> {
    let nodes = || selection.members.iter().map(|member| member.node);
    let node_ids: HashSet<u32> = nodes().map(|node| node.element.element_id).collect();
    let morph_ids: HashSet<u32> = morphs.drivers().map(|element| element.element_id).collect();
    let matters = |property: &&ufbx::AnimProp| {
        let element = &property.element;
        (moves_node(property) && node_ids.contains(&element.element_id))
            || morph_ids.contains(&element.element_id)
            || element.type_ == ufbx::ElementType::AnimLayer
    };
    let width = (selection.members.len() + morphs.targets().count()).max(1);
    let mut budget = BASE_SAMPLES.saturating_add(file_size.saturating_mul(SAMPLES_PER_BYTE));

    let mut takes = Vec::new();
    for stack in &scene.anim_stacks {
        let properties = || stack.layers.iter().flat_map(|layer| &layer.anim_props);
        if properties().flat_map(curves).next().is_none() {
            continue;
        }
        let name = name_of(&stack.element);
        let fault = |cause| Diagnostic::new(format_args!("take {name:?}"), cause);
        let curves: Vec<_> = properties().filter(matters).flat_map(curves).collect();
        let moments =
            timeline::moments(stack, &curves, scene.settings.frames_per_second).map_err(fault)?;
        budget = budget.checked_sub(moments.len().saturating_mul(width)).ok_or_else(|| {
            fault(format!(
                "the file needs too many samples of its nodes and blend shapes: \
                 the limit is {BASE_SAMPLES} plus {SAMPLES_PER_BYTE} for each of its bytes"
            ))
        })?;

        let samples = moments.into_iter().map(|timeline::Moment { time, seconds }| {
            let locals = nodes().map(|node| node.evaluate_transform(&stack.anim, seconds));
            let pose = inherit::resolve(selection, locals.map(to_transform));
            Sample { time, pose, weights: morphs.weights(&stack.anim, seconds) }
        });
        takes.push(Take { name, samples: samples.collect() });
    }
    Ok(takes)
}

impl Take {
    pub(super) fn poses(&self) -> impl Iterator<Item = &[Resolved]> {
        self.samples.iter().map(|sample| &*sample.pose)
    }

    pub(super) fn to_clip(&self, rig: &Rig, morphs: &Morphs) -> Clip {
        let length = self.samples.last().map_or(Time::ZERO, |sample| sample.time);
        let mut clip = Clip::new(&self.name, length);
        for (joint, locals) in rig.motions(self) {
            clip.tracks.extend([
                Track::Translation(joint, self.curve(|at| locals[at].translation)),
                Track::Rotation(joint, self.curve(|at| locals[at].rotation)),
                Track::Scale(joint, self.curve(|at| locals[at].scale)),
            ]);
        }
        for (index, (set, target)) in morphs.targets().enumerate() {
            let curve = self.curve(|at| self.samples[at].weights[index]);
            clip.tracks.push(Track::MorphWeight { set, target, curve });
        }
        clip
    }

    /// A key for each sample, but for those that only repeat their neighbours.
    fn curve<T: Keyable>(&self, value: impl Fn(usize) -> T) -> Curve<T> {
        let last = self.samples.len() - 1;
        let needed = |&at: &usize| {
            at == 0 || value(at) != value(at - 1) || (at < last && value(at) != value(at + 1))
        };
        let keys = (0..=last).filter(needed).map(|at| (self.samples[at].time, value(at)));
        // A still stretch at the end has no key, and must not be taken for a gap to wrap across.
        Curve { wraps: false, ..Curve::linear(keys) }
    }
}
