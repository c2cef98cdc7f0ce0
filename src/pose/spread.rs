//! Spreads a mask, which has a factor for each class of tracks, over one group's channels.

use throng_formats::Contents;
use throng_formats::keys::{MORPHS, QUAD, ROTATIONS, SCALARS};

use super::vector_set::VectorSet;
use crate::plan::{Mask, Masks};
use crate::simd::{Lanes, Line};

/// The instances of a batch mostly share a few masks.
const KEPT: usize = 9;

/// One group's channels, by the filters' classes.
pub(super) struct MaskSpreader {
    /// For each line of channels, the classes that it has.
    parts: Vec<Part>,
    /// The masks that have been spread lately, each with the bits of the vectors that it covers.
    /// The first place is for no mask.
    kept: [(Mask, u64); KEPT],
    /// For each of those in turn, each channel's factor.
    factors: Vec<Line>,
    /// How many lines the group has.
    lines: usize,
}

/// The channels of one line that are of one class.
struct Part {
    /// One for each of those channels, and zero for the others.
    members: Line,
    line: usize,
    class: usize,
    /// A bit for each of the line's quads that has any.
    quads: u8,
}

impl MaskSpreader {
    pub(super) fn new(contents: &Contents, group: usize) -> Self {
        let (classes, mut parts) = (classes(contents, group), Vec::new());
        for (line, classes) in classes.chunks(Line::FLOATS).enumerate() {
            let mut distinct = classes.to_vec();
            distinct.sort_unstable();
            distinct.dedup();
            parts.extend(distinct.into_iter().map(|class| {
                let (mut members, mut quads) = ([0.0_f32; Line::FLOATS], 0);
                for channel in (0..classes.len()).filter(|&it| classes[it] == class) {
                    members[channel] = 1.0;
                    quads |= 1 << (channel / QUAD);
                }
                Part { members: bytemuck::cast(members), line, class: class.into(), quads }
            }));
        }
        let factors = vec![
            bytemuck::cast([1.0_f32; Line::FLOATS]);
            KEPT * classes.len().div_ceil(Line::FLOATS)
        ];
        Self {
            parts,
            kept: [(Mask::NONE, u64::MAX); KEPT],
            factors,
            lines: classes.len() / Line::FLOATS,
        }
    }

    /// Forgets the masks of the last listing.
    #[inline(always)]
    pub(super) fn forget(&mut self) {
        self.kept[1..].iter_mut().for_each(|kept| kept.0 = Mask::NONE);
    }

    /// Spreads a mask, unless that has been done lately. Returns the bits of the vectors that it covers,
    /// and where its [`factors`](Self::factors) start.
    #[inline(always)]
    pub(super) fn spread<V: Lanes>(&mut self, masks: &Masks, mask: Mask) -> (u64, usize) {
        let place = if mask == Mask::NONE { 0 } else { 1 + mask.hashed() % (KEPT - 1) };
        if self.kept[place].0 != mask {
            let factors =
                bytemuck::cast_slice_mut(&mut self.factors[place * self.lines..][..self.lines]);
            let by_class = masks.of(mask).unwrap_or_default();
            let covered = V::out_of_line(
                #[inline(always)]
                || spread_over::<V>(factors, &self.parts, by_class),
            );
            self.kept[place] = (mask, covered);
        }
        (self.kept[place].1, place * self.lines * (Line::FLOATS / V::LANES))
    }

    /// Each channel's factor, in each of the masks that have been spread.
    #[inline(always)]
    pub(super) fn factors<V: Lanes>(&self) -> &[V] {
        bytemuck::cast_slice(&self.factors)
    }
}

/// Sets each channel's factor to that of its class. Returns the bits of the vectors that have any.
#[inline(always)]
fn spread_over<V: Lanes>(factors: &mut [V], parts: &[Part], by_class: &[f32]) -> u64 {
    let (per_line, mut covered) = (Line::FLOATS / V::LANES, 0);
    for &Part { ref members, line, class, quads } in parts {
        let (members, factor): (&[V], _) =
            (bytemuck::cast_slice(std::slice::from_ref(members)), by_class[class]);
        let (first, quads) = (line * per_line, if factor == 0.0 { 0 } else { u32::from(quads) });
        for (index, own) in factors[first..][..per_line].iter_mut().enumerate() {
            *own = members[index].if_positive(V::splat(factor), *own);
            let has_any = quads >> (index * V::QUADS) & ((1 << V::QUADS) - 1) != 0;
            covered |= if has_any { VectorSet::bit(first + index) } else { 0 };
        }
    }
    covered
}

/// The class of each of a group's channels. One that is only padding goes with the one before it.
fn classes(Contents { skeleton, filters, .. }: &Contents, group: usize) -> Vec<u16> {
    let mut classes = vec![None; (skeleton.quads()[group] * QUAD).next_multiple_of(Line::FLOATS)];
    for (joint, &class) in skeleton.joints.iter().zip(&filters.joints) {
        let (firsts, width) = match group {
            ROTATIONS => ([joint.channels.rotation, None], 1),
            SCALARS => ([joint.channels.translation, joint.channels.scale], 3),
            _ => break,
        };
        for first in firsts.into_iter().flatten() {
            classes[first as usize..][..width].fill(Some(class));
        }
    }
    if group == MORPHS {
        std::iter::zip(&mut classes, &filters.morphs).for_each(|(own, &class)| *own = Some(class));
    }
    let mut last = 0;
    let or_last = |class: Option<u16>| {
        last = class.unwrap_or(last);
        last
    };
    classes.into_iter().map(or_last).collect()
}
