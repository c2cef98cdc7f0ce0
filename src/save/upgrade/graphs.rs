//! Version 1's crowds of graphs: parameters, a record for each node, and montages.

use std::collections::BTreeMap;

use throng_formats::graphs::{Cycle, Entry, Graph, Machine, Op, ParameterKind, Routing};
use throng_formats::{Time, save};

use super::Converter;
use super::fields::{Cell, Playhead};
use crate::error::Result;

/// The two numbers that a node last weighed its inputs by.
type Latched = Option<[f32; 2]>;

/// A graph, and which of its nodes have a record in every instance.
struct Tree<'a> {
    graph: &'a Graph,
    /// For each node, whether it has a record even while it is a state that is not playing.
    has_own_block: Vec<bool>,
    /// For each node, the inputs whose records always follow its own.
    fixed_inputs: Vec<Vec<u16>>,
}

impl<'a> Tree<'a> {
    fn new(graph: &'a Graph) -> Self {
        let mut has_own_block = graph.stateful_nodes();
        let resuming = graph.transitions.iter().filter(|it| it.entry == Entry::Resume);
        for node in resuming.filter_map(|it| graph.states.get(usize::from(it.to))?.node) {
            has_own_block[usize::from(node)] = true;
        }
        let fixed_inputs = graph.nodes.iter().enumerate().map(|(index, node)| {
            let is_machine = matches!(node.op, Op::Machine(_));
            graph
                .inputs(index)
                .filter(|&it| !is_machine || has_own_block[usize::from(it)])
                .collect()
        });
        Self { graph, fixed_inputs: fixed_inputs.collect(), has_own_block }
    }
}

/// The graphs that a save lists, by their indices in the archive.
#[derive(Default)]
struct Listed<'a> {
    trees: BTreeMap<usize, Tree<'a>>,
    first: Option<usize>,
}

impl<'a> Converter<'a> {
    pub(super) fn graphs(&mut self) -> Result<()> {
        self.no_sub_animations();
        let listed = self.graph_list()?;
        let graph_of_slot = self.graph_choices(listed.first)?;
        for slot in self.live_slots() {
            let Some(graph) = graph_of_slot[slot] else { continue };
            let tree = listed.trees.get(&graph);
            let tree = tree.ok_or_else(|| self.input.impossible("an instance's graph"))?;
            self.memory(tree)?;
        }
        self.list(Self::montages)
    }

    fn graph_list(&mut self) -> Result<Listed<'a>> {
        let (contents, mut listed) = (self.contents, Listed::default());
        for _ in 0..self.count()? {
            let index = self.graph()?;
            self.input.require(!listed.trees.contains_key(&index), "a repeated graph")?;
            let graph = &contents.graphs[index];
            let schema_hash = save::schema_hash(graph, &contents.clips);
            self.input.expect_schema_hash(&graph.id, schema_hash)?;
            self.out.put(schema_hash);
            self.parameters(graph)?;
            listed.trees.insert(index, Tree::new(graph));
            listed.first.get_or_insert(index);
        }
        Ok(listed)
    }

    fn parameters(&mut self, graph: &Graph) -> Result<()> {
        graph.parameters.iter().try_for_each(|parameter| {
            self.column(match parameter.kind {
                ParameterKind::Float | ParameterKind::Seek => Cell::of::<f32>(),
                ParameterKind::Vec2 => Cell::of::<[f32; 2]>(),
                ParameterKind::Bool | ParameterKind::Trigger => Cell::of::<bool>(),
                ParameterKind::Request => Cell::of::<i32>(),
                _ => return Err(self.input.impossible("a kind of parameter")),
            })
        })
    }

    /// Converts the list of slots that are not in the `first` graph. Returns each slot's graph, or
    /// `None` for a slot that plays a lone clip.
    fn graph_choices(&mut self, first: Option<usize>) -> Result<Vec<Option<usize>>> {
        let mut graph_of_slot = vec![first; self.live.len()];
        for _ in 0..self.count()? {
            let (slot, has_graph) = (self.slot()?, self.copy()?);
            graph_of_slot[slot] = if has_graph {
                Some(self.graph()?)
            } else {
                self.playback()?;
                None
            };
        }
        Ok(graph_of_slot)
    }

    fn memory(&mut self, tree: &Tree<'_>) -> Result<()> {
        self.copy::<Option<u64>>()?; // seed
        self.node(tree, 0)
    }

    /// Converts a node's record, and then those of its inputs.
    fn node(&mut self, tree: &Tree<'_>, node: u16) -> Result<()> {
        match &tree.graph.nodes[usize::from(node)].op {
            Op::Clip(_) => self.leaf(1),
            Op::Cycle(cycle) => self.cycle(cycle),
            Op::Space(_) => self.space(),
            Op::Mix(_) => self.mix(),
            Op::OneShot(_) => self.one_shot(),
            Op::TimeScale { .. } => self.time_scale(),
            Op::TimeSeek { .. } => Ok(()),
            Op::Machine(machine) => self.machine(tree, machine),
        }?;
        tree.fixed_inputs[usize::from(node)].iter().try_for_each(|&input| self.node(tree, input))
    }

    /// A cycle whose clips differ in loop mode has a playhead for each of the three modes.
    fn cycle(&mut self, cycle: &Cycle) -> Result<()> {
        let is_mixed = cycle.clips.windows(2).any(|pair| pair[0].1 != pair[1].1);
        self.leaf(if is_mixed { 3 } else { 1 })
    }

    fn leaf(&mut self, playheads: usize) -> Result<()> {
        (0..playheads).try_for_each(|_| self.leaf_playhead())?;
        self.copy::<Latched>()?;
        self.copy_only::<Option<i64>>() // position before the last step
    }

    fn leaf_playhead(&mut self) -> Result<()> {
        self.copy::<Playhead>()?;
        self.copy::<[bool; 4]>()?; // begun, backward, met a seam, on the fast path
        self.copy_only::<u8>() // wraps
    }

    fn space(&mut self) -> Result<()> {
        self.copy::<Latched>()?;
        self.copy_only::<Option<u16>>() // nearest input
    }

    fn mix(&mut self) -> Result<()> {
        self.copy_only::<Latched>()
    }

    fn one_shot(&mut self) -> Result<()> {
        self.copy::<u8>()?; // status
        self.copy::<bool>()?; // reversed
        self.copy::<f32>()?; // weight
        self.copy::<Time>()?; // clock
        self.copy::<f32>()?; // weight when it began to stop
        self.copy_only::<u32>() // time since then
    }

    fn time_scale(&mut self) -> Result<()> {
        self.copy_only::<i64>() // remainder
    }

    /// Converts a machine's record, and then those of its playing states that lack their own block.
    fn machine(&mut self, tree: &Tree<'_>, machine: &Machine) -> Result<()> {
        let current = self.copy::<u16>()?;
        let fading = self.machine_fade()?;
        let shown = match machine.routing {
            Some(routing) => self.route(routing, machine, current)?,
            None => Some(current),
        };
        for state in shown.into_iter().chain(fading).map(usize::from) {
            self.input.require(machine.states().contains(&state), "a state")?;
            let node = tree.graph.states[state].node;
            if let Some(node) = node.filter(|&node| !tree.has_own_block[usize::from(node)]) {
                self.node(tree, node)?;
            }
        }
        Ok(())
    }

    /// Returns the states that are fading out.
    fn machine_fade(&mut self) -> Result<Vec<u16>> {
        let (transition, mut fading) = (self.copy::<Option<u16>>()?, Vec::new());
        if transition.is_some() {
            self.copy::<u32>()?; // elapsed
            self.list(|this| {
                fading.push(this.copy()?);
                this.copy_only::<f32>() // share
            })?;
        }
        Ok(fading)
    }

    /// Converts the rest of a routed machine's record. Returns the state that the machine shows:
    /// at `Start` its entrance, at `End` its last state, and otherwise the current one.
    fn route(&mut self, routing: Routing, machine: &Machine, current: u16) -> Result<Option<u16>> {
        let [_goal, _hop, last] = self.copy::<[Option<u16>; 3]>()?;
        self.copy::<[bool; 2]>()?; // halted, forced
        self.copy::<[Option<u16>; 2]>()?; // commands to start and to travel
        self.copy::<[bool; 4]>()?; // may teleport, next, halt, in passing
        Ok(if current == routing.end {
            last
        } else if current == machine.initial {
            routing.entrance
        } else {
            Some(current)
        })
    }

    /// One slot's montages.
    fn montages(&mut self) -> Result<()> {
        self.slot()?;
        self.list(Self::montage)
    }

    fn montage(&mut self) -> Result<()> {
        self.playback()?;
        self.copy::<[Time; 2]>()?; // blend in, blend out
        self.copy::<f32>()?; // speed
        self.copy::<[bool; 2]>()?; // looping, additive
        self.optional(Self::filter)?;
        self.copy::<Time>()?; // elapsed
        self.optional(Self::montage_blend_out)?;
        self.copy::<f32>()?; // weight
        self.copy_only::<bool>() // over
    }

    fn filter(&mut self) -> Result<()> {
        self.graph()?;
        self.copy::<bool>()?; // is named by a montage
        self.text()
    }

    fn montage_blend_out(&mut self) -> Result<()> {
        self.copy::<f32>()?; // weight when it began
        self.copy_only::<[Time; 2]>() // since, duration
    }
}
