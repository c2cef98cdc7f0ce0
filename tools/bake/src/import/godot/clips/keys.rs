//! Keys, and the curves that Godot draws through them.

use std::f64::consts::{PI, TAU};

use glam::DVec4;

use super::Track;
use crate::import::godot::text::Value;
use crate::model::{Clip, Curve, Handles, Interpolation, Keyable};
use crate::{Diagnostic, Ease, LoopMode, Time};

/// Godot takes a key this far past a clip's end to be at it.
const SLACK: Time = Time::from_micros(10);
/// How many keys on each side shape a cubic segment.
const REACH: isize = 2;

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

/// Pairs `values` with the `times` and `transitions` of a track's dictionary of keys.
pub(super) fn timed<T>(
    keys: Value<'_>,
    values: Vec<T>,
    clip: &Clip,
) -> Result<Vec<Key<T>>, Diagnostic> {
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
    Ok(played(keys.collect::<Result<_, Diagnostic>>()?, clip))
}

/// The curve of a flat array in which a key is `N` numbers: a time, a transition and a value.
pub(super) fn packed<const N: usize, T: Keyable>(
    track: &Track<'_>,
    keys: Value<'_>,
    clip: &mut Clip,
) -> Result<Curve<T>, Diagnostic> {
    let key = |row: [Value<'_>; N]| {
        let mut numbers = DVec4::ZERO;
        for (lane, number) in row[2..].iter().enumerate() {
            numbers[lane] = number.number()?;
        }
        Ok(Key { time: row[0].time()?, transition: row[1].number()?, value: T::narrow(numbers) })
    };
    let keys = keys.rows()?.into_iter().map(key).collect::<Result<_, Diagnostic>>()?;
    curve(track, played(keys, clip), false, clip)
}

/// The keys that Godot plays, in order. It does not even interpolate towards those past the end.
fn played<T>(mut keys: Vec<Key<T>>, clip: &Clip) -> Vec<Key<T>> {
    keys.retain(|key| key.time <= clip.length + SLACK);
    keys.iter_mut().for_each(|key| key.time = key.time.min(clip.length));
    keys.sort_by_key(|key| key.time);
    keys
}

/// The curve that Godot draws through a track's keys. Only single floats `may_be_angles`.
pub(super) fn curve<T: Keyable>(
    track: &Track<'_>,
    mut keys: Vec<Key<T>>,
    may_be_angles: bool,
    clip: &mut Clip,
) -> Result<Curve<T>, Diagnostic> {
    use Joining::{Cubic, CubicAngle, Linear, LinearAngle, Nearest};

    let all = [Nearest, Linear, Cubic, LinearAngle, CubicAngle];
    let joining = track.get("interp").map_or(Ok(Linear), |value| value.choice(&all))?;
    let are_angles = may_be_angles && matches!(joining, LinearAngle | CubicAngle);
    let mut wraps = track.get("loop_wrap").map_or(Ok(true), Value::flag)?;

    // A curve's own seam is a plain segment, so any other is written out.
    let mut own_first = 0;
    if let [first, .., last] = keys[..]
        && wraps
        && clip.loop_mode == LoopMode::Linear
        && last.time - first.time < clip.length
        && (are_angles || last.transition != 1.0)
    {
        keys = across_seams(&keys, clip.length);
        (wraps, clip.trimmed, own_first) = (false, true, REACH as usize);
    }
    if are_angles {
        unwind(&mut keys, own_first);
    }

    let interpolation = match joining {
        Nearest => Interpolation::Step,
        Linear | LinearAngle => Interpolation::Linear,
        Cubic | CubicAngle => Interpolation::Cubic,
    };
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

/// Adds whole turns to all but the `fixed` key, so that each is the short way from its neighbour.
fn unwind<T: Keyable>(keys: &mut [Key<T>], fixed: usize) {
    let later = (fixed + 1..keys.len()).map(|index| (index, index - 1));
    for (index, settled) in later.chain((0..fixed).rev().map(|index| (index, index + 1))) {
        let [angle, near] = [index, settled].map(|index| keys[index].value.widen().x);
        let turn = (angle - near) % TAU;
        let shortest = if turn.abs() > PI { turn - TAU.copysign(turn) } else { turn };
        keys[index].value = T::narrow((near + shortest).widen());
    }
}

/// The curve of a Bézier track, which Godot never wraps across a loop's seam.
pub(super) fn bezier(keys: Value<'_>, clip: &Clip) -> Result<Curve<f64>, Diagnostic> {
    let point = |[value, in_time, in_value, out_time, out_value]: [Value<'_>; 5]| {
        let incoming = (in_time.number()?.min(0.0), in_value.number()?);
        let outgoing = (out_time.number()?.max(0.0), out_value.number()?);
        Ok((value.number()?, Handles { incoming, outgoing }))
    };
    let points = keys.require("points")?.rows()?.into_iter().map(point);
    let keys = timed(keys, points.collect::<Result<_, Diagnostic>>()?, clip)?;
    let handles = Interpolation::Bezier(keys.iter().map(|key| key.value.1).collect());
    let curve = Curve::new(keys.iter().map(|key| (key.time, key.value.0)), handles);
    Ok(Curve { wraps: false, ..curve })
}
