//! The working memory of one job, and the work on the key cache that the jobs leave behind.

use bytemuck::Zeroable;
use throng_formats::Contents;
use throng_formats::keys::{MORPHS, ROTATIONS, SCALARS};

use super::adjust::LOCAL_FLOATS;
use super::blend::GroupScratch;
use super::cache::{KeyCache, MOST_ADMITTED};
use super::decode::Decoder;
use super::layers::LayerScratch;
use super::locate::{CacheUse, Locations};
use super::palette::Palette;
use crate::archive::Archive;
use crate::simd::{Kernel, Lanes, Line};

pub(crate) struct Scratch {
    pub(super) locations: Locations,
    /// For the palettes since the last [`Admission`].
    pub(crate) cache_use: CacheUse,
    pub(super) rotations: GroupScratch<4>,
    pub(super) scalars: GroupScratch<1>,
    pub(super) morphs: GroupScratch<1>,
    pub(super) layers: LayerScratches,
    /// The model-space matrices that the hierarchy has in hand.
    pub(super) registers: Vec<[Line; 12]>,
    /// The local transforms of instances that are being adjusted.
    pub(super) locals: Vec<[Line; LOCAL_FLOATS]>,
}

/// The working memory for masked and additive samples, for each group of channels.
pub(super) struct LayerScratches {
    pub(super) rotations: LayerScratch,
    pub(super) scalars: LayerScratch,
    pub(super) morphs: LayerScratch,
}

impl Scratch {
    pub(crate) fn new(contents: &Contents) -> Self {
        let skeleton = &contents.skeleton;
        Self {
            locations: Locations::new(),
            cache_use: CacheUse::default(),
            rotations: GroupScratch::new(Decoder::rotations(skeleton)),
            scalars: GroupScratch::new(Decoder::numbers(skeleton, SCALARS)),
            morphs: GroupScratch::new(Decoder::numbers(skeleton, MORPHS)),
            layers: LayerScratches {
                rotations: LayerScratch::new(contents, ROTATIONS),
                scalars: LayerScratch::new(contents, SCALARS),
                morphs: LayerScratch::new(contents, MORPHS),
            },
            registers: Vec::new(),
            locals: Vec::new(),
        }
    }

    /// Grows to fit instances of up to so many samples.
    pub(crate) fn reserve_samples(&mut self, samples: usize) {
        self.locations.reserve(samples);
    }

    /// Grows to fit a palette, and the local transforms of so many joints.
    pub(crate) fn make_room(&mut self, palette: &Palette, adjusted_joints: usize) {
        let registers = palette.compiled.program.registers;
        self.registers.resize(registers.max(self.registers.len()), Zeroable::zeroed());
        self.locals.resize(adjusted_joints.max(self.locals.len()), Zeroable::zeroed());
    }
}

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
