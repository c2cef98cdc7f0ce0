//! Finding out, for a whole batch at once, which machines may have a transition due.
//!
//! Each distinct condition is tested for the batch the first time that it is needed, and so is each
//! state's list of exits. A state with a hundred exits then costs an instance one bit.

use std::collections::HashMap;
use std::ops::Range;

use throng_formats::graphs::{self, Condition, Machine, Wait};
use throng_formats::limits::MAX_EXPRESSION_DEPTH;

use crate::batch::{BATCH, PerLane};
use crate::drive::graph::compile::NodeLayout;
use crate::drive::graph::instance_view::InstanceMut;
use crate::drive::graph::memory::Address;
use crate::drive::graph::nodes::leaf::FIRST_PLAYHEAD;
use crate::drive::graph::tasks::Tasks;
use crate::simd::vectorised;

/// The conditions of a graph's transitions, laid out to be tested by the batch.
#[derive(Default)]
pub(crate) struct ConditionTable {
    tests: Vec<Test>,
    /// The indices of each transition's tests in turn.
    terms: Vec<u32>,
    transitions: Vec<TransitionEntry>,
    states: Vec<StateEntry>,
    /// One list of exits for each state, and then one for each node: those from any of its states.
    lists: usize,
}

#[derive(Clone, Copy)]
enum Test {
    Condition(Condition),
    /// The expression of this transition.
    Expression(u16),
}

struct TransitionEntry {
    terms: Range<u32>,
    /// Whether it waits for its source to get somewhere.
    waits: bool,
}

/// What it takes to tell that an instance stays in a state.
#[derive(Clone, Copy)]
struct StateEntry {
    /// The state's node in the current visit, counted from the machine's block.
    visit: Option<Address>,
    /// While the node's playhead is going forwards and is short of this, no wait is over.
    due_from: i64,
    /// The first state whose exits have the same conditions, and so the same results.
    alike: u16,
}

impl ConditionTable {
    pub(crate) fn new(graph: &graphs::Graph, nodes: &[NodeLayout], machine_of: &[u16]) -> Self {
        let mut table = Self { lists: graph.states.len() + nodes.len(), ..Self::default() };
        let mut numbers = HashMap::new();
        for (transition, index) in graph.transitions.iter().zip(0..=u16::MAX) {
            let start = table.terms.len() as u32;
            for &it in &transition.conditions {
                let key = (it.parameter, it.comparison as u8, it.value.to_bits());
                let test = *numbers.entry(key).or_insert_with(|| table.add(Test::Condition(it)));
                table.terms.push(test);
            }
            if !transition.expression.is_empty() {
                let test = table.add(Test::Expression(index));
                table.terms.push(test);
            }
            let (terms, waits) =
                (start..table.terms.len() as u32, transition.wait != Wait::Nothing);
            table.transitions.push(TransitionEntry { terms, waits });
        }

        let transition = |&exit: &u16| &graph.transitions[usize::from(exit)];
        let mut first_alike = HashMap::new();
        for ((state, &machine), index) in graph.states.iter().zip(machine_of).zip(0..=u16::MAX) {
            let conditions = Vec::from_iter(state.exits.iter().map(|&exit| {
                let TransitionEntry { terms, waits } = &table.transitions[usize::from(exit)];
                (&table.terms[terms.start as usize..terms.end as usize], *waits)
            }));
            let alike = *first_alike.entry(conditions).or_insert(index);
            let mut entry = StateEntry { visit: None, due_from: i64::MAX, alike };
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
        self.lists + self.tests.len()
    }

    fn add(&mut self, test: Test) -> u32 {
        self.tests.push(test);
        self.tests.len() as u32 - 1
    }
}

/// The results for the batch in hand.
pub(crate) struct ConditionCache {
    /// For each list, and then each test.
    results: Vec<CachedResult>,
    /// Counts batches. A result of another batch is stale.
    batch: u64,
    /// The lanes that are taking a step.
    lanes: u64,
    stack: Vec<PerLane<f32>>,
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
        let stack = vec![[0.0; BATCH]; MAX_EXPRESSION_DEPTH + 1];
        Self { results: vec![CachedResult::default(); results], batch: 0, lanes: 0, stack }
    }

    pub(crate) fn begin_batch(&mut self, lanes: u64) {
        (self.batch, self.lanes) = (self.batch + 1, lanes);
    }

    /// Those of a machine's `tasks`, which are all in this `state`, that may have an exit due.
    #[inline(always)]
    pub(super) fn may_leave(
        &mut self,
        instance: &InstanceMut<'_>,
        tasks: &Tasks<'_>,
        state: u16,
    ) -> u64 {
        let StateEntry { visit, due_from, .. } =
            instance.compiled.conditions.states[usize::from(state)];
        let (Some(visit), Some((machine, _))) = (visit, instance.machine(tasks.at.node)) else {
            return tasks.lanes;
        };
        let [from_any_state, own] = lists(instance, &machine.machine, tasks.at.node, state);
        let ([free, waiting], [any_free, any_waiting]) =
            (self.list(instance, own).lanes, self.list(instance, from_any_state).lanes);
        // If the state is not a leaf, this word is no playhead. That is harmless: `due_from` is
        // then `i64::MIN`, or no exit waits.
        let (source, waiting) =
            (Address { word: tasks.at.word + visit.word, ..visit }, waiting & tasks.lanes);
        let due = instance.lanes(source, FIRST_PLAYHEAD).filter(waiting, move |head| {
            let head = head.unpack();
            (head.playhead.unfolded >= due_from) | head.backward | (head.wraps > 0)
        });
        tasks.lanes & (free | any_free | any_waiting | due | waiting & tasks.reversed)
    }

    /// The machine's exits from any state, and its current `state`'s own, whose conditions may hold.
    pub(super) fn exits_worth_trying<'a>(
        &mut self,
        instance: &InstanceMut<'a>,
        machine: &'a Machine,
        node: u16,
        state: u16,
    ) -> [&'a [u16]; 2] {
        lists(instance, machine, node, state).map(|list| {
            let [start, end] = self.list(instance, list).candidates;
            list.exits.get(start as usize..end as usize).unwrap_or_default()
        })
    }

    /// The lanes that meet all the conditions of a transition.
    #[inline]
    pub(super) fn meeting(&mut self, instance: &InstanceMut<'_>, transition: u16) -> u64 {
        let ConditionTable { tests, terms, transitions, lists, .. } = &instance.compiled.conditions;
        let (Range { start, end }, mut meeting) =
            (transitions[usize::from(transition)].terms.clone(), self.lanes);
        for &test in &terms[start as usize..end as usize] {
            let result = &mut self.results[lists + test as usize];
            if result.batch != self.batch && meeting != 0 {
                result.batch = self.batch;
                result.lanes[0] = vectorised(
                    #[inline(always)]
                    || tests[test as usize].run(instance, self.lanes, &mut self.stack),
                );
            }
            meeting &= result.lanes[0];
        }
        meeting
    }

    #[inline(always)]
    fn list(&mut self, instance: &InstanceMut<'_>, list: ExitList<'_>) -> CachedResult {
        if self.results[list.number].batch != self.batch {
            self.test_list(instance, list);
        }
        self.results[list.number]
    }

    #[inline(never)]
    fn test_list(&mut self, instance: &InstanceMut<'_>, list: ExitList<'_>) {
        let (mut lanes, mut candidates) = ([0; 2], [u32::MAX, 0]);
        for (&exit, index) in list.exits.iter().zip(0..) {
            let meeting = self.meeting(instance, exit);
            if meeting != 0 {
                candidates = [candidates[0].min(index), index + 1];
                let waits = instance.compiled.conditions.transitions[usize::from(exit)].waits;
                lanes[usize::from(waits)] |= meeting;
            }
        }
        self.results[list.number] = CachedResult { batch: self.batch, lanes, candidates };
    }
}

impl Test {
    /// Those of some `lanes` that pass.
    #[inline(always)]
    fn run(self, instance: &InstanceMut<'_>, lanes: u64, stack: &mut [PerLane<f32>]) -> u64 {
        match self {
            Self::Condition(Condition { parameter, comparison, value }) => {
                instance.filter_parameter(parameter, lanes, move |it| comparison.holds(it, value))
            }
            Self::Expression(transition) => {
                instance.evaluate(&instance.transition(transition).expression, lanes, stack)
            }
        }
    }
}

#[derive(Clone, Copy)]
struct ExitList<'a> {
    /// Its place among the results.
    number: usize,
    exits: &'a [u16],
}

/// A machine's exits from any state, and those of one `state`.
#[inline(always)]
fn lists<'a>(
    instance: &InstanceMut<'a>,
    machine: &'a Machine,
    node: u16,
    state: u16,
) -> [ExitList<'a>; 2] {
    [
        ExitList {
            number: instance.graph.states.len() + usize::from(node),
            exits: &machine.any_exits,
        },
        ExitList {
            number: instance.compiled.conditions.states[usize::from(state)].alike.into(),
            exits: &instance.state(state).exits,
        },
    ]
}
