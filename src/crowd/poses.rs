//! Poses and morph weights, written into the game's memory.

use super::Crowd;
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::ids::Instance;
use crate::pose::{KeyCache, PoseElement, Posing};
use crate::profile::stage;
use crate::root_motion::RootPose;
use crate::selection::Selection;
use crate::simd::{Staged, WriteOnlyBytes};
use crate::view::root_pose;

impl Crowd {
    /// Writes a [`Palette`](crate::Palette) for every instance at its slot, or as a [`Posing`]
    /// says. `out` is never read, and so may be mapped GPU memory. Any alignment works, and that of
    /// [`Palette::buffer`](crate::Palette::buffer) is the fastest.
    ///
    /// # Errors
    /// [`Error::ShortBuffer`], [`Error::StaleInstance`], [`Error::Mismatch`] if the palette is
    /// another archive's, or [`Error::BadValue`] for an instance that is listed twice or has no
    /// world transform.
    pub fn pose<'a, T: PoseElement>(
        &mut self,
        posing: impl Into<Posing<'a>>,
        out: &mut [T],
    ) -> Result<()> {
        let timer = self.executor.profiler.start(stage!(Pose));
        self.view.pose(
            &self.sim,
            &mut self.executor,
            posing.into(),
            bytemuck::cast_slice_mut(out),
        )?;
        self.executor.profiler.stop(timer);
        Ok(())
    }

    /// As [`pose`](Self::pose), into memory that cannot be borrowed as a slice, such as a buffer that wgpu has
    /// mapped. Each job copies its palettes there as it finishes them.
    ///
    /// # Errors
    /// As [`pose`](Self::pose).
    pub fn pose_write_only<'a>(
        &mut self,
        posing: impl Into<Posing<'a>>,
        out: impl WriteOnlyBytes,
    ) -> Result<()> {
        let timer = self.executor.profiler.start(stage!(Pose));
        self.view.pose_into(&self.sim, &mut self.executor, posing.into(), Staged(out))?;
        self.executor.profiler.stop(timer);
        Ok(())
    }

    /// Writes the [morph weights](crate::Archive::morph_target_count) of some instances, with no padding.
    ///
    /// # Errors
    /// As [`pose`](Self::pose).
    pub fn morph_weights(&mut self, selection: Selection<'_>, out: &mut [f32]) -> Result<()> {
        let timer = self.executor.profiler.start(stage!(MorphWeights));
        self.view.morph_weights(&self.sim, &self.executor, selection, out)?;
        self.executor.profiler.stop(timer);
        Ok(())
    }

    /// The most memory that the crowd keeps decoded key frames in, in bytes. It starts at 4 MiB.
    pub fn key_cache_limit(&self) -> usize {
        self.view.key_cache.limit()
    }

    /// Empties the cache of decoded key frames, and limits it to so many bytes. Zero turns it off.
    ///
    /// Poses have the same bits with any limit. A sample that finds its frames there is much
    /// quicker, so raise the limit if [`Counter::CacheHits`](crate::Counter::CacheHits) falls
    /// well short of the samples. The first pose reserves the memory, and only what is played is used.
    pub fn set_key_cache_limit(&mut self, bytes: usize) {
        self.view.key_cache = KeyCache::new(bytes);
    }

    /// Where an instance's clips have the root now.
    ///
    /// # Errors
    /// [`Error::StaleInstance`].
    pub fn root_pose(&self, instance: Instance) -> Result<RootPose> {
        root_pose(&self.sim, instance)
    }
}
