//! The two ways for a batch to walk down a graph: to take a step, and to list its samples.

use throng_formats::Time;
use throng_formats::graphs::ParameterKind;

use super::exit::Exit;
use super::instance_view::{InstanceMut, InstanceRef, InstanceView};
use super::memory::{Word, Words};
use super::nodes::{ConditionCache, Leaf};
use super::tasks::Tasks;
use crate::batch::each;
use crate::plan::{BatchWriter, ChangeCause, Listing, Masks, Notes, TransitionRecord};
use crate::simd::vectorised;

/// What a branch shares out its tasks through.
pub(crate) trait Walk<'a> {
    type Words: Words;

    /// Whether time passes, so that an input without weight may have to run.
    const STEPS: bool;

    /// A view of any one instance of the batch.
    fn instance(&mut self) -> &mut InstanceView<'a, Self::Words>;

    fn masks(&mut self) -> &mut Masks;

    /// Hands tasks to their node, if there are any.
    fn enter(&mut self, tasks: &Tasks<'_>);
}

/// The walk of a step.
pub(crate) struct Stepper<'a, 'step, 'batch> {
    pub(super) instance: InstanceMut<'a>,
    pub(super) batch: &'step mut BatchWriter<'batch>,
    pub(super) conditions: &'step mut ConditionCache,
    /// Where machines explain their exits, in a [rehearsal](super::rehearsal).
    pub(super) exits: Option<&'step mut Vec<Exit>>,
}

/// The walk of a listing.
pub(crate) struct Lister<'a, 'listing> {
    pub(super) instance: InstanceRef<'a>,
    pub(super) listing: &'listing mut Listing,
}

/// What one instance's decisions write to, besides its own variables.
pub(crate) struct Work<'a> {
    pub(super) conditions: &'a mut ConditionCache,
    pub(super) notes: &'a mut Notes,
    /// Whether the game wants to hear of one-shots that end.
    pub(super) reports_ends: bool,
    /// How far into its cycle the instance starts a loop.
    pub(super) phase_offset: f64,
}

impl<'a> Stepper<'a, '_, '_> {
    /// Steps some `lanes` of a batch, which are all in the graph of the instance in hand, and lists
    /// those whose samples will be read.
    pub(super) fn step(mut self, lanes: u64) {
        let (steps, first_interval) = (self.batch.steps, self.batch.intervals.len());
        self.conditions.begin_batch(lanes);
        let root = Tasks::new(self.instance.address(0), lanes);
        self.enter(&Tasks { dt: &steps.dt, reversed: steps.reversed, ..root });
        self.expire_requests(lanes);

        let (Self { instance, batch, .. }, mut wanted) = (self, 0);
        if batch.wants_eventful {
            let slots = batch.intervals[first_interval..].iter().map(|interval| interval.slot);
            wanted = slots.fold(0, |lanes, slot| lanes | 1 << (slot - batch.first_slot));
        }
        wanted |= lanes & batch.wanted;
        if wanted != 0 {
            Lister { instance: instance.as_ref(), listing: batch.listing }.list(wanted);
            batch.link_intervals(first_interval, wanted);
        }
    }

    /// Clears each request after the step, whether or not its node was playing to read it.
    #[inline(always)]
    fn expire_requests(&mut self, lanes: u64) {
        let Self { instance, batch, .. } = self;
        for &request in &instance.compiled.expiring {
            let is_seek =
                instance.graph.parameters[usize::from(request)].kind == ParameterKind::Seek;
            let asking = vectorised(
                #[inline(always)]
                || {
                    instance.filter_parameter(request, lanes, |it| {
                        if is_seek { it >= 0.0 } else { it != 0.0 }
                    })
                },
            );
            let consumed = |lane| ((batch.first_slot + lane) as u32, instance.column(request));
            batch.notes.consumed.extend(each(asking).map(consumed));
        }
    }

    /// Takes one instance in hand, to make its decisions.
    #[inline(always)]
    pub(super) fn select(&mut self, lane: usize) -> (&mut InstanceMut<'a>, Work<'_>) {
        self.instance.select(lane);
        let phase_offset = self.batch.phase_offset(lane);
        let BatchWriter { notes, reports_ends, .. } = self.batch;
        (
            &mut self.instance,
            Work { conditions: self.conditions, notes, reports_ends: *reports_ends, phase_offset },
        )
    }

    /// Steps a leaf: by the fast path where it can, and otherwise one instance at a time.
    #[inline(always)]
    pub(super) fn step_leaf(&mut self, leaf: &impl Leaf, opens_events: bool, tasks: &Tasks<'_>) {
        // An open span or voice is checked against the intervals of the leaf that it is from.
        let open = if opens_events { self.batch.steps.has_open_events } else { 0 };
        let stepped = leaf.take_fast_path(self, tasks, tasks.lanes & !(tasks.reversed | open));
        if tasks.lanes != stepped {
            self.take_full_steps(leaf, &tasks.among(!stepped));
        }
    }

    #[inline(never)]
    fn take_full_steps(&mut self, leaf: &impl Leaf, tasks: &Tasks<'_>) {
        for lane in each(tasks.lanes) {
            self.instance.select(lane);
            if !self.batch.phase_offsets.is_empty() {
                self.instance.offset_new_loop(tasks.at, self.batch.phase_offset(lane));
            }
            let (task, mut plan) = (tasks.of(lane), self.batch.plan(lane));
            // A leaf that takes no time is not at the end of a fade, however light it is.
            if task.dt == Time::ZERO {
                plan.dt = Time::ZERO;
            }
            leaf.play(&mut self.instance, &task, &mut plan);
        }
    }
}

impl<'a> Walk<'a> for Stepper<'a, '_, '_> {
    type Words = &'a mut [Word];

    const STEPS: bool = true;

    #[inline(always)]
    fn instance(&mut self) -> &mut InstanceMut<'a> {
        &mut self.instance
    }

    #[inline(always)]
    fn masks(&mut self) -> &mut Masks {
        &mut self.batch.listing.masks
    }

    #[inline(always)]
    fn enter(&mut self, tasks: &Tasks<'_>) {
        if tasks.lanes != 0 {
            self.instance.prefetch_next_batch(tasks.at, tasks.lanes);
            self.instance.node(tasks.at).step(self, tasks);
        }
    }
}

impl Lister<'_, '_> {
    /// Lists the samples of some `lanes`, which are all in the graph of the instance in hand.
    pub(super) fn list(mut self, lanes: u64) {
        self.listing.clear(lanes);
        self.enter(&Tasks::new(self.instance.address(0), lanes));
    }
}

impl<'a> Walk<'a> for Lister<'a, '_> {
    type Words = &'a [Word];

    const STEPS: bool = false;

    #[inline(always)]
    fn instance(&mut self) -> &mut InstanceRef<'a> {
        &mut self.instance
    }

    #[inline(always)]
    fn masks(&mut self) -> &mut Masks {
        &mut self.listing.masks
    }

    #[inline(always)]
    fn enter(&mut self, tasks: &Tasks<'_>) {
        if tasks.lanes & !tasks.faded != 0 {
            self.instance.prefetch_next_batch(tasks.at, tasks.lanes);
            self.instance.node(tasks.at).list(self, &tasks.among(!tasks.faded));
        }
    }
}

impl Work<'_> {
    /// Clears a trigger or a request after the step, so that every node sees it.
    pub(super) fn consume(&mut self, instance: &InstanceMut<'_>, parameter: u16) {
        self.notes.consumed.push((instance.slot as u32, instance.column(parameter)));
    }

    /// Notes that a node has read a request. Unless requests wait, all are cleared anyway.
    pub(super) fn answer(&mut self, instance: &InstanceMut<'_>, request: u16) {
        if instance.graph.requests_wait {
            self.consume(instance, request);
        }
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
        let record = TransitionRecord { slot, graph, from, to, transition, cause, number };
        self.notes.transitions.push(record);
    }
}
