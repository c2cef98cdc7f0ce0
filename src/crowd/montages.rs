//! Playing montages, in any kind of crowd.

use throng_formats::Time;

use super::Crowd;
use crate::drive::{Montage, MontageStack};
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::ids::Instance;

/// Only the instances that have montages pay for them, from a pool that allocates when more have
/// them at once than ever before.
impl Crowd {
    /// Plays a clip over whatever drives an instance, from the next step. A player that is
    /// paused or stopped holds its pose beneath it. Any earlier montage fades out as
    /// it fades in. Up to five overlap, and a sixth pushes out the lightest. If the instance's
    /// clip set replaces the clip, the replacement plays.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for another archive's id. Also
    /// [`Error::BadValue`] for a speed that is not finite, or an impossible blend time.
    pub fn play_montage(&mut self, instance: Instance, montage: impl Into<Montage>) -> Result<()> {
        let (montage, slot) = (montage.into(), self.sim.slots.find(instance)?);
        montage.check(&self.sim.archive)?;
        self.sim.play_montage(slot, montage);
        self.expect_cut_for(instance, montage.blend_in);
        Ok(())
    }

    /// Makes room for so many of the instances that there now are to have montages at once, so that
    /// playing them never allocates.
    pub fn reserve_montages(&mut self, instances: usize) {
        self.sim.drivers.reserve_montages(instances);
    }

    /// Fades out an instance's montage, over `blend` or else over its own `blend_out`.
    ///
    /// # Errors
    /// [`Error::StaleInstance`]. Also [`Error::BadValue`] for an impossible blend time.
    pub fn stop_montage(&mut self, instance: Instance, blend: Option<Time>) -> Result<()> {
        let slot = self.sim.slots.find(instance)?;
        blend.map_or(Ok(()), Montage::check_blend)?;
        if let Some(montages) = self.sim.drivers.montages_mut(slot) {
            montages.stop(blend);
        }
        Ok(())
    }

    /// The montage that an instance is playing, unless it has ended or been stopped.
    ///
    /// # Errors
    /// [`Error::StaleInstance`].
    pub fn montage(&self, instance: Instance) -> Result<Option<Montage>> {
        Ok(self
            .sim
            .drivers
            .montages(self.sim.slots.find(instance)?)
            .and_then(MontageStack::current))
    }
}
