//! Sets of a group's vectors, so that a palette, a mask or an additive costs only what it covers.

use crate::batch::each;
use crate::simd::Lanes;

const BITS: usize = u64::BITS as usize;

/// Some of a group's vectors. Of more than 64, a bit stands for every 64th.
#[derive(Clone, Copy)]
pub(super) struct VectorSet {
    pub(super) bits: u64,
    /// How many vectors the group has, in the set or not.
    pub(super) group_len: usize,
}

impl VectorSet {
    /// All the vectors that so many quads take.
    #[inline(always)]
    pub(super) fn all<V: Lanes>(quads: usize) -> Self {
        let group_len = quads.div_ceil(V::QUADS);
        Self { bits: !u64::MAX.unbounded_shl(group_len as u32), group_len }
    }

    /// The bit that stands for a vector.
    #[inline(always)]
    pub(super) fn bit(vector: usize) -> u64 {
        1 << (vector % BITS)
    }

    /// Those of the set whose bits are among these.
    #[inline(always)]
    pub(super) fn among(self, bits: u64) -> Self {
        Self { bits: self.bits & bits, ..self }
    }

    /// Calls `visit` with each vector's index. The compiler can tell that it is within the group.
    #[inline(always)]
    pub(super) fn for_each(self, mut visit: impl FnMut(usize)) {
        let mut first = 0;
        loop {
            for index in each(self.bits) {
                if first + index >= self.group_len {
                    return;
                }
                visit(first + index);
            }
            first += BITS;
            if first >= self.group_len {
                return;
            }
        }
    }
}
