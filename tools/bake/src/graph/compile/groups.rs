//! Flattens a routed machine and the groups in it into one set of states, and of ways between them.

use std::cmp::Reverse;
use std::collections::HashSet;

use glam::DVec2;
use throng_formats::limits::{MAX_DEPTH, MAX_NODES};
use throng_formats::source::graph::{
    Advance, END, Machine, MachineKind, Node, NodeKind, START, Transition,
};

use super::Site;
use super::states::StateNames;
use crate::graph::given;
use crate::graph::report::Report;
use crate::json::Place;

/// The parts of a unit of distance that the cost of a route tells apart.
const COST_RESOLUTION: f64 = 1e6;
const MAX_PRIORITY: f64 = 1e6;
/// The most transitions to follow while joining them up, dead ends included.
const MAX_STEPS: usize = MAX_NODES * MAX_DEPTH;

/// Something that a declared transition can leave or reach.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Stop {
    /// A state that plays something.
    State(usize),
    /// Of the machine, which is group 0, or of a group in it.
    Start(usize),
    End(usize),
}

/// A state that plays something.
pub(super) struct Member<'a> {
    /// With the names of its groups before it.
    pub(super) name: String,
    pub(super) node: &'a Node,
    /// Of its declaration.
    pub(super) site: Site,
}

pub(super) struct Group {
    pub(super) path: String,
    pub(super) first_member: usize,
}

/// A declared transition.
pub(super) struct Leg {
    pub(super) source: Transition,
    /// With the path of the machine or group that declares it.
    pub(super) site: Site,
    pub(super) from: Stop,
    pub(super) to: Stop,
    /// How many groups it is inside.
    pub(super) depth: usize,
    /// A whole number, so that ties are exact.
    pub(super) cost: u128,
}

impl Leg {
    pub(super) fn priority(&self) -> u64 {
        self.source.priority.unwrap_or(1)
    }
}

#[derive(Default)]
pub(super) struct Flattened<'a> {
    pub(super) members: Vec<Member<'a>>,
    pub(super) groups: Vec<Group>,
    /// Those of each group are in the order they were declared.
    pub(super) legs: Vec<Leg>,
}

/// How transitions reach a name, how they leave it, and where it is.
#[derive(Clone, Copy)]
struct Landmark {
    arrival: Option<Stop>,
    departure: Option<Stop>,
    position: Option<DVec2>,
}

impl<'a> Flattened<'a> {
    pub(super) fn new(machine: &'a Machine, site: &Site, report: &mut Report) -> Self {
        let mut flattened = Self::default();
        flattened.add_group(machine, site, &[], report);
        flattened
    }

    /// `around` are the names of the groups that lead to it, its own included.
    fn add_group(
        &mut self,
        machine: &'a Machine,
        site: &Site,
        around: &[&str],
        report: &mut Report,
    ) {
        let group = self.groups.len();
        self.groups.push(Group { path: site.path.clone(), first_member: self.members.len() });
        if around.len() > MAX_DEPTH {
            return report.problem(
                &site.place,
                format!("groups are nested more than {MAX_DEPTH} deep here"),
            );
        }
        if machine.states.is_empty() {
            report.problem(&site.field("states"), "a machine needs at least one");
        }

        let mut names = StateNames::new();
        for (name, arrival, departure, field, at) in [
            (START, None, Some(Stop::Start(group)), "start_position", machine.start_position),
            (END, Some(Stop::End(group)), None, "end_position", machine.end_position),
        ] {
            let position = at.map(|at| report.point(&site.field(field), at).into());
            names.add(name, Landmark { arrival, departure, position }, &site.place, report);
        }
        for (index, state) in machine.states.iter().enumerate() {
            let site = site.child(site.place.item("states", index), &state.name);
            report.name(&site.field("name"), &state.name);
            let position =
                state.position.map(|at| report.point(&site.field("position"), at).into());
            let [arrival, departure] = self
                .add_state(&state.node, &site, &[around, &[&state.name]].concat(), report)
                .map(Some);
            names.add(
                &state.name,
                Landmark { arrival, departure, position },
                &site.field("name"),
                report,
            );
        }

        if let Some(initial) = given(&machine.initial) {
            let source = Transition::auto(START, initial);
            let site = Site { place: site.field("initial"), ..site.clone() };
            self.legs.extend(leg(source, &site, &site.place, around.len(), &names, report));
        }
        for (index, source) in machine.transitions.iter().enumerate() {
            let site = Site { place: site.place.item("transitions", index), ..site.clone() };
            self.legs.extend(leg(
                source.clone(),
                &site,
                &site.field("to"),
                around.len(),
                &names,
                report,
            ));
        }
    }

    /// Where transitions into it arrive, and where those out of it depart from.
    fn add_state(
        &mut self,
        node: &'a Node,
        site: &Site,
        names: &[&str],
        report: &mut Report,
    ) -> [Stop; 2] {
        if let Some(NodeKind::Machine(machine @ Machine { kind: MachineKind::Grouped, .. })) =
            node.kind()
        {
            let group = self.groups.len();
            self.add_group(
                machine,
                &Site { place: site.field("node"), ..site.clone() },
                names,
                report,
            );
            return [Stop::Start(group), Stop::End(group)];
        }
        self.members.push(Member { name: names.join("/"), node, site: site.clone() });
        [Stop::State(self.members.len() - 1); 2]
    }

    /// Every run of legs that leads from one of the machine's own stops to the next, through the
    /// starts and ends of groups. Those from one stop are in the order they were declared.
    /// `None` if there are too many.
    pub(super) fn journeys(&self) -> Option<Vec<Vec<usize>>> {
        let mut usable: Vec<usize> = (0..self.legs.len()).collect();
        usable.retain(|&leg| self.legs[leg].source.advance != Advance::Disabled);
        usable.sort_by_key(|&leg| self.legs[leg].from);
        let leaving = |stop: Stop| {
            let first = usable.partition_point(|&leg| self.legs[leg].from < stop);
            usable[first..].iter().copied().take_while(move |&leg| self.legs[leg].from == stop)
        };
        let is_own = |stop| matches!(stop, Stop::State(_) | Stop::Start(0) | Stop::End(0));

        let firsts = (0..self.legs.len()).filter(|&leg| {
            is_own(self.legs[leg].from) && self.legs[leg].source.advance != Advance::Disabled
        });
        let mut unfinished: Vec<Vec<usize>> = firsts.rev().map(|leg| vec![leg]).collect();
        let (mut journeys, mut steps) = (Vec::new(), 0);
        while let Some(journey) = unfinished.pop() {
            let reached = self.legs[*journey.last()?].to;
            steps += journey.len();
            if steps > MAX_STEPS || journeys.len().max(unfinished.len()) > MAX_NODES {
                return None;
            } else if is_own(reached) {
                journeys.push(journey);
            } else if journey.iter().all(|&leg| self.legs[leg].from != reached) {
                let onward: Vec<_> =
                    leaving(reached).map(|leg| [&journey[..], &[leg]].concat()).collect();
                unfinished.extend(onward.into_iter().rev());
            }
        }
        Some(journeys)
    }

    /// Warns of each transition out of a group that can never be left.
    pub(super) fn warn_of_closed_groups(&self, report: &mut Report) {
        let usable = self.legs.iter().filter(|leg| leg.source.advance != Advance::Disabled);
        let reached: HashSet<Stop> = usable.clone().map(|leg| leg.to).collect();
        for leg in usable.filter(|leg| matches!(leg.from, Stop::End(_))) {
            // After a problem, transitions are missing.
            if !reached.contains(&leg.from) && report.problems.is_empty() {
                let group = &leg.source.from;
                let cause = format!(
                    "it is never taken: a group is left through its End, and nothing in {group:?} leads there"
                );
                report.warning(&leg.site.place, cause);
            }
        }
    }

    /// The member that a group is entered at: the one its `Start` prefers, or else its first.
    pub(super) fn entrance(&self, group: usize) -> usize {
        let ways_in = self.legs.iter().enumerate().filter(|(_, leg)| {
            leg.from == Stop::Start(group) && leg.source.advance != Advance::Disabled
        });
        let preferred = ways_in.min_by_key(|&(index, leg)| {
            let is_guarded =
                given(&leg.source.condition).or(given(&leg.source.expression)).is_some();
            (leg.source.advance != Advance::Auto, is_guarded, leg.priority(), Reverse(index))
        });
        match preferred.map(|(_, leg)| leg.to) {
            Some(Stop::State(member)) => member,
            Some(Stop::Start(inner)) => self.entrance(inner),
            Some(Stop::End(_)) | None => self.groups[group].first_member,
        }
    }
}

fn leg(
    source: Transition,
    site: &Site,
    to_place: &Place,
    depth: usize,
    names: &StateNames<'_, Landmark>,
    report: &mut Report,
) -> Option<Leg> {
    let from = names.find(&source.from, &site.field("from"), report);
    let to = names.find(&source.to, to_place, report);
    let departure = from
        .and_then(|it| report.ok(&site.field("from"), it.departure.ok_or("nothing can leave End")));
    let arrival =
        to.and_then(|it| report.ok(to_place, it.arrival.ok_or("nothing can lead to Start")));
    let priority = source.priority.unwrap_or(1) as f64;
    let priority = report.within(&site.field("priority"), priority, 0.0..=MAX_PRIORITY);

    let distance = from?.position.zip(to?.position).map_or(1.0, |(from, to)| from.distance(to));
    let cost = priority as u128 * (distance * COST_RESOLUTION).round() as u128;
    Some(Leg { source, site: site.clone(), from: departure?, to: arrival?, depth, cost })
}
