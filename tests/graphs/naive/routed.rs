//! Routed machines.

use serde_json::Value;
use throng::ChangeCause;

use super::mixer::{Crossing, Entry, Mixer, State, left_to_the_mixer};
use super::routes::{self, Way};
use super::{Context, Heading, Node, Place, Played, Reader, Timing, Tree};

/// What the game has asked for since the machine last ran.
#[derive(Clone, Default)]
struct Orders {
    halt: bool,
    start: Option<usize>,
    travel: Option<usize>,
    may_teleport: bool,
    /// Whether the travel is only on the way to a machine further in.
    in_passing: bool,
    next: bool,
}

#[derive(Clone)]
pub struct Routed {
    /// Stays in the last state when the machine is at End.
    mixer: Mixer,
    ways: Vec<Way>,
    is_nested: bool,
    allows_self: bool,
    orders: Orders,
    route: Vec<usize>,
    is_halted: bool,
    /// At End, for how much longer the last state plays.
    ending: Option<i64>,
    ends_in_silence: bool,
    ends_in_a_break: bool,
    /// Whether the coming hop is not to wait.
    is_forced: bool,
}

impl Routed {
    pub fn read(reader: &mut Reader, node: &Value, path: &str) -> Self {
        let (mut states, ways) = routes::read(reader, node, path, "");
        let poseless = |name: &str| State { name: name.into(), node: None, is_resumed: false };
        states.extend(["Start", "End"].map(poseless));
        for state in &mut states {
            let resumes = |way: &Way| way.to == state.name && way.crossing.entry == Entry::Resume;
            state.is_resumed = ways.iter().any(resumes);
        }
        let start = states.len() - 2;
        Self {
            mixer: Mixer::new(path, states, start),
            ways,
            is_nested: node["kind"] == "nested",
            allows_self: node["allow_self_transitions"] == true,
            orders: Orders::default(),
            route: Vec::new(),
            is_halted: false,
            ending: None,
            ends_in_silence: false,
            ends_in_a_break: false,
            is_forced: false,
        }
    }

    pub fn path(&self) -> &str {
        &self.mixer.path
    }

    /// All but Start and End.
    pub fn destinations(&self) -> Vec<String> {
        self.mixer.states[..self.start()].iter().map(|state| state.name.clone()).collect()
    }

    /// One that is not running will start afresh, unless it is nested.
    pub fn can_travel(&self, to: &str, is_running: bool) -> bool {
        let origin = if is_running || self.is_nested { self.origin() } else { self.start() };
        let from = self.name(self.orders.start.unwrap_or(origin));
        from == to
            || self.name(self.current()) == to
            || routes::route(&self.ways, from, to).is_some()
    }

    pub fn order_travel(&mut self, to: &str, may_teleport: bool, in_passing: bool) {
        let (start, travel) = (self.orders.start, self.mixer.find(to));
        self.orders = Orders { start, travel, may_teleport, in_passing, ..Orders::default() };
    }

    pub fn order_start(&mut self, to: &str, in_passing: bool) {
        self.orders = Orders::default();
        if in_passing && self.name(self.current()) == to {
            self.order_travel(to, true, true);
        } else {
            self.orders.start = self.mixer.find(to);
        }
    }

    pub fn order_next(&mut self) {
        self.orders.next = true;
    }

    pub fn order_halt(&mut self) {
        self.orders = Orders { halt: true, start: self.orders.start, ..Orders::default() };
    }

    /// The states that it will neither set out from nor travel to, as its orders stand.
    pub fn forsaken(&self) -> Vec<String> {
        let kept = [self.orders.start.or(Some(self.current())), self.orders.travel];
        let others = (0..self.start()).filter(|&state| !kept.contains(&Some(state)));
        others.map(|state| self.name(state).into()).collect()
    }

    pub fn withdraw_orders(&mut self) {
        self.orders =
            Orders { halt: self.orders.halt, next: self.orders.next, ..Orders::default() };
    }

    fn start(&self) -> usize {
        self.mixer.states.len() - 2
    }

    fn current(&self) -> usize {
        if self.ending.is_some() { self.start() + 1 } else { self.mixer.current }
    }

    /// Where a route would begin.
    fn origin(&self) -> usize {
        if self.ending.is_some() { self.start() } else { self.mixer.current }
    }

    fn name(&self, state: usize) -> &str {
        &self.mixer.states[state].name
    }

    fn log(&self, context: &mut Context, to: usize, cause: ChangeCause) {
        self.mixer.log(context, to, cause);
        context.hops.last_mut().unwrap().from = self.name(self.current()).into();
    }

    fn jump(&mut self, context: &mut Context, to: usize, cause: ChangeCause) {
        self.log(context, to, cause);
        self.mixer.cross(context, to, &Crossing::default());
        (self.ending, self.is_halted, self.is_forced) = (None, false, false);
        self.route.clear();
    }

    /// The state that Start leads to, which shows in its place.
    fn entrance(&self) -> usize {
        self.mixer.find(&self.ways.iter().find(|way| way.from == "Start").unwrap().to).unwrap()
    }

    fn read_orders(&mut self, context: &mut Context) {
        let orders = std::mem::take(&mut self.orders);
        if let Some(to) = orders.start {
            context.reach("a state is started", true);
            self.jump(context, to, ChangeCause::Start);
        }
        if let Some(to) = orders.travel {
            self.set_out(context, to, &orders);
        }
        self.is_forced |= orders.next;
        if orders.halt {
            context.reach("a machine is halted", true);
            (self.is_halted, self.is_forced) = (true, false);
            self.route.clear();
        }
    }

    fn set_out(&mut self, context: &mut Context, to: usize, orders: &Orders) {
        let is_there = to == self.current();
        match routes::route(&self.ways, self.name(self.origin()), self.name(to)) {
            _ if is_there && (!self.allows_self || orders.in_passing) => self.route.clear(),
            Some(route) => {
                context.reach("a route has several hops", route.len() > 1);
                context.reach("a travel leaves End", self.ending.is_some());
                if self.ending.take().is_some() {
                    self.mixer.restart_in(self.entrance());
                    self.mixer.current = self.start();
                }
                self.route = route;
            }
            None if is_there => self.jump(context, to, ChangeCause::Travel),
            None if orders.may_teleport => {
                context.reach("a teleport", true);
                self.jump(context, to, ChangeCause::Teleport);
            }
            None => return self.log(context, to, ChangeCause::Stalled),
        }
        (self.is_halted, self.is_forced) = (false, false);
    }

    fn must_wait(&self, way: &Way, context: &Context, dt: i64) -> bool {
        way.wait.is_some_and(|break_loop| {
            let timing = self.mixer.timing(context, context.heading(break_loop));
            !timing.is_ending(way.crossing.overlap(), dt)
        })
    }

    /// The way to take now, and whether it is the route's. One from any state overrides a route.
    fn coming_hop(&self, context: &Context, is_forced: bool, dt: i64) -> Option<(Way, bool)> {
        let is_due = |way: &Way, is_forced: bool| {
            (way.interrupts || !self.mixer.is_fading())
                && (is_forced || !self.must_wait(way, context, dt))
        };
        let on_route = self.route.first().map(|&way| &self.ways[way]);
        let exits = self.ways.iter().filter(|way| way.from == self.name(self.current()));
        let open = exits.filter(|way| {
            way.is_auto && way.is_open(context) && (way.is_from_any || on_route.is_none())
        });
        let exit = open
            .filter(|way| is_due(way, is_forced && on_route.is_none()))
            .min_by_key(|way| &way.priority);
        let travelled = on_route.filter(|way| is_due(way, is_forced));
        exit.map(|way| (way.clone(), false)).or(travelled.map(|way| (way.clone(), true)))
    }

    fn hop(&mut self, context: &mut Context, dt: i64) {
        let mut visited = vec![self.current()];
        while self.ending.is_none_or(|left| left == 0) {
            let is_forced = !self.mixer.is_fading() && std::mem::take(&mut self.is_forced);
            let Some((way, is_travel)) = self.coming_hop(context, is_forced, dt) else { return };
            let to = self.mixer.find(&way.to).unwrap();
            if visited.len() > 1 && visited.contains(&to) {
                context.reach("a loop of cuts stalls", true);
                return self.log(context, to, ChangeCause::Stalled);
            }
            visited.push(to);
            context.reach("a routed fade is interrupted", self.mixer.is_fading());
            context.reach("any state is left", way.is_from_any);
            context.reach("a route is overridden", !is_travel && !self.route.is_empty());
            let cause = match is_travel {
                _ if is_forced && (is_travel || self.route.is_empty()) => ChangeCause::Next,
                true => ChangeCause::Travel,
                false => ChangeCause::Auto,
            };
            self.log(context, to, cause);
            context.reach("a wait is cut short", self.must_wait(&way, context, dt));
            context.reach("an end is waited for", cause != ChangeCause::Next && way.wait.is_some());
            context.reach("cuts chain", visited.len() > 3);
            context.reach("a group is crossed", way.from.contains('/') != way.to.contains('/'));
            context.reach("an expression holds", !is_travel && way.words().count() > 3);
            if way.to == "End" {
                context.reach("End is reached", true);
                (self.ending, self.ends_in_silence) =
                    (Some(way.crossing.overlap()), way.crossing.silences);
                self.ends_in_a_break = way.wait == Some(true);
                self.mixer.drop_sources();
            } else {
                let breaks_loop = way.wait == Some(true);
                self.mixer.cross(context, to, &Crossing { breaks_loop, ..way.crossing.clone() });
            }
            if is_travel {
                self.route.remove(0);
            } else {
                self.route.clear();
                self.is_forced &= !way.is_from_any;
            }
            if !is_travel && context.spend_triggers(way.words()) || self.mixer.is_fading() {
                return;
            }
        }
    }
}

impl Node for Routed {
    fn step(&mut self, context: &mut Context, dt: i64) -> Vec<Played> {
        let was_held = context.is_held;
        if !was_held {
            self.read_orders(context);
        }
        if !was_held && !self.is_halted {
            self.hop(context, dt);
        }
        context.is_held |= self.is_halted || self.ending == Some(0);
        let dt = if context.is_held { 0 } else { dt };
        self.ending = self.ending.map(|left| (left - dt.abs()).max(0));
        let holds = self.ending.is_some() && self.ends_in_a_break;
        let dt = self.mixer.timing(context, context.heading(holds)).short_of_seam(dt);
        let entrance = self.entrance();
        let mut played = match self.mixer.current == self.start() {
            true => self.mixer.states[entrance].node.as_mut().unwrap().step(context, dt),
            false => self.mixer.step(context, dt),
        };
        if self.ending.is_some() && self.ends_in_silence {
            played.iter_mut().for_each(|each| each.calls.clear());
        }
        context.is_held = was_held;
        played
    }

    fn timing(&self, context: &Context, heading: Heading) -> Timing {
        let shown =
            [self.mixer.current, self.entrance()].map(|state| &self.mixer.states[state].node);
        let timing = shown.into_iter().flatten().next().unwrap().timing(context, heading);
        let has_way_out =
            self.ways.iter().any(|way| way.from == self.name(self.current()) && !way.is_from_any);
        match self.ending {
            Some(left) => Timing { remaining: Some(left), rate: 1.0, has_seam: false, ..timing },
            None if self.is_nested && !has_way_out => timing,
            None => Timing { remaining: None, has_seam: false, ..timing },
        }
    }

    fn restart(&mut self) {
        self.mixer.restart_in(if self.is_nested { self.origin() } else { self.start() });
        if self.mixer.current == self.start() {
            self.mixer.nodes().into_iter().for_each(|node| node.restart());
        }
        (self.ending, self.is_halted, self.is_forced) = (None, false, false);
        self.route.clear();
    }

    fn put(&mut self, context: &Context, place: Place) {
        if self.current() == self.start() && !matches!(place, Place::AsItWas) {
            self.mixer.restart_in(self.entrance());
        }
        self.mixer.put(context, place);
    }

    fn state(&self) -> Option<(&str, &str)> {
        Some((self.path(), self.name(self.current())))
    }

    fn activity(&self, _: &Context) -> Option<(&str, bool)> {
        Some((self.path(), !self.is_halted && self.ending.is_none()))
    }

    fn as_routed(&mut self) -> Option<&mut Routed> {
        Some(self)
    }

    left_to_the_mixer!();
}
