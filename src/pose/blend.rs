//! Blends one group of channels for a vector's worth of instances, and transposes them.

use throng_formats::keys::{MAX_QUADS, QUAD};

use super::cache::KeyCache;
use super::cached_group::CachedGroup;
use super::decode::{Decoder, Pose};
use super::frames::{Between, decode_reference, measure, subtract};
use super::interpolate::Interpolation;
use super::locate::Location;
use super::rows::{are_rotations, dot, resized};
use super::vector_set::VectorSet;
use crate::archive::Archive;
use crate::simd::{Lanes, Line, MAX_LANES, prefetch_beyond};

/// Weights that were normalised in `f32` fall short of one by less than this.
pub(super) const NEGLIGIBLE_WEIGHT: f32 = 1e-6;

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
        self.0.each_mut().map(|frame| &mut bytemuck::cast_slice_mut(frame)[..all.group_len])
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
        let channels = all.group_len * V::LANES;
        let bit = |&quad: &u16| VectorSet::bit(usize::from(quad) / V::QUADS);
        static NOT_CACHED: CachedGroup = CachedGroup::EMPTY;
        let cached = cache.groups.get(self.decoder.group).unwrap_or(&NOT_CACHED);
        Blender {
            archive,
            keys: bytemuck::cast_slice::<_, V>(&cached.keys).as_chunks().0,
            distances: bytemuck::cast_slice(&cached.distances),
            differing: &cached.differing,
            wanted: quads
                .map_or(all, |quads| all.among(quads.iter().map(bit).fold(0, |a, b| a | b))),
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
    /// The parts of the [`CachedGroup`].
    keys: &'a [[V; ROWS]],
    distances: &'a [V],
    differing: &'a [u64],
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
        if location.is_cached {
            return self.blend_cached(lane, [(location, weight)], first, []);
        }
        let (keys, cursor) = location.in_archive(self.archive);
        let pose = self.decoder.sample_inline::<V>(keys, cursor, self.wanted);
        if first {
            join_all(self.blended, lane, self.wanted, pose, starting(V::splat(weight)));
        } else {
            join_all(self.blended, lane, self.wanted, pose, adding(V::splat(weight)));
        }
    }

    /// [Blends](Self::blend) a few samples that are all in the cache, in one loop. Meanwhile it fetches the
    /// frames that come `next`.
    #[inline(always)]
    pub(super) fn blend_cached<const N: usize, const M: usize>(
        &mut self,
        lane: usize,
        samples: [(&Location, f32); N],
        first: bool,
        next: [u32; M],
    ) {
        let len = self.wanted.group_len;
        let next = next.map(|frame| {
            let start = frame as usize * len;
            (self.keys.as_ptr().wrapping_add(start), self.distances.as_ptr().wrapping_add(start))
        });
        let (mut poses, weights) =
            ([self.cached(samples[0].0, self.wanted); N], samples.map(|it| it.1));
        for index in 1..N {
            poses[index] = self.cached(samples[index].0, self.wanted);
        }
        let sums = &mut self.blended[lane * len..][..len];
        self.wanted.for_each(
            #[inline(always)]
            |vector| {
                let (mut sum, pose) = (sums[vector], poses[0].vector(vector));
                if first {
                    starting(V::splat(weights[0]))(vector, &mut sum, pose);
                } else {
                    adding(V::splat(weights[0]))(vector, &mut sum, pose);
                }
                for index in 1..N {
                    adding(V::splat(weights[index]))(vector, &mut sum, poses[index].vector(vector));
                }
                sums[vector] = sum;
                for (keys, distances) in next {
                    prefetch_beyond(keys, vector);
                    prefetch_beyond(keys, len + vector);
                    if are_rotations(ROWS) {
                        prefetch_beyond(distances, vector);
                    }
                }
            },
        );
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
        if location.is_cached {
            join_all(self.blended, lane, vectors, self.cached(location, vectors), join);
        } else {
            let (keys, cursor) = location.in_archive(self.archive);
            let pose = self.decoder.sample::<V>(keys, cursor, vectors);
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
        if location.is_cached {
            let vectors = vectors.among(self.differing[location.frame as usize]);
            if vectors.bits != 0 {
                join_all(self.blended, lane, vectors, self.cached(location, vectors), join);
            }
            return;
        }
        V::out_of_line(
            #[inline(always)]
            move || {
                let (keys, cursor) = location.in_archive(self.archive);
                let [reference, first, second] = self.frames.lanes::<V>(vectors);
                decode_reference(self.decoder, self.archive, location.clip, reference);
                self.decoder.frames::<V>(keys, cursor, [first, second]);
                let vectors =
                    vectors.among(subtract(first, reference) | subtract(second, reference));
                // The reference has served its turn, and makes room for the distances.
                let (frames, distances) = ([&*first, &*second], reference.as_flattened_mut());
                measure(frames, distances);
                let pose = Between {
                    frames,
                    distances,
                    interpolation: Interpolation::new(cursor.fraction),
                };
                join_all(self.blended, lane, vectors, pose, join);
            },
        );
    }

    #[inline(always)]
    pub(super) fn join_rest(&mut self, lane: usize, join: impl Join<V, ROWS>) {
        join_all(self.blended, lane, self.wanted, self.decoder.rest(), join);
    }

    /// The blended channels of the instance in a lane.
    #[inline(always)]
    pub(super) fn sums(&mut self, lane: usize) -> &mut [[V; ROWS]] {
        let vectors = self.wanted.group_len;
        &mut self.blended[lane * vectors..][..vectors]
    }

    /// Each channel, with lanes across instances. Rotations are scaled to `length_squared`.
    #[inline(always)]
    pub(super) fn transpose(&mut self, length_squared: f32) -> &[[V; ROWS]] {
        let vectors = self.wanted.group_len;
        self.wanted.for_each(
            #[inline(always)]
            |vector| {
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
            },
        );
        self.transposed
    }

    /// The group's pose in a sample that is in the cache.
    #[inline(always)]
    fn cached(
        &self,
        location: &Location,
        VectorSet { group_len: len, .. }: VectorSet,
    ) -> Between<'a, V, ROWS> {
        let start = location.frame as usize * len;
        let (from, to) = self.keys[start..][..2 * len].split_at(len);
        Between {
            frames: [from, &to[..len]],
            distances: if are_rotations(ROWS) { &self.distances[start..][..len] } else { &[] },
            interpolation: Interpolation::new(location.fraction),
        }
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
    let sums = &mut blended[lane * vectors.group_len..][..vectors.group_len];
    vectors.for_each(
        #[inline(always)]
        |index| join(index, &mut sums[index], pose.vector(index)),
    );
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
