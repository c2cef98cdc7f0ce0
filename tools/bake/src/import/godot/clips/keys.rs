//! Keys, and the curves that Godot draws through them.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec4};

use super::{Track, compressed, resample};
use crate::import::godot::text::Value;
use crate::model::{Clip, Curve, Handles, Interpolation, Keyable};
use crate::{Diagnostic, Ease, LoopMode, Time};

/// Godot takes a key this far past a clip's end to be at it.
const SLACK: Time = Time::from_micros(10);
/// How many keys on each side shape a cubic segment.
const REACH: isize = 2;
/// Between keys within this many radians, a cubic through the components is as good as Godot's.
const SLIGHT_TURN: f64 = 0.2;

#[derive(Clone, Copy)]
pub(super) struct Key<T> {
    pub time: Time,
    /// The argument of Godot's `ease`, for the way to the next key.
    pub transition: f64,
    pub value: T,
}

#[derive(Clone, Copy, PartialEq)]
enum Joining {
    Nearest,
    Linear,
    Cubic,
    LinearAngle,
    CubicAngle,
}

/// The keys that Godot plays of a track's dictionary, given their `values`.
pub(super) fn timed<T>(
    keys: Value<'_>,
    values: Vec<T>,
    clip: &Clip,
) -> Result<Vec<Key<T>>, Diagnostic> {
    Ok(played(paired(keys, values)?, clip))
}

/// Pairs `values` with the `times` and `transitions` of a track's dictionary of keys.
fn paired<T>(keys: Value<'_>, values: Vec<T>) -> Result<Vec<Key<T>>, Diagnostic> {
    let column = |name, column: Value<'_>| match column.items()?.len() {
        count if count == values.len() => Ok(()),
        count => Err(keys.fault(format!("there are {count} {name} for {} keys", values.len()))),
    };
    let (times, transitions) = (keys.require("times")?, keys.get("transitions")?);
    column("times", times)?;
    transitions.map_or(Ok(()), |transitions| column("transitions", transitions))?;

    let mut transitions = transitions.map_or(Ok(Vec::new()), Value::items)?.into_iter();
    let keys = times.items()?.into_iter().zip(values).map(|(time, value)| {
        let transition = transitions.next().map_or(Ok(1.0), Value::number)?;
        Ok(Key { time: time.time()?, transition, value })
    });
    keys.collect()
}

/// The keys of a 3D track or a blend shape's. Unless it is compressed, it is a flat array in which a
/// key is `N` numbers: a time, a transition and a value.
pub(super) fn packed<const N: usize, T: Keyable>(
    track: &Track<'_>,
    keys: Value<'_>,
    clip: &Clip,
) -> Result<Vec<Key<T>>, Diagnostic> {
    if track.get("compressed_track").is_some() {
        let key = |(time, value)| Key { time, transition: 1.0, value: T::narrow(value) };
        return Ok(played(compressed::keys(track, keys)?.into_iter().map(key).collect(), clip));
    }
    let key = |row: [Value<'_>; N]| {
        let mut numbers = DVec4::ZERO;
        for (lane, number) in row[2..].iter().enumerate() {
            numbers[lane] = number.number()?;
        }
        Ok(Key { time: row[0].time()?, transition: row[1].number()?, value: T::narrow(numbers) })
    };
    Ok(played(keys.rows()?.into_iter().map(key).collect::<Result<_, Diagnostic>>()?, clip))
}

/// The keys that Godot plays, in order. It does not even interpolate towards those past the end.
fn played<T>(mut keys: Vec<Key<T>>, clip: &Clip) -> Vec<Key<T>> {
    keys.retain(|key| key.time <= clip.length + SLACK);
    keys.iter_mut().for_each(|key| key.time = key.time.min(clip.length));
    keys.sort_by_key(|key| key.time);
    keys
}

fn joining(track: &Track<'_>) -> Result<Joining, Diagnostic> {
    use Joining::{Cubic, CubicAngle, Linear, LinearAngle, Nearest};

    let all = [Nearest, Linear, Cubic, LinearAngle, CubicAngle];
    track.get("interp").map_or(Ok(Linear), |value| value.choice(&all))
}

pub(super) fn is_of_angles(track: &Track<'_>) -> Result<bool, Diagnostic> {
    Ok(matches!(joining(track)?, Joining::LinearAngle | Joining::CubicAngle))
}

/// The curve that Godot draws through a track's keys.
pub(super) fn curve<T: Keyable>(
    track: &Track<'_>,
    keys: Vec<Key<T>>,
    clip: &mut Clip,
) -> Result<Curve<T>, Diagnostic> {
    curve_of(track, keys, false, clip)
}

/// The curve through single floats, which may be angles that go the short way.
pub(super) fn floats(
    track: &Track<'_>,
    keys: Vec<Key<f64>>,
    clip: &mut Clip,
) -> Result<Curve<f64>, Diagnostic> {
    let are_angles = is_of_angles(track)?;
    let mut curve = curve_of(track, keys, are_angles, clip)?;
    if are_angles {
        unwind(&mut curve.keys);
    }
    Ok(curve)
}

/// The curve through rotations. If it is cubic and turns far, it is written out in straight pieces.
pub(super) fn rotations(
    track: &Track<'_>,
    keys: Vec<Key<DQuat>>,
    clip: &mut Clip,
) -> Result<Curve<DQuat>, Diagnostic> {
    let turn =
        |pair: &[Key<DQuat>]| pair[0].value.normalized().angle_between(pair[1].value.normalized());
    let is_spherical = matches!(joining(track)?, Joining::Cubic | Joining::CubicAngle)
        && keys.windows(2).any(|pair| turn(pair) > SLIGHT_TURN);
    let curve = curve_of(track, keys, is_spherical, clip)?;
    Ok(if is_spherical { resample::spherical(&curve, clip) } else { curve })
}

/// `is_reworked` says that the caller needs any seam written out as keys.
fn curve_of<T: Keyable>(
    track: &Track<'_>,
    mut keys: Vec<Key<T>>,
    is_reworked: bool,
    clip: &mut Clip,
) -> Result<Curve<T>, Diagnostic> {
    let interpolation = match joining(track)? {
        Joining::Nearest => Interpolation::Step,
        Joining::Linear | Joining::LinearAngle => Interpolation::Linear,
        Joining::Cubic | Joining::CubicAngle => Interpolation::Cubic,
    };
    let mut wraps = track.get("loop_wrap").map_or(Ok(true), Value::flag)?;
    if let [first, .., last] = keys[..]
        && wraps
        && clip.loop_mode == LoopMode::Linear
    {
        if last.time - first.time == clip.length {
            // With a key at each end, Godot takes no slope from across the seam.
            wraps = interpolation != Interpolation::Cubic;
        } else if is_reworked || last.transition != 1.0 {
            // A curve's own seam is a plain segment, so any other is written out.
            keys = across_seams(&keys, clip.length);
            (wraps, clip.trimmed) = (false, true);
        }
    }

    let mut curve = Curve::new(keys.iter().map(|key| (key.time, key.value)), interpolation);
    curve.wraps = wraps;
    for (segment, key) in keys.iter().enumerate().take(curve.segments()) {
        match key.transition {
            1.0 => {}
            0.0 => curve.set_ease(segment, Ease::Step),
            power => curve.set_ease(segment, Ease::Power(power)),
        }
    }
    Ok(curve)
}

/// The keys of a loop, with the nearest of the cycles before and after.
fn across_seams<T: Copy>(keys: &[Key<T>], period: Time) -> Vec<Key<T>> {
    let count = keys.len() as isize;
    let key = |position: isize| {
        let key = keys[position.rem_euclid(count) as usize];
        Key { time: key.time + period * position.div_euclid(count) as i64, ..key }
    };
    (-REACH..count + REACH).map(key).collect()
}

/// Adds whole turns to the keys, so that each is the short way from the one before.
fn unwind(keys: &mut [(Time, f64)]) {
    for index in 1..keys.len() {
        let turn = (keys[index].1 - keys[index - 1].1) % TAU;
        let shortest = if turn.abs() > PI { turn - TAU.copysign(turn) } else { turn };
        keys[index].1 = keys[index - 1].1 + shortest;
    }
}

/// The curve of a Bézier track. Godot never wraps one across a loop's seam, and does lead it towards a
/// key past the end, unless there is only one before that.
pub(super) fn bezier(keys: Value<'_>, clip: &mut Clip) -> Result<Curve<f64>, Diagnostic> {
    let point = |[value, in_time, in_value, out_time, out_value]: [Value<'_>; 5]| {
        let incoming = (in_time.number()?.min(0.0), in_value.number()?);
        let outgoing = (out_time.number()?.max(0.0), out_value.number()?);
        Ok((value.number()?, Handles { incoming, outgoing }))
    };
    let points = keys.require("points")?.rows()?.into_iter().map(point);
    let mut keys = paired(keys, points.collect::<Result<_, Diagnostic>>()?)?;
    keys.sort_by_key(|key| key.time);
    let inside = keys.partition_point(|key| key.time <= clip.length + SLACK);
    keys.truncate(if inside > 1 { inside + 1 } else { inside });
    clip.trimmed |= keys.last().is_some_and(|key| key.time > clip.length);
    let handles = Interpolation::Bezier(keys.iter().map(|key| key.value.1).collect());
    let curve = Curve::new(keys.iter().map(|key| (key.time, key.value.0)), handles);
    Ok(Curve { wraps: false, ..curve })
}
