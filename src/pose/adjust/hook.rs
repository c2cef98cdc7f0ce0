//! The game's own changes to local poses, between the blend and the hierarchy.

use std::fmt;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, DQuat, Mat4, Quat, Vec3};
use throng_formats::skeleton::{Joint, Matrix3x4};

use super::as_stored;
use super::geometry::{Frame, Vector};
use super::locals::Locals;
use crate::jobs::Share;
use crate::pose::hierarchy::JointTransform;
use crate::pose::program::{lead_in, rows_of};
use crate::simd::{Lanes, MAX_LANES};

/// A game's own step of the pose pass, such as springs for a tail. It runs after IK and before the
/// hierarchy, for up to 16 instances at a time and on several threads at once. See
/// [`Posing::with_hook`](crate::Posing::with_hook).
///
/// ```
/// use throng::glam::{Quat, Vec3};
/// use throng::{LocalPoses, PoseHook};
///
/// /// Tips a joint away from the way that it is moving.
/// struct Drag(usize);
///
/// impl PoseHook for Drag {
///     /// Where the joint was.
///     type State = Vec3;
///
///     fn adjust(&self, poses: &mut LocalPoses<'_>, states: &mut [Vec3]) {
///         let turns = poses.in_model(self.0).zip(states).map(|(joint, was)| {
///             let moved = Vec3::from(joint.translation) - std::mem::replace(was, joint.translation.into());
///             Quat::from_scaled_axis(moved.cross(Vec3::Y))
///         });
///         poses.turn(self.0, turns);
///     }
/// }
/// ```
#[doc(alias = "post_process", alias = "secondary_motion")]
pub trait PoseHook: Sync {
    /// What it keeps for each instance, which may be `()`.
    type State: Pod;

    /// Changes some instances' poses. `states` has one entry for each.
    fn adjust(&self, poses: &mut LocalPoses<'_>, states: &mut [Self::State]);
}

/// The poses that a [`PoseHook`] has in hand. Each call is for one joint in all of them, in the order of
/// their [`slots`](Self::slots). A change that is not finite is passed over.
///
/// # Panics
/// Every method that takes a joint panics if the archive has none with that index.
pub struct LocalPoses<'a> {
    slots: &'a [usize],
    lanes: &'a mut dyn AnyLanes,
}

type PerLane<T> = [T; MAX_LANES];

impl LocalPoses<'_> {
    /// The instances' slots.
    pub fn slots(&self) -> &[usize] {
        self.slots
    }

    /// A joint's transform in model space, as [`Palette::model_space`](crate::Palette::model_space) would
    /// give it now.
    pub fn in_model(&self, joint: usize) -> impl ExactSizeIterator<Item = Affine3A> + use<> {
        self.lanes.transforms(joint, false).into_iter().take(self.slots.len())
    }

    /// A joint's transform relative to its parent, as [`Palette::local_space`](crate::Palette::local_space)
    /// would give it now.
    pub fn local(&self, joint: usize) -> impl ExactSizeIterator<Item = Affine3A> + use<> {
        self.lanes.transforms(joint, true).into_iter().take(self.slots.len())
    }

    /// Turns a joint about its own origin, and all below it with it. The rotations are in model space.
    pub fn turn(&mut self, joint: usize, by: impl IntoIterator<Item = Quat>) {
        self.lanes
            .turn(joint, &rows(by.into_iter().take(self.slots.len()).map(|it| it.to_array())));
    }

    /// Moves a joint, and all below it with it. The distances are in model space.
    pub fn shift(&mut self, joint: usize, by: impl IntoIterator<Item = Vec3>) {
        self.lanes
            .shift(joint, &rows(by.into_iter().take(self.slots.len()).map(|it| it.to_array())));
    }

    /// Sets a joint's [`local`](Self::local) transform, one instance at a time. Shear is lost.
    pub fn set_local(&mut self, joint: usize, to: impl IntoIterator<Item = Affine3A>) {
        (0..self.slots.len())
            .zip(to)
            .for_each(|(lane, transform)| self.lanes.set(joint, lane, transform));
    }
}

impl fmt::Debug for LocalPoses<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LocalPoses").field("slots", &self.slots).finish_non_exhaustive()
    }
}

/// A row for each number, with zeros in the spare lanes.
fn rows<const N: usize>(lanes: impl Iterator<Item = [f32; N]>) -> [PerLane<f32>; N] {
    let mut rows = [[0.0; MAX_LANES]; N];
    for (lane, numbers) in lanes.enumerate() {
        rows.iter_mut().zip(numbers).for_each(|(row, number)| row[lane] = number);
    }
    rows
}

/// [`Locals`] of any backend.
trait AnyLanes {
    fn transforms(&self, joint: usize, is_local: bool) -> PerLane<Affine3A>;
    fn turn(&mut self, joint: usize, by: &[PerLane<f32>; 4]);
    fn shift(&mut self, joint: usize, by: &[PerLane<f32>; 3]);
    fn set(&mut self, joint: usize, lane: usize, to: Affine3A);
}

#[inline(always)]
fn vectors<V: Lanes, const N: usize>(rows: &[PerLane<f32>; N]) -> [V; N] {
    let mut vectors = [V::zeroed(); N];
    for (vector, row) in vectors.iter_mut().zip(rows) {
        bytemuck::cast_slice_mut(std::slice::from_mut(vector)).copy_from_slice(&row[..V::LANES]);
    }
    vectors
}

impl<V: Lanes> AnyLanes for Locals<'_, '_, V> {
    fn transforms(&self, joint: usize, is_local: bool) -> PerLane<Affine3A> {
        let Joint { turn, .. } = self.joints[joint];
        let back = rows_of(Mat4::from_quat(DQuat::from_array(turn).conjugate().as_quat()));
        let lead = is_local.then(|| rows_of(lead_in(self.joints, joint).as_affine3a().into()));
        let placed = V::out_of_line(
            #[inline(always)]
            || {
                let pivot = match &lead {
                    Some(lead) => Matrix3x4::concatenate(
                        &lead.bind(&Matrix3x4::identity()),
                        &Frame::at(self.translation(joint as u32)).0,
                    ),
                    None => self.pivot_of(joint).0,
                };
                back.bind(&Matrix3x4::concatenate(&pivot, &self.rotation_and_scale(joint as u32).0))
            },
        );
        let numbers: &[f32] = bytemuck::cast_slice(&placed);
        let number = |lane: usize, index: usize| {
            numbers[(index % 3 * 4 + index / 3) * V::LANES + lane % V::LANES]
        };
        std::array::from_fn(|lane| {
            Affine3A::from_cols_array(&std::array::from_fn(|index| number(lane, index)))
        })
    }

    fn turn(&mut self, joint: usize, by: &[PerLane<f32>; 4]) {
        V::out_of_line(
            #[inline(always)]
            || {
                let [x, y, z, w] = vectors::<V, 4>(by);
                let local = self.pivot_of(joint).local_inverse([x, y, z, V::zeroed() - w]);
                Locals::turn(self, joint as u32, local, Vector([x, y, z]).dot(Vector([x, y, z])));
            },
        );
    }

    fn shift(&mut self, joint: usize, by: &[PerLane<f32>; 3]) {
        V::out_of_line(
            #[inline(always)]
            || {
                let local = self.pivot_of(joint).local_direction(Vector(vectors::<V, 3>(by)));
                Locals::shift(self, joint as u32, local);
            },
        );
    }

    fn set(&mut self, joint: usize, lane: usize, to: Affine3A) {
        if let Ok(local) = as_stored(self.joints, joint, to) {
            self.blend(joint as u32, lane, &local, 1.0);
        }
    }
}

/// A [`PoseHook`] without the type of its state.
trait AnyHook: Sync {
    fn adjust_slots(&self, poses: &mut LocalPoses<'_>, states: &mut Share<'_, u8>);
}

impl<H: PoseHook> AnyHook for H {
    fn adjust_slots(&self, poses: &mut LocalPoses<'_>, states: &mut Share<'_, u8>) {
        let (slots, size, mut own) =
            (poses.slots, size_of::<H::State>(), [H::State::zeroed(); MAX_LANES]);
        for (own, slot) in own.iter_mut().zip(slots) {
            bytemuck::bytes_of_mut(own)
                .copy_from_slice(states.range_mut(slot * size..(slot + 1) * size));
        }
        self.adjust(poses, &mut own[..slots.len()]);
        for (own, slot) in own.iter().zip(slots) {
            states
                .range_mut(slot * size..(slot + 1) * size)
                .copy_from_slice(bytemuck::bytes_of(own));
        }
    }
}

/// A hook with the states of all the slots.
pub(crate) struct Hook<'a> {
    hook: &'a dyn AnyHook,
    states: &'a mut [u8],
    /// The bytes of one state.
    size: usize,
}

/// A hook with the states of one job's slots.
pub(crate) struct HookShare<'a> {
    hook: &'a dyn AnyHook,
    states: Share<'a, u8>,
    size: usize,
}

impl<'a> Hook<'a> {
    pub(crate) fn new<H: PoseHook>(hook: &'a H, states: &'a mut [H::State]) -> Self {
        Self { hook, states: bytemuck::cast_slice_mut(states), size: size_of::<H::State>() }
    }

    /// How many slots have a state.
    pub(crate) fn slots(&self) -> usize {
        self.states.len().checked_div(self.size).unwrap_or(usize::MAX)
    }

    pub(crate) fn share(&mut self) -> HookShare<'_> {
        HookShare { hook: self.hook, states: Share::new(self.states), size: self.size }
    }
}

impl fmt::Debug for Hook<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hook").finish_non_exhaustive()
    }
}

impl HookShare<'_> {
    pub(crate) fn split_before(&mut self, slot: usize) -> Self {
        Self { states: self.states.split_before(slot.saturating_mul(self.size)), ..*self }
    }

    #[inline(always)]
    pub(in crate::pose) fn run<V: Lanes>(&mut self, slots: &[usize], pose: &mut Locals<'_, '_, V>) {
        self.hook.adjust_slots(&mut LocalPoses { slots, lanes: pose }, &mut self.states);
    }
}
