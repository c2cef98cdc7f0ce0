//! Bending root motion to a target.

use glam::Affine3A;

use super::Crowd;
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::ids::Instance;
use crate::warp::{ActiveWarp, Warp};

/// A warp changes [root motion](Self::root_motion) and nothing else. It is saved with its instance. Only
/// the instances that have one pay for it.
impl Crowd {
    /// Bends an instance's root motion while a clip of its passes through a span, so that the span ends
    /// at a target. The warp waits for the span, and keeps track of how the root moves meanwhile. It ends
    /// with the span, or if the clip goes away within it.
    ///
    /// This replaces any earlier warp. Call it again if the target moves, or if the game moves the
    /// instance by more than its root motion.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], [`Error::NotFound`] if no clip has such a span, [`Error::BadValue`] for a
    /// target that is not finite, or [`Error::Mismatch`] in [`RootSpace::Clip`](crate::RootSpace::Clip).
    #[doc(alias = "motion_warping")]
    pub fn warp(&mut self, instance: Instance, warp: Warp) -> Result<()> {
        self.sim.warp(self.sim.slots.find(instance)?, ActiveWarp::of(&self.sim.archive, warp)?)
    }

    /// Ends an instance's warp, if it has one.
    ///
    /// # Errors
    /// [`Error::StaleInstance`].
    pub fn cancel_warp(&mut self, instance: Instance) -> Result<()> {
        self.sim.warps.remove(self.sim.slots.find(instance)?);
        Ok(())
    }

    /// Where the target of an instance's warp now is, in the instance's own axes. `None` once the warp
    /// has ended.
    ///
    /// # Errors
    /// [`Error::StaleInstance`].
    pub fn warp_target(&self, instance: Instance) -> Result<Option<Affine3A>> {
        let warp = self.sim.warps.get(self.sim.slots.find(instance)?);
        Ok(warp.filter(|warp| !warp.is_over()).map(ActiveWarp::remaining))
    }

    /// Makes room for so many of the instances that there now are to have warps at once, and as many to
    /// follow others, so that neither allocates.
    pub fn reserve_warps(&mut self, instances: usize) {
        self.sim.reserve_warps(instances);
    }
}
