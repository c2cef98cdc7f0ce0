//! Blends one group of channels for a vector's worth of instances, then turns the lanes.

use throng_formats::keys::{QUAD, ROTATIONS, Row};
use throng_formats::skeleton::Skeleton;

use super::decode::{self, are_rotations, dot};
use crate::archive::{Cursor, Keys};
use crate::plan::Sample;
use crate::simd::{Lanes, Line, MAX_LANES, per_quad, transposed};

/// Weights that were normalised in `f32` fall short of one by less than this.
const NEGLIGIBLE_WEIGHT: f32 = 1e-6;

/// The working memory for one group, large enough for any backend.
pub(super) struct GroupScratch<const ROWS: usize> {
    /// The group's quads at rest, then room for all that a clip can store. A clip's *sources*
    /// index this, so blending needs no branch on whether a quad is at rest, fixed or keyed.
    table: Vec<[Row; ROWS]>,
    /// The sources of the rest pose: 0, 1, 2 and so on.
    rest_sources: Vec<u16>,
    blended: Vec<[Line; ROWS]>,
    transposed: Vec<[Line; ROWS]>,
}

impl<const ROWS: usize> GroupScratch<ROWS> {
    fn new(mut rest: Vec<[Row; ROWS]>) -> Self {
        let quads = rest.len();
        rest.resize(2 * quads + MAX_LANES / QUAD, [[0.0; QUAD]; ROWS]);
        let channels = vec![[Line::ZERO; ROWS]; (quads * QUAD).next_multiple_of(MAX_LANES)];
        Self {
            table: rest,
            rest_sources: (0..quads as u16).collect(),
            blended: channels.clone(),
            transposed: channels,
        }
    }

    #[inline(always)]
    pub(super) fn lanes<V: Lanes>(&mut self) -> Blender<'_, V, ROWS> {
        let channels = (self.rest_sources.len() * QUAD).next_multiple_of(V::LANES);
        Blender {
            table: &mut self.table,
            rest_sources: &self.rest_sources,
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
    rest_sources: &'a [u16],
    /// Square blocks, each of one vector of channels for every instance.
    blended: &'a mut [[V; ROWS]],
    /// For each channel, its value in every instance.
    transposed: &'a mut [[V; ROWS]],
}

impl<V: Lanes, const ROWS: usize> Blender<'_, V, ROWS> {
    /// Puts the quads that a clip stores into the table.
    #[inline(always)]
    pub(super) fn decode(&mut self, keys: &Keys<'_>, group: usize, cursor: Cursor) {
        let group = keys.group::<ROWS>(group);
        let (fixed, keyed) = self.table[self.rest_sources.len()..].split_at_mut(group.fixed.len());
        fixed.copy_from_slice(group.fixed);
        decode::keyed_quads::<V, ROWS>(group.keyed, keys.frames(cursor), cursor.fraction, keyed);
    }

    /// Adds the quads that `sources` picks from the table to the instance in `lane`, or if this is
    /// its `first` sample starts from them. Rotations join the hemisphere of the sum so far.
    #[inline(always)]
    pub(super) fn blend(&mut self, lane: usize, sources: &[u16], weight: f32, first: bool) {
        let (table, weight) = (&*self.table, V::splat(weight));
        let Some(last) = table.len().checked_sub(1) else { return };
        for (sources, block) in
            sources.chunks(V::QUADS).zip(self.blended.chunks_exact_mut(V::LANES))
        {
            let source = |index: usize| usize::from(sources[index.min(sources.len() - 1)]);
            let quads = per_quad::<V, _>(|index| &table[source(index).min(last)]);
            let mut sample = [V::zeroed(); ROWS];
            for row in 0..ROWS {
                sample[row] = V::from_quads(per_quad::<V, _>(|index| &quads[index][row]));
            }

            let sum = &mut block[lane % V::LANES];
            if first {
                for row in 0..ROWS {
                    sum[row] = sample[row] * weight;
                }
            } else {
                let weight =
                    if are_rotations(ROWS) { weight.flip_sign(dot(sum, &sample)) } else { weight };
                for row in 0..ROWS {
                    sum[row] = sample[row].mul_add(weight, sum[row]);
                }
            }
        }
    }

    /// Gives the rest pose whatever weight an instance's samples leave.
    #[inline(always)]
    pub(super) fn blend_rest(&mut self, lane: usize, samples: &[Sample]) {
        let left = 1.0 - samples.iter().map(|sample| sample.weight).sum::<f32>();
        // To a sum of differences from rest, rest adds nothing.
        if samples.is_empty() || are_rotations(ROWS) && left > NEGLIGIBLE_WEIGHT {
            self.blend(lane, self.rest_sources, left, samples.is_empty());
        }
    }

    /// The blended channels of the instance in `lane`, row after row.
    #[inline(always)]
    pub(super) fn blended(&self, lane: usize) -> impl Iterator<Item = &f32> {
        let vectors = self.blended.iter().skip(lane).step_by(V::LANES);
        vectors.flat_map(|rows| bytemuck::cast_slice::<V, f32>(rows))
    }

    /// Each channel, with lanes across instances.
    #[inline(always)]
    pub(super) fn transpose(&mut self) -> &[[V; ROWS]] {
        let blocks = self.blended.chunks_exact(V::LANES);
        for (block, channels) in blocks.zip(self.transposed.chunks_exact_mut(V::LANES)) {
            for (quad, channels) in channels.as_chunks_mut::<QUAD>().0.iter_mut().enumerate() {
                for row in 0..ROWS {
                    let vectors = transposed(|lane| &block[lane][row], quad);
                    for (channel, vector) in channels.iter_mut().zip(vectors) {
                        channel[row] = vector;
                    }
                }
            }
        }
        self.transposed
    }
}
