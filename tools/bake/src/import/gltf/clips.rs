//! A clip for each animation, and tracks for its channels.

use std::collections::HashSet;

use super::accessors::Accessors;
use super::nodes::FromNodes;
use super::sampler::Timeline;
use super::schema::{Animation, Channel, Document, Property, Target};
use crate::import::names;
use crate::model::{Clip, Joint, MorphSet, Track};
use crate::{Diagnostic, Time};

pub(super) fn read(
    document: &Document,
    joints: &FromNodes<Joint>,
    morph_sets: &FromNodes<MorphSet>,
    accessors: &mut Accessors,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Clip>, Diagnostic> {
    let mut clips = Vec::new();
    for (index, animation) in document.animations.iter().enumerate() {
        let reader = ClipReader { animation, index, joints, morph_sets };
        clips.push(reader.read(accessors, warnings)?);
    }
    let clip_names = clips.iter_mut().map(|clip| &mut clip.name);
    names::make_unique("clip", clip_names, |index| format!("animations[{index}]"), warnings);
    Ok(clips)
}

/// What in the model a channel drives.
enum Driven {
    Translation(usize),
    Rotation(usize),
    Scale(usize),
    MorphSet(usize),
}

/// What becomes of a channel.
enum Binding {
    Drives(Driven),
    /// Its target cannot be represented, for this reason.
    Skipped(String),
    /// It has no target, and glTF says to ignore it.
    Ignored,
}

struct ClipReader<'a> {
    animation: &'a Animation,
    index: usize,
    joints: &'a FromNodes<Joint>,
    morph_sets: &'a FromNodes<MorphSet>,
}

impl ClipReader<'_> {
    fn read(
        &self,
        accessors: &mut Accessors,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Clip, Diagnostic> {
        let name = names::or_index(self.animation.name.as_deref(), self.index);
        let mut clip = Clip::new(name, Time::ZERO);
        let mut earliest = Time::ZERO;
        let mut targets = HashSet::new();
        for (slot, channel) in self.animation.channels.iter().enumerate() {
            let place = format!("animations[{}].channels[{slot}]", self.index);
            let mut warn = |cause: &str| warnings.push(Diagnostic::new(&place, cause));
            let times = match self.bind(&channel.target, &place)? {
                Binding::Ignored => continue,
                Binding::Skipped(reason) => {
                    warn(&format!("is skipped: {reason}"));
                    // The clip should still last as long as it does in a viewer.
                    self.timeline(channel, &place, accessors).map_or(Vec::new(), |t| t.times)
                }
                Binding::Drives(driven) => {
                    let timeline = self.timeline(channel, &place, accessors)?;
                    if timeline.times.is_empty() {
                        warn("is skipped: its sampler has no keys");
                        continue;
                    }
                    let Target { node, path } = &channel.target;
                    if !targets.insert((node.map(|node| node.0), path)) {
                        warn("overrides an earlier channel with the same target");
                    }
                    self.add_tracks(driven, &timeline, accessors, &mut clip.tracks)?;
                    timeline.times
                }
            };
            if let (Some(&first), Some(&last)) = (times.first(), times.last()) {
                earliest = earliest.min(first);
                clip.length = clip.length.max(last);
            }
        }
        if earliest < Time::ZERO {
            let seconds = earliest.as_secs_f32();
            let cause = format!("has keys from {seconds} s, but the clip plays from 0 s");
            warnings.push(Diagnostic::new(format_args!("animations[{}]", self.index), cause));
        }
        Ok(clip)
    }

    fn bind(&self, target: &Target, place: &str) -> Result<Binding, Diagnostic> {
        let joint = |node: usize| self.joints.of_node[node].expect("animated nodes are joints");
        Ok(match (&target.path, target.node) {
            (Property::Pointer, _) => {
                Binding::Skipped("KHR_animation_pointer is not supported".to_owned())
            }
            (Property::Unknown(path), _) => {
                Binding::Skipped(format!("its path {path:?} is unknown"))
            }
            (_, None) => Binding::Ignored,
            (Property::Translation, Some(node)) => {
                Binding::Drives(Driven::Translation(joint(node.0)))
            }
            (Property::Rotation, Some(node)) => Binding::Drives(Driven::Rotation(joint(node.0))),
            (Property::Scale, Some(node)) => Binding::Drives(Driven::Scale(joint(node.0))),
            (Property::Weights, Some(node)) => {
                let place = format_args!("{place}.target.node");
                match *node.look_up(&self.morph_sets.of_node, "node", place)? {
                    Some(set) => Binding::Drives(Driven::MorphSet(set)),
                    None => Binding::Skipped(format!("node {} has no morph targets", node.0)),
                }
            }
        })
    }

    fn timeline(
        &self,
        channel: &Channel,
        place: &str,
        accessors: &mut Accessors,
    ) -> Result<Timeline, Diagnostic> {
        let samplers = &self.animation.samplers;
        let sampler =
            channel.sampler.look_up(samplers, "sampler", format_args!("{place}.sampler"))?;
        let place = format!("animations[{}].samplers[{}]", self.index, channel.sampler.0);
        Timeline::read(sampler, &place, accessors)
    }

    fn add_tracks(
        &self,
        driven: Driven,
        timeline: &Timeline,
        accessors: &mut Accessors,
        tracks: &mut Vec<Track>,
    ) -> Result<(), Diagnostic> {
        match driven {
            Driven::Translation(joint) => {
                tracks.push(Track::Translation(joint, timeline.vectors(accessors)?));
            }
            Driven::Rotation(joint) => {
                tracks.push(Track::Rotation(joint, timeline.rotations(accessors)?));
            }
            Driven::Scale(joint) => tracks.push(Track::Scale(joint, timeline.vectors(accessors)?)),
            Driven::MorphSet(set) => {
                let curves = timeline.weights(accessors, self.morph_sets.items[set].rest.len())?;
                for (target, curve) in curves.into_iter().enumerate() {
                    tracks.push(Track::MorphWeight { set, target, curve });
                }
            }
        }
        Ok(())
    }
}
