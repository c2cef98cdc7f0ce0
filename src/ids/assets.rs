//! The ids of what an archive holds. Each carries the fingerprint of its archive, so that no other
//! accepts it.

use std::hash::{Hash, Hasher};

/// A clip of one archive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClipId {
    pub(crate) index: u32,
    pub(crate) archive: u32,
}

impl ClipId {
    /// Its place in [`Archive::clips`](crate::Archive::clips).
    pub fn index(self) -> usize {
        self.index as usize
    }
}

/// One of the things that a graph lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GraphItem {
    pub(crate) archive: u32,
    pub(crate) graph: u16,
    pub(crate) index: u16,
}

/// A state of one of a graph's machines. A group's id equals that of the state it is entered at.
#[derive(Clone, Copy, Debug)]
pub struct StateId {
    pub(crate) item: GraphItem,
    /// The group that it was found as, which only matters to a travel.
    pub(crate) group: Option<u16>,
}

impl PartialEq for StateId {
    fn eq(&self, other: &Self) -> bool {
        self.item == other.item
    }
}

impl Eq for StateId {}

impl Hash for StateId {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.item.hash(hasher);
    }
}

/// A node of one graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(pub(crate) GraphItem);

/// A set of joints and tracks, each with a weight, that a [`Montage`](crate::Montage) or a
/// [`Layer`](crate::Layer) can be confined to.
#[doc(alias = "BoneMask")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FilterId {
    pub(crate) archive: u32,
    pub(crate) index: u16,
}

impl NodeId {
    pub(crate) fn new(archive: u32, graph: u16, index: u16) -> Self {
        Self(GraphItem { archive, graph, index })
    }
}

impl StateId {
    /// Its place in [`Graph::states`](crate::Graph::states).
    pub fn index(self) -> usize {
        self.item.index.into()
    }

    /// If it was found as a group, that group's place in [`Graph::groups`](crate::Graph::groups).
    pub fn group(self) -> Option<usize> {
        self.group.map(usize::from)
    }

    pub(crate) fn new(archive: u32, graph: u16, index: u16) -> Self {
        Self { item: GraphItem { archive, graph, index }, group: None }
    }

    pub(crate) fn graph(self) -> usize {
        self.item.graph.into()
    }
}
