//! Two tracks of one clip on one path. Godot adds what each does to the rest value.

use std::collections::HashMap;

use throng_formats::clips::RESET;

use super::resample::joined;
use super::{Kind, Track as GodotTrack};
use crate::model::{Clip, Curve, Keyable, Model, Track, ValueCurve, ValueTrack};

/// What a track of an Animation becomes.
pub(super) enum Converted {
    OfRig(Track),
    Value(ValueTrack),
}

/// Where in a clip the tracks so far are, by their paths as written and their kinds.
#[derive(Default)]
pub(super) struct Repeats(HashMap<(String, String, Kind), usize>);

impl Repeats {
    /// Puts a track in a clip, as part of an earlier one if that has its path. In `RESET`, which gives
    /// the rest values, the earlier one stands. Returns how many keys the result has.
    pub fn add(
        &mut self,
        source: &GodotTrack<'_>,
        new: Converted,
        clip: &mut Clip,
        model: &Model,
    ) -> usize {
        let kind = if source.kind == Kind::Bezier { Kind::Value } else { source.kind };
        let count = match new {
            Converted::OfRig(_) => clip.tracks.len(),
            Converted::Value(_) => clip.values.len(),
        };
        let index =
            *self.0.entry((source.node.into(), source.property.into(), kind)).or_insert(count);
        match new {
            _ if index != count && clip.name == RESET => 0,
            Converted::OfRig(new) => {
                let sum = clip.tracks.get(index).and_then(|old| of_rig(old, &new, clip, model));
                let (place, track) = sum.map_or((count..count, new), |sum| (index..index + 1, sum));
                let keys = match &track {
                    Track::Translation(_, curve) | Track::Scale(_, curve) => curve.keys.len(),
                    Track::Rotation(_, curve) => curve.keys.len(),
                    Track::MorphWeight { curve, .. } => curve.keys.len(),
                };
                clip.tracks.splice(place, [track]);
                keys
            }
            Converted::Value(new) => {
                let sum = clip.values.get(index).and_then(|old| of_values(old, &new, clip, model));
                let keys = sum.as_ref().unwrap_or(&new.curve).keys().len();
                match sum {
                    Some(sum) => clip.values[index].curve = sum,
                    None => clip.values.push(new),
                }
                keys
            }
        }
    }
}

fn sum<T: Keyable>(old: &Curve<T>, new: &Curve<T>, rest: T, clip: &Clip) -> Curve<T> {
    joined([old, new], clip, 1, |old, new| old + new - rest)
}

fn of_rig(old: &Track, new: &Track, clip: &Clip, model: &Model) -> Option<Track> {
    let rest = |joint: &usize| model.joints[*joint].rest;
    Some(match (old, new) {
        (Track::Translation(joint, old), Track::Translation(_, new)) => {
            Track::Translation(*joint, sum(old, new, rest(joint).translation, clip))
        }
        (Track::Scale(joint, old), Track::Scale(_, new)) => {
            Track::Scale(*joint, sum(old, new, rest(joint).scale, clip))
        }
        (Track::Rotation(joint, old), Track::Rotation(_, new)) => {
            let undo = rest(joint).rotation.inverse();
            Track::Rotation(*joint, joined([old, new], clip, 4, |old, new| old * undo * new))
        }
        (&Track::MorphWeight { set, target, ref curve }, Track::MorphWeight { curve: new, .. }) => {
            let curve = sum(curve, new, model.morph_sets[set].rest[target], clip);
            Track::MorphWeight { set, target, curve }
        }
        _ => return None,
    })
}

/// The sum of two continuous tracks of floats or vectors. Of any others, the later counts.
fn of_values(old: &ValueTrack, new: &ValueTrack, clip: &Clip, model: &Model) -> Option<ValueCurve> {
    use ValueCurve::{Float, Vec2, Vec3, Vec4};

    let resets = model.clips.iter().filter(|clip| clip.name == RESET).flat_map(|clip| &clip.values);
    let first_key = resets.filter(|it| it.path == old.path).find_map(|it| it.curve.keys().next());
    let rest = first_key.map(|key| key.1).unwrap_or_default();
    Some(match (&old.curve, &new.curve) {
        _ if old.discrete || new.discrete => return None,
        (Float(old), Float(new)) => Float(sum(old, new, rest.x, clip)),
        (Vec2(old), Vec2(new)) => Vec2(sum(old, new, Keyable::narrow(rest), clip)),
        (Vec3(old), Vec3(new)) => Vec3(sum(old, new, Keyable::narrow(rest), clip)),
        (Vec4(old), Vec4(new)) => Vec4(sum(old, new, rest, clip)),
        _ => return None,
    })
}
