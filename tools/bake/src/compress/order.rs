//! Decides which channels an archive has, and in what order.
//!
//! A quad costs a clip as much to decode with one moving channel as with four, so channels that
//! move in the same clips go together. The runtime's transposition undoes the order for free.

use std::cmp::Reverse;

use throng_formats::keys::QUAD;
use throng_formats::skeleton::JointChannels;

use super::QuantizedClip;
use super::channel::{self, Channel};

const REGROUPING_ROUNDS: usize = 3;
/// A part is only tried in quads this close to it in the sorted order.
const REGROUPING_REACH: usize = 48;

/// What a clip has to store for some channels. The numbers are rough costs, in size and in time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Activity {
    AtRest = 0,
    Fixed = 1,
    Keyed = 4,
}

impl Activity {
    pub(super) fn of<'a>(channels: impl IntoIterator<Item = &'a Channel>) -> Self {
        let of_one = |channel: &Channel| match (channel.at_rest, channel.width) {
            (true, _) => Self::AtRest,
            (false, 0) => Self::Fixed,
            (false, _) => Self::Keyed,
        };
        channels.into_iter().map(of_one).max().unwrap_or(Self::AtRest)
    }
}

/// A joint's three translation channels, or its three scale channels.
#[derive(Clone, Copy)]
pub(super) enum Vector {
    Translation(usize),
    Scale(usize),
}

impl Vector {
    pub(super) fn channels(self, joints: &[channel::JointChannels]) -> &[Channel; 3] {
        match self {
            Self::Translation(joint) => &joints[joint].translation,
            Self::Scale(joint) => &joints[joint].scale,
        }
    }
}

/// The parts of joints that some clip moves from rest, in the order they are stored.
pub(crate) struct ChannelOrder {
    pub(super) rotations: Vec<usize>,
    pub(super) vectors: Vec<Vector>,
}

impl ChannelOrder {
    pub(crate) fn new(joints: usize, clips: &[QuantizedClip]) -> Self {
        let vectors = (0..joints).map(Vector::Translation).chain((0..joints).map(Vector::Scale));
        let vectors = by_activity(vectors, clips, |joints, vector| vector.channels(joints));
        let mut rotations = by_activity(0..joints, clips, |joints, joint| &joints[joint].rotation);
        regroup(&mut rotations);
        Self {
            rotations: rotations.into_iter().map(|(_, joint)| joint).collect(),
            vectors: vectors.into_iter().map(|(_, vector)| vector).collect(),
        }
    }

    pub(crate) fn rotation_channels(&self) -> u32 {
        self.rotations.len() as u32
    }

    pub(crate) fn scalar_channels(&self) -> u32 {
        3 * self.vectors.len() as u32
    }

    /// Where each of so many joints finds its channels.
    pub(crate) fn by_joint(&self, joints: usize) -> Vec<JointChannels> {
        let mut channels = vec![JointChannels::default(); joints];
        for (&joint, channel) in self.rotations.iter().zip(0..) {
            channels[joint].rotation = Some(channel);
        }
        for (&vector, first) in self.vectors.iter().zip((0..).step_by(3)) {
            match vector {
                Vector::Translation(joint) => channels[joint].translation = Some(first),
                Vector::Scale(joint) => channels[joint].scale = Some(first),
            }
        }
        channels
    }
}

/// The parts that ever leave rest, the busiest first and look-alikes side by side. Each comes with
/// its activity in every clip.
fn by_activity<P: Copy>(
    parts: impl Iterator<Item = P>,
    clips: &[QuantizedClip],
    channels: impl Fn(&[channel::JointChannels], P) -> &[Channel],
) -> Vec<(Vec<Activity>, P)> {
    let pattern = |part| -> Vec<Activity> {
        clips.iter().map(|clip| Activity::of(channels(&clip.channels.joints, part))).collect()
    };
    let mut active: Vec<_> = parts
        .map(|part| (pattern(part), part))
        .filter(|(pattern, _)| pattern.iter().any(|&activity| activity != Activity::AtRest))
        .collect();
    active.sort_by_cached_key(|(pattern, _)| {
        let keyed = pattern.iter().filter(|&&activity| activity == Activity::Keyed).count();
        Reverse((keyed, pattern.clone()))
    });
    active
}

/// Swaps parts between nearby quads, wherever that leaves the clips with less to store.
fn regroup<P>(parts: &mut [(Vec<Activity>, P)]) {
    let cost = |parts: &[(Vec<Activity>, P)], member: usize| -> usize {
        let quad = &parts[member / QUAD * QUAD..];
        let quad = &quad[..QUAD.min(quad.len())];
        let busiest = |clip| quad.iter().map(|(pattern, _)| pattern[clip] as usize).max();
        (0..quad[0].0.len()).filter_map(busiest).sum()
    };
    for _ in 0..REGROUPING_ROUNDS {
        for a in 0..parts.len() {
            for b in (a + 1).next_multiple_of(QUAD)..parts.len().min(a + REGROUPING_REACH) {
                let before = cost(parts, a) + cost(parts, b);
                parts.swap(a, b);
                if cost(parts, a) + cost(parts, b) >= before {
                    parts.swap(a, b);
                }
            }
        }
    }
}
