//! Carrying memory from one version of a graph to another. Each node of the new one takes what the
//! node of the same path had, wherever in the tree that was.

use std::collections::HashMap;
use std::mem::discriminant;

use bytemuck::Zeroable;
use throng_formats::graphs::{self, Machine, Op, Transition};
use throng_formats::limits::MAX_FADING;

use super::walk::room_to_fade;
use crate::drive::graph::Graph;
use crate::drive::graph::cast::Cast;
use crate::drive::graph::fades::Outgoing;
use crate::drive::graph::machines::Header;
use crate::drive::graph::memory::{Actor, ActorMut, Maybe, Site, Words};
use crate::drive::graph::one_shots::{Shot, Stage};
use crate::drive::graph::placing::Target;
use crate::drive::graph::routes::{ORDERS, Orders, ROUTE, Route};
use crate::ids::Instance;
use crate::save::Losses;
use crate::time::{refit, share_out};

impl Cast {
    /// Gives these instances the parameters and the memory that they had in the `old` cast. Their
    /// roles have been read already.
    pub(crate) fn carry_from(
        &mut self,
        old: &Self,
        instances: impl Iterator<Item = Instance> + Clone,
        losses: &mut Losses,
    ) {
        let was_added = |new: &&Graph| old.graphs[..old.added].iter().any(|it| it.id() == new.id());
        self.added = self.graphs.iter().filter(was_added).count();
        // A parameter that is new has the default of the instance's own graph.
        for slot in instances.clone().map(Instance::slot) {
            if let Some(place) = self.role(slot).graph() {
                self.parameters.hand_over(slot, None, &self.graphs[place]);
            }
        }
        let mut matches = Vec::new();
        for new in &self.graphs {
            let before = old.graphs.iter().find(|before| before.id() == new.id());
            before.inspect(|&before| self.parameters.carry(new, (&old.parameters, before), losses));
            matches.push(before.map(|before| Matches::new(before.stored(), new.stored(), losses)));
        }
        for instance in instances {
            let (slot, place) = (instance.slot(), self.role(instance.slot()).graph());
            let matches = place.and_then(|place| matches[place].as_ref());
            let Some(mut new) = self.actor_mut(slot) else { continue };
            new.seed(instance.to_bits());
            let old = old.actor(slot).filter(|old| old.graph.id == new.graph.id);
            if let Some((old, matches)) = old.zip(matches) {
                Carrier { old, new, matches, losses }.carry_all();
            }
        }
    }
}

/// Which parts of two graphs are the same.
struct Matches {
    /// For each new node, the old one.
    nodes: Vec<Option<u16>>,
    /// For each old state, the new one.
    states: Vec<Option<u16>>,
}

impl Matches {
    fn new(old: &graphs::Graph, new: &graphs::Graph, losses: &mut Losses) -> Self {
        fn likeness(node: &graphs::Node) -> (&str, impl Eq + std::hash::Hash) {
            let is_leaf = matches!(node.op, Op::Clip(_) | Op::Cycle(_));
            (&node.path, (!is_leaf).then(|| discriminant(&node.op)))
        }
        let mut old_nodes: HashMap<_, _> =
            old.nodes.iter().map(likeness).zip(0..=u16::MAX).collect();
        let nodes = new.nodes.iter().map(|node| old_nodes.remove(&likeness(node))).collect();
        old_nodes.into_keys().for_each(|(path, _)| losses.add("node", path));

        let paths = new.states.iter().map(|state| &state.path);
        let new_states: HashMap<_, _> = paths.zip(0..=u16::MAX).collect();
        let states = old.states.iter().map(|state| new_states.get(&state.path).copied()).collect();
        Self { nodes, states }
    }
}

/// For each visit of a new machine, the one of the old machine that it goes on from.
type Visits = [u32; MAX_FADING + 1];

/// One instance on its way. Its new memory starts as zeros.
struct Carrier<'a> {
    old: Actor<'a, &'a [Words]>,
    new: ActorMut<'a>,
    matches: &'a Matches,
    losses: &'a mut Losses,
}

impl Carrier<'_> {
    fn carry_all(&mut self) {
        if self.old.program.random {
            self.new.seed(self.old.load(0));
        }
        self.carry(self.new.site_of(0), 0);
    }

    fn carry(&mut self, site: Site, visit: u32) {
        let old = self.matches.nodes[usize::from(site.node)];
        let old = old.and_then(|node| self.locate(node, visit));
        if let (Some(machine), Some(old)) = (self.new.machine(site.node), old) {
            return self.carry_machine(machine, site, old);
        }
        old.inspect(|&old| self.carry_node(site, old));
        self.new.parts(site).for_each(|(part, _)| self.carry(part, visit));
    }

    /// Where an old node's memory is, if it has any: in this `visit`, or else in another.
    fn locate(&self, node: u16, visit: u32) -> Option<Site> {
        let (old, home) = (&self.old, self.old.site_of(node));
        let Some((state, outer)) = old.program.states_above(node).next() else { return Some(home) };
        let (machine, site) = (old.machine(outer)?, old.site_of(outer));
        if old.place(old.state(state).node?).offset.is_some() {
            return Some(home);
        }
        let visits = old.visits(machine, site).filter(|found| found.0 == state);
        let (_, visit) = visits.min_by_key(|found| found.1 != visit)?;
        Some(Site { node, at: home.at + old.visit(site, state, visit)?.at - site.at })
    }

    fn carry_node(&mut self, site: Site, old: Site) {
        self.new.set_latched(site, self.old.latched(old));
        match self.new.op(site.node) {
            Op::Clip(_) | Op::Cycle(_) => self.carry_leaf(site, old),
            Op::Space(space) => {
                let [before, ..]: [Maybe; 4] = self.old.load(old.at + 1);
                let is_it = |&input: &u16| self.matches.nodes[usize::from(input)] == before.get();
                let nearest = before.get().and(space.inputs.iter().copied().find(is_it));
                self.new.store(site.at + 1, [Maybe::new(nearest); 4]);
            }
            Op::OneShot(node) => {
                let shot: Shot = self.old.load(old.at);
                if shot.stage != Stage::WAITING || node.auto_restart.is_some() {
                    self.new.store(site.at, shot);
                }
            }
            Op::TimeScale { .. } => self.new.store(site.at, self.old.load::<i64>(old.at)),
            Op::Mix(_) | Op::TimeSeek { .. } | Op::Machine(_) => {}
        }
    }

    fn carry_leaf(&mut self, site: Site, old: Site) {
        for (at, course) in self.new.heads(site) {
            let closest = self.old.heads(old).min_by_key(|(_, was)| was.mode != course.mode);
            let Some((old_at, was)) = closest else { return };
            let mut head = self.old.head(old_at);
            let outset = self.old.outset_at(old).map(|at| self.old.load(at));
            let outset = outset.unwrap_or(head.playhead.position(was));
            head.playhead = head.playhead.moved(was, course);
            self.new.set_head(site, (at, course), head);
            if let Some(at) = self.new.outset_at(site) {
                self.new.store(at, refit(outset, [was.length, course.length]));
            }
        }
    }

    fn carry_machine(&mut self, machine: &Machine, site: Site, old: Site) {
        let Some(was) = self.old.machine(old.node) else { return };
        let header: Header = self.old.load(old.at);
        let (state, mut visits) = (self.state_in(machine, header.state(was), "state"), [0; _]);
        if let Some(state) = state {
            self.new.store(site.at, Header::new(machine, state, None));
            if header.fade != Maybe::NONE {
                visits = self.carry_fade((machine, site), (was, old), state);
            }
        }
        if machine.routing.is_some() && was.routing.is_some() {
            self.carry_route((machine, site), (was, old), state);
        }

        for (part, visit) in self.new.parts(site) {
            if state.is_some() && self.matches.nodes[usize::from(part.node)].is_none() {
                self.keep_phase(part, (was, old), visits[visit as usize]);
            }
            self.carry(part, visits[visit as usize]);
        }
        if state.is_none() {
            self.new.cut_to(machine, site, machine.initial);
        }
    }

    /// For a state that now plays another kind of node.
    fn keep_phase(&mut self, part: Site, (was, old): (&Machine, Site), visit: u32) {
        let state = self.new.place(part.node).state;
        let is_it = |found: &(u16, u32)| self.matches.states[usize::from(found.0)] == state;
        let found = self.old.visits(was, old).filter(is_it).min_by_key(|found| found.1 != visit);
        if let Some(old) = found.and_then(|(state, visit)| self.old.visit(old, state, visit)) {
            self.new.put(part, Target::Phase(self.old.timing(old).phase));
        }
    }

    fn carry_fade(
        &mut self,
        (machine, site): (&Machine, Site),
        (was, old): (&Machine, Site),
        state: u16,
    ) -> Visits {
        let (mut visits, mut outgoing, mut count) = ([0; _], Outgoing::zeroed(), 0);
        for ((source, share), visit) in self.old.fading(was, old).zip(1..) {
            let source = self.state_in(machine, source, "state");
            if let Some(source) = source.filter(|_| count < room_to_fade(machine)) {
                (outgoing.states[count], outgoing.shares[count]) = (source, share);
                count += 1;
                visits[count] = visit;
            }
        }
        if count < self.old.fading(was, old).count() {
            share_out(&mut outgoing.shares);
        }

        let header: Header = self.old.load(old.at);
        let Some(taken) = header.fade.get().map(|fade| self.old.transition(fade)) else {
            return visits;
        };
        let Some(fade) = self.fade_like(taken, state, outgoing.states[..count].last()) else {
            self.losses.add("transition to", &self.new.state(state).path);
            return visits;
        };
        if count > 0 || self.new.state(state).node.is_none() {
            let lengths = [taken.duration.units(), self.new.transition(fade).duration.units()];
            let elapsed = refit(header.elapsed.into(), lengths) as u32;
            self.new.set_fade(machine, site, (fade, elapsed), outgoing);
        }
        visits
    }

    /// Transitions have no names. Of those that fade to a state, this is the most like the old one.
    fn fade_like(&self, old: &Transition, to: u16, from: Option<&u16>) -> Option<u16> {
        let all = self.new.graph.transitions.iter().zip(0..=u16::MAX);
        let fades = all.filter(|(new, _)| new.to == to && new.fade().units() > 0);
        let unlikeness = |&(new, index): &(&Transition, u16)| {
            let source = from.map(|&from| self.new.state(from));
            let leaves =
                source.is_some_and(|it| it.exits.contains(&index) || it.ways.contains(&index));
            let is_same =
                (new.duration, &new.curve, new.entry) == (old.duration, &old.curve, old.entry);
            (!is_same, new.description != old.description, !leaves)
        };
        fades.min_by_key(unlikeness).map(|(_, index)| index)
    }

    fn carry_route(
        &mut self,
        (machine, site): (&Machine, Site),
        (was, old): (&Machine, Site),
        state: Option<u16>,
    ) {
        let (mut route, mut orders): (Route, Orders) =
            (self.old.load(old.at + ROUTE), self.old.load(old.at + ORDERS));
        let from = self.old.load::<Header>(old.at).state(was);
        let cheapest = route.goal.get().and_then(|goal| self.old.cheapest_hop(was, from, goal));
        for goal in [&mut route.goal, &mut orders.start, &mut orders.travel] {
            *goal =
                Maybe::new(goal.get().and_then(|goal| self.state_in(machine, goal, "route to")));
        }
        self.new.store(site.at + ORDERS, orders);
        let Some(state) = state else { return };

        let hop = route.goal.get().and_then(|goal| {
            let hop = match route.hop.get() == cheapest {
                true => self.new.cheapest_hop(machine, state, goal),
                false => None,
            };
            let hop = hop.or(self.new.first_hop(machine, state, goal));
            hop.is_none().then(|| self.losses.add("route to", &self.new.state(goal).path));
            hop
        });
        let last = route.last.get().and_then(|last| self.found_in(machine, last));
        let [goal, hop, last] = [hop.and(route.goal.get()), hop, last].map(Maybe::new);
        self.new.store(site.at + ROUTE, Route { goal, hop, last, ..route });
    }

    /// An old state, if a new machine has it.
    fn found_in(&self, machine: &Machine, old: u16) -> Option<u16> {
        self.matches.states[usize::from(old)].filter(|&new| {
            machine.states().contains(&new.into())
                && self.new.state(new).node.is_some() == self.old.state(old).node.is_some()
        })
    }

    /// Likewise, and otherwise it is a loss of this `kind`.
    fn state_in(&mut self, machine: &Machine, old: u16, kind: &'static str) -> Option<u16> {
        let found = self.found_in(machine, old);
        found.is_none().then(|| self.losses.add(kind, &self.old.state(old).path));
        found
    }
}
