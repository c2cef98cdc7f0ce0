//! A clip for each animation, and tracks for its channels.

use std::collections::HashSet;
use std::ops::Range;

use glam::DVec3;

use super::accessors::Accessors;
use super::properties;
use super::sampler::Timeline;
use super::schema::{Animation, Channel, Document, Whole};
use super::target::{Part, Target};
use crate::import::names;
use crate::import::tree::FromNodes;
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
enum Driven<'a> {
    Joint(usize, Part),
    /// Some of the targets of a morph set.
    Weights(usize, Range<usize>),
    Property(&'a str),
}

/// What becomes of a channel.
enum Binding<'a> {
    Drives(Driven<'a>),
    /// The channel's target cannot be represented, for this reason.
    Skipped(String),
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
                    if !targets.insert(&channel.target) {
                        warn("overrides an earlier channel with the same target");
                    }
                    add_tracks(driven, &timeline, accessors, &mut clip, &mut warn)?;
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

    fn bind<'a>(&self, target: &'a Target, place: &str) -> Result<Binding<'a>, Diagnostic> {
        Ok(match *target {
            Target::Transform(node, part) => {
                let joint = self.joints.of_node[node.0].expect("animated nodes are joints");
                Binding::Drives(Driven::Joint(joint, part))
            }
            Target::Weights(node) => self.bind_weights(node, None, place)?,
            Target::Weight(node, target) => self.bind_weights(node, Some(target), place)?,
            Target::Property(ref pointer) => Binding::Drives(Driven::Property(pointer)),
            Target::Unusable(ref reason) => Binding::Skipped(reason.clone()),
            Target::Nothing => Binding::Ignored,
        })
    }

    /// Binds a channel to one of a node's morph targets, or to all.
    fn bind_weights(
        &self,
        node: Whole,
        only: Option<usize>,
        place: &str,
    ) -> Result<Binding<'static>, Diagnostic> {
        let place = format_args!("{place}.target.node");
        let Some(set) = *node.look_up(&self.morph_sets.of_node, "node", place)? else {
            return Ok(Binding::Skipped(format!("node {} has no morph targets", node.0)));
        };
        let all = 0..self.morph_sets.items[set].rest.len();
        Ok(match only {
            None => Binding::Drives(Driven::Weights(set, all)),
            Some(one) if all.contains(&one) => Binding::Drives(Driven::Weights(set, one..one + 1)),
            Some(one) => Binding::Skipped(format!("node {} has no morph target {one}", node.0)),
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
}

fn add_tracks(
    driven: Driven,
    timeline: &Timeline,
    accessors: &mut Accessors,
    clip: &mut Clip,
    mut warn: impl FnMut(&str),
) -> Result<(), Diagnostic> {
    match driven {
        Driven::Joint(joint, part) => clip.tracks.push(match part {
            Part::Translation => {
                Track::Translation(joint, timeline.curve_of(accessors, DVec3::from_array)?)
            }
            Part::Rotation => Track::Rotation(joint, timeline.rotations(accessors)?),
            Part::Scale => Track::Scale(joint, timeline.curve_of(accessors, DVec3::from_array)?),
        }),
        Driven::Weights(set, targets) => {
            let curves = timeline.weights(accessors, targets.len())?;
            for (target, curve) in targets.zip(curves) {
                clip.tracks.push(Track::MorphWeight { set, target, curve });
            }
        }
        Driven::Property(pointer) => match properties::read(pointer, timeline, accessors)? {
            Some(track) => clip.values.push(track),
            None => warn("is skipped: its values are not numbers or vectors"),
        },
    }
    Ok(())
}
