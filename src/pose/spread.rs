//! Spreads a mask, which has a factor for each class of tracks, over one group's channels.

use throng_formats::Contents;
use throng_formats::keys::{MORPHS, QUAD, ROTATIONS, SCALARS};

use super::vector_set::VectorSet;
use crate::simd::{Lanes, Line};

/// One group's channels, by the filters' classes.
pub(super) struct MaskSpreader {
    /// For each line of channels, the classes that it has.
    parts: Vec<Part>,
    /// Each channel's factor in the mask in hand.
    factors: Vec<Line>,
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
            let mut distinct = Vec::from_iter(classes.iter().flatten().copied());
            distinct.sort_unstable();
            distinct.dedup();
            parts.extend(distinct.into_iter().map(|class| {
                let (mut members, mut quads) = ([0.0_f32; Line::FLOATS], 0);
                for channel in (0..classes.len()).filter(|&it| classes[it] == Some(class)) {
                    members[channel] = 1.0;
                    quads |= 1 << (channel / QUAD);
                }
                Part { members: bytemuck::cast(members), line, class: class.into(), quads }
            }));
        }
        Self { parts, factors: vec![Line::ZERO; classes.len().div_ceil(Line::FLOATS)] }
    }

    /// Takes a mask in hand, or none. Returns those of the `wanted` vectors that it covers.
    #[inline(always)]
    pub(super) fn spread<V: Lanes>(
        &mut self,
        mask: Option<&[f32]>,
        wanted: VectorSet,
    ) -> VectorSet {
        let per_line = Line::FLOATS / V::LANES;
        let factors: &mut [V] = bytemuck::cast_slice_mut(&mut self.factors);
        factors.fill(V::splat(if mask.is_some() { 0.0 } else { 1.0 }));
        let Some(mask) = mask else { return wanted };
        let mut covered = 0;
        for Part { members, line, class, quads } in &self.parts {
            let (members, factor): (&[V], _) =
                (bytemuck::cast_slice(std::slice::from_ref(members)), mask[*class]);
            let (first, quads) =
                (line * per_line, if factor == 0.0 { 0 } else { u32::from(*quads) });
            for (index, sum) in factors[first..][..per_line].iter_mut().enumerate() {
                *sum = members[index].mul_add(V::splat(factor), *sum);
                let has_any = quads >> (index * V::QUADS) & ((1 << V::QUADS) - 1) != 0;
                covered |= if has_any { wanted.bit(first + index) } else { 0 };
            }
        }
        wanted.among(covered)
    }

    /// Each channel's factor in the mask in hand.
    #[inline(always)]
    pub(super) fn factors<V: Lanes>(&self) -> &[V] {
        bytemuck::cast_slice(&self.factors)
    }
}

/// The class of each of a group's channels. One that only pads a quad has none.
fn classes(Contents { skeleton, filters, .. }: &Contents, group: usize) -> Vec<Option<u16>> {
    let mut classes = vec![None; skeleton.quads()[group] * QUAD];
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
    classes
}
