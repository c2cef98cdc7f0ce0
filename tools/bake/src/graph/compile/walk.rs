//! The walk over a graph's nodes, which numbers them and gives each its path.

use throng_formats::graphs::Op;
use throng_formats::limits::MAX_DEPTH;
use throng_formats::source::graph::Node;

use super::{Compiler, NodeAddress, PendingNode};
use crate::graph::nodes::{self, tree};
use crate::json::Place;

impl<'a> Compiler<'a> {
    /// Compiles a node and all that is beneath it.
    pub(in crate::graph) fn node(&mut self, node: &'a Node, address: &NodeAddress) -> Option<u16> {
        match node {
            Node::Name(name) => tree::named_node(self, name, address),
            Node::Inline(inline) => nodes::of(&inline.kind).compile(self, address),
        }
    }

    /// Gives a node its index before `compile` gives its inputs theirs.
    pub(in crate::graph) fn add_node(
        &mut self,
        address: &NodeAddress,
        compile: impl FnOnce(&mut Self) -> Option<Op>,
    ) -> Option<u16> {
        self.check_nesting(&address.place, "nodes", self.depth)?;
        let index = self.nodes.len();
        self.nodes.push(PendingNode { path: address.path.clone(), op: None });
        self.depth += 1;
        self.nodes[index].op = compile(self);
        self.depth -= 1;
        Some(index as u16)
    }

    /// Reports a problem, and returns `None`, if one more level inside `around` others is too deep.
    pub(in crate::graph) fn check_nesting(
        &mut self,
        place: &Place,
        what: &str,
        around: usize,
    ) -> Option<()> {
        let refusal = || format!("{what} are nested more than {MAX_DEPTH} deep here");
        self.report.ok(place, (around < MAX_DEPTH).then_some(()).ok_or_else(refusal))
    }

    /// The address of a parent's input or point. Checks that `name` is valid and unique there.
    fn named_address(&mut self, parent: &NodeAddress, place: Place, name: &str) -> NodeAddress {
        let address = parent.child(place, name);
        self.report.name(&address.field("name"), name);
        if !self.named_inputs.insert(address.path.clone()) {
            self.report
                .problem(&address.field("name"), format!("another input is called {name:?} too"));
        }
        address
    }

    /// Compiles the `node` of an item in one of its parent's lists, such as a point.
    pub(in crate::graph) fn listed_input(
        &mut self,
        parent: &NodeAddress,
        item: Place,
        name: &str,
        node: &'a Node,
    ) -> Option<u16> {
        let NodeAddress { place, path } = self.named_address(parent, item, name);
        self.node(node, &NodeAddress { place: place.field("node"), path })
    }

    /// Compiles the node in one of its parent's fields.
    pub(in crate::graph) fn input(
        &mut self,
        parent: &NodeAddress,
        field: &str,
        node: &'a Node,
    ) -> Option<u16> {
        let place = parent.field(field);
        let address = match node {
            Node::Inline(it) => {
                self.named_address(parent, place, it.name.as_deref().unwrap_or(field))
            }
            Node::Name(_) => parent.child(place, field),
        };
        self.node(node, &address)
    }
}
