//! The working memory of one job.

use bytemuck::Zeroable;
use throng_formats::Contents;
use throng_formats::keys::{MORPHS, ROTATIONS, SCALARS};

use super::adjust::LOCAL_FLOATS;
use super::blend::GroupScratch;
use super::decode::Decoder;
use super::layers::LayerScratch;
use super::locate::{CacheUse, Locations};
use super::palette::Palette;
use crate::simd::Line;

pub(crate) struct Scratch {
    pub(super) locations: Locations,
    /// For the palettes since the last [`Admission`](super::Admission).
    pub(crate) cache_use: CacheUse,
    pub(super) rotations: GroupScratch<4>,
    pub(super) scalars: GroupScratch<1>,
    pub(super) morphs: GroupScratch<1>,
    pub(super) layers: LayerScratches,
    /// The model-space matrices that the hierarchy has in hand.
    pub(super) registers: Vec<[Line; 12]>,
    /// The local transforms of instances that are being adjusted.
    pub(super) locals: Vec<[Line; LOCAL_FLOATS]>,
    /// For each IK that is a foot, how far its ankle is to move.
    pub(super) feet: Vec<[Line; 3]>,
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
            feet: Vec::new(),
        }
    }

    /// Grows to fit instances of up to so many samples.
    pub(crate) fn reserve_samples(&mut self, samples: usize) {
        self.locations.reserve(samples);
    }

    /// Grows to fit a palette, the local transforms of so many joints, and so many IKs.
    pub(crate) fn make_room(&mut self, palette: &Palette, adjusted_joints: usize, iks: usize) {
        self.feet.resize(iks.max(self.feet.len()), Zeroable::zeroed());
        let registers = palette.compiled.program.registers;
        self.registers.resize(registers.max(self.registers.len()), Zeroable::zeroed());
        self.locals.resize(adjusted_joints.max(self.locals.len()), Zeroable::zeroed());
    }
}
