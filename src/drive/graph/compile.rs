//! Makes a stored graph ready to run: builds each node, and lays out its state.
//!
//! A node's block is its own variables and then its inputs' blocks. All zeros is its initial state.
//!
//! A machine's states mostly share their memory. Each stay in a state is a *visit* with a block of
//! its own, and there are only as many blocks as visits can overlap, so 200 states take no more
//! than four. A state that can be resumed, plays on unseen, or has a [stateful node](graphs::Graph::stateful_nodes) in
//! it, keeps its own block.

use std::collections::HashMap;

use throng_formats::graphs::{Op, ParameterKind};
use throng_formats::limits::MAX_DEPTH;
use throng_formats::{Contents, graphs};

use super::memory::Var;
use super::nodes::{AnyNode, ConditionTable, StateUse, VisitBlocks};
use super::survey::{self, ClipKeys};

/// A graph as the runtime runs it. It is made once for each archive.
pub(crate) struct CompiledGraph {
    pub(super) nodes: Vec<NodeLayout>,
    /// For each state, the node of its machine.
    pub(super) machine_of: Vec<u16>,
    /// The routed machines that are beneath a state of another machine.
    pub(super) inner_routed: Vec<u16>,
    pub(super) conditions: ConditionTable,
    pub(crate) first_machine: Option<u16>,
    /// For each parameter, its column. Graphs that have a parameter of the same name and type
    /// share the column.
    pub(super) columns: Vec<u32>,
    pub(super) needs: Needs,
    /// The most clips that play at once.
    pub(super) max_clips: usize,
    pub(crate) has_state_events: bool,
    pub(crate) has_inertial_transitions: bool,
    /// The requests and seeks that are cleared after every step, read or not.
    pub(super) expiring: Vec<u16>,
    /// For each state, the method calls that it is sure to make, sorted. In a synced fade the
    /// heaviest state fires these, and the others mute them.
    pub(super) calls: Vec<Vec<[u32; 4]>>,
}

/// What a graph's nodes need besides their own variables.
#[derive(Default)]
pub(crate) struct Needs {
    /// Whether any draws random numbers.
    pub(super) seed: bool,
    /// How many have a filter, and so make masks.
    pub(super) filters: usize,
}

/// A node, and where its block lies.
pub(crate) struct NodeLayout {
    pub(super) node: AnyNode,
    /// The block's first word, counted from its parent's. `None` for a state that has visits.
    pub(super) offset: Option<u32>,
    /// The block's first word, counted from the start of memory and leaving out any visit's offset.
    pub(super) word: u32,
    /// The size of the node's own variables, and of its whole block.
    pub(super) own_words: u32,
    pub(super) words: u32,
    /// Whether a one-shot or a transition waits for the node to get somewhere.
    pub(super) is_awaited: bool,
    /// The nearest state that the node is, or is beneath.
    pub(super) state: Option<u16>,
}

/// What a node is built with. Its inputs have been built already.
pub(crate) struct NodeBuilder<'a> {
    pub(super) contents: &'a Contents,
    pub(super) clip_keys: &'a ClipKeys,
    pub(super) graph: &'a graphs::Graph,
    pub(super) needs: &'a mut Needs,
    /// For each node, what it is to its machine if it is a state.
    states: &'a [Option<StateUse>],
    /// For each node, the one that it is a clip set's version of, or else itself.
    originals: &'a [usize],
    index: usize,
    /// The size of each input's block.
    block_words: &'a [u32],
    own_words: u32,
    visit_words: u32,
}

impl NodeBuilder<'_> {
    /// Adds a variable to the node.
    pub(super) fn var<T>(&mut self) -> Var<T> {
        self.own_words += Var::<T>::WORDS;
        Var::at(self.own_words - Var::<T>::WORDS)
    }

    /// Adds so many variables of one type to the node.
    pub(super) fn vars<T>(&mut self, count: usize) -> Vec<Var<T>> {
        (0..count).map(|_| self.var()).collect()
    }

    /// What the node is to its machine, if it is a state or a version of one.
    pub(super) fn state(&self) -> Option<StateUse> {
        self.states[self.originals[self.index]]
    }

    /// Whether a state's memory outlasts a visit.
    pub(super) fn has_own_block(&self, state: usize) -> bool {
        self.graph.states[state]
            .node
            .is_some_and(|node| !has_visits(self.states[usize::from(node)]))
    }

    /// Adds so many blocks for the visits of a machine, after the last of its variables.
    pub(super) fn visits(&mut self, count: u32) -> VisitBlocks {
        let inputs = self.graph.inputs(self.index).map(usize::from);
        let visited = inputs.filter(|&input| has_visits(self.states[input]));
        let words = visited.map(|input| self.block_words[input]).max().unwrap_or(0);
        self.visit_words = count * words;
        VisitBlocks { first: self.own_words, words }
    }
}

fn has_visits(state: Option<StateUse>) -> bool {
    state.is_some_and(|state| !state.has_own_block)
}

impl CompiledGraph {
    pub(super) fn all_of(contents: &Contents) -> Vec<Self> {
        let (mut numbers, clip_keys) = (HashMap::new(), ClipKeys::of(contents));
        let compiled = contents.graphs.iter().map(|graph| {
            let columns = graph.parameters.iter().map(|parameter| {
                let next = numbers.len() as u32;
                *numbers
                    .entry((&parameter.name, parameter.kind, &parameter.choices))
                    .or_insert(next)
            });
            Self::new(graph, contents, &clip_keys, columns.collect())
        });
        compiled.collect()
    }

    fn new(
        graph: &graphs::Graph,
        contents: &Contents,
        clip_keys: &ClipKeys,
        columns: Vec<u32>,
    ) -> Self {
        let mut needs = Needs::default();
        let mut nodes = build_nodes(graph, contents, clip_keys, &mut needs);
        place_blocks(graph, &mut nodes, needs.seed.into());

        let (mut machine_of, mut inner_routed) = (vec![0; graph.states.len()], Vec::new());
        for (layout, index) in nodes.iter().zip(0..=u16::MAX) {
            let Some(machine) = layout.node.as_machine() else { continue };
            machine_of[machine.states()].fill(index);
            if machine.is_routed() && layout.state.is_some() {
                inner_routed.push(index);
            }
        }
        let first_machine = nodes.iter().position(|layout| layout.node.as_machine().is_some());
        let is_request = |kind| matches!(kind, ParameterKind::Request | ParameterKind::Seek);
        let expiring = graph
            .parameters
            .iter()
            .zip(0..=u16::MAX)
            .filter(|(it, _)| is_request(it.kind) && !graph.requests_wait);
        Self {
            conditions: ConditionTable::new(graph, &nodes, &machine_of),
            first_machine: first_machine.map(|index| index as u16),
            nodes,
            machine_of,
            inner_routed,
            columns,
            needs,
            max_clips: graph.max_clips()[0],
            has_state_events: graph.states.iter().any(|state| !state.events.is_empty()),
            has_inertial_transitions: graph.transitions.iter().any(|it| it.inertial),
            expiring: expiring.map(|(_, index)| index).collect(),
            calls: survey::calls_of_synced_states(graph, contents),
        }
    }

    /// How many words an instance needs.
    pub(super) fn words(&self) -> usize {
        (self.nodes[0].word + self.nodes[0].words) as usize
    }

    /// How many of the first words most steps use: for a machine at the root, its own, its current
    /// visit's and those of one that fades out.
    pub(super) fn busy_words(&self) -> usize {
        const MOST: usize = 16;
        let root = &self.nodes[0];
        let busy = match root.node.as_machine().map(|machine| machine.visits) {
            Some(visits) if visits.words > 0 => root.words.min(visits.offset(2)),
            _ => root.words,
        };
        MOST.min((root.word + busy) as usize)
    }

    /// The most masks that an instance makes in an ordinary step, and in listing it.
    pub(super) fn max_masks(&self) -> usize {
        match self.needs.filters {
            0 => 0,
            filters => 2 * (2 * self.max_clips + filters.min(MAX_DEPTH)),
        }
    }

    /// The state and the machine that a node is beneath, and so on outwards.
    pub(super) fn states_above(&self, node: u16) -> impl Iterator<Item = (u16, u16)> + Clone {
        let above = |node: u16| {
            let state = self.nodes[usize::from(node)].state?;
            Some((state, self.machine_of[usize::from(state)]))
        };
        std::iter::successors(above(node), move |&(_, machine)| above(machine))
    }
}

/// Builds the nodes from the leaves up, which gives each the size of its block.
fn build_nodes(
    graph: &graphs::Graph,
    contents: &Contents,
    clip_keys: &ClipKeys,
    needs: &mut Needs,
) -> Vec<NodeLayout> {
    let (states, mut block_words) = (StateUse::of_nodes(graph), vec![0; graph.nodes.len()]);
    let (mut offsets, mut nodes) = (vec![None; graph.nodes.len()], Vec::new());
    let (awaited, mut originals) =
        (survey::awaited_nodes(graph), Vec::from_iter(0..graph.nodes.len()));
    for (index, _) in graph.nodes.iter().enumerate().filter(|it| matches!(it.1.op, Op::Variants(_)))
    {
        graph.inputs(index).for_each(|version| originals[usize::from(version)] = index);
    }
    for (index, stored) in graph.nodes.iter().enumerate().rev() {
        let mut builder = NodeBuilder {
            contents,
            clip_keys,
            graph,
            needs,
            states: &states,
            originals: &originals,
            index,
            block_words: &block_words,
            own_words: 0,
            visit_words: 0,
        };
        let node = AnyNode::new(&stored.op, &mut builder);
        let (own_words, mut words) = (builder.own_words, builder.own_words + builder.visit_words);
        for input in graph.inputs(index).map(usize::from).filter(|&it| !has_visits(states[it])) {
            offsets[input] = Some(words);
            words += block_words[input];
        }
        block_words[index] = words;
        let state = states[index].map(|state| state.index);
        nodes.push(NodeLayout {
            node,
            offset: None,
            word: 0,
            own_words,
            words,
            is_awaited: awaited[index],
            state,
        });
    }
    nodes.reverse();
    std::iter::zip(&mut nodes, offsets).for_each(|(layout, offset)| layout.offset = offset);
    nodes
}

/// Works down from a root at `first_word`, giving each node its first word and its nearest state.
fn place_blocks(graph: &graphs::Graph, nodes: &mut [NodeLayout], first_word: u32) {
    nodes[0].word = first_word;
    for parent in 0..nodes.len() {
        let NodeLayout { word, state, .. } = nodes[parent];
        for input in graph.inputs(parent) {
            let input = &mut nodes[usize::from(input)];
            input.word = word + input.offset.unwrap_or(0);
            input.state = input.state.or(state);
        }
    }
}
