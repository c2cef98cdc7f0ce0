//! The nodes of a graph: where each is in the file, what the game calls it, and what it feeds.

use std::collections::HashMap;

use serde_json::Value;

use super::top_of;
use crate::json::schema::{self, Part, Schema, TAG};
use crate::json::{self, Pointer};

/// How a node is shown when it is opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// States and arrows.
    Machine,
    /// Named nodes and wires.
    Tree,
    /// Points on a line or a plane.
    Space,
    /// A node with inputs, or a clip.
    Operator,
}

/// A node, an input that names a node, or a state of an ordered machine.
pub struct NodeInfo {
    pub pointer: Pointer,
    /// Its part of the path.
    pub name: String,
    /// The path that the runtime knows it by.
    pub path: String,
    /// Its `type`, which is `clip` for a plain name.
    pub kind: &'static str,
    pub shape: Shape,
    /// The clip that it plays, if it is one.
    pub clip: Option<String>,
    /// The node that it is written in.
    pub parent: Option<usize>,
    /// The nodes that are written in it, in the file's order.
    pub children: Vec<usize>,
    /// The innermost tree around it.
    pub tree: Option<usize>,
    /// For an input that names a node of its tree, that node.
    pub target: Option<usize>,
    /// The node or the input that its pose goes to.
    pub feeds: Option<usize>,
}

/// An index of one version of a graph file.
#[derive(Default)]
pub struct Outline {
    /// The nodes, outer ones first. The first is the root.
    pub nodes: Vec<NodeInfo>,
    by_pointer: HashMap<Pointer, usize>,
    by_path: HashMap<String, usize>,
}

impl Outline {
    /// Indexes a graph file.
    pub fn new(document: &Value) -> Self {
        let (mut outline, top) = (Self::default(), top_of(document));
        let mut visit = |part: Part<'_>, &around: &Option<usize>| {
            // Transitions are most of a large graph, and hold no nodes.
            let is_skipped = part.value.is_array() && part.pointer.last() == "transitions";
            (!is_skipped).then(|| outline.visit(document, &part, around))
        };
        schema::walk(Schema::of_graphs("Graph"), top.get(document), &top, &None, &mut visit);
        outline.link(document);
        outline
    }

    /// The node that is written at a pointer.
    pub fn at(&self, pointer: &Pointer) -> Option<usize> {
        self.by_pointer.get(pointer).copied()
    }

    /// The innermost node that holds a part of the file, or is it.
    pub fn around(&self, pointer: &Pointer) -> Option<usize> {
        pointer.outwards().find_map(|outer| self.at(&outer))
    }

    /// The node that the runtime knows by a path.
    pub fn with_path(&self, path: &str) -> Option<usize> {
        self.by_path.get(path).copied()
    }

    /// A node, and then those that it is written in.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// Whether a node is one of a tree's named nodes.
    pub fn is_named(&self, node: usize) -> bool {
        self.nodes[node].parent.is_some_and(|parent| self.nodes[parent].shape == Shape::Tree)
    }

    /// A tree's node of this name.
    pub fn named(&self, tree: usize, name: &str) -> Option<usize> {
        self.at(&self.nodes[tree].pointer.to("nodes").to(name))
    }

    /// Notes one part, and returns the node that its own parts are in.
    fn visit(&mut self, document: &Value, part: &Part<'_>, around: Option<usize>) -> Option<usize> {
        let is = |definition| part.form.definitions().any(|it| it == definition);
        let kind = if schema::is_node(part.schema) {
            Some(part.form.tag().unwrap_or("clip"))
        } else if is("OrderedMachine") {
            Some("ordered")
        } else if is("OrderedState") {
            Some(if json::items(&part.value["blend"]).is_empty() { "clip" } else { "blend" })
        } else {
            None
        };
        kind.map(|kind| self.add(document, part, kind, around)).or(around)
    }

    fn add(
        &mut self,
        document: &Value,
        part: &Part<'_>,
        kind: &'static str,
        parent: Option<usize>,
    ) -> usize {
        let (index, outer) = (self.nodes.len(), parent.map(|parent| &self.nodes[parent]));
        let name = outer.map_or(String::new(), |outer| name_in(outer, part.pointer, document));
        let path = match outer {
            Some(outer) if !outer.path.is_empty() => format!("{}/{name}", outer.path),
            _ => name.clone(),
        };
        let tree =
            outer.and_then(|outer| if outer.shape == Shape::Tree { parent } else { outer.tree });
        let shape = match kind {
            "machine" | "ordered" => Shape::Machine,
            "tree" => Shape::Tree,
            "blend" | "blend_space_1d" | "blend_space_2d" => Shape::Space,
            _ => Shape::Operator,
        };
        let clip = part.value.as_str().or(part.value["clip"].as_str()).map(String::from);
        self.by_pointer.insert(part.pointer.clone(), index);
        self.by_path.entry(path.clone()).or_insert(index);
        self.nodes.push(NodeInfo {
            pointer: part.pointer.clone(),
            name,
            path,
            kind,
            shape,
            clip: clip.filter(|_| kind == "clip"),
            parent,
            children: Vec::new(),
            tree,
            target: None,
            feeds: parent.filter(|&parent| Some(parent) != tree),
        });
        if let Some(parent) = parent {
            self.nodes[parent].children.push(index);
        }
        index
    }

    /// Follows the names that lead to the nodes of trees.
    fn link(&mut self, document: &Value) {
        for index in 0..self.nodes.len() {
            let node = &self.nodes[index];
            let value = node.pointer.get(document);
            if node.shape == Shape::Tree {
                if let Some(output) = self.named(index, json::text(&value["output"])) {
                    self.nodes[output].feeds = Some(index);
                }
            } else if let Some((tree, name)) = node.tree.zip(value.as_str())
                && let Some(target) = self.named(tree, name).filter(|_| !self.is_named(index))
            {
                (self.nodes[index].target, self.nodes[index].clip) = (Some(target), None);
                self.nodes[target].feeds = Some(index);
            }
        }
    }
}

/// A node's part of the path: its key in a tree, the name or the index of the item that holds it, or
/// else its own name or its field's.
fn name_in(outer: &NodeInfo, pointer: &Pointer, document: &Value) -> String {
    let (value, holder) = (pointer.get(document), pointer.parent());
    let name = match pointer.within(&outer.pointer).unwrap_or_default() {
        [_, key] if outer.shape == Shape::Tree => key,
        [_, index] => value["id"].as_str().unwrap_or(index),
        [_, index, _] => holder.get(document)["name"].as_str().unwrap_or(index),
        _ => value["name"].as_str().filter(|_| value.get(TAG).is_some()).unwrap_or(pointer.last()),
    };
    name.to_owned()
}
