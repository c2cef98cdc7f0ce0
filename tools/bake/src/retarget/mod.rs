//! Moving clips onto a rig with other names, proportions and rest pose.
//!
//! [`pairing`] gives joints of the rig a leader in the source, [`space`] compares the two bodies,
//! [`alignment`] makes up for their rest poses, and [`transfer`] then converts any pose.

mod alignment;
mod humanoid;
mod legs;
mod pairing;
mod posture;
mod resample;
mod space;
mod transfer;

use std::collections::BTreeMap;

use glam::DVec3;
use rayon::prelude::*;

use self::humanoid::{Part, recognise};
use self::pairing::Pairing;
use self::transfer::Transfer;
use crate::model::{Model, Track, Transform};
use crate::{Diagnostic, Error, Time};

/// A scale within this share of its rest is an exporter's rounding.
const SCALE_NOISE: f64 = 1e-3;

/// The settings for moving one model's clips onto another's rig.
///
/// Humanoids with any of the common namings need none. Other joints are paired by name.
///
/// ```no_run
/// use throng_bake::{Retarget, import};
///
/// let (mut hero, capture) = (import(&["hero.glb"])?.model, import(&["walk.glb"])?.model);
/// let moved = Retarget::new().follow("cape_01", "Cloak").apply(&capture, &hero)?;
/// hero.clips.extend(moved.model.clips);
/// # Ok::<(), throng_bake::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Retarget {
    chosen: Vec<(String, Option<String>)>,
    neutral_time: Option<Time>,
    /// The source's, and the rig's.
    humanoids: [BTreeMap<String, String>; 2],
}

/// What [`Retarget::apply`] made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Retargeted {
    /// The rig's joints and skins, with the source's clips and morph sets.
    pub model: Model,
    /// For each joint of the rig, the index of the source's joint that it follows.
    pub leaders: Vec<Option<usize>>,
    /// What distances were multiplied by: for humanoids, the ratio of the legs' lengths.
    pub scale: f64,
    /// What could not be carried over.
    pub warnings: Vec<Diagnostic>,
}

impl Retarget {
    /// Pairs every joint automatically, and compares the two rest poses.
    pub fn new() -> Self {
        Self::default()
    }

    /// Has a joint of the rig follow this joint of the source.
    pub fn follow(mut self, joint: impl Into<String>, leader: impl Into<String>) -> Self {
        self.chosen.push((joint.into(), Some(leader.into())));
        self
    }

    /// Leaves a joint of the rig at rest.
    pub fn ignore(mut self, joint: impl Into<String>) -> Self {
        self.chosen.push((joint.into(), None));
        self
    }

    /// Says which joints are which human bones, as [`Imported::humanoid`](crate::Imported::humanoid)
    /// does for a VRM file. Where a table is empty, the joints' own names are read.
    pub fn humanoids(
        mut self,
        source: &BTreeMap<String, String>,
        rig: &BTreeMap<String, String>,
    ) -> Self {
        self.humanoids = [source.clone(), rig.clone()];
        self
    }

    /// Uses this moment of the source's first clip in place of a rest pose that does not stand
    /// upright.
    pub fn neutral_at(mut self, time: Time) -> Self {
        self.neutral_time = Some(time);
        self
    }

    /// Converts the clips of `source` in parallel, on the current rayon pool.
    ///
    /// # Errors
    /// If either model is unsound, a setting names what is not there, or no joints pair up.
    pub fn apply(&self, source: &Model, rig: &Model) -> Result<Retargeted, Error> {
        source.check()?;
        Error::check(rig.rig_problems())?;
        let parts = [recognise(source, &self.humanoids[0]), recognise(rig, &self.humanoids[1])];
        let pairing = Pairing::new(source, rig, parts, &self.chosen_indices(source, rig)?);
        if pairing.pairs().next().is_none() {
            let cause = "no joint matches one of the rig's, by name or as part of a humanoid: say \
                         which follows which";
            return Err(Diagnostic::new("", cause).into());
        }

        let transfer = Transfer::new(source, self.neutral_pose(source)?, rig, &pairing);
        let clips = source.clips.par_iter();
        let model = Model {
            joints: rig.joints.clone(),
            skins: rig.skins.clone(),
            morph_sets: source.morph_sets.clone(),
            clips: clips
                .map(|clip| resample::resample(source, clip, &pairing, &transfer))
                .collect(),
        };
        let warnings =
            self.unled_parts(rig, &pairing).into_iter().chain(lost_scale(source)).collect();
        Ok(Retargeted { model, leaders: pairing.leaders, scale: transfer.space.scale, warnings })
    }

    fn chosen_indices(
        &self,
        source: &Model,
        rig: &Model,
    ) -> Result<Vec<(usize, Option<usize>)>, Error> {
        let mut problems = Vec::new();
        let mut find = |model: &Model, whose: &str, name: &str| {
            let found = model.find_joint(name);
            found.map_err(|cause| problems.push(Diagnostic::new(whose, cause))).ok()
        };
        let chosen = self.chosen.iter().filter_map(|(joint, leader)| {
            let leader = leader.as_ref().and_then(|leader| find(source, "in the source", leader));
            Some((find(rig, "in the rig", joint)?, leader))
        });
        let chosen = chosen.collect();
        Error::check(problems).map(|()| chosen)
    }

    fn neutral_pose(&self, source: &Model) -> Result<Vec<Transform>, Diagnostic> {
        let Some(time) = self.neutral_time else { return Ok(source.rest_pose().joints) };
        let clip = source.clips.first().filter(|clip| (Time::ZERO..=clip.length).contains(&time));
        let outside = || {
            Diagnostic::new(
                "the neutral pose",
                format!("{time:?} is outside the source's first clip"),
            )
        };
        Ok(source.sample(clip.ok_or_else(outside)?, time).joints)
    }

    /// A body can do without fingers or clavicles, but a stiff limb is a mistake.
    fn unled_parts(&self, rig: &Model, pairing: &Pairing) -> Option<Diagnostic> {
        use Part::{Foot, Head, Hips, LowerArm, LowerLeg, UpperArm, UpperLeg};
        let joints = rig.joints.iter().zip(&pairing.parts).zip(&pairing.leaders);
        let unled: Vec<&String> = joints
            .filter(|&((_, part), leader)| {
                let main = matches!(
                    part,
                    Some(
                        Hips | Head
                            | UpperArm(_)
                            | LowerArm(_)
                            | UpperLeg(_)
                            | LowerLeg(_)
                            | Foot(_)
                    )
                );
                main && leader.is_none()
            })
            .map(|((joint, _), _)| &joint.name)
            .filter(|&name| self.chosen.iter().all(|(chosen, _)| chosen != name))
            .collect();
        let cause = format!("nothing in the source was found for {unled:?}, which stay at rest");
        (!unled.is_empty()).then(|| Diagnostic::new("", cause))
    }
}

fn lost_scale(source: &Model) -> Option<Diagnostic> {
    let differs = |key: DVec3, rest: DVec3| key.distance(rest) > SCALE_NOISE * rest.length();
    source.clips.iter().find_map(|clip| {
        clip.tracks.iter().find_map(|track| {
            let Track::Scale(joint, curve) = track else { return None };
            let joint = &source.joints[*joint];
            curve.keys.iter().any(|key| differs(key.1, joint.rest.scale)).then(|| {
                let cause = format!("it scales {:?}, and scale is not retargeted", joint.name);
                Diagnostic::in_clip(clip, cause)
            })
        })
    })
}
