//! Flattens a routed machine and its groups into one set of states and transitions.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use glam::DVec2;
use throng_formats::limits::{MAX_DEPTH, MAX_NODES};
use throng_formats::source::graph::{
    ANY, Advance, END, Machine, MachineKind, Node, NodeKind, START, Transition,
};

use crate::graph::compile::NodeAddress;
use crate::graph::compile::states::StateNames;
use crate::graph::given;
use crate::graph::report::Report;
use crate::json::Place;

/// Route costs count distance in millionths.
const COST_RESOLUTION: f64 = 1e6;
const MAX_PRIORITY: f64 = 1e6;
/// The most transitions to follow while joining them up, dead ends included.
const MAX_STEPS: usize = MAX_NODES * MAX_DEPTH;

/// Something that a declared transition can leave or reach.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Endpoint {
    /// A leaf state, by its index.
    State(usize),
    /// The `Start` of a group. The machine itself is group 0.
    Start(usize),
    End(usize),
    /// Every leaf of a group.
    Any(usize),
}

/// A state that plays a node, as opposed to a group of states.
pub(super) struct Leaf<'a> {
    /// The state's name, prefixed with the names of its groups.
    pub(super) name: String,
    pub(super) node: &'a Node,
    /// Where the state is declared.
    pub(super) address: NodeAddress,
}

pub(super) struct Group {
    pub(super) path: String,
    /// Its leaves, with those of the groups in it.
    pub(super) leaves: Range<usize>,
}

/// A declared transition.
pub(super) struct Edge {
    pub(super) source: Transition,
    /// The transition's place, with the path of the machine or group that declares it.
    pub(super) address: NodeAddress,
    pub(super) from: Endpoint,
    pub(super) to: Endpoint,
    /// The number of groups around the transition.
    pub(super) depth: usize,
    /// The cost of travelling it: a whole number, so that ties are exact.
    pub(super) cost: u128,
}

impl Edge {
    pub(super) fn priority(&self) -> u64 {
        self.source.priority.unwrap_or(1)
    }

    pub(super) fn is_from_any(&self) -> bool {
        matches!(self.from, Endpoint::Any(_))
    }
}

#[derive(Default)]
pub(super) struct Flattened<'a> {
    pub(super) leaves: Vec<Leaf<'a>>,
    pub(super) groups: Vec<Group>,
    /// The declared transitions. Each group's are in the order of declaration.
    pub(super) edges: Vec<Edge>,
}

/// Where transitions arrive at a named state and depart from it, and its position in the editor.
#[derive(Clone, Copy)]
struct Ports {
    arrival: Option<Endpoint>,
    departure: Option<Endpoint>,
    position: Option<DVec2>,
}

impl<'a> Flattened<'a> {
    pub(super) fn new(machine: &'a Machine, address: &NodeAddress, report: &mut Report) -> Self {
        let mut flattened = Self::default();
        flattened.add_group(machine, address, &[], report);
        flattened
    }

    /// Adds a machine or a group, with all that is in it. `around` names the groups that lead to
    /// it, its own included.
    fn add_group(
        &mut self,
        machine: &'a Machine,
        address: &NodeAddress,
        around: &[&str],
        report: &mut Report,
    ) {
        let group = self.groups.len();
        self.groups.push(Group {
            path: address.path.clone(),
            leaves: self.leaves.len()..self.leaves.len(),
        });
        if around.len() > MAX_DEPTH {
            return report.problem(
                &address.place,
                format!("groups are nested more than {MAX_DEPTH} deep here"),
            );
        }
        if machine.states.is_empty() {
            report.problem(&address.field("states"), "a machine needs at least one");
        }

        let mut names = StateNames::new();
        for (name, arrival, departure, field, at) in [
            (START, None, Some(Endpoint::Start(group)), "start_position", machine.start_position),
            (END, Some(Endpoint::End(group)), None, "end_position", machine.end_position),
        ] {
            let position = at.map(|at| report.point(&address.field(field), at).into());
            names.add(name, Ports { arrival, departure, position }, &address.place, report);
        }
        for (index, state) in machine.states.iter().enumerate() {
            let address = address.child(address.place.item("states", index), &state.name);
            report.name(&address.field("name"), &state.name);
            let position =
                state.position.map(|at| report.point(&address.field("position"), at).into());
            let [arrival, departure] = self
                .add_state(&state.node, &address, &[around, &[&state.name]].concat(), report)
                .map(Some);
            names.add(
                &state.name,
                Ports { arrival, departure, position },
                &address.field("name"),
                report,
            );
        }

        self.groups[group].leaves.end = self.leaves.len();
        if has_any_state(machine) {
            let ports =
                Ports { arrival: None, departure: Some(Endpoint::Any(group)), position: None };
            names.add(ANY, ports, &address.place, report);
        }
        if let Some(initial) = given(&machine.initial) {
            let source = Transition::auto(START, initial);
            let address = NodeAddress { place: address.field("initial"), ..address.clone() };
            self.edges.extend(edge(source, &address, &address.place, around.len(), &names, report));
        }
        for (index, source) in machine.transitions.iter().enumerate() {
            let address =
                NodeAddress { place: address.place.item("transitions", index), ..address.clone() };
            self.edges.extend(edge(
                source.clone(),
                &address,
                &address.field("to"),
                around.len(),
                &names,
                report,
            ));
        }
    }

    /// Adds a leaf state or a group. Returns where transitions arrive at it and depart from it.
    fn add_state(
        &mut self,
        node: &'a Node,
        address: &NodeAddress,
        names: &[&str],
        report: &mut Report,
    ) -> [Endpoint; 2] {
        if let Some(NodeKind::Machine(machine @ Machine { kind: MachineKind::Grouped, .. })) =
            node.kind()
        {
            let group = self.groups.len();
            self.add_group(
                machine,
                &NodeAddress { place: address.field("node"), ..address.clone() },
                names,
                report,
            );
            return [Endpoint::Start(group), Endpoint::End(group)];
        }
        self.leaves.push(Leaf { name: names.join("/"), node, address: address.clone() });
        [Endpoint::State(self.leaves.len() - 1); 2]
    }

    /// Every run of edges that leads from one of the machine's own endpoints to the next, through the
    /// starts and ends of groups. Those from one endpoint are in the order they were declared.
    /// `None` if there are too many.
    pub(super) fn chains(&self) -> Option<Vec<Vec<usize>>> {
        let mut usable: Vec<usize> = (0..self.edges.len()).collect();
        usable.retain(|&edge| self.edges[edge].source.advance != Advance::Disabled);
        usable.sort_by_key(|&edge| self.edges[edge].from);
        let leaving = |endpoint: Endpoint| {
            let first = usable.partition_point(|&edge| self.edges[edge].from < endpoint);
            usable[first..]
                .iter()
                .copied()
                .take_while(move |&edge| self.edges[edge].from == endpoint)
        };
        let is_own = |endpoint| {
            matches!(
                endpoint,
                Endpoint::State(_) | Endpoint::Any(_) | Endpoint::Start(0) | Endpoint::End(0)
            )
        };

        let firsts = (0..self.edges.len()).filter(|&edge| {
            is_own(self.edges[edge].from) && self.edges[edge].source.advance != Advance::Disabled
        });
        let mut unfinished: Vec<Vec<usize>> = firsts.rev().map(|edge| vec![edge]).collect();
        let (mut chains, mut steps) = (Vec::new(), 0);
        while let Some(chain) = unfinished.pop() {
            let reached = self.edges[*chain.last()?].to;
            steps += chain.len();
            if steps > MAX_STEPS || chains.len().max(unfinished.len()) > MAX_NODES {
                return None;
            } else if is_own(reached) {
                chains.push(chain);
            } else if chain.iter().all(|&edge| self.edges[edge].from != reached) {
                let onward: Vec<_> =
                    leaving(reached).map(|edge| [&chain[..], &[edge]].concat()).collect();
                unfinished.extend(onward.into_iter().rev());
            }
        }
        Some(chains)
    }

    /// The leaves that an endpoint stands for. A group's `Start` stands for all that are in it.
    pub(super) fn leaves_of(&self, endpoint: Endpoint) -> Range<usize> {
        match endpoint {
            Endpoint::State(leaf) => leaf..leaf + 1,
            Endpoint::Any(group) | Endpoint::Start(group) => self.groups[group].leaves.clone(),
            Endpoint::End(_) => 0..0,
        }
    }

    /// Warns of each transition out of a group that can never be left.
    pub(super) fn warn_of_closed_groups(&self, report: &mut Report) {
        let usable = self.edges.iter().filter(|edge| edge.source.advance != Advance::Disabled);
        let reached: HashSet<Endpoint> = usable.clone().map(|edge| edge.to).collect();
        for edge in usable.filter(|edge| matches!(edge.from, Endpoint::End(_))) {
            // After a problem, transitions are missing.
            if !reached.contains(&edge.from) && report.problems.is_empty() {
                let group = &edge.source.from;
                let cause = format!(
                    "it is never taken: a group is left through its End, and nothing in {group:?} leads there"
                );
                report.warning(&edge.address.place, cause);
            }
        }
    }

    /// The leaf that a group is entered at: the one its `Start` prefers, or else its first.
    pub(super) fn entrance(&self, group: usize) -> usize {
        let ways_in = self.edges.iter().enumerate().filter(|(_, edge)| {
            edge.from == Endpoint::Start(group) && edge.source.advance != Advance::Disabled
        });
        let preferred = ways_in.min_by_key(|&(index, edge)| {
            let is_guarded =
                given(&edge.source.condition).or(given(&edge.source.expression)).is_some();
            (edge.source.advance != Advance::Auto, is_guarded, edge.priority(), Reverse(index))
        });
        match preferred.map(|(_, edge)| edge.to) {
            Some(Endpoint::State(leaf)) => leaf,
            Some(Endpoint::Start(inner)) => self.entrance(inner),
            Some(Endpoint::End(_) | Endpoint::Any(_)) | None => self.groups[group].leaves.start,
        }
    }
}

/// Whether a machine has a transition from any state. If a state is called `*`, it is meant instead.
pub(super) fn has_any_state(machine: &Machine) -> bool {
    machine.transitions.iter().any(|it| it.from == ANY)
        && machine.states.iter().all(|it| it.name != ANY)
}

fn edge(
    source: Transition,
    address: &NodeAddress,
    to_place: &Place,
    depth: usize,
    names: &StateNames<'_, Ports>,
    report: &mut Report,
) -> Option<Edge> {
    let from = names.find(&source.from, &address.field("from"), report);
    let to = names.find(&source.to, to_place, report);
    let departure = from.and_then(|it| {
        report.ok(&address.field("from"), it.departure.ok_or("nothing can leave End"))
    });
    let arrival = to.and_then(|it| {
        report.ok(to_place, it.arrival.ok_or_else(|| format!("nothing can lead to {}", source.to)))
    });
    let priority = source.priority.unwrap_or(1) as f64;
    let priority = report.within(&address.field("priority"), priority, 0.0..=MAX_PRIORITY);

    let distance = from?.position.zip(to?.position).map_or(1.0, |(from, to)| from.distance(to));
    let cost = priority as u128 * (distance * COST_RESOLUTION).round() as u128;
    Some(Edge { source, address: address.clone(), from: departure?, to: arrival?, depth, cost })
}
