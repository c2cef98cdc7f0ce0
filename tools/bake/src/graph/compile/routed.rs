//! Routed machines, which a game can travel in.

use std::cmp::Reverse;

use throng_formats::graphs::{
    Comparison, Condition, Entry, Machine, Op, Routing, Token, Transition, Wait,
};
use throng_formats::limits::{MAX_NODES, MAX_ROUTED_STATES};
use throng_formats::source::graph::{self as source, Advance, END, MachineKind, START, SwitchMode};

use super::groups::{Flattened, Leg, Stop};
use super::routes::{self, Road};
use super::{Compiler, Ending, Site, expression, states};
use crate::Time;
use crate::graph::{describe, given};

/// A stored transition, and the declared ones that it stands for.
struct Way<'l> {
    road: Road,
    /// Each with its index, which rises in the order of declaration.
    legs: Vec<(usize, &'l Leg)>,
}

impl Way<'_> {
    fn is_auto(&self) -> bool {
        self.legs.iter().all(|(_, leg)| leg.source.advance == Advance::Auto)
    }

    /// The lowest priority comes first, and on ties the lowest `rank` of a leg's index.
    fn preference<R: Ord>(&self, rank: fn(usize) -> R) -> Vec<(u64, R)> {
        self.legs.iter().map(|&(index, leg)| (leg.priority(), rank(index))).collect()
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn routed(&mut self, source: &'a source::Machine, site: &Site) -> Option<Op> {
        if source.kind == MachineKind::Grouped {
            let cause = "a grouped machine must be written in place, as a state of another machine";
            self.report.problem(&site.field("kind"), cause);
        }
        let flat = Flattened::new(source, site, &mut self.report);
        let declared = flat.members.len();
        self.report.at_most(&site.field("states"), declared, MAX_ROUTED_STATES - 2).then_some(())?;

        let first = self.graph.states.len();
        let names = flat.members.iter().map(|member| member.name.as_str());
        let machine = self.add_states(names.chain([START, END]), site);
        for (index, member) in flat.members.iter().enumerate() {
            let site = Site { place: member.site.field("node"), ..member.site.clone() };
            let awaits = |leg: &Leg| {
                leg.from == Stop::State(index) && leg.source.switch == SwitchMode::AtEnd
            };
            let ending = if flat.legs.iter().any(awaits) { Ending::Awaited } else { Ending::Holds };
            self.graph.states[first + index].node =
                self.with_ending(ending, |this| this.node(member.node, &site));
        }
        for (index, group) in flat.groups.iter().enumerate().skip(1) {
            self.graph.groups.push((group.path.clone(), (first + flat.entrance(index)) as u16));
        }
        flat.warn_of_closed_groups(&mut self.report);
        let ways = self.ways(&flat, first, site)?;
        self.list_ways(ways, first, declared + 2);

        let start = first + declared;
        let machine = Machine {
            initial: start as u16,
            self_transitions: source.allow_self_transitions,
            keeps_state: source.kind == MachineKind::Nested,
            routing: Some(Routing {
                end: (start + 1) as u16,
                entrance: self.certain_exit(start).filter(|&to| usize::from(to) < start),
                nested: source.kind == MachineKind::Nested,
            }),
            ..machine
        };
        if self.graph.states[start].ways.is_empty() {
            let cause = "nothing leaves Start, so it plays nothing until it is started: give it an \"initial\"";
            self.report.warning(&site.place, cause);
        } else {
            self.warn_of_unreachable(
                &machine,
                flat.members.into_iter().map(|member| member.site.place),
            );
        }
        Some(Op::Machine(machine))
    }

    /// Adds the transitions of a machine whose states start at `first`.
    fn ways<'l>(
        &mut self,
        flat: &'l Flattened<'_>,
        first: usize,
        site: &Site,
    ) -> Option<Vec<Way<'l>>> {
        let parts: Vec<Transition> = flat.legs.iter().map(|leg| self.leg(leg)).collect();
        let refusal = || format!("with those of its groups, there are more than {MAX_NODES}");
        let journeys =
            self.report.ok(&site.field("transitions"), flat.journeys().ok_or_else(refusal))?;
        let declared = flat.members.len();
        let state = |stop| match stop {
            Stop::State(member) => member,
            Stop::Start(_) => declared,
            Stop::End(_) => declared + 1,
        };

        let mut ways = Vec::new();
        for journey in journeys {
            let legs: Vec<_> = journey.iter().map(|&index| (index, &flat.legs[index])).collect();
            let (from, to) = (state(legs.first()?.1.from), state(legs.last()?.1.to));
            let &(outermost, leg) = legs.iter().min_by_key(|(_, leg)| leg.depth)?;
            let mut joined = join(&parts[outermost], journey.iter().map(|&index| &parts[index]));
            self.report.ok(&leg.site.place, expression::check_depth(&joined.expression));
            if from == declared {
                // Start has no pose to fade from, and no end to wait for.
                (joined.duration, joined.wait) = (Time::ZERO, Wait::Nothing);
            }
            let needs =
                Vec::from_iter(legs.iter().flat_map(|it| describe::needs_of_routed(&it.1.source)));
            let [from_name, to_name] =
                [from, to].map(|state| &self.graph.states[first + state].name);
            let description = describe::transition(&leg.site.place, from_name, to_name, &needs);

            let transition =
                self.add_transition(Transition { to: (first + to) as u16, description, ..joined });
            let cost = legs.iter().map(|(_, leg)| leg.cost).sum();
            ways.push(Way { road: Road { from, to, cost, transition }, legs });
        }
        Some(ways)
    }

    /// A declared transition, as yet without its destination or its description.
    #[deny(clippy::wildcard_enum_match_arm)]
    fn leg(&mut self, Leg { source, site, .. }: &Leg) -> Transition {
        let condition = given(&source.condition).and_then(|name| {
            self.condition(name, &Site { place: site.field("condition"), ..site.clone() })
        });
        let text = source.expression.as_deref().filter(|text| !text.trim().is_empty());
        let parsed =
            text.map_or(Ok(Vec::new()), |text| expression::parse(text, &mut self.parameters));
        let expression = parsed.unwrap_or_else(|causes| {
            causes.iter().for_each(|cause| self.report.problem(&site.field("expression"), cause));
            Vec::new()
        });
        let is_set =
            |parameter| Condition { parameter, comparison: Comparison::NotEqual, value: 0.0 };
        Transition {
            to: 0,
            duration: self.report.fade(&site.field("xfade"), source.xfade),
            curve: self.report.curve(&site.field("curve"), &source.curve),
            inertial: source.inertial,
            entry: match (source.sync, source.switch) {
                (None, SwitchMode::Sync) => Entry::Time,
                (sync, _) => states::entry(sync, source.reset),
            },
            wait: match source.switch {
                SwitchMode::AtEnd => Wait::End { break_loop: source.break_loop_at_end },
                SwitchMode::Immediate | SwitchMode::Sync => Wait::Nothing,
                _ => throng_formats::unlisted_variant(),
            },
            conditions: Vec::from_iter(condition.map(is_set)),
            expression,
            description: String::new(),
        }
    }

    /// Gives each of a machine's states its exits, its ways and its routes.
    fn list_ways(&mut self, mut ways: Vec<Way<'_>>, first: usize, count: usize) {
        let states = &mut self.graph.states[first..first + count];
        let hops = routes::first_hops(count, &Vec::from_iter(ways.iter().map(|way| way.road)));
        states.iter_mut().zip(hops).for_each(|(state, hops)| state.routes = hops);

        ways.sort_by_cached_key(|way| way.preference(|index| index));
        ways.iter().for_each(|way| states[way.road.from].ways.push(way.road.transition));
        ways.retain(Way::is_auto);
        ways.sort_by_cached_key(|way| way.preference(Reverse));
        ways.iter().for_each(|way| states[way.road.from].exits.push(way.road.transition));
    }

    /// The state that this one is left for unprompted, whatever the parameters are.
    fn certain_exit(&self, state: usize) -> Option<u16> {
        let exits = self.graph.states[state].exits.iter();
        let mut exits = exits.map(|&exit| &self.graph.transitions[usize::from(exit)]).peekable();
        let to = exits.peek()?.to;
        let is_free = |exit: &Transition| exit.conditions.is_empty() && exit.expression.is_empty();
        exits.take_while(|exit| exit.to == to).any(is_free).then_some(to)
    }
}

/// One transition that fades as `outermost` does, and waits for all that any of the `parts` does.
fn join<'t>(outermost: &Transition, parts: impl Iterator<Item = &'t Transition>) -> Transition {
    let mut joined = Transition {
        wait: Wait::Nothing,
        conditions: Vec::new(),
        expression: Vec::new(),
        ..outermost.clone()
    };
    for part in parts {
        if joined.wait == Wait::Nothing || part.wait == (Wait::End { break_loop: true }) {
            joined.wait = part.wait;
        }
        joined.conditions.extend(&part.conditions);
        let has_both = !joined.expression.is_empty() && !part.expression.is_empty();
        joined
            .expression
            .extend(part.expression.iter().copied().chain(has_both.then_some(Token::And)));
    }
    joined
}
