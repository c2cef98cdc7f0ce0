//! Where an instance is in its graph after a tick, and how it got there.

use std::fmt;

use serde::Serialize;
use serde_json::{Map, Value};
use throng::{ChangeCause, Crowd, Graph, Instance, Result, StateChange};

/// An instance's states, state changes and montage after one tick.
#[derive(Default)]
pub struct GraphState<'a> {
    /// The outermost machine's state, prefixed with the names of its groups.
    pub state: Option<&'a str>,
    /// The path of each machine's current state, keyed by the machine's path.
    pub states: Map<String, Value>,
    pub changes: Vec<Change<'a>>,
    /// The clip of the montage that is playing.
    pub montage: Option<&'a str>,
}

/// A change of state, by the paths of the states.
#[derive(Serialize)]
pub struct Change<'a> {
    from: &'a str,
    to: &'a str,
    cause: &'static str,
    /// The transition's place in the graph file, and its conditions.
    transition: Option<&'a str>,
}

const STALLED: &str = "stalled";

impl<'a> GraphState<'a> {
    pub fn read(graph: &'a Graph, crowd: &Crowd, instance: Instance) -> Result<Self> {
        let mut graph_state = Self::default();
        for (path, machine) in graph.machines() {
            let state = graph.state_info(crowd.state_in(instance, machine)?)?;
            graph_state.state.get_or_insert(state.name);
            graph_state.states.insert(path.into(), state.path.into());
        }
        for fired in crowd.transitions() {
            graph_state.changes.push(Change::new(graph, fired)?);
        }
        let playing = crowd.montage(instance)?;
        let clip = playing.and_then(|montage| graph.archive().clips().nth(montage.clip.index()));
        Ok(Self { montage: clip.map(|clip| clip.name), ..graph_state })
    }

    /// The state as the outermost machine declares it, which for one in a group is that group.
    pub fn outermost_state(&self) -> Option<&str> {
        self.state?.split('/').next()
    }
}

impl<'a> Change<'a> {
    fn new(graph: &'a Graph, fired: &StateChange) -> Result<Self> {
        Ok(Self {
            from: graph.state_info(fired.from)?.path,
            to: graph.state_info(fired.to)?.path,
            cause: match fired.cause {
                ChangeCause::Travel => "travel",
                ChangeCause::Next => "next",
                ChangeCause::Start => "start",
                ChangeCause::Teleport => "teleport",
                ChangeCause::Stalled => STALLED,
                _ => "auto",
            },
            transition: fired.transition.and_then(|index| graph.describe_transition(index)),
        })
    }

    /// Explains a stalled change. `None` for a change that took place.
    pub fn warning(&self) -> Option<String> {
        let Self { from, to, .. } = self;
        (self.cause == STALLED).then(|| match self.transition {
            Some(transition) => format!(
                "transitions with no fade form a loop, so the step stopped in {from}, before \
                 {transition}; give one of them an xfade or a condition"
            ),
            None => format!("there was no route from {from} to {to} when the travel was read"),
        })
    }
}

impl fmt::Display for Change<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.transition {
            Some(transition) => write!(f, "{} {transition}", self.cause),
            None => write!(f, "{} {} -> {}", self.cause, self.from, self.to),
        }
    }
}
