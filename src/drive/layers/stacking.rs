//! How filtered and additive layers stack on those before them.

use throng_formats::filters::Filter;

use super::LayerState;
use crate::archive::Archive;
use crate::plan::{Contribution, Mask, Masks};

impl LayerState {
    /// Whether it is filtered or additive.
    pub(super) fn is_stacked(&self) -> bool {
        self.additive || self.filter.get().is_some()
    }

    /// How heavily it covers the layers before it, and where, if it does.
    fn cover<'a>(&self, archive: &'a Archive) -> Option<(f32, &'a Filter)> {
        let filter = archive.stored_filter(self.filter.get())?;
        (!self.additive && self.weight > 0.0).then_some((self.weight.min(1.0), filter))
    }
}

/// Works out what each of an instance's layers gives the pose, in order.
#[derive(Default)]
pub(super) struct Stacking {
    /// What the filtered layers to come leave of the one in hand. Layers that share it are one blend.
    uncovered: Option<Mask>,
}

impl Stacking {
    /// The contribution of `layers[index]`.
    pub(super) fn next(
        &mut self,
        archive: &Archive,
        layers: &[Option<LayerState>],
        index: usize,
        masks: &mut Masks,
    ) -> Contribution {
        let mut rest = layers[index..].iter().map_while(Option::as_ref);
        let Some(layer) = rest.next() else { return Contribution::plain(0.0) };
        let mut part = Contribution::plain(layer.weight);
        if !layer.additive {
            let covers = rest.filter_map(|later| later.cover(archive));
            let left = |class: usize| {
                covers.clone().map(|(weight, filter)| 1.0 - weight * filter.base[class]).product()
            };
            let classes = 0..archive.contents().filters.classes();
            let mask = match self.uncovered.filter(|_| layer.cover(archive).is_none()) {
                Some(mask) => mask,
                None if covers.clone().next().is_none() => Mask::NONE,
                None => masks.product(Mask::NONE, classes.map(left)),
            };
            (self.uncovered, part.layering.mask) = (Some(mask), mask);
        }
        part.overlaid(layer.filter.get(), layer.additive.then_some(index as u16 + 1), masks)
    }
}
