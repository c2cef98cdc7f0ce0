//! The kernels that one job runs to write its palettes or morph weights.

use bytemuck::Zeroable;
use glam::Affine3A;
use throng_formats::keys::{MORPHS, ROTATIONS, SCALARS};
use throng_formats::skeleton::Matrix3x4;

use super::adjust::{Adjustments, HookShare, Locals};
use super::blend::{Blender, NEGLIGIBLE_WEIGHT};
use super::cache::{KeyCache, NO_CACHE};
use super::hierarchy::{self, Channels, JointTransform};
use super::inertia::{InertiaShare, Offset};
use super::layers::LayeredBlend;
use super::locate::Locations;
use super::palette::{Layout, Palette};
use super::program::Instructions;
use super::rigid::Rigid;
use super::scratch::{LayerScratches, Scratch};
use super::write::{Writer, across_lanes};
use crate::archive::Archive;
use crate::batch::{each, has};
use crate::plan::{Listing, SampleSource};
use crate::profile::zone;
use crate::selection::SelectedBatch;
use crate::simd::{Kernel, Lanes, MAX_LANES, Output, Places};
use crate::variety::Variety;

/// The instances that one job is to show.
pub(crate) struct JobInput<'a, 'job> {
    pub(crate) archive: &'a Archive,
    pub(crate) key_cache: &'a KeyCache,
    pub(crate) batches: &'a [SelectedBatch],
    pub(crate) source: &'a dyn SampleSource,
    /// The samples of the batch in hand.
    pub(crate) listing: &'a mut Listing,
    pub(crate) inertia: Option<&'a mut InertiaShare<'job>>,
    pub(crate) adjustments: Option<&'a Adjustments>,
    /// `None` unless some instance may be mirrored, or have proportions of its own.
    pub(crate) variety: Option<&'a Variety>,
    pub(crate) hook: Option<&'a mut HookShare<'job>>,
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
    }

    /// The lanes of a batch that have IK, overrides or a hook.
    #[inline]
    pub(crate) fn adjusted(&self, batch: &SelectedBatch) -> u64 {
        if self.hook.is_some() {
            return batch.lanes;
        }
        self.adjustments.map_or(0, |all| batch.lanes & all.lanes(batch.first_slot))
    }

    /// The lanes of a batch that take one of the ways through the pose pass.
    #[inline]
    fn taking(&self, way: Way, batch: &SelectedBatch) -> u64 {
        let adjusted = self.adjusted(batch);
        let varied = || self.variety.map_or(0, |all| all.changed_bodies(batch.first_slot));
        match way {
            Way::Plain => batch.lanes & !(adjusted | varied()),
            Way::Varied => batch.lanes & !adjusted & varied(),
            Way::Adjusted => adjusted,
        }
    }

    /// The lanes of a batch that have an inertialization offset.
    #[inline]
    pub(crate) fn settling(&mut self, batch: &SelectedBatch) -> u64 {
        self.inertia.as_mut().map_or(0, |all| all.settling(batch.first_slot, batch.lanes))
    }
}

/// What comes between an instance's blend and its hierarchy. Each way has vectors of its own, so that no
/// instance pays for another's.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Plain,
    /// Mirroring and proportions.
    Varied,
    /// Those, and then overrides, IK and the hook.
    Adjusted,
}

/// Writes a palette of matrices for each selected instance.
pub(crate) struct PoseJob<'a, 'job, 'out, 'bytes> {
    pub(crate) input: JobInput<'a, 'job>,
    pub(crate) palette: &'a Palette,
    pub(crate) layout: Layout,
    /// The world transform of each slot.
    pub(crate) world: Option<&'a [Affine3A]>,
    pub(crate) scratch: &'a mut Scratch,
    pub(crate) out: Output<'out, 'bytes>,
}

impl Kernel for PoseJob<'_, '_, '_, '_> {
    #[inline(always)]
    fn run<V: Lanes>(mut self) {
        let JobInput { variety, adjustments, .. } = self.input;
        let ways = [
            Some(Way::Plain),
            variety.map(|_| Way::Varied),
            (adjustments.is_some() || self.input.hook.is_some()).then_some(Way::Adjusted),
        ];
        for way in ways.into_iter().flatten() {
            self.pose::<V>(way);
        }
    }
}

impl PoseJob<'_, '_, '_, '_> {
    /// Poses the instances that take one `way`.
    #[inline(always)]
    fn pose<V: Lanes>(&mut self, way: Way) {
        let Self { input, palette, layout, world, scratch, out } = self;

        let (program, quads) = palette.compiled.program(way != Way::Plain);
        let (archive, quads) = (input.archive, |group: usize| Some(&quads?[group][..]));
        let cache = input.key_cache;
        // Keys that come from main memory have to be fetched ahead.
        let is_streaming = cache.is_cold && archive.keys().outgrows_processor_cache();
        let mut blends = Blends {
            archive,
            rotations: scratch.rotations.blender::<V>(archive, cache, quads(ROTATIONS)),
            scalars: scratch.scalars.blender::<V>(archive, cache, quads(SCALARS)),
            layers: &mut scratch.layers,
        };
        let registers = bytemuck::cast_slice_mut(&mut scratch.registers);
        let mut rings = Zeroable::zeroed();

        // A vector is filled from as many batches as it takes.
        let (mut slots, mut places, mut filled) = ([0; MAX_LANES], [0; MAX_LANES], 0);
        for (index, batch) in input.batches.iter().enumerate() {
            let (mut waiting, is_last) =
                (input.taking(way, batch), index + 1 == input.batches.len());
            input.list(index, waiting);
            let (settling, samples) = (input.settling(batch), &*input.listing);
            zone!("pose batch");
            if is_streaming {
                prefetch_pages(archive, cache, samples, waiting);
            }
            scratch.cache_use += scratch.locations.locate(archive, cache, samples, waiting);
            if is_streaming {
                prefetch_keys(archive, samples, &scratch.locations, waiting);
            }
            blends.layers.rotations.forget_masks();
            blends.layers.scalars.forget_masks();
            loop {
                for member in each(waiting).take(V::LANES - filled) {
                    waiting &= waiting - 1;
                    if is_streaming {
                        prefetch_keys(archive, samples, &scratch.locations, waiting);
                    }
                    (slots[filled], places[filled]) =
                        (batch.first_slot + member, batch.place(member));
                    blends.set(filled, samples, member, &scratch.locations);
                    if settling >> member & 1 != 0
                        && let Some(inertia) = &mut input.inertia
                        && let Some(offset) = inertia.offset(batch.first_slot, member)
                    {
                        V::out_of_line(
                            #[inline(always)]
                            || blends.add_offset(filled, offset),
                        );
                    }
                    filled += 1;
                }
                if filled == 0 || filled < V::LANES && !is_last {
                    break;
                }

                let mut channels = blends.transpose(&program.instructions);
                if way != Way::Plain {
                    let (joints, variety) = (&archive.skeleton().joints, input.variety);
                    let adjustments = input.adjustments.filter(|_| way == Way::Adjusted);
                    let (slots, memory) = (&slots[..filled], &mut scratch.locals[..]);
                    let (feet, hook) = (&mut scratch.feet[..], input.hook.as_deref_mut());
                    channels = V::out_of_line(
                        #[inline(always)]
                        move || {
                            let mut locals = Locals::new(joints, channels, memory);
                            if let Some(variety) = variety {
                                locals.vary(variety, slots, channels);
                            }
                            if let Some(adjustments) = adjustments {
                                adjustments.apply(slots, &mut locals, feet);
                            }
                            if let Some(hook) = hook {
                                hook.run(slots, &mut locals);
                            }
                            locals.channels()
                        },
                    );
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

/// Starts to fetch what locating some `lanes` will read, and a line from each page of their keys.
/// Finding a page takes the processor longer than fetching a line, but it can find several at once.
#[inline(never)]
fn prefetch_pages(archive: &Archive, cache: &KeyCache, listing: &Listing, lanes: u64) {
    let (store, samples) = (archive.keys(), each(lanes).flat_map(|lane| listing.of(lane)));
    samples.clone().for_each(|sample| store.prefetch_index(sample.clip));
    samples.for_each(|sample| {
        let keys = store.of(sample.clip);
        keys.prefetch_pages(sample.time);
        cache.prefetch_entry(&keys, sample.clip);
    });
}

/// Starts to fetch the keys of the next instance that is `waiting`.
#[inline(never)]
fn prefetch_keys(archive: &Archive, listing: &Listing, all: &Locations, waiting: u64) {
    let Some(lane) = each(waiting).next() else { return };
    for location in
        all.starting_at(lane)[..listing.of(lane).len()].iter().filter(|it| !it.is_cached)
    {
        archive.keys().of(location.clip).prefetch(location.frame as usize);
    }
}

/// The joints' channels, for the instances of one vector.
struct Blends<'a, V> {
    archive: &'a Archive,
    rotations: Blender<'a, V, 4>,
    scalars: Blender<'a, V, 1>,
    layers: &'a mut LayerScratches,
}

impl<V: Lanes> Blends<'_, V> {
    /// Sets a `lane` to the blend of the listing's `index`th lane.
    #[inline(always)]
    fn set(&mut self, lane: usize, listing: &Listing, index: usize, all: &Locations) {
        let locations = all.starting_at(index);
        let (Self { rotations, scalars, layers, .. }, samples) = (self, listing.of(index));
        if !has(all.plain, index) {
            return V::out_of_line(
                #[inline(always)]
                || {
                    let groups = (
                        layers.rotations.begin(rotations, lane),
                        layers.scalars.begin(scalars, lane),
                    );
                    groups.run(samples, locations, &listing.masks);
                },
            );
        }
        let next = |index: usize| locations.get(index).map_or(0, |next| next.frame);
        let weighted = |index: usize| (&locations[index], samples[index].weight);
        if has(all.cached, index) {
            for index in (0..samples.len() / 2).map(|pair| 2 * pair) {
                let (pair, next) =
                    ([weighted(index), weighted(index + 1)], [next(index + 2), next(index + 3)]);
                // Each case gets a loop of its own, with no branch in it.
                if index == 0 {
                    rotations.blend_cached(lane, pair, true, next);
                } else {
                    rotations.blend_cached(lane, pair, false, next);
                }
                scalars.blend_cached(lane, pair, index == 0, next);
            }
            if samples.len() % 2 == 1 {
                let last = samples.len() - 1;
                rotations.blend_cached(lane, [weighted(last)], last == 0, [next(last + 1)]);
                scalars.blend_cached(lane, [weighted(last)], last == 0, [next(last + 1)]);
            }
        } else {
            V::out_of_line(
                #[inline(always)]
                || {
                    for (index, (sample, location)) in
                        std::iter::zip(samples, locations).enumerate()
                    {
                        rotations.blend(lane, location, sample.weight, index == 0);
                        scalars.blend(lane, location, sample.weight, index == 0);
                    }
                },
            );
        }
        let total = samples.iter().fold(0.0, |total, sample| total + sample.weight);
        if 1.0 - total > NEGLIGIBLE_WEIGHT {
            rotations.blend_rest(lane, 1.0 - total, samples.is_empty());
            scalars.blend_rest(lane, 1.0 - total, samples.is_empty());
        }
    }

    #[inline(always)]
    fn add_offset(&mut self, lane: usize, offset: Offset<'_>) {
        offset.add_to(&mut self.rotations, lane, self.archive.skeleton(), ROTATIONS);
        offset.add_to(&mut self.scalars, lane, self.archive.skeleton(), SCALARS);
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
    pub(crate) out: Places<'a, &'bytes mut [u8]>,
}

impl Kernel for MorphJob<'_, '_, '_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { mut input, scratch, mut out } = self;
        let archive = input.archive;
        let skeleton = archive.skeleton();
        let bytes = skeleton.morph_channels() * size_of::<f32>();
        let mut morphs = scratch.morphs.blender::<V>(archive, &NO_CACHE, None);
        for (index, batch) in input.batches.iter().enumerate() {
            input.list(index, batch.lanes);
            let (settling, samples) = (input.settling(batch), &*input.listing);
            zone!("pose batch");
            scratch.locations.locate(archive, &NO_CACHE, samples, batch.lanes);
            scratch.layers.morphs.forget_masks();
            for lane in each(batch.lanes) {
                let locations = scratch.locations.starting_at(lane);
                scratch.layers.morphs.begin(&mut morphs, 0).run(
                    samples.of(lane),
                    locations,
                    &samples.masks,
                );
                if settling >> lane & 1 != 0
                    && let Some(inertia) = &mut input.inertia
                    && let Some(offset) = inertia.offset(batch.first_slot, lane)
                {
                    offset.add_to(&mut morphs, 0, skeleton, MORPHS);
                }

                let weights: &mut [f32] =
                    bytemuck::cast_slice_mut(out.place(batch.place(lane), bytes));
                let rest = skeleton.morph_sets.iter().flat_map(|set| &set.rest);
                let differences: &mut [f32] = bytemuck::cast_slice_mut(morphs.sums(0));
                let mirrored = input.variety.filter(|all| all.is_mirrored(batch.first_slot + lane));
                for &[left, right] in
                    mirrored.and_then(Variety::mirror).into_iter().flat_map(|it| &it.morphs)
                {
                    differences.swap(left as usize, right as usize);
                }
                for ((weight, rest), difference) in weights.iter_mut().zip(rest).zip(differences) {
                    *weight = rest + *difference;
                }
            }
        }
    }
}
