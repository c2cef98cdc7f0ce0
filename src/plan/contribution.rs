//! How much a clip gives to a pose, on which tracks, and which node says so.

use throng_formats::filters::Filter;

use super::masks::{Mask, Masks};

/// Far beyond any use, and small enough that the square of a sum of weights is finite.
pub(crate) const MAX_WEIGHT: f32 = 1e6;

/// How a sample joins the blend. Samples that agree in this are one blend, of which the heaviest is
/// dominant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, packed(2))]
pub(crate) struct Layering {
    pub(crate) mask: Mask,
    /// Zero if the sample blends. Otherwise it adds, and this tells one additive input from another.
    pub(crate) additive: u16,
}

impl Layering {
    pub(crate) const PLAIN: Self = Self { mask: Mask::NONE, additive: 0 };

    #[inline]
    pub(crate) fn adds(self) -> bool {
        self.additive != 0
    }
}

/// The graph node that made a sample, if one did.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Origin {
    node: u16,
    /// Tells apart the visits of a state that fades into itself.
    visit: u16,
}

impl Origin {
    /// A layer, a player or a montage.
    pub(crate) const NO_NODE: Self = Self::new(u16::MAX, 0);

    #[inline(always)]
    pub(crate) const fn new(node: u16, visit: u16) -> Self {
        Self { node, visit }
    }

    pub(crate) fn node(self) -> Option<u16> {
        (self != Self::NO_NODE).then_some(self.node)
    }
}

/// The part that a clip, or a node with clips beneath it, has in a pose.
#[derive(Clone, Copy)]
pub(crate) struct Contribution {
    pub(crate) weight: f32,
    pub(crate) layering: Layering,
    pub(crate) origin: Origin,
}

impl Contribution {
    /// The whole pose.
    pub(crate) const FULL: Self = Self::plain(1.0);

    #[inline(always)]
    pub(crate) const fn plain(weight: f32) -> Self {
        Self { weight, layering: Layering::PLAIN, origin: Origin::NO_NODE }
    }

    /// Multiplies the weight by a share from 0 to 1.
    #[inline(always)]
    pub(crate) fn scaled(self, share: f32) -> Self {
        Self { weight: self.weight * share, ..self }
    }

    /// Multiplies the weight by any factor.
    #[inline(always)]
    pub(crate) fn times(self, factor: f32) -> Self {
        Self { weight: (self.weight * factor).clamp(-MAX_WEIGHT, MAX_WEIGHT), ..self }
    }

    /// What is left of it beneath an overlay of this weight. `None` if nothing is, on any track.
    #[inline]
    pub(crate) fn beneath(
        mut self,
        overlay: f32,
        filter: Option<&Filter>,
        masks: &mut Masks,
    ) -> Option<Self> {
        let Some(filter) = filter.filter(|_| overlay != 0.0) else {
            return (overlay != 1.0).then(|| self.times(1.0 - overlay));
        };
        let left = filter.base.iter().map(|taken| 1.0 - overlay * taken);
        if left.clone().all(|left| left == 0.0) {
            return None;
        }
        self.layering.mask = masks.product(self.layering.mask, left);
        Some(self)
    }

    /// Confines it to one of the archive's filters, and makes it an additive input of this number.
    #[inline]
    pub(crate) fn overlaid(
        mut self,
        filter: Option<u16>,
        additive: Option<u16>,
        masks: &mut Masks,
    ) -> Self {
        if let Some(filter) = filter {
            self.layering.mask = masks.filtered(self.layering.mask, filter);
        }
        self.layering.additive = additive.unwrap_or(self.layering.additive);
        self
    }
}

/// What an instance's overlays leave of its base driver: a weight, and then a mask.
#[derive(Clone, Copy)]
pub(crate) struct Uncovered {
    pub(crate) weight: f32,
    pub(crate) mask: Mask,
}

impl Uncovered {
    pub(crate) const ALL: Self = Self { weight: 1.0, mask: Mask::NONE };

    /// What is left of a mask of the base.
    pub(super) fn of_mask(self, mask: Mask, masks: &mut Masks) -> Mask {
        if self.mask == Mask::NONE { mask } else { masks.combined(mask, self.mask) }
    }
}
