//! The nodes that the instances of a batch have yet to step.
//!
//! Each instance has a list of tasks, which starts as its root. A node that steps replaces its task
//! with its inputs', so in whatever order nodes run, the list ends as the leaves in tree order.

use throng_formats::Time;

use super::memory::{Address, InstanceMut};
use super::nodes::Queue;
use crate::batch::{BATCH, each};
use crate::plan::{BatchWriter, Contribution, Origin, Step};
use crate::time::LEAST_WEIGHT;

/// A node to step for one instance, and what the nodes above have given it.
#[derive(Clone, Copy)]
pub(crate) struct Task {
    pub(super) at: Address,
    pub(super) dt: Time,
    /// The weight leaves out any fade that is [at an end](Flags::FADED).
    pub(super) part: Contribution,
    pub(super) flags: Flags,
    pub(super) lane: u8,
    next: u32,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Flags(u8);

impl Flags {
    /// The node has no more to do in this step than be listed.
    pub(super) const DONE: Self = Self(1);
    /// Time runs backwards, even if this step takes none.
    pub(super) const REVERSED: Self = Self(2);
    /// The playheads have just jumped.
    pub(super) const SOUGHT: Self = Self(4);
    /// A fade gives the node no weight, but the keys that it starts or ends on must fire.
    pub(super) const FADED: Self = Self(8);
    /// The node turned out to have nothing to play.
    const EMPTY: Self = Self(16);
    /// The instance has a span open or a voice playing, which is checked against its intervals.
    const HAS_OPEN_EVENTS: Self = Self(32);
    /// The game wants to hear of clips and one-shots that end.
    pub(super) const REPORTS_ENDS: Self = Self(64);

    /// Any of these keeps a leaf off the fast path.
    pub(super) const FULL_STEP: Self = Self(Self::REVERSED.0 | Self::HAS_OPEN_EVENTS.0);
    /// Any of these does so in a step that ends at the end of the leaf's clip.
    pub(super) const FULL_STEP_AT_END: Self = Self(Self::FULL_STEP.0 | Self::REPORTS_ENDS.0);

    #[inline(always)]
    fn with(self, flag: Self, on: bool) -> Self {
        Self(self.0 & !flag.0 | if on { flag.0 } else { 0 })
    }
}

/// Ends a list.
const NO_TASK: u32 = u32::MAX;

impl Task {
    /// Whether it has any of the `flags`.
    #[inline(always)]
    pub(super) fn is(&self, flags: Flags) -> bool {
        self.flags.0 & flags.0 != 0
    }

    #[inline(always)]
    pub(super) fn flagged(self, flag: Flags, on: bool) -> Self {
        Self { flags: self.flags.with(flag, on), ..self }
    }

    #[inline(always)]
    pub(super) fn mark_done(&mut self) {
        self.flags.0 |= Flags::DONE.0;
    }

    /// The task for an input that gets this `part`.
    #[inline(always)]
    pub(super) fn to(self, at: Address, part: Contribution) -> Self {
        Self { at, part, ..self }
    }

    /// Applies the weight of a fade, which may be at the end where it has none.
    #[inline(always)]
    pub(super) fn fading(self, weight: f32, is_at_fade_edge: bool) -> Self {
        if is_at_fade_edge {
            self.flagged(Flags::FADED, true)
        } else {
            self.to(self.at, self.part.times(weight))
        }
    }

    /// What a clip that has a `share` of a leaf gives the pose, and its weight for events.
    #[inline(always)]
    pub(super) fn share(&self, share: f32) -> (Contribution, f32) {
        let part = self.part.scaled(share).with_origin(Origin::node(self.at.node));
        if self.is(Flags::FADED) {
            (Contribution { weight: 0.0, ..part }, part.weight.abs().min(LEAST_WEIGHT))
        } else {
            (part, part.weight.abs())
        }
    }
}

/// The task lists of a batch.
#[derive(Default)]
pub(crate) struct Tasks {
    /// Each lane's list starts at its own index.
    all: Vec<Task>,
    queues: [Vec<u32>; Queue::COUNT],
    /// The task that is being replaced, or else the last of what has replaced it.
    cursor: u32,
    replaced: bool,
}

impl Tasks {
    pub(super) fn with_capacity(per_instance: usize) -> Self {
        let queues = std::array::from_fn(|_| Vec::with_capacity(BATCH * per_instance));
        Self { all: Vec::with_capacity(BATCH * per_instance), queues, cursor: 0, replaced: false }
    }

    /// Starts the list of each of `lanes` with the root, which then waits to run.
    #[inline]
    pub(super) fn begin(
        &mut self,
        instance: &InstanceMut<'_>,
        batch: &BatchWriter<'_>,
        lanes: u64,
    ) {
        let (at, flags) =
            (instance.address(0), Flags::default().with(Flags::REPORTS_ENDS, batch.reports_ends));
        let root = |lane: usize| {
            let Step { dt, reversed, has_open_events } = batch.steps[lane];
            let flags =
                flags.with(Flags::REVERSED, reversed).with(Flags::HAS_OPEN_EVENTS, has_open_events);
            Task { at, dt, part: Contribution::FULL, flags, lane: lane as u8, next: NO_TASK }
        };
        let queue = &mut self.queues[instance.layout(0).queue as usize];
        if lanes == u64::MAX {
            self.all.clear();
            self.all.extend((0..BATCH).map(root));
            queue.extend(0..BATCH as u32);
        } else {
            self.all.resize(BATCH, root(0));
            each(lanes).for_each(|lane| self.all[lane] = root(lane));
            queue.extend(each(lanes).map(|lane| lane as u32));
        }
    }

    #[inline(always)]
    pub(super) fn get_mut(&mut self, index: u32) -> &mut Task {
        &mut self.all[index as usize]
    }

    /// Hands a task on, as it is, to one input of its node.
    #[inline(always)]
    pub(super) fn pass_on(&mut self, instance: &InstanceMut<'_>, index: u32, input: Address) {
        self.all[index as usize].at = input;
        self.queues[instance.layout(input.node).queue as usize].push(index);
    }

    /// Starts to replace a task by those that are [`push`](Self::push)ed next.
    #[inline(always)]
    pub(super) fn open(&mut self, index: u32) -> Task {
        (self.cursor, self.replaced) = (index, false);
        let task = &mut self.all[index as usize];
        let opened = *task;
        task.flags = Flags::EMPTY;
        opened
    }

    #[inline(always)]
    pub(super) fn push(&mut self, instance: &InstanceMut<'_>, task: Task) {
        self.link(task);
        self.queues[instance.layout(task.at.node).queue as usize].push(self.cursor);
    }

    /// Adds a node that takes no decision and no time in this step, and shows what it showed.
    pub(super) fn push_done(&mut self, task: Task) {
        self.link(task.flagged(Flags::DONE, true));
    }

    #[inline(always)]
    fn link(&mut self, task: Task) {
        let new = self.all.len() as u32;
        let last = &mut self.all[self.cursor as usize];
        let task = Task { next: last.next, ..task };
        if std::mem::replace(&mut self.replaced, true) {
            (last.next, self.cursor) = (new, new);
            self.all.push(task);
        } else {
            *last = task;
        }
    }

    /// Swaps the tasks of a queue with the empty list `waiting`.
    #[inline(always)]
    pub(super) fn take_queue(&mut self, queue: Queue, waiting: &mut Vec<u32>) {
        std::mem::swap(&mut self.queues[queue as usize], waiting);
    }

    #[inline(always)]
    pub(super) fn is_waiting(&self, queue: Queue) -> bool {
        !self.queues[queue as usize].is_empty()
    }

    pub(super) fn are_all_leaves(&self) -> bool {
        self.queues[..Queue::BRANCHES].iter().all(Vec::is_empty)
    }

    /// What is left of an instance's list once all its branches have run.
    #[inline(always)]
    pub(super) fn leaves(&self, lane: usize) -> impl Iterator<Item = &Task> {
        let list =
            std::iter::successors(self.all.get(lane), |task| self.all.get(task.next as usize));
        list.filter(|task| !task.is(Flags::EMPTY))
    }
}
