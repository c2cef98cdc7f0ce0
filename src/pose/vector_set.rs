//! Sets of a group's vectors, so that a palette, a mask or an additive costs only what it covers.

use std::ops::Range;

use crate::simd::Lanes;

/// Some of a group's vectors. Of more than 64, each bit stands for several neighbours.
#[derive(Clone, Copy)]
pub(super) struct VectorSet {
    pub(super) bits: u64,
    shift: u32,
    /// How many vectors the group has.
    vectors: u32,
}

impl VectorSet {
    /// All the vectors that so many quads take.
    #[inline(always)]
    pub(super) fn all<V: Lanes>(quads: usize) -> Self {
        let vectors = quads.div_ceil(V::QUADS) as u32;
        let shift = u32::BITS - (vectors.saturating_sub(1) / u64::BITS).leading_zeros();
        let used = (vectors + (1 << shift) - 1) >> shift;
        Self { bits: u64::MAX.unbounded_shr(u64::BITS - used), shift, vectors }
    }

    /// How many vectors the group has, in the set or not.
    #[inline(always)]
    pub(super) fn group_len(self) -> usize {
        self.vectors as usize
    }

    /// The bit that stands for a vector. It is zero far beyond the group.
    #[inline(always)]
    pub(super) fn bit(self, vector: usize) -> u64 {
        1_u64.unbounded_shl((vector >> self.shift) as u32)
    }

    /// Those of the set whose bits are among these.
    #[inline(always)]
    pub(super) fn among(self, bits: u64) -> Self {
        Self { bits: self.bits & bits, ..self }
    }

    /// Those of the set that hold any of some quads.
    #[inline(always)]
    pub(super) fn holding<V: Lanes>(self, quads: impl Iterator<Item = usize>) -> Self {
        self.among(quads.fold(0, |bits, quad| bits | self.bit(quad / V::QUADS)))
    }

    /// The vectors, as runs of neighbours.
    #[inline(always)]
    pub(super) fn runs(self) -> impl Iterator<Item = Range<usize>> {
        let Self { mut bits, shift, vectors } = self;
        std::iter::from_fn(
            #[inline(always)]
            move || {
                // Adding the lowest bit carries to just beyond its run.
                let carried = bits.wrapping_add(bits & bits.wrapping_neg());
                let start = (bits != 0).then_some(bits.trailing_zeros() << shift)?;
                bits &= carried;
                Some(start as usize..vectors.min(carried.trailing_zeros() << shift) as usize)
            },
        )
    }
}
