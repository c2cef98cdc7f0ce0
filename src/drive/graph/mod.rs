//! Graphs: shared, baked logic that decides what each instance plays.
//!
//! Every dialect is baked into one list of nodes, which a [`program`] lays out in a few words of
//! [`memory`] for each instance. A step takes a batch of instances through two stages:
//!
//! 1. The [`runner`] works down from the roots in [`waves`], one kind of node at a time over the whole batch.
//!    A node takes its decisions and hands its inputs their weight and their time. Inputs that
//!    have neither are never visited, so the size of a graph costs nothing.
//! 2. What is left is the [`leaves`] that play. They advance, and write the plan.
//!
//! In most steps a machine has no transition due, which [`alerts`] finds out for a whole batch at
//! once, and a leaf passes no key, so that it [`glides`]. Only the rest go the long way.
//!
//! Samples are not kept. A node remembers what it weighed its inputs by, so the pose pass has the
//! same two stages write them again, with every decision and playhead held.

mod alerts;
mod blends;
mod cast;
mod fades;
mod glides;
mod guards;
mod ids;
mod leaves;
mod machines;
mod memory;
mod montages;
mod one_shots;
mod parameters;
mod placing;
mod program;
mod routes;
mod runner;
mod saving;
mod spaces;
mod strides;
mod tasks;
mod timing;
mod waves;

use std::fmt;
use std::sync::Arc;

use throng_formats::{graphs, save};

pub(crate) use self::cast::{Cast, Role};
pub use self::ids::StateInfo;
pub use self::montages::Montage;
pub use self::parameters::{Parameter, ParameterInfo, ParameterType};
pub(crate) use self::placing::Target;
pub(crate) use self::program::Program;
pub(crate) use self::routes::Order;
pub(crate) use self::runner::Troupe;
use crate::archive::Archive;
use crate::error::{Result, find};

/// One of an archive's graphs. Clones are cheap, and keep the archive open.
#[derive(Clone)]
pub struct Graph {
    archive: Archive,
    index: u16,
    /// All the graphs of the archive.
    programs: Arc<Vec<Program>>,
}

impl Graph {
    pub(crate) fn new(archive: Archive, index: usize) -> Self {
        Self { programs: archive.compiled_graphs(Program::all_of), archive, index: index as u16 }
    }

    /// The archive that it belongs to.
    pub fn archive(&self) -> &Archive {
        &self.archive
    }

    /// The id that it was given in its source.
    pub fn id(&self) -> &str {
        &self.stored().id
    }

    /// For people: where the source has the transition that [fired](StateChange::transition), and
    /// what it waits for.
    pub fn describe_transition(&self, index: usize) -> Option<&str> {
        Some(&self.stored().transitions.get(index)?.description)
    }

    pub(crate) fn index(&self) -> usize {
        self.index.into()
    }

    /// Tells it from the graphs that its saves do not fit.
    fn outline(&self) -> u32 {
        let work_out = || save::outline(self.stored(), &self.archive.contents().clips);
        *self.program().outline.get_or_init(work_out)
    }

    pub(crate) fn stored(&self) -> &graphs::Graph {
        &self.archive.contents().graphs[usize::from(self.index)]
    }

    pub(crate) fn program(&self) -> &Program {
        &self.programs[self.index()]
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
    /// [`Error::NotFound`], with the closest id.
    pub fn graph(&self, id: &str) -> Result<Graph> {
        let ids = self.contents().graphs.iter().map(|graph| graph.id.as_str());
        Ok(Graph::new(self.clone(), find("graph", id, ids)?))
    }
}
