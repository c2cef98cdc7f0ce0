//! Fills the key cache between passes, on the calling thread.

use super::cache::{KeyCache, MOST_ADMITTED};
use super::locate::CacheUse;
use super::scratch::Scratch;
use crate::archive::Archive;
use crate::simd::{Kernel, Lanes};

/// Admits to the cache what the jobs of the last pass missed.
pub(crate) struct Admission<'a, Jobs> {
    pub(crate) archive: &'a Archive,
    pub(crate) cache: &'a mut KeyCache,
    pub(crate) jobs: Jobs,
}

impl<'a, Jobs: Iterator<Item = &'a mut Scratch>> Kernel for Admission<'_, Jobs> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let (Self { archive, cache, jobs }, mut admitted, mut most_samples) = (self, 0, 0);
        let mut all = CacheUse::default();
        cache.prepare::<V>(archive);
        for Scratch { locations, cache_use, rotations, scalars, .. } in jobs {
            for block in locations.misses.drain(..) {
                if admitted < MOST_ADMITTED && cache.admit::<V>(archive, block, rotations, scalars)
                {
                    admitted += 1;
                }
            }
            most_samples = most_samples.max(cache_use.samples);
            all += std::mem::take(cache_use);
        }
        // Going by one job keeps this thread's share of the work small, however many others there are.
        cache.earn(most_samples);
        cache.is_cold = all.hits <= all.samples - all.samples / 8;
    }
}
