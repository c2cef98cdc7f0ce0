//! Steering the instances of a crowd of direct layers.

use super::Crowd;
use crate::drive::Layer;
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::ids::Instance;

impl Crowd {
    /// Replaces an instance's layers. The next pose shows them, with or without a step between.
    ///
    /// A layer that keeps its place in the list, its clip, time and loop mode plays on undisturbed,
    /// so weights can be changed every frame. Any other jumps, with no events or root motion.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], [`Error::Mismatch`], or [`Error::BadValue`] for too many layers or
    /// an impossible weight or speed.
    pub fn set_layers(&mut self, instance: Instance, layers: &[Layer]) -> Result<()> {
        let (archive, all) = (&self.sim.archive, self.sim.drivers.base.layers_mut()?);
        let slot = self.sim.slots.find(instance)?;
        // The game itself moves a layer that has no speed, so a new time for that is no jump.
        let jumps = |new: &Layer| {
            let is_same = |old: Layer| (old.clip, old.time) == (new.clip, new.time);
            new.weight != 0.0 && new.speed != 0.0 && !all.get(archive, slot).any(is_same)
        };
        let is_cut = self.view.has_history(slot) && layers.iter().any(jumps);
        all.set(archive, slot, layers)?;
        if is_cut {
            self.view.expect_hard_cut(slot);
        }
        Ok(())
    }

    /// An instance's layers, where the last step left them.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] without layers.
    pub fn layers(&self, instance: Instance) -> Result<impl Iterator<Item = Layer>> {
        Ok(self.sim.drivers.base.layers()?.get(&self.sim.archive, self.sim.slots.find(instance)?))
    }
}
