//! Steering the instances of a crowd of direct layers.

use super::{Control, Crowd};
use crate::drive::{Layer, Layers};
use crate::error::{Error, Result};
use crate::ids::Instance;

const NO_LAYERS: Error = Error::Mismatch("the crowd has no layers");

impl Crowd {
    /// Replaces an instance's layers. The next pose shows them, with or without a step between.
    ///
    /// A layer that keeps its place in the list, its clip, time and loop mode plays on undisturbed,
    /// so weights can be changed every frame. Any other jumps, with no events or root motion.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], [`Error::Mismatch`], or [`Error::BadValue`] for too many layers or
    /// an impossible weight or speed.
    pub fn set_layers(&mut self, instance: Instance, new_layers: &[Layer]) -> Result<()> {
        let Control::Layers { capacity, layers, samples } = &mut self.control else {
            return Err(NO_LAYERS);
        };
        let slot = self.slots.find(instance)?;
        let driver = Layers { archive: &self.archive, capacity: *capacity };
        let states = &mut layers[slot * *capacity..][..*capacity];
        driver.set(states, new_layers)?;
        driver.write_samples(states, samples.rewrite(slot));
        Ok(())
    }

    /// An instance's layers, where the last step left them.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] without layers.
    pub fn layers(&self, instance: Instance) -> Result<impl Iterator<Item = Layer>> {
        let &Control::Layers { capacity, ref layers, .. } = &self.control else {
            return Err(NO_LAYERS);
        };
        let states = &layers[self.slots.find(instance)? * capacity..][..capacity];
        let driver = Layers { archive: &self.archive, capacity };
        Ok(states.iter().flatten().map(move |layer| driver.get(layer)))
    }
}
