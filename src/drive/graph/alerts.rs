//! The usual step of a machine, in which no transition is due.
//!
//! Each distinct condition is tested for a whole batch at once, the first time that it is needed,
//! and so is each state's list of exits. A state with a hundred exits then costs an instance a bit.

use std::collections::HashMap;
use std::ops::Range;

use throng_formats::Contents;
use throng_formats::clips::LoopMode;
use throng_formats::graphs::{self, Condition, Op, Wait};

use super::machines::Header;
use super::memory::{Actor, Batch, Maybe, Site};
use super::program::Place;
use super::tasks::{Flags, Task};
use crate::jobs::BATCH;

/// The conditions of a graph's exits, laid out to be tested by the batch.
#[derive(Default)]
pub(super) struct Watchlist {
    conditions: Vec<Condition>,
    terms: Vec<Term>,
    /// The terms of each state's exits, and then of each node's exits from any state.
    lists: Vec<Range<u32>>,
    /// For each state.
    stays: Vec<Stay>,
}

/// One condition of an exit, or for an exit that has none, a stand-in.
#[derive(Clone, Copy)]
struct Term {
    condition: Option<u32>,
    is_last: bool,
    /// Whether the exit waits for its source to get somewhere.
    waits: bool,
}

/// What it takes to stay in a state.
#[derive(Clone, Copy)]
struct Stay {
    /// Counted from its machine's block.
    visit: Option<Site>,
    /// While its playhead is going forwards and is short of this, no wait is over.
    due_from: i64,
}

impl Watchlist {
    pub(super) fn new(
        graph: &graphs::Graph,
        contents: &Contents,
        places: &[Place],
        machines: &[u16],
    ) -> Self {
        let (mut watchlist, mut numbers) = (Self::default(), HashMap::new());
        let shared = graph.nodes.iter().map(|node| match &node.op {
            Op::Machine(machine) => machine.any_exits.as_slice(),
            _ => &[],
        });
        for exits in graph.states.iter().map(|state| state.exits.as_slice()).chain(shared) {
            let start = watchlist.terms.len() as u32;
            for transition in exits.iter().map(|&exit| &graph.transitions[usize::from(exit)]) {
                let (waits, count) =
                    (transition.wait != Wait::Nothing, transition.conditions.len().max(1));
                for index in 0..count {
                    let condition = transition.conditions.get(index).map(|&condition| {
                        let likeness = (
                            condition.parameter,
                            condition.comparison as u8,
                            condition.value.to_bits(),
                        );
                        *numbers.entry(likeness).or_insert_with(|| {
                            watchlist.conditions.push(condition);
                            watchlist.conditions.len() as u32 - 1
                        })
                    });
                    watchlist.terms.push(Term { condition, is_last: index + 1 == count, waits });
                }
            }
            watchlist.lists.push(start..watchlist.terms.len() as u32);
        }

        for (state, &machine) in graph.states.iter().zip(machines) {
            let exits = state.exits.iter().map(|&exit| &graph.transitions[usize::from(exit)]);
            let due = |node: u16| {
                let (op, place) = (&graph.nodes[usize::from(node)].op, &places[usize::from(node)]);
                exits.map(|exit| due_from(exit, op, place, contents)).min()
            };
            let first_visit = places[usize::from(machine)].own_words;
            watchlist.stays.push(Stay {
                visit: state.node.map(|node| Site {
                    node,
                    at: places[usize::from(node)].offset.unwrap_or(first_visit),
                }),
                due_from: state.node.and_then(due).unwrap_or(i64::MAX),
            });
        }
        watchlist
    }

    /// How many results an [`Alerts`] may have to remember.
    pub(super) fn len(&self) -> usize {
        self.lists.len() + self.conditions.len()
    }
}

fn due_from(exit: &graphs::Transition, source: &Op, place: &Place, contents: &Contents) -> i64 {
    match (exit.wait, source) {
        (Wait::Nothing, _) => i64::MAX,
        (Wait::Phase(phase), Op::Cycle(_)) if !place.mixed => phase,
        (Wait::End { break_loop: false }, Op::Clip(node)) if node.loop_mode != LoopMode::None => {
            i64::MAX
        }
        (Wait::End { .. }, Op::Clip(node)) => {
            (contents.clips[node.clip as usize].length - exit.fade()).units()
        }
        _ => i64::MIN,
    }
}

/// What has been worked out for the batch in hand.
#[derive(Default)]
pub(super) struct Alerts {
    /// For each list, and then each condition.
    results: Vec<Alert>,
    /// Tells what is known of this batch from what is left of the last.
    round: u64,
}

/// The lanes that meet the conditions of an exit that does not wait, and of one that does.
#[derive(Clone, Copy, Default)]
struct Alert {
    round: u64,
    lanes: [u64; 2],
    /// Of a list: no lane meets the conditions of an exit outside this part of it.
    part: [u32; 2],
}

impl Alerts {
    pub(super) fn new(results: usize) -> Self {
        Self { results: vec![Alert::default(); results], round: 0 }
    }

    pub(super) fn forget(&mut self) {
        self.round += 1;
    }

    #[inline(always)]
    fn of_list(&mut self, actor: &Actor<'_, impl Batch>, list: usize) -> [u64; 2] {
        match self.results[list] {
            Alert { round, lanes, .. } if round == self.round => lanes,
            _ => self.test_list(actor, list),
        }
    }

    /// Expressions are left to each instance.
    #[inline(never)]
    fn test_list(&mut self, actor: &Actor<'_, impl Batch>, list: usize) -> [u64; 2] {
        let Watchlist { conditions, terms, lists, .. } = &actor.program.watchlist;
        let (mut lanes, mut meeting) = ([0; 2], u64::MAX);
        let (mut exit, mut part) = (0, [u32::MAX, 0]);
        for term in &terms[lists[list].start as usize..lists[list].end as usize] {
            if let Some(index) = term.condition.filter(|_| meeting != 0).map(|index| index as usize)
            {
                let result = &mut self.results[lists.len() + index];
                if result.round != self.round {
                    let (condition, first) = (&conditions[index], actor.slot / BATCH * BATCH);
                    let lanes = actor.inputs.lanes_meeting(
                        actor.column(condition.parameter),
                        condition,
                        first,
                    );
                    *result = Alert { round: self.round, lanes: [lanes; 2], part: [0; 2] };
                }
                meeting &= result.lanes[0];
            }
            if term.is_last {
                if meeting != 0 {
                    part = [part[0].min(exit), exit + 1];
                }
                exit += 1;
                lanes[usize::from(term.waits)] |= std::mem::replace(&mut meeting, u64::MAX);
            }
        }
        self.results[list] = Alert { round: self.round, lanes, part };
        lanes
    }
}

impl<'a, W: Batch> Actor<'a, W> {
    /// The visit that a machine has to hand its task on to, if that is all that it has to do.
    #[inline(always)]
    pub(super) fn undisturbed(&self, task: &Task, alerts: &mut Alerts) -> Option<Site> {
        let (site, machine) = (task.site, self.machine(task.site.node)?);
        let header: Header = self.load(site.at);
        let state = header.state(machine);
        let Site { node, at } = self.program.watchlist.stays[usize::from(state)].visit?;
        let is_steered = || machine.routing.is_some() && self.is_steered(site);
        let is_asked = || machine.request.is_some_and(|request| self.is_set(request));
        let is_disturbed = header.fade != Maybe::NONE
            || !task.is(Flags::HELD)
                && (self.may_leave(task, state, alerts) || is_steered() || is_asked());
        (!is_disturbed).then_some(Site { node, at: site.at + at })
    }

    /// The parts of a machine's exits from any state, and of its current `state`'s own, outside
    /// which no conditions hold.
    pub(super) fn exits_worth_trying<'m>(
        &self,
        machine: &'m graphs::Machine,
        node: u16,
        state: u16,
        alerts: &mut Alerts,
    ) -> [&'m [u16]; 2]
    where
        'a: 'm,
    {
        let shared = (self.graph.states.len() + usize::from(node), &machine.any_exits);
        [shared, (state.into(), &self.state(state).exits)].map(|(list, exits)| {
            alerts.of_list(self, list);
            let [start, end] = alerts.results[list].part;
            exits.get(start as usize..end as usize).unwrap_or_default()
        })
    }

    /// `false` if no exit of a machine's current `state` can be due.
    #[inline(always)]
    pub(super) fn may_leave(&self, task: &Task, state: u16, alerts: &mut Alerts) -> bool {
        let Stay { visit, due_from } = self.program.watchlist.stays[usize::from(state)];
        let Some(visit) = visit else { return true };
        let [free, waiting] = alerts.of_list(self, state.into());
        let shared = alerts.of_list(self, self.graph.states.len() + usize::from(task.site.node));

        let head = self.head(task.site.at + visit.at);
        let is_due = (head.playhead.unfolded >= due_from)
            | head.backward
            | (head.wraps > 0)
            | task.is(Flags::REVERSED);
        let lanes = free | shared[0] | shared[1] | if is_due { waiting } else { 0 };
        lanes >> (self.slot % BATCH) & 1 != 0
    }
}
