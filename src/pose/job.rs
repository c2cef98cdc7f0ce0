//! The kernels that one job runs to write its palettes or morph weights.

use bytemuck::Zeroable;
use glam::Affine3A;
use throng_formats::Contents;
use throng_formats::keys::{MORPHS, ROTATIONS, SCALARS};
use throng_formats::skeleton::Matrix3x4;

use super::adjust;
use super::adjust::Adjustments;
use super::blend::{Blender, GroupScratch};
use super::hierarchy::{self, Channels, JointTransform};
use super::inertia::{InertiaShare, Offset};
use super::layers::LayerScratch;
use super::palette::{Layout, Palette};
use super::program::Instructions;
use super::rigid::Rigid;
use super::write::{Writer, across_lanes};
use crate::archive::{Archive, KeyStore};
use crate::batch::each;
use crate::plan::{Listing, SampleSource};
use crate::profile::zone;
use crate::selection::SelectedBatch;
use crate::simd::{Kernel, Lanes, Line, MAX_LANES, Output, OutputView};

/// In a large archive, keys are fetched this many instances before they are decoded.
const LOOK_AHEAD: usize = 2;

/// The working memory of one job.
pub(crate) struct Scratch {
    pub(super) rotations: GroupScratch<4>,
    pub(super) scalars: GroupScratch<1>,
    pub(super) morphs: GroupScratch<1>,
    pub(super) layers: LayerScratches,
    /// The model-space matrices that the hierarchy has in hand.
    registers: Vec<[Line; 12]>,
    /// The local transforms of instances that are being adjusted.
    locals: Vec<[Line; adjust::LOCAL_FLOATS]>,
}

/// The working memory for masked and additive samples, for each group of channels.
pub(super) struct LayerScratches {
    pub(super) rotations: LayerScratch<4>,
    pub(super) scalars: LayerScratch<1>,
    pub(super) morphs: LayerScratch<1>,
}

impl Scratch {
    pub(crate) fn new(contents: &Contents) -> Self {
        let skeleton = &contents.skeleton;
        Self {
            rotations: GroupScratch::rotations(skeleton),
            scalars: GroupScratch::differences(skeleton, SCALARS),
            morphs: GroupScratch::differences(skeleton, MORPHS),
            layers: LayerScratches {
                rotations: LayerScratch::new(contents, ROTATIONS),
                scalars: LayerScratch::new(contents, SCALARS),
                morphs: LayerScratch::new(contents, MORPHS),
            },
            registers: Vec::new(),
            locals: Vec::new(),
        }
    }

    /// Grows to fit a palette, and the local transforms of so many joints.
    pub(crate) fn make_room(&mut self, palette: &Palette, adjusted_joints: usize) {
        let registers = palette.compiled.program.registers;
        self.registers.resize(registers.max(self.registers.len()), Zeroable::zeroed());
        self.locals.resize(adjusted_joints.max(self.locals.len()), Zeroable::zeroed());
    }
}

/// The instances that one job is to show.
pub(crate) struct JobInput<'a, 'job> {
    pub(crate) archive: &'a Archive,
    pub(crate) batches: &'a [SelectedBatch],
    pub(crate) source: &'a dyn SampleSource,
    /// The samples of the batch in hand.
    pub(crate) listing: &'a mut Listing,
    /// Counts the samples, if the profiler wants to know.
    pub(crate) listed: Option<&'a mut usize>,
    pub(crate) inertia: Option<&'a mut InertiaShare<'job>>,
    pub(crate) adjustments: Option<&'a Adjustments>,
}

impl JobInput<'_, '_> {
    /// Lists the samples of some `lanes` of the `index`th batch, and records them for
    /// inertialization.
    #[inline]
    pub(crate) fn list(&mut self, index: usize, lanes: u64) {
        zone!("list samples");
        if let Some(next) = self.batches.get(index + 1) {
            self.source.prefetch(next.first_slot, next.lanes);
        }
        let first_slot = self.batches[index].first_slot;
        self.source.list(first_slot, lanes, self.listing);
        if let Some(inertia) = &mut self.inertia {
            inertia.record(self.archive, first_slot, lanes, self.listing);
        }
        if let Some(listed) = &mut self.listed {
            **listed += each(lanes).map(|lane| self.listing.of(lane).len()).sum::<usize>();
        }
    }

    /// The lanes of a batch that have IK or overrides.
    #[inline]
    pub(crate) fn adjusted(&self, batch: &SelectedBatch) -> u64 {
        self.adjustments.map_or(0, |all| batch.lanes & all.lanes(batch.first_slot))
    }

    /// The lanes of a batch that have an inertialization offset.
    #[inline]
    pub(crate) fn settling(&mut self, batch: &SelectedBatch) -> u64 {
        self.inertia.as_mut().map_or(0, |all| all.settling(batch.first_slot, batch.lanes))
    }
}

/// Writes a palette of matrices for each selected instance.
pub(crate) struct PoseJob<'a, 'job, 'bytes> {
    pub(crate) input: JobInput<'a, 'job>,
    pub(crate) palette: &'a Palette,
    pub(crate) layout: Layout,
    /// The world transform of each slot.
    pub(crate) world: Option<&'a [Affine3A]>,
    pub(crate) scratch: &'a mut Scratch,
    pub(crate) out: Output<'a, 'bytes>,
}

impl Kernel for PoseJob<'_, '_, '_> {
    #[inline(always)]
    fn run<V: Lanes>(mut self) {
        for adjustments in [None].into_iter().chain(self.input.adjustments.map(Some)) {
            self.pose::<V>(adjustments);
        }
    }
}

impl PoseJob<'_, '_, '_> {
    /// Poses the instances that have `adjustments`, or else those that have none.
    #[inline(always)]
    fn pose<V: Lanes>(&mut self, adjustments: Option<&Adjustments>) {
        let Self { input, palette, layout, world, scratch, out } = self;

        let (program, subset) = palette.compiled.program(adjustments.is_some());
        let (archive, quads) = (input.archive, |group: usize| Some(&subset?.quads[group][..]));
        let mut blends = Blends {
            archive,
            store: archive.keys().through(subset),
            rotations: scratch.rotations.lanes::<V>(quads(ROTATIONS)),
            scalars: scratch.scalars.lanes::<V>(quads(SCALARS)),
            layers: &mut scratch.layers,
        };
        let registers = bytemuck::cast_slice_mut(&mut scratch.registers);
        let mut rings = Zeroable::zeroed();

        // A vector is filled from as many batches as it takes.
        let (mut slots, mut places, mut filled) = ([0; MAX_LANES], [0; MAX_LANES], 0);
        for (index, batch) in input.batches.iter().enumerate() {
            let (adjusted, is_last) = (input.adjusted(batch), index + 1 == input.batches.len());
            let mut waiting =
                if adjustments.is_some() { adjusted } else { batch.lanes & !adjusted };
            input.list(index, waiting);
            let (settling, samples) = (input.settling(batch), &*input.listing);
            zone!("pose batch");
            loop {
                for member in each(waiting).take(V::LANES - filled) {
                    waiting &= waiting - 1;
                    if blends.store.outgrows_cache() {
                        prefetch(blends.store, samples, waiting);
                    }
                    (slots[filled], places[filled]) =
                        (batch.first_slot + member, batch.place(member));
                    blends.set(filled, samples, member);
                    if settling >> member & 1 != 0
                        && let Some(inertia) = &mut input.inertia
                        && let Some(offset) = inertia.offset(batch.first_slot, member)
                    {
                        blends.add_offset(filled, offset);
                    }
                    filled += 1;
                }
                if filled == 0 || filled < V::LANES && !is_last {
                    break;
                }

                let mut channels = blends.transpose(&program.instructions);
                if let Some(adjustments) = adjustments {
                    let joints = &archive.skeleton().joints;
                    channels =
                        adjustments.apply(joints, &slots[..filled], channels, &mut scratch.locals);
                }
                let mut transforms = None;
                if let Some(world) = world {
                    transforms = Some(across_lanes(
                        #[inline(always)]
                        |lane| &world[slots[lane]],
                    ));
                }
                let out = out.lanes(&places[..filled], layout.written / size_of::<f32>());
                let writer = Writer::new(out, layout.format, transforms.as_ref(), &mut rings);
                match &program.instructions {
                    Instructions::Rigid(instructions) => {
                        hierarchy::run(instructions, channels, registers, writer)
                    }
                    Instructions::Affine(instructions) => {
                        hierarchy::run(instructions, channels, registers, writer)
                    }
                }
                filled = 0;
            }
        }
    }
}

/// Starts to fetch the keys of instances that are still `waiting`.
#[inline(always)]
fn prefetch(store: KeyStore<'_>, samples: &Listing, waiting: u64) {
    let ahead = |by: usize| each(waiting).nth(by - 1).map_or(&[][..], |lane| samples.of(lane));
    store.prefetch_indices(ahead(2 * LOOK_AHEAD).iter().map(|sample| sample.clip));
    store.prefetch_keys(ahead(LOOK_AHEAD).iter().map(|sample| (sample.clip, sample.time)));
}

/// The joints' channels, for the instances of one vector.
struct Blends<'a, V> {
    archive: &'a Archive,
    store: KeyStore<'a>,
    rotations: Blender<'a, V, 4>,
    scalars: Blender<'a, V, 1>,
    layers: &'a mut LayerScratches,
}

impl<V: Lanes> Blends<'_, V> {
    /// Sets a `lane` to the blend of the listing's `index`th lane.
    #[inline(always)]
    fn set(&mut self, lane: usize, listing: &Listing, index: usize) {
        let Self { archive, store, rotations, scalars, layers } = self;
        if !listing.is_plain(index) {
            layers.rotations.blend(rotations, lane, archive, *store, listing, index);
            return layers.scalars.blend(scalars, lane, archive, *store, listing, index);
        }
        let (samples, mut total_weight) = (listing.of(index), 0.0);
        for (index, sample) in samples.iter().enumerate() {
            let keys = store.of(sample.clip);
            let cursor = keys.seek(sample.time);
            let (frames, rotation_keys) = (keys.frames(cursor), keys.group(ROTATIONS));
            rotations.begin_decoding(&rotation_keys, frames, cursor.fraction);
            let scalar_keys = keys.group(SCALARS);
            scalars.decode(&scalar_keys, frames, cursor.fraction);
            rotations.finish_decoding(&rotation_keys, cursor.fraction);
            scalars.blend(lane, scalar_keys.sources, sample.weight, index == 0);
            rotations.blend(lane, rotation_keys.sources, sample.weight, index == 0);
            total_weight += sample.weight;
        }
        rotations.blend_rest(lane, samples, total_weight);
        scalars.blend_rest(lane, samples, total_weight);
    }

    #[inline(always)]
    fn add_offset(&mut self, lane: usize, offset: Offset<'_>) {
        let skeleton = self.archive.skeleton();
        offset.add_to(
            self.rotations.rest_sources(),
            self.rotations.sums(lane),
            skeleton,
            ROTATIONS,
        );
        offset.add_to(self.scalars.rest_sources(), self.scalars.sums(lane), skeleton, SCALARS);
    }

    /// The channels with lanes across instances, and rotations of the length that the
    /// `instructions` want.
    #[inline(always)]
    fn transpose(&mut self, instructions: &Instructions) -> Channels<'_, V> {
        let length_squared = match instructions {
            Instructions::Rigid(_) => Rigid::ROTATION_LENGTH_SQUARED,
            Instructions::Affine(_) => Matrix3x4::ROTATION_LENGTH_SQUARED,
        };
        Channels {
            rotations: self.rotations.transpose(length_squared),
            scalars: self.scalars.transpose(1.0),
        }
    }
}

/// Writes the morph weights of each selected instance.
pub(crate) struct MorphJob<'a, 'job, 'bytes> {
    pub(crate) input: JobInput<'a, 'job>,
    pub(crate) scratch: &'a mut Scratch,
    pub(crate) out: OutputView<'a, 'bytes>,
}

impl Kernel for MorphJob<'_, '_, '_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { mut input, scratch, mut out } = self;
        let archive = input.archive;
        let skeleton = archive.skeleton();
        let bytes = skeleton.morph_channels() * size_of::<f32>();
        let mut morphs = scratch.morphs.lanes::<V>(None);
        for (index, batch) in input.batches.iter().enumerate() {
            input.list(index, batch.lanes);
            let (settling, samples) = (input.settling(batch), &*input.listing);
            zone!("pose batch");
            for lane in each(batch.lanes) {
                scratch.layers.morphs.blend(&mut morphs, 0, archive, archive.keys(), samples, lane);
                if settling >> lane & 1 != 0
                    && let Some(inertia) = &mut input.inertia
                    && let Some(offset) = inertia.offset(batch.first_slot, lane)
                {
                    offset.add_to(morphs.rest_sources(), morphs.sums(0), skeleton, MORPHS);
                }

                let weights: &mut [f32] =
                    bytemuck::cast_slice_mut(out.place(batch.place(lane), bytes));
                let rest = skeleton.morph_sets.iter().flat_map(|set| &set.rest);
                let differences: &[f32] = bytemuck::cast_slice(morphs.sums(0));
                for ((weight, rest), difference) in weights.iter_mut().zip(rest).zip(differences) {
                    *weight = rest + difference;
                }
            }
        }
    }
}
