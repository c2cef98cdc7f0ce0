//! The value stage, for one batch: sum each instance's tracks, then write each property's column.
//!
//! A value is four lanes wide, and has a weight in each, so tracks of a whole vector and of its
//! components blend together. Nothing is fused or estimated: values do not depend on the backend.

use std::ops::Range;

use bytemuck::Zeroable;
use throng_formats::values::{Bundle, ValueKind, ValueTrack};
use wide::f32x4;

use super::column::{Run, Value, Writer};
use super::curves::{IDENTITY, SegmentIndex, dot, evaluate, normalized, product};
use super::{BlendMode, Blending, Channel, DiscretePolicy};
use crate::jobs::BATCH;
use crate::plan::{Layering, Outcome, Sample, SampleView};
use crate::{Archive, Time};

/// A weighted sum of values, or the heaviest so far of those that do not blend.
#[derive(Clone, Copy, Zeroable)]
struct Weighted {
    value: f32x4,
    weight: f32x4,
}

/// One property's progress through a batch. It is all zeros between batches.
#[derive(Clone)]
struct Sums {
    blended: [Weighted; BATCH],
    picked: [Weighted; BATCH],
    /// What additive samples do to the result: a difference, or a rotation.
    added: [Weighted; BATCH],
    any_added: bool,
    any_blended: bool,
    any_picked: bool,
}

/// The working memory of one job.
#[derive(Default)]
pub(crate) struct Mixer {
    sums: Vec<Sums>,
}

/// One job's share of a property's columns.
pub(crate) struct Output<'a> {
    pub(super) values: Run<'a>,
    pub(super) written: &'a mut [bool],
}

/// What every job needs to know about the crowd's values.
#[derive(Clone, Copy)]
pub(crate) struct Rules<'a> {
    pub(super) archive: &'a Archive,
    /// For each clip.
    pub(super) bundles: &'a [Vec<BoundBundle>],
    /// One for each of the archive's properties.
    pub(super) channels: &'a [Channel],
    pub(super) blending: Blending,
}

/// A bundle, with all that summing its tracks needs in one place.
pub(super) struct BoundBundle {
    segments: SegmentIndex,
    tracks: Vec<BoundTrack>,
}

struct BoundTrack {
    /// A mask of those that it drives.
    lanes: f32x4,
    /// What it is measured from when it adds.
    reference: f32x4,
    /// Before this it gives nothing.
    from: Time,
    property: u32,
    is_rotation: bool,
    blends: Blends,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Blends {
    Never,
    /// If discrete tracks are forced to.
    IfForced,
    Always,
}

impl BoundBundle {
    /// `reference` is what the tracks of the clip's reference pose give.
    pub(super) fn new(
        bundle: &Bundle,
        segments: SegmentIndex,
        channels: &[Channel],
        reference: &[(&ValueTrack, f32x4)],
    ) -> Self {
        let bind = |track: &ValueTrack| {
            let Channel { kind, rest, .. } = channels[track.property as usize];
            let posed = reference.iter().filter(|(other, _)| other.property == track.property);
            let reference = posed
                .fold(rest, |so_far, (other, value)| lanes(other.component).select(*value, so_far));
            BoundTrack {
                lanes: lanes(track.component),
                reference,
                from: track.discrete_from.unwrap_or(Time::ZERO),
                property: track.property,
                is_rotation: kind == ValueKind::Rotation,
                blends: match (kind, track.discrete_from) {
                    (ValueKind::SpriteFrame, _) => Blends::Never,
                    (_, Some(_)) => Blends::IfForced,
                    (_, None) => Blends::Always,
                },
            }
        };
        Self { segments, tracks: bundle.tracks.iter().map(bind).collect() }
    }
}

impl Mixer {
    /// `batch` is where the instances are in `outputs`, which has an entry for each of the
    /// archive's properties.
    pub(crate) fn mix(
        &mut self,
        rules: Rules<'_>,
        samples: &SampleView<'_>,
        outcomes: &[Outcome],
        outputs: &mut [Output<'_>],
        batch: Range<usize>,
    ) {
        self.sums.resize_with(rules.channels.len(), || {
            let zeros = [Weighted::zeroed(); BATCH];
            Sums {
                blended: zeros,
                picked: zeros,
                added: zeros,
                any_added: false,
                any_blended: false,
                any_picked: false,
            }
        });
        let keys = rules.archive.key_section();
        let forced = rules.blending.discrete == DiscretePolicy::ForceContinuous;
        let least_to_blend = if forced { Blends::IfForced } else { Blends::Always };
        for instance in (0..outcomes.len()).filter(|&instance| outcomes[instance] != Outcome::Idle)
        {
            if !samples.is_plain(instance) {
                add_layered(&mut self.sums, rules, samples, instance % BATCH, least_to_blend);
                continue;
            }
            for sample in samples.of(instance) {
                let weight = f32x4::splat(sample.weight);
                for_each_track(
                    rules,
                    keys,
                    *sample,
                    #[inline(always)]
                    |track, value| {
                        let sums = &mut self.sums[track.property as usize];
                        sums.join(
                            instance % BATCH,
                            track,
                            value,
                            weight & track.lanes,
                            least_to_blend,
                        );
                    },
                );
            }
        }

        for ((channel, sums), output) in rules.channels.iter().zip(&mut self.sums).zip(outputs) {
            let written = &mut output.written[batch.clone()];
            let touched = sums.any_blended || sums.any_picked || sums.any_added;
            if channel.driven.any() && (touched || rules.blending.mode == BlendMode::Deterministic)
            {
                let (blending, first) = (rules.blending, batch.start);
                output.values.write_with(Resolve {
                    channel,
                    blending,
                    sums,
                    outcomes,
                    written,
                    first,
                });
            } else {
                written.fill(false);
            }
            if std::mem::take(&mut sums.any_blended) {
                bytemuck::fill_zeroes(&mut sums.blended[..batch.len()]);
            }
            if std::mem::take(&mut sums.any_added) {
                bytemuck::fill_zeroes(&mut sums.added[..batch.len()]);
            }
            if std::mem::take(&mut sums.any_picked) {
                bytemuck::fill_zeroes(&mut sums.picked[..batch.len()]);
            }
        }
    }
}

/// Hands `each` the value of every track that has one at a sample.
#[inline(always)]
fn for_each_track(
    rules: Rules<'_>,
    keys: &[u8],
    sample: Sample,
    mut each: impl FnMut(&BoundTrack, f32x4),
) {
    for bundle in &rules.bundles[sample.clip as usize] {
        let (cubics, u) = bundle.segments.find(keys, sample.time);
        for (track, cubic) in bundle.tracks.iter().zip(cubics) {
            if track.from <= sample.time {
                each(track, evaluate(cubic, u));
            }
        }
    }
}

/// Sums an instance that has masked, additive or negative samples.
#[inline(never)]
fn add_layered(
    all_sums: &mut [Sums],
    rules: Rules<'_>,
    samples: &SampleView<'_>,
    instance: usize,
    least_to_blend: Blends,
) {
    let classes = &rules.archive.contents().filters.properties;
    for (sample, layering @ Layering { mask, .. }) in samples.layered(instance) {
        for_each_track(rules, rules.archive.key_section(), sample, |track, value| {
            let (property, mut weight) =
                (track.property as usize, f32x4::splat(sample.weight) & track.lanes);
            if let Some(mask) = samples.masks.of(mask) {
                weight *= f32x4::from(classes[property].map(|class| mask[usize::from(class)]));
            }
            if layering.adds() && track.blends >= least_to_blend {
                all_sums[property].add(instance, track, value, weight);
            } else {
                all_sums[property].join(instance, track, value, weight, least_to_blend);
            }
        });
    }
}

impl Sums {
    #[inline(always)]
    fn join(
        &mut self,
        instance: usize,
        track: &BoundTrack,
        mut value: f32x4,
        weight: f32x4,
        least_to_blend: Blends,
    ) {
        if track.blends >= least_to_blend {
            let sum = &mut self.blended[instance];
            if track.is_rotation {
                value = towards(sum.value.flipsign(sum.weight), normalized(value));
            }
            *sum = Weighted { value: sum.value + value * weight, weight: sum.weight + weight };
            self.any_blended = true;
        } else {
            let picked = &mut self.picked[instance];
            let wins = weight.simd_ge(picked.weight) & track.lanes;
            *picked = Weighted {
                value: wins.select(value, picked.value),
                weight: wins.select(weight, picked.weight),
            };
            self.any_picked = true;
        }
    }

    fn add(&mut self, instance: usize, track: &BoundTrack, value: f32x4, weight: f32x4) {
        let added = &mut self.added[instance];
        if track.is_rotation {
            let inverse = track.reference * f32x4::from([-1.0, -1.0, -1.0, 1.0]);
            let difference = towards(IDENTITY, normalized(product(inverse, value)));
            let [x, y, z, _] = (difference * weight).to_array();
            let part = [x, y, z, (IDENTITY + (difference - IDENTITY) * weight.abs()).to_array()[3]];
            let so_far = added.weight.simd_gt(f32x4::ZERO).select(added.value, IDENTITY);
            added.value = normalized(product(so_far, part.into()));
        } else {
            added.value += (value - track.reference) * weight;
        }
        added.weight += weight.abs();
        self.any_added = true;
    }
}

/// A mask of the lanes that a track drives.
#[inline(always)]
pub(super) fn lanes(component: Option<u8>) -> f32x4 {
    const ON: u32 = u32::MAX;
    const MASKS: [[u32; 4]; 5] =
        [[ON, 0, 0, 0], [0, ON, 0, 0], [0, 0, ON, 0], [0, 0, 0, ON], [ON; 4]];
    bytemuck::cast(MASKS[component.map_or(4, |component| usize::from(component % 4))])
}

/// The same rotation, in the hemisphere of `sum`.
#[inline]
fn towards(sum: f32x4, rotation: f32x4) -> f32x4 {
    if dot(sum, rotation) < 0.0 { -rotation } else { rotation }
}

/// Turns one property's sums into its values.
struct Resolve<'a> {
    channel: &'a Channel,
    blending: Blending,
    sums: &'a Sums,
    outcomes: &'a [Outcome],
    written: &'a mut [bool],
    first: usize,
}

impl Writer for Resolve<'_> {
    #[inline]
    fn write<T: Value>(self, values: &mut [T]) {
        let count = self.written.len().min(BATCH);
        let (values, outcomes) = (&mut values[self.first..][..count], &self.outcomes[..count]);
        let all_lanes = (1 << T::KIND.components()) - 1;
        for instance in 0..count {
            let (value, lanes) = self.resolve::<T>(instance, &outcomes[instance]);
            let bits = (lanes & self.channel.driven).to_bitmask() & all_lanes;
            if bits == all_lanes {
                values[instance] = T::from_row(value.into());
            } else if bits != 0 {
                values[instance] = T::from_row(
                    (lanes & self.channel.driven)
                        .select(value, values[instance].to_row().into())
                        .into(),
                );
            }
            self.written[instance] = bits != 0;
        }
    }
}

impl Resolve<'_> {
    /// An instance's value, and a mask of the lanes of it to write.
    #[inline(always)]
    fn resolve<T: Value>(&self, instance: usize, outcome: &Outcome) -> (f32x4, f32x4) {
        let (Channel { rest, only_reset, .. }, sum) = (*self.channel, self.sums.blended[instance]);
        let is_rotation = T::KIND == ValueKind::Rotation;
        let keyed = sum.weight.simd_gt(f32x4::ZERO);
        let (mut value, mut lanes) = match self.blending.mode {
            BlendMode::Hold => (sum.value / sum.weight, keyed),
            BlendMode::Deterministic => {
                let left = f32x4::ONE - sum.weight;
                let rest = if is_rotation {
                    towards(sum.value.flipsign(sum.weight), rest) * left.max(f32x4::ZERO)
                } else {
                    rest * left
                };
                let returns_to_rest = match outcome {
                    Outcome::Idle => false,
                    Outcome::Stepped => !only_reset,
                    Outcome::Finished => true,
                };
                (sum.value + rest, if returns_to_rest { lanes(None) } else { keyed })
            }
        };

        if self.sums.any_added {
            let added = self.sums.added[instance];
            let (adds, base) = (added.weight.simd_gt(f32x4::ZERO), lanes.select(value, rest));
            let result = if is_rotation { product(base, added.value) } else { base + added.value };
            (value, lanes) = (adds.select(result, value), lanes | adds);
        }
        if self.sums.any_picked {
            let picked = self.sums.picked[instance];
            let has_pick = picked.weight.simd_gt(f32x4::ZERO);
            let wins = if self.blending.discrete == DiscretePolicy::Dominant {
                has_pick
            } else {
                has_pick & !keyed
            };
            (value, lanes) = (wins.select(picked.value, value), lanes | has_pick);
        }
        (if is_rotation { normalized(value) } else { value }, lanes)
    }
}
