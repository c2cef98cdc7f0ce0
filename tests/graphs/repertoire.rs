//! The clips that random graphs play, and a rig that shows each one's part in a pose.

use glam::DVec3;
use throng::{LoopMode, Time};
use throng_bake::model::{
    Clip, Curve, Event, Joint, Marker, Model, Track, Transform, ValueCurve, ValueTrack,
};

pub const CLIPS: usize = 8;
/// Joints that filters treat as one. Each is the parent of a gauge for every clip.
pub const LIMBS: [&str; 3] = ["legs", "chest", "head"];
pub const VALUES: [&str; 2] = ["Lamp:glow", "Lamp:angle"];

pub fn name(clip: usize) -> String {
    format!("c{clip}")
}

/// In units. Most are whole ticks, so that ends are often landed on exactly.
pub fn length(clip: usize) -> i64 {
    Time::from_millis([200, 300, 500, 250, 400, 130, 600, 350][clip]).units()
}

pub fn loop_mode(clip: usize) -> LoopMode {
    [LoopMode::Linear, LoopMode::None][clip % 2]
}

/// The times and names of its calls.
pub fn calls(clip: usize) -> [(i64, String); 3] {
    [(0, "start"), (50, "left"), (110 + 2 * clip as i64, "right")]
        .map(|(millis, name)| (Time::from_millis(millis).units(), format!("c{clip}_{name}")))
}

/// The times of its footfalls, and their feet. Only loops have any.
pub fn markers(clip: usize) -> Vec<(i64, &'static str)> {
    let feet: &[_] = match clip {
        0 => &[(0, "left"), (97, "right")],
        2 => &[(31, "right"), (163, "left"), (251, "right"), (409, "left")],
        4 => &[(0, "right"), (277, "left")],
        6 => &[(41, "left"), (199, "right")],
        _ => &[],
    };
    feet.iter().map(|&(millis, foot)| (Time::from_millis(millis).units(), foot)).collect()
}

/// Of its root, in metres a second.
pub fn speed(clip: usize) -> f64 {
    0.5 + clip as f64 / 4.0
}

pub fn value(clip: usize, seconds: f64) -> f64 {
    clip as f64 / 4.0 + seconds
}

pub fn gauge(limb: &str, clip: usize) -> String {
    format!("{limb}_{clip}")
}

/// A gauge is moved by its clip alone, to x = 1 and y = the clip's time.
pub fn model() -> Model {
    let mut joints = vec![Joint::new("root", None, Transform::IDENTITY)];
    let mut clips = Vec::from_iter((0..CLIPS).map(without_gauges));
    for limb in LIMBS {
        let parent = joints.len();
        joints.push(Joint::new(limb, Some(0), Transform::IDENTITY));
        for (index, clip) in clips.iter_mut().enumerate() {
            let curve = throughout(index, |seconds| DVec3::new(1.0, seconds, 0.0));
            clip.tracks.push(Track::Translation(joints.len(), curve));
            joints.push(Joint::new(gauge(limb, index), Some(parent), Transform::IDENTITY));
        }
    }
    // Two sides, so that the rig can be mirrored.
    let hand = |name, x| Joint::new(name, Some(0), Transform::from_translation(DVec3::X * x));
    joints.extend([hand("hand.L", 1.0), hand("hand.R", -1.0)]);
    Model::new(joints, clips)
}

fn without_gauges(clip: usize) -> Clip {
    let track = |path: &str| {
        ValueTrack::new(path, ValueCurve::Float(throughout(clip, |seconds| value(clip, seconds))))
    };
    let marker = |(time, foot): (i64, &str)| Marker::new(Time::from_units(time), foot);
    let travel = throughout(clip, |seconds| DVec3::X * speed(clip) * seconds);
    Clip::new(name(clip), Time::from_units(length(clip)))
        .with_loop_mode(loop_mode(clip))
        .with_tracks(vec![Track::Translation(0, travel)])
        .with_markers(markers(clip).into_iter().map(marker).collect())
        .with_values(VALUES.map(track).into())
        .with_events(
            calls(clip).map(|(time, name)| Event::method(Time::from_units(time), name)).into(),
        )
}

fn throughout<T: throng_bake::model::Keyable>(clip: usize, at: impl Fn(f64) -> T) -> Curve<T> {
    let ends = [Time::ZERO, Time::from_units(length(clip))];
    Curve::linear(ends.map(|time| (time, at(time.as_secs_f64()))))
}
