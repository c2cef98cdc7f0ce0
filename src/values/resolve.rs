//! From a batch's sums to the values that its instances get.

use throng_formats::setup::{BlendMode, Blending, DiscretePolicy};
use throng_formats::values::ValueKind;
use wide::f32x4;

use super::Channel;
use super::adjust::first_turn;
use super::mix::{Sums, lanes};
use super::quaternions::{normalized, product, towards};
use crate::archive::Archive;
use crate::batch::BATCH;
use crate::column::{SliceVisitor, Value};
use crate::plan::Outcome;

/// Turns one property's sums into its values.
pub(super) struct Resolve<'a> {
    pub(super) archive: &'a Archive,
    pub(super) channel: &'a Channel,
    pub(super) has_angles: bool,
    pub(super) blending: Blending,
    pub(super) sums: &'a Sums,
    pub(super) outcomes: &'a [Outcome],
    pub(super) written: &'a mut [bool],
    pub(super) first: usize,
}

impl SliceVisitor for Resolve<'_> {
    #[inline]
    fn visit<T: Value>(self, values: &mut [T]) {
        let count = self.written.len().min(BATCH);
        let (values, outcomes) = (&mut values[self.first..][..count], &self.outcomes[..count]);
        let all_lanes = (1 << T::KIND.components()) - 1;
        for instance in 0..count {
            let (value, lanes) = self.resolve::<T>(instance, &outcomes[instance]);
            let bits = (lanes & self.channel.driven).to_bitmask() & all_lanes;
            if bits == all_lanes {
                values[instance] = T::from_track(value.into(), self.archive);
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
    #[deny(clippy::wildcard_enum_match_arm)]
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
            _ => throng_formats::unlisted_variant(),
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
        if self.has_angles {
            value = self.channel.angles.select(first_turn(value), value);
        }
        (if is_rotation { normalized(value) } else { value }, lanes)
    }
}
