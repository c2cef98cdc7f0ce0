//! Turning clips of the source into clips of the rig, pose by pose.

use super::model_pose::ModelPose;
use super::pairing::Pairing;
use super::transfer::Transfer;
use crate::Time;
use crate::model::{Clip, Curve, Keyable, Model, Side, Tolerances, Track, Transform};

/// Keys this close together are a sampled take, and need none between them.
const DENSE: Time = Time::from_millis(45);
/// Wider gaps get a key every tick, up to this many.
const MAX_STEPS: i64 = 64;

/// `clip` with tracks and tolerances for the rig's joints in place of those for the source's.
pub(super) fn resample(
    source: &Model,
    clip: &Clip,
    pairing: &Pairing,
    transfer: &Transfer<'_>,
) -> Clip {
    // A timeline's cuts stay cuts, since root motion carries on across those and not across jumps.
    let (mut runs, mut poses) = (Vec::new(), Vec::new());
    for time in times(clip) {
        let [before, outgoing, after] = [Side::Before, Side::Outgoing, Side::After]
            .map(|side| source.sample_side(clip, time, side).joints);
        let key = |locals| (time, transfer.pose(&ModelPose::new(source, locals)));
        if before != outgoing && time > Time::ZERO {
            poses.push(key(before));
        }
        if outgoing != after {
            poses.push(key(outgoing));
            runs.push(std::mem::take(&mut poses));
        }
        poses.push(key(after));
    }
    runs.push(poses);

    let morphs = clip.tracks.iter().filter(|track| matches!(track, Track::MorphWeight { .. }));
    let mut tracks: Vec<Track> = morphs.cloned().collect();
    for (joint, _) in pairing.pairs() {
        tracks.push(Track::Rotation(joint, curve(&runs, |pose| pose[joint].rotation)));
        if transfer.translates(joint) {
            tracks.push(Track::Translation(joint, curve(&runs, |pose| pose[joint].translation)));
        }
    }
    let inherited = |(joint, leader)| Some((joint, *clip.tolerances.joints.get(&leader)?));
    let joints = pairing.pairs().filter_map(inherited).collect();
    Clip { tracks, tolerances: Tolerances { joints, ..clip.tolerances }, ..clip.clone() }
}

fn curve<T: Keyable>(
    runs: &[Vec<(Time, Vec<Transform>)>],
    value: impl Fn(&[Transform]) -> T,
) -> Curve<T> {
    let runs = runs.iter().map(|run| run.iter().map(|(time, pose)| (*time, value(pose))).collect());
    Curve::joined(runs)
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
