//! The value stage, for one batch: sum each instance's tracks, then write each property's column.
//!
//! A value is four lanes wide, and has a weight in each, so tracks of a whole vector and of its
//! components blend together. Nothing is fused or estimated: values do not depend on the backend.

use std::ops::Range;

use throng_formats::values::ValueKind;
use wide::f32x4;

use super::column::{Run, Value, Writer};
use super::curves::{dot, evaluate, normalized};
use super::{BlendMode, Blending, Channel, DiscretePolicy};
use crate::Archive;
use crate::jobs::BATCH;
use crate::plan::{Outcome, Sample};

/// A weighted sum of values, or the heaviest so far of those that do not blend.
#[derive(Clone, Copy, Default)]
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
    /// One for each of the archive's properties.
    pub(super) channels: &'a [Channel],
    pub(super) blending: Blending,
}

impl Mixer {
    /// `samples` gives those of the batch's instances that stepped. `batch` is where they are in
    /// `outputs`, which has an entry for each of the archive's properties.
    pub(crate) fn mix<'a>(
        &mut self,
        rules: Rules<'_>,
        samples: impl Iterator<Item = (usize, &'a [Sample])>,
        outcomes: &[Outcome],
        outputs: &mut [Output<'_>],
        batch: Range<usize>,
    ) {
        let zeros = [Weighted::default(); BATCH];
        self.sums.resize_with(rules.channels.len(), || Sums {
            blended: zeros,
            picked: zeros,
            any_blended: false,
            any_picked: false,
        });
        let keys = rules.archive.key_section();
        for (instance, samples) in samples {
            for sample in samples {
                self.add(rules, keys, instance % BATCH, sample);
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
                sums.blended[..batch.len()].fill(Weighted::default());
            }
            if std::mem::take(&mut sums.any_picked) {
                sums.picked[..batch.len()].fill(Weighted::default());
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, rules: Rules<'_>, keys: &[u8], instance: usize, sample: &Sample) {
        let sums = &mut self.sums[..rules.channels.len()];
        let blends_discrete = rules.blending.discrete == DiscretePolicy::ForceContinuous;
        for bundle in &rules.archive.stored_clip(sample.clip).values {
            for (track, mut value) in evaluate(keys, bundle, sample.time) {
                let (kind, sums) = (
                    rules.channels[track.property as usize].kind,
                    &mut sums[track.property as usize],
                );
                let weight = f32x4::splat(sample.weight) & lanes(track.component);
                if kind == ValueKind::SpriteFrame
                    || track.discrete_from.is_some() && !blends_discrete
                {
                    let picked = &mut sums.picked[instance];
                    let wins = weight.simd_ge(picked.weight) & lanes(track.component);
                    *picked = Weighted {
                        value: wins.select(value, picked.value),
                        weight: wins.select(weight, picked.weight),
                    };
                    sums.any_picked = true;
                    continue;
                }
                let sum = &mut sums.blended[instance];
                if kind == ValueKind::Rotation {
                    value = towards(sum.value, normalized(value));
                }
                *sum = Weighted { value: sum.value + value * weight, weight: sum.weight + weight };
                sums.any_blended = true;
            }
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
                    Outcome::Finished { .. } => true,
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
