//! What instances are playing, for those that are shown without a pose of their own.

use super::Crowd;
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::gpu::Samples;
use crate::ids::Instance;
use crate::lod::{Record, Sharing, ShownClip};
use crate::profile::stage;
use crate::selection::Selection;
use crate::view::shown_clips;

impl Crowd {
    /// Lists all that some instances are playing, from which [`POSING_WGSL`](crate::POSING_WGSL) gives the
    /// matrices that [`pose`](Self::pose) would, apart from IK, overrides and inertialization.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::BadValue`] for one that is listed twice, an archive of over 65,536
    /// clips, or samples of over 4 GiB.
    pub fn samples(&mut self, selection: Selection<'_>, samples: &mut Samples) -> Result<()> {
        let timer = self.executor.profiler.start(stage!(Records));
        self.view.samples(&self.sim, &self.executor, selection, samples)?;
        self.executor.profiler.stop(timer);
        Ok(())
    }

    /// Writes a [`Record`] for each of some instances, for a device that has no compute shaders. `out` is
    /// never read.
    ///
    /// # Errors
    /// As [`pose`](Self::pose), and [`Error::BadValue`] if the archive has over 65,536 clips.
    pub fn records(&mut self, selection: Selection<'_>, out: &mut [Record]) -> Result<()> {
        let timer = self.executor.profiler.start(stage!(Records));
        self.view.records(&self.sim, &self.executor, selection, out)?;
        self.executor.profiler.stop(timer);
        Ok(())
    }

    /// Finds which of some instances are so alike that one pose will do for them all.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::BadValue`] for one that is listed twice.
    pub fn share(&mut self, instances: &[Instance], sharing: &mut Sharing) -> Result<()> {
        let timer = self.executor.profiler.start(stage!(Share));
        self.view.share(&self.sim, &self.executor, instances, sharing)?;
        self.executor.profiler.stop(timer);
        Ok(())
    }

    /// The clips that make up an instance's pose, for tools and debugging.
    ///
    /// # Errors
    /// [`Error::StaleInstance`].
    pub fn shown_clips(&self, instance: Instance) -> Result<Vec<ShownClip>> {
        shown_clips(&self.sim, instance)
    }
}
