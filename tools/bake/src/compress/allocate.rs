//! Gives each channel the bits that it needs to stay within tolerance.
//!
//! Every channel starts as coarse as it can be. Wherever a decoded joint is too far from the
//! source, the channel above it that is most to blame gets another bit. That moves the errors of
//! other frames, so the clip is gone over until a whole lap finds nothing to refine.

use std::collections::BTreeSet;

use glam::{DAffine3, DQuat, DVec3};

use super::channel::{Channel, Channels};
use super::frames::{Frame, SKIPPED_SHARE};
use super::{interpolate, near_zero_scale};
use crate::Time;
use crate::error_metric::{BETWEEN_KEYS, ErrorMetric, Gauge, Moment};
use crate::model::{Clip, Transform};

/// The share of the tolerance that is not held back for rounding that the estimate misses.
const USABLE_SHARE: f64 = 0.99;
/// A long chain refines one in this many of its channels at once, since one at a time would be
/// slow.
const REFINED_AT_ONCE: usize = 32;
/// A chain with more refinable channels than this, such as a rope's, also refines a quarter of the excess.
const LONG_CHAIN_CHANNELS: usize = 512;
/// The share of the error allowed between keys that may show where a scale nears zero. The true
/// peak may lie between two of the moments checked.
const NEAR_ZERO_SHARE: f64 = 0.75;
/// What one step of the runtime's `f32` arithmetic may add to a number, as a share of it.
const ROUNDING: f64 = 1.5 * f32::EPSILON as f64;

/// A moment at which the decoded clip is compared with the source.
struct Checkpoint {
    at: Frame,
    /// The frame at or before the checkpoint, and how far the checkpoint is towards the next.
    frame: usize,
    fraction: f64,
    /// The error allowed there, in tolerances.
    allowance: f64,
    /// At a skipped key, the root motion that the runtime gives. Its error adds to every joint's.
    root: Option<Transform>,
}

/// The clip's worst error over its tolerance.
struct Miss {
    /// The error, in multiples of the tolerance.
    excess: f64,
    what: String,
    time: Time,
}

/// Refines `channels` until they are within tolerance. If they cannot be, says where. `skipped`
/// are the source's keys that have no frame, `root` is the root motion at each frame, and `distortion` is the
/// error that each joint has already.
pub(super) fn allocate(
    metric: &ErrorMetric<'_>,
    clip: &Clip,
    frames: &[Frame],
    skipped: &[Frame],
    root: &[Transform],
    distortion: &[f64],
    channels: &mut Channels,
) -> Option<String> {
    let at_frames = frames.iter().enumerate().map(|(frame, &at)| Checkpoint {
        at,
        frame,
        fraction: 0.0,
        allowance: 1.0,
        root: None,
    });
    let between = (1..frames.len()).flat_map(|next| between(metric, frames, channels, next - 1));
    let at_skipped = skipped.iter().map(|&at| {
        let frame = frames.partition_point(|frame| frame.time < at.time) - 1;
        let [elapsed, span] =
            [at, frames[frame + 1]].map(|it| (it.time - frames[frame].time).units() as f64);
        let root = Some(interpolate(root[frame], root[frame + 1], elapsed / span));
        Checkpoint { at, frame, fraction: elapsed / span, allowance: 1.0, root }
    });
    let checkpoints: Vec<_> = at_frames.chain(between).chain(at_skipped).collect();

    let placed = vec![DAffine3::IDENTITY; channels.joints.len()];
    let mut children = vec![Vec::new(); placed.len()];
    for (child, joint) in metric.model.joints.iter().enumerate() {
        joint.parent.into_iter().for_each(|parent| children[parent].push(child));
    }
    // At a skipped key, the error of skipping it adds to that of the frames on either side.
    let weight_share = if skipped.is_empty() { 1.0 } else { 1.0 - SKIPPED_SHARE };
    let mut allocator = Allocator {
        metric,
        clip,
        distortion,
        channels,
        children,
        is_finest: vec![false; placed.len()],
        weight_share,
        placed,
        worst_miss: None,
    };
    // Frames alone settle nearly every clip, and are the cheaper to check.
    allocator.settle(&checkpoints[..frames.len()]);
    if allocator.settle(&checkpoints[frames.len()..]) {
        allocator.settle(&checkpoints);
    }
    allocator.worst_miss.map(|Miss { excess, what, time }| {
        let outcome = if excess.is_finite() {
            format!("may be off by {excess:.1} times as much")
        } else {
            "is out of their range".into()
        };
        format!("32-bit floats cannot hold the tolerance: {what} {outcome} at {time:?}")
    })
}

/// The checkpoints from one frame to the next: half-way, and wherever a scale nears zero.
fn between(
    metric: &ErrorMetric<'_>,
    frames: &[Frame],
    channels: &Channels,
    frame: usize,
) -> impl Iterator<Item = Checkpoint> + use<> {
    let start = frames[frame].time;
    let span = (frames[frame + 1].time - start).units();
    let scales =
        channels.joints.iter().zip(&metric.stored_rest.joints).map(|(channels, rest)| {
            [frame, frame + 1].map(|frame| channels.exact_scale(frame, rest))
        });
    let near_zero = near_zero_scale::times(metric.model, scales, span).into_iter();
    let halfway = (span >= 2).then_some((span / 2, 1.0));
    let moments = halfway.into_iter().chain(near_zero.map(|elapsed| (elapsed, NEAR_ZERO_SHARE)));
    moments.map(move |(elapsed, share)| Checkpoint {
        at: Frame::at(start + Time::from_units(elapsed)),
        frame,
        fraction: elapsed as f64 / span as f64,
        allowance: BETWEEN_KEYS * share,
        root: None,
    })
}

struct Allocator<'a> {
    metric: &'a ErrorMetric<'a>,
    clip: &'a Clip,
    distortion: &'a [f64],
    channels: &'a mut Channels,
    /// Each joint's children, in order.
    children: Vec<Vec<usize>>,
    /// Whether a joint and all above it are known to have no channel left to refine.
    is_finest: Vec<bool>,
    /// The share of a morph weight's tolerance that its frames may use.
    weight_share: f64,
    /// The decoded pose at the current checkpoint, in model space and the stored axes.
    placed: Vec<DAffine3>,
    worst_miss: Option<Miss>,
}

impl Allocator<'_> {
    /// Goes round the checkpoints until none needs more bits. Returns whether any did.
    fn settle(&mut self, checkpoints: &[Checkpoint]) -> bool {
        let (mut refined, mut clean) = (false, 0);
        for checkpoint in checkpoints.iter().cycle() {
            if clean == checkpoints.len() {
                break;
            }
            let moment = self.metric.moment(self.clip, checkpoint.at.time, checkpoint.at.side);
            let gauges = self.metric.gauges(&moment.pose);
            if self.fix_joints(checkpoint, &gauges, &moment) | self.fix_morphs(checkpoint) {
                (refined, clean) = (true, 0);
            }
            self.check_root(checkpoint, moment.root);
            clean += 1;
        }
        refined
    }

    /// Refines channels until every joint is within tolerance at a checkpoint. Returns whether it
    /// refined any.
    fn fix_joints(&mut self, checkpoint: &Checkpoint, gauges: &[Gauge], moment: &Moment) -> bool {
        let rounding = self.rounding_errors(gauges);
        // A game adds the root's rounding to every joint's error.
        let root_rounding = f64::from(f32::EPSILON) / 2.0 * moment.root.translation.length();
        let slip =
            checkpoint.root.filter(|&root| root != moment.root).map(|root| moment.slip(root));
        // Joints before `unseen` have been checked. Those in `changed`, and their descendants, are checked again.
        let (mut refined, mut unseen, mut changed) = (false, 0, BTreeSet::new());
        loop {
            let joint = changed.pop_first().unwrap_or(unseen);
            let Some(gauge) = gauges.get(joint) else { return refined };
            let allowed = self.metric.joint_tolerance(joint) * checkpoint.allowance;
            self.placed[joint] = self.base(joint) * self.local(joint, checkpoint).to_affine();
            let copy = self.metric.axes[joint].restore(self.placed[joint]);
            let error = gauge.error_with_slip(&copy, slip);
            // Once rounding is most of the error, more bits buy nothing.
            let reserved = rounding[joint] + self.distortion[joint] + root_rounding;
            let budget = (allowed * USABLE_SHARE - reserved).max(reserved / 4.0);
            if error > budget
                && let Some(highest) = self.refine_above(joint, checkpoint, gauge)
            {
                refined = true;
                changed.insert(highest);
                continue;
            }
            let excess = (error + rounding[joint]) / allowed;
            self.note(excess, checkpoint, |this| {
                format!("joint {:?}", this.metric.model.joints[joint].name)
            });
            if joint == unseen {
                unseen += 1;
            } else {
                changed.extend(self.children[joint].iter().take_while(|&&child| child < unseen));
            }
        }
    }

    /// Refines morph weights at a checkpoint. They are independent and linear, so only frames need
    /// checking.
    fn fix_morphs(&mut self, checkpoint: &Checkpoint) -> bool {
        let (frame, allowed) = (checkpoint.frame, self.metric.weight_tolerance * self.weight_share);
        let (mut refined, mut excess) = (false, 0.0_f64);
        let rest = self.metric.model.morph_sets.iter().flat_map(|set| &set.rest);
        for (channel, rest) in self.channels.morphs.iter_mut().zip(rest) {
            let rounding = ROUNDING * (rest.abs() + channel.exact(frame).abs()).max(1.0);
            let error = |channel: &Channel| {
                (channel.decoded(frame) - channel.exact(frame)).abs() + rounding
            };
            while error(channel) > allowed * USABLE_SHARE && channel.can_refine() {
                channel.refine();
                refined = true;
            }
            excess = excess.max(error(channel) / allowed);
        }
        self.note(excess, checkpoint, |_| "a morph weight".into());
        refined
    }

    /// Checks root motion's error. It is stored in full, so only rounding can spoil it.
    fn check_root(&mut self, checkpoint: &Checkpoint, root: Transform) {
        let allowed = self.metric.tolerance() * checkpoint.allowance;
        let excess = ROUNDING * root.translation.length() / allowed;
        self.note(excess, checkpoint, |_| "the root motion".into());
    }

    fn note(&mut self, excess: f64, checkpoint: &Checkpoint, what: impl Fn(&Self) -> String) {
        if excess > self.worst_miss.as_ref().map_or(1.0, |miss| miss.excess) {
            self.worst_miss = Some(Miss { excess, what: what(self), time: checkpoint.at.time });
        }
    }

    fn base(&self, joint: usize) -> DAffine3 {
        let offset = self.metric.axes[joint].offset;
        self.metric.model.joints[joint].parent.map_or(offset, |parent| self.placed[parent] * offset)
    }

    fn local(&self, joint: usize, checkpoint: &Checkpoint) -> Transform {
        let rest = &self.metric.axes[joint].rest;
        let decoded = |frame| self.channels.joints[joint].decoded(frame, rest);
        if checkpoint.fraction == 0.0 {
            return decoded(checkpoint.frame);
        }
        interpolate(decoded(checkpoint.frame), decoded(checkpoint.frame + 1), checkpoint.fraction)
    }

    /// What the runtime's `f32` arithmetic may add to each joint's error: a random walk with a
    /// step for each ancestor, sized by the largest coordinate on the way.
    fn rounding_errors(&self, gauges: &[Gauge]) -> Vec<f64> {
        let mut chains: Vec<(f64, f64)> = Vec::with_capacity(gauges.len());
        for (joint, gauge) in self.metric.model.joints.iter().zip(gauges) {
            let (depth, reach) = joint.parent.map_or((1.0, 0.0), |parent| chains[parent]);
            // The way leads through the offset, and through rest, which keys are differences from.
            let base = joint.base(joint.parent.map(|parent| &gauges[parent].placed));
            let at_rest = base.transform_point3(joint.rest.translation);
            let way = [base.translation, at_rest, gauge.placed.translation];
            let farthest = way.map(DVec3::length).into_iter().fold(0.0, f64::max);
            let own_reach = if gauge.overflows() { f64::INFINITY } else { farthest };
            chains.push((depth + 1.0, reach.max(own_reach + self.metric.skin_distance())));
        }
        chains.into_iter().map(|(depth, reach)| ROUNDING * depth.sqrt() * reach).collect()
    }

    /// Refines the channels most to blame for `joint`'s error, and returns the first joint that
    /// this changes. `None` if nothing is left to refine.
    fn refine_above(
        &mut self,
        joint: usize,
        checkpoint: &Checkpoint,
        gauge: &Gauge,
    ) -> Option<usize> {
        let joints = &self.metric.model.joints;
        let (mut suspects, mut is_finest) = (Vec::new(), true);
        let chain = std::iter::successors(Some(joint), |&child| joints[child].parent);
        for ancestor in chain.take_while(|&it| !self.is_finest[it]) {
            if !self.channels.joints[ancestor].iter().any(Channel::can_refine) {
                continue;
            }
            is_finest = false;
            let levers = self.levers(ancestor, checkpoint, gauge);
            for (index, channel) in self.channels.joints[ancestor].iter().enumerate() {
                let error =
                    (channel.decoded(checkpoint.frame) - channel.exact(checkpoint.frame)).abs();
                let blame = levers[index] * (channel.error_bound() + error);
                if channel.can_refine() && blame > 0.0 {
                    suspects.push((blame, ancestor, index));
                }
            }
        }
        self.is_finest[joint] = is_finest;
        suspects.sort_by(|a, b| b.0.total_cmp(&a.0));
        let beyond = suspects.len().saturating_sub(LONG_CHAIN_CHANNELS);
        suspects.truncate(1 + suspects.len() / REFINED_AT_ONCE + beyond / 4);
        for &(_, ancestor, index) in &suspects {
            self.channels.joints[ancestor].iter_mut().nth(index)?.refine();
        }
        suspects.iter().map(|&(_, ancestor, _)| ancestor).min()
    }

    /// How far the gauge's skin moves for a unit of error in each channel of `ancestor`.
    fn levers(&self, ancestor: usize, checkpoint: &Checkpoint, gauge: &Gauge) -> [f64; 10] {
        let channels = &self.channels.joints[ancestor];
        let base = self.base(ancestor);
        let local = self.local(ancestor, checkpoint);
        let skin = self.metric.skin_distance();
        let arm = gauge.placed.translation - base.transform_point3(local.translation);

        let scaled = channels.scaled_rotation(checkpoint.frame);
        let [x, y, z, w] = [0, 1, 2, 3].map(|component| {
            let nudge = DQuat::from_vec4(glam::DVec4::AXES[component]);
            let spin = 2.0 * (nudge * local.rotation.conjugate()).xyz() / scaled.length().max(0.1);
            let axis = (base.matrix3 * spin).normalize_or_zero();
            spin.length() * (axis.cross(arm).length() + skin)
        });
        let [tx, ty, tz] = DVec3::AXES.map(|axis| (base.matrix3 * axis).length());
        let [sx, sy, sz] = [0, 1, 2].map(|axis| {
            let along = base.matrix3 * (local.rotation * DVec3::AXES[axis]);
            let stretched = along.normalize_or_zero().dot(arm).abs() + skin;
            stretched / local.scale[axis].abs().max(1e-6)
        });
        [x, y, z, w, tx, ty, tz, sx, sy, sz]
    }
}
