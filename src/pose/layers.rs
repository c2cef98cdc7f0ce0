//! Blends an instance whose samples are masked or additive, with a weight for each channel.

use throng_formats::Contents;
use throng_formats::keys::MAX_QUADS;

use super::blend::Blender;
use super::locate::Location;
use super::rows::{are_rotations, dot, product, resized};
use super::spread::MaskSpreader;
use crate::plan::Listing;
use crate::simd::{Lanes, Line};

/// The rest pose always has this much weight, so that no sum of rotations is nothing.
const LEAST_REST: f32 = 1e-12;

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

    /// Sets the blender's `lane` to the blend of the listing's `index`th lane, whose samples are at
    /// these `locations`.
    #[inline(always)]
    pub(super) fn blend<V: Lanes, const ROWS: usize>(
        &mut self,
        blender: &mut Blender<'_, V, ROWS>,
        lane: usize,
        listing: &Listing,
        index: usize,
        locations: &[Location],
    ) {
        let totals: &mut [V] = bytemuck::cast_slice_mut(&mut self.totals);
        totals.fill(V::zeroed());
        blender.sums(lane).fill([V::zeroed(); ROWS]);
        let (mut in_hand, mut covered) = (None, blender.wanted);
        for adding in [false, true] {
            for ((sample, layering), location) in listing.layered(index).zip(locations) {
                if layering.adds() != adding {
                    continue;
                }
                if in_hand.replace(layering.mask) != Some(layering.mask) {
                    covered =
                        self.spreader.spread::<V>(listing.masks.of(layering.mask), blender.wanted);
                }
                let (factors, weight) = (self.spreader.factors::<V>(), V::splat(sample.weight));
                if adding {
                    blender.join_difference(
                        lane,
                        location,
                        covered,
                        #[inline(always)]
                        |vector, sum: &mut _, difference| {
                            add(sum, &difference, weight * factors[vector])
                        },
                    );
                } else {
                    blender.join_sample(
                        lane,
                        location,
                        covered,
                        #[inline(always)]
                        |vector: usize, sum: &mut _, pose| {
                            accumulate(sum, &mut totals[vector], &pose, weight * factors[vector]);
                        },
                    );
                }
            }
            if are_rotations(ROWS) && !adding {
                fill_with_rest(blender, lane, totals);
            }
        }
    }
}

/// Gives the rest pose whatever weight the `totals` leave.
#[inline(always)]
fn fill_with_rest<V: Lanes, const ROWS: usize>(
    blender: &mut Blender<'_, V, ROWS>,
    lane: usize,
    totals: &mut [V],
) {
    blender.join_rest(
        lane,
        #[inline(always)]
        |vector: usize, sum: &mut _, rest| {
            let left = V::splat(1.0) - totals[vector];
            let weight = (left + left.flip_sign(left)).mul_add(V::splat(0.5), V::splat(LEAST_REST));
            accumulate(sum, &mut totals[vector], &rest, weight);
        },
    );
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
