//! Checks each graph as a whole: its size, its tree, its parameters and what it names.

use std::collections::HashMap;

use super::{Check, at_most, exists, named, numbered, require, rising, unique, within};
use crate::container::SectionKind;
use crate::ease::Ease;
use crate::graphs::{
    ClipSets, Graph, Montage, Op, Operand, Parameter, ParameterKind, keys_to_share,
};
use crate::limits::{
    MAX_BLENDED, MAX_CLIP_SETS, MAX_DEPTH, MAX_FADE, MAX_GRAPHS, MAX_KEYS_IN_NODES, MAX_NODES,
};
use crate::{Contents, FormatError, Time};

pub(super) struct Checker<'a> {
    pub(super) graph: &'a Graph,
    pub(super) contents: &'a Contents,
    /// The number of markers in each pattern seen so far.
    pub(super) patterns: HashMap<u16, u16>,
    /// For each transition, the list that has been found to hold it.
    pub(super) sources: Vec<Option<Source>>,
}

/// Where a transition leaves from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    AnyState,
    State(usize),
}

pub(super) fn check(contents: &Contents) -> Check {
    let graphs = &contents.graphs;
    within(SectionKind::GRAPHS, at_most(graphs.len(), MAX_GRAPHS, "graphs"))?;
    within(SectionKind::GRAPHS, rising(graphs.iter().map(|graph| &graph.id), "graphs"))?;
    graphs.iter().try_for_each(|graph| {
        let sources = vec![None; graph.transitions.len()];
        let mut checker = Checker { graph, contents, patterns: HashMap::new(), sources };
        named("graph", &graph.id, checker.graph())
    })?;
    // Sharing events takes tables for each cycle and state, which could be vast for a small file.
    let what = "event keys, counted for each node that plays them";
    within(
        SectionKind::GRAPHS,
        at_most(keys_to_share(graphs, &contents.clips), MAX_KEYS_IN_NODES, what),
    )
}

impl Checker<'_> {
    fn graph(&mut self) -> Check {
        let graph = self.graph;
        at_most(graph.nodes.len(), MAX_NODES, "nodes")?;
        at_most(graph.states.len(), MAX_NODES, "states")?;
        at_most(graph.parameters.len(), MAX_NODES, "parameters")?;
        at_most(graph.transitions.len(), MAX_NODES, "transitions")?;
        self.tree()?;
        self.names()?;
        for parameter in &graph.parameters {
            named("parameter", &parameter.name, check_parameter(parameter))?;
        }
        if let Some(sets) = &graph.clip_sets {
            within("clip sets", self.clip_sets(sets))?;
        }
        for node in &graph.nodes {
            named("node", &node.path, self.op(&node.op))?;
        }
        numbered("transition", &graph.transitions, |index, transition| {
            require(self.sources[index].is_some(), "no machine has it")?;
            self.transition(transition)
        })?;
        for montage in &graph.montages {
            named("montage", &montage.id, self.montage(montage))?;
        }
        at_most(graph.max_clips()[0], MAX_BLENDED, "clips that can play at once")
    }

    /// Checks that the nodes form one tree, and that its machines divide the states between them.
    fn tree(&self) -> Check {
        let graph = self.graph;
        require(!graph.nodes.is_empty(), "it has no nodes")?;
        let (mut depths, mut states) = (vec![0; graph.nodes.len()], 0);
        depths[0] = 1;
        for (index, node) in graph.nodes.iter().enumerate() {
            named("node", &node.path, self.place_inputs(index, &mut depths))?;
            if let Op::Machine(machine) = &node.op {
                let own = machine.states();
                let are_next = own.start == states && own.end <= graph.states.len();
                let cause = "its states are missing or out of order";
                named("node", &node.path, require(are_next, cause))?;
                states = own.end;
            }
        }
        require(states == graph.states.len(), "a state has no machine")
    }

    /// Gives a node's inputs their depths. A depth of zero marks a node that is not yet an input.
    fn place_inputs(&self, node: usize, depths: &mut [usize]) -> Check {
        let depth = depths[node];
        require(depth > 0, "it is not an input of an earlier node")?;
        require(depth <= MAX_DEPTH, format_args!("it is nested more than {MAX_DEPTH} deep"))?;
        // The versions of a leaf stand where the leaf did.
        let is_nesting = !matches!(self.graph.nodes[node].op, Op::Variants(_));
        self.graph.inputs(node).try_for_each(|input| {
            exists(input, depths.len(), "node")?;
            let earlier =
                std::mem::replace(&mut depths[usize::from(input)], depth + usize::from(is_nesting));
            require(earlier == 0, format_args!("node {input} is already in the tree"))
        })
    }

    fn names(&self) -> Check {
        let Graph { parameters, states, groups, filters, montages, .. } = self.graph;
        unique(parameters.iter().map(|parameter| &parameter.name), "parameters")?;
        unique(states.iter().map(|state| &state.path), "states")?;
        unique(groups.iter().map(|(path, _)| path), "groups")?;
        unique(filters.iter().map(|(name, _)| name), "filters")?;
        unique(montages.iter().map(|montage| &montage.id), "montages")?;
        for (path, entrance) in groups {
            named("group", path, exists(*entrance, states.len(), "state"))?;
        }
        filters
            .iter()
            .try_for_each(|(name, index)| named("filter", name, self.filter(Some(*index))))
    }

    fn clip_sets(&self, ClipSets { parameter, replacements }: &ClipSets) -> Check {
        self.parameter_of_kind(*parameter, ParameterKind::Choice)?;
        at_most(replacements.len(), MAX_CLIP_SETS, "sets")?;
        let has_names = self.parameter(*parameter)?.choices.len() == replacements.len();
        require(has_names, "each needs a name")?;
        replacements.iter().try_for_each(|pairs| {
            rising(pairs.iter().map(|pair| pair.0), "clips")?;
            pairs.iter().try_for_each(|&(old, new)| self.clip_length(old.max(new)).map(drop))
        })
    }

    fn montage(&self, montage: &Montage) -> Check {
        self.clip_length(montage.clip)?;
        self.filter(montage.filter)?;
        check_fade(montage.blend_in)?;
        check_fade(montage.blend_out)?;
        require(montage.speed.is_finite(), "its speed is not finite")
    }

    /// The length of a clip, which must exist.
    pub(super) fn clip_length(&self, clip: u32) -> Result<Time, FormatError> {
        exists(clip, self.contents.clips.len(), "clip")?;
        Ok(self.contents.clips[clip as usize].length)
    }

    pub(super) fn filter(&self, filter: Option<u16>) -> Check {
        let count = self.contents.filters.filters.len();
        filter.map_or(Ok(()), |filter| exists(filter, count, "filter"))
    }

    /// A parameter, which must exist.
    pub(super) fn parameter(&self, index: u16) -> Result<&Parameter, FormatError> {
        exists(index, self.graph.parameters.len(), "parameter")?;
        Ok(&self.graph.parameters[usize::from(index)])
    }

    pub(super) fn parameter_of_kind(&self, index: u16, kind: ParameterKind) -> Check {
        let found = self.parameter(index)?;
        require(found.kind == kind, format_args!("{:?} is not a {kind:?}", found.name))
    }

    pub(super) fn operand(&self, operand: Operand) -> Check {
        match operand {
            Operand::Constant(number) => require(number.is_finite(), "a number is not finite"),
            Operand::Parameter(index, component) => {
                let is_vec2 = self.parameter(index)?.kind == ParameterKind::Vec2;
                exists(component, if is_vec2 { 2 } else { 1 }, "component")
            }
        }
    }
}

fn check_parameter(Parameter { kind, default, range, choices, .. }: &Parameter) -> Check {
    let mut numbers = default.iter().chain(range.as_flattened());
    require(numbers.all(|number| number.is_finite()), "a number is not finite")?;
    require(range.iter().all(|[low, high]| low <= high), "its range is backwards")?;
    if matches!(kind, ParameterKind::Request | ParameterKind::Choice) {
        require((0.0..=choices.len() as f32).contains(&default[0]), "its default is not a choice")
    } else {
        require(choices.is_empty(), "it has choices, but is not a request")
    }
}

pub(super) fn check_fade(duration: Time) -> Check {
    let is_possible = (Time::ZERO..=MAX_FADE).contains(&duration);
    require(is_possible, format_args!("a fade is outside 0 to {MAX_FADE}"))
}

pub(super) fn check_curve(curve: &Ease) -> Check {
    curve.check().map_err(|cause| FormatError::new("", format_args!("it {cause}")))
}
