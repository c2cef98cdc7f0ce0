//! Blends one group of channels for a vector's worth of instances, and transposes them.

use throng_formats::keys::{MAX_QUADS, QUAD, ROTATIONS, Row};
use throng_formats::skeleton::Skeleton;

use super::decode::{DecodeScratch, Decoder, are_rotations, dot, resized};
use crate::archive::Group;
use crate::plan::Sample;
use crate::simd::{FramePair, Lanes, Line, MAX_LANES, per_quad};

/// Weights that were normalised in `f32` fall short of one by less than this.
const NEGLIGIBLE_WEIGHT: f32 = 1e-6;

/// The working memory for one group, large enough for any backend.
pub(super) struct GroupScratch<const ROWS: usize> {
    /// The group's quads at rest, then room for all that a clip can store. A clip's *sources*
    /// index this, so blending needs no branch on whether a quad is at rest, fixed or keyed. Its
    /// length is a power of two, so that a mask keeps a damaged source in bounds.
    table: Vec<Line>,
    quads: usize,
    /// The sources of the rest pose, which are the skeleton's numbers for the quads in hand.
    rest_sources: Vec<u16>,
    decode: DecodeScratch<ROWS>,
    blended: Vec<[Line; ROWS]>,
    transposed: Vec<[Line; ROWS]>,
}

impl<const ROWS: usize> GroupScratch<ROWS> {
    fn new(mut rest: Vec<[Row; ROWS]>) -> Self {
        let quads = rest.len();
        rest.resize((2 * quads + MAX_QUADS).next_power_of_two(), [[0.0; QUAD]; ROWS]);
        let mut table = vec![Line::ZERO; rest.len() * ROWS * QUAD / Line::FLOATS];
        bytemuck::cast_slice_mut(&mut table).copy_from_slice(&rest);
        let channels = vec![[Line::ZERO; ROWS]; (quads * QUAD).next_multiple_of(MAX_LANES)];
        Self {
            table,
            quads,
            rest_sources: vec![0; quads.next_multiple_of(MAX_QUADS)],
            decode: DecodeScratch::new(quads),
            blended: channels.clone(),
            transposed: channels,
        }
    }

    /// For all the group's quads, or for those of a subset table.
    #[inline(always)]
    pub(super) fn lanes<'a, V: Lanes>(
        &'a mut self,
        subset: Option<&[u16]>,
    ) -> Blender<'a, V, ROWS> {
        let wanted = subset.map_or(self.quads, <[u16]>::len);
        for (source, quad) in self.rest_sources[..wanted].iter_mut().zip(0..) {
            *source = subset.map_or(quad, |quads| quads[usize::from(quad)]);
        }
        let channels = (wanted * QUAD).next_multiple_of(V::LANES);
        Blender {
            table: bytemuck::cast_slice_mut(&mut self.table),
            quads: self.quads,
            rest_sources: &self.rest_sources[..channels / QUAD],
            decoder: self.decode.lanes(),
            blended: &mut bytemuck::cast_slice_mut(&mut self.blended)[..channels],
            transposed: &mut bytemuck::cast_slice_mut(&mut self.transposed)[..channels],
        }
    }
}

impl GroupScratch<4> {
    pub(super) fn rotations(skeleton: &Skeleton) -> Self {
        let identity = [[0.0; QUAD], [0.0; QUAD], [0.0; QUAD], [1.0; QUAD]];
        let mut rest = vec![identity; skeleton.quads()[ROTATIONS]];
        for joint in &skeleton.joints {
            let Some(channel) = joint.channels.rotation.map(|channel| channel as usize) else {
                continue;
            };
            for (row, component) in rest[channel / QUAD].iter_mut().zip(joint.rotation) {
                row[channel % QUAD] = component;
            }
        }
        Self::new(rest)
    }
}

impl GroupScratch<1> {
    /// For a group whose channels are differences from rest.
    pub(super) fn differences(skeleton: &Skeleton, group: usize) -> Self {
        Self::new(vec![[[0.0; QUAD]]; skeleton.quads()[group]])
    }
}

/// A [`GroupScratch`] seen as one backend's vectors.
pub(super) struct Blender<'a, V, const ROWS: usize> {
    table: &'a mut [[Row; ROWS]],
    quads: usize,
    rest_sources: &'a [u16],
    decoder: Decoder<'a, V, ROWS>,
    /// For each instance, its channels.
    blended: &'a mut [[V; ROWS]],
    /// For each channel, its value in every instance.
    transposed: &'a mut [[V; ROWS]],
}

impl<'a, V: Lanes, const ROWS: usize> Blender<'a, V, ROWS> {
    /// Puts a clip's quads into the table, `fraction` of the way between two frames.
    #[inline(always)]
    pub(super) fn decode(&mut self, group: &Group<'_, ROWS>, frames: FramePair<'_>, fraction: f32) {
        self.begin_decoding(group, frames, fraction);
        self.finish_decoding(group, fraction);
    }

    /// The first half of [`decode`](Self::decode). Other work can overlap with its square roots.
    #[inline(always)]
    pub(super) fn begin_decoding(
        &mut self,
        group: &Group<'_, ROWS>,
        frames: FramePair<'_>,
        fraction: f32,
    ) {
        let (fixed, keyed) = self.table[self.quads..].split_at_mut(group.fixed.len());
        if !fixed.is_empty() {
            fixed.copy_from_slice(group.fixed);
        }
        self.decoder.unpack(group, frames, fraction, keyed);
    }

    #[inline(always)]
    pub(super) fn finish_decoding(&mut self, group: &Group<'_, ROWS>, fraction: f32) {
        if are_rotations(ROWS) {
            let keyed = &mut self.table[self.quads + group.fixed.len()..];
            self.decoder.interpolate(group, fraction, keyed);
        }
    }

    /// Adds the quads that `sources` picks from the table to the instance in `lane`, or if this is
    /// its `first` sample starts from them.
    #[inline(always)]
    pub(super) fn blend(&mut self, lane: usize, sources: &[u16], weight: f32, first: bool) {
        if first {
            self.accumulate::<true>(lane, sources, V::splat(weight));
        } else {
            self.accumulate::<false>(lane, sources, V::splat(weight));
        }
    }

    #[inline(always)]
    fn accumulate<const FIRST: bool>(&mut self, lane: usize, sources: &[u16], weight: V) {
        self.for_each(
            lane,
            sources,
            #[inline(always)]
            |_, sum, sample| {
                // A rotation joins the hemisphere of the sum so far.
                let weight = if are_rotations(ROWS) && !FIRST {
                    weight.flip_sign(dot(sum, &sample))
                } else {
                    weight
                };
                for row in 0..ROWS {
                    sum[row] = if FIRST {
                        sample[row] * weight
                    } else {
                        sample[row].mul_add(weight, sum[row])
                    };
                }
            },
        );
    }

    /// Hands `each` the index of every vector of channels, its sum for the instance in `lane`, and
    /// the quads that `sources` picks for it from the table.
    #[inline(always)]
    pub(super) fn for_each(
        &mut self,
        lane: usize,
        sources: &[u16],
        mut each: impl FnMut(usize, &mut [V; ROWS], [V; ROWS]),
    ) {
        let table = &*self.table;
        let Some(mask) = table.len().checked_sub(1) else { return };
        let vectors = self.blended.len() / V::LANES;
        let sums = &mut self.blended[lane * vectors..][..vectors];
        let sources = &sources[..vectors * V::QUADS];
        for (vector, (sum, sources)) in
            std::iter::zip(sums, sources.chunks_exact(V::QUADS)).enumerate()
        {
            let quads = per_quad::<V, _>(
                #[inline(always)]
                |index| &table[usize::from(sources[index]) & mask],
            );
            each(vector, sum, V::gather(quads));
        }
    }

    /// The sources that pick the rest pose from the table: the skeleton's number for each quad.
    #[inline(always)]
    pub(super) fn rest_sources(&self) -> &'a [u16] {
        self.rest_sources
    }

    /// The blended channels of the instance in a lane.
    #[inline(always)]
    pub(super) fn sums(&mut self, lane: usize) -> &mut [[V; ROWS]] {
        let vectors = self.blended.len() / V::LANES;
        &mut self.blended[lane * vectors..][..vectors]
    }

    /// Gives the rest pose whatever weight an instance's samples leave.
    #[inline(always)]
    pub(super) fn blend_rest(&mut self, lane: usize, samples: &[Sample], total_weight: f32) {
        let left = 1.0 - total_weight;
        // To a sum of differences from rest, rest adds nothing.
        if samples.is_empty() || are_rotations(ROWS) && left > NEGLIGIBLE_WEIGHT {
            self.blend(lane, self.rest_sources, left, samples.is_empty());
        }
    }

    /// Each channel, with lanes across instances. Rotations are scaled to `length_squared`.
    #[inline(always)]
    pub(super) fn transpose(&mut self, length_squared: f32) -> &[[V; ROWS]] {
        let vectors = self.blended.len() / V::LANES;
        for (vector, channels) in self.transposed.chunks_exact_mut(V::LANES).enumerate() {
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
}
