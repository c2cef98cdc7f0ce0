//! One step of a whole crowd: decide, then root motion, then events, a batch at a time.

use std::ops::Range;

use super::slots::Slots;
use super::{Control, Crowd};
use crate::clock::checked_step;
use crate::events::Collector;
use crate::graph::Machines;
use crate::jobs::{self, BATCH, Jobs};
use crate::layers::Layers;
use crate::plan::{Driver, Fired, Plan, SampleRun, Samples, Span};
use crate::profile::zone;
use crate::{Archive, IntoTime, Result, RootMotion, RootSpace, Time, root_motion};

/// The room kept for each instance's events in one step. A step that fires more allocates, once.
const EVENTS_PER_INSTANCE: usize = 4;

/// What happened in a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepReport {
    /// How many transitions fired.
    pub transitions: usize,
    /// How many events fired.
    pub events: usize,
    /// How many more would have, but for the limit of 1,024 for one instance in one step.
    pub dropped_events: u64,
}

/// The working memory of one job.
#[derive(Default)]
pub(super) struct Scratch {
    /// Of the batch in hand.
    spans: Vec<Span>,
    transitions: Vec<Fired>,
    collector: Collector,
}

impl Crowd {
    /// Moves every instance on by `dt`: transitions, playheads and fades, then root motion, then
    /// events. The events wait for [`flush_events`](Self::flush_events). Poses are a separate pass,
    /// and whether it runs changes nothing here.
    ///
    /// # Errors
    /// [`Error::BadValue`](crate::Error::BadValue) if `dt` is negative, not finite or over a day,
    /// or if a parameter is not finite.
    pub fn advance(&mut self, dt: impl IntoTime) -> Result<StepReport> {
        zone!("advance");
        let dt = checked_step(dt)?;
        let jobs = Jobs::new(self.threads, self.slots());
        self.reserve_for_step(jobs);

        let step =
            Step { archive: &self.archive, slots: &self.slots, dt, root_space: self.root_space };
        let outputs = Outputs {
            samples: &mut self.samples,
            root_motion: &mut self.root_motion,
            scratch: &mut self.step_scratch,
        };
        match &mut self.control {
            Control::Graph { parameters, machines } => {
                parameters.check(self.slots.live())?;
                step.run(&Machines::new(parameters), machines, outputs, jobs);
            }
            Control::Layers { capacity, layers } => {
                step.run(
                    &Layers { archive: &self.archive, capacity: *capacity },
                    layers,
                    outputs,
                    jobs,
                );
            }
        }
        Ok(self.gather_jobs())
    }

    fn reserve_for_step(&mut self, jobs: Jobs) {
        let has_events = !self.archive.names().is_empty();
        let events = if has_events { EVENTS_PER_INSTANCE } else { 0 };
        self.step_scratch.resize_with(self.step_scratch.len().max(jobs.count()), Scratch::default);
        for scratch in &mut self.step_scratch[..jobs.count()] {
            // Each sample has a span, and each state one more.
            scratch.spans.reserve(2 * BATCH * self.samples.capacity());
            scratch.transitions.reserve(jobs.len);
            scratch.collector.reserve(jobs.len * events);
        }
        self.undelivered.reserve((self.slots() * events).saturating_sub(self.undelivered.len()));
    }

    /// Joins the jobs' results in slot order, so that the number of jobs does not show.
    fn gather_jobs(&mut self) -> StepReport {
        let mut report = StepReport::default();
        for Scratch { transitions, collector, .. } in &mut self.step_scratch {
            report.transitions += transitions.len();
            report.events += collector.events.len();
            report.dropped_events =
                report.dropped_events.saturating_add(std::mem::take(&mut collector.dropped));
            self.undelivered.extend(collector.events.drain(..));
            for Fired { slot, transition } in transitions.drain(..) {
                if let Control::Graph { parameters, .. } = &mut self.control {
                    parameters.spend_triggers(transition, slot as usize);
                }
            }
        }
        report
    }
}

/// What all the jobs of a step read.
struct Step<'a> {
    archive: &'a Archive,
    slots: &'a Slots,
    dt: Time,
    root_space: RootSpace,
}

/// What the jobs of a step divide between them.
struct Outputs<'a> {
    samples: &'a mut Samples,
    root_motion: &'a mut [RootMotion],
    scratch: &'a mut [Scratch],
}

/// One job's share of the columns, which start at the first of its slots.
struct Job<'a, S> {
    slots: Range<usize>,
    states: &'a mut [S],
    samples: SampleRun<'a>,
    root_motion: &'a mut [RootMotion],
    scratch: &'a mut Scratch,
}

impl Step<'_> {
    fn run<D: Driver>(
        &self,
        driver: &D,
        states: &mut [D::State],
        outputs: Outputs<'_>,
        jobs: Jobs,
    ) {
        let states = states.chunks_mut(jobs.len * driver.states_per_slot());
        let columns = outputs.samples.runs(jobs.len).zip(outputs.root_motion.chunks_mut(jobs.len));
        let shares = jobs.ranges().zip(states).zip(columns).zip(outputs.scratch).map(
            |(((slots, states), (samples, root_motion)), scratch)| Job {
                slots,
                states,
                samples,
                root_motion,
                scratch,
            },
        );
        jobs::run(shares, &|mut job| {
            zone!("advance job");
            for first in job.slots.clone().step_by(BATCH) {
                let batch = first..job.slots.end.min(first + BATCH);
                self.decide(driver, &mut job, batch.clone());
                self.move_roots(&mut job, batch);
                self.find_events(job.scratch);
                job.scratch.spans.clear();
            }
        });
    }

    fn decide<D: Driver>(&self, driver: &D, job: &mut Job<'_, D::State>, batch: Range<usize>) {
        let per_slot = driver.states_per_slot();
        for slot in batch.filter(|&slot| self.slots.live()[slot]) {
            let index = slot - job.slots.start;
            let Scratch { spans, transitions, .. } = &mut *job.scratch;
            let plan = Plan { samples: job.samples.rewrite(index), spans, transitions };
            driver.step(slot, &mut job.states[index * per_slot..][..per_slot], self.dt, plan);
        }
    }

    fn move_roots<S>(&self, job: &mut Job<'_, S>, batch: Range<usize>) {
        if self.archive.skeleton().root_motion.is_none() {
            return;
        }
        let first = job.slots.start;
        job.root_motion[batch.start - first..batch.end - first].fill(RootMotion::NONE);
        for spans in by_instance(&job.scratch.spans) {
            job.root_motion[spans[0].slot - first] =
                root_motion::over_spans(self.archive, spans, self.root_space);
        }
    }

    fn find_events(&self, scratch: &mut Scratch) {
        for spans in by_instance(&scratch.spans) {
            scratch.collector.collect(
                self.archive,
                || self.slots.occupant(spans[0].slot),
                spans,
                self.dt,
            );
        }
    }
}

fn by_instance(spans: &[Span]) -> impl Iterator<Item = &[Span]> {
    spans.chunk_by(|a, b| a.slot == b.slot)
}
