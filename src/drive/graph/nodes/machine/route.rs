//! Routed machines: the transitions that a step makes of the game's commands.

use bytemuck::{Pod, Zeroable};
use throng_formats::graphs::{Routing, Transition};

use super::{CURRENT, MachineNode, wait_is_over};
use crate::drive::graph::compile::NodeBuilder;
use crate::drive::graph::instance_view::{InstanceMut, InstanceView};
use crate::drive::graph::memory::{Address, Var, Words};
use crate::drive::graph::tasks::Task;
use crate::drive::graph::walk::Work;

use crate::ids::OptionalIndex;
use crate::plan::ChangeCause;

/// What a routed machine has that an ordered one lacks.
pub(crate) struct Router {
    pub(super) routing: Routing,
    pub(super) route: Var<Route>,
    pub(super) pending: Var<PendingCommands>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Route {
    /// The state that the machine is travelling to, and the next transition on the way.
    pub(super) goal: OptionalIndex,
    pub(super) hop: OptionalIndex,
    /// The last state with a pose that the machine left.
    pub(super) last: OptionalIndex,
    pub(super) halted: u8,
    /// Whether the coming hop is not to wait for the end of its source.
    pub(super) forced: u8,
}

/// What the game has asked for. It waits until the machine next runs, and outlasts a restart, but
/// not an outer machine's being sent elsewhere.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PendingCommands {
    pub(super) start: OptionalIndex,
    pub(super) travel: OptionalIndex,
    pub(super) may_teleport: u8,
    pub(super) skip_wait: u8,
    pub(super) halt: u8,
    /// Whether the travel only leads to a machine further in, and so need not leave its state.
    pub(super) in_passing: u8,
}

#[inline(always)]
fn is_zero(value: impl Pod) -> bool {
    bytemuck::cast::<_, u64>(value) == 0
}

impl Router {
    pub(super) fn new(routing: Routing, builder: &mut NodeBuilder<'_>) -> Self {
        Self { routing, route: builder.var(), pending: builder.var() }
    }

    /// The state whose pose shows at `End`, which is the last, or at `Start`, which is the one
    /// that the machine is bound to enter.
    #[cold]
    pub(super) fn stand_in(
        &self,
        instance: &InstanceView<'_, impl Words>,
        at: Address,
        state: u16,
    ) -> Option<u16> {
        if state == self.routing.end {
            instance.get(at, self.route).last.get()
        } else {
            self.routing.entrance
        }
    }

    /// Those of some `lanes` that have commands to read or a route to follow, or are halted.
    #[inline(always)]
    pub(super) fn busy(
        &self,
        instance: &InstanceView<'_, impl Words>,
        at: Address,
        lanes: u64,
    ) -> u64 {
        instance
            .lanes(at, self.route)
            .filter(lanes, |it| !is_zero(Route { last: OptionalIndex::NONE, ..it }))
            | instance.lanes(at, self.pending).filter(lanes, |pending| !is_zero(pending))
    }

    pub(super) fn is_halted(&self, instance: &InstanceView<'_, impl Words>, at: Address) -> bool {
        instance.get(at, self.route).halted != 0
    }
}

impl MachineNode {
    /// The first hop of a travel: a direct transition, or else the cheapest route's.
    pub(super) fn first_hop(
        &self,
        instance: &InstanceView<'_, impl Words>,
        from: u16,
        to: u16,
    ) -> Option<u16> {
        let mut edges = instance.state(from).edges.iter().copied();
        edges
            .find(|&edge| instance.transition(edge).to == to)
            .or(self.cheapest_hop(instance, from, to))
    }

    pub(super) fn cheapest_hop(
        &self,
        instance: &InstanceView<'_, impl Words>,
        from: u16,
        to: u16,
    ) -> Option<u16> {
        instance.state(from).routes[usize::from(to - self.machine.first_state)]
    }

    /// The state that a routed machine will travel from, when it next reads its commands.
    pub(super) fn departure(
        &self,
        instance: &InstanceView<'_, impl Words>,
        at: Address,
    ) -> Option<u16> {
        let router = self.router.as_ref()?;
        let keeps_state = self.machine.keeps_state || instance.is_in_states_above(at.node);
        let kept = keeps_state.then(|| self.state(instance, at));
        let from = instance.get(at, router.pending).start.get().or(kept);
        Some(from.filter(|&from| from != router.routing.end).unwrap_or(self.machine.initial))
    }

    /// Forgets where the machine was going, but not its commands.
    pub(super) fn drop_route(&self, instance: &mut InstanceMut<'_>, at: Address) {
        if let Some(router) = &self.router {
            instance.set(at, router.route, Route::zeroed());
        }
    }

    /// Makes this step's transitions. Returns whether the machine then plays, which it does not if
    /// it is halted, or rests at `Start` or `End`.
    #[inline]
    pub(super) fn follow_route(
        &self,
        router: &Router,
        instance: &mut InstanceMut<'_>,
        task: &Task,
        work: &mut Work<'_>,
    ) -> bool {
        let (at, mut route) = (task.at, self.read_commands(router, instance, task.at, work));
        if route.halted == 0 {
            self.take_hops(instance, task, &mut route, work);
        }
        instance.set(at, router.route, route);
        let has_pose = instance.state(self.state(instance, at)).node.is_some();
        route.halted == 0 && (has_pose || instance.get(at, CURRENT).fade != OptionalIndex::NONE)
    }

    /// The machine's route, once any pending commands have been carried out.
    #[inline]
    pub(super) fn read_commands(
        &self,
        router: &Router,
        instance: &mut InstanceMut<'_>,
        at: Address,
        work: &mut Work<'_>,
    ) -> Route {
        let mut route = instance.get(at, router.route);
        if !is_zero(instance.get(at, router.pending)) {
            self.obey(router, instance, at, &mut route, work);
        }
        route
    }

    /// Carries out the pending commands.
    #[cold]
    fn obey(
        &self,
        router: &Router,
        instance: &mut InstanceMut<'_>,
        at: Address,
        route: &mut Route,
        work: &mut Work<'_>,
    ) {
        let pending = instance.get(at, router.pending);
        instance.set(at, router.pending, PendingCommands::zeroed());
        if let Some(to) = pending.start.get() {
            self.jump(instance, at, to, ChangeCause::Start, route, work);
        }
        if let Some(to) = pending.travel.get() {
            let current = self.state(instance, at);
            let from = if current == router.routing.end { self.machine.initial } else { current };
            let stays =
                current == to && (!self.machine.self_transitions || pending.in_passing != 0);
            let hop = self.first_hop(instance, from, to).filter(|_| !stays);
            // A travel that fails leaves the machine on its old route, or halted.
            if hop.is_some() || stays {
                let [goal, hop] = [hop.and(Some(to)), hop].map(OptionalIndex::new);
                *route = Route { goal, hop, last: route.last, ..Route::zeroed() };
            }
            match hop {
                Some(_) if from != current => self.cut_to(instance, at, from),
                Some(_) => {}
                None if stays => {}
                None if from == to => self.jump(instance, at, to, ChangeCause::Travel, route, work),
                None if pending.may_teleport != 0 => {
                    self.jump(instance, at, to, ChangeCause::Teleport, route, work)
                }
                None => work.record_transition(instance, [current, to], None, ChangeCause::Stalled),
            }
        }
        route.forced |= pending.skip_wait;
        if pending.halt != 0 {
            *route = Route { halted: 1, last: route.last, ..Route::zeroed() };
        }
    }

    /// Goes to a state by no transition.
    fn jump(
        &self,
        instance: &mut InstanceMut<'_>,
        at: Address,
        to: u16,
        cause: ChangeCause,
        route: &mut Route,
        work: &mut Work<'_>,
    ) {
        let from = self.state(instance, at);
        work.record_transition(instance, [from, to], None, cause);
        self.drop_route(instance, at);
        self.cut_to(instance, at, to);
        let last = match instance.state(from).node {
            Some(_) => OptionalIndex::new(Some(from)),
            None if from == to => route.last,
            None => OptionalIndex::NONE,
        };
        *route = Route { last, ..Route::zeroed() };
    }

    /// Takes transitions until one has a fade or uses a trigger, or none is due. During a fade, only one
    /// that interrupts can be.
    #[inline]
    fn take_hops(
        &self,
        instance: &mut InstanceMut<'_>,
        task: &Task,
        route: &mut Route,
        work: &mut Work<'_>,
    ) {
        let earlier = work.notes.transitions.len();
        let is_fading =
            |instance: &InstanceMut<'_>| instance.get(task.at, CURRENT).fade != OptionalIndex::NONE;
        loop {
            let was_fading = is_fading(instance);
            if was_fading && !self.has_interrupts {
                return;
            }
            let (state, forced) = (
                self.state(instance, task.at),
                !was_fading && std::mem::take(&mut route.forced) != 0,
            );
            let (source, hop) = (self.visit(instance, task.at, state, 0), route.hop.get());
            let may_begin = |transition: &Transition| !was_fading || transition.interrupts;
            let is_due = |&hop: &u16| {
                let transition = instance.transition(hop);
                may_begin(transition)
                    && (forced || wait_is_over(instance, task, transition, source))
            };
            // A route overrides every exit but those from any state.
            let allowed = |it: &Transition| may_begin(it) && (hop.is_none() || it.from_any);
            let exit = if hop.is_none() || self.has_any_state {
                self.first_exit(
                    instance,
                    task,
                    state,
                    forced && hop.is_none(),
                    allowed,
                    work.conditions,
                )
            } else {
                None
            };
            let Some(index) = exit.or_else(|| hop.filter(is_due)) else { return };
            let cause = if exit.is_some() { ChangeCause::Auto } else { ChangeCause::Travel };
            let (transition, made) =
                (instance.transition(index), &work.notes.transitions[earlier..]);
            if made.iter().any(|made| [made.from, made.to].contains(&transition.to)) {
                return work.record_transition(
                    instance,
                    [state, transition.to],
                    Some(index),
                    ChangeCause::Stalled,
                );
            }

            let used_trigger =
                cause == ChangeCause::Auto && instance.consume_triggers(transition, work);
            self.take(
                instance,
                task.at,
                index,
                if forced && (hop.is_none() || exit.is_none()) { ChangeCause::Next } else { cause },
                work,
            );
            let goal = route.goal.get().filter(|&goal| goal != transition.to && exit.is_none());
            let hop = goal.and_then(|goal| self.cheapest_hop(instance, transition.to, goal));
            [route.goal, route.hop, route.last] =
                [goal, hop, source.and(Some(state))].map(OptionalIndex::new);
            if transition.from_any && exit.is_some() {
                route.forced = 0;
            }
            if used_trigger || is_fading(instance) {
                return;
            }
        }
    }
}
