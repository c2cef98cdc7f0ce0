//! Recognising a humanoid: its parts by their [`names`], or else by its [`shape`]; its [`legs`]; and
//! the way it stands, which for a rest pose that is a [`heap`] only its clips can tell.

mod heap;
mod legs;
mod names;
mod shape;

pub(crate) use self::heap::standing_pose;
pub(crate) use self::legs::{Legs, Stance};
pub(crate) use self::names::recognise;
use crate::left_right::Half;

/// A part of the body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Root,
    Hips,
    Spine,
    Neck,
    Head,
    Jaw,
    Eye(Half),
    Clavicle(Half),
    UpperArm(Half),
    LowerArm(Half),
    Hand(Half),
    /// A finger, by side and number. The thumb is 0.
    Finger(Half, usize),
    UpperLeg(Half),
    LowerLeg(Half),
    Foot(Half),
    Toes(Half),
}

pub(crate) const HALVES: [Half; 2] = [Half::Left, Half::Right];
pub(crate) const MIDDLE_FINGER: usize = 2;

/// The first joint that is a part.
pub(crate) fn joint_of(parts: &[Option<Part>], part: Part) -> Option<usize> {
    parts.iter().position(|&other| other == Some(part))
}

/// The left joint and the right one of a part.
pub(crate) fn pair_of(parts: &[Option<Part>], part: fn(Half) -> Part) -> Option<[usize; 2]> {
    Some([joint_of(parts, part(Half::Left))?, joint_of(parts, part(Half::Right))?])
}
