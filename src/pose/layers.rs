//! Blends an instance whose samples are masked or additive, with a weight for each channel.

use throng_formats::Contents;
use throng_formats::keys::MAX_QUADS;

use super::blend::{Blender, NEGLIGIBLE_WEIGHT};
use super::locate::Location;
use super::rows::{are_rotations, dot, has_any, product, resized};
use super::spread::MaskSpreader;
use crate::plan::{Masks, Sample};
use crate::simd::{Lanes, Line};

/// The working memory for one group, large enough for any backend.
pub(super) struct LayerScratch {
    spreader: MaskSpreader,
    /// Each channel's total weight so far.
    totals: Vec<Line>,
}

impl LayerScratch {
    pub(super) fn new(contents: &Contents, group: usize) -> Self {
        let lines = contents.skeleton.quads()[group].div_ceil(MAX_QUADS);
        Self { spreader: MaskSpreader::new(contents, group), totals: vec![Line::ZERO; lines] }
    }

    /// Forgets the masks of the last listing, before the next.
    #[inline(always)]
    pub(super) fn forget_masks(&mut self) {
        self.spreader.forget();
    }

    /// Begins the blend of the instance in a `lane` of a blender.
    #[inline(always)]
    pub(super) fn begin<'a, 'blender, V: Lanes, const ROWS: usize>(
        &'a mut self,
        blender: &'a mut Blender<'blender, V, ROWS>,
        lane: usize,
    ) -> GroupBlend<'a, 'blender, V, ROWS> {
        let totals = &mut bytemuck::cast_slice_mut(&mut self.totals)[..blender.wanted.group_len];
        for (sum, total) in std::iter::zip(blender.sums(lane), &mut *totals) {
            // Unlike +0, this is no call to `memset`, which would take longer.
            *sum = [V::splat(-0.0); ROWS];
            if are_rotations(ROWS) {
                *total = V::splat(-0.0);
            }
        }
        GroupBlend { blender, lane, spreader: &mut self.spreader, totals }
    }
}

/// One instance's blend, of one group of channels or of two.
pub(super) trait LayeredBlend: Sized {
    /// Blends a sample in or, if it `ADDS`, adds it.
    fn join<const ADDS: bool>(&mut self, sample: &Sample, location: &Location, masks: &Masks);

    /// Gives the rest pose whatever weight the samples so far leave.
    fn fill_with_rest(&mut self);

    /// Blends all of an instance's samples, which are at these `locations`.
    #[inline(always)]
    fn run(mut self, samples: &[Sample], locations: &[Location], masks: &Masks) {
        let mut first_additive = samples.len();
        for (index, (sample, location)) in std::iter::zip(samples, locations).enumerate() {
            if sample.layering.adds() {
                first_additive = first_additive.min(index);
            } else {
                self.join::<false>(sample, location, masks);
            }
        }
        self.fill_with_rest();
        for (sample, location) in
            std::iter::zip(&samples[first_additive..], &locations[first_additive..])
        {
            if sample.layering.adds() {
                self.join::<true>(sample, location, masks);
            }
        }
    }
}

impl<A: LayeredBlend, B: LayeredBlend> LayeredBlend for (A, B) {
    #[inline(always)]
    fn join<const ADDS: bool>(&mut self, sample: &Sample, location: &Location, masks: &Masks) {
        self.0.join::<ADDS>(sample, location, masks);
        self.1.join::<ADDS>(sample, location, masks);
    }

    #[inline(always)]
    fn fill_with_rest(&mut self) {
        self.0.fill_with_rest();
        self.1.fill_with_rest();
    }
}

pub(super) struct GroupBlend<'a, 'blender, V, const ROWS: usize> {
    blender: &'a mut Blender<'blender, V, ROWS>,
    lane: usize,
    spreader: &'a mut MaskSpreader,
    totals: &'a mut [V],
}

impl<V: Lanes, const ROWS: usize> LayeredBlend for GroupBlend<'_, '_, V, ROWS> {
    #[inline(always)]
    fn join<const ADDS: bool>(&mut self, sample: &Sample, location: &Location, masks: &Masks) {
        let (Self { blender, lane, spreader, totals }, weight) = (self, V::splat(sample.weight));
        let (covered, first_factor) = spreader.spread::<V>(masks, sample.layering.mask);
        let covered = blender.wanted.among(covered);
        if covered.bits == 0 {
            return;
        }
        let factors = &spreader.factors::<V>()[first_factor..][..covered.group_len];
        let totals = &mut totals[..covered.group_len];
        if ADDS {
            blender.join_difference(
                *lane,
                location,
                covered,
                #[inline(always)]
                |vector, sum: &mut _, difference| add(sum, &difference, weight * factors[vector]),
            );
        } else {
            blender.join_sample(
                *lane,
                location,
                covered,
                #[inline(always)]
                |vector: usize, sum: &mut _, pose| {
                    accumulate(sum, &mut totals[vector], &pose, weight * factors[vector]);
                },
            );
        }
    }

    #[inline(always)]
    fn fill_with_rest(&mut self) {
        // To a sum of differences from rest, rest adds nothing.
        if !are_rotations(ROWS) {
            return;
        }
        let (Self { blender, lane, totals, .. }, mut lacking) = (self, V::zeroed());
        blender.wanted.for_each(
            #[inline(always)]
            |vector| lacking = lacking + left_by(totals[vector]),
        );
        if has_any(&[lacking]) {
            blender.join_rest(
                *lane,
                #[inline(always)]
                |vector: usize, sum: &mut _, rest| {
                    let weight = left_by(totals[vector]);
                    accumulate(sum, &mut totals[vector], &rest, weight);
                },
            );
        }
    }
}

/// The weight that a `total` leaves for the rest pose.
#[inline(always)]
fn left_by<V: Lanes>(total: V) -> V {
    let left = V::splat(1.0) - total;
    (left - V::splat(NEGLIGIBLE_WEIGHT)).if_positive(left, V::zeroed())
}

#[inline(always)]
fn accumulate<V: Lanes, const ROWS: usize>(
    sum: &mut [V; ROWS],
    total: &mut V,
    pose: &[V; ROWS],
    mut weight: V,
) {
    if are_rotations(ROWS) {
        // A rotation joins the hemisphere of those so far, which a negative weight has turned round.
        let hemisphere = dot(sum, pose).flip_sign(*total);
        *total = *total + weight;
        weight = weight.flip_sign(hemisphere);
    }
    for row in 0..ROWS {
        sum[row] = pose[row].mul_add(weight, sum[row]);
    }
}

/// Adds so much of a `difference` from a reference pose.
#[inline(always)]
fn add<V: Lanes, const ROWS: usize>(sum: &mut [V; ROWS], difference: &[V; ROWS], weight: V) {
    let ([sx, sy, sz, sw], &[x, y, z, w]) = (&mut sum[..], &difference[..]) else {
        return sum[0] = difference[0].mul_add(weight, sum[0]);
    };
    let one = V::splat(1.0);
    let (along, amount) = (weight.flip_sign(w), weight.flip_sign(weight));
    let part = [x * along, y * along, z * along, (w.flip_sign(w) - one).mul_add(amount, one)];
    [*sx, *sy, *sz, *sw] = resized(product([*sx, *sy, *sz, *sw], part), 1.0);
}
