//! Measures how closely an archive follows its source, given a way to sample it.

use std::iter::repeat;

use glam::DAffine3;

use crate::error_metric::{BETWEEN_KEYS, ErrorMetric, Moment, World};
use crate::model::{Clip, Side, Transform};
use crate::profile::zone;
use crate::{Baker, Error, Time};

/// The fewest samples taken between two source keys. An odd number keeps clear of the halves and
/// quarters that the bake itself checked.
const TRIES_PER_GAP: i64 = 5;
/// The interval between samples in a longer gap.
const TRY_INTERVAL: Time = Time::from_units(Time::UNITS_PER_SECOND / 121);

/// What an archive gave for a clip at one moment, in the order of the source model. Whatever it
/// lacks counts as an infinite error.
#[derive(Clone, Debug)]
pub struct Sampled {
    /// Each joint, in model space.
    pub joints: Vec<DAffine3>,
    /// The weights of the morph sets, end to end.
    pub morph_weights: Vec<f64>,
    /// Where the root track is.
    pub root: Transform,
}

/// The worst error of one kind, and where it is: the largest that exceeds its tolerance, or if none
/// does, the largest of all.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Worst {
    /// The error, in model units for a joint and in weight for a morph target.
    pub error: f64,
    /// The tolerance at that joint and time.
    pub allowed: f64,
    /// The clip's name. Empty if there is no error at all.
    pub clip: String,
    /// The name of the joint, or of the morph set.
    pub part: String,
    /// The time in the clip.
    pub time: Time,
}

/// The largest errors of an archive.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Accuracy {
    /// The worst error of any joint's skin, at source keys.
    pub at_keys: Worst,
    /// The worst error of any joint's skin, at any time sampled.
    pub anywhere: Worst,
    /// The worst error of any morph weight, at source keys.
    pub weights_at_keys: Worst,
    /// The worst error of any morph weight, at any time sampled.
    pub weights_anywhere: Worst,
}

impl Accuracy {
    /// Compares every clip of a bake's model with what `sample` gives for it, at each source key,
    /// just before it, and several times between. With root motion, it also compares where a game
    /// that applies it would have each joint.
    ///
    /// # Errors
    /// If the bake's model or settings are invalid, or `sample` fails.
    pub fn measure<E: From<Error>>(
        bake: &Baker<'_>,
        mut sample: impl FnMut(&Clip, Time) -> Result<Sampled, E>,
    ) -> Result<Self, E> {
        zone!("measure error");
        let metric = bake.metric()?;
        let (model, tolerance) = (metric.model, metric.weight_tolerance);
        let within = |allowed| Worst { allowed, ..Worst::default() };
        let mut accuracy = Self {
            at_keys: within(metric.tolerance()),
            anywhere: within(metric.tolerance() * BETWEEN_KEYS),
            weights_at_keys: within(tolerance),
            weights_anywhere: within(tolerance * BETWEEN_KEYS),
        };

        for clip in &model.clips {
            let metric = metric.for_clip(clip);
            // A game starts from no motion. Only a root that is held at rest may start elsewhere.
            let start = match &metric.root {
                Some(root) if !root.stays_at_rest => sample(clip, Time::ZERO)?.root,
                _ => Transform::IDENTITY,
            };
            for (time, is_key) in times_to_try(clip) {
                let source = metric.moment(clip, time, Side::After);
                let mut copy = sample(clip, time)?;
                copy.root = motion_between(start, copy.root);
                let record = |[at_keys, anywhere]: [&mut Worst; 2], error, allowed: f64, part| {
                    anywhere.raise(error, allowed * BETWEEN_KEYS, clip, part, time);
                    if is_key {
                        at_keys.raise(error, allowed, clip, part, time);
                    }
                };

                let world = metric.in_world(clip, time, Side::After);
                for (joint, error, allowed) in skin_errors(&metric, &source, world, &copy) {
                    let worst = [&mut accuracy.at_keys, &mut accuracy.anywhere];
                    record(worst, error, allowed, &model.joints[joint].name);
                }

                let sets =
                    model.morph_sets.iter().flat_map(|set| set.rest.iter().map(|_| &set.name));
                let weights = copy.morph_weights.iter().chain(repeat(&f64::NAN));
                let weights = source.pose.morph_weights.iter().zip(weights);
                for ((source, copy), set) in weights.zip(sets) {
                    let error = if copy.is_nan() { f64::INFINITY } else { (source - copy).abs() };
                    let worst = [&mut accuracy.weights_at_keys, &mut accuracy.weights_anywhere];
                    record(worst, error, metric.weight_tolerance, set);
                }
            }
        }
        Ok(accuracy)
    }

    /// The errors that exceed their tolerances.
    pub fn misses(&self) -> impl Iterator<Item = &Worst> {
        [&self.at_keys, &self.anywhere, &self.weights_at_keys, &self.weights_anywhere]
            .into_iter()
            .filter(|worst| worst.error > worst.allowed)
    }
}

impl Worst {
    /// Keeps the worse of this error and a new one. An error over its tolerance outranks a larger
    /// one that is within its own.
    fn raise(&mut self, error: f64, allowed: f64, clip: &Clip, part: &str, time: Time) {
        if (error > allowed, error) > (self.error > self.allowed, self.error) {
            *self = Self { error, allowed, clip: clip.name.clone(), part: part.into(), time };
        }
    }
}

/// Each joint's index, its error and the error allowed at a key: first for the root motion, then in
/// the pose, and then in the world.
fn skin_errors(
    metric: &ErrorMetric<'_>,
    source: &Moment,
    world: Option<World>,
    copy: &Sampled,
) -> Vec<(usize, f64, f64)> {
    let root = copy.root.to_affine();
    let mut errors = Vec::from_iter(metric.root.as_ref().map(|rig| {
        (rig.stored.joint as usize, metric.root_gauge(source.root).error(&root), metric.tolerance())
    }));
    let in_pose = (metric.gauges(&source.pose), DAffine3::IDENTITY, 1.0);
    let in_world = world.map(|world| (world.gauges, root, world.growth));
    for (gauges, root, growth) in [in_pose].into_iter().chain(in_world) {
        let joints = copy.joints.iter().chain(repeat(&DAffine3::NAN));
        errors.extend(gauges.iter().zip(joints).enumerate().map(|(joint, (gauge, copy))| {
            (joint, gauge.error(&(root * *copy)) / growth, metric.joint_tolerance(joint))
        }));
    }
    errors
}

/// The root motion that a game accumulates as the root goes from one transform to another.
fn motion_between(from: Transform, to: Transform) -> Transform {
    let back = from.rotation.normalize().conjugate();
    Transform {
        translation: back * (to.translation - from.translation),
        rotation: (back * to.rotation).normalize(),
        scale: 1.0 + (to.scale - from.scale),
    }
}

/// The times at which to sample a clip, and whether each is a source key.
fn times_to_try(clip: &Clip) -> Vec<(Time, bool)> {
    let keys = clip.key_times();
    let between = keys.windows(2).flat_map(|pair| {
        let (start, gap) = (pair[0], (pair[1] - pair[0]).units());
        let tries = TRIES_PER_GAP.max(gap / TRY_INTERVAL.units());
        let inside = (1..tries).map(move |index| gap * index / tries);
        // A jump that was smeared would show on the last unit before it.
        inside.chain([gap - 1]).map(move |elapsed| (start + Time::from_units(elapsed), false))
    });
    keys.iter().map(|&key| (key, true)).chain(between).collect()
}
