//! What a model must satisfy before it is baked. Importers and programs alike are held to it.

mod clip;
mod curve;
mod values;

use std::collections::HashSet;

use glam::DAffine3;
use throng_formats::limits::{MAX_JOINTS, MAX_MORPH_TARGETS};

pub(crate) use self::curve::check_ease;
pub(crate) use self::values::MAX_WHOLE;
use super::{Body, Clip, Joint, Keyable, Model, Skin};
use crate::{Diagnostic, Error};

/// The limit on any number: well inside `f32`, even when squared.
const MAX_MAGNITUDE: f64 = 1e15;
const OUT_OF_RANGE: &str = "has a number that is not finite, or is larger than 1e15";

/// Something wrong with a model.
pub(crate) struct Problem {
    /// The index of the clip with the problem, if any, and the part of that clip.
    pub(crate) part: Option<(usize, Part)>,
    pub(crate) diagnostic: Diagnostic,
}

/// A part of a clip, with its index in the list that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Name,
    Length,
    Track(usize),
    Value(usize),
    Event(usize),
    Fade,
    FadeFrom(usize),
    Next,
    SubAnimation(usize),
    Marker(usize),
    Reference,
}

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
        Error::check(self.problems().into_iter().map(|problem| problem.diagnostic).collect())
    }

    pub(crate) fn problems(&self) -> Vec<Problem> {
        let in_rig = self.rig_problems().into_iter();
        let in_rig = in_rig.map(|diagnostic| Problem { part: None, diagnostic });
        in_rig.chain(self.clip_problems()).collect()
    }

    pub(crate) fn clip_problems(&self) -> impl Iterator<Item = Problem> {
        let in_clips = clip::problems(self).into_iter().chain(values::problems(&self.clips));
        in_clips.map(|(clip, part, cause)| Problem {
            part: Some((clip, part)),
            diagnostic: Diagnostic::in_clip(&self.clips[clip], cause),
        })
    }

    /// Whether the rig, and a clip's length and tracks, are sound enough to pose.
    pub(crate) fn can_pose(&self, clip: &Clip) -> bool {
        self.rig_problems().is_empty()
            && clip::check_duration(clip.length).is_ok()
            && clip.tracks.iter().all(|track| clip::check_track(self, track).is_ok())
    }

    pub(crate) fn rig_problems(&self) -> Vec<Diagnostic> {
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

        problems.extend(self.check_body().err().map(|cause| Diagnostic::new("body", cause)));

        let targets = self.morph_sets.iter().map(|set| set.rest.len()).sum();
        for (what, count, limit) in [
            ("joints", self.joints.len(), MAX_JOINTS),
            ("morph targets", targets, MAX_MORPH_TARGETS),
        ] {
            if count > limit {
                problems.push(Diagnostic::new("", format!("{count} {what}; the limit is {limit}")));
            }
        }
        if problems.is_empty() {
            problems.extend(self.check_rest_pose().err());
        }
        problems
    }

    /// Checks the rest pose in model space: numbers that are each in range may multiply out of it
    /// down a chain.
    fn check_rest_pose(&self) -> Result<(), Diagnostic> {
        let placed = self.model_space(&self.rest_pose().joints);
        let Some(index) = placed.iter().position(|joint| !matrix_in_range(joint)) else {
            return Ok(());
        };
        let place = format!("joint {:?}", self.joints[index].name);
        Err(Diagnostic::new(place, format!("at rest in model space, it {OUT_OF_RANGE}")))
    }

    fn check_body(&self) -> Check {
        let bounds = &self.body.joints;
        require(
            bounds.keys().flatten().all(|&joint| joint < self.joints.len()),
            "a joint is missing",
        )?;
        let mut targets = bounds.values().flat_map(|bounds| bounds.morphs.keys());
        let exists = |&(set, target): &(usize, usize)| self.morph_channel(set, target).is_some();
        require(targets.all(exists), "a morph target is missing")?;
        require(self.body.is_in_range(), OUT_OF_RANGE)
    }

    fn check_skin(&self, skin: &Skin) -> Check {
        require(skin.joints.len() <= MAX_JOINTS, "it lists too many joints")?;
        require(skin.joints.len() == skin.inverse_binds.len(), "needs one inverse bind a joint")?;
        require(skin.joints.iter().all(|&joint| joint < self.joints.len()), "a joint is missing")?;
        require(skin.inverse_binds.iter().all(matrix_in_range), OUT_OF_RANGE)
    }
}

impl Body {
    /// Returns the body if it is valid, and otherwise one that is unmeasured.
    pub(crate) fn into_sound(self) -> Self {
        if self.is_in_range() { self } else { Self { is_partial: true, ..Self::default() } }
    }

    fn is_in_range(&self) -> bool {
        let extents = self.joints.values().flat_map(|it| it.morphs.values().chain([&it.extent]));
        extents.map(|extent| extent.radius).all(in_range)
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
