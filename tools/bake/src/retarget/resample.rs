//! Turning clips of the source into clips of the rig, pose by pose.

use super::pairing::Pairing;
use super::posture::Posture;
use super::transfer::Transfer;
use crate::Time;
use crate::model::{Clip, Curve, Model, Side, Track};

/// Keys this close together are a sampled take, and need none between them.
const DENSE: Time = Time::from_millis(45);
/// Wider gaps get a key every tick, up to this many.
const MAX_STEPS: i64 = 64;

/// `clip` with tracks for the rig's joints in place of those for the source's.
pub(super) fn resample(
    source: &Model,
    clip: &Clip,
    pairing: &Pairing,
    transfer: &Transfer<'_>,
) -> Clip {
    let mut poses = Vec::new();
    for time in times(clip) {
        let [before, after] =
            [Side::Before, Side::After].map(|side| source.sample_side(clip, time, side).joints);
        let jump = (before != after && time > Time::ZERO).then_some(before);
        for locals in jump.into_iter().chain([after]) {
            poses.push((time, transfer.pose(&Posture::new(source, locals))));
        }
    }

    let morphs = clip.tracks.iter().filter(|track| matches!(track, Track::MorphWeight { .. }));
    let mut tracks: Vec<Track> = morphs.cloned().collect();
    for (joint, _) in pairing.pairs() {
        let keys = || poses.iter().map(|(time, pose)| (*time, pose[joint]));
        let rotations = keys().map(|(time, local)| (time, local.rotation));
        tracks.push(Track::Rotation(joint, Curve::linear(rotations)));
        if transfer.translates(joint) {
            let translations = keys().map(|(time, local)| (time, local.translation));
            tracks.push(Track::Translation(joint, Curve::linear(translations)));
        }
    }
    Clip { tracks, ..clip.clone() }
}

fn times(clip: &Clip) -> Vec<Time> {
    let keys = clip.key_times();
    let filled = keys.windows(2).flat_map(|pair| {
        let (start, gap) = (pair[0], (pair[1] - pair[0]).units());
        let steps = if gap <= DENSE.units() { 1 } else { MAX_STEPS.min(gap / Time::TICK.units()) };
        (0..steps).map(move |step| start + Time::from_units(gap * step / steps))
    });
    filled.chain([clip.length]).collect()
}
