//! The clips that make up an instance's pose after a tick.

use std::fmt;

use serde::Serialize;
use throng::{Crowd, Graph, Instance, Result};

use crate::commands::shortest;

/// One clip's part in the pose, with its ids turned into names.
#[derive(Serialize)]
pub struct Clip<'a> {
    name: &'a str,
    /// The time in the clip, in seconds.
    time: f64,
    weight: f64,
    additive: bool,
    /// The path of the node that plays the clip. A player and a montage have none.
    node: Option<&'a str>,
}

/// Lists the clips that an instance shows. `graph` is the one that it runs, if any.
pub fn shown<'a>(
    crowd: &'a Crowd,
    graph: Option<&'a Graph>,
    instance: Instance,
) -> Result<Vec<Clip<'a>>> {
    let clips = crowd.shown_clips(instance)?.into_iter().map(|shown| {
        Ok(Clip {
            name: crowd.archive().clip_info(shown.clip)?.name,
            time: shown.time.as_secs_f64(),
            weight: shortest(shown.weight),
            additive: shown.additive,
            node: graph.zip(shown.node).map(|(graph, node)| graph.node_path(node)).transpose()?,
        })
    });
    clips.collect()
}

impl fmt::Display for Clip<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, weight, additive, .. } = self;
        if *additive { write!(f, "{name} {weight:+.2}") } else { write!(f, "{name} {weight:.2}") }
    }
}
