//! Blends an instance whose samples are masked or additive, with a weight for each channel.

use throng_formats::keys::{MORPHS, QUAD, ROTATIONS, Row, SCALARS};
use throng_formats::{Contents, Time};

use super::blend::Blender;
use super::decode::{are_rotations, dot, resized};
use super::rigid::product;
use crate::archive::{Archive, KeyStore};
use crate::plan::{Listing, Sample};
use crate::simd::{Lanes, Line, MAX_LANES};

/// The rest pose always has this much weight, so that no sum of rotations is nothing.
const LEAST_REST: f32 = 1e-12;

/// Where a pose comes from.
#[derive(Clone, Copy)]
enum Source {
    Rest,
    Clip { clip: u32, time: Time },
}

impl Source {
    /// The pose that a clip is measured from when it adds.
    #[inline(always)]
    fn reference_of(archive: &Archive, clip: u32) -> Self {
        archive
            .stored_clip(clip)
            .reference()
            .map_or(Self::Rest, |(clip, time)| Self::Clip { clip, time })
    }
}

/// The working memory for one group, large enough for any backend.
pub(super) struct LayerScratch<const ROWS: usize> {
    group: usize,
    /// The filters' class for each channel.
    classes: Vec<u16>,
    /// Each channel's weight in the sample in hand.
    weights: Vec<Line>,
    /// Each channel's total weight so far.
    totals: Vec<Line>,
    /// The pose that an additive sample is measured from.
    reference: Vec<[Line; ROWS]>,
}

impl<const ROWS: usize> LayerScratch<ROWS> {
    pub(super) fn new(Contents { skeleton, filters, .. }: &Contents, group: usize) -> Self {
        let lines = (skeleton.quads()[group] * 4).div_ceil(MAX_LANES);
        let mut classes = vec![0; lines * MAX_LANES];
        for (joint, &class) in skeleton.joints.iter().zip(&filters.joints) {
            let (firsts, width) = match group {
                ROTATIONS => ([joint.channels.rotation, None], 1),
                SCALARS => ([joint.channels.translation, joint.channels.scale], 3),
                _ => break,
            };
            firsts
                .into_iter()
                .flatten()
                .for_each(|first| classes[first as usize..][..width].fill(class));
        }
        if group == MORPHS {
            classes[..filters.morphs.len()].copy_from_slice(&filters.morphs);
        }
        let (weights, reference) = (vec![Line::ZERO; lines], vec![[Line::ZERO; ROWS]; lines]);
        Self { group, classes, totals: weights.clone(), weights, reference }
    }

    /// Sets the blender's `lane` to the blend of the listing's `index`th lane.
    #[inline(always)]
    pub(super) fn blend<V: Lanes>(
        &mut self,
        blender: &mut Blender<'_, V, ROWS>,
        lane: usize,
        archive: &Archive,
        store: KeyStore<'_>,
        listing: &Listing,
        index: usize,
    ) {
        blender.sums(lane).fill([V::zeroed(); ROWS]);
        self.totals.fill(Line::ZERO);
        for adding in [false, true] {
            for (sample, layering) in listing.layered(index) {
                if layering.adds() == adding {
                    self.weigh::<V>(
                        sample.weight,
                        listing.masks.of(layering.mask),
                        blender.rest_sources(),
                    );
                    let reference = adding.then(|| Source::reference_of(archive, sample.clip));
                    self.join(blender, lane, store, sample, reference);
                }
            }
            if are_rotations(ROWS) && !adding {
                self.fill_with_rest(blender, lane);
            }
        }
    }

    #[inline(always)]
    fn weigh<V: Lanes>(&mut self, weight: f32, mask: Option<&[f32]>, quads: &[u16]) {
        let Some(mask) = mask else {
            return bytemuck::cast_slice_mut(&mut self.weights).fill(V::splat(weight));
        };
        let classes = self.classes.as_chunks::<QUAD>().0;
        for (out, &quad) in
            std::iter::zip(bytemuck::cast_slice_mut::<_, Row>(&mut self.weights), quads)
        {
            *out = classes[usize::from(quad)].map(
                #[inline(always)]
                |class| weight * mask[usize::from(class)],
            );
        }
    }

    /// Blends a sample in or, if it is `additive`, adds its difference from that reference pose.
    #[inline(always)]
    fn join<V: Lanes>(
        &mut self,
        blender: &mut Blender<'_, V, ROWS>,
        lane: usize,
        store: KeyStore<'_>,
        sample: Sample,
        additive: Option<Source>,
    ) {
        let weights: &[V] = bytemuck::cast_slice(&self.weights);
        let totals: &mut [V] = bytemuck::cast_slice_mut(&mut self.totals);
        let reference: &mut [[V; ROWS]] = bytemuck::cast_slice_mut(&mut self.reference);
        // One loop for both poses, so that the decoder is inlined once.
        for is_sample in [false, true] {
            let pose = if is_sample {
                Some(Source::Clip { clip: sample.clip, time: sample.time })
            } else {
                additive
            };
            let sources = match pose {
                None => continue,
                Some(Source::Rest) => blender.rest_sources(),
                Some(Source::Clip { clip, time }) => {
                    let keys = store.of(clip);
                    let (cursor, group) = (keys.seek(time), keys.group(self.group));
                    blender.decode(&group, keys.frames(cursor), cursor.fraction);
                    group.sources
                }
            };
            blender.for_each(
                lane,
                sources,
                #[inline(always)]
                |vector, sum, pose| match (is_sample, additive) {
                    (false, _) => reference[vector] = pose,
                    (true, Some(_)) => add(sum, &pose, &reference[vector], weights[vector]),
                    (true, None) => accumulate(sum, &mut totals[vector], &pose, weights[vector]),
                },
            );
        }
    }

    #[inline(always)]
    fn fill_with_rest<V: Lanes>(&mut self, blender: &mut Blender<'_, V, ROWS>, lane: usize) {
        let totals: &mut [V] = bytemuck::cast_slice_mut(&mut self.totals);
        blender.for_each(
            lane,
            blender.rest_sources(),
            #[inline(always)]
            |vector, sum, rest| {
                let left = V::splat(1.0) - totals[vector];
                let weight =
                    (left + left.flip_sign(left)).mul_add(V::splat(0.5), V::splat(LEAST_REST));
                accumulate(sum, &mut totals[vector], &rest, weight);
            },
        );
    }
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

/// Adds so much of the difference of `pose` from `reference`.
#[inline(always)]
fn add<V: Lanes, const ROWS: usize>(
    sum: &mut [V; ROWS],
    pose: &[V; ROWS],
    reference: &[V; ROWS],
    weight: V,
) {
    let ([sx, sy, sz, sw], &[px, py, pz, pw], &[rx, ry, rz, rw]) =
        (&mut sum[..], &pose[..], &reference[..])
    else {
        return sum[0] = (pose[0] - reference[0]).mul_add(weight, sum[0]);
    };
    let one = V::splat(1.0);
    // The inverse of the reference, negated, which is the same rotation.
    let [x, y, z, w] = product([rx, ry, rz, V::zeroed() - rw], [px, py, pz, pw]);
    let (along, amount) = (weight.flip_sign(w), weight.flip_sign(weight));
    let part = [x * along, y * along, z * along, (w.flip_sign(w) - one).mul_add(amount, one)];
    [*sx, *sy, *sz, *sw] = resized(product([*sx, *sy, *sz, *sw], part), 1.0);
}
