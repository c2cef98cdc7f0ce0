//! Where an instance is in its graph after a tick, and how it got there.

use std::fmt;

use serde::Serialize;
use serde_json::{Map, Value};
use throng::{ChangeCause, Crowd, Graph, Instance, Result, StateChange};

#[derive(Default)]
pub struct Decisions<'a> {
    /// Of the outermost machine, with the names of its groups before it.
    pub state: Option<&'a str>,
    /// The path of each machine's state, by the machine's own.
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
    /// Where the source has it, and what it waits for.
    transition: Option<&'a str>,
}

const STALLED: &str = "stalled";

impl<'a> Decisions<'a> {
    pub fn read(graph: &'a Graph, crowd: &Crowd, instance: Instance) -> Result<Self> {
        let mut decisions = Self::default();
        for (path, machine) in graph.machines() {
            let state = graph.state_info(crowd.state_in(instance, machine)?)?;
            decisions.state.get_or_insert(state.name);
            decisions.states.insert(path.into(), state.path.into());
        }
        for fired in crowd.transitions() {
            decisions.changes.push(Change::new(graph, fired)?);
        }
        let playing = crowd.montage(instance)?;
        let clip = playing.and_then(|montage| graph.archive().clips().nth(montage.clip.index()));
        Ok(Self { montage: clip.map(|clip| clip.name), ..decisions })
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

    /// What is wrong, if it did not happen.
    pub fn fault(&self) -> Option<String> {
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
