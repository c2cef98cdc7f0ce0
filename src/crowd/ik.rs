//! IK and overrides of joints.

use glam::Affine3A;

use super::Crowd;
use crate::error::Result;
use crate::ids::Instance;
use crate::pose::{Ik, IkId, IkTarget};

/// These change poses and nothing else, and only cost anything for the instances that have them.
/// Snapshots leave them out: an instance keeps its own through a restore, until it is despawned.
impl Crowd {
    /// Adds an IK that every instance can have, with a weight of zero at first. IKs are solved in
    /// the order they were added, after any overrides.
    ///
    /// # Errors
    /// [`Error::NotFound`](crate::Error::NotFound) for a joint that does not exist, or
    /// [`Error::BadValue`](crate::Error::BadValue) if the joints are not one beneath the other.
    pub fn add_ik<T: IkTarget>(&mut self, ik: Ik<T>) -> Result<IkId<T>> {
        self.view.adjustments.add(ik, &self.sim.archive, self.sim.slots.slot_count())
    }

    /// An IK's target for every slot, in model space, and its weight from zero to one. A target that
    /// is not finite has no effect.
    ///
    /// # Errors
    /// [`Error::Mismatch`](crate::Error::Mismatch) if the crowd has no such IK.
    pub fn ik_columns<T: IkTarget>(&mut self, ik: IkId<T>) -> Result<(&mut [T], &mut [f32])> {
        self.view.adjustments.columns(ik)
    }

    /// Blends some of an instance's joints towards transforms of the game's, as for a ragdoll, until
    /// it is called again. Each is relative to the joint's parent, as in
    /// [`Palette::local_space`](crate::Palette::local_space). No joints, or no weight, ends that.
    ///
    /// # Errors
    /// [`Error::StaleInstance`](crate::Error::StaleInstance),
    /// [`Error::NotFound`](crate::Error::NotFound) for a joint that does not exist, or
    /// [`Error::BadValue`](crate::Error::BadValue) if a transform is not finite or the weight is
    /// not from zero to one.
    pub fn override_joints(
        &mut self,
        instance: Instance,
        joints: impl IntoIterator<Item = (usize, Affine3A)>,
        weight: f32,
    ) -> Result<()> {
        let (slot, slots) = (self.sim.slots.find(instance)?, self.slot_count());
        self.view.adjustments.set_overrides(
            &self.sim.archive,
            slot,
            slots,
            joints.into_iter(),
            weight,
        )
    }
}
