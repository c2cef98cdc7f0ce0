//! The samples of a batch: which clips show, where, how heavily, and from which node.

use throng_formats::Time;

use super::contribution::{Contribution, Layering, Origin, Uncovered};
use super::masks::{Mask, Masks};
use crate::archive::Archive;
use crate::batch::{BATCH, bits, has};

/// A clip's part in a pose. Its weight is not zero.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(crate) struct Sample {
    pub(crate) time: Time,
    pub(crate) clip: u32,
    pub(crate) weight: f32,
    pub(crate) layering: Layering,
    pub(crate) origin: Origin,
}

impl Sample {
    pub(crate) const NONE: Self = Self {
        time: Time::ZERO,
        clip: 0,
        weight: 0.0,
        layering: Layering::PLAIN,
        origin: Origin::NO_NODE,
    };

    /// Whether it is neither masked, additive nor negative.
    #[inline(always)]
    pub(crate) fn is_plain(&self) -> bool {
        (self.layering == Layering::PLAIN) & (self.weight > 0.0)
    }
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
    counts: [u16; BATCH],
    pub(crate) masks: Masks,
}

impl Default for Listing {
    fn default() -> Self {
        let (samples, masks) = Default::default();
        Self { prepared_for: None, stride: 0, samples, counts: [0; BATCH], masks }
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
        // The spare place takes a sample that turns out to have no weight.
        self.stride = size.samples + 1;
        self.samples.resize(BATCH * self.stride, Sample::NONE);
        self.masks.prepare(&archive.contents().filters, BATCH * size.masks);
    }

    #[inline(always)]
    pub(crate) fn of(&self, lane: usize) -> &[Sample] {
        &self.samples[lane * self.stride..][..usize::from(self.counts[lane])]
    }

    /// Whether a plain weighted sum is all that a lane's samples need.
    #[inline(always)]
    pub(crate) fn is_plain(&self, lane: usize) -> bool {
        self.of(lane).iter().fold(true, |all, sample| all & sample.is_plain())
    }

    /// Sorts some `lanes` into those with one sample, those with two, and the others.
    #[inline]
    pub(crate) fn by_count(&self, lanes: u64) -> [u64; 3] {
        let [one, two] = [1, 2].map(|wanted| bits(&self.counts, |&count| count == wanted));
        [lanes & one, lanes & two, lanes & !(one | two)]
    }

    /// Empties some lanes, to be added to.
    #[inline]
    pub(crate) fn clear(&mut self, lanes: u64) {
        for lane in 0..BATCH {
            self.counts[lane] = if has(lanes, lane) { 0 } else { self.counts[lane] };
        }
    }

    /// Empties a lane, to be written anew.
    #[inline(always)]
    pub(crate) fn rewrite(&mut self, lane: usize) -> SampleList<'_> {
        self.counts[lane] = 0;
        self.append(lane)
    }

    /// A lane, to add to.
    #[inline(always)]
    pub(crate) fn append(&mut self, lane: usize) -> SampleList<'_> {
        let samples = &mut self.samples[lane * self.stride..(lane + 1) * self.stride];
        SampleList { samples, count: &mut self.counts[lane], masks: &mut self.masks }
    }

    /// All the lanes, to add to in a tight loop.
    #[inline(always)]
    pub(crate) fn appender(&mut self) -> Appender<'_> {
        Appender { samples: &mut self.samples, stride: self.stride, counts: &mut self.counts }
    }

    /// Scales a lane's samples by what its montages leave uncovered. Samples that shared a mask
    /// share the new one.
    pub(crate) fn cover(&mut self, lane: usize, left: Uncovered) {
        if left.weight == 0.0 {
            self.counts[lane] = 0;
        }
        let own = &mut self.samples[lane * self.stride..][..usize::from(self.counts[lane])];
        own.iter_mut().for_each(|sample| sample.weight *= left.weight);
        if left.mask == Mask::NONE {
            return;
        }
        let is_covered = self.masks.made_from_now();
        while let Some(old) = own.iter().map(|it| it.layering.mask).find(|&mask| !is_covered(mask))
        {
            let new = left.of_mask(old, &mut self.masks);
            let alike = own.iter_mut().filter(|it| { it.layering.mask } == old);
            alike.for_each(|sample| sample.layering.mask = new);
        }
    }
}

/// The samples of a batch, being added to.
pub(crate) struct Appender<'a> {
    samples: &'a mut [Sample],
    stride: usize,
    counts: &'a mut [u16; BATCH],
}

impl Appender<'_> {
    #[inline(always)]
    pub(crate) fn push(&mut self, lane: usize, clip: u32, time: i64, part: Contribution) {
        let count = &mut self.counts[lane];
        *count +=
            put(&mut self.samples[lane * self.stride + usize::from(*count)], clip, time, part);
    }
}

/// Writes a sample. Returns one if it counts, and zero if the next is to take its place.
#[inline(always)]
fn put(place: &mut Sample, clip: u32, time: i64, part: Contribution) -> u16 {
    let Contribution { weight, layering, origin } = part;
    *place = Sample { time: Time::from_units(time), clip, weight, layering, origin };
    // A sum of such small weights would underflow when it is squared to be normalised.
    (weight.abs() > 1e-12).into()
}

/// One instance's samples, being written.
pub(crate) struct SampleList<'a> {
    samples: &'a mut [Sample],
    count: &'a mut u16,
    pub(crate) masks: &'a mut Masks,
}

impl SampleList<'_> {
    #[inline(always)]
    pub(crate) fn len(&self) -> u16 {
        *self.count
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, clip: u32, time: i64, part: Contribution) {
        *self.count += put(&mut self.samples[usize::from(*self.count)], clip, time, part);
    }

    pub(super) fn get(&self, index: u16) -> Sample {
        self.samples[usize::from(index)]
    }
}
