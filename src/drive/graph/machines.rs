//! State machines: choosing a transition, and entering its state.

use bytemuck::{Pod, Zeroable};
use throng_formats::Time;
use throng_formats::graphs::{Entry, Machine, Op, Transition, Wait};

use super::memory::{Actor, ActorMut, Batch, Maybe, Site};
use super::placing::Target;
use super::tasks::{Flags, Task};
use super::waves::Work;
use crate::plan::{ChangeCause, TransitionRecord};

/// A machine's first word.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Header {
    /// Its exclusive or with the initial state, so that zero is that.
    state: u16,
    /// The transition that is fading in, until the step after its fade ends.
    pub(super) fade: Maybe,
    pub(super) elapsed: u32,
}

impl Header {
    pub(super) fn new(machine: &Machine, state: u16, fade: Option<u16>) -> Self {
        Self { state: state ^ machine.initial, fade: Maybe::new(fade), elapsed: 0 }
    }

    #[inline(always)]
    pub(super) fn state(self, machine: &Machine) -> u16 {
        self.state ^ machine.initial
    }
}

impl<'a, W: Batch> Actor<'a, W> {
    #[inline(always)]
    pub(super) fn machine(&self, node: u16) -> Option<&'a Machine> {
        if let Op::Machine(machine) = self.op(node) { Some(machine) } else { None }
    }

    /// The state that a machine is in, or is fading into.
    pub(crate) fn current_state(&self, node: u16) -> Option<u16> {
        Some(self.load::<Header>(self.site_of(node).at).state(self.machine(node)?))
    }

    /// Where a state plays. The current `visit` is 0, and those fading out count from 1.
    #[inline(always)]
    pub(super) fn visit(&self, machine: Site, state: u16, visit: u32) -> Option<Site> {
        let (node, place) = (self.state(state).node?, self.place(machine.node));
        let offset = self.place(node).offset.unwrap_or(place.own_words + visit * place.visit_words);
        Some(Site { node, at: machine.at + offset })
    }

    /// The visit that a machine shows. At `Start` that is the one it is bound to go to, if it is
    /// bound to, and at `End` the one that it came from.
    #[inline(always)]
    pub(super) fn shown(&self, machine: &Machine, site: Site) -> Option<Site> {
        let state = self.load::<Header>(site.at).state(machine);
        self.visit(site, state, 0)
            .or_else(|| self.visit(site, self.stand_in(machine, site, state)?, 0))
    }

    /// Whether a transition's source has got as far as it waits for.
    #[inline(always)]
    pub(super) fn is_ready(
        &self,
        transition: &Transition,
        source: Option<Site>,
        task: &Task,
    ) -> bool {
        match (transition.wait, source) {
            (Wait::Nothing, _) | (_, None) => true,
            (Wait::Phase(phase), Some(source)) => self.has_reached(source, phase),
            (Wait::End { break_loop }, Some(source)) => {
                let remaining = self.timing(source).remaining(task.is(Flags::REVERSED), break_loop);
                remaining.is_some_and(|remaining| remaining <= transition.fade().units())
            }
        }
    }

    /// The first transition that leaves `state` unprompted now. If `forced`, none waits.
    #[inline(always)]
    pub(super) fn first_exit(
        &self,
        machine: &Machine,
        task: &Task,
        state: u16,
        forced: bool,
        work: &mut Work<'_>,
    ) -> Option<u16> {
        if !(forced || self.may_leave(task, state, work.alerts)) {
            return None;
        }
        let first_of = |exits: &[u16], to_itself: bool| {
            exits.iter().copied().find(|&exit| {
                let transition = self.transition(exit);
                (to_itself || transition.to != state)
                    && self.meets(transition)
                    && (forced || self.is_ready(transition, self.visit(task.site, state, 0), task))
            })
        };
        let [shared, own] = self.exits_worth_trying(machine, task.site.node, state, work.alerts);
        let (shared, own) = (first_of(shared, machine.self_transitions), first_of(own, true));
        shared.into_iter().chain(own).min()
    }

    pub(super) fn log(
        &self,
        [from, to]: [u16; 2],
        transition: Option<u16>,
        cause: ChangeCause,
        work: &mut Work<'_>,
    ) {
        let (slot, graph, number) =
            (self.slot as u32, self.graph_index, work.notes.hops.len() as u32);
        work.notes.hops.push(TransitionRecord { slot, graph, from, to, transition, cause, number });
    }
}

impl ActorMut<'_> {
    #[inline(never)]
    pub(super) fn run_machine(&mut self, machine: &Machine, mut task: Task, work: &mut Work<'_>) {
        if !task.is(Flags::HELD) {
            let header = self.settle(task.site);
            if let Some(routing) = &machine.routing {
                let held = self.steer(machine, routing, &task, work);
                task = task.flagged(Flags::HELD, held);
            } else {
                self.take_first_exit(machine, &task, header.state(machine), work);
            }
        }
        self.share_among_visits(machine, task, work);
    }

    #[inline(always)]
    fn take_first_exit(&mut self, machine: &Machine, task: &Task, state: u16, work: &mut Work<'_>) {
        if let Some(exit) = self.first_exit(machine, task, state, false, work) {
            self.spend_triggers(self.transition(exit), work);
            self.take(machine, task.site, exit, ChangeCause::Auto, work);
        }
        if let Some(request) = machine.request
            && self.is_set(request)
        {
            self.spend(request, work);
        }
    }

    /// Begins a transition.
    #[inline(never)]
    pub(super) fn take(
        &mut self,
        machine: &Machine,
        site: Site,
        index: u16,
        cause: ChangeCause,
        work: &mut Work<'_>,
    ) {
        let (transition, from) =
            (self.transition(index), self.load::<Header>(site.at).state(machine));
        self.log([from, transition.to], Some(index), cause, work);
        let source = self.visit(site, from, 0);
        let fade = (source.is_some() && transition.fade() > Time::ZERO).then_some(index);
        let Some(destination) = self.visit(site, transition.to, 0) else {
            if transition.to == machine.initial {
                return self.cut_to(machine, site, transition.to);
            }
            return self.store(site.at, Header::new(machine, transition.to, fade));
        };

        let target = source.and_then(|source| self.target_of(transition.entry, source));
        if fade.is_some() {
            self.fade_out_all(machine, site);
        }
        self.store(site.at, Header::new(machine, transition.to, fade));
        if transition.entry == Entry::Resume {
            self.put(destination, Target::AsItWas);
        } else {
            self.restart(destination);
        }
        if let Some(target) = target {
            self.put(destination, target);
        }
    }

    /// Puts a machine at the beginning of a state, with nothing fading.
    pub(super) fn cut_to(&mut self, machine: &Machine, site: Site, state: u16) {
        self.store(site.at, Header::new(machine, state, None));
        if let Some(shown) = self.shown(machine, site) {
            self.restart(shown);
        }
    }
}
