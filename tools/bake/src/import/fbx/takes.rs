//! Sampling each take, and turning the samples into a clip.

use std::collections::HashSet;

use ufbx::{Anim, AnimCurve, AnimProp, Element, ElementType, Interpolation};

use super::inherit::{self, Resolved};
use super::morphs::{self, Morphs};
use super::rig::Rig;
use super::selection::{Selection, moves_node};
use super::series::Series;
use super::timeline::{self, Moment, curves};
use super::{layers, name_of, to_transform};
use crate::model::{Clip, Curve, Keyable, Track};
use crate::{Diagnostic, Time};

// Two keys can span hours, so the file's size does not bound the samples by itself.
const BASE_SAMPLES: usize = 1 << 22;
const SAMPLES_PER_BYTE: usize = 1;

pub(super) struct Take {
    name: String,
    times: Vec<Time>,
    /// The transforms of each member of the selection.
    motions: Vec<Series<Resolved>>,
    /// The weights of each morph target.
    weights: Vec<Series<f64>>,
}

/// Samples every take that has a curve. Exporters write a take whether or not anything is animated.
pub(super) fn sample(
    scene: &ufbx::Scene,
    selection: &Selection,
    morphs: &Morphs,
    file_size: usize,
) -> Result<Vec<Take>, Diagnostic> {
    let nodes = selection.members.iter().map(|member| member.node);
    let node_ids: HashSet<u32> = nodes.map(|node| node.element.element_id).collect();
    let drivers = morphs.channels.iter().flat_map(|channel| morphs::drivers(channel));
    let morph_ids: HashSet<u32> = drivers.map(|element| element.element_id).collect();
    let matters = |property: &&AnimProp| {
        let element = &property.element;
        (moves_node(property) && node_ids.contains(&element.element_id))
            || morph_ids.contains(&element.element_id)
            || element.type_ == ElementType::AnimLayer
    };
    let mut budget = BASE_SAMPLES.saturating_add(file_size.saturating_mul(SAMPLES_PER_BYTE));

    let mut takes = Vec::new();
    for stack in &scene.anim_stacks {
        if properties(&stack.anim).flat_map(curves).next().is_none() {
            continue;
        }
        let name = name_of(&stack.element);
        let fault = |cause| Diagnostic::new(format_args!("take {name:?}"), cause);
        let anim = layers::played(scene, stack).map_err(fault)?;
        let curves: Vec<_> = properties(&anim).filter(matters).flat_map(curves).collect();
        let moments =
            timeline::moments(stack, &curves, scene.settings.frames_per_second).map_err(fault)?;

        let changing = changing_elements(&anim);
        let mut sampler = Sampler { anim: &anim, moments: &moments, changing, budget: &mut budget };
        // The times themselves count as one thing that changes.
        sampler.reserve(true, 1).map_err(fault)?;
        let motions = sampler.motions(selection).map_err(fault)?;
        let weights = sampler.weights(morphs).map_err(fault)?;
        let times = moments.iter().map(|moment| moment.time).collect();
        takes.push(Take { name, times, motions, weights });
    }
    Ok(takes)
}

fn properties(anim: &Anim) -> impl Iterator<Item = &AnimProp> {
    anim.layers.iter().flat_map(|layer| &layer.anim_props)
}

/// The ids of the elements whose properties change. Exporters key every bone, so it is not enough
/// to have a curve.
fn changing_elements(anim: &Anim) -> HashSet<u32> {
    let changing = anim.layers.iter().flat_map(|layer| {
        let properties = layer.anim_props.iter();
        properties.filter(|property| layer.weight_is_animated || curves(property).any(changes))
    });
    changing.map(|property| property.element.element_id).collect()
}

fn changes(curve: &AnimCurve) -> bool {
    curve.keyframes.windows(2).any(|pair| {
        let bulges = pair[0].right.dy != 0.0 || pair[1].left.dy != 0.0;
        pair[0].value != pair[1].value || (pair[0].interpolation == Interpolation::Cubic && bulges)
    })
}

/// Evaluates what changes in a take at each of its moments, and the rest once.
struct Sampler<'a> {
    anim: &'a Anim,
    moments: &'a [Moment],
    changing: HashSet<u32>,
    /// The samples that the file may still ask for.
    budget: &'a mut usize,
}

impl Sampler<'_> {
    fn motions(&mut self, selection: &Selection) -> Result<Vec<Series<Resolved>>, String> {
        let mut motions: Vec<Series<Resolved>> = Vec::new();
        let mut is_scaled = Vec::new();
        for (index, member) in selection.members.iter().enumerate() {
            let sources = inherit::scale_sources(selection, index);
            let follows = sources.iter().flatten().any(|&source| is_scaled[source]);
            let count = self.reserve(follows || self.changes(&member.node.element), 1)?;
            let motion = Series::new(count, |at| {
                let local = member.node.evaluate_transform(self.anim, self.moments[at].seconds);
                Resolved::new(to_transform(local), sources.map(|it| Some(motions[it?].at(at))))
            });
            is_scaled.push(motion.values().iter().any(|it| it.scale() != motion.at(0).scale()));
            motions.push(motion);
        }
        Ok(motions)
    }

    fn weights(&mut self, morphs: &Morphs) -> Result<Vec<Series<f64>>, String> {
        let mut weights = Vec::new();
        for channel in &morphs.channels {
            let shapes = channel.keyframes.len();
            let count = self.reserve(self.changes(&channel.element), shapes)?;
            let mixes = Series::new(count, |at| {
                let weight = channel.evaluate_blend_weight(self.anim, self.moments[at].seconds);
                morphs::shape_weights(channel, weight)
            });
            weights.extend((0..shapes).map(|shape| Series::new(count, |at| mixes.at(at)[shape])));
        }
        Ok(weights)
    }

    /// Whether an element changes in the take, by its own curves or through a connected property.
    fn changes(&self, element: &Element) -> bool {
        let mut inputs = element.connections_dst.iter();
        self.changing.contains(&element.element_id)
            || inputs.any(|input| !input.src_prop.is_empty() && !input.dst_prop.is_empty())
    }

    /// Takes the samples for `things` things from the budget, and returns how many each gets.
    fn reserve(&mut self, changes: bool, things: usize) -> Result<usize, String> {
        let count = if changes { self.moments.len() } else { 1 };
        *self.budget = self.budget.checked_sub(count.saturating_mul(things)).ok_or_else(|| {
            format!(
                "the file needs too many samples of its moving nodes and blend shapes: \
                 the limit is {BASE_SAMPLES} plus {SAMPLES_PER_BYTE} for each of its bytes"
            )
        })?;
        Ok(count)
    }
}

impl Take {
    pub(super) fn motion(&self, member: usize) -> &Series<Resolved> {
        &self.motions[member]
    }

    pub(super) fn to_clip(&self, rig: &Rig, morphs: &Morphs) -> Clip {
        let mut clip = Clip::new(&self.name, self.times.last().copied().unwrap_or_default());
        for (joint, locals) in rig.motions(self) {
            clip.tracks.extend([
                Track::Translation(joint, self.curve(&locals, |local| local.translation)),
                Track::Rotation(joint, self.curve(&locals, |local| local.rotation)),
                Track::Scale(joint, self.curve(&locals, |local| local.scale)),
            ]);
        }
        for ((set, target), weights) in morphs.targets().zip(&self.weights) {
            let curve = self.curve(weights, |&weight| weight);
            clip.tracks.push(Track::MorphWeight { set, target, curve });
        }
        clip
    }

    /// A curve with a key for each sample, except those that only repeat their neighbours.
    fn curve<S, T: Keyable>(&self, series: &Series<S>, part: fn(&S) -> T) -> Curve<T> {
        let value = |at: usize| part(series.at(at));
        let needed =
            |&at: &usize| at == 0 || value(at) != value(at - 1) || value(at) != value(at + 1);
        let keys = (0..series.values().len()).filter(needed).map(|at| (self.times[at], value(at)));
        // A still stretch at the end has no key, and must not be taken for a gap to wrap across.
        Curve { wraps: false, ..Curve::linear(keys) }
    }
}
