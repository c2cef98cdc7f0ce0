//! The samples of a batch: which clips show, where, how heavily, and from which node.

use throng_formats::Time;

use super::contribution::{Contribution, Layering, Origin, Uncovered};
use super::masks::{Mask, Masks};
use crate::archive::Archive;
use crate::batch::{BATCH, bits};

/// A clip's part in a pose. Its weight is not zero, and is only negative in a lane that is not plain.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sample {
    pub(crate) time: Time,
    pub(crate) clip: u32,
    pub(crate) weight: f32,
}

/// Whatever can say what instances show. Listing changes nothing.
pub(crate) trait SampleSource: Sync {
    /// What a listing must have room for.
    fn listing_size(&self) -> ListingSize;

    /// Lists the samples that the last step gave some `lanes` of the batch that starts at a slot.
    fn list(&self, first_slot: usize, lanes: u64, listing: &mut Listing);

    /// Starts to fetch what listing such a batch will read.
    fn prefetch(&self, first_slot: usize, lanes: u64);
}

/// The most that one instance can have.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct ListingSize {
    pub(crate) samples: usize,
    /// More may be made, which then allocates.
    pub(crate) masks: usize,
}

/// The samples of a batch, by lane. Only the lanes that were last listed mean anything.
pub(crate) struct Listing {
    /// The fingerprint of an archive, and a size.
    prepared_for: Option<(u32, ListingSize)>,
    /// How far apart the lanes' samples are.
    stride: usize,
    samples: Vec<Sample>,
    /// One for each sample.
    tags: Vec<(Layering, Origin)>,
    counts: [u16; BATCH],
    /// Whether a plain weighted sum is all that each lane's samples need.
    plain: [bool; BATCH],
    pub(crate) masks: Masks,
}

impl Default for Listing {
    fn default() -> Self {
        let (samples, tags, masks) = Default::default();
        Self {
            prepared_for: None,
            stride: 0,
            samples,
            tags,
            counts: [0; BATCH],
            plain: [true; BATCH],
            masks,
        }
    }
}

impl Listing {
    /// Readies it for a batch of an archive's instances. It allocates only to grow.
    pub(crate) fn prepare(&mut self, archive: &Archive, size: ListingSize) {
        if self.prepared_for.replace((archive.fingerprint(), size))
            == Some((archive.fingerprint(), size))
        {
            return;
        }
        self.stride = size.samples;
        self.samples.resize(BATCH * size.samples, Sample::default());
        self.tags.resize(BATCH * size.samples, (Layering::PLAIN, Origin::NO_NODE));
        self.masks.prepare(&archive.contents().filters, BATCH * size.masks);
    }

    #[inline(always)]
    pub(crate) fn of(&self, lane: usize) -> &[Sample] {
        &self.samples[lane * self.stride..][..usize::from(self.counts[lane])]
    }

    /// A lane's samples, each with how it joins the blend.
    #[inline]
    pub(crate) fn layered(&self, lane: usize) -> impl Iterator<Item = (Sample, Layering)> + Clone {
        let layerings = self.tags[lane * self.stride..].iter().map(|tag| tag.0);
        self.of(lane).iter().copied().zip(layerings)
    }

    /// The node that made each of a lane's samples.
    pub(crate) fn origins(&self, lane: usize) -> impl Iterator<Item = Origin> {
        self.tags[lane * self.stride..][..self.of(lane).len()].iter().map(|tag| tag.1)
    }

    /// Whether none of a lane's samples is masked, additive or negative.
    #[inline(always)]
    pub(crate) fn is_plain(&self, lane: usize) -> bool {
        self.plain[lane]
    }

    /// Sorts some `lanes` into those with one sample, those with two, and the others.
    #[inline]
    pub(crate) fn by_count(&self, lanes: u64) -> [u64; 3] {
        let [one, two] = [1, 2].map(|wanted| bits(&self.counts, |&count| count == wanted));
        [lanes & one, lanes & two, lanes & !(one | two)]
    }

    /// Empties a lane, to be written anew.
    #[inline(always)]
    pub(crate) fn rewrite(&mut self, lane: usize) -> SampleList<'_> {
        (self.counts[lane], self.plain[lane]) = (0, true);
        self.append(lane)
    }

    /// A lane, to add to.
    #[inline(always)]
    pub(crate) fn append(&mut self, lane: usize) -> SampleList<'_> {
        let own = lane * self.stride..(lane + 1) * self.stride;
        SampleList {
            samples: &mut self.samples[own.clone()],
            tags: &mut self.tags[own],
            count: &mut self.counts[lane],
            plain: &mut self.plain[lane],
            masks: &mut self.masks,
        }
    }

    /// Scales a lane's samples by what its montages leave uncovered. Samples that shared a mask
    /// share the new one.
    pub(crate) fn cover(&mut self, lane: usize, left: Uncovered) {
        if left.weight == 0.0 {
            (self.counts[lane], self.plain[lane]) = (0, true);
        }
        let own = lane * self.stride..lane * self.stride + usize::from(self.counts[lane]);
        self.samples[own.clone()].iter_mut().for_each(|sample| sample.weight *= left.weight);
        if left.mask == Mask::NONE {
            return;
        }
        self.plain[lane] = false;
        let (tags, is_covered) = (&mut self.tags[own], self.masks.made_from_now());
        while let Some(old) = tags.iter().map(|tag| tag.0.mask).find(|&mask| !is_covered(mask)) {
            let new = left.of_mask(old, &mut self.masks);
            tags.iter_mut().filter(|tag| { tag.0.mask } == old).for_each(|tag| tag.0.mask = new);
        }
    }
}

/// One instance's samples, being written.
pub(crate) struct SampleList<'a> {
    samples: &'a mut [Sample],
    tags: &'a mut [(Layering, Origin)],
    count: &'a mut u16,
    plain: &'a mut bool,
    pub(crate) masks: &'a mut Masks,
}

impl SampleList<'_> {
    #[inline(always)]
    pub(crate) fn len(&self) -> u16 {
        *self.count
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, clip: u32, time: i64, part: Contribution) {
        let Contribution { weight, layering, origin } = part;
        // A sum of such small weights would underflow when it is squared to be normalised.
        if weight.abs() > 1e-12 {
            let index = usize::from(*self.count);
            self.samples[index] = Sample { time: Time::from_units(time), clip, weight };
            self.tags[index] = (layering, origin);
            *self.plain &= (layering == Layering::PLAIN) & (weight > 0.0);
            *self.count += 1;
        }
    }

    pub(super) fn get(&self, index: u16) -> (Sample, Layering) {
        (self.samples[usize::from(index)], self.tags[usize::from(index)].0)
    }
}
