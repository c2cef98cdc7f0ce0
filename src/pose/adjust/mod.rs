//! What the game does to poses after they are blended: [mirroring and proportions](vary), overrides of
//! joints, and then IK.

mod geometry;
mod ik;
mod locals;
mod solve;
mod vary;

use std::collections::HashMap;
use std::marker::PhantomData;

use glam::{Affine3A, DAffine3, DQuat, DVec3, Vec3};
use throng_formats::skeleton::Joint;

use self::geometry::{Vector, least};
pub use self::ik::{Ik, IkTarget};
use self::ik::{IkSettings, Solver};
use self::locals::Trs;
pub(super) use self::locals::{LOCAL_FLOATS, Locals, with_all_channels};
use self::solve::{Goal, last};

use super::program::lead_in;
use crate::archive::Archive;
use crate::batch::bits;
use crate::error::{Error, Result};
use crate::ids::{Instance, typed_id};
use crate::reserve::{Reserved, reserve};
use crate::save::Losses;
use crate::simd::Lanes;
use crate::slots::Slots;

/// A target beyond this is brought in to it, so that its square is finite in any units.
const FAR_AWAY: f32 = 1e9;

/// One of a crowd's [`Ik`]s. Another crowd accepts it only if that has the same IK at the same place
/// in its list.
#[derive(Clone, Copy, Debug)]
pub struct IkId<T> {
    index: u32,
    tag: u32,
    target: PhantomData<T>,
}

typed_id!(IkId: index, tag);

/// An [`Ik`] and its columns.
struct Constraint {
    settings: IkSettings,
    /// A hash of the settings that it was added with.
    tag: u32,
    /// `None` once a reload has taken its joints away, or put them out of order.
    solver: Option<Solver>,
    /// How many numbers a target has.
    width: usize,
    targets: Vec<f32>,
    weights: Vec<f32>,
}

#[derive(Clone, Copy)]
struct Override {
    joint: u32,
    weight: f32,
    local: Trs,
    /// The transform as the game gave it. A reload works `local` out again from this.
    transform: Affine3A,
}

/// The IKs and joint overrides of a crowd. They take no memory until there are some.
#[derive(Default)]
pub(crate) struct Adjustments {
    constraints: Vec<Constraint>,
    /// The overrides of each slot. It is empty until any slot has some.
    overrides: Vec<Vec<Override>>,
    /// Lists that instances have finished with.
    spare: Vec<Vec<Override>>,
    /// During a restore, the instances that there were before it.
    owners: Vec<Instance>,
}

impl Adjustments {
    pub(crate) fn is_empty(&self) -> bool {
        self.constraints.is_empty() && self.overrides.is_empty()
    }

    /// Readies a slot, out of so many `slots`, for a new instance.
    pub(crate) fn spawn(&mut self, slot: usize, slots: usize) {
        self.resize(slots);
        self.clear(slot);
    }

    /// Takes away a slot's overrides and IK weights.
    pub(crate) fn clear(&mut self, slot: usize) {
        self.constraints.iter_mut().for_each(|constraint| constraint.weights[slot] = 0.0);
        self.replace_overrides(slot, Vec::new());
    }

    /// Notes who the adjustments belong to.
    pub(crate) fn before_restore(&mut self, slots: &Slots) {
        self.owners.clear();
        if !self.is_empty() {
            self.owners.extend(slots.instances());
        }
    }

    /// Fits the columns to the crowd, and clears the slots that now have another instance.
    pub(crate) fn after_restore(&mut self, slots: &Slots) {
        self.resize(slots.slot_count());
        let mut owners = std::mem::take(&mut self.owners);
        let mut rest = owners.drain(..).peekable();
        for instance in slots.instances().take(if self.is_empty() { 0 } else { usize::MAX }) {
            while rest.next_if(|&owner| owner < instance).is_some() {}
            if rest.peek() != Some(&instance) {
                self.clear(instance.slot());
            }
        }
        drop(rest);
        self.owners = owners;
    }

    pub(crate) fn bytes_per_slot(&self) -> usize {
        let numbers: usize = self.constraints.iter().map(|constraint| constraint.width + 1).sum();
        let lists = usize::from(!self.overrides.is_empty());
        numbers * size_of::<f32>() + lists * size_of::<Vec<Override>>()
    }

    pub(crate) fn reserve_slots(&mut self, slots: usize) -> Reserved {
        for Constraint { width, targets, weights, .. } in &mut self.constraints {
            reserve(targets, slots * *width)?;
            reserve(weights, slots)?;
        }
        if self.overrides.is_empty() { Ok(()) } else { reserve(&mut self.overrides, slots) }
    }

    fn resize(&mut self, slots: usize) {
        for Constraint { width, targets, weights, .. } in &mut self.constraints {
            targets.resize(slots * *width, 0.0);
            weights.resize(slots, 0.0);
        }
        if !self.overrides.is_empty() {
            self.overrides.resize_with(slots, Vec::new);
        }
    }

    /// Finds the joints of the IKs and the overrides again, by name, in another archive.
    pub(crate) fn move_to(&mut self, old: &Archive, new: &Archive, losses: &mut Losses) {
        if self.is_empty() {
            return;
        }
        let name = |joint: usize| old.skeleton().joints[joint].name.as_str();
        let indices: HashMap<_, _> = new.joints().map(|joint| joint.name).zip(0..).collect();
        let renumber = |joint: usize| indices.get(name(joint)).copied();

        for constraint in self.constraints.iter_mut().filter(|it| it.solver.is_some()) {
            let moved = constraint.settings.renumbered(renumber);
            constraint.solver = moved.and_then(|moved| moved.solver(new).ok());
            match moved.filter(|_| constraint.solver.is_some()) {
                Some(moved) => constraint.settings = moved,
                None => losses.add("IK of", name(constraint.settings.end())),
            }
        }
        let mut carry = |it: &mut Override| {
            let moved = renumber(it.joint as usize).and_then(|joint| {
                let local = as_stored(&new.skeleton().joints, joint, it.transform).ok()?;
                Some(Override { joint: joint as u32, local, ..*it })
            });
            match moved {
                Some(moved) => *it = moved,
                None => losses.add("joint", name(it.joint as usize)),
            }
            moved.is_some()
        };
        self.overrides.iter_mut().for_each(|list| list.retain_mut(&mut carry));
    }

    pub(crate) fn add<T: IkTarget>(
        &mut self,
        ik: Ik<T>,
        archive: &Archive,
        slots: usize,
    ) -> Result<IkId<T>> {
        let (solver, width) =
            (Some(ik.settings.solver(archive)?), size_of::<T>() / size_of::<f32>());
        let (targets, weights) = (vec![0.0; slots * width], vec![0.0; slots]);
        let (settings, tag) = (ik.settings, ik.settings.tag());
        self.constraints.push(Constraint { settings, tag, solver, width, targets, weights });
        Ok(IkId { index: self.constraints.len() as u32 - 1, tag, target: PhantomData })
    }

    /// An IK's targets and weights, for each slot.
    pub(crate) fn columns<T: IkTarget>(&mut self, ik: IkId<T>) -> Result<(&mut [T], &mut [f32])> {
        let found = self.constraints.get_mut(ik.index as usize).filter(|found| found.tag == ik.tag);
        let found = found.filter(|found| found.width * size_of::<f32>() == size_of::<T>());
        let Constraint { targets, weights, .. } =
            found.ok_or(Error::Mismatch("the IK is another crowd's"))?;
        Ok((bytemuck::cast_slice_mut(targets), weights))
    }

    pub(crate) fn set_overrides(
        &mut self,
        archive: &Archive,
        slot: usize,
        slots: usize,
        joints: impl Iterator<Item = (usize, Affine3A)>,
        weight: f32,
    ) -> Result<()> {
        if !(0.0..=1.0).contains(&weight) {
            return Err(Error::BadValue(format!("an override's weight cannot be {weight}")));
        }
        let mut list = self.spare.pop().unwrap_or_default();
        list.clear();
        for (joint, transform) in joints.filter(|_| weight > 0.0) {
            let local =
                as_stored(&archive.skeleton().joints, archive.check_joint(joint)?, transform)?;
            list.push(Override { joint: joint as u32, weight, local, transform });
        }
        if !list.is_empty() {
            self.overrides.resize_with(slots, Vec::new);
        }
        self.replace_overrides(slot, list);
        Ok(())
    }

    fn replace_overrides(&mut self, slot: usize, list: Vec<Override>) {
        let (kept, unused) = if list.is_empty() { (Vec::new(), list) } else { (list, Vec::new()) };
        let old = self.overrides.get_mut(slot).map(|old| std::mem::replace(old, kept));
        self.spare.extend(old.into_iter().chain([unused]).filter(|list| list.capacity() > 0));
    }

    /// A bit for each instance of a batch that has an override or some IK weight.
    pub(crate) fn lanes(&self, first_slot: usize) -> u64 {
        let overridden =
            bits(self.overrides.get(first_slot..).unwrap_or_default(), |list| !list.is_empty());
        let weighted = |constraint: &Constraint| {
            bits(&constraint.weights[first_slot..], |&weight| weight > 0.0)
        };
        self.constraints.iter().map(weighted).fold(overridden, |all, lanes| all | lanes)
    }

    /// Adjusts the `pose` of some `slots`.
    #[inline(always)]
    pub(super) fn apply<V: Lanes>(&self, slots: &[usize], pose: &mut Locals<'_, '_, V>) {
        for (lane, &slot) in slots.iter().enumerate() {
            for Override { joint, weight, local, .. } in
                self.overrides.get(slot).into_iter().flatten()
            {
                pose.blend(*joint, lane, local, *weight);
            }
        }
        let up = Vector::splat(Vec3::Y);
        for (index, constraint) in self.constraints.iter().enumerate() {
            let [x, y, z, weight] = constraint.inputs::<V>(slots);
            let (limb, goal, weight) = match &constraint.solver {
                None => continue,
                Some(Solver::LookAt(look_at)) => {
                    V::out_of_line(
                        #[inline(always)]
                        || look_at.solve(pose, Vector([x, y, z]), weight),
                    );
                    continue;
                }
                Some(Solver::Reach(limb)) => (limb, Goal::At(Vector([x, y, z])), weight),
                Some(Solver::Foot(limb, to_pelvis)) => {
                    let mut sunk = V::zeroed();
                    for (_, foot) in self.feet_of(to_pelvis) {
                        let [height, _, _, weight] = foot.inputs::<V>(slots);
                        sunk = least(sunk, height * weight);
                    }
                    if self.feet_of(to_pelvis).next().is_some_and(|(first, _)| first == index) {
                        let left_behind = self.feet_of(to_pelvis).filter_map(|(_, foot)| {
                            let Some(Solver::Foot(leg, _)) = &foot.solver else { return None };
                            let to_foot = &leg.paths[2];
                            (leg.is_detached && !to_foot.starts_with(to_pelvis)).then_some(to_foot)
                        });
                        for path in left_behind.chain([to_pelvis]) {
                            pose.shift(last(path), pose.pivot(path).local_direction(up * sunk));
                        }
                    }
                    let rise = x * weight - sunk;
                    (
                        limb,
                        Goal::Beside(up * rise),
                        (rise * rise).if_positive(V::splat(1.0), V::zeroed()),
                    )
                }
            };
            V::out_of_line(
                #[inline(always)]
                || limb.solve(pose, goal, weight),
            );
        }
    }

    /// The constraints that lower one pelvis, each with its index.
    fn feet_of(&self, to_pelvis: &[u32]) -> impl Iterator<Item = (usize, &Constraint)> {
        self.constraints.iter().enumerate().filter(move |(_, constraint)| {
            matches!(&constraint.solver, Some(Solver::Foot(_, path)) if !path.is_empty() && path.last() == to_pelvis.last())
        })
    }
}

impl Constraint {
    /// The target and the weight of each slot. A target that is not finite has no weight.
    #[inline(always)]
    fn inputs<V: Lanes>(&self, slots: &[usize]) -> [V; 4] {
        let mut rows = [V::zeroed(); 4];
        let numbers: &mut [f32] = bytemuck::cast_slice_mut(&mut rows);
        for (lane, &slot) in slots.iter().enumerate() {
            let (target, weight) =
                (&self.targets[slot * self.width..][..self.width], self.weights[slot]);
            if weight > 0.0 && target.iter().all(|number| number.is_finite()) {
                for (row, number) in target.iter().enumerate() {
                    numbers[row * V::LANES + lane] = number.clamp(-FAR_AWAY, FAR_AWAY);
                }
                numbers[3 * V::LANES + lane] = weight.min(1.0);
            }
        }
        rows
    }
}

/// Converts a transform relative to the joint's parent from the source's axes to the stored ones.
fn as_stored(joints: &[Joint], joint: usize, transform: Affine3A) -> Result<Trs> {
    let turn = DAffine3::from_quat(DQuat::from_array(joints[joint].turn));
    let stored = lead_in(joints, joint).inverse() * transform.as_daffine3() * turn;
    // With the signs of the joint's own scale, a blend between the two does not pass through zero.
    let signs = DVec3::from(Vec3::from(joints[joint].scale).signum());
    let unsigned = stored * DAffine3::from_scale(signs);
    let (scale, rotation, translation) = unsigned.to_scale_rotation_translation();
    let (scale, translation) = ((scale * signs).as_vec3(), translation.as_vec3());
    if !(scale.is_finite() && translation.is_finite()) {
        return Err(Error::BadValue(format!(
            "the override of {:?} is not finite",
            joints[joint].name
        )));
    }
    // A joint that is scaled to nothing, to hide it, has no rotation to find.
    let rotation = Some(rotation.normalize()).filter(|rotation| rotation.is_finite());
    Ok(Trs { translation, rotation: rotation.unwrap_or_default().as_quat(), scale })
}
