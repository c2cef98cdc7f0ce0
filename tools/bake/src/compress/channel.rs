//! A clip as separate numbers over its frames, each with its own precision.

use glam::{DQuat, DVec3, DVec4};
use throng_formats::keys::{Field, MAX_WIDTH};

use crate::error_metric::ErrorMetric;
use crate::model::{Keyable, Pose, Transform};

/// A channel that strays from rest by less than this share of the tolerance starts out unstored.
/// Exporters leave such noise on most of a rig.
const NOISE_SHARE: f64 = 0.05;
/// A rotation is divided by one of its components only if that stays at least this large. Any
/// smaller, and the other three would grow by more bits than the fourth saves.
const MIN_DIVISOR: f64 = 0.3;

/// Where a channel's levels lie in its range.
#[derive(Clone, Copy)]
enum Levels {
    /// The lowest value is exact, so a scale or a weight that reaches zero is zero.
    FromLowest,
    /// Each level is in the middle of an equal share, which makes the error least.
    Centred,
}

/// One number over a clip's frames, and how finely it is stored.
pub(super) struct Channel {
    /// The value at each frame, or just one if they are all the same.
    values: Vec<f64>,
    low: f64,
    high: f64,
    levels: Levels,
    /// Whether the channel is left unstored, with the rest value standing in.
    pub(super) at_rest: bool,
    pub(super) base: f32,
    pub(super) step: f32,
    pub(super) width: u32,
}

impl Channel {
    fn new(values: Vec<f64>, rest: f64, noise: f64, levels: Levels) -> Self {
        let low = values.iter().copied().fold(f64::INFINITY, f64::min);
        let high = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let mut channel = Self {
            values,
            low,
            high,
            levels,
            at_rest: true,
            base: rest as f32,
            step: 0.0,
            width: 0,
        };
        if !(high - rest <= noise && rest - low <= noise) {
            channel.refine();
        }
        channel
    }

    /// Whether [`refine`](Self::refine) can make the channel any more exact.
    pub(super) fn can_refine(&self) -> bool {
        let moves = self.low < self.high && self.width < MAX_WIDTH;
        moves || self.at_rest && f64::from(self.base) != self.low
    }

    /// Goes one step finer: from rest to a constant of its own, and then a bit at a time.
    pub(super) fn refine(&mut self) {
        let (middle, range) = (self.low.midpoint(self.high), self.high - self.low);
        if std::mem::take(&mut self.at_rest) {
            self.base = middle as f32;
            return;
        }
        self.width += 1;
        let top = f64::from(self.top_level());
        (self.base, self.step) = match self.levels {
            Levels::FromLowest => (self.low as f32, Field::storable_step((range / top) as f32)),
            Levels::Centred => {
                let step = Field::storable_step((range / (top + 1.0)) as f32);
                ((middle - f64::from(step) * top / 2.0) as f32, step)
            }
        };
    }

    fn top_level(&self) -> u32 {
        (1 << self.width) - 1
    }

    /// The source's value at a frame.
    pub(super) fn exact(&self, frame: usize) -> f64 {
        self.values[frame.min(self.values.len() - 1)]
    }

    /// The bits stored for a frame.
    pub(super) fn level(&self, frame: usize) -> u32 {
        if self.width == 0 {
            return 0;
        }
        let steps = (self.exact(frame) - f64::from(self.base)) / f64::from(self.step);
        ((steps + 0.5) as u32).min(self.top_level())
    }

    /// The value that a frame's bits decode to.
    pub(super) fn decoded(&self, frame: usize) -> f64 {
        f64::from(self.base) + f64::from(self.step) * f64::from(self.level(frame))
    }

    /// The most that a decoded value can be off by.
    pub(super) fn error_bound(&self) -> f64 {
        let base = f64::from(self.base);
        if self.width == 0 {
            (self.high - base).max(base - self.low)
        } else {
            f64::from(self.step) / 2.0
        }
    }
}

/// The channels of one joint. Translation and scale are differences from rest.
pub(super) struct JointChannels {
    pub(super) rotation: [Channel; 4],
    pub(super) translation: [Channel; 3],
    pub(super) scale: [Channel; 3],
}

impl JointChannels {
    pub(super) fn iter(&self) -> impl Iterator<Item = &Channel> {
        self.rotation.iter().chain(&self.translation).chain(&self.scale)
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Channel> {
        self.rotation.iter_mut().chain(&mut self.translation).chain(&mut self.scale)
    }

    /// The rotation at a frame, before it is normalised.
    pub(super) fn scaled_rotation(&self, frame: usize) -> DQuat {
        DQuat::from_array(self.rotation.each_ref().map(|channel| channel.decoded(frame)))
    }

    /// The source's scale at a frame.
    pub(super) fn exact_scale(&self, frame: usize, rest: &Transform) -> DVec3 {
        rest.scale + DVec3::from(self.scale.each_ref().map(|axis| axis.exact(frame)))
    }

    pub(super) fn decoded(&self, frame: usize, rest: &Transform) -> Transform {
        let vector =
            |xyz: &[Channel; 3]| DVec3::from(xyz.each_ref().map(|axis| axis.decoded(frame)));
        Transform {
            translation: rest.translation + vector(&self.translation),
            rotation: self.scaled_rotation(frame).normalized(),
            scale: rest.scale + vector(&self.scale),
        }
    }
}

/// Every channel of a clip.
pub(super) struct Channels {
    pub(super) joints: Vec<JointChannels>,
    /// The morph weights, as differences from rest.
    pub(super) morphs: Vec<Channel>,
}

impl Channels {
    /// Takes the pose of each frame apart. Every channel starts out as coarse as it can be.
    pub(super) fn sample(metric: &ErrorMetric<'_>, poses: impl Iterator<Item = Pose>) -> Self {
        let (rest, axes) = (metric.stored_rest.clone(), &metric.axes);
        let mut joints = vec![(Series::new(), Series::new(), Series::new()); rest.joints.len()];
        let mut morphs = vec![Series::new(); rest.morph_weights.len()];
        for pose in poses {
            let locals = axes.iter().zip(pose.joints).map(|(axes, local)| axes.store(local));
            for ((rotations, translations, scales), local) in joints.iter_mut().zip(locals) {
                rotations.push(local.rotation);
                translations.push(local.translation);
                scales.push(local.scale);
            }
            morphs
                .iter_mut()
                .zip(pose.morph_weights)
                .for_each(|(series, weight)| series.push(weight));
        }

        let noise = metric.tightest() * NOISE_SHARE;
        let difference = |values| Channel::new(values, 0.0, noise, Levels::FromLowest);
        let vector = |series: Series<DVec3>, rest: DVec3| {
            [0, 1, 2].map(|axis| difference(series.map(|value| value[axis] - rest[axis])))
        };
        let joints =
            joints.into_iter().zip(axes.iter().map(|axes| axes.rest)).map(|(series, rest)| {
                JointChannels {
                    rotation: rotation_channels(&series.0, rest.rotation, noise),
                    translation: vector(series.1, rest.translation),
                    scale: vector(series.2, rest.scale),
                }
            });
        let morphs = morphs.iter().zip(rest.morph_weights);
        Self {
            joints: joints.collect(),
            morphs: morphs
                .map(|(series, rest)| difference(series.map(|weight| weight - rest)))
                .collect(),
        }
    }
}

/// Scales the keys so that one component is constant, if any is large enough throughout.
fn rotation_channels(series: &Series<DQuat>, rest: DQuat, noise: f64) -> [Channel; 4] {
    // Neighbouring frames share a hemisphere, so that decoding needs no sign test.
    let mut previous = DVec4::from(rest);
    let keys = series.map(|key| {
        let key = DVec4::from(key);
        previous = if key.dot(previous) < 0.0 { -key } else { key };
        previous
    });
    let steady = keys.iter().map(|&key| key * keys[0].signum()).fold(DVec4::INFINITY, DVec4::min);
    // The runtime is quicker when the divisor is w.
    let divisor =
        [3, steady.max_position()].into_iter().find(|&component| steady[component] >= MIN_DIVISOR);
    let scaled = |key: DVec4| key / divisor.map_or(1.0, |component| key[component]);

    [0, 1, 2, 3].map(|component| {
        let values = keys.iter().map(|&key| scaled(key)[component]).collect();
        Channel::new(values, scaled(rest.into())[component], noise, Levels::Centred)
    })
}

/// A value for each frame, kept as one value for as long as it does not change.
#[derive(Clone)]
struct Series<T> {
    values: Vec<T>,
    frames: usize,
}

impl<T: Copy + PartialEq> Series<T> {
    fn new() -> Self {
        Self { values: Vec::new(), frames: 0 }
    }

    fn push(&mut self, value: T) {
        if self.values != [value] {
            self.values.resize(self.frames, *self.values.first().unwrap_or(&value));
            self.values.push(value);
        }
        self.frames += 1;
    }

    fn map<U>(&self, convert: impl FnMut(T) -> U) -> Vec<U> {
        self.values.iter().copied().map(convert).collect()
    }
}
