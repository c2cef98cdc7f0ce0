//! An optional index in two bytes.

use bytemuck::{Pod, Zeroable};

/// An optional index that is `None` in zeroed memory.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct OptionalIndex(u16);

impl OptionalIndex {
    pub(crate) const NONE: Self = Self(0);

    #[inline(always)]
    pub(crate) fn new(index: Option<u16>) -> Self {
        Self(index.map_or(0, |index| index + 1))
    }

    #[inline(always)]
    pub(crate) fn get(self) -> Option<u16> {
        self.0.checked_sub(1)
    }
}
