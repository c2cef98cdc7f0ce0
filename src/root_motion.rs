//! The root motion stage: how far each instance's spans carried it.
//!
//! The arithmetic is in `f64`, which glam does without SIMD or platform functions, so that every
//! processor gives the same bits.

use glam::{DQuat, DVec3, Quat, Vec3};
use throng_formats::keys::slerp;

use crate::archive::Keys;
use crate::plan::{Sample, Span, Track};
use crate::playhead::Travel;
use crate::{Archive, Time};

/// How an instance moved in the last step. To follow it, turn first and then move:
///
/// ```
/// # use throng::glam::{Quat, Vec3};
/// # let (motion, mut facing, mut position) = (throng::RootMotion::NONE, Quat::IDENTITY, Vec3::ZERO);
/// facing = (facing * motion.rotation).normalize();
/// position += facing * motion.translation;
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RootMotion {
    /// The turn, to multiply on the right.
    pub rotation: Quat,
    /// The displacement (not a velocity), in the crowd's [`RootSpace`].
    pub translation: Vec3,
    /// The growth, to add to the scale.
    pub scale: Vec3,
}

impl RootMotion {
    /// Standing still.
    pub const NONE: Self =
        Self { rotation: Quat::IDENTITY, translation: Vec3::ZERO, scale: Vec3::ZERO };
}

/// Where the clips now playing have the root, relative to rest. It is their blend, not a running
/// sum of motion, so it goes back when a clip loops.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RootPose {
    /// The turn from rest.
    pub rotation: Quat,
    /// The displacement from rest, in the character's frame at rest.
    pub translation: Vec3,
    /// The scale, as a factor.
    pub scale: Vec3,
}

/// The axes that [`RootMotion::translation`] is along.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RootSpace {
    /// The root's own, after it has turned. Clips that face different ways then blend correctly.
    #[default]
    Local,
    /// The clip's, however the root has turned within it.
    Clip,
}

/// A difference in the root's transform: from rest, or over some travel.
#[derive(Clone, Copy)]
struct Change {
    rotation: DQuat,
    translation: DVec3,
    scale: DVec3,
}

impl Change {
    const NONE: Self =
        Self { rotation: DQuat::IDENTITY, translation: DVec3::ZERO, scale: DVec3::ZERO };

    fn then(self, next: Self) -> Self {
        Self {
            rotation: self.rotation * next.rotation,
            translation: self.translation + next.translation,
            scale: self.scale + next.scale,
        }
    }

    /// By doubling, so that a step of hours takes no longer than any other.
    fn repeated(mut self, mut times: u64) -> Self {
        let mut total = Self::NONE;
        while times > 0 {
            if times % 2 == 1 {
                total = total.then(self);
            }
            self = self.then(self);
            self.rotation = self.rotation.normalize();
            times /= 2;
        }
        total
    }

    /// A weighted sum, in which any weight short of one stands still.
    fn blend(changes: impl Iterator<Item = (Self, f32)>) -> Self {
        let mut sum = Self { rotation: DQuat::IDENTITY * 0.0, ..Self::NONE };
        let add = |sum: DQuat, rotation: DQuat, weight: f64| {
            sum + rotation * if sum.dot(rotation) < 0.0 { -weight } else { weight }
        };
        let mut left = 1.0;
        for (change, weight) in changes {
            let weight = f64::from(weight);
            sum.rotation = add(sum.rotation, change.rotation, weight);
            sum.translation += change.translation * weight;
            sum.scale += change.scale * weight;
            left -= weight;
        }
        Self { rotation: add(sum.rotation, DQuat::IDENTITY, left.max(0.0)).normalize(), ..sum }
    }
}

/// The blend of what one instance's spans covered.
#[inline]
pub(crate) fn over_spans(archive: &Archive, spans: &[Span], space: RootSpace) -> RootMotion {
    let mut changes = spans
        .iter()
        .filter_map(|span| match span.track {
            Track::Clip(clip) if archive.stored_clip(clip).shape.root != [false; 3] => {
                Some((over_travel(&archive.keys().of(clip), &span.travel, space), span.weight))
            }
            _ => None,
        })
        .peekable();
    if changes.peek().is_none() {
        return RootMotion::NONE;
    }
    let Change { rotation, translation, scale } = Change::blend(changes);
    RootMotion {
        rotation: rotation.as_quat(),
        translation: translation.as_vec3(),
        scale: scale.as_vec3(),
    }
}

/// The blend of where one instance's samples have the root.
pub(crate) fn at_samples(archive: &Archive, samples: &[Sample]) -> RootPose {
    let changes = samples
        .iter()
        .map(|sample| (from_rest(&archive.keys().of(sample.clip), sample.time), sample.weight));
    let Change { rotation, translation, scale } = Change::blend(changes);
    RootPose {
        rotation: rotation.as_quat(),
        translation: translation.as_vec3(),
        scale: (scale + 1.0).as_vec3(),
    }
}

/// The sum of the legs between the loop's seams.
fn over_travel(keys: &Keys<'_>, travel: &Travel, space: RootSpace) -> Change {
    let leg = |index| {
        let leg = travel.leg(index);
        let (from, to) = (
            from_rest(keys, Time::from_units(leg.from)),
            from_rest(keys, Time::from_units(leg.to)),
        );
        let moved = to.translation - from.translation;
        Change {
            rotation: from.rotation.conjugate() * to.rotation,
            translation: match space {
                RootSpace::Local => to.rotation.conjugate() * moved,
                RootSpace::Clip => moved,
            },
            scale: to.scale - from.scale,
        }
    };
    match travel.wraps {
        0 => leg(0),
        1 => leg(0).then(leg(1)),
        wraps => {
            let (whole, odd) = (wraps - 1, leg(1));
            let middle = odd.then(leg(2)).repeated(whole / 2).then(odd.repeated(whole % 2));
            leg(0).then(middle).then(leg(wraps))
        }
    }
}

fn from_rest(keys: &Keys<'_>, time: Time) -> Change {
    let (cursor, root) = (keys.seek(time), keys.root());
    let [first, second] = cursor.frames;
    let lerp = |track: &[[f32; 3]]| {
        let (from, to) =
            (Vec3::from(*track.get(first)?).as_dvec3(), Vec3::from(*track.get(second)?).as_dvec3());
        Some(from + (to - from) * f64::from(cursor.fraction))
    };
    let turn = |track: &[[f32; 4]]| {
        let key = |frame: usize| Some(DQuat::from_array(track.get(frame)?.map(f64::from)));
        Some(slerp(key(first)?, key(second)?, cursor.fraction))
    };
    Change {
        rotation: turn(root.rotations).unwrap_or(DQuat::IDENTITY),
        translation: lerp(root.translations).unwrap_or(DVec3::ZERO),
        scale: lerp(root.scales).map_or(DVec3::ZERO, |scale| scale - 1.0),
    }
}
