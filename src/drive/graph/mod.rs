//! Graphs: shared, baked logic that decides what each instance plays.
//!
//! Every dialect is baked into one list of nodes, and [`compile`] lays their state out in a few
//! words of [`memory`] for each instance. Each kind of node has a file in [`nodes`].
//!
//! A batch [`walk`]s down a graph from its root. Each node is entered once, with [`tasks`] for all the
//! instances that are there, and works on them together. Inputs that get neither weight nor time are
//! never entered, so the size of a graph costs nothing.
//!
//! - In a **step**, a branch takes its decisions and shares out weight and time, and a leaf advances
//!   its playheads and writes the plan.
//! - In a **listing**, a branch shares out weight as its state says, and a leaf gives its samples.
//!   Samples are not kept between steps, since room for the worst case would be most of an instance.

mod blend_space;
mod compile;
mod exit;
mod instance_view;
mod instances;
mod job;
mod lookup;
mod memory;
mod nodes;
mod overlay;
mod parameters;
mod rehearsal;
mod saving;
mod seek;
mod survey;
mod sync;
mod tasks;
mod timing;
mod walk;
mod weights;

use std::fmt;
use std::sync::Arc;

use throng_formats::graphs;

use self::compile::CompiledGraph;
pub use self::exit::{Exit, Obstacle};
pub(crate) use self::instance_view::InstanceRef;
pub(crate) use self::instances::GraphInstances;
pub(crate) use self::job::GraphJob;
pub use self::lookup::StateInfo;
pub(crate) use self::nodes::Command;
pub use self::parameters::{Parameter, ParameterInfo, ParameterType};
use crate::archive::Archive;
use crate::error::{Result, find};

/// One of an archive's graphs. Clones are cheap, and keep the archive open.
#[derive(Clone)]
pub struct Graph {
    archive: Archive,
    index: u16,
    /// All the graphs of the archive.
    compiled: Arc<Vec<CompiledGraph>>,
}

impl Graph {
    /// The name of the parameter that chooses a clip set, in a graph that has any. Its value is 0 for
    /// the graph's own clips, or a set's [`choice`](Self::choice).
    pub const CLIP_SET: &str = throng_formats::graphs::ClipSets::PARAMETER;
    pub(crate) fn new(archive: Archive, index: usize) -> Self {
        Self {
            compiled: archive.compiled_graphs(CompiledGraph::all_of),
            archive,
            index: index as u16,
        }
    }

    /// The archive that it belongs to.
    pub fn archive(&self) -> &Archive {
        &self.archive
    }

    /// The id that it was given in its source.
    pub fn id(&self) -> &str {
        &self.stored().id
    }

    /// For people: where the source has the transition that [fired](crate::StateChange::transition), and
    /// what it waits for.
    pub fn describe_transition(&self, index: usize) -> Option<&str> {
        Some(&self.stored().transitions.get(index)?.description)
    }

    pub(crate) fn index(&self) -> usize {
        self.index.into()
    }

    pub(crate) fn stored(&self) -> &graphs::Graph {
        &self.archive.contents().graphs[usize::from(self.index)]
    }

    pub(crate) fn compiled(&self) -> &CompiledGraph {
        &self.compiled[self.index()]
    }
}

impl PartialEq for Graph {
    fn eq(&self, other: &Self) -> bool {
        (self.archive.fingerprint(), self.index) == (other.archive.fingerprint(), other.index)
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Graph").field(&self.id()).finish()
    }
}

impl Archive {
    /// The graphs, sorted by id.
    pub fn graphs(&self) -> impl ExactSizeIterator<Item = Graph> {
        (0..self.contents().graphs.len()).map(|index| Graph::new(self.clone(), index))
    }

    /// Finds a graph.
    ///
    /// # Errors
    /// [`Error::NotFound`](crate::Error::NotFound), with the closest id.
    pub fn graph(&self, id: &str) -> Result<Graph> {
        let ids = self.contents().graphs.iter().map(|graph| graph.id.as_str());
        Ok(Graph::new(self.clone(), find("graph", id, ids)?))
    }
}
