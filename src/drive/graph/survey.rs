//! Facts about each part of a graph that depend on what is above or beneath it, clips included.

use std::collections::BTreeSet;

use throng_formats::Contents;
use throng_formats::events::{Action, EventKey};
use throng_formats::graphs::{Entry, Graph, Op, State, Wait, keys_in_nodes};
use throng_formats::limits::MAX_KEYS_IN_NODES;

/// Facts about the event keys of an archive's clips, which many nodes may play.
pub(super) struct ClipKeys {
    /// For each clip, whether it [opens events](opens_events).
    pub(super) opens_events: Vec<bool>,
    /// Whether there are few enough for each cycle to keep a table of its own.
    pub(super) fit_in_tables: bool,
}

impl ClipKeys {
    pub(super) fn of(Contents { clips, graphs, .. }: &Contents) -> Self {
        Self {
            opens_events: clips.iter().map(|clip| opens_events(&clip.events)).collect(),
            fit_in_tables: keys_in_nodes(graphs, clips) <= MAX_KEYS_IN_NODES,
        }
    }
}

/// Whether any key is of a span or a sound, which stays open.
pub(super) fn opens_events(keys: &[EventKey]) -> bool {
    keys.iter().any(|key| key.action != Action::Method)
}

/// For each node, whether a one-shot or a transition waits for it, or for a node above it, to get
/// somewhere.
pub(super) fn awaited_nodes(graph: &Graph) -> Vec<bool> {
    let waits = |&exit: &u16| graph.transitions[usize::from(exit)].wait != Wait::Nothing;
    let mut awaited = vec![false; graph.nodes.len()];
    for (index, node) in graph.nodes.iter().enumerate() {
        graph.inputs(index).for_each(|input| awaited[usize::from(input)] = awaited[index]);
        match &node.op {
            Op::OneShot(shot) => awaited[usize::from(shot.shot)] = true,
            Op::Machine(machine) => {
                let all_wait = machine.any_exits.iter().any(waits);
                for state in &graph.states[machine.states()] {
                    if let Some(node) = state.node {
                        awaited[usize::from(node)] |=
                            all_wait || state.exits.iter().chain(&state.edges).any(waits);
                    }
                }
            }
            _ => {}
        }
    }
    awaited
}

/// Calls, by their [identities](EventKey::identity).
type Calls = BTreeSet<[u32; 4]>;

/// For each state of a machine whose fades can keep in step, the calls that it is sure to make, in order.
pub(super) fn calls_of_synced_states(graph: &Graph, contents: &Contents) -> Vec<Vec<[u32; 4]>> {
    let mut all = vec![Vec::new(); graph.states.len()];
    for node in graph.nodes.iter().filter(|_| !graph.events_from_each_clip) {
        if let Op::Machine(machine) = &node.op
            && graph
                .transitions_of(machine)
                .any(|it| matches!(it.entry, Entry::Phase | Entry::Marker))
        {
            for index in machine.states() {
                let State { node, events, .. } = &graph.states[index];
                let beneath =
                    node.map(|node| sure_calls(graph, contents, node)).unwrap_or_default();
                all[index].extend(beneath.union(&calls_among(events)));
            }
        }
    }
    all
}

fn sure_calls(graph: &Graph, contents: &Contents, node: u16) -> Calls {
    let of_clip = |clip: u32| calls_among(&contents.clips[clip as usize].events);
    let of_inputs = graph.inputs(node.into()).map(|input| sure_calls(graph, contents, input));
    match &graph.nodes[usize::from(node)].op {
        Op::Clip(node) => of_clip(node.clip),
        Op::Cycle(cycle) => cycle.clips.iter().flat_map(|it| of_clip(it.0)).collect(),
        Op::Machine(_) | Op::Random(_) | Op::Variants(_) => {
            of_inputs.reduce(|a, b| &a & &b).unwrap_or_default()
        }
        _ => of_inputs.flatten().collect(),
    }
}

fn calls_among(keys: &[EventKey]) -> Calls {
    keys.iter().filter(|key| key.action == Action::Method).map(EventKey::identity).collect()
}
