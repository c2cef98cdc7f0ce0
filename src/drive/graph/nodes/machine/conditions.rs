//! Finding out, for a whole batch at once, which machines may have a transition due.
//!
//! Each distinct condition is tested for the batch the first time that it is needed, and so is each
//! state's list of exits. A state with a hundred exits then costs an instance one bit.

use std::collections::HashMap;
use std::ops::Range;

use throng_formats::graphs::{self, Condition, Machine, Transition, Wait};

use crate::batch::BATCH;
use crate::drive::graph::compile::NodeLayout;
use crate::drive::graph::memory::{Address, InstanceMut};
use crate::drive::graph::nodes::leaf::FIRST_PLAYHEAD;
use crate::drive::graph::tasks::{Flags, Task};

/// The conditions of a graph's exits, laid out to be tested by the batch.
#[derive(Default)]
pub(crate) struct ConditionTable {
    conditions: Vec<Condition>,
    terms: Vec<Term>,
    /// The terms of each state's exits, and then of each node's exits from any state.
    lists: Vec<Range<u32>>,
    states: Vec<StateEntry>,
}

/// One condition of an exit. An exit without conditions has one term, which always holds.
#[derive(Clone, Copy)]
struct Term {
    condition: Option<u32>,
    is_last: bool,
    /// Whether the exit waits for its source to get somewhere.
    waits: bool,
}

/// What it takes to tell that an instance stays in a state.
#[derive(Clone, Copy)]
struct StateEntry {
    /// The state's node in the current visit, counted from the machine's block.
    visit: Option<Address>,
    /// While the node's playhead is going forwards and is short of this, no wait is over.
    due_from: i64,
}

impl ConditionTable {
    pub(crate) fn new(graph: &graphs::Graph, nodes: &[NodeLayout], machine_of: &[u16]) -> Self {
        let (mut table, mut numbers) = (Self::default(), HashMap::new());
        let from_any_state =
            nodes.iter().map(|it| it.node.as_machine().map_or(&[][..], |it| &it.machine.any_exits));
        let transition = |&exit: &u16| &graph.transitions[usize::from(exit)];
        for exits in graph.states.iter().map(|state| &state.exits[..]).chain(from_any_state) {
            let start = table.terms.len() as u32;
            for Transition { conditions, wait, .. } in exits.iter().map(transition) {
                let (waits, count) = (*wait != Wait::Nothing, conditions.len().max(1));
                for index in 0..count {
                    let condition = conditions.get(index).map(|&it| {
                        let key = (it.parameter, it.comparison as u8, it.value.to_bits());
                        *numbers.entry(key).or_insert_with(|| {
                            table.conditions.push(it);
                            table.conditions.len() as u32 - 1
                        })
                    });
                    table.terms.push(Term { condition, is_last: index + 1 == count, waits });
                }
            }
            table.lists.push(start..table.terms.len() as u32);
        }

        for (state, &machine) in graph.states.iter().zip(machine_of) {
            let mut entry = StateEntry { visit: None, due_from: i64::MAX };
            if let Some((node, machine)) =
                state.node.zip(nodes[usize::from(machine)].node.as_machine())
            {
                let layout = &nodes[usize::from(node)];
                let waiting =
                    state.exits.iter().map(transition).filter(|it| it.wait != Wait::Nothing);
                entry.visit =
                    Some(Address { node, word: layout.offset.unwrap_or(machine.visits.first) });
                entry.due_from = waiting
                    .map(|exit| layout.node.earliest_exit_position(exit))
                    .fold(i64::MAX, i64::min);
            }
            table.states.push(entry);
        }
        table
    }

    /// How many results a [`ConditionCache`] may have to hold.
    pub(crate) fn len(&self) -> usize {
        self.lists.len() + self.conditions.len()
    }

    /// The address of a state's node in the current visit of a machine.
    #[inline(always)]
    pub(super) fn visit(&self, state: u16, machine: Address) -> Option<Address> {
        let Address { node, word } = self.states[usize::from(state)].visit?;
        Some(Address { node, word: machine.word + word })
    }
}

/// The results for the batch in hand.
pub(crate) struct ConditionCache {
    /// For each list, and then each condition.
    results: Vec<CachedResult>,
    /// Counts batches. A result of another batch is stale.
    batch: u64,
}

#[derive(Clone, Copy, Default)]
struct CachedResult {
    batch: u64,
    /// The lanes that meet the conditions of an exit that does not wait, and of one that does.
    lanes: [u64; 2],
    /// For a list: no lane meets the conditions of an exit outside this range of it.
    candidates: [u32; 2],
}

impl ConditionCache {
    pub(crate) fn new(results: usize) -> Self {
        Self { results: vec![CachedResult::default(); results], batch: 0 }
    }

    pub(crate) fn clear(&mut self) {
        self.batch += 1;
    }

    /// `false` if no exit of a machine's current `state` can be due.
    #[inline(always)]
    pub(super) fn may_leave(
        &mut self,
        instance: &InstanceMut<'_>,
        task: &Task,
        state: u16,
    ) -> bool {
        let table = &instance.compiled.conditions;
        let Some(visit) = table.visit(state, task.at) else { return true };
        let [free, waiting] = self.lanes(instance, state.into());
        let from_any_state = self.lanes(instance, table.states.len() + usize::from(task.at.node));
        // A branch has no playhead there, but is either always due or has no exit that waits.
        let head = instance.get(visit, FIRST_PLAYHEAD).unpack();
        let is_due = (head.playhead.unfolded >= table.states[usize::from(state)].due_from)
            | head.backward
            | (head.wraps > 0)
            | task.is(Flags::REVERSED);
        let lanes = free | from_any_state[0] | from_any_state[1] | if is_due { waiting } else { 0 };
        lanes >> (instance.slot % BATCH) & 1 != 0
    }

    /// The machine's exits from any state, and its current `state`'s own, whose conditions may hold.
    pub(super) fn exits_worth_trying<'a>(
        &mut self,
        instance: &InstanceMut<'a>,
        machine: &'a Machine,
        node: u16,
        state: u16,
    ) -> [&'a [u16]; 2] {
        let from_any_state = (instance.graph.states.len() + usize::from(node), &machine.any_exits);
        [from_any_state, (state.into(), &instance.state(state).exits)].map(|(list, exits)| {
            self.lanes(instance, list);
            let [start, end] = self.results[list].candidates;
            exits.get(start as usize..end as usize).unwrap_or_default()
        })
    }

    #[inline(always)]
    fn lanes(&mut self, instance: &InstanceMut<'_>, list: usize) -> [u64; 2] {
        match self.results[list] {
            CachedResult { batch, lanes, .. } if batch == self.batch => lanes,
            _ => self.test_list(instance, list),
        }
    }

    /// Tests a list of exits for the whole batch. Expressions are left to each instance.
    #[inline(never)]
    fn test_list(&mut self, instance: &InstanceMut<'_>, list: usize) -> [u64; 2] {
        let ConditionTable { conditions, terms, lists, .. } = &instance.compiled.conditions;
        let (mut lanes, mut meeting) = ([0; 2], u64::MAX);
        let (mut exit, mut candidates) = (0, [u32::MAX, 0]);
        for term in &terms[lists[list].start as usize..lists[list].end as usize] {
            if let Some(index) = term.condition.filter(|_| meeting != 0) {
                let result = &mut self.results[lists.len() + index as usize];
                if result.batch != self.batch {
                    let (condition, first_slot) =
                        (&conditions[index as usize], instance.slot / BATCH * BATCH);
                    let lanes = instance.parameters.lanes_meeting(
                        instance.column(condition.parameter),
                        condition,
                        first_slot,
                    );
                    *result =
                        CachedResult { batch: self.batch, lanes: [lanes; 2], candidates: [0; 2] };
                }
                meeting &= result.lanes[0];
            }
            if term.is_last {
                if meeting != 0 {
                    candidates = [candidates[0].min(exit), exit + 1];
                }
                exit += 1;
                lanes[usize::from(term.waits)] |= std::mem::replace(&mut meeting, u64::MAX);
            }
        }
        self.results[list] = CachedResult { batch: self.batch, lanes, candidates };
        lanes
    }
}
