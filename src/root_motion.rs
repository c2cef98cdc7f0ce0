//! The root motion stage: how far each instance's intervals carried it.
//!
//! Rotations are in `f64`, which glam does without SIMD or platform functions, so that every
//! processor gives the same bits.

use glam::{Affine3A, DQuat, DVec3, Quat, Vec3, Vec3A};
use throng_formats::Time;
use throng_formats::keys::slerp;

use crate::archive::{Archive, Cursor, Keys, Track};
use crate::plan::{Interval, Layering, Listing, Masks, Motion, Slide};
use crate::save::tags;
use crate::time::Sweep;
use crate::variety::Variety;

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

    /// The turn and then the move, to multiply a transform by on the right. It has no growth, and
    /// is for the two local [spaces](RootSpace).
    ///
    /// ```
    /// # use throng::glam::{Affine3A, Quat, Vec3};
    /// # let (mut motion, mut body) = (throng::RootMotion::NONE, Affine3A::IDENTITY);
    /// (motion.rotation, motion.translation) = (Quat::from_rotation_y(90_f32.to_radians()), Vec3::Z);
    /// body *= motion.to_affine();
    /// assert!(Vec3::from(body.translation).abs_diff_eq(Vec3::X, 1e-6));
    /// ```
    pub fn to_affine(&self) -> Affine3A {
        Affine3A::from_rotation_translation(self.rotation, self.rotation * self.translation)
    }

    /// This motion and then the `next`.
    pub(crate) fn then(self, next: Self, space: RootSpace) -> Self {
        Change::from(self).then(next.into(), space).into()
    }
}

/// Mirrors a slot's turn and move if the slot is mirrored, and scales the move with its legs.
#[inline]
pub(crate) fn vary(rotation: &mut Quat, translation: &mut Vec3, variety: &Variety, slot: usize) {
    if let Some(mirror) = variety.mirror().filter(|_| variety.is_mirrored(slot)) {
        // Subtracting from zero keeps −0 out of a root that is standing still.
        let (across, mut axis) = (usize::from(mirror.across), Vec3::ZERO - rotation.xyz());
        axis[across] = rotation.xyz()[across];
        *rotation = Quat::from_vec4(axis.extend(rotation.w));
        translation[across] = 0.0 - translation[across];
    }
    for (_, factor) in variety.proportions().filter(|(proportion, _)| proportion.scales_root_motion)
    {
        *translation *= factor(slot);
    }
}

/// Where the clips now playing have the root, relative to their starts. It is their blend, not a running
/// sum of motion, so it goes back when a clip loops.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RootPose {
    /// The turn.
    pub rotation: Quat,
    /// The displacement, in the character's frame before that turn.
    pub translation: Vec3,
    /// The scale, as a factor.
    pub scale: Vec3,
}

/// The axes that [`RootMotion::translation`] is along.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RootSpace {
    /// The root's own axes, as Godot computes them; scenes imported from it start in this space.
    /// A step that crosses the seam of a loop that turns adds the pieces on either side without
    /// turning the earlier one, so the path depends on the step size.
    Local,
    /// The root's own axes, after the step's whole turn. A path is the same at any step size, and clips
    /// that face different ways blend correctly.
    #[default]
    LocalExact,
    /// The clip's axes, however the root has turned within it.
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

    fn then(self, next: Self, space: RootSpace) -> Self {
        let earlier = if space == RootSpace::LocalExact {
            next.rotation.conjugate() * self.translation
        } else {
            self.translation
        };
        Self {
            rotation: self.rotation * next.rotation,
            translation: earlier + next.translation,
            scale: self.scale + next.scale,
        }
    }

    /// Repeats the change by doubling, so that a step of hours takes no longer than any other.
    fn repeated(mut self, mut times: u64, space: RootSpace) -> Self {
        let mut total = Self::NONE;
        while times > 0 {
            if times % 2 == 1 {
                total = total.then(self, space);
            }
            self = self.then(self, space);
            self.rotation = self.rotation.normalize();
            times /= 2;
        }
        total
    }
}

impl From<RootMotion> for Change {
    fn from(RootMotion { rotation, translation, scale }: RootMotion) -> Self {
        Self {
            rotation: rotation.as_dquat(),
            translation: translation.as_dvec3(),
            scale: scale.as_dvec3(),
        }
    }
}

impl From<Change> for RootMotion {
    fn from(Change { rotation, translation, scale }: Change) -> Self {
        Self {
            rotation: rotation.as_quat(),
            translation: translation.as_vec3(),
            scale: scale.as_vec3(),
        }
    }
}

/// A weighted sum of changes, in which any weight short of one stands still. The rotations of
/// additive changes follow it, one by one.
struct Blend<'a> {
    archive: &'a Archive,
    masks: &'a Masks,
    sum: Change,
    total: f64,
    added: DQuat,
}

impl<'a> Blend<'a> {
    #[inline]
    fn new(archive: &'a Archive, masks: &'a Masks) -> Self {
        let sum = Change { rotation: DQuat::IDENTITY * 0.0, ..Change::NONE };
        Self { archive, masks, sum, total: 0.0, added: DQuat::IDENTITY }
    }

    #[inline]
    fn join(&mut self, change: Change, weight: f32, layering: Layering) {
        let (classes, root) =
            (&self.archive.contents().filters.joints, self.archive.skeleton().root_motion);
        let factor =
            root.map_or(1.0, |root| self.masks.factor(layering.mask, classes, root.joint as usize));
        let weight = f64::from(weight * factor);
        self.sum.translation += change.translation * weight;
        self.sum.scale += change.scale * weight;
        if layering.adds() {
            let turn = change.rotation * 1.0_f64.copysign(change.rotation.w);
            let part = (turn.xyz() * weight).extend(1.0 + (turn.w - 1.0) * weight.abs());
            self.added = (self.added * DQuat::from_vec4(part)).normalize();
        } else {
            self.turn(change.rotation, weight);
        }
    }

    #[inline]
    fn turn(&mut self, rotation: DQuat, weight: f64) {
        let is_opposite = (self.sum.rotation.dot(rotation) < 0.0) != (self.total < 0.0);
        self.sum.rotation += rotation * if is_opposite { -weight } else { weight };
        self.total += weight;
    }

    #[inline]
    fn finish(mut self) -> Change {
        self.turn(DQuat::IDENTITY, (1.0 - self.total).max(0.0));
        let turn = self.sum.rotation * self.added;
        // Most steps only move the root.
        let rotation = if turn.xyz() == DVec3::ZERO { DQuat::IDENTITY } else { turn.normalize() };
        Change { rotation, ..self.sum }
    }
}

/// Adds the blend of what one instance's intervals covered to the `motion` that it has so far.
#[inline]
pub(crate) fn add_intervals(
    motion: &mut RootMotion,
    archive: &Archive,
    intervals: &[Interval],
    masks: &Masks,
    space: RootSpace,
) {
    let mut blend = None;
    for interval in intervals {
        if let (Track::Clip(clip), Motion::Played { .. }) = (interval.track, interval.motion)
            && !interval.is_for_events
            && archive.stored_clip(clip).has_root_motion()
            && !interval.sweep.is_slide_of(archive.stored_clip(clip))
        {
            let change = over_travel(&archive.keys().of(clip), &interval.sweep, space);
            blend.get_or_insert_with(|| Blend::new(archive, masks)).join(
                change,
                interval.weight,
                interval.layering,
            );
        }
    }
    let Some(mut change) = blend.map(Blend::finish) else { return };
    if *motion != RootMotion::NONE {
        change = Change::from(*motion).then(change, space);
    }
    *motion = change.into();
}

/// Adds each slide to the `motions` of a run of slots that starts at `first_slot`.
#[inline(always)]
pub(crate) fn add_slides(
    motions: &mut [RootMotion],
    first_slot: usize,
    archive: &Archive,
    slides: &[Slide],
    masks: &Masks,
) {
    let (store, classes) = (archive.keys(), &archive.contents().filters.joints);
    let root = archive.skeleton().root_motion.map_or(0, |root| root.joint as usize);
    for &Slide { slot, clip, times: [from, to], weight, mask } in slides {
        let keys = store.of(clip);
        let (from, to) = (slid_to(&keys, from), slid_to(&keys, to));
        let moved =
            ((to.0 - from.0) + (to.1 - from.1)) * (weight * masks.factor(mask, classes, root));
        motions[slot as usize - first_slot].translation += Vec3::from(moved);
    }
}

/// The root at a time, as a key and an offset from it. Kept apart, they lose no precision far
/// from rest.
#[inline(always)]
fn slid_to(keys: &Keys<'_>, time: i64) -> (Vec3A, Vec3A) {
    let Cursor { frames, fraction } = keys.seek(Time::from_units(time));
    let (key, next) = (keys.root_translation(frames[0]), keys.root_translation(frames[1]));
    (key, (next - key) * fraction)
}

/// The blend of where one instance's samples have the root.
pub(crate) fn at_samples(archive: &Archive, samples: &Listing, index: usize) -> RootPose {
    let mut blend = Blend::new(archive, &samples.masks);
    for sample in samples.of(index) {
        blend.join(
            from_rest(&archive.keys().of(sample.clip), sample.time),
            sample.weight,
            sample.layering,
        );
    }
    let Change { rotation, translation, scale } = blend.finish();
    RootPose {
        rotation: rotation.as_quat(),
        translation: translation.as_vec3(),
        scale: (scale + 1.0).as_vec3(),
    }
}

/// How a clip moves one slot's root over a sweep, at full weight and in [`RootSpace::LocalExact`].
pub(crate) fn of_clip(
    archive: &Archive,
    clip: u32,
    sweep: &Sweep,
    variety: &Variety,
    slot: usize,
) -> RootMotion {
    let mut motion =
        RootMotion::from(over_travel(&archive.keys().of(clip), sweep, RootSpace::LocalExact));
    vary(&mut motion.rotation, &mut motion.translation, variety, slot);
    motion
}

/// How a clip has turned one slot's root at a time, and where it has it, in the clip's axes.
pub(crate) fn at_time(
    archive: &Archive,
    clip: u32,
    time: i64,
    variety: &Variety,
    slot: usize,
) -> (Quat, Vec3) {
    let root = from_rest(&archive.keys().of(clip), Time::from_units(time));
    let (mut rotation, mut translation) = (root.rotation.as_quat(), root.translation.as_vec3());
    vary(&mut rotation, &mut translation, variety, slot);
    (rotation, translation)
}

/// The sum of the legs between the loop's seams.
fn over_travel(keys: &Keys<'_>, sweep: &Sweep, space: RootSpace) -> Change {
    let leg = |index| {
        let leg = sweep.leg(index);
        let (from, to) = (
            from_rest(keys, Time::from_units(leg.from)),
            from_rest(keys, Time::from_units(leg.to)),
        );
        let moved = to.translation - from.translation;
        Change {
            rotation: from.rotation.conjugate() * to.rotation,
            translation: match space {
                RootSpace::Local | RootSpace::LocalExact => to.rotation.conjugate() * moved,
                RootSpace::Clip => moved,
            },
            scale: to.scale - from.scale,
        }
    };
    match sweep.wraps {
        0 => leg(0),
        1 => leg(0).then(leg(1), space),
        wraps => {
            let (whole, odd) = (wraps - 1, leg(1));
            let pairs = odd.then(leg(2), space).repeated(whole / 2, space);
            [pairs, odd.repeated(whole % 2, space), leg(wraps)]
                .into_iter()
                .fold(leg(0), |total, next| total.then(next, space))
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

tags! {
    RootSpace: Self::Local, Self::LocalExact, Self::Clip;
}
