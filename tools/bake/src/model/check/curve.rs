//! What any curve must satisfy.

use glam::DQuat;

use super::{Check, OUT_OF_RANGE, in_range, require};
use crate::Ease;
use crate::model::{Curve, Handles, Interpolation, Keyable};

/// The limit on a key's time: far enough from the ends of `i64` that the gap between any two keys
/// is exact.
const MAX_KEY_UNITS: u64 = 1 << 61;

pub(super) fn check_curve<T: Keyable>(curve: &Curve<T>) -> Check {
    require(curve.keys.is_sorted_by_key(|key| key.0), "has keys out of order")?;
    require(
        curve.keys.iter().all(|key| key.0.units().unsigned_abs() <= MAX_KEY_UNITS),
        "has a key over 8,000 years from its start",
    )?;
    require(curve.keys.iter().all(|key| in_range(key.1)), OUT_OF_RANGE)?;
    let (eases, segments) = (curve.eases.len(), curve.segments());
    if eases > segments {
        return Err(format!("has {eases} eases for the {segments} segments between its keys"));
    }
    curve.eases.iter().try_for_each(check_ease)?;

    match &curve.interpolation {
        Interpolation::Step | Interpolation::Linear | Interpolation::Cubic => Ok(()),
        Interpolation::Spline(tangents) => {
            require(tangents.len() == curve.keys.len(), "needs tangents for each key")?;
            let mut slopes = tangents.iter().flat_map(|at| [at.incoming, at.outgoing]);
            require(slopes.all(in_range), OUT_OF_RANGE)
        }
        Interpolation::Bezier(handles) => {
            require(handles.len() == curve.keys.len(), "needs handles for each key")?;
            handles.iter().try_for_each(check_handles)
        }
        Interpolation::Spliced(splices) => {
            require(splices.stretches.len() == curve.keys.len(), "needs a stretch for each key")?;
            splices.curves.iter().try_for_each(check_curve)
        }
    }
}

pub(super) fn check_rotations(curve: &Curve<DQuat>) -> Check {
    require(curve.keys.iter().all(|key| key.1.magnitude() != 0.0), "has a zero rotation")
}

fn check_handles<T: Keyable>(&Handles { incoming, outgoing }: &Handles<T>) -> Check {
    let sane = |(seconds, value): (f64, T)| in_range(seconds) && in_range(value);
    require(sane(incoming) && sane(outgoing), OUT_OF_RANGE)?;
    require(
        incoming.0 <= 0.0 && outgoing.0 >= 0.0,
        "has an in handle after its key, or an out handle before it",
    )
}

pub(crate) fn check_ease(ease: &Ease) -> Check {
    Ok(ease.check()?)
}
