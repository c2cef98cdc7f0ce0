//! Finding a graph's states, nodes and filters by name.

use throng_formats::graphs::Op;

use super::Graph;
use crate::error::{Error, Result, find};
use crate::ids::{FilterId, GraphItem, NodeId, StateId};

/// Facts about a state.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct StateInfo<'a> {
    /// Its machine's path and then its name. Unique in the graph.
    pub path: &'a str,
    /// Unique in its machine. One in a group is `group/name`.
    pub name: &'a str,
    /// The machine that it belongs to.
    pub machine: NodeId,
    /// Whether that is a routed machine, which a game can travel in.
    pub routed: bool,
}

impl Graph {
    /// The paths of the states of all its machines.
    pub fn states(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.stored().states.iter().map(|state| state.path.as_str())
    }

    /// The paths of its grouped machines, whose states are among the [`states`](Self::states).
    pub fn groups(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.stored().groups.iter().map(|(path, _)| path.as_str())
    }

    /// Finds a state by its path. A state or a group of the outermost machine can go by its name
    /// alone. A group stands for the state that it is entered at, except that a
    /// [`travel`](crate::Crowd::travel) to it from within has already arrived.
    ///
    /// # Errors
    /// [`Error::NotFound`], with the closest path.
    pub fn state(&self, path: &str) -> Result<StateId> {
        let stored = self.stored();
        let states = self.states().zip((0..=u16::MAX).map(|state| self.state_id(state)));
        let groups = stored.groups.iter().zip(0..=u16::MAX).map(|((path, state), group)| {
            (path.as_str(), StateId { group: Some(group), ..self.state_id(*state) })
        });
        let by_path = states.chain(groups);
        let by_name = by_path.clone().filter_map(|(path, id)| {
            let (state, compiled) = (&stored.states[id.index()], self.compiled());
            let name = path.strip_prefix(state.path.strip_suffix(state.name.as_str())?)?;
            (compiled.first_machine == Some(compiled.machine_of[id.index()])).then_some((name, id))
        });
        let mut known = by_path.chain(by_name);
        let found = find("state", path, known.clone().map(|(path, _)| path))?;
        Ok(known.nth(found).map_or(self.state_id(0), |(_, state)| state))
    }

    /// Facts about a state.
    ///
    /// # Errors
    /// [`Error::Mismatch`] if it is another graph's.
    pub fn state_info(&self, state: StateId) -> Result<StateInfo<'_>> {
        let index = usize::from(self.state_index(state)?);
        let (state, machine) = (&self.stored().states[index], self.compiled().machine_of[index]);
        Ok(StateInfo {
            path: &state.path,
            name: &state.name,
            machine: NodeId(self.item(machine)),
            routed: matches!(self.op(machine), Op::Machine(machine) if machine.routing.is_some()),
        })
    }

    /// Its state machines and transition nodes with their paths, outer ones before inner.
    pub fn machines(&self) -> impl Iterator<Item = (&str, NodeId)> + Clone {
        self.nodes().filter(|(_, node)| matches!(self.op(node.0.index), Op::Machine(_)))
    }

    /// Finds a state machine, a transition node or a one-shot by its path. `Attack` can also be
    /// written `parameters/Attack/playback` or `parameters/Attack/active`, and the root's path is
    /// empty.
    ///
    /// # Errors
    /// [`Error::NotFound`], with the closest path.
    pub fn node(&self, path: &str) -> Result<NodeId> {
        let ends = ["/playback", "/active", "/current_state"];
        let inner = path.strip_prefix("parameters");
        let inner = inner.and_then(|path| ends.iter().find_map(|end| path.strip_suffix(end)));
        let path = inner.map_or(path, |path| path.trim_start_matches('/'));
        let found = find("machine or one-shot", path, self.nodes().map(|(path, _)| path))?;
        Ok(self.nodes().nth(found).map_or(NodeId(self.item(0)), |(_, node)| node))
    }

    /// The path of a node, such as a [shown clip's](crate::ShownClip::node). The root's is empty.
    ///
    /// # Errors
    /// [`Error::Mismatch`] if it is another graph's.
    pub fn node_path(&self, node: NodeId) -> Result<&str> {
        Ok(&self.stored().nodes[usize::from(self.node_index(node)?)].path)
    }

    /// Finds one of its named filters.
    ///
    /// # Errors
    /// [`Error::NotFound`], with the closest name.
    pub fn filter(&self, name: &str) -> Result<FilterId> {
        let filters = &self.stored().filters;
        let found = find("filter", name, filters.iter().map(|(name, _)| name.as_str()))?;
        Ok(FilterId { archive: self.archive.fingerprint(), index: filters[found].1 })
    }

    pub(crate) fn node_id(&self, index: u16) -> NodeId {
        NodeId(self.item(index))
    }

    pub(crate) fn state_id(&self, index: u16) -> StateId {
        StateId { item: self.item(index), group: None }
    }

    pub(crate) fn state_index(&self, state: StateId) -> Result<u16> {
        let ours = self.owns(state.item, self.stored().states.len());
        ours.ok_or(Error::Mismatch("the state is another graph's, or from before a reload"))
    }

    pub(crate) fn node_index(&self, NodeId(item): NodeId) -> Result<u16> {
        let ours = self.owns(item, self.stored().nodes.len());
        ours.ok_or(Error::Mismatch("the node is another graph's, or from before a reload"))
    }

    /// The machines and the one-shots, with their paths.
    pub fn nodes(&self) -> impl Iterator<Item = (&str, NodeId)> + Clone {
        let all = self.stored().nodes.iter().zip(0..=u16::MAX);
        all.filter(|(node, _)| matches!(node.op, Op::Machine(_) | Op::OneShot(_)))
            .map(|(node, index)| (node.path.as_str(), NodeId(self.item(index))))
    }

    fn op(&self, node: u16) -> &Op {
        &self.stored().nodes[usize::from(node)].op
    }

    fn item(&self, index: u16) -> GraphItem {
        GraphItem { archive: self.archive.fingerprint(), graph: self.index, index }
    }

    fn owns(&self, item: GraphItem, count: usize) -> Option<u16> {
        (item == self.item(item.index) && usize::from(item.index) < count).then_some(item.index)
    }
}
