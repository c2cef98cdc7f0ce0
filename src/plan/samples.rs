//! The samples of a plan: which clips show, where, and how heavily.

use throng_formats::Time;

use super::layering::{Layering, Masks};
use crate::jobs::{Jobs, bits};
use crate::reserve::{Reserved, reserve};

/// A clip's part in a pose. Its weight is not zero, and is only negative in a layered view.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sample {
    pub(crate) time: Time,
    pub(crate) clip: u32,
    pub(crate) weight: f32,
}

/// The samples of some slots.
pub(crate) struct Samples {
    /// The most that one instance can have; at least one.
    capacity: usize,
    samples: Vec<Sample>,
    counts: Vec<u16>,
    /// One for each sample, unless all are plain.
    layerings: Option<Vec<Layering>>,
}

impl Samples {
    pub(crate) fn new(capacity: usize, layered: bool) -> Self {
        Self {
            capacity,
            samples: Vec::new(),
            counts: Vec::new(),
            layerings: layered.then(Vec::new),
        }
    }

    pub(crate) fn capacity(&self) -> usize {
        self.capacity
    }

    pub(crate) fn bytes_per_slot(&self) -> usize {
        self.capacity * size_of::<Sample>() + size_of::<u16>()
    }

    pub(crate) fn reserve_slots(&mut self, slots: usize) -> Reserved {
        reserve(&mut self.samples, slots * self.capacity)?;
        reserve(&mut self.counts, slots)?;
        self.layerings.iter_mut().try_for_each(|all| reserve(all, slots * self.capacity))
    }

    pub(crate) fn resize(&mut self, slots: usize) {
        self.samples.resize(slots * self.capacity, Sample::default());
        self.counts.resize(slots, 0);
        self.layerings
            .iter_mut()
            .for_each(|all| all.resize(slots * self.capacity, Layering::PLAIN));
    }

    /// From the slot `first` on.
    #[inline]
    pub(crate) fn view(&self, first: usize) -> SampleView<'_> {
        let layerings = self.layerings.as_ref().map(|all| &all[first * self.capacity..]);
        SampleView {
            layerings,
            ..SampleView::plain(self.capacity, &self.samples, &self.counts, first)
        }
    }

    /// Empties a slot's samples, to be written anew.
    #[inline(always)]
    pub(crate) fn rewrite(&mut self, slot: usize) -> SampleList<'_> {
        let range = slot * self.capacity..(slot + 1) * self.capacity;
        let layerings = self.layerings.as_mut().map(|all| &mut all[range.clone()]);
        SampleList::new(
            &mut self.samples[range],
            layerings.unwrap_or_default(),
            &mut self.counts[slot],
        )
    }

    /// The plain samples of each job's slots, which can be written on different threads.
    pub(crate) fn runs(&mut self, jobs: Jobs) -> impl ExactSizeIterator<Item = SampleRun<'_>> {
        let capacity = self.capacity;
        let runs = jobs.split(&mut self.samples, capacity).zip(jobs.split(&mut self.counts, 1));
        runs.map(move |(samples, counts)| SampleRun { capacity, samples, counts })
    }
}

/// The plain samples of some neighbouring slots.
pub(crate) struct SampleRun<'a> {
    capacity: usize,
    samples: &'a mut [Sample],
    counts: &'a mut [u16],
}

impl SampleRun<'_> {
    /// From the run's `first` slot on.
    #[inline]
    pub(crate) fn view(&self, first: usize) -> SampleView<'_> {
        SampleView::plain(self.capacity, self.samples, self.counts, first)
    }

    /// Empties the samples of the run's `index`th slot, to be written anew.
    #[inline]
    pub(crate) fn rewrite(&mut self, index: usize) -> SampleList<'_> {
        let samples = &mut self.samples[index * self.capacity..][..self.capacity];
        SampleList::new(samples, &mut [], &mut self.counts[index])
    }
}

/// Where a job gets the samples of the last step from, a batch at a time.
pub(crate) trait SampleSource {
    /// Turns to the batch that starts at a slot, of which only some `lanes` are wanted.
    fn turn_to(&mut self, first_slot: usize, lanes: u64);

    /// Starts to fetch what turning to such a batch will read.
    fn expect(&self, first_slot: usize, lanes: u64);

    /// Those of the batch that it last turned to.
    fn samples(&self) -> SampleView<'_>;
}

/// The samples of some neighbouring slots, to read.
#[derive(Clone, Copy)]
pub(crate) struct SampleView<'a> {
    capacity: usize,
    samples: &'a [Sample],
    counts: &'a [u16],
    layerings: Option<&'a [Layering]>,
    pub(crate) masks: &'a Masks,
}

impl<'a> SampleView<'a> {
    #[inline]
    fn plain(capacity: usize, samples: &'a [Sample], counts: &'a [u16], first: usize) -> Self {
        let (samples, counts) = (&samples[first * capacity..], &counts[first..]);
        Self { capacity, samples, counts, layerings: None, masks: Masks::NONE }
    }

    pub(crate) fn with_masks(self, masks: &'a Masks) -> Self {
        Self { masks, ..self }
    }

    #[inline(always)]
    pub(crate) fn of(&self, index: usize) -> &'a [Sample] {
        &self.samples[index * self.capacity..][..usize::from(self.counts[index])]
    }

    /// Some `lanes` of the first batch: those with one sample, those with two, and the others.
    #[inline]
    pub(crate) fn by_count(&self, lanes: u64) -> [u64; 3] {
        let [one, two] = [1, 2].map(|wanted| bits(self.counts, |&count| count == wanted));
        [lanes & one, lanes & two, lanes & !(one | two)]
    }

    /// Whether a plain weighted sum is all that an instance's samples need.
    #[inline(always)]
    pub(crate) fn is_plain(&self, index: usize) -> bool {
        self.layerings.is_none()
            || self
                .layered(index)
                .all(|(sample, layering)| layering == Layering::PLAIN && sample.weight > 0.0)
    }

    /// An instance's samples, each with how it joins the blend.
    #[inline]
    pub(crate) fn layered(
        &self,
        index: usize,
    ) -> impl Iterator<Item = (Sample, Layering)> + Clone + use<'a> {
        let layerings = self.layerings.map_or(&[][..], |all| &all[index * self.capacity..]);
        let layerings = layerings.iter().copied().chain(std::iter::repeat(Layering::PLAIN));
        self.of(index).iter().copied().zip(layerings)
    }
}

/// One instance's samples, being written.
pub(crate) struct SampleList<'a> {
    samples: &'a mut [Sample],
    layerings: &'a mut [Layering],
    count: &'a mut u16,
    /// For those that are added next.
    pub(crate) layering: Layering,
}

impl<'a> SampleList<'a> {
    #[inline(always)]
    fn new(samples: &'a mut [Sample], layerings: &'a mut [Layering], count: &'a mut u16) -> Self {
        *count = 0;
        Self { samples, layerings, count, layering: Layering::PLAIN }
    }

    #[inline(always)]
    pub(super) fn len(&self) -> u16 {
        *self.count
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, clip: u32, time: i64, weight: f32) {
        // A sum of such small weights would underflow when it is squared to be normalised.
        if weight.abs() > 1e-12 {
            let index = usize::from(*self.count);
            self.samples[index] = Sample { time: Time::from_units(time), clip, weight };
            if let Some(layering) = self.layerings.get_mut(index) {
                *layering = self.layering;
            }
            *self.count += 1;
        }
    }
}
