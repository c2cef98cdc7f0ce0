//! Routed machines, which a game can travel in.

mod draw;
mod groups;
mod routes;

use std::cmp::Reverse;

use throng_formats::graphs::{
    Comparison, Condition, Entry, Machine, Op, Routing, Token, Transition, Wait,
};
use throng_formats::limits::{MAX_NODES, MAX_ROUTED_STATES};
use throng_formats::source::graph::{
    self as source, ANY, Advance, END, MachineKind, START, SwitchMode,
};

use self::groups::{Edge, Endpoint, Flattened};
use self::routes::Link;
use super::{Input, Kind};
use crate::Time;
use crate::graph::compile::{ClipEnd, Compiler, NodeAddress, expression, states};
use crate::graph::dot::{Drawing, Shape, captions};
use crate::graph::{describe, given};

/// The most ways out of all a machine's states. Transitions from any state would otherwise multiply.
const MAX_LINKS: usize = 2 * MAX_NODES;

impl<'a> Kind<'a> for &'a source::Machine {
    fn compile(&self, compiler: &mut Compiler<'a>, address: &NodeAddress) -> Option<u16> {
        compiler.add_node(address, |compiler| compile(compiler, self, address))
    }

    fn inputs(&self) -> Vec<Input<'a>> {
        self.states.iter().map(|state| Input::new(&state.name, &state.node)).collect()
    }

    fn caption(&self) -> Vec<String> {
        match self.kind {
            MachineKind::Root => vec!["machine".into()],
            kind => vec![format!("{} machine", captions::word(kind))],
        }
    }

    fn draw(&self, drawing: &mut Drawing<'a>, caption: &[String]) -> Shape {
        drawing.framed(caption, |drawing| draw::draw(drawing, self))
    }
}

/// One state's use of a stored transition, and the declared ones that it stands for.
struct Chain<'l> {
    link: Link,
    /// The declared transitions, each with its index in the order of declaration.
    edges: Vec<(usize, &'l Edge)>,
}

impl Chain<'_> {
    fn is_auto(&self) -> bool {
        self.edges.iter().all(|(_, edge)| edge.source.advance == Advance::Auto)
    }

    /// The sort key among a state's exits: lowest priority first, and on ties the lowest `rank` of
    /// an edge and its index.
    fn preference<R: Ord>(&self, rank: fn(&Edge, usize) -> R) -> Vec<(u64, R)> {
        self.edges.iter().map(|&(index, edge)| (edge.priority(), rank(edge, index))).collect()
    }
}

fn compile<'a>(
    compiler: &mut Compiler<'a>,
    source: &'a source::Machine,
    address: &NodeAddress,
) -> Option<Op> {
    if source.kind == MachineKind::Grouped {
        let cause = "a grouped machine must be written in place, as a state of another machine";
        compiler.report.problem(&address.field("kind"), cause);
    }
    let flat = Flattened::new(source, address, &mut compiler.report);
    let declared = flat.leaves.len();
    compiler
        .report
        .at_most(&address.field("states"), declared, MAX_ROUTED_STATES - 2)
        .then_some(())?;

    let first = compiler.graph.states.len();
    let names = flat.leaves.iter().map(|leaf| leaf.name.as_str());
    let machine = compiler.add_states(names.chain([START, END]), address);
    for (index, leaf) in flat.leaves.iter().enumerate() {
        let address = NodeAddress { place: leaf.address.field("node"), ..leaf.address.clone() };
        let awaits = |edge: &Edge| {
            !matches!(edge.from, Endpoint::Start(_))
                && flat.leaves_of(edge.from).contains(&index)
                && edge.source.switch == SwitchMode::AtEnd
        };
        let clip_end =
            if flat.edges.iter().any(awaits) { ClipEnd::Awaited } else { ClipEnd::Holds };
        compiler.graph.states[first + index].node =
            compiler.with_clip_end(clip_end, |compiler| compiler.node(leaf.node, &address));
    }
    for (index, group) in flat.groups.iter().enumerate().skip(1) {
        compiler.graph.groups.push((group.path.clone(), (first + flat.entrance(index)) as u16));
    }
    flat.warn_of_closed_groups(&mut compiler.report);
    let chains = add_chains(compiler, &flat, first, source.reset_ends, address)?;
    list_exits(compiler, chains, first, declared + 2);

    let start = first + declared;
    let machine = Machine {
        initial: start as u16,
        self_transitions: source.allow_self_transitions,
        keeps_state: source.kind == MachineKind::Nested,
        routing: Some(Routing {
            end: (start + 1) as u16,
            entrance: certain_exit(compiler, start).filter(|&to| usize::from(to) < start),
            nested: source.kind == MachineKind::Nested,
            reset_ends: source.reset_ends,
        }),
        ..machine
    };
    if compiler.graph.states[start].edges.is_empty() {
        let cause =
            "nothing leaves Start, so it plays nothing until it is started: give it an \"initial\"";
        compiler.report.warning(&address.place, cause);
    } else {
        compiler
            .warn_of_unreachable(&machine, flat.leaves.into_iter().map(|leaf| leaf.address.place));
    }
    Some(Op::Machine(machine))
}

/// Adds the transitions of a machine whose states start at `first`.
fn add_chains<'l>(
    compiler: &mut Compiler<'_>,
    flat: &'l Flattened<'_>,
    first: usize,
    reset_ends: bool,
    address: &NodeAddress,
) -> Option<Vec<Chain<'l>>> {
    let parts: Vec<Transition> =
        flat.edges.iter().map(|edge| compile_edge(compiler, edge)).collect();
    let refusal = || format!("with those of its groups, there are more than {MAX_NODES}");
    let paths =
        compiler.report.ok(&address.field("transitions"), flat.chains().ok_or_else(refusal))?;
    let declared = flat.leaves.len();
    let state = |endpoint| match endpoint {
        Endpoint::State(leaf) => Some(leaf),
        Endpoint::Start(_) => Some(declared),
        Endpoint::End(_) => Some(declared + 1),
        Endpoint::Any(_) => None,
    };

    let mut chains = Vec::new();
    for path in paths {
        let edges: Vec<_> = path.iter().map(|&index| (index, &flat.edges[index])).collect();
        let (departure, to) = (edges.first()?.1.from, state(edges.last()?.1.to)?);
        let from = state(departure);
        let &(outermost, edge) = edges.iter().min_by_key(|(_, edge)| edge.depth)?;
        let mut joined = join(&parts[outermost], path.iter().map(|&index| &parts[index]));
        compiler.report.ok(&edge.address.place, expression::check_depth(&joined.expression));
        if from == Some(declared) {
            // Start has no end to wait for, and usually no pose to fade from.
            joined.wait = Wait::Nothing;
            joined.duration = if reset_ends { joined.duration } else { Time::ZERO };
        }
        let needs = Vec::from_iter(edges.iter().flat_map(|it| requirements(&it.1.source)));
        let name = |state: usize| compiler.graph.states[first + state].name.as_str();
        let description =
            describe::transition(&edge.address.place, from.map_or(ANY, name), name(to), &needs);

        // From any state is from all but those that it leads into.
        let is_entered =
            |leaf: &usize| edges.iter().any(|it| flat.leaves_of(it.1.to).contains(leaf));
        let sources = from.map_or_else(
            || flat.leaves_of(departure).filter(|it| !is_entered(it)).collect(),
            |it| vec![it],
        );
        if sources.is_empty() {
            compiler
                .report
                .warning(&edge.address.place, "it is never taken: there is no other state");
            continue;
        }
        let transition =
            compiler.add_transition(Transition { to: (first + to) as u16, description, ..joined });
        let cost = edges.iter().map(|(_, edge)| edge.cost).sum();
        // Nobody is to travel by way of a death or a flinch.
        let ends_route = edges
            .iter()
            .any(|(_, edge)| edge.is_from_any() && edge.source.advance == Advance::Auto);
        chains.extend(sources.into_iter().map(|from| Chain {
            link: Link { from, to, cost, transition, ends_route },
            edges: edges.clone(),
        }));
        if chains.len() > MAX_LINKS {
            let cause =
                format!("counted for each state that they leave, there are more than {MAX_LINKS}");
            compiler.report.problem(&address.field("transitions"), cause);
            return None;
        }
    }
    Some(chains)
}

/// Compiles a declared transition, all but its destination and its description.
#[deny(clippy::wildcard_enum_match_arm)]
fn compile_edge(compiler: &mut Compiler<'_>, edge: &Edge) -> Transition {
    let (Edge { source, address, .. }, from_any) = (edge, edge.is_from_any());
    let [interrupts, silences, stops_montages] = effects(source, from_any);
    let condition = given(&source.condition).and_then(|name| {
        compiler
            .condition(name, &NodeAddress { place: address.field("condition"), ..address.clone() })
    });
    let text = source.expression.as_deref().filter(|text| !text.trim().is_empty());
    let parsed =
        text.map_or(Ok(Vec::new()), |text| expression::parse(text, &mut compiler.parameters));
    let expression = parsed.unwrap_or_else(|causes| {
        causes
            .iter()
            .for_each(|cause| compiler.report.problem(&address.field("expression"), cause));
        Vec::new()
    });
    let is_set = |parameter| Condition { parameter, comparison: Comparison::NotEqual, value: 0.0 };
    Transition {
        to: 0,
        duration: compiler.report.fade(&address.field("xfade"), source.xfade),
        curve: compiler.report.curve(&address.field("curve"), &source.curve),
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
        from_any,
        interrupts,
        silences,
        stops_montages,
        description: String::new(),
    }
}

/// Gives each of a machine's states its automatic exits, its travel transitions and its routes.
fn list_exits(compiler: &mut Compiler<'_>, mut chains: Vec<Chain<'_>>, first: usize, count: usize) {
    let states = &mut compiler.graph.states[first..first + count];
    let hops = routes::first_hops(count, &Vec::from_iter(chains.iter().map(|chain| chain.link)));
    states.iter_mut().zip(hops).for_each(|(state, hops)| state.routes = hops);

    chains.sort_by_cached_key(|chain| chain.preference(|edge, index| (edge.is_from_any(), index)));
    chains.iter().for_each(|chain| states[chain.link.from].edges.push(chain.link.transition));
    chains.retain(Chain::is_auto);
    chains.sort_by_cached_key(|chain| {
        chain.preference(|edge, index| Reverse((edge.is_from_any(), index)))
    });
    chains.iter().for_each(|chain| states[chain.link.from].exits.push(chain.link.transition));
}

/// The state that `state` always leaves for at once, whatever the parameters are.
fn certain_exit(compiler: &Compiler<'_>, state: usize) -> Option<u16> {
    let exits = compiler.graph.states[state].exits.iter();
    let mut exits = exits.map(|&exit| &compiler.graph.transitions[usize::from(exit)]).peekable();
    let to = exits.peek()?.to;
    let is_free = |exit: &Transition| exit.conditions.is_empty() && exit.expression.is_empty();
    exits.take_while(|exit| exit.to == to).any(is_free).then_some(to)
}

/// One transition that fades as `outermost` does, and waits for and does all that any of the `parts`
/// does.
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
        joined.from_any |= part.from_any;
        joined.interrupts |= part.interrupts;
        joined.silences |= part.silences;
        joined.stops_montages |= part.stops_montages;
        joined.conditions.extend(&part.conditions);
        let has_both = !joined.expression.is_empty() && !part.expression.is_empty();
        joined
            .expression
            .extend(part.expression.iter().copied().chain(has_both.then_some(Token::And)));
    }
    joined
}

/// All that a routed machine's transition waits for, when it is not travelled.
fn requirements(transition: &source::Transition) -> Vec<String> {
    let condition = given(&transition.condition).map(str::to_owned);
    let expression = given(&transition.expression).map(|text| format!("({})", text.trim()));
    let end = (transition.switch == SwitchMode::AtEnd).then(|| describe::end_of(&transition.from));
    [condition, expression, end].into_iter().flatten().collect()
}

/// Whether a transition interrupts a fade, silences its source and stops montages.
fn effects(transition: &source::Transition, from_any: bool) -> [bool; 3] {
    [transition.interrupt, transition.silence, transition.stop_montages]
        .map(|it| it.unwrap_or(from_any))
}
