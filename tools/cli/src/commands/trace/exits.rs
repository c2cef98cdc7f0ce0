//! The ways out of an instance's states as a tick begins, and what holds each back.

use std::fmt;

use serde::Serialize;
use throng::{Crowd, Graph, Instance, Obstacle, Result, Time};

/// One way out, with its ids turned into names.
#[derive(Serialize)]
pub struct Exit<'a> {
    from: &'a str,
    to: &'a str,
    /// The transition's place in the graph file, and its conditions.
    transition: &'a str,
    held_by: Vec<String>,
}

pub fn explain<'a>(
    crowd: &Crowd,
    graph: &'a Graph,
    instance: Instance,
    dt: Time,
) -> Result<Vec<Exit<'a>>> {
    let exits = crowd.exits(instance, dt)?.into_iter().map(|exit| {
        Ok(Exit {
            from: graph.state_info(exit.from)?.path,
            to: graph.state_info(exit.to)?.path,
            transition: graph.describe_transition(exit.transition).unwrap_or_default(),
            held_by: exit.obstacles.iter().map(Obstacle::to_string).collect(),
        })
    });
    exits.collect()
}

impl fmt::Display for Exit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { from, to, held_by, .. } = self;
        let outcome = if held_by.is_empty() { "fires".into() } else { held_by.join("; ") };
        write!(f, "{from} -> {to}: {outcome}")
    }
}
