//! The things that write plans: for a batch at a time, or for one instance at a time.

use throng_formats::Time;

use super::samples::{SampleList, SampleRun, SampleView, Samples};
use super::{Interval, Notes, Plan, Slide};
use crate::archive::Archive;
use crate::jobs::Jobs;

/// One job's share of whatever drives a crowd.
pub(crate) trait Decider: Send {
    /// Whether the job's `index`th instance has nothing to do, and keeps its pose and its values.
    fn is_idle(&self, _index: usize) -> bool {
        false
    }

    /// Moves on the instances of a batch that are not idle, and writes their plans.
    fn decide(&mut self, batch: &mut BatchPlan<'_>);

    /// Those of the batch just decided, which starts at the job's `first` instance.
    fn samples(&self, first: usize) -> SampleView<'_>;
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

/// What an instance's step starts from. [`Plan`] says what each part means.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub(crate) dt: Time,
    pub(crate) reversed: bool,
    pub(crate) holding: bool,
}

impl Step {
    pub(crate) const NONE: Self = Self { dt: Time::ZERO, reversed: false, holding: false };
}

/// A batch's step, being written.
pub(crate) struct BatchPlan<'a> {
    pub(crate) archive: &'a Archive,
    /// Where the batch starts among the job's instances, and among the crowd's.
    pub(crate) first: usize,
    pub(crate) first_slot: usize,
    pub(crate) steps: &'a [Step; crate::jobs::BATCH],
    pub(crate) outcomes: &'a mut [Outcome],
    /// Whether all its samples will be read, or only those of instances that have spans.
    pub(crate) wants_samples: bool,
    pub(crate) slides: &'a mut Vec<Slide>,
    pub(crate) spans: &'a mut Vec<Interval>,
    pub(crate) notes: &'a mut Notes,
}

impl BatchPlan<'_> {
    #[inline(always)]
    pub(crate) fn plan<'a>(&'a mut self, lane: usize, samples: SampleList<'a>) -> Plan<'a> {
        let (Step { dt, reversed, holding }, slot) = (self.steps[lane], self.first_slot + lane);
        Plan {
            archive: self.archive,
            slot,
            dt,
            reversed,
            holding,
            samples,
            slides: self.slides,
            spans: self.spans,
            notes: self.notes,
        }
    }
}

/// Something that decides, for one instance at a time, what plays. Its samples are kept.
pub(crate) trait Driver: Sync + Sized {
    /// What it keeps between steps.
    type State: Send;

    /// How many `State`s each slot has.
    fn states_per_slot(&self) -> usize {
        1
    }

    /// As [`Decider::is_idle`].
    fn is_idle(&self, _states: &[Self::State]) -> bool {
        false
    }

    /// Moves an instance on by the plan's `dt`, and writes the plan.
    fn step(&self, states: &mut [Self::State], plan: &mut Plan<'_>) -> Outcome;

    /// Each job's share.
    fn deciders<'a>(
        &'a self,
        states: &'a mut [Self::State],
        samples: &'a mut Samples,
        jobs: Jobs,
    ) -> impl ExactSizeIterator<Item = impl Decider> + Send {
        let shares = jobs.split(states, self.states_per_slot()).zip(samples.runs(jobs));
        shares.map(move |(states, samples)| OneByOne { driver: self, states, samples })
    }
}

struct OneByOne<'a, D: Driver> {
    driver: &'a D,
    states: &'a mut [D::State],
    samples: SampleRun<'a>,
}

impl<D: Driver> Decider for OneByOne<'_, D> {
    #[inline(always)]
    fn is_idle(&self, index: usize) -> bool {
        let per_slot = self.driver.states_per_slot();
        self.driver.is_idle(&self.states[index * per_slot..][..per_slot])
    }

    #[inline(never)]
    fn decide(&mut self, batch: &mut BatchPlan<'_>) {
        let per_slot = self.driver.states_per_slot();
        for lane in 0..batch.outcomes.len() {
            if batch.outcomes[lane] != Outcome::Idle {
                let index = batch.first + lane;
                let states = &mut self.states[index * per_slot..][..per_slot];
                batch.outcomes[lane] =
                    self.driver.step(states, &mut batch.plan(lane, self.samples.rewrite(index)));
            }
        }
    }

    fn samples(&self, first: usize) -> SampleView<'_> {
        self.samples.view(first)
    }
}
