//! What a model must satisfy before it is baked. Importers and programs alike are held to it.

use std::collections::HashSet;

use glam::DAffine3;
use throng_formats::limits::{MAX_CLIP_LENGTH, MAX_JOINTS, MAX_MORPH_TARGETS};

use super::{Clip, Curve, EventKind, Interpolation, Joint, Keyable, Model, Skin, Track};
use crate::{Diagnostic, Error, Time};

/// Well inside `f32`, even when squared.
const MAX_MAGNITUDE: f64 = 1e15;
const OUT_OF_RANGE: &str = "has a number that is not finite, or is larger than 1e15";
/// Far enough from the ends of `i64` that the gap between any two keys is exact.
const MAX_KEY_UNITS: u64 = 1 << 61;

type Check = Result<(), String>;

fn require(holds: bool, cause: &str) -> Check {
    if holds { Ok(()) } else { Err(cause.to_owned()) }
}

fn in_range(value: impl Keyable) -> bool {
    value.magnitude() <= MAX_MAGNITUDE
}

fn matrix_in_range(matrix: &DAffine3) -> bool {
    matrix.to_cols_array().into_iter().all(in_range)
}

impl Model {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let mut problems = Vec::new();
        let mut seen = HashSet::new();
        let mut report = |kind: &'static str, name: &str, check: Check| {
            let unique = require(seen.insert((kind, name.to_owned())), "the name is used twice");
            let causes = [unique.err(), check.err()].into_iter().flatten();
            problems.extend(causes.map(|cause| Diagnostic::new(format!("{kind} {name:?}"), cause)));
        };
        for (index, joint) in self.joints.iter().enumerate() {
            report("joint", &joint.name, check_joint(index, joint));
        }
        for skin in &self.skins {
            report("skin", &skin.name, self.check_skin(skin));
        }
        for set in &self.morph_sets {
            let sane = set.rest.iter().copied().all(in_range);
            report("morph set", &set.name, require(sane, OUT_OF_RANGE));
        }
        for clip in &self.clips {
            report("clip", &clip.name, self.check_clip(clip));
        }

        let targets = self.morph_sets.iter().map(|set| set.rest.len()).sum();
        for (what, count, limit) in [
            ("joints", self.joints.len(), MAX_JOINTS),
            ("morph targets", targets, MAX_MORPH_TARGETS),
        ] {
            if count > limit {
                problems.push(Diagnostic::new("", format!("{count} {what}; the limit is {limit}")));
            }
        }
        Error::check(problems)?;
        Ok(self.check_rest_pose()?)
    }

    /// Numbers that are each in range may still multiply out of it, down a chain.
    fn check_rest_pose(&self) -> Result<(), Diagnostic> {
        let placed = self.model_space(&self.rest_pose().joints);
        let Some(index) = placed.iter().position(|joint| !matrix_in_range(joint)) else {
            return Ok(());
        };
        let place = format!("joint {:?}", self.joints[index].name);
        Err(Diagnostic::new(place, format!("at rest in model space, it {OUT_OF_RANGE}")))
    }

    fn check_skin(&self, skin: &Skin) -> Check {
        require(skin.joints.len() <= MAX_JOINTS, "it lists too many joints")?;
        require(skin.joints.len() == skin.inverse_binds.len(), "needs one inverse bind a joint")?;
        require(skin.joints.iter().all(|&joint| joint < self.joints.len()), "a joint is missing")?;
        require(skin.inverse_binds.iter().all(matrix_in_range), OUT_OF_RANGE)
    }

    fn check_clip(&self, clip: &Clip) -> Check {
        if !(Time::ZERO..=MAX_CLIP_LENGTH).contains(&clip.length) {
            return Err(format!("its length is {:?}, not 0 to {MAX_CLIP_LENGTH:?}", clip.length));
        }
        for (index, track) in clip.tracks.iter().enumerate() {
            self.check_track(track).map_err(|cause| format!("track {index} {cause}"))?;
        }
        for event in &clip.events {
            if !(Time::ZERO..=clip.length).contains(&event.time) {
                return Err(format!("event {:?} at {:?} is outside it", event.name, event.time));
            }
            if let EventKind::Audio { volume } = event.kind
                && !(volume.is_finite() && volume >= 0.0)
            {
                return Err(format!("sound {:?} has a volume of {volume}", event.name));
            }
        }
        Ok(())
    }

    fn check_track(&self, track: &Track) -> Check {
        let has_joint = |joint| require(joint < self.joints.len(), "drives a missing joint");
        match track {
            Track::Translation(joint, curve) | Track::Scale(joint, curve) => {
                has_joint(*joint).and(check_curve(curve))
            }
            Track::Rotation(joint, curve) => {
                let nonzero = curve.keys.iter().all(|key| key.1.magnitude() != 0.0);
                has_joint(*joint)
                    .and(check_curve(curve))
                    .and(require(nonzero, "has a zero rotation"))
            }
            Track::MorphWeight { set, target, curve } => {
                let exists = self.morph_channel(*set, *target).is_some();
                require(exists, "drives a missing morph target").and(check_curve(curve))
            }
        }
    }
}

fn check_joint(index: usize, joint: &Joint) -> Check {
    let rest = joint.rest;
    require(joint.parent.is_none_or(|parent| parent < index), "its parent must come before it")?;
    require(
        matrix_in_range(&joint.offset) && in_range(rest.translation) && in_range(rest.scale),
        OUT_OF_RANGE,
    )?;
    require(rest.rotation.is_normalized(), "its rest rotation is not a unit quaternion")
}

fn check_curve<T: Keyable>(curve: &Curve<T>) -> Check {
    require(curve.keys.is_sorted_by_key(|key| key.0), "has keys out of order")?;
    require(
        curve.keys.iter().all(|key| key.0.units().unsigned_abs() <= MAX_KEY_UNITS),
        "has a key over 8,000 years from its start",
    )?;
    require(curve.keys.iter().all(|key| in_range(key.1)), OUT_OF_RANGE)?;
    if let Interpolation::Cubic(tangents) = &curve.interpolation {
        require(tangents.len() == curve.keys.len(), "needs tangents for each key")?;
        require(
            tangents.iter().all(|at| in_range(at.incoming) && in_range(at.outgoing)),
            OUT_OF_RANGE,
        )?;
    }
    Ok(())
}
