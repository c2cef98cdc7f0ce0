//! An instance's clips, times and weights: all that the far tier needs of it.

use bytemuck::{Pod, Zeroable};

use crate::plan::{Sample, SampleView};
use crate::{ClipId, Time};

/// A clip's part in an instance's pose. See [`Crowd::shown_clips`](crate::Crowd::shown_clips).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShownClip {
    /// The clip.
    pub clip: ClipId,
    /// Where it is.
    pub time: Time,
    /// Under a filter, the weight on the tracks where it has the most.
    pub weight: f32,
    /// Whether it adds rather than blends.
    pub additive: bool,
}

pub(crate) fn shown_weight(weight: f32, mask: Option<&[f32]>) -> f32 {
    let most = mask.into_iter().flatten().copied().max_by(|a, b| a.abs().total_cmp(&b.abs()));
    weight * most.unwrap_or(1.0)
}

/// What an instance is playing, in 32 bytes that a shader can pose it from.
///
/// It has the four heaviest clips of the blend, heaviest first, which share out the weight of any
/// others. The weights add up to at most one, and what is left goes to the rest pose. Additive
/// clips are left out, and under a filter a clip has the weight that it has on the first joint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Record {
    /// Those that are not used are all zero.
    pub clips: [RecordedClip; 4],
}

/// One clip of a [`Record`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct RecordedClip {
    /// The clip's [index](ClipId::index) in the upper 16 bits, and in the lower its weight, with
    /// 65,535 for one.
    pub clip_and_weight: u32,
    /// In seconds.
    pub time: f32,
}

const FULL_WEIGHT: f32 = u16::MAX as f32;

impl RecordedClip {
    #[inline(always)]
    fn unweighted(sample: &Sample) -> Self {
        let time = sample.time.units() as f64 * const { 1.0 / Time::UNITS_PER_SECOND as f64 };
        Self { clip_and_weight: sample.clip << 16, time: time as f32 }
    }

    /// The clip's [index](ClipId::index).
    pub fn clip(self) -> usize {
        (self.clip_and_weight >> 16) as usize
    }

    /// From zero to one.
    pub fn weight(self) -> f32 {
        f32::from(self.clip_and_weight as u16) / FULL_WEIGHT
    }
}

impl Record {
    pub(crate) const MAX_CLIPS: usize = 1 << 16;

    /// `classes` are those of the joints.
    #[inline(always)]
    pub(crate) fn new(samples: &SampleView<'_>, lane: usize, classes: &[u16]) -> Self {
        if let ([sample], true) = (samples.of(lane), samples.is_plain(lane)) {
            let mut record = Self::zeroed();
            record.clips[0] = RecordedClip::unweighted(sample);
            record.clips[0].clip_and_weight |=
                u32::from((sample.weight * FULL_WEIGHT + 0.5) as u16);
            return record;
        }
        let (mut record, mut weights, mut total) = (Self::zeroed(), [0.0_f32; 4], 0.0);
        for (sample, layering) in samples.layered(lane) {
            let factor = samples.masks.of(layering.mask).zip(classes.first());
            let weight =
                sample.weight * factor.map_or(1.0, |(mask, &class)| mask[usize::from(class)]);
            if layering.adds() || weight <= 0.0 {
                continue;
            }
            total += weight;
            let mut carried = (weight, RecordedClip::unweighted(&sample));
            for (weight, clip) in std::iter::zip(&mut weights, &mut record.clips) {
                if carried.0 > *weight {
                    carried =
                        (std::mem::replace(weight, carried.0), std::mem::replace(clip, carried.1));
                }
            }
        }

        // The heaviest takes up what rounding leaves, so that a whole blend adds up to exactly one.
        let whole = total.min(1.0) * FULL_WEIGHT;
        let (scale, mut left) = (whole / weights.iter().sum::<f32>(), (whole + 0.5) as u32);
        for (clip, weight) in record.clips[1..].iter_mut().zip(&weights[1..]) {
            let share = u32::from((weight * scale) as u16);
            clip.clip_and_weight |= share;
            left -= share;
        }
        record.clips[0].clip_and_weight |= left;
        record
    }
}
