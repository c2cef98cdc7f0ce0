//! Turning clips of the source into clips of the rig, pose by pose.

use super::pairing::Pairing;
use super::transfer::Transfer;
use crate::Time;
use crate::model::{Clip, Curve, Keyable, Model, ModelPose, Side, Tolerances, Track, Transform};

/// `clip` with tracks and tolerances for the rig's joints in place of those for the source's.
pub(super) fn resample(
    source: &Model,
    clip: &Clip,
    pairing: &Pairing,
    transfer: &Transfer<'_>,
) -> Clip {
    // A timeline's cuts stay cuts, since root motion carries on across those and not across jumps.
    let (mut runs, mut poses) = (Vec::new(), Vec::new());
    for time in clip.dense_times() {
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
    Clip {
        tracks,
        tolerances: Tolerances { joints, ..clip.tolerances },
        retargeted: true,
        ..clip.clone()
    }
}

fn curve<T: Keyable>(
    runs: &[Vec<(Time, Vec<Transform>)>],
    value: impl Fn(&[Transform]) -> T,
) -> Curve<T> {
    let runs = runs.iter().map(|run| run.iter().map(|(time, pose)| (*time, value(pose))).collect());
    Curve::joined(runs)
}
