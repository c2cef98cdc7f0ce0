//! Migrating instances from one version of a graph to another. Each node of the new one takes what
//! the node of the same path and kind had, wherever in the tree that was.

use std::collections::HashMap;
use std::mem::discriminant;

use crate::drive::graph::Graph;
use crate::drive::graph::instances::GraphInstances;
use crate::drive::graph::memory::{Address, InstanceMut, InstanceRef, InstanceView};
use crate::ids::Instance;
use crate::save::Losses;

impl GraphInstances {
    /// Gives these instances the parameters and the node states that they had in the `old` crowd.
    /// Which graph each is in has been read already.
    pub(crate) fn migrate_from(
        &mut self,
        old: &Self,
        instances: impl Iterator<Item = Instance> + Clone,
        losses: &mut Losses,
    ) {
        let was_added = |new: &&Graph| old.graphs[..old.added].iter().any(|it| it.id() == new.id());
        self.added = self.graphs.iter().filter(was_added).count();
        // A parameter that is new has the default of the instance's own graph.
        for slot in instances.clone().map(Instance::slot) {
            if let Some(graph) = self.graphs.get(usize::from(self.choice(slot))) {
                self.parameters.hand_over(slot, None, graph);
            }
        }
        let matches = Vec::from_iter(self.graphs.iter().map(|new| {
            let before = old.graphs.iter().find(|before| before.id() == new.id())?;
            self.parameters.migrate(new, &old.parameters, before, losses);
            Some(Matches::new(before, new, losses))
        }));
        for instance in instances {
            let matches =
                matches.get(usize::from(self.choice(instance.slot()))).and_then(Option::as_ref);
            let Some(mut new) = self.instance_mut(instance.slot()) else { continue };
            let old = old.instance(instance.slot()).filter(|old| old.graph.id == new.graph.id);
            new.set_seed(old.as_ref().and_then(InstanceView::seed).unwrap_or(instance.to_bits()));
            if let Some((old, matches)) = old.zip(matches) {
                let root = new.address(0);
                Migration { old, new, matches, losses }.migrate(root, 0);
            }
        }
    }
}

/// Which parts of two graphs are the same.
struct Matches {
    /// For each new node, the old one.
    nodes: Vec<Option<u16>>,
    /// For each old state, the new one.
    states: Vec<Option<u16>>,
}

impl Matches {
    fn new(old: &Graph, new: &Graph, losses: &mut Losses) -> Self {
        /// Each node's path and kind. All leaves count as one kind.
        fn keys(graph: &Graph) -> impl Iterator<Item = (&str, impl Eq + std::hash::Hash)> {
            graph.stored().nodes.iter().zip(&graph.compiled().nodes).map(|(stored, layout)| {
                (
                    stored.path.as_str(),
                    layout.node.as_leaf().is_none().then(|| discriminant(&layout.node)),
                )
            })
        }
        let mut old_nodes: HashMap<_, _> = keys(old).zip(0..=u16::MAX).collect();
        let nodes = keys(new).map(|key| old_nodes.remove(&key)).collect();
        old_nodes.into_keys().for_each(|(path, _)| losses.add("node", path));

        let new_states: HashMap<_, _> = new.states().zip(0..=u16::MAX).collect();
        Self { nodes, states: old.states().map(|path| new_states.get(path).copied()).collect() }
    }
}

/// One instance in both graphs. Its new memory starts as zeros.
pub(crate) struct Migration<'a> {
    pub(crate) old: InstanceRef<'a>,
    pub(crate) new: InstanceMut<'a>,
    pub(crate) losses: &'a mut Losses,
    matches: &'a Matches,
}

impl Migration<'_> {
    /// The old node that a new one stands for.
    pub(crate) fn old_node(&self, new: u16) -> Option<u16> {
        self.matches.nodes[usize::from(new)]
    }

    /// The new state that stands for an old one.
    pub(crate) fn new_state(&self, old: u16) -> Option<u16> {
        self.matches.states[usize::from(old)]
    }

    /// Migrates a new node and all beneath it, if possible from this old `visit`.
    pub(crate) fn migrate(&mut self, at: Address, visit: u32) {
        match self.old_node(at.node).and_then(|node| self.locate(node, visit)) {
            Some(old) => self.migrate_from(at, old, visit),
            None => self.migrate_inputs(at, visit),
        }
    }

    pub(crate) fn migrate_inputs(&mut self, at: Address, visit: u32) {
        self.new.live_inputs(at).for_each(|(input, _)| self.migrate(input, visit));
    }

    /// Where an old node's memory is, if it has any: in this `visit`, or else in another.
    fn locate(&self, node: u16, visit: u32) -> Option<Address> {
        let (old, fixed) = (&self.old, self.old.address(node));
        let Some((state, outer)) = old.compiled.states_above(node).next() else {
            return Some(fixed);
        };
        if old.layout(old.state(state).node?).offset.is_some() {
            return Some(fixed);
        }
        let (machine, at) = old.machine(outer)?;
        let visits = machine.visited_states(old, at).filter(|found| found.0 == state);
        let (_, visit) = visits.min_by_key(|found| found.1 != visit)?;
        Some(Address {
            node,
            word: fixed.word + machine.visit(old, at, state, visit)?.word - at.word,
        })
    }
}
