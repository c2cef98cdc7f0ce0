//! The masked overlay that a record can show over its blend, such as an attack from the waist up.
//!
//! A record's blend is that of the first joint. Its overlay is the clip that gains the most on any other,
//! with whichever of a few fixed masks is most like that gain. A bone texture holds those masks.

use throng_formats::filters::Filters;

use crate::plan::{Listing, Sample};

/// The masks that a record can name: for each filter, what it lets through and what it leaves.
#[derive(Clone, Copy)]
pub(crate) struct OverlayMasks<'a> {
    filters: &'a Filters,
    /// The class of the first joint, and how many classes joints have.
    first: usize,
    classes: usize,
}

pub(super) struct Overlay<'a> {
    pub(super) sample: &'a Sample,
    /// Where its mask is one.
    pub(super) weight: f32,
    pub(super) mask: u8,
}

impl<'a> OverlayMasks<'a> {
    pub(crate) fn of(filters: &'a Filters) -> Self {
        let first = filters.joints.first().map_or(0, |&class| class.into());
        Self { filters, first, classes: filters.joint_classes() }
    }

    pub(crate) fn count(self) -> usize {
        (2 * self.filters.filters.len()).min(1 << u8::BITS)
    }

    /// A mask's factor for each class. It is zero on the first joint, and at most one.
    pub(crate) fn factors(self, mask: usize) -> impl Iterator<Item = f32> + Clone {
        let filter = &self.filters.filters[mask / 2];
        let (all, sign) =
            if mask.is_multiple_of(2) { (&filter.overlay, 1.0) } else { (&filter.base, -1.0) };
        let gains = all[..self.classes]
            .iter()
            .map(move |factor| (sign * (factor - all[self.first])).max(0.0));
        let most = gains.clone().fold(f32::MIN_POSITIVE, f32::max);
        gains.map(move |gain| gain / most)
    }

    /// A sample's weight on the first joint.
    #[inline(always)]
    pub(super) fn first_weight(self, listing: &Listing, sample: &Sample) -> f32 {
        sample.weight * listing.masks.of(sample.layering.mask).map_or(1.0, |mask| mask[self.first])
    }

    /// The overlay among a lane's samples, if it has one.
    pub(super) fn overlay<'s>(self, listing: &'s Listing, lane: usize) -> Option<Overlay<'s>> {
        let blended = listing.of(lane).iter().filter(|it| !it.layering.adds() && it.weight > 0.0);
        let masked = blended.filter_map(|it| Some((it, listing.masks.of(it.layering.mask)?)));
        let (mut best, mut most) = (None, f32::MIN_POSITIVE);
        for (sample, mask) in masked.clone() {
            for class in 0..self.classes {
                let gain = sample.weight * (mask[class] - mask[self.first]);
                // Of two that gain as much, the later lies over the other.
                if gain >= most {
                    (best, most) = (Some((sample, mask, class)), gain);
                }
            }
        }
        let (sample, own, class) = best?;

        // It stands in for all that gain there, as when one attack fades into the next.
        let (mut gain, mut had) = (0.0, 0.0);
        for (other, mask) in masked.filter(|(_, mask)| mask[class] > mask[self.first]) {
            gain += other.weight * (mask[class] - mask[self.first]);
            had += other.weight * mask[self.first];
        }
        let likeness = |mask: usize| {
            let along: f32 = self
                .factors(mask)
                .zip(own)
                .map(|(factor, it)| factor * (it - own[self.first]).max(0.0))
                .sum();
            along * along / self.factors(mask).map(|it| it * it).sum::<f32>().max(1.0)
        };
        let plain = listing
            .masks
            .filter_of(sample.layering.mask)
            .map(|filter| 2 * filter)
            .filter(|&it| it < self.count());
        let mask = plain
            .or_else(|| (0..self.count()).max_by(|&a, &b| likeness(a).total_cmp(&likeness(b))))?;
        Some(Overlay { sample, weight: gain / (1.0 - had).max(gain), mask: mask as u8 })
    }
}
