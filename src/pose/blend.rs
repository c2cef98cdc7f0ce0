//! Blends one group of channels for a vector's worth of instances, and transposes them.

use throng_formats::keys::{MAX_QUADS, QUAD};

use super::cache::{KeyCache, group_start};
use super::decode::{Decoder, Pose};
use super::frames::{Between, decode_reference, subtract};
use super::interpolate::Interpolation;
use super::locate::Location;
use super::rows::{are_rotations, dot, resized};
use super::vector_set::VectorSet;
use crate::archive::Archive;
use crate::simd::{Lanes, Line, MAX_LANES};

/// The working memory for one group, large enough for any backend.
pub(super) struct GroupScratch<const ROWS: usize> {
    pub(super) decoder: Decoder<ROWS>,
    pub(super) frames: FrameScratch<ROWS>,
    blended: Vec<[Line; ROWS]>,
    transposed: Vec<[Line; ROWS]>,
}

/// Room for a reference pose and two decoded frames.
pub(super) struct FrameScratch<const ROWS: usize>([Vec<[Line; ROWS]>; 3]);

impl<const ROWS: usize> FrameScratch<ROWS> {
    #[inline(always)]
    pub(super) fn lanes<V: Lanes>(&mut self, all: VectorSet) -> [&mut [[V; ROWS]]; 3] {
        self.0.each_mut().map(|frame| &mut bytemuck::cast_slice_mut(frame)[..all.group_len()])
    }
}

impl<const ROWS: usize> GroupScratch<ROWS> {
    pub(super) fn new(decoder: Decoder<ROWS>) -> Self {
        let frame = vec![[Line::ZERO; ROWS]; decoder.quads.div_ceil(MAX_QUADS)];
        let channels = vec![[Line::ZERO; ROWS]; frame.len() * MAX_LANES];
        let frames = FrameScratch(std::array::repeat(frame));
        Self { decoder, frames, blended: channels.clone(), transposed: channels }
    }

    /// For some of the group's quads, or for them all.
    #[inline(always)]
    pub(super) fn blender<'a, V: Lanes>(
        &'a mut self,
        archive: &'a Archive,
        cache: &'a KeyCache,
        quads: Option<&[u16]>,
    ) -> Blender<'a, V, ROWS> {
        let all = VectorSet::all::<V>(self.decoder.quads);
        let channels = all.group_len() * V::LANES;
        Blender {
            archive,
            cache,
            start_in_frame: group_start::<V>(archive, self.decoder.group),
            wanted: quads.map_or(all, |quads| all.holding::<V>(quads.iter().map(|&it| it.into()))),
            decoder: &mut self.decoder,
            frames: &mut self.frames,
            blended: &mut bytemuck::cast_slice_mut(&mut self.blended)[..channels],
            transposed: &mut bytemuck::cast_slice_mut(&mut self.transposed)[..channels],
        }
    }
}

/// A [`GroupScratch`] seen as one backend's vectors.
pub(super) struct Blender<'a, V, const ROWS: usize> {
    archive: &'a Archive,
    cache: &'a KeyCache,
    start_in_frame: usize,
    /// The vectors that the pass reads. The others hold anything.
    pub(super) wanted: VectorSet,
    decoder: &'a mut Decoder<ROWS>,
    frames: &'a mut FrameScratch<ROWS>,
    /// For each instance, its channels.
    blended: &'a mut [[V; ROWS]],
    /// For each channel, its value in every instance.
    transposed: &'a mut [[V; ROWS]],
}

/// What is done with each vector of a pose. It is given the vector's index, an instance's sum there,
/// and the pose's.
pub(super) trait Join<V, const ROWS: usize>:
    FnMut(usize, &mut [V; ROWS], [V; ROWS])
{
}

impl<V, const ROWS: usize, F: FnMut(usize, &mut [V; ROWS], [V; ROWS])> Join<V, ROWS> for F {}

impl<'a, V: Lanes, const ROWS: usize> Blender<'a, V, ROWS> {
    /// Adds a sample to the instance in `lane`, or if this is its `first` starts from it.
    #[inline(always)]
    pub(super) fn blend(&mut self, lane: usize, location: &Location, weight: f32, first: bool) {
        if first {
            self.join_sample(lane, location, self.wanted, starting(V::splat(weight)));
        } else {
            self.join_sample(lane, location, self.wanted, adding(V::splat(weight)));
        }
    }

    /// Adds the rest pose to the instance in `lane`, or if this is its `first` starts from it.
    #[inline(always)]
    pub(super) fn blend_rest(&mut self, lane: usize, weight: f32, first: bool) {
        if first {
            self.join_rest(lane, starting(V::splat(weight)));
        } else if are_rotations(ROWS) {
            // To a sum of differences from rest, rest adds nothing.
            self.join_rest(lane, adding(V::splat(weight)));
        }
    }

    /// Joins some `vectors` of a sample to the instance in `lane`.
    #[inline(always)]
    pub(super) fn join_sample(
        &mut self,
        lane: usize,
        location: &Location,
        vectors: VectorSet,
        join: impl Join<V, ROWS>,
    ) {
        let &Location { clip, is_cached, cursor } = location;
        if is_cached {
            let (frames, interpolation) =
                (self.cached(location), Interpolation::new(cursor.fraction));
            join_all(self.blended, lane, vectors, Between { frames, interpolation }, join);
        } else {
            let pose = self.decoder.sample::<V>(self.archive.keys().of(clip), cursor, vectors);
            join_all(self.blended, lane, vectors, pose, join);
        }
    }

    /// Joins an additive sample's difference from its reference, in those `vectors` that have any.
    #[inline(always)]
    pub(super) fn join_difference(
        &mut self,
        lane: usize,
        location: &Location,
        vectors: VectorSet,
        join: impl Join<V, ROWS>,
    ) {
        let (&Location { clip, is_cached, cursor }, group) = (location, self.decoder.group);
        let (frames, differing) = if is_cached {
            let [first, second] = cursor.frames;
            let differing =
                self.cache.differing(first, group) | self.cache.differing(second, group);
            (self.cached(location), differing)
        } else {
            let (archive, decoder) = (self.archive, &mut *self.decoder);
            let all = VectorSet::all::<V>(decoder.quads);
            let [reference, first, second] = self.frames.lanes::<V>(all);
            let differing = V::out_of_line(
                #[inline(always)]
                || {
                    decode_reference(decoder, archive, clip, reference);
                    decoder.frames::<V>(archive.keys().of(clip), cursor, [first, second]);
                    subtract(first, reference, all) | subtract(second, reference, all)
                },
            );
            ([&*first, &*second], differing)
        };
        let pose = Between { frames, interpolation: Interpolation::new(cursor.fraction) };
        join_all(self.blended, lane, vectors.among(differing), pose, join);
    }

    #[inline(always)]
    pub(super) fn join_rest(&mut self, lane: usize, join: impl Join<V, ROWS>) {
        join_all(self.blended, lane, self.wanted, self.decoder.rest(), join);
    }

    /// The blended channels of the instance in a lane.
    #[inline(always)]
    pub(super) fn sums(&mut self, lane: usize) -> &mut [[V; ROWS]] {
        let vectors = self.wanted.group_len();
        &mut self.blended[lane * vectors..][..vectors]
    }

    /// Each channel, with lanes across instances. Rotations are scaled to `length_squared`.
    #[inline(always)]
    pub(super) fn transpose(&mut self, length_squared: f32) -> &[[V; ROWS]] {
        let vectors = self.wanted.group_len();
        for vector in self.wanted.runs().flatten() {
            let channels = &mut self.transposed[vector * V::LANES..][..V::LANES];
            let block = &self.blended[vector..][..(V::LANES - 1) * vectors + 1];
            // A row at a time: all four would not fit in registers.
            for row in 0..ROWS {
                let turned = V::transposed(
                    #[inline(always)]
                    |lane| &block[lane * vectors][row],
                );
                for quad in 0..V::QUADS {
                    let turned = turned(quad);
                    for channel in 0..QUAD {
                        channels[quad * QUAD + channel][row] = turned[channel];
                    }
                }
            }

            for rotation in channels.iter_mut().filter(|_| are_rotations(ROWS)) {
                *rotation = resized(*rotation, length_squared);
            }
        }
        self.transposed
    }

    /// The group's part of both frames of a sample that is in the cache.
    #[inline(always)]
    fn cached(&self, location: &Location) -> [&'a [[V; ROWS]]; 2] {
        let ([first, second], cache) = (location.cursor.frames, self.cache);
        let part = |frame: usize| {
            let vectors: &[V] = bytemuck::cast_slice(cache.frame(frame));
            &vectors[self.start_in_frame..].as_chunks().0[..self.wanted.group_len()]
        };
        [part(first), part(second)]
    }
}

#[inline(always)]
fn join_all<V: Lanes, const ROWS: usize>(
    blended: &mut [[V; ROWS]],
    lane: usize,
    vectors: VectorSet,
    pose: impl Pose<V, ROWS>,
    mut join: impl Join<V, ROWS>,
) {
    let sums = &mut blended[lane * vectors.group_len()..][..vectors.group_len()];
    for run in vectors.runs() {
        for index in run {
            join(index, &mut sums[index], pose.vector(index));
        }
    }
}

/// Starts a sum from a pose.
#[inline(always)]
fn starting<V: Lanes, const ROWS: usize>(weight: V) -> impl Join<V, ROWS> {
    #[inline(always)]
    move |_, sum: &mut [V; ROWS], pose: [V; ROWS]| {
        for row in 0..ROWS {
            sum[row] = pose[row] * weight;
        }
    }
}

/// Adds a pose to a sum. A rotation joins the hemisphere of the sum so far.
#[inline(always)]
fn adding<V: Lanes, const ROWS: usize>(weight: V) -> impl Join<V, ROWS> {
    #[inline(always)]
    move |_, sum: &mut [V; ROWS], pose: [V; ROWS]| {
        let weight = if are_rotations(ROWS) { weight.flip_sign(dot(sum, &pose)) } else { weight };
        for row in 0..ROWS {
            sum[row] = pose[row].mul_add(weight, sum[row]);
        }
    }
}
