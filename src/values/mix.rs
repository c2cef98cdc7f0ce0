//! The value stage, for one batch: sum each instance's tracks, then write each property's column.
//!
//! A value is four lanes wide, and has a weight in each, so tracks of a whole vector and of its
//! components blend together. Nothing is fused or estimated: values do not depend on the backend.

use std::ops::Range;

use bytemuck::Zeroable;
use throng_formats::Time;
use throng_formats::keys::Row;
use throng_formats::setup::{BlendMode, Blending, DiscretePolicy};
use throng_formats::values::{Bundle, ValueKind, ValueTrack};
use wide::f32x4;

use super::Channel;
use super::adjust::{Capture, nearest_turn};
use super::curves::{SegmentIndex, evaluate};
use super::quaternions::{IDENTITY, normalized, product, towards};
use super::resolve::Resolve;
use crate::archive::Archive;
use crate::batch::BATCH;
use crate::column::ColumnSlice;
use crate::plan::{Interval, Layering, Listing, Outcome, Sample};

/// A weighted sum of values, or the heaviest so far of those that do not blend.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Weighted {
    pub(super) value: f32x4,
    pub(super) weight: f32x4,
}

/// One property's progress through a batch. It is all zeros between batches.
#[derive(Clone)]
pub(super) struct Sums {
    pub(super) blended: [Weighted; BATCH],
    pub(super) picked: [Weighted; BATCH],
    /// What additive samples do to the result: a difference, or a rotation.
    pub(super) added: [Weighted; BATCH],
    pub(super) any_added: bool,
    pub(super) any_blended: bool,
    pub(super) any_picked: bool,
}

/// The working memory of one job.
#[derive(Default)]
pub(crate) struct ValueMixer {
    sums: Vec<Sums>,
}

/// One job's share of a property's columns.
pub(crate) struct PropertyShare<'a> {
    pub(super) values: ColumnSlice<'a>,
    pub(super) written: &'a mut [bool],
}

/// What every job needs to know about the crowd's values.
#[derive(Clone, Copy)]
pub(crate) struct MixInput<'a> {
    pub(super) archive: &'a Archive,
    /// Each clip's value tracks.
    pub(super) bundles: &'a [Vec<BoundBundle>],
    /// One for each of the archive's properties.
    pub(super) channels: &'a [Channel],
    pub(super) blending: Blending,
    /// Whether any track is of an angle, or captures.
    pub(super) adjusts: bool,
}

/// What a batch's drivers have decided.
#[derive(Clone, Copy)]
pub(crate) struct ValuePlan<'a> {
    pub(crate) samples: &'a Listing,
    /// Sorted by slot.
    pub(crate) intervals: &'a [Interval],
    pub(crate) outcomes: &'a [Outcome],
    pub(crate) first_slot: usize,
}

/// A bundle, with all that summing its tracks needs in one place.
pub(super) struct BoundBundle {
    segments: SegmentIndex,
    tracks: Vec<BoundTrack>,
}

struct BoundTrack {
    /// A mask of the components that the track drives.
    lanes: f32x4,
    /// The value that an additive sample is measured from.
    reference: f32x4,
    /// The time before which the track has no value.
    from: Time,
    property: u32,
    is_rotation: bool,
    captures: bool,
    blends: Blends,
}

/// When a track is blended with others. Otherwise the heaviest is picked.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Blends {
    Never,
    /// Only under [`DiscretePolicy::ForceContinuous`].
    IfForced,
    Always,
}

impl BoundBundle {
    /// Binds a bundle's tracks. `reference` has the values of the clip's additive reference pose.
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
                from: track.from,
                property: track.property,
                is_rotation: kind == ValueKind::Rotation,
                captures: track.captures && kind != ValueKind::SpriteFrame,
                blends: match (kind, track.discrete) {
                    (ValueKind::SpriteFrame, _) => Blends::Never,
                    (_, true) => Blends::IfForced,
                    (_, false) => Blends::Always,
                },
            }
        };
        Self { segments, tracks: bundle.tracks.iter().map(bind).collect() }
    }
}

impl ValueMixer {
    /// Blends a batch's samples, and writes its values to the range `batch` of each of `outputs`,
    /// which has an entry for each of the archive's properties.
    pub(crate) fn mix(
        &mut self,
        rules: MixInput<'_>,
        plan @ ValuePlan { samples, outcomes, .. }: ValuePlan<'_>,
        outputs: &mut [PropertyShare<'_>],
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
            if rules.adjusts || !samples.is_plain(instance) {
                let held = |property: usize| outputs[property].values.get(batch.start + instance);
                add_any(&mut self.sums, rules, plan, instance % BATCH, least_to_blend, held);
                continue;
            }
            for sample in samples.of(instance) {
                let weight = f32x4::splat(sample.weight);
                for_each_track(
                    rules,
                    keys,
                    *sample,
                    #[inline(always)]
                    |track, value, _| {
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
                output.values.visit(Resolve {
                    archive: rules.archive,
                    channel,
                    has_angles: channel.angles.any(),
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

/// Hands `each` every track that has a value at a sample, that value, and a way to get its others.
#[inline(always)]
fn for_each_track(
    rules: MixInput<'_>,
    keys: &[u8],
    sample: Sample,
    mut each: impl FnMut(&BoundTrack, f32x4, &dyn Fn(Time) -> f32x4),
) {
    for bundle in &rules.bundles[sample.clip as usize] {
        let (cubics, u) = bundle.segments.find(keys, sample.time);
        for (index, (track, cubic)) in bundle.tracks.iter().zip(cubics).enumerate() {
            if track.from <= sample.time {
                each(track, evaluate(cubic, u), &|time| {
                    let (cubics, u) = bundle.segments.find(keys, time);
                    cubics.get(index).map_or(f32x4::ZERO, |cubic| evaluate(cubic, u))
                });
            }
        }
    }
}

/// Sums an instance that may have masked, additive or negative samples, angles or captures. `held`
/// gives the value that a property has now.
#[inline(never)]
fn add_any(
    all_sums: &mut [Sums],
    rules: MixInput<'_>,
    ValuePlan { samples, intervals, first_slot, .. }: ValuePlan<'_>,
    instance: usize,
    least_to_blend: Blends,
    held: impl Fn(usize) -> Row,
) {
    let classes = &rules.archive.contents().filters.properties;
    for &sample in samples.of(instance) {
        let layering @ Layering { mask, .. } = sample.layering;
        let capture = Capture::of(sample, rules.archive, intervals, first_slot + instance);
        for_each_track(rules, rules.archive.key_section(), sample, |track, mut value, value_at| {
            let (property, mut weight) =
                (track.property as usize, f32x4::splat(sample.weight) & track.lanes);
            let channel = &rules.channels[property];
            if let Some(capture) = capture.filter(|_| track.captures) {
                value =
                    capture.apply(channel, value, value_at(capture.from), held(property).into());
            }
            if channel.angles.any() {
                value = channel.angles.select(nearest_turn(value, channel.rest), value);
            }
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
