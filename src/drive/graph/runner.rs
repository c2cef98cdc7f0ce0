//! Takes a batch of instances through their graphs.

use super::Graph;
use super::alerts::Alerts;
use super::cast::Role;
use super::leaves::duration_of;
use super::memory::{Actor, Words};
use super::montages::Stack;
use super::parameters::Inputs;
use super::tasks::Tasks;
use super::waves::{Work, glide_leaves, run_nodes, show_leaves};
use crate::archive::Archive;
use crate::jobs::{BATCH, bits, each};
use crate::plan::{
    BatchPlan, Decider, Layering, Mask, Masks, Notes, Outcome, Plan, SampleView, Samples, Step,
};
use crate::simd::prefetch;

/// The working memory of one job.
pub(crate) struct Runner {
    tasks: Tasks,
    /// The tasks of the kind in hand.
    waiting: Vec<u32>,
    alerts: Alerts,
    masks: Masks,
    samples: Samples,
}

/// What a runner must have room for, for each instance.
#[derive(Clone, Copy, Default)]
pub(super) struct Room {
    pub(super) clips: usize,
    pub(super) masks: usize,
    pub(super) alerts: usize,
    pub(super) layered: bool,
}

impl Runner {
    pub(super) fn new(archive: &Archive, room: Room) -> Self {
        let mut runner = Self {
            tasks: Tasks::default(),
            waiting: Vec::with_capacity(BATCH * room.clips),
            alerts: Alerts::new(room.alerts),
            masks: Masks::new(&archive.contents().filters, BATCH * room.masks),
            samples: Samples::new(room.clips, room.layered),
        };
        runner.tasks.reserve(room.clips);
        runner.samples.resize(BATCH);
        runner
    }
}

/// One job's share of a crowd that graphs drive.
pub(crate) struct Troupe<'a> {
    pub(super) graphs: &'a [Graph],
    pub(super) inputs: Inputs<'a>,
    pub(super) words_per_slot: usize,
    pub(super) words: &'a mut [Words],
    /// Empty if all are in the first graph.
    pub(super) roles: &'a mut [Role],
    /// Empty if none has ever played one.
    pub(super) montages: &'a mut [Stack],
    pub(super) runner: &'a mut Runner,
}

impl Troupe<'_> {
    /// Lists the samples that the last step gave some `lanes` of a batch. It starts at the job's
    /// `first` instance, which is in `first_slot`.
    pub(crate) fn show(&mut self, first: usize, first_slot: usize, lanes: u64) {
        let mut batch = BatchPlan {
            archive: &self.graphs[0].archive,
            first,
            first_slot,
            steps: &[Step::NONE; BATCH],
            outcomes: &mut [],
            wants_samples: true,
            slides: &mut Vec::new(),
            spans: &mut Vec::new(),
            notes: &mut Notes::default(),
        };
        self.run(&mut batch, lanes, true);
    }

    /// Starts to fetch the memory of some `lanes` of the batch that starts at the job's `first`
    /// instance. A batch is too many short runs of words for the processor to see them coming.
    pub(crate) fn expect(&self, first: usize, lanes: u64) {
        let span = lanes.trailing_zeros() as usize..BATCH - lanes.leading_zeros() as usize;
        let batch = self.words.iter().skip(first / BATCH * self.words_per_slot);
        for words in batch.take(self.graphs[0].program().busy_words()) {
            prefetch(words.get(span.clone()).unwrap_or_default());
        }
    }

    fn run(&mut self, batch: &mut BatchPlan<'_>, stepping: u64, held: bool) {
        self.runner.masks.clear();
        for graph in 0..self.graphs.len() {
            let lanes = stepping & self.lanes_in(Some(graph), batch.first);
            if lanes != 0 {
                self.run_graph(graph, lanes, batch, held);
            }
        }
        for lane in each(stepping & self.lanes_in(None, batch.first)) {
            self.run_lone_clip(lane, batch, held);
        }
    }

    /// A bit for each instance of a batch that is under a graph, or under none.
    fn lanes_in(&self, graph: Option<usize>, first: usize) -> u64 {
        match &*self.roles {
            [] if graph == Some(0) => u64::MAX,
            [] => 0,
            roles => bits(&roles[first..], |role| role.graph() == graph),
        }
    }

    fn run_graph(&mut self, graph: usize, lanes: u64, batch: &mut BatchPlan<'_>, held: bool) {
        let Runner { tasks, waiting, alerts, masks, samples } = &mut *self.runner;
        let words =
            &mut self.words[batch.first / BATCH * self.words_per_slot..][..self.words_per_slot];
        let mut actor = Actor::new(&self.graphs[graph], self.inputs, words, batch.first_slot);
        let montages = self.montages.get_mut(batch.first..).unwrap_or_default();

        let overlaid = lanes & bits(montages, |stack| !stack.is_empty());

        tasks.begin(&actor, batch.steps, lanes, held);
        for lane in each(overlaid) {
            let root = tasks.get_mut(lane as u32);
            (root.weight, root.layering.mask) =
                beneath(montages.get_mut(lane), actor.archive, batch.steps[lane], held, masks);
        }
        alerts.forget();
        run_nodes(&mut actor, waiting, &mut Work { tasks, alerts, masks, notes: batch.notes });
        let eventful = glide_leaves(&mut actor, waiting, tasks, batch.slides);

        let busy = eventful | overlaid;
        if batch.wants_samples {
            show_leaves(&mut actor, tasks, lanes & !busy, samples);
        }
        for lane in each(busy) {
            actor.turn_to(lane);
            let mut plan = batch.plan(lane, samples.rewrite(lane));
            let dt = plan.dt;
            for task in tasks.leaves(lane) {
                (plan.dt, plan.samples.layering) = (duration_of(task, dt), task.layering);
                actor.play(task, &mut plan);
            }
            plan.dt = dt;
            play_over(montages.get_mut(lane), held, masks, &mut plan);
        }
    }

    fn run_lone_clip(&mut self, lane: usize, batch: &mut BatchPlan<'_>, held: bool) {
        let Runner { masks, samples, .. } = &mut *self.runner;
        let Role::Clip(playback) = &mut self.roles[batch.first + lane] else { return };
        let mut montages = self.montages.get_mut(batch.first + lane);
        let (weight, mask) =
            beneath(montages.as_deref_mut(), batch.archive, batch.steps[lane], held, masks);
        let mut plan = batch.plan(lane, samples.rewrite(lane));
        plan.samples.layering = Layering { mask, ..Layering::PLAIN };
        if held {
            playback.show(plan.archive, weight, &mut plan.samples);
        } else {
            playback.step(weight, weight, &mut plan);
        }
        play_over(montages, held, masks, &mut plan);
    }
}

impl Decider for Troupe<'_> {
    fn decide(&mut self, batch: &mut BatchPlan<'_>) {
        self.expect(batch.first + BATCH, u64::MAX);
        self.run(batch, bits(batch.outcomes, |&outcome| outcome != Outcome::Idle), false);
    }

    fn samples(&self, _first: usize) -> SampleView<'_> {
        self.runner.samples.view(0).with_masks(&self.runner.masks)
    }
}

/// The weight and the mask that an instance's montages leave for its graph.
#[inline(always)]
fn beneath(
    montages: Option<&mut Stack>,
    archive: &Archive,
    step: Step,
    held: bool,
    masks: &mut Masks,
) -> (f32, Mask) {
    let Some(montages) = montages.filter(|montages| !montages.is_empty()) else {
        return (1.0, Mask::NONE);
    };
    if !held {
        montages.weigh(archive, step.dt, step.reversed);
    }
    montages.left_over(archive, masks)
}

#[inline(always)]
fn play_over(montages: Option<&mut Stack>, held: bool, masks: &mut Masks, plan: &mut Plan<'_>) {
    if let Some(montages) = montages.filter(|montages| !montages.is_empty()) {
        montages.play_all(held, masks, plan);
    }
}
