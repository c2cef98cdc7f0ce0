//! Masks: how much of a sample each class of tracks gets.

use throng_formats::filters::Filters;

use super::contribution::MAX_WEIGHT;

/// A factor for each class of tracks. It holds where they start among a batch's [`Masks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mask(u32);

impl Mask {
    /// One for every class.
    pub(crate) const NONE: Self = Self(u32::MAX);

    /// A small number that seldom is the same for two masks.
    #[inline(always)]
    pub(crate) fn hashed(self) -> usize {
        (self.0.wrapping_mul(0x9e37_79b1) >> 24) as usize
    }
}

/// The masks of a batch: first those of the archive's filters, then those that its nodes made.
#[derive(Default)]
pub(crate) struct Masks {
    classes: usize,
    filters: usize,
    factors: Vec<f32>,
}

impl Masks {
    /// Takes an archive's filters, and makes room for so many more masks.
    pub(super) fn prepare(&mut self, filters: &Filters, room: usize) {
        (self.classes, self.filters) = (filters.classes(), filters.filters.len());
        self.factors.clear();
        self.factors.extend(filters.filters.iter().flat_map(|filter| &filter.overlay));
        self.factors.reserve(room * self.classes);
    }

    pub(crate) fn clear(&mut self) {
        self.factors.truncate(self.filters * self.classes);
    }

    /// `None` for [`Mask::NONE`].
    #[inline]
    pub(crate) fn of(&self, mask: Mask) -> Option<&[f32]> {
        self.factors.get(mask.0 as usize..)?.get(..self.classes)
    }

    /// The archive's filter that a mask is, unless it was made.
    #[inline]
    pub(crate) fn filter_of(&self, Mask(start): Mask) -> Option<usize> {
        ((start as usize) < self.filters * self.classes)
            .then(|| (start / self.classes as u32) as usize)
    }

    /// The factor for the `index`th of the things that `classes` has the class of.
    #[inline]
    pub(crate) fn factor(&self, mask: Mask, classes: &[u16], index: usize) -> f32 {
        self.of(mask).map_or(1.0, |factors| factors[usize::from(classes[index])])
    }

    /// A mask times a factor for each class.
    #[inline]
    pub(crate) fn product(&mut self, mask: Mask, factors: impl Iterator<Item = f32>) -> Mask {
        let start = self.factors.len();
        self.factors.extend(factors);
        self.multiply(start, mask)
    }

    /// A mask confined to one of the archive's filters.
    #[inline]
    pub(crate) fn filtered(&mut self, mask: Mask, filter: u16) -> Mask {
        let overlay = Mask((usize::from(filter) * self.classes) as u32);
        if mask == Mask::NONE { overlay } else { self.combined(mask, overlay) }
    }

    /// A new mask that is the product of two. The second is not [`Mask::NONE`].
    #[inline]
    pub(super) fn combined(&mut self, mask: Mask, Mask(other): Mask) -> Mask {
        let start = self.factors.len();
        self.factors.extend_from_within(other as usize..other as usize + self.classes);
        self.multiply(start, mask)
    }

    /// Returns a test of whether a mask has been made since now.
    pub(super) fn made_from_now(&self) -> impl Fn(Mask) -> bool + use<> {
        let start = self.factors.len();
        move |mask| mask != Mask::NONE && mask.0 as usize >= start
    }

    #[inline]
    fn multiply(&mut self, start: usize, mask: Mask) -> Mask {
        let (earlier, new) = self.factors.split_at_mut(start);
        for (new, old) in new.iter_mut().zip(earlier.get(mask.0 as usize..).unwrap_or_default()) {
            *new = (*new * old).clamp(-MAX_WEIGHT, MAX_WEIGHT);
        }
        Mask(start as u32)
    }
}
