//! Graphs: shared, baked logic that decides what each instance plays.

mod blend_space;
mod machine;
mod parameters;

use std::fmt;

use throng_formats::graphs;

pub(crate) use self::machine::{Machine, Machines};
pub(crate) use self::parameters::Columns;
pub use self::parameters::{Parameter, ParameterInfo, ParameterType};
use crate::error::find;
use crate::{Archive, Error, Result};

/// One of an archive's graphs. Clones are cheap, and keep the archive open.
#[derive(Clone)]
pub struct Graph {
    archive: Archive,
    index: usize,
}

/// A state of one graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StateId {
    archive: u32,
    graph: u16,
    index: u16,
}

impl StateId {
    /// Its place in [`Graph::states`].
    pub fn index(self) -> usize {
        self.index.into()
    }

    pub(crate) fn graph(self) -> usize {
        self.graph.into()
    }
}

impl Graph {
    pub(crate) fn new(archive: Archive, index: usize) -> Self {
        Self { archive, index }
    }

    /// The archive that it belongs to.
    pub fn archive(&self) -> &Archive {
        &self.archive
    }

    /// The id that it was given in its source.
    pub fn id(&self) -> &str {
        &self.stored().id
    }

    /// The ids of its states, in the order of its source.
    pub fn states(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.stored().states.iter().map(|state| state.id.as_str())
    }

    /// Finds a state.
    ///
    /// # Errors
    /// [`Error::NotFound`], with the closest id.
    pub fn state(&self, id: &str) -> Result<StateId> {
        Ok(self.state_id(find("state", id, self.states())? as u16))
    }

    pub(crate) fn stored(&self) -> &graphs::Graph {
        &self.archive.contents().graphs[self.index]
    }

    pub(crate) fn state_id(&self, index: u16) -> StateId {
        StateId { archive: self.archive.fingerprint(), graph: self.index as u16, index }
    }

    pub(crate) fn state_index(&self, state: StateId) -> Result<u16> {
        let ours =
            state == self.state_id(state.index) && state.index() < self.stored().states.len();
        if ours { Ok(state.index) } else { Err(Error::Mismatch("the state is another graph's")) }
    }

    /// Tells this graph's parameters from another's.
    fn fingerprint(&self) -> u32 {
        self.archive.fingerprint().wrapping_add(self.index as u32)
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Graph").field(&self.id()).finish()
    }
}
