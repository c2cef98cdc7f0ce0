//! The value stage, for one batch: sum each instance's tracks, then write each property's column.
//!
//! A value is four lanes wide, and has a weight in each, so tracks of a whole vector and of its
//! components blend together. Nothing is fused or estimated: values do not depend on the backend.

use std::ops::Range;

use bytemuck::Zeroable;
use throng_formats::values::{Bundle, ValueKind, ValueTrack};
use wide::f32x4;

use super::column::{Run, Value, Writer};
use super::curves::{SegmentIndex, dot, evaluate, normalized};
use super::{BlendMode, Blending, Channel, DiscretePolicy};
use crate::jobs::BATCH;
use crate::plan::{Outcome, Sample, SampleRun};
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
    pub(super) fn new(bundle: &Bundle, segments: SegmentIndex, channels: &[Channel]) -> Self {
        let bind = |track: &ValueTrack| {
            let kind = channels[track.property as usize].kind;
            BoundTrack {
                lanes: lanes(track.component),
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
    /// `batch` is where the instances are in `samples`, and in `outputs`, which has an entry for each
    /// of the archive's properties.
    pub(crate) fn mix(
        &mut self,
        rules: Rules<'_>,
        samples: &SampleRun<'_>,
        outcomes: &[Outcome],
        outputs: &mut [Output<'_>],
        batch: Range<usize>,
    ) {
        self.sums.resize_with(rules.channels.len(), || {
            let zeros = [Weighted::zeroed(); BATCH];
            Sums { blended: zeros, picked: zeros, any_blended: false, any_picked: false }
        });
        let keys = rules.archive.key_section();
        let forced = rules.blending.discrete == DiscretePolicy::ForceContinuous;
        let least_to_blend = if forced { Blends::IfForced } else { Blends::Always };
        for instance in (0..outcomes.len()).filter(|&instance| outcomes[instance] != Outcome::Idle)
        {
            for sample in samples.of(batch.start + instance) {
                for bundle in &rules.bundles[sample.clip as usize] {
                    add(&mut self.sums, instance % BATCH, keys, bundle, *sample, least_to_blend);
                }
            }
        }

        for ((channel, sums), output) in rules.channels.iter().zip(&mut self.sums).zip(outputs) {
            let written = &mut output.written[batch.clone()];
            let touched = sums.any_blended || sums.any_picked;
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
            if std::mem::take(&mut sums.any_picked) {
                bytemuck::fill_zeroes(&mut sums.picked[..batch.len()]);
            }
        }
    }
}

/// Adds one sample of a bundle's tracks to an instance's sums.
#[inline(always)]
fn add(
    all_sums: &mut [Sums],
    instance: usize,
    keys: &[u8],
    bundle: &BoundBundle,
    sample: Sample,
    least_to_blend: Blends,
) {
    let ((cubics, u), full_weight) =
        (bundle.segments.find(keys, sample.time), f32x4::splat(sample.weight));
    for (track, cubic) in
        bundle.tracks.iter().zip(cubics).filter(|(track, _)| track.from <= sample.time)
    {
        let (mut value, weight) = (evaluate(cubic, u), full_weight & track.lanes);
        let sums = &mut all_sums[track.property as usize];
        if track.blends >= least_to_blend {
            let sum = &mut sums.blended[instance];
            if track.is_rotation {
                value = towards(sum.value, normalized(value));
            }
            *sum = Weighted { value: sum.value + value * weight, weight: sum.weight + weight };
            sums.any_blended = true;
        } else {
            let picked = &mut sums.picked[instance];
            let wins = weight.simd_ge(picked.weight) & track.lanes;
            *picked = Weighted {
                value: wins.select(value, picked.value),
                weight: wins.select(weight, picked.weight),
            };
            sums.any_picked = true;
        }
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
                    towards(sum.value, rest) * left.max(f32x4::ZERO)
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
