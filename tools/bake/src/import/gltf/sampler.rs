//! Turning an animation sampler into curves.

use glam::DQuat;

use super::accessors::Accessors;
use super::schema::{Sampler, Whole};
use super::transform::{NO_ROTATION, unit_quaternion};
use crate::model::{Curve, Interpolation, Tangents};
use crate::{Diagnostic, Time};

/// The memory that an empty track takes, counted in numbers.
const TRACK_OVERHEAD: usize = 16;

#[derive(Clone, Copy)]
enum Method {
    Step,
    Linear,
    CubicSpline,
}

/// A sampler's key times. What its output means depends on the channel that uses it.
pub(super) struct Timeline {
    pub times: Vec<Time>,
    method: Method,
    output: Whole,
    output_place: String,
}

impl Timeline {
    pub(super) fn read(
        sampler: &Sampler,
        place: &str,
        accessors: &mut Accessors,
    ) -> Result<Self, Diagnostic> {
        let method = match sampler.interpolation.as_deref() {
            Some("STEP") => Method::Step,
            Some("LINEAR") | None => Method::Linear,
            Some("CUBICSPLINE") => Method::CubicSpline,
            Some(other) => {
                let cause = format!("{other:?} is not STEP, LINEAR or CUBICSPLINE");
                return Err(Diagnostic::new(format_args!("{place}.interpolation"), cause));
            }
        };
        let input_place = format!("{place}.input");
        let seconds = accessors.read::<1>(sampler.input, &input_place)?;
        let times = key_times(&seconds).map_err(|cause| Diagnostic::new(input_place, cause))?;
        Ok(Self { times, method, output: sampler.output, output_place: format!("{place}.output") })
    }

    pub(super) fn output_type<'a>(&self, accessors: &Accessors<'a>) -> Result<&'a str, Diagnostic> {
        accessors.type_of(self.output, &self.output_place)
    }

    /// The curve whose values `convert` makes from the output's elements.
    pub(super) fn curve_of<T, const N: usize>(
        &self,
        accessors: &mut Accessors,
        convert: fn([f64; N]) -> T,
    ) -> Result<Curve<T>, Diagnostic> {
        let values = self.read_output(accessors, 1)?;
        Ok(self.curve(|at| convert(values[at])))
    }

    pub(super) fn rotations(&self, accessors: &mut Accessors) -> Result<Curve<DQuat>, Diagnostic> {
        let mut curve = self.curve_of(accessors, DQuat::from_array)?;
        for (index, (_, key)) in curve.keys.iter_mut().enumerate() {
            let unit = unit_quaternion(key.to_array()).ok_or_else(|| {
                Diagnostic::new(&self.output_place, format!("key {index} {NO_ROTATION}"))
            })?;
            // A spline's keys stay in proportion to their tangents; its samples are normalised.
            if !matches!(self.method, Method::CubicSpline) {
                *key = unit;
            }
        }
        Ok(curve)
    }

    /// A curve for each of a mesh's morph targets, whose values the output interleaves.
    pub(super) fn weights(
        &self,
        accessors: &mut Accessors,
        targets: usize,
    ) -> Result<Vec<Curve<f64>>, Diagnostic> {
        let values = self.read_output::<1>(accessors, targets)?;
        accessors.spend(targets * TRACK_OVERHEAD, &self.output_place)?;
        Ok((0..targets).map(|target| self.curve(|at| values[at * targets + target][0])).collect())
    }

    fn read_output<const N: usize>(
        &self,
        accessors: &mut Accessors,
        curves: usize,
    ) -> Result<Vec<[f64; N]>, Diagnostic> {
        let values = accessors.read(self.output, &self.output_place)?;
        let per_key = if matches!(self.method, Method::CubicSpline) { 3 * curves } else { curves };
        let (found, keys) = (values.len(), self.times.len());
        if found != keys.saturating_mul(per_key) {
            let cause = format!("has {found} elements, but {keys} keys need {per_key} each");
            return Err(Diagnostic::new(&self.output_place, cause));
        }
        Ok(values)
    }

    /// Builds a curve from the output's values. A spline has three for each key: in-tangent, value
    /// and out-tangent.
    fn curve<T>(&self, value: impl Fn(usize) -> T) -> Curve<T> {
        let keys = |stride: usize, first: usize| {
            let times = self.times.iter().enumerate();
            times.map(|(key, &time)| (time, value(key * stride + first))).collect()
        };
        let (keys, interpolation) = match self.method {
            Method::Step => (keys(1, 0), Interpolation::Step),
            Method::Linear => (keys(1, 0), Interpolation::Linear),
            Method::CubicSpline => {
                let tangents = (0..self.times.len())
                    .map(|key| Tangents { incoming: value(3 * key), outgoing: value(3 * key + 2) });
                (keys(3, 1), Interpolation::Spline(tangents.collect()))
            }
        };
        // glTF holds the end keys, whether or not a game loops the clip.
        Curve { keys, interpolation, eases: Vec::new(), wraps: false }
    }
}

/// Checks and converts key times. Equal ones are let through, though glTF forbids them: exporters
/// write jumps that way.
fn key_times(seconds: &[[f64; 1]]) -> Result<Vec<Time>, String> {
    let mut times: Vec<Time> = Vec::with_capacity(seconds.len());
    for (key, &[at]) in seconds.iter().enumerate() {
        let at = at as f32;
        let time = Time::from_secs_f32(at)
            .ok_or_else(|| format!("key {key} is at {at:e} s, which is out of range"))?;
        if times.last().is_some_and(|&previous| time < previous) {
            let previous = seconds[key - 1][0] as f32;
            return Err(format!("key {key} is at {at} s, before the previous key at {previous} s"));
        }
        times.push(time);
    }
    Ok(times)
}
