//! The pose pass: from the plan's samples to matrices in the caller's buffer.
//!
//! It works on as many instances at a time as a vector has lanes, and turns the lanes half-way:
//!
//! 1. [`decode`] and [`blend`] each instance with lanes across *joints*. A sample is then a few
//!    contiguous loads, and needs no memory of the last frame.
//! 2. Transpose, so that lanes run across *instances*.
//! 3. Walk the [`hierarchy`]. A parent is a whole vector, so chains cost no shuffles.
//! 4. Transpose back, and [`write`](mod@write) whole cache lines.

mod affine;
mod blend;
mod buffer;
mod decode;
mod hierarchy;
mod palette;
mod program;
mod rigid;
mod write;

use std::ops::Range;

use bytemuck::Zeroable;
use throng_formats::keys::{MORPHS, ROTATIONS, SCALARS};
use throng_formats::skeleton::Skeleton;

use self::blend::GroupScratch;
pub use self::buffer::PoseBuffer;
pub use self::palette::Palette;
use self::program::Steps;
use self::write::Writer;
use crate::Archive;
use crate::plan::Samples;
use crate::simd::{Kernel, Lanes, Line, MAX_LANES, Output};

/// The working memory of one job.
pub(crate) struct Scratch {
    rotations: GroupScratch<4>,
    scalars: GroupScratch<1>,
    morphs: GroupScratch<1>,
    /// The model-space matrices that the hierarchy has in hand.
    registers: Vec<[Line; 12]>,
}

impl Scratch {
    pub(crate) fn new(skeleton: &Skeleton) -> Self {
        Self {
            rotations: GroupScratch::rotations(skeleton),
            scalars: GroupScratch::differences(skeleton, SCALARS),
            morphs: GroupScratch::differences(skeleton, MORPHS),
            registers: Vec::new(),
        }
    }
}

/// The instances that one job poses.
pub(crate) struct Subjects<'a> {
    pub(crate) archive: &'a Archive,
    pub(crate) samples: &'a Samples,
    /// For every slot of the crowd.
    pub(crate) live: &'a [bool],
    /// The job's output starts with the first of these.
    pub(crate) slots: Range<usize>,
}

impl Subjects<'_> {
    fn live_slots(&self) -> impl Iterator<Item = usize> {
        self.slots.clone().filter(|&slot| self.live[slot])
    }
}

/// Writes a palette of matrices for each subject.
pub(crate) struct PoseJob<'a> {
    pub(crate) subjects: Subjects<'a>,
    pub(crate) palette: &'a Palette,
    pub(crate) scratch: &'a mut Scratch,
    pub(crate) out: Output<'a>,
}

impl Kernel for PoseJob<'_> {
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

        let mut slots = subjects.live_slots().peekable();
        while slots.peek().is_some() {
            let mut starts = [0; MAX_LANES];
            let mut lanes = 0;
            for slot in slots.by_ref().take(V::LANES) {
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
                starts[lanes] = (slot - subjects.slots.start) * palette.stride();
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
pub(crate) struct MorphJob<'a> {
    pub(crate) subjects: Subjects<'a>,
    pub(crate) scratch: &'a mut Scratch,
    pub(crate) out: &'a mut [f32],
}

impl Kernel for MorphJob<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { subjects, scratch, out } = self;
        let skeleton = subjects.archive.skeleton();
        let store = subjects.archive.keys();
        let targets = skeleton.morph_channels();
        let mut morphs = scratch.morphs.lanes::<V>();
        for slot in subjects.live_slots() {
            let samples = subjects.samples.of(slot);
            for (index, sample) in samples.iter().enumerate() {
                let keys = store.of(sample.clip);
                let (cursor, group) = (keys.seek(sample.time), keys.group(MORPHS));
                morphs.decode(&group, keys.frames(cursor), cursor.fraction);
                morphs.blend(0, group.sources, sample.weight, index == 0);
            }
            morphs.blend_rest(0, samples, 0.0);

            let weights = &mut out[(slot - subjects.slots.start) * targets..][..targets];
            let rest = skeleton.morph_sets.iter().flat_map(|set| &set.rest);
            for ((weight, rest), difference) in
                weights.iter_mut().zip(rest).zip(morphs.first_lane())
            {
                *weight = rest + difference;
            }
        }
    }
}
