//! State machines: choosing a transition, and entering its state.
//!
//! An ordered machine takes the first exit whose [`conditions`] hold, and can interrupt a [`fade`].
//! A routed one also follows the game's commands along a [`route`].

mod commands;
mod conditions;
mod explain;
mod expression;
mod fade;

mod route;
mod saving;
mod spelling;

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use throng_formats::Time;
use throng_formats::clips::LoopMode;
use throng_formats::graphs::{self, Entry, Machine, Op, Routing, Transition, Wait};
use throng_formats::limits::MAX_FADING;

pub(crate) use self::conditions::{ConditionCache, ConditionTable};
use self::fade::Outgoing;

pub(crate) use self::commands::Command;
use self::route::Router;
use super::{Branch, LiveInputs, Node};
use crate::batch::{BATCH, PerLane, by_value, each};
use crate::drive::graph::compile::NodeBuilder;
use crate::drive::graph::instance_view::{InstanceMut, InstanceRef, InstanceView};
use crate::drive::graph::memory::{Address, Var, Words};
use crate::drive::graph::saving::Loader;
use crate::drive::graph::seek::SeekTarget;
use crate::drive::graph::tasks::{Task, Tasks};
use crate::drive::graph::timing::{End, Timing};
use crate::drive::graph::walk::{Stepper, Walk, Work};
use crate::error::Result;
use crate::ids::OptionalIndex;
use crate::plan::ChangeCause;
use crate::save::{Reader, Writer};
use crate::simd::vectorised;

/// The current visit, and those that can be fading out.
pub(crate) const MAX_VISITS: usize = MAX_FADING + 1;

pub(crate) struct MachineNode {
    machine: Machine,
    /// `None` for an ordered machine.
    router: Option<Router>,
    /// `None` if no transition fades.
    outgoing: Option<Var<Outgoing>>,
    /// The most visits that can be fading out.
    max_outgoing: usize,
    /// A bit for each of those that fires no events. `None` if no transition silences.
    silent: Option<Var<u64>>,
    /// Whether any transition may begin during a fade, and whether any is from any state. An ordered
    /// machine ignores both.
    has_interrupts: bool,
    has_any_state: bool,
    /// Whether any state has a block of its own, which all the visits to it share.
    may_merge: bool,
    pub(crate) visits: VisitBlocks,
}

/// A machine's first variable.
const CURRENT: Var<Current> = Var::at(0);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Current {
    /// The current state, XORed with the initial one so that zeroed memory is a new machine.
    state: u16,
    /// The transition that is fading in, until the step after its fade ends.
    fade: OptionalIndex,
    elapsed: u32,
}

/// The blocks that a machine's visits take in turn: the current one, then those that fade out.
#[derive(Clone, Copy)]
pub(crate) struct VisitBlocks {
    pub(crate) first: u32,
    pub(crate) words: u32,
}

impl VisitBlocks {
    #[inline(always)]
    pub(crate) fn offset(self, visit: u32) -> u32 {
        self.first + visit * self.words
    }
}

/// How a machine uses a node that is one of its states.
#[derive(Clone, Copy)]
pub(crate) struct StateUse {
    pub(crate) index: u16,
    /// Whether its memory must outlast a visit: it can be resumed, plays on, or has logic in it.
    pub(crate) has_own_block: bool,
    /// Whether a transition waits for it to pass a phase.
    pub(super) has_phase_wait: bool,
}

impl StateUse {
    /// One for each node of a graph, or `None` if the node is not a state.
    pub(crate) fn of_nodes(graph: &graphs::Graph) -> Vec<Option<Self>> {
        let (has_logic, mut is_resumed) = (graph.stateful_nodes(), vec![false; graph.states.len()]);
        for transition in graph.transitions.iter().filter(|it| it.entry == Entry::Resume) {
            is_resumed[usize::from(transition.to)] = true;
        }
        let waits_for_phase = |exits: &[u16]| {
            exits
                .iter()
                .any(|&exit| matches!(graph.transitions[usize::from(exit)].wait, Wait::Phase(_)))
        };
        let mut uses = vec![None; graph.nodes.len()];
        for node in &graph.nodes {
            let Op::Machine(machine) = &node.op else { continue };
            let all_wait = waits_for_phase(&machine.any_exits);
            for index in machine.states() {
                let state = &graph.states[index];
                let Some(node) = state.node.map(usize::from) else { continue };
                uses[node] = Some(Self {
                    index: index as u16,
                    has_own_block: has_logic[node] || is_resumed[index] || machine.sync,
                    has_phase_wait: all_wait || waits_for_phase(&state.exits),
                });
            }
        }
        uses
    }
}

impl MachineNode {
    pub(super) fn new(machine: &Machine, builder: &mut NodeBuilder<'_>) -> Self {
        builder.var::<Current>();
        let router = machine.routing.map(|routing| Router::new(routing, builder));
        let may_merge = machine.states().any(|state| builder.has_own_block(state));
        let (graph, max_outgoing) = (builder.graph, builder.graph.max_fading(machine));
        let any = |test: fn(&Transition) -> bool| graph.transitions_of(machine).any(test);
        Self {
            machine: machine.clone(),
            router,
            outgoing: (max_outgoing > 0).then(|| builder.var()),
            max_outgoing,
            silent: (max_outgoing > 0 && any(|it| it.silences)).then(|| builder.var()),
            has_interrupts: any(|it| it.interrupts),
            has_any_state: any(|it| it.from_any),
            may_merge,
            visits: builder.visits(1 + max_outgoing as u32),
        }
    }

    pub(crate) fn states(&self) -> Range<usize> {
        self.machine.states()
    }

    pub(crate) fn is_routed(&self) -> bool {
        self.router.is_some()
    }

    /// Whether `Start` and `End` show the rest pose.
    #[inline(always)]
    fn resets_ends(&self) -> bool {
        self.machine.routing.is_some_and(|routing| routing.reset_ends)
    }

    /// The state that the machine is in, or is fading into.
    #[inline(always)]
    fn state(&self, instance: &InstanceView<'_, impl Words>, at: Address) -> u16 {
        instance.get(at, CURRENT).state ^ self.machine.initial
    }

    /// The [`state`](Self::state) of each lane of some tasks.
    #[inline(always)]
    fn current_states(
        &self,
        instance: &InstanceView<'_, impl Words>,
        tasks: &Tasks<'_>,
    ) -> PerLane<u16> {
        let initial = self.machine.initial;
        instance.lanes(tasks.at, CURRENT).map(tasks.lanes, move |current| current.state ^ initial)
    }

    /// Hands each lane's task to one `visit` of its state. For `Start` and `End`, another stands in.
    #[inline(never)]
    fn enter_states<'a>(
        &self,
        walk: &mut impl Walk<'a>,
        tasks: &Tasks<'_>,
        states: &PerLane<u16>,
        visit: u16,
    ) {
        for (state, lanes) in by_value(states, tasks.lanes) {
            let instance = walk.instance();
            if let Some(at) = self.visit(instance, tasks.at, state, visit.into()) {
                walk.enter(&Tasks { at, lanes, visit, ..*tasks });
            } else if visit == 0 {
                let (mut stand_ins, mut shown) = (*states, 0);
                for lane in each(lanes) {
                    instance.select(lane);
                    stand_ins[lane] = self.shown_state(instance, tasks.at).unwrap_or(state);
                    shown |= u64::from(instance.state(stand_ins[lane]).node.is_some()) << lane;
                }
                self.enter_states(walk, &tasks.among(shown), &stand_ins, 0);
            }
        }
    }

    /// Steps the states that have no part in the pose, with no weight.
    #[inline(never)]
    fn step_unseen(&self, stepper: &mut Stepper<'_, '_, '_>, tasks: &Tasks<'_>) {
        for state in self.states().map(|state| state as u16) {
            let (instance, mut lanes) = (&mut stepper.instance, 0);
            for lane in each(tasks.lanes) {
                instance.select(lane);
                let is_unseen = self.visited_states(instance, tasks.at).all(|it| it.0 != state);
                lanes |= u64::from(is_unseen) << lane;
            }
            if let Some(at) = self.visit(instance, tasks.at, state, 0) {
                stepper.enter(&Tasks { at, lanes, weights: &[0.0; BATCH], ..*tasks });
            }
        }
    }

    /// Sets the state, and the transition that fades it in from now.
    fn set_state(
        &self,
        instance: &mut InstanceMut<'_>,
        at: Address,
        state: u16,
        fade: Option<u16>,
    ) {
        let (state, fade) = (state ^ self.machine.initial, OptionalIndex::new(fade));
        instance.set(at, CURRENT, Current { state, fade, elapsed: 0 });
    }

    /// The address of a state's node. The current `visit` is 0, and those fading out count from 1.
    /// `Start` and `End` have none.
    #[inline(always)]
    pub(crate) fn visit(
        &self,
        instance: &InstanceView<'_, impl Words>,
        at: Address,
        state: u16,
        visit: u32,
    ) -> Option<Address> {
        let node = instance.state(state).node?;
        let offset = instance.layout(node).offset.unwrap_or(self.visits.offset(visit));
        Some(Address { node, word: at.word + offset })
    }

    /// The state whose pose the machine shows: the current one, or one that stands in for it.
    #[inline(always)]
    fn shown_state(&self, instance: &InstanceView<'_, impl Words>, at: Address) -> Option<u16> {
        let state = self.state(instance, at);
        match instance.state(state).node {
            Some(_) => Some(state),
            None if self.resets_ends() => None,
            None => self.router.as_ref()?.stand_in(instance, at, state),
        }
    }

    #[inline(always)]
    fn shown(&self, instance: &InstanceView<'_, impl Words>, at: Address) -> Option<Address> {
        self.visit(instance, at, self.shown_state(instance, at)?, 0)
    }

    /// The first of the `allowed` transitions that leaves `state` unprompted now. If `forced`, none waits.
    #[inline(always)]
    fn first_exit(
        &self,
        instance: &InstanceMut<'_>,
        task: &Task,
        state: u16,
        forced: bool,
        allowed: impl Fn(&Transition) -> bool,
        conditions: &mut ConditionCache,
    ) -> Option<u16> {
        let (lane, source) =
            (1 << (instance.slot % BATCH), self.visit(instance, task.at, state, 0));
        let [shared, own] =
            conditions.exits_worth_trying(instance, &self.machine, task.at.node, state);
        let mut first_of = |exits: &[u16], to_itself: bool| {
            exits.iter().copied().find(|&exit| {
                let transition = instance.transition(exit);
                (to_itself || transition.to != state)
                    && allowed(transition)
                    && conditions.meeting(instance, exit) & lane != 0
                    && (forced || wait_is_over(instance, task, transition, source))
            })
        };
        let (shared, own) = (first_of(shared, self.machine.self_transitions), first_of(own, true));
        shared.into_iter().chain(own).min()
    }

    /// The step of an ordered machine.
    #[inline(always)]
    fn take_first_exit(&self, instance: &mut InstanceMut<'_>, task: &Task, work: &mut Work<'_>) {
        let state = self.state(instance, task.at);
        if let Some(exit) = self.first_exit(instance, task, state, false, |_| true, work.conditions)
        {
            instance.consume_triggers(instance.transition(exit), work);
            self.take(instance, task.at, exit, ChangeCause::Auto, work);
        }
        if let Some(request) = self.machine.request.filter(|&it| instance.parameter(it) != 0.0) {
            work.answer(instance, request);
        }
    }

    /// Begins a transition.
    #[inline(never)]
    fn take(
        &self,
        instance: &mut InstanceMut<'_>,
        at: Address,
        index: u16,
        cause: ChangeCause,
        work: &mut Work<'_>,
    ) {
        let (transition, from) = (instance.transition(index), self.state(instance, at));
        work.record_transition(instance, [from, transition.to], Some(index), cause);
        let source = self.visit(instance, at, from, 0);
        let fades = match source {
            _ if transition.fade() > Time::ZERO => source.is_some() || self.resets_ends(),
            Some(source) => {
                transition.breaks_loop()
                    && instance.state(transition.to).node.is_some()
                    && instance.timing(source).has_seam()
            }
            None => false,
        };
        let fade = fades.then_some(index);
        let Some(destination) = self.visit(instance, at, transition.to, 0) else {
            if transition.to == self.machine.initial {
                return self.cut_to(instance, at, transition.to);
            }
            if fades && self.resets_ends() {
                self.fade_out_all(instance, at, transition.silences);
            }
            return self.set_state(instance, at, transition.to, fade);
        };

        let target = source
            .and_then(|source| SeekTarget::on_entry(transition.entry, || instance.timing(source)));
        let plays_once = work.phase_offset > 0.0
            && source.is_some_and(|it| instance.timing(it).mode == LoopMode::None);
        if fade.is_some() {
            self.fade_out_all(instance, at, transition.silences);
        }
        self.set_state(instance, at, transition.to, fade);
        match transition.entry {
            Entry::Resume => instance.seek(destination, SeekTarget::Unchanged),
            _ => instance.restart(destination),
        }
        match target {
            // A source that plays once has no offset of its own to pass on.
            Some(SeekTarget::Phase(phase)) if plays_once && instance.takes_offset(destination) => {
                instance.seek(destination, SeekTarget::Phase((phase + work.phase_offset).fract()));
            }
            Some(target) => instance.seek(destination, target),
            None => {}
        }
    }

    /// Puts the machine at the beginning of a state, with nothing fading.
    fn cut_to(&self, instance: &mut InstanceMut<'_>, at: Address, state: u16) {
        self.set_state(instance, at, state, None);
        if let Some(shown) = self.shown(instance, at) {
            instance.restart(shown);
        }
    }
}

/// Whether a transition's source has got as far as the transition waits for.
#[inline(always)]
fn wait_is_over(
    instance: &InstanceMut<'_>,
    task: &Task,
    transition: &Transition,
    source: Option<Address>,
) -> bool {
    match (transition.wait, source) {
        (Wait::Nothing, _) | (_, None) => true,
        (Wait::Phase(phase), Some(source)) => instance.has_reached(source, phase),
        (Wait::End { break_loop }, Some(source)) => {
            let timing = instance.timing(source);
            let remaining = timing.remaining(task.reversed, break_loop);
            remaining.is_some_and(|remaining| remaining <= transition.fade().units())
                || break_loop && timing.would_wrap(task.dt, task.reversed)
        }
    }
}

impl Branch for MachineNode {
    #[inline(always)]
    fn step(&self, stepper: &mut Stepper<'_, '_, '_>, tasks: &Tasks<'_>) {
        let (at, instance, mut resting) = (tasks.at, &mut stepper.instance, 0);
        let mut busy = self.router.as_ref().map_or(0, |it| it.busy(instance, at, tasks.lanes));
        if let Some(request) = self.machine.request {
            busy |= instance.filter_parameter(request, tasks.lanes, |request| request != 0.0);
        }
        for (state, lanes) in by_value(&self.current_states(instance, tasks), tasks.lanes) {
            busy |= stepper.conditions.may_leave(instance, &tasks.among(lanes), state);
        }
        self.drop_finished_fades(instance, tasks);
        if stepper.exits.is_some() {
            self.explain(stepper, tasks);
        }

        for lane in each(busy) {
            let ((instance, mut work), task) = (stepper.select(lane), tasks.of(lane));
            match &self.router {
                None => self.take_first_exit(instance, &task, &mut work),
                Some(router) => {
                    resting |=
                        u64::from(!self.follow_route(router, instance, &task, &mut work)) << lane;
                }
            }
        }
        self.advance_fades(&mut stepper.instance, &tasks.among(!resting));
        self.share(stepper, &tasks.among(!resting));
        if self.machine.sync {
            self.step_unseen(stepper, tasks);
        }
    }

    #[inline(always)]
    fn share<'a, W: Walk<'a>>(&self, walk: &mut W, tasks: &Tasks<'_>) {
        let states = self.current_states(walk.instance(), tasks);
        match self.fading(walk.instance(), tasks) {
            0 => self.enter_states(walk, tasks, &states, 0),
            // In a function of its own, its arrays take stack only where there is a fade.
            fading => vectorised(
                #[inline(always)]
                || self.share_fades(walk, tasks, &states, fading),
            ),
        }
    }
}

impl Node for MachineNode {
    fn leading_input(
        &self,
        instance: &InstanceView<'_, impl Words>,
        at: Address,
    ) -> Option<Address> {
        self.shown(instance, at)
    }

    fn timing<'a>(&'a self, instance: &InstanceView<'a, impl Words>, at: Address) -> Timing<'a> {
        let timing =
            self.shown(instance, at).map_or(Timing::NOWHERE, |shown| instance.timing(shown));
        let Some(Routing { end, nested, .. }) = self.machine.routing else { return timing };
        let current = self.state(instance, at);
        let state = instance.state(current);
        if current == end {
            let left = instance.get(at, CURRENT).fade_left(instance);
            Timing { end: End::After(left), rate: 1.0, ..timing }
        } else if nested
            && state.node.is_some()
            && state.edges.iter().all(|&it| instance.transition(it).from_any)
        {
            timing
        } else {
            Timing { end: End::Never, ..timing }
        }
    }

    fn is_running(&self, instance: &InstanceView<'_, impl Words>, at: Address) -> bool {
        let state = self.state(instance, at);
        self.router.as_ref().is_none_or(|it| state != it.routing.end && !it.is_halted(instance, at))
    }

    /// A machine may be set to keep its state, and then restarts only that.
    fn restart(&self, instance: &mut InstanceMut<'_>, at: Address) {
        let current = self.state(instance, at);
        self.drop_route(instance, at);
        if self.machine.sync {
            instance.inputs(at).for_each(|state| instance.restart(state));
        }
        if self.machine.keeps_state && instance.state(current).node.is_some() {
            return self.cut_to(instance, at, current);
        }
        self.set_state(instance, at, self.machine.initial, None);
        instance.zero_words(at.word + self.visits.first, self.visits.words);
        instance.inputs(at).for_each(|state| instance.restart(state));
    }

    /// A fade carries on, and so do the states that are fading out.
    fn seek(&self, instance: &mut InstanceMut<'_>, at: Address, target: SeekTarget) {
        if let Some(entrance) = self.machine.routing.and_then(|routing| routing.entrance)
            && self.state(instance, at) == self.machine.initial
            && !matches!(target, SeekTarget::Unchanged)
        {
            self.cut_to(instance, at, entrance);
        }
        if self.machine.sync {
            instance.inputs(at).for_each(|state| instance.seek(state, target));
        } else if let Some(shown) = self.shown(instance, at) {
            instance.seek(shown, target);
        }
    }

    fn live_inputs(&self, instance: &InstanceView<'_, impl Words>, at: Address) -> LiveInputs {
        let mut inputs = [None; _];
        for (state, visit) in self.visited_states(instance, at) {
            let has_visits = |input: &Address| instance.layout(input.node).offset.is_none();
            inputs[visit as usize] = self.visit(instance, at, state, visit).filter(has_visits);
        }
        LiveInputs::Visited(inputs)
    }

    fn write(&self, instance: &InstanceRef<'_>, at: Address, out: &mut Writer<'_>) {
        self.write_variables(instance, at, out);
    }

    fn read(
        &self,
        loader: &mut Loader<'_>,
        at: Address,
        input: &mut Reader<'_>,
        _visit: u8,
    ) -> Result<()> {
        self.read_with_states(loader, at, input)
    }
}

impl<'a, W: Words> InstanceView<'a, W> {
    /// A machine and its address, if the node is one.
    pub(crate) fn machine(&self, node: u16) -> Option<(&'a MachineNode, Address)> {
        Some((self.layout(node).node.as_machine()?, self.address(node)))
    }

    /// The state that a machine is in, or is fading into.
    pub(crate) fn current_state(&self, node: u16) -> Option<u16> {
        self.machine(node).map(|(machine, at)| machine.state(self, at))
    }
}

impl InstanceMut<'_> {
    /// Cuts to a state, and to the states around it. It works inwards, since entering a state
    /// restarts the machines in it.
    pub(crate) fn enter_state(&mut self, state: u16) {
        let node = self.compiled.machine_of[usize::from(state)];
        if let Some((outer, _)) = self.compiled.states_above(node).next()
            && !self.is_in_states_above(node)
        {
            self.enter_state(outer);
        }
        if let Some((machine, at)) = self.machine(node) {
            machine.drop_route(self, at);
            machine.cut_to(self, at, state);
            self.withdraw_inner_commands(node);
        }
    }
}
