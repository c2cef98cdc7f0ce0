//! Version 1's crowds of graphs: parameters, a record for each node, and montages.

use throng_formats::clips::LoopMode;
use throng_formats::graphs::{
    Cycle, Entry, Graph, Machine, Op, PHASE_UNITS, Parameter, ParameterKind,
};
use throng_formats::limits::MAX_FADING;
use throng_formats::{Time, save};

use super::Converter;
use super::fields::{Cell, Playhead};
use crate::error::{Error, Result};
use crate::save::NodeKind;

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

/// A graph that a save lists, and its converted parts, which now follow the instances' choices.
struct Listed<'a> {
    tree: Tree<'a>,
    parameters: Vec<u8>,
    instances: Vec<Vec<u8>>,
}

impl<'a> Converter<'a> {
    pub(super) fn graphs(&mut self) -> Result<()> {
        self.no_sub_animations();
        let mut listed = self.graph_list()?;
        let graph_of_slot = self.graph_choices(listed.first().map(|it| it.0))?;
        self.out.has_outline = self.is_crowd;
        for slot in self.live_slots() {
            let Some(graph) = graph_of_slot[slot] else { continue };
            let found = listed.iter_mut().find(|it| it.0 == graph);
            let (_, Listed { tree, instances, .. }) =
                found.ok_or_else(|| self.input.impossible("an instance's graph"))?;
            instances.push(self.aside(|this| this.memory(tree, slot))?);
        }
        self.out.list(listed, |out, (_, Listed { tree, parameters, instances })| {
            out.text(&tree.graph.id).sized(|out| {
                out.bytes(&parameters);
                out.outline(tree.graph, self.is_crowd);
                out.list(instances, |out, instance| out.bytes(&instance));
            });
        });
        self.list(Self::montages)
    }

    /// Returns the graphs, each with its index in the archive.
    fn graph_list(&mut self) -> Result<Vec<(usize, Listed<'a>)>> {
        let (contents, mut listed) = (self.contents, Vec::<(usize, _)>::new());
        for _ in 0..self.count()? {
            let index = self.graph()?;
            self.input.require(listed.iter().all(|it| it.0 != index), "a repeated graph")?;
            let graph = &contents.graphs[index];
            // Version 1 has no names for nodes or states, so only the same graph can tell what it holds.
            if self.input.get::<u32>()? != save::schema_hash(graph, &contents.clips) {
                return Err(Error::BadSave(format!(
                    "it is from the first release, and of another graph called {:?}: the parameters, nodes, \
                     states, transitions, or the lengths or loop modes of clips have changed",
                    graph.id
                )));
            }
            let parameters = self.aside(|this| this.parameters(graph))?;
            listed.push((
                index,
                Listed { tree: Tree::new(graph), parameters, instances: Vec::new() },
            ));
        }
        Ok(listed)
    }

    fn parameters(&mut self, graph: &Graph) -> Result<()> {
        self.out.put(graph.parameters.len() as u32);
        graph.parameters.iter().try_for_each(|Parameter { name, kind, choices, .. }| {
            self.out.text(name).put(*kind).list(choices, |out, choice| _ = out.text(choice));
            self.column(match kind {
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

    fn memory(&mut self, tree: &Tree<'_>, slot: usize) -> Result<()> {
        self.out.put(slot as u32);
        self.copy::<Option<u64>>()?; // seed
        self.sized(|this| this.node(tree, 0, 0))
    }

    /// Converts the record of a node in this `visit` of a machine, and then those of its inputs.
    fn node(&mut self, tree: &Tree<'_>, node: u16, visit: u8) -> Result<()> {
        let (graph, op) = (tree.graph, &tree.graph.nodes[usize::from(node)].op);
        let playing = self.sized(|this| {
            this.out.put(NodeKind::of(op)).put(visit).own_node(graph, node);
            match op {
                Op::Clip(node) => this.leaf(
                    &[node.loop_mode],
                    this.contents.clips[node.clip as usize].length.units(),
                ),
                Op::Cycle(cycle) => this.cycle(cycle),
                Op::Space(_) => this.space(graph),
                Op::Mix(_) => this.mix(),
                Op::OneShot(_) => this.one_shot(),
                Op::TimeScale { .. } => this.time_scale(),
                Op::TimeSeek { .. } => Ok(()),
                Op::Machine(machine) => return this.machine(graph, machine),
                Op::Random(_) | Op::Variants(_) | Op::MatchSpeed { .. } => {
                    Err(this.input.impossible("a kind of node"))
                }
            }
            .map(|()| Vec::new())
        })?;
        for (state, visit) in playing.into_iter().zip(0..) {
            let node = state.and_then(|state| graph.states[usize::from(state)].node);
            if let Some(node) = node.filter(|&node| !tree.has_own_block[usize::from(node)]) {
                self.node(tree, node, visit)?;
            }
        }
        tree.fixed_inputs[usize::from(node)]
            .iter()
            .try_for_each(|&input| self.node(tree, input, visit))
    }

    /// A cycle whose clips differ in loop mode has a playhead for each of the three modes.
    fn cycle(&mut self, cycle: &Cycle) -> Result<()> {
        let is_mixed = cycle.clips.windows(2).any(|pair| pair[0].1 != pair[1].1);
        let length =
            PHASE_UNITS * i64::from(cycle.sync_track.as_ref().map_or(1, |track| track.total));
        self.leaf(
            if is_mixed { &LoopMode::ALL } else { std::slice::from_ref(&cycle.clips[0].1) },
            length,
        )
    }

    fn leaf(&mut self, modes: &[LoopMode], length: i64) -> Result<()> {
        self.out.put(modes.len() as u8);
        for &mode in modes {
            self.out.put(mode).put(length);
            self.leaf_playhead()?;
        }
        self.copy::<Latched>()?;
        self.copy::<Option<i64>>()?; // position before the last step
        self.out.put(0_u16); // shared events
        Ok(())
    }

    fn leaf_playhead(&mut self) -> Result<()> {
        self.copy::<Playhead>()?;
        self.copy::<[bool; 4]>()?; // begun, backward, met a seam, on the fast path
        self.copy::<u8>()?; // wraps
        self.out.put(false); // placed
        Ok(())
    }

    fn space(&mut self, graph: &Graph) -> Result<()> {
        self.copy::<Latched>()?;
        if self.copy()? {
            let nearest = self.input.within(0..graph.nodes.len() as u16, "an input")?;
            self.out.own_node(graph, nearest);
        }
        Ok(())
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

    /// Converts a machine's record. Returns the state that it shows, and then those that are fading out.
    fn machine(&mut self, graph: &Graph, machine: &Machine) -> Result<Vec<Option<u16>>> {
        let current = self.machine_state(graph, machine)?;
        self.out.put(None::<f64>); // phase
        let mut playing = vec![Some(current)];
        if let Some(fade) = self.copy::<Option<u16>>()? {
            let taken = graph
                .transitions
                .get(usize::from(fade))
                .ok_or_else(|| self.input.impossible("a fade"))?;
            self.out.put(taken.duration.units() as u32);
            self.copy::<u32>()?; // elapsed
            self.list(|this| {
                this.input.require(playing.len() <= MAX_FADING, "the length of a list")?;
                playing.push(Some(this.machine_state(graph, machine)?));
                this.copy::<f32>()?; // share
                this.out.put(false).put(None::<f64>); // silent, phase
                Ok(())
            })?;
        }
        self.out.put(machine.routing.is_some());
        if let Some(routing) = machine.routing {
            let last = self.route(graph, machine, current)?;
            if current == routing.end {
                playing[0] = last;
            } else if current == machine.initial {
                playing[0] = routing.entrance;
            }
        }
        Ok(playing)
    }

    fn machine_state(&mut self, graph: &Graph, machine: &Machine) -> Result<u16> {
        let state: u16 = self.input.get()?;
        self.input.require(machine.states().contains(&state.into()), "a state")?;
        self.out.own_state(graph, state);
        Ok(state)
    }

    /// Converts the rest of a routed machine's record. Returns the last state with a pose that it left.
    fn route(&mut self, graph: &Graph, machine: &Machine, current: u16) -> Result<Option<u16>> {
        let optional = |this: &mut Self| {
            this.copy::<bool>()?.then(|| this.machine_state(graph, machine)).transpose()
        };
        let (goal, hop, last) =
            (optional(self)?, self.input.get::<Option<u16>>()?, optional(self)?);
        let flags: [bool; 2] = self.input.get()?; // halted, forced
        optional(self)?; // command to start
        optional(self)?; // command to travel
        let routes = &graph.states[usize::from(current)].routes;
        let cheapest = goal.and_then(|goal| routes[usize::from(goal - machine.first_state)]);
        self.out.put(hop == cheapest).put(flags);
        self.copy::<[bool; 4]>()?; // may teleport, next, halt, in passing
        Ok(last)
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
        self.copy::<bool>()?; // over
        self.out.put(false); // silent
        Ok(())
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
