//! Steps the instances of a batch through a graph, one kind of node at a time.
//!
//! Queues by kind rather than by node keep the loops long when a batch is spread over many states.

use throng_formats::Time;

use super::Graph;
use super::compile::CompiledGraph;
use super::memory::InstanceMut;
use super::nodes::{AnyNode, Branch, ConditionCache, Queue, run_branches};
use super::tasks::{Flags, Task, Tasks};
use crate::batch::{BATCH, each};
use crate::plan::{
    BatchWriter, ChangeCause, Masks, Notes, PlanWriter, SampleList, Slide, TransitionRecord,
};

/// The working memory of one job.
pub(crate) struct Scheduler {
    tasks: Tasks,
    /// The tasks of the queue in hand.
    waiting: Vec<u32>,
    conditions: ConditionCache,
}

/// What a branch writes to, besides its own variables.
pub(crate) struct Work<'a> {
    pub(super) tasks: &'a mut Tasks,
    pub(super) conditions: &'a mut ConditionCache,
    pub(super) masks: &'a mut Masks,
    pub(super) notes: &'a mut Notes,
}

impl Work<'_> {
    /// Clears a trigger or a request after the step, so that every node sees it.
    pub(super) fn consume(&mut self, instance: &InstanceMut<'_>, parameter: u16) {
        self.notes.consumed.push((instance.slot as u32, instance.column(parameter)));
    }

    pub(super) fn record_transition(
        &mut self,
        instance: &InstanceMut<'_>,
        [from, to]: [u16; 2],
        transition: Option<u16>,
        cause: ChangeCause,
    ) {
        let (slot, graph) = (instance.slot as u32, instance.graph_index);
        let number = self.notes.transitions.len() as u32;
        self.notes.transitions.push(TransitionRecord {
            slot,
            graph,
            from,
            to,
            transition,
            cause,
            number,
        });
    }
}

impl Scheduler {
    /// Has room to step any of these graphs.
    pub(super) fn new(graphs: &[Graph]) -> Self {
        let most = |need: fn(&CompiledGraph) -> usize| {
            graphs.iter().map(|graph| need(graph.compiled())).max().unwrap_or(0)
        };
        let clips = most(|graph| graph.max_clips).max(1);
        Self {
            tasks: Tasks::with_capacity(clips),
            waiting: Vec::with_capacity(BATCH * clips),
            conditions: ConditionCache::new(most(|graph| graph.conditions.len())),
        }
    }

    /// Steps some `lanes` of a batch, which are all in the graph of `instance`.
    pub(super) fn step(
        &mut self,
        instance: &mut InstanceMut<'_>,
        lanes: u64,
        batch: &mut BatchWriter<'_>,
    ) {
        self.tasks.begin(instance, batch, lanes);
        self.step_branches(instance, batch);
        let eventful = self.try_fast_paths(instance, batch.slides);
        for lane in each(eventful) {
            instance.select(lane);
            self.play_leaves(instance, lane, &mut batch.plan(lane));
        }
        for lane in each(lanes & batch.wanted & !eventful) {
            instance.select(lane);
            let mut samples = batch.listing.rewrite(lane);
            self.tasks.leaves(lane).for_each(|task| list_task(instance, task, &mut samples));
        }
    }

    #[inline(never)]
    fn step_branches(&mut self, instance: &mut InstanceMut<'_>, batch: &mut BatchWriter<'_>) {
        let Self { tasks, waiting, conditions } = self;
        conditions.clear();
        let mut work =
            Work { tasks, conditions, masks: &mut batch.listing.masks, notes: batch.notes };
        while !work.tasks.are_all_leaves() {
            run_branches(instance, waiting, &mut work);
        }
    }

    /// Steps the leaves that pass no key or seam. Returns the lanes that have other leaves.
    #[inline(never)]
    fn try_fast_paths(&mut self, instance: &mut InstanceMut<'_>, slides: &mut Vec<Slide>) -> u64 {
        let mut eventful = 0;
        for queue in [Queue::Steady, Queue::Sliding, Queue::Varying] {
            self.tasks.take_queue(queue, &mut self.waiting);
            for &index in &self.waiting {
                let task = self.tasks.get_mut(index);
                instance.select(task.lane.into());
                let is_done = if queue == Queue::Varying {
                    instance.try_fast_path(task, slides)
                } else {
                    let leaf = instance.node(task.at).as_leaf();
                    leaf.is_some_and(|leaf| leaf.fast_path.try_steady_step(instance, task, slides))
                };
                if is_done { task.mark_done() } else { eventful |= 1 << task.lane }
            }
            self.waiting.clear();
        }
        eventful
    }

    /// Writes the whole plan of an instance that has a leaf with a full step to take.
    #[inline(always)]
    fn play_leaves(&self, instance: &mut InstanceMut<'_>, lane: usize, plan: &mut PlanWriter<'_>) {
        let dt = plan.dt;
        for task in self.tasks.leaves(lane) {
            if task.is(Flags::DONE) {
                list_task(instance, task, &mut plan.samples);
            } else {
                // A leaf that takes no time is not at the end of a fade, however light it is.
                plan.dt = if task.dt == Time::ZERO { Time::ZERO } else { dt };
                instance.play(task, plan);
            }
        }
    }
}

#[inline(always)]
fn list_task(instance: &InstanceMut<'_>, task: &Task, samples: &mut SampleList<'_>) {
    if !task.is(Flags::FADED) {
        instance.list(task.at, task.part, samples);
    }
}

/// Steps the tasks in the queue of one kind of branch. `downcast` gives a node as that kind.
#[inline(always)]
pub(super) fn run_queue<'a, B: Branch + 'a>(
    queue: Queue,
    instance: &mut InstanceMut<'a>,
    waiting: &mut Vec<u32>,
    work: &mut Work<'_>,
    downcast: impl Fn(&'a AnyNode) -> Option<&'a B> + Copy,
) {
    if !work.tasks.is_waiting(queue) {
        return;
    }
    work.tasks.take_queue(queue, waiting);
    if B::IS_OFTEN_IDLE {
        pass_through_idle(instance, waiting, work, downcast);
    }
    for &index in waiting.iter() {
        let task = work.tasks.open(index);
        instance.select(task.lane.into());
        if let Some(node) = downcast(instance.node(task.at)) {
            node.step(instance, task, work);
        }
    }
    waiting.clear();
}

/// Hands on the tasks whose nodes have nothing else to do. The others are left `waiting`.
#[inline(never)]
fn pass_through_idle<'a, B: Branch + 'a>(
    instance: &mut InstanceMut<'a>,
    waiting: &mut Vec<u32>,
    work: &mut Work<'_>,
    downcast: impl Fn(&'a AnyNode) -> Option<&'a B>,
) {
    let mut left = 0;
    for position in 0..waiting.len() {
        let task = work.tasks.get_mut(waiting[position]);
        instance.select(task.lane.into());
        let Some(node) = downcast(instance.node(task.at)) else { continue };
        if let Some(input) = node.pass_through(instance, task, work.conditions) {
            work.tasks.pass_on(instance, waiting[position], input);
        } else {
            waiting[left] = waiting[position];
            left += 1;
        }
    }
    waiting.truncate(left);
}
