//! Writes palettes from a [`PoseMemory`], between the two that each instance has there.

use bytemuck::Zeroable;
use throng_formats::keys::QUAD;

use super::hierarchy::Matrix;
use super::memory::{Moment, Recalled};
use super::write::{Ring, Writer, across_lanes};
use super::{Layout, PoseMemory};
use crate::jobs::each;
use crate::selection::Party;
use crate::simd::{Kernel, Lanes, MAX_LANES, Output};

pub(crate) struct ReplayJob<'a, 'bytes> {
    pub(crate) memory: &'a PoseMemory,
    pub(crate) moment: Moment,
    pub(crate) parties: &'a [Party],
    pub(crate) matrices: usize,
    pub(crate) layout: Layout,
    pub(crate) in_world: bool,
    pub(crate) out: Output<'a, 'bytes>,
}

impl Kernel for ReplayJob<'_, '_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { memory, moment, parties, matrices, layout, in_world, mut out } = self;
        let mut members = parties.iter().flat_map(|party| {
            each(party.lanes)
                .map(|lane| (memory.recall(party.first_slot + lane, moment), party.place(lane)))
        });
        let (mut ring, mut numbers): (Ring<V>, Ring<V>) = (Zeroable::zeroed(), Zeroable::zeroed());
        while let Some((first, place)) = members.next() {
            let (mut lanes, mut places, mut filled) = ([first; MAX_LANES], [place; MAX_LANES], 1);
            for member in members.by_ref().take(V::LANES - 1) {
                (lanes[filled], places[filled]) = member;
                filled += 1;
            }
            let world = across_lanes(
                #[inline(always)]
                |lane| lanes[lane].world,
            );
            let out = out.lanes(&places[..filled], layout.written / size_of::<f32>());
            let mut writer = Writer::new(out, layout.format, in_world.then_some(&world), &mut ring);

            let per_ring = size_of::<Ring<V>>() / size_of::<Matrix<V>>();
            for matrix in 0..matrices {
                if matrix % per_ring == 0 {
                    interpolate(&lanes, matrix / per_ring, &mut numbers);
                }
                writer.push(bytemuck::cast_slice(&numbers)[matrix % per_ring]);
            }
            writer.finish();
        }
    }
}

/// Gives `numbers` the `part`th ringful of each lane's palette, with lanes across instances.
#[inline(always)]
fn interpolate<V: Lanes>(lanes: &[Recalled<'_>; MAX_LANES], part: usize, numbers: &mut Ring<V>) {
    let vectors = numbers.len() / V::LANES;
    for (numbers, vector) in numbers.chunks_exact_mut(V::LANES).zip(part * vectors..) {
        let mut rows = [V::zeroed(); MAX_LANES];
        for lane in 0..V::LANES {
            let Recalled { from, to, fraction, .. } = lanes[lane];
            let [from, to]: [&[V]; 2] = [bytemuck::cast_slice(from), bytemuck::cast_slice(to)];
            let (Some(&from), Some(&to)) = (from.get(vector), to.get(vector)) else { return };
            rows[lane] = (to - from).mul_add(V::splat(fraction), from);
        }
        let turned = V::transposed(
            #[inline(always)]
            |lane| &rows[lane],
        );
        for (quad, numbers) in numbers.as_chunks_mut::<QUAD>().0.iter_mut().enumerate() {
            *numbers = turned(quad);
        }
    }
}
