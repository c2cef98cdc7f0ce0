//! A morph set for each node whose mesh has blend shapes.
//!
//! What FBX animates is a channel, which passes through one shape or several as its weight rises.
//! What a renderer blends is shapes, so each of those is a target.

use throng_formats::limits::MAX_MORPH_TARGETS;
use ufbx::BlendChannel;

use super::name_of;
use crate::Diagnostic;
use crate::import::names;
use crate::model::MorphSet;

pub(super) struct Morphs<'a> {
    pub sets: Vec<MorphSet>,
    /// The channels of all the sets, end to end.
    pub channels: Vec<&'a BlendChannel>,
}

impl<'a> Morphs<'a> {
    pub(super) fn new(
        scene: &'a ufbx::Scene,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let mut morphs = Self { sets: Vec::new(), channels: Vec::new() };
        let mut total = 0;
        for node in &scene.nodes {
            let name = name_of(&node.element);
            let mut set = MorphSet::new(name, Vec::new());
            for channel in channels_of(node) {
                total += channel.keyframes.len();
                if total > MAX_MORPH_TARGETS {
                    let cause = format!("too many blend shapes: the limit is {MAX_MORPH_TARGETS}");
                    return Err(Diagnostic::new(format_args!("node {:?}", set.name), cause));
                }
                set.rest.extend(shape_weights(channel, channel.weight));
                set.target_names.extend(channel.keyframes.iter().map(|stop| {
                    let alone = channel.keyframes.len() == 1;
                    name_of(if alone { &channel.element } else { &stop.shape.element })
                }));
                morphs.channels.push(channel);
            }
            morphs.sets.extend((!set.rest.is_empty()).then_some(set));
        }
        let set_names = morphs.sets.iter_mut().map(|set| &mut set.name);
        names::make_unique("morph set", set_names, |index| format!("morph set {index}"), warnings);
        Ok(morphs)
    }

    /// The set and the target of each shape of each channel.
    pub(super) fn targets(&self) -> impl Iterator<Item = (usize, usize)> {
        let sets = self.sets.iter().enumerate();
        sets.flat_map(|(index, set)| (0..set.rest.len()).map(move |target| (index, target)))
    }
}

/// The elements that may hold a channel's curve. Old versions put it on a property of the mesh, and
/// connect that to the channel.
pub(super) fn drivers(channel: &BlendChannel) -> impl Iterator<Item = &ufbx::Element> {
    let inputs = channel.element.connections_dst.iter();
    let inputs = inputs.filter(|connection| !connection.src_prop.is_empty());
    inputs.map(|connection| &*connection.src).chain([&channel.element])
}

/// The channels of a node's mesh that have shapes.
pub(super) fn channels_of(node: &ufbx::Node) -> impl Iterator<Item = &BlendChannel> {
    let deformers = node.mesh.iter().flat_map(|mesh| &mesh.blend_deformers);
    deformers.flat_map(|deformer| &deformer.channels).filter(|it| !it.keyframes.is_empty())
}

/// Shares a channel's weight between the shapes on either side of it. The unmorphed mesh stands
/// at zero, and beyond the last shape the last blend carries on.
pub(super) fn shape_weights(channel: &BlendChannel, weight: f64) -> Vec<f64> {
    let shapes = channel.keyframes.iter().enumerate();
    let mut stops: Vec<(f64, Option<usize>)> = vec![(0.0, None)];
    stops.extend(shapes.map(|(shape, stop)| (stop.target_weight, Some(shape))));
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
    let next = stops.partition_point(|stop| stop.0 <= weight).clamp(1, stops.len() - 1);
    let ((start, from), (end, to)) = (stops[next - 1], stops[next]);

    let mut weights = vec![0.0; channel.keyframes.len()];
    let progress = if start < end { (weight - start) / (end - start) } else { 0.0 };
    for (shape, share) in [(from, 1.0 - progress), (to, progress)] {
        if let Some(shape) = shape {
            weights[shape] = share;
        }
    }
    weights
}
