//! Decides which channels an archive has, and in what order.
//!
//! A quad costs a clip as much to decode with one moving channel as with four, so channels that
//! move in the same clips go together. So do those that a subset or a socket needs, as far as
//! that is nearly free. The runtime's transposition undoes the order for free.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use throng_formats::keys::QUAD;
use throng_formats::skeleton::{JointChannels, JointSubset};

use super::QuantizedClip;
use super::channel::{self, Channel};
use crate::model::{Joint, Model};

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
    pub(crate) fn new(
        model: &Model,
        subsets: &[JointSubset],
        clips: &[Arc<QuantizedClip>],
    ) -> Self {
        let rig = &model.joints;
        // The size of the smallest subset that each joint is in.
        let mut rings = vec![usize::MAX; rig.len()];
        for JointSubset { joints, .. } in subsets {
            joints
                .iter()
                .for_each(|&joint| rings[joint as usize] = rings[joint as usize].min(joints.len()));
        }
        let joints = 0..rig.len();
        let vectors =
            joints.clone().map(Vector::Translation).chain(joints.clone().map(Vector::Scale));
        let mut vectors = by_activity(vectors, clips, |joints, vector| vector.channels(joints));
        vectors.sort_by_key(|&(_, Vector::Translation(joint) | Vector::Scale(joint))| rings[joint]);

        let mut rotations = by_activity(joints, clips, |joints, joint| &joints[joint].rotation);
        let most = rotations.first().map_or(0, |(pattern, _)| keyed_clips(pattern));
        let mut busy = vec![false; rig.len()];
        rotations
            .iter()
            .for_each(|(pattern, joint)| busy[*joint] = 2 * keyed_clips(pattern) > most);
        model.add_ancestors(&mut busy);
        // Joints that move in most clips are alike enough to be stored by limb.
        let class = |&(_, joint): &(Vec<Activity>, usize)| (rings[joint], !busy[joint]);
        rotations.sort_by_key(class);
        let mut first = 0;
        for parts in rotations.chunk_by_mut(|a, b| class(a) == class(b)) {
            // Some of this class's joints fill up a quad that the class before has begun.
            let (_, own) = parts.split_at_mut(parts.len().min((QUAD - first % QUAD) % QUAD));
            if own.first().is_some_and(|&(_, joint)| busy[joint]) {
                gather_limbs(own, rig);
            } else {
                regroup(own);
            }
            first += parts.len();
        }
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

    /// Where each joint finds its channels, in a rig of `joints` joints.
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
    clips: &[Arc<QuantizedClip>],
    channels: impl Fn(&[channel::JointChannels], P) -> &[Channel],
) -> Vec<(Vec<Activity>, P)> {
    let pattern = |part| -> Vec<Activity> {
        clips.iter().map(|clip| Activity::of(channels(&clip.channels.joints, part))).collect()
    };
    let mut active: Vec<_> = parts
        .map(|part| (pattern(part), part))
        .filter(|(pattern, _)| pattern.iter().any(|&activity| activity != Activity::AtRest))
        .collect();
    active.sort_by_cached_key(|(pattern, _)| Reverse((keyed_clips(pattern), pattern.clone())));
    active
}

fn keyed_clips(pattern: &[Activity]) -> usize {
    pattern.iter().filter(|&&activity| activity == Activity::Keyed).count()
}

/// Gives each run of four joints without a fork a quad of its own, and puts what is left in the
/// order of the rig. The way from the root to a hand is then in two quads or three.
fn gather_limbs(parts: &mut [(Vec<Activity>, usize)], rig: &[Joint]) {
    parts.sort_by_key(|&(_, joint)| joint);
    let place = |joint: usize| parts.binary_search_by_key(&joint, |part| part.1).ok();
    let above = |joint: usize| {
        std::iter::successors(rig[joint].parent, |&it| rig[it].parent).find_map(place)
    };
    let parents: Vec<_> = parts.iter().map(|&(_, joint)| above(joint)).collect();
    let mut children = vec![0; parts.len()];
    parents.iter().flatten().for_each(|&parent| children[parent] += 1);

    // For each part, the first of its run and how many come before it there.
    let (mut runs, mut lengths) = (Vec::<(usize, usize)>::new(), vec![0; parts.len()]);
    for (index, parent) in parents.into_iter().enumerate() {
        let run = parent.filter(|&parent| children[parent] == 1).map(|parent| runs[parent]);
        let (first, before) =
            run.filter(|run| run.1 + 1 < QUAD).map_or((index, 0), |run| (run.0, run.1 + 1));
        runs.push((first, before));
        lengths[first] += 1;
    }
    let keys: HashMap<_, _> = std::iter::zip(&*parts, runs)
        .map(|(part, run)| (part.1, (lengths[run.0] < QUAD, run)))
        .collect();
    parts.sort_by_key(|part| keys[&part.1]);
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
