//! How the records of a graph's instances refer to its nodes and states.
//!
//! Each goes by its index, and in a save also by its path, so that it can be found in another version of
//! the graph. A crowd's save lists all the paths once, as the graph's *outline*. One instance's has each
//! path where it is used.

use throng_formats::graphs::{Graph, Op};

use super::{Reader, Writer, tags};
use crate::error::Result;

/// What a node must still be for its record to be read. Clips and cycles take each other's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum NodeKind {
    Leaf,
    Space,
    Mix,
    OneShot,
    TimeScale,
    TimeSeek,
    Machine,
    Random,
    Variants,
    MatchSpeed,
}

tags! {
    NodeKind: Self::Leaf, Self::Space, Self::Mix, Self::OneShot, Self::TimeScale, Self::TimeSeek,
        Self::Machine, Self::Random, Self::Variants, Self::MatchSpeed;
}

impl NodeKind {
    #[inline]
    pub(crate) fn of(op: &Op) -> Self {
        match op {
            Op::Clip(_) | Op::Cycle(_) => Self::Leaf,
            Op::Space(_) => Self::Space,
            Op::Mix(_) => Self::Mix,
            Op::OneShot(_) => Self::OneShot,
            Op::TimeScale { .. } => Self::TimeScale,
            Op::MatchSpeed { .. } => Self::MatchSpeed,
            Op::TimeSeek { .. } => Self::TimeSeek,
            Op::Machine(_) => Self::Machine,
            Op::Random(_) => Self::Random,
            Op::Variants(_) => Self::Variants,
        }
    }
}

/// The paths that a graph had when it was saved.
pub(super) struct Outline<'a> {
    nodes: Vec<&'a str>,
    states: Vec<&'a str>,
}

/// A node or a state, as it was saved.
#[derive(Clone, Copy)]
pub(crate) struct SavedName<'a> {
    index: u16,
    /// `None` if the graph cannot have changed.
    pub(crate) path: Option<&'a str>,
}

impl SavedName<'_> {
    /// Whether it names what now has this index and path.
    #[inline]
    pub(crate) fn is(self, index: u16, path: &str) -> bool {
        self.path.map_or(self.index == index, |own| own == path)
    }

    /// The index of the nearest of so many items that `fits`. An edit seldom moves one far.
    #[inline]
    fn find(self, count: usize, fits: impl Fn(u16) -> bool) -> Option<u16> {
        let start = usize::from(self.index).min(count);
        let outwards = (0..=count).flat_map(|far| [start + far, start.wrapping_sub(far + 1)]);
        outwards.filter(|&index| index < count).map(|index| index as u16).find(|&index| fits(index))
    }

    /// The state's index now.
    #[inline]
    pub(crate) fn state_in(self, graph: &Graph) -> Option<u16> {
        self.find(graph.states.len(), |it| self.is(it, &graph.states[usize::from(it)].path))
    }
}

impl Writer<'_> {
    /// Begins the records of a graph's instances. Only a `whole` crowd's have an outline.
    pub(crate) fn outline(&mut self, graph: &Graph, whole: bool) {
        self.has_outline = whole;
        if whole {
            self.list(&graph.nodes, |out, node| {
                _ = out.put(NodeKind::of(&node.op)).text(&node.path)
            });
            self.list(&graph.states, |out, state| _ = out.text(&state.path));
        }
    }

    #[inline]
    pub(crate) fn own_node(&mut self, graph: &Graph, node: u16) -> &mut Self {
        self.saved_name(node, &graph.nodes[usize::from(node)].path)
    }

    #[inline]
    pub(crate) fn own_state(&mut self, graph: &Graph, state: u16) -> &mut Self {
        self.saved_name(state, &graph.states[usize::from(state)].path)
    }

    #[inline]
    fn saved_name(&mut self, index: u16, path: &str) -> &mut Self {
        self.put(index);
        if self.form.is_by_name() && !self.has_outline { self.text(path) } else { self }
    }
}

impl<'a> Reader<'a> {
    /// Begins the records of a graph's instances, and notes the nodes that the `graph` has lost.
    pub(crate) fn outline(&mut self, graph: &Graph, whole: bool) -> Result<()> {
        self.outline = None;
        if whole {
            let count = self.count()?;
            let read_node = |index: usize| {
                let (kind, path) = (self.get()?, self.text()?);
                self.check_node(graph, kind, SavedName { index: index as u16, path: Some(path) });
                Ok(path)
            };
            let nodes = (0..count).map(read_node).collect::<Result<_>>()?;
            let states = (0..self.count()?).map(|_| self.text()).collect::<Result<_>>()?;
            self.outline = Some(Outline { nodes, states });
        }
        Ok(())
    }

    /// Notes a loss if a graph no longer has a node.
    pub(crate) fn check_node(&mut self, graph: &Graph, kind: NodeKind, saved: SavedName<'_>) {
        let fits = |index: u16| {
            let node = &graph.nodes[usize::from(index)];
            NodeKind::of(&node.op) == kind && saved.is(index, &node.path)
        };
        // A leaf that no longer has versions is found by its own record.
        if kind != NodeKind::Variants && saved.find(graph.nodes.len(), fits).is_none() {
            self.losses.add("node", saved.path.unwrap_or_default());
        }
    }

    #[inline]
    pub(crate) fn own_node(&mut self) -> Result<SavedName<'a>> {
        self.saved_name(|outline| &outline.nodes)
    }

    #[inline]
    pub(crate) fn own_state(&mut self) -> Result<SavedName<'a>> {
        self.saved_name(|outline| &outline.states)
    }

    #[inline]
    fn saved_name(
        &mut self,
        paths: for<'b> fn(&'b Outline<'a>) -> &'b [&'a str],
    ) -> Result<SavedName<'a>> {
        let index = self.get()?;
        let path = match &self.outline {
            Some(outline) => Some(
                *paths(outline)
                    .get(usize::from(index))
                    .ok_or_else(|| self.impossible("an index"))?,
            ),
            None if self.form.is_by_name() => Some(self.text()?),
            None => None,
        };
        Ok(SavedName { index, path })
    }
}
