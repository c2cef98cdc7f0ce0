//! The nodes that the instances of a batch have yet to go through.
//!
//! Each instance has a list of tasks, which starts as its root. A node that runs replaces its task
//! with its inputs', so in whatever order nodes run, the list ends as the leaves in tree order.

use throng_formats::Time;
use throng_formats::filters::Filter;

use super::memory::{Actor, Batch, Site};
use super::program::Kind;
use crate::jobs::{BATCH, each};
use crate::plan::{Layering, MAX_WEIGHT, Masks, Step};
use crate::time::LEAST_WEIGHT;

/// A node to run for one instance, and what the nodes above have given it.
#[derive(Clone, Copy)]
pub(super) struct Task {
    pub(super) site: Site,
    pub(super) dt: Time,
    /// Leaving out any fade that is at an [end](Flags::FADED).
    pub(super) weight: f32,
    pub(super) layering: Layering,
    pub(super) flags: Flags,
    pub(super) lane: u8,
    next: u32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Flags(u8);

impl Flags {
    /// It takes no decision and no time, and only shows what it showed.
    pub(super) const HELD: Self = Self(1);
    /// Its time runs backwards, even if this step takes none.
    pub(super) const REVERSED: Self = Self(2);
    /// Its playheads have just jumped.
    pub(super) const SOUGHT: Self = Self(4);
    /// A fade gives it no weight, but the keys that it starts or ends on must fire.
    pub(super) const FADED: Self = Self(8);
    /// It turned out to have nothing to play.
    const EMPTY: Self = Self(16);
    /// Its instance has a span open or a voice playing, which every step must bear out.
    pub(super) const HOLDING: Self = Self(32);
    /// Any of those that keep a leaf from gliding.
    pub(super) const NO_GLIDE: Self = Self(Self::HELD.0 | Self::REVERSED.0 | Self::HOLDING.0);

    #[inline(always)]
    pub(super) fn with(self, flag: Self, on: bool) -> Self {
        Self(self.0 & !flag.0 | if on { flag.0 } else { 0 })
    }
}

const END: u32 = u32::MAX;

impl Task {
    #[inline(always)]
    fn root(site: Site, lane: usize, step: Step, flags: Flags) -> Self {
        let flags = flags.with(Flags::REVERSED, step.reversed).with(Flags::HOLDING, step.holding);
        Self {
            site,
            dt: step.dt,
            weight: 1.0,
            layering: Layering::PLAIN,
            flags,
            lane: lane as u8,
            next: END,
        }
    }

    #[inline(always)]
    pub(super) fn is(&self, flag: Flags) -> bool {
        self.flags.0 & flag.0 != 0
    }

    /// For the first of a list, whether it plays and nothing follows it.
    #[inline(always)]
    pub(super) fn is_all_there_is(&self) -> bool {
        (self.next == END) & !self.is(Flags::EMPTY)
    }

    #[inline(always)]
    pub(super) fn flagged(self, flag: Flags, on: bool) -> Self {
        Self { flags: self.flags.with(flag, on), ..self }
    }

    #[inline(always)]
    pub(super) fn at(self, site: Site) -> Self {
        Self { site, ..self }
    }

    #[inline(always)]
    pub(super) fn times(self, factor: f32) -> Self {
        Self { weight: (self.weight * factor).clamp(-MAX_WEIGHT, MAX_WEIGHT), ..self }
    }

    /// As [`times`](Self::times), for a fade that may be at the end where it has no weight.
    #[inline(always)]
    pub(super) fn fading(self, factor: f32, at_end: bool) -> Self {
        if at_end { self.flagged(Flags::FADED, true) } else { self.times(factor) }
    }

    /// The weight of a `share` of it in the pose, and for events.
    #[inline(always)]
    pub(super) fn weights(&self, share: f32) -> [f32; 2] {
        let weight = self.weight * share;
        if self.is(Flags::FADED) {
            [0.0, weight.abs().min(LEAST_WEIGHT)]
        } else {
            [weight, weight.abs()]
        }
    }

    /// What is left of it beneath an overlay of this weight. `None` if nothing is, in any class.
    #[inline]
    pub(super) fn beneath(
        self,
        overlay: f32,
        filter: Option<&Filter>,
        masks: &mut Masks,
    ) -> Option<Self> {
        let Some(filter) = filter.filter(|_| overlay != 0.0) else {
            return (overlay != 1.0).then(|| self.times(1.0 - overlay));
        };
        let left = filter.base.iter().map(|taken| 1.0 - overlay * taken);
        left.clone().any(|left| left != 0.0).then(|| {
            let mask = masks.product(self.layering.mask, left);
            Self { layering: Layering { mask, ..self.layering }, ..self }
        })
    }

    /// Itself as an overlay, confined to the archive's `filter`, and added if `additive`.
    #[inline]
    pub(super) fn overlaid(
        mut self,
        filter: Option<u16>,
        additive: bool,
        masks: &mut Masks,
    ) -> Self {
        if let Some(filter) = filter {
            self.layering.mask = masks.filtered(self.layering.mask, filter);
        }
        if additive {
            self.layering.additive = self.site.node;
        }
        self
    }
}

/// The lists of a batch.
#[derive(Default)]
pub(super) struct Tasks {
    /// Each lane's list starts at its own index.
    all: Vec<Task>,
    /// For each kind of node, the tasks that wait to run.
    queues: [Vec<u32>; Kind::COUNT],
    /// The task that is being replaced, or else the last of what has replaced it.
    cursor: u32,
    replaced: bool,
    /// Whether the whole batch is [held](Flags::HELD), so that its leaves have nothing to wait for.
    held: bool,
}

impl Tasks {
    pub(super) fn reserve(&mut self, per_instance: usize) {
        self.all.clear();
        self.all.reserve(BATCH * per_instance);
        self.queues.iter_mut().for_each(|queue| queue.reserve(BATCH * per_instance));
    }

    /// Starts the list of each of `lanes` with the root, which then waits to run.
    #[inline]
    pub(super) fn begin(
        &mut self,
        actor: &Actor<'_, impl Batch>,
        steps: &[Step; BATCH],
        lanes: u64,
        held: bool,
    ) {
        let (root, flags) = (actor.site_of(0), Flags::default().with(Flags::HELD, held));
        self.held = held;
        let task = |lane: usize| Task::root(root, lane, steps[lane], flags);
        let kind = actor.place(0).kind;
        let queued = if self.is_queued(kind) { lanes } else { 0 };
        let queue = &mut self.queues[kind as usize];
        if lanes == u64::MAX {
            self.all.clear();
            self.all.extend((0..BATCH).map(task));
        } else {
            self.all.resize(BATCH, task(0));
            each(lanes).for_each(|lane| self.all[lane] = task(lane));
        }
        match queued {
            u64::MAX => queue.extend(0..BATCH as u32),
            some => queue.extend(each(some).map(|lane| lane as u32)),
        }
    }

    #[inline(always)]
    pub(super) fn get_mut(&mut self, index: u32) -> &mut Task {
        &mut self.all[index as usize]
    }

    /// Hands a task on, as it is, to the one input of its node.
    #[inline(always)]
    pub(super) fn pass_on(&mut self, actor: &Actor<'_, impl Batch>, index: u32, input: Site) {
        self.all[index as usize].site = input;
        self.enqueue(actor.place(input.node).kind, index);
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
    pub(super) fn push(&mut self, actor: &Actor<'_, impl Batch>, task: Task) {
        let new = self.all.len() as u32;
        let last = &mut self.all[self.cursor as usize];
        let task = Task { next: last.next, ..task };
        if std::mem::replace(&mut self.replaced, true) {
            (last.next, self.cursor) = (new, new);
            self.all.push(task);
        } else {
            *last = task;
        }
        self.enqueue(actor.place(task.site.node).kind, self.cursor);
    }

    #[inline(always)]
    fn is_queued(&self, kind: Kind) -> bool {
        !self.held || (kind as usize) < Kind::FIRST_LEAF
    }

    #[inline(always)]
    fn enqueue(&mut self, kind: Kind, index: u32) {
        if self.is_queued(kind) {
            self.queues[kind as usize].push(index);
        }
    }

    /// Swaps the tasks that wait for one kind of node with the empty list `waiting`.
    pub(super) fn take_queue(&mut self, kind: Kind, waiting: &mut Vec<u32>) {
        std::mem::swap(&mut self.queues[kind as usize], waiting);
    }

    pub(super) fn are_all_leaves(&self) -> bool {
        self.queues[..Kind::FIRST_LEAF].iter().all(Vec::is_empty)
    }

    #[inline(always)]
    pub(super) fn first(&self, lane: usize) -> &Task {
        &self.all[lane]
    }

    /// An instance's leaves, once all else has run.
    #[inline(always)]
    pub(super) fn leaves(&self, lane: usize) -> impl Iterator<Item = &Task> {
        let list =
            std::iter::successors(self.all.get(lane), |task| self.all.get(task.next as usize));
        list.filter(|task| !task.is(Flags::EMPTY))
    }
}
