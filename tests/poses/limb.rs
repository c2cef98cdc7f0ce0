//! A small rig for clips that are written out by hand.

use glam::{DQuat, DVec3};
use throng::Time;
use throng_bake::model::{
    Clip, Curve, Interpolation, Joint, Model, MorphSet, Tangents, Track, Transform,
};

pub const HIP: usize = 0;
pub const KNEE: usize = 1;
pub const FOOT: usize = 2;
pub const BONE: f64 = 0.5;
pub const CLIP: &str = "clip";

/// Three joints up the y axis from the origin, two morph targets, and one clip.
pub fn limb(millis: i64, tracks: impl IntoIterator<Item = Track>) -> Model {
    let bone = Transform::from_translation(DVec3::Y * BONE);
    let tracks = tracks.into_iter().collect();
    Model::new(
        vec![
            Joint::new("hip", None, Transform::IDENTITY),
            Joint::new("knee", Some(HIP), bone),
            Joint::new("foot", Some(KNEE), bone),
        ],
        vec![Clip::new(CLIP, Time::from_millis(millis)).with_tracks(tracks)],
    )
    .with_morph_sets(vec![MorphSet::new("calf", vec![0.0, 0.25])])
}

/// Key times are in milliseconds, here and below.
pub fn linear<T>(keys: impl IntoIterator<Item = (i64, T)>) -> Curve<T> {
    curve(keys, Interpolation::Linear)
}

pub fn step<T>(keys: impl IntoIterator<Item = (i64, T)>) -> Curve<T> {
    curve(keys, Interpolation::Step)
}

/// Each key has one slope, on both sides.
pub fn cubic<T: Copy, const N: usize>(keys: [(i64, T, T); N]) -> Curve<T> {
    let tangents = keys.map(|(_, _, slope)| Tangents { incoming: slope, outgoing: slope });
    curve(keys.map(|(time, value, _)| (time, value)), Interpolation::Spline(tangents.into()))
}

pub fn morph(target: usize, curve: Curve<f64>) -> Track {
    Track::MorphWeight { set: 0, target, curve }
}

/// A turn about y.
pub fn yaw(degrees: f64) -> DQuat {
    DQuat::from_rotation_y(degrees.to_radians())
}

/// A turn about z, which swings the joints below.
pub fn bend(degrees: f64) -> DQuat {
    DQuat::from_rotation_z(degrees.to_radians())
}

fn curve<T>(keys: impl IntoIterator<Item = (i64, T)>, interpolation: Interpolation<T>) -> Curve<T> {
    let keys = keys.into_iter().map(|(millis, value)| (Time::from_millis(millis), value));
    Curve::new(keys, interpolation)
}
