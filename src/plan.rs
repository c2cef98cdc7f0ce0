//! What a step decided. Drivers write the plan; poses, events and root motion read it, and know
//! nothing of how it came about.

use std::ops::{Range, RangeInclusive};

use crate::jobs::Jobs;
use crate::playhead::Travel;
use crate::{Archive, SeekMode, StateId, Time};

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

    /// The slots of each job, which can be written on different threads.
    pub(crate) fn runs(&mut self, jobs: Jobs) -> impl ExactSizeIterator<Item = SampleRun<'_>> {
        let capacity = self.capacity;
        let runs = jobs.split(&mut self.samples, capacity).zip(jobs.split(&mut self.counts, 1));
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
    #[inline]
    pub(crate) fn of(&self, index: usize) -> &[Sample] {
        &self.samples[index * self.capacity..][..usize::from(self.counts[index])]
    }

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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    pub(crate) motion: Motion,
    /// How long the instance's step was, in time units.
    pub(crate) duration: f64,
    /// Which of the instance's samples are its own.
    samples: [u16; 2],
}

/// How a playhead came to cover a span.
#[derive(Clone, Copy)]
pub(crate) enum Motion {
    /// By playing. A clip's `first` step also fires the keys that it starts on.
    Played { first: bool },
    /// By a jump, which moves no root.
    Sought(SeekMode),
}

impl Span {
    #[inline]
    pub(crate) fn samples(&self) -> Range<usize> {
        self.samples[0].into()..self.samples[1].into()
    }

    /// Whether it carries on a stay between two keys. If it plays out of them, they end the stay.
    pub(crate) fn stays_within(&self, keys: RangeInclusive<i64>) -> bool {
        match self.motion {
            Motion::Played { first } => !first && keys.contains(&self.travel.from),
            Motion::Sought(SeekMode::Replay) => keys.contains(&self.travel.from),
            Motion::Sought(_) => (*keys.start()..*keys.end()).contains(&self.travel.to),
        }
    }
}

/// Something that decides, for one instance at a time, what plays.
pub(crate) trait Driver: Sync {
    /// What it keeps between steps.
    type State: Send;

    /// How many `State`s each slot has.
    fn states_per_slot(&self) -> usize {
        1
    }

    /// Whether an instance has nothing to do, and keeps the pose and the values that it has.
    fn is_idle(&self, _states: &[Self::State]) -> bool {
        false
    }

    /// Moves an instance on by the plan's `dt`, and writes the plan.
    fn step(&self, states: &mut [Self::State], plan: &mut Plan<'_>) -> Outcome;
}

/// How an instance's step went.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// It did not take one.
    Idle,
    Stepped,
    /// A player reached an end of its clip.
    Finished,
}

/// One instance's step, being written.
pub(crate) struct Plan<'a> {
    pub(crate) archive: &'a Archive,
    pub(crate) slot: usize,
    /// In the instance's own time, which may run backwards.
    pub(crate) dt: Time,
    /// Whether that time runs backwards, even if this step takes none.
    pub(crate) reversed: bool,
    /// Whether it has a span open or a voice playing.
    pub(crate) holding: bool,
    pub(crate) samples: SampleList<'a>,
    pub(crate) spans: &'a mut Vec<Span>,
    pub(crate) notes: &'a mut Notes,
}

/// What drivers leave for later stages to act on.
#[derive(Default)]
pub(crate) struct Notes {
    pub(crate) transitions: Vec<Fired>,
    /// The spans that sub-animations follow.
    pub(crate) leading: Vec<Span>,
    /// For each instance of the batch that finished, the clip and the end of it.
    pub(crate) finishes: Vec<(u32, Time)>,
}

impl Plan<'_> {
    /// Adds a clip's sample, and its span if that can cause anything but a new pose.
    #[inline(always)]
    pub(crate) fn add_clip(
        &mut self,
        clip: u32,
        travel: Travel,
        motion: Motion,
        weight: f32,
        event_weight: f32,
    ) {
        let first_sample = *self.samples.count;
        self.samples.push(clip, travel.to, weight);
        let stored = self.archive.stored_clip(clip);
        if !stored.events.is_empty() || stored.has_root_motion() || stored.has_children() {
            self.add_span(
                Track::Clip(clip),
                travel,
                motion,
                [weight, event_weight],
                [first_sample, *self.samples.count],
            );
        }
    }

    /// Adds the span of a state's own events, ahead of its so many `clips`.
    #[inline]
    pub(crate) fn add_state(
        &mut self,
        state: StateId,
        travel: Travel,
        motion: Motion,
        weights: [f32; 2],
        clips: u16,
    ) {
        let first_sample = *self.samples.count;
        self.add_span(
            Track::State(state),
            travel,
            motion,
            weights,
            [first_sample, first_sample + clips],
        );
    }

    pub(crate) fn finish(&mut self, clip: u32, at: Time) -> Outcome {
        self.notes.finishes.push((clip, at));
        Outcome::Finished
    }

    /// Has the sub-animations of `clip`, which was the last added, follow it.
    #[inline]
    pub(crate) fn lead_with(&mut self, clip: u32) {
        if self.archive.stored_clip(clip).has_children() {
            self.notes.leading.extend(self.spans.last());
        }
    }

    #[inline(always)]
    fn add_span(
        &mut self,
        track: Track,
        travel: Travel,
        motion: Motion,
        [weight, event_weight]: [f32; 2],
        samples: [u16; 2],
    ) {
        let (slot, duration) = (self.slot, self.dt.units().abs() as f64);
        self.spans.push(Span {
            slot,
            track,
            travel,
            weight,
            event_weight,
            motion,
            duration,
            samples,
        });
    }
}

/// A transition that an instance took.
#[derive(Clone, Copy)]
pub(crate) struct Fired {
    pub(crate) slot: u32,
    pub(crate) transition: u16,
}
