//! How a sample joins the blend: over which tracks, and whether it adds.

use throng_formats::filters::Filters;

use super::MAX_WEIGHT;

/// Samples that agree in this are one blend, of which the heaviest is dominant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, packed(2))]
pub(crate) struct Layering {
    pub(crate) mask: Mask,
    /// Zero if it blends. Otherwise it adds, and this tells one additive input from another.
    pub(crate) additive: u16,
}

impl Layering {
    pub(crate) const PLAIN: Self = Self { mask: Mask::NONE, additive: 0 };

    #[inline]
    pub(crate) fn adds(self) -> bool {
        self.additive != 0
    }
}

/// A factor of a weight for each class of tracks: where they start among a batch's [`Masks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mask(u32);

impl Mask {
    /// One for every class.
    pub(crate) const NONE: Self = Self(u32::MAX);
}

/// The masks of a batch: first those of the archive's filters, then those that its nodes made.
pub(crate) struct Masks {
    classes: usize,
    filters: usize,
    factors: Vec<f32>,
}

impl Masks {
    pub(super) const NONE: &Self = &Self { classes: 0, filters: 0, factors: Vec::new() };

    pub(crate) fn new(filters: &Filters, room: usize) -> Self {
        let overlays = filters.filters.iter().flat_map(|filter| &filter.overlay);
        let mut factors: Vec<f32> = overlays.copied().collect();
        factors.reserve(room * filters.classes());
        Self { classes: filters.classes(), filters: filters.filters.len(), factors }
    }

    pub(crate) fn clear(&mut self) {
        self.factors.truncate(self.filters * self.classes);
    }

    /// `None` for [`Mask::NONE`].
    #[inline]
    pub(crate) fn of(&self, mask: Mask) -> Option<&[f32]> {
        self.factors.get(mask.0 as usize..)?.get(..self.classes)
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
        let (start, overlay) = (self.factors.len(), usize::from(filter) * self.classes);
        if mask == Mask::NONE {
            return Mask(overlay as u32);
        }
        self.factors.extend_from_within(overlay..overlay + self.classes);
        self.multiply(start, mask)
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
