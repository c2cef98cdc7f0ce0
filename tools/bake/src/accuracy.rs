//! Measures how closely an archive follows its source, given a way to sample it.

use std::iter::repeat;

use glam::DAffine3;

use crate::model::{Clip, Model, Side, Transform};
use crate::profile::zone;
use crate::promise::{BETWEEN_KEYS, Promise, check_tolerance};
use crate::root_motion::find_root;
use crate::{Error, RootAxes, Time};

/// Each gap between source keys is tried at this many times or more. Being odd, it keeps clear of
/// the halves and quarters that the bake itself checked.
const TRIES_PER_GAP: i64 = 5;
/// Wider gaps are tried this often.
const TRY_INTERVAL: Time = Time::from_units(Time::UNITS_PER_SECOND / 121);

/// What an archive gave for a clip at one moment, in the order of the source model. Whatever it
/// lacks counts as an infinite error.
#[derive(Clone, Debug)]
pub struct Sampled {
    /// Each joint, in model space.
    pub joints: Vec<DAffine3>,
    /// The weights of the morph sets, end to end.
    pub morph_weights: Vec<f64>,
    /// The root motion since rest.
    pub root: Transform,
}

/// The largest error of one kind, or of those that break the promise if any do, and where it is.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Worst {
    /// In model units, or for a morph target in weight.
    pub error: f64,
    /// The most that the bake promised there.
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
    /// Of a joint's skin, at source keys.
    pub at_keys: Worst,
    /// Of a joint's skin, at any time tried.
    pub anywhere: Worst,
    /// Of a morph weight, at source keys.
    pub weights_at_keys: Worst,
    /// Of a morph weight, at any time tried.
    pub weights_anywhere: Worst,
}

impl Accuracy {
    /// Compares every clip of `model` with what `sample` gives for it, at each source key, just
    /// before it, and several times between. `tolerance` and `root_motion` are the bake's.
    ///
    /// # Errors
    /// If the model could not have been baked so, or `sample` fails.
    pub fn measure<E: From<Error>>(
        model: &Model,
        tolerance: f64,
        root_motion: Option<(&str, RootAxes)>,
        mut sample: impl FnMut(&Clip, Time) -> Result<Sampled, E>,
    ) -> Result<Self, E> {
        zone!("measure error");
        model.check()?;
        check_tolerance(tolerance).map_err(Error::from)?;
        let root = root_motion.map(|(joint, axes)| find_root(model, joint, axes)).transpose();
        let root = root.map_err(Error::from)?;
        let promise = Promise::new(model, tolerance, root);
        let within = |allowed| Worst { allowed, ..Worst::default() };
        let mut accuracy = Self {
            at_keys: within(promise.tolerance()),
            anywhere: within(promise.tolerance() * BETWEEN_KEYS),
            weights_at_keys: within(tolerance),
            weights_anywhere: within(tolerance * BETWEEN_KEYS),
        };

        for clip in &model.clips {
            let promise = promise.for_clip(clip);
            for (time, is_key) in times_to_try(clip) {
                let (source, copy) = (promise.moment(clip, time, Side::After), sample(clip, time)?);
                let record = |[at_keys, anywhere]: [&mut Worst; 2], error, allowed: f64, part| {
                    anywhere.raise(error, allowed * BETWEEN_KEYS, clip, part, time);
                    if is_key {
                        at_keys.raise(error, allowed, clip, part, time);
                    }
                };

                let root_error = root.map(|root| {
                    let error = promise.root_gauge(source.root).error(&copy.root.to_affine());
                    (root.joint as usize, error, promise.tolerance())
                });
                let joints = copy.joints.iter().chain(repeat(&DAffine3::NAN));
                let gauges = promise.gauges(&source.pose).into_iter().zip(joints).enumerate();
                let errors = gauges.map(|(joint, (gauge, copy))| {
                    (joint, gauge.error(copy), promise.joint_tolerance(joint))
                });
                for (joint, error, allowed) in errors.chain(root_error) {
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
                    record(worst, error, promise.weight_tolerance, set);
                }
            }
        }
        Ok(accuracy)
    }

    /// The errors that break the promise.
    pub fn misses(&self) -> impl Iterator<Item = &Worst> {
        [&self.at_keys, &self.anywhere, &self.weights_at_keys, &self.weights_anywhere]
            .into_iter()
            .filter(|worst| worst.error > worst.allowed)
    }
}

impl Worst {
    /// Where tolerances differ, an error that breaks its promise outranks a larger one that does not.
    fn raise(&mut self, error: f64, allowed: f64, clip: &Clip, part: &str, time: Time) {
        if (error > allowed, error) > (self.error > self.allowed, self.error) {
            *self = Self { error, allowed, clip: clip.name.clone(), part: part.into(), time };
        }
    }
}

/// Times of a clip, and whether each is a source key.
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
