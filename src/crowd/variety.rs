//! Making one instance unlike the next.

use super::Crowd;
use crate::column::Value;
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::ids::Instance;
use crate::variety::Variation;

/// A crowd pays for a [`Variation`] only once it has written to it, and that first write allocates. A
/// change shows in the next pose, and counts from the next step.
impl Crowd {
    /// A variation's value in every slot, to write. A number that is out of its range counts as the
    /// nearer end, and NaN as the default.
    ///
    /// # Errors
    /// [`Error::Mismatch`] for another archive's proportion, or if the archive cannot mirror.
    pub fn variation_mut<T: Value>(&mut self, variation: Variation<T>) -> Result<&mut [T]> {
        self.sim.variety.get_mut(variation, self.sim.slots.slot_count())
    }

    /// Sets one instance's value of a variation.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], [`Error::BadValue`] for a number that is out of range, or as
    /// [`variation_mut`](Self::variation_mut).
    pub fn set_variation<T: Value>(
        &mut self,
        instance: Instance,
        variation: Variation<T>,
        value: T,
    ) -> Result<()> {
        let (slot, slots) = (self.sim.slots.find(instance)?, self.slot_count());
        self.sim.variety.set(variation, slot, slots, value)
    }

    /// One instance's value of a variation.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for another archive's proportion.
    pub fn variation<T: Value>(&self, instance: Instance, variation: Variation<T>) -> Result<T> {
        self.sim.variety.get(variation, self.sim.slots.find(instance)?)
    }
}
