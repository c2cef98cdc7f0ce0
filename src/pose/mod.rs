//! The pose pass: from the plan's samples to matrices in the caller's buffer.
//!
//! It works on as many instances at a time as a vector has lanes, and turns the lanes half-way:
//!
//! 1. [`decode`] and [`blend`] each instance with lanes across *joints*. A sample is then a few
//!    contiguous loads, and needs no memory of the last frame. Masked and additive [`layers`], and
//!    [`inertia`], come in here for the instances that have them.
//! 2. Transpose, so that lanes run across *instances*.
//! 3. Walk the [`hierarchy`]. A parent is a whole vector, so chains cost no shuffles.
//! 4. Transpose back, and [`write`](mod@write) whole cache lines.

mod affine;
mod blend;
mod buffer;
mod decode;
mod hierarchy;
mod inertia;
mod layers;
mod palette;
mod program;
mod rigid;
mod write;

use bytemuck::Zeroable;
use throng_formats::Contents;
use throng_formats::keys::{MORPHS, ROTATIONS, SCALARS};

use self::blend::GroupScratch;
pub use self::buffer::PoseBuffer;
pub(crate) use self::inertia::{Inertia, Memories};
use self::layers::LayerScratch;
pub use self::palette::Palette;
use self::program::Steps;
use self::write::Writer;
use crate::Archive;
use crate::plan::{Sample, SampleView};
use crate::simd::{Kernel, Lanes, Line, MAX_LANES, Output};

/// In a large archive, keys are fetched this many instances before they are decoded.
const LOOK_AHEAD: usize = 2;

/// The working memory of one job.
pub(crate) struct Scratch {
    rotations: GroupScratch<4>,
    scalars: GroupScratch<1>,
    morphs: GroupScratch<1>,
    layers: (LayerScratch<4>, LayerScratch<1>, LayerScratch<1>),
    /// The model-space matrices that the hierarchy has in hand.
    registers: Vec<[Line; 12]>,
}

impl Scratch {
    pub(crate) fn new(contents: &Contents) -> Self {
        let skeleton = &contents.skeleton;
        Self {
            rotations: GroupScratch::rotations(skeleton),
            scalars: GroupScratch::differences(skeleton, SCALARS),
            morphs: GroupScratch::differences(skeleton, MORPHS),
            layers: (
                LayerScratch::new(contents, ROTATIONS),
                LayerScratch::new(contents, SCALARS),
                LayerScratch::new(contents, MORPHS),
            ),
            registers: Vec::new(),
        }
    }
}

/// Some neighbouring instances to pose. Their samples and their output start with the first.
pub(crate) struct Subjects<'a, 'job> {
    pub(crate) archive: &'a Archive,
    pub(crate) samples: SampleView<'a>,
    /// One for each of them.
    pub(crate) live: &'a [bool],
    /// Those of the whole job, and where the first is among them.
    pub(crate) memories: &'a mut Memories<'job>,
    pub(crate) first: usize,
}

impl<'a> Subjects<'a, '_> {
    /// Those of the instance so many after one, if there is such an instance.
    #[inline(always)]
    fn samples_ahead(&self, index: usize, by: usize) -> &'a [Sample] {
        if self.live.get(index + by) == Some(&true) { self.samples.of(index + by) } else { &[] }
    }
}

fn indices_of(live: &[bool]) -> impl Iterator<Item = usize> {
    (0..live.len()).filter(|&index| live[index])
}

/// Writes a palette of matrices for each subject.
pub(crate) struct PoseJob<'a, 'job> {
    pub(crate) subjects: Subjects<'a, 'job>,
    pub(crate) palette: &'a Palette,
    pub(crate) scratch: &'a mut Scratch,
    pub(crate) out: Output<'a>,
}

impl Kernel for PoseJob<'_, '_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { subjects, palette, scratch, mut out } = self;
        let program = palette.program();
        if scratch.registers.len() < program.registers {
            scratch.registers.resize(program.registers, [Line::ZERO; 12]);
        }
        let registers = bytemuck::cast_slice_mut(&mut scratch.registers);
        let mut rotations = scratch.rotations.lanes::<V>();
        let mut scalars = scratch.scalars.lanes::<V>();

        let store = subjects.archive.keys();
        let mut ring = Zeroable::zeroed();

        let mut slots = indices_of(subjects.live).peekable();
        while slots.peek().is_some() {
            let mut starts = [0; MAX_LANES];
            let mut lanes = 0;
            for slot in slots.by_ref().take(V::LANES) {
                if store.outgrows_cache() {
                    store.prefetch_indices(subjects.samples_ahead(slot, 2 * LOOK_AHEAD));
                    store.prefetch_keys(subjects.samples_ahead(slot, LOOK_AHEAD));
                }
                if subjects.samples.is_plain(slot) {
                    let samples = subjects.samples.of(slot);
                    let mut total_weight = 0.0;
                    for (index, sample) in samples.iter().enumerate() {
                        let keys = store.of(sample.clip);
                        let cursor = keys.seek(sample.time);
                        let (frames, turns, moves) =
                            (keys.frames(cursor), keys.group(ROTATIONS), keys.group(SCALARS));
                        rotations.decode(&turns, frames, cursor.fraction);
                        scalars.decode(&moves, frames, cursor.fraction);
                        rotations.blend(lanes, turns.sources, sample.weight, index == 0);
                        scalars.blend(lanes, moves.sources, sample.weight, index == 0);
                        total_weight += sample.weight;
                    }
                    rotations.blend_rest(lanes, samples, total_weight);
                    scalars.blend_rest(lanes, samples, total_weight);
                } else {
                    let layered = (&subjects.samples, slot);
                    scratch.layers.0.blend(&mut rotations, lanes, subjects.archive, layered);
                    scratch.layers.1.blend(&mut scalars, lanes, subjects.archive, layered);
                }
                if !subjects.memories.is_empty() {
                    subjects.memories.smooth(
                        subjects.first + slot,
                        ROTATIONS,
                        rotations.sums(lanes),
                    );
                    subjects.memories.smooth(subjects.first + slot, SCALARS, scalars.sums(lanes));
                }
                starts[lanes] = slot * palette.stride();
                lanes += 1;
            }

            let writer =
                Writer::new(out.lanes(&starts[..lanes], palette.written_floats()), &mut ring);
            match &program.steps {
                Steps::Rigid(steps) => {
                    hierarchy::run(steps, &mut rotations, &mut scalars, registers, writer)
                }
                Steps::Affine(steps) => {
                    hierarchy::run(steps, &mut rotations, &mut scalars, registers, writer)
                }
            }
        }
    }
}

/// Writes the morph weights of each subject.
pub(crate) struct MorphJob<'a, 'job> {
    pub(crate) subjects: Subjects<'a, 'job>,
    pub(crate) scratch: &'a mut Scratch,
    pub(crate) out: &'a mut [f32],
}

impl Kernel for MorphJob<'_, '_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { subjects, scratch, out } = self;
        let skeleton = subjects.archive.skeleton();
        let targets = skeleton.morph_channels();
        let mut morphs = scratch.morphs.lanes::<V>();
        for slot in indices_of(subjects.live) {
            scratch.layers.2.blend(&mut morphs, 0, subjects.archive, (&subjects.samples, slot));
            if !subjects.memories.is_empty() {
                subjects.memories.smooth(subjects.first + slot, MORPHS, morphs.sums(0));
            }

            let weights = &mut out[slot * targets..][..targets];
            let rest = skeleton.morph_sets.iter().flat_map(|set| &set.rest);
            for ((weight, rest), difference) in
                weights.iter_mut().zip(rest).zip(bytemuck::cast_slice::<_, f32>(morphs.sums(0)))
            {
                *weight = rest + difference;
            }
        }
    }
}
