//! Routed machines: the game's orders, and the hops that a step makes of them.

use bytemuck::{Pod, Zeroable};
use throng_formats::graphs::{Machine, Routing};

use super::machines::Header;
use super::memory::{Actor, ActorMut, Batch, Maybe, Site, words_of};
use super::tasks::Task;
use super::waves::Work;
use crate::error::{Error, Result};
use crate::plan::ChangeCause;

/// These follow a machine's header.
pub(super) const WORDS: u32 = words_of::<Route>() + words_of::<Orders>();
pub(super) const ROUTE: u32 = 1;
pub(super) const ORDERS: u32 = ROUTE + words_of::<Route>();

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Route {
    /// The state that it is travelling to, and the next transition on the way.
    pub(super) goal: Maybe,
    pub(super) hop: Maybe,
    /// The last state with a pose that it left.
    pub(super) last: Maybe,
    pub(super) halted: u8,
    /// Whether the coming hop is not to wait for the end of its source.
    pub(super) forced: u8,
}

/// What the game has asked for. It waits until the machine next runs, and outlasts a restart, but
/// not an outer machine's being sent elsewhere.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Orders {
    pub(super) start: Maybe,
    pub(super) travel: Maybe,
    pub(super) may_teleport: u8,
    pub(super) next: u8,
    pub(super) halt: u8,
    /// Whether the travel only leads to a machine further in, and so need not leave its state.
    pub(super) in_passing: u8,
}

/// Something that a game asks of a routed machine.
#[derive(Clone, Copy)]
pub(crate) enum Order {
    Start(u16),
    Travel { to: u16, may_teleport: bool },
    Next { machine: u16 },
    Halt { machine: u16 },
}

impl<W: Batch> Actor<'_, W> {
    /// The state whose pose stands in for `Start` or `End`.
    #[cold]
    pub(super) fn stand_in(&self, machine: &Machine, site: Site, state: u16) -> Option<u16> {
        let routing = machine.routing?;
        if state == routing.end {
            self.load::<Route>(site.at + ROUTE).last.get()
        } else {
            routing.entrance
        }
    }

    /// Whether a machine has orders to read or a route to follow, or is halted.
    #[inline]
    pub(super) fn is_steered(&self, site: Site) -> bool {
        let route = Route { last: Maybe::NONE, ..self.load(site.at + ROUTE) };
        bytemuck::cast::<_, u64>(route) | self.load::<u64>(site.at + ORDERS) != 0
    }

    pub(super) fn is_halted(&self, site: Site) -> bool {
        self.load::<Route>(site.at + ROUTE).halted != 0
    }

    /// The first hop of a travel: a direct transition, or else the cheapest route's.
    pub(super) fn first_hop(&self, machine: &Machine, from: u16, to: u16) -> Option<u16> {
        let ways = &self.state(from).ways;
        let direct = ways.iter().copied().find(|&way| self.transition(way).to == to);
        direct.or(self.cheapest_hop(machine, from, to))
    }

    pub(super) fn cheapest_hop(&self, machine: &Machine, from: u16, to: u16) -> Option<u16> {
        self.state(from).routes[usize::from(to - machine.first_state)]
    }

    /// The state that a machine will travel from, when it next reads its orders.
    fn departure(&self, machine: &Machine, routing: &Routing, site: Site) -> u16 {
        let mut above = self.program.states_above(site.node);
        let runs = above.all(|(state, outer)| self.current_state(outer) == Some(state));
        let current = self.load::<Header>(site.at).state(machine);
        let kept = Some(current).filter(|_| runs || machine.keeps_state);
        let from = self.load::<Orders>(site.at + ORDERS).start.get().or(kept);
        from.filter(|&from| from != routing.end).unwrap_or(machine.initial)
    }

    /// The state of a `group`, which is entered at `entrance`, that a travel to it can stay in.
    pub(crate) fn state_within(&self, group: usize, entrance: u16) -> Option<u16> {
        let node = self.program.machines[usize::from(entrance)];
        let machine = self.machine(node).filter(|machine| !machine.self_transitions)?;
        let from = self.departure(machine, &machine.routing?, self.site_of(node));
        let (path, _) = self.graph.groups.get(group)?;
        self.state(from).path.strip_prefix(path.as_str())?.starts_with('/').then_some(from)
    }

    fn check_route(&self, node: u16, to: u16) -> Result<()> {
        let Some(machine @ Machine { routing: Some(routing), .. }) = self.machine(node) else {
            return Ok(());
        };
        let from = self.departure(machine, routing, self.site_of(node));
        if from == to
            || self.current_state(node) == Some(to)
            || self.first_hop(machine, from, to).is_some()
        {
            return Ok(());
        }
        let [from, to] = [from, to].map(|state| self.state(state).path.clone());
        Err(Error::NoRoute { from, to })
    }
}

impl ActorMut<'_> {
    /// An order for a state of an inner machine is also one for the machines around it.
    pub(crate) fn order(&mut self, order: Order) -> Result<()> {
        let (node, state) = match order {
            Order::Start(state) | Order::Travel { to: state, .. } => {
                (self.program.machines[usize::from(state)], Some(state))
            }
            Order::Next { machine } | Order::Halt { machine } => (machine, None),
        };
        if self.machine(node).is_none_or(|machine| machine.routing.is_none()) {
            return Err(Error::Mismatch(
                "only a routed machine takes orders; others follow their parameters",
            ));
        }
        let outer = self.program.states_above(node).filter(|_| state.is_some());
        let all = [(state.unwrap_or(0), node)].into_iter().chain(outer);
        if let Order::Travel { may_teleport: false, .. } = order {
            all.clone().try_for_each(|(state, machine)| self.check_route(machine, state))?;
        }

        for (state, machine) in all {
            if self.machine(machine).is_none_or(|machine| machine.routing.is_none()) {
                continue;
            }
            let (at, in_passing) = (self.site_of(machine).at + ORDERS, machine != node);
            let (old, none): (Orders, _) = (self.load(at), Orders::zeroed());
            let is_there = in_passing && self.current_state(machine) == Some(state);
            let travel = |may_teleport: bool| Orders {
                travel: Maybe::new(Some(state)),
                may_teleport: may_teleport.into(),
                in_passing: in_passing.into(),
                ..none
            };
            let new = match order {
                Order::Start(_) if is_there => travel(true),
                Order::Start(_) => Orders { start: Maybe::new(Some(state)), ..none },
                Order::Travel { may_teleport, .. } => {
                    Orders { start: old.start, ..travel(may_teleport) }
                }
                Order::Next { .. } => Orders { next: 1, ..old },
                Order::Halt { .. } => Orders { halt: 1, start: old.start, ..none },
            };
            self.store(at, new);
            if !matches!(order, Order::Next { .. }) {
                self.withdraw_inner_orders(machine);
            }
        }
        Ok(())
    }

    /// Takes back the starts and travels that wait in states which a machine is neither in nor
    /// ordered to. They would otherwise be carried out whenever it next happened to go there.
    pub(super) fn withdraw_inner_orders(&mut self, outer: u16) {
        if self.machine(outer).is_none_or(|machine| machine.routing.is_none()) {
            return;
        }
        let Orders { start, travel, .. } = self.load(self.site_of(outer).at + ORDERS);
        let (program, kept) =
            (self.program, [start.get().or(self.current_state(outer)), travel.get()]);
        let is_forsaken = |(state, machine)| machine == outer && !kept.contains(&Some(state));
        for &inner in &program.inner_routed {
            if program.states_above(inner).any(is_forsaken) {
                let at = self.site_of(inner).at + ORDERS;
                let Orders { next, halt, .. } = self.load(at);
                self.store(at, Orders { next, halt, ..Orders::zeroed() });
            }
        }
    }

    /// Forgets where a machine was going, but not its orders.
    pub(super) fn drop_route(&mut self, machine: &Machine, site: Site) {
        if machine.routing.is_some() {
            self.store(site.at + ROUTE, Route::zeroed());
        }
    }

    /// Makes this step's hops. Returns whether the machine is at a standstill.
    #[inline]
    pub(super) fn steer(
        &mut self,
        machine: &Machine,
        routing: &Routing,
        task: &Task,
        work: &mut Work<'_>,
    ) -> bool {
        let site = task.site;
        let mut route: Route = self.load(site.at + ROUTE);
        if self.load::<u64>(site.at + ORDERS) != 0 {
            self.read_orders(machine, routing, site, &mut route, work);
        }
        if route.halted == 0 {
            self.hop(machine, task, &mut route, work);
        }
        self.store(site.at + ROUTE, route);

        let header: Header = self.load(site.at);
        let state = header.state(machine);
        route.halted != 0 || self.state(state).node.is_none() && header.fade == Maybe::NONE
    }

    #[cold]
    fn read_orders(
        &mut self,
        machine: &Machine,
        routing: &Routing,
        site: Site,
        route: &mut Route,
        work: &mut Work<'_>,
    ) {
        let orders: Orders = self.load(site.at + ORDERS);
        self.store(site.at + ORDERS, Orders::zeroed());
        if let Some(to) = orders.start.get() {
            self.jump(machine, site, to, ChangeCause::Start, route, work);
        }
        if let Some(to) = orders.travel.get() {
            let current = self.load::<Header>(site.at).state(machine);
            let from = if current == routing.end { machine.initial } else { current };
            let stays = current == to && (!machine.self_transitions || orders.in_passing != 0);
            let hop = self.first_hop(machine, from, to).filter(|_| !stays);
            // A travel that fails leaves the machine on its old route, or halted.
            if hop.is_some() || stays {
                let (goal, hop) = (Maybe::new(hop.and(Some(to))), Maybe::new(hop));
                *route = Route { goal, hop, last: route.last, ..Route::zeroed() };
            }
            match hop {
                Some(_) if from != current => self.cut_to(machine, site, from),
                None if stays => {}
                None if from == to => {
                    self.jump(machine, site, to, ChangeCause::Travel, route, work)
                }
                None if orders.may_teleport != 0 => {
                    self.jump(machine, site, to, ChangeCause::Teleport, route, work)
                }
                None => self.log([current, to], None, ChangeCause::Stalled, work),
                Some(_) => {}
            }
        }
        route.forced |= orders.next;
        if orders.halt != 0 {
            *route = Route { halted: 1, last: route.last, ..Route::zeroed() };
        }
    }

    fn jump(
        &mut self,
        machine: &Machine,
        site: Site,
        to: u16,
        cause: ChangeCause,
        route: &mut Route,
        work: &mut Work<'_>,
    ) {
        let from = self.load::<Header>(site.at).state(machine);
        self.log([from, to], None, cause, work);
        self.drop_route(machine, site);
        self.cut_to(machine, site, to);
        let last = match self.state(from).node {
            Some(_) => Maybe::new(Some(from)),
            None if from == to => route.last,
            None => Maybe::NONE,
        };
        *route = Route { last, ..Route::zeroed() };
    }

    /// Takes transitions until one has a fade, or none is due.
    #[inline]
    fn hop(&mut self, machine: &Machine, task: &Task, route: &mut Route, work: &mut Work<'_>) {
        let first_hop = work.notes.hops.len();
        loop {
            let header: Header = self.load(task.site.at);
            if header.fade != Maybe::NONE {
                return;
            }
            let (state, forced) = (header.state(machine), std::mem::take(&mut route.forced) != 0);
            let source = self.visit(task.site, state, 0);
            let (due, cause) = match route.hop.get() {
                Some(hop) => (
                    Some(hop)
                        .filter(|&hop| forced || self.is_ready(self.transition(hop), source, task)),
                    ChangeCause::Travel,
                ),
                None => (self.first_exit(machine, task, state, forced, work), ChangeCause::Auto),
            };
            let Some(index) = due else { return };

            let (transition, made) = (self.transition(index), &work.notes.hops[first_hop..]);
            if made.iter().any(|hop| [hop.from, hop.to].contains(&transition.to)) {
                return self.log([state, transition.to], Some(index), ChangeCause::Stalled, work);
            }
            let spent = cause == ChangeCause::Auto && self.spend_triggers(transition, work);
            self.take(
                machine,
                task.site,
                index,
                if forced { ChangeCause::Next } else { cause },
                work,
            );

            let goal = route.goal.get().filter(|&goal| goal != transition.to);
            let hop = goal.and_then(|goal| self.cheapest_hop(machine, transition.to, goal));
            (route.goal, route.hop) = (Maybe::new(goal), Maybe::new(hop));
            route.last = Maybe::new(source.and(Some(state)));
            if spent {
                return;
            }
        }
    }
}
