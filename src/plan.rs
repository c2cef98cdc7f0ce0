//! What a step decided. Drivers write the plan; poses, events and root motion read it, and know
//! nothing of how it came about.

use crate::playhead::Travel;
use crate::{Archive, StateId, Time};

/// A clip's part in a pose. Its weight is above zero.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sample {
    pub(crate) time: Time,
    pub(crate) clip: u32,
    pub(crate) weight: f32,
}

/// The samples of every slot, kept from one step to the next for whoever asks for a pose.
pub(crate) struct Samples {
    /// The most that one instance can have; at least one.
    capacity: usize,
    samples: Vec<Sample>,
    counts: Vec<u16>,
}

impl Samples {
    pub(crate) fn new(capacity: usize) -> Self {
        Self { capacity, samples: Vec::new(), counts: Vec::new() }
    }

    pub(crate) fn capacity(&self) -> usize {
        self.capacity
    }

    pub(crate) fn bytes_per_slot(&self) -> usize {
        self.capacity * size_of::<Sample>() + size_of::<u16>()
    }

    pub(crate) fn resize(&mut self, slots: usize) {
        self.samples.resize(slots * self.capacity, Sample::default());
        self.counts.resize(slots, 0);
    }

    #[inline]
    pub(crate) fn of(&self, slot: usize) -> &[Sample] {
        &self.samples[slot * self.capacity..][..usize::from(self.counts[slot])]
    }

    /// Empties a slot's samples, to be written anew.
    pub(crate) fn rewrite(&mut self, slot: usize) -> SampleList<'_> {
        SampleList::new(
            &mut self.samples[slot * self.capacity..][..self.capacity],
            &mut self.counts[slot],
        )
    }

    /// Runs of `len` slots, which can be written on different threads.
    pub(crate) fn runs(&mut self, len: usize) -> impl ExactSizeIterator<Item = SampleRun<'_>> {
        let capacity = self.capacity;
        let runs = self.samples.chunks_mut(len * capacity).zip(self.counts.chunks_mut(len));
        runs.map(move |(samples, counts)| SampleRun { capacity, samples, counts })
    }
}

/// The samples of some neighbouring slots.
pub(crate) struct SampleRun<'a> {
    capacity: usize,
    samples: &'a mut [Sample],
    counts: &'a mut [u16],
}

impl SampleRun<'_> {
    /// Empties the samples of the run's `index`th slot, to be written anew.
    #[inline]
    pub(crate) fn rewrite(&mut self, index: usize) -> SampleList<'_> {
        SampleList::new(
            &mut self.samples[index * self.capacity..][..self.capacity],
            &mut self.counts[index],
        )
    }
}

/// One instance's samples, being written.
pub(crate) struct SampleList<'a> {
    samples: &'a mut [Sample],
    count: &'a mut u16,
}

impl<'a> SampleList<'a> {
    #[inline]
    fn new(samples: &'a mut [Sample], count: &'a mut u16) -> Self {
        *count = 0;
        Self { samples, count }
    }

    #[inline]
    pub(crate) fn push(&mut self, clip: u32, time: i64, weight: f32) {
        // A sum of such small weights would underflow when it is squared to be normalised.
        if weight > 1e-12 {
            self.samples[usize::from(*self.count)] =
                Sample { time: Time::from_units(time), clip, weight };
            *self.count += 1;
        }
    }
}

/// What a span ran along.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Track {
    /// In time units.
    Clip(u32),
    /// In phase units.
    State(StateId),
}

/// The ground that one instance covered in a step, on a track with events or root motion.
/// An instance's spans are listed together, in the order of its inputs.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub(crate) slot: usize,
    pub(crate) track: Track,
    pub(crate) travel: Travel,
    pub(crate) weight: f32,
    /// As `weight`, but never quite zero at either end of a fade.
    pub(crate) event_weight: f32,
    /// Whether this is its first step, which also fires the keys it starts on.
    pub(crate) first: bool,
}

/// Whether a step along a clip can cause anything but a new pose.
#[inline]
pub(crate) fn needs_span(archive: &Archive, clip: u32) -> bool {
    let clip = archive.stored_clip(clip);
    !clip.events.is_empty() || clip.shape.root != [false; 3]
}

/// Something that decides, for one instance at a time, what plays.
pub(crate) trait Driver: Sync {
    /// What it keeps between steps.
    type State: Send;

    /// How many `State`s each slot has.
    fn states_per_slot(&self) -> usize;

    /// Moves the instance in `slot` on by `dt`, and writes its plan.
    fn step(&self, slot: usize, states: &mut [Self::State], dt: Time, plan: Plan<'_>);
}

/// Where a driver writes the outcome of one instance's step.
pub(crate) struct Plan<'a> {
    pub(crate) samples: SampleList<'a>,
    pub(crate) spans: &'a mut Vec<Span>,
    pub(crate) transitions: &'a mut Vec<Fired>,
}

/// A transition that an instance took.
#[derive(Clone, Copy)]
pub(crate) struct Fired {
    pub(crate) slot: u32,
    pub(crate) transition: u16,
}
