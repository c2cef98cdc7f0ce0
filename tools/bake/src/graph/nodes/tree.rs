//! Trees, which name nodes. Nothing of them is left in a compiled graph but paths.

use std::collections::HashMap;

use throng_formats::source::graph::{Clip, Node, Tree};

use super::{Input, Kind, clip};
use crate::graph::compile::{Compiler, NodeAddress};
use crate::graph::dot::{Drawing, Shape};
use crate::json::Place;
use crate::pattern::unknown_clip;

/// A tree that is being compiled.
pub(in crate::graph) struct Scope<'a> {
    tree: &'a Tree,
    address: NodeAddress,
    /// The nodes on the path from the output to the current one, for finding cycles.
    open: Vec<&'a str>,
    /// Where each node that has been reached was asked for.
    used: HashMap<&'a str, Place>,
}

impl<'a> Kind<'a> for &'a Tree {
    fn compile(&self, compiler: &mut Compiler<'a>, address: &NodeAddress) -> Option<u16> {
        compile(compiler, self, address)
    }

    fn inputs(&self) -> Vec<Input<'a>> {
        self.nodes.iter().map(|(name, node)| Input::new(name, node)).collect()
    }

    fn caption(&self) -> Vec<String> {
        vec!["tree".into()]
    }

    fn draw(&self, drawing: &mut Drawing<'a>, _caption: &[String]) -> Shape {
        drawing.tree(self)
    }
}

fn compile<'a>(compiler: &mut Compiler<'a>, tree: &'a Tree, address: &NodeAddress) -> Option<u16> {
    compiler.check_nesting(&address.place, "trees", compiler.trees.len())?;
    let (place, names) = (address.field("output"), tree.nodes.keys().map(String::as_str));
    names.clone().for_each(|name| compiler.report.name(&address.field("nodes").field(name), name));
    compiler.report.find(&place, "node", &tree.output, names.clone())?;

    compiler.trees.push(Scope {
        tree,
        address: address.clone(),
        open: Vec::new(),
        used: HashMap::new(),
    });
    let output = tree_node(compiler, &tree.output, &place);
    let used = compiler.trees.pop()?.used;
    for name in names.filter(|name| !used.contains_key(name)) {
        let cause = "it does not lead to the tree's output, so it is left out";
        compiler.report.warning(&address.field("nodes").field(name), cause);
    }
    output
}

/// Compiles a bare name: a node of the innermost tree, or else a clip.
pub(in crate::graph) fn named_node<'a>(
    compiler: &mut Compiler<'a>,
    name: &'a str,
    address: &NodeAddress,
) -> Option<u16> {
    if name.is_empty() {
        compiler.report.problem(&address.place, "this input is not connected");
        return None;
    }
    let Some(Scope { tree, .. }) = compiler.trees.last() else {
        return named_clip(compiler, name, address);
    };
    if tree.nodes.contains_key(name) {
        return tree_node(compiler, name, &address.place);
    }
    let clips = compiler.assets.clips.iter().map(|clip| clip.name.as_str());
    if compiler.assets.model.is_some() && clips.clone().all(|clip| clip != name) {
        let known = clips.chain(tree.nodes.keys().map(String::as_str));
        let cause =
            unknown_clip("node or clip", name, known, compiler.assets.clips.iter().copied());
        compiler.report.problem(&address.place, cause);
        return None;
    }
    named_clip(compiler, name, address)
}

fn named_clip(compiler: &mut Compiler<'_>, name: &str, address: &NodeAddress) -> Option<u16> {
    clip::compile(compiler, &Clip::new(name), &address.place, address)
}

/// Compiles the innermost tree's node of this name, which is referred to at `place`.
fn tree_node<'a>(compiler: &mut Compiler<'a>, name: &'a str, place: &Place) -> Option<u16> {
    let scope = compiler.trees.last_mut()?;
    compiler.report.ok(place, scope.open(name, place))?;
    let address = scope.address.child(scope.address.field("nodes").field(name), name);
    let node = match &scope.tree.nodes[name] {
        Node::Name(clip) => named_clip(compiler, clip, &address),
        Node::Inline(inline) => super::of(&inline.kind).compile(compiler, &address),
    };
    compiler.trees.last_mut()?.open.pop();
    node
}

impl<'a> Scope<'a> {
    fn open(&mut self, name: &'a str, place: &Place) -> Result<(), String> {
        if let Some(first) = self.open.iter().position(|open| *open == name) {
            let cycle = [&self.open[first..], &[name]].concat().join(" <- ");
            return Err(format!(
                "this makes a cycle, {cycle}; a clip of that name is written \
                 {{\"type\": \"clip\", \"clip\": {name:?}}}"
            ));
        }
        if let Some(first) = self.used.get(name) {
            return Err(format!(
                "{name:?} is already used at {first}, and a node feeds only one other: make a copy"
            ));
        }
        self.open.push(name);
        self.used.insert(name, place.clone());
        Ok(())
    }
}
