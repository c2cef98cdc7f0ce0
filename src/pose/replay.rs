//! Writes palettes from a [`PoseMemory`], between the two that each instance has there.

use bytemuck::Zeroable;
use throng_formats::keys::{MAX_QUADS, QUAD};

use super::memory::{Moment, PER_PART, PalettePair, PoseMemory};
use super::palette::{Layout, MatrixFormat};
use super::write::{Ring, Writer, across_lanes};
use crate::batch::each;
use crate::selection::SelectedBatch;
use crate::simd::{Kernel, LaneOutputs, Lanes, Line, MAX_LANES, Output, prefetch, prefetch_beyond};

pub(crate) struct ReplayJob<'a, 'out, 'bytes> {
    pub(crate) memory: &'a PoseMemory,
    pub(crate) moment: Moment,
    pub(crate) batches: &'a [SelectedBatch],
    pub(crate) matrices: usize,
    pub(crate) layout: Layout,
    pub(crate) in_world: bool,
    pub(crate) out: Output<'out, 'bytes>,
}

impl Kernel for ReplayJob<'_, '_, '_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { memory, moment, batches, matrices, layout, in_world, mut out } = self;
        let mut members =
            batches.iter().flat_map(|batch| each(batch.lanes).map(move |lane| (batch, lane)));
        let (mut rings, mut numbers): (_, Ring<V>) = (Zeroable::zeroed(), Zeroable::zeroed());
        let mut upcoming = Members::take(&mut members, V::LANES, memory, moment);
        while let Some(Members { lanes, places, filled }) = upcoming {
            upcoming = Members::take(&mut members, V::LANES, memory, moment);
            // Palettes that go out as they are kept need no transposing.
            if !in_world && layout.format == MatrixFormat::Rows3x4 {
                let floats = layout.written / size_of::<f32>();
                let mut out = out.lanes::<V>(&places[..filled], floats);
                for (lane, pair) in lanes[..filled].iter().enumerate() {
                    let next = upcoming.as_ref().map_or(pair, |next| &next.lanes[lane]);
                    write_directly(pair, next, &mut out, lane, floats.div_ceil(Line::FLOATS));
                }
                continue;
            }
            let world = across_lanes::<V>(
                #[inline(always)]
                |lane| lanes[lane].world,
            );
            let out = out.lanes(&places[..filled], layout.written / size_of::<f32>());
            let mut writer =
                Writer::new(out, layout.format, in_world.then_some(&world), &mut rings);

            for matrix in 0..matrices {
                if matrix % PER_PART == 0 {
                    interpolate(&lanes, matrix / PER_PART, &mut numbers);
                    upcoming.iter().for_each(|next| next.prefetch(matrix / PER_PART));
                }
                *writer.next_matrix() = bytemuck::cast_slice(&numbers)[matrix % PER_PART];
                writer.push();
            }
            writer.finish();
        }
    }
}

/// The instances of one vector. Lanes beyond those that are `filled` repeat the first.
struct Members<'a> {
    lanes: [PalettePair<'a>; MAX_LANES],
    places: [usize; MAX_LANES],
    filled: usize,
}

impl<'a> Members<'a> {
    #[inline(always)]
    fn take<'p>(
        members: impl Iterator<Item = (&'p SelectedBatch, usize)>,
        count: usize,
        memory: &'a PoseMemory,
        moment: Moment,
    ) -> Option<Self> {
        let mut taken = None;
        for (batch, lane) in members.take(count) {
            let pair = memory.palettes_at(batch.first_slot + lane, moment);
            let empty = || Self { lanes: [pair; MAX_LANES], places: [0; MAX_LANES], filled: 0 };
            let Self { lanes, places, filled } = taken.get_or_insert_with(empty);
            (lanes[*filled], places[*filled]) = (pair, batch.place(lane));
            *filled += 1;
        }
        taken
    }

    /// The processor does not find so many short streams by itself.
    #[inline(always)]
    fn prefetch(&self, part: usize) {
        for PalettePair { from, to, .. } in &self.lanes[..self.filled] {
            prefetch(&from[part..=part]);
            prefetch(&to[part..=part]);
        }
    }
}

/// Writes so many `lines` of one lane's palette, and meanwhile fetches those of the `next`.
#[inline(always)]
fn write_directly<V: Lanes>(
    pair: &PalettePair<'_>,
    next: &PalettePair<'_>,
    out: &mut LaneOutputs<'_, V>,
    lane: usize,
    lines: usize,
) {
    let (from, to) = (&pair.from.as_flattened()[..lines], &pair.to.as_flattened()[..lines]);
    for (index, (&(mut line), to)) in std::iter::zip(from, to).enumerate() {
        prefetch_beyond(next.from.as_flattened().as_ptr(), index);
        prefetch_beyond(next.to.as_flattened().as_ptr(), index);
        let vectors: &mut [V] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut line));
        for (from, &to) in std::iter::zip(vectors, bytemuck::cast_slice(std::slice::from_ref(to))) {
            *from = between(*from, to, pair.fraction);
        }
        out.write_lane(lane, index, &line);
    }
}

#[inline(always)]
fn between<V: Lanes>(from: V, to: V, fraction: f32) -> V {
    (to - from).mul_add(V::splat(fraction), from)
}

/// Gives `numbers` one `part` of each lane's palette, with lanes across instances.
#[inline(always)]
fn interpolate<V: Lanes>(lanes: &[PalettePair<'_>; MAX_LANES], part: usize, numbers: &mut Ring<V>) {
    // A lane's vectors are `LANES` apart, so that each square to transpose lies together.
    for (lane, PalettePair { from, to, fraction, .. }) in lanes[..V::LANES].iter().enumerate() {
        let [from, to]: [&[V]; 2] =
            [bytemuck::cast_slice(&from[part]), bytemuck::cast_slice(&to[part])];
        for vector in 0..from.len() {
            numbers[vector * V::LANES + lane] = between(from[vector], to[vector], *fraction);
        }
    }
    for square in numbers.chunks_exact_mut(V::LANES) {
        let mut quads = [[V::zeroed(); QUAD]; MAX_QUADS];
        let turned = V::transposed(
            #[inline(always)]
            |lane| &square[lane],
        );
        for quad in 0..V::QUADS {
            quads[quad] = turned(quad);
        }
        drop(turned);
        square.copy_from_slice(&quads.as_flattened()[..V::LANES]);
    }
}
