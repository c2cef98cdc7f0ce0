//! From an action to a clip, with a key on every frame.

use throng_bake::Time;
use throng_bake::model::{Clip, Curve, Keyable, Model, Track};

use super::controls::Controls;
use super::posing::pose;

pub const FRAMES_PER_SECOND: f64 = 30.0;
pub const FRAME: Time = Time::from_units(Time::UNITS_PER_SECOND / FRAMES_PER_SECOND as i64);

/// A clip that plays once, of what `action` gives for each frame from 0 to `frames` inclusive.
pub fn record(rig: &Model, name: &str, frames: i64, action: impl Fn(f64) -> Controls) -> Clip {
    let poses: Vec<_> = (0..=frames).map(|frame| pose(rig, &action(frame as f64))).collect();
    let mut clip = Clip::new(name, FRAME * frames);
    for (index, joint) in rig.joints.iter().enumerate() {
        let translations =
            curve(poses.iter().map(|pose| pose[index].translation), joint.rest.translation);
        let rotations = curve(poses.iter().map(|pose| pose[index].rotation), joint.rest.rotation);
        clip.tracks.extend(translations.map(|curve| Track::Translation(index, curve)));
        clip.tracks.extend(rotations.map(|curve| Track::Rotation(index, curve)));
    }
    clip
}

/// A curve through a value per frame, unless they never leave `rest`.
fn curve<T: Keyable>(values: impl Iterator<Item = T>, rest: T) -> Option<Curve<T>> {
    let curve = Curve::linear((0..).map(|frame| FRAME * frame).zip(values));
    curve.keys.iter().any(|key| key.1 != rest).then_some(curve)
}
